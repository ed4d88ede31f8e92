/* Reads a whole file, which may be a pipe. */
#ifndef MARGAY_BASE_FILE_H
#define MARGAY_BASE_FILE_H

#include "base/arena.h"

/* Returns the bytes and a closing zero. A file that cannot be read, or has more than `limit`
 * bytes, is a fail(). */
char *file_read(Arena *arena, const char *path, size_t limit, size_t *size);

#endif
