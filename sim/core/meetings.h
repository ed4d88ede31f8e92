/* Barriers and collectives: meetings of threads, whatever groups and warps they issue in. */
#ifndef MARGAY_SIM_CORE_MEETINGS_H
#define MARGAY_SIM_CORE_MEETINGS_H

#include "sim/core/cta.h"

void meetings_reset(Cta *cta);

/* The threads join the op's meeting, with their PCs past it. Those that have to wait are left in
 * `threads` and become blocked; at a barrier that is all of them. */
void meetings_arrive(Scope *scope, const Op *op, MargayMask *threads);

/* The scope's one group, which has all its live threads, waits at a plain barrier. It comes back on
 * offer by itself. */
void meetings_hold(Scope *scope, const Op *op);

/* Ends every meeting that the latest arrivals or exits in the scope complete, and wakes threads. */
void meetings_settle(Scope *scope);

/* Keeps those of `threads` that the scope's blocked threads are known to wait for. */
void meetings_keep_awaited(const Scope *scope, MargayMask *threads);

#endif
