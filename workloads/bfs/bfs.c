/* Searches a random directed graph from vertex 0, level by level, until no vertex is added. */
#include "workloads/run.h"

extern const char bfs_ptx[];

enum { VERTICES, DEGREE };

#define UNREACHED UINT32_MAX

/* The edges of vertex v are first_edges[v] up to first_edges[v + 1]. */
typedef struct Graph {
    uint32_t vertices;
    Buffer *first_edges, *targets;
} Graph;

static Graph random_graph(WorkloadRun *run)
{
    uint32_t vertices = run_parameter(run, VERTICES),
             most_edges = 2 * run_parameter(run, DEGREE) - 1;
    Buffer *first_edges = run_zeros(run, vertices + 1);
    for (uint32_t i = 0; i < vertices; i++)
        first_edges->words[i + 1] = first_edges->words[i] + 1 + run_random_below(run, most_edges);
    Buffer *targets = run_zeros(run, first_edges->words[vertices]);
    for (uint32_t i = 0; i < targets->count; i++)
        targets->words[i] = run_random_below(run, vertices);
    return (Graph){vertices, first_edges, targets};
}

static Buffer *first_levels(WorkloadRun *run, uint32_t vertices)
{
    Buffer *levels = run_zeros(run, vertices);
    for (uint32_t i = 1; i < vertices; i++)
        levels->words[i] = UNREACHED;
    return levels;
}

/* `queue` starts as zeros, so it already holds vertex 0. */
static void reference(const Graph *graph, uint32_t *levels, uint32_t *queue)
{
    const uint32_t *first_edges = graph->first_edges->words;
    for (uint32_t head = 0, tail = 1; head < tail; head++) {
        uint32_t vertex = queue[head];
        for (uint32_t edge = first_edges[vertex]; edge < first_edges[vertex + 1]; edge++) {
            uint32_t target = graph->targets->words[edge];
            if (levels[target] == UNREACHED) {
                levels[target] = levels[vertex] + 1;
                queue[tail++] = target;
            }
        }
    }
}

static void search_on_device(WorkloadRun *run, const Graph *graph, Buffer *levels)
{
    uint32_t vertices = graph->vertices;
    Buffer *marks = run_zeros(run, vertices), *reached = run_zeros(run, 1);
    run_upload(run, graph->first_edges);
    run_upload(run, graph->targets);
    run_upload(run, levels);
    run_upload(run, marks);
    run_upload(run, reached);
    for (uint32_t level = 0; level < vertices; level++) {
        uint32_t reached_before = reached->words[0];
        RUN_LAUNCH(run, "bfs_expand", vertices, ARGUMENT(marks->address), ARGUMENT(levels->address),
                   ARGUMENT(graph->first_edges->address), ARGUMENT(graph->targets->address),
                   ARGUMENT(vertices), ARGUMENT(level));
        RUN_LAUNCH(run, "bfs_advance", vertices, ARGUMENT(levels->address),
                   ARGUMENT(reached->address), ARGUMENT(marks->address), ARGUMENT(vertices),
                   ARGUMENT(level));
        run_download(run, reached);
        if (reached->words[0] == reached_before)
            return;
    }
}

static void run_bfs(WorkloadRun *run)
{
    Graph graph = random_graph(run);
    Buffer *levels = first_levels(run, graph.vertices);
    search_on_device(run, &graph, levels);
    Buffer *expected = first_levels(run, graph.vertices), *queue = run_zeros(run, graph.vertices);
    run_begin_reference(run);
    reference(&graph, expected->words, queue->words);
    run_end_reference(run);
    run_check(run, "levels", levels, expected);
}

const Workload bfs_workload = {
    .name = "bfs",
    .summary = "Breadth-first search: many launches, scattered loads and uneven loops",
    .parameters =
        {
            [VERTICES] = {"vertices", "Vertices of the graph", {500, 23040, 1 << 20}, 1, 1 << 22},
            [DEGREE] = {"degree", "Mean edges that leave a vertex", {3, 3, 3}, 1, 16},
        },
    .ptx = bfs_ptx,
    .run = run_bfs,
};
