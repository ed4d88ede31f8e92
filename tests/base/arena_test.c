#include "base/bitset.h"

#include <criterion/criterion.h>

static void ask_for_too_much(Arena *scratch, void *reached)
{
    arena_allocate(scratch, 100, 1);
    arena_allocate(scratch, SIZE_MAX / 2, 8);
    *(bool *)reached = true;
}

static void exhaust(void *trap)
{
    bool reached = false;
    with_scratch(trap, ask_for_too_much, &reached);
}

Test(arena, running_out_is_a_returned_error)
{
    Trap trap = {0};
    MargayError error;
    cr_assert_eq(catch_failure(&trap, &error, exhaust, &trap), MARGAY_NO_MEMORY);
    cr_expect_not_null(strstr(error.message, "out of memory"));
    cr_expect_null(trap.jump);
}

Test(arena, arrays_keep_their_items_as_they_grow)
{
    Arena arena = {0};
    ARRAY(uint32_t) squares = {0};
    for (uint32_t i = 0; i < 50000; i++)
        *ARRAY_ADD(&arena, &squares) = i * i;
    uint32_t intact = 0;
    for (uint32_t i = 0; i < squares.count; i++)
        intact += squares.items[i] == i * i;
    cr_expect_eq(intact, 50000);
    arena_release(&arena);
}

Test(bitset, iteration_crosses_words)
{
    Arena arena = {0};
    Bitset set = bitset_create(&arena, 192);
    uint32_t members[] = {0, 63, 64, 191}, seen = 0;
    for (size_t i = 0; i < LENGTH(members); i++)
        bitset_add(set, members[i]);
    FOR_EACH_BIT (bit, set)
        cr_assert(seen < LENGTH(members) && bit == members[seen++]);
    cr_expect_eq(seen, LENGTH(members));
    arena_release(&arena);
}
