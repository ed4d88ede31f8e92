/* The results that a scope's threads are still waiting for. It knows masks: a write by one path
 * does not hold up another that uses the same register. */
#ifndef MARGAY_SIM_TIMING_SCOREBOARD_H
#define MARGAY_SIM_TIMING_SCOREBOARD_H

#include "sim/core/cta.h"
#include "sim/timing/events.h"

typedef struct Pending {
    uint32_t reg, word, lanes;
    bool from_memory;
    uint64_t ready;              /* NEVER until the access knows. */
    const struct Access *access; /* Or NULL. */
} Pending;

typedef ARRAY(Pending) Scoreboard;

/* Adds the registers that the group's next instruction writes, each like `pending`. */
void scoreboard_reserve(Arena *arena, Scoreboard *board, const Scope *scope, const Group *group,
                        Pending pending);

void scoreboard_resolve(Scoreboard *board, const struct Access *access, uint64_t ready);

/* The latest result that the group's next instruction reads or overwrites, or NULL. Forgets those
 * that are ready by `cycle`. */
const Pending *scoreboard_blocker(Scoreboard *board, const Scope *scope, const Group *group,
                                  uint64_t cycle);

#endif
