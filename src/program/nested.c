// GNU C's nested functions are given their parent's frame in a register that plain C can't name.
#include "program/analysis.h"

static Span no_span(const void *context, const IrFunc *f, IrRef call, uint32_t argument,
                    Span result) {
    (void)context, (void)f, (void)call, (void)argument, (void)result;
    return (Span){0};
}

// Whether it is only merged with other values or read in part, as a scratch register is that some
// paths leave unset.
static bool is_only_merged(const IrFunc *f, IrRef chain) {
    for (IrRef ref = chain + 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_PHI || node->op == IR_SELECT || node->op == IR_EXTRACT)
            continue;
        for (uint32_t i = node->op == IR_INSERT; i < ir_operand_count(node); i++)
            if (ir_operand(f, node, i) == chain)
                return false;
    }
    return true;
}

IrFunc *analysis_drop_chain(const Analysis *analysis, IrFunc *f) {
    for (IrRef ref = 1; analysis->convention->static_chain != ARCH_NO_REGISTER && ref < f->count;
         ref++) {
        if (ir_op(f, ref) != IR_PARAM || f->nodes[ref].aux != analysis->convention->static_chain)
            continue;
        Slots slots = slots_find(f);
        if (!is_only_merged(f, ref) &&
            spans_find(f, &(Frame){.call_span = no_span}, &slots)[ref].sizes)
            return NULL;
        ir_replace(f, ref, ir_undef(f, ir_size(f, ref)));
        return opt_simplify(f, OPT_KEEP_UNDEFINED);
    }
    return f;
}
