// One C expression for each operation.
#include "decompile/lower.h"

// From here up a power of two reads better as a shift.
enum { LEAST_SHIFT = 64 };

static Value small(Lowering *l, unsigned number) {
    return value_constant(l, number, 4, true, C_ANY_BASE);
}

static bool is_constant(const Lowering *l, IrRef ref) {
    return ir_op(l->f, ref) == IR_CONST;
}

static Value shift_left(Lowering *l, Value a, const CExpr *count) {
    return value_of(c_binary(l->tree, C_SHIFT_LEFT, value_wide(l, a).expr, count), a.size, 0);
}

static Value shift_right(Lowering *l, Value a, const CExpr *count) {
    bool fits = count->kind == C_INTEGER && count->value < 32;
    a = fits ? a : value_wide(l, a);
    return value_of(c_binary(l->tree, C_SHIFT_RIGHT, a.expr, count), a.size, a.exact);
}

// Unoptimised code has an instruction for any mask that the source had, so one that comes with the
// shift is the processor's. But a shift of two words relies on that, and tests the next bit itself.
static bool has_idle_mask(const Lowering *l, IrRef shift) {
    enum { NEAR = 48 }; // bytes of code
    const IrFunc *f = l->f;
    IrRef mask = f->nodes[shift].b;
    uint64_t bits = MAX(ir_size(f, shift), 4) * 8ULL;
    if (!l->body->frame.unoptimised || (!f->keeps_blocks && f->blocks.count > 1) ||
        ir_size(f, shift) > f->pointer_size || lower_op(l, mask) != IR_AND ||
        f->sites[mask] != f->sites[shift] || !ir_is_const(f, f->nodes[mask].b, bits - 1))
        return false;
    IrRef count = ir_unresized(f, f->nodes[mask].a);
    for (IrRef ref = 1; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_AND && ir_is_const(f, f->nodes[ref].b, bits) &&
            (ir_unresized(f, f->nodes[ref].a) == count ||
             ABS(f->sites[ref] - f->sites[shift]) < NEAR))
            return false;
    return true;
}

static const CExpr *shift_count(Lowering *l, IrRef shift) {
    IrRef ref = l->f->nodes[shift].b;
    if (has_idle_mask(l, shift))
        return lower_bits(l, l->f->nodes[ref].a).expr;
    Value count = lower_bits(l, ref);
    return count.exact ? count.expr : value_exact(l, count, false).expr;
}

// Where both are pointers to one kind of byte, C's own difference will do.
static Value difference(Lowering *l, const IrNode *node) {
    Value a = lower_value(l, node->a), b = lower_value(l, node->b);
    const Type *left = a.expr->type, *right = b.expr->type;
    if (node->size == l->f->pointer_size && left->kind == TYPE_POINTER &&
        right->kind == TYPE_POINTER && left->target->plain == right->target->plain &&
        left->target->size == 1)
        return value_of(c_binary(l->tree, C_SUBTRACT, a.expr, b.expr), node->size, 0);
    return value_modular(l, C_SUBTRACT, value_bits(l, a), value_bits(l, b));
}

// Whether this is the distance between two pointers into one kind of array, in elements.
static bool is_element_count(const Lowering *l, const IrNode *node) {
    const IrNode *distance = &l->f->nodes[node->a];
    if (node->op != IR_ASHR || !is_constant(l, node->b) || lower_op(l, node->a) != IR_SUB)
        return false;
    Class *a = l->evidence->nodes[distance->a], *b = l->evidence->nodes[distance->b];
    const Type *type = lower_type(l, distance->a);
    uint64_t size = (uint64_t)1 << l->f->nodes[node->b].imm;
    return a && b && class_root(a) == class_root(b) && class_root(a)->stride == size &&
           type->kind == TYPE_POINTER && type->target->size == size;
}

static Value element_count(Lowering *l, const IrNode *distance) {
    const Type *type = lower_type(l, distance->a);
    const CExpr *a = c_cast(l->tree, type, lower_as(l, distance->a, type));
    const CExpr *b = c_cast(l->tree, type, lower_as(l, distance->b, type));
    return value_of(c_binary(l->tree, C_SUBTRACT, a, b), distance->size, 0);
}

static Value choice_of_numbers(Lowering *l, Value test, uint64_t then, uint64_t otherwise) {
    const CExpr *choice =
        c_conditional(l->tree, test.expr, small(l, then).expr, small(l, otherwise).expr);
    return value_of(choice, test.size, AS_EITHER);
}

static Value sum(Lowering *l, IrRef ref, const IrNode *node) {
    const CExpr *pointer =
        lower_type(l, ref)->kind == TYPE_POINTER ? lower_pointer(l, ref, NULL) : NULL;
    if (pointer)
        return value_of(pointer, node->size, 0);
    if (node->op == IR_SUB)
        return difference(l, node);
    Value a = lower_bits(l, node->a);
    if (ir_is_const(l->f, node->b, 1) && (a.expr->kind == C_AND || a.expr->kind == C_OR))
        return choice_of_numbers(l, a, 2, 1);
    if (is_constant(l, node->b))
        return value_add_constant(l, a, bits_signed(l->f->nodes[node->b].imm, node->size));
    return value_modular(l, C_ADD, a, lower_bits(l, node->b));
}

static Value product(Lowering *l, const IrNode *node) {
    uint64_t factor = is_constant(l, node->b) ? l->f->nodes[node->b].imm : 0;
    Value a = lower_bits(l, node->a);
    if (factor && factor < bits_sign(MIN(node->size, 4)) && c_is_comparison(a.expr->kind))
        return choice_of_numbers(l, a, factor, 0);
    if (factor >= LEAST_SHIFT && bits_is_power_of_two(factor))
        return shift_left(l, a, small(l, __builtin_ctzll(factor)).expr);
    return value_modular(l, C_MULTIPLY, a, lower_bits(l, node->b));
}

static Value high_product(Lowering *l, const IrNode *node) {
    bool is_signed = node->op == IR_SMULH;
    const Type *wide = lower_int(l, MAX(node->size * 2, 4), is_signed);
    const CExpr *a = c_cast(l->tree, wide, lower_exact(l, node->a, is_signed).expr);
    const CExpr *whole = c_binary(l->tree, C_MULTIPLY, a, lower_exact(l, node->b, is_signed).expr);
    return value_of(c_binary(l->tree, C_SHIFT_RIGHT, whole, small(l, node->size * 8).expr),
                    node->size, is_signed ? AS_SIGNED : AS_UNSIGNED);
}

static Value division(Lowering *l, const IrNode *node) {
    bool is_signed = node->op == IR_SDIV || node->op == IR_SREM;
    Value a = lower_exact(l, node->a, is_signed), b = lower_exact(l, node->b, is_signed);
    if (is_signed && !(a.exact & b.exact & AS_UNSIGNED)) {
        const Type *type = lower_int(l, MAX(node->size, 4), true);
        // The least narrow number divided by -1 would overflow its own type.
        if (!type_promote(l->types, a.expr->type)->is_signed ||
            (MAX(a.expr->type->size, b.expr->type->size) < node->size && !(b.exact & AS_UNSIGNED)))
            a.expr = c_cast(l->tree, type, a.expr);
        if (!type_common(l->types, a.expr->type, b.expr->type)->is_signed)
            b.expr = c_cast(l->tree, type, b.expr);
    }
    CKind kind = node->op == IR_SDIV || node->op == IR_UDIV ? C_DIVIDE : C_REMAINDER;
    bool overflows = node->op == IR_SDIV && !(b.exact & AS_UNSIGNED);
    return value_of(c_binary(l->tree, kind, a.expr, b.expr), node->size,
                    overflows   ? 0
                    : is_signed ? AS_SIGNED
                                : AS_UNSIGNED);
}

static Value mask(Lowering *l, uint64_t bits, unsigned size, bool clears) {
    uint64_t opposite = ~bits & bits_mask(size);
    bool takes_top =
        size == 1 && (opposite > 0x3f || (opposite > 3 && !(opposite & (opposite + 1))));
    if (!clears || opposite > bits >> 1 || opposite > INT32_MAX || takes_top)
        return value_constant(l, bits, size, false, bits > 9 ? C_HEX : C_ANY_BASE);
    Value cleared = value_constant(l, opposite, size, true, opposite > 9 ? C_HEX : C_ANY_BASE);
    return value_of(c_unary(l->tree, C_COMPLEMENT, cleared.expr), size, AS_SIGNED);
}

// Whether the source most likely divided where the code shifts or masks by this small power of two.
static bool was_divided(const Lowering *l, IrRef ref, uint64_t divisor) {
    enum { LARGEST = 8 };
    Class *class = l->evidence->nodes[ref];
    unsigned flags = class ? class_root(class)->flags : 0;
    return divisor > 1 && divisor <= LARGEST && bits_is_power_of_two(divisor) &&
           (flags & (CLASS_RECKONED | CLASS_BITS | CLASS_POINTER)) == CLASS_RECKONED &&
           class_root(class)->sign < 0;
}

static Value small_division(Lowering *l, CKind kind, IrRef ref, uint64_t divisor) {
    Value a = lower_exact(l, ref, false);
    return value_of(c_binary(l->tree, kind, a.expr, small(l, divisor).expr), a.size, AS_EITHER);
}

static Value bitwise(Lowering *l, const IrNode *node) {
    const IrFunc *f = l->f;
    if (node->op == IR_AND && is_constant(l, node->b)) {
        IrRef whole = lower_op(l, node->a) == IR_EXTRACT && !f->nodes[node->a].aux
                          ? f->nodes[node->a].a
                          : node->a;
        if (was_divided(l, whole, f->nodes[node->b].imm + 1))
            return value_of(small_division(l, C_REMAINDER, whole, f->nodes[node->b].imm + 1).expr,
                            node->size, AS_EITHER);
    }
    Value a = lower_bits(l, node->a);
    Value b = is_constant(l, node->b)
                  ? mask(l, f->nodes[node->b].imm, node->size, node->op == IR_AND)
                  : lower_bits(l, node->b);
    if (node->size == 1 && c_is_boolean(a.expr) && c_is_boolean(b.expr) && node->op != IR_XOR)
        return value_of(c_binary(l->tree, node->op == IR_AND ? C_AND : C_OR, a.expr, b.expr), 1, 0);
    return value_modular(l,
                         node->op == IR_AND  ? C_BIT_AND
                         : node->op == IR_OR ? C_BIT_OR
                                             : C_BIT_XOR,
                         a, b);
}

static Value extension(Lowering *l, const IrNode *node) {
    bool is_signed = node->op == IR_SEXT;
    if (!is_signed && ir_size(l->f, node->a) <= 2 && lower_op(l, node->a) == IR_EXTRACT) {
        // A field of bits is shifted and masked.
        Value field = lower_bits(l, node->a);
        if (!field.exact && field.expr->kind == C_SHIFT_RIGHT)
            return value_of(c_binary(l->tree, C_BIT_AND, field.expr,
                                     mask(l, bits_mask(field.size), 4, false).expr),
                            node->size, AS_EITHER);
        field = value_exact(l, field, false);
        return value_of(field.expr, node->size, AS_EITHER);
    }
    Value a = lower_exact(l, node->a, is_signed);
    return value_of(a.expr, node->size, a.exact & AS_UNSIGNED ? AS_EITHER : AS_SIGNED);
}

static Value extraction(Lowering *l, IrRef ref, const IrNode *node) {
    const CExpr *lane = lower_lane(l, ref);
    if (lane)
        return value_of(lane, node->size, 0);
    Value a = lower_bits(l, node->a);
    if (node->aux)
        a = shift_right(l, a, small(l, node->aux * 8).expr);
    bool is_top = node->aux + node->size == a.size && a.exact != AS_EITHER;
    // A value that is known to be small is not changed by the cut.
    bool fits = a.exact && a.size <= 8 &&
                ir_maybe_ones(l->f, node->a) >> node->aux * 8 <= bits_mask(node->size);
    return value_of(a.expr, node->size, fits && !is_top ? AS_UNSIGNED : is_top ? a.exact : 0);
}

static Value insertion(Lowering *l, IrRef ref, const IrNode *node) {
    const CExpr *vector = lower_many_lanes(l, ref);
    if (vector)
        return value_of(vector, node->size, 0);
    const IrFunc *f = l->f;
    unsigned size = node->size, shift = node->aux * 8;
    // What lies above the top piece is shifted out.
    bool is_top = node->aux + ir_size(f, node->b) == size;
    Value piece = is_top ? value_of(lower_bits(l, node->b).expr, size, 0)
                         : value_of(lower_exact(l, node->b, false).expr, size, AS_EITHER);
    if (shift)
        piece = shift_left(l, piece, small(l, shift).expr);
    if (ir_op(f, node->a) == IR_UNDEF || ir_is_const(f, node->a, 0))
        return piece;
    Uint128 hole = (Uint128)bits_mask(ir_size(f, node->b)) << shift;
    Value rest = lower_bits(l, node->a);
    bool clear = size <= 8
                     ? !(ir_maybe_ones(f, node->a) & hole)
                     : ir_op(f, node->a) == IR_ZEXT && ir_size(f, f->nodes[node->a].a) <= node->aux;
    if (!clear)
        rest = value_modular(
            l, C_BIT_AND, rest,
            size <= 8
                ? mask(l, ~hole & bits_mask(size), size, true)
                : value_of(c_integer(l->tree, lower_int(l, size, false), ~hole, C_HEX), size, 0));
    return value_modular(l, C_BIT_OR, rest, piece);
}

static const CExpr *arm(Lowering *l, IrRef ref, const Type *type) {
    const CExpr *expr = lower_as(l, ref, type);
    if (type->kind != TYPE_POINTER)
        return expr;
    const Type *given = type_promote(l->types, expr->type);
    return given->target->plain == type->target->plain ? expr : c_cast(l->tree, type, expr);
}

Value lower_select(Lowering *l, IrRef ref, const Type *type) {
    const IrNode *node = &l->f->nodes[ref];
    const CExpr *condition = lower_exact(l, node->a, false).expr;
    if (!type_is_integer(type)) {
        const CExpr *then = arm(l, node->b, type);
        return value_of(c_conditional(l->tree, condition, then, arm(l, node->c, type)), node->size,
                        0);
    }
    Value a = lower_bits(l, node->b), b = lower_bits(l, node->c);
    const Type *common = type_common(l->types, a.expr->type, b.expr->type);
    unsigned exact = a.exact & b.exact & (common->is_signed ? AS_EITHER : AS_UNSIGNED);
    if (common->size < node->size && !exact)
        a = value_wide(l, a);
    return value_of(c_conditional(l->tree, condition, a.expr, b.expr), node->size, exact);
}

// Compilers multiply by a half where the source divides a sum by 2, which is exactly the same.
static bool is_mean(const Lowering *l, const IrNode *node) {
    return node->op == IR_FMUL && node->size <= 8 && ir_op(l->f, node->a) == IR_FADD &&
           ir_is_const(l->f, node->b, node->size == 4 ? 0x3f000000 : 0x3fe0000000000000);
}

static Value float_operation(Lowering *l, const IrNode *node) {
    static const CKind kinds[] = {C_ADD, C_SUBTRACT, C_MULTIPLY, C_DIVIDE};
    CTree *tree = l->tree;
    const CExpr *expr;
    if (is_mean(l, node)) {
        const Type *type = type_float(l->types, node->size);
        expr = c_binary(tree, C_DIVIDE, lower_float(l, node->a),
                        c_float(tree, type, (uint64_t)1 << (node->size * 8 - 2)));
    } else if (node->op >= IR_FADD && node->op <= IR_FDIV) {
        const CExpr *a = lower_float(l, node->a);
        expr = c_binary(tree, kinds[node->op - IR_FADD], a, lower_float(l, node->b));
    } else if (node->op == IR_FNEG) {
        expr = c_unary(tree, C_NEGATE, lower_float(l, node->a));
    } else if (node->op == IR_FTOS || node->op == IR_FTOU) {
        expr = c_cast(tree, lower_int(l, node->size, node->op == IR_FTOS), lower_float(l, node->a));
    } else if (node->op == IR_FCONV) {
        expr = c_cast(tree, type_float(l->types, node->size), lower_float(l, node->a));
    } else if (node->op == IR_STOF || node->op == IR_UTOF) {
        expr = c_cast(tree, type_float(l->types, node->size),
                      lower_exact(l, node->a, node->op == IR_STOF).expr);
    } else {
        expr = call_float_function(l, node);
    }
    return value_of(expr, node->size, 0);
}

static Value unary(Lowering *l, CKind kind, const IrNode *node) {
    Value a = value_wide(l, lower_bits(l, node->a));
    bool keeps_sign = kind == C_COMPLEMENT && type_promote(l->types, a.expr->type)->is_signed;
    return value_of(c_unary(l->tree, kind, a.expr), a.size, keeps_sign ? a.exact & AS_SIGNED : 0);
}

static Value result(Lowering *l, const IrNode *node) {
    const CExpr *pair = lower_variable(l, node->a);
    return value_of(lower_member(l, pair, node->imm - 1), node->size, 0);
}

// A constant with its top bit set is a small negative number, the least one, or else a pattern.
static bool looks_signed(const IrNode *node) {
    enum { SMALL = 1 << 28 };
    return node->size > 2 &&
           (bits_signed(node->imm, node->size) > -SMALL || node->imm == bits_sign(node->size) ||
            bits_signed(node->imm, node->size) == INT32_MIN);
}

Value lower_operation(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    unsigned properties = ir_ops[node->op].properties;
    const CExpr *overflow = lower_overflow(l, node);
    if (overflow)
        return value_of(overflow, 1, AS_EITHER);
    if (properties & IR_BOOLEAN && node->op != IR_TEST)
        return value_of(lower_comparison(l, ref), 1, AS_EITHER);
    if (properties & IR_FLOATING)
        return float_operation(l, node);
    bool is_piece = node->op == IR_ZEXT || node->op == IR_EXTRACT || node->op == IR_INSERT;
    if (is_piece && MAX(node->size, ir_size(l->f, node->a)) == 10)
        return value_of(call_extended_piece(l, node), node->size, 0);
    switch (node->op) {
    case IR_CONST: return value_constant(l, node->imm, node->size, looks_signed(node), C_ANY_BASE);
    case IR_CANARY:
    case IR_UNDEF: return value_of(small(l, 0).expr, node->size, AS_EITHER);
    case IR_ADDR:
    case IR_FRAME: return value_of(lower_pointer(l, ref, NULL), node->size, 0);
    case IR_RESULT: return result(l, node);
    case IR_ADD:
    case IR_SUB: return sum(l, ref, node);
    case IR_MUL: return product(l, node);
    case IR_UMULH:
    case IR_SMULH: return high_product(l, node);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return division(l, node);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return bitwise(l, node);
    case IR_SHL: {
        Value a = lower_bits(l, node->a);
        return shift_left(l, a, shift_count(l, ref));
    }
    case IR_LSHR:
    case IR_ASHR: {
        if (is_element_count(l, node))
            return element_count(l, &l->f->nodes[node->a]);
        if (node->op == IR_LSHR && ir_is_const(l->f, node->b, 1) && was_divided(l, node->a, 2))
            return small_division(l, C_DIVIDE, node->a, 2);
        Value a = lower_exact(l, node->a, node->op == IR_ASHR);
        return shift_right(l, a, shift_count(l, ref));
    }
    case IR_NEG: return unary(l, C_NEGATE, node);
    case IR_NOT: return unary(l, C_COMPLEMENT, node);
    case IR_ROTL:
    case IR_BSWAP: return value_of(call_bit_function(l, node), node->size, 0);
    case IR_POPCNT:
    case IR_CLZ:
    case IR_CTZ: return value_of(call_bit_function(l, node), node->size, AS_EITHER);
    case IR_ZEXT:
    case IR_SEXT: return extension(l, node);
    case IR_EXTRACT: return extraction(l, ref, node);
    case IR_INSERT: return insertion(l, ref, node);
    case IR_SELECT: return lower_select(l, ref, lower_type(l, ref));
    case IR_LOAD: return value_of(lower_load(l, ref, lower_type(l, ref)), node->size, 0);
    case IR_CALL: return value_of(lower_call(l, ref), node->size, 0);
    default: break;
    }
    if (properties & IR_PINNED || node->op == IR_THREAD)
        return value_of(lower_effect(l, ref), node->size, 0);
    l->out.failure = "it uses the processor's flags as data";
    return value_of(small(l, 0).expr, node->size, AS_EITHER);
}
