/* The pass manager. */
#ifndef MARGAY_TRANSFORMS_PASSES_H
#define MARGAY_TRANSFORMS_PASSES_H

#include "ir/module.h"

enum { MOST_SUBKERNEL_INSTRUCTIONS = 1000000000 };
#define PRESET_SUBKERNEL_SIZE "70"

typedef struct PassOptions {
    uint32_t subkernel_size;
} PassOptions;

typedef struct Pass {
    const char *name;
    const char *summary;
    /* `scratch` is released afterwards; what stays in the module comes from the module's arena. */
    void (*run)(Module *module, const PassOptions *options, Arena *scratch);
} Pass;

extern const Pass SUBKERNEL_FORMATION, MIMD_THREADING;

typedef ARRAY(const Pass *) Pipeline;

/* Every pass in turn, then NULL. */
const Pass *pass_at(size_t index);

/* Reads `none` or names joined by any of `separators`. An unknown name is a fail(). */
Pipeline pipeline_parse(Arena *arena, const char *text, const char *separators);

/* Runs the passes in order, and verifies the module after each. */
void pipeline_run(const Pipeline *pipeline, Module *module, const PassOptions *options);

#endif
