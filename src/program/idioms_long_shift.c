// Arm shifts a pair of registers with no branch, as a count of 32 or more gives 0 there.
//
//     high << n | low << (n - 32) | low >> (32 - n)        the upper half of whole << n
//
// Compilers choose among these terms in several ways, so a guess is checked by trying every count.
#include "ir/pairs.h"
#include "program/idioms.h"

enum { HALF = 4, MOST_DEPTH = 10, MOST_TERMS = 4 };
enum { REACH = 96 }; // nodes, from one half to the other

typedef struct {
    IrFunc *f;
    IrNode terms[MOST_TERMS];
    unsigned count;
    IrOp op;
    IrRef amount;
    IrRef inputs[3]; // low, high, and what the amount is computed from
    Uint128 values[3];
} Shifting;

// Gathers the shifts by a variable that `ref` chooses among and joins.
static bool gather(Shifting *s, IrRef ref, unsigned depth) {
    IrNode node = ir_node(s->f, ref);
    if (node.op == IR_OR || node.op == IR_SELECT)
        return depth && gather(s, node.in[node.op == IR_SELECT ? 2 : 0], depth - 1) &&
               gather(s, node.b, depth - 1);
    if (node.op < IR_SHL || node.op > IR_ASHR || ir_op(s->f, node.b) == IR_CONST)
        return node.op == IR_CONST || node.op == IR_ASHR;
    for (unsigned i = 0; i < s->count; i++)
        if (memcmp(&s->terms[i], &node, sizeof node) == 0)
            return true;
    s->terms[s->count % MOST_TERMS] = node;
    return ++s->count < MOST_TERMS;
}

static IrRef variable_in(const IrFunc *f, IrRef ref) {
    for (;;) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_SUB && ir_op(f, node->a) == IR_CONST)
            ref = node->b;
        else if (node->op == IR_NEG || (node->op == IR_EXTRACT && !node->aux) ||
                 (node->op == IR_ADD && ir_op(f, node->b) == IR_CONST))
            ref = node->a;
        else
            return ref;
    }
}

static bool evaluate(const Shifting *s, IrRef ref, unsigned depth, Uint128 *out) {
    const IrNode *node = &s->f->nodes[ref];
    Uint128 in[3] = {0};
    *out = node->imm;
    for (unsigned i = 0; i < 3; i++)
        if (ref == s->inputs[i]) {
            *out = s->values[i] & bits_mask(node->size);
            return true;
        }
    if (node->op < IR_ADD || node->op > IR_SLE || !depth)
        return node->op == IR_CONST;
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
        if (!evaluate(s, node->in[i], depth - 1, &in[i]))
            return false;
    return ir_evaluate(s->f, node, in, out);
}

// Whether `ref` is that half of the shift for every count that C allows.
static bool is_half(Shifting *s, IrRef ref, unsigned offset) {
    static const uint64_t wholes[] = {0x9e3779b97f4a7c15, ~0x9e3779b97f4a7c15};
    unsigned tried = 0;
    for (int i = -256; i < 256; i++) {
        uint64_t whole = wholes[i & 1];
        Uint128 count = 0, half = 0;
        memcpy(s->values, (Uint128[]){whole, whole >> 32, (uint64_t)(i >> 1)}, sizeof s->values);
        if (!evaluate(s, s->amount, MOST_DEPTH, &count))
            return false;
        if (count >= 64)
            continue;
        uint64_t shifted = s->op == IR_SHL    ? whole << count
                           : s->op == IR_LSHR ? whole >> count
                                              : (uint64_t)((int64_t)whole >> count);
        if (!evaluate(s, ref, MOST_DEPTH, &half) || half != (uint32_t)(shifted >> offset * 8))
            return false;
        tried++;
    }
    return tried == 128;
}

// Of the three terms, one is of the half's own old value, and has the true count.
static bool guess(Shifting *s) {
    for (unsigned i = 0; i < 3; i++) {
        IrNode own = s->terms[i], one = s->terms[(i + 1) % 3], other = s->terms[(i + 2) % 3];
        if (one.a != other.a || own.a == one.a)
            continue;
        bool left = own.op == IR_SHL;
        s->op = one.op == IR_ASHR || other.op == IR_ASHR ? IR_ASHR : own.op;
        s->amount = own.b;
        s->inputs[0] = left ? one.a : own.a;
        s->inputs[1] = left ? own.a : one.a;
        s->inputs[2] = variable_in(s->f, own.b);
        return true;
    }
    return false;
}

// The other half may be used where only its own source is at hand, so joining them is left to
// pairs.
static void replace_halves(Shifting *s, IrRef ref, uint32_t count) {
    IrFunc *f = s->f;
    unsigned offset = s->op == IR_SHL ? HALF : 0;
    f->site = f->sites[ref];
    IrRef whole = ir_binary(f, s->op, ir_concat(f, s->inputs[1], s->inputs[0]), s->amount);
    IrRef alone = pair_shifted_alone(f, s->op, s->inputs[!offset], s->amount);
    for (IrRef other = MIN(count - 1, ref + REACH); other > ref - MIN(ref, REACH); other--)
        if (ir_op(f, other) == IR_SELECT && ir_size(f, other) == HALF &&
            is_half(s, other, HALF - offset))
            ir_replace(f, other, alone);
    ir_replace(f, ref, ir_extract(f, whole, offset, HALF));
}

IrFunc *idioms_long_shift(IrFunc *f) {

    bool changed = false;
    uint32_t count = f->count;
    for (IrRef ref = count - 1; f->image->mode_bit && ref; ref--) {
        Shifting s = {.f = f};
        if (ir_size(f, ref) != HALF || !gather(&s, ref, MOST_DEPTH / 2) || s.count != 3 ||
            !guess(&s) || !is_half(&s, ref, s.op == IR_SHL ? HALF : 0))
            continue;
        replace_halves(&s, ref, count);
        changed = true;
    }
    return changed ? opt_simplify(f, OPT_USE_UNDEFINED) : f;
}
