/* Fuzzes the PTX reader. Whatever it accepts must print to a text that reads back the same. */
#include "ir/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct Run {
    Arena arena;
    const char *input;
    size_t size;
    char *printed[2];
} Run;

static void read_and_print_twice(void *user)
{
    Run *run = user;
    for (size_t round = 0; round < LENGTH(run->printed); round++) {
        const Module *module = module_parse(&run->arena, "input", run->input, run->size);
        FILE *file = open_memstream(&run->printed[round], &run->size);
        module_print(module, file);
        fclose(file);
        run->input = run->printed[round];
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Trap trap = {0};
    Run run = {{.trap = &trap}, (const char *)data, size, {NULL}};
    MargayError error;
    MargayStatus status = catch_failure(&trap, &error, read_and_print_twice, &run);
    if (run.printed[0] && (status != MARGAY_OK || strcmp(run.printed[0], run.printed[1]) != 0)) {
        fprintf(stderr, "%s\n%s\n", run.printed[0], status ? error.message : run.printed[1]);
        abort();
    }
    free(run.printed[0]);
    free(run.printed[1]);
    arena_release(&run.arena);
    return 0;
}
