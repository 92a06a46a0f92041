// Gives a rotated loop its counter back. Compilers replace it by pointers and wider integers that
// move in step, and test those for equality:
//
//     p = a; do { s += *p; p++; } while (p != a + n);
//     i = 0; do { s += a[i]; i++; } while (i < n);
#include "decompile/structure_value.h"

enum { LARGEST_LOOP = 120, MOST_MOVERS = 8, LARGEST_STRIDE = 1 << 20 };

// A variable to which each pass adds a constant.
typedef struct {
    const CExpr *step;
    Node *node;
    int64_t stride;
    bool is_replaced;
    Linear form; // its value before it moves, in terms of the counter
} Mover;

typedef struct {
    Graph *graph;
    Node *header, *before, *back; // the last two are the header's predecessors
    Node *tester;                 // which each pass goes through, and which may leave
    unsigned side;                // of the tester, for staying
    // Whether the test is taken for the end of a pass. Any steps after it then move before it.
    bool is_rotated;
    uint32_t *stamps, *counts; // by variable: the last loop to assign it, and how many times
    uint32_t stamp;
    Mover movers[MOST_MOVERS];
    uint32_t mover_count;
    State entry;
    const CExpr *test; // for staying

    // The counter, and its first value and limit.
    const CExpr *counter, *first, *limit;
    Linear start; // the first value, in the terms of `entry`
    CKind comparison;
} Counting;

static Node *member(const Counting *c, uint32_t index) {
    return c->graph->by_loop[c->header->place + index];
}

static void count_assignments(Counting *c, const CExpr *expr) {
    if (!expr || !(expr->effects & C_ASSIGNS))
        return;
    const CVariable *variable = tidy_assigned(expr);
    if (variable) {
        uint32_t index = variable->index;
        c->counts[index] = c->stamps[index] == c->stamp ? c->counts[index] + 1 : 1;
        c->stamps[index] = c->stamp;
    }
    for (uint32_t i = c_operand_count(expr); i--;)
        count_assignments(c, c_operand(expr, i));
}

static bool is_invariant(const Counting *c, const CExpr *expr) {
    if (expr->kind == C_VARIABLE)
        return c->stamps[expr->variable->index] != c->stamp;
    for (uint32_t i = c_operand_count(expr); i--;)
        if (!is_invariant(c, c_operand(expr, i)))
            return false;
    return true;
}

static void note_mover(Counting *c, Node *node, const CExpr *step) {
    if (!is_silent(step) || c->counts[step->a->variable->index] != 1 ||
        !is_linear_type(step->type) || step->type->size < 4 || c->mover_count == MOST_MOVERS)
        return;
    Linear sum = linear_wrapped(&(State){.tree = c->graph->tree},
                                tidy_convert(c->graph->tree, step->type, step->b));
    int64_t stride = bits_signed((uint64_t)sum.constant, step->type->size);
    if (sum.count == 1 && sum.terms[0].factor == 1 && c_equal(sum.terms[0].atom, step->a) &&
        stride && stride < LARGEST_STRIDE && stride > -LARGEST_STRIDE)
        c->movers[c->mover_count++] = (Mover){.step = step, .node = node, .stride = stride};
}

static void find_movers(Counting *c) {
    const Node *header = c->header;
    c->stamp++;
    c->mover_count = 0;
    for (uint32_t i = 0; i < header->size; i++) {
        VEC_EACH (step, member(c, i)->steps)
            count_assignments(c, step->expr);
        count_assignments(c, member(c, i)->value);
    }
    for (Node *node = c->back; node != header->dominator; node = node->dominator)
        if (node->loop == header)
            VEC_EACH (step, node->steps)
                note_mover(c, node, step->expr);
}

static Mover *mover_of(Counting *c, const CExpr *expr) {
    for (uint32_t i = 0; i < c->mover_count; i++)
        if (c_equal(c->movers[i].step->a, expr))
            return &c->movers[i];
    return NULL;
}

// How much each pass adds to `expr`, modulo its width. Returns false if that varies.
static bool find_rate(Counting *c, const CExpr *expr, int64_t *rate) {
    Linear sum = linear_wrapped(&(State){.tree = c->graph->tree}, expr);
    *rate = 0;
    for (uint32_t i = 0; i < sum.count; i++) {
        const CExpr *atom = sum.terms[i].atom;
        const Mover *mover = mover_of(c, atom);
        if (mover ? atom->type->size < expr->type->size || sum.terms[i].factor != 1
                  : !is_invariant(c, atom))
            return false;
        *rate += mover ? mover->stride : 0;
    }
    return true;
}

// For `moving != fixed`: the number of further passes that makes them equal.
static bool solve_equality(const State *state, const CExpr *moving, const CExpr *fixed,
                           int64_t rate, Linear *passes) {
    Linear reached = linear_wrapped(state, moving);
    *passes = linear_wrapped(state, fixed);
    if (!linear_add(state, passes, &reached, -1))
        return false;
    linear_is_constant(passes, moving->type->size);
    if (!linear_divide(passes, rate))
        return false;
    Bounds bounds = linear_bounds(state, passes);
    return bounds.low >= 0 && bounds.high <= bits_mask(moving->type->size) / ABS(rate);
}

// For an order: likewise, provided that `moving` does not wrap on the way.
static bool solve_order(const State *state, const CExpr *test, const CExpr *moving, int64_t rate,
                        Linear *passes) {
    Linear last = linear_exact(state, moving);
    if (!condition_slack(state, test, passes))
        return false;
    passes->constant++;
    if (!linear_add(state, &last, passes, rate))
        return false;
    Bounds reached = linear_bounds(state, &last), room = bounds_of_type(moving->type);
    return linear_bounds(state, passes).low >= 0 && reached.low >= room.low &&
           reached.high <= room.high;
}

static bool moves_before_test(const Counting *c, const Mover *mover) {
    return mover->node->order <= c->tester->order;
}

// How many passes the loop completes, unless it is left another way.
static bool count_passes(Counting *c, Linear *passes) {
    CTree *tree = c->graph->tree;
    const CExpr *test = c->test;
    if (!c_is_comparison(test->kind) || test->effects || test->kind == C_EQUAL ||
        !is_linear_type(test->a->type) || !is_linear_type(test->b->type))
        return false;
    if (is_invariant(c, test->a))
        test = c_binary(tree, tidy_mirror(test->kind), test->b, test->a);
    const Type *type = test->a->type;
    int64_t rate;
    if (type->kind == TYPE_ARRAY || !is_invariant(c, test->b) || !find_rate(c, test->a, &rate) ||
        !rate)
        return false;
    if (type->kind == TYPE_INT) {
        const Type *common = type_common(tree->types, type, test->b->type);
        if (common->size != type->size ||
            (test->kind != C_NOT_EQUAL && common->is_signed != type->is_signed))
            return false;
    }
    c->entry = state_on_edge(c->graph, c->before, c->header);
    State state = state_copy(&c->entry);
    for (uint32_t i = 0; i < c->mover_count; i++)
        if (moves_before_test(c, &c->movers[i]))
            state_run(&state, c->movers[i].step);
    test = state_value(&state, test);
    bool is_solved =
        test->kind == C_NOT_EQUAL
            ? solve_equality(&state, test->a, tidy_convert(tree, type, test->b), rate, passes)
            : rate == 1 && test->kind <= C_LESS_EQUAL &&
                  solve_order(&state, test, test->a, rate, passes);
    passes->constant += is_solved && c->is_rotated;
    return is_solved;
}

// Names each atom of `sum` as the loop sees it. Returns false if one has no name there.
static bool name_atoms(const Counting *c, Linear *sum, bool must_last) {
    for (uint32_t i = 0; i < sum->count; i++) {
        const CExpr *name =
            state_name(&c->entry, sum->terms[i].atom, must_last ? c->stamps : NULL, c->stamp);
        if (!name)
            return false;
        sum->terms[i].atom = name;
    }
    return true;
}

static bool is_within(Bounds inner, Bounds outer) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

// Splits the number of passes into `limit - start`.
static bool split_passes(Counting *c, const Linear *passes, Linear *limit) {
    *limit = c->start = (Linear){0};
    for (uint32_t i = 0; i < passes->count; i++) {
        Linear *side = passes->terms[i].factor > 0 ? limit : &c->start;
        if (ABS(passes->terms[i].factor) != 1 || side->count ||
            passes->terms[i].atom->type->kind != TYPE_INT)
            return false;
        *side = linear_atom(passes->terms[i].atom);
    }
    // The limit is left bare, unless the counter would then start below zero.
    bool is_bare = limit->count && (c->start.count || passes->constant <= 0);
    c->start.constant = is_bare ? -passes->constant : 0;
    for (uint32_t i = 0; !is_bare && !c->start.count && i < c->mover_count; i++) {
        const CExpr *first = state_value(&c->entry, c->movers[i].step->a);
        if (c->movers[i].stride == 1 && first->kind == C_INTEGER && first->value <= 2)
            c->start.constant = (Int128)first->value;
    }
    limit->constant = passes->constant + c->start.constant;
    return true;
}

static bool make_counter(Counting *c, const Linear *passes) {
    CTree *tree = c->graph->tree;
    Linear limit;
    if (!split_passes(c, passes, &limit))
        return false;
    const Type *type = limit.count ? type_promote(tree->types, limit.terms[0].atom->type)
                                   : type_int(tree->types, 4, true);
    Bounds range = {linear_bounds(&c->entry, &c->start).low, linear_bounds(&c->entry, &limit).high};
    if (!is_within(range, bounds_of_type(type)))
        type = type_int(tree->types, 8, true);
    if (!is_within(range, bounds_of_type(type)) ||
        (type->is_signed && limit.count &&
         !is_within(bounds_of_type(limit.terms[0].atom->type), bounds_of_type(type))))
        return false;
    c->comparison = limit.count && limit.constant > 0 ? C_LESS_EQUAL : C_LESS;
    limit.constant -= c->comparison == C_LESS_EQUAL;
    Linear start = c->start;
    if (!name_atoms(c, &limit, true) || !name_atoms(c, &start, false))
        return false;
    CVariable *variable = ARENA_NEW(tree->arena, CVariable, 1);
    *variable =
        (CVariable){.name = "i", .type = type, .index = c->graph->function->variables.count};
    c->counter = c_variable(tree, variable);
    c->first = linear_write(tree, &start, type->size == 8);
    c->limit = linear_write(tree, &limit, type->size == 8);
    return true;
}

static bool is_live_on_exit(const Counting *c, const CVariable *variable) {
    for (uint32_t i = 0; i < c->header->size; i++)
        VEC_EACH (next, member(c, i)->next)
            if (!loop_contains(c->header, *next) && graph_is_live(c->graph, *next, variable))
                return true;
    return false;
}

static bool find_form(const Counting *c, Mover *mover) {
    const CExpr *variable = mover->step->a;
    Linear counter = linear_atom(c->counter), *form = &mover->form;
    *form = linear_wrapped(&c->entry, state_value(&c->entry, variable));
    if (!linear_add(&c->entry, form, &c->start, -mover->stride) || form->count > 2 ||
        !name_atoms(c, form, true)) {
        // Once it no longer moves, the variable itself keeps its first value.
        *form = linear_atom(variable);
        if (c->start.count || !linear_add(&c->entry, form, &c->start, -mover->stride))
            return false;
    }
    linear_is_constant(form, variable->type->size);
    return linear_add(&c->entry, form, &counter, mover->stride);
}

// Those in the test must go. Others go if they would read as plain subscripts or counts.
static bool choose_replaced(Counting *c) {
    for (Mover *mover = c->movers; mover < c->movers + c->mover_count; mover++) {
        const CVariable *variable = mover->step->a->variable;
        bool is_pointer = variable->type->kind == TYPE_POINTER;
        bool is_tested = tidy_mentions(c->test, variable), has_form = find_form(c, mover);
        bool is_plain =
            has_form && mover->form.count <= 1U + is_pointer &&
            (is_pointer ? mover->stride > 0 && !is_live_on_exit(c, variable) : mover->stride == 1);
        if (is_tested && !has_form)
            return false;
        mover->is_replaced = is_tested || is_plain;
    }
    // What came after the test will come before it.
    const Node *exit = c->tester->next.at[!c->side];
    for (uint32_t i = 0; c->is_rotated && c->back != c->tester && i < c->back->steps.count; i++) {
        const CExpr *step = c->back->steps.at[i].expr;
        const Mover *mover = is_silent(step) ? mover_of(c, step->a) : NULL;
        if (!is_silent(step) ||
            (!(mover && mover->is_replaced) && graph_is_live(c->graph, exit, step->a->variable)))
            return false;
    }
    return true;
}

// The mover's value, `moves` strides after its form.
static const CExpr *value_of(const Counting *c, const Mover *mover, int moves) {
    Linear sum = mover->form;
    sum.constant += (Int128)moves * mover->stride;
    return linear_write_as(c->graph->tree, &sum, mover->step->type, true);
}

// `moved` has a bit for each mover that has moved in this pass.
static const CExpr *rewrite(const Counting *c, const State *state, const CExpr *expr,
                            uint32_t moved) {
    const CExpr *result = expr;
    for (uint32_t i = 0; i < c->mover_count; i++) {
        const Mover *mover = &c->movers[i];
        const CVariable *variable = mover->step->a->variable;
        if (mover->is_replaced && tidy_mentions(expr, variable))
            result =
                tidy_replace(c->graph->tree, result, variable, value_of(c, mover, moved >> i & 1));
    }
    return result == expr ? expr : linear_shorten(state, result, c->counter->variable);
}

// Gives the replaced variables their values on an edge out of the loop.
static void restore(Counting *c, const State *state, Node *from, uint32_t side, uint32_t moved) {
    Node *target = from->next.at[side], *edge = NULL;
    for (uint32_t i = 0; i < c->mover_count; i++) {
        const Mover *mover = &c->movers[i];
        if (!mover->is_replaced || !graph_is_live(c->graph, target, mover->step->a->variable))
            continue;
        // At the end of a pass, the counter has moved too.
        int moves =
            from == c->tester ? moves_before_test(c, mover) - c->is_rotated : (int)(moved >> i & 1);
        const CExpr *value = linear_shorten(state, value_of(c, mover, moves), c->counter->variable);
        edge = edge ? edge : node_split_edge(c->graph, from, side);
        VEC_PUSH(c->graph->arena, edge->steps,
                 (Step){c_binary(c->graph->tree, C_ASSIGN, mover->step->a, value), from->origin});
    }
}

static void rewrite_node(Counting *c, const State *state, Node *node) {
    uint32_t moved = 0, kept = 0;
    for (uint32_t i = 0; i < c->mover_count; i++)
        moved |= (uint32_t)(c->movers[i].node->order < node->order) << i;
    VEC_EACH (step, node->steps) {
        const Mover *mover = tidy_defined(step->expr) ? mover_of(c, step->expr->a) : NULL;
        if (mover && mover->is_replaced) {
            moved |= 1U << (mover - c->movers);
            c->tester->origin = c_join_origins(c->graph->tree, c->tester->origin, step->origin);
        } else {
            node->steps.at[kept++] = (Step){rewrite(c, state, step->expr, moved), step->origin};
        }
    }
    node->steps.count = kept;
    if (node->value && node != c->tester)
        node->value = rewrite(c, state, node->value, moved);
    for (uint32_t side = 0; side < node->next.count && node != c->tester; side++)
        if (!loop_contains(c->header, node->next.at[side]))
            restore(c, state, node, side, moved);
}

static void add_assignment(Counting *c, Node *from, const CExpr *value) {
    if (from->exit != C_EXIT_GOTO && !(c->is_rotated && from == c->tester))
        from = node_split_edge(c->graph, from, from->next.at[0] != c->header);
    VEC_PUSH(c->graph->arena, from->steps,
             (Step){c_binary(c->graph->tree, C_ASSIGN, c->counter, value), c->tester->origin});
}

static void apply(Counting *c) {
    Graph *graph = c->graph;
    CTree *tree = graph->tree;
    Node *header = c->header, *tester = c->tester, *last = c->is_rotated ? tester : c->back;
    const Type *number = type_int(tree->types, 4, true);
    const CExpr *test = c_binary(tree, c->comparison, c->counter, c->limit);
    const CExpr *least = c->first->kind == C_INTEGER ? c->first : NULL;
    if (!least && linear_bounds(&c->entry, &c->start).low >= 0)
        least = c_integer(tree, number, 0, C_ANY_BASE);
    State anywhere = {.tree = tree};
    if (least)
        state_assume(&anywhere,
                     header->holds[0] = c_binary(tree, C_GREATER_EQUAL, c->counter, least));
    State tested = anywhere;
    state_assume(&tested, test);
    header->holds[1] = c->is_rotated ? test : NULL;
    header->is_counted = c->is_rotated;

    VEC_PUSH(graph->arena, graph->function->variables, c->counter->variable);
    for (uint32_t i = 0; i < header->size; i++)
        rewrite_node(c, c->is_rotated || member(c, i)->order > tester->order ? &tested : &anywhere,
                     member(c, i));
    restore(c, &anywhere, tester, !c->side, 0);
    tester->value = c->side ? c_negate(tree, test) : test;
    if (last != c->back) {
        VEC_EACH (step, c->back->steps)
            VEC_PUSH(graph->arena, last->steps, *step);
        c->back->steps.count = 0;
    }
    add_assignment(c, last,
                   c_binary(tree, C_ADD, c->counter, c_integer(tree, number, 1, C_ANY_BASE)));
    add_assignment(c, c->before, c->first);
}

static bool count_at(Counting *c, Node *tester) {
    if (tester->exit != C_EXIT_BRANCH || tester->loop != c->header)
        return false;
    c->tester = tester;
    c->side = !loop_contains(c->header, tester->next.at[0]);
    c->test = node_condition(c->graph, tester, c->side);
    bool is_tail = c->back->exit == C_EXIT_GOTO && c->back == tester->next.at[c->side] &&
                   c->back->entries == 1;
    c->is_rotated = tester == c->back || (is_tail && (tester != c->header || tester->steps.count));
    // A loop that was not rotated, and tests an order plainly, is as it was written.
    if (loop_contains(c->header, tester->next.at[!c->side]) || !c_is_comparison(c->test->kind) ||
        (!c->is_rotated && c->test->kind != C_NOT_EQUAL && c->test->a->kind != C_CAST &&
         c->test->b->kind != C_CAST))
        return false;
    Linear passes;
    if (!count_passes(c, &passes) || !make_counter(c, &passes) || !choose_replaced(c))
        return false;
    apply(c);
    return true;
}

bool graph_count_loops(Graph *graph) {
    uint32_t most = graph->function->variables.count + graph->nodes.count;
    Counting c = {.graph = graph,
                  .stamps = ARENA_NEW(graph->arena, uint32_t, most),
                  .counts = ARENA_NEW(graph->arena, uint32_t, most)};
    bool changed = false;
    VEC_EACH (node, graph->nodes) {
        c.header = *node;
        if (!loop_is_simple(c.header) || c.header->size > LARGEST_LOOP)
            continue;
        c.before = c.header->previous.at[0];
        c.back = c.header->previous.at[1];
        find_movers(&c);
        Node *tester = c.mover_count ? c.back : c.header->dominator;
        while (tester != c.header->dominator && !count_at(&c, tester))
            tester = tester->dominator;
        changed |= tester != c.header->dominator;
    }
    return changed;
}
