// A processor that steps a pointer before it uses it has loops start one element early.
//
//     p = a - 1; do { p++; *p = 0; } while (...)        p = a; do { *p = 0; p++; } while (...)
#include "opt/opt.h"

enum { LARGEST_STEP = 256 };

// What a phi starts as, if it has one start and only goes up by a constant from there; else 0.
static IrRef start_of(const IrFunc *f, IrRef phi) {
    if (ir_op(f, phi) != IR_PHI || f->nodes[phi].c != 2)
        return 0;
    bool first_repeats = f->blocks.at[f->nodes[phi].imm].predecessors.at[0] >= f->nodes[phi].imm;
    IrPlace next = ir_place(f, ir_list(f, phi)[!first_repeats]);
    IrRef start = ir_list(f, phi)[first_repeats];
    bool is_outer = ir_op(f, start) != IR_PHI || f->nodes[start].imm < f->nodes[phi].imm;
    return next.base == phi && next.offset > 0 && is_outer ? start : 0;
}

// Nothing shows where the object at a place begins, so any may be early. An outer loop's pointer to
// each row is as early as its own start.
static bool starts_early(const IrFunc *f, IrRef start, int64_t step) {
    while (start_of(f, start))
        start = start_of(f, start);
    const IrNode *node = &f->nodes[start];
    IrOp base = node->op == IR_ADD ? ir_op(f, node->a) : node->op;
    return base == IR_FRAME || base == IR_ADDR || ir_place(f, start).offset == -step;
}

// The phi's step, if it only goes up by one constant from early starts; else 0.
static int64_t early_step(const IrFunc *f, IrRef phi, const bool *accessed) {
    const Indices *predecessors = &f->blocks.at[f->nodes[phi].imm].predecessors;
    IrRef next = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        IrRef input = ir_list(f, phi)[i];
        if (predecessors->at[i] >= f->nodes[phi].imm && next && next != input)
            return 0;
        next = predecessors->at[i] >= f->nodes[phi].imm ? input : next;
    }
    IrPlace place = ir_place(f, next);
    if (place.base != phi || place.offset <= 0 || place.offset > LARGEST_STEP || accessed[phi] ||
        !accessed[next])
        return 0;
    for (uint32_t i = 0; i < predecessors->count; i++)
        if (ir_list(f, phi)[i] != next && !starts_early(f, ir_list(f, phi)[i], place.offset))
            return 0;
    return place.offset;
}

static void move_ahead(IrFunc *f, IrRef phi, int64_t step) {
    uint32_t header = f->nodes[phi].imm;
    f->site = f->sites[phi];
    IrRef ahead = ir_phi(f, header, ir_size(f, phi));
    for (uint32_t i = 0; i < f->nodes[phi].c; i++) {
        IrRef input = ir_binary_const(f, IR_ADD, ir_list(f, phi)[i], step);
        ir_list(f, ahead)[i] = input;
    }
    ir_replace(f, phi, ir_binary_const(f, IR_SUB, ahead, step));
}

IrFunc *opt_move_ahead(IrFunc *f) {
    bool *accessed = ARENA_NEW(f->arena, bool, f->count);
    IrRefs phis = {0};
    Indices steps = {0};
    for (IrRef ref = 1; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_LOAD || ir_op(f, ref) == IR_STORE)
            accessed[f->nodes[ref].a] = true;
    VEC_EACH (block, f->blocks)
        VEC_EACH (phi, block->phis) {
            int64_t step = ir_op(f, *phi) == IR_PHI ? early_step(f, *phi, accessed) : 0;
            for (IrRef ref = *phi; step && !accessed[ref] && (ref == *phi || start_of(f, ref));
                 ref = start_of(f, ref)) {
                accessed[ref] = true; // so that it moves once
                VEC_PUSH(f->arena, phis, ref);
                VEC_PUSH(f->arena, steps, step);
            }
        }
    for (uint32_t i = 0; i < phis.count; i++)
        move_ahead(f, phis.at[i], steps.at[i]);
    return phis.count ? opt_simplify(f, OPT_KEEP_UNDEFINED) : f;
}
