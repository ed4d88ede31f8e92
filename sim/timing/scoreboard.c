#include "sim/timing/scoreboard.h"

static const Dependences *dependences_of(const Scope *scope, const Group *group)
{
    return &scope->cta->launch->program->dependences[group->pc];
}

void scoreboard_reserve(Arena *arena, Scoreboard *board, const Scope *scope, const Group *group,
                        Pending pending)
{
    const Dependences *uses = dependences_of(scope, group);
    for (uint32_t i = uses->count - uses->written; i < uses->count; i++)
        for (pending.word = 0; pending.word < scope->view.words; pending.word++) {
            pending.reg = uses->registers[i];
            pending.lanes = group->threads.word[pending.word];
            if (pending.lanes)
                *ARRAY_ADD(arena, board) = pending;
        }
}

void scoreboard_resolve(Scoreboard *board, const struct Access *access, uint64_t ready)
{
    for (uint32_t i = 0; i < board->count; i++)
        if (board->items[i].access == access) {
            board->items[i].access = NULL;
            board->items[i].ready = ready;
        }
}

const Pending *scoreboard_blocker(Scoreboard *board, const Scope *scope, const Group *group,
                                  uint64_t cycle)
{
    const Dependences *uses = dependences_of(scope, group);
    const Pending *latest = NULL;
    for (uint32_t i = 0; i < board->count;) {
        Pending *pending = &board->items[i];
        if (pending->ready <= cycle) {
            *pending = board->items[--board->count];
            continue;
        }
        i++;
        if (!(pending->lanes & group->threads.word[pending->word]) ||
            (latest && latest->ready >= pending->ready))
            continue;
        for (uint32_t k = 0; k < uses->count; k++)
            if (uses->registers[k] == pending->reg)
                latest = pending;
    }
    return latest;
}
