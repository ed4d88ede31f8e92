/* Lengauer and Tarjan's algorithm with path compression, on the graph or on its reverse. */
#include "ir/dominators.h"

#include "ir/loops.h"

/* The nodes linked so far. Every array is indexed by node. */
typedef struct Forest {
    uint32_t *ancestor;
    uint32_t *best; /* The node of least semidominator on the compressed path above it. */
    uint32_t *semi; /* The preorder number of its semidominator. */
    uint32_t *path; /* Room for evaluate(). */
} Forest;

static uint32_t evaluate(Forest *forest, uint32_t node)
{
    uint32_t *ancestor = forest->ancestor, *best = forest->best, length = 0;
    for (uint32_t at = node; ancestor[at] != NO_NODE && ancestor[ancestor[at]] != NO_NODE;
         at = ancestor[at])
        forest->path[length++] = at;
    while (length) {
        uint32_t at = forest->path[--length], above = ancestor[at];
        if (forest->semi[best[above]] < forest->semi[best[at]])
            best[at] = best[above];
        ancestor[at] = ancestor[above];
    }
    return best[node];
}

static uint32_t *dominator_tree(Arena *arena, uint32_t count, const Nodes *successors,
                                const Nodes *predecessors, uint32_t root)
{
    Search search = search_create(arena, count);
    search_from(&search, successors, root);
    Forest forest = {no_nodes(arena, count), no_nodes(arena, count), no_nodes(arena, count),
                     no_nodes(arena, count)};
    uint32_t *dominator = no_nodes(arena, count), *semi = forest.semi;
    Nodes *semidominated = ARENA_NEW(arena, Nodes, count);
    for (uint32_t node = 0; node < count; node++) {
        forest.best[node] = node;
        semi[node] = search.number[node];
    }
    for (uint32_t i = search.count - 1; i > 0; i--) {
        uint32_t node = search.order[i], parent = search.parent[node];
        for (uint32_t j = 0; j < predecessors[node].count; j++) {
            uint32_t best = evaluate(&forest, predecessors[node].items[j]);
            if (semi[best] < semi[node])
                semi[node] = semi[best];
        }
        *ARRAY_ADD(arena, &semidominated[search.order[semi[node]]]) = node;
        forest.ancestor[node] = parent;
        for (Nodes *waiting = &semidominated[parent]; waiting->count;) {
            uint32_t below = waiting->items[--waiting->count], best = evaluate(&forest, below);
            dominator[below] = semi[best] < semi[below] ? best : parent;
        }
    }
    for (uint32_t i = 1; i < search.count; i++) {
        uint32_t node = search.order[i];
        if (dominator[node] != search.order[semi[node]])
            dominator[node] = dominator[dominator[node]];
    }
    return dominator;
}

uint32_t *immediate_dominators(Arena *arena, const Cfg *cfg)
{
    return dominator_tree(arena, cfg->node_count, cfg->successors, cfg->predecessors, 0);
}

static uint32_t *post_dominators_with_exits(Arena *arena, const Cfg *cfg, const Nodes *exits)
{
    Cfg *closed = cfg_create(arena, cfg->node_count);
    for (uint32_t node = 0; node < cfg->node_count; node++)
        for (uint32_t i = 0; i < cfg->successors[node].count; i++)
            cfg_add_edge(arena, closed, node, cfg->successors[node].items[i]);
    for (uint32_t i = 0; i < exits->count; i++)
        cfg_add_edge(arena, closed, exits->items[i], cfg->exit);
    return dominator_tree(arena, cfg->node_count, closed->predecessors, closed->successors,
                          cfg->exit);
}

/* The node that is given the edge to the exit loses its join. So take one that does not branch and
 * that every trip round the loop passes, if there is one. `tree` has the edge at the header. */
static uint32_t harmless_exit(const Cfg *cfg, const uint32_t *tree, uint32_t header,
                              uint32_t *visits)
{
    const Nodes *successors = &cfg->successors[header];
    if (successors->count == 1)
        return header;
    for (uint32_t i = 0; i < successors->count; i++)
        for (uint32_t node = successors->items[i]; node != header; node = tree[node])
            if (++visits[node] == successors->count && cfg->successors[node].count == 1)
                return node;
    return header;
}

uint32_t *immediate_post_dominators(Arena *arena, const Cfg *cfg)
{
    Loops loops = loops_find(arena, cfg);
    Nodes exits = {0};
    for (uint32_t node = 0; node < cfg->exit; node++)
        if (loops.nodes[node].is_endless)
            *ARRAY_ADD(arena, &exits) = node;
    uint32_t *tree = post_dominators_with_exits(arena, cfg, &exits);
    if (!exits.count)
        return tree;
    uint32_t *visits = ARENA_NEW(arena, uint32_t, cfg->node_count);
    for (uint32_t i = 0; i < exits.count; i++)
        exits.items[i] = harmless_exit(cfg, tree, exits.items[i], visits);
    return post_dominators_with_exits(arena, cfg, &exits);
}
