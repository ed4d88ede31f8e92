/* Transformed kernels on a strict stack, for what the random kernels of tests/property/ lack. */
#include "tests/support/simulate.h"
#include "tests/transforms/fixture.h"

enum { THREADS = 64 };

#define STRICT "mode=functional workers=1 reconvergence=ipdom:strict=true "
#define ODD "and.b32 %r1, %r0, 1; setp.ne.u32 %p, %r1, 0;"
#define ACQUIRE "L: atom.global.cas.b32 %r1, [lock], 0, 1; setp.ne.u32 %p, %r1, 0; @%p bra L;"
#define RELEASE "membar.gl; atom.global.exch.b32 %r1, [lock], 0;"

typedef uint32_t Expected(uint32_t thread);

static Trial trial_of(const char *text)
{
    return (Trial){text, .grid = 1, .block = THREADS, .words = THREADS, .n = 5};
}

static void expect_output(const char *text, const char *passes, uint32_t size, uint32_t warp_size,
                          Expected *expected)
{
    Trial trial = trial_of(ptx_print(transformed(text, passes, size)));
    Simulation simulation = simulate(&trial, STRICT "warp-size=%u", warp_size);
    cr_expect_eq(simulation.status, MARGAY_OK, "%s, size %u, warp %u: %s", passes, size, warp_size,
                 simulation.error.message);
    for (uint32_t thread = 0; simulation.status == MARGAY_OK && thread < THREADS; thread++)
        cr_assert_eq(simulation.out[thread], expected(thread),
                     "%s, size %u, warp %u: thread %u has %u", passes, size, warp_size, thread,
                     simulation.out[thread]);
    simulation_end(&simulation);
}

static void expect_at_every_size(const char *text, const char *passes, Expected *expected)
{
    const uint32_t sizes[] = {1, 2, 3, 4, 5, 6, 7, 9, 12, 70}, warp_sizes[] = {32, 64};
    for (size_t i = 0; i < LENGTH(sizes); i++)
        for (size_t j = 0; j < LENGTH(warp_sizes); j++)
            expect_output(text, passes, sizes[i], warp_sizes[j], expected);
}

static MargayStatus status_without_passes(const char *text)
{
    Trial trial = trial_of(text);
    Simulation simulation = simulate(&trial, STRICT "warp-size=64");
    MargayStatus status = simulation.status;
    simulation_end(&simulation);
    return status;
}

static void expect_kept(const char *text, Expected *expected)
{
    expect_output(text, "none", 1, 64, expected);
    expect_at_every_size(text, CUT, expected);
    expect_at_every_size(text, CUT "+" CUT, expected);
    expect_at_every_size(text, CUT "+" THREAD, expected);
}

static void expect_cured(const char *text, Expected *expected)
{
    cr_expect_eq(status_without_passes(text), MARGAY_DEADLOCK);
    const uint32_t warp_sizes[] = {1, 5, 32, 48, 1024};
    for (size_t i = 0; i < LENGTH(warp_sizes); i++)
        expect_output(text, THREAD, 1, warp_sizes[i], expected);
    expect_at_every_size(text, CUT "+" THREAD, expected);
    expect_at_every_size(text, THREAD "+" CUT "+" THREAD, expected);
}

static uint32_t own_index(uint32_t thread)
{
    return thread;
}

static uint32_t neighbour(uint32_t thread)
{
    return thread ^ 1;
}

static uint32_t threads_after(uint32_t thread)
{
    return THREADS - 1 - thread;
}

Test(results, parameters_and_local_variables_are_reached_in_every_way)
{
    const char *text = kernel_with(
        ".global .b32 frame, k_subkernel_0, slots;",
        ".local .align 8 .b32 pair[2]; .shared .b32 slots[64]; .reg .b32 %frame;"
        "mov.u64 %a2, n; ld.param.u32 %r1, [%a2]; cvta.param.u64 %a2, n; ld.u32 %r2, [%a2];"
        "st.u32 [pair+4], %r1; mov.u32 %frame, pair; ld.local.u32 %r3, [%frame+4];"
        "ld.param.u8 %r4, [n]; sub.u32 %r3, %r3, %r2; mad.lo.u32 %r3, %r3, %r4, %r0;"
        "mov.u32 %r5, slots; mad.lo.u32 %r5, %r0, 4, %r5; st.shared.u32 [%r5], %r3;"
        "ld.shared.u32 %r3, [%r5]; st.u32 [%a1], %r3; ret;");
    expect_kept(text, own_index);
    ptxas_expect(ptx_print(transformed(text, CUT, 2)));
}

#define SWAP "shfl.sync.bfly.b32 %r2, %r0, 1, 31, -1;"

/* Some threads reach the join at once, and the others only by going back. */
Test(results, threads_wait_at_a_join_for_those_that_take_a_back_edge)
{
    expect_kept(
        kernel_with(
            "", "mov.u32 %r3, 0; mov.u32 %r4, 0; L: add.u32 %r3, %r3, 1; and.b32 %r1, %r0, 3;"
                "setp.lt.u32 %p, %r3, %r1; @%p bra L;" SWAP "mov.u32 %r3, 0; add.u32 %r4, %r4, 1;"
                "setp.lt.u32 %q, %r4, 3; @%q bra L; st.u32 [%a1], %r2; ret;"),
        neighbour);
}

/* Both paths of the branch end in a back edge, and the join is the header. */
Test(results, threads_wait_at_a_header_for_those_that_finish_the_trip_later)
{
    expect_kept(kernel_with("", "mov.u32 %r4, 0; L:" SWAP
                                "setp.eq.u32 %q, %r4, 3; @%q bra E; add.u32 %r4, %r4, 1;" ODD
                                "@%p bra L; add.u32 %r5, %r4, 1; add.u32 %r5, %r4, 2; bra L; E: "
                                "st.u32 [%a1], %r2; ret;"),
                neighbour);
}

Test(results, each_thread_waits_for_the_flag_of_the_next)
{
    expect_cured(kernel_with("",
                             "setp.eq.u32 %q, %r0, 63; mov.u32 %r1, 0; @%q bra M;"
                             "L: ld.volatile.u32 %r1, [%a1+4]; setp.eq.u32 %p, %r1, 0; @%p bra L;"
                             "M: add.u32 %r2, %r1, 1; st.volatile.u32 [%a1], %r2;"
                             "barrier.sync 0; st.u32 [%a1], %r1; ret;"),
                 threads_after);
}

Test(results, a_loop_that_ends_only_inside_a_call_yields)
{
    expect_cured(kernel_with(".global .b32 flag; .func leave_if(.reg .pred p) { @p exit; ret; }",
                             "st.u32 [%a1], %r0;" ODD "@%p bra L;"
                             "st.volatile.global.u32 [flag], 1; ret;"
                             "L: ld.volatile.global.u32 %r1, [flag]; setp.ne.u32 %q, %r1, 0;"
                             "call leave_if, (%q); bra L;"),
                 own_index);
}

Test(results, a_collective_after_a_lock_waits_for_the_threads_that_spin)
{
    expect_cured(kernel_with(".global .b32 lock;", ACQUIRE RELEASE SWAP "st.u32 [%a1], %r2; ret;"),
                 neighbour);
}

/* The even threads are at the top of their next trip while the odd ones wait among themselves. */
Test(results, threads_that_skip_a_collective_do_not_overtake_those_at_it)
{
    expect_cured(kernel_with(".global .b32 lock;",
                             "mov.u32 %r4, 0; T:" SWAP ACQUIRE RELEASE ODD
                             "@!%p bra N; bar.warp.sync 0xaaaaaaaa; N: add.u32 %r4, %r4, 1;"
                             "setp.lt.u32 %q, %r4, 3; @%q bra T; st.u32 [%a1], %r2; ret;"),
                 neighbour);
}

/* The spin and the outer loop share their header, so they are one loop with two back edges. */
Test(results, threads_that_go_back_early_catch_up_before_a_collective)
{
    expect_cured(kernel_with(".global .b32 lock;",
                             "mov.u32 %r4, 0;" ACQUIRE RELEASE SWAP
                             "add.u32 %r4, %r4, 1; setp.lt.u32 %q, %r4, 3; @%q bra L;"
                             "st.u32 [%a1], %r2; ret;"),
                 neighbour);
}

Test(results, a_collective_beside_a_wait_loop_does_not_wait_for_it)
{
    const char *text = kernel_with(
        ".global .b32 flag;",
        "setp.ge.u32 %q, %r0, 32; @%q bra P;"
        "L: ld.volatile.global.u32 %r1, [flag]; setp.eq.u32 %p, %r1, 0; @%p bra L;" SWAP "bra E;"
        "P:" SWAP "st.volatile.global.u32 [flag], 1; E: st.u32 [%a1], %r2; ret;");
    expect_output(text, THREAD, 1, 64, neighbour);
}

Test(results, barriers_with_a_count_meet_through_different_instructions)
{
    expect_cured(kernel_with("", "xor.b32 %r2, %r0, 1; mad.wide.u32 %a2, %r2, 4, %a0;" ODD
                                 "@%p bra L; st.u32 [%a2], %r0; barrier.sync 1, 64; ret;"
                                 "L: st.u32 [%a2], %r0; barrier.sync 1, 64; ret;"),
                 neighbour);
}

Test(results, an_inlined_function_takes_structures_registers_and_constants)
{
    const char *text = kernel_with(
        ".func (.param .align 4 .b8 r[8]) meet(.param .align 4 .b8 pair[8], .param .b32 x, .reg "
        ".b32 y) {"
        ".reg .b32 a, b; .reg .b64 at; .reg .pred all; .shared .b32 cell;"
        "st.shared.u32 [cell], y; mov.u64 at, pair; ld.local.b32 a, [at+4]; ld.param.b32 b, [x];"
        "setp.eq.u32 all, b, 7; barrier.red.and.pred all, 0, all; ld.shared.u32 b, [cell];"
        "@all sub.u32 a, a, b; st.param.b32 [r+4], a; ret; }"
        ".func (.param .align 4 .b8 r[8]) other(.param .align 4 .b8 pair[8]) { ret; }",
        ".param .align 4 .b8 pair[8]; .param .align 4 .b8 back[8]; add.u32 %r2, %r0, 9; mov.u32 "
        "%r3, 7;"
        "st.param.b32 [pair], 0; call (back), other, (pair);" ODD "@%p bra L;"
        "st.param.b32 [pair+4], %r2; call (back), meet, (pair, 7, 9); ld.param.b32 %r2, [back+4]; "
        "bra E;"
        "L: st.param.b32 [pair+4], %r2; call (back), meet, (pair, %r3, 9); ld.param.b32 %r2, "
        "[back+4];"
        "E: st.u32 [%a1], %r2; ret;");
    expect_cured(text, own_index);
    ptxas_expect(ptx_print(transformed(text, THREAD, 1)));
}

Test(results, a_trap_and_an_endless_loop_that_no_thread_enters_spoil_no_join)
{
    expect_cured(kernel_with(".global .b32 lock;",
                             "setp.gt.u32 %q, %r0, 99; @%q trap; @%q bra F;" ACQUIRE RELEASE
                             "barrier.sync 0; st.u32 [%a1], %r0; ret; F: bra F;"),
                 own_index);
}

Test(results, a_fault_still_names_its_line)
{
    Trial trial = trial_of(kernel_with(".global .b32 lock;", ACQUIRE RELEASE "\n\ntrap;"));
    Simulation simulation =
        simulate(&trial, STRICT "passes=" CUT "+" THREAD "+" CUT " subkernel-size=3");
    cr_expect_eq(simulation.status, MARGAY_FAULT);
    cr_expect(strstr(simulation.error.message, "test.ptx:11"), "%s", simulation.error.message);
    simulation_end(&simulation);
}
