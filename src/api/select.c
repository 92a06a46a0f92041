// Finds the functions that a user names.
#include "api/api.h"

bool api_parse_address(const char *text, uint64_t *address) {
    return g_ascii_strncasecmp(text, "0x", 2) == 0 &&
           g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, address, NULL);
}

static const Function *function_over(const Program *program, uint64_t address) {
    const Function *exact = program_function_at(program, program_resolve(program, address));
    if (exact)
        return exact;
    VEC_EACH (function, program->functions)
        VEC_EACH (block, function->blocks)
            if (address - block->address < block->size)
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
    if (!symbol && g_str_has_prefix(name, "fn_") &&
        g_ascii_string_to_unsigned(name + 3, 16, 0, UINT64_MAX, &address, NULL))
        return program_function_at(program, address);
    return symbol ? function_over(program, symbol->address) : NULL;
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
    bool by_address = api_parse_address(name, &address);
    const Function *function =
        by_address ? function_over(program, address) : function_named(program, name);
    if (function)
        return function;
    const ImageSymbol *symbol = image_symbol_named(file->image, name);
    const char *similar = similar_name(program, name);
    if (symbol && symbol->imported)
        api_fail(error, "%s: '%s' is imported; its code is in another file", path, name);
    else if (by_address)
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
