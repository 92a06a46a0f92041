// Tells which functions code outside the project may call. Source does not say, so this follows the
// customs of libraries, and takes everything for public where it finds none of them.
#include "quality/quality.h"

// A mark is part of a macro's name in capitals, such as LUA_API or LEVELDB_EXPORT.
static const char *const marks[] = {"API",   "EXPORT",   "EXTERN", "PUBLIC", "DLL",
                                    "_DECL", "DECLSPEC", "VISIB",  NULL};

// A host finds these in a plug-in by their names. Those with `_` belong to linkers and runtimes.
static const char *const entries[] = {
    "_",       "PyInit_", "luaopen_", "Java_", "JNI_On",     "Init_",          "R_init_",
    "DllMain", "WinMain", "wWinMain", "wmain", "LLVMFuzzer", "napi_register_", NULL};

static const char *const side_words[] = {"test", "example", "sample", "bench", "fuzz",
                                         "demo", "contrib", "doc/",   NULL};

static bool holds_any(const char *text, size_t length, const char *const *parts) {
    while (*parts && !memmem(text, length, *parts, strlen(*parts)))
        parts++;
    return *parts;
}

static bool is_mark(const CodeFile *file, const Token *token) {
    const char *text = file->text + token->offset;
    return token->kind == TOKEN_NAME && holds_any(text, token->length, marks) &&
           strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") >= token->length;
}

// Looks back from a name to the start of its declaration. A mark often expands to nothing, so the
// compiler has not seen it.
static bool is_marked(const CodeFile *file, uint32_t offset) {
    for (uint32_t i = file ? tokens_find(file->tokens, offset) : 0; i-- > 0;) {
        const Token *token = &file->tokens.at[i];
        if (token->in_directive)
            continue;
        if (token_is(token, ";") || token_is(token, "{") || token_is(token, "}"))
            break;
        if (is_mark(file, token) || token_is(token, "\"default\"") || token_is(token, "dllexport"))
            return true;
    }
    return false;
}

static bool is_exported(const Declared *function) {
    return is_marked(function->file, function->facts.name.offset) ||
           is_marked(function->owner_file, function->facts.owner.offset);
}

// A program keeps its own headers in include/, and those of its library in include/NAME/.
static bool is_public_header(const Interface *interface, const CodeFile *file) {
    const char *const *globs = interface->quality->options.interface;
    if (globs && *globs)
        return path_matches(globs, file->path);
    const char *folder = strstr(file->real + interface->root, "/include/");
    return folder && !file->is_unit &&
           (!interface->has_program || strchr(folder + strlen("/include/"), '/'));
}

Interface interface_find(const Quality *quality, Arena *arena) {
    Interface interface = {quality, .root = strlen(project_root(quality, false, arena))};
    VEC_EACH (each, quality->functions) {
        const Declared *function = *each;
        const char *path = function->file->is_own ? function->file->real + interface.root : "";
        interface.has_program |=
            function->facts.traits & TRAIT_MAIN &&
            (quality->units.count == 1 || !holds_any(path, strlen(path), side_words));
    }
    const char *const *globs = quality->options.interface;
    interface.is_known = interface.has_program || (globs && *globs);
    VEC_EACH (each, quality->functions)
        if (!interface.is_known && (*each)->file->is_judged && !(*each)->file->is_unit)
            interface.is_known = is_public_header(&interface, (*each)->file) || is_exported(*each);
    return interface;
}

bool interface_holds(const Interface *interface, const Declared *function) {
    uint32_t traits = function->facts.traits;
    if (!function->file->is_judged)
        return true;
    if (traits & TRAIT_PRIVATE || (traits & TRAIT_INTERNAL && function->file->is_unit))
        return false;
    for (const char *const *entry = entries; *entry && !(traits & TRAIT_INTERNAL); entry++)
        if (g_str_has_prefix(function->title, *entry))
            return true;
    return !interface->is_known || is_public_header(interface, function->file) ||
           is_exported(function);
}
