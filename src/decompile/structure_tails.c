// Gives each path its own `return`, joins again the code that a compiler duplicated, and
// duplicates the little code that makes a loop irreducible.
#include "decompile/structure.h"

// How many steps another may move past.
enum { FARTHEST = 4 };

// `v = x; goto end; ... end: return v;` gives `return x;`.
static bool sink_return(Graph *graph, Node *node) {
    const Node *end = node->exit == C_EXIT_GOTO ? node->next.at[0] : node;
    if (end->exit != C_EXIT_RETURN || !end->value || (end != node && end->steps.count) ||
        !node->steps.count)
        return false;
    Step last = node->steps.at[node->steps.count - 1];
    const CVariable *variable = tidy_defined(last.expr);
    if (!variable || end->value->tokens > LONGEST_RETURN || end->value->effects ||
        tidy_mentions(end->value, variable) != 1 ||
        !tidy_embed(graph->tree, end->value, variable, last.expr->b) ||
        (end != node && (graph->function->is_unoptimised || tidy_mentions(last.expr->b, variable))))
        return false;
    node->value =
        tidy_substitute(graph->tree, graph->function->symbol->type->target, end->value, last.expr);
    node->origin = c_join_origins(graph->tree, last.origin, end->origin);
    node->exit = C_EXIT_RETURN;
    node->next.count = 0;
    node->steps.count--;
    return true;
}

bool graph_sink_returns(Graph *graph) {
    bool changed = false;
    for (uint32_t i = graph->nodes.count; i--;)
        while (sink_return(graph, graph->nodes.at[i]))
            changed = true;
    return changed;
}

// `if (!p) return p;` gives `if (!p) return NULL;`.
void graph_settle_returns(Graph *graph) {
    VEC_EACH (each, graph->nodes) {
        const CExpr *test = (*each)->value;
        if ((*each)->exit != C_EXIT_BRANCH ||
            (test->kind != C_EQUAL && test->kind != C_NOT_EQUAL) || test->a->kind != C_VARIABLE ||
            test->a->effects || !c_is_integer(test->b, 0) || test->a->type->kind == TYPE_FLOAT)
            continue;
        Node *end = (*each)->next.at[test->kind == C_NOT_EQUAL];
        bool returns =
            end->exit == C_EXIT_RETURN && end->entries == 1 && c_equal(end->value, test->a);
        VEC_EACH (step, end->steps)
            returns = returns && !tidy_disturbs(step->expr, test->a);
        if (returns)
            end->value = tidy_convert(graph->tree, test->a->type, test->b);
    }
}

static uint32_t mix(uint32_t hash, uint32_t value) {
    return (hash ^ value) * 0x9e3779b1 + (hash >> 15);
}

static uint32_t hash_expr(const CExpr *expr) {
    uint32_t hash = mix(expr->kind, expr->tokens);
    if (expr->kind == C_VARIABLE)
        return mix(hash, expr->variable->index);
    if (expr->kind == C_INTEGER)
        return mix(hash, (uint32_t)expr->value);
    if (expr->kind == C_STRING)
        for (uint32_t i = 0; i < expr->count; i++)
            hash = mix(hash, expr->text[i]);
    for (uint32_t i = c_operand_count(expr); i--;)
        hash = mix(hash, hash_expr(c_operand(expr, i)));
    return hash;
}

// The same for nodes that node_same finds alike.
static uint32_t hash_target(const Node *node) {
    if (node->next.count > 1)
        return node->order;
    return mix(node->steps.count, node->next.count ? node->next.at[0]->order : 0);
}

static bool may_have_twin(const Node *node) {
    if (node->exit == C_EXIT_BRANCH)
        return node->next.at[0]->next.count || node->next.at[1]->next.count;
    return node->exit == C_EXIT_GOTO && node->steps.count && node_tokens(node) > COPY_TOKENS;
}

// A branch's hash is that of its opposite.
static uint32_t hash_node(const Node *node) {
    if (node->exit == C_EXIT_GOTO)
        return mix(node->next.at[0]->order, hash_expr(node->steps.at[0].expr));
    const CExpr *test = node->value;
    return mix(hash_target(node->next.at[0]) + hash_target(node->next.at[1]),
               c_is_comparison(test->kind) ? hash_expr(test->a) + hash_expr(test->b) : 0);
}

static bool branch_alike(const Graph *graph, const Node *a, const Node *b) {
    for (unsigned side = 0; side < 2; side++)
        if (node_same(a->next.at[0], b->next.at[side]) &&
            node_same(a->next.at[1], b->next.at[!side]) &&
            tidy_same_test(a->value, node_condition(graph, b, side)))
            return true;
    return false;
}

// Makes `node` use the code of `*kept`, if they are alike.
static bool merge_twin(Graph *graph, Node **kept, Node *node) {
    if ((*kept)->exit != node->exit)
        return false;
    if (node->exit == C_EXIT_GOTO) {
        if (!node_same(*kept, node))
            return false;
        node->steps.count = 0;
    } else {
        if (!branch_alike(graph, *kept, node))
            return false;
        if ((*kept)->steps.count)
            *kept = node_split(graph, *kept, (*kept)->steps.count);
        (*kept)->origin = c_join_origins(graph->tree, (*kept)->origin, node->origin);
    }
    node_set_goto(graph, node, *kept);
    return true;
}

bool graph_merge_twins(Graph *graph) {
    enum { PROBES = 4 };
    uint32_t size = graph->nodes.count * 2;
    Node **table = ARENA_NEW(graph->arena, Node *, size + PROBES);
    bool changed = false;
    for (uint32_t i = graph->nodes.count; --i;) {
        Node *node = graph->nodes.at[i];
        if (!may_have_twin(node))
            continue;
        Node **slot = &table[(uint64_t)hash_node(node) * size >> 32];
        for (int probe = 0; probe < PROBES; probe++, slot++) {
            if (!*slot) {
                *slot = node;
                break;
            }
            if (merge_twin(graph, slot, node)) {
                changed = true;
                break;
            }
        }
    }
    return changed;
}

// The index of a step like `expr` that can move to the node's end, or -1.
static int32_t find_last(const Node *node, const CExpr *expr) {

    for (uint32_t i = node->steps.count; i-- && i + FARTHEST >= node->steps.count;) {
        if (c_equal(node->steps.at[i].expr, expr))
            return (int32_t)i;
        if (!tidy_commute(node->steps.at[i].expr, expr))
            break;
    }
    return -1;
}

// Moves a step with which every predecessor may end to the start of `join`.
static bool merge_tail(Graph *graph, Node *join) {
    const Node *first = join->previous.at[0];
    for (uint32_t back = 1; back <= MIN(first->steps.count, 3); back++) {
        Step step = {first->steps.at[first->steps.count - back].expr, NULL};
        bool is_common = true;
        VEC_EACH (from, join->previous)
            is_common = is_common && (*from)->exit == C_EXIT_GOTO && *from != join &&
                        find_last(*from, step.expr) >= 0;
        if (!is_common)
            continue;
        VEC_EACH (from, join->previous) {
            int32_t index = find_last(*from, step.expr);
            step.origin = c_join_origins(graph->tree, step.origin, (*from)->steps.at[index].origin);
            node_remove_step(*from, index);
        }
        VEC_PUSH(graph->arena, join->steps, step);
        memmove(join->steps.at + 1, join->steps.at, (join->steps.count - 1) * sizeof step);
        join->steps.at[0] = step;
        return true;
    }
    return false;
}

bool graph_merge_tails(Graph *graph) {
    bool changed = false;
    VEC_EACH (node, graph->nodes)
        while ((*node)->entries > 1 && merge_tail(graph, *node))
            changed = true;
    return changed;
}

// The index of a step like `expr` that can move to the node's start, or -1.
static int32_t find_first(const Node *node, const CExpr *expr) {
    for (uint32_t i = 0; i < MIN(node->steps.count, FARTHEST); i++) {
        if (c_equal(node->steps.at[i].expr, expr))
            return (int32_t)i;
        if (!tidy_commute(node->steps.at[i].expr, expr))
            break;
    }
    return -1;
}

// Moves an assignment with which both arms may start to before the branch.
static bool merge_head(Graph *graph, Node *node) {
    Node *first = node->next.at[0], *second = node->next.at[1];
    for (uint32_t i = 0; i < MIN(first->steps.count, FARTHEST); i++) {
        Step step = first->steps.at[i];
        if (!tidy_defined(step.expr) || (step.expr->b->effects & C_CHANGES))
            continue;
        int32_t index = find_first(second, step.expr);
        if (index < 0 || find_first(first, step.expr) != (int32_t)i ||
            !tidy_commute(step.expr, node->value))
            continue;
        step.origin = c_join_origins(graph->tree, step.origin, second->steps.at[index].origin);
        VEC_PUSH(graph->arena, node->steps, step);
        node_remove_step(first, i);
        node_remove_step(second, index);
        return true;
    }
    return false;
}

bool graph_merge_heads(Graph *graph) {
    bool changed = false;
    for (uint32_t i = graph->nodes.count; i--;) {
        Node *node = graph->nodes.at[i];
        while (node->exit == C_EXIT_BRANCH && node->next.at[0]->entries == 1 &&
               node->next.at[1]->entries == 1 && merge_head(graph, node))
            changed = true;
    }
    return changed;
}

// Whether the node is small, and all its edges lead to its loop's header or out of the loop.
static bool is_last_in_pass(const Node *node) {
    VEC_EACH (next, node->next)
        if (*next != node->loop && loop_contains(node->loop, *next))
            return false;
    return node->exit != C_EXIT_SWITCH && node_tokens(node) <= COPY_TOKENS;
}

// A way into the last node of a loop gets its own copy of that, and so comes in at the header.
bool graph_copy_entrances(Graph *graph) {
    bool changed = false;
    VEC_EACH (each, graph->nodes) {
        const Node *node = *each;
        if (node->uncut == node->previous.count || !node->loop || node_is_header(node) ||
            !is_last_in_pass(node))
            continue;
        Node *copy = graph_add(graph, node->address);
        copy->exit = node->exit;
        copy->value = node->value;
        copy->origin = node->origin;
        copy->live = node->live;
        VEC_EACH (step, node->steps)
            VEC_PUSH(graph->arena, copy->steps, *step);
        VEC_EACH (next, node->next)
            VEC_PUSH(graph->arena, copy->next, *next);
        for (uint32_t i = node->uncut; i < node->previous.count; i++)
            VEC_EACH (next, node->previous.at[i]->next)
                *next = *next == node ? copy : *next;
        changed = true;
    }
    return changed;
}
