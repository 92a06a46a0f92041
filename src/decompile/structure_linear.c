// Expressions as linear sums, and what follows about their values.
#include "decompile/structure_value.h"

// Wider than any value, and far from overflow.
#define UNBOUNDED ((Int128)1 << 110)

typedef struct {
    Int128 low, high; // both included
} Bounds;

// The value, modulo the width of its type.
static Linear linear_wrapped(const State *state, const CExpr *expr);
static Linear linear_exact(const State *state, const CExpr *expr);
static Bounds linear_bounds(const State *state, const Linear *linear);

static Linear linear_atom(const CExpr *expr) {
    return (Linear){.count = 1, .terms = {{expr, 1}}};
}

static bool is_address(const Type *type) {
    return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
}

bool is_linear_type(const Type *type) {
    return is_address(type) || (type->kind == TYPE_INT && type->size <= 8);
}

static Bounds bounds_of_type(const Type *type) {
    unsigned size = type->kind == TYPE_ARRAY ? 8 : type->size;
    Int128 low = type->kind == TYPE_INT && type->is_signed ? -(Int128)bits_sign(size) : 0;
    return (Bounds){low, low + bits_mask(size)};
}

static unsigned width_of(const State *state, const Type *type) {
    return type->kind == TYPE_ARRAY ? type_model(state->tree->types).pointer_size : type->size;
}

static bool represented_alike(const Type *a, const Type *b) {
    if (is_address(a) || is_address(b))
        return is_address(a) && is_address(b);
    return a->kind == TYPE_INT
               ? b->kind == TYPE_INT && a->size == b->size && a->is_signed == b->is_signed
               : a->plain == b->plain;
}

// Returns false if there are too many atoms.
static bool linear_add(const State *state, Linear *sum, const Linear *more, int64_t factor) {
    // Past 128 bits it wraps, which no width of 64 can tell.
    sum->constant = (Int128)((Uint128)sum->constant + (Uint128)more->constant * (Uint128)factor);
    for (uint32_t i = 0; i < more->count; i++) {
        const CExpr *added = more->terms[i].atom;
        uint32_t k = 0;
        while (k < sum->count && !(represented_alike(sum->terms[k].atom->type, added->type) &&
                                   values_equal(state, sum->terms[k].atom, added)))
            k++;
        if (k == MOST_ATOMS)
            return false;
        if (k == sum->count) {
            sum->terms[sum->count].atom = added;
            sum->terms[sum->count++].factor = 0;
        }
        sum->terms[k].factor =
            (int64_t)((uint64_t)sum->terms[k].factor + (uint64_t)more->terms[i].factor * factor);
        if (!sum->terms[k].factor)
            sum->terms[k] = sum->terms[--sum->count];
    }
    return true;
}

static void reduce(Linear *linear, unsigned size) {
    linear->constant = bits_signed((uint64_t)linear->constant, size);
    for (uint32_t i = linear->count; i--;) {
        linear->terms[i].factor = bits_signed(linear->terms[i].factor, size);
        if (!linear->terms[i].factor)
            linear->terms[i] = linear->terms[--linear->count];
    }
}

// Adds a multiple of `expr`, converted to `size` bytes.
static bool add_operand(const State *state, Linear *sum, const CExpr *expr, int64_t factor,
                        unsigned size) {
    if (!is_linear_type(expr->type))
        return false;
    Linear more = (width_of(state, expr->type) < size ? linear_exact : linear_wrapped)(state, expr);
    return linear_add(state, sum, &more, factor);
}

// Adds `a + b` or `a - b`, where either may be an address.
static bool add_sum(const State *state, Linear *sum, const CExpr *a, const CExpr *b, int sign,
                    unsigned size) {
    if (is_address(a->type) && is_address(b->type))
        return false;
    int64_t left = is_address(b->type) ? (int64_t)MAX(b->type->target->size, 1) : 1;
    int64_t right = is_address(a->type) ? (int64_t)MAX(a->type->target->size, 1) : 1;
    return add_operand(state, sum, a, left, size) && add_operand(state, sum, b, sign * right, size);
}

// Returns false if the expression can only be an atom.
static bool expand(const State *state, const CExpr *expr, Linear *sum) {
    if (!is_linear_type(expr->type))
        return false;
    const CExpr *a = expr->a, *b = expr->b;
    unsigned size = width_of(state, expr->type);
    *sum = (Linear){0};
    switch (expr->kind) {
    case C_INTEGER: sum->constant = c_integer_value(expr); return true;
    case C_CAST: return add_operand(state, sum, a, 1, size);
    case C_NEGATE: return add_operand(state, sum, a, -1, size);
    case C_COMPLEMENT: sum->constant = -1; return add_operand(state, sum, a, -1, size);
    case C_ADD: return add_sum(state, sum, a, b, 1, size);
    case C_SUBTRACT: return add_sum(state, sum, a, b, -1, size);
    case C_MULTIPLY:
        return b->kind == C_INTEGER &&
               add_operand(state, sum, a, (int64_t)c_integer_value(b), size);
    case C_SHIFT_LEFT:
        return b->kind == C_INTEGER && b->value < 31 &&
               add_operand(state, sum, a, 1 << (int)b->value, size);
    default: return false;
    }
}

static Linear linear_wrapped(const State *state, const CExpr *expr) {
    Linear sum;
    return expand(state, expr, &sum) ? sum : linear_atom(expr);
}

// Those of its type, unless it divides or masks by a constant.
static Bounds bounds_of_atom(const State *state, const CExpr *atom) {
    Bounds whole = bounds_of_type(atom->type);
    CKind kind = atom->kind;
    if ((kind != C_DIVIDE && kind != C_SHIFT_RIGHT && kind != C_BIT_AND) ||
        atom->b->kind != C_INTEGER || !is_linear_type(atom->a->type))
        return whole;
    Int128 constant = c_integer_value(atom->b);
    if (constant <= 0 || (kind == C_SHIFT_RIGHT && constant >= 8 * (Int128)atom->type->size))
        return whole;
    if (kind == C_BIT_AND)
        return (Bounds){0, constant};
    Linear operand = linear_exact(state, atom->a);
    Bounds own = linear_bounds(state, &operand);
    if (own.low < whole.low || own.high > whole.high)
        own = whole;
    return kind == C_DIVIDE ? (Bounds){own.low / constant, own.high / constant}
                            : (Bounds){own.low >> constant, own.high >> constant};
}

// Takes each atom by itself.
static Bounds bounds_of_terms(const State *state, const Linear *linear) {
    Bounds bounds = {linear->constant, linear->constant};
    for (uint32_t i = 0; i < linear->count; i++) {
        int64_t factor = linear->terms[i].factor;
        if (factor != (int32_t)factor)
            return (Bounds){-UNBOUNDED, UNBOUNDED};
        Bounds own = bounds_of_atom(state, linear->terms[i].atom);
        bounds.low += factor * (factor > 0 ? own.low : own.high);
        bounds.high += factor * (factor > 0 ? own.high : own.low);
    }
    return bounds;
}

static const Linear *slack_of(const State *state, uint32_t index);

static Bounds linear_bounds(const State *state, const Linear *linear) {
    Bounds bounds = bounds_of_terms(state, linear);
    uint32_t variables = 0;
    for (uint32_t i = 0; i < linear->count; i++)
        variables |= linear->terms[i].atom->variables;
    // The atoms of facts are judged with no facts, or that would come back here without end.
    const State plain = {.tree = state->tree};
    for (uint32_t i = 0; i < state->fact_count; i++) {
        const Linear *slack =
            state->facts[i]->condition->variables & variables ? slack_of(state, i) : NULL;
        if (!slack)
            continue;
        Linear less = *linear, more = *linear;
        Int128 low =
            linear_add(&plain, &less, slack, -1) ? bounds_of_terms(&plain, &less).low : bounds.low;
        Int128 high =
            linear_add(&plain, &more, slack, 1) ? bounds_of_terms(&plain, &more).high : bounds.high;
        bounds = (Bounds){MAX(bounds.low, low), MIN(bounds.high, high)};
    }
    return bounds;
}

static Linear linear_exact(const State *state, const CExpr *expr) {
    Linear sum;
    if (!expand(state, expr, &sum))
        return linear_atom(expr);
    reduce(&sum, width_of(state, expr->type));
    Bounds type = bounds_of_type(expr->type), own = linear_bounds(state, &sum);
    Int128 wraps = (own.low - type.low) & ~(type.high - type.low);
    sum.constant -= wraps;
    return own.high - wraps <= type.high ? sum : linear_atom(expr);
}

static bool cancel(const State *state, Linear *a, const Linear *b, unsigned size) {
    if (!linear_add(state, a, b, -1))
        return false;
    reduce(a, size);
    return !a->count && !a->constant;
}

static bool address_of(const State *state, const CExpr *load, Linear *sum, unsigned size) {
    *sum = (Linear){0};
    if (load->kind == C_INDEX && !type_is_vector(load->a->type))
        return add_sum(state, sum, load->a, load->b, 1, size);
    return load->kind == C_DEREFERENCE && add_operand(state, sum, load->a, 1, size);
}

// Whether the same operator is applied to equal operands of the same types.
static bool operations_equal(const State *state, const CExpr *a, const CExpr *b) {
    if (a->kind != b->kind || a->op != b->op || a->count != b->count || a->kind < C_CAST ||
        (a->kind == C_MEMBER && a->field != b->field))
        return false;
    for (uint32_t i = c_operand_count(a); i--;) {
        const CExpr *x = c_operand(a, i), *y = c_operand(b, i);
        const Type *callee =
            a->kind == C_CALL ? type_promote(state->tree->types, a->a->type)->target : NULL;
        if (callee && i && i <= callee->count) {
            x = tidy_convert(state->tree, callee->fields[i - 1].type, x);
            y = tidy_convert(state->tree, callee->fields[i - 1].type, y);
        }
        if (x->type->plain != y->type->plain || !values_equal(state, x, y))
            return false;
    }
    return true;
}

bool values_equal(const State *state, const CExpr *a, const CExpr *b) {
    if (c_equal(a, b))
        return true;
    if (is_linear_type(a->type) && is_linear_type(b->type)) {
        unsigned size = width_of(state, a->type);
        Linear left, right;
        if (size != width_of(state, b->type))
            return false;
        bool first = expand(state, a, &left), second = expand(state, b, &right);
        if (first || second) {
            left = first ? left : linear_atom(a);
            right = second ? right : linear_atom(b);
            return !((a->effects | b->effects) & C_CHANGES) && cancel(state, &left, &right, size);
        }
    }
    if (!represented_alike(a->type, b->type) ||
        (a->type->kind == TYPE_ARRAY) != (b->type->kind == TYPE_ARRAY))
        return false;
    unsigned size = type_model(state->tree->types).pointer_size;
    Linear left, right;
    if (!((a->effects | b->effects) & C_CHANGES) && address_of(state, a, &left, size) &&
        address_of(state, b, &right, size))
        return cancel(state, &left, &right, size);
    return operations_equal(state, a, b);
}

// A condition as `difference` compared with zero by C_GREATER_EQUAL, C_EQUAL or C_NOT_EQUAL.
typedef struct {
    CKind kind;
    Linear difference;
} Relation;

static bool find_difference(const State *state, const CExpr *a, const CExpr *b,
                            Linear *difference) {
    if (!is_linear_type(a->type) || !is_linear_type(b->type))
        return false;
    if (!is_address(a->type) && !is_address(b->type)) {
        const Type *common = type_common(state->tree->types, a->type, b->type);
        a = common->is_signed ? a : c_cast(state->tree, common, a);
        b = common->is_signed ? b : c_cast(state->tree, common, b);
    }
    Linear subtracted = linear_exact(state, b);
    *difference = linear_exact(state, a);
    return linear_add(state, difference, &subtracted, -1);
}

static Linear negated(const State *state, const Linear *linear) {
    Linear result = {0};
    linear_add(state, &result, linear, -1);
    return result;
}

static bool read_relation(const State *state, const CExpr *condition, Relation *relation) {
    CKind kind = condition->kind;
    if (!c_is_comparison(kind) || (condition->effects & C_CHANGES) ||
        !find_difference(state, condition->a, condition->b, &relation->difference))
        return false;
    Linear *difference = &relation->difference;
    if (kind >= C_EQUAL) {
        // At the end of its range, equality is an order.
        Bounds bounds = linear_bounds(state, difference);
        if (!bounds.low)
            kind = kind == C_EQUAL ? C_LESS_EQUAL : C_GREATER;
        else if (!bounds.high)
            kind = kind == C_EQUAL ? C_GREATER_EQUAL : C_LESS;
    }
    if (kind <= C_LESS_EQUAL)
        *difference = negated(state, difference);
    difference->constant -= kind == C_LESS || kind == C_GREATER;
    relation->kind = MAX(kind, C_GREATER_EQUAL);
    return true;
}

// A sum that a fact shows not to be negative, or NULL.
static const Linear *slack_of(const State *state, uint32_t index) {
    Fact *fact = state->facts[index];
    if (!fact->is_read) {
        State before = *state;
        Relation relation;
        before.fact_count = index;
        fact->is_read = true;
        fact->has_slack =
            read_relation(&before, fact->condition, &relation) && relation.kind == C_GREATER_EQUAL;
        if (fact->has_slack) {
            Int128 most = bounds_of_terms(&(State){.tree = state->tree}, &relation.difference).high;
            fact->has_slack = most >= 0 && most < UNBOUNDED;
            fact->slack = relation.difference;
        }
    }
    return fact->has_slack ? &fact->slack : NULL;
}

int condition_decide(const State *state, const CExpr *condition) {
    bool may_be_known =
        state->known && (state->known->variables & condition->variables || !condition->variables);
    if (may_be_known && conditions_equal(state, state->known, condition))
        return 1;
    if (may_be_known && conditions_equal(state, c_negate(state->tree, state->known), condition))
        return 0;
    Relation relation;
    if (condition->effects || !read_relation(state, condition, &relation))
        return -1;
    Bounds bounds = linear_bounds(state, &relation.difference);
    if (relation.kind == C_GREATER_EQUAL)
        return bounds.low >= 0 ? 1 : bounds.high < 0 ? 0 : -1;
    if (bounds.low > 0 || bounds.high < 0)
        return relation.kind == C_NOT_EQUAL;
    return bounds.low == bounds.high ? relation.kind == C_EQUAL : -1;
}

bool conditions_equal(const State *state, const CExpr *a, const CExpr *b) {
    Relation first, second;
    if (!read_relation(state, a, &first) || !read_relation(state, b, &second))
        return values_equal(state, a, b);
    for (int sign = -1; sign <= (first.kind == C_GREATER_EQUAL ? -1 : 1); sign += 2) {
        Linear rest = first.difference;
        if (first.kind == second.kind && linear_add(state, &rest, &second.difference, sign) &&
            !rest.count && !rest.constant)
            return true;
    }
    return false;
}
