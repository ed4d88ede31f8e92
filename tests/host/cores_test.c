#include "base/cores.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <stdlib.h>

static Trap trap;
static Arena arena = {.trap = &trap};
static Cores *cores;

static void release(void)
{
    cores_destroy(cores);
    arena_release(&arena);
}

TestSuite(cores, .fini = release);

static void expect_order(const char *topology, uint32_t physical, const char *order)
{
    setenv("HWLOC_SYNTHETIC", topology, true);
    cores = cores_create(&arena);
    const char *found = "";
    for (uint32_t slot = 0; slot < cores_slot_count(cores); slot++)
        found = arena_format(&arena, "%s%s%u", found, slot ? " " : "", cores_os_index(cores, slot));
    cr_expect_str_eq(found, order);
    cr_expect_eq(cores_physical_count(cores), physical);
}

Test(cores, every_core_comes_before_any_second_hardware_thread)
{
    expect_order("package:2 core:2 pu:2", 4, "0 2 4 6 1 3 5 7");
}

Test(cores, the_order_follows_the_topology_and_not_the_numbering)
{
    expect_order("core:2 pu:3(indexes=0,2,4,1,3,5)", 2, "0 1 2 3 4 5");
}

Test(cores, a_hardware_thread_without_a_core_counts_as_one)
{
    expect_order("package:1 pu:3", 3, "0 1 2");
}

Test(cores, slots_wrap_around_and_another_machine_is_never_bound)
{
    expect_order("core:2 pu:2", 2, "0 2 1 3");
    cr_expect_eq(cores_os_index(cores, 5), 2);
    cr_expect_not(cores_bind(cores, 0, 1));
}

Test(cores, only_the_allowed_set_is_handed_out)
{
    Cores *all = cores_create(&arena);
    uint32_t last = cores_slot_count(all) - 1;
    cr_assert(cores_bind(all, last, 1));
    cores = cores_create(&arena);
    cr_expect_eq(cores_slot_count(cores), 1);
    cr_expect_eq(cores_os_index(cores, 0), cores_os_index(all, last));
    cr_expect_eq(sched_getcpu(), (int)cores_os_index(all, last));
    cr_expect_eq(cores_current_slot(all), last);
    cores_destroy(all);
}
