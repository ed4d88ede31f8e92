/* A kernel's argument as `--arg` gives it, and the way of its buffer to the device and back. */
#ifndef MARGAY_HARNESS_ARGUMENT_H
#define MARGAY_HARNESS_ARGUMENT_H

#include "base/arena.h"
#include "harness/element.h"
#include "harness/npy.h"

typedef enum Fill { FILL_VALUE, FILL_IOTA, FILL_RANDOM, FILL_FILE } Fill;

typedef struct Argument {
    const char *text;
    const ElementType *type; /* NULL for a file. */
    uint64_t value;          /* The scalar, or each element under FILL_VALUE. */
    bool is_buffer;
    Fill fill;
    uint64_t size; /* Of the buffer, in bytes. */
    NpyLayout layout;
    const char *path;
    size_t offset; /* Of the data in the file. */
    MargayAddress address;
} Argument;

/* Every mistake here is a fail(). */
Argument argument_parse(Arena *arena, const char *text);

/* Allocates the buffer, if it is one. The result points into the argument. */
MargayArgument argument_place(Trap *trap, Argument *argument, MargayContext *context);
/* Random buffers differ by `seed` and by their `index` among the arguments. */
void argument_fill(Trap *trap, const Argument *argument, MargayContext *context, uint64_t seed,
                   uint32_t index);
/* Reads the buffer back once, and writes its bytes to each of the streams. */
void argument_read(Trap *trap, const Argument *argument, MargayContext *context,
                   FILE *const *streams, uint32_t stream_count);

#endif
