#include "program/discover/shape.h"

enum { MAX_TERMS = 2, MAX_DEPTH = 8 };

// constant + the sum of scale * term
typedef struct {
    uint64_t constant;
    bool has_address;
    unsigned count; // may be above MAX_TERMS
    IrRef terms[MAX_TERMS];
    uint64_t scales[MAX_TERMS];
} Sum;

static void add_to_sum(const IrFunc *f, Sum *sum, IrRef ref, uint64_t scale, unsigned depth) {
    IrNode node = ir_node(f, ref);
    IrOp op = depth < MAX_DEPTH ? node.op : IR_NONE;
    if (op == IR_CONST || op == IR_ADDR) {
        sum->constant += scale * node.imm;
        sum->has_address |= op == IR_ADDR;
    } else if (op == IR_ADD || op == IR_SUB) {
        add_to_sum(f, sum, node.a, scale, depth + 1);
        add_to_sum(f, sum, node.b, op == IR_ADD ? scale : -scale, depth + 1);
    } else if ((op == IR_MUL || op == IR_SHL) && ir_op(f, node.b) == IR_CONST) {
        uint64_t by = ir_node(f, node.b).imm;
        // What is scaled is one term, even if it is itself a sum.
        bool is_sum = ir_op(f, node.a) == IR_ADD || ir_op(f, node.a) == IR_SUB;
        add_to_sum(f, sum, node.a, op == IR_MUL ? scale * by : scale << by % 64,
                   is_sum ? MAX_DEPTH : depth + 1);
    } else if (sum->count++ < MAX_TERMS) {
        sum->terms[sum->count - 1] = ref;
        sum->scales[sum->count - 1] = scale;
    }
}

static Sum sum_of(const IrFunc *f, IrRef ref) {
    Sum sum = {0};
    add_to_sum(f, &sum, ref, 1, 0);
    return sum;
}

static IrRef unextended(const IrFunc *f, IrRef ref) {
    while (ir_op(f, ref) == IR_ZEXT || ir_op(f, ref) == IR_SEXT)
        ref = ir_node(f, ref).a;
    return ref;
}

// A value that is the low `bits` of `whole`.
typedef struct {
    IrRef whole;
    unsigned bits;
} LowPart;

static LowPart low_part(const IrFunc *f, IrRef ref) {
    for (LowPart part = {ref, 64};; part.whole = ir_node(f, part.whole).a) {
        IrNode node = ir_node(f, part.whole);
        uint64_t mask =
            node.op == IR_AND && ir_op(f, node.b) == IR_CONST ? ir_node(f, node.b).imm : 0;
        part.bits = MIN(part.bits, node.size * 8U);
        if (mask && !(mask & (mask + 1)))
            part.bits = MIN(part.bits, g_bit_storage(mask));
        else if (node.op != IR_ZEXT && node.op != IR_SEXT && (node.op != IR_EXTRACT || node.aux))
            return part;
    }
}

// How many values the index can have, by the checks that were passed.
static uint64_t checked_bound(const Values *v, IrRef index) {
    const IrFunc *f = v->lifter.f;
    uint64_t bound = MAX_ENTRIES;
    LowPart used = low_part(f, index);
    VEC_EACH (fact, v->facts) {
        IrNode check = ir_node(f, *fact);
        if ((check.op != IR_ULE && check.op != IR_ULT) || ir_op(f, check.b) != IR_CONST)
            continue;
        LowPart checked = low_part(f, check.a);
        uint64_t limit = ir_node(f, check.b).imm;
        if (checked.whole == used.whole && checked.bits >= MIN(used.bits, 32) && limit < bound)
            bound = limit + (check.op == IR_ULE);
    }
    return bound;
}

// The distance between the values that a term of the sum can have.
static uint64_t stride(const IrFunc *f, const Sum *sum, unsigned term) {
    uint64_t ones = ir_maybe_ones(f, sum->terms[term]);
    return sum->scales[term] * (ones & -ones);
}

Shape shape_find(Values *v) {
    const IrFunc *f = v->lifter.f;
    Shape shape = {0};
    if (!v->lifter.operand)
        return shape;
    Sum target = sum_of(f, v->lifter.operand);
    for (unsigned i = 0; i < MIN(target.count, MAX_TERMS) && !shape.is_indexed; i++) {
        IrNode load = ir_node(f, unextended(f, target.terms[i]));
        if (load.op != IR_LOAD)
            continue;
        Sum place = sum_of(f, load.a);
        for (unsigned j = 0; j < MIN(place.count, MAX_TERMS); j++)
            shape.is_indexed |= stride(f, &place, j) >= load.size;
        shape.is_relative = shape.is_indexed && load.size < f->pointer_size &&
                            (target.count > 1 || target.has_address);
        if (!shape.is_indexed || target.count != 1 || place.count != 1 || !place.has_address)
            continue;
        shape.address = place.constant;
        shape.size = load.size;
        shape.base = target.constant;
        shape.scale = target.scales[0];
        shape.is_signed = ir_op(f, target.terms[0]) == IR_SEXT;
        shape.is_relative = target.has_address;
        uint64_t most = MIN(ir_maybe_ones(f, place.terms[0]), (uint64_t)MAX_ENTRIES * load.size);
        shape.bound = MIN(most * place.scales[0] / load.size + 1, MAX_ENTRIES);
        uint64_t checked =
            place.scales[0] == load.size ? checked_bound(v, place.terms[0]) : MAX_ENTRIES;
        shape.is_checked = checked < MAX_ENTRIES;
        shape.bound = MIN(shape.bound, checked);
    }
    return shape;
}
