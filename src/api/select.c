// Finds the functions that a user names.
#include "api/api.h"
#include "base/identifier.h"

// Discovering this much code takes half a second.
enum { LARGE_CODE = 6 << 20 };

// `disasm` and objdump print no 0x, and no name starts with a digit.
bool api_parse_address(const char *text, uint64_t *address) {
    const char *digits = text + (g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0);
    return g_ascii_isdigit(*text) &&
           g_ascii_string_to_unsigned(digits, 16, 0, UINT64_MAX, address, NULL);
}

static bool parse_made_name(const char *name, uint64_t *address) {
    return g_str_has_prefix(name, "fn_") &&
           g_ascii_string_to_unsigned(name + 3, 16, 0, UINT64_MAX, address, NULL);
}

static const Function *function_over(const Program *program, uint64_t address) {
    const Function *exact = program_function_at(program, program_resolve(program, address));
    if (exact)
        return exact;
    VEC_EACH (function, program->functions)
        if (function_holds(function, address))
            return function;
    return NULL;
}

static const Function *function_named(const Program *program, const char *name) {
    VEC_EACH (function, program->functions)
        if (g_str_equal(function->name, name))
            return function;
    const ImageSymbol *symbol = image_symbol_named(program->image, name);
    uint64_t address;
    // Notes may have renamed it.
    if (!symbol && parse_made_name(name, &address))
        return program_function_at(program, address);
    return symbol ? function_over(program, symbol->address) : NULL;
}

static const Function *function_meant(const Program *program, const char *name) {
    uint64_t address;
    return api_parse_address(name, &address) ? function_over(program, address)
                                             : function_named(program, name);
}

// Adds the functions whose symbols may be spelled so in C, where overloads end in a number.
static void add_spelled(const Image *image, GHashTable *names, Addresses *addresses, Arena *arena) {
    Arena scratch = {0};
    VEC_EACH (symbol, image->symbols) {
        if (symbol->kind == SYMBOL_FUNCTION &&
            g_hash_table_contains(names, identifier_made_valid(&scratch, symbol->name)))
            VEC_PUSH(arena, *addresses, symbol->address);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

// Where the focus may lie, before any function has a name.
static Addresses guess_focus(const AssayFile *file, Arena *arena) {
    Addresses addresses = {0};
    g_autoptr(GHashTable) spelled = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **name = file->focus; *name; name++) {
        const ImageSymbol *symbol = image_symbol_named(file->image, *name);
        const char *number = strrchr(*name, '_');
        uint64_t address = symbol ? symbol->address : 0;
        if (symbol || api_parse_address(*name, &address) || parse_made_name(*name, &address)) {
            VEC_PUSH(arena, addresses, address);
            continue;
        }
        g_hash_table_add(spelled, *name);
        if (number && g_ascii_isdigit(number[1]))
            g_hash_table_add(spelled, arena_printf(arena, "%.*s", (int)(number - *name), *name));
    }
    if (g_hash_table_size(spelled))
        add_spelled(file->image, spelled, &addresses, arena);
    return addresses;
}

Program *api_discover_focus(const AssayFile *file) {
    const Arch *arch = arch_for(file->image);
    if (!file->focus || !arch || !arch->skim || file->signatures.all.count ||
        file->image->format == IMAGE_RAW || file->image->kind == IMAGE_OBJECT ||
        assay_file_code_bytes(file) < LARGE_CODE)
        return NULL;
    Arena arena = {0};
    Addresses wanted = guess_focus(file, &arena);
    Program *program =
        wanted.count ? program_discover_near(file->image, file->jobs, &wanted) : NULL;
    for (char **name = file->focus; program && *name; name++) {
        const Function *function = function_meant(program, *name);
        bool is_wanted = false;
        VEC_EACH (address, wanted)
            is_wanted = is_wanted || (function && function_holds(function, *address));
        if (!is_wanted || function->is_skipped)
            g_clear_pointer(&program, program_free);
    }
    arena_free(&arena);
    return program;
}

// The shortest name that holds `name`, in any case.
static const char *similar_name(const Program *program, const char *name) {
    const char *best = NULL;
    VEC_EACH (function, program->functions)
        if (strcasestr(function->name, name) && (!best || strlen(function->name) < strlen(best)))
            best = function->name;
    return best;
}

const Function *api_find_function(AssayFile *file, const char *name, AssayError *error) {
    const Program *program = api_program(file);
    const char *path = file->image->path;
    uint64_t address;
    const Function *function = function_meant(program, name);
    if (function)
        return function;
    const ImageSymbol *symbol = image_symbol_named(file->image, name);
    const char *similar = similar_name(program, name);
    if (symbol && symbol->imported)
        api_fail(error, "%s: '%s' is imported; its code is in another file", path, name);
    else if (api_parse_address(name, &address))
        api_fail(error, "%s: no function holds %s; `assay functions` lists them", path, name);
    else if (similar)
        api_fail(error, "%s: no function is named '%s'; did you mean '%s'?", path, name, similar);
    else
        api_fail(error,
                 "%s: no function is named '%s'; give a name or 0xADDRESS from `assay functions`",
                 path, name);
    return NULL;
}

AssayStatus api_select(AssayFile *file, AssaySelection selection, bool **selected,
                       AssayError *error) {
    const Program *program = api_program(file);
    *selected = NULL;
    if (api_need_code(file, error))
        return ASSAY_ERROR;
    if (!selection.count)
        return ASSAY_OK;
    g_autofree bool *flags = g_new0(bool, program->functions.count);
    for (size_t i = 0; i < selection.count; i++) {
        const Function *function = api_find_function(file, selection.functions[i], error);
        if (!function)
            return ASSAY_ERROR;
        flags[function - program->functions.at] = true;
    }
    *selected = g_steal_pointer(&flags);
    return ASSAY_OK;
}
