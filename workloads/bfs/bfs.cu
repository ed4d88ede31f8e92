#include "kernel.h"

/* Breadth-first search, one thread a vertex and two launches a level. No thread reads what another
 * writes in the same launch, so the counts do not depend on the order of blocks. */
#define UNREACHED 0xffffffffu

/* The vertices of one level mark their unreached neighbours. */
extern "C" __attribute__((global)) void bfs_expand(u32 *marks, const u32 *levels,
                                                   const u32 *first_edges, const u32 *targets,
                                                   u32 vertices, u32 level)
{
    u32 vertex = GLOBAL_ID;
    if (vertex >= vertices || levels[vertex] != level)
        return;
    u32 end = first_edges[vertex + 1];
    for (u32 edge = first_edges[vertex]; edge < end; edge++) {
        u32 target = targets[edge];
        if (levels[target] == UNREACHED)
            ATOMIC_ADD(&marks[target], 1);
    }
}

/* The marked vertices become the next level. */
extern "C" __attribute__((global)) void bfs_advance(u32 *levels, u32 *reached, const u32 *marks,
                                                    u32 vertices, u32 level)
{
    u32 vertex = GLOBAL_ID;
    if (vertex < vertices && marks[vertex] && levels[vertex] == UNREACHED) {
        levels[vertex] = level + 1;
        ATOMIC_ADD(reached, 1);
    }
}
