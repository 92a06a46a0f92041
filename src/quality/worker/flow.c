// The graph's statements.
#include "quality/worker/flow.h"

#include <stdlib.h>

uint32_t flow_fork(Flow *flow) {
    VEC_PUSH(flow->reading->arena, flow->steps, (Step){.kind = STEP_NONE});
    return flow->steps.count - 1;
}

void flow_link(Flow *flow, uint32_t from, uint32_t to) {
    if (to)
        VEC_PUSH(flow->reading->arena, flow->steps.at[from].next, to);
}

void flow_join(Flow *flow, uint32_t target) {
    flow_link(flow, flow->at, target);
    flow->at = target;
}

void flow_jump(Flow *flow, uint32_t target) {
    flow_link(flow, flow->at, target);
    flow->at = flow_fork(flow);
}

void flow_add(Flow *flow, Step step) {
    step.is_in_test = flow->is_in_test;
    VEC_PUSH(flow->reading->arena, flow->steps, step);
    flow_join(flow, flow->steps.count - 1);
}

static void add_all(Flow *flow, Cursors parts, uint32_t from, uint32_t to) {
    for (uint32_t i = from; i < to; i++)
        flow_statement(flow, parts.at[i]);
}

static uint32_t label_step(Flow *flow, CXCursor label) {
    const char *name = name_of(flow->reading, label);
    if (!g_hash_table_contains(flow->labels, name))
        g_hash_table_insert(flow->labels, (char *)name, GUINT_TO_POINTER(flow_fork(flow)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(flow->labels, name));
}

static void add_if(Flow *flow, Cursors parts) {
    uint32_t test = condition_index(flow->reading, parts);
    uint32_t yes = flow_fork(flow), no = flow_fork(flow), after = flow_fork(flow);
    add_all(flow, parts, 0, test);
    flow_test(flow, parts.at[test], yes, no);
    flow->at = yes;
    add_all(flow, parts, test + 1, MIN(test + 2, parts.count));
    flow_join(flow, after);
    flow->at = no;
    add_all(flow, parts, test + 2, parts.count);
    flow_join(flow, after);
}

// Any of these but the body may be the null cursor.
typedef struct {
    CXCursor variable, test, body, advance;
    bool starts_inside, may_end;
} Loop;

// Each round has new variables, even those that libclang hides, as in `switch (T a = f(); a)`.
static void end_lives(Flow *flow, CXCursor body) {
    Spot start = start_of(flow->reading, body), end = end_of(flow->reading, body);
    for (uint32_t i = THIS_OBJECT + 1; i < flow->objects.count; i++) {
        const Object *object = &flow->objects.at[i];
        Spot spot = spot_of(flow->reading, clang_getCursorLocation(object->declaration));
        if (!object->owner && spot.file == start.file && spot.offset > start.offset &&
            spot.offset < end.offset)
            flow_add(flow, (Step){.kind = STEP_WRITE, .object = i});
    }
}

static void add_loop(Flow *flow, Loop loop) {
    uint32_t outer_break = flow->on_break, outer_continue = flow->on_continue;
    uint32_t head = flow_fork(flow), inside = flow_fork(flow);
    uint32_t again = flow->on_continue = flow_fork(flow), after = flow->on_break = flow_fork(flow);
    flow_link(flow, flow->at, loop.starts_inside ? inside : head);
    flow->at = head;
    flow_statement(flow, loop.variable);
    if (loop.may_end)
        flow_link(flow, flow->at, after);
    if (clang_Cursor_isNull(loop.test))
        flow_join(flow, inside);
    else
        flow_test(flow, loop.test, inside, after);
    flow->at = inside;
    flow_statement(flow, loop.body);
    flow_join(flow, again);
    end_lives(flow, loop.body);
    flow_statement(flow, loop.advance);
    flow_link(flow, flow->at, head);
    flow->at = after;
    flow->on_break = outer_break;
    flow->on_continue = outer_continue;
}

// Which of its three parts a `for` has shows only in the text.
static void add_for(Flow *flow, Loop loop, Cursors parts) {
    uint32_t count = parts.count - 1, first = 0;
    if (count && (count > 2 || parts.at[0].kind == CXCursor_DeclStmt ||
                  text_precedes(flow->reading, "(", start_of(flow->reading, parts.at[0]))))
        flow_statement(flow, parts.at[first++]);
    if (first < count && parts.at[first].kind == CXCursor_VarDecl)
        loop.variable = parts.at[first++];
    if (count - first == 2 ||
        (first < count && *token_at(flow->reading, end_of(flow->reading, parts.at[first])) != ')'))
        loop.test = parts.at[first++];
    if (first < count)
        loop.advance = parts.at[first];
    add_loop(flow, loop);
}

static void add_any_loop(Flow *flow, CXCursor cursor, Cursors parts) {
    CXCursor none = clang_getNullCursor();
    Loop loop = {none, none, .body = parts.at[parts.count - 1], .advance = none};
    if (cursor.kind == CXCursor_ForStmt) {
        add_for(flow, loop, parts);
        return;
    }
    if (cursor.kind == CXCursor_DoStmt) {
        loop = (Loop){none, parts.at[parts.count - 1], parts.at[0], none, .starts_inside = true};
    } else {
        loop.may_end = cursor.kind == CXCursor_CXXForRangeStmt;
        for (uint32_t i = 0; i + 1 < parts.count; i++)
            if (clang_isDeclaration(parts.at[i].kind))
                loop.variable = parts.at[i];
            else if (loop.may_end)
                flow_statement(flow, parts.at[i]);
            else
                loop.test = parts.at[i];
    }
    add_loop(flow, loop);
}

static void add_switch(Flow *flow, Cursors parts) {
    add_all(flow, parts, 0, parts.count - 1);
    uint32_t outer_break = flow->on_break, outer_switch = flow->in_switch;
    bool outer_default = flow->has_default;
    flow_jump(flow, flow->in_switch = flow_fork(flow));
    flow->on_break = flow_fork(flow);
    flow->has_default = false;
    flow_statement(flow, parts.at[parts.count - 1]);
    flow_join(flow, flow->on_break);
    if (!flow->has_default)
        flow_link(flow, flow->in_switch, flow->on_break);
    flow->on_break = outer_break;
    flow->in_switch = outer_switch;
    flow->has_default = outer_default;
}

static void add_try(Flow *flow, Cursors parts) {
    uint32_t outer = flow->on_throw, caught = flow->on_throw = flow_fork(flow);
    uint32_t after = flow_fork(flow);
    VEC_EACH (part, parts) {
        flow_statement(flow, *part);
        flow_join(flow, after);
        flow->on_throw = outer;
        flow->at = caught;
    }
    flow->at = after;
}

void flow_statement(Flow *flow, CXCursor cursor) {
    if (clang_isExpression(cursor.kind))
        flow_value(flow, cursor, STEP_USE);
    if (clang_isDeclaration(cursor.kind))
        flow_declare(flow, cursor);
    if (!clang_isStatement(cursor.kind))
        return;
    Cursors parts = children_of(flow->reading, cursor);
    if (cursor.kind == CXCursor_BreakStmt || cursor.kind == CXCursor_ContinueStmt)
        flow_jump(flow, cursor.kind == CXCursor_BreakStmt ? flow->on_break : flow->on_continue);
    if (cursor.kind == CXCursor_ReturnStmt || cursor.kind == CXCursor_IndirectGotoStmt ||
        (cursor.kind == CXCursor_UnexposedStmt &&
         starts_with_word(text_at(flow->reading, start_of(flow->reading, cursor)), "co_return"))) {
        if (parts.count)
            flow_value(flow, parts.at[0], STEP_MOVE);
        flow_jump(flow, 0);
        return;
    }
    switch (parts.count ? cursor.kind : CXCursor_NullStmt) {
    case CXCursor_IfStmt: add_if(flow, parts); break;
    case CXCursor_ForStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt: add_any_loop(flow, cursor, parts); break;
    case CXCursor_SwitchStmt: add_switch(flow, parts); break;
    case CXCursor_CXXTryStmt: add_try(flow, parts); break;
    case CXCursor_GotoStmt: flow_jump(flow, label_step(flow, parts.at[0])); break;
    case CXCursor_LabelStmt:
        flow_join(flow, label_step(flow, cursor));
        add_all(flow, parts, 0, parts.count);
        break;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        flow->has_default |= cursor.kind == CXCursor_DefaultStmt;
        flow_join(flow, flow_fork(flow));
        flow_link(flow, flow->in_switch, flow->at);
        flow_statement(flow, parts.at[parts.count - 1]);
        break;
    default: add_all(flow, parts, 0, parts.count);
    }
}

typedef struct {
    uint32_t rank;
    CXCursor value;
} Initialiser;

static int by_rank(const void *left, const void *right) {
    const Initialiser *a = left, *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

// Bases are made first, and then members in the order of their declarations.
static void add_initialisers(Flow *flow, Cursors parts) {
    VEC(Initialiser) list = {0};
    for (uint32_t i = 1; i < parts.count; i++) {
        if (!clang_isExpression(parts.at[i].kind))
            continue;
        CXCursor member = clang_getCursorReferenced(parts.at[i - 1]);
        uint32_t rank = parts.at[i - 1].kind == CXCursor_MemberRef
                            ? parts.count + start_of(flow->reading, member).offset
                            : i;
        VEC_PUSH(flow->reading->arena, list, (Initialiser){rank, parts.at[i]});
    }
    VEC_SORT(list, by_rank);
    VEC_EACH (each, list)
        flow_value(flow, each->value, STEP_MOVE);
}

void flow_build(Flow *flow) {
    Cursors parts = children_of(flow->reading, flow->function);
    for (uint32_t i = 0; i <= THIS_OBJECT; i++)
        VEC_PUSH(flow->reading->arena, flow->objects, (Object){NO_OBJECT, clang_getNullCursor()});
    flow->at = flow_fork(flow);
    if (flow->function.kind == CXCursor_Constructor ||
        clang_getTemplateCursorKind(flow->function) == CXCursor_Constructor)
        add_initialisers(flow, parts);
    if (parts.count && clang_isStatement(parts.at[parts.count - 1].kind))
        flow_statement(flow, parts.at[parts.count - 1]);
}
