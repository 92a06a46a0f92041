// Reads a user's header with libclang, since real headers need the preprocessor and all of C.
// The library is loaded only here: it would triple the command's start-up time.
#include "program/known/shape.h"

#ifndef ASSAY_LIBCLANG

bool known_parse_header(Known *known, const char *path, const char *bytes, size_t size,
                        GError **error) {
    (void)known, (void)bytes, (void)size;
    return error_set(
        error, "%s: reading a header needs libclang; install libclang-dev and build Assay again",
        path);
}

#else

#include <clang-c/Index.h>
#include <dlfcn.h>

static void *libclang;
#define CLANG(name) ((__typeof__(&clang_##name))dlsym(libclang, "clang_" #name))

typedef struct {
    CXType type;
    bool is_bare; // its const has been described
} Described;

typedef struct {
    ShapeReader shapes;
    const char *path, *full_path;
} Reader;

static const char *take_text(ShapeReader *r, CXString string) {
    const char *text = CLANG(getCString)(string);
    text = text && *text ? arena_printf(&r->arena, "%s", text) : NULL;
    CLANG(disposeString)(string);
    return text;
}

// Newer versions spell what has no name as "struct (unnamed at FILE)".
static const char *name_of(ShapeReader *r, CXCursor cursor) {
    const char *name = take_text(r, CLANG(getCursorSpelling)(cursor));
    return name && strchr(name, '(') ? NULL : name;
}

static ShapeHandle handle_of(ShapeReader *r, CXType type, bool is_bare) {
    const Described *described =
        arena_copy(&r->arena, &(Described){type, is_bare}, sizeof *described);
    return (ShapeHandle){is_bare || !type.data[0] ? described : type.data[0],
                         {(uintptr_t)described}};
}

typedef struct {
    ShapeReader *reader;
    Shape *shape;
} Visit;

static enum CXVisitorResult add_member(CXCursor field, CXClientData data) {
    const Visit *visit = data;
    ShapeReader *r = visit->reader;
    long long position = CLANG(Cursor_getOffsetOfField)(field);
    int bits = CLANG(getFieldDeclBitWidth)(field);
    ShapePart part = {name_of(r, field), handle_of(r, CLANG(getCursorType)(field), false), position,
                      MAX(bits, 0)};
    if (position >= 0 && (part.name || bits < 0))
        VEC_PUSH(&r->arena, visit->shape->parts, part);
    return CXVisit_Continue;
}

static enum CXChildVisitResult add_enumerator(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    const Visit *visit = data;
    if (cursor.kind == CXCursor_EnumConstantDecl)
        VEC_PUSH(&visit->reader->arena, visit->shape->parts,
                 (ShapePart){.name = name_of(visit->reader, cursor),
                             .position = CLANG(getEnumConstantDeclValue)(cursor)});
    return CXChildVisit_Continue;
}

static Shape function_shape(ShapeReader *r, CXType type) {
    Shape shape = {.kind = SHAPE_FUNCTION,
                   .is_variadic = CLANG(isFunctionTypeVariadic)(type),
                   .target = handle_of(r, CLANG(getResultType)(type), false)};
    for (int i = 0; i < CLANG(getNumArgTypes)(type); i++)
        VEC_PUSH(&r->arena, shape.parts,
                 (ShapePart){.type = handle_of(r, CLANG(getArgType)(type, i), false)});
    return shape;
}

static bool is_signed(CXType type) {
    return type.kind >= CXType_Char_S && type.kind <= CXType_Int128;
}

static void describe_declared(ShapeReader *r, CXType type, Shape *shape) {
    CXCursor cursor = CLANG(getTypeDeclaration)(type);
    shape->name = name_of(r, cursor);
    if (type.kind == CXType_Typedef) {
        shape->kind = SHAPE_TYPEDEF;
        shape->target = handle_of(r, CLANG(getTypedefDeclUnderlyingType)(cursor), false);
    } else if (type.kind == CXType_Enum) {
        shape->kind = SHAPE_ENUM;
        shape->is_signed =
            is_signed(CLANG(getCanonicalType)(CLANG(getEnumDeclIntegerType)(cursor)));
        CLANG(visitChildren)(cursor, add_enumerator, &(Visit){r, shape});
    } else {
        shape->kind = cursor.kind == CXCursor_UnionDecl ? SHAPE_UNION : SHAPE_STRUCT;
        CLANG(Type_visitFields)(type, add_member, &(Visit){r, shape});
    }
}

static Shape describe(ShapeReader *r, ShapeHandle handle) {
    const Described *described = (const Described *)(uintptr_t)handle.rest[0];
    CXType type = described->type;
    if (type.kind == CXType_Invalid)
        return (Shape){0};
    if (!described->is_bare && CLANG(isConstQualifiedType)(type))
        return (Shape){.kind = SHAPE_CONST, .target = handle_of(r, type, true)};
    Shape shape = {.size = MAX(CLANG(Type_getSizeOf)(type), 0), .is_signed = is_signed(type)};
    switch (type.kind) {
    case CXType_Void: return (Shape){.kind = SHAPE_SAME};
    case CXType_Bool: shape.kind = SHAPE_BOOL; break;
    case CXType_Char_U ... CXType_Int128: shape.kind = SHAPE_INT; break;
    case CXType_Float ... CXType_LongDouble: shape.kind = SHAPE_FLOAT; break;
    case CXType_Pointer:
        return (Shape){.kind = SHAPE_POINTER,
                       .target = handle_of(r, CLANG(getPointeeType)(type), false)};
    case CXType_Elaborated:
        return (Shape){.kind = SHAPE_SAME,
                       .target = handle_of(r, CLANG(Type_getNamedType)(type), false)};
    case CXType_Atomic:
        return (Shape){.kind = SHAPE_SAME,
                       .target = handle_of(r, CLANG(Type_getValueType)(type), false)};
    case CXType_Unexposed:
        type = CLANG(getCanonicalType)(type);
        shape = (Shape){.kind = type.kind == CXType_Unexposed ? SHAPE_UNKNOWN : SHAPE_SAME,
                        .target = handle_of(r, type, false)};
        break;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        shape.kind = SHAPE_ARRAY;
        shape.target = handle_of(r, CLANG(getArrayElementType)(type), false);
        VEC_PUSH(&r->arena, shape.parts,
                 (ShapePart){.position = MAX(CLANG(getArraySize)(type), 0)});
        break;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto: return function_shape(r, type);
    case CXType_Typedef:
    case CXType_Enum:
    case CXType_Record: describe_declared(r, type, &shape); break;
    default: break;
    }
    return shape;
}

static KnownSource source_of(Reader *reader, CXSourceLocation location) {
    CXFile file;
    unsigned line;
    CLANG(getExpansionLocation)(location, &file, &line, NULL, NULL);
    const char *path = take_text(&reader->shapes, CLANG(getFileName)(file));
    bool is_own = !path || g_str_equal(path, reader->full_path);
    return (KnownSource){is_own ? reader->path : known_copy(reader->shapes.known, path), line};
}

static const Type *function_type(ShapeReader *r, CXCursor cursor) {
    Shape shape = function_shape(r, CLANG(getCursorType)(cursor));
    for (uint32_t i = 0; i < shape.parts.count; i++)
        shape.parts.at[i].name = name_of(r, CLANG(Cursor_getArgument)(cursor, i));
    return shape_function(r, &shape);
}

static enum CXChildVisitResult add_declaration(CXCursor cursor, CXCursor parent,
                                               CXClientData data) {
    (void)parent;
    Reader *reader = data;
    ShapeReader *r = &reader->shapes;
    const char *name = name_of(r, cursor);
    CXSourceLocation location = CLANG(getCursorLocation)(cursor);
    // The C library's own declarations are not the user's word on a function of that name.
    if (!name || (CLANG(Location_isInSystemHeader)(location) &&
                  (*name == '_' || library_find(r->known->program->types, name))))
        return CXChildVisit_Continue;
    const Type *type = cursor.kind == CXCursor_FunctionDecl
                           ? function_type(r, cursor)
                           : shape_type(r, handle_of(r, CLANG(getCursorType)(cursor), false));
    if (type && (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl)) {
        KnownDeclaration declaration = {type, source_of(reader, location)};
        g_hash_table_insert(r->known->declarations, (void *)known_copy(r->known, name),
                            arena_copy(&r->known->arena, &declaration, sizeof declaration));
    }
    return CXChildVisit_Continue;
}

// Returns how many errors there are, and sets `*first` to one line for the first.
static unsigned count_errors(Reader *reader, CXTranslationUnit unit, const char **first) {
    unsigned count = 0;
    for (unsigned i = 0; i < CLANG(getNumDiagnostics)(unit); i++) {
        CXDiagnostic diagnostic = CLANG(getDiagnostic)(unit, i);
        if (CLANG(getDiagnosticSeverity)(diagnostic) >= CXDiagnostic_Error && !count++) {
            KnownSource source = source_of(reader, CLANG(getDiagnosticLocation)(diagnostic));
            *first =
                arena_printf(&reader->shapes.arena, "%s:%u: %s", source.path, source.line,
                             take_text(&reader->shapes, CLANG(getDiagnosticSpelling)(diagnostic)));
        }
        CLANG(disposeDiagnostic)(diagnostic);
    }
    return count;
}

// People use size_t and the like with no #include, and others define those names for themselves.
static bool parse(Reader *reader, struct CXUnsavedFile *file, GError **error) {
    enum { PLAIN_ARGUMENTS = 5 };
    const char *arguments[] = {"-xc",
                               "-std=gnu17",
                               "-w",
                               "-target",
                               reader->shapes.known->program->arch->triple,
                               "-includestddef.h",
                               "-includestdint.h",
                               "-includestdbool.h",
                               "-includestdio.h",
                               "-includesys/types.h"};
    CXIndex index = CLANG(createIndex)(0, 0);
    const char *fault = arena_printf(&reader->shapes.arena, "%s: is beyond libclang", reader->path);
    unsigned fewest = UINT_MAX;
    for (unsigned attempt = 0; attempt < 2 && fewest; attempt++) {
        CXTranslationUnit unit = CLANG(parseTranslationUnit)(
            index, file->Filename, arguments, attempt ? G_N_ELEMENTS(arguments) : PLAIN_ARGUMENTS,
            file, 1, CXTranslationUnit_SkipFunctionBodies);
        const char *first = NULL;
        unsigned errors = unit ? count_errors(reader, unit, &first) : UINT_MAX;
        fault = errors < fewest ? first : fault;
        fewest = MIN(fewest, errors);
        if (!errors)
            CLANG(visitChildren)(CLANG(getTranslationUnitCursor)(unit), add_declaration, reader);
        CLANG(disposeTranslationUnit)(unit);
    }
    CLANG(disposeIndex)(index);
    return !fewest || error_set(error, "%s; --types takes a header that compiles as C", fault);
}

bool known_parse_header(Known *known, const char *path, const char *bytes, size_t size,
                        GError **error) {
    static gsize loaded;
    if (g_once_init_enter(&loaded)) {
        libclang = dlopen(ASSAY_LIBCLANG, RTLD_LAZY);
        g_once_init_leave(&loaded, 1);
    }
    if (!libclang)
        return error_set(error, "%s: reading a header needs %s; install libclang-dev", path,
                         ASSAY_LIBCLANG);
    g_autofree char *full_path = g_canonicalize_filename(path, NULL);
    Reader reader = {{.known = known, .describe = describe}, known_copy(known, path), full_path};
    shape_reader_start(&reader.shapes);
    bool parsed = parse(&reader, &(struct CXUnsavedFile){full_path, bytes, size}, error);
    shape_reader_end(&reader.shapes);
    return parsed;
}

#endif
