// Tests that compilers pack into one operation, spelt out again:
//
//     (unsigned char)(c - 48) < 10          c >= '0' && c <= '9'
//     (unsigned)m < 12 && 2640 >> m & 1     m == 4 || m == 6 || m == 9 || m == 11
//     (c & ~0x20) == 'E'                    c == 'E' || c == 'e'
#include "decompile/idiom.h"

#include "decompile/tidy.h"

// In tokens: the longest subject that is worth repeating, and the most for all its repeats.
enum { LONGEST_SUBJECT = 9, LONGEST_SET = 48, SET_BITS = 64 };

// The subject is one of `count` numbers from `low`; of a set, one whose bit is in `members`.
typedef struct {
    const CExpr *subject;
    Int128 low;
    uint64_t count, members;
    bool is_set, negated;
    bool wraps;    // a set's shift is masked, so it means nothing outside its numbers
    bool is_plain; // a range from zero
} Test;

static bool is_number(const CExpr *expr) {
    return expr->type->kind == TYPE_INT && expr->type->size <= 8;
}

// Finds the subject for which `expr`, in the bytes of its type, is the distance from `low`.
static bool read_distance(CTree *tree, const CExpr *expr, Test *test) {
    if (!is_number(expr))
        return false;
    unsigned size = expr->type->size;
    while (expr->kind == C_CAST && is_number(expr->a) && expr->type->size >= size &&
           (expr->a->kind == C_ADD || expr->a->kind == C_SUBTRACT || expr->a->type->size == size) &&
           MAX(expr->a->type->size, 4) >= size)
        expr = expr->a;
    uint64_t bias = 0;
    if ((expr->kind == C_ADD || expr->kind == C_SUBTRACT) && expr->b->kind == C_INTEGER &&
        is_number(expr->a)) {
        bias = expr->kind == C_ADD ? -c_integer_value(expr->b) : c_integer_value(expr->b);
        expr = expr->a;
    }
    if (expr->type->size > size)
        expr = c_cast(tree, type_int(tree->types, size, size > 1), expr);
    const Type *type = expr->type;
    test->subject = expr;
    test->is_plain = !bias;
    test->low = type->is_signed || type->size < size ? bits_signed(bias, size)
                                                     : (Int128)(bias & bits_mask(size));
    return test->low >= type_least(type);
}

static bool read_range(CTree *tree, const CExpr *expr, Test *test) {
    if (expr->kind < C_LESS || expr->kind > C_GREATER_EQUAL || expr->b->kind != C_INTEGER ||
        expr->a->type->is_signed || c_integer_value(expr->b) <= 0 || expr->b->value >= INT32_MAX)
        return false;
    *test =
        (Test){.count = expr->b->value + (expr->kind == C_LESS_EQUAL || expr->kind == C_GREATER),
               .negated = expr->kind >= C_GREATER};
    return read_distance(tree, expr->a, test) &&
           test->low + test->count - 1 <= type_greatest(test->subject->type);
}

// `members >> n & 1`, or `1 << n & members`.
static bool read_set(CTree *tree, const CExpr *expr, bool as_truth, Test *test) {
    bool is_compared = expr->kind == C_NOT_EQUAL && c_is_integer(expr->b, 0);
    *test = (Test){.is_set = true, .negated = expr->kind == C_NOT};
    expr = test->negated || is_compared ? expr->a : expr;
    as_truth |= is_compared;
    const CExpr *shift = expr->a;
    if (expr->kind != C_BIT_AND || expr->b->kind != C_INTEGER ||
        (shift->kind != C_SHIFT_LEFT && shift->kind != C_SHIFT_RIGHT) ||
        shift->a->kind != C_INTEGER || shift->type->size > 8 ||
        expr->type->size != shift->type->size)
        return false;
    bool left = shift->kind == C_SHIFT_LEFT;
    if (!c_is_integer(left ? shift->a : expr->b, 1) || (left && !as_truth && !test->negated))
        return false;
    test->count = shift->type->size * 8;
    test->members =
        (uint64_t)c_integer_value(left ? expr->b : shift->a) & bits_mask(shift->type->size);
    const CExpr *amount = shift->b;
    test->wraps = amount->kind == C_BIT_AND && c_is_integer(amount->b, test->count - 1);
    return read_distance(tree, test->wraps ? amount->a : amount, test);
}

// `(x & ~bit) == n`, or `(x | bit) == n`: x is one of two numbers that are not negative.
static bool read_pair(const CExpr *expr, Test *test) {
    bool with_zero = expr->kind == C_NOT || expr->kind == C_BIT_AND;
    if (!with_zero &&
        ((expr->kind != C_EQUAL && expr->kind != C_NOT_EQUAL) || expr->b->kind != C_INTEGER))
        return false;
    const CExpr *masked = expr->kind == C_BIT_AND ? expr : expr->a, *subject = masked->a;
    if ((masked->kind != C_BIT_AND && masked->kind != C_BIT_OR) || !is_number(subject) ||
        (with_zero && (subject->type->size > 1 || subject->kind == C_MEMBER)))
        return false;
    bool inverted = masked->b->kind == C_COMPLEMENT, sets = masked->kind == C_BIT_OR;
    const CExpr *mask = inverted ? masked->b->a : masked->b;
    if (mask->kind != C_INTEGER ||
        (!mask->type->is_signed && mask->type->size < subject->type->size))
        return false;
    uint64_t bit = (uint64_t)c_integer_value(mask) ^ (inverted == sets ? UINT64_MAX : 0);
    bit &= sets ? UINT64_MAX : bits_mask(subject->type->size);
    Int128 number = with_zero ? 0 : c_integer_value(expr->b);
    if (!bits_is_power_of_two(bit) || bit >= SET_BITS || number < 0 ||
        (bool)(number & bit) != sets || (number | bit) > type_greatest(subject->type))
        return false;
    *test = (Test){subject,        number & ~(Int128)bit,
                   SET_BITS,       1 | (uint64_t)1 << bit,
                   .is_set = true, .negated = expr->kind == C_NOT_EQUAL || expr->kind == C_BIT_AND};
    return true;
}

// What stands for the subject once it has been evaluated; or NULL.
static const CExpr *repeated(const CExpr *subject) {
    const CExpr *again = subject->kind == C_ASSIGN && tidy_assigned(subject) ? subject->a : subject;
    return again->effects & C_CHANGES || again->tokens > LONGEST_SUBJECT ? NULL : again;
}

static const CExpr *compared(CTree *tree, const CExpr **subject, CKind kind, Int128 number) {
    const CExpr *a = *subject;
    const Type *type = number == (int32_t)number ? type_int(tree->types, 4, true) : a->type;
    bool is_text = a->type->size == 1 && number >= ' ' && number <= '~';
    *subject = repeated(a);
    return c_binary(tree, kind, a,
                    c_integer(tree, type, number, is_text ? C_CHARACTER : C_ANY_BASE));
}

static const CExpr *between(CTree *tree, const CExpr **subject, Int128 low, Int128 high) {
    const Type *type = (*subject)->type;
    if (low == high || low == type_least(type))
        return compared(tree, subject, low == high ? C_EQUAL : C_LESS_EQUAL, high);
    const CExpr *above = compared(tree, subject, C_GREATER_EQUAL, low);
    return high == type_greatest(type)
               ? above
               : c_binary(tree, C_AND, above, compared(tree, subject, C_LESS_EQUAL, high));
}

// A range of letters with the bit of their case cleared or set is two ranges.
static void unfold_case(Test *test) {
    enum { CASE = 'a' - 'A' };
    const CExpr *folded = test->subject->kind == C_CAST ? test->subject->a : test->subject;
    Int128 first = test->low & ~(Int128)CASE;
    if (test->is_set || first < 'A' || first + test->count - 1 > 'Z' ||
        folded->kind != (test->low & CASE ? C_BIT_OR : C_BIT_AND) || !is_number(folded->a) ||
        folded->a->type->size > test->subject->type->size)
        return;
    const CExpr *mask = folded->b;
    bool folds = folded->kind == C_BIT_OR ? c_is_integer(mask, CASE)
                 : mask->kind == C_COMPLEMENT
                     ? c_is_integer(mask->a, CASE) && mask->type->is_signed
                     : c_is_integer(mask, UINT8_MAX - CASE) && folded->a->type->size == 1;
    uint64_t letters = ((uint64_t)1 << test->count) - 1;
    if (folds)
        *test = (Test){folded->a,          first,
                       CASE + test->count, letters | letters << CASE,
                       .is_set = true,     .negated = test->negated};
}

static const CExpr *spelt(CTree *tree, const Test *test) {
    enum { LEAST_RANGE = 4 };
    const CExpr *subject = test->subject, *again = repeated(subject), *whole = NULL;
    if (!again || test->wraps)
        return NULL;
    if (!test->is_set)
        whole = between(tree, &subject, test->low, test->low + test->count - 1);
    for (unsigned i = 0; test->is_set && i < test->count; i++) {
        unsigned length = 0;
        while (i + length < test->count && test->members >> (i + length) & 1)
            length++;
        if (!length)
            continue;
        Int128 low = test->low + i;
        i += length < LEAST_RANGE ? 0 : length - 1;
        if (test->low + i > type_greatest(again->type))
            return NULL;
        const CExpr *term = between(tree, &subject, low, test->low + i);
        whole = whole ? c_binary(tree, C_OR, whole, term) : term;
    }
    if (!whole || (test->is_set && whole->tokens > LONGEST_SET))
        return NULL;
    return tidy_value(tree, test->negated ? c_negate(tree, whole) : whole);
}

// Whether the set, which is tested second, is of the guard's subject.
static bool shares_subject(const Test *guard, const Test *set) {
    const CExpr *again = repeated(guard->subject), *other = set->subject;
    if (!again || c_equal(again, other))
        return again;
    // A narrower view of a small number changes nothing, and a masked shift sees only its low bits.
    bool is_small = guard->low >= 0 && guard->low + guard->count <= INT8_MAX + 1;
    return is_small && ((other->kind == C_CAST && c_equal(again, other->a)) ||
                        (set->wraps && again->kind == C_CAST && c_equal(again->a, other)));
}

// A set comes after the test that its shift is in range, which it makes needless.
static const CExpr *guarded_set(CTree *tree, const CExpr *guarding, const CExpr *guarded,
                                bool negated) {
    Test set, guard;
    if (!read_set(tree, guarded, true, &set) || !read_range(tree, guarding, &guard) ||
        !shares_subject(&guard, &set) || guard.negated != negated || guard.low < set.low ||
        guard.low + guard.count > set.low + set.count)
        return NULL;
    guard.is_set = true;
    guard.members = (set.negated == negated ? set.members : ~set.members) >> (guard.low - set.low);
    return spelt(tree, &guard);
}

// Two ranges are tested as the one that spans both, less the gap between them.
static const CExpr *range_with_gap(CTree *tree, const CExpr *first, const CExpr *second,
                                   bool negated) {
    Test tests[2];
    if (!read_range(tree, first, &tests[0]) || !read_range(tree, second, &tests[1]) ||
        tests[0].negated == tests[1].negated || !shares_subject(&tests[0], &tests[1]) ||
        tests[0].subject->type != tests[1].subject->type)
        return NULL;
    Test span = tests[tests[0].negated != negated], gap = tests[tests[0].negated == negated];
    if (span.count > SET_BITS || gap.low <= span.low ||
        gap.low + gap.count >= span.low + span.count)
        return NULL;
    span.subject = tests[0].subject;
    span.is_set = true;
    span.members = ~((((uint64_t)1 << gap.count) - 1) << (gap.low - span.low));
    return spelt(tree, &span);
}

// The last two parts of a chain of && or ||, as one.
static const CExpr *joined(CTree *tree, const CExpr *expr) {
    const CExpr *before = expr->a->kind == expr->kind ? expr->a->a : NULL;
    const CExpr *first = before ? expr->a->b : expr->a;
    const CExpr *whole = guarded_set(tree, first, expr->b, expr->kind == C_OR);
    whole = whole ? whole : range_with_gap(tree, first, expr->b, expr->kind == C_OR);
    return whole && before ? c_binary(tree, expr->kind, before, whole) : whole;
}

const CExpr *idiom_test(Idioms *idioms, const CExpr *expr, bool as_truth) {
    CTree *tree = idioms->tree;
    Test test;
    if (expr->kind == C_AND || expr->kind == C_OR)
        return joined(tree, expr);
    bool found = (read_range(tree, expr, &test) && !test.is_plain) ||
                 (read_set(tree, expr, as_truth, &test) && (as_truth || expr->type->size == 4)) ||
                 ((as_truth || expr->kind != C_BIT_AND) && read_pair(expr, &test));
    if (found)
        unfold_case(&test);
    return found ? spelt(tree, &test) : NULL;
}

const CExpr *idiom_strict(const Idioms *idioms, const CExpr *expr) {
    enum { LARGEST = 10 };
    const CExpr *limit = expr->b;
    if ((expr->kind != C_LESS_EQUAL && expr->kind != C_GREATER_EQUAL) || limit->kind != C_INTEGER ||
        limit->style != C_ANY_BASE || !limit->value || limit->value > LARGEST ||
        !is_number(expr->a))
        return expr;
    bool is_upper = expr->kind == C_LESS_EQUAL;
    if (is_upper ? limit->value > 1 : bits_is_power_of_two(limit->value))
        return expr;
    return c_binary(
        idioms->tree, is_upper ? C_LESS : C_GREATER, expr->a,
        c_integer(idioms->tree, limit->type, limit->value + (is_upper ? 1 : -1), C_ANY_BASE));
}

static bool is_mentioned(const CStmt *list, const CVariable *variable) {
    for (const CStmt *s = list; s; s = s->next)
        if (idiom_mentions(s, variable) || is_mentioned(s->body, variable) ||
            is_mentioned(s->other, variable))
            return true;
    return false;
}

void idiom_unbias(Idioms *idioms, CStmt *declaration) {
    CTree *tree = idioms->tree;
    CStmt *user = declaration->next;
    const CVariable *variable = tidy_defined(declaration->expr);
    const CExpr *target = declaration->expr->a, *value = declaration->expr->b;
    if (!variable || !user || user->kind != C_IF || !is_number(target) ||
        value->kind != C_SUBTRACT || value->b->kind != C_INTEGER || !is_number(value->a) ||
        value->a->type->size != target->type->size || user->expr->effects & C_ASSIGNS ||
        tidy_mentions(user->expr, variable) != 2)
        return;
    const CExpr *distance =
        c_cast(tree, target->type, c_binary(tree, C_SUBTRACT, target, value->b));
    const CExpr *test =
        idiom_test(idioms, tidy_replace(tree, user->expr, variable, distance), true);
    if (!test || is_mentioned(user->body, variable) || is_mentioned(user->other, variable) ||
        is_mentioned(user->next, variable))
        return;
    declaration->expr = c_binary(tree, C_ASSIGN, target, value->a);
    user->expr = test;
    idioms->uses[variable->index].meaning = idiom_meaning(idioms, value->a);
}
