/* Files in memory, through memfd_create(). */
#include "harness/memory_file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

FILE *memory_file_create(Trap *trap)
{
    int descriptor = memfd_create("margay", MFD_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!file)
        fail(trap, MARGAY_NO_MEMORY, "cannot make a file in memory: %s", strerror(errno));
    return file;
}

char *memory_file_read(Arena *arena, FILE *file, size_t *size)
{
    *size = (size_t)lseek(fileno(file), 0, SEEK_END);
    char *bytes = ARENA_NEW(arena, char, *size + 1);
    if (pread(fileno(file), bytes, *size, 0) != (ssize_t)*size)
        fail(arena->trap, MARGAY_NO_MEMORY, "cannot read a file in memory: %s", strerror(errno));
    return bytes;
}
