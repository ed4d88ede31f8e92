/* Calls and returns. Both add paths to the outcome that is being made. */
#ifndef MARGAY_SIM_CORE_CALLS_H
#define MARGAY_SIM_CORE_CALLS_H

#include "sim/core/cta.h"

void threads_call(Scope *scope, const Op *op, const MargayMask *threads);
void threads_return(Scope *scope, const Op *op, const MargayMask *threads);

#endif
