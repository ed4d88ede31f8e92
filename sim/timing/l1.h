/* An SM's side of the memory system: the queue of transactions, the L1 with its MSHRs, and the
 * crossbar ports. */
#ifndef MARGAY_SIM_TIMING_L1_H
#define MARGAY_SIM_TIMING_L1_H

#include "sim/timing/cache.h"
#include "sim/timing/events.h"
#include "sim/timing/uncore.h"

typedef struct Requests {
    Request *first, *last;
} Requests;

typedef struct L1 {
    const Machine *machine;
    Arena *arena;
    Counts *counts;
    uint32_t sm;
    /* Says that one of the access's transactions has its data at `cycle`. */
    void (*finished)(struct Access *access, uint64_t cycle);

    Cache cache;
    Requests queue;  /* Waiting for L1 to take them. */
    Requests outbox; /* Sent since the last window boundary. */
    Request *spare;
    Events replies;
    uint32_t mshrs, unanswered;
    uint64_t send_free, receive_free;
    uint64_t *departures; /* A ring of the last `miss_queue`. */
    uint32_t oldest_departure;
    uint64_t retry; /* When the queue can next move, or NEVER if it takes a reply. */
} L1;

/* For an L1 whose first five members are set. */
void l1_set_up(L1 *l1);

/* Appends a zeroed request to the queue. */
Request *l1_enqueue(L1 *l1, uint32_t *unit_backlog);

/* Takes in the replies that have arrived. */
void l1_receive(L1 *l1, uint64_t cycle);

/* Moves the queue on by one cycle. Returns whether it took anything. */
bool l1_step(L1 *l1, uint64_t cycle);

static inline uint64_t l1_next_event(const L1 *l1)
{
    uint64_t reply = events_next(&l1->replies);
    return l1->queue.first && l1->retry < reply ? l1->retry : reply;
}

#endif
