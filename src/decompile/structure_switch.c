// Finds the switches that a compiler lowered to a tree of comparisons, with or without tables at
// its leaves. Each path through the tree is taken by some ranges of the value.
#include "decompile/structure.h"

#include <stdlib.h>

enum { MOST_TESTS = 400, LONGEST_RANGE = 12 };

typedef struct {
    Int128 low, high; // both included
    Node *target;
} Span;

typedef struct {
    Graph *graph;
    const CExpr *subject;
    const Type *type; // promoted
    CStyle style;
    VEC(Span) spans;
    Nodes tests;
} Search;

static bool is_plain_integer(const Type *type) {
    return type->kind == TYPE_INT && type->size <= 8;
}

// `expr` is `(type)(subject + offset)`, where `type` is at least as wide as the subject.
typedef struct {
    const CExpr *subject;
    Int128 offset;
    const Type *type;
} View;

static View view_of(const CExpr *expr) {
    View view = {expr, 0, expr->type};
    if (expr->kind == C_CAST && is_plain_integer(expr->a->type) &&
        expr->a->type->size >= expr->type->size &&
        (expr->a->kind == C_ADD || expr->a->kind == C_SUBTRACT))
        expr = expr->a;
    if ((expr->kind == C_ADD || expr->kind == C_SUBTRACT) && expr->b->kind == C_INTEGER) {
        view.offset = expr->kind == C_ADD ? c_integer_value(expr->b) : -c_integer_value(expr->b);
        view.subject = expr->a;
    }
    const CExpr *inner = view.subject;
    if (inner->kind == C_CAST && is_plain_integer(inner->a->type) &&
        inner->type->size >= view.type->size)
        view.subject = inner->a;
    if (!is_plain_integer(view.subject->type) || view.subject->type->size > view.type->size)
        return (View){0};
    return view;
}

// A test is true where its subject, modulo the width of `view.type`, is in a range that may wrap.
typedef struct {
    View view;
    Int128 low, high; // of the view's value
    bool is_inverted;
} Test;

static bool read_test(const Graph *graph, const CExpr *expr, Test *test) {
    if (!c_is_comparison(expr->kind) || expr->b->kind != C_INTEGER ||
        !is_plain_integer(expr->a->type) || !is_plain_integer(expr->b->type) ||
        (expr->effects & C_CHANGES))
        return false;
    const Type *own = expr->a->type, *common = type_common(graph->tree->types, own, expr->b->type);
    if (own->is_signed && !common->is_signed && own->size != common->size)
        return false;
    test->view = view_of(expr->a);
    if (common->size == own->size)
        test->view.type = own = common;
    Int128 limit = c_integer_value(tidy_convert(graph->tree, common, expr->b));
    CKind kind = expr->kind;
    test->is_inverted = kind == C_NOT_EQUAL || kind == C_GREATER || kind == C_GREATER_EQUAL;
    test->low = MAX(kind >= C_EQUAL ? limit : type_least(own), type_least(own));
    test->high = MIN(limit - (kind == C_LESS || kind == C_GREATER_EQUAL), type_greatest(own));
    return test->view.subject && test->low <= test->high;
}

static void add_span(Search *search, Int128 low, Int128 high, Node *target) {
    if (low <= high)
        VEC_PUSH(search->graph->arena, search->spans, (Span){low, high, target});
}

static void split_by_test(Search *search, Span span, const Test *test) {
    Node *const *next = span.target->next.at;
    Int128 period = (Int128)1 << test->view.type->size * 8, length = test->high - test->low;
    Int128 start = span.low - ((span.low - test->low + test->view.offset) & (period - 1));
    for (; start <= span.high; start += period) {
        add_span(search, MAX(start, span.low), MIN(start + length, span.high),
                 next[test->is_inverted]);
        add_span(search, MAX(start + length + 1, span.low), MIN(start + period - 1, span.high),
                 next[!test->is_inverted]);
    }
}

static int compare_cases(const void *left, const void *right) {
    Int128 a = c_integer_value(((const CCase *)left)->value);
    Int128 b = c_integer_value(((const CCase *)right)->value);
    return (a > b) - (a < b);
}

// Values that a switch with no default lacks do not occur.
static void split_by_switch(Search *search, Span span) {
    Node *node = span.target;
    VEC_EACH (label, node->cases)
        label->value = tidy_convert(search->graph->tree, search->type, label->value);
    qsort(node->cases.at, node->cases.count, sizeof *node->cases.at, compare_cases);
    VEC_EACH (label, node->cases) {
        Int128 value = c_integer_value(label->value);
        if (value < span.low || value > span.high)
            continue;
        if (node->fallback >= 0)
            add_span(search, span.low, value - 1, node->next.at[node->fallback]);
        add_span(search, value, value, node->next.at[label->successor]);
        span.low = value + 1;
    }
    if (node->fallback >= 0)
        add_span(search, span.low, span.high, node->next.at[node->fallback]);
}

// Sends a span on through its target, if that only tests the subject.
static bool split(Search *search, Span span, bool is_root) {
    Node *node = span.target;
    Test test;
    if (!is_root && (node->steps.count || node->entries != 1 || node == search->tests.at[0]))
        return false;
    if (node->mark != search->graph->mark && search->tests.count >= MOST_TESTS)
        return false;
    if (node->exit == C_EXIT_SWITCH && c_equal(node->value, search->subject)) {
        split_by_switch(search, span);
    } else if (node->exit == C_EXIT_BRANCH && read_test(search->graph, node->value, &test) &&
               c_equal(test.view.subject, search->subject)) {
        split_by_test(search, span, &test);
        if (node->value->b->style == C_CHARACTER)
            search->style = C_CHARACTER;
    } else {
        return false;
    }
    if (node->mark != search->graph->mark)
        VEC_PUSH(search->graph->arena, search->tests, node);
    node->mark = search->graph->mark;
    return true;
}

static int compare_spans(const void *left, const void *right) {
    const Span *a = left, *b = right;
    return (a->low > b->low) - (a->low < b->low);
}

// Leaves the spans that end outside the tree, in order.
static void explore(Search *search, Node *root) {
    const Type *type = search->subject->type;
    search->spans.count = search->tests.count = 0;
    search->graph->mark++;
    split(search, (Span){type_least(type), type_greatest(type), root}, true);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < search->spans.count; i++)
        if (!split(search, search->spans.at[i], false))
            search->spans.at[kept++] = search->spans.at[i];
    search->spans.count = kept;
    qsort(search->spans.at, kept, sizeof *search->spans.at, compare_spans);
}

// The target of every long range, or NULL if they differ.
static Node *find_default(const Search *search) {
    Node *found = NULL;
    VEC_EACH (span, search->spans) {
        if (span->high - span->low < LONGEST_RANGE)
            continue;
        if (found && !node_same(found, span->target))
            return NULL;
        found = span->target;
    }
    return found;
}

// A chain of `else if` has its tests among its arms, and all of them for equality.
static bool was_switch(const Search *search, const Node *fallback) {
    uint64_t last_test = 0, first_arm = UINT64_MAX;
    uint32_t values = 0, arms = 0, mark = ++search->graph->mark;
    bool has_table = false, has_order = false;
    VEC_EACH (test, search->tests) {
        last_test = MAX(last_test, (*test)->address);
        has_table |= (*test)->exit == C_EXIT_SWITCH;
        has_order |= (*test)->value->kind < C_EQUAL;
    }
    const Node *first = NULL;
    VEC_EACH (span, search->spans) {
        if (node_same(span->target, fallback))
            continue;
        values += (uint32_t)(span->high - span->low + 1);
        if (!span->target->is_edge)
            first_arm = MIN(first_arm, span->target->address);
        arms += span->target->mark != mark && !(first && node_same(first, span->target));
        span->target->mark = mark;
        first = first ? first : span->target;
    }
    // Without optimisation, only a switch reads its subject once for all its tests.
    if (search->graph->function->is_unoptimised)
        return first_arm > last_test && !search->subject->effects &&
               (has_table || (arms >= 2 && search->tests.count >= 2U + has_order));
    if (has_table)
        return true;
    if (arms < 2 || values > 3 * search->tests.count)
        return false;
    return search->tests.count >= 3 && (has_order || first_arm > last_test || arms >= 5);
}

static void make_switch(Search *search, Node *root, Node *fallback) {
    Graph *graph = search->graph;
    root->next = (Nodes){0};
    VEC_PUSH(graph->arena, root->next, fallback);
    VEC_EACH (span, search->spans) {
        if (node_same(span->target, fallback))
            continue;
        if (!node_same(span->target, root->next.at[root->next.count - 1]))
            VEC_PUSH(graph->arena, root->next, span->target);
        for (Int128 value = span->low; value <= span->high; value++)
            VEC_PUSH(graph->arena, root->cases,
                     (CCase){c_integer(graph->tree, search->type, value, search->style),
                             root->next.count - 1});
    }
    VEC_EACH (test, search->tests) {
        root->origin = c_join_origins(graph->tree, root->origin, (*test)->origin);
        if (*test != root)
            (*test)->exit = C_EXIT_NONE;
    }
    root->exit = C_EXIT_SWITCH;
    root->value = search->subject;
    root->fallback = 0;
}

static bool leads_to_test(const Node *node) {
    VEC_EACH (next, node->next)
        if ((*next)->next.count > 1 && !(*next)->steps.count && (*next)->entries == 1 &&
            (*next)->value->variables == node->value->variables)
            return true;
    return false;
}

static Node *returning(Graph *graph, const Node *like, const CExpr *value) {
    Node *node = graph_add(graph, like->address);
    node->is_edge = true;
    node->entries = 1;
    node->exit = C_EXIT_RETURN;
    node->value = value;
    node->origin = like->origin;
    return node;
}

// A tree's last test may be a conditional move. If it is of no switch, tidying restores it.
static bool open_choice(Graph *graph, Node *node) {
    const CExpr *choice = node->value;
    if (node->exit != C_EXIT_RETURN || node->steps.count || node->entries != 1 || !choice ||
        choice->kind != C_CONDITIONAL || choice->b->kind > C_STRING || choice->c->kind > C_STRING)
        return false;
    const Node *from = node->previous.at[0];
    Test own, earlier;
    if (from->exit != C_EXIT_BRANCH || !read_test(graph, choice->a, &own) ||
        !read_test(graph, from->value, &earlier) ||
        !c_equal(own.view.subject, earlier.view.subject))
        return false;
    node->exit = C_EXIT_BRANCH;
    node->value = choice->a;
    for (unsigned i = 1; i < 3; i++)
        VEC_PUSH(
            graph->arena, node->next,
            returning(graph, node, tidy_convert(graph->tree, choice->type, c_operand(choice, i))));
    return true;
}

bool graph_find_switches(Graph *graph) {
    bool changed = false;
    VEC_EACH (node, graph->nodes)
        changed |= open_choice(graph, *node);
    Search search = {.graph = graph};
    // A long chain that is no switch would be searched again from each of its tests.
    uint32_t budget = MOST_TESTS + 16 * graph->nodes.count;
    VEC_EACH (each, graph->nodes) {
        Node *node = *each;
        Test test;
        if (node->exit != C_EXIT_BRANCH || !leads_to_test(node) ||
            !read_test(graph, node->value, &test))
            continue;
        search.subject = test.view.subject;
        search.type = type_promote(graph->tree->types, search.subject->type);
        search.style = C_ANY_BASE;
        explore(&search, node);
        Node *fallback = find_default(&search);
        if (fallback && was_switch(&search, fallback)) {
            make_switch(&search, node, fallback);
            changed = true;
        } else if (budget < search.tests.count) {
            break;
        } else {
            budget -= search.tests.count;
        }
    }
    return changed;
}
