/* Each port, slice and channel serves in order of arrival, so it needs only the time at which it is
 * next free. The fixed delays are what is left of the machine's unloaded latencies. */
#include "sim/timing/uncore.h"

#include "sim/timing/cache.h"
#include "sim/timing/events.h"

#include <string.h>
#include <sys/param.h>

/* A sector does not hold a channel for a whole number of cycles, so channels count in ticks. */
enum { TICKS = 1024 };

typedef struct Slice {
    Cache cache;
    uint64_t input_free, output_free;
} Slice;

struct Uncore {
    const Machine *machine;
    Slice *slices;
    uint64_t *channel_free; /* In ticks. */
    uint64_t sector_ticks;
    Arena *arena;
    Counts *counts;
    Events events; /* Requests that arrive, and replies that are ready to leave. */
};

static uint32_t data_flits(const Machine *machine, const Request *request, bool has_data)
{
    uint32_t sectors = has_data ? (uint32_t)__builtin_popcount(request->sectors) : 0;
    uint32_t packet = machine->crossbar.header_bytes + machine->l2.shape.sector;
    uint32_t bytes = sectors ? sectors * packet : machine->crossbar.header_bytes;
    return MAX(howmany(bytes, machine->crossbar.port_bytes), 1);
}

uint32_t request_flits(const Machine *machine, const Request *request)
{
    return data_flits(machine, request, request->kind != REQUEST_READ);
}

uint32_t reply_flits(const Machine *machine, const Request *request)
{
    return data_flits(machine, request, request->kind != REQUEST_WRITE);
}

Uncore *uncore_create(Arena *arena, const Machine *machine)
{
    Uncore *uncore = ARENA_NEW(arena, Uncore, 1);
    uncore->machine = machine;
    uncore->slices = ARENA_NEW(arena, Slice, machine->l2.slices);
    for (uint32_t i = 0; i < machine->l2.slices; i++)
        uncore->slices[i].cache = cache_create(arena, &machine->l2.shape);
    uncore->channel_free = ARENA_NEW(arena, uint64_t, machine->dram.channels);
    /* GB/s times percent over MHz is a tenth of the bytes that all channels move in a cycle. */
    uint64_t rate =
        (uint64_t)machine->dram.gigabytes_per_second * machine->dram.efficiency_percent * 10;
    uncore->sector_ticks = howmany((uint64_t)machine->l2.shape.sector * machine->dram.channels *
                                       machine->clock_mhz * TICKS,
                                   rate);
    return uncore;
}

void uncore_begin(Uncore *uncore, Arena *arena, Counts *counts)
{
    uncore->arena = arena;
    uncore->counts = counts;
    uncore->events = (Events){0};
    memset(uncore->channel_free, 0, uncore->machine->dram.channels * sizeof *uncore->channel_free);
    for (Slice *slice = uncore->slices; slice < uncore->slices + uncore->machine->l2.slices;
         slice++) {
        slice->input_free = slice->output_free = 0;
        for (uint32_t i = 0; i < slice->cache.sets * slice->cache.ways; i++)
            slice->cache.lines[i].filled_at = 0;
    }
}

void uncore_send(Uncore *uncore, Request *request)
{
    request->served = false;
    events_add(uncore->arena, &uncore->events, request->cycle + uncore->machine->crossbar.latency,
               request);
}

uint64_t uncore_next_event(const Uncore *uncore)
{
    return events_next(&uncore->events);
}

/* Lines go to slices in turn, and so to channels. */
static uint64_t line_number(const Uncore *uncore, const Request *request)
{
    return request->address / uncore->machine->l2.shape.line;
}

static Slice *slice_of(const Uncore *uncore, const Request *request)
{
    return &uncore->slices[line_number(uncore, request) % uncore->machine->l2.slices];
}

/* Returns the cycle at which the channel starts on these sectors. */
static uint64_t use_channel(Uncore *uncore, uint64_t number, uint32_t sectors, uint64_t cycle)
{
    const Machine *machine = uncore->machine;
    uint64_t *free = &uncore->channel_free[number % machine->dram.channels];
    uint64_t start = MAX(*free, cycle * TICKS), count = (uint64_t)__builtin_popcount(sectors);
    *free = start + count * uncore->sector_ticks;
    uncore->counts->dram_bytes += count * machine->l2.shape.sector;
    return start / TICKS;
}

/* Write-back, and a write allocates without a fetch. Returns when the request's data is at hand. */
static uint64_t look_up(Uncore *uncore, Slice *slice, const Request *request, uint64_t cycle)
{
    const Machine *machine = uncore->machine;
    const CacheShape *shape = &machine->l2.shape;
    uint64_t number = line_number(uncore, request), tag = number / machine->l2.slices;
    uint32_t sectors = request->sectors << request->address % shape->line / shape->sector;
    uint32_t count = (uint32_t)__builtin_popcount(sectors);
    Line *line = cache_find(&slice->cache, tag);
    if (!line) {
        line = cache_victim(&slice->cache, tag);
        uint64_t evicted = line->number * machine->l2.slices + number % machine->l2.slices;
        if (line->dirty)
            cycle = use_channel(uncore, evicted, line->dirty, cycle);
        *line = (Line){.number = tag};
    }
    cache_touch(&slice->cache, line);

    bool writes = request->kind == REQUEST_WRITE;
    uint32_t missing = sectors & ~line->valid & ~(writes ? line->dirty : 0);
    uncore->counts->l2_accesses += count;
    uncore->counts->l2_misses += (uint32_t)__builtin_popcount(missing);
    if (request->kind != REQUEST_READ)
        line->dirty |= sectors;
    if (!writes || request->bytes >= count * shape->sector)
        line->valid |= sectors;
    if (writes)
        return cycle;
    if (missing)
        line->filled_at = use_channel(uncore, number, missing, cycle) + machine->latency.dram -
                          machine->latency.l2;
    return MAX(cycle, line->filled_at);
}

/* A slice takes a sector a cycle, and an atomic's repeated lanes one after another. */
static void serve(Uncore *uncore, Request *request, uint64_t cycle)
{
    const Machine *machine = uncore->machine;
    Slice *slice = slice_of(uncore, request);
    uint64_t start = MAX(cycle, slice->input_free);
    uint32_t sectors = (uint32_t)__builtin_popcount(request->sectors);
    slice->input_free = start + MAX(request_flits(machine, request), sectors + request->repeats);
    uint32_t pipeline = machine->latency.l2 - machine->latency.l1 - 2 * machine->crossbar.latency;
    request->served = true;
    events_add(uncore->arena, &uncore->events,
               look_up(uncore, slice, request, start) + request->repeats + pipeline, request);
}

Request *uncore_next_reply(Uncore *uncore, uint64_t before)
{
    for (uint64_t cycle; (cycle = events_next(&uncore->events)) < before;) {
        Request *request = events_take(&uncore->events);
        if (!request->served) {
            serve(uncore, request, cycle);
            continue;
        }
        Slice *slice = slice_of(uncore, request);
        uint64_t start = MAX(cycle, slice->output_free);
        slice->output_free = start + reply_flits(uncore->machine, request);
        request->cycle = start + uncore->machine->crossbar.latency;
        return request;
    }
    return NULL;
}
