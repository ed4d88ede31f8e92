/* Reads a machine, built in or from a file, and checks that its values fit together. */
#ifndef MARGAY_SIM_CONFIG_MACHINE_FILE_H
#define MARGAY_SIM_CONFIG_MACHINE_FILE_H

#include "sim/config/machine.h"
#include "sim/config/scalar.h"

/* `overrides` replace the file's values; those whose keys are not a machine's are passed over. */
Machine machine_load(Arena *arena, const char *name_or_path, const Assignment *overrides,
                     size_t override_count);

/* Shows each built-in machine, and after it its parameters. */
void machines_list(Arena *arena, MargayEntryVisitor *visit, void *user);

#endif
