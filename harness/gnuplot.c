/* gnuplot gets its script on standard input and draws to standard output, both files in memory.
 * So it sees no path and no shell, and we do the writing, whose errors it would not report. */
#include "harness/gnuplot.h"

#include "harness/cleanup.h"
#include "harness/memory_file.h"
#include "harness/script.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_FOUND = 127, STREAM_COUNT = 3 };

typedef struct Drawing {
    Arena *arena;
    const Figure *figure;
    const char *format, *title;
    FILE *picture;
    FILE *streams[STREAM_COUNT]; /* gnuplot's standard input, output and error. */
} Drawing;

const char *gnuplot_format(Trap *trap, const char *path)
{
    static const char *const EXTENSIONS[] = {".svg", ".png", ".pdf"};
    for (size_t i = 0; i < LENGTH(EXTENSIONS); i++)
        if (path_has_extension(path, EXTENSIONS[i]))
            return EXTENSIONS[i] + 1;
    fail(trap, MARGAY_BAD_INPUT, "the figure's name must end in .svg, .png or .pdf, unlike '%s'",
         path);
}

static int run_gnuplot(const Drawing *drawing)
{
    Cleanup process;
    pid_t child = cleanup_fork(&process);
    if (child < 0)
        fail(drawing->arena->trap, MARGAY_NO_MEMORY, "cannot start gnuplot: %s", strerror(errno));
    if (child == 0) {
        for (int i = 0; i < STREAM_COUNT; i++)
            dup2(fileno(drawing->streams[i]), i);
        execlp("gnuplot", "gnuplot", "--default-settings", (char *)NULL);
        _exit(NOT_FOUND);
    }
    int status;
    waitpid(child, &status, 0);
    cleanup_remove(&process);
    return status;
}

/* gnuplot quotes a whole loop of the script before it says what is wrong. */
static const char *last_words(const Drawing *drawing)
{
    const char *text =
        memory_file_read(drawing->arena, drawing->streams[STDERR_FILENO], &(size_t){0});
    Texts lines = text_split(drawing->arena, text, '\n');
    while (lines.count && !*lines.items[lines.count - 1])
        lines.count--;
    return lines.count ? lines.items[lines.count - 1] : "it gave no reason";
}

static void draw(void *user)
{
    Drawing *drawing = user;
    Trap *trap = drawing->arena->trap;
    FILE **streams = drawing->streams;
    for (int i = 0; i < STREAM_COUNT; i++)
        streams[i] = memory_file_create(trap);
    script_write(drawing->arena, streams[STDIN_FILENO], drawing->figure, drawing->format,
                 drawing->title);
    rewind(streams[STDIN_FILENO]);
    int status = run_gnuplot(drawing);
    size_t size;
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
        fail(trap, MARGAY_BAD_INPUT,
             "gnuplot is missing: install the Debian package gnuplot-nox, or run 'make deps'");
    if (status != 0)
        fail(trap, MARGAY_BAD_INPUT, "gnuplot failed: %s", last_words(drawing));
    const char *bytes = memory_file_read(drawing->arena, streams[STDOUT_FILENO], &size);
    fwrite(bytes, 1, size, drawing->picture);
}

void gnuplot_draw(Arena *arena, const Figure *figure, const char *format, const char *title,
                  FILE *stream)
{
    Drawing drawing = {arena, figure, format, title, .picture = stream};
    MargayError error;
    MargayStatus status = catch_failure(arena->trap, &error, draw, &drawing);
    for (int i = 0; i < STREAM_COUNT && drawing.streams[i]; i++)
        fclose(drawing.streams[i]);
    if (status != MARGAY_OK)
        fail_with(arena->trap, &error);
}
