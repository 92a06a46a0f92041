// Values that must stay whole vectors, as those that are passed and returned do. The IR builds them
// from lanes, and here those are put in the shortest form that C has.
//
//     {p[0], p[1], p[2], p[3]}                  *(int32x4 *)p
//     {a[0] + k, a[1] + k, a[2] + k, a[3] + k}  a + k
#include "decompile/lower.h"

enum { HALF = 8, VECTOR = 16, DEEPEST = 6 };

// Some bytes of a node, with zeros past its end. Node 0 is all zeros.
typedef struct {
    IrRef ref;
    unsigned offset;
} Lane;

typedef struct {
    Lane at[VECTOR];
    unsigned count, size; // the latter of each
} Lanes;

// On AArch64 a long double is as good as one.
static bool is_vector_variable(Lowering *l, IrRef ref) {
    const Type *type = lower_is_variable(l, ref) ? lower_variable(l, ref)->type : NULL;
    return type &&
           (type_is_vector(type) || (type->kind == TYPE_FLOAT && ir_size(l->f, ref) == VECTOR));
}

static const Type *any_vector(const Lowering *l, unsigned size) {
    return type_vector(l->types, lower_int(l, size / 2, true), size);
}

static bool lane_constant(const IrFunc *f, Lane lane, unsigned size, uint64_t *bits) {
    const IrNode *node = &f->nodes[lane.ref];
    *bits = node->op == IR_CONST ? node->imm >> lane.offset * 8 & bits_mask(size) : 0;
    return !lane.ref || node->op == IR_CONST || node->op == IR_UNDEF;
}

// Follows the lane into the pieces that are printed in place. Returns false if it is only part of
// something that can't be printed once for each lane.
static bool find_lane(Lowering *l, Lane *lane, unsigned size) {
    for (const IrFunc *f = l->f;;) {
        const IrNode *node = &f->nodes[lane->ref];
        IrOp op = lower_op(l, lane->ref);
        unsigned end = op == IR_INSERT ? node->aux + ir_size(f, node->b) : 0, at = lane->offset;
        if (at >= node->size) {
            *lane = (Lane){0};
            return true;
        }
        if (op == IR_EXTRACT && node->size >= size && node->aux % size == 0 &&
            is_vector_variable(l, node->a))
            *lane = (Lane){node->a, at + node->aux};
        else if (node->size <= size)
            return true;
        else if (op == IR_ZEXT || (op == IR_INSERT && (at >= end || at + size <= node->aux)))
            lane->ref = node->a;
        else if (op != IR_INSERT)
            return op == IR_CONST || op == IR_UNDEF || is_vector_variable(l, lane->ref);
        else if (at >= node->aux && node->aux % size == 0 &&
                 (at + size <= end ||
                  (node->size <= HALF && !(ir_maybe_ones(f, node->a) >> at * 8 & bits_mask(size)) &&
                   at == node->aux)))
            *lane = (Lane){node->b, at - node->aux};
        else
            return false;
    }
}

static bool find_lanes(Lowering *l, IrRef ref, unsigned size, Lanes *lanes) {
    *lanes = (Lanes){.count = ir_size(l->f, ref) / size, .size = size};
    for (unsigned i = 0; i < lanes->count; i++) {
        lanes->at[i] = (Lane){ref, i * size};
        if (!find_lane(l, &lanes->at[i], size))
            return false;
    }
    return lanes->count > 1;
}

// The operation of a lane that is just one node, printed in place; or IR_NONE.
static IrOp lane_op(const Lowering *l, const Lanes *lanes, unsigned index) {
    IrRef ref = lanes->at[index].ref;
    return ir_size(l->f, ref) == lanes->size ? lower_op(l, ref) : IR_NONE;
}

static bool is_one_variable(Lowering *l, const Lanes *lanes) {
    IrRef ref = lanes->at[0].ref;
    for (unsigned i = 0; i < lanes->count; i++)
        if (lanes->at[i].ref != ref || lanes->at[i].offset != i * lanes->size)
            return false;
    return ir_size(l->f, ref) == lanes->count * lanes->size && is_vector_variable(l, ref);
}

// In the frame or the image, each lane may be an object of its own.
static bool lies_after(const IrFunc *f, IrRef first, IrRef address, uint64_t distance) {
    IrPlace start = ir_place(f, first), place = ir_place(f, address);
    return start.space == IR_NONE && place.space == IR_NONE && place.base == start.base &&
           (uint64_t)place.offset - start.offset == distance;
}

static bool is_one_load(const Lowering *l, const Lanes *lanes) {
    const IrNode *nodes = l->f->nodes;
    for (unsigned i = 0; i < lanes->count; i++)
        if (lane_op(l, lanes, i) != IR_LOAD || nodes[lanes->at[i].ref].aux == LOAD_POLLS ||
            !lies_after(l->f, nodes[lanes->at[0].ref].a, nodes[lanes->at[i].ref].a,
                        (uint64_t)i * lanes->size))
            return false;
    return true;
}

static bool is_constant(const Lowering *l, const Lanes *lanes) {
    for (unsigned i = 0; i < lanes->count; i++)
        if (!lane_constant(l->f, lanes->at[i], lanes->size, &(uint64_t){0}))
            return false;
    return true;
}

static bool is_repeated(const Lanes *lanes) {
    for (unsigned i = 1; i < lanes->count; i++)
        if (memcmp(&lanes->at[i], lanes->at, sizeof(Lane)) != 0)
            return false;
    return true;
}

// The operator that does to vectors what the node does to a lane, or C_COMMA.
static CKind lanewise_operator(const IrFunc *f, const IrNode *node) {
    switch (node->op) {
    case IR_ADD:
    case IR_FADD: return C_ADD;
    case IR_SUB:
    case IR_FSUB: return C_SUBTRACT;
    case IR_MUL:
    case IR_FMUL: return C_MULTIPLY;
    case IR_FDIV: return C_DIVIDE;
    case IR_AND: return C_BIT_AND;
    case IR_OR: return C_BIT_OR;
    case IR_XOR: return C_BIT_XOR;
    case IR_LSHR:
    case IR_ASHR: return ir_op(f, node->b) == IR_CONST ? C_SHIFT_RIGHT : C_COMMA;
    default: return C_COMMA;
    }
}

// Whether two lanes of an operand come from the same kind of place.
static bool are_alike(const IrFunc *f, Lane a, Lane b) {
    return a.ref == b.ref || (ir_op(f, a.ref) == ir_op(f, b.ref) && ir_op(f, a.ref) != IR_PARAM &&
                              ir_size(f, a.ref) == ir_size(f, b.ref));
}

// Gives the operands, if every lane is the same operation.
static bool find_operands(Lowering *l, const Lanes *lanes, Lanes operands[2]) {
    const IrFunc *f = l->f;
    IrOp op = lane_op(l, lanes, 0);
    operands[0] = operands[1] = *lanes;
    for (unsigned i = 0; i < lanes->count; i++) {
        const IrNode *node = &f->nodes[lanes->at[i].ref];
        Lane a = {node->a, 0}, b = {node->b, 0};
        if (!op || lane_op(l, lanes, i) != op || lanewise_operator(f, node) == C_COMMA ||
            !find_lane(l, &a, lanes->size) || !find_lane(l, &b, lanes->size))
            return false;
        bool commutes = ir_ops[op].properties & IR_COMMUTES || op == IR_FADD || op == IR_FMUL;
        bool swaps = i && commutes && !are_alike(f, a, operands[0].at[0]);
        operands[swaps].at[i] = a;
        operands[!swaps].at[i] = b;
    }
    return true;
}

// Whether it can be printed with no list of lanes but those of constants.
static bool is_short(Lowering *l, const Lanes *lanes, unsigned depth) {
    Lanes operands[2];
    return is_one_variable(l, lanes) || is_one_load(l, lanes) || is_constant(l, lanes) ||
           is_repeated(lanes) ||
           (depth && find_operands(l, lanes, operands) && is_short(l, &operands[0], depth - 1) &&
            is_short(l, &operands[1], depth - 1));
}

// A vector type with lanes of this size, as near to `like` as that allows.
static const Type *with_lanes(const Lowering *l, const Type *like, unsigned size, bool is_float) {
    const Type *element = like->target;
    if (element->size == size && (element->kind == TYPE_FLOAT) == is_float)
        return like;
    bool is_signed = size > 1 && element->is_signed;
    return type_vector(l->types,
                       is_float ? type_float(l->types, size) : lower_int(l, size, is_signed),
                       like->size);
}

static const CExpr *subscript(Lowering *l, const CExpr *vector, unsigned index) {
    return c_binary(l->tree, C_INDEX, vector, value_constant(l, index, 4, true, C_ANY_BASE).expr);
}

static const CExpr *lane_as(Lowering *l, Lane lane, const Type *type) {
    const Type *element = type->target;
    unsigned size = element->size, own = ir_size(l->f, lane.ref);
    uint64_t bits;
    if (lane_constant(l->f, lane, size, &bits))
        return element->kind == TYPE_FLOAT
                   ? c_float(l->tree, element, bits)
                   : value_constant(l, bits, size, element->is_signed, C_ANY_BASE).expr;
    if (own == size)
        return lower_as(l, lane.ref, element);
    if (own < size)
        return value_as(l, value_of(lower_exact(l, lane.ref, false).expr, size, AS_EITHER),
                        element);
    Value whole = lower_value(l, lane.ref);
    const Type *view = type_is_vector(whole.expr->type) ? whole.expr->type : any_vector(l, own);
    view = with_lanes(l, view, size, element->kind == TYPE_FLOAT);
    return subscript(l, value_vector(l, whole, view), lane.offset / size);
}

static bool holds_floats(Lowering *l, const Lanes *lanes, const Type *wanted) {
    for (unsigned i = 0; i < lanes->count; i++) {
        IrRef ref = lanes->at[i].ref;
        if (ir_size(l->f, ref) == lanes->size && ir_op(l->f, ref) != IR_CONST)
            return lower_type(l, ref)->kind == TYPE_FLOAT;
    }
    return wanted->target->kind == TYPE_FLOAT && wanted->target->size == lanes->size;
}

static const CExpr *vector_of(Lowering *l, const Lanes *lanes, const Type *type);

static const CExpr *lanewise(Lowering *l, const Lanes *lanes, const Lanes operands[2],
                             const Type *type) {
    const IrNode *node = &l->f->nodes[lanes->at[0].ref];
    CKind kind = lanewise_operator(l->f, node);
    type = with_lanes(l, type, lanes->size, ir_ops[node->op].properties & IR_FLOATING);
    if (kind == C_SHIFT_RIGHT && type->target->is_signed != (node->op == IR_ASHR))
        type = type_vector(l->types, lower_int(l, lanes->size, node->op == IR_ASHR), type->size);
    const CExpr *sides[2];
    bool has_scalar = false;
    for (unsigned i = 2; i-- > 0;) {
        // C repeats a scalar, if its type shows that it fits in a lane.
        const Lanes *side = &operands[i];
        bool is_scalar = !has_scalar && is_repeated(side) && (i || kind != C_SHIFT_RIGHT);
        has_scalar |= is_scalar;
        sides[i] = is_scalar ? lane_as(l, side->at[0], type) : vector_of(l, side, type);
        if (is_scalar && (sides[i]->kind != C_INTEGER || c_integer_value(sides[i]) < 0))
            sides[i] = c_cast(l->tree, type->target, sides[i]);
    }
    return c_binary(l->tree, kind, sides[0], sides[1]);
}

static const CExpr *vector_of(Lowering *l, const Lanes *lanes, const Type *type) {
    Lanes operands[2];
    if (is_one_variable(l, lanes))
        return value_vector(l, lower_value(l, lanes->at[0].ref), type);
    if (is_one_load(l, lanes))
        return lower_whole(l, l->f->nodes[lanes->at[0].ref].a, type);
    if (!is_repeated(lanes) && find_operands(l, lanes, operands) && is_short(l, lanes, DEEPEST))
        return c_cast(l->tree, type, lanewise(l, lanes, operands, type));
    const Type *own = with_lanes(l, type, lanes->size, holds_floats(l, lanes, type));
    const CExpr *items[VECTOR];
    unsigned count = lanes->count;
    for (unsigned i = 0; i < count; i++)
        items[i] = lane_as(l, lanes->at[i], own);
    while (count > 1 && items[count - 1]->kind <= C_FLOAT && !items[count - 1]->value)
        count--;
    return c_cast(l->tree, type, c_compound(l->tree, own, items, count));
}

// The node from its lanes, or NULL if it is not built from any.
static const CExpr *built(Lowering *l, IrRef ref, const Type *type) {
    IrOp op = lower_op(l, ref);
    if (op != IR_INSERT && op != IR_ZEXT && op != IR_CONST && op != IR_UNDEF)
        return NULL;
    Lanes lanes;
    unsigned size = MIN(infer_built_lane(l->f, ref, &(IrRef){0}), type->target->size);
    for (; size <= HALF; size *= 2)
        if (find_lanes(l, ref, size, &lanes))
            return vector_of(l, &lanes, type);
    return NULL;
}

const CExpr *value_vector(Lowering *l, Value value, const Type *type) {
    const CExpr *expr = value.expr;
    if (!type_is_vector(expr->type)) {
        expr = value_bits(l, value).expr;
        if (expr->type->size != type->size)
            expr = c_cast(l->tree, lower_int(l, type->size, true), expr);
    }
    // A cast between vectors and integers of one size keeps the bits, so one will do.
    if (expr->kind == C_CAST && type_is_vector(expr->a->type))
        expr = expr->a;
    return c_cast(l->tree, type, expr);
}

const CExpr *lower_vector(Lowering *l, IrRef ref, const Type *type) {
    if (lower_op(l, ref) == IR_LOAD)
        return lower_load(l, ref, type);
    const CExpr *expr = built(l, ref, type);
    return expr ? expr : value_vector(l, lower_value(l, ref), type);
}

IrRef lower_halves_address(Lowering *l, IrRef ref) {
    Lanes lanes;
    bool is_loaded =
        ir_size(l->f, ref) == VECTOR && find_lanes(l, ref, HALF, &lanes) && is_one_load(l, &lanes);
    return is_loaded ? l->f->nodes[lanes.at[0].ref].a : 0;
}

const CExpr *lower_many_lanes(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    bool has_many = node->size == VECTOR ? lower_type(l, ref)->kind == TYPE_FLOAT
                                         : node->size % 4 == 0 && ir_size(l->f, node->b) <= 2 &&
                                               lower_op(l, node->a) == IR_INSERT;
    if (!l->convention->passes_vectors || !node->aux || !has_many ||
        ir_constant_value(l->f, ref, &(Uint128){0}))
        return NULL;
    const CExpr *expr = built(l, ref, any_vector(l, node->size));
    return expr && expr->kind == C_CAST && type_is_vector(expr->a->type) ? expr->a : expr;
}

const CExpr *lower_lane(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    unsigned whole = ir_size(l->f, node->a);
    if (whole % HALF || node->aux % node->size || !l->evidence->nodes[node->a])
        return NULL;
    const Type *type = lower_type(l, node->a);
    if (!type_is_vector(type)) {
        // What an instruction with no C meaning gives is a number until its lanes are taken.
        bool is_packed = ir_op(l->f, node->a) == IR_INTRINSIC && node->size <= 2 &&
                         class_root(l->evidence->nodes[node->a])->flags & CLASS_PACKED;
        if (!is_packed && (whole != VECTOR || type->kind != TYPE_FLOAT))
            return NULL;
        type = with_lanes(l, any_vector(l, whole), node->size, false);
    }
    const Type *element = type->target;
    bool is_float = lower_type(l, ref)->kind == TYPE_FLOAT;
    // The low bytes of a lane need no other view.
    if (element->size < node->size || node->aux % element->size ||
        (element->kind == TYPE_FLOAT ? element->size != node->size : is_float))
        type = with_lanes(l, type, node->size, is_float);
    return subscript(l, value_vector(l, lower_value(l, node->a), type),
                     node->aux / type->target->size);
}

const CExpr *lower_vector_store(Lowering *l, IrRef first, IrRef second) {
    const IrFunc *f = l->f;
    const IrNode *low = &f->nodes[first], *high = &f->nodes[second];
    if (low->op != IR_STORE || high->op != IR_STORE || lower_op(l, low->b) != IR_EXTRACT ||
        ir_size(f, low->b) != HALF || ir_size(f, high->b) != HALF ||
        !lies_after(f, low->a, high->a, HALF))
        return NULL;
    Lanes lanes = {{{low->b, 0}, {high->b, 0}}, 2, HALF};
    if (!find_lane(l, &lanes.at[0], HALF) || !find_lane(l, &lanes.at[1], HALF) ||
        !is_one_variable(l, &lanes))
        return NULL;
    const CExpr *vector = lower_variable(l, lanes.at[0].ref);
    return c_binary(l->tree, C_ASSIGN, lower_whole(l, low->a, vector->type), vector);
}
