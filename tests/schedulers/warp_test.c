/* The warp schedulers, alone, on scripted sets of ready warps. */
#include "margay_plugin.h"

#include <criterion/criterion.h>

extern const MargayScheduler lrr_scheduler, gto_scheduler;

/* Each word of the script lists the ready slots of one cycle. Slot 2 is the oldest, then 0, 3 and
 * 1; a `*` gives slot 2 to a new, youngest warp. */
static void expect_picks(const MargayScheduler *scheduler, const char *script, const char *expected)
{
    MargayWarp warps[] = {
        {.slot = 0, .age = 2}, {.slot = 1, .age = 4}, {.slot = 2, .age = 1}, {.slot = 3, .age = 3}};
    const MargayWarp *all[] = {&warps[0], &warps[1], &warps[2], &warps[3]}, *ready[4];
    MargayChoice choice = {.warps = all, .warp_count = 4, .ready = ready};
    void *state = calloc(1, scheduler->policy.state_size);
    char picks[16] = {0};
    for (const char *at = script; *at; at++) {
        if (*at == '*') {
            warps[2].age = 5;
        } else if (*at != ' ') {
            ready[choice.ready_count++] = &warps[*at - '0'];
        } else {
            picks[choice.cycle++] = (char)('0' + scheduler->pick(state, &choice)->slot);
            choice.ready_count = 0;
        }
    }
    free(state);
    cr_expect_str_eq(picks, expected);
}

Test(lrr, takes_the_first_ready_warp_after_the_last_and_wraps)
{
    expect_picks(&lrr_scheduler, "3210 0123 013 12 1 20 ", "013112");
}

Test(gto, keeps_a_warp_until_it_stalls_and_then_takes_the_oldest)
{
    expect_picks(&gto_scheduler, "0123 013 0123 13 123 12 ", "200332");
}

Test(gto, is_not_greedy_for_a_new_warp_in_the_same_slot)
{
    expect_picks(&gto_scheduler, "0123 *0123 ", "20");
}
