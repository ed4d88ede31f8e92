/* Loose round robin: the first ready warp after the last one that issued. */
#include "margay_plugin.h"

typedef struct State {
    uint32_t next_slot;
} State;

static const MargayWarp *pick(void *instance, const MargayChoice *choice)
{
    State *state = instance;
    const MargayWarp *best = choice->ready[0];
    /* Slots before the next one wrap round to large distances. */
    for (uint32_t i = 1; i < choice->ready_count; i++)
        if (choice->ready[i]->slot - state->next_slot < best->slot - state->next_slot)
            best = choice->ready[i];
    state->next_slot = best->slot + 1;
    return best;
}

const MargayScheduler lrr_scheduler = {
    .policy = {MARGAY_PLUGIN_VERSION, "lrr", "Loose round robin: the next ready warp in turn", NULL,
               sizeof(State)},
    .pick = pick,
};
