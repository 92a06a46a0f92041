// The functions of a C file: their types, variables and what they refer to.
#include "bench/syntax/syntax.h"

static json_t *take_string(CXString string) {
    g_autofree char *valid = g_utf8_make_valid(clang_getCString(string), -1);
    clang_disposeString(string);
    return json_string(valid);
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData children) {
    g_array_append_val(children, cursor);
    return CXChildVisit_Continue;
}

GArray *cursor_children(CXCursor cursor) {
    GArray *children = g_array_new(false, false, sizeof cursor);
    clang_visitChildren(cursor, add_child, children);
    return children;
}

static unsigned offset_of(CXSourceLocation location) {
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

unsigned cursor_start(CXCursor cursor) {
    return offset_of(clang_getRangeStart(clang_getCursorExtent(cursor)));
}

unsigned cursor_end(CXCursor cursor) {
    return offset_of(clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

// A type without its names and qualifiers: "i32", "u8*", "f64[]", "struct*". twin.c spells the
// types in DWARF the same way.
static void spell_shape(GString *out, CXType type) {
    type = clang_getCanonicalType(type);
    long long bits = clang_Type_getSizeOf(type) * 8;
    if (type.kind == CXType_Pointer) {
        spell_shape(out, clang_getPointeeType(type));
        g_string_append_c(out, '*');
    } else if (clang_getArrayElementType(type).kind != CXType_Invalid) {
        spell_shape(out, clang_getArrayElementType(type));
        if (!g_str_has_suffix(out->str, "[]"))
            g_string_append(out, "[]");
    } else if (type.kind == CXType_Enum) {
        spell_shape(out, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    } else if (type.kind >= CXType_Bool && type.kind <= CXType_Int128) {
        g_string_append_printf(out, "%c%lld", type.kind <= CXType_UInt128 ? 'u' : 'i', bits);
    } else if (type.kind >= CXType_Float && type.kind <= CXType_LongDouble) {
        g_string_append_printf(out, "f%lld", bits);
    } else {
        g_string_append(out, type.kind == CXType_Void     ? "void"
                             : type.kind == CXType_Record ? "struct"
                                                          : "other");
    }
}

static json_t *shape_of(CXType type) {
    g_autoptr(GString) shape = g_string_new(NULL);
    spell_shape(shape, type);
    return json_string(shape->str);
}

// A parameter that is written as an array is a pointer, but libclang gives it as written.
static json_t *describe_parameter(CXType written) {
    CXType type = clang_getCanonicalType(written), element = clang_getArrayElementType(type);
    g_autoptr(GString) shape = g_string_new(NULL);
    if (element.kind == CXType_Invalid) {
        spell_shape(shape, type);
        element = clang_getPointeeType(type);
    } else {
        spell_shape(shape, element);
        g_string_append_c(shape, '*');
    }
    // A harness declares its argument with this type: the pointed-to one, for a pointer.
    CXType declared = element.kind == CXType_Invalid ? written : element;
    return json_pack("{s:s,s:o}", "shape", shape->str, "type",
                     take_string(clang_getTypeSpelling(declared)));
}

static enum CXChildVisitResult visit_body(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          CXClientData function) {
    if (cursor.kind == CXCursor_VarDecl) {
        json_array_append_new(json_object_get(function, "variables"),
                              shape_of(clang_getCursorType(cursor)));
    } else if (cursor.kind == CXCursor_DeclRefExpr &&
               clang_getCursorReferenced(cursor).kind == CXCursor_FunctionDecl) {
        json_auto_t *name = take_string(clang_getCursorSpelling(cursor));
        json_object_set(json_object_get(function, "uses"), json_string_value(name), json_true());
    }
    return CXChildVisit_Recurse;
}

static json_t *describe_function(const Source *source, CXCursor cursor, CXCursor body) {
    json_t *result = shape_of(clang_getCursorResultType(cursor)), *parameters = json_array();
    g_autofree char *flow = g_strdup_printf("%016" G_GINT64_MODIFIER "x", flow_hash(source, body));
    json_t *function = json_pack("{s:o,s:o,s:o,s:i,s:i,s:s,s:[],s:{},s:{}}", "name",
                                 take_string(clang_getCursorSpelling(cursor)), "result", result,
                                 "parameters", parameters, "start", cursor_start(body), "end",
                                 cursor_end(body), "flow", flow, "variables", "uses", "features");
    count_feature(function, "signature result %s", json_string_value(result));
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++) {
        json_t *parameter =
            describe_parameter(clang_getCursorType(clang_Cursor_getArgument(cursor, (unsigned)i)));
        json_array_append_new(parameters, parameter);
        count_feature(function, "signature parameter %d %s", i + 1,
                      json_string_value(json_object_get(parameter, "shape")));
    }
    clang_visitChildren(body, visit_body, function);
    count_tokens(source, body, function);
    return function;
}

typedef struct {
    Source source;
    json_t *functions, *globals;
} Reading;

static enum CXChildVisitResult visit_top(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData data) {
    Reading *reading = data;
    if (!clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_VarDecl && clang_Cursor_getStorageClass(cursor) != CX_SC_Extern) {
        json_auto_t *name = take_string(clang_getCursorSpelling(cursor));
        json_object_set(reading->globals, json_string_value(name), json_true());
    }
    if (cursor.kind != CXCursor_FunctionDecl)
        return CXChildVisit_Continue;
    g_autoptr(GArray) children = cursor_children(cursor);
    for (guint i = 0; i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);
        if (child.kind == CXCursor_CompoundStmt)
            json_array_append_new(reading->functions,
                                  describe_function(&reading->source, cursor, child));
    }
    return CXChildVisit_Continue;
}

static bool in_a_body(const json_t *functions, unsigned offset) {
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *function = json_array_get(functions, i);
        if (offset > json_integer_value(json_object_get(function, "start")) &&
            offset < json_integer_value(json_object_get(function, "end")))
            return true;
    }
    return false;
}

// The offsets of the errors that lie in no function's body, in the order of the text.
static GArray *outer_errors(const Reading *reading) {
    GArray *offsets = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < clang_getNumDiagnostics(reading->source.unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(reading->source.unit, i);
        CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
        unsigned offset = offset_of(location);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
            clang_Location_isFromMainFile(location) && !in_a_body(reading->functions, offset))
            g_array_append_val(offsets, offset);
        clang_disposeDiagnostic(diagnostic);
    }
    return offsets;
}

// What the parser gave up on has no cursor, so top-level declarations are told apart by tokens:
// each ends in `;`, or in the `}` of a `{` that follows `)`.
static json_t *broken_declarations(const Reading *reading) {
    CXTranslationUnit unit = reading->source.unit;
    json_t *broken = json_array();
    g_autoptr(GArray) errors = outer_errors(reading);
    CXToken *tokens = NULL;
    unsigned count = 0, start = 0, error = 0;
    if (errors->len)
        clang_tokenize(unit, clang_getCursorExtent(clang_getTranslationUnitCursor(unit)), &tokens,
                       &count);
    char before = 0, opener = 0;
    for (unsigned i = 0, depth = 0; i < count; i++) {
        unsigned offset = offset_of(clang_getTokenLocation(unit, tokens[i]));
        if (clang_getTokenKind(tokens[i]) == CXToken_Comment || offset >= reading->source.size)
            continue;
        char token = reading->source.text[offset];
        if (token == '{' && depth++ == 0)
            opener = before;
        depth -= token == '}' && depth;
        before = token;
        if (depth || (token != ';' && (token != '}' || opener != ')')))
            continue;
        unsigned first = error;
        while (error < errors->len && g_array_index(errors, unsigned, error) <= offset)
            error++;
        if (error > first)
            json_array_append_new(broken,
                                  json_pack("{s:i,s:i}", "start", start, "end", offset + 1));
        start = offset + 1;
    }
    clang_disposeTokens(unit, tokens, count);
    return broken;
}

json_t *assay_syntax_read(const char *text, const char *const *arguments, int count) {
    // The first index sets up LLVM's globals, which is not safe from two threads.
    static GMutex lock;
    g_mutex_lock(&lock);
    CXIndex index = clang_createIndex(0, 0);
    g_mutex_unlock(&lock);
    struct CXUnsavedFile file = {"source.c", text, strlen(text)};
    Reading reading = {{NULL, text, file.Length}, json_array(), json_object()};
    reading.source.unit = clang_parseTranslationUnit(index, file.Filename, arguments, count, &file,
                                                     1, CXTranslationUnit_KeepGoing);
    json_t *broken = NULL;
    if (reading.source.unit) {
        clang_visitChildren(clang_getTranslationUnitCursor(reading.source.unit), visit_top,
                            &reading);
        broken = broken_declarations(&reading);
        clang_disposeTranslationUnit(reading.source.unit);
    }
    clang_disposeIndex(index);
    return json_pack("{s:o,s:o,s:o*}", "functions", reading.functions, "globals", reading.globals,
                     "broken", broken);
}
