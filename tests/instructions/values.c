/* Operands worth trying. */
#include "tests/instructions/values.h"

#include <float.h>
#include <math.h>
#include <xxhash.h>

typedef union Pun {
    uint64_t bits;
    double f64;
    uint32_t f32_bits;
    float f32;
} Pun;

double float_value(Type type, uint64_t bits)
{
    return type == TYPE_F32 ? (Pun){.f32_bits = (uint32_t)bits}.f32 : (Pun){.bits = bits}.f64;
}

uint64_t float_bits(Type type, double value)
{
    return type == TYPE_F32 ? (Pun){.f32 = (float)value}.f32_bits : (Pun){.f64 = value}.bits;
}

uint64_t random_bits(uint64_t *seed)
{
    ++*seed;
    return XXH3_64bits(seed, sizeof *seed);
}

static uint64_t float_edge(Type type, uint32_t index)
{
    bool single = type == TYPE_F32;
    double least = single ? FLT_TRUE_MIN : DBL_TRUE_MIN, normal = single ? FLT_MIN : DBL_MIN;
    double most = single ? FLT_MAX : DBL_MAX, step = single ? FLT_EPSILON : DBL_EPSILON;
    const double edges[EDGE_COUNT - 1] = {
        0.0,      -0.0,   1,       -1,     INFINITY, -INFINITY, NAN, least,    least - normal,
        normal,   most,   -most,   0.5,    -1.5,     2.5,       3,   1 + step, 1 - step / 2,
        step / 2, 0x1p31, -0x1p63, 0x1p64, -least};
    uint64_t signalling_nan = float_bits(type, -INFINITY) + 5;
    return index < EDGE_COUNT - 1 ? float_bits(type, edges[index]) : signalling_nan;
}

uint64_t edge_value(Type type, uint32_t index)
{
    if (type == TYPE_PRED)
        return index & 1;
    if (type_is_float(type))
        return float_edge(type, index);
    uint64_t top = UINT64_C(1) << (8 * type_bytes(type) - 1), half = UINT64_C(1)
                                                                     << 4 * type_bytes(type);
    const uint64_t edges[EDGE_COUNT] = {0,   1,       2,        7,    15,    16,    31,    32,
                                        33,  63,      64,       128,  255,   256,   257,   top - 1,
                                        top, top + 1, half - 1, half, -half, -7ull, -2ull, -1ull};
    return type_truncate(type, edges[index]);
}

static uint64_t random_float(Type type, uint64_t kind, uint64_t bits, int scale)
{
    double sign = bits >> 63 ? -1 : 1;
    if (kind == 0)
        return float_bits(type, sign * (double)(bits % 1200) / 4);
    if (kind == 1)
        return float_bits(type, sign * ldexp(1, scale)) + bits % 5 - 2;
    if (kind == 2) /* About where an .f32 turns subnormal. */
        return float_bits(type, sign * ldexp((double)(bits >> 8 & UINT32_MAX), -150 - scale / 2));
    return float_bits(type, ldexp((double)(int64_t)bits, scale / 8 - 66));
}

static uint64_t random_integer(uint64_t kind, uint64_t bits, int scale)
{
    uint64_t power = UINT64_C(1) << scale % 64;
    if (kind == 0)
        return bits % 70;
    if (kind == 1) /* At or beside a tie of an .f32 or an .f64. */
        return power + (power >> (bits & 1 ? 24 : 53)) * (bits >> 1 & 3) + (bits >> 3) % 3 - 1;
    return kind == 2 ? bits % power : -(bits % power);
}

uint64_t random_value(Type type, uint64_t *seed)
{
    uint64_t kind = random_bits(seed) % 7, bits = random_bits(seed);
    int scale = (int)(random_bits(seed) % 66);
    if (kind == 6 || type == TYPE_PRED)
        return edge_value(type, (uint32_t)(bits % EDGE_COUNT));
    if (kind < 4)
        bits = type_is_float(type) ? random_float(type, kind, bits, scale)
                                   : random_integer(kind, bits, scale);
    return type_truncate(type, bits);
}
