/* Skips a test and says so, which Criterion by itself does only under --verbose. */
#ifndef MARGAY_TESTS_SUPPORT_SKIP_H
#define MARGAY_TESTS_SUPPORT_SKIP_H

#include <criterion/criterion.h>

#define SKIP_TEST(reason)                                                \
    do {                                                                 \
        cr_log_warn("skipped %s::%s: %s", criterion_current_suite->name, \
                    criterion_current_test->name, reason);               \
        cr_skip_test();                                                  \
    } while (0)

#endif
