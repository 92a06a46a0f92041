// Short forms that span statements: the headings of `for` loops, and `a[n++] = v`.
#include "decompile/tidy.h"

// How far a statement may move to join a loop's heading.
enum { REACH = 6 };

// The links to the last few statements of a list, the newest first.
typedef struct {
    CStmt **links[REACH];
    unsigned count;
} Recent;

// Only steps are kept, since nothing moves past any other statement.
static void remember(Recent *recent, CStmt **link) {
    if ((*link)->kind != C_STEP) {
        recent->count = 0;
        return;
    }
    memmove(recent->links + 1, recent->links, (REACH - 1) * sizeof *recent->links);
    recent->links[0] = link;
    recent->count = MIN(recent->count + 1, REACH);
}

// Unlinks the latest step that assigns a variable of `user`, and that can move past the later ones.
static CStmt *take_assignment(const Recent *recent, const CExpr *user,
                              bool (*suits)(const CExpr *step)) {
    for (unsigned i = 0; i < recent->count; i++) {
        CStmt *s = *recent->links[i];
        const CVariable *variable = tidy_assigned(s->expr);
        bool moves = variable && tidy_mentions(user, variable) && suits(s->expr);
        for (unsigned later = 0; moves && later < i; later++)
            moves = tidy_commute(s->expr, (*recent->links[later])->expr);
        if (moves) {
            *recent->links[i] = s->next;
            s->next = NULL;
            return s;
        }
    }
    return NULL;
}

static bool is_advance(const CExpr *step) {
    return step->op != C_ASSIGN || tidy_mentions(step->b, step->a->variable);
}

static bool is_start(const CExpr *step) {
    return !is_advance(step);
}

static bool continues(const CStmt *list) {
    for (const CStmt *s = list; s; s = s->next)
        if (s->kind == C_CONTINUE ||
            (s->kind != C_FOR && s->kind != C_DO && (continues(s->body) || continues(s->other))))
            return true;
    return false;
}

static bool is_counting(const CExpr *step) {
    return is_advance(step) && !(step->effects & C_WRITES) && step->tokens <= 12;
}

// `while (i < n) { ...; i++; }` gives `for (; i < n; i++) ...`.
static void take_step(CTree *tree, CStmt *loop, const Recent *before) {
    if (loop->step || !loop->expr || continues(loop->body))
        return;
    Recent last = {0};
    for (CStmt **link = &loop->body; *link; link = &(*link)->next)
        remember(&last, link);
    // A loop that does nothing else reads better as `while (p[n]) n++;`.
    if (last.count == 1 && !loop->body->next &&
        !(before->count && tidy_defined((*before->links[0])->expr) &&
          is_start((*before->links[0])->expr) &&
          tidy_disturbs((*before->links[0])->expr, loop->body->expr)))
        return;
    CStmt *step = take_assignment(&last, loop->expr, is_counting);
    if (step) {
        loop->step = step->expr;
        loop->origin = c_join_origins(tree, loop->origin, step->origin);
    }
}

static bool is_stepped(const CStmt *loop, const CExpr *expr) {
    if (loop->step || (expr->effects & C_ASSIGNS))
        return (expr->effects & C_ASSIGNS) || tidy_disturbs(loop->step, expr);
    for (const CStmt *s = loop->body; s; s = s->next)
        if (s->kind == C_STEP && tidy_disturbs(s->expr, expr))
            return true;
    return false;
}

// `n > i` gives `i < n`.
static const CExpr *face_counter(CTree *tree, const CStmt *loop, const CExpr *test) {
    if (test->kind == C_AND)
        return c_binary(tree, C_AND, face_counter(tree, loop, test->a), test->b);
    if (c_is_comparison(test->kind) && is_stepped(loop, test->b) && !is_stepped(loop, test->a))
        return c_binary(tree, tidy_mirror(test->kind), test->b, test->a);
    return test;
}

static bool is_increment(const CStmt *s) {
    return s && s->kind == C_STEP && s->expr->kind == C_INCREMENT && tidy_assigned(s->expr);
}

// Whether the variable is a whole subscript, or the pointer of a plain `*p`.
static bool is_cursor(const CExpr *expr, const CVariable *variable) {
    if (!(expr->variables & c_variable_bit(variable)) ||
        (expr->kind == C_MEMBER && expr->a->kind == C_DEREFERENCE))
        return false;
    const CExpr *cursor = expr->kind == C_INDEX ? expr->b : expr->a;
    if ((expr->kind == C_INDEX || expr->kind == C_DEREFERENCE) && cursor->kind == C_VARIABLE &&
        cursor->variable == variable)
        return true;
    for (uint32_t i = c_operand_count(expr); i--;)
        if (is_cursor(c_operand(expr, i), variable))
            return true;
    return false;
}

// `a[n] = v; n++;` gives `a[n++] = v;`.
static void fold_increments(CTree *tree, CStmt *list) {
    for (CStmt *s = list; s; s = s->next) {
        while (s->kind == C_STEP && is_increment(s->next)) {
            const CExpr *increment = s->next->expr;
            const CVariable *variable = increment->a->variable;
            const CExpr *folded = is_cursor(s->expr, variable)
                                      ? tidy_embed(tree, s->expr, variable, increment)
                                      : NULL;
            if (!folded)
                break;
            s->expr = folded;
            s->origin = c_join_origins(tree, s->origin, s->next->origin);
            s->next = s->next->next;
        }
    }
}

static bool is_definition(const CExpr *step) {
    return tidy_defined(step);
}

// `v = 0; unlock(); return v;` gives `unlock(); return 0;`. Returns the link to the statement.
static CStmt **take_result(CTree *tree, const Type *result, CStmt **link, const Recent *recent) {
    CStmt *s = *link;
    const CStmt *last = recent->count ? *recent->links[0] : NULL;
    const CStmt *step = s->expr && s->expr->kind == C_VARIABLE
                            ? take_assignment(recent, s->expr, is_definition)
                            : NULL;
    if (!step)
        return link;
    s->expr = tidy_substitute(tree, result, s->expr, step->expr);
    s->origin = c_join_origins(tree, step->origin, s->origin);
    return step == last ? recent->links[0] : link;
}

static void tidy_parts(CTree *tree, CStmt *s) {
    if (s->kind == C_FOR && s->step)
        s->step = tidy_step(tree, s->step);
    if (!s->expr)
        return;
    if (s->kind == C_STEP)
        s->expr = tidy_step(tree, s->expr);
    else if (s->kind == C_RETURN || s->kind == C_SWITCH)
        s->expr = tidy_value(tree, s->expr);
    else
        s->expr = tidy_condition(tree, s->expr);
}

void tidy_statements(CTree *tree, const Type *result, CStmt **list) {
    Recent recent = {0};
    for (CStmt **link = list; *link; link = &(*link)->next) {
        CStmt *s = *link;
        if (s->kind == C_RETURN)
            link = take_result(tree, result, link, &recent);
        if (s->kind == C_FOR)
            take_step(tree, s, &recent);
        if ((s->kind == C_FOR || s->kind == C_DO) && s->expr)
            s->expr = face_counter(tree, s, s->expr);
        tidy_parts(tree, s);
        if (s->body)
            tidy_statements(tree, result, &s->body);
        if (s->other)
            tidy_statements(tree, result, &s->other);
        if (s->kind == C_FOR && s->step) {
            const CExpr *counter = tidy_assigned(s->step) ? s->step->a : s->step;
            s->other = take_assignment(&recent, counter, is_start);
            if (s->other && link == &s->other->next)
                link = recent.links[0];
        }
        remember(&recent, link);
    }
    fold_increments(tree, *list);
}
