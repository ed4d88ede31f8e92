/* Which registers hold a value that may still be read. A guarded write does not end a life, and a
 * device function's `ret` reads its result registers. */
#ifndef MARGAY_IR_LIVENESS_H
#define MARGAY_IR_LIVENESS_H

#include "base/bitset.h"
#include "ir/cfg.h"

typedef struct Liveness {
    Bitset *in, *out; /* By node. */
} Liveness;

Liveness liveness_compute(Arena *arena, const Cfg *cfg);

/* Turns the set that is live after an instruction into the set that is live before it. */
void liveness_step_back(const Function *function, const Instruction *instruction, Bitset live);

/* The most 32-bit words that are live at once, without predicates. */
uint32_t register_pressure(Arena *arena, const Cfg *cfg, const Liveness *liveness);

#endif
