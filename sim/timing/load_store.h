/* The front of the load/store unit: bank conflicts, and the coalescing of an issue into
 * transactions. */
#ifndef MARGAY_SIM_TIMING_LOAD_STORE_H
#define MARGAY_SIM_TIMING_LOAD_STORE_H

#include "sim/timing/sm.h"

typedef struct LoadStore LoadStore;

LoadStore *load_store_create(Sm *sm);

/* Starts the group's memory instruction, whose last lanes enter the unit at `last_entry`. Returns
 * how its results will come. */
Pending load_store_issue(LoadStore *unit, Warp *warp, const Scope *scope, const Group *group,
                         uint64_t last_entry);

#endif
