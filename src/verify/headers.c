// Stands in for the headers of a C library that is not installed. Each header that the C includes
// declares those of the library's names that the C uses.
#include "verify/builder.h"

#include <glib/gstdio.h>

static const char macros[] =
    "#include <stdarg.h>\n#include <stddef.h>\n#include <stdint.h>\n"
    "#define EOF (-1)\n#define EXIT_SUCCESS 0\n#define EXIT_FAILURE 1\n"
    "#define SEEK_SET 0\n#define SEEK_CUR 1\n#define SEEK_END 2\n#define EDOM 33\n#define ERANGE "
    "34\n"
    "#define INFINITY __builtin_inff()\n#define NAN __builtin_nanf(\"\")\n"
    "#define HUGE_VAL __builtin_huge_val()\n#define M_PI 3.14159265358979323846\n"
    "#define isnan __builtin_isnan\n#define isinf __builtin_isinf\n"
    "#define isfinite __builtin_isfinite\n#define signbit __builtin_signbit\n"
    "#define alloca __builtin_alloca\n"
    "#define assert(test) ((test) ? (void)0 : __builtin_trap())\n"
    "int *__errno_location(void);\n#define errno (*__errno_location())\n";

static const char *streams(TypeModel model) {
    return model.is_windows
               ? "void *__acrt_iob_func(unsigned);\n#define stdin __acrt_iob_func(0)\n"
                 "#define stdout __acrt_iob_func(1)\n#define stderr __acrt_iob_func(2)\n"
           : model.is_apple
               ? "extern void *__stdinp, *__stdoutp, *__stderrp;\n#define stdin __stdinp\n"
                 "#define stdout __stdoutp\n#define stderr __stderrp\n"
               : "extern void *stdin, *stdout, *stderr;\n";
}

// Adds the first group of each match to a set.
static void add_matches(const char *pattern, const char *text, GHashTable *found) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_add(found, g_match_info_fetch(match, 1));
}

static void declare(GString *out, Builder *b, const char *text) {
    TypeTable *table = b->program->types;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_matches("\\b([A-Za-z_]\\w*)", text, names);
    // What the C declares at the start of a line is its own, even if the library has the name too.
    add_matches("^\\w[\\w \\t*]*\\b(\\w+)\\s*(?:\\([^;]*?\\)\\s*\\{|[=;\\[])", text, own);
    add_matches("^\\}\\s*(\\w+)", text, own);
    g_autoptr(GString) functions = g_string_new(NULL);
    VEC(const Type *) types = {0};
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
    for (const GList *name = sorted; name; name = name->next) {
        const LibraryEntry *entry = library_find(table, name->data);
        const Type *type = entry ? entry->type : library_type(table, name->data);
        if (!type || (entry && type->kind != TYPE_FUNCTION) ||
            g_hash_table_contains(own, name->data))
            continue;
        VEC_PUSH(&b->arena, types, type);
        if (!entry)
            continue;
        type_print_import(functions, type, arena_printf(&b->arena, "(%s)", entry->name));
        g_string_append(functions, ";\n");
    }
    type_print_definitions(out, types.at, types.count);
    g_string_append_printf(out, "%s%s%s", functions->str, macros, streams(type_model(table)));
}

void headers_make(Builder *b, Scratch *folder) {
    g_autofree char *read = NULL;
    const char *text = b->unit->text;
    if (!text && g_file_get_contents(b->unit->path, &read, NULL, NULL))
        text = read;
    if (!text || !scratch_open(folder, NULL, NULL))
        return;
    g_autoptr(GHashTable) included = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_matches("^\\s*#\\s*include\\s*<((?:sys/)?\\w+\\.h)>", text, included);
    g_autoptr(GString) out = g_string_new("#ifndef ASSAY_LIBRARY\n#define ASSAY_LIBRARY\n");
    declare(out, b, text);
    g_string_append(out, "#endif\n");
    g_mkdir(arena_printf(&b->arena, "%s/sys", folder->path), 0700);
    g_autoptr(GList) names = g_hash_table_get_keys(included);
    for (const GList *name = names; name; name = name->next) {
        // The compiler has these, and would look for the library's too.
        if (g_strv_contains((const char *[]){"stdint.h", "limits.h", "float.h", NULL}, name->data))
            continue;
        const char *path = arena_printf(&b->arena, "%s/%s", folder->path, (char *)name->data);
        g_file_set_contents_full(path, out->str, (gssize)out->len, G_FILE_SET_CONTENTS_NONE, 0600,
                                 NULL);
    }
}
