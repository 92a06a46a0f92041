// The server's parts. protocol.c speaks JSON-RPC, tools.c has the table of tools, workspace.c keeps
// files open, and edits.c changes their notes. All use the library only through include/assay.
#pragma once

#include "assay/excerpt.h"
#include "assay/mcp.h"

#include <glib.h>
#include <jansson.h>

// A file that is open, with its hints and what has been worked out from them.
typedef struct {
    const AssayMcpOptions *options;
    char *path;
    char *notes; // where edits go
    char *stamp; // changes when the file or its hints do on disk
    AssayFile *file;
    GString *problems;         // damage, and hints that were not applied, one a line
    AssayDecompilation *whole; // NULL if the file is too large
    AssayDecompilation *part;  // of the last function that `whole` could not give
    GHashTable *answers;       // by call, so that further pages cost nothing
} Workspace;

typedef struct {
    const AssayMcpOptions *options;
    GQueue workspaces; // the last used is first
} Server;

// One function in a decompilation that the workspace owns.
typedef struct {
    const AssayDecompilation *result;
    size_t index;
} Excerpt;

// Fills `error`, and returns false.
bool mcp_fail(AssayError *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline const char *mcp_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

// workspace.c. What fails returns NULL or false.
// Opens the file, unless it is open and unchanged. The server owns it.
Workspace *workspace_get(Server *server, const char *path, AssayError *error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)
char *workspace_stamp(const Workspace *workspace);
bool workspace_find_function(Workspace *workspace, const char *name, uint64_t *address,
                             AssayError *error);
// Fills `whole`, which the caller has emptied, unless the file is too large for that.
void workspace_decompile_whole(Workspace *workspace);
// Adds what the file has to report to `problems`.
void workspace_take_problems(Workspace *workspace);
bool workspace_decompile(Workspace *workspace, const char *function, Excerpt *excerpt,
                         AssayError *error);

// Returns the answer's text, or NULL. The arguments have been checked against the tool's row.
typedef char *ToolRun(Workspace *workspace, json_t *arguments, AssayError *error);
ToolRun edit_names, edit_types, edit_comment;

// tools.c
json_t *tools_describe(const Server *server);
// A CallToolResult, or NULL if there is no such tool.
json_t *tools_call(Server *server, const char *name, json_t *arguments);
