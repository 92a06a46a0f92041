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

// Takes the one term that two sums share for the anchor.
static void assume_anchor(const Image *image, Sum *target, Sum *place) {
    if (target->count != 2 || place->count != 2 || target->has_address || place->has_address)
        return;
    for (unsigned i = 0; i < 4; i++) {
        unsigned own = i / 2, theirs = i % 2;
        if (target->terms[own] != place->terms[theirs] || target->scales[own] != 1 ||
            place->scales[theirs] != 1)
            continue;
        *target = (Sum){target->constant + image->anchor,
                        true,
                        1,
                        {target->terms[!own]},
                        {target->scales[!own]}};
        *place = (Sum){place->constant + image->anchor,
                       true,
                       1,
                       {place->terms[!theirs]},
                       {place->scales[!theirs]}};
        return;
    }
}

static void find_bound(const Values *v, const Sum *place, Shape *shape) {
    uint64_t most =
        MIN(ir_maybe_ones(v->lifter.f, place->terms[0]), (uint64_t)MAX_ENTRIES * shape->size);
    uint64_t checked =
        place->scales[0] == shape->size ? checked_bound(v, place->terms[0]) : MAX_ENTRIES;
    shape->is_checked = checked < MAX_ENTRIES;
    shape->bound = MIN(most * place->scales[0] / shape->size + 1, checked);
}

// A table of bytes in the code is the compiler's; one in the data is the program's own.
static void find_first_level(const Values *v, IrRef index, Shape *shape) {
    const IrFunc *f = v->lifter.f;
    IrNode load = ir_node(f, unextended(f, index));
    Sum place = load.op == IR_LOAD && load.size == 1 ? sum_of(f, load.a) : (Sum){0};
    uint64_t address = place.constant & bits_mask(f->pointer_size);
    const ImageSection *section = image_section(f->image, address);
    if (place.count != 1 || !place.has_address || !section || section->kind != SECTION_CODE)
        return;
    Shape first = *shape;
    first.cases = shape->address;
    first.case_size = shape->size;
    first.address = address;
    first.size = 1;
    find_bound(v, &place, &first);
    *shape = first;
}

static Shape find(Values *v, bool anchored) {
    const IrFunc *f = v->lifter.f;
    Shape shape = {0};
    if (!v->lifter.operand)
        return shape;
    IrNode jump = ir_node(f, v->lifter.operand);
    shape.mode =
        jump.op == IR_OR && ir_is_const(f, jump.b, f->image->mode_bit) ? f->image->mode_bit : 0;
    Sum target = sum_of(f, shape.mode ? jump.a : v->lifter.operand);
    for (unsigned i = 0; i < MIN(target.count, MAX_TERMS) && !shape.is_indexed; i++) {
        IrNode load = ir_node(f, unextended(f, target.terms[i]));
        if (load.op != IR_LOAD)
            continue;
        Sum place = sum_of(f, load.a);
        for (unsigned j = 0; j < MIN(place.count, MAX_TERMS); j++)
            shape.is_indexed |= stride(f, &place, j) >= load.size;
        if (shape.is_indexed && anchored)
            assume_anchor(f->image, &target, &place);
        shape.is_relative =
            shape.is_indexed && load.size <= 4 && (target.count > 1 || target.has_address);
        if (!shape.is_indexed || target.count != 1 || place.count != 1 || !place.has_address)
            continue;
        shape.address = place.constant & bits_mask(f->pointer_size);
        shape.size = load.size;
        shape.base = target.constant & bits_mask(f->pointer_size);
        shape.scale = target.scales[0];
        shape.is_signed = ir_op(f, target.terms[0]) == IR_SEXT;
        shape.is_relative = target.has_address;
        find_bound(v, &place, &shape);
        if (!shape.is_checked && place.scales[0] == load.size)
            find_first_level(v, place.terms[0], &shape);
    }
    return shape;
}

Shape shape_find(Values *v) {
    return find(v, false);
}

Shape shape_find_anchored(Values *v) {
    return find(v, true);
}

Shape shape_find_row(Values *v) {
    const IrFunc *f = v->lifter.f;
    Sum target = sum_of(f, v->lifter.operand);
    if (target.count != 1 || !target.has_address)
        return (Shape){0};
    uint64_t ones = ir_maybe_ones(f, target.terms[0]), step = ones & -ones;
    uint64_t checked = checked_bound(v, target.terms[0]);
    return (Shape){.base = target.constant & bits_mask(f->pointer_size),
                   .scale = bits_signed(target.scales[0] * step, f->pointer_size),
                   .bound = step ? MIN(ones, checked - 1) / step + 1 : 0,
                   .is_checked = checked < MAX_ENTRIES};
}

bool shape_target(const Image *image, const Shape *shape, uint64_t index, uint64_t *target) {
    uint64_t entry;
    unsigned size = shape->cases ? shape->case_size : shape->size;
    if (!image_read(image, shape->address + index * shape->size, shape->size, &entry) ||
        (shape->cases && !image_read(image, shape->cases + entry * size, size, &entry)))
        return false;
    entry = shape->is_signed ? (uint64_t)bits_signed(entry, size) : entry;
    *target = (shape->base + shape->scale * entry) & bits_mask(image->pointer_size);
    *target |= *target ? shape->mode : 0;
    return true;
}

uint64_t shape_cases_size(const Image *image, const Shape *shape, uint64_t count) {
    uint64_t most = 0, entry;
    for (uint64_t i = 0; i < count && image_read(image, shape->address + i, 1, &entry); i++)
        most = MAX(most, entry);
    return (most + 1) * shape->case_size;
}
