/* Priorities of blocks, and the thread frontiers that follow from them. */
#include "ir/frontiers.h"

#include "ir/loops.h"

/* A binary heap of the blocks and loops whose predecessors have all been placed. */
typedef struct Ready {
    const LoopNode *loops;
    uint32_t *nodes, count;
} Ready;

/* The deeper node first, which finishes a loop before anything outside it. */
static bool goes_before(const Ready *ready, uint32_t one, uint32_t other)
{
    uint32_t depth = ready->loops[one].depth, other_depth = ready->loops[other].depth;
    return depth != other_depth ? depth > other_depth : one < other;
}

static void ready_add(Ready *ready, uint32_t node)
{
    uint32_t at = ready->count++;
    for (; at && goes_before(ready, node, ready->nodes[(at - 1) / 2]); at = (at - 1) / 2)
        ready->nodes[at] = ready->nodes[(at - 1) / 2];
    ready->nodes[at] = node;
}

static uint32_t ready_take(Ready *ready)
{
    uint32_t *nodes = ready->nodes, best = nodes[0], last = nodes[--ready->count], at = 0;
    for (uint32_t child = 1; child < ready->count; at = child, child = 2 * at + 1) {
        if (child + 1 < ready->count && goes_before(ready, nodes[child + 1], nodes[child]))
            child++;
        if (goes_before(ready, last, nodes[child]))
            break;
        nodes[at] = nodes[child];
    }
    nodes[at] = last;
    return best;
}

uint32_t *priority_order(Arena *arena, const Cfg *cfg)
{
    const LoopNode *loops = loops_find(arena, cfg).nodes;
    uint32_t *unplaced_sources = ARENA_NEW(arena, uint32_t, cfg->node_count);
    for (uint32_t node = 0; node < cfg->exit; node++)
        for (uint32_t i = 0; i < loops[node].forward.count; i++)
            unplaced_sources[loops[node].forward.items[i]]++;

    uint32_t *order = no_nodes(arena, cfg->node_count), count = 0;
    Ready ready = {loops, no_nodes(arena, cfg->node_count), 0};
    ready_add(&ready, 0);
    while (ready.count) {
        uint32_t node = ready_take(&ready);
        if (node != cfg->exit)
            order[count++] = node;
        for (uint32_t i = 0; i < loops[node].forward.count; i++)
            if (--unplaced_sources[loops[node].forward.items[i]] == 0)
                ready_add(&ready, loops[node].forward.items[i]);
    }
    for (uint32_t node = 0; node < cfg->exit; node++)
        if (!loops[node].is_reachable)
            order[count++] = node;
    return order;
}

uint32_t *ranks_in(Arena *arena, const Cfg *cfg, const uint32_t *order, uint32_t count)
{
    uint32_t *rank = no_nodes(arena, cfg->node_count);
    for (uint32_t i = 0; i < count; i++)
        rank[order[i]] = i;
    return rank;
}

/* Where two threads of a warp can be at once. */
typedef struct Pair {
    uint32_t running, waiting;
} Pair;

typedef struct Frontiers {
    Arena *arena;
    const Cfg *cfg;
    uint32_t *rank;
    Bitset *sets;
    ARRAY(Pair) pending;
} Frontiers;

/* One thread is at `other`, and another goes on from `from`. */
static void add_pairs(Frontiers *frontiers, uint32_t from, uint32_t other)
{
    const Cfg *cfg = frontiers->cfg;
    for (uint32_t i = 0; i < cfg->successors[from].count; i++) {
        uint32_t next = cfg->successors[from].items[i];
        if (next == other || next == cfg->exit || other == cfg->exit)
            continue;
        bool runs = frontiers->rank[next] < frontiers->rank[other];
        Pair pair = {runs ? next : other, runs ? other : next};
        if (!bitset_has(frontiers->sets[pair.running], pair.waiting)) {
            bitset_add(frontiers->sets[pair.running], pair.waiting);
            *ARRAY_ADD(frontiers->arena, &frontiers->pending) = pair;
        }
    }
}

Bitset *thread_frontiers(Arena *arena, const Cfg *cfg, const uint32_t *order)
{
    Frontiers frontiers = {.arena = arena,
                           .cfg = cfg,
                           .rank = ranks_in(arena, cfg, order, cfg->exit),
                           .sets = bitsets_create(arena, cfg->exit, cfg->exit)};
    Search reached = search_create(arena, cfg->node_count);
    search_from(&reached, cfg->successors, 0);
    for (uint32_t i = 0; i < reached.count; i++) {
        const Nodes *successors = &cfg->successors[reached.order[i]];
        for (uint32_t j = 0; j < successors->count; j++)
            add_pairs(&frontiers, reached.order[i], successors->items[j]);
    }
    while (frontiers.pending.count) {
        Pair pair = frontiers.pending.items[--frontiers.pending.count];
        add_pairs(&frontiers, pair.running, pair.waiting);
    }
    return frontiers.sets;
}
