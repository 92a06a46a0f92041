// Respells what people type as for a compiler or for make: -j4, -oout.c, -Iinclude. GLib would read
// each as many options. Refuses the slips that it would pass in silence.
#include "cli/cli.h"

char *cli_option_value(const GOptionEntry *entry, size_t index) {
    if (entry->arg == G_OPTION_ARG_FILENAME)
        return index ? NULL : *(char **)entry->arg_data;
    char **values = entry->arg == G_OPTION_ARG_FILENAME_ARRAY ? *(char ***)entry->arg_data : NULL;
    return values ? values[index] : NULL;
}

// The help tells which options do.
bool cli_names_files(const GOptionEntry *entry) {
    const char *kind = entry->arg_description;
    return !*entry->long_name || (kind && (strstr(kind, "FILE") || g_str_equal(kind, "LIST") ||
                                           g_str_equal(kind, "RUN")));
}

// The option with a value that `word` starts.
static const GOptionEntry *find_option(const GOptionEntry *entries, const char *word) {
    if (*word != '-' || !word[1])
        return NULL;
    g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
    for (; entries->long_name; entries++)
        if (entries->arg != G_OPTION_ARG_NONE && *entries->long_name &&
            (word[1] == '-' ? g_str_equal(name, entries->long_name)
                            : word[1] == entries->short_name))
            return entries;
    return NULL;
}

// Compilers run in other folders.
static char *compiler_flag(char letter, const char *value) {
    g_autofree char *folder = letter == 'I' ? g_canonicalize_filename(value, NULL) : NULL;
    return g_strdup_printf("--flag=-%c%s", letter, folder ? folder : value);
}

// A file that was left out would take the next option for its name, and one of two would be lost.
static AssayStatus check_file(const GOptionEntry *option, const char *value, char **earlier) {
    g_autofree char *start = g_strdup_printf("--%s=", option->long_name);
    if (*value == '-' && value[1])
        return cli_fail("--%s needs %s, not '%s'", option->long_name, option->arg_description,
                        value);
    for (; *earlier && option->arg == G_OPTION_ARG_FILENAME; earlier++)
        if (g_str_has_prefix(*earlier, start) && !g_str_equal(*earlier + strlen(start), value))
            return cli_fail("--%s takes one file, and is given twice", option->long_name);
    return ASSAY_OK;
}

char **cli_respell(const GOptionEntry *entries, int argc, char **argv) {
    g_auto(GStrv) words = g_new0(char *, argc + 1);
    char **next = words;
    bool compiles = find_option(entries, "--flag"), is_over = false;
    for (int i = 0; i < argc; i++) {
        const char *word = argv[i];
        is_over |= g_str_equal(word, "--");
        const GOptionEntry *option = is_over ? NULL : find_option(entries, word);
        bool is_flag = !is_over && compiles && *word == '-' && word[1] && strchr("IDU", word[1]);
        const char *value = !option && !is_flag         ? NULL
                            : word[1] != '-' && word[2] ? word + 2
                            : strchr(word, '=')         ? strchr(word, '=') + 1
                            : i + 1 < argc              ? argv[++i]
                                                        : NULL;
        if (value && option && cli_names_files(option) && check_file(option, value, words))
            return NULL;
        *next++ = !value   ? g_strdup(word)
                  : option ? g_strdup_printf("--%s=%s", option->long_name, value)
                           : compiler_flag(word[1], value);
    }
    return g_steal_pointer(&words);
}
