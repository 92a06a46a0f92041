// The path in hand: its trail, its forks, and the conditions that it has assumed.
#include "scan/engine/explorer.h"

uintptr_t *map_at(Explorer *x, uint64_t key) {
    Map *map = &x->map;
    if (map->count >= map->mask / 2) {
        Map old = *map;
        uint32_t capacity = old.keys ? 4 * (old.mask + 1) : 256;
        *map = (Map){ARENA_NEW(x->arena, uint64_t, capacity),
                     ARENA_NEW(x->arena, uintptr_t, capacity), 0, capacity - 1};
        for (uint32_t i = 0; old.keys && i <= old.mask; i++)
            if (old.keys[i])
                *map_at(x, old.keys[i]) = old.values[i];
    }
    key += !key;
    uint32_t i = key & map->mask;
    while (map->keys[i] && map->keys[i] != key)
        i = (i + 1) & map->mask;
    map->count += !map->keys[i];
    map->keys[i] = key;
    return &map->values[i];
}

void path_remember(Explorer *x, void *address, unsigned size) {
    Undo undo = {address, 0, (uint8_t)size};
    memcpy(&undo.old, address, size);
    VEC_PUSH(x->arena, x->trail, undo);
}

void path_undo(Explorer *x, uint32_t trail) {
    for (; x->trail.count > trail; x->trail.count--) {
        const Undo *undo = &x->trail.at[x->trail.count - 1];
        memcpy(undo->address, &undo->old, undo->size);
    }
    x->epoch++;
}

unsigned path_choose(Explorer *x, unsigned count, unsigned first) {
    if (count < 2 || x->is_over || x->choices == MOST_CHOICES)
        return first;
    x->path.forks++;
    if (x->choices == x->script.count) {
        x->script.count++;
        for (unsigned other = count - 1; other > 0; other--) {
            x->script.at[x->choices] = (first + other) % count;
            VEC_PUSH(x->arena, x->forks, (Fork){x->before, x->trail_before, x->script});
        }
        x->script.at[x->choices] = first;
    }
    unsigned chosen = x->script.at[x->choices++];
    return MIN(chosen, count - 1);
}

bool path_backtrack(Explorer *x) {
    if (!x->forks.count)
        return false;
    const Fork *fork = &x->forks.at[--x->forks.count];
    path_undo(x, fork->trail);
    x->path = fork->path;
    x->script = fork->script;
    x->is_over = false;
    x->stamp++;
    return true;
}

static bool is_order(IrOp op) {
    return op >= IR_ULT && op <= IR_SLE;
}

// For a comparison, a sum that is at most 0 where it holds; for an equality, one that is 0.
static Linear as_sum(Explorer *x, IrNode node) {
    bool is_signed = node.op != IR_ULT && node.op != IR_ULE;
    Linear sum = {.constant = node.op == IR_ULT || node.op == IR_SLT};
    linear_add(x, &sum, node.a, 1, is_signed);
    linear_add(x, &sum, node.b, -1, is_signed);
    return sum;
}

// Ranges say all that there is to say of a value and a constant.
static bool is_relation(const Explorer *x, IrNode node) {
    if (node.op < IR_EQ || node.op > IR_SLE)
        return false;
    uint64_t symbols = term_info(x, node.a)->symbols | term_info(x, node.b)->symbols;
    return symbols & (symbols - 1) ||
           (term_info(x, node.a)->symbols && term_info(x, node.b)->symbols);
}

Truth path_truth(Explorer *x, Term condition) {
    Range range = range_of(x, condition);
    IrNode node = term_node(x, condition);
    if (!range.most || range.least)
        return range.least ? TRUTH_TRUE : TRUTH_FALSE;
    if (!is_relation(x, node))
        return TRUTH_OPEN;
    Linear sum = as_sum(x, node);
    // `(unsigned)(a - b) <= 9` is meant to wrap.
    bool is_wrapping = node.op >= IR_ULT && node.op <= IR_ULE && sum.is_assumed &&
                       (ir_op(x->terms, node.a) == IR_CONST || ir_op(x->terms, node.b) == IR_CONST);
    if (sum.is_lost || is_wrapping)
        return TRUTH_OPEN;
    Int128 most = linear_most(x, &sum), least = linear_least(x, &sum);
    if (is_order(node.op))
        return most <= 0 ? TRUTH_TRUE : least > 0 ? TRUTH_FALSE : TRUTH_OPEN;
    if (least > 0 || most < 0 || least == most)
        return (least == 0) == (node.op == IR_EQ) ? TRUTH_TRUE : TRUTH_FALSE;
    return TRUTH_OPEN;
}

bool path_knows_order(Explorer *x, Term a, Term b) {
    Range first = range_of(x, a), second = range_of(x, b);
    if (a == b || first.high <= second.low || first.low > second.high)
        return a == b || first.high <= second.low;
    Linear sum = linear_difference(x, a, b);
    return linear_most(x, &sum) <= 0;
}

static bool narrow_apart(Explorer *x, Term a, Term b) {
    int64_t value;
    unsigned size = term_size(x, a);
    if (!range_known(x, b, &value))
        return true;
    Range range = range_of(x, a);
    uint64_t bits = (uint64_t)value & bits_mask(size);
    if (range.low == range.high)
        return range.low != value;
    range = (Range){range.low + (range.low == value), range.high - (range.high == value),
                    range.least + (range.least == bits), range.most - (range.most == bits)};
    return range_narrow(x, a, range);
}

static bool narrow_ordered(Explorer *x, IrNode node) {
    unsigned size = term_size(x, node.a);
    Range a = range_of(x, node.a), b = range_of(x, node.b), full = range_full(size);
    int gap = node.op == IR_ULT || node.op == IR_SLT;
    if (node.op == IR_ULT || node.op == IR_ULE)
        return range_narrow(x, node.a, range_wrapped(0, (Int128)b.most - gap, size)) &&
               range_narrow(x, node.b, range_wrapped((Int128)a.least + gap, full.most, size));
    return range_narrow(x, node.a, range_wrapped(full.low, (Int128)b.high - gap, size)) &&
           range_narrow(x, node.b, range_wrapped((Int128)a.low + gap, full.high, size));
}

static bool is_boolean(const Explorer *x, Term a) {
    return term_size(x, a) == 1 && ir_maybe_ones(x->terms, a) <= 1;
}

// glibc's classes, each as its bit in the table and the first and last character that has it.
static bool narrow_class(Explorer *x, IrNode test) {
    static const struct {
        uint16_t bit;
        uint8_t first, last;
    } classes[] = {{0x800, '0', '9'}, {0x100, 'A', 'Z'},  {0x200, 'a', 'z'},   {0x400, 'A', 'z'},
                   {0x8, '0', 'z'},   {0x1000, '0', 'f'}, {0x2000, '\t', ' '}, {0x4000, ' ', '~'}};
    Term found = test.op == IR_AND ? term_symbol_from(x, test.a, FROM_DERIVED) : 0;
    const Symbol *symbol = found ? term_info(x, found)->symbol : NULL;
    int64_t mask;
    if (!symbol || !symbol->is_classes || !range_known(x, test.b, &mask))
        return true;
    IrNode operand = term_node(x, test.a);
    uint64_t bit = ((uint64_t)mask & bits_mask(test.size))
                   << (operand.op == IR_EXTRACT ? operand.aux * 8 : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        if (classes[i].bit == bit)
            return range_narrow(x, symbol->from,
                                range_wrapped(2 * classes[i].first, 2 * classes[i].last, x->word));
    return true;
}

bool path_narrow(Explorer *x, Term condition, bool is_true) {
    Range wanted = {is_true, is_true, is_true, is_true}, before = range_of(x, condition);
    const Range *fact = term_info(x, condition)->fact;
    if (range_is_empty(range_meet(before, wanted, 1)))
        return false;
    if (before.least == before.most && !fact)
        return true;
    if (!fact) {
        x->epoch++;
        PATH_SET(x, term_info(x, condition)->fact, arena_copy(x->arena, &wanted, sizeof wanted));
    }
    IrNode node = term_node(x, condition);
    if ((node.op == IR_AND || node.op == IR_OR) && is_boolean(x, node.a) && is_boolean(x, node.b)) {
        bool is_both = is_true == (node.op == IR_AND);
        int64_t value;
        for (unsigned i = 0; i < 2; i++)
            if ((is_both || (range_known(x, node.in[1 - i], &value) && value != is_true)) &&
                !path_narrow(x, node.in[i], is_true))
                return false;
        return true;
    }
    if (node.op < IR_EQ || node.op > IR_SLE || term_size(x, node.a) > 8)
        return true;
    static const uint8_t opposites[] = {IR_NE, IR_EQ, IR_ULE, IR_ULT, IR_SLE, IR_SLT};
    if (!is_true)
        node = (IrNode){.op = opposites[node.op - IR_EQ], .a = node.b, .b = node.a};
    if (node.op == IR_EQ)
        return range_narrow(x, node.a, range_of(x, node.b)) &&
               range_narrow(x, node.b, range_of(x, node.a));
    if (node.op != IR_NE)
        return narrow_ordered(x, node);
    return narrow_apart(x, node.a, node.b) && narrow_apart(x, node.b, node.a) &&
           (!ir_is_const(x->terms, node.b, 0) || narrow_class(x, term_node(x, node.a)));
}

static void relate(Explorer *x, Term condition) {
    IrNode node = term_node(x, condition);
    if (node.op == IR_AND && is_boolean(x, node.a) && is_boolean(x, node.b)) {
        relate(x, node.a);
        relate(x, node.b);
    }
    if (!is_relation(x, node))
        return;
    Linear sum = as_sum(x, node);
    // `9 < (unsigned)(a - b)` may hold because a < b.
    if (sum.is_assumed && (node.op == IR_ULT || node.op == IR_ULE) &&
        ir_op(x->terms, node.a) == IR_CONST)
        return;
    for (unsigned side = 0; side < (is_order(node.op) ? 1U : 2U); side++, linear_negate(&sum)) {
        Linear strict = sum;
        strict.constant++;
        if (node.op != IR_NE)
            linear_assume(x, sum);
        else if (linear_most(x, &sum) == 0)
            linear_assume(x, strict);
    }
}

static void record(Explorer *x, Term condition, unsigned doubt, bool is_branch) {
    if (x->is_over || ir_is_const(x->terms, condition, 1))
        return;
    // A relation may show that an operand can't wrap, so it comes before the ranges change.
    relate(x, condition);
    x->is_over = !path_narrow(x, condition, true) || !path_narrow(x, term_not(x, condition), false);
    Decision *decision = ARENA_NEW(x->arena, Decision, 1);
    *decision = (Decision){x->path.decisions, condition, spot_now(x), (uint8_t)doubt, is_branch};
    x->path.decisions = decision;
}

void path_assume(Explorer *x, Term condition) {
    record(x, condition, 0, false);
}

// Looking for the end of a text or a line is no test of what it holds.
static bool tests_contents(const Explorer *x, IrNode node) {
    const IrNode *constant = &x->terms->nodes[node.b];
    return (node.op != IR_EQ && node.op != IR_NE) || constant->op != IR_CONST ||
           (constant->imm && constant->imm != '\n' && constant->imm != '\r' &&
            constant->imm != bits_mask(constant->size));
}

static bool note_examined(Explorer *x, Term term, void *context) {
    const Symbol *symbol = term_info(x, term)->symbol;
    bool is_sweep = x->path.loop || (symbol->offset && ir_op(x->terms, symbol->offset) != IR_CONST);
    if (symbol->from) {
        term_find(x, symbol->from, note_examined, &(bool){true});
        if (!symbol->is_classes)
            term_loosen(x, symbol->from);
    }
    if (symbol->source && !symbol->source->is_examined && symbol->is_character && is_sweep &&
        *(bool *)context)
        PATH_SET(x, symbol->source->is_examined, true);
    return false;
}

void path_decide(Explorer *x, Term condition, unsigned doubt) {
    unsigned origin = term_origin(x, condition);
    IrNode node = term_node(x, condition);
    // Whoever calls a routine from outside may pass it anything.
    if (origin & (FROM_STATE | FROM_UNDEFINED) || (origin & FROM_CALLER && x->root->is_called))
        doubt++;
    else
        doubt = 0;
    loop_note_condition(x, condition);
    record(x, condition, doubt, true);
    if (x->is_over)
        return;
    if (origin & (FROM_INPUT | FROM_DERIVED))
        term_find(x, condition, note_examined, &(bool){tests_contents(x, node)});
    // Neither ranges nor the solver follow floats.
    if (node.op == IR_FCMP || (ir_ops[node.op].operands && ir_op(x->terms, node.a) == IR_FCMP))
        term_loosen(x, condition);
    if (origin & (FROM_INPUT | FROM_CHANCE))
        x->path.steering = hash_with(x->path.steering, hash_with(x->node, node.op));
    Symbol *symbol =
        node.op == IR_EQ && ir_is_const(x->terms, node.b, 0) ? term_info(x, node.a)->symbol : NULL;
    if (symbol)
        PATH_SET(x, symbol->null_since, x->path.decisions);
    // Two pointers that are equal lead to one object, which our memory does not know.
    if (node.op == IR_EQ && origin & FROM_ADDRESS && ir_op(x->terms, node.b) != IR_CONST) {
        memory_share(x, node.a);
        memory_share(x, node.b);
    }
}

bool path_settle(Explorer *x, Term condition) {
    Truth truth = path_truth(x, condition);
    if (truth != TRUTH_OPEN)
        return truth == TRUTH_TRUE;
    bool holds = path_choose(x, 2, 1);
    path_decide(x, holds ? condition : term_not(x, condition), 0);
    return holds;
}

Value path_marked(Explorer *x, Value value) {
    if (!value.mark && ir_op(x->terms, value.term) == IR_CONST) {
        VEC_PUSH(x->arena, x->marks, spot_now(x));
        value.mark = x->marks.count;
    }
    return value;
}

void path_event(Explorer *x, uint64_t kind) {
    x->path.events += hash_with(spot_hash(spot_now(x)), kind);
}

Source *path_source(Explorer *x, SourceKind kind, const char *function) {
    Source *source = ARENA_NEW(x->arena, Source, 1);
    *source = (Source){x->path.sources, kind, function, .spot = spot_now(x)};
    x->path.sources = source;
    return source;
}
