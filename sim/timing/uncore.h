/* What the SMs share: the far side of the crossbar, the L2 slices and the DRAM channels. */
#ifndef MARGAY_SIM_TIMING_UNCORE_H
#define MARGAY_SIM_TIMING_UNCORE_H

#include "sim/statistics.h"
#include "sim/timing/request.h"

typedef struct Uncore Uncore;

Uncore *uncore_create(Arena *arena, const Machine *machine);

/* Starts a launch at cycle 0 with empty queues, and L2 as it was. `arena` lasts for the launch. */
void uncore_begin(Uncore *uncore, Arena *arena, Counts *counts);

void uncore_send(Uncore *uncore, Request *request);

/* Runs up to a cycle before which every request has been sent. Returns a request whose reply is on
 * its way, with its cycle of arrival, or NULL when there are no more. */
Request *uncore_next_reply(Uncore *uncore, uint64_t before);

uint64_t uncore_next_event(const Uncore *uncore);

/* Cycles for which a request, or its reply, holds a crossbar port. */
uint32_t request_flits(const Machine *machine, const Request *request);
uint32_t reply_flits(const Machine *machine, const Request *request);

#endif
