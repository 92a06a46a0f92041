// Respells what people type as for a compiler or for make: -j4, -oout.c, -Iinclude. GLib would read
// each as many options.
#include "cli/cli.h"

char *cli_option_value(const GOptionEntry *entry, size_t index) {
    if (entry->arg == G_OPTION_ARG_FILENAME)
        return index ? NULL : *(char **)entry->arg_data;
    char **values = entry->arg == G_OPTION_ARG_FILENAME_ARRAY ? *(char ***)entry->arg_data : NULL;
    return values ? values[index] : NULL;
}

// The option with a value that `word` starts.
static const GOptionEntry *find_option(const GOptionEntry *entries, const char *word) {
    for (; *word == '-' && word[1] && entries->long_name; entries++)
        if (entries->arg != G_OPTION_ARG_NONE &&
            (word[1] == '-' ? g_str_equal(word + 2, entries->long_name)
                            : word[1] == entries->short_name))
            return entries;
    return NULL;
}

// Compilers run in other folders.
static char *compiler_flag(char letter, const char *value) {
    g_autofree char *folder = letter == 'I' ? g_canonicalize_filename(value, NULL) : NULL;
    return g_strdup_printf("--flag=-%c%s", letter, folder ? folder : value);
}

char **cli_respell(const GOptionEntry *entries, int argc, char **argv) {
    char **words = g_new0(char *, argc + 1), **next = words;
    bool compiles = find_option(entries, "--flag"), is_over = false;
    for (int i = 0; i < argc; i++) {
        const char *word = argv[i];
        is_over |= g_str_equal(word, "--");
        const GOptionEntry *option = is_over ? NULL : find_option(entries, word);
        bool is_flag = !is_over && compiles && *word == '-' && word[1] && strchr("IDU", word[1]);
        const char *value = !option && !is_flag         ? NULL
                            : word[1] != '-' && word[2] ? word + 2
                            : i + 1 < argc              ? argv[++i]
                                                        : NULL;
        *next++ = !value   ? g_strdup(word)
                  : option ? g_strdup_printf("--%s=%s", option->long_name, value)
                           : compiler_flag(word[1], value);
    }
    return words;
}
