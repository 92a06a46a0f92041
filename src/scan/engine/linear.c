// Relations between terms, as linear inequalities over whole numbers.
//
// They answer two questions. One is how large a sum can be. The other decides what is reported:
// whether values that are free to choose can make a sum positive *for all* values of the rest. With
//
//     if (length <= capacity) memcpy(buffer, input, length);
//
// the free `length` can be as large as `capacity`, which may be 0, so nothing is shown.
#include "scan/engine/explorer.h"

enum { DEEPEST_SUM = 8, MOST_RELATIONS = 40, MOST_ELIMINATED = 4, SMALL_BOUND = 1 << 20 };
static const int64_t LARGEST_FACTOR = 1LL << 31;
static const Int128 UNBOUNDED = (Int128)1 << 110;

typedef struct LinearPart Part;

static bool is_controlled(const Explorer *x, Term a) {
    unsigned origin = term_origin(x, a);
    return origin & (FROM_INPUT | FROM_CHANCE) && !(origin & ~FROM_FREE);
}

static bool is_same(Explorer *x, const Part *a, const Part *b) {
    return a->term == b->term && (a->is_signed == b->is_signed || range_of(x, a->term).low >= 0);
}

static void add_part(Explorer *x, Linear *sum, Part part) {
    unsigned i = 0;
    while (i < sum->count && !is_same(x, &sum->parts[i], &part))
        i++;
    if (i == MOST_PARTS) {
        sum->is_lost = true;
        return;
    }
    if (i == sum->count)
        sum->parts[sum->count++] = (Part){part.term, part.is_signed, 0};
    sum->parts[i].factor += part.factor;
    sum->is_lost |= ABS(sum->parts[i].factor) > LARGEST_FACTOR;
    if (!sum->parts[i].factor)
        sum->parts[i] = sum->parts[--sum->count];
}

static void add_sum(Explorer *x, Linear *sum, const Linear *more, int64_t factor) {
    sum->is_lost |=
        more->is_lost || ABS(factor) > LARGEST_FACTOR || ABS(more->constant) > (Int128)1 << 70;
    sum->is_assumed |= more->is_assumed;
    sum->constant += sum->is_lost ? 0 : more->constant * factor;
    for (unsigned i = 0; i < more->count && !sum->is_lost; i++)
        add_part(
            x, sum,
            (Part){more->parts[i].term, more->parts[i].is_signed, more->parts[i].factor * factor});
}

// The value that makes the part largest.
static Int128 best_value(Explorer *x, const Part *part) {
    Range range = range_of(x, part->term);
    if (part->is_signed)
        return part->factor > 0 ? range.high : range.low;
    return part->factor > 0 ? range.most : range.least;
}

static Int128 most_by_ranges(Explorer *x, const Linear *sum) {
    Int128 most = sum->constant;
    if (sum->is_lost)
        return UNBOUNDED;
    for (unsigned i = 0; i < sum->count; i++)
        most += sum->parts[i].factor * best_value(x, &sum->parts[i]);
    return most;
}

void linear_negate(Linear *sum) {
    sum->constant = -sum->constant;
    for (unsigned i = 0; i < sum->count; i++)
        sum->parts[i].factor = -sum->parts[i].factor;
}

static bool fits(Explorer *x, const Linear *sum, unsigned size, bool is_signed) {
    Range full = range_full(size);
    Int128 low = is_signed ? full.low : 0, high = is_signed ? (Int128)full.high : (Int128)full.most;
    Linear opposite = *sum;
    linear_negate(&opposite);
    return (most_by_ranges(x, sum) <= high || linear_most(x, sum) <= high) &&
           (most_by_ranges(x, &opposite) <= -low || linear_most(x, &opposite) <= -low);
}

static void expand(Explorer *x, Linear *sum, Term a, int64_t factor, bool is_signed,
                   unsigned depth);

// A constant operand is read as signed, since `n + 0xffffffff` is meant as `n - 1`.
static void expand_operand(Explorer *x, Linear *sum, Term a, int64_t factor, bool is_signed,
                           unsigned depth) {
    expand(x, sum, a, factor, is_signed || ir_op(x->terms, a) == IR_CONST, depth + 1);
}

// The operation without its wrapping, if it is linear.
static bool unwrapped(Explorer *x, Linear *sum, IrNode node, bool is_signed, unsigned depth) {
    int64_t k = 0;
    switch (node.op) {
    case IR_ADD:
    case IR_SUB:
        expand_operand(x, sum, node.a, 1, is_signed, depth);
        expand_operand(x, sum, node.b, node.op == IR_ADD ? 1 : -1, is_signed, depth);
        return true;
    case IR_NOT: sum->constant = -1; // fall through
    case IR_NEG: expand_operand(x, sum, node.a, -1, true, depth); return true;
    case IR_MUL:
    case IR_SHL:
        if (node.op == IR_MUL && range_known(x, node.a, &k))
            node.a = node.b;
        else if (!range_known(x, node.b, &k) || (node.op == IR_SHL && (k < 0 || k > 30)))
            return false;
        k = node.op == IR_SHL ? 1LL << k : k;
        if (k < -LARGEST_FACTOR || k > LARGEST_FACTOR)
            return false;
        expand_operand(x, sum, node.a, k, is_signed, depth);
        return true;
    case IR_EXTRACT:
        if (node.aux || term_size(x, node.a) > 8)
            return false;
        expand_operand(x, sum, node.a, 1, is_signed, depth);
        return true;
    default: return false;
    }
}

static void expand(Explorer *x, Linear *sum, Term a, int64_t factor, bool is_signed,
                   unsigned depth) {
    IrNode node = term_node(x, a);
    Range range = range_of(x, a);
    if (range.low == range.high) {
        sum->constant += (is_signed ? (Int128)range.low : (Int128)range.least) * factor;
        return;
    }
    is_signed |= range.low >= 0;
    // Sizes and counts that we know nothing of are small, so both readings of them agree.
    bool is_trusted = !is_controlled(x, a) && range.high >= 0;
    if (!is_signed && is_trusted)
        is_signed = sum->is_assumed = true;
    if (node.op == IR_ZEXT || (node.op == IR_SEXT && is_signed)) {
        expand(x, sum, node.a, factor, node.op == IR_SEXT, depth);
        return;
    }
    if (node.op == IR_SEXT) {
        Linear inner = {0};
        expand(x, &inner, node.a, 1, true, depth + 1);
        if (fits(x, &inner, node.size, false)) {
            add_sum(x, sum, &inner, factor);
            return;
        }
    }
    for (unsigned reading = 0; depth < DEEPEST_SUM && reading < 2; reading++) {
        Linear inner = {0};
        if (!unwrapped(x, &inner, node, is_signed != reading, depth) || inner.is_lost)
            break;
        bool is_sure = is_trusted ? most_by_ranges(x, &inner) <= range_full(node.size).high
                                  : fits(x, &inner, node.size, is_signed);
        // A narrow value may well be meant to wrap.
        if (is_sure || (is_trusted && node.size >= 4)) {
            inner.is_assumed |= is_trusted;
            add_sum(x, sum, &inner, factor);
            return;
        }
    }
    add_part(x, sum, (Part){a, is_signed, factor});
}

void linear_add(Explorer *x, Linear *sum, Term a, int64_t factor, bool is_signed) {
    x->steps++;
    sum->is_lost |= term_size(x, a) > 8;
    if (!sum->is_lost)
        expand(x, sum, a, factor, is_signed, 0);
}

Linear linear_difference(Explorer *x, Term a, Term b) {
    Linear sum = {0};
    linear_add(x, &sum, a, 1, true);
    linear_add(x, &sum, b, -1, true);
    return sum;
}

int64_t linear_factor(const Linear *sum, Term a) {
    for (unsigned i = 0; i < sum->count; i++)
        if (sum->parts[i].term == a)
            return sum->parts[i].factor;
    return 0;
}

static uint64_t symbols_of(const Explorer *x, const Linear *sum) {
    uint64_t symbols = 0;
    for (unsigned i = 0; i < sum->count; i++)
        symbols |= term_info(x, sum->parts[i].term)->symbols;
    return symbols;
}

// How much of the relation cancels the part, if it limits the part in the way that the sum wants.
static int64_t limiting_factor(Explorer *x, const Relation *relation, const Part *part) {
    for (unsigned i = 0; i < relation->sum.count; i++) {
        const Part *other = &relation->sum.parts[i];
        if ((other->factor > 0) == (part->factor > 0) && is_same(x, other, part))
            return ABS(other->factor);
    }
    return 0;
}

// `scale` times the sum, with the part at the limit that the relation gives it.
static Linear at_limit(Explorer *x, const Linear *sum, const Part *part, const Relation *relation,
                       int64_t scale) {
    Linear rest = {0};
    add_sum(x, &rest, sum, scale);
    add_sum(x, &rest, &relation->sum, -ABS(part->factor));
    return rest;
}

static Int128 most_within(Explorer *x, const Linear *sum, unsigned depth) {
    Int128 most = most_by_ranges(x, sum);
    uint64_t symbols = depth && !sum->is_lost ? symbols_of(x, sum) : 0;
    unsigned seen = 0, tried = 0;
    for (const Relation *relation = symbols ? x->path.relations : NULL;
         relation && seen++ < MOST_RELATIONS && tried < 4 * depth; relation = relation->next) {
        for (unsigned i = 0; relation->symbols & symbols && i < sum->count; i++) {
            int64_t scale = limiting_factor(x, relation, &sum->parts[i]);
            if (!scale)
                continue;
            Linear rest = at_limit(x, sum, &sum->parts[i], relation, scale);
            Int128 scaled = most_within(x, &rest, depth - 1);
            most = rest.is_lost ? most : MIN(most, scaled / scale - (scaled % scale < 0));
            x->steps += tried++ % 2;
            break;
        }
    }
    return most;
}

Int128 linear_most(Explorer *x, const Linear *sum) {
    return most_within(x, sum, 2);
}

Int128 linear_least(Explorer *x, const Linear *sum) {
    Linear opposite = *sum;
    linear_negate(&opposite);
    return -linear_most(x, &opposite);
}

void linear_assume(Explorer *x, Linear sum) {
    if (sum.is_lost || !sum.count)
        return;
    int64_t divisor = 0;
    for (unsigned i = 0; i < sum.count; i++) {
        for (int64_t other = ABS(sum.parts[i].factor); other;) {
            int64_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
    }
    for (unsigned i = 0; i < sum.count; i++)
        sum.parts[i].factor /= divisor;
    sum.constant = sum.constant / divisor + (sum.constant % divisor > 0);
    Relation *relation = ARENA_NEW(x->arena, Relation, 1);
    *relation = (Relation){x->path.relations, sum, symbols_of(x, &sum)};
    x->path.relations = relation;
}

// Whether something that is not free limits the part in a way that is not linear in it.
static bool is_tangled(Explorer *x, Term a) {
    uint64_t own = term_info(x, a)->symbols;
    for (const Relation *relation = x->path.relations; relation; relation = relation->next) {
        bool has_relative = false, has_opaque = false;
        for (unsigned i = 0; relation->symbols & own && i < relation->sum.count; i++) {
            Term other = relation->sum.parts[i].term;
            has_relative |= other != a && term_info(x, other)->symbols & own;
            has_opaque |= term_origin(x, other) & ~FROM_FREE;
        }
        if (has_relative && has_opaque)
            return true;
    }
    return false;
}

// An offset or a count that we know nothing of is at least not negative.
static bool passes_regardless(Explorer *x, const Linear *sum, bool is_steered) {
    Int128 least = sum->constant;
    for (unsigned i = 0; i < sum->count; i++) {
        Part worst = {sum->parts[i].term, sum->parts[i].is_signed, -sum->parts[i].factor};
        Int128 value = best_value(x, &worst);
        if (is_steered && worst.factor < 0 && !term_is_free(x, worst.term))
            value = MAX(value, MIN(0, best_value(x, &sum->parts[i])));
        least += sum->parts[i].factor * value;
    }
    return least > 0 || linear_least(x, sum) > 0;
}

static bool mentions(const Relation *relation, const Term *terms, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (linear_factor(&relation->sum, terms[i]))
            return true;
    return false;
}

// Whether the relation holds once an entry point's caller passes a large enough length, which the
// sum does not depend on.
static bool yields_to_caller(const Explorer *x, const Relation *relation, const Linear *sum) {
    for (unsigned i = 0; !x->root->is_called && i < relation->sum.count; i++) {
        const Part *part = &relation->sum.parts[i];
        if (term_origin(x, part->term) == FROM_CALLER && part->factor < 0 &&
            !linear_factor(sum, part->term))
            return true;
    }
    return false;
}

// The same for the length of a whole input of Rust or Swift, if nothing limits that.
static bool yields_to_length(Explorer *x, const Relation *relation, const Linear *sum) {
    for (unsigned i = 0; i < relation->sum.count; i++) {
        Term term = relation->sum.parts[i].term;
        const Symbol *symbol = term_info(x, term)->symbol;
        bool yields = symbol && symbol->source && symbol->source->traits &&
                      symbol->source->length == term && !symbol->is_loose &&
                      relation->sum.parts[i].factor < 0 && !linear_factor(sum, term) &&
                      range_of(x, term).most > UINT32_MAX;
        for (const Relation *other = x->path.relations; yields && other; other = other->next)
            yields = linear_factor(&other->sum, term) <= 0;
        if (yields)
            return true;
    }
    return false;
}

// Every limit on a free part holds at once, so the sum must pass at each of them.
static bool can_pass(Explorer *x, const Linear *sum, Term *eliminated, unsigned count) {
    const Part *part = NULL;
    if (sum->is_lost || x->steps++ > 2 * x->profile->steps)
        return false;
    for (unsigned i = 0; count < MOST_ELIMINATED && i < sum->count; i++)
        if ((!part || sum->parts[i].term > part->term) && term_is_free(x, sum->parts[i].term) &&
            !is_tangled(x, sum->parts[i].term))
            part = &sum->parts[i];
    if (!part)
        return passes_regardless(x, sum, count > 0);
    eliminated[count] = part->term;
    unsigned limits = 0;
    for (const Relation *relation = x->path.relations; relation; relation = relation->next) {
        int64_t scale = limiting_factor(x, relation, part);
        if (!scale || mentions(relation, eliminated, count) || yields_to_length(x, relation, sum) ||
            (term_origin(x, part->term) == FROM_INPUT && !count &&
             yields_to_caller(x, relation, sum)))
            continue;
        Linear rest = at_limit(x, sum, part, relation, scale);
        rest.constant -= scale - 1;
        if (++limits > 2 * MOST_ELIMINATED || !can_pass(x, &rest, eliminated, count + 1))
            return false;
    }
    // A range so wide says only what the type or the relations do.
    Int128 value = best_value(x, part);
    if (limits && ABS(value) > SMALL_BOUND)
        return true;
    Linear rest = *sum;
    rest.constant += part->factor * value;
    rest.parts[part - sum->parts] = rest.parts[--rest.count];
    return can_pass(x, &rest, eliminated, count + 1);
}

bool linear_can_pass(Explorer *x, const Linear *sum) {
    Term eliminated[MOST_ELIMINATED];
    return linear_most(x, sum) > 0 && can_pass(x, sum, eliminated, 0);
}
