/* The launch of a kernel from a file, as the launch options describe it. */
#ifndef MARGAY_HARNESS_LAUNCH_H
#define MARGAY_HARNESS_LAUNCH_H

#include "harness/argument.h"
#include "harness/options.h"
#include "harness/output.h"

typedef struct Dump {
    uint32_t index; /* Of the argument. */
    const char *path;
    Output *output;
} Dump;

typedef struct Launch {
    const char *path;
    const char *kernel; /* NULL for the file's only one. */
    MargayShape shape;
    ARRAY(Argument) arguments;
    ARRAY(Dump) dumps;
} Launch;

/* Also checks that the dumps can be written. Every mistake here is a fail(). */
Launch launch_parse(Arena *arena, const char *path, Settings settings);

/* Loads the file, fills the buffers if `seed` is given, and launches. If the kernel ends well,
 * reads every buffer back and writes the dumps. How the kernel ended is returned, not failed. */
MargayStatus launch_run(Arena *arena, Launch *launch, MargayContext *context, const uint64_t *seed,
                        MargayError *error);

#endif
