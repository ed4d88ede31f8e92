/* Takes the barriers out of a kernel's body, for a dispatcher to run. Those that threads can meet
 * at share one instruction, and pass it their operands in registers. */
#ifndef MARGAY_TRANSFORMS_BARRIERS_H
#define MARGAY_TRANSFORMS_BARRIERS_H

#include "ir/module.h"

typedef struct SharedBarrier {
    Instruction instruction;
    bool is_counted; /* Otherwise it waits for the whole block. */
    ARRAY(Block *)
    resumed; /* For each barrier that it replaces, the block that threads enter after it. */
} SharedBarrier;

typedef ARRAY(SharedBarrier) SharedBarriers;

/* The kernel is wrong until each edge into a `resumed` block runs the barrier. */
SharedBarriers extract_barriers(Arena *scratch, Module *module, Function *kernel);

#endif
