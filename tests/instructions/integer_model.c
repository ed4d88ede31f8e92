/* Integer and logic instructions, after the ISA's pseudocode. */
#include "tests/instructions/model.h"

#include <stdlib.h>
#include <sys/param.h>

typedef unsigned __int128 Natural;

static uint64_t width_of(Type type)
{
    return 8 * (uint64_t)type_bytes(type);
}

static uint64_t bit(uint64_t bits, uint64_t index)
{
    return bits >> index & 1;
}

Integer integer_value(Type type, uint64_t bits)
{
    bool negative = type_is_signed(type) && bit(bits, width_of(type) - 1);
    return (Integer)bits - (negative ? (Integer)1 << width_of(type) : 0);
}

uint64_t integer_saturate(Type type, Integer value)
{
    Integer most = ((Integer)1 << (width_of(type) - type_is_signed(type))) - 1;
    return type_truncate(type,
                         (uint64_t)MAX(MIN(value, most), type_is_signed(type) ? -most - 1 : 0));
}

/* Bit `i` of the result, for the instructions that the ISA defines one bit at a time. */
static uint64_t result_bit(const Instruction *instruction, const uint64_t *in, uint64_t i)
{
    uint64_t last = width_of(instruction->type) - 1, a = in[0], b = in[1];
    bool is_signed = type_is_signed(instruction->type);
    switch (instruction->opcode) {
    case OP_SHL:
        return i >= b && bit(a, i - b);
    case OP_SHR:
        return i + b <= last ? bit(a, i + b) : is_signed && bit(a, last);
    case OP_SHF: {
        uint64_t amount = HAS(CLAMP) ? MIN(in[2], 32) : in[2] % 32;
        return bit(b << 32 | a, HAS(L) ? i + 32 - amount : i + amount);
    }
    case OP_BREV:
        return bit(a, last - i);
    case OP_BFE: {
        uint64_t start = b % 256, length = in[2] % 256;
        if (i < length && start + i <= last)
            return bit(a, start + i);
        return is_signed && length && bit(a, MIN(start + length - 1, last));
    }
    case OP_BFI: {
        uint64_t start = in[2] % 256, length = in[3] % 256;
        return i >= start && i < start + length ? bit(a, i - start) : bit(b, i);
    }
    case OP_PRMT: {
        uint64_t selector = in[2] >> i / 8 * 4;
        return bit(b << 32 | a, selector % 8 * 8 + (selector & 8 ? 7 : i % 8));
    }
    case OP_LOP3:
        return bit(in[3], 4 * bit(a, i) + 2 * bit(b, i) + bit(in[2], i));
    default:
        abort();
    }
}

static uint64_t count_bits(const Instruction *instruction, uint64_t a)
{
    uint64_t width = width_of(instruction->type), ones = 0, length = 0;
    if (integer_value(instruction->type, a) < 0)
        a = ~a;
    for (uint64_t i = 0; i < width; i++) {
        ones += bit(a, i);
        length = bit(a, i) ? i + 1 : length;
    }
    if (instruction->opcode != OP_BFIND)
        return instruction->opcode == OP_POPC ? ones : width - length;
    return !length ? UINT32_MAX : HAS(SHIFTAMT) ? width - length : length - 1;
}

/* The carry or borrow is that of the unsigned bits, whatever the type. */
static Outcome sum(const Instruction *instruction, Type type, uint64_t a, uint64_t b, bool carry)
{
    int sign = instruction->opcode == OP_SUB || instruction->opcode == OP_SUBC ? -1 : 1;
    if (HAS(SAT))
        return (Outcome){.value = integer_saturate(type, integer_value(type, a) +
                                                             sign * integer_value(type, b))};
    Integer exact = a + sign * ((Integer)b + carry);
    uint64_t value = type_truncate(type, (uint64_t)exact);
    return (Outcome){.value = value, .carry = exact != value};
}

static Outcome multiply_add(const Instruction *instruction, Inputs inputs)
{
    Type type = instruction->type, result = HAS(WIDE) ? type + 1 : type;
    Natural product = (Natural)integer_value(type, inputs.values[0]) *
                      (Natural)integer_value(type, inputs.values[1]);
    uint64_t part =
        type_truncate(result, (uint64_t)(HAS(HI) ? product >> width_of(type) : product));
    return sum(instruction, result, part, instruction->opcode == OP_MUL ? 0 : inputs.values[2],
               instruction->opcode == OP_MADC && inputs.carry);
}

static Integer calculate(const Instruction *instruction, const uint64_t *in)
{
    Integer a = integer_value(instruction->type, in[0]),
            b = integer_value(instruction->type, in[1]);
    uint64_t bits = 0;
    switch (instruction->opcode) {
    case OP_DIV:
        return b ? a / b : 0;
    case OP_REM:
        return b ? a % b : 0;
    case OP_ABS:
        return a < 0 ? -a : a;
    case OP_NEG:
        return -a;
    case OP_MIN:
        return MIN(a, b);
    case OP_MAX:
        return MAX(a, b);
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_NOT:
        return instruction->type == TYPE_PRED ? !a : ~a;
    case OP_CNOT:
        return !a;
    case OP_CVT:
        a = integer_value(instruction->second_type, in[0]);
        return HAS(SAT) ? integer_saturate(instruction->type, a) : a;
    default:
        for (uint64_t i = 0; i < width_of(instruction->type); i++)
            bits |= result_bit(instruction, in, i) << i;
        return bits;
    }
}

Outcome integer_model(const Instruction *instruction, Inputs inputs)
{
    Opcode opcode = instruction->opcode;
    const uint64_t *in = inputs.values;
    if (opcode == OP_ADD || opcode == OP_SUB)
        return sum(instruction, instruction->type, in[0], in[1], false);
    if (opcode == OP_ADDC || opcode == OP_SUBC)
        return sum(instruction, instruction->type, in[0], in[1], inputs.carry);
    if (opcode == OP_MUL || opcode == OP_MAD || opcode == OP_MADC)
        return multiply_add(instruction, inputs);
    if (opcode == OP_POPC || opcode == OP_CLZ || opcode == OP_BFIND)
        return (Outcome){.value = count_bits(instruction, in[0])};
    return (Outcome){.value =
                         type_truncate(instruction->type, (uint64_t)calculate(instruction, in)),
                     .unspecified = (opcode == OP_DIV || opcode == OP_REM) && !in[1]};
}
