// What a body is made of, as a multiset of "FAMILY feature". It is read from tokens, so that output
// which does not compile still counts; the syntax tree only says what an ambiguous token is.
// Spellings of one idea are one feature: `for` and `while`, `a > b` and `b < a`, `+=` and `+`.
#include "bench/syntax/syntax.h"

typedef struct {
    const char *token, *feature;
    enum CXCursorKind only; // 0 where the token has one meaning
} Meaning;

#define OPERATOR(token)                                                                            \
    { token, "operators " token, 0 }
#define ARITHMETIC(token)                                                                          \
    {token, "operators " token, CXCursor_BinaryOperator}, {                                        \
        token "=", "operators " token, 0                                                           \
    }

static const Meaning meanings[] = {
    {"if", "control if", 0},
    {"else", "control else", 0},
    {"?", "control if", 0},
    {"for", "control loop", 0},
    {"while", "control loop", 0},
    {"switch", "control switch", 0},
    {"case", "control case", 0},
    {"default", "control case", 0},
    {"break", "control break", 0},
    {"continue", "control continue", 0},
    {"goto", "control goto", 0},
    {"return", "control return", 0},
    ARITHMETIC("+"),
    ARITHMETIC("-"),
    ARITHMETIC("*"),
    ARITHMETIC("/"),
    ARITHMETIC("%"),
    ARITHMETIC("&"),
    ARITHMETIC("|"),
    ARITHMETIC("^"),
    ARITHMETIC("<<"),
    ARITHMETIC(">>"),
    OPERATOR("<"),
    OPERATOR("<="),
    OPERATOR("=="),
    OPERATOR("!="),
    OPERATOR("&&"),
    OPERATOR("||"),
    OPERATOR("!"),
    OPERATOR("~"),
    {">", "operators <", 0},
    {">=", "operators <=", 0},
    {"-", "operators negate", CXCursor_UnaryOperator},
    {"++", "operators +", 0},
    {"++", "constants 1", 0},
    {"--", "operators -", 0},
    {"--", "constants 1", 0},
    {"NULL", "constants 0", 0},
    {"false", "constants 0", 0},
    {"true", "constants 1", 0},
    {"[", "memory index", CXCursor_ArraySubscriptExpr},
    {"*", "memory dereference", CXCursor_UnaryOperator},
    {"&", "memory address", CXCursor_UnaryOperator},
    {"->", "memory field", 0},
    {".", "memory field", 0},
};

void count_feature(json_t *function, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *name = g_utf8_make_valid(text, -1);
    json_t *features = json_object_get(function, "features");
    json_int_t count = json_integer_value(json_object_get(features, name));
    json_object_set_new(features, name, json_integer(count + 1));
}

// Numbers and characters count by value.
static void count_literal(json_t *function, const char *text, CXCursor cursor) {
    bool numeric = cursor.kind == CXCursor_IntegerLiteral ||
                   cursor.kind == CXCursor_FloatingLiteral ||
                   cursor.kind == CXCursor_CharacterLiteral;
    CXEvalResult value = numeric ? clang_Cursor_Evaluate(cursor) : NULL;
    if (!value) {
        count_feature(function, "constants %.60s", text);
        return;
    }
    if (clang_EvalResult_getKind(value) == CXEval_Int)
        count_feature(function, "constants %lld", clang_EvalResult_getAsLongLong(value));
    else
        count_feature(function, "constants %g", clang_EvalResult_getAsDouble(value));
    clang_EvalResult_dispose(value);
}

static void count_name(json_t *function, const char *text, CXCursor cursor, bool called) {
    CXCursor named = clang_getCursorReferenced(cursor);
    if (called)
        count_feature(function, "calls %s",
                      named.kind == CXCursor_ParmDecl || named.kind == CXCursor_VarDecl ||
                              named.kind == CXCursor_FieldDecl
                          ? "through a pointer"
                          : text);
    else if (named.kind == CXCursor_EnumConstantDecl)
        count_feature(function, "constants %lld", clang_getEnumConstantDeclValue(named));
}

static bool token_is(const Source *source, CXToken token, char wanted) {
    unsigned offset;
    clang_getFileLocation(clang_getTokenLocation(source->unit, token), NULL, NULL, NULL, &offset);
    return offset < source->size && source->text[offset] == wanted;
}

void count_tokens(const Source *source, CXCursor body, json_t *function) {
    CXToken *tokens;
    unsigned count, counted = 0, gotos = 0, casts = 0;
    clang_tokenize(source->unit, clang_getCursorExtent(body), &tokens, &count);
    g_autofree CXCursor *cursors = g_new(CXCursor, count + 1);
    clang_annotateTokens(source->unit, tokens, count, cursors);
    for (unsigned i = 0; i < count; i++) {
        CXTokenKind kind = clang_getTokenKind(tokens[i]);
        if (kind == CXToken_Comment)
            continue;
        CXString spelling = clang_getTokenSpelling(source->unit, tokens[i]);
        const char *text = clang_getCString(spelling);
        counted++;
        gotos += strcmp(text, "goto") == 0;
        casts += *text == '(' && cursors[i].kind == CXCursor_CStyleCastExpr &&
                 (i == 0 || !clang_equalCursors(cursors[i], cursors[i - 1]));
        if (kind == CXToken_Literal)
            count_literal(function, text, cursors[i]);
        else if (kind == CXToken_Identifier)
            count_name(function, text, cursors[i],
                       i + 1 < count && token_is(source, tokens[i + 1], '('));
        for (const Meaning *m = meanings; m < meanings + G_N_ELEMENTS(meanings); m++)
            if (strcmp(m->token, text) == 0 && (!m->only || m->only == cursors[i].kind))
                count_feature(function, "%s", m->feature);
        clang_disposeString(spelling);
    }
    clang_disposeTokens(source->unit, tokens, count);
    json_object_set_new(function, "tokens", json_integer(counted));
    json_object_set_new(function, "gotos", json_integer(gotos));
    json_object_set_new(function, "casts", json_integer(casts));
}
