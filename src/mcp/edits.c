// Turns a model's edits into notes. They are tried on the open file, and reach the notes file only
// if every one applies.
#include "assay/disk.h"
#include "mcp/mcp.h"

#include "assay/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    GString *lines;
    char *function; // as 0xADDRESS: one that the edit touches, or NULL
} Edit;

static void edit_clear(Edit *edit) {
    g_string_free(edit->lines, true);
    g_free(edit->function);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Edit, edit_clear)

static void touch(Edit *edit, uint64_t function) {
    if (!edit->function)
        edit->function = g_strdup_printf("0x%" PRIx64, function);
}

// How many lines the notes file has.
static size_t count_lines(const char *path) {
    g_autofree char *text = NULL;
    size_t count = 0;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &text, NULL, NULL))
        for (const char *at = text; *at; at++)
            count += *at == '\n' || !at[1] || (*at == '\r' && at[1] != '\n');
    return count;
}

// Fails with the first problem from `first` on that lies past the lines that are saved.
static bool applies(Workspace *workspace, const Edit *edit, size_t first, size_t saved_lines,
                    AssayError *error) {
    workspace_take_problems(workspace);
    g_autofree char *path = assay_printable(workspace->notes);
    g_auto(GStrv) lines = g_strsplit(edit->lines->str, "\n", -1);
    for (const char *at = workspace->problems->str + first; *at; at = strchr(at, '\n') + 1) {
        char *reason;
        size_t line = g_str_has_prefix(at, path) ? strtoul(at + strlen(path) + 1, &reason, 10) : 0;
        if (line > saved_lines)
            return mcp_fail(error, "nothing was changed, because of `%.200s`%.*s",
                            lines[MIN(line - saved_lines, g_strv_length(lines)) - 1],
                            (int)strcspn(reason, "\n"), reason);
    }
    return true;
}

// `*replaced` gets the whole decompilation, if that can't follow the edit.
static bool try_edit(Workspace *workspace, const Edit *edit, AssayDecompilation **replaced,
                     AssayError *error) {
    size_t first = workspace->problems->len, saved_lines = count_lines(workspace->notes);
    // The notes get the lines that they will have in the file, since a later one counts for more.
    g_autofree char *blank = g_strnfill(saved_lines, '\n');
    g_autofree char *text = g_strconcat(blank, edit->lines->str, NULL);
    if (assay_try_notes(workspace->file, workspace->notes, text, error) ||
        !applies(workspace, edit, first, saved_lines, error))
        return false;
    if (workspace->part && !assay_excerpt_follow_notes(workspace->part))
        g_clear_pointer(&workspace->part, assay_decompilation_free);
    if (workspace->whole && !assay_excerpt_follow_notes(workspace->whole)) {
        *replaced = g_steal_pointer(&workspace->whole);
        workspace_decompile_whole(workspace);
    }
    if (!applies(workspace, edit, first, saved_lines, error))
        return false;
    // Only printing shows whether a variable can have a name.
    Excerpt excerpt;
    return (!edit->function || workspace_decompile(workspace, edit->function, &excerpt, error)) &&
           applies(workspace, edit, first, saved_lines, error);
}

// The lock is on the folder, since the file is replaced. It keeps two servers from losing each
// other's edits.
static bool save(Workspace *workspace, const char *lines, AssayError *error) {
    g_autofree char *folder = g_path_get_dirname(workspace->notes);
    g_mkdir_with_parents(folder, 0700);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return mcp_fail(error, "%s: cannot be written: %s", workspace->notes, g_strerror(errno));
    flock(lock, LOCK_EX);
    g_autofree char *before = workspace_stamp(workspace);
    bool is_saved = assay_add_text(workspace->notes, lines, false, error) == ASSAY_OK;
    // After another's change the stamp stays old, so that the next call reads the notes again.
    if (g_str_equal(before, workspace->stamp)) {
        g_free(workspace->stamp);
        workspace->stamp = workspace_stamp(workspace);
    }
    close(lock);
    return is_saved;
}

static char *commit(Workspace *workspace, const Edit *edit, AssayError *error) {
    AssayDecompilation *replaced = NULL;
    size_t problems = workspace->problems->len;
    bool is_kept =
        try_edit(workspace, edit, &replaced, error) && save(workspace, edit->lines->str, error);
    assay_end_trial(workspace->file, is_kept);
    if (is_kept) {
        assay_decompilation_free(replaced);
        g_hash_table_remove_all(workspace->answers);
        return g_strdup_printf("Saved in %s:\n%s", workspace->notes, edit->lines->str);
    }
    g_string_truncate(workspace->problems, problems);
    g_clear_pointer(&workspace->part, assay_decompilation_free);
    if (replaced) {
        assay_decompilation_free(workspace->whole);
        workspace->whole = replaced;
    }
    if (workspace->whole && !assay_excerpt_follow_notes(workspace->whole)) {
        g_clear_pointer(&workspace->whole, assay_decompilation_free);
        workspace_decompile_whole(workspace);
    }
    return NULL;
}

// The notes of a function's variables read `ADDRESS KIND [PLACE] NAME  # TYPE`.
static bool address_variable(Edit *edit, Excerpt scope, const char *name) {
    const char *notes = scope.result ? assay_excerpt_dump(scope.result, scope.index) : NULL;
    g_autofree char *ending = g_strdup_printf(" %s  # ", name);
    const char *end = notes && !strpbrk(name, " \n") ? strstr(notes, ending) : NULL, *start = end;
    if (!end)
        return false;
    while (start > notes && start[-1] != '\n')
        start--;
    g_string_append_len(edit->lines, start, end - start);
    return true;
}

static bool read_address(const char *text, uint64_t *address) {
    return g_str_has_prefix(text, "0x") &&
           g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, address, NULL);
}

// Starts a note on whatever has this name: a variable of `scope`, a function, or data.
static bool address_note(Workspace *workspace, Edit *edit, Excerpt scope, const char *name,
                         AssayError *error) {
    uint64_t address;
    if (address_variable(edit, scope, name))
        return true;
    if (workspace_find_function(workspace, name, &address, error)) {
        touch(edit, address);
        g_string_append_printf(edit->lines, "0x%" PRIx64 " function", address);
        return true;
    }
    const AssayDecompilation *result = scope.result       ? scope.result
                                       : workspace->whole ? workspace->whole
                                                          : workspace->part;
    if (!read_address(name, &address) &&
        !(result && assay_excerpt_find_data(result, name, &address)))
        return mcp_fail(error,
                        "nothing was changed, since nothing that notes can address is named '%s'; "
                        "for a variable, give its `function`",
                        name);
    g_string_append_printf(edit->lines, "0x%" PRIx64 " data", address);
    return true;
}

// `pattern` keeps each value to one note, with no remark.
static char *edit_each(Workspace *workspace, const char *function, json_t *changes,
                       const char *pattern, const char *kind, AssayError *error) {
    g_auto(Edit) edit = {.lines = g_string_new(NULL)};
    Excerpt scope = {0};
    if (function && !workspace_decompile(workspace, function, &scope, error))
        return NULL;
    if (function)
        touch(&edit, assay_decompilation_function(scope.result, scope.index).address);
    const char *name;
    json_t *value;
    json_object_foreach (changes, name, value) {
        const char *text = json_string_value(value);
        if (!text || !g_regex_match_simple(pattern, text, G_REGEX_DOLLAR_ENDONLY, 0)) {
            mcp_fail(error, "nothing was changed, since the value for '%s' is not %s", name, kind);
            return NULL;
        }
        if (!address_note(workspace, &edit, scope, name, error))
            return NULL;
        g_string_append_printf(edit.lines, " %s\n", text);
    }
    return commit(workspace, &edit, error);
}

char *edit_names(Workspace *workspace, json_t *arguments, AssayError *error) {
    return edit_each(workspace, mcp_text(arguments, "function"),
                     json_object_get(arguments, "names"), "^[A-Za-z_][A-Za-z0-9_]*$", "a C name",
                     error);
}

char *edit_types(Workspace *workspace, json_t *arguments, AssayError *error) {
    return edit_each(workspace, mcp_text(arguments, "function"),
                     json_object_get(arguments, "declarations"), "^ *[A-Za-z_][^\\x00-\\x1f#/]*$",
                     "a C declaration on one line", error);
}

char *edit_comment(Workspace *workspace, json_t *arguments, AssayError *error) {
    g_auto(Edit) edit = {.lines = g_string_new(NULL)};
    const char *place = mcp_text(arguments, "at");
    uint64_t address;
    if (!read_address(place, &address) &&
        !workspace_find_function(workspace, place, &address, error))
        return NULL;
    g_auto(GStrv) lines = g_strsplit_set(mcp_text(arguments, "text"), "\r\n", -1);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line))
            g_string_append_printf(edit.lines, "0x%" PRIx64 " comment %s\n", address, *line);
    if (!edit.lines->len) {
        mcp_fail(error, "the comment is empty");
        return NULL;
    }
    return commit(workspace, &edit, error);
}
