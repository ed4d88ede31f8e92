/* Replaces each barrier by a branch, which counts as its work. */
#include "transforms/barriers.h"

#include "transforms/edit.h"
#include "transforms/hazards.h"

typedef struct Extraction {
    Arena *scratch;
    SharedBarriers shared;
} Extraction;

/* The barrier's number. The count of threads follows it. */
static const Operand *barrier_number(const Instruction *barrier)
{
    return &barrier->operands[instruction_has(barrier, MOD_RED)];
}

static bool is_counted(const Instruction *barrier)
{
    return barrier_number(barrier)[1].kind != OPERAND_NONE;
}

static bool is_same_constant(const Operand *one, const Operand *other)
{
    return one->kind == OPERAND_IMMEDIATE && other->kind == OPERAND_IMMEDIATE &&
           one->bits == other->bits;
}

/* A whole block waits at one barrier at a time, but parts of it may wait at several. */
static bool can_share(const Instruction *one, const Instruction *other)
{
    if (one->form != other->form || is_counted(one) != is_counted(other) ||
        instruction_has(one, MOD_AND) != instruction_has(other, MOD_AND))
        return false;
    const Operand *number = barrier_number(one), *other_number = barrier_number(other);
    return !is_counted(one) || is_same_constant(number, other_number) ||
           (number->kind == OPERAND_REGISTER && other_number->kind == OPERAND_REGISTER);
}

static SharedBarrier *shared_barrier(Extraction *extraction, Arena *arena,
                                     const Instruction *barrier)
{
    for (uint32_t i = 0; i < extraction->shared.count; i++)
        if (can_share(&extraction->shared.items[i].instruction, barrier))
            return &extraction->shared.items[i];
    SharedBarrier *shared = ARRAY_ADD(extraction->scratch, &extraction->shared);
    *shared = (SharedBarrier){.instruction = instruction_clone(arena, barrier),
                              .is_counted = is_counted(barrier)};
    shared->instruction.guard = NO_REGISTER;
    shared->instruction.guard_negated = false;
    shared->instruction.overhead = true;
    return shared;
}

/* Gives a shared barrier a register of its own for each operand but the common constants. */
static void choose_operands(Extraction *extraction, Arena *arena, Function *kernel)
{
    uint32_t first_own = kernel->registers.count;
    FOR_EACH_INSTRUCTION (barrier, kernel) {
        if (!waits_at_barrier(barrier))
            continue;
        Operand *operands = shared_barrier(extraction, arena, barrier)->instruction.operands;
        Roles roles = instruction_roles(barrier);
        for (uint32_t i = 0; i < roles.count; i++)
            if (operands[i].kind != OPERAND_NONE &&
                !is_same_constant(&operands[i], &barrier->operands[i]) &&
                (operands[i].kind != OPERAND_REGISTER || operands[i].reg < first_own))
                operands[i] = register_operand(
                    function_add_register(arena, kernel, "%barrier", roles.items[i].type));
    }
}

static void replace_barrier(Writer *writer, const Block *original, uint32_t index, void *user)
{
    Extraction *extraction = user;
    const Instruction *barrier = &original->instructions.items[index];
    if (!waits_at_barrier(barrier)) {
        write_instruction(writer, barrier);
        return;
    }
    SharedBarrier *shared = shared_barrier(extraction, writer->builder.arena, barrier);
    const Operand *operands = shared->instruction.operands;
    bool has_result = instruction_has(barrier, MOD_RED);
    for (uint32_t i = has_result; i < barrier->operand_count; i++)
        if (operands[i].kind == OPERAND_REGISTER)
            write_move(writer, operands[i], barrier->operands[i]);
    Block *after = block_create(writer->builder.arena, NULL);
    write_guard(writer, barrier, after);
    *ARRAY_ADD(extraction->scratch, &shared->resumed) = writer->builder.block;
    if (has_result)
        write_move(writer, barrier->operands[0], operands[0]);
    write_block(writer, after);
}

SharedBarriers extract_barriers(Arena *scratch, Module *module, Function *kernel)
{
    Extraction extraction = {scratch, {0}};
    choose_operands(&extraction, module->arena, kernel);
    rewrite_function(module, kernel, replace_barrier, &extraction);
    return extraction.shared;
}
