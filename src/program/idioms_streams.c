// glibc's headers expand putc_unlocked and getc_unlocked in line:
//
//     stream->next < stream->end ? *stream->next++ = c : __overflow(stream, c)
//
// Only they call __overflow and __uflow. What follows the call assumes nothing of the stream, so it
// serves for the quick way too, and the call comes to stand for the whole.
#include "program/idioms.h"

enum { NEXT_TO_READ = 1, NEXT_TO_WRITE = 5 }; // words of a FILE

// The block's effect of this number, from 0; or 0.
static IrRef effect_in(const IrFunc *f, const IrBlock *block, unsigned number) {
    VEC_EACH (ref, block->pinned)
        if (ir_properties(f, &f->nodes[*ref]) & IR_WRITES && !number--)
            return *ref;
    return 0;
}

static bool is_field(const IrFunc *f, IrRef address, IrRef stream, int64_t offset) {
    IrPlace place = ir_place(f, address);
    return place.base == stream && place.offset == offset;
}

static bool loads_field(const IrFunc *f, IrRef ref, IrRef stream, int64_t offset) {
    return ir_op(f, ref) == IR_LOAD && ir_size(f, ref) == f->pointer_size &&
           is_field(f, f->nodes[ref].a, stream, offset);
}

static bool fold_buffering(Body *body, IrFunc *f, const IrBlock *head) {
    IrNode test = ir_node(f, f->nodes[head->exit].a);
    if ((test.op != IR_ULT && test.op != IR_ULE) || ir_op(f, test.a) != IR_LOAD ||
        ir_op(f, test.b) != IR_LOAD)
        return false;
    bool full = test.op == IR_ULE;
    const IrBlock *quick = &f->blocks.at[head->successors.at[full]];
    const IrBlock *slow = &f->blocks.at[head->successors.at[!full]];
    IrRef call = effect_in(f, slow, 0), next = test.in[full], end = test.in[!full];
    const char *name = idioms_callee(body, &f->nodes[call]);
    bool writes = strcmp(name, "__overflow") == 0;
    if (!writes && strcmp(name, "__uflow") != 0)
        return false;
    IrRef stream = ir_list(f, call)[0];
    int64_t field = (int64_t)f->pointer_size * (writes ? NEXT_TO_WRITE : NEXT_TO_READ);
    IrNode step = ir_node(f, effect_in(f, quick, 0)), put = ir_node(f, effect_in(f, quick, 1));
    if (!loads_field(f, next, stream, field) ||
        !loads_field(f, end, stream, field + f->pointer_size) || step.op != IR_STORE ||
        !is_field(f, step.a, stream, field) || !is_field(f, step.b, next, 1))
        return false;
    if (writes && (put.op != IR_STORE || put.a != next || ir_size(f, put.b) != 1 ||
                   ir_resize(f, put.b, 4) != ir_list(f, call)[1]))
        return false;
    body->sites.at[f->nodes[call].imm].tries_buffer = true;
    IrRef always = ir_const(f, 1, full);
    f->nodes[head->exit].a = always;
    return true;
}

IrFunc *idioms_streams(Body *body, IrFunc *f) {
    // The quick way of one call may lead into the middle of the next.
    enum { MOST_ROUNDS = 8 };
    bool changed = true;
    for (unsigned round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = false;
        VEC_EACH (block, f->blocks)
            changed |= ir_op(f, block->exit) == IR_BRANCH && fold_buffering(body, f, block);
        f = changed ? opt_simplify(f, OPT_USE_UNDEFINED) : f;
    }
    return f;
}
