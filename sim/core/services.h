/* The core's side of the mechanism interface. */
#ifndef MARGAY_SIM_CORE_SERVICES_H
#define MARGAY_SIM_CORE_SERVICES_H

#include "sim/core/cta.h"

extern const MargayServices core_services;

static inline Scope *scope_of(MargayScope *view)
{
    return (Scope *)((char *)view - offsetof(Scope, view));
}

/* Tells the mechanism, and notes it for the engine. */
void scope_wake(Scope *scope, const MargayMask *woken);

#endif
