/* Loads and stores. Data moves in words: every buffer is padded to a whole word, so a narrow load
 * can read the word around it. */
#include "sim/core/watch.h"
#include "sim/lanes/locate.h"

ALWAYS_INLINE void read_words(u32 *row, const Located *located, Pattern pattern, u32 word, u32 mask)
{
    const u8 *base = located->base + word * located->word_stride;
    if (pattern == PATTERN_UNIFORM) {
        FOR_EACH_VECTOR (at)
            vector_store(row + at, vector_of(word_at(base)));
    } else if (pattern == PATTERN_SCATTERED) {
        FOR_EACH_VECTOR (at)
            vector_store(row + at, vector_gather(base, located->offsets + at));
    } else {
        FOR_EACH_VECTOR (at)
            vector_store(row + at, vector_load_active(base, mask, at));
    }
}

/* Element `index` of a load of bytes or halves, extended to a word. */
ALWAYS_INLINE void read_narrow(u32 *row, const Op *op, const Located *located, Pattern pattern,
                               u32 index)
{
    u32 byte = index * op->element_bytes, spare = 32 - 8u * op->element_bytes;
    u32 sign = op->is_signed ? 1u << (31 - spare) : 0, kept = UINT32_MAX >> spare;
    const u8 *base = located->base + byte / 4 * located->word_stride;
    if (pattern == PATTERN_UNIFORM) {
        u32 within = (uintptr_t)base % 4;
        u32 value = word_at(base - within) >> 8 * (within + byte % 4);
        FOR_EACH_VECTOR (at)
            vector_store(row + at, vector_of(((value & kept) ^ sign) - sign));
        return;
    }
    _Alignas(Vector) Row words;
    FOR_EACH_VECTOR (at)
        vector_store(words + at, vector_load(located->offsets + at) & ~3u);
    FOR_EACH_VECTOR (at) {
        Vector within = vector_load(located->offsets + at) & 3;
        Vector value = vector_gather(base, words + at) >> 8 * (within + byte % 4);
        vector_store(row + at, ((value & kept) ^ sign) - sign);
    }
}

ALWAYS_INLINE void load_located(const Op *op, Tile *tile, const Located *located, Pattern pattern,
                                u32 mask)
{
    u32 words = op->element_bytes / 4u;
    for (u32 index = 0; index < op->element_count; index++) {
        _Alignas(Vector) Row row;
        u32 *to = tile_at(tile, op->elements[index]);
        if (words == 0) {
            read_narrow(row, op, located, pattern, index);
            write_row(to, row, mask);
        }
        for (u32 word = 0; word < words; word++) {
            read_words(row, located, pattern, index * words + word, mask);
            write_row(to + word * LANES, row, mask);
        }
        if (op->widened >> index & 1)
            widen(tile, op->elements[index], op->is_signed, mask);
    }
}

static void load_each_lane(const Op *op, Tile *tile, u32 mask, Cta *cta)
{
    FOR_EACH_LANE (lane, mask) {
        Resolved resolved = resolve_lane(cta, op, tile, lane);
        Located located;
        located.base = resolved.host;
        located.word_stride = resolved.word_stride;
        load_located(op, tile, &located, PATTERN_UNIFORM, 1u << lane);
    }
}

/* Lanes are stored in order, so the highest wins where they collide. Returns whether memory
 * changed, if `compares`. */
ALWAYS_INLINE bool store_lane(const Op *op, Tile *tile, u8 *to, u32 word_stride, u32 lane,
                              bool compares)
{
    u32 piece = MIN(op->element_bytes, 4u), pieces = op->element_bytes / piece, byte = 0;
    bool changed = false;
    for (u32 index = 0; index < op->element_count; index++)
        for (u32 row = 0; row < pieces; row++, byte += piece) {
            const u32 *value = tile_at(tile, op->elements[index]) + row * LANES + lane;
            u8 *place = to + byte / 4 * word_stride + byte % 4;
            changed = changed || (compares && memcmp(place, value, piece) != 0);
            if (piece == 4)
                memcpy(place, value, 4);
            else if (piece == 2)
                memcpy(place, value, 2);
            else
                memcpy(place, value, 1);
        }
    return changed;
}

static void store_each_lane(const Op *op, Tile *tile, u32 mask, Cta *cta)
{
    FOR_EACH_LANE (lane, mask) {
        Resolved resolved = resolve_lane(cta, op, tile, lane);
        if (store_lane(op, tile, resolved.host, resolved.word_stride, lane,
                       resolved.space != SPACE_LOCAL))
            cta->watch->probing = false;
    }
}

/* Only local memory is sure to have no other host thread writing between the lanes. */
ALWAYS_INLINE void write_words(const Located *located, Pattern pattern, u32 word, const u32 *row,
                               u32 mask)
{
    u32 start = word * located->word_stride;
    if (pattern == PATTERN_CONTIGUOUS && (mask == ALL_LANES || located->word_stride == ROW_BYTES)) {
        write_row((u32 *)(located->base + start), row, mask);
    } else if (pattern == PATTERN_SCATTERED) {
        u8 *base = located->base + start;
        FOR_EACH_LANE (lane, mask)
            memcpy(base + located->offsets[lane], &row[lane], 4);
    } else {
        FOR_EACH_LANE (lane, mask)
            memcpy(lane_pointer(located, pattern, lane) + start, &row[lane], 4);
    }
}

ALWAYS_INLINE Size size_of(const Op *op, bool one_word)
{
    return one_word ? (Size){4, true} : (Size){access_bytes(op), op->element_bytes >= 4};
}

/* A single word is by far the most common, and gets a handler for each space. */
ALWAYS_INLINE void load(const Op *op, Space space, bool one_word, Tile *tile, u32 mask, Cta *cta)
{
    Located located;
    Pattern pattern = locate(&located, op, space, tile, size_of(op, one_word), mask, cta);
    if (UNLIKELY(pattern == PATTERN_NONE)) {
        load_each_lane(op, tile, mask, cta);
    } else if (one_word) {
        _Alignas(Vector) Row row;
        read_words(row, &located, pattern, 0, mask);
        write_row(tile_at(tile, op->elements[0]), row, mask);
    } else {
        load_located(op, tile, &located, pattern, mask);
    }
}

ALWAYS_INLINE void store(const Op *op, Space space, bool one_word, Tile *tile, u32 mask, Cta *cta)
{
    Located located;
    Pattern pattern = locate(&located, op, space, tile, size_of(op, one_word), mask, cta);
    if (UNLIKELY(pattern == PATTERN_NONE || (space != SPACE_LOCAL && cta->watch->probing))) {
        store_each_lane(op, tile, mask, cta);
    } else if (one_word) {
        write_words(&located, pattern, 0, tile_at(tile, op->elements[0]), mask);
    } else if (op->element_bytes < 4) {
        FOR_EACH_LANE (lane, mask)
            store_lane(op, tile, lane_pointer(&located, pattern, lane), located.word_stride, lane,
                       false);
    } else {
        for (u32 word = 0, words = op->element_bytes / 4u; word < access_bytes(op) / 4; word++)
            write_words(&located, pattern, word,
                        tile_at(tile, op->elements[word / words]) + word % words * LANES, mask);
    }
}

#define STAMP(name, space, one_word)                 \
    HANDLER(load_##name)                             \
    {                                                \
        load(op, space, one_word, tile, mask, cta);  \
    }                                                \
    HANDLER(store_##name)                            \
    {                                                \
        store(op, space, one_word, tile, mask, cta); \
    }
STAMP(global_word, SPACE_GLOBAL, true)
STAMP(shared_word, SPACE_SHARED, true)
STAMP(local_word, SPACE_LOCAL, true)
STAMP(any, op->space, false)

HANDLER(load_parameter)
{
    u32 offset = op->address - KERNEL_PARAMETERS, bytes = access_bytes(op);
    if (UNLIKELY((u64)offset + bytes > cta->launch->program->parameter_bytes ||
                 offset & (bytes - 1))) {
        load_each_lane(op, tile, mask, cta);
        return;
    }
    Located located;
    located.base = cta->launch->parameters + offset;
    located.word_stride = 4;
    load_located(op, tile, &located, PATTERN_UNIFORM, mask);
}

Handler *VARIANT(access_handler)(Op *op, const Instruction *instruction)
{
    static Handler *const by_space[][2] = {
        [SPACE_GLOBAL] = {load_global_word, store_global_word},
        [SPACE_SHARED] = {load_shared_word, store_shared_word},
        [SPACE_LOCAL] = {load_local_word, store_local_word},
    };
    bool stores = instruction->opcode == OP_ST;
    if (!stores && instruction->opcode != OP_LD && instruction->opcode != OP_LDU)
        return NULL;
    if (op->space >= SPACE_CONST && stores)
        return store_each_lane;
    if (op->space == SPACE_PARAM && op->fixed_address)
        return load_parameter;
    if (op->element_count == 1 && op->element_bytes == 4 && (stores || !op->widened) &&
        op->space >= SPACE_GLOBAL && op->space <= SPACE_LOCAL)
        return by_space[op->space][stores];
    return stores ? store_any : load_any;
}
