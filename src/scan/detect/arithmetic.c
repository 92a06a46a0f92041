// Division by zero, overflow, and sizes that wrap.
//
// Machine code does not say which sums are signed. In source a sanitizer has marked them. Elsewhere
// only arithmetic on a number that was read as such is judged, and only if nothing has limited it.
#include "scan/detect/detect.h"

enum { DEEPEST_SIZE = 4 };

static bool is_controlled(Explorer *x, Term a) {
    return term_origin(x, a) & (FROM_INPUT | FROM_CHANCE) && term_is_free(x, a);
}

static bool is_fixed(Explorer *x, Term a) {
    return range_known(x, a, &(int64_t){0});
}

static Suspicion about(Explorer *x, Rule rule, Term goal, Value a, Value b) {
    const Source *source = term_source(x, a.term);
    source = source ? source : term_source(x, b.term);
    return (Suspicion){rule,
                       goal,
                       .origin = source ? (Spot){0} : mark_of(x, a.mark ? a : b),
                       .origin_note = "the value is set here",
                       .source = source,
                       .is_steered = source};
}

void detect_divisor(Explorer *x, Value divisor) {
    Range range = range_of(x, divisor.term);
    detect_defined(x, divisor.term, "used as a divisor");
    if (range.least || term_size(x, divisor.term) > 8)
        return;
    Term is_zero = term_is_zero(x, divisor.term);
    if (!range.most || (is_controlled(x, divisor.term) && path_truth(x, is_zero) != TRUTH_FALSE)) {
        Suspicion suspicion = about(x, RULE_DIVISION, is_zero, divisor, divisor);
        // A value that only a test showed to be 0 may have been tested out of caution.
        const Symbol *symbol = term_info(x, divisor.term)->symbol;
        if (symbol && symbol->null_since && !suspicion.source) {
            suspicion.origin = symbol->null_since->spot;
            suspicion.origin_note = "it is found to be 0";
        }
        if (!suspicion.origin.frame || !symbol || !suspicion.origin.frame->has_returned)
            fault_report(x, &suspicion,
                         range.most ? "the divisor is unchecked, and may be 0"
                                    : "the divisor is 0");
    }
    path_assume(x, term_not(x, is_zero));
}

void detect_float_divisor(Explorer *x, Value divisor) {
    unsigned origin = term_origin(x, divisor.term), size = term_size(x, divisor.term);
    if (origin & ~FROM_FREE || origin == FROM_COUNT || size > 8)
        return;
    Term is_zero = term_make(x, (IrNode){.op = IR_FCMP,
                                         .size = 1,
                                         .aux = IR_EQUAL,
                                         .a = divisor.term,
                                         .b = term_const(x, size, 0)});
    Suspicion suspicion = about(x, RULE_DIVISION, is_zero, divisor, divisor);
    suspicion.needs_values = true;
    if (path_truth(x, is_zero) != TRUTH_FALSE)
        fault_report(x, &suspicion, "the divisor %s 0, and the quotient is made an integer",
                     origin ? "may be" : "is");
}

typedef struct {
    Int128 low, high;
} Interval;

static Interval interval_of(Explorer *x, Term a, bool is_signed) {
    Range range = range_of(x, a);
    return is_signed ? (Interval){range.low, range.high} : (Interval){range.least, range.most};
}

// The results that the operation would have if it did not wrap.
static Interval exactly(Explorer *x, IrOp op, Term a, Term b, bool is_signed) {
    Interval first = interval_of(x, a, is_signed),
             second = interval_of(x, b, is_signed || ir_op(x->terms, b) == IR_CONST);
    if (op != IR_MUL)
        return op == IR_ADD ? (Interval){first.low + second.low, first.high + second.high}
                            : (Interval){first.low - second.high, first.high - second.low};
    // Such a product is past every limit already.
    second.high = MIN(second.high, INT64_MAX);
    Int128 corners[] = {first.low * second.low, first.low * second.high, first.high * second.low,
                        first.high * second.high};
    Interval result = {corners[0], corners[0]};
    for (unsigned i = 1; i < 4; i++)
        result = (Interval){MIN(result.low, corners[i]), MAX(result.high, corners[i])};
    return (Interval){a == b ? MAX(result.low, 0) : result.low, result.high};
}

// The condition that the operation wraps.
static Term wraps(Explorer *x, IrOp op, Term a, Term b, bool is_signed) {
    unsigned size = term_size(x, a);
    Term result = term_binary(x, op, a, b), zero = term_const(x, size, 0);
    if (op == IR_MUL) {
        Term sign =
            is_signed ? term_binary(x, IR_ASHR, result, term_const(x, size, size * 8 - 1)) : zero;
        return term_binary(x, IR_NE, term_binary(x, is_signed ? IR_SMULH : IR_UMULH, a, b), sign);
    }
    bool is_negative = ir_op(x->terms, b) == IR_CONST && range_of(x, b).low < 0;
    if (!is_signed)
        return (op == IR_ADD) != is_negative ? term_binary(x, IR_ULT, result, a)
                                             : term_binary(x, IR_ULT, a, result);
    Term falls = op == IR_ADD ? term_binary(x, IR_SLT, b, zero) : term_binary(x, IR_SLT, zero, b);
    return term_binary(x, IR_NE, term_binary(x, IR_SLT, result, a), falls);
}

static const char *operation_name(IrOp op) {
    return op == IR_ADD ? "addition" : op == IR_SUB ? "subtraction" : "multiplication";
}

static bool passes_limit(Explorer *x, IrOp op, Term a, Term b, bool is_below) {
    Range full = range_full(term_size(x, a));
    Interval result = exactly(x, op, a, b, true);
    if (is_below ? result.low >= full.low : result.high <= full.high)
        return false;
    if (is_below ? result.high < full.low : result.low > full.high)
        return true;
    if (!is_controlled(x, a) && !is_controlled(x, b))
        return false;
    if (op == IR_MUL)
        return (is_controlled(x, a) || is_fixed(x, a)) && (is_controlled(x, b) || is_fixed(x, b));
    Linear excess = {.constant = is_below ? full.low : -(Int128)full.high};
    linear_add(x, &excess, a, is_below ? -1 : 1, true);
    linear_add(x, &excess, b, is_below == (op == IR_ADD) ? -1 : 1, true);
    return linear_can_pass(x, &excess);
}

// Returns whether it was reported.
static bool report_signed(Explorer *x, IrOp op, Value a, Value b, bool is_below, const char *type) {
    Term goal = wraps(x, op, a.term, b.term, true);
    Suspicion suspicion = about(x, is_below ? RULE_UNDERFLOW : RULE_OVERFLOW, goal, a, b);
    suspicion.subject = operation_name(op);
    bool is_sure = path_truth(x, goal) == TRUTH_TRUE;
    if (!fault_report(x, &suspicion, "this %s %s the %s value of %s", operation_name(op),
                      is_sure ? "passes" : "can pass", is_below ? "least" : "largest", type))
        return false;
    if (!is_sure)
        path_assume(x, term_not(x, goal));
    return true;
}

static void check_shift(Explorer *x, const Check *check, Value count, Term fails) {
    Range range = range_of(x, count.term);
    unsigned bits = check->size * 8;
    if (range.most < bits || (range.least < bits && !is_controlled(x, count.term)))
        return;
    Term beyond = term_binary(x, IR_ULE, term_const(x, term_size(x, count.term), bits), count.term);
    Suspicion suspicion = about(x, RULE_SHIFT, term_binary(x, IR_AND, beyond, fails), count, count);
    if (fault_report(x, &suspicion, "the count of a shift of %s %s not below %u", check->type,
                     range.least < bits ? "may be" : "is", bits) &&
        range.least < bits)
        path_assume(x, term_not(x, beyond));
}

void detect_checked(Explorer *x, const Check *check, Value a, Value b, Term fails) {
    if (check->kind == CHECK_SHIFT) {
        check_shift(x, check, b, fails);
        return;
    }
    a.term = term_resize(x, a.term, check->size, true);
    b.term = term_resize(x, b.term, check->size, true);
    if (check->kind == CHECK_DIVIDE) {
        detect_divisor(x, b);
        return;
    }
    if (check->kind == CHECK_NEGATE)
        a = value_of(term_const(x, check->size, 0));
    IrOp op = check->kind == CHECK_ADD ? IR_ADD : check->kind == CHECK_MULTIPLY ? IR_MUL : IR_SUB;
    for (unsigned i = 0; check->is_signed && i < 2; i++)
        if (passes_limit(x, op, a.term, b.term, i) && report_signed(x, op, a, b, i, check->type))
            return;
}

// The symbol that says how a number was read, if the term is only that number.
static const Symbol *number_of(Explorer *x, Term a) {
    static const Symbol chance = {0};
    if (!(term_origin(x, a) & FROM_NUMBER) || !term_is_free(x, a))
        return NULL;
    if (ir_op(x->terms, a) == IR_EXTRACT && !term_node(x, a).aux && term_size(x, a) == 4)
        a = term_node(x, a).a;
    return term_origin(x, a) & FROM_CHANCE ? &chance : term_info(x, a)->symbol;
}

static void judge_unchecked(Explorer *x, IrOp op, Value a, Value b) {
    unsigned size = term_size(x, a.term);
    Range range = range_of(x, a.term), full = range_full(size);
    const Symbol *number = number_of(x, a.term);
    bool is_extreme =
        range.low == range.high && size > 1 && (range.low == full.low || range.low == full.high);
    if (!is_extreme && (!number || !(is_fixed(x, b.term) || number_of(x, b.term))))
        return;
    bool is_unsigned =
        number && (number->is_unsigned ||
                   (!number->is_signed && op != IR_MUL && (range.least || range.most < full.most) &&
                    (range.least == 1 || range.most == full.most - 1)));
    const char *type = arena_printf(x->arena, "a signed number of %u bits", size * 8);
    for (unsigned i = 0;
         !is_unsigned && (size < 4 || !x->path.frame->routine->unit->has_checks) && i < 2; i++)
        if ((op == IR_MUL && a.term == b.term ? range.high == full.high || range.low == full.low
             : i                              ? range.low == full.low
                                              : range.high == full.high) &&
            passes_limit(x, op, a.term, b.term, i) && report_signed(x, op, a, b, i, type))
            return;
    Interval result = exactly(x, op, a.term, b.term, false);
    if (!number || number->is_signed || !fault_is_wanted(x, RULE_UNSIGNED_WRAP) ||
        !((result.low < 0 && !range.least) || (result.high > full.most && range.most == full.most)))
        return;
    Suspicion suspicion = about(x, RULE_UNSIGNED_WRAP, wraps(x, op, a.term, b.term, false), a, b);
    fault_report(x, &suspicion, "this %s of an unsigned number of %u bits can wrap round",
                 operation_name(op), size * 8);
}

void detect_unchecked(Explorer *x, IrRef ref) {
    const IrFunc *f = x->path.frame->routine->f;
    unsigned size = ir_size(f, ref);
    for (; ir_op(f, ref) == IR_ZEXT || ir_op(f, ref) == IR_SEXT ||
           (ir_op(f, ref) == IR_EXTRACT && !f->nodes[ref].aux);
         ref = f->nodes[ref].a)
        size = MIN(size, ir_size(f, f->nodes[ref].a));
    IrNode node = ir_node(f, ref);
    if ((node.op != IR_ADD && node.op != IR_SUB && node.op != IR_MUL) || size > 8 ||
        ir_op(f, node.a) == IR_CONST)
        return;
    Value a = execute_value(x, node.a), b = execute_value(x, node.b);
    if (term_origin(x, a.term) & ~FROM_FREE || term_origin(x, b.term) & ~FROM_FREE)
        return;
    a.term = term_extract(x, a.term, 0, size);
    b.term = term_extract(x, b.term, 0, size);
    IrRef user = x->node;
    x->node = ref;
    judge_unchecked(x, node.op, a, b);
    x->node = user;
}

// What goes wrong within a size, and how to say it; or 0.
static Term size_fault(Explorer *x, Term a, bool is_signed, unsigned depth, const char **what) {
    IrNode node = term_node(x, a);
    if (depth == DEEPEST_SIZE || !(term_origin(x, a) & FROM_INPUT))
        return 0;
    if (node.op == IR_ZEXT || node.op == IR_SEXT)
        return size_fault(x, node.a, node.op == IR_SEXT, depth, what);
    if (node.op == IR_EXTRACT && !node.aux && node.size < 4 && term_size(x, node.a) <= 8) {
        const Symbol *whole = term_info(x, node.a)->symbol;
        *what = arena_printf(x->arena, "is cut to %u bits", node.size * 8);
        return whole && !whole->offset && is_controlled(x, node.a) &&
                       range_of(x, node.a).high > (int64_t)bits_mask(node.size)
                   ? term_binary(x, IR_SLT,
                                 term_const(x, term_size(x, node.a), bits_mask(node.size)), node.a)
                   : 0;
    }
    if (node.op != IR_ADD && node.op != IR_MUL)
        return 0;
    Term inner = size_fault(x, node.a, is_signed, depth + 1, what);
    inner = inner ? inner : size_fault(x, node.b, is_signed, depth + 1, what);
    if (inner || !term_is_free(x, a))
        return inner;
    Range full = range_full(node.size);
    *what = arena_printf(x->arena, "can wrap round in %s %s of %u bits",
                         node.op == IR_ADD ? "an" : "a", operation_name(node.op), node.size * 8);
    return exactly(x, node.op, node.a, node.b, is_signed).high >
                   (is_signed ? (Int128)full.high : (Int128)full.most)
               ? wraps(x, node.op, node.a, node.b, is_signed)
               : 0;
}

bool detect_size(Explorer *x, Term size, const char *by) {
    const char *what = NULL;
    Term fault = size_fault(x, size, false, 0, &what);
    if (!fault)
        return false;
    // A size that has become huge is only refused.
    Term goal =
        term_binary(x, IR_AND, fault, term_binary(x, IR_ULE, size, term_word(x, INT32_MAX)));
    Suspicion suspicion = about(x, RULE_SIZE_WRAP, goal, value_of(size), value_of(size));
    suspicion.subject = by;
    return fault_report(x, &suspicion, "the size that %s is given %s", by, what);
}
