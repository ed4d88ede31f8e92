/* Fuzzes the reader of .npy headers. What it accepts must read the same once written again. */
#include "harness/npy.h"

#include <stdlib.h>
#include <string.h>

typedef struct Run {
    Trap trap;
    const char *bytes;
    size_t size;
    NpyHeader header;
} Run;

static void read_header(void *user)
{
    Run *run = user;
    run->header = npy_read_header(&run->trap, run->bytes, run->size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    MargayError error;
    Run first = {.bytes = (const char *)data, .size = size};
    if (catch_failure(&first.trap, &error, read_header, &first) != MARGAY_OK)
        return 0;
    char written[NPY_MAX_HEADER];
    FILE *stream = fmemopen(written, sizeof written, "w");
    npy_write_header(stream, &first.header.layout);
    Run second = {.bytes = written, .size = (size_t)ftell(stream)};
    fclose(stream);
    if (catch_failure(&second.trap, &error, read_header, &second) != MARGAY_OK ||
        second.header.size != second.size || second.header.data_size != first.header.data_size ||
        strcmp(second.header.layout.dtype, first.header.layout.dtype) != 0)
        abort();
    return 0;
}
