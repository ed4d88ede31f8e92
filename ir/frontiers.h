/* Thread frontiers (Diamos et al., MICRO 2011). */
#ifndef MARGAY_IR_FRONTIERS_H
#define MARGAY_IR_FRONTIERS_H

#include "base/bitset.h"
#include "ir/cfg.h"

/* All blocks, best priority first: a topological order that keeps each loop's blocks together,
 * ahead of its exits, with ties in the file's order. Unreachable blocks come last. */
uint32_t *priority_order(Arena *arena, const Cfg *cfg);

/* By node: its place among the first `count` nodes of `order`, or NO_NODE. */
uint32_t *ranks_in(Arena *arena, const Cfg *cfg, const uint32_t *order, uint32_t count);

/* By block: the blocks at whose start other threads of the warp may wait while it runs, when the
 * best block in `order` that holds a thread always runs next. */
Bitset *thread_frontiers(Arena *arena, const Cfg *cfg, const uint32_t *order);

#endif
