/* The vocabulary of PTX: types, state spaces, modifiers and the forms of each instruction. */
#ifndef MARGAY_IR_TABLE_H
#define MARGAY_IR_TABLE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum Type {
    TYPE_NONE,
    TYPE_PRED,
    TYPE_B8,
    TYPE_B16,
    TYPE_B32,
    TYPE_B64,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_S8,
    TYPE_S16,
    TYPE_S32,
    TYPE_S64,
    TYPE_F32,
    TYPE_F64,
    TYPE_COUNT
} Type;

uint32_t type_bytes(Type type); /* 0 for a predicate. */
bool type_is_signed(Type type); /* The signed integers. */
bool type_is_float(Type type);
const char *type_spelling(Type type);

typedef enum Space {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONST,
    SPACE_PARAM,
} Space;

const char *space_spelling(Space space);

typedef enum Opcode {
#define INSTRUCTION(opcode, spelling) OP_##opcode,
#define FORM(...)
#include "ir/instructions.def"
    OPCODE_COUNT
} Opcode;

typedef enum Modifier {
    MOD_NONE,
#define MODIFIER(name, spelling) MOD_##name,
#include "ir/modifiers.def"
    MODIFIER_COUNT
} Modifier;

typedef struct Modifiers {
    uint64_t words[(MODIFIER_COUNT + 63) / 64];
} Modifiers;

static inline bool modifiers_have(const Modifiers *set, Modifier modifier)
{
    return set->words[modifier / 64] >> modifier % 64 & 1;
}

typedef enum Special {
#define SPECIAL(name, spelling, type) SPECIAL_##name,
#include "ir/specials.def"
    SPECIAL_COUNT
} Special;

typedef enum Effect {
    READS_MEMORY = 1 << 0,
    WRITES_MEMORY = 1 << 1,
    ORDERED = 1 << 2, /* Other threads may see it, or be seen by it, while the kernel runs. */
    UPDATES_MEMORY = READS_MEMORY | WRITES_MEMORY | ORDERED,
    FENCES = 1 << 3,
    READS_CARRY = 1 << 4,
    WRITES_CARRY = 1 << 5,
    BRANCHES = 1 << 6, /* Ends its basic block. */
    LEAVES = 1 << 7,   /* Ends its basic block, with an edge to the virtual exit. */
    CALLS = 1 << 8,
    BARRIER = 1 << 9,
    COLLECTIVE = 1 << 10,
} Effect;

/* Instructions of one class share a functional unit, a latency and an initiation interval. */
typedef enum InstructionClass {
    CLASS_LOGIC,
    CLASS_INT_ADD,
    CLASS_INT_MUL,
    CLASS_INT_DIV,
    CLASS_MIN_MAX,
    CLASS_F32_ADD,
    CLASS_F32_FMA,
    CLASS_F32_DIV,
    CLASS_F64,
    CLASS_F64_DIV,
    CLASS_SPECIAL,
    CLASS_SHUFFLE,
    CLASS_CONTROL,
    CLASS_MEMORY,
    CLASS_COUNT
} InstructionClass;

/* One row of instructions.def. */
typedef struct Form {
    Opcode opcode;
    const char *modifiers, *types, *second_types, *operands;
    uint32_t effects;
    InstructionClass instruction_class;
} Form;

const char *opcode_spelling(Opcode opcode);

#endif
