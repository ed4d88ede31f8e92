/* Comparisons, selections and atomics, which serve every type, and the way to the other models. */
#include "tests/instructions/model.h"

#include "tests/instructions/values.h"

#include <math.h>

typedef enum Relation { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 } Relation;

static const unsigned HOLDS_WHEN[MODIFIER_COUNT] = {
    [MOD_EQ] = EQUAL,
    [MOD_NE] = LESS | GREATER,
    [MOD_LT] = LESS,
    [MOD_LE] = LESS | EQUAL,
    [MOD_GT] = GREATER,
    [MOD_GE] = GREATER | EQUAL,
    [MOD_LO] = LESS,
    [MOD_LS] = LESS | EQUAL,
    [MOD_HI] = GREATER,
    [MOD_HS] = GREATER | EQUAL,
    [MOD_EQU] = EQUAL | UNORDERED,
    [MOD_NEU] = LESS | GREATER | UNORDERED,
    [MOD_LTU] = LESS | UNORDERED,
    [MOD_LEU] = LESS | EQUAL | UNORDERED,
    [MOD_GTU] = GREATER | UNORDERED,
    [MOD_GEU] = GREATER | EQUAL | UNORDERED,
    [MOD_NUM] = LESS | EQUAL | GREATER,
    [MOD_NAN] = UNORDERED,
};

static Relation relation(const Instruction *instruction, Type type, uint64_t a, uint64_t b)
{
    if (!type_is_float(type))
        return a == b ? EQUAL : integer_value(type, a) < integer_value(type, b) ? LESS : GREATER;
    double x = float_operand(instruction, type, a), y = float_operand(instruction, type, b);
    return isunordered(x, y) ? UNORDERED : x == y ? EQUAL : x < y ? LESS : GREATER;
}

static bool combine(const Instruction *instruction, bool result, bool other)
{
    return HAS(AND)   ? result && other
           : HAS(OR)  ? result || other
           : HAS(XOR) ? result != other
                      : result;
}

static Outcome compare(const Instruction *instruction, const uint64_t *in)
{
    Type type = instruction->type;
    Relation found = relation(
        instruction, instruction->opcode == OP_SET ? instruction->second_type : type, in[0], in[1]);
    bool holds = false;
    for (Modifier modifier = 0; modifier < MODIFIER_COUNT; modifier++)
        holds |= HOLDS_WHEN[modifier] & found && instruction_has(instruction, modifier);
    bool result = combine(instruction, holds, in[2]);
    if (instruction->opcode == OP_SETP)
        return (Outcome){.value = result, .second = combine(instruction, !holds, in[2])};
    return (Outcome){.value = !result ? 0 : type == TYPE_F32 ? float_bits(type, 1) : UINT32_MAX};
}

static Outcome update(const Instruction *instruction, Inputs inputs)
{
    uint64_t old = inputs.values[0], b = inputs.values[1];
    if (HAS(EXCH))
        return (Outcome){.value = b};
    if (HAS(CAS))
        return (Outcome){.value = old == b ? inputs.values[2] : old};
    if (HAS(INC))
        return (Outcome){.value = old >= b ? 0 : old + 1};
    if (HAS(DEC))
        return (Outcome){.value = old == 0 || old > b ? b : old - 1};
    Instruction plain = {.type = instruction->type};
    plain.opcode = HAS(AND)   ? OP_AND
                   : HAS(OR)  ? OP_OR
                   : HAS(XOR) ? OP_XOR
                   : HAS(MIN) ? OP_MIN
                   : HAS(MAX) ? OP_MAX
                              : OP_ADD;
    if (!HAS(SHARED))
        modifiers_add(&plain.modifiers, MOD_FTZ);
    return model(&plain, inputs);
}

Outcome model(const Instruction *instruction, Inputs inputs)
{
    const uint64_t *in = inputs.values;
    switch (instruction->opcode) {
    case OP_MOV:
        return (Outcome){.value = in[0]};
    case OP_SELP:
        return (Outcome){.value = in[2] ? in[0] : in[1]};
    case OP_SLCT:
        return (Outcome){.value = relation(instruction, instruction->second_type, in[2], 0) &
                                          (EQUAL | GREATER)
                                      ? in[0]
                                      : in[1]};
    case OP_SET:
    case OP_SETP:
        return compare(instruction, in);
    case OP_ATOM:
    case OP_RED:
        return update(instruction, inputs);
    default:
        return type_is_float(instruction->type) || type_is_float(instruction->second_type)
                   ? float_model(instruction, inputs)
                   : integer_model(instruction, inputs);
    }
}
