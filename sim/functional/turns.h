/* How one block runs in functional mode: its scopes take turns, round after round. A turn ends when
 * the scope has nothing on offer, has gone round a polling loop, or has used up its issues. */
#ifndef MARGAY_SIM_FUNCTIONAL_TURNS_H
#define MARGAY_SIM_FUNCTIONAL_TURNS_H

#include "sim/core/cta.h"

/* A block's progress. It can be set aside between calls with no effect on the order of its issues.
 */
typedef struct Turns {
    Cta *cta;
    uint32_t scope;
    uint64_t issues_left;
    bool polled;      /* In this round. */
    bool has_ordered; /* It has begun its ordered global accesses. */
    uint64_t updates; /* The block's, when this round began. */
    uint32_t polling_rounds, idle_rounds;
} Turns;

typedef enum Progress {
    PROGRESS_FINISHED,
    PROGRESS_ROUND_OVER,
    PROGRESS_WANTS_ORDER, /* Call turns_allow_ordered() before the next round. */
    PROGRESS_WAITING,     /* It has polled for long, perhaps for another block. */
} Progress;

/* The block has `watch` to itself until it first waits. */
void turns_start(Turns *turns, uint64_t block, struct Watch *watch);
void turns_allow_ordered(Turns *turns);

/* Runs the rest of a round, taking its thread instructions from `*budget` unless that is unlimited.
 */
Progress turns_run_round(Turns *turns, uint64_t *budget);

/* The same until the block first waits. It is watched alone meanwhile, so that it does not matter
 * how much of that time it spent with a worker. */
Progress turns_run_alone(Turns *turns, uint64_t *budget);

#endif
