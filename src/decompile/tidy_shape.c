// Gives statements their usual shapes: early exits with no `else`, flat chains of `else if`, and
// loops with their tests in their headings.
#include "decompile/tidy.h"

enum {
    LONG_BODY = 8,        // statements, under an `if` that would read better as an early exit
    LONGEST_HEADING = 40, // tokens
};

// What is known of a list of statements.
typedef struct {
    CStmt *last;
    uint32_t size;  // statements at any depth
    bool completes; // control may fall out of it
    bool continues; // it has a `continue` for the loop around it
} Shape;

typedef struct {
    CTree *tree;
    const Type *result;
    bool is_unoptimised;
} Shaper;

// `ending` is the statement that does what falling out of the list does, or C_STEP for none.
static Shape shape_list(const Shaper *shaper, CStmt **link, CStmtKind ending);

static void swap_arms(CTree *tree, CStmt *s, Shape *arms) {
    CStmt *body = s->body;
    Shape shape = arms[0];
    s->body = s->other;
    s->other = body;
    arms[0] = arms[1];
    arms[1] = shape;
    s->expr = c_negate(tree, s->expr);
}

static bool is_lone_if(const CStmt *list) {
    return list && list->kind == C_IF && !list->next;
}

static bool is_exit(const CStmt *s) {
    return s->kind >= C_GOTO;
}

// `else { if (c) return; rest }` gives `else if (c) return; else rest`.
static void chain_else(CStmt *list, uint32_t size) {
    for (; size <= LONG_BODY && list && list->kind == C_IF && !list->other && list->next;
         list = list->other) {
        const CStmt *last = list->body;
        while (last && last->next)
            last = last->next;
        if (!last || !is_exit(last))
            return;
        list->other = list->next;
        list->next = NULL;
    }
}

// `if (a) if (b) X` gives `if (a && b) X`.
static void merge_nested(CTree *tree, CStmt *s) {
    const CStmt *inner = s->body;
    if (s->other || !is_lone_if(inner) || inner->other ||
        s->expr->tokens + inner->expr->tokens > 2 * LONGEST_HEADING)
        return;
    s->expr = c_binary(tree, C_AND, s->expr, inner->expr);
    s->origin = c_join_origins(tree, s->origin, inner->origin);
    s->body = inner->body;
}

// Whether to end the short first arm with an early exit, and so unindent the long second one.
static bool prefers_exit(const CStmt *s, const Shape *arms) {
    return arms[1].size >= LONG_BODY + 3 * arms[0].size && arms[0].size <= 3 &&
           !(is_lone_if(s->other) && (s->other->other || s->body));
}

static CStmt **last_link(CStmt **link, CStmt **before) {
    for (*before = NULL; (*link)->next; link = &(*link)->next)
        *before = *link;
    return link;
}

// Moves the steps that end both arms to after the `if`. Returns the last statement of the whole.
static CStmt *merge_endings(CTree *tree, CStmt *s, Shape *arms) {
    CStmt *last = s;
    for (int moved = 0; moved < LONG_BODY && s->body && s->other; moved++) {
        CStmt *kept = arms[0].last, *dropped = arms[1].last;
        if (kept->kind != C_STEP || dropped->kind != C_STEP || !arms[0].completes ||
            !arms[1].completes || !c_equal(kept->expr, dropped->expr) ||
            (s->body == kept && s->other == dropped))
            break;
        *last_link(&s->body, &arms[0].last) = NULL;
        *last_link(&s->other, &arms[1].last) = NULL;
        kept->origin = c_join_origins(tree, kept->origin, dropped->origin);
        kept->next = s->next;
        s->next = kept;
        last = last == s ? kept : last;
    }
    return last;
}

static Shape shape_if(const Shaper *shaper, CStmt *s, CStmtKind ending) {
    CTree *tree = shaper->tree;
    bool is_tail = !s->other && s->body && s->body->next;
    Shape arms[] = {shape_list(shaper, &s->body, is_tail ? ending : C_STEP),
                    shape_list(shaper, &s->other, C_STEP)};
    Shape whole = {s, 1 + arms[0].size + arms[1].size, arms[0].completes || arms[1].completes,
                   arms[0].continues || arms[1].continues};
    whole.last = shaper->is_unoptimised ? s : merge_endings(tree, s, arms);
    if (arms[0].completes && arms[1].completes && ending != C_STEP && whole.last == s && s->body &&
        s->other) {
        if (arms[0].size > arms[1].size && arms[0].size >= LONG_BODY + 3 * arms[1].size)
            swap_arms(tree, s, arms);
        if (prefers_exit(s, arms)) {
            arms[0].last->next = c_statement(tree, ending, NULL, NULL);
            arms[0].completes = false;
            whole.continues |= ending == C_CONTINUE;
        }
    }
    bool second_exits = !arms[1].completes && (arms[0].completes || arms[1].size < arms[0].size);
    if (!s->body || second_exits)
        swap_arms(tree, s, arms);
    if (s->other && !arms[0].completes) {
        arms[1].last->next = s->next;
        s->next = s->other;
        s->other = NULL;
        whole.last = arms[1].last;
    } else if (s->other) {
        bool is_negative = tidy_is_negative(s->expr);
        if (!is_lone_if(s->other) &&
            (is_lone_if(s->body) ? s->body->other || !shaper->is_unoptimised
                                 : is_negative && !shaper->is_unoptimised))
            swap_arms(tree, s, arms);
        chain_else(s->other, arms[1].size);
    }
    merge_nested(tree, s);
    return whole;
}

static bool is_break_test(const CStmt *s) {
    return s && s->kind == C_IF && !s->other && s->body && s->body->kind == C_BREAK;
}

// Takes the test at the start of the body, with an assignment before it if `embeds`.
static bool take_first_test(CTree *tree, CStmt *loop, bool embeds) {
    const CStmt *first = loop->body;
    const CStmt *test = embeds && first && first->kind == C_STEP ? first->next : first;
    if (!is_break_test(test))
        return false;
    const CExpr *expr = c_negate(tree, test->expr);
    if (test != first)
        expr = tidy_embed_step(tree, first->expr, expr);
    if (!expr || (test != first && first->expr->tokens > LONGEST_HEADING) ||
        (loop->expr && loop->expr->tokens + expr->tokens > LONGEST_HEADING))
        return false;
    loop->expr = loop->expr ? c_binary(tree, C_AND, loop->expr, expr) : expr;
    loop->origin =
        c_join_origins(tree, loop->origin, c_join_origins(tree, first->origin, test->origin));
    loop->body = test->next;
    return true;
}

static bool take_last_test(CTree *tree, CStmt *loop, const Shape *body) {
    if (body->continues || loop->step || !is_break_test(body->last) || loop->body == body->last)
        return false;
    CStmt **link = &loop->body;
    while ((*link)->next != body->last)
        link = &(*link)->next;
    CStmt *before = *link;
    before->next = NULL;
    loop->kind = C_DO;
    loop->expr = c_negate(tree, body->last->expr);
    loop->origin = body->last->origin;
    // `i++; } while (i < n)` gives `} while (++i < n)`.
    const CVariable *variable = before->kind == C_STEP ? tidy_defined(before->expr) : NULL;
    bool counts = variable && before->expr->tokens <= 5 && tidy_mentions(before->expr->b, variable);
    const CExpr *both = counts ? tidy_embed_step(tree, before->expr, loop->expr) : NULL;
    if (both && before != loop->body) {
        loop->expr = both;
        loop->origin = c_join_origins(tree, before->origin, loop->origin);
        *link = NULL;
    }
    return true;
}

static bool breaks(const CStmt *list) {
    for (const CStmt *s = list; s; s = s->next)
        if (s->kind == C_BREAK || (s->kind == C_IF && (breaks(s->body) || breaks(s->other))))
            return true;
    return false;
}

static Shape shape_loop(const Shaper *shaper, CStmt *loop) {
    CTree *tree = shaper->tree;
    Shape body = shape_list(shaper, &loop->body, C_CONTINUE);
    bool is_single = is_break_test(body.last) && loop->body->next == body.last;
    if (loop->kind == C_FOR && !take_first_test(tree, loop, is_single) &&
        !take_last_test(tree, loop, &body))
        take_first_test(tree, loop, true);
    return (Shape){loop, 1 + body.size, loop->expr || breaks(loop->body), false};
}

static Shape shape_switch(const Shaper *shaper, CStmt *s) {
    Shape whole = {s, 1, false, false};
    bool has_default = false;
    for (CStmt *arm = s->body; arm; arm = arm->next) {
        Shape body = shape_list(shaper, &arm->body, C_STEP);
        whole.size += body.size;
        whole.continues |= body.continues;
        whole.completes |= breaks(arm->body) || (!arm->next && body.completes);
        has_default |= !arm->count;
    }
    whole.completes |= !has_default;
    return whole;
}

// `if (c) return 1; return 0;` gives `return c;`.
static void merge_returns(const Shaper *shaper, CStmt *s) {
    const CStmt *first = s->body, *second = s->next;
    if (s->other || !first || first->kind != C_RETURN || !first->expr || !second ||
        second->kind != C_RETURN || second->next || !second->expr)
        return;
    // Without optimisation, `return a < b` takes no branch.
    if (shaper->is_unoptimised && s->expr->kind != C_AND && s->expr->kind != C_OR)
        return;
    const CExpr *choice =
        tidy_choice(shaper->tree, shaper->result, s->expr, first->expr, second->expr);
    if (!choice ||
        (choice->kind == C_CONDITIONAL && first->expr->tokens + second->expr->tokens > 6))
        return;
    const COrigin *arms = c_join_origins(shaper->tree, first->origin, second->origin);
    *s = (CStmt){
        .kind = C_RETURN, .expr = choice, .origin = c_join_origins(shaper->tree, s->origin, arms)};
}

// Turns `v = c ? x : v;`, as a conditional move gives, into `if (c) v = x;`.
static void split_move(CTree *tree, CStmt *s) {
    const CExpr *target = s->expr->a, *choice = s->expr->b;
    if (!tidy_defined(s->expr) || choice->kind != C_CONDITIONAL)
        return;
    bool keeps_first = c_equal(choice->b, target);
    const CExpr *value = keeps_first ? choice->c : choice->b;
    if (!(keeps_first || c_equal(choice->c, target)) ||
        choice->type->plain != type_promote(tree->types, target->type)->plain)
        return;
    s->kind = C_IF;
    s->expr = keeps_first ? c_negate(tree, choice->a) : choice->a;
    s->body = c_statement(tree, C_STEP, c_binary(tree, C_ASSIGN, target, value), s->origin);
}

// Joins to `s`, which split_move made, the moves after it on the same condition or its opposite.
static void join_moves(CTree *tree, CStmt *s) {
    CStmt **links[] = {&s->body->next, &s->other};
    for (const CStmt *last = s->body; s->next && s->next->kind == C_STEP;) {
        CStmt next = *s->next;
        split_move(tree, &next);
        if (next.kind != C_IF || (s->expr->effects & C_CHANGES) ||
            !tidy_commute(last->expr, s->expr))
            return;
        bool is_opposite = !tidy_same_test(s->expr, next.expr);
        if (is_opposite && !tidy_same_test(c_negate(tree, s->expr), next.expr))
            return;
        last = *links[is_opposite] = next.body;
        links[is_opposite] = &next.body->next;
        s->next = next.next;
    }
}

static uint32_t count_statements(const CStmt *s, uint32_t most) {
    uint32_t count = 0;
    for (; s && count < most; s = s->next) {
        count++;
        count += count_statements(s->body, most - count);
        count += count_statements(s->other, most - count);
    }
    return count;
}

// `if (c) { long }`, where only `exit` or its like would follow, gives `if (!c) exit; long`.
static void unindent(CTree *tree, CStmt *s, const CStmt *exit) {
    CStmt *arm = s->body ? s->body : s->other, *last = arm;
    if ((s->body && s->other) || !arm || !arm->next ||
        count_statements(arm, 2 * LONG_BODY) < 2 * LONG_BODY)
        return;
    while (last->next)
        last = last->next;
    last->next = s->next;
    s->expr = s->body ? c_negate(tree, s->expr) : s->expr;
    s->body = c_statement(tree, exit->kind, exit->expr, exit->origin);
    s->other = NULL;
    s->next = arm;
}

// Whether the statement prints as nothing.
static bool is_needless(const CStmt *s, CStmtKind ending) {
    if (s->kind == C_IF)
        return !s->body && !s->other && !(s->expr->effects & C_CHANGES);
    if (s->kind == C_LABEL)
        return !s->label->uses;
    return s->kind == C_STOP || (s->kind == ending && !s->expr && !s->next);
}

static Shape shape_list(const Shaper *shaper, CStmt **link, CStmtKind ending) {
    Shape list = {.completes = true};
    CStmt **start = link;
    while (*link) {
        CStmt *s = *link;
        if (is_needless(s, ending) || (s->kind == C_RETURN && !list.completes)) {
            list.completes &= s->kind != C_STOP;
            *link = s->next;
            continue;
        }
        if (s->kind == C_STEP && !shaper->is_unoptimised) {
            split_move(shaper->tree, s);
            if (s->kind == C_IF)
                join_moves(shaper->tree, s);
        }
        Shape own = {s, 1, !is_exit(s), s->kind == C_CONTINUE};
        if (s->kind == C_IF) {
            const CStmt *rest = s->next;
            while (rest && is_needless(rest, ending) && rest->kind != C_STOP)
                rest = rest->next;
            if (!rest && ending != C_STEP)
                unindent(shaper->tree, s, &(CStmt){.kind = ending});
            else if (rest && rest->kind == C_RETURN && rest->expr && rest->expr->tokens == 1 &&
                     !shaper->is_unoptimised)
                unindent(shaper->tree, s, rest);
            own = shape_if(shaper, s, rest ? C_STEP : ending);
        } else if (s->kind == C_FOR || s->kind == C_DO) {
            own = shape_loop(shaper, s);
        } else if (s->kind == C_SWITCH) {
            own = shape_switch(shaper, s);
        }
        list =
            (Shape){own.last, list.size + own.size, own.completes, list.continues || own.continues};
        link = &own.last->next;
    }
    for (CStmt *s = *start; s && !list.completes; s = s->next) {
        if (s->kind == C_IF && s->next == list.last)
            merge_returns(shaper, s);
        if (!s->next)
            list.last = s;
    }
    return list;
}

void tidy_shape(CTree *tree, CFunction *function) {
    Shaper shaper = {tree, function->symbol->type->target, function->is_unoptimised};
    shape_list(&shaper, &function->body, shaper.result->kind == TYPE_VOID ? C_RETURN : C_STEP);
}
