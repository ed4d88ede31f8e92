/* The tags of a sectored, set-associative LRU cache. Masks have a bit for each sector of a line. */
#ifndef MARGAY_SIM_TIMING_CACHE_H
#define MARGAY_SIM_TIMING_CACHE_H

#include "base/arena.h"
#include "sim/config/machine.h"

typedef struct Line {
    uint64_t number; /* Its address over the line size, or UINT64_MAX while vacant. */
    uint64_t last_use;
    uint32_t valid, dirty;
    uint32_t awaited;        /* L1: being fetched, which keeps the line from being evicted. */
    struct Request *waiters; /* L1: the reads that wait for those. */
    uint64_t filled_at;      /* L2: when its last fetch arrives. */
} Line;

typedef struct Cache {
    Line *lines;
    uint32_t sets, ways;
    bool hashed;
    uint64_t uses;
} Cache;

Cache cache_create(Arena *arena, const CacheShape *shape);

/* Returns the line, or NULL. */
Line *cache_find(Cache *cache, uint64_t number);

/* The line that would make room for this one, or NULL if every way of the set is awaited. */
Line *cache_victim(Cache *cache, uint64_t number);

static inline void cache_touch(Cache *cache, Line *line)
{
    line->last_use = ++cache->uses;
}

/* The mask of `count` sectors from `first` on. */
static inline uint32_t sector_span(uint32_t first, uint32_t count)
{
    return UINT32_MAX >> (32 - count) << first;
}

#endif
