/* The host's performance counters, through PAPI. */
#ifndef MARGAY_SIM_HOST_COUNTERS_H
#define MARGAY_SIM_HOST_COUNTERS_H

#include "base/trap.h"

enum { MOST_COUNTERS = 32 };

/* A count of -1 stands for a refused event. A sum that lacks one part is refused too. */
static inline void counter_add(int64_t *total, int64_t count)
{
    *total = *total < 0 || count < 0 ? -1 : *total + count;
}

/* Fails for a name that PAPI does not know. A known event may still be refused. */
void counter_check_name(Trap *trap, const char *name);

/* Shows the events that count when they are tried. */
void counters_list(MargayEntryVisitor *visit, void *user);

/* Counts the thread that opened it. Zeroed, it is closed. */
typedef struct EventSet {
    bool open;
    int handle;
    uint32_t event_count;
    int results[MOST_COUNTERS]; /* By event: PAPI's answer, which is 0 while it counts. */
} EventSet;

void event_set_open(EventSet *set, const char *const *events, uint32_t event_count);
void event_set_start(EventSet *set);
/* Writes each event's count since the start, or -1 if it was refused. */
void event_set_stop(EventSet *set, int64_t *counts);
/* Any thread may close a set that is stopped. */
void event_set_close(EventSet *set);

/* Why the event was refused, or NULL if it was not. */
const char *event_set_refusal(const EventSet *set, uint32_t event);

#endif
