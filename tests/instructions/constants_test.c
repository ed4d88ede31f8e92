/* Shifts and wide products by a constant have handlers of their own, so each amount is tried. */
#include "tests/support/sketch.h"

enum { AMOUNTS = 67, THREADS = 40 };

static uint64_t source_of(uint32_t thread)
{
    return (thread + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

static uint64_t shift_left(uint64_t value, uint32_t amount)
{
    return amount < 64 ? value << amount : 0;
}

static uint64_t shift_right(uint64_t value, uint32_t amount)
{
    return amount < 64 ? value >> amount : 0;
}

static uint64_t shift_signed(uint64_t value, uint32_t amount)
{
    return value >> 63 ? ~shift_right(~value, amount) : shift_right(value, amount);
}

typedef struct Case {
    const char *statement; /* Sets %rd1 from %rd0, or from its low word %r0, and a constant. */
    enum { WHOLE, LOW_UNSIGNED, LOW_SIGNED } source;
    bool narrow, multiplies;
    uint64_t (*expected)(uint64_t, uint32_t);
} Case;

static const char *kernel_for(const Case *test, uint32_t amounts)
{
    static const char frame[] =
        KERNEL("add.u32 %t, %t, 1; cvt.u64.u32 %rd0, %t; mul.lo.u64 %rd0, %rd0, 0x9e3779b97f4a7c15;"
               "cvt.u32.u64 %r0, %rd0; mad.wide.u32 %mine, %g, 8, %out;");
    const char *text = arena_text(ptx_arena(), frame, sizeof frame - sizeof "}\n");
    for (uint32_t amount = 0; amount < amounts; amount++)
        text = arena_format(ptx_arena(), "%s%s, %u; %s st.u64 [%%mine+%u], %%rd1;", text,
                            test->statement, test->multiplies ? 1u << amount : amount,
                            test->narrow ? "cvt.u64.u32 %rd1, %r1;" : "", 8 * THREADS * amount);
    return arena_format(ptx_arena(), "%s ret; }", text);
}

static void check(const Case *test, const char *settings)
{
    uint32_t amounts = test->multiplies ? 31 : AMOUNTS;
    const Trial trial = {.ptx = kernel_for(test, amounts),
                         .grid = 1,
                         .block = THREADS,
                         .words = 2 * THREADS * amounts};
    Simulation simulation = simulate(&trial, "mode=functional %s", settings);
    cr_assert_eq(simulation.status, MARGAY_OK, "%s", simulation.error.message);
    for (uint32_t i = 0; i < THREADS * amounts; i++) {
        uint64_t source = source_of(i % THREADS), result;
        if (test->source != WHOLE)
            source = test->source == LOW_SIGNED ? (uint64_t)(int32_t)source : (uint32_t)source;
        uint64_t expected = test->expected(source, i / THREADS);
        memcpy(&result, &simulation.out[2 * i], sizeof result);
        if (result != (test->narrow ? (uint32_t)expected : expected))
            cr_assert_fail("%s by %u, %s", test->statement, i / THREADS, settings);
    }
    simulation_end(&simulation);
}

Test(constants, every_shift_amount_and_power_of_two_is_exact)
{
    static const Case cases[] = {
        {"shl.b64 %rd1, %rd0", WHOLE, .expected = shift_left},
        {"shr.u64 %rd1, %rd0", WHOLE, .expected = shift_right},
        {"shr.s64 %rd1, %rd0", WHOLE, .expected = shift_signed},
        {"shl.b32 %r1, %r0", LOW_UNSIGNED, .narrow = true, .expected = shift_left},
        {"shr.u32 %r1, %r0", LOW_UNSIGNED, .narrow = true, .expected = shift_right},
        {"shr.s32 %r1, %r0", LOW_SIGNED, .narrow = true, .expected = shift_signed},
        {"mul.wide.u32 %rd1, %r0", LOW_UNSIGNED, .multiplies = true, .expected = shift_left},
        {"mul.wide.s32 %rd1, %r0", LOW_SIGNED, .multiplies = true, .expected = shift_left},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        check(&cases[i], "lanes=auto");
        check(&cases[i], "lanes=portable");
        check(&cases[i], "warp-size=1");
    }
}
