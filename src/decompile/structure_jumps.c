// Turns each jump into the best thing that it can be where it stands: nothing, `break`,
// `continue`, a copy of a little code, or a goto.
#include "decompile/structure.h"

// A loop or switch, and what has been made to leave it.
typedef struct {
    const CLabel *label;
    bool is_used;
} Way;

typedef struct {
    Graph *graph;
    const Position *positions;
    Way *on_break, *on_continue;
} Context;

static bool leads(const Way *way, const CLabel *label) {
    return way && way->label == label;
}

static bool is_free(const Context *context, const CLabel *label, const CLabel *next) {
    return label == next || leads(context->on_break, label) || leads(context->on_continue, label);
}

// Whether all from `node` up to places that need no goto fits in the budget.
static bool fits(const Context *context, const Node *node, const CLabel *next, int *budget) {
    if (is_free(context, &node->label, next))
        return true;
    if (node_is_header(node) || node->exit == C_EXIT_SWITCH || node->steps.count > COPY_TOKENS)
        return false;
    *budget -= (int)MAX(node_tokens(node), 1);
    VEC_EACH (successor, node->next)
        if (*budget < 0 || !fits(context, *successor, next, budget))
            return false;
    return *budget >= 0;
}

// Writes a copy at `link`, and returns the link after it.
static CStmt **copy(const Context *context, Node *node, const CLabel *next, CStmt **link) {
    CTree *tree = context->graph->tree;
    if (is_free(context, &node->label, next)) {
        *link = c_statement(tree, C_GOTO, NULL, NULL);
        (*link)->label = &node->label;
        return &(*link)->next;
    }
    VEC_EACH (step, node->steps) {
        *link = c_statement(tree, C_STEP, step->expr, step->origin);
        link = &(*link)->next;
    }
    if (node->exit == C_EXIT_GOTO)
        return copy(context, node->next.at[0], next, link);
    CStmtKind kind = node->next.count ? C_IF : node->exit == C_EXIT_RETURN ? C_RETURN : C_STOP;
    *link = c_statement(tree, kind, node->value, node->origin);
    if (kind == C_IF) {
        copy(context, node->next.at[0], next, &(*link)->body);
        copy(context, node->next.at[1], next, &(*link)->other);
    }
    return &(*link)->next;
}

static bool resolve_list(const Context *context, CStmt **link, const CLabel *next);

// The label that marks the start of the list, or that its first statement jumps to.
static const CLabel *start_of(const CStmt *list, const CLabel *otherwise) {
    if (!list)
        return otherwise;
    return list->kind == C_LABEL || list->kind == C_GOTO ? list->label : NULL;
}

// The link to the latch's label, if the loop's body ends in just the latch.
static CStmt **find_latch(CStmt **link, const Node *latch, const Node *header,
                          const CLabel *after) {
    while (*link && !((*link)->kind == C_LABEL && (*link)->label == &latch->label))
        link = &(*link)->next;
    if (!*link || (*link)->body)
        return NULL;
    const CStmt *s = (*link)->next;
    while (s->kind == C_STEP)
        s = s->next;
    if (s->kind == C_IF && !s->other && s->body->kind == C_GOTO && s->body->label == after &&
        !s->body->next)
        s = s->next;
    return s->kind == C_GOTO && s->label == &header->label && !s->next ? link : NULL;
}

// Makes the statements of a latch, which `continue` leads to, part of the loop's heading.
static void take_latch(CTree *tree, CStmt *loop, const CStmt *s) {
    const CExpr *steps = NULL;
    for (; s->kind != C_GOTO; s = s->next) {
        loop->origin = c_join_origins(tree, loop->origin, s->origin);
        if (s->kind == C_STEP) {
            steps = steps ? c_binary(tree, C_COMMA, steps, s->expr) : s->expr;
            continue;
        }
        loop->kind = C_DO;
        loop->expr = c_negate(tree, s->expr);
        if (steps)
            loop->expr = tidy_sequence(tree, steps, loop->expr);
        return;
    }
    loop->step = steps;
}

static bool resolve_loop(const Context *outer, CStmt *loop, const Node *header,
                         const CLabel *next) {
    const Node *latch = outer->positions[header->order].latch;
    CStmt **link = latch ? find_latch(&loop->body, latch, header, next) : NULL;
    Way out = {.label = next}, again = {.label = link ? &latch->label : &header->label};
    Context context = {outer->graph, outer->positions, &out, &again};
    CStmt *rest = link ? *link : NULL;
    if (link)
        *link = NULL;
    resolve_list(&context, &loop->body, again.label);
    if (!rest)
        return out.is_used;

    for (link = &loop->body; *link;)
        link = &(*link)->next;
    *link = rest;
    if (again.is_used) {
        take_latch(outer->graph->tree, loop, rest->next);
        rest->next = NULL;
        return out.is_used || loop->kind == C_DO;
    }
    resolve_list(&context, link, &header->label);
    return out.is_used;
}

static bool resolve_switch(const Context *outer, CStmt *s, const CLabel *next) {
    Way out = {.label = next};
    Context context = {outer->graph, outer->positions, &out, outer->on_continue};
    bool has_default = false;
    for (CStmt *arm = s->body; arm; arm = arm->next) {
        const CStmt *below = arm->next ? arm->next->body : NULL;
        resolve_list(&context, &arm->body, below && below->kind == C_LABEL ? below->label : NULL);
        has_default |= !arm->count;
    }
    return out.is_used || !has_default;
}

// Steps that only set a variable for the shared code can hand their values straight to its copy.
// `run` is the link to the steps just before `jump`.
static CStmt **copy_after(const Context *context, CStmt **run, CStmt *jump, const CLabel *next) {
    Graph *graph = context->graph;
    const Node *node = (const Node *)jump->label;
    Node joined = *node;
    memset(&joined.steps, 0, sizeof joined.steps);
    for (const CStmt *s = *run; s != jump; s = s->next)
        VEC_PUSH(graph->arena, joined.steps, (Step){s->expr, s->origin});
    uint32_t before = joined.steps.count;
    VEC_EACH (step, node->steps)
        VEC_PUSH(graph->arena, joined.steps, *step);
    while (before--)
        graph_inline_step(graph, &joined, before);
    return copy(context, &joined, next, run);
}

// Returns the link at which to go on, or NULL if the jump at `link` is still there.
static CStmt **resolve_jump(const Context *context, CStmt **run, CStmt **link, const CLabel *next) {
    CStmt *s = *link, *rest = s->next;
    int budget = (int)node_copy_limit(context->graph, (Node *)s->label);
    if (s->label == next) {
        *link = rest;
        return link;
    }
    if (leads(context->on_break, s->label)) {
        s->kind = C_BREAK;
        context->on_break->is_used = true;
    } else if (leads(context->on_continue, s->label)) {
        s->kind = C_CONTINUE;
        context->on_continue->is_used = true;
    } else if (fits(context, (Node *)s->label, next, &budget)) {
        *copy_after(context, run, s, next) = rest;
        return run;
    } else {
        s->label->uses++;
    }
    return NULL;
}

static void splice_body(CStmt *label) {
    CStmt *last = label->body;
    while (last->next)
        last = last->next;
    last->next = label->next;
    label->next = label->body;
    label->body = NULL;
}

// `next` is where control goes on falling out of the list. Returns whether it may.
static bool resolve_list(const Context *context, CStmt **link, const CLabel *next) {
    bool is_reached = true;
    const CLabel *label = NULL;
    CStmt **run = link, **again;
    while (*link) {
        CStmt *s = *link;
        const CLabel *after = start_of(s->next, next);
        switch (s->kind) {
        case C_LABEL:
            if (s->body)
                splice_body(s);
            label = s->label;
            is_reached = true;
            break;
        case C_GOTO:
            if (!is_reached) {
                *link = s->next;
                continue;
            }
            if ((again = resolve_jump(context, run, link, after))) {
                link = again;
                continue;
            }
            is_reached = false;
            break;
        case C_IF:
            is_reached = resolve_list(context, &s->body, after);
            is_reached |= resolve_list(context, &s->other, after);
            break;
        case C_FOR: is_reached = resolve_loop(context, s, (const Node *)label, after); break;
        case C_SWITCH: is_reached = resolve_switch(context, s, after); break;
        default: is_reached = s->kind == C_STEP;
        }
        link = &s->next;
        run = s->kind == C_STEP ? run : link;
    }
    return is_reached;
}

void graph_resolve_jumps(Graph *graph, const Position *positions, CStmt **list) {
    resolve_list(&(Context){.graph = graph, .positions = positions}, list, NULL);
}
