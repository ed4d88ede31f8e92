/* The table of passes, and the manager that runs them. */
#include "transforms/passes.h"

#include "base/suggest.h"
#include "ir/text.h"

#include <string.h>
#include <strings.h>

static const Pass *const PASSES[] = {&SUBKERNEL_FORMATION, &MIMD_THREADING};

const Pass *pass_at(size_t index)
{
    return index < LENGTH(PASSES) ? PASSES[index] : NULL;
}

static const Pass *pass_named(Trap *trap, const char *name)
{
    Suggestion suggestion = {.wrong = name};
    for (size_t i = 0; pass_at(i); i++) {
        if (strcasecmp(name, pass_at(i)->name) == 0)
            return pass_at(i);
        suggestion_consider(&suggestion, pass_at(i)->name);
    }
    MargayError error;
    error_set(&error, MARGAY_BAD_INPUT, "unknown pass '%s'", name);
    if (!suggestion_append(&suggestion, &error))
        for (size_t i = 0; pass_at(i); i++)
            error_append(&error, "%s%s", i ? ", " : "; the passes are ", pass_at(i)->name);
    fail_with(trap, &error);
}

Pipeline pipeline_parse(Arena *arena, const char *text, const char *separators)
{
    Pipeline pipeline = {0};
    char *rest = arena_text(arena, text, strlen(text));
    const char *breaks = arena_format(arena, "%s \t", separators);
    for (const char *name; (name = strsep(&rest, breaks));)
        if (*name && strcasecmp(name, "none") != 0)
            *ARRAY_ADD(arena, &pipeline) = pass_named(arena->trap, name);
    return pipeline;
}

typedef struct PassRun {
    const Pass *pass;
    Module *module;
    const PassOptions *options;
} PassRun;

static void run_pass(Arena *scratch, void *user)
{
    const PassRun *run = user;
    run->pass->run(run->module, run->options, scratch);
}

void pipeline_run(const Pipeline *pipeline, Module *module, const PassOptions *options)
{
    for (uint32_t i = 0; i < pipeline->count; i++) {
        with_scratch(module->arena->trap, run_pass,
                     &(PassRun){pipeline->items[i], module, options});
        module_verify(module);
    }
}
