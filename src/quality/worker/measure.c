// A body's nesting and complexity, as its reader sees them: what a macro hides does not count.
#include "quality/worker/worker.h"

typedef struct {
    Reading *reading;
    FunctionFact *function;
    uint32_t depth;
} Measuring;

static const char *keyword_of(CXCursor cursor) {
    switch (cursor.kind) {
    case CXCursor_IfStmt: return "if";
    case CXCursor_ForStmt:
    case CXCursor_CXXForRangeStmt: return "for";
    case CXCursor_WhileStmt: return "while";
    case CXCursor_DoStmt: return "do";
    case CXCursor_SwitchStmt: return "switch";
    case CXCursor_CXXCatchStmt: return "catch";
    default: return NULL;
    }
}

static unsigned expansion_of(CXCursor cursor) {
    unsigned offset;
    clang_getExpansionLocation(clang_getRangeStart(clang_getCursorExtent(cursor)), NULL, NULL, NULL,
                               &offset);
    return offset;
}

static bool is_decision(Reading *reading, CXCursor cursor) {
    if (cursor.kind != CXCursor_BinaryOperator && cursor.kind != CXCursor_ConditionalOperator)
        return false;
    Cursors parts = children_of(reading, cursor);
    const char *text = parts.count > 1 ? operator_between(reading, parts.at[0], parts.at[1]) : "";
    return *text == '?' || ((*text == '&' || *text == '|') && text[1] == *text) ||
           starts_with_word(text, "and") || starts_with_word(text, "or");
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static void measure(Measuring measuring, CXCursor cursor) {
    if (visit(cursor, cursor, &measuring) == CXChildVisit_Recurse)
        clang_visitChildren(cursor, visit, &measuring);
}

static void measure_control(const Measuring *outer, CXCursor cursor) {
    Reading *reading = outer->reading;
    FunctionFact *function = outer->function;
    Cursors parts = children_of(reading, cursor);
    Spot start = start_of(reading, cursor);
    // A macro such as FOR_EACH counts once, since a body follows it.
    bool is_seen = starts_with_word(text_at(reading, start), keyword_of(cursor)) ||
                   (parts.count && cursor.kind != CXCursor_DoStmt &&
                    expansion_of(parts.at[parts.count - 1]) != expansion_of(cursor));
    Measuring inner = {reading, function, outer->depth + is_seen};
    function->complexity += is_seen;
    if (inner.depth > function->nesting && start.file == function->name.file) {
        function->nesting = inner.depth;
        function->deepest = start.offset;
    }
    bool has_else =
        cursor.kind == CXCursor_IfStmt && parts.count == condition_index(reading, parts) + 3;
    VEC_EACH (part, parts)
        measure(has_else && part + 1 == part_end && part->kind == CXCursor_IfStmt ? *outer : inner,
                *part);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                     CXClientData data) {
    Measuring *measuring = data;
    // The methods of a local class are measured by themselves.
    if (is_function(cursor))
        return CXChildVisit_Continue;
    if (keyword_of(cursor)) {
        measure_control(measuring, cursor);
        return CXChildVisit_Continue;
    }
    measuring->function->complexity += is_decision(measuring->reading, cursor);
    return CXChildVisit_Recurse;
}

void measure_body(Reading *reading, CXCursor body, FunctionFact *function) {
    function->complexity = 1;
    measure((Measuring){reading, function, 0}, body);
}
