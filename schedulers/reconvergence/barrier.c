/* Reconvergence at barriers (Kerr et al., IISWC 2009). Paths stay split until a block barrier,
 * where the warp's threads at one PC merge. The newest path that is not blocked runs. */
#include "margay_plugin.h"

typedef struct Path {
    uint32_t pc;
    MargayMask threads;
} Path;

typedef struct State {
    Path *paths;
    uint32_t count, capacity;
} State;

static void add_path(State *state, MargayScope *scope, uint32_t pc, const MargayMask *threads)
{
    MARGAY_MAKE_ROOM(scope, state->paths, state->count, state->capacity);
    state->paths[state->count].pc = pc;
    margay_mask_copy(scope, &state->paths[state->count++].threads, threads);
}

/* Offered threads leave the table, and come back in the outcome. */
static void offer_newest(State *state, MargayScope *scope)
{
    for (uint32_t index = state->count; index-- > 0;) {
        Path *path = &state->paths[index];
        if (margay_mask_within(scope, &path->threads, &scope->blocked))
            continue;
        MargayMask free;
        margay_mask_copy(scope, &free, &path->threads);
        margay_mask_remove(scope, &free, &scope->blocked);
        margay_offer(scope, &(MargayOffer){.pc = path->pc, .threads = &free});
        margay_mask_remove(scope, &path->threads, &free);
        if (!margay_mask_any(scope, &path->threads) && index < --state->count)
            *path = state->paths[state->count];
        return;
    }
}

static void start(void *instance, MargayScope *scope, uint32_t pc)
{
    State *state = instance;
    state->count = 0;
    margay_offer(scope, &(MargayOffer){.pc = pc, .threads = &scope->live});
}

static Path *waiting_at(const State *state, const MargayScope *scope, uint32_t pc)
{
    for (Path *path = state->paths; path < state->paths + state->count; path++)
        if (path->pc == pc && margay_mask_within(scope, &path->threads, &scope->blocked))
            return path;
    return NULL;
}

static void advance(void *instance, MargayScope *scope, const MargayOutcome *outcome)
{
    State *state = instance;
    bool at_barrier = scope->flow->kind[outcome->pc] == MARGAY_BARRIER;
    for (uint32_t i = 0; i < outcome->path_count; i++) {
        const MargayPath *path = &outcome->paths[i];
        bool may_merge = at_barrier && path->fate == MARGAY_BLOCKED && state->count > 0;
        Path *earlier = may_merge ? waiting_at(state, scope, path->pc) : NULL;
        if (earlier)
            margay_mask_add(scope, &earlier->threads, &path->threads);
        else if (path->fate != MARGAY_EXITED)
            add_path(state, scope, path->pc, &path->threads);
    }
    offer_newest(state, scope);
}

static void wake(void *state, MargayScope *scope, const MargayMask *woken)
{
    (void)woken;
    if (!scope->offered)
        offer_newest(state, scope);
}

const MargayMechanism barrier_mechanism = {
    .policy = {MARGAY_PLUGIN_VERSION, "barrier", "Paths stay split until a block barrier", NULL,
               sizeof(State)},
    .start = start,
    .advance = advance,
    .wake = wake,
};
