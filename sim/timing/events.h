/* A queue of events by cycle. Those of one cycle come out in the order in which they went in. */
#ifndef MARGAY_SIM_TIMING_EVENTS_H
#define MARGAY_SIM_TIMING_EVENTS_H

#include "base/arena.h"

#define NEVER UINT64_MAX

typedef struct Event {
    uint64_t cycle, sequence;
    void *subject;
} Event;

typedef struct Events {
    ARRAY(Event) heap;
    uint64_t sequence;
} Events;

static inline uint64_t events_next(const Events *events)
{
    return events->heap.count ? events->heap.items[0].cycle : NEVER;
}

void events_add(Arena *arena, Events *events, uint64_t cycle, void *subject);

/* Removes the next event, and returns its subject. */
void *events_take(Events *events);

#endif
