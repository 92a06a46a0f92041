// The functions that a unit declares, and who uses whom.
//
// libclang shows a template as it is written, and none of its instances. So a call that depends on
// a template's parameter has no callee; its name is left unresolved, and then counts as a use of
// every function of that name.
#include "quality/worker/worker.h"

typedef struct {
    Reading *reading;
    uint64_t user;
    uint32_t title;
} Walk;

static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
    return hash;
}

static bool is_internal(CXCursor function) {
    return clang_getCursorLinkage(function) != CXLinkage_External;
}

// A template and all its instances are one symbol.
static uint64_t make_symbol(Reading *reading, CXCursor function) {
    for (CXCursor origin; is_function(origin = clang_getSpecializedCursorTemplate(function));)
        function = origin;
    function = clang_getCanonicalCursor(function);
    Spot spot = spot_of(reading, clang_getCursorLocation(function));
    if (spot.file == NO_FILE)
        return 0;
    uint64_t hash =
        hash_text(0xcbf29ce484222325, take_string(reading, clang_getCursorUSR(function)));
    // A USR has only the last part of the file's path.
    const char *path = facts_text(&reading->facts, reading->facts.files.at[spot.file].path);
    return (is_internal(function) ? hash_text(hash, path) : hash) | 1;
}

static uint64_t symbol_of(Reading *reading, CXCursor function) {
    // The first word of a declaration's cursor is the declaration.
    uint64_t *symbol = g_hash_table_lookup(reading->symbols, function.data[0]);
    if (!symbol) {
        symbol = ARENA_NEW(reading->arena, uint64_t, 1);
        *symbol = make_symbol(reading, function);
        g_hash_table_insert(reading->symbols, (void *)function.data[0], symbol);
    }
    return *symbol;
}

static void add_use(Reading *reading, uint64_t user, uint64_t used) {
    if (used && used != user)
        VEC_PUSH(reading->arena, reading->facts.uses, (UseFact){user, used});
}

static void resolve(Reading *reading, CXCursor cursor) {
    Spot spot = spot_of(reading, clang_getCursorLocation(cursor));
    if (spot.file != NO_FILE)
        VEC_PUSH(reading->arena, reading->facts.resolved, spot);
}

static bool is_class(CXCursor cursor) {
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
           cursor.kind == CXCursor_UnionDecl || cursor.kind == CXCursor_ClassTemplate ||
           cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

static const char *title_of(Reading *reading, CXCursor function) {
    const char *title = name_of(reading, function);
    for (CXCursor outer = clang_getCursorSemanticParent(function); clang_isDeclaration(outer.kind);
         outer = clang_getCursorSemanticParent(outer)) {
        const char *name = name_of(reading, outer);
        if (*name)
            title = arena_printf(reading->arena, "%s::%s", name, title);
    }
    return title;
}

static bool has_keeping_attribute(Reading *reading, CXCursor function) {
    static const char *const keeping[] = {
        "used",  "unused",  "maybe_unused", "retain", "constructor", "destructor", "weak", "alias",
        "ifunc", "section", "interrupt",    "naked",  "dllexport",   "deprecated", NULL};
    const char *text = attributes_of(reading, function);
    for (const char *at = text; *at; at++) {
        bool opens = at - text >= 2 && at[-1] == at[-2] && strchr("([:", at[-1]);
        for (const char *const *word = keeping; opens && *word; word++)
            if (starts_with_word(at, *word))
                return true;
    }
    return strstr(text, "visibility(\"default\")") || strstr(text, " asm(");
}

static enum CXChildVisitResult find_open_base(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                              CXClientData data) {
    if (cursor.kind != CXCursor_CXXBaseSpecifier)
        return cursor.kind == CXCursor_CXXMethod ? CXChildVisit_Break : CXChildVisit_Continue;
    *(bool *)data |= clang_getCanonicalType(clang_getCursorType(cursor)).kind != CXType_Record;
    return CXChildVisit_Continue;
}

// A method may override anything in a base that depends on a template's parameter.
static bool has_open_base(CXCursor owner) {
    bool found = false;
    clang_visitChildren(owner, find_open_base, &found);
    return found;
}

static bool takes_a_class(CXCursor function) {
    CXType type = clang_getCursorType(function);
    for (int i = 0; i < clang_getNumArgTypes(type); i++) {
        CXType inner = clang_getCanonicalType(clang_getArgType(type, (unsigned)i));
        while (clang_getPointeeType(inner).kind != CXType_Invalid)
            inner = clang_getPointeeType(inner);
        if (inner.kind < CXType_FirstBuiltin || inner.kind > CXType_LastBuiltin)
            return true;
    }
    return false;
}

static uint32_t traits_of(Reading *reading, CXCursor function, const char *name, Spot spot) {
    CXCursor owner = clang_getCursorSemanticParent(function);
    unsigned expansion;
    clang_getExpansionLocation(clang_getCursorLocation(function), NULL, NULL, NULL, &expansion);
    bool is_written = expansion == spot.offset && starts_with_word(text_at(reading, spot), name);
    bool is_method = is_class(owner),
         is_implicit = starts_with_word(name, "operator") || function.kind == CXCursor_Destructor ||
                       function.kind == CXCursor_Constructor ||
                       clang_getTemplateCursorKind(function) == CXCursor_Constructor;
    bool is_private = clang_getCXXAccessSpecifier(function) == CX_CXXPrivate && is_method &&
                      !clang_CXXMethod_isVirtual(function);
    bool is_kept = !is_written || is_implicit || has_keeping_attribute(reading, function) ||
                   (is_method && has_open_base(owner));
    bool is_main = g_str_equal(name, "main") && !is_method && !is_internal(function);
    return (is_kept || is_main ? TRAIT_KEPT : 0) | (is_main ? TRAIT_MAIN : 0) |
           (is_internal(function) ? TRAIT_INTERNAL : 0) | (is_private ? TRAIT_PRIVATE : 0) |
           (!is_private && (is_method || takes_a_class(function)) ? TRAIT_OPEN : 0);
}

// Methods that override each other are used together. Returns whether this one overrides any.
static bool link_overrides(Reading *reading, CXCursor method, uint64_t symbol) {
    CXCursor *bases;
    unsigned count;
    clang_getOverriddenCursors(method, &bases, &count);
    for (unsigned i = 0; i < count; i++) {
        uint64_t base = symbol_of(reading, bases[i]);
        add_use(reading, base, symbol);
        add_use(reading, symbol, base);
    }
    clang_disposeOverriddenCursors(bases);
    return count;
}

static void read_body(Reading *reading, CXCursor function, FunctionFact *fact) {
    Cursors parts = children_of(reading, function);
    if (!parts.count || !clang_isStatement(parts.at[parts.count - 1].kind))
        return;
    CXCursor body = parts.at[parts.count - 1];
    Spot start = start_of(reading, body), end = end_of(reading, body);
    const char *text = text_at(reading, start);
    if (start.file != fact->name.file || end.file != start.file || end.offset <= start.offset ||
        (*text != '{' && !starts_with_word(text, "try")))
        return;
    fact->body = start.offset;
    fact->end = end.offset;
    measure_body(reading, body, fact);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static void walk_inside(Walk *walk, CXCursor function) {
    uint32_t before = walk->reading->moves_seen;
    clang_visitChildren(function, visit, walk);
    if (walk->reading->moves_seen != before)
        moves_find(walk->reading, function, walk->title);
}

static void read_function(Reading *reading, CXCursor function) {
    const char *name = name_of(reading, function);
    CXCursor owner = clang_getCursorSemanticParent(function);
    FunctionFact fact = {
        symbol_of(reading, function), spot_of(reading, clang_getCursorLocation(function)),
        is_class(owner) ? spot_of(reading, clang_getCursorLocation(owner)) : (Spot){NO_FILE, 0},
        .word = word_hash(name, strlen(name)),
        .is_definition =
            clang_isCursorDefinition(function) || clang_CXXMethod_isPureVirtual(function)};
    if (fact.name.file == NO_FILE)
        return;
    fact.traits = traits_of(reading, function, name, fact.name);
    // An override has no say in its parameters.
    if (!link_overrides(reading, function, fact.symbol))
        fact.parameters = (uint32_t)MAX(0, MAX(clang_getNumArgTypes(clang_getCursorType(function)),
                                               clang_Cursor_getNumArguments(function)));
    if (fact.is_definition) {
        fact.title = facts_add_text(&reading->facts, title_of(reading, function), reading->arena);
        read_body(reading, function, &fact);
    }
    VEC_PUSH(reading->arena, reading->facts.functions, fact);
    walk_inside(&(Walk){reading, fact.symbol, fact.title}, function);
}

static void use_function(Walk *walk, CXCursor function) {
    CXString name = clang_getCursorSpelling(function);
    walk->reading->moves_seen += g_str_equal(clang_getCString(name), "move") ||
                                 g_str_equal(clang_getCString(name), "forward");
    clang_disposeString(name);
    add_use(walk->reading, walk->user, symbol_of(walk->reading, function));
}

static void read_reference(Walk *walk, CXCursor cursor) {
    CXCursor target = clang_getCursorReferenced(cursor);
    if (is_function(target))
        use_function(walk, target);
    if (clang_isDeclaration(target.kind))
        resolve(walk->reading, cursor);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    Walk *walk = data;
    Reading *reading = walk->reading;
    if (parent.kind == CXCursor_TranslationUnit &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_OverloadedDeclRef) {
        for (unsigned i = 0; i < clang_getNumOverloadedDecls(cursor); i++)
            if (is_function(clang_getOverloadedDecl(cursor, i)))
                use_function(walk, clang_getOverloadedDecl(cursor, i));
    } else if (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_MemberRefExpr) {
        read_reference(walk, cursor);
    } else if (cursor.kind == CXCursor_CXXStaticCastExpr) {
        reading->moves_seen += casts_to_rvalue(reading, cursor);
    } else if (clang_isReference(cursor.kind) || cursor.kind == CXCursor_LabelStmt ||
               (clang_isDeclaration(cursor.kind) && cursor.kind != CXCursor_UsingDeclaration)) {
        resolve(reading, cursor);
    }
    if (is_function(cursor))
        read_function(reading, cursor);
    else if (cursor.kind == CXCursor_LambdaExpr)
        walk_inside(walk, cursor);
    else
        return CXChildVisit_Recurse;
    return CXChildVisit_Continue;
}

void symbols_read(Reading *reading) {
    clang_visitChildren(clang_getTranslationUnitCursor(reading->unit), visit,
                        &(Walk){.reading = reading});
}
