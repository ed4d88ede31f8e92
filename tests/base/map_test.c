/* The hash map. */
#include "base/map.h"

#include <criterion/criterion.h>

Test(map, finds_every_key_that_was_added_and_no_other)
{
    static char values[1000];
    Arena arena = {0};
    Map map = {0};
    cr_expect_null(map_find(&map, "absent", 6));
    for (size_t i = 0; i < LENGTH(values); i += 2)
        map_entry(&arena, &map, &i, sizeof i)->value = &values[i];
    for (size_t i = 0; i < LENGTH(values); i++)
        cr_assert_eq(map_find(&map, &i, sizeof i), i % 2 ? NULL : &values[i]);
    arena_release(&arena);
}

Test(map, a_key_is_added_once_and_differs_from_its_prefix)
{
    Arena arena = {0};
    Map map = {0};
    map_entry(&arena, &map, "name", 4)->value = &map;
    cr_expect_eq(map_entry(&arena, &map, "names", 4)->value, &map);
    cr_expect_eq(map.count, 1);
    cr_expect_null(map_find(&map, "name", 3));
    arena_release(&arena);
}
