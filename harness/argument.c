/* Buffers travel in pieces, so that the host never holds a second copy of one. */
#include "harness/argument.h"

#include "harness/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE = 64 * 1024 };
#define MAX_ELEMENTS (UINT64_C(1) << 40)

/* ---- Parsing ---- */

/* Returns the bytes read, which are fewer than `size` only at the end of the file. */
static size_t read_at(Trap *trap, const char *path, uint64_t offset, void *bytes, size_t size)
{
    int descriptor = open(path, O_RDONLY);
    ssize_t count = descriptor < 0 ? -1 : pread(descriptor, bytes, size, (off_t)offset);
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    if (count < 0)
        fail(trap, MARGAY_BAD_INPUT, "cannot read '%s': %s", path, strerror(cause));
    return (size_t)count;
}

static Argument parse_file(Trap *trap, const char *path)
{
    struct stat file = {0};
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        fail(trap, MARGAY_BAD_INPUT, "it is not a regular file");
    char start[NPY_MAX_HEADER];
    size_t start_size = read_at(trap, path, 0, start, sizeof start);
    uint64_t size = (uint64_t)file.st_size;
    NpyHeader header = {.layout = {"|u1", 1, {size}}, .data_size = size};
    if (path_has_extension(path, ".npy") || npy_has_magic(start, start_size))
        header = npy_read_header(trap, start, start_size);
    if (header.data_size != size - header.size)
        fail(trap, MARGAY_BAD_INPUT,
             "its header promises %" PRIu64 " bytes, but %" PRIu64 " follow", header.data_size,
             size - header.size);
    if (header.data_size == 0)
        fail(trap, MARGAY_BAD_INPUT, "it holds no data");
    return (Argument){.is_buffer = true,
                      .fill = FILL_FILE,
                      .size = header.data_size,
                      .layout = header.layout,
                      .path = path,
                      .offset = header.size};
}

static Argument parse_buffer(Trap *trap, const char *type, const char *count, const char *fill)
{
    Argument buffer = {.type = element_type(trap, type), .is_buffer = true, .layout.dimensions = 1};
    buffer.layout.shape[0] = number_in_range(trap, "the count", count, 1, MAX_ELEMENTS);
    buffer.size = buffer.layout.shape[0] * buffer.type->size;
    snprintf(buffer.layout.dtype, sizeof buffer.layout.dtype, "%s", buffer.type->dtype);
    if (name_equal(fill, "iota"))
        buffer.fill = FILL_IOTA;
    else if (name_equal(fill, "random"))
        buffer.fill = FILL_RANDOM;
    else if (strspn(fill, "0123456789+-.") || name_equal(fill, "inf") || name_equal(fill, "nan"))
        buffer.value = element_parse(trap, buffer.type, fill);
    else if (!name_equal(fill, "zero"))
        fail_unknown(trap, "fill", fill, (const char *[]){"zero", "iota", "random", NULL});
    return buffer;
}

typedef struct Parse {
    Arena *arena;
    const char *text;
    Argument argument;
} Parse;

static void parse(void *user)
{
    Parse *job = user;
    Trap *trap = job->arena->trap;
    Texts parts = text_split(job->arena, job->text, ':');
    bool is_buffer = name_equal(parts.items[0], "buf");
    if (name_equal(parts.items[0], "file") && parts.count > 1) {
        job->argument = parse_file(trap, strchr(job->text, ':') + 1);
    } else if (is_buffer && (parts.count == 3 || parts.count == 4)) {
        job->argument = parse_buffer(trap, parts.items[1], parts.items[2],
                                     parts.count == 4 ? parts.items[3] : "zero");
    } else if (!is_buffer && parts.count == 2) {
        job->argument.type = element_type(trap, parts.items[0]);
        job->argument.value = element_parse(trap, job->argument.type, parts.items[1]);
    } else {
        fail(trap, MARGAY_BAD_INPUT, "expected TYPE:VALUE, buf:TYPE:COUNT[:FILL] or file:PATH");
    }
}

Argument argument_parse(Arena *arena, const char *text)
{
    Parse job = {.arena = arena, .text = text};
    MargayError error;
    if (catch_failure(arena->trap, &error, parse, &job) != MARGAY_OK)
        fail(arena->trap, error.status, "--arg %s: %s", text, error.message);
    job.argument.text = text;
    return job.argument;
}

/* ---- To the device and back ---- */

MargayArgument argument_place(Trap *trap, Argument *argument, MargayContext *context)
{
    if (!argument->is_buffer)
        return (MargayArgument){&argument->value, argument->type->size};
    MargayError error;
    argument->address = margay_allocate(context, argument->size, &error);
    if (!argument->address)
        fail_with(trap, &error);
    return (MargayArgument){&argument->address, sizeof argument->address};
}

/* The output of SplitMix64 at a step, so that any piece can be made on its own. */
static uint64_t split_mix(uint64_t seed, uint64_t step)
{
    uint64_t bits = seed + (step + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* Each element is stored as a whole word, whose excess the next overwrites. */
static void generate(const Argument *buffer, uint64_t seed, uint64_t done, char *piece, size_t size)
{
    const ElementType *type = buffer->type;
    for (uint64_t at = 0, index = done / type->size; at < size; at += type->size, index++) {
        uint64_t value = buffer->value;
        if (buffer->fill == FILL_IOTA)
            value = element_from_index(type, index);
        else if (buffer->fill == FILL_RANDOM)
            value = element_from_random(type, split_mix(seed, index));
        memcpy(piece + at, &value, sizeof value);
    }
}

static size_t piece_size(const Argument *buffer, uint64_t done)
{
    return buffer->size - done < PIECE ? buffer->size - done : PIECE;
}

void argument_fill(Trap *trap, const Argument *argument, MargayContext *context, uint64_t seed,
                   uint32_t index)
{
    if (argument->fill == FILL_VALUE && argument->value == 0)
        return;
    char piece[PIECE + sizeof(uint64_t)];
    MargayError error;
    for (uint64_t done = 0; done < argument->size; done += PIECE) {
        size_t size = piece_size(argument, done);
        if (argument->fill != FILL_FILE)
            generate(argument, split_mix(seed, index), done, piece, size);
        else if (read_at(trap, argument->path, argument->offset + done, piece, size) != size)
            fail(trap, MARGAY_BAD_INPUT, "'%s' shrank while it was read", argument->path);
        if (margay_write(context, argument->address + done, piece, size, &error) != MARGAY_OK)
            fail_with(trap, &error);
    }
}

void argument_read(Trap *trap, const Argument *argument, MargayContext *context,
                   FILE *const *streams, uint32_t stream_count)
{
    char piece[PIECE];
    MargayError error;
    for (uint64_t done = 0; done < argument->size; done += PIECE) {
        size_t size = piece_size(argument, done);
        if (margay_read(context, piece, argument->address + done, size, &error) != MARGAY_OK)
            fail_with(trap, &error);
        for (uint32_t i = 0; i < stream_count; i++)
            fwrite(piece, 1, size, streams[i]);
    }
}
