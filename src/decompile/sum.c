#include "decompile/sum.h"

enum { LARGEST_SCALE = 1 << 24 };

IrRef sum_remove(Sum *sum, unsigned index) {
    IrRef ref = sum->terms[index].ref;
    memmove(sum->terms + index, sum->terms + index + 1, (--sum->count - index) * sizeof(Term));
    return ref;
}

// Returns whether the term has been replaced by its parts.
static bool open_term(const IrFunc *f, Sum *sum, unsigned index) {
    Term *term = &sum->terms[index];
    IrNode node = ir_node(f, term->ref);
    bool by_constant = ir_ops[node.op].operands == 2 && ir_op(f, node.b) == IR_CONST;
    int64_t constant = by_constant ? bits_signed(f->nodes[node.b].imm, node.size) : 0;
    if (magnitude(term->scale) != 1)
        return false;
    if (node.op == IR_NEG) {
        term->scale = -term->scale;
    } else if (node.op == IR_MUL && constant && magnitude(constant) < LARGEST_SCALE) {
        term->scale *= constant;
    } else if (node.op == IR_ADD && by_constant) {
        sum->offset = (int64_t)((uint64_t)sum->offset + (uint64_t)constant * term->scale);
    } else if ((node.op == IR_ADD || node.op == IR_SUB) && sum->count < MOST_TERMS) {
        memmove(term + 1, term, (sum->count++ - index) * sizeof *term);
        term[1] = (Term){node.b, node.op == IR_SUB ? -term->scale : term->scale};
    } else {
        return false;
    }
    term->ref = node.a;
    return true;
}

Sum sum_split(const IrFunc *f, IrRef ref, Opaque *opaque, const void *context) {
    Sum sum = {.terms = {{ref, 1}}, .count = 1};
    for (unsigned i = 0; i < sum.count;)
        if ((opaque && opaque(context, sum.terms[i].ref)) || !open_term(f, &sum, i))
            i++;
    return sum;
}

uint64_t sum_stride(const Sum *sum) {
    uint64_t stride = 0;
    for (unsigned i = 0; i < sum->count; i++)
        stride = common_divisor(stride, magnitude(sum->terms[i].scale));
    return stride;
}
