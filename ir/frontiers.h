/* Thread frontiers (Diamos et al., MICRO 2011). */
#ifndef MARGAY_IR_FRONTIERS_H
#define MARGAY_IR_FRONTIERS_H

#include "ir/cfg.h"

/* All blocks, best priority first: a topological order that keeps each loop's blocks together,
 * ahead of its exits, with ties in the file's order. Unreachable blocks come last. */
uint32_t *priority_order(Arena *arena, const Cfg *cfg);

#endif
