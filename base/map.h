/* A hash map from short strings of bytes to pointers. Start one as `(Map){0}`. */
#ifndef MARGAY_BASE_MAP_H
#define MARGAY_BASE_MAP_H

#include "base/arena.h"

typedef struct MapEntry {
    const char *key; /* A copy, followed by a NUL. NULL where the entry is vacant. */
    uint32_t length, hash;
    void *value;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    size_t count, capacity;
} Map;

/* NULL if the key is absent. */
void *map_find(const Map *map, const void *key, size_t length);

/* The key's entry, added with a NULL value if need be. It holds until the next addition. */
MapEntry *map_entry(Arena *arena, Map *map, const void *key, size_t length);

#endif
