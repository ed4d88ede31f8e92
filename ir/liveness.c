/* Follows each register back from the blocks that read it to those that overwrite it. The work is
 * the total length of the live ranges, however deeply loops nest. */
#include "ir/liveness.h"

/* Hears what an instruction does to a register: first the lives that it ends, then its reads. */
typedef void LifeVisitor(uint32_t reg, bool live, void *user);

typedef struct Step {
    bool written; /* Which of the instruction's registers are wanted now. */
    LifeVisitor *visit;
    void *user;
} Step;

static void visit_wanted(uint32_t reg, bool written, void *user)
{
    const Step *step = user;
    if (written == step->written)
        step->visit(reg, !written, step->user);
}

static void step_back(const Function *function, const Instruction *instruction, LifeVisitor *visit,
                      void *user)
{
    if (instruction->guard == NO_REGISTER)
        instruction_visit_registers(instruction, visit_wanted, &(Step){true, visit, user});
    instruction_visit_registers(instruction, visit_wanted, &(Step){false, visit, user});
    if (instruction->opcode == OP_RET)
        for (uint32_t i = 0; i < function->results.count; i++)
            if (!function->results.items[i].variable)
                visit(function->results.items[i].reg, true, user);
}

static void set_life(uint32_t reg, bool live, void *set)
{
    (live ? bitset_add : bitset_remove)(*(Bitset *)set, reg);
}

void liveness_step_back(const Function *function, const Instruction *instruction, Bitset live)
{
    step_back(function, instruction, set_life, &live);
}

typedef struct Mentions {
    Arena *arena;
    Nodes *blocks; /* By register: those that read or overwrite it. */
    uint32_t node;
    Bitset in;
} Mentions;

static void note_mention(uint32_t reg, bool live, void *user)
{
    Mentions *mentions = user;
    Nodes *blocks = &mentions->blocks[reg];
    if (!blocks->count || blocks->items[blocks->count - 1] != mentions->node)
        *ARRAY_ADD(mentions->arena, blocks) = mentions->node;
    set_life(reg, live, &mentions->in);
}

/* `settled[node] == reg` once it is known whether the register is live into the node. */
static void spread(const Cfg *cfg, Liveness liveness, uint32_t reg, const Nodes *mentions,
                   uint32_t *settled, uint32_t *pending)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < mentions->count; i++) {
        settled[mentions->items[i]] = reg;
        if (bitset_has(liveness.in[mentions->items[i]], reg))
            pending[count++] = mentions->items[i];
    }
    while (count) {
        const Nodes *predecessors = &cfg->predecessors[pending[--count]];
        for (uint32_t i = 0; i < predecessors->count; i++) {
            uint32_t node = predecessors->items[i];
            bitset_add(liveness.out[node], reg);
            if (settled[node] != reg) {
                settled[node] = reg;
                bitset_add(liveness.in[node], reg);
                pending[count++] = node;
            }
        }
    }
}

Liveness liveness_compute(Arena *arena, const Cfg *cfg)
{
    const Function *function = cfg->function;
    uint32_t registers = function->registers.count;
    Liveness liveness = {bitsets_create(arena, cfg->node_count, registers),
                         bitsets_create(arena, cfg->node_count, registers)};
    Mentions mentions = {.arena = arena, .blocks = ARENA_NEW(arena, Nodes, registers)};
    for (; mentions.node < cfg->exit; mentions.node++) {
        const Block *block = function->blocks.items[mentions.node];
        mentions.in = liveness.in[mentions.node];
        for (uint32_t i = block->instructions.count; i-- > 0;)
            step_back(function, &block->instructions.items[i], note_mention, &mentions);
    }
    uint32_t *settled = no_nodes(arena, cfg->node_count);
    uint32_t *pending = no_nodes(arena, cfg->node_count);
    for (uint32_t reg = 0; reg < registers; reg++)
        spread(cfg, liveness, reg, &mentions.blocks[reg], settled, pending);
    return liveness;
}

typedef struct Pressure {
    const Function *function;
    Bitset live;
    uint32_t words, peak;
} Pressure;

static void count_words(uint32_t reg, bool live, void *user)
{
    Pressure *pressure = user;
    if (bitset_has(pressure->live, reg) == live)
        return;
    set_life(reg, live, &pressure->live);
    uint32_t words = (type_bytes(pressure->function->registers.items[reg].type) + 3) / 4;
    pressure->words = live ? pressure->words + words : pressure->words - words;
    if (pressure->words > pressure->peak)
        pressure->peak = pressure->words;
}

uint32_t register_pressure(Arena *arena, const Cfg *cfg, const Liveness *liveness)
{
    const Function *function = cfg->function;
    Pressure pressure = {function, bitset_create(arena, function->registers.count), 0, 0};
    for (uint32_t node = 0; node < cfg->exit; node++) {
        const Block *block = function->blocks.items[node];
        FOR_EACH_BIT (reg, pressure.live)
            count_words(reg, false, &pressure);
        FOR_EACH_BIT (reg, liveness->out[node])
            count_words(reg, true, &pressure);
        for (uint32_t i = block->instructions.count; i-- > 0;)
            step_back(function, &block->instructions.items[i], count_words, &pressure);
    }
    return pressure.peak;
}
