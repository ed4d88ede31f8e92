/* Each test has a folder with `work`, where commands run, and `bin`, which puts margay on PATH. */
#include "tests/support/shell.h"

#include "tests/support/ptx.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/margay-test-XXXXXX";
static char root[PATH_MAX];

void scratch_enter(void)
{
    const char *program = getenv("MARGAY");
    cr_assert(program, "set MARGAY to the program, as `make test` does");
    cr_assert(getcwd(root, sizeof root) && mkdtemp(folder) && chdir(folder) == 0);
    cr_assert(mkdir("bin", S_IRWXU) == 0 && symlink(program, "bin/margay") == 0);
    cr_assert(mkdir("work", S_IRWXU) == 0 && chdir("work") == 0);
    setenv("ROOT", root, true);
    setenv("PATH", arena_format(ptx_arena(), "%s/bin:%s", folder, getenv("PATH")), true);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void scratch_leave(void)
{
    if (chdir(root) == 0)
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static Outcome run(const char *format, va_list values)
{
    Arena *arena = ptx_arena();
    char command[4096];
    cr_assert_lt(vsnprintf(command, sizeof command, format, values), (int)sizeof command);
    int status = system(arena_format(arena, "{ %s\n} </dev/null >../out 2>../err", command));
    return (Outcome){arena_format(arena, "%s", command),
                     WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                     ptx_read_file("../out"), ptx_read_file("../err")};
}

Outcome shell(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    Outcome outcome = run(format, values);
    va_end(values);
    return outcome;
}

const char *shell_ok(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    Outcome outcome = run(format, values);
    va_end(values);
    cr_assert_eq(outcome.code, 0, "%s\nended with %d: %s", outcome.command, outcome.code,
                 outcome.err);
    return outcome.out;
}

void expect_within(const char *text, const char *words)
{
    cr_expect(strstr(text, words), "no \"%s\" in:\n%s", words, text);
}

void expect_refusal(const char *command, const char *words)
{
    static const char LIST_FILES[] = "find . -type f -exec cksum {} + | sort";
    const char *before = shell_ok(LIST_FILES);
    Outcome outcome = shell("%s", command);
    cr_expect_eq(outcome.code, 2, "%s\nended with %d: %s", command, outcome.code, outcome.err);
    cr_expect(strstr(outcome.err, words), "%s\nsaid: %s", command, outcome.err);
    cr_expect_not(strstr(outcome.err, "\nmargay: "), "%s\nsaid: %s", command, outcome.err);
    cr_expect_str_empty(outcome.out, "%s\nprinted: %s", command, outcome.out);
    cr_expect_str_eq(shell_ok(LIST_FILES), before, "%s\nchanged a file", command);
}

void write_text_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}
