/* The header of NumPy's .npy files, after which the elements follow as raw bytes. */
#ifndef MARGAY_HARNESS_NPY_H
#define MARGAY_HARNESS_NPY_H

#include "base/trap.h"

#include <stdio.h>

enum { NPY_MAX_DIMENSIONS = 32, NPY_MAX_HEADER = 4096 };

typedef struct NpyLayout {
    char dtype[8]; /* Such as "<f4". */
    uint32_t dimensions;
    uint64_t shape[NPY_MAX_DIMENSIONS];
} NpyLayout;

typedef struct NpyHeader {
    NpyLayout layout;
    size_t size; /* Of the header, and so the offset of the data. */
    uint64_t data_size;
} NpyHeader;

bool npy_has_magic(const char *bytes, size_t size);

/* Reads the header at the start of `bytes`. Only little-endian numbers in C order are accepted,
 * which is how a kernel will read them; anything else is a fail(). */
NpyHeader npy_read_header(Trap *trap, const char *bytes, size_t size);

void npy_write_header(FILE *stream, const NpyLayout *layout);

#endif
