/* Greedy then oldest (Rogers et al., MICRO 2012): one warp until it stalls, then the oldest. */
#include "margay_plugin.h"

typedef struct State {
    uint64_t last_age; /* An age names a warp; a slot is handed on when its block ends. */
} State;

static const MargayWarp *pick(void *instance, const MargayChoice *choice)
{
    State *state = instance;
    const MargayWarp *oldest = choice->ready[0];
    for (uint32_t i = 0; i < choice->ready_count; i++) {
        const MargayWarp *warp = choice->ready[i];
        if (warp->age == state->last_age)
            return warp;
        if (warp->age < oldest->age)
            oldest = warp;
    }
    state->last_age = oldest->age;
    return oldest;
}

const MargayScheduler gto_scheduler = {
    .policy = {MARGAY_PLUGIN_VERSION, "gto",
               "Greedy then oldest: one warp until it stalls, then the oldest", NULL,
               sizeof(State)},
    .pick = pick,
};
