/* The registry of built-in policies, as settings see it. */
#include "sim/config/policies.h"

#include "sim/config/value.h"

#include <inttypes.h>
#include <string.h>

#define MECHANISM(table) extern const MargayMechanism table;
#define SCHEDULER(table) extern const MargayScheduler table;
#include "schedulers/registry.def"

static const struct {
    MargayKind kind;
    const MargayPolicy *policy;
} registry[] = {
#define MECHANISM(table) {MARGAY_MECHANISMS, &(table).policy},
#define SCHEDULER(table) {MARGAY_SCHEDULERS, &(table).policy},
#include "schedulers/registry.def"
};

static size_t parameter_count(const MargayPolicy *policy)
{
    size_t count = 0;
    while (policy->parameters && policy->parameters[count].name)
        count++;
    return count;
}

static bool is_switch(const MargayParameter *parameter)
{
    return parameter->minimum == 0 && parameter->maximum == 1;
}

static const char *spell(Arena *arena, const MargayParameter *parameter, int64_t value)
{
    if (is_switch(parameter))
        return value ? "true" : "false";
    return arena_format(arena, "%" PRId64, value);
}

MargayValue policy_parameter_read(Trap *trap, const MargayParameter *parameter, const char *what,
                                  const char *text)
{
    if (is_switch(parameter))
        return value_boolean(scalar_boolean(trap, what, text));
    return value_integer(scalar_integer(trap, what, text, parameter->minimum, parameter->maximum));
}

/* The KEY of NAME.KEY if NAME is the policy's, or else NULL. */
static const char *key_within(const MargayPolicy *policy, const char *key)
{
    size_t length = strlen(policy->name);
    return strncmp(key, policy->name, length) == 0 && key[length] == '.' ? key + length + 1 : NULL;
}

static const MargayParameter *parameter_named(const MargayPolicy *policy, const char *name)
{
    for (size_t i = 0; i < parameter_count(policy); i++)
        if (strcmp(policy->parameters[i].name, name) == 0)
            return &policy->parameters[i];
    return NULL;
}

const MargayParameter *policy_parameter_find(const char *key)
{
    for (size_t i = 0; i < LENGTH(registry); i++) {
        const char *name = key_within(registry[i].policy, key);
        if (name)
            return parameter_named(registry[i].policy, name);
    }
    return NULL;
}

void policy_parameters_suggest(Arena *arena, Suggestion *suggestion)
{
    for (size_t i = 0; i < LENGTH(registry); i++) {
        const MargayPolicy *policy = registry[i].policy;
        for (size_t at = 0; at < parameter_count(policy); at++)
            suggestion_consider(suggestion, arena_format(arena, "%s.%s", policy->name,
                                                         policy->parameters[at].name));
    }
}

static const MargayPolicy *policy_named(Trap *trap, MargayKind kind, const char *name)
{
    Suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < LENGTH(registry); i++) {
        if (registry[i].kind != kind)
            continue;
        if (strcmp(registry[i].policy->name, name) == 0)
            return registry[i].policy;
        suggestion_consider(&suggestion, registry[i].policy->name);
    }
    const char *noun = kind == MARGAY_MECHANISMS ? "mechanism" : "scheduler";
    MargayError error;
    error_set(&error, MARGAY_BAD_INPUT, "unknown %s '%s'", noun, name);
    if (!suggestion_append(&suggestion, &error))
        error_append(&error, "; see 'margay list %ss'", noun);
    fail_with(trap, &error);
}

static _Noreturn void fail_for_parameter(Trap *trap, const MargayPolicy *policy, const char *name)
{
    Suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < parameter_count(policy); i++)
        suggestion_consider(&suggestion, policy->parameters[i].name);
    MargayError error;
    error_set(&error, MARGAY_BAD_INPUT, "%s has no parameter '%s'", policy->name, name);
    if (!suggestion_append(&suggestion, &error))
        for (size_t i = 0; i < parameter_count(policy); i++)
            error_append(&error, "%s %s", i ? "," : "; it has", policy->parameters[i].name);
    fail_with(trap, &error);
}

/* `given` is by parameter, and null until one is. */
static void assign(Arena *arena, const MargayPolicy *policy, Assignment assignment,
                   MargayValue *given)
{
    const MargayParameter *parameter = parameter_named(policy, assignment.key);
    if (!parameter)
        fail_for_parameter(arena->trap, policy, assignment.key);
    const char *what = arena_format(arena, "%s.%s", policy->name, parameter->name);
    given[parameter - policy->parameters] =
        policy_parameter_read(arena->trap, parameter, what, assignment.value);
}

PolicyChoice policy_choose(Arena *arena, MargayKind kind, const char *text,
                           const Assignment *overrides, size_t override_count)
{
    Words words = split_words(arena, text, ':');
    const MargayPolicy *policy = policy_named(arena->trap, kind, words.items[0]);
    size_t count = parameter_count(policy);
    MargayValue *given = ARENA_NEW(arena, MargayValue, count);
    for (uint32_t i = 1; i < words.count; i++)
        assign(arena, policy, split_assignment(arena, policy->name, words.items[i]), given);
    for (size_t i = 0; i < override_count; i++) {
        const char *name = key_within(policy, overrides[i].key);
        if (name)
            assign(arena, policy, (Assignment){name, overrides[i].value}, given);
    }
    int64_t *values = ARENA_NEW(arena, int64_t, count);
    PolicyChoice choice = {policy, values, policy->name};
    for (size_t i = 0; i < count; i++) {
        const MargayParameter *parameter = &policy->parameters[i];
        values[i] = given[i].kind == MARGAY_NULL ? parameter->preset : given[i].integer;
        if (given[i].kind != MARGAY_NULL)
            choice.text = arena_format(arena, "%s:%s=%s", choice.text, parameter->name,
                                       spell(arena, parameter, values[i]));
    }
    return choice;
}

void policies_list(Arena *arena, MargayKind kind, MargayEntryVisitor *visit, void *user)
{
    for (size_t i = 0; i < LENGTH(registry); i++) {
        const MargayPolicy *policy = registry[i].policy;
        if (registry[i].kind != kind)
            continue;
        visit(&(MargayEntry){.name = policy->name, .summary = policy->summary}, user);
        for (size_t at = 0; at < parameter_count(policy); at++) {
            const MargayParameter *parameter = &policy->parameters[at];
            visit(&(MargayEntry){parameter->name, policy->name, parameter->summary,
                                 is_switch(parameter) ? "true|false" : "N",
                                 spell(arena, parameter, parameter->preset)},
                  user);
        }
    }
}
