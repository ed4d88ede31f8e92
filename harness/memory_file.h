/* Nameless files for talking to a child process. Unlike a pipe, one never makes its writer wait. */
#ifndef MARGAY_HARNESS_MEMORY_FILE_H
#define MARGAY_HARNESS_MEMORY_FILE_H

#include "base/arena.h"

#include <stdio.h>

FILE *memory_file_create(Trap *trap);

/* All that any process has written to it, and a closing zero. */
char *memory_file_read(Arena *arena, FILE *file, size_t *size);

#endif
