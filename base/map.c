/* Open addressing with linear probes, at most half full. */
#include "base/map.h"

#include <string.h>
#include <xxhash.h>

static MapEntry *probe(const Map *map, const void *key, size_t length)
{
    for (size_t at = XXH3_64bits(key, length);; at++) {
        MapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || (entry->length == length && memcmp(entry->key, key, length) == 0))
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
            *probe(map, old.entries[i].key, old.entries[i].length) = old.entries[i];
}

void *map_find(const Map *map, const void *key, size_t length)
{
    return map->count ? probe(map, key, length)->value : NULL;
}

MapEntry *map_entry(Arena *arena, Map *map, const void *key, size_t length)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    MapEntry *entry = probe(map, key, length);
    if (!entry->key) {
        *entry = (MapEntry){arena_text(arena, key, length), length, NULL};
        map->count++;
    }
    return entry;
}
