// A compiler may spill a whole vector register for the sake of one float in it. The upper half is
// then wanted only if what loads it back is; otherwise the float would pass for a vector.
#include "program/analysis.h"

enum { HALF = 8, DEEPEST = 4 };

static bool is_from_upper(const Analysis *analysis, const IrFunc *f, IrRef ref, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    const RegisterList *floats = &analysis->convention->float_arguments;
    if (node->op == IR_PARAM || node->op == IR_RESULT)
        return node->aux && memchr(floats->at, node->aux - 1, floats->count);
    for (uint32_t i = 0; depth < DEEPEST && !(ir_properties(f, node) & IR_PINNED) &&
                         i < MIN(ir_operand_count(node), 3);
         i++)
        if (is_from_upper(analysis, f, ir_operand(f, node, i), depth + 1))
            return true;
    return false;
}

// An address that is taken there may be a vector's.
static bool is_pointed_to(const IrFunc *f, const IrRefs *pointers, uint64_t at) {
    VEC_EACH (pointer, *pointers)
        if (f->nodes[*pointer].imm == at - HALF)
            return true;
    return false;
}

void analysis_find_spills(const Analysis *analysis, Body *body, IrFunc *f, const IrRefs *pointers,
                          Arena *arena) {
    for (IrRef ref = 1; analysis->convention->passes_vectors && ref < f->count; ref++) {
        IrNode *store = &f->nodes[ref];
        if (store->op != IR_STORE || store->aux || ir_op(f, store->a) != IR_FRAME ||
            ir_size(f, store->b) != HALF || !is_from_upper(analysis, f, store->b, 0) ||
            is_pointed_to(f, pointers, f->nodes[store->a].imm))
            continue;
        for (IrRef load = 1; load < f->count; load++) {
            const IrNode *node = &f->nodes[load];
            if (node->op != IR_LOAD || ir_op(f, node->a) != IR_FRAME ||
                f->nodes[node->a].imm - f->nodes[store->a].imm >= HALF)
                continue;
            VEC_PUSH(arena, body->spills, (Spill){store->b, load});
            store->aux = STORE_SPILLS;
        }
    }
}
