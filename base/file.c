/* Whole-file reading with a limit. */
#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 * 1024 };

typedef struct Reading {
    Arena *arena;
    const char *path;
    FILE *file;
    size_t limit, size;
    char *bytes;
} Reading;

static void read_all(void *user)
{
    Reading *reading = user;
    for (size_t capacity = FIRST_CAPACITY; reading->file && !ferror(reading->file); capacity *= 4) {
        if (capacity > reading->limit)
            capacity = reading->limit + 1;
        char *bytes = arena_allocate(reading->arena, capacity + 1, 1);
        reading->bytes = memcpy(bytes, reading->bytes, reading->size);
        reading->size += fread(bytes + reading->size, 1, capacity - reading->size, reading->file);
        if (reading->size > reading->limit)
            fail(reading->arena->trap, MARGAY_BAD_INPUT, "%s is over the limit of %zu bytes",
                 reading->path, reading->limit);
        if (feof(reading->file))
            return;
    }
    fail(reading->arena->trap, MARGAY_BAD_INPUT, "cannot read %s: %s", reading->path,
         strerror(errno));
}

char *file_read(Arena *arena, const char *path, size_t limit, size_t *size)
{
    Reading reading = {arena, path, fopen(path, "rbe"), limit, 0, ""};
    MargayError error;
    MargayStatus status = catch_failure(arena->trap, &error, read_all, &reading);
    if (reading.file)
        fclose(reading.file);
    if (status != MARGAY_OK)
        fail_with(arena->trap, &error);
    *size = reading.size;
    return reading.bytes;
}
