// Takes a project's flags, and reads what its compiler says.
#include "base/text.h"
#include "scan/inputs.h"

#include <fnmatch.h>

enum { DEEPEST_RESPONSE = 4 };

// Each of these goes together with the word after it.
static const char *const dropped_pairs[] = {"-o",
                                            "--output",
                                            "-MF",
                                            "-MT",
                                            "-MQ",
                                            "-MJ",
                                            "-wrapper",
                                            "-aux-info",
                                            "-dumpdir",
                                            "-dumpbase",
                                            "-dumpbase-ext",
                                            "-B",
                                            "-specs",
                                            "--specs",
                                            "--config",
                                            "-Xclang",
                                            "-Xassembler",
                                            "--for-assembler",
                                            "--for-linker",
                                            "--dump",
                                            "--dumpdir",
                                            "--dumpbase",
                                            "--dumpbase-ext",
                                            "--prefix",
                                            "-Xlinker",
                                            "-Xanalyzer",
                                            "-mllvm",
                                            "--serialize-diagnostics",
                                            "-serialize-diagnostics",
                                            "-include-pch",
                                            "-index-store-path",
                                            "-dependency-file",
                                            "-gen-cdb-fragment-path",
                                            NULL};

static const char *const dropped[] = {
    // These write files.
    "-o*", "-M*", "-Wa,*-a*=*", "-Wa,*-MD*", "-Wa,*@*", "*-save-*", "-fdump-*", "-d[a-zA-Z]",
    "-fprofile-*", "-fcs-profile-*", "*-coverage*", "-fcoverage-*", "-fstack-usage",
    "-fcallgraph-info*", "-ftime-*", "-fopt-info*", "*optimization-record*", "-fmodule*",
    "-fdeps-*", "-fproc-stat-report*", "-fcrash-diagnostics*", "-fdiagnostics-*",
    "-fcompare-debug*", "-aux-info=*", "-time=*", "-fthin-link-bitcode=*",
    // These load or run code.
    "-fplugin*", "-iplugindir=*", "-fpass-plugin*", "-Xclang=*", "-mllvm=*", "*-specs=*", "-B*",
    "-fno-integrated-as",
    // These would change what we ask for.
    "-c", "-S", "-E", "-fsyntax-only", "-emit-llvm", "-fanalyzer*", "-w", "-Werror*",
    "-pedantic-errors", "-Wfatal-errors", "-g", "-g[0-9]", "-ggdb*", "-gdwarf*", "-gsplit-dwarf*",
    "-gline*", "-gz*", "-gstabs*", "-gcodeview", "-gtoggle", "-flto*", "-f*sanitize*", "-ftrapv",
    "-f*-prefix-map=*", "-pg", "-p", "-finstrument-*", "-fcolor-diagnostics", "-fwhole-program*",
    "-Winvalid-pch",
    // These only take time.
    "-Wall", "-Wextra", "-Weverything", NULL};

// gcc reads a long option that it does not know as one with -f, and takes any that is cut short,
// so only these are kept.
static const char *const long_options[] = {"--sysroot*",
                                           "--target*",
                                           "--std*",
                                           "--param*",
                                           "--include*",
                                           "--imacros*",
                                           "--define-macro*",
                                           "--undefine-macro*",
                                           "--language*",
                                           "--gcc-toolchain*",
                                           "--gcc-install-dir*",
                                           "--driver-mode*",
                                           "--no-standard-includes",
                                           "--*system-header-prefix*",
                                           "--*signed-char",
                                           "--ansi",
                                           NULL};

static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc", NULL};

static bool is_dropped(const char *word) {
    if (g_str_has_prefix(word, "--")) {
        const char *const *pattern = long_options;
        while (*pattern && fnmatch(*pattern, word, 0) != 0)
            pattern++;
        return !*pattern;
    }
    bool is_value = g_str_has_prefix(word, "-D") || g_str_has_prefix(word, "-I") ||
                    g_str_has_prefix(word, "-i") || *word != '-';
    for (const char *const *pattern = dropped; *pattern; pattern++)
        if (fnmatch(*pattern, word, 0) == 0 && !(is_value && **pattern == '*'))
            return true;
    return false;
}

// The preprocessor is the compiler proper, so any option can be passed to it. Only those that name
// macros and folders are kept.
static void keep_passed(const char *word, Words *kept, Arena *arena) {
    if (word[0] == '-' && word[1] && strchr("DUI", word[1]) && word[2])
        VEC_PUSH(arena, *kept, arena_printf(arena, "%s", word));
}

// What a response file holds must pass the same filter. The compiler names one that is missing.
static void expand(const char *word, const char *folder, Words *words, unsigned depth,
                   Arena *arena) {
    g_autofree char *path = *word == '@' ? g_canonicalize_filename(word + 1, folder) : NULL;
    g_autofree char *text = NULL;
    g_auto(GStrv) inner = NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS)) {
        VEC_PUSH(arena, *words, arena_printf(arena, "%s", word));
        return;
    }
    if (depth < DEEPEST_RESPONSE && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        (text = text_read(path, TEXT_LARGEST, NULL)) &&
        g_shell_parse_argv(text, NULL, &inner, NULL))
        for (char **each = inner; *each; each++)
            expand(*each, folder, words, depth + 1, arena);
}

Words compile_safe_flags(const SourceFile *source, const char **level, Arena *arena) {
    Words words = {0}, kept = {0};
    VEC_EACH (word, source->command)
        expand(*word, source->folder, &words, 0, arena);
    *level = NULL;
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.at[i];
        g_autofree char *name = g_path_get_basename(word);
        g_autofree char *file = *word != '-' ? g_canonicalize_filename(word, source->folder) : NULL;
        if (!kept.count) {
            if (!g_strv_contains(launchers, name))
                VEC_PUSH(arena, kept, word);
        } else if (i + 3 < words.count && g_str_equal(word, "-Xclang") &&
                   g_str_equal(words.at[i + 1], "-include")) {
            VEC_PUSH(arena, kept, "-include");
            VEC_PUSH(arena, kept, words.at[i += 3]);
        } else if (i + 1 < words.count && g_str_equal(word, "-Xpreprocessor")) {
            keep_passed(words.at[++i], &kept, arena);
        } else if (g_str_has_prefix(word, "-Wp,")) {
            g_auto(GStrv) parts = g_strsplit(word, ",", -1);
            for (char **part = parts + 1; *part; part++)
                keep_passed(*part, &kept, arena);
        } else if (g_strv_contains(dropped_pairs, word)) {
            i++;
        } else if (g_str_has_prefix(word, "-O")) {
            *level = word;
        } else if (!is_dropped(word) && g_strcmp0(file, source->file) != 0) {
            VEC_PUSH(arena, kept, word);
        }
    }
    return kept;
}

static const struct {
    const char *option, *words;
    Rule rule;
} imported[] = {
    {"[-Wdiv-by-zero]", "", RULE_DIVISION},
    {"[-Wdivision-by-zero]", "", RULE_DIVISION},
    {"[-Woverflow]", "integer overflow in expression", RULE_OVERFLOW},
    {"[-Winteger-overflow]", "", RULE_OVERFLOW},
    {"[-Wreturn-local-addr]", "", RULE_USE_AFTER_RETURN},
    {"[-Wreturn-stack-address]", "", RULE_USE_AFTER_RETURN},
};

static void read_warning(const char *line, const char *folder, Warnings *warnings, Arena *arena) {
    const char *mark = strstr(line, ": warning: ");
    for (size_t i = 0; mark && i < G_N_ELEMENTS(imported); i++) {
        if (!g_str_has_suffix(mark, imported[i].option) || !strstr(mark, imported[i].words))
            continue;
        g_autofree char *file = g_strndup(line, (size_t)(mark - line));
        uint32_t numbers[2] = {0};
        char *colon = file;
        for (unsigned j = 0; j < 2 && (colon = strrchr(file, ':')); j++) {
            numbers[j] = (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10);
            *colon = 0;
        }
        const char *text = mark + strlen(": warning: ");
        if (numbers[1] && !path_is_system(file))
            VEC_PUSH(
                arena, *warnings,
                (Warning){imported[i].rule, path_for_people(arena, file, folder),
                          arena_printf(arena, "%.*s",
                                       (int)(strlen(text) - strlen(imported[i].option) - 1), text),
                          numbers[1], numbers[0], false, NULL});
    }
}

const char *compile_read_output(const char *output, const char *folder, Warnings *warnings,
                                Arena *arena) {
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    const char *cause = NULL;
    for (char **line = lines; *line; line++) {
        read_warning(*line, folder, warnings, arena);
        if (!cause && (strstr(*line, "error: ") || strstr(*line, "Error: ")))
            cause = *line;
    }
    cause = cause ? cause : *lines;
    return cause && *cause ? arena_printf(arena, "%.400s", cause) : NULL;
}

// `..` stays, since what comes before it may be a link.
static const char *joined(const char *folder, const char *path, size_t length, Arena *arena) {
    for (; length > 2 && g_str_has_prefix(path, "./"); length -= 2)
        path += 2;
    return arena_printf(arena, "%s%s%.*s", *path == '/' ? "" : folder, *path == '/' ? "" : "/",
                        (int)length, path);
}

Words compile_take_searched(GString *output, const char *folder, Arena *arena) {
    Words folders = {0};
    g_auto(GStrv) lines = g_strsplit(output->str, "\n", -1);
    bool is_listing = false;
    g_string_truncate(output, 0);
    for (char **each = lines; *each; each++) {
        const char *line = *each, *quote = strchr(line, '"');
        if (g_str_has_prefix(line, "ignoring ") && quote && g_str_has_suffix(quote + 1, "\""))
            VEC_PUSH(arena, folders, joined(folder, quote + 1, strlen(quote) - 2, arena));
        else if (g_str_has_suffix(line, " search starts here:") ||
                 g_str_equal(line, "End of search list."))
            is_listing = *line == '#';
        else if (is_listing && *line == ' ')
            VEC_PUSH(arena, folders, joined(folder, line + 1, strlen(line) - 1, arena));
        else if (!strstr(line, "-cc1 version ") && !strstr(line, "duplicates a system directory"))
            g_string_append_printf(output, "%s\n", line);
    }
    // -include looks here first.
    if (folders.count)
        VEC_PUSH(arena, folders, folder);
    return folders;
}

Words compile_read_rule(const char *rule, const char *folder, Arena *arena) {
    Words files = {0};
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = strstr(rule, ": "); at && *at && *at != '\n';) {
        at++;
        bool is_escape =
            (*at == '\\' && (at[1] == ' ' || at[1] == '#')) || (*at == '$' && at[1] == '$');
        if (is_escape || (!strchr(" \n", *at) && !g_str_has_prefix(at, "\\\n"))) {
            g_string_append_c(name, *(at += is_escape));
        } else if (name->len) {
            VEC_PUSH(arena, files, joined(folder, name->str, name->len, arena));
            g_string_truncate(name, 0);
        }
        if (g_str_has_prefix(at, "\\\n") && at[2])
            at += 2;
    }
    return files;
}
