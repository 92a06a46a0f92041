// What a call does to its object and its arguments. std::move only permits a move: that happens in
// the call that takes its result, after the other arguments have been computed.
#include "quality/worker/flow.h"

typedef struct {
    CXCursor cursor, callee, object; // the last two may be null
    const char *name;
    Cursors arguments;
    bool has_arrow;
} Call;

const char *flow_callee_name(Flow *flow, CXCursor call) {
    Reading *reading = flow->reading;
    const char *name = name_of(reading, call);
    Cursors parts = *name ? (Cursors){0} : children_of(reading, call);
    if (!parts.count)
        return name;
    CXCursor callee = flow_strip(flow, parts.at[0]);
    Cursors inner = children_of(reading, callee);
    VEC_EACH (part, inner)
        if (part->kind == CXCursor_OverloadedDeclRef)
            return name_of(reading, *part);
    // The member of a dependent type has a name only in the text.
    Spot end = end_of(reading, callee), start = end;
    while (callee.kind == CXCursor_MemberRefExpr && start.offset &&
           is_word_byte(*text_at(reading, (Spot){start.file, start.offset - 1})))
        start.offset--;
    return arena_printf(reading->arena, "%.*s", (int)(end.offset - start.offset),
                        text_at(reading, start));
}

static bool is_among(const char *name, const char *const *names) {
    return g_strv_contains(names, name);
}

static bool renews(Flow *flow, const Call *call) {
    static const char *const starts[] = {"operator=", "reset", "clear",  "assign",   "swap",
                                         "init",      "open",  "reinit", "copyfrom", NULL};
    for (const char *const *start = starts; *start; start++)
        if (g_ascii_strncasecmp(call->name, *start, strlen(*start)) == 0)
            return !clang_CXXMethod_isConst(call->callee) && !g_str_equal(call->name, "operator==");
    const char *owner = name_of(flow->reading, clang_getCursorSemanticParent(call->callee));
    return (g_str_equal(call->name, "str") && call->arguments.count) ||
           (g_str_equal(call->name, "emplace") &&
            is_among(owner, (const char *[]){"optional", "variant", "any", "", NULL})) ||
           strstr(attributes_of(flow->reading, call->callee), "reinitializes");
}

static StepKind taking_of_object(Flow *flow, const Call *call) {
    if (call->has_arrow ||
        is_among(call->name, (const char *[]){"operator*", "operator->", "operator[]", NULL}))
        return STEP_FOLLOW;
    if (g_str_has_prefix(call->name, "~"))
        return STEP_NONE;
    if (renews(flow, call))
        return STEP_WRITE;
    return clang_Type_getCXXRefQualifier(clang_getCursorType(call->callee)) == CXRefQualifier_RValue
               ? STEP_MOVE
               : STEP_USE;
}

// `T &&` in a template becomes `T &` for a variable, though the callee means only to pass it on.
static bool is_forwarding(Flow *flow, CXCursor callee, unsigned index) {
    CXType written = clang_getCursorType(clang_getSpecializedCursorTemplate(callee));
    int count = clang_getNumArgTypes(written);
    return count > 0 &&
           strstr(take_string(flow->reading, clang_getTypeSpelling(clang_getArgType(
                                                 written, MIN(index, (unsigned)count - 1)))),
                  "&&");
}

// Whether each function that a dependent call may choose is known, and no template.
static bool has_plain_callees(Flow *flow, CXCursor call) {
    Cursors parts = children_of(flow->reading, call);
    Cursors inner = parts.count ? children_of(flow->reading, parts.at[0]) : parts;
    unsigned count = inner.count ? clang_getNumOverloadedDecls(inner.at[inner.count - 1]) : 0;
    for (unsigned i = 0; i < count; i++)
        if (clang_getOverloadedDecl(inner.at[inner.count - 1], i).kind == CXCursor_FunctionTemplate)
            return false;
    return count;
}

// Templates pass std::forward along far more often than they consume it.
static bool is_passed_along(Flow *flow, const Call *call, CXCursor argument) {
    Cursors parts = children_of(flow->reading, argument);
    if (argument.kind == CXCursor_PackExpansionExpr && parts.count)
        argument = parts.at[0];
    return g_str_equal(flow_callee_name(flow, argument), "forward") &&
           !has_plain_callees(flow, call->cursor);
}

static StepKind taking_of_argument(Flow *flow, const Call *call, unsigned index) {
    // These take a part of their argument, or take it only if they succeed.
    if (g_ascii_strncasecmp(call->name, "try", strlen("try")) == 0 ||
        is_among(call->name, (const char *[]){"get", "forward_as_tuple", "dynamic_pointer_cast",
                                              "begin", "end", NULL}))
        return STEP_USE;
    if (!is_function(call->callee) && is_passed_along(flow, call, call->arguments.at[index]))
        return STEP_USE;
    if (!is_function(call->callee))
        return is_among(call->name,
                        (const char *[]){"swap", "exchange", "tie", "getline", "operator>>", NULL})
                   ? STEP_WRITE
                   : STEP_MOVE;
    CXType type =
        clang_getCanonicalType(clang_getArgType(clang_getCursorType(call->callee), index));
    if (type.kind != CXType_LValueReference)
        return STEP_MOVE;
    return clang_isConstQualifiedType(clang_getPointeeType(type)) ||
                   is_forwarding(flow, call->callee, index)
               ? STEP_USE
               : STEP_WRITE;
}

static void read_member(Flow *flow, Call *call, CXCursor member) {
    Cursors parts = children_of(flow->reading, member);
    if (!parts.count || !clang_isExpression(parts.at[0].kind)) {
        // A method of our own may give any member a new value.
        flow_add(flow, (Step){.kind = STEP_WRITE, .object = THIS_OBJECT});
        return;
    }
    call->object = parts.at[0];
    call->has_arrow =
        g_str_has_prefix(token_at(flow->reading, end_of(flow->reading, call->object)), "->");
}

static Call read_call(Flow *flow, CXCursor cursor) {
    Reading *reading = flow->reading;
    Call call = {cursor, clang_getCursorReferenced(cursor), clang_getNullCursor(),
                 .name = flow_callee_name(flow, cursor)};
    Cursors parts = children_of(reading, cursor);
    int count = clang_Cursor_getNumArguments(cursor);
    for (int i = 0; i < count; i++)
        VEC_PUSH(reading->arena, call.arguments, clang_Cursor_getArgument(cursor, (unsigned)i));
    if (count < 0)
        call.arguments = parts;
    if (count < 0 || !parts.count || call.callee.kind == CXCursor_Constructor)
        return call;
    CXCursor first = flow_strip(flow, parts.at[0]);
    if (count && parts.at[0].data[1] == call.arguments.at[0].data[1]) {
        // An operator, whose first argument is its object if it is a method.
        if (call.callee.kind == CXCursor_CXXMethod) {
            call.object = *call.arguments.at++;
            call.arguments.count--;
        }
    } else if (first.kind == CXCursor_MemberRefExpr &&
               clang_getCursorReferenced(first).kind != CXCursor_FieldDecl) {
        read_member(flow, &call, first);
    } else {
        flow_value(flow, first, STEP_USE);
    }
    return call;
}

// Arguments are computed in any order, so a move in a later one may come before the uses in the
// steps from `first` to `last`.
static void add_other_order(Flow *flow, uint32_t first, uint32_t last) {
    uint32_t end = flow->steps.count, at = flow->at;
    for (uint32_t move = last; move < end; move++) {
        for (uint32_t use = first; flow->steps.at[move].kind == STEP_MOVE && use < last; use++) {
            Step step = flow->steps.at[use];
            flow->at = move;
            if (step.kind <= STEP_FOLLOW && !step.is_unordered)
                flow_add(flow, (Step){step.kind, step.object, .is_unordered = true,
                                      .cursor = step.cursor});
        }
    }
    flow->at = at;
}

// Returns the arguments that are only std::move, which are left for later.
static Indices add_arguments(Flow *flow, const Call *call) {
    bool is_ordered = text_precedes(flow->reading, "}", end_of(flow->reading, call->cursor)) ||
                      g_str_has_prefix(call->name, "operator<<");
    uint32_t first = flow->steps.count;
    Indices later = {0};
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        CXCursor argument = call->arguments.at[i];
        StepKind taking = taking_of_argument(flow, call, i);
        uint32_t last = flow->steps.count;
        if (argument.kind == CXCursor_PackExpansionExpr ||
            !clang_Cursor_isNull(flow_moved_operand(flow, argument)))
            VEC_PUSH(flow->reading->arena, later, i);
        else
            flow_value(flow, argument, taking);
        if (!is_ordered)
            add_other_order(flow, first, last);
    }
    return later;
}

static enum CXChildVisitResult find_destructor(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                               CXClientData found) {
    if (cursor.kind != CXCursor_Destructor)
        return CXChildVisit_Continue;
    *(CXCursor *)found = cursor;
    return CXChildVisit_Break;
}

static bool never_returns(Flow *flow, CXCursor callee) {
    // A fatal log message is an object whose destructor ends the program.
    if (callee.kind == CXCursor_Constructor)
        clang_visitChildren(clang_getCursorSemanticParent(callee), find_destructor, &callee);
    if (!is_function(callee))
        return false;
    const char *attributes = attributes_of(flow->reading, clang_getCanonicalCursor(callee));
    return strstr(attributes, "noreturn") ||
           g_str_equal(name_of(flow->reading, callee), "__builtin_unreachable") ||
           strstr(take_string(flow->reading, clang_getTypeSpelling(clang_getCursorType(callee))),
                  "((noreturn))");
}

void flow_call(Flow *flow, CXCursor cursor) {
    Call call = read_call(flow, cursor);
    StepKind taking = clang_Cursor_isNull(call.object) ? STEP_NONE : taking_of_object(flow, &call);
    // An object is computed first, except by `=`; and the call itself is what renews or moves it.
    bool is_last = taking == STEP_MOVE || (taking == STEP_WRITE && flow_object(flow, call.object));
    bool is_first = !is_last && !g_str_equal(call.name, "operator=");
    if (is_first)
        flow_value(flow, call.object, taking);
    Indices moves = add_arguments(flow, &call);
    if (!is_first && !is_last)
        flow_value(flow, call.object, taking);
    VEC_EACH (i, moves)
        flow_value(flow, call.arguments.at[*i], taking_of_argument(flow, &call, *i));
    if (is_last)
        flow_value(flow, call.object, taking);
    // Constructors and assignments are left out, since those that move seldom throw.
    if (call.callee.kind != CXCursor_Constructor && taking != STEP_WRITE &&
        clang_getCursorExceptionSpecificationType(call.callee) !=
            CXCursor_ExceptionSpecificationKind_BasicNoexcept)
        flow_link(flow, flow->at, flow->on_throw);
    if (never_returns(flow, call.callee))
        flow_jump(flow, 0);
}
