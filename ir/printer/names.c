/* Unique names for what a function declares. */
#include "ir/printer/names.h"

#include <string.h>

Names names_start(Arena *scratch, const Module *module, const Function *function)
{
    return (Names){.scratch = scratch,
                   .module = module,
                   .function = function,
                   .by_register = ARENA_NEW(scratch, const char *, function->registers.count)};
}

static bool is_taken(const Names *names, const char *name)
{
    size_t length = strlen(name);
    return map_find(&names->taken, name, length) || map_find(&names->module->names, name, length) ||
           special_named(name, length) != SPECIAL_COUNT || strcmp(name, "_") == 0;
}

static char *unique_name(Names *names, const char *wanted)
{
    char *name = arena_text(names->scratch, wanted, strlen(wanted));
    while (is_taken(names, name))
        name = arena_format(names->scratch, "%s_%u", wanted, ++names->repeats);
    return map_entry(names->scratch, &names->taken, name, strlen(name))->value = name;
}

const char *names_find(const Names *names, const void *address)
{
    return map_find(&names->by_address, &address, sizeof address);
}

const char *names_give(Names *names, const void *address, const char *wanted)
{
    MapEntry *entry = map_entry(names->scratch, &names->by_address, &address, sizeof address);
    if (!entry->value)
        entry->value = unique_name(names, wanted);
    return entry->value;
}

const char *names_of_variable(const Names *names, const Variable *variable)
{
    const char *name = names_find(names, variable);
    return name ? name : variable->name;
}

const char *names_of_register(Names *names, uint32_t reg)
{
    const char **name = &names->by_register[reg];
    if (!*name)
        *name = unique_name(names, names->function->registers.items[reg].name);
    return *name;
}

static void note_register(uint32_t reg, bool written, void *user)
{
    (void)written;
    Names *names = user;
    if (reg == CARRY_REGISTER || names->by_register[reg])
        return;
    names_of_register(names, reg);
    *ARRAY_ADD(names->scratch, &names->used_registers) = reg;
}

void names_give_to_body(Names *names)
{
    const Function *function = names->function;
    for (uint32_t i = 0; i < function->variables.count; i++)
        names_give(names, function->variables.items[i], function->variables.items[i]->name);
    for (uint32_t i = 0; i < function->blocks.count; i++)
        if (function->blocks.items[i]->label)
            names_give(names, function->blocks.items[i], function->blocks.items[i]->label);
    FOR_EACH_INSTRUCTION (instruction, function) {
        instruction_visit_registers(instruction, note_register, names);
        if (instruction->opcode == OP_BRA)
            names_give(names, instruction->operands[0].block, "$L");
        if (instruction->opcode != OP_CALL ||
            instruction->operands[CALL_PROTOTYPE].kind == OPERAND_NONE)
            continue;
        const Function *prototype = call_signature(instruction);
        if (!names_find(names, prototype))
            *ARRAY_ADD(names->scratch, &names->prototypes) = prototype;
        names_give(names, prototype, prototype->name);
    }
}
