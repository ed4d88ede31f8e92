/* `margay opt`: applies passes, PTX to PTX, with the flags of Ocelot's PTXOptimizer. */
#include "base/file.h"
#include "cli/command.h"
#include "harness/output.h"
#include "ir/limits.h"
#include "ir/text.h"
#include "transforms/passes.h"

#include <string.h>

static const Option OPTIONS[] = {
    {"input", "FILE", "The PTX to read", NULL, 'i'},
    {"output", "FILE", "The PTX to write, or - for standard output",
     "_optimized_ and the input's name, here", 'o'},
    {"passes", "A,B", "Passes to apply, in this order; + or a second -p joins them too", "none",
     'p'},
    {"subkernel-size", "N", "Instructions that a subkernel aims at", PRESET_SUBKERNEL_SIZE, 's'},
    {0},
};

static const char *input_path(Trap *trap, const CommandLine *line)
{
    const char *path = settings_value(line->settings, "input", NULL);
    uint32_t allowed = path ? 0 : 1;
    if (line->operands.count > allowed)
        fail(trap, MARGAY_BAD_INPUT,
             "opt takes one input, and '%s' is a second; -o names the output",
             line->operands.items[allowed]);
    if (!path && !line->operands.count)
        fail(trap, MARGAY_BAD_INPUT, "opt needs an input, as in 'margay opt -i kernel.ptx'");
    return path ? path : line->operands.items[0];
}

static ExitCode opt(Arena *arena, const CommandLine *line)
{
    const char *input = input_path(arena->trap, line);
    Texts passes = {0};
    for (uint32_t i = 0; i < line->settings.count; i++)
        if (text_equal(line->settings.items[i].name, "passes"))
            *ARRAY_ADD(arena, &passes) = line->settings.items[i].value;
    Pipeline pipeline = pipeline_parse(arena, text_join(arena, passes, ","), ",+");
    PassOptions options = {(uint32_t)number_in_range(
        arena->trap, "--subkernel-size",
        settings_value(line->settings, "subkernel-size", PRESET_SUBKERNEL_SIZE), 1,
        MOST_SUBKERNEL_INSTRUCTIONS)};
    size_t size;
    const char *text = file_read(arena, input, MAX_TEXT_BYTES, &size);
    const char *preset_output = arena_format(arena, "_optimized_%s", basename(input));
    Output *output = output_plan(arena, settings_value(line->settings, "output", preset_output));

    Module *module = module_parse(arena, input, text, size);
    pipeline_run(&pipeline, module, &options);
    module_print(module, output_open(output));
    output_commit(output);
    return EXIT_DONE;
}

const Command opt_command = {
    .name = "opt",
    .operands = "-i FILE",
    .summary = "Apply passes to a PTX file, and write standalone PTX",
    .details =
        "With no pass it parses, verifies and prints. 'margay list passes' names the passes.\n",
    .examples =
        "  margay opt -i kernel.ptx -o -\n"
        "  margay opt -i lock.ptx -o cured.ptx -p mimd-threading\n"
        "  margay opt -i kernel.ptx -o cut.ptx -p subkernel-formation,mimd-threading -s 20\n",
    .options = OPTIONS,
    .run = opt,
};
