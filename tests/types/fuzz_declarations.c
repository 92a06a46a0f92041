// Reads any text as declarations and as formats. What parses must print as a type of the same size.
#include "types/parse.h"

#include <stdlib.h>

static void ignore_struct(TypeTable *table, const char *tag) {
    (void)table;
    (void)tag;
}

static const ParseScope scope = {library_type, ignore_struct};

static void check_round_trip(TypeTable *table, Arena *arena, const Type *type) {
    g_autoptr(GString) printed = g_string_new(NULL);
    type_print(printed, type->plain, "name");
    g_string_append_c(printed, ';');
    const char *text = printed->str;
    Declaration again;
    if (parse_declaration(table, arena, &scope, &text, &again) &&
        again.entry.type->plain->size != type->size)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autofree char *input = g_strndup((const char *)bytes, size);
    TypeTable *table = type_table_new((TypeModel){8, 8, 16, 4, 8, true, .va_list_size = 24});
    Arena arena = {0};
    const Type *types[8];
    format_arguments(table, FORMAT_PRINTF, input, types, G_N_ELEMENTS(types));
    format_arguments(table, FORMAT_SCANF, input, types, G_N_ELEMENTS(types));
    Declaration declaration;
    for (const char *text = input; parse_declaration(table, &arena, &scope, &text, &declaration);) {
        g_autoptr(GString) definitions = g_string_new(NULL);
        type_print_definitions(definitions, &declaration.entry.type, 1);
        check_round_trip(table, &arena, declaration.entry.type);
    }
    arena_free(&arena);
    type_table_free(table);
    return 0;
}
