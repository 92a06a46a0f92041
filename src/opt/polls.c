// Finds the loads that wait for a signal handler or another thread. A compiler would read such a
// place only once, unless it is told that memory may change.
#include "opt/opt.h"

enum { DEEPEST = 4 };

typedef struct {
    IrFunc *f;
    uint32_t header;
    uint32_t *block_loops, *node_loops; // the header of the last loop that held each
    Indices blocks;
    IrRefs stores;
} Loop;

// Fails at a call that may write, across which no compiler keeps a value.
static bool gather(Loop *loop) {
    const IrFunc *f = loop->f;
    loop->blocks.count = loop->stores.count = 0;
    loop->block_loops[loop->header] = loop->header;
    VEC_PUSH(f->arena, loop->blocks, loop->header);
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        const IrBlock *block = &f->blocks.at[loop->blocks.at[i]];
        VEC_EACH (ref, block->phis)
            loop->node_loops[*ref] = loop->header;
        VEC_EACH (ref, block->pinned) {
            loop->node_loops[*ref] = loop->header;
            if (ir_op(f, *ref) == IR_CALL && ir_properties(f, &f->nodes[*ref]) & IR_WRITES)
                return false;
            if (ir_op(f, *ref) == IR_STORE)
                VEC_PUSH(f->arena, loop->stores, *ref);
        }
        VEC_EACH (from, block->predecessors) {
            if (*from >= loop->header && loop->block_loops[*from] != loop->header) {
                loop->block_loops[*from] = loop->header;
                VEC_PUSH(f->arena, loop->blocks, *from);
            }
        }
    }
    return true;
}

static bool may_be_stored(const Loop *loop, IrRef load) {
    const IrFunc *f = loop->f;
    IrPlace place = ir_place(f, f->nodes[load].a);
    VEC_EACH (store, loop->stores) {
        IrPlace to = ir_place(f, f->nodes[*store].a);
        bool related = to.space == place.space && to.base == place.base;
        if (related ? to.offset == place.offset : place.space != IR_ADDR)
            return true;
    }
    return false;
}

// Whether nothing in the loop changes the value. If `marks`, its loads there become polls.
static bool is_steady(const Loop *loop, IrRef ref, bool marks, unsigned depth) {
    IrNode *node = &loop->f->nodes[ref];
    bool inside = loop->node_loops[ref] == loop->header;
    if (!inside && (node->op == IR_PHI || ir_properties(loop->f, node) & IR_PINNED))
        return true;
    if (depth > DEEPEST || (inside && (node->op != IR_LOAD || may_be_stored(loop, ref))))
        return false;
    if (inside && marks)
        node->aux = LOAD_POLLS;
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
        if (!is_steady(loop, node->in[i], marks, depth + 1))
            return false;
    return true;
}

static void mark_test(const Loop *loop, IrRef test, unsigned depth) {
    const IrNode *node = &loop->f->nodes[test];
    if (is_steady(loop, test, false, 0)) {
        is_steady(loop, test, true, 0);
    } else if ((node->op == IR_AND || node->op == IR_OR) && depth < DEEPEST) {
        mark_test(loop, node->a, depth + 1);
        mark_test(loop, node->b, depth + 1);
    }
}

void opt_mark_polls(IrFunc *f) {
    Loop loop = {.f = f,
                 .block_loops = ARENA_NEW(f->arena, uint32_t, f->blocks.count),
                 .node_loops = ARENA_NEW(f->arena, uint32_t, f->count)};
    for (loop.header = 1; loop.header < f->blocks.count; loop.header++) {
        bool loops = false;
        VEC_EACH (from, f->blocks.at[loop.header].predecessors)
            loops |= *from >= loop.header;
        if (!loops || !gather(&loop))
            continue;
        VEC_EACH (index, loop.blocks) {
            const IrBlock *block = &f->blocks.at[*index];
            VEC_EACH (to, block->successors)
                if (loop.block_loops[*to] != loop.header && ir_op(f, block->exit) == IR_BRANCH)
                    mark_test(&loop, f->nodes[block->exit].a, 0);
        }
    }
}
