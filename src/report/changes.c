#include "report/changes.h"

#include "base/text.h"
#include "report/comments.h"

#include <stdlib.h>

struct Changes {
    GHashTable *paths; // resolved, of files and folders
    GHashTable *tails; // of listed paths that are not here: deleted, or seen from another folder
    char *tree;        // git's work tree, with a slash; or NULL
};

Changes *changes_new(void) {
    Changes *changes = g_new0(Changes, 1);
    changes->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    changes->tails = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return changes;
}

void changes_free(Changes *changes) {
    if (!changes)
        return;
    g_hash_table_unref(changes->paths);
    g_hash_table_unref(changes->tails);
    g_free(changes->tree);
    g_free(changes);
}

char *path_resolved(const char *path) {
    g_autofree char *here = realpath(".", NULL), *whole = g_canonicalize_filename(path, here);
    g_autofree char *folder = g_path_get_dirname(whole), *real = realpath(folder, NULL);
    return real ? g_build_filename(real, strrchr(whole, '/'), NULL) : g_steal_pointer(&whole);
}

static bool exists(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

// As in `M\tsrc/a.c`, or `a.c b.c`, either of which would match nothing and pass the gate.
static bool has_several_words(const char *line) {
    g_auto(GStrv) words = g_strsplit_set(line, " \t,;\"'[]", -1);
    unsigned sources = 0;
    for (char **word = words; *word && !g_str_equal(*word, line); word++) {
        if (g_file_test(*word, G_FILE_TEST_IS_REGULAR))
            return true;
        sources += comments_are_read(*word);
    }
    return sources > 1 || strpbrk(line, "\t\033");
}

static bool add_listed(Changes *changes, char *line) {
    size_t length = strlen(g_strstrip(line));
    bool is_quoted =
        length > 2 && *line == '"' && line[length - 1] == '"' && line[length - 2] != '\\';
    g_autofree char *inside = is_quoted ? g_strndup(line + 1, length - 2) : NULL;
    g_autofree char *path = is_quoted ? g_strcompress(inside) : g_strdup(line);
    if (!*path || (*path == '#' && !exists(path)))
        return true;
    if (!exists(path) && !exists(g_strdelimit(path, "\\", '/'))) {
        if (has_several_words(path))
            return false;
        g_hash_table_add(changes->tails, g_canonicalize_filename(path, "/"));
    }
    g_hash_table_add(changes->paths, path_resolved(path));
    return true;
}

bool changes_add_list(Changes *changes, const char *path, GError **error) {
    if (comments_are_read(path))
        return error_set(error, "%s: is source; --changed-files takes a list of paths, one a line",
                         path);
    g_autofree char *text =
        text_read(g_str_equal(path, "-") ? "/dev/stdin" : path, TEXT_LARGEST, error);
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1) : NULL;
    for (unsigned i = 0; lines && lines[i]; i++)
        if (!add_listed(changes, lines[i]))
            return error_set(error,
                             "%s:%u: has more than a path; list one a line, as `git diff "
                             "--name-only` does",
                             path, i + 1);
    return lines;
}

// What it printed, or NULL. A repository's own settings may not start a monitor.
static char *git(const char *folder, const char *const *words, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-c", "core.fsmonitor=false", NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *out = NULL, *said = NULL;
    int status = 0;
    if (!g_spawn_sync(folder, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &said, &status,
                      NULL))
        error_set(error, "--since needs git; install it, or give --changed-files");
    else if (status)
        error_set(error,
                  "--since: git says \"%.*s\"; give a revision that this clone has, with "
                  "its history",
                  (int)strcspn(said, "\n"), said);
    else
        return g_steal_pointer(&out);
    return NULL;
}

// Git puts a path with unusual characters in quotes, with C's escapes.
static bool add_from_git(Changes *changes, const char *const *words, GError **error) {
    g_autofree char *out = git(changes->tree, words, error);
    g_auto(GStrv) lines = out ? g_strsplit(out, "\n", -1) : NULL;
    for (char **line = lines; line && *line && **line; line++) {
        bool is_quoted = **line == '"';
        if (is_quoted)
            *strrchr(*line, '"') = 0;
        g_autofree char *path = g_strcompress(*line + is_quoted);
        g_hash_table_add(changes->paths, g_canonicalize_filename(path, changes->tree));
    }
    return out;
}

bool changes_add_since(Changes *changes, const char *revision, GError **error) {
    g_autofree char *tree =
        git(NULL, (const char *[]){"rev-parse", "--show-toplevel", NULL}, error);
    if (!tree)
        return false;
    changes->tree = g_build_filename(g_strchomp(tree), "/", NULL);
    return add_from_git(changes,
                        (const char *[]){"diff", "--name-only", "--no-renames", "--merge-base",
                                         "--end-of-options", revision, "--", NULL},
                        error) &&
           add_from_git(changes,
                        (const char *[]){"ls-files", "--others", "--exclude-standard", NULL},
                        error);
}

bool changes_hold(const Changes *changes, const char *path) {
    g_autofree char *whole = path_resolved(path);
    if (changes->tree && !g_str_has_prefix(whole, changes->tree))
        return true;
    for (const char *tail = whole; tail; tail = strchr(tail + 1, '/'))
        if (g_hash_table_contains(changes->tails, tail))
            return true;
    // A submodule is listed as its folder.
    for (char *slash; !g_hash_table_contains(changes->paths, whole); *slash = 0)
        if (!(slash = strrchr(whole, '/')))
            return false;
    return true;
}

static gboolean is_header(gpointer path, gpointer value G_GNUC_UNUSED,
                          gpointer context G_GNUC_UNUSED) {
    return path_is_included(path);
}

bool changes_hold_header(const Changes *changes) {
    return g_hash_table_find(changes->paths, is_header, NULL);
}
