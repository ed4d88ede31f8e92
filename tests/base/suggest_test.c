#include "base/suggest.h"

#include <criterion/criterion.h>

static const char *nearest(const char *wrong, Suggestion *suggestion)
{
    static const char *const known[] = {"ipdom", "barrier", "min-pc", "tf-stack", "mimd-threading"};
    *suggestion = (Suggestion){.wrong = wrong};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        suggestion_consider(suggestion, known[i]);
    return suggestion->best;
}

Test(suggest, finds_swaps_other_case_and_parts_of_names)
{
    Suggestion suggestion;
    cr_expect_str_eq(nearest("ipodm", &suggestion), "ipdom");
    cr_expect_str_eq(nearest("MIN_PC", &suggestion), "min-pc");
    cr_expect_str_eq(nearest("threading", &suggestion), "mimd-threading");
}

Test(suggest, offers_nothing_for_an_unrelated_name)
{
    Suggestion suggestion;
    MargayError error = {0};
    nearest("zebra", &suggestion);
    cr_expect_not(suggestion_append(&suggestion, &error));
    cr_expect_str_empty(error.message);
}
