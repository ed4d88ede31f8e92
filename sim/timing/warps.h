/* What the issue stage needs of warps.c. */
#ifndef MARGAY_SIM_TIMING_WARPS_H
#define MARGAY_SIM_TIMING_WARPS_H

#include "sim/timing/sm.h"

static inline const ClassTiming *timing_of(const Sm *sm, const Op *op)
{
    return &sm->machine->classes[op->source->form->instruction_class];
}

void warp_unlist(Warp *warp);

/* Lists the warps whose timers have run out. */
void warps_wake(Sm *sm);

#endif
