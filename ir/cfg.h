/* The control-flow graph of a function. Node i is block i; the last node is the virtual exit, which
 * every `ret`, `exit` and `trap` leads to, guarded or not. */
#ifndef MARGAY_IR_CFG_H
#define MARGAY_IR_CFG_H

#include "ir/module.h"

#define NO_NODE UINT32_MAX

typedef ARRAY(uint32_t) Nodes;

typedef struct Cfg {
    const Function *function;
    uint32_t node_count, exit;
    Nodes *successors, *predecessors; /* Without repeats. */
} Cfg;

/* Also sets each block's index. */
Cfg *cfg_build(Arena *arena, const Function *function);

#endif
