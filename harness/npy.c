/* A .npy header is a magic string, a version, a length, and then a Python dictionary such as
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), } */
#include "harness/npy.h"

#include "harness/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = 6, LENGTH_OFFSET = 8, ALIGNMENT = 64 };

bool npy_has_magic(const char *bytes, size_t size)
{
    return size >= MAGIC_SIZE && memcmp(bytes, MAGIC, MAGIC_SIZE) == 0;
}

_Noreturn static void fail_as_damaged(Trap *trap)
{
    fail(trap, MARGAY_BAD_INPUT, "the .npy header is damaged");
}

static const char *value_of(Trap *trap, const char *dictionary, const char *key)
{
    const char *at = strstr(dictionary, key);
    if (!at)
        fail(trap, MARGAY_BAD_INPUT, "the .npy header has no '%s'", key);
    at += strlen(key);
    return at + strspn(at, "'\": ");
}

/* Returns the size of an element. */
static uint64_t read_dtype(Trap *trap, const char *text, NpyLayout *layout)
{
    size_t length = strcspn(text, "'\"");
    uint64_t size = 0;
    if (length >= 3 && length < sizeof layout->dtype)
        memcpy(layout->dtype, text, length);
    if (!text_to_unsigned(layout->dtype + 2, &size) || size == 0 || !strchr("<>|=", text[0]) ||
        !strchr("biufcV", text[1]))
        fail(trap, MARGAY_BAD_INPUT, "the array does not hold plain numbers");
    if (text[0] == '>' && size > 1)
        fail(trap, MARGAY_BAD_INPUT, "the array is big-endian; save it with .astype('<%s')",
             layout->dtype + 1);
    return size;
}

static void read_shape(Trap *trap, const char *text, NpyLayout *layout)
{
    if (*text++ != '(')
        fail_as_damaged(trap);
    /* Python 2 wrote an L after a long integer. */
    for (char *end; *(text += strspn(text, " ,L")) != ')'; text = end) {
        if (!isdigit((unsigned char)*text))
            fail_as_damaged(trap);
        if (layout->dimensions == NPY_MAX_DIMENSIONS)
            fail(trap, MARGAY_BAD_INPUT, "the array has over %d dimensions", NPY_MAX_DIMENSIONS);
        layout->shape[layout->dimensions++] = strtoull(text, &end, 10);
    }
}

NpyHeader npy_read_header(Trap *trap, const char *bytes, size_t size)
{
    if (!npy_has_magic(bytes, size) || size < LENGTH_OFFSET + sizeof(uint32_t))
        fail(trap, MARGAY_BAD_INPUT, "it is not a .npy file");
    int version = (unsigned char)bytes[MAGIC_SIZE];
    if (version < 1 || version > 3)
        fail(trap, MARGAY_BAD_INPUT, "version %d of .npy is not supported", version);
    size_t length = 0, length_size = version == 1 ? 2 : 4, start = LENGTH_OFFSET + length_size;
    memcpy(&length, bytes + LENGTH_OFFSET, length_size);
    NpyHeader header = {.size = start + length};
    if (header.size > NPY_MAX_HEADER)
        fail(trap, MARGAY_BAD_INPUT, "the .npy header is over %d bytes", NPY_MAX_HEADER);
    if (header.size > size)
        fail_as_damaged(trap);
    char dictionary[NPY_MAX_HEADER] = {0};
    memcpy(dictionary, bytes + start, length);

    header.data_size = read_dtype(trap, value_of(trap, dictionary, "descr"), &header.layout);
    read_shape(trap, value_of(trap, dictionary, "shape"), &header.layout);
    if (!text_after(value_of(trap, dictionary, "fortran_order"), "False") &&
        header.layout.dimensions > 1)
        fail(trap, MARGAY_BAD_INPUT,
             "the array is in Fortran order; save it through numpy.ascontiguousarray()");
    for (uint32_t i = 0; i < header.layout.dimensions; i++)
        if (__builtin_mul_overflow(header.data_size, header.layout.shape[i], &header.data_size))
            fail_as_damaged(trap);
    return header;
}

void npy_write_header(FILE *stream, const NpyLayout *layout)
{
    char dictionary[NPY_MAX_HEADER];
    int used =
        sprintf(dictionary, "{'descr': '%s', 'fortran_order': False, 'shape': (", layout->dtype);
    for (uint32_t i = 0; i < layout->dimensions; i++)
        used += sprintf(dictionary + used, "%s%" PRIu64, i ? ", " : "", layout->shape[i]);
    used += sprintf(dictionary + used, "%s), }", layout->dimensions == 1 ? "," : "");
    int start = LENGTH_OFFSET + 2,
        length = (start + used + ALIGNMENT) / ALIGNMENT * ALIGNMENT - start;
    fprintf(stream, MAGIC "%c%c%c%c%-*s\n", 1, 0, length & 0xff, length >> 8, length - 1,
            dictionary);
}
