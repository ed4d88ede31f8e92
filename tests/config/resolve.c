#include "tests/config/resolve.h"

#include "sim/config/scalar.h"
#include "tests/support/report.h"

#include <criterion/criterion.h>
#include <string.h>

static Trap trap;
Arena config_arena = {.trap = &trap};

void release_configs(void)
{
    arena_release(&config_arena);
}

typedef struct Attempt {
    MargaySettings *settings;
    const Config *config;
} Attempt;

static void resolve_settings(void *user)
{
    Attempt *attempt = user;
    attempt->config = config_resolve(&config_arena, attempt->settings);
}

/* The settings are destroyed first, so a sanitizer sees a Config that still points into them. */
static const Config *try_to_resolve(const char *text, MargayError *error)
{
    Attempt attempt = {.settings = margay_settings_create()};
    Words words = split_words(&config_arena, text, ' ');
    MargayStatus status = MARGAY_OK;
    for (uint32_t i = 0; *text && i < words.count && status == MARGAY_OK; i++) {
        Assignment setting = split_assignment(&config_arena, "a test", words.items[i]);
        status = margay_settings_set(attempt.settings, setting.key, setting.value, error);
    }
    if (status == MARGAY_OK)
        catch_failure(&trap, error, resolve_settings, &attempt);
    margay_settings_destroy(attempt.settings);
    return attempt.config;
}

const Config *resolve(const char *words)
{
    MargayError error;
    const Config *config = try_to_resolve(words, &error);
    cr_assert(config, "%s: %s", words, error.message);
    return config;
}

bool is_accepted(const char *words)
{
    return try_to_resolve(words, &(MargayError){0});
}

void expect_refusal(const char *words, const char *part)
{
    MargayError error = {0};
    cr_expect_null(try_to_resolve(words, &error), "%s is accepted", words);
    cr_expect_eq(error.status, MARGAY_BAD_INPUT);
    cr_expect(strstr(error.message, part), "%s: \"%s\" lacks \"%s\"", words, error.message, part);
}

const MargayValue *echoed(const Config *config, const char *key)
{
    MargayValue map = value_of_items(MARGAY_MAP, config->echo);
    return report_item(&map, key);
}
