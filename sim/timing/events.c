#include "sim/timing/events.h"

static bool is_before(const Event *one, const Event *other)
{
    return one->cycle < other->cycle ||
           (one->cycle == other->cycle && one->sequence < other->sequence);
}

void events_add(Arena *arena, Events *events, uint64_t cycle, void *subject)
{
    const Event event = {cycle, events->sequence++, subject};
    (void)ARRAY_ADD(arena, &events->heap);
    Event *heap = events->heap.items;
    uint32_t at = events->heap.count - 1;
    for (; at > 0 && is_before(&event, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = event;
}

void *events_take(Events *events)
{
    Event *heap = events->heap.items;
    void *subject = heap[0].subject;
    uint32_t count = --events->heap.count, at = 0;
    const Event last = heap[count];
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
        if (!is_before(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return subject;
}
