// The graph's expressions, apart from calls.
#include "quality/worker/flow.h"

typedef enum { CONSTANT_FALSE, CONSTANT_TRUE, NOT_CONSTANT } Constant;

static CXCursor last_child(Flow *flow, CXCursor cursor) {
    Cursors parts = children_of(flow->reading, cursor);
    return parts.count ? parts.at[parts.count - 1] : clang_getNullCursor();
}

CXCursor flow_strip(Flow *flow, CXCursor cursor) {
    while (cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_UnexposedExpr) {
        Cursors parts = children_of(flow->reading, cursor);
        if (parts.count != 1 || !clang_isExpression(parts.at[0].kind))
            break;
        cursor = parts.at[0];
    }
    return cursor;
}

static uint32_t object_named(Flow *flow, uint32_t owner, CXCursor declaration) {
    const char *key = arena_printf(flow->reading->arena, "%u %p", owner, declaration.data[0]);
    if (!g_hash_table_contains(flow->object_numbers, key)) {
        g_hash_table_insert(flow->object_numbers, (char *)key,
                            GUINT_TO_POINTER(flow->objects.count));
        VEC_PUSH(flow->reading->arena, flow->objects, (Object){owner, declaration});
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(flow->object_numbers, key));
}

// A structured binding is an unexposed declaration.
static bool is_local(CXCursor declaration) {
    return declaration.kind == CXCursor_ParmDecl || declaration.kind == CXCursor_UnexposedDecl ||
           (declaration.kind == CXCursor_VarDecl &&
            !clang_Cursor_hasVarDeclGlobalStorage(declaration));
}

uint32_t flow_object(Flow *flow, CXCursor cursor) {
    cursor = flow_strip(flow, cursor);
    if (cursor.kind == CXCursor_CXXThisExpr)
        return THIS_OBJECT;
    CXCursor target = clang_getCursorReferenced(cursor);
    if (cursor.kind == CXCursor_DeclRefExpr && is_local(target))
        return object_named(flow, NO_OBJECT, target);
    if (cursor.kind != CXCursor_MemberRefExpr || target.kind != CXCursor_FieldDecl)
        return NO_OBJECT;
    // An implicit `this` is not among the children.
    CXCursor base = last_child(flow, cursor);
    uint32_t owner = clang_isExpression(base.kind) ? flow_object(flow, base) : THIS_OBJECT;
    return owner ? object_named(flow, owner, target) : NO_OBJECT;
}

static Constant constant_of(Flow *flow, CXCursor cursor) {
    cursor = flow_strip(flow, cursor);
    if (cursor.kind != CXCursor_IntegerLiteral && cursor.kind != CXCursor_CXXBoolLiteralExpr)
        return NOT_CONSTANT;
    CXEvalResult value = clang_Cursor_Evaluate(cursor);
    Constant constant = !value                                  ? NOT_CONSTANT
                        : clang_EvalResult_getAsLongLong(value) ? CONSTANT_TRUE
                                                                : CONSTANT_FALSE;
    clang_EvalResult_dispose(value);
    return constant;
}

static void add_write(Flow *flow, uint32_t object, CXCursor value) {
    Constant constant = constant_of(flow, value);
    flow_add(flow, (Step){constant == NOT_CONSTANT ? STEP_WRITE : STEP_SET, object,
                          .truth = constant == CONSTANT_TRUE});
}

CXCursor flow_moved_operand(Flow *flow, CXCursor cursor) {
    cursor = flow_strip(flow, cursor);
    if (casts_to_rvalue(flow->reading, cursor))
        return last_child(flow, cursor);
    if (cursor.kind != CXCursor_CallExpr || clang_Cursor_getNumArguments(cursor) != 1)
        return clang_getNullCursor();
    const char *name = flow_callee_name(flow, cursor);
    if (!g_str_equal(name, "move") && !g_str_equal(name, "forward"))
        return clang_getNullCursor();
    CXCursor callee = clang_getCursorReferenced(cursor);
    bool is_cast = is_function(callee)
                       ? clang_getCanonicalType(clang_getCursorResultType(callee)).kind ==
                             CXType_RValueReference
                       : children_of(flow->reading, cursor).at[0].kind == CXCursor_DeclRefExpr;
    return is_cast ? clang_Cursor_getArgument(cursor, 0) : clang_getNullCursor();
}

// A move constructor hands its parameter to its bases, and then takes the members that are left.
static bool is_taken_apart(Flow *flow, uint32_t object) {
    return flow->objects.at[object].declaration.kind == CXCursor_ParmDecl &&
           (clang_CXXConstructor_isMoveConstructor(flow->function) ||
            g_str_equal(name_of(flow->reading, flow->function), "operator="));
}

// `whole` is the move with its conversions. One to a base class leaves the rest of the object.
static void add_move(Flow *flow, CXCursor whole, CXCursor operand, StepKind taking) {
    uint32_t object = flow_object(flow, operand);
    CXType type = clang_getCanonicalType(clang_getCursorType(operand));
    CXType taken = clang_getCanonicalType(clang_getCursorType(whole));
    bool is_changed =
        type.kind == CXType_Record && taken.kind == CXType_Record && !clang_equalTypes(type, taken);
    if (object && taking == STEP_MOVE && !is_changed && !clang_isConstQualifiedType(type) &&
        !clang_isPODType(type) && !is_taken_apart(flow, object))
        flow_add(flow, (Step){STEP_MOVE, object, .cursor = operand});
    else
        flow_value(flow, operand, taking == STEP_MOVE ? STEP_USE : taking);
}

static bool is_operator(const char *text, const char *mark, const char *word) {
    return g_str_has_prefix(text, mark) || starts_with_word(text, word);
}

static const char *operator_of(Flow *flow, CXCursor cursor, Cursors parts) {
    if (cursor.kind == CXCursor_BinaryOperator && parts.count == 2)
        return operator_between(flow->reading, parts.at[0], parts.at[1]);
    return cursor.kind == CXCursor_UnaryOperator && parts.count == 1
               ? text_at(flow->reading, start_of(flow->reading, cursor))
               : "";
}

void flow_test(Flow *flow, CXCursor cursor, uint32_t yes, uint32_t no) {
    cursor = flow_strip(flow, cursor);
    Cursors parts = children_of(flow->reading, cursor);
    const char *text = operator_of(flow, cursor, parts);
    bool is_and = is_operator(text, "&&", "and");
    if (parts.count == 2 && (is_and || is_operator(text, "||", "or"))) {
        uint32_t second = flow_fork(flow);
        flow_test(flow, parts.at[0], is_and ? second : yes, is_and ? no : second);
        flow->at = second;
        flow_test(flow, parts.at[1], yes, no);
        return;
    }
    if (parts.count == 1 && is_operator(text, "!", "not")) {
        flow_test(flow, parts.at[0], no, yes);
        return;
    }
    bool was_in_test = flow->is_in_test;
    flow->is_in_test = true;
    flow_value(flow, cursor, STEP_USE);
    flow->is_in_test = was_in_test;
    Constant constant = constant_of(flow, cursor);
    uint32_t object = flow_object(flow, cursor), from = flow->at;
    for (Constant truth = CONSTANT_FALSE; truth <= CONSTANT_TRUE; truth++) {
        flow->at = from;
        if (object)
            flow_add(flow, (Step){STEP_TEST, object, .truth = truth});
        flow_jump(flow, constant != NOT_CONSTANT && constant != truth ? 0 : truth ? yes : no);
    }
}

static void add_choice(Flow *flow, Cursors parts, StepKind taking) {
    uint32_t branches[] = {flow_fork(flow), flow_fork(flow)}, after = flow_fork(flow);
    flow_test(flow, parts.at[0], branches[0], branches[1]);
    for (unsigned i = 0; i < 2; i++) {
        flow->at = branches[i];
        flow_value(flow, parts.at[i + 1], taking);
        flow_join(flow, after);
    }
}

static void add_binary(Flow *flow, CXCursor cursor, Cursors parts) {
    const char *text = operator_of(flow, cursor, parts);
    if (is_operator(text, "&&", "and") || is_operator(text, "||", "or")) {
        uint32_t after = flow_fork(flow);
        flow_test(flow, cursor, after, after);
        flow->at = after;
        return;
    }
    // An operator that can't be read may be an assignment, and `>>` may read from a stream.
    bool assigns = text[0] == '=' && text[1] != '=';
    if (!assigns && *text) {
        flow_value(flow, parts.at[0], STEP_USE);
        flow_value(flow, parts.at[1], g_str_has_prefix(text, ">>") ? STEP_WRITE : STEP_USE);
        return;
    }
    uint32_t object = flow_object(flow, parts.at[0]);
    // In `map[a.key] = std::move(a)` the move is the assignment itself.
    bool moves_last = !object && !clang_Cursor_isNull(flow_moved_operand(flow, parts.at[1]));
    if (moves_last)
        flow_value(flow, parts.at[0], STEP_WRITE);
    flow_value(flow, parts.at[1], assigns ? STEP_MOVE : STEP_USE);
    if (assigns && object)
        add_write(flow, object, parts.at[1]);
    else if (!moves_last)
        flow_value(flow, parts.at[0], STEP_WRITE);
}

// The body sees what is moved by now, so it is a branch that leads nowhere. Whatever it captures by
// reference, it may write at any later time.
static void add_lambda(Flow *flow, Cursors parts) {
    VEC_EACH (part, parts)
        if (clang_isExpression(part->kind) && part->kind != CXCursor_DeclRefExpr)
            flow_value(flow, *part, STEP_MOVE);
    Flow outer = *flow;
    flow->on_throw = 0;
    flow->is_in_test = false;
    if (parts.count)
        flow_statement(flow, parts.at[parts.count - 1]);
    flow->at = outer.at;
    flow->on_throw = outer.on_throw;
    flow->is_in_test = outer.is_in_test;
    VEC_EACH (part, parts)
        if (part->kind == CXCursor_DeclRefExpr)
            flow_value(flow, *part, STEP_WRITE);
}

static void add_operands(Flow *flow, CXCursor cursor, StepKind taking) {
    Cursors parts = children_of(flow->reading, cursor);
    if (cursor.kind == CXCursor_ConditionalOperator && parts.count == 3) {
        add_choice(flow, parts, taking);
        return;
    }
    if (cursor.kind == CXCursor_BinaryOperator && parts.count == 2) {
        add_binary(flow, cursor, parts);
        return;
    }
    StepKind inner = STEP_USE;
    switch (cursor.kind) {
    case CXCursor_LambdaExpr: add_lambda(flow, parts); return;
    case CXCursor_UnaryOperator:
        inner = *operator_of(flow, cursor, parts) == '*' ? STEP_FOLLOW : STEP_WRITE;
        break;
    case CXCursor_CompoundAssignOperator: inner = STEP_WRITE; break;
    case CXCursor_ArraySubscriptExpr: inner = STEP_FOLLOW; break;
    case CXCursor_MemberRefExpr: inner = taking == STEP_WRITE ? taking : STEP_USE; break;
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
        inner = clang_getCursorType(cursor).kind == CXType_Void ? STEP_NONE : STEP_USE;
        break;
    case CXCursor_PackExpansionExpr:
    case CXCursor_CXXFunctionalCastExpr: inner = taking; break;
    case CXCursor_UnexposedExpr:
    case CXCursor_CXXThrowExpr:
    case CXCursor_CXXNewExpr:
    case CXCursor_InitListExpr: inner = STEP_MOVE; break;
    default: break;
    }
    VEC_EACH (part, parts)
        if (clang_isExpression(part->kind))
            flow_value(flow, *part, inner == STEP_WRITE && part != parts.at ? STEP_USE : inner);
        else if (clang_isStatement(part->kind))
            flow_statement(flow, *part);
    if (cursor.kind == CXCursor_CXXThrowExpr)
        flow_jump(flow, flow->on_throw);
}

static bool is_unevaluated(Flow *flow, CXCursor cursor) {
    return cursor.kind == CXCursor_UnaryExpr || cursor.kind == CXCursor_CXXTypeidExpr ||
           cursor.kind == CXCursor_SizeOfPackExpr ||
           text_precedes(flow->reading, "decltype(", start_of(flow->reading, cursor));
}

void flow_value(Flow *flow, CXCursor whole, StepKind taking) {
    CXCursor cursor = flow_strip(flow, whole);
    if (!clang_isExpression(cursor.kind) || is_unevaluated(flow, cursor))
        return;
    uint32_t object = flow_object(flow, cursor);
    CXCursor operand = object ? clang_getNullCursor() : flow_moved_operand(flow, cursor);
    if (object)
        flow_add(flow, (Step){taking == STEP_MOVE ? STEP_USE : taking, object, .cursor = cursor});
    else if (!clang_Cursor_isNull(operand))
        add_move(flow, whole, operand, taking);
    else if (cursor.kind == CXCursor_CallExpr)
        flow_call(flow, cursor);
    else
        add_operands(flow, cursor, taking);
}

void flow_declare(Flow *flow, CXCursor declaration) {
    if (!is_local(declaration))
        return;
    CXCursor value = clang_Cursor_getVarDeclInitializer(declaration);
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
    bool refers = type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
    flow_value(flow, value,
               !refers                                                  ? STEP_MOVE
               : clang_isConstQualifiedType(clang_getPointeeType(type)) ? STEP_USE
                                                                        : STEP_WRITE);
    add_write(flow, object_named(flow, NO_OBJECT, declaration), value);
    Cursors bindings = children_of(flow->reading, declaration);
    VEC_EACH (binding, bindings)
        if (binding->kind == CXCursor_UnexposedDecl)
            flow_declare(flow, *binding);
}
