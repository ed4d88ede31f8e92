/* The call graph below a kernel. An indirect call may reach any function whose address is taken. */
#include "sim/program/lowering.h"

Draft *draft_of(const Lowering *lowering, const Function *function)
{
    return map_find(&lowering->drafts_by_function, &function, sizeof function);
}

typedef struct CallSearch {
    Lowering *lowering;
    ARRAY(Draft *) found;
    ARRAY(const Function *) address_taken;
} CallSearch;

static Draft *reach(CallSearch *search, const Function *function)
{
    Lowering *lowering = search->lowering;
    MapEntry *entry =
        map_entry(lowering->scratch, &lowering->drafts_by_function, &function, sizeof function);
    if (!entry->value) {
        Draft *draft = entry->value = ARENA_NEW(lowering->scratch, Draft, 1);
        draft->function = function;
        draft->routine = ARENA_NEW(lowering->arena, Routine, 1);
        draft->routine->function = function;
        *ARRAY_ADD(lowering->scratch, &search->found) = draft;
    }
    return entry->value;
}

static void note_address(CallSearch *search, Map *seen, const Function *function)
{
    Arena *scratch = search->lowering->scratch;
    if (!function || function->is_kernel || !function->blocks.count || address_find(seen, function))
        return;
    address_record(scratch, seen, function, 0);
    *ARRAY_ADD(scratch, &search->address_taken) = function;
}

static void note_relocations(CallSearch *search, Map *seen, Variable *const *variables,
                             uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < variables[i]->relocations.count; k++)
            note_address(search, seen, variables[i]->relocations.items[k].function);
}

/* Over the whole module, since another kernel may have stored the pointer. */
static void find_taken_addresses(CallSearch *search)
{
    const Module *module = search->lowering->module;
    Map seen = {0};
    note_relocations(search, &seen, module->variables.items, module->variables.count);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        note_relocations(search, &seen, function->variables.items, function->variables.count);
        FOR_EACH_INSTRUCTION (instruction, function)
            if (instruction->opcode == OP_MOV && instruction->operands[1].kind == OPERAND_FUNCTION)
                note_address(search, &seen, instruction->operands[1].function);
    }
}

static Draft *add_callee(CallSearch *search, Draft *caller, const Function *function)
{
    Draft *callee = reach(search, function);
    *ARRAY_ADD(search->lowering->scratch, &caller->callees) = callee;
    return callee;
}

static void follow_calls(CallSearch *search, Draft *draft)
{
    bool indirect = false;
    FOR_EACH_INSTRUCTION (instruction, draft->function) {
        if (instruction->opcode != OP_CALL)
            continue;
        const Operand *callee = &instruction->operands[CALL_CALLEE];
        if (callee->kind != OPERAND_FUNCTION)
            indirect = true;
        else if (callee->function->blocks.count)
            add_callee(search, draft, callee->function);
        else
            refuse_at(search->lowering->module, instruction->place,
                      "'%s' is called, but this module does not define it", callee->function->name);
    }
    if (indirect && !search->address_taken.count)
        find_taken_addresses(search);
    for (uint32_t i = 0; indirect && i < search->address_taken.count; i++)
        add_callee(search, draft, search->address_taken.items[i])->routine->address_taken = true;
}

static bool reaches_itself(Draft *start, Draft **pending)
{
    uint32_t count = 0;
    pending[count++] = start;
    while (count > 0) {
        const Draft *draft = pending[--count];
        for (uint32_t i = 0; i < draft->callees.count; i++) {
            Draft *callee = draft->callees.items[i];
            if (callee == start)
                return true;
            if (callee->reached_from != start)
                pending[count++] = callee;
            callee->reached_from = start;
        }
    }
    return false;
}

void find_reachable(Lowering *lowering, const Function *kernel)
{
    CallSearch search = {.lowering = lowering};
    reach(&search, kernel);
    for (uint32_t i = 0; i < search.found.count; i++)
        follow_calls(&search, search.found.items[i]);

    Draft **pending = ARENA_NEW(lowering->scratch, Draft *, search.found.count);
    for (uint32_t i = 0; i < lowering->module->functions.count; i++) {
        Draft *draft = draft_of(lowering, lowering->module->functions.items[i]);
        if (draft) {
            draft->recursive = reaches_itself(draft, pending);
            *ARRAY_ADD(lowering->scratch, &lowering->drafts) = draft;
        }
    }
}
