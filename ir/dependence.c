/* Spreads marks along a graph of registers, instructions and blocks. Private memory is one more
 * register, and a block's vertex stands for whether it runs. */
#include "ir/dependence.h"

#include "ir/dominators.h"

struct Dependence {
    Arena *arena;
    const Cfg *cfg;
    uint32_t memory;     /* The vertex after the registers'. */
    uint32_t *vertex_of; /* By node. Those of its instructions follow it. */
    Nodes *dependents;
    Search marked;
    uint32_t visited; /* The instruction whose registers are being visited. */
};

static void add_edge(Dependence *dependence, uint32_t from, uint32_t to)
{
    *ARRAY_ADD(dependence->arena, &dependence->dependents[from]) = to;
}

static void add_register_edge(uint32_t reg, bool written, void *user)
{
    Dependence *dependence = user;
    if (written)
        add_edge(dependence, dependence->visited, reg);
    else
        add_edge(dependence, reg, dependence->visited);
}

static bool reads_own_parameter(const Function *function, const Instruction *instruction)
{
    const Operand *address = &instruction->operands[1];
    if (instruction->opcode == OP_LD && address->kind == OPERAND_VARIABLE)
        for (uint32_t i = 0; i < function->parameters.count; i++)
            if (function->parameters.items[i].variable == address->variable)
                return true;
    return false;
}

static void add_instruction_edges(Dependence *dependence, const Instruction *instruction,
                                  uint32_t vertex)
{
    dependence->visited = vertex;
    instruction_visit_registers(instruction, add_register_edge, dependence);
    Space space = instruction_space(instruction);
    if (space != SPACE_GENERIC && space != SPACE_LOCAL && space != SPACE_PARAM)
        return;
    uint32_t effects = instruction->form->effects;
    if (effects & (WRITES_MEMORY | CALLS))
        add_edge(dependence, vertex, dependence->memory);
    if (effects & (READS_MEMORY | CALLS) &&
        !reads_own_parameter(dependence->cfg->function, instruction))
        add_edge(dependence, dependence->memory, vertex);
}

/* A branch controls its successors and their post-dominators, short of its own. */
static void add_control_edges(Dependence *dependence)
{
    const Cfg *cfg = dependence->cfg;
    const uint32_t *join = immediate_post_dominators(dependence->arena, cfg);
    for (uint32_t node = 0; node < cfg->exit; node++) {
        const Nodes *successors = &cfg->successors[node];
        uint32_t branch = dependence->vertex_of[node + 1] - 1;
        for (uint32_t i = 0; successors->count > 1 && i < successors->count; i++)
            for (uint32_t at = successors->items[i]; at != join[node]; at = join[at])
                add_edge(dependence, branch, dependence->vertex_of[at]);
    }
}

Dependence *dependence_create(Arena *arena, const Cfg *cfg)
{
    const Function *function = cfg->function;
    Dependence *dependence = ARENA_NEW(arena, Dependence, 1);
    uint32_t *vertex_of = ARENA_NEW(arena, uint32_t, cfg->node_count);
    vertex_of[0] = function->registers.count + 1;
    for (uint32_t node = 0; node < cfg->exit; node++)
        vertex_of[node + 1] =
            vertex_of[node] + 1 + function->blocks.items[node]->instructions.count;
    *dependence = (Dependence){.arena = arena,
                               .cfg = cfg,
                               .memory = function->registers.count,
                               .vertex_of = vertex_of,
                               .dependents = ARENA_NEW(arena, Nodes, vertex_of[cfg->exit]),
                               .marked = search_create(arena, vertex_of[cfg->exit])};
    for (uint32_t node = 0; node < cfg->exit; node++) {
        const Block *block = function->blocks.items[node];
        for (uint32_t i = 0; i < block->instructions.count; i++) {
            add_edge(dependence, vertex_of[node], vertex_of[node] + 1 + i);
            add_instruction_edges(dependence, &block->instructions.items[i],
                                  vertex_of[node] + 1 + i);
        }
    }
    add_control_edges(dependence);
    return dependence;
}

void dependence_add_instruction(Dependence *dependence, uint32_t node, uint32_t index)
{
    search_from(&dependence->marked, dependence->dependents,
                dependence->vertex_of[node] + 1 + index);
}

void dependence_add_register(Dependence *dependence, uint32_t reg)
{
    search_from(&dependence->marked, dependence->dependents, reg);
}

bool register_depends(const Dependence *dependence, uint32_t reg)
{
    return search_found(&dependence->marked, reg);
}

bool control_depends(const Dependence *dependence, uint32_t node)
{
    return search_found(&dependence->marked, dependence->vertex_of[node]);
}
