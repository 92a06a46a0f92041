#include "assay/excerpt.h"

#include "api/decompilation.h"
#include "decompile/edit.h"

bool assay_excerpt_find(AssayDecompilation *result, uint64_t address, size_t *index) {
    const Program *program = result->decompilation->program;
    for (*index = 0; *index < result->selected.count; ++*index)
        if (program->functions.at[result->selected.at[*index]].address == address) {
            edit_print(result->decompilation, result->selected.at[*index]);
            return true;
        }
    return false;
}

bool assay_excerpt_follow_notes(AssayDecompilation *result) {
    api_known_program(result->file);
    return result->decompilation->stages && edit_follow(result->decompilation);
}

char *assay_excerpt_text(const AssayDecompilation *result, size_t index) {
    Decompilation part = *result->decompilation;
    uint32_t count = part.program->functions.count;
    g_autofree DecompiledFunction *functions = g_memdup2(part.functions, count * sizeof *functions);
    for (uint32_t i = 0; i < count; i++)
        functions[i].selected = i == result->selected.at[index];
    part.functions = functions;
    part.whole = false;
    GString *out = g_string_new(NULL);
    unit_print(out, &part);
    return g_string_free(out, false);
}

const char *assay_excerpt_dump(const AssayDecompilation *result, size_t index) {
    return result->decompilation->functions[result->selected.at[index]].dump;
}

bool assay_excerpt_find_data(const AssayDecompilation *result, const char *name,
                             uint64_t *address) {
    const Global *global = globals_named(result->decompilation->globals, name);
    if (!global || global->symbol.kind != C_GLOBAL)
        return false;
    *address = global->extent.address;
    return true;
}
