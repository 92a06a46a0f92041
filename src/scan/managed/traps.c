// The checks that Rust and Swift make as they run. A path goes on as if each passed, and one is
// reported only if input can make it fail, whatever the values are that we know nothing of.
#include "scan/managed/managed.h"

typedef struct {
    bool has_input, has_length, has_field;
    bool takes_caller; // the length that an entry point is given counts as input
} Choice;

static bool is_not_chosen(Explorer *x, Term term, void *context) {
    Choice *choice = context;
    const Symbol *symbol = term_info(x, term)->symbol;
    unsigned traits = symbol->source && !symbol->is_loose ? symbol->source->traits : 0;
    choice->has_input |= term_origin(x, term) & FROM_INPUT || traits & TEXT_DECODED;
    choice->has_length |= (traits & TEXT_UNSIZED) != 0;
    choice->has_field |= (traits & TEXT_DECODED) != 0;
    return !(traits & (TEXT_UNSIZED | TEXT_DECODED)) && !term_is_free(x, term) &&
           !(choice->takes_caller && term_origin(x, term) == FROM_CALLER);
}

// Whether input chooses all that the term depends on, and nothing else has limited that.
static bool is_chosen(Explorer *x, Term a, Choice *choice) {
    if (term_find(x, a, is_not_chosen, choice))
        return false;
    for (const Relation *relation = x->path.relations; relation; relation = relation->next)
        for (unsigned i = 0;
             relation->symbols & term_info(x, a)->symbols && i < relation->sum.count; i++)
            if (term_find(x, relation->sum.parts[i].term, is_not_chosen,
                          &(Choice){.takes_caller = choice->takes_caller}))
                return false;
    return true;
}

static Suspicion steered(Explorer *x, Rule rule, Term goal) {
    Term input = term_symbol_from(x, goal, FROM_INPUT);
    return (Suspicion){rule, goal, .source = term_source(x, input ? input : goal),
                       .is_steered = true};
}

// Ranges do not see through the test of a product, and the solver takes long to.
static bool is_small_product(Explorer *x, Term fails) {
    IrNode test = term_node(x, fails);
    for (unsigned i = 0; test.op == IR_NE && i < 2; i++) {
        IrNode high = term_node(x, test.in[i]);
        if (high.op != IR_SMULH && high.op != IR_UMULH)
            continue;
        Range a = range_of(x, high.a), b = range_of(x, high.b);
        return MAX(-(Int128)a.low, a.high) * MAX(-(Int128)b.low, b.high) <=
                   range_full(high.size).high ||
               a.most <= 1 || b.most <= 1;
    }
    return false;
}

bool detect_reachable(Explorer *x, Rule rule, Term fails, const char *message) {
    if (is_small_product(x, fails))
        return false;
    Choice choice = {0};
    Suspicion suspicion = steered(x, rule, fails);
    bool is_fault = path_truth(x, fails) != TRUTH_FALSE && is_chosen(x, fails, &choice) &&
                    choice.has_input && fault_report(x, &suspicion, "%s", message);
    path_assume(x, term_not(x, fails));
    return is_fault;
}

// In `data[data[0]]` the length is as much the input's as the index is.
static bool can_be_short(Explorer *x, Term limit, Term index, Term fails) {
    const Source *source = term_source(x, index);
    Choice choice = {.takes_caller = source && source->kind == SOURCE_CALLER &&
                                     term_is_free(x, index) && term_info(x, limit)->symbol};
    return is_chosen(x, fails, &choice) &&
           (choice.has_length || choice.has_field || (choice.takes_caller && choice.has_input));
}

static void report_order(Explorer *x, Rule rule, Term fails, Term index, const char *by) {
    Suspicion suspicion = steered(x, rule, fails);
    suspicion.subject = by;
    const char *what = by ? arena_printf(x->arena, "the index or length that %s trusts", by)
                          : "this index",
               *end = by ? "" : ", which stops the program";
    const Source *own = term_source(x, index);
    if (term_origin(x, index) & FROM_INPUT || (own && own->traits & TEXT_DECODED)) {
        fault_report(x, &suspicion, "input can put %s out of range%s", what, end);
    } else if (suspicion.source) {
        // Each further index into the same input is the same fault.
        suspicion.identity =
            hash_with(suspicion.source->spot.frame->routine->id, suspicion.source->spot.node);
        fault_report(x, &suspicion, "input can be too short for %s%s", what, end);
    } else {
        suspicion.is_steered = false;
        fault_report(x, &suspicion, "%s is out of range%s", what, end);
    }
}

void detect_order(Explorer *x, Rule rule, IrOp op, Term low, Term high, const char *by) {
    Term fails = term_binary(x, op, low, high);
    Truth truth = path_truth(x, fails);
    if (truth == TRUTH_FALSE)
        return;
    bool is_signed = op == IR_SLT || op == IR_SLE;
    Linear excess = {.constant = op == IR_ULE || op == IR_SLE};
    linear_add(x, &excess, high, 1, is_signed);
    linear_add(x, &excess, low, -1, is_signed);
    unsigned origin = term_origin(x, low) | term_origin(x, high);
    // Unsafe code is also judged by what is sure, and by where its own loops end.
    bool is_sure = by && !(origin & ~FROM_COUNT) && linear_can_pass(x, &excess);
    bool is_steered = origin & FROM_INPUT && (term_is_free(x, high) || !term_origin(x, high)) &&
                      linear_can_pass(x, &excess);
    // An index that is below 0 stands on the other side.
    if (is_sure || is_steered || can_be_short(x, low, high, fails))
        report_order(
            x, rule, fails,
            is_signed && ir_is_const(x->terms, high, 0) && term_is_free(x, low) ? low : high, by);
    path_assume(x, term_not(x, fails));
}

// A comparison with 0 has been folded to an equality.
static void check_index(Explorer *x, Term fails, const char *by) {
    IrNode node = term_node(x, fails);
    Rule rule = by ? RULE_UNSAFE_API : RULE_INDEX;
    if (node.op >= IR_ULT && node.op <= IR_SLE)
        detect_order(x, rule, node.op, node.a, node.b, by);
    else if (node.op == IR_EQ && ir_is_const(x->terms, node.b, 0))
        detect_order(x, rule, IR_ULE, node.a, node.b, by);
    else if (node.op == IR_NE && ir_is_const(x->terms, node.b, 0))
        detect_order(x, rule, IR_ULT, node.b, node.a, by);
    else if (by && node.op == IR_CONST)
        detect_order(x, rule, IR_ULE, term_word(x, 0), term_word(x, 0), by);
}

static bool is_fallible(Explorer *x, Term term, void *context) {
    const Source *source = term_info(x, term)->symbol->source;
    (void)context;
    return source && source->traits & TEXT_FALLIBLE;
}

// The input that has just made a callee give nil, as `init?(rawValue:)` does; or 0. Any other path
// that is sure of nil is not input's doing alone.
static Term cause_of_nil(Explorer *x) {
    const Decision *last = x->path.decisions;
    while (last && !last->is_branch)
        last = last->next;
    if (!last || last->spot.frame->caller != x->path.frame)
        return 0;
    Choice choice = {0};
    return is_chosen(x, last->condition, &choice)
               ? term_symbol_from(x, last->condition, FROM_INPUT)
               : term_find(x, last->condition, is_fallible, NULL);
}

static void check_unwrap(Explorer *x, Term fails) {
    Term tag = path_truth(x, fails) == TRUTH_OPEN ? term_find(x, fails, is_fallible, NULL)
                                                  : cause_of_nil(x);
    if (tag)
        fault_report(x,
                     &(Suspicion){RULE_UNWRAP, fails, .source = term_info(x, tag)->symbol->source,
                                  .is_steered = true},
                     "input can make this value nil, and unwrapping it then stops the program");
}

int managed_branch(Explorer *x, const uint32_t *ways, Term condition) {
    const BlockFacts *blocks = x->path.frame->routine->blocks;
    int failing = blocks[ways[1]].trap > blocks[ways[0]].trap;
    Trap trap = blocks[ways[failing]].trap;
    if (trap == blocks[ways[!failing]].trap)
        return -1;
    Term fails = failing ? term_not(x, condition) : condition;
    if (path_truth(x, fails) != TRUTH_FALSE) {
        if (trap == TRAP_INDEX || trap == TRAP_DEBUG_INDEX)
            check_index(x, fails, trap == TRAP_INDEX ? NULL : "a release build");
        else if (trap == TRAP_UNWRAP)
            check_unwrap(x, fails);
        else if (trap == TRAP_OVERFLOW)
            detect_reachable(x, RULE_OVERFLOW_TRAP, fails,
                             "input can make this arithmetic overflow, which stops the program");
        else if (trap == TRAP_DIVISION)
            detect_reachable(x, RULE_DIVISION, fails,
                             "input can make the divisor 0, which stops the program");
    }
    if (range_of(x, fails).most)
        path_assume(x, term_not(x, fails));
    return !failing;
}

bool managed_allows(const Explorer *x, const Suspicion *suspicion, Spot at) {
    const Routine *routine = at.frame->routine;
    const Object *object = suspicion->object;
    Rule rule = suspicion->rule;
    bool is_swift = routine->unit->language == LANGUAGE_SWIFT;
    if (rule >= RULE_FORMAT)
        return true;
    if (rule == RULE_DIVISION)
        return is_swift && ir_op(routine->f, at.node) == IR_BRANCH;
    if (rule > RULE_BAD_FREE && (rule != RULE_NULL || is_swift))
        return false;
    // Safe Swift reaches no block that has a maker, and nothing that has gone.
    if (is_swift)
        return rule == RULE_USE_AFTER_RETURN ? suspicion->origin.frame != NULL
                                             : object && object->maker;
    return routine->notes[at.node] & NOTE_UNSAFE ||
           (x->path.has_run_unsafe && (rule == RULE_USE_AFTER_FREE || rule == RULE_DOUBLE_FREE));
}
