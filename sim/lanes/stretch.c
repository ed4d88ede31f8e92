/* Runs groups. A group goes a segment at a time (straight-line ops, then perhaps one that steers),
 * and the mechanism hears of it only when it splits, calls, returns, waits, exits or reaches a
 * stop. */
#include "sim/core/calls.h"
#include "sim/core/explain.h"
#include "sim/core/meetings.h"
#include "sim/core/resolve.h"
#include "sim/core/watch.h"
#include "sim/lanes/handler.h"

#include <sys/param.h>

/* Each function here is compiled twice: most scopes lie within one tile, and then `words` is a
 * constant 1. */
typedef struct Run {
    Scope *scope;
    Cta *cta;
    Group *group;
    u32 words;
} Run;

#define FOR_EACH_WORD(word, run) \
    for (u32 word = 0; word < (run).words; word++) /* NOLINT: declares it */

ALWAYS_INLINE Tile *tile_of(Run run, u32 word)
{
    return tile_after(run.cta, run.scope->tile, word);
}

ALWAYS_INLINE u32 count_threads(Run run, const MargayMask *threads)
{
    u32 count = 0;
    FOR_EACH_WORD (word, run)
        count += lane_count(threads->word[word]);
    return count;
}

/* Returns how many threads of the group the guard enables. */
ALWAYS_INLINE u32 find_enabled(Run run, const Op *op, MargayMask *enabled)
{
    FOR_EACH_WORD (word, run)
        enabled->word[word] = enabled_lanes(op, tile_of(run, word), run.group->threads.word[word]);
    return count_threads(run, enabled);
}

/* Adds a path of the threads that are in one mask and, if there is another, not in that. */
ALWAYS_INLINE void add_path(Run run, MargayFate fate, u32 pc, const MargayMask *threads,
                            const MargayMask *except)
{
    MargayPath *path = cta_add_path(run.cta, fate, pc);
    FOR_EACH_WORD (word, run)
        path->threads.word[word] = threads->word[word] & (except ? ~except->word[word] : ALL_LANES);
}

ALWAYS_INLINE void record_pc(Run run, u32 pc, const MargayMask *threads)
{
    FOR_EACH_WORD (word, run)
        fill_lanes(tile_of(run, word)->pc, pc, threads->word[word]);
}

/* Withdraws the group and tells the mechanism of the paths that have been added. */
ALWAYS_INLINE void give_back(Run run, u32 last_pc)
{
    Scope *scope = run.scope;
    Cta *cta = run.cta;
    MargayOutcome outcome = {run.group->tag, last_pc, run.group->issues, cta->paths.count,
                             cta->paths.items};
    for (u32 i = 0; i < outcome.path_count; i++)
        if (outcome.paths[i].fate != MARGAY_EXITED)
            record_pc(run, outcome.paths[i].pc, &outcome.paths[i].threads);
    cta->offered--;
    scope->view.offered--;
    for (Group *group = run.group; group < scope->groups + scope->view.offered; group++)
        *group = group[1];
    cta->paths.count = 0;
    cta->advance(scope->state, &scope->view, &outcome);
}

ALWAYS_INLINE void exit_threads(Run run, const MargayMask *threads)
{
    MargayScope *view = &run.scope->view;
    FOR_EACH_WORD (word, run) {
        u32 *live = &run.cta->live[view->first_word + word];
        run.cta->live_tiles -= *live && *live == threads->word[word];
        *live &= ~threads->word[word];
        view->live.word[word] &= ~threads->word[word];
    }
    run.cta->watch->exited = true;
    add_path(run, MARGAY_EXITED, MARGAY_NO_PC, threads, NULL);
}

_Noreturn static void trap(Run run, const Op *op, const MargayMask *threads)
{
    u32 word = 0;
    while (!threads->word[word])
        word++;
    fail_fault(run.cta, op, tile_of(run, word), first_lane(threads->word[word]), "trap");
}

/* A call, return, exit, trap or meeting for some threads. Returns whether the group was given back.
 */
ALWAYS_INLINE bool steer(Run run, const Op *op, u32 pc, MargayMask *threads, u32 group_size)
{
    if (op->step == STEP_MEETING) {
        record_pc(run, pc + 1, threads);
        meetings_arrive(run.scope, op, threads);
    }
    u32 count = count_threads(run, threads);
    if (count == 0 && !run.cta->released_tiles)
        return false;
    if (count < group_size)
        add_path(run, MARGAY_MOVED, pc + 1, &run.group->threads, threads);
    if (op->step == STEP_CALL)
        threads_call(run.scope, op, threads);
    else if (op->step == STEP_RETURN)
        threads_return(run.scope, op, threads);
    else if (op->step == STEP_EXIT)
        exit_threads(run, threads);
    else if (op->step == STEP_TRAP)
        trap(run, op, threads);
    else if (count > 0)
        add_path(run, MARGAY_BLOCKED, pc + 1, threads, NULL);
    give_back(run, pc);
    if (op->step == STEP_MEETING || op->step == STEP_EXIT)
        meetings_settle(run.scope);
    return true;
}

ALWAYS_INLINE bool touches_global(Run run, const Op *op)
{
    u32 any = 0;
    FOR_EACH_WORD (word, run) {
        Tile *tile = tile_of(run, word);
        any |= global_lanes(op, tile, enabled_lanes(op, tile, run.group->threads.word[word]));
    }
    return any != 0;
}

ALWAYS_INLINE void run_ordered(Run run, const Op *op, const MargayMask *enabled)
{
    FOR_EACH_WORD (word, run) {
        Tile *tile = tile_of(run, word);
        u32 lanes = enabled->word[word],
            deferred = run.cta->defer ? global_lanes(op, tile, lanes) : 0;
        if (deferred)
            run.cta->defer(run.cta, op, tile, deferred);
        if (lanes & ~deferred)
            op->unguarded(op, tile, lanes & ~deferred, run.cta);
    }
    run.scope->polled |= op->polls;
}

/* Returns whether the group may be waiting for others, and should let them have a turn. */
static bool jumps_back(Scope *scope, const Group *group, u32 pc)
{
    Watch *watch = scope->cta->watch;
    bool polled = scope->polled;
    scope->polled = false;
    watch->polls += polled;
    return (watch->attentive && watch_backward_branch(scope, group, pc)) || polled;
}

ALWAYS_INLINE void run_plain(Run run, const Op *first, const Op *end)
{
    Cta *cta = run.cta;
    if (run.words == 1) {
        Tile *tile = run.scope->tile;
        u32 mask = run.group->threads.word[0];
        for (const Op *op = first; op < end; op++)
            op->run(op, tile, mask, cta);
        return;
    }
    /* Op by op over all tiles, so that a wide warp is in lockstep too. */
    for (const Op *op = first; op < end; op++)
        FOR_EACH_WORD (word, run)
            if (run.group->threads.word[word])
                op->run(op, tile_of(run, word), run.group->threads.word[word], cta);
}

ALWAYS_INLINE void count_issues(Run run, const Op *first, u32 issues, u32 group_size)
{
    Cta *cta = run.cta;
    cta->counted_to = first + issues;
    cta->counts.warp_instructions += issues;
    cta->counts.thread_instructions += (u64)issues * group_size;
    cta->counts.overhead_instructions +=
        (u64)(first[issues].overhead_before - first->overhead_before) * group_size;
    run.group->issues += issues;
}

ALWAYS_INLINE Pause run_group(Run run, u64 *budget)
{
    Cta *cta = run.cta;
    Group *group = run.group;
    const Op *ops = cta->ops;
    u32 pc = group->pc, size = cta->counted_threads = count_threads(run, &group->threads);
    if (UNLIKELY(cta->watch->attentive))
        watch_group(run.scope, group);
    if (UNLIKELY(size == 0)) {
        count_issues(run, &ops[pc], 1, 0);
        --*budget;
        give_back(run, pc);
        return PAUSE_GIVEN_BACK;
    }
    for (;;) {
        const Op *first = &ops[pc];
        if (UNLIKELY(first->step == STEP_ORDERED && cta->awaits_turn && touches_global(run, first)))
            return PAUSE_FOR_TURN;
        u32 issues = (u32)MIN(first->length, MIN(*budget, group->max_issues - group->issues));
        u32 last_pc = pc + issues - 1;
        const Op *last = &ops[last_pc];
        count_issues(run, first, issues, size);
        *budget -= issues;
        run_plain(run, first, last + (last->step == STEP_PLAIN));
        pc = last_pc + 1;

        bool yields = false;
        if (last->step != STEP_PLAIN) {
            MargayMask enabled;
            u32 count = find_enabled(run, last, &enabled);
            cta->skipped += size - count;
            if (LIKELY(last->step == STEP_BRANCH)) {
                cta->counts.branches++;
                if (UNLIKELY(run.scope->polled | cta->watch->attentive) && count &&
                    last->target < pc)
                    yields = jumps_back(run.scope, group, last_pc);
                if (count == size) {
                    pc = last->target;
                } else if (count && last->target != pc) {
                    cta->counts.divergent_branches++;
                    add_path(run, MARGAY_MOVED, pc, &group->threads, &enabled);
                    add_path(run, MARGAY_MOVED, last->target, &enabled, NULL);
                    give_back(run, last_pc);
                    return yields ? PAUSE_POLLING : PAUSE_GIVEN_BACK;
                }
            } else if (last->step == STEP_ORDERED) {
                run_ordered(run, last, &enabled);
            } else if (count && steer(run, last, last_pc, &enabled, size)) {
                return PAUSE_GIVEN_BACK;
            }
        }
        if ((last->length == 1 && group->order[pc] - group->stop_from < group->stop_span) ||
            group->issues == group->max_issues) {
            add_path(run, MARGAY_MOVED, pc, &group->threads, NULL);
            give_back(run, last_pc);
            return yields ? PAUSE_POLLING : PAUSE_GIVEN_BACK;
        }
        group->pc = pc;
        if (yields || *budget == 0)
            return yields ? PAUSE_POLLING : PAUSE_BUDGET;
    }
}

ALWAYS_INLINE Pause run_groups(Scope *scope, u32 index, u32 words, u64 *budget)
{
    Cta *cta = scope->cta;
    u64 left = *budget;
    Pause pause;
    do
        pause = run_group((Run){scope, cta, &scope->groups[index], words}, &left);
    while (pause == PAUSE_GIVEN_BACK && left > 0 && index < scope->view.offered);
    scope->watched_issues += *budget - left;
    *budget = left;
    if (UNLIKELY(!cta->offered && cta->live_tiles))
        cta_unstick(cta);
    return pause;
}

Pause VARIANT(run_scope)(Scope *scope, u32 group, u64 *budget)
{
    return scope->view.words == 1 ? run_groups(scope, group, 1, budget)
                                  : run_groups(scope, group, scope->view.words, budget);
}
