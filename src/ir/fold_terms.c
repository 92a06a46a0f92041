// A sum seen as a short list of terms, in which like terms meet: x + y + x * 4 is 5 x + 1 y.
#include "ir/fold.h"

static void remove_term(Sum *sum, unsigned index) {
    sum->count--;
    for (unsigned i = index; i < sum->count; i++)
        sum->terms[i] = sum->terms[i + 1];
}

// A new term goes in at `index`. There must be room.
static void add_at(const IrFunc *f, Sum *sum, unsigned index, IrRef ref, uint64_t factor) {
    uint64_t c = 0, mask = bits_mask(sum->size);
    if (fold_constant(f, ref, &c)) {
        sum->constant = (sum->constant + c * factor) & mask;
        return;
    }
    if (fold_match(f, ref, IR_MUL, &ref, &c))
        factor *= c;
    for (unsigned i = 0; i < sum->count; i++) {
        Term *term = &sum->terms[i];
        if (term->ref != ref)
            continue;
        sum->merged = true;
        term->factor = (term->factor + factor) & mask;
        if (!term->factor)
            remove_term(sum, i);
        return;
    }
    if (!(factor & mask))
        return;
    unsigned at = sum->count++;
    for (; at > index; at--)
        sum->terms[at] = sum->terms[at - 1];
    sum->terms[at] = (Term){ref, factor & mask};
}

bool sum_add(const IrFunc *f, Sum *sum, IrRef ref, uint64_t factor) {
    if (sum->count == SUM_TERMS)
        return false;
    add_at(f, sum, sum->count, ref, factor);
    return true;
}

// The newest goes first: it may hold an older one, which then meets its like while still whole.
bool sum_open(const IrFunc *f, Sum *sum) {
    Term newest = {0};
    unsigned index = 0;
    for (unsigned i = 0; i < sum->count; i++) {
        Term term = sum->terms[i];
        IrOp op = ir_op(f, term.ref);
        if ((op == IR_ADD || op == IR_SUB || op == IR_NEG) && term.ref > newest.ref &&
            (term.factor == 1 || term.factor == bits_mask(sum->size))) {
            newest = term;
            index = i;
        }
    }
    if (!newest.ref || sum->count == SUM_TERMS)
        return false;
    const IrNode *node = &f->nodes[newest.ref];
    remove_term(sum, index);
    if (node->op != IR_NEG)
        add_at(f, sum, index, node->b, node->op == IR_ADD ? newest.factor : -newest.factor);
    add_at(f, sum, index, node->a, node->op == IR_NEG ? -newest.factor : newest.factor);
    return true;
}

Sum sum_of(const IrFunc *f, IrRef ref) {
    Sum sum = {.size = ir_size(f, ref)};
    sum_add(f, &sum, ref, 1);
    for (unsigned i = 0; i < 2 * SUM_TERMS && sum_open(f, &sum);)
        i++;
    return sum;
}

IrRef sum_build(IrFunc *f, const Sum *sum) {
    IrRef total = ir_const(f, sum->size, 0);
    for (unsigned i = 0; i < sum->count; i++) {
        IrRef term = ir_binary_const(f, IR_MUL, sum->terms[i].ref, sum->terms[i].factor);
        total = ir_binary(f, IR_ADD, total, term);
    }
    return ir_binary_const(f, IR_ADD, total, sum->constant);
}
