/* Dominator trees, as arrays from a node to its parent. */
#ifndef MARGAY_IR_DOMINATORS_H
#define MARGAY_IR_DOMINATORS_H

#include "ir/cfg.h"

/* NO_NODE for the entry and for unreachable nodes. */
uint32_t *immediate_dominators(Arena *arena, const Cfg *cfg);

/* NO_NODE for the exit alone: an endless loop is given an edge to the exit. */
uint32_t *immediate_post_dominators(Arena *arena, const Cfg *cfg);

#endif
