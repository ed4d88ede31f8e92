/* Runs the program as a user does: from a shell, in an empty folder. */
#ifndef MARGAY_TESTS_SUPPORT_SHELL_H
#define MARGAY_TESTS_SUPPORT_SHELL_H

#include "base/trap.h"

/* What these return lives until the test's process ends. */
typedef struct Outcome {
    const char *command;
    int code; /* As a shell gives it: 128 and the number for a signal. */
    const char *out, *err;
} Outcome;

/* A suite's `.init` and `.fini`. The folder is the working directory between them. */
void scratch_enter(void);
void scratch_leave(void);

/* In the command, `margay` is the program and $ROOT the project. */
Outcome shell(const char *format, ...) PRINTF_LIKE(1);
/* The same, but it must succeed. Returns its output. */
const char *shell_ok(const char *format, ...) PRINTF_LIKE(1);

/* The command must end with code 2 and one message that holds `words`, and change no file. */
void expect_refusal(const char *command, const char *words);
void expect_within(const char *text, const char *words);

void write_text_file(const char *path, const char *text);

#endif
