#include "tests/support/sketch.h"

#include "sim/context.h"

#include <stdarg.h>

const char *sketch_setting(size_t index)
{
    static const char *const mechanisms[] = {"ipdom", "barrier", "min-pc", "tf-stack"};
    static const int sizes[] = {1, 12, 32, 80};
    return arena_format(ptx_arena(), "mode=%s reconvergence=%s warp-size=%d",
                        index / 16 ? "timing" : "functional", mechanisms[index / 4 % 4],
                        sizes[index % 4]);
}

int64_t sketch_statistic(const Trial *trial, const char *key, const char *settings)
{
    Simulation simulation = simulate(trial, "%s", settings);
    cr_assert_eq(simulation.status, MARGAY_OK, "%s: %s", settings, simulation.error.message);
    int64_t value = statistic(&simulation, key);
    simulation_end(&simulation);
    return value;
}

void sketch_expect_output(const Trial *trial, const char *settings, uint32_t (*expected)(uint32_t))
{
    Simulation simulation = simulate(trial, "%s", settings);
    cr_assert_eq(simulation.status, MARGAY_OK, "%s: %s", settings, simulation.error.message);
    for (uint32_t i = 0; i < trial->words; i++)
        if (simulation.out[i] != expected(i))
            cr_assert_fail("%s: word %u is %u, not %u", settings, i, simulation.out[i],
                           expected(i));
    simulation_end(&simulation);
}

void sketch_expect_failure(const Trial *trial, const char *settings, MargayStatus status, ...)
{
    Simulation simulation = simulate(trial, "%s", settings);
    cr_assert_eq(simulation.status, status, "%s: status %d: %s", settings, simulation.status,
                 simulation.error.message);
    va_list phrases;
    va_start(phrases, status);
    for (const char *phrase; (phrase = va_arg(phrases, const char *));)
        cr_expect_not_null(strstr(simulation.error.message, phrase), "%s: no '%s' in: %s", settings,
                           phrase, simulation.error.message);
    va_end(phrases);
    simulation_end(&simulation);
}

Simulation simulate_with_mechanism(const Trial *trial, const MargayMechanism *mechanism,
                                   const char *settings)
{
    MargayContext *context = context_with(settings);
    ((Config *)context->config)->mechanism = mechanism;
    return simulate_in(context, trial);
}
