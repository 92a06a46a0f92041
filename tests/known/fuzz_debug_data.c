// Reads any bytes as an ELF file with DWARF, and prints the types that it declares.
#include "program/known/known.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Image *image = image_parse("input", bytes, size, NULL);
    if (!image || !image->has_debug_data || !arch_for(image)) {
        image_close(image);
        return 0;
    }
    Program *program = program_discover(image, 1);
    known_start(program, true);
    known_settle(program->known);
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const KnownFunction *function = known_function(program, i);
        if (function->type)
            g_ptr_array_add(types, (void *)function->type);
        VEC_EACH (variable, function->variables)
            if (variable->type) {
                g_ptr_array_add(types, (void *)variable->type);
                known_scalar_at(variable->type, variable->size / 2, 4);
            }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    type_print_definitions(text, (const Type *const *)types->pdata, types->len);
    program_free(program);
    image_close(image);
    return 0;
}
