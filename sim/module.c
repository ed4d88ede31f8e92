/* The library's entry points for modules and their kernels. */
#include "base/suggest.h"
#include "ir/text.h"
#include "sim/context.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { KERNELS_LISTED = 12 };

typedef struct Load {
    MargayContext *context;
    const char *file_name, *text;
    size_t size;
    MargayModule *module;
} Load;

static void load(void *user)
{
    Load *call = user;
    MargayContext *context = call->context;
    Arena *arena = &context->arena;
    const char *file_name = arena_text(arena, call->file_name, strlen(call->file_name));
    Module *module = module_parse(arena, file_name, call->text, call->size);
    pipeline_run(&context->config->passes, module, &context->config->pass_options);
    const Image *image = image_load(arena, module, &context->memory);
    call->module = ARENA_NEW(arena, MargayModule, 1);
    *call->module = (MargayModule){.context = context, .image = image};
}

MargayModule *margay_module_load(MargayContext *context, const char *file_name, const char *text,
                                 size_t size, MargayError *error)
{
    Load call = {context, file_name, text, size, NULL};
    catch_failure(&context->trap, error, load, &call);
    return call.module;
}

/* The name as the source spells it, with its namespaces and without template arguments:
 * `_Z5saxpyPf` is `saxpy`, and `_ZN2ns5saxpyEPf` is `ns::saxpy`. Any other is its own plain name.
 */
static const char *plain_name(Arena *arena, const char *name)
{
    if (strncmp(name, "_Z", 2) != 0)
        return name;
    bool nested = name[2] == 'N';
    const char *plain = NULL, *at = name + 2 + nested;
    do {
        at += *at == 'L';
        char *start;
        size_t length = isdigit((unsigned char)*at) ? strtoul(at, &start, 10) : 0;
        if (length == 0 || length > strlen(start))
            break;
        plain = arena_format(arena, "%s%s%.*s", plain ? plain : "", plain ? "::" : "", (int)length,
                             start);
        at = start + length;
    } while (nested);
    return plain ? plain : name;
}

/* Namespaces may be left out. */
static bool ends_with_name(const char *plain, const char *name)
{
    size_t length = strlen(plain), wanted = strlen(name);
    return length >= wanted && !strcmp(plain + length - wanted, name) &&
           (length == wanted || plain[length - wanted - 1] == ':');
}

typedef struct Lookup {
    MargayModule *module;
    const char *name;
    MargayKernel *kernel;
} Lookup;

typedef ARRAY(const Function *) Kernels;

_Noreturn static void fail_listing(Trap *trap, MargayError *error, const Kernels *kernels)
{
    for (uint32_t i = 0; i < kernels->count && i < KERNELS_LISTED; i++)
        error_append(error, "%s%s", i ? ", " : ": ", kernels->items[i]->name);
    if (kernels->count > KERNELS_LISTED)
        error_append(error, " and %u more", kernels->count - KERNELS_LISTED);
    fail_with(trap, error);
}

static const Function *choose_kernel(Arena *scratch, const Module *module, const char *name)
{
    Kernels all = {0}, matches = {0};
    Suggestion suggestion = {.wrong = name};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        if (!function->is_kernel || !function->blocks.count)
            continue;
        if (name && !strcmp(function->name, name))
            return function;
        const char *plain = plain_name(scratch, function->name);
        *ARRAY_ADD(scratch, &all) = function;
        if (!name || ends_with_name(plain, name))
            *ARRAY_ADD(scratch, &matches) = function;
        else
            suggestion_consider(&suggestion, plain);
    }
    if (matches.count == 1)
        return matches.items[0];
    if (all.count == 0)
        fail(scratch->trap, MARGAY_BAD_INPUT, "%s has no kernel (.entry)", module->file_name);

    MargayError error;
    if (matches.count > 1) {
        error_set(&error, MARGAY_BAD_INPUT, "%s has %u kernels%s; choose one with --kernel",
                  module->file_name, matches.count, name ? " of that name" : "");
        fail_listing(scratch->trap, &error, &matches);
    }
    error_set(&error, MARGAY_BAD_INPUT, "%s has no kernel '%s'", module->file_name, name);
    if (suggestion_append(&suggestion, &error))
        fail_with(scratch->trap, &error);
    error_append(&error, "; it has");
    fail_listing(scratch->trap, &error, &all);
}

static void find_kernel(Arena *scratch, void *user)
{
    Lookup *call = user;
    MargayModule *module = call->module;
    MargayContext *context = module->context;
    const Function *function = choose_kernel(scratch, module->image->module, call->name);
    MapEntry *entry = map_entry(&context->arena, &module->kernels, &function, sizeof function);
    if (!entry->value) {
        MargayKernel *kernel = ARENA_NEW(&context->arena, MargayKernel, 1);
        kernel->context = context;
        kernel->program = program_lower(&context->arena, module->image, function,
                                        context->config->portable_lanes);
        entry->value = kernel;
    }
    call->kernel = entry->value;
}

MargayKernel *margay_module_kernel(MargayModule *module, const char *name, MargayError *error)
{
    Lookup call = {module, name, NULL};
    catch_with_scratch(&module->context->trap, error, find_kernel, &call);
    return call.kernel;
}

const char *margay_kernel_parameter_type(const MargayKernel *kernel, size_t index)
{
    const Parameters *parameters = &kernel->program->kernel->function->parameters;
    return index < parameters->count ? type_spelling(parameters->items[index].variable->type)
                                     : NULL;
}
