// What the layouts of a va_list share.
#pragma once

#include "ir/graph.h"

// Of the first `count` nodes, makes each address in the frame from `start` up one from `pointer`.
static inline void variadic_move_arguments(IrFunc *f, uint32_t count, int64_t start,
                                           IrRef pointer) {
    for (IrRef ref = 1; ref < count; ref++) {
        int64_t offset = (int64_t)f->nodes[ref].imm;
        if (ir_op(f, ref) == IR_FRAME && offset >= start)
            ir_replace(f, ref, ir_binary_const(f, IR_ADD, pointer, offset - start));
    }
}
