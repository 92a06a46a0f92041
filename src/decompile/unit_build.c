// How the C is compiled and linked.
#include "decompile/unit.h"

enum { LONGEST_WORD = 200 };

static bool is_word_character(char c) {
    return g_ascii_isalnum(c) || strchr("._+-", c);
}

void unit_print_word(GString *out, const char *text) {
    if (!g_ascii_isalnum(*text))
        g_string_append_c(out, '_');
    for (size_t i = 0; text[i] && i < LONGEST_WORD; i++)
        g_string_append_c(out, is_word_character(text[i]) ? text[i] : '_');
}

bool unit_is_link_name(const char *name) {
    for (const char *c = name; *c; c++)
        if (!g_ascii_isalnum(*c) && !strchr("_.$", *c))
            return false;
    return g_ascii_isalpha(*name) || *name == '_';
}

void unit_print_name(GString *out, const Unit *unit) {
    g_autofree char *name = g_path_get_basename(unit->image->path);
    unit_print_word(out, name);
}

// A compiler takes a function with a standard name to do the standard thing, and may turn the loop
// of a `memset` into a call of itself.
static bool defines_standard_function(const Unit *unit) {
    const Program *program = unit->decompilation->program;
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (unit->is_used[i] && program->functions.at[i].symbol &&
            library_find(program->types, unit->decompilation->symbols[i].name))
            return true;
    return false;
}

void unit_print_compile_flags(GString *out, const Unit *unit) {
    g_string_append(
        out, " -fwrapv -fno-strict-aliasing -ffp-contract=off -fno-delete-null-pointer-checks");
    const Arch *arch = unit->decompilation->program->arch;
    if (arch->c_flags)
        g_string_append_printf(out, " %s", arch->c_flags);
    if (defines_standard_function(unit))
        g_string_append(out, " -fno-builtin");
    if (unit->image->kind == IMAGE_LIBRARY && arch->system == SYSTEM_LINUX)
        g_string_append(out, " -fPIC");
}

static bool exports_functions(const Unit *unit) {
    VEC_EACH (function, unit->decompilation->program->functions)
        if (function->exported && !function->is_runtime)
            return true;
    return false;
}

void unit_print_link_flags(GString *out, const Unit *unit) {
    const Image *image = unit->image;
    if (image->kind == IMAGE_LIBRARY)
        g_string_append(out, " -shared");
    if (image->system != SYSTEM_LINUX)
        return;
    if (image->kind == IMAGE_LIBRARY && image->soname) {
        g_string_append(out, " -Wl,-soname,");
        unit_print_word(out, image->soname);
    }
    // Its code may keep addresses in 32 bits.
    if (image->kind == IMAGE_EXECUTABLE && image->fixed)
        g_string_append(out, " -no-pie");
    if (image->kind == IMAGE_EXECUTABLE && exports_functions(unit))
        g_string_append(out, " -rdynamic");
}

static void print_search_path(GString *out, const char *path) {
    g_auto(GStrv) folders = g_strsplit(path, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        bool is_plain = **folder == '/';
        for (const char *c = *folder; *c; c++)
            is_plain &= is_word_character(*c) || *c == '/';
        if (is_plain)
            g_string_append_printf(out, " -L%s -Wl,-rpath,%s", *folder, *folder);
    }
}

// Windows and Apple link by a library's short name. Their compilers add the C library themselves.
static void print_named_libraries(GString *out, const Image *image) {
    static const char *const implied[] = {"kernel32",  "msvcr",   "ucrtbase",
                                          "vcruntime", "api-ms-", "system"};
    VEC_EACH (library, image->libraries) {
        g_autofree char *base = g_path_get_basename(*library);
        char *name =
            base + (image->system == SYSTEM_APPLE && g_str_has_prefix(base, "lib") ? 3 : 0);
        name[strcspn(name, ".")] = '\0';
        g_autofree char *lower = g_ascii_strdown(name, -1);
        bool is_implied = !*name;
        for (size_t i = 0; i < G_N_ELEMENTS(implied); i++)
            is_implied |= g_str_has_prefix(lower, implied[i]);
        if (is_implied)
            continue;
        g_string_append(out, strstr(*library, ".framework/") ? " -framework " : " -l");
        unit_print_word(out, image->system == SYSTEM_WINDOWS ? lower : name);
    }
}

// The file's own name for a library works where no development package is installed. libm is always
// named, since a compiler may call it for what the original did in one instruction.
void unit_print_libraries(GString *out, const Unit *unit) {
    if (unit->image->system != SYSTEM_LINUX) {
        print_named_libraries(out, unit->image);
        return;
    }
    if (unit->image->search_path)
        print_search_path(out, unit->image->search_path);
    VEC_EACH (library, unit->image->libraries) {
        if (g_str_has_prefix(*library, "libc.so.") || g_str_has_prefix(*library, "libm.so.") ||
            g_str_has_prefix(*library, "ld-linux"))
            continue;
        g_autofree char *name = g_path_get_basename(*library);
        g_string_append(out, " -l:");
        unit_print_word(out, name);
    }
    g_string_append(out, " -lm");
}

void unit_print_build_line(GString *out, const Unit *unit) {
    bool links = unit->decompilation->whole && unit->image->kind != IMAGE_OBJECT;
    const Arch *arch = unit->decompilation->program->arch;
    g_string_append(out, "// Decompiled by Assay");
    // The C is right only for the target, so any but the usual one is named.
    if (arch != arch_for(&(Image){0}))
        g_string_append_printf(out, " for %s", arch->triple);
    if (unit->image->slices)
        g_string_append_printf(out, ", the %s part of a universal file", arch->name);
    g_string_append(out, ". Build: cc");
    unit_print_compile_flags(out, unit);
    if (links)
        unit_print_link_flags(out, unit);
    g_string_append(out, links ? " " : " -c ");
    unit_print_name(out, unit);
    g_string_append(out, ".c");
    if (links)
        unit_print_libraries(out, unit);
    g_string_append_c(out, '\n');
}
