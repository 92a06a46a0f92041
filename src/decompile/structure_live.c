// Which variables are live where, and the dead assignments and needless copies that this shows.
// After edits the sets may hold too much, but never too little.
#include "decompile/structure.h"

// Past this many words in all, further variables count as live everywhere.
enum { MOST_WORDS = 1 << 20 };
// How many steps of a node are searched for one variable.
enum { FARTHEST = 32 };
// In `live_bits`, a variable that no node reads before assigning it.
#define LOCAL UINT32_MAX

static bool is_tracked(const Graph *graph, const CVariable *variable) {
    return graph->live_bits[variable->index] / 64 < graph->live_words;
}

bool graph_is_live(const Graph *graph, const Node *node, const CVariable *variable) {

    uint32_t bit = graph->live_bits[variable->index];
    return is_tracked(graph, variable) ? bitset_has(node->live, bit) : bit != LOCAL;
}

bool graph_is_live_after(const Graph *graph, const Node *node, const CVariable *variable) {
    VEC_EACH (next, node->next)
        if (graph_is_live(graph, *next, variable))
            return true;
    return false;
}

void graph_set_live(const Graph *graph, Node *node, const CVariable *variable) {
    if (is_tracked(graph, variable))
        bitset_add(node->live, graph->live_bits[variable->index]);
    else
        graph->live_bits[variable->index] = LOCAL - 1;
}

// An assignment inside an expression counts as a read.
static const CExpr *read_part(const CExpr *step) {
    return tidy_defined(step) ? step->b : step;
}

typedef struct {
    Graph *graph;
    uint32_t stamp;     // of the node in hand
    uint32_t *assigned; // by variable, the stamp of the last node to assign or read it
    Indices exposed;    // the bits of the variables that each node reads first, node after node
    uint32_t bits;
} Survey;

static void note_reads(Survey *survey, const CExpr *expr) {
    if (!expr || !expr->variables)
        return;
    if (expr->kind != C_VARIABLE) {
        for (uint32_t i = c_operand_count(expr); i--;)
            note_reads(survey, c_operand(expr, i));
        return;
    }
    uint32_t index = expr->variable->index, *bit = &survey->graph->live_bits[index];
    if (survey->assigned[index] == survey->stamp)
        return;
    survey->assigned[index] = survey->stamp;
    if (*bit == LOCAL)
        *bit = survey->bits++;
    VEC_PUSH(survey->graph->arena, survey->exposed, *bit);
}

// The set on leaving the node, less what it assigns.
static void find_passing(const Graph *graph, const Node *node, uint64_t *set) {
    memset(set, 0, graph->live_words * sizeof *set);
    VEC_EACH (next, node->next)
        for (uint32_t i = 0; i < graph->live_words; i++)
            set[i] |= (*next)->live[i];
    VEC_EACH (step, node->steps) {
        const CVariable *variable = tidy_defined(step->expr);
        if (variable && is_tracked(graph, variable))
            bitset_remove(set, graph->live_bits[variable->index]);
    }
}

static bool add_passing(const Graph *graph, Node *node, uint64_t *scratch) {
    find_passing(graph, node, scratch);
    uint64_t added = 0;
    for (uint32_t i = 0; i < graph->live_words; i++) {
        added |= scratch[i] & ~node->live[i];
        node->live[i] |= scratch[i];
    }
    return added;
}

static void set_reads(Graph *graph, Node *node, const CExpr *expr) {
    if (!expr || !expr->variables)
        return;
    if (expr->kind == C_VARIABLE)
        graph_set_live(graph, node, expr->variable);
    for (uint32_t i = c_operand_count(expr); i--;)
        set_reads(graph, node, c_operand(expr, i));
}

void graph_update_live(Graph *graph, Node *node) {
    uint64_t *set = arena_alloc(graph->arena, graph->live_words * sizeof *set);
    find_passing(graph, node, set);
    node->live = set;
    set_reads(graph, node, node->value);
    for (uint32_t i = node->steps.count; i--;) {
        const CExpr *step = node->steps.at[i].expr;
        if (tidy_defined(step) && is_tracked(graph, step->a->variable))
            bitset_remove(set, graph->live_bits[step->a->variable->index]);
        set_reads(graph, node, read_part(step));
    }
}

static bool is_read_later(const Graph *graph, const Node *node, uint32_t index,
                          const CVariable *variable) {

    for (uint32_t i = index + 1; i < node->steps.count; i++) {
        const CExpr *step = node->steps.at[i].expr;
        if (i > index + FARTHEST || tidy_mentions(read_part(step), variable))
            return true;
        if (tidy_defined(step) == variable)
            return false;
    }
    return (node->value && tidy_mentions(node->value, variable)) ||
           graph_is_live_after(graph, node, variable);
}

static void drop_dead_steps(const Graph *graph, Node *node) {
    for (uint32_t i = node->steps.count; i--;) {
        const CExpr *step = node->steps.at[i].expr;
        const CVariable *variable = tidy_defined(step);
        if (!variable || (!c_equal(step->a, step->b) && is_read_later(graph, node, i, variable)))
            continue;
        if (step->b->kind == C_CALL)
            node->steps.at[i].expr = step->b;
        else if (!(step->b->effects & C_CHANGES))
            node_remove_step(node, i);
    }
}

bool graph_liveness(Graph *graph) {
    uint32_t variables = graph->function->variables.count;
    graph->live_bits = arena_alloc(graph->arena, variables * sizeof *graph->live_bits);
    memset(graph->live_bits, 0xff, variables * sizeof *graph->live_bits);
    Survey survey = {.graph = graph, .assigned = ARENA_NEW(graph->arena, uint32_t, variables)};
    VEC_EACH (node, graph->nodes) {
        survey.stamp++;
        VEC_EACH (step, (*node)->steps) {
            note_reads(&survey, read_part(step->expr));
            if (tidy_defined(step->expr))
                survey.assigned[step->expr->a->variable->index] = survey.stamp;
        }
        note_reads(&survey, (*node)->value);
        (*node)->index = survey.exposed.count;
    }
    uint32_t words = MIN(bitset_words(survey.bits), MOST_WORDS / graph->nodes.count), read = 0;
    uint64_t *sets = ARENA_NEW(graph->arena, uint64_t, words * (graph->nodes.count + 1));
    graph->live_words = words;
    VEC_EACH (node, graph->nodes) {
        (*node)->live = sets + words * ((*node)->order + 1);
        for (; read < (*node)->index; read++)
            if (survey.exposed.at[read] / 64 < words)
                bitset_add((*node)->live, survey.exposed.at[read]);
    }
    for (bool again = true; again;) {
        again = false;
        for (uint32_t i = graph->nodes.count; i--;) {
            Node *node = graph->nodes.at[i];
            if (add_passing(graph, node, sets) && i)
                again |= node->previous.at[node->previous.count - 1]->order >= i;
        }
    }
    bool has_emptied = false;
    for (uint32_t i = graph->nodes.count; i--;) {
        Node *node = graph->nodes.at[i];
        uint32_t count = node->steps.count;
        drop_dead_steps(graph, node);
        if (node->steps.count < count)
            graph_update_live(graph, node);
        has_emptied |= count && !node->steps.count;
    }
    return has_emptied;
}

// Whether no step from `first` on, nor the exit, assigns either variable.
static bool keeps_both(const Node *node, uint32_t first, const CExpr *copy) {
    for (uint32_t i = first; i < node->steps.count; i++)
        if (tidy_disturbs(node->steps.at[i].expr, copy))
            return false;
    return !node->value || !tidy_disturbs(node->value, copy);
}

// `t = x / 10; s += x % 10; x = t; if (t)` gives `s += x % 10; x = x / 10; if (x)`.
static bool drop_copy(Graph *graph, Node *node, uint32_t index) {
    Step *steps = node->steps.at;
    const CExpr *copy = steps[index].expr;
    if (!tidy_defined(copy) || copy->b->kind != C_VARIABLE || copy->b->effects ||
        !type_compatible(copy->type, copy->b->type) || node->steps.count - index > FARTHEST)
        return false;
    const CVariable *source = copy->b->variable;
    uint32_t from = index;
    while (from && index - from < FARTHEST && !tidy_mentions(steps[from - 1].expr, source))
        from--;
    if (!from-- || tidy_defined(steps[from].expr) != source || source == copy->a->variable ||
        graph_is_live_after(graph, node, source) || !keeps_both(node, index + 1, copy))
        return false;
    // The two meet just after the last use of the variable's old value.
    uint32_t place = index - 1;
    while (place > from && !tidy_mentions(steps[place].expr, copy->a->variable))
        place--;
    for (uint32_t i = from + 1; i <= place; i++)
        if (!tidy_commute(steps[from].expr, steps[i].expr))
            return false;
    Step merged = {c_binary(graph->tree, C_ASSIGN, copy->a, steps[from].expr->b),
                   c_join_origins(graph->tree, steps[from].origin, steps[index].origin)};
    memmove(steps + from, steps + from + 1, (place - from) * sizeof *steps);
    steps[place] = merged;
    for (uint32_t i = index + 1; i < node->steps.count; i++)
        steps[i].expr = tidy_replace(graph->tree, steps[i].expr, source, copy->a);
    if (node->value)
        node->value = tidy_replace(graph->tree, node->value, source, copy->a);
    node_remove_step(node, index);
    return true;
}

void graph_drop_copies(Graph *graph) {
    VEC_EACH (node, graph->nodes)
        for (uint32_t i = 1; i < (*node)->steps.count;)
            i += !drop_copy(graph, *node, i);
}

// `t = s->next; t->count = t->count + 1;` gives `s->next->count++;`.
bool graph_inline_step(Graph *graph, Node *node, uint32_t index) {
    enum { FARTHEST_USE = 4, LONGEST = 48 };
    Step *steps = node->steps.at;
    const CExpr *step = steps[index].expr;
    const CVariable *variable = tidy_defined(step);
    if (!variable || variable->given)
        return false;
    uint32_t at = index + 1;
    for (; at < node->steps.count && !tidy_mentions(steps[at].expr, variable); at++)
        if (at > index + FARTHEST_USE)
            return false;
    bool is_last = at == node->steps.count;
    const CExpr **place = is_last ? &node->value : &steps[at].expr, *user = *place;
    if (!user || (is_last ? graph_is_live_after(graph, node, variable)
                          : is_read_later(graph, node, at, variable)))
        return false;
    for (uint32_t i = index + 1; i < at; i++)
        if (!tidy_commute(step, steps[i].expr))
            return false;
    if (user->op == C_ASSIGN && !tidy_assigned(user) && tidy_mentions(user->a, variable))
        user = tidy_step(graph->tree, user);
    if (user->tokens + step->tokens > LONGEST || !tidy_embed(graph->tree, user, variable, step->b))
        return false;
    bool returns = is_last && node->exit == C_EXIT_RETURN;
    *place = tidy_substitute(graph->tree, returns ? graph->function->symbol->type->target : NULL,
                             user, step);
    const COrigin **origin = is_last ? &node->origin : &steps[at].origin;
    *origin = c_join_origins(graph->tree, steps[index].origin, *origin);
    node_remove_step(node, index);
    return true;
}

void graph_inline_steps(Graph *graph) {
    VEC_EACH (each, graph->nodes) {
        Node *node = *each;
        for (uint32_t i = node->steps.count; i--;)
            graph_inline_step(graph, node, i);
        for (uint32_t i = 1; i < node->steps.count; i++) {
            Step *second = &node->steps.at[i], *first = second - 1;
            const CExpr *chain = tidy_chain(graph->tree, first->expr, second->expr);
            if (!chain)
                continue;
            *second = (Step){chain, c_join_origins(graph->tree, first->origin, second->origin)};
            node_remove_step(node, --i);
        }
    }
}
