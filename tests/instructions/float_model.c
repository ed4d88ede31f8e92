/* Floating-point instructions and conversions. MPFR does all the rounding. */
#include "tests/instructions/model.h"
#include "tests/instructions/values.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <stdlib.h>

static bool is_subnormal(Type type, double value)
{
    return value != 0 && fabs(value) < (type == TYPE_F32 ? FLT_MIN : DBL_MIN);
}

/* Only the two gross approximations flush an .f64. */
static double flush(const Instruction *instruction, Type type, double value)
{
    bool flushes = HAS(FTZ) && (type == TYPE_F32 || HAS(APPROX));
    return flushes && is_subnormal(type, value) ? copysign(0, value) : value;
}

static bool is_gross(const Instruction *instruction)
{
    return instruction->type == TYPE_F64 && HAS(APPROX) && HAS(FTZ);
}

double float_operand(const Instruction *instruction, Type type, uint64_t bits)
{
    return flush(instruction, type,
                 float_value(type, is_gross(instruction) ? bits >> 32 << 32 : bits));
}

static mpfr_rnd_t rounding(const Instruction *instruction)
{
    return HAS(RZ) || HAS(RZI)   ? MPFR_RNDZ
           : HAS(RM) || HAS(RMI) ? MPFR_RNDD
           : HAS(RP) || HAS(RPI) ? MPFR_RNDU
                                 : MPFR_RNDN;
}

/* Returns MPFR's ternary value. */
static int operate(const Instruction *instruction, mpfr_t d, mpfr_t a, mpfr_t b, mpfr_t c)
{
    static int (*const UNARY[OPCODE_COUNT])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {
        [OP_ABS] = mpfr_abs, [OP_NEG] = mpfr_neg,  [OP_SQRT] = mpfr_sqrt, [OP_SIN] = mpfr_sin,
        [OP_COS] = mpfr_cos, [OP_EX2] = mpfr_exp2, [OP_LG2] = mpfr_log2,  [OP_CVT] = mpfr_set};
    static int (*const BINARY[OPCODE_COUNT])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {
        [OP_ADD] = mpfr_add, [OP_SUB] = mpfr_sub, [OP_MUL] = mpfr_mul,
        [OP_DIV] = mpfr_div, [OP_MIN] = mpfr_min, [OP_MAX] = mpfr_max};
    Opcode opcode = instruction->opcode;
    mpfr_rnd_t mode = rounding(instruction);
    if (HAS(RNI) || HAS(RZI) || HAS(RMI) || HAS(RPI))
        mpfr_rint(a, a, mode);
    if (opcode == OP_RSQRT)
        mpfr_sqrt(a, a, MPFR_RNDN);
    if (opcode == OP_RCP || opcode == OP_RSQRT)
        return mpfr_ui_div(d, 1, a, mode);
    if (opcode == OP_FMA || opcode == OP_MAD)
        return mpfr_fma(d, a, b, c, mode);
    return UNARY[opcode] ? UNARY[opcode](d, a, mode) : BINARY[opcode](d, a, b, mode);
}

/* A long double holds every operand exactly, even a 64-bit integer. */
static double rounded(const Instruction *instruction, long double a, double b, double c)
{
    bool single = instruction->type == TYPE_F32;
    mpfr_t x, y, z, result;
    mpfr_inits2(64, x, y, z, NULL);
    mpfr_init2(result, single ? FLT_MANT_DIG : DBL_MANT_DIG);
    mpfr_set_ld(x, a, MPFR_RNDN);
    mpfr_set_d(y, b, MPFR_RNDN);
    mpfr_set_d(z, c, MPFR_RNDN);
    int ternary = operate(instruction, result, x, y, z);

    mpfr_exp_t least = mpfr_get_emin(), most = mpfr_get_emax();
    mpfr_set_emin((single ? FLT_MIN_EXP - FLT_MANT_DIG : DBL_MIN_EXP - DBL_MANT_DIG) + 1);
    mpfr_set_emax(single ? FLT_MAX_EXP : DBL_MAX_EXP);
    mpfr_subnormalize(result, mpfr_check_range(result, ternary, rounding(instruction)),
                      rounding(instruction));
    double value = mpfr_get_d(result, MPFR_RNDN);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    mpfr_clears(x, y, z, result, NULL);
    return value;
}

static Outcome to_integer(const Instruction *instruction, double a)
{
    uint32_t width = 8 * type_bytes(instruction->type);
    if (isnan(a))
        return (Outcome){.value = instruction->second_type == TYPE_F64 || width == 64
                                      ? UINT64_C(1) << (width - 1)
                                      : 0};
    double whole = fmax(-0x1p100, fmin(rounded(instruction, a, 0, 0), 0x1p100));
    return (Outcome){.value = integer_saturate(instruction->type, (Integer)whole)};
}

/* The ISA counts both zeros as normal. */
static bool has_property(const Instruction *instruction, double a)
{
    if (HAS(NORMAL) || HAS(SUBNORMAL))
        return isfinite(a) && is_subnormal(instruction->type, a) == HAS(SUBNORMAL);
    if (HAS(NUMBER) || HAS(NOTANUMBER))
        return !isnan(a) == HAS(NUMBER);
    return HAS(FINITE) ? isfinite(a) : isinf(a);
}

/* Sets the error that the ISA allows. Results that are zero or infinite stay exact. */
static void allow_error(const Instruction *instruction, double a, double b, double result,
                        Outcome *outcome)
{
    Opcode opcode = instruction->opcode;
    bool periodic = opcode == OP_SIN || opcode == OP_COS;
    outcome->unspecified = (periodic && isfinite(a) && fabs(a) > 2 * M_PI) ||
                           (opcode == OP_DIV && HAS(APPROX) && is_subnormal(TYPE_F32, b));
    if (result == 0 || !isfinite(result))
        return;
    if (periodic || (opcode == OP_LG2 && fabs(result) < 1))
        outcome->tolerance = periodic ? 0x1p-21 : 0x1p-22;
    else if (instruction->type == TYPE_F32)
        outcome->tolerance = fmax(fabs(result) * 0x1p-22, 2 * FLT_TRUE_MIN);
    else
        outcome->tolerance = fabs(result) * (is_gross(instruction) ? 0x1p-19 : 0x1p-22);
}

Outcome float_model(const Instruction *instruction, Inputs inputs)
{
    const uint64_t *in = inputs.values;
    Type type = instruction->type,
         from = instruction->second_type ? instruction->second_type : type;
    long double a = type_is_float(from) ? float_operand(instruction, from, in[0])
                                        : (long double)integer_value(from, in[0]);
    if (!type_is_float(type))
        return to_integer(instruction, (double)a);
    if (instruction->opcode == OP_TESTP)
        return (Outcome){.value = has_property(instruction, (double)a)};
    double b = float_operand(instruction, type, in[1]), c = float_operand(instruction, type, in[2]);
    if (HAS(KEEP_NAN) && (isnan(a) || isnan(b)))
        return (Outcome){.value = INT32_MAX};
    /* The reciprocal of so large a divisor is taken to be zero. */
    if (instruction->opcode == OP_DIV && HAS(APPROX) && fabs(b) > 0x1p126)
        b = copysign(INFINITY, b);
    double result = instruction->opcode == OP_COPYSIGN
                        ? copysign(b, in[0] >> (8 * type_bytes(type) - 1) ? -1 : 1)
                        : flush(instruction, type, rounded(instruction, a, b, c));
    if (HAS(SAT))
        result = result > 0 ? fmin(result, 1) : 0;
    Outcome outcome = {.value = float_bits(type, result), .any_nan = isnan(result)};
    if (HAS(APPROX) || HAS(FULL))
        allow_error(instruction, (double)a, b, result, &outcome);
    return outcome;
}
