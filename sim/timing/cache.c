#include "sim/timing/cache.h"

Cache cache_create(Arena *arena, const CacheShape *shape)
{
    uint32_t lines = shape->size / shape->line;
    Cache cache = {ARENA_NEW(arena, Line, lines), lines / shape->ways, shape->ways, shape->hashed,
                   0};
    for (uint32_t i = 0; i < lines; i++)
        cache.lines[i].number = UINT64_MAX;
    return cache;
}

/* Hashing folds higher bits in, so that a stride of a power of two does not fall in one set. */
static Line *set_of(const Cache *cache, uint64_t number)
{
    uint64_t key = number;
    if (cache->hashed) {
        uint32_t bits = 32 - (uint32_t)__builtin_clz((cache->sets - 1) | 1);
        key ^= number >> bits ^ number >> 2 * bits;
    }
    return &cache->lines[(size_t)((uint32_t)key % cache->sets) * cache->ways];
}

Line *cache_find(Cache *cache, uint64_t number)
{
    Line *set = set_of(cache, number);
    for (uint32_t way = 0; way < cache->ways; way++)
        if (set[way].number == number)
            return &set[way];
    return NULL;
}

Line *cache_victim(Cache *cache, uint64_t number)
{
    Line *set = set_of(cache, number), *victim = NULL;
    for (uint32_t way = 0; way < cache->ways; way++)
        if (!set[way].awaited && (!victim || set[way].last_use < victim->last_use))
            victim = &set[way];
    return victim;
}
