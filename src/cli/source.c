// What the commands that read source share.
#include "cli/cli.h"

char **cli_take_flags(int *argc, char **argv) {
    GPtrArray *flags = g_ptr_array_new_null_terminated(0, NULL, true);
    int kept = 0;
    bool is_over = false;
    for (int i = 0; i < *argc; i++) {
        bool is_flag = !is_over && argv[i][0] == '-' && argv[i][1] && strchr("IDU", argv[i][1]) &&
                       (argv[i][2] || i + 1 < *argc);
        is_over |= g_str_equal(argv[i], "--");
        if (!is_flag) {
            argv[kept++] = argv[i];
            continue;
        }
        char letter = argv[i][1];
        const char *value = argv[i][2] ? argv[i] + 2 : argv[++i];
        g_autofree char *folder = letter == 'I' ? g_canonicalize_filename(value, NULL) : NULL;
        g_ptr_array_add(flags, g_strdup_printf("-%c%s", letter, folder ? folder : value));
    }
    *argc = kept;
    return (char **)g_ptr_array_free(flags, !flags->len);
}

AssayStatus cli_add_cflags(char ***flags, char *text) {
    g_auto(GStrv) words = NULL;
    if (!text || !*g_strstrip(text))
        return ASSAY_OK;
    if (!g_shell_parse_argv(text, NULL, &words, NULL))
        return cli_fail("--cflags has an open quote");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (*flags)
        g_strv_builder_addv(builder, (const char **)*flags);
    g_strv_builder_addv(builder, (const char **)words);
    g_strfreev(*flags);
    *flags = g_strv_builder_end(builder);
    return ASSAY_OK;
}

void cli_note_lines(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        cli_note("%s", *line);
}
