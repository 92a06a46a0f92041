#include "base/identifier.h"

#include "base/demangle.h"

#include <stdlib.h>

// clang-format off
// In the order of strcmp.
static const char *const reserved[] = {
    "NULL", "_Alignas", "_Alignof", "_Atomic", "_Bool", "_Complex", "_Float128", "_Float16",
    "_Float32", "_Float64", "_Generic", "_Imaginary", "_LP64", "_Noreturn", "_Pragma",
    "_Static_assert", "_Thread_local", "__alignof", "__asm", "__attribute", "__auto_type",
    "__const", "__float128", "__inline", "__int128", "__int128_t", "__linux", "__restrict",
    "__signed", "__thread", "__typeof", "__uint128_t", "__unix", "__volatile", "alignas", "alignof",
    "asm", "auto", "bool", "break", "case", "char", "const", "constexpr", "continue", "default",
    "do", "double", "else", "enum", "errno", "extern", "false", "float", "for", "goto", "i386", "if",
    "inline", "int", "int16_t", "int32_t", "int64_t", "int8_t", "intmax_t", "intptr_t", "linux",
    "long", "max_align_t", "nullptr", "offsetof", "ptrdiff_t", "register", "restrict", "return",
    "short", "signed", "size_t", "sizeof", "static", "static_assert", "struct", "switch",
    "thread_local", "true", "typedef", "typeof", "uint16_t", "uint32_t", "uint64_t", "uint8_t",
    "uintmax_t", "uintptr_t", "union", "unix", "unsigned", "va_arg", "va_copy", "va_end", "va_list",
    "va_start", "void", "volatile", "wchar_t", "while",
};
// clang-format on

static int compare_names(const void *name, const void *entry) {
    return strcmp(name, *(const char *const *)entry);
}

// Compilers keep `__builtin_...` and the form `__name__` for their own words and macros.
static bool belongs_to_compiler(const char *name) {
    return g_str_has_prefix(name, "__builtin_") ||
           (g_str_has_prefix(name, "__") && g_str_has_suffix(name, "__"));
}

// Compilers have these built in, and refuse another prototype. Libraries define them too.
static bool is_built_in(const char *name) {
    bool is_atomic = g_str_has_prefix(name, "__atomic_") || g_str_has_prefix(name, "__sync_");
    return (is_atomic && !g_str_has_suffix(name, "_")) || !strcmp(name, "__clear_cache") ||
           !strcmp(name, "__warn_memset_zero_len");
}

static bool is_reserved(const char *name) {
    return is_built_in(name) ||
           bsearch((const void *)name, (const void *)reserved, G_N_ELEMENTS(reserved),
                   sizeof *reserved, compare_names) != NULL;
}

bool identifier_is_valid(const char *text) {
    for (const char *c = text; *c; c++)
        if (!g_ascii_isalnum(*c) && *c != '_')
            return false;
    return *text && !g_ascii_isdigit(*text) && !belongs_to_compiler(text) && !is_reserved(text);
}

const char *identifier_made_valid(Arena *arena, const char *text) {
    text = demangle_words(arena, text);
    char *name = arena_text(arena, text);
    for (char *c = name; *c; c++)
        if (!g_ascii_isalnum(*c))
            *c = '_';
    if (is_reserved(name))
        name = arena_printf(arena, "%s_", name);
    return identifier_is_valid(name) ? name : arena_printf(arena, "n%s", name);
}

Identifiers identifiers_new(Arena *arena) {
    return (Identifiers){arena, g_hash_table_new(g_str_hash, g_str_equal)};
}

void identifiers_free(Identifiers *set) {
    g_hash_table_unref(set->taken);
}

bool identifiers_reserve(Identifiers *set, const char *name) {
    return !g_hash_table_contains(set->taken, name) &&
           g_hash_table_insert(set->taken, (void *)name, GUINT_TO_POINTER(1));
}

const char *identifiers_add(Identifiers *set, const char *text) {
    const char *stem = identifier_made_valid(set->arena, text);
    if (identifiers_reserve(set, stem))
        return stem;
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(set->taken, stem));
    const char *name;
    do
        name = arena_printf(set->arena, "%s_%u", stem, ++number);
    while (!identifiers_reserve(set, name));
    g_hash_table_insert(set->taken, (void *)stem, GUINT_TO_POINTER(number));
    return name;
}
