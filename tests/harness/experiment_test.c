/* From experiment files and flags to points. */
#include "harness/experiment_file.h"
#include "tests/support/ptx.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <string.h>

/* The values of each point, with `|` between points. `flag` may be NULL. */
static const char *points(const char *text, Setting *flag)
{
    static const Option NO_CONTROLS[] = {{0}};
    Arena *arena = ptx_arena();
    Experiment experiment = {.arena = arena, .is_sweep = true, .control_options = NO_CONTROLS};
    experiment_read(&experiment, yaml_read_text(arena, "study/e.yaml", text, strlen(text)));
    experiment_add_flags(&experiment, (Settings){flag, flag != NULL, 0}, (Texts){0});
    Texts all = {0};
    for (uint32_t i = 0; i < grid_point_count(arena->trap, experiment.grid); i++) {
        Settings settings = experiment_point(arena, &experiment, i);
        Texts values = {0};
        for (uint32_t j = 0; j < settings.count; j++)
            *ARRAY_ADD(arena, &values) = settings.items[j].value;
        *ARRAY_ADD(arena, &all) = text_join(arena, values, " ");
    }
    return text_join(arena, all, "|");
}

static void read_points(void *text)
{
    points(text, NULL);
}

Test(experiment, the_target_varies_slowest_and_the_last_key_fastest)
{
    cr_expect_str_eq(points("seed: [1, 2]\nworkload: a,b\nWarp_Size: 8, 16", NULL),
                     "a 1 8|a 1 16|a 2 8|a 2 16|b 1 8|b 1 16|b 2 8|b 2 16");
}

Test(experiment, set_takes_maps_nested_maps_and_assignments)
{
    static const char WANTED[] = "l1.size=16K sms=2|l1.size=32K sms=2";
    cr_expect_str_eq(points("set: {l1.size: [16K, 32K], sms: 2}", NULL), WANTED);
    cr_expect_str_eq(points("set: {l1: {size: [16K, 32K]}, sms: 2}", NULL), WANTED);
    cr_expect_str_eq(points("set: ['l1.size=16K,32K', sms=2]", NULL), WANTED);
}

Test(experiment, launch_options_and_counters_never_split)
{
    cr_expect_str_eq(points("grid: 4,2\narg: ['u32:1', 'u32:2']\ncounters: [A, B]", NULL),
                     "4,2 u32:1 u32:2 A,B");
}

Test(experiment, groups_vary_together_and_cross_each_other)
{
    cr_expect_str_eq(points("together: [{seed: 1, size: a}, {seed: [2, 3], size: b}]", NULL),
                     "1 a|2 b|3 b");
    cr_expect_str_eq(points("together: [[{seed: 1}, {seed: 2}], [{size: a}, {size: b}]]", NULL),
                     "1 a|1 b|2 a|2 b");
}

Test(experiment, a_flag_replaces_its_setting_and_leaves_no_point_twice)
{
    cr_expect_str_eq(points("together: [{seed: 1, size: a}, {seed: 2, size: a}]",
                            &(Setting){"seed", "7,8", NULL}),
                     "a 7|a 8");
    cr_expect_str_eq(points("set: {sms: [1, 2], l1.size: 1K}", &(Setting){"set", "sms=4", NULL}),
                     "l1.size=1K sms=4");
    cr_expect_str_eq(points("workers: [1, 2]", &(Setting){"worker-thread-limit", "4", NULL}), "4");
}

Test(experiment, paths_start_from_the_file_s_folder)
{
    cr_expect_str_eq(
        points("workload: k.ptx\nmachine: [gtx480, m.yaml, /m.yaml]\narg: file:x", NULL),
        "study/k.ptx gtx480 file:study/x|study/k.ptx study/m.yaml file:study/x|"
        "study/k.ptx /m.yaml file:study/x");
}

Test(experiment, a_mistake_in_the_form_names_its_line)
{
    static char *const CASES[][2] = {
        {"seed: 1\nwarpsize: 8", ":2: unknown key 'warpsize'; did you mean 'warp-size'?"},
        {"l1.size: 16K", ":1: unknown key 'l1.size'; a parameter goes under 'set'"},
        {"novelty: 1\nformat_version: 2", ":2: format_version is 2"},
        {"seed: 1\ntogether:\n - {seed: 2}", ":2: 'seed' is already set"},
        {"seed: []", ":1: the list is empty"},
        {"seed:", ":1: 'seed' has no value"},
        {"seed: {a: 1}", ":1: expected one value"},
        {"grid: [4, 8]", ":1: 'grid' takes one value"},
        {"together: {seed: 1}", ":1: 'together' is a list of maps"},
        {"per-launch: 7", ":1: 'per-launch' is true or false"},
        {"- seed", ":1: expected lines of KEY: VALUE"},
        {"seed: &ten [0,1,2,3,4,5,6,7,8,9]\nset: {a: *ten, b: *ten, c: *ten, d: *ten, e: *ten}",
         "over 100000 points"},
    };
    for (size_t i = 0; i < LENGTH(CASES); i++) {
        const char *message = ptx_failure(read_points, CASES[i][0]);
        expect_within(message ? message : "", CASES[i][1]);
    }
}
