#include "sim/host/counters.h"
#include "sim/host/team.h"
#include "tests/support/skip.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 1024, PAGES = 500 };

#define PAGE_FAULTS "perf::PAGE-FAULTS"
#define NEVER_COUNTED "perf::NO-SUCH-EVENT"

static Trap trap;
static Arena arena = {.trap = &trap};
static Team *team;

static struct {
    uint32_t calls;
    pid_t thread;
    cpu_set_t binding;
} seen[MOST_WORKERS];

static void release(void)
{
    team_destroy(team);
    arena_release(&arena);
}

TestSuite(team, .fini = release);

static cpu_set_t binding(void)
{
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return set;
}

static void observe(void *user, uint32_t worker)
{
    (void)user;
    seen[worker].calls++;
    seen[worker].thread = gettid();
    seen[worker].binding = binding();
}

static void fault_pages(void *user, uint32_t worker)
{
    (void)user, (void)worker;
    size_t page = (size_t)getpagesize();
    char *memory = mmap(NULL, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
    munmap(memory, PAGES * page);
}

static void skip_unless_counted(const char *event)
{
    EventSet set;
    event_set_open(&set, &event, 1);
    event_set_close(&set);
    if (event_set_refusal(&set, 0))
        SKIP_TEST("this host does not count the event");
}

Test(team, each_worker_runs_once_on_a_core_of_its_own)
{
    cpu_set_t allowed = binding(), used;
    CPU_ZERO(&used);
    team = team_create(&arena, 0, NULL, 0);
    const HostCost *cost = team_run(team, UINT32_MAX, observe, NULL);
    cr_assert_eq(cost->workers, (uint32_t)CPU_COUNT(&allowed));
    for (uint32_t i = 0; i < cost->workers; i++) {
        cr_expect_eq(seen[i].calls, 1);
        cr_expect_eq(CPU_COUNT(&seen[i].binding), 1);
        cr_expect(CPU_ISSET((size_t)cost->cores[i], &seen[i].binding));
        CPU_OR(&used, &used, &seen[i].binding);
    }
    cr_expect(CPU_EQUAL(&used, &allowed));
    cr_expect_eq(seen[0].thread, gettid());
}

Test(team, the_caller_gets_back_the_binding_that_it_had_at_the_run)
{
    team = team_create(&arena, 2, NULL, 0);
    cpu_set_t before = binding();
    team_run(team, 2, observe, NULL);
    cpu_set_t after = binding();
    cr_expect(CPU_EQUAL(&before, &after));

    before = seen[1].binding;
    sched_setaffinity(0, sizeof before, &before);
    team_run(team, 1, observe, NULL);
    after = binding();
    cr_expect(CPU_EQUAL(&before, &after));
}

Test(team, another_thread_gets_back_its_own_binding_and_not_the_caller_s)
{
    team = team_create(&arena, 2, NULL, 0);
    team_run(team, 2, observe, NULL);
    cpu_set_t before = binding(), after;
    sched_setaffinity(0, sizeof before, &seen[0].binding);
    team_run(team, 2, observe, NULL);
    sched_getaffinity(seen[1].thread, sizeof after, &after);
    cr_expect(CPU_EQUAL(&before, &after));
}

Test(team, more_workers_than_cores_share_the_allowed_ones)
{
    cpu_set_t one;
    int core = sched_getcpu();
    CPU_ZERO(&one);
    CPU_SET((size_t)core, &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    team = team_create(&arena, 5, NULL, 0);
    const HostCost *cost = team_run(team, 5, observe, NULL);
    cr_assert_eq(cost->workers, 5);
    for (uint32_t i = 0; i < 5; i++)
        cr_expect(seen[i].calls == 1 && cost->cores[i] == core);
}

Test(team, a_smaller_run_keeps_the_threads_for_the_next)
{
    team = team_create(&arena, 3, NULL, 0);
    team_run(team, 3, observe, NULL);
    pid_t third = seen[2].thread;
    cr_expect_eq(team_run(team, 2, observe, NULL)->workers, 2);
    cr_expect_eq(seen[2].calls, 1);
    team_run(team, 3, observe, NULL);
    cr_expect_eq(seen[2].thread, third);
}

static void sleep_briefly(void *user, uint32_t worker)
{
    (void)user;
    if (worker == 1)
        usleep(20000);
}

Test(team, the_time_lasts_until_the_slowest_worker_ends)
{
    team = team_create(&arena, 2, NULL, 0);
    cr_expect_geq(team_run(team, 2, sleep_briefly, NULL)->seconds, 0.02);
}

Test(team, counters_sum_over_the_workers_and_start_anew_in_each_run)
{
    skip_unless_counted(PAGE_FAULTS);
    static const char *const events[] = {NEVER_COUNTED, PAGE_FAULTS};
    team = team_create(&arena, 3, events, 2);
    for (uint32_t workers = 3; workers > 0; workers--) {
        const HostCost *cost = team_run(team, workers, fault_pages, NULL);
        cr_expect_eq(cost->counters[0], -1);
        cr_expect_eq(cost->counters[1] / PAGES, workers, "%ld faults", cost->counters[1]);
    }
}

Test(team, a_refused_event_gets_one_note_unless_refusals_are_omitted)
{
    static const char *const events[] = {NEVER_COUNTED};
    team = team_create(&arena, 2, events, 1);
    team_run(team, 2, observe, NULL);
    team_run(team, 2, observe, NULL);
    const char *named = strstr(team_note(team, 0), NEVER_COUNTED);
    cr_expect(named && !strstr(named + 1, NEVER_COUNTED));
    cr_expect_null(team_note(team, 1));
    team_destroy(team);

    team = team_create(&arena, 1, events, 1);
    team_omit_refusals(team);
    cr_expect_eq(team_run(team, 1, observe, NULL)->counters[0], -1);
    cr_expect_null(team_note(team, 0));
}

static size_t thread_count(void)
{
    DIR *tasks = opendir("/proc/self/task");
    cr_assert(tasks);
    size_t count = 0;
    for (struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

Test(team, a_child_forked_before_the_first_run_counts_its_own_work)
{
    skip_unless_counted(PAGE_FAULTS);
    static const char *const events[] = {PAGE_FAULTS};
    size_t threads_before = thread_count();
    team = team_create(&arena, 2, events, 1);
    cr_assert_eq(thread_count(), threads_before);
    pid_t child = fork();
    if (child == 0)
        _exit(team_run(team, 2, fault_pages, NULL)->counters[0] / PAGES != 2);
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect_eq(status, 0);
}

static void check_name(void *name)
{
    counter_check_name(&trap, name);
}

Test(team, a_misspelt_event_is_an_error_but_a_refused_one_is_not)
{
    MargayError error;
    cr_expect_eq(catch_failure(&trap, &error, check_name, "PAPI_VEC_DP"), MARGAY_OK);
    cr_assert_eq(catch_failure(&trap, &error, check_name, "PAPI_TOT_ISN"), MARGAY_BAD_INPUT);
    cr_expect(strstr(error.message, "unknown counter 'PAPI_TOT_ISN'"));
    skip_unless_counted(PAGE_FAULTS);
    cr_expect(strstr(error.message, "did you mean 'PAPI_TOT_INS'"), "%s", error.message);
}

static void try_listed_event(const MargayEntry *entry, void *found_page_faults)
{
    Team *trial = team_create(&arena, 1, &entry->name, 1);
    cr_expect_geq(team_run(trial, 1, observe, NULL)->counters[0], 0, "%s", entry->name);
    team_destroy(trial);
    *(bool *)found_page_faults |= strcmp(entry->name, PAGE_FAULTS) == 0;
}

Test(team, every_listed_event_counts)
{
    skip_unless_counted(PAGE_FAULTS);
    bool found_page_faults = false;
    counters_list(try_listed_event, &found_page_faults);
    cr_expect(found_page_faults);
}
