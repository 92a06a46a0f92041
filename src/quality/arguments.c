// Turns a unit's command, which may be gcc's, into arguments for libclang. Only flags that change
// what the text means are kept, since libclang refuses many of the others.
#include "quality/parse.h"

#include <fnmatch.h>

// The word after each of these is its value.
static const char *const pairs[] = {"-D",           "-U",         "-I",       "-isystem",
                                    "-iquote",      "-idirafter", "-include", "-imacros",
                                    "-isysroot",    "--sysroot",  "-target",  "-x",
                                    "-iwithprefix", "-iprefix",   "-F",       NULL};

static const char *const meaningful[] = {"-[DUIF]?*",
                                         "-x?*",
                                         "-isystem?*",
                                         "-iquote?*",
                                         "-idirafter?*",
                                         "-include?*",
                                         "--sysroot=*",
                                         "--target=*",
                                         "--gcc-toolchain=*",
                                         "-std*=*",
                                         "--std=*",
                                         "-ansi",
                                         "-nostdinc*",
                                         "-undef",
                                         "-pthread",
                                         "-m16",
                                         "-m32",
                                         "-m64",
                                         "-f*signed-char",
                                         "-fshort-*",
                                         "-f*exceptions",
                                         "-f*rtti",
                                         "-fms-extensions",
                                         "-fms-compatibility",
                                         "-fdeclspec",
                                         "-ffreestanding",
                                         "-fno-builtin",
                                         "-fblocks",
                                         "-fgnu89-inline",
                                         "-f*char8_t",
                                         "-fno-access-control",
                                         "-fno-operator-names",
                                         "-fsized-deallocation",
                                         "-ftemplate-depth*",
                                         "-fconstexpr-depth=*",
                                         "-fbracket-depth=*",
                                         NULL};

// These define macros too, but may name a processor that libclang does not know.
static const char *const risky[] = {"-m[a-z]*", NULL};

static const char *const tools[] = {"-gcc", "-g++", "-clang", NULL};

// gcc's names for standards that clang 14 knows only as drafts.
static const char *const drafts[][2] = {
    {"++23", "++2b"}, {"++26", "++2b"}, {"++2c", "++2b"}, {"c23", "c2x"}, {"gnu23", "gnu2x"}};

static bool matches(const char *const *patterns, const char *word) {
    while (*patterns && fnmatch(*patterns, word, 0) != 0)
        patterns++;
    return *patterns;
}

static const char *as_clang_spells(const char *word, Arena *arena) {
    for (size_t i = 0; strstr(word, "-std=") && i < G_N_ELEMENTS(drafts); i++)
        if (g_str_has_suffix(word, drafts[i][0]))
            return arena_printf(arena, "%.*s%s", (int)(strlen(word) - strlen(drafts[i][0])), word,
                                drafts[i][1]);
    return word;
}

// What the compiler's name says: aarch64-linux-gnu-g++-12 has a target, and reads even a.c as C++.
static void add_defaults(Words *words, const char *compiler, const char *file, Arena *arena) {
    g_autofree char *name = g_path_get_basename(compiler);
    const char *tool = NULL;
    for (const char *const *each = tools; !tool && *each; each++)
        tool = strstr(name, *each);
    if (tool && strchr(name, '-') < tool)
        VEC_PUSH(arena, *words, arena_printf(arena, "--target=%.*s", (int)(tool - name), name));
    if (strstr(name, "++") || !g_str_has_suffix(file, ".c"))
        words_add(arena, words, LIST("-x", "c++", "-std=gnu++17"));
    VEC_PUSH(arena, *words, "-Wno-everything");
}

Words arguments_for(const SourceFile *source, bool is_second_try, Arena *arena) {
    const char *level;
    Words given = compile_safe_flags(source, &level, arena), words = {0};
    bool has_risk = false;
    add_defaults(&words, given.count ? given.at[0] : "cc", source->file, arena);
    for (uint32_t i = 1; i < given.count; i++) {
        const char *word = given.at[i];
        if (i + 1 < given.count && g_str_equal(word, "-include"))
            // Given plainly, this would make clang look for gcc's precompiled header.
            words_add(arena, &words, LIST("-Xclang", word, "-Xclang", given.at[++i]));
        else if (i + 1 < given.count && g_strv_contains(pairs, word))
            words_add(arena, &words, LIST(word, given.at[++i]));
        else if (matches(meaningful, word) || (!is_second_try && matches(risky, word)))
            VEC_PUSH(arena, words, as_clang_spells(word, arena));
        has_risk |= matches(risky, word);
    }
    return is_second_try && !has_risk ? (Words){0} : words;
}

static bool hides_a_header(const char *folder) {
    static const char *const compilers[] = {"float.h",  "stdarg.h", "stdatomic.h", "stdbool.h",
                                            "stddef.h", "sys",      "version",     NULL};
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename("/usr/include", name, NULL);
        if (g_strv_contains(compilers, name) || g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return true;
    }
    return false;
}

// They come with -idirafter, which would make them a library's. But with -I, a header such as
// getopt.h would hide the system's, so a folder that has one is ours only for `#include "..."`.
void arguments_claim_folders(Quality *quality) {
    Arena *arena = &quality->arena;
    g_autoptr(GHashTable) hides = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (unit, quality->units) {
        Words given = unit->source.command, words = {0}, folders = {0};
        for (uint32_t i = 0; i < given.count; i++)
            if (i + 1 < given.count && g_str_equal(given.at[i], "-idirafter"))
                VEC_PUSH(arena, folders, given.at[++i]);
            else
                VEC_PUSH(arena, words, given.at[i]);
        VEC_EACH (folder, folders) {
            g_autofree char *path = g_canonicalize_filename(*folder, unit->source.folder);
            if (!g_hash_table_contains(hides, path))
                g_hash_table_insert(hides, arena_printf(arena, "%s", path),
                                    GINT_TO_POINTER(hides_a_header(path)));
            words_add(arena, &words,
                      g_hash_table_lookup(hides, path)
                          ? LIST("-iquote", *folder, "-idirafter", *folder)
                          : LIST("-I", *folder));
        }
        unit->source.command = words;
    }
}

bool arguments_mean_cpp(Words arguments) {
    VEC_EACH (word, arguments)
        if (g_str_equal(*word, "c++") || g_str_equal(*word, "-xc++"))
            return true;
    return false;
}
