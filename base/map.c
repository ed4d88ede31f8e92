/* Open addressing with linear probes, at most half full. */
#include "base/map.h"

#include <string.h>
#include <xxhash.h>

static MapEntry entry_for(const void *key, size_t length)
{
    return (MapEntry){key, (uint32_t)length, (uint32_t)XXH3_64bits(key, length), NULL};
}

static MapEntry *probe(const Map *map, MapEntry wanted)
{
    for (size_t at = wanted.hash;; at++) {
        MapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || (entry->hash == wanted.hash && entry->length == wanted.length &&
                            memcmp(entry->key, wanted.key, wanted.length) == 0))
            return entry;
    }
}

static void grow(Arena *arena, Map *map)
{
    Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->entries = ARENA_NEW(arena, MapEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *probe(map, old.entries[i]) = old.entries[i];
}

void *map_find(const Map *map, const void *key, size_t length)
{
    return map->count ? probe(map, entry_for(key, length))->value : NULL;
}

MapEntry *map_entry(Arena *arena, Map *map, const void *key, size_t length)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    MapEntry wanted = entry_for(key, length), *entry = probe(map, wanted);
    if (!entry->key) {
        *entry = wanted;
        entry->key = arena_text(arena, key, length);
        map->count++;
    }
    return entry;
}
