// Keeps files open between calls, and opens them again when they or their hints change on disk.
#include "mcp/mcp.h"

#include "assay/listing.h"
#include "assay/notes.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { MOST_WORKSPACES = 4, DIGEST_DIGITS = 16 };
// Up to this much code is analysed whole as the file is opened, at about a second a megabyte.
enum { SMALL_CODE_BYTES = 4 << 20 };

static void stamp_file(GString *stamp, const char *path) {
    struct stat status = {0};
    if (stat(path, &status) == 0)
        g_string_append_printf(stamp, "%ju %jd %jd.%ld", (uintmax_t)status.st_ino,
                               (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                               status.st_ctim.tv_nsec);
    g_string_append_c(stamp, '\n');
}

char *workspace_stamp(const Workspace *workspace) {
    GString *stamp = g_string_new(NULL);
    stamp_file(stamp, workspace->path);
    stamp_file(stamp, workspace->notes);
    for (const char *const *path = workspace->options->headers; path && *path; path++)
        stamp_file(stamp, *path);
    for (const char *const *path = workspace->options->notes; path && *path; path++)
        stamp_file(stamp, *path);
    return g_string_free(stamp, false);
}

// Notes hold addresses, so they belong to a file's bytes and not to its path. Nor may a model
// choose where the server writes.
static char *find_notes(const AssayMcpOptions *options, const char *path, AssayError *error) {
    if (options->notes && *options->notes)
        return g_strdup(options->notes[g_strv_length((char **)options->notes) - 1]);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) bytes = g_mapped_file_new(path, false, &cause);
    if (!bytes) {
        mcp_fail(error, "%s", cause->message);
        return NULL;
    }
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)g_mapped_file_get_contents(bytes),
                      (gssize)g_mapped_file_get_length(bytes));
    // Another slice or base has other addresses.
    g_autofree char *view = g_strdup_printf(
        "%s %" PRIx64, options->open.arch ? options->open.arch : "", options->open.base);
    if (options->open.arch || options->open.has_base)
        g_checksum_update(sum, (const guchar *)view, -1);
    return g_strdup_printf("%s/assay/notes/%.*s.notes", g_get_user_data_dir(), DIGEST_DIGITS,
                           g_checksum_get_string(sum));
}

void workspace_take_problems(Workspace *workspace) {
    for (char *line; (line = assay_take_hint_problem(workspace->file)); free(line))
        g_string_append_printf(workspace->problems, "%s\n", line);
}

static bool add_hints(Workspace *workspace, AssayError *error) {
    for (const char *const *path = workspace->options->headers; path && *path; path++)
        if (assay_add_types(workspace->file, *path, error))
            return false;
    for (const char *const *path = workspace->options->notes; path && *path && path[1]; path++)
        if (assay_add_notes(workspace->file, *path, error))
            return false;
    return !g_file_test(workspace->notes, G_FILE_TEST_EXISTS) ||
           !assay_add_notes(workspace->file, workspace->notes, error);
}

static bool decompile(Workspace *workspace, AssaySelection selection, AssayDecompilation **result,
                      AssayError *error) {
    AssayDecompileOptions options = {
        .selection = selection, .dump = ASSAY_DUMP_NOTES, .is_editable = true};
    return assay_decompile(workspace->file, &options, result, error) != ASSAY_ERROR;
}

// A file whose code is not read has none, and the first `decompile` says why.
void workspace_decompile_whole(Workspace *workspace) {
    AssayError error;
    if (assay_file_code_bytes(workspace->file) <= SMALL_CODE_BYTES)
        decompile(workspace, (AssaySelection){0}, &workspace->whole, &error);
}

// The first listing of strings gathers them and all references, which later ones reuse.
static void gather_listings(Workspace *workspace) {
    g_autofree char *text = NULL;
    AssayError error;
    assay_list_strings(workspace->file, &(AssayListOptions){0}, &text, &error);
}

static Workspace *workspace_open(const AssayMcpOptions *options, const char *path,
                                 AssayError *error) {
    g_autoptr(Workspace) workspace = g_new(Workspace, 1);
    *workspace =
        (Workspace){.options = options,
                    .path = g_strdup(path),
                    .problems = g_string_new(NULL),
                    .answers = g_hash_table_new_full(g_str_hash, g_str_equal, free, g_free)};
    if (assay_open_as(path, &options->open, &workspace->file, error) ||
        !(workspace->notes = find_notes(options, path, error)))
        return NULL;
    workspace->stamp = workspace_stamp(workspace);
    if (!add_hints(workspace, error))
        return NULL;
    for (size_t i = 0; assay_file_problem(workspace->file, i); i++) {
        g_autofree char *line = assay_printable(assay_file_problem(workspace->file, i));
        g_string_append_printf(workspace->problems, "%s\n", line);
    }
    workspace_decompile_whole(workspace);
    if (workspace->whole)
        gather_listings(workspace);
    workspace_take_problems(workspace);
    return g_steal_pointer(&workspace);
}

void workspace_free(Workspace *workspace) {
    if (!workspace)
        return;
    assay_decompilation_free(workspace->whole);
    assay_decompilation_free(workspace->part);
    assay_close(workspace->file);
    g_hash_table_destroy(workspace->answers);
    g_string_free(workspace->problems, true);
    g_free(workspace->path);
    g_free(workspace->notes);
    g_free(workspace->stamp);
    g_free(workspace);
}

static int compare_path(const void *workspace, const void *path) {
    return strcmp(((const Workspace *)workspace)->path, path);
}

Workspace *workspace_get(Server *server, const char *path, AssayError *error) {
    // Opening a pipe would stop the server, and it could not be opened again.
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        mcp_fail(error, "%s: is not a regular file", path);
        return NULL;
    }
    GList *link = g_queue_find_custom(&server->workspaces, path, compare_path);
    Workspace *workspace = link ? link->data : NULL;
    if (workspace) {
        g_autofree char *stamp = workspace_stamp(workspace);
        g_queue_delete_link(&server->workspaces, link);
        if (!g_str_equal(stamp, workspace->stamp))
            g_clear_pointer(&workspace, workspace_free);
    }
    workspace = workspace ? workspace : workspace_open(server->options, path, error);
    if (workspace)
        g_queue_push_head(&server->workspaces, workspace);
    if (server->workspaces.length > MOST_WORKSPACES)
        workspace_free(g_queue_pop_tail(&server->workspaces));
    return workspace;
}

bool workspace_find_function(Workspace *workspace, const char *name, uint64_t *address,
                             AssayError *error) {
    g_autofree char *text = NULL;
    AssayListOptions options = {.format = ASSAY_JSONL, .selection = {&name, 1}};
    if (assay_list_functions(workspace->file, &options, &text, error) == ASSAY_ERROR)
        return false;
    json_auto_t *row = json_loads(text, 0, NULL);
    *address = g_ascii_strtoull(mcp_text(row, "address"), NULL, 16);
    return true;
}

static bool find_excerpt(AssayDecompilation *result, uint64_t address, Excerpt *excerpt) {
    excerpt->result = result;
    return result && assay_excerpt_find(result, address, &excerpt->index);
}

bool workspace_decompile(Workspace *workspace, const char *function, Excerpt *excerpt,
                         AssayError *error) {
    uint64_t address;
    if (!workspace_find_function(workspace, function, &address, error))
        return false;
    bool is_found = find_excerpt(workspace->whole, address, excerpt) ||
                    find_excerpt(workspace->part, address, excerpt);
    if (!is_found) {
        g_clear_pointer(&workspace->part, assay_decompilation_free);
        is_found = decompile(workspace, (AssaySelection){&function, 1}, &workspace->part, error) &&
                   find_excerpt(workspace->part, address, excerpt);
    }
    workspace_take_problems(workspace);
    return is_found;
}
