/* Reads allocate on a miss. Global writes go through and evict; local ones are written back if the
 * line is there, and go through if not. A transaction that lacks a resource holds up the queue. */
#include "sim/timing/l1.h"

#include <sys/param.h>

void l1_set_up(L1 *l1)
{
    l1->cache = cache_create(l1->arena, &l1->machine->l1.shape);
    l1->departures = ARENA_NEW(l1->arena, uint64_t, l1->machine->l1.miss_queue);
}

static Request *new_request(L1 *l1)
{
    Request *request = l1->spare ? l1->spare : ARENA_NEW(l1->arena, Request, 1);
    l1->spare = request->next;
    *request = (Request){.sm = l1->sm};
    return request;
}

static void recycle(L1 *l1, Request *request)
{
    request->next = l1->spare;
    l1->spare = request;
}

static void finish(L1 *l1, Request *request, uint64_t cycle)
{
    if (request->access)
        l1->finished(request->access, cycle + l1->machine->latency.l1);
    recycle(l1, request);
}

static void append(Requests *list, Request *request)
{
    request->next = NULL;
    *(list->first ? &list->last->next : &list->first) = request;
    list->last = request;
}

Request *l1_enqueue(L1 *l1, uint32_t *unit_backlog)
{
    Request *request = new_request(l1);
    request->unit_backlog = unit_backlog;
    ++*unit_backlog;
    append(&l1->queue, request);
    return request;
}

static bool can_send(L1 *l1, uint64_t cycle)
{
    if (l1->unanswered >= l1->machine->crossbar.outstanding)
        return false;
    if (l1->departures[l1->oldest_departure] <= cycle)
        return true;
    l1->retry = l1->departures[l1->oldest_departure];
    return false;
}

static void send(L1 *l1, Request *request, uint64_t cycle)
{
    request->cycle = MAX(cycle, l1->send_free);
    l1->send_free = request->cycle + request_flits(l1->machine, request);
    l1->departures[l1->oldest_departure] = request->cycle;
    l1->oldest_departure = (l1->oldest_departure + 1) % l1->machine->l1.miss_queue;
    l1->unanswered++;
    append(&l1->outbox, request);
}

/* Masks are in L2's sectors. This rounds one out to whole sectors of L1. */
static uint32_t whole_sectors(const L1 *l1, uint32_t sectors)
{
    uint32_t span = l1->machine->l1.shape.sector / l1->machine->l2.shape.sector, whole = 0;
    while (sectors & ~whole)
        whole |= sector_span((uint32_t)__builtin_ctz(sectors & ~whole) / span * span, span);
    return whole;
}

static uint64_t tag_of(const L1 *l1, const Request *request)
{
    return request->address / l1->machine->l1.shape.line;
}

static void write_back(L1 *l1, const Line *line, uint64_t cycle)
{
    Request *request = new_request(l1);
    request->kind = REQUEST_WRITE;
    request->address = line->number * l1->machine->l1.shape.line;
    request->sectors = line->dirty;
    request->bytes = l1->machine->l1.shape.line;
    send(l1, request, cycle);
}

static uint32_t waiter_count(const Line *line)
{
    uint32_t count = 0;
    for (const Request *waiter = line->waiters; waiter; waiter = waiter->next)
        count++;
    return count;
}

static void fetch(L1 *l1, Line *line, uint64_t address, uint32_t sectors, uint64_t cycle)
{
    Request *request = new_request(l1);
    request->address = address;
    request->sectors = sectors;
    request->fills = line;
    line->awaited |= sectors;
    l1->mshrs++;
    l1->counts->l1_misses++;
    send(l1, request, cycle);
}

static bool take_read(L1 *l1, Request *request, uint64_t cycle)
{
    uint64_t tag = tag_of(l1, request);
    Line *line = cache_find(&l1->cache, tag);
    uint32_t absent = request->sectors & ~(line ? line->valid : 0);
    uint32_t missing = whole_sectors(l1, absent & ~(line ? line->awaited : 0));
    if (absent && line && waiter_count(line) >= l1->machine->l1.merges)
        return false;
    if (missing && (l1->mshrs >= l1->machine->l1.mshrs || !can_send(l1, cycle)))
        return false;
    if (!line) {
        line = cache_victim(&l1->cache, tag);
        if (!line)
            return false;
        if (line->dirty)
            write_back(l1, line, cycle);
        *line = (Line){.number = tag};
    }
    cache_touch(&l1->cache, line);
    if (missing)
        fetch(l1, line, request->address, missing, cycle);
    if (absent) {
        request->next = line->waiters;
        line->waiters = request;
    } else {
        finish(l1, request, cycle);
    }
    return true;
}

static bool take_write(L1 *l1, Request *request, uint64_t cycle)
{
    Line *line = cache_find(&l1->cache, tag_of(l1, request));
    if (request->local && line && !(request->sectors & ~line->valid)) {
        line->dirty |= request->sectors;
        cache_touch(&l1->cache, line);
        finish(l1, request, cycle);
        return true;
    }
    if (!can_send(l1, cycle))
        return false;
    if (line && !request->local && !line->awaited) {
        line->valid &= ~whole_sectors(l1, request->sectors);
        line->last_use = line->valid ? line->last_use : 0;
    }
    l1->counts->l1_misses++;
    send(l1, request, cycle);
    return true;
}

static bool take(L1 *l1, Request *request, uint64_t cycle)
{
    if (request->bypasses_l1) {
        if (!can_send(l1, cycle))
            return false;
        send(l1, request, cycle);
        return true;
    }
    bool taken = (request->kind == REQUEST_READ ? take_read : take_write)(l1, request, cycle);
    l1->counts->l1_accesses += taken;
    return taken;
}

bool l1_step(L1 *l1, uint64_t cycle)
{
    uint32_t taken = 0;
    for (; l1->queue.first && l1->retry <= cycle; taken++) {
        if (taken == l1->machine->l1.transactions_per_cycle) {
            l1->retry = cycle + 1;
            break;
        }
        Request *request = l1->queue.first, *next = request->next;
        uint32_t *backlog = request->unit_backlog;
        l1->retry = NEVER;
        if (!take(l1, request, cycle))
            break;
        l1->retry = cycle;
        l1->queue.first = next;
        --*backlog;
    }
    return taken > 0;
}

static void fill(L1 *l1, Line *line, uint32_t sectors, uint64_t cycle)
{
    l1->mshrs--;
    line->valid |= sectors;
    line->awaited &= ~sectors;
    for (Request **link = &line->waiters; *link;) {
        Request *waiter = *link;
        if (waiter->sectors & ~line->valid) {
            link = &waiter->next;
        } else {
            *link = waiter->next;
            finish(l1, waiter, cycle);
        }
    }
}

void l1_receive(L1 *l1, uint64_t cycle)
{
    while (events_next(&l1->replies) <= cycle) {
        Request *reply = events_take(&l1->replies);
        /* A reply that finds the port busy books it, and comes round again. */
        if (reply->served) {
            uint64_t start = MAX(cycle, l1->receive_free);
            l1->receive_free = start + reply_flits(l1->machine, reply);
            reply->served = false;
            if (start > cycle) {
                events_add(l1->arena, &l1->replies, start, reply);
                continue;
            }
        }
        l1->unanswered--;
        l1->retry = MIN(l1->retry, cycle);
        if (reply->fills)
            fill(l1, reply->fills, reply->sectors, cycle);
        finish(l1, reply, cycle);
    }
}
