/* The core's side of the mechanism interface. */
#ifndef MARGAY_SIM_CORE_SERVICES_H
#define MARGAY_SIM_CORE_SERVICES_H

#include "sim/core/cta.h"

extern const MargayServices core_services;

static inline Scope *scope_of(MargayScope *view)
{
    return (Scope *)((char *)view - offsetof(Scope, view));
}

/* Tells the mechanism or puts a held group back on offer, and notes it for the engine. */
static inline void scope_wake(Scope *scope, const MargayMask *woken)
{
    Cta *cta = scope->cta;
    size_t index = (size_t)(scope - cta->scopes);
    cta->woken_scopes[index / LANES] |= 1u << index % LANES;
    if (!scope->held) {
        cta->launch->config->mechanism->wake(scope->state, &scope->view, woken);
    } else if (!margay_mask_any(&scope->view, &scope->view.blocked)) {
        scope->held = false;
        scope->view.offered++;
        cta->offered++;
    }
}

#endif
