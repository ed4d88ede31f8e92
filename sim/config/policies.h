/* Finds mechanisms and schedulers by name, and reads their parameters. */
#ifndef MARGAY_SIM_CONFIG_POLICIES_H
#define MARGAY_SIM_CONFIG_POLICIES_H

#include "base/suggest.h"
#include "margay_plugin.h"
#include "sim/config/scalar.h"

typedef struct PolicyChoice {
    const MargayPolicy *policy; /* The start of a MargayMechanism or a MargayScheduler. */
    const int64_t *parameters;
    const char *text; /* The name, and every parameter that was given. */
} PolicyChoice;

/* Reads NAME[:KEY=VALUE]... for MARGAY_MECHANISMS or MARGAY_SCHEDULERS. Those of `overrides` that
 * are NAME.KEY win over it. */
PolicyChoice policy_choose(Arena *arena, MargayKind kind, const char *text,
                           const Assignment *overrides, size_t override_count);

/* The parameter that NAME.KEY means, whether or not its policy is in use, or NULL. */
const MargayParameter *policy_parameter_find(const char *key);
void policy_parameters_suggest(Arena *arena, Suggestion *suggestion);

/* Returns a boolean or an integer. `what` starts a failure. */
MargayValue policy_parameter_read(Trap *trap, const MargayParameter *parameter, const char *what,
                                  const char *text);

/* Shows each policy of a kind, and after it its parameters. */
void policies_list(Arena *arena, MargayKind kind, MargayEntryVisitor *visit, void *user);

#endif
