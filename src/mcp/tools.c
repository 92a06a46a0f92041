// The tools. One table gives their schemas and checks their arguments. Answers are the commands'
// text, which costs a model fewer tokens than JSON, in pages of whole lines.
#include "mcp/mcp.h"

#include "assay/inspect.h"
#include "assay/listing.h"
#include "assay/scan.h"
#include "assay/verify.h"

#include <errno.h>

enum { PAGE_LINES = 400, PAGE_BYTES = 24000, KEPT_ANSWERS = 64, MOST_OWN = 3 };

static char *survey(Workspace *workspace, json_t *arguments, AssayError *error) {
    (void)arguments;
    g_autofree char *report = NULL;
    size_t size;
    FILE *out = open_memstream(&report, &size);
    if (!out) {
        mcp_fail(error, "%s", g_strerror(errno));
        return NULL;
    }
    AssayInspectOptions options = {.jobs = workspace->options->open.jobs};
    AssayStatus status =
        assay_inspect((const char *[]){workspace->path, NULL}, &options, out, error);
    fclose(out);
    return status == ASSAY_ERROR ? NULL
                                 : g_strdup_printf("%s\nEdits are saved in %s\n%s", report,
                                                   workspace->notes, workspace->problems->str);
}

static char *list(AssayLister *lister, Workspace *workspace, json_t *arguments, AssayError *error) {
    const char *function = mcp_text(arguments, "function");
    AssayListOptions options = {.selection = {&function, function != NULL},
                                .target = mcp_text(arguments, "to")};
    char *text;
    return lister(workspace->file, &options, &text, error) == ASSAY_ERROR ? NULL : text;
}

static char *list_functions(Workspace *workspace, json_t *arguments, AssayError *error) {
    return list(assay_list_functions, workspace, arguments, error);
}

static char *disassemble(Workspace *workspace, json_t *arguments, AssayError *error) {
    return list(assay_list_instructions, workspace, arguments, error);
}

static char *xrefs(Workspace *workspace, json_t *arguments, AssayError *error) {
    // The listing knows symbols, but not the names that only the C gives to data.
    const AssayDecompilation *result = workspace->whole ? workspace->whole : workspace->part;
    const char *name = mcp_text(arguments, "to");
    char *text = list(assay_list_xrefs, workspace, arguments, error);
    uint64_t address;
    if (text || !name || !result || !assay_excerpt_find_data(result, name, &address))
        return text;
    json_auto_t *again = json_copy(arguments);
    json_object_set_new(again, "to", json_sprintf("0x%" G_GINT64_MODIFIER "x", address));
    return list(assay_list_xrefs, workspace, again, error);
}

static char *strings(Workspace *workspace, json_t *arguments, AssayError *error) {
    return list(assay_list_strings, workspace, arguments, error);
}

static char *decompile(Workspace *workspace, json_t *arguments, AssayError *error) {
    Excerpt excerpt;
    if (!workspace_decompile(workspace, mcp_text(arguments, "function"), &excerpt, error))
        return NULL;
    AssayDecompiledFunction function = assay_decompilation_function(excerpt.result, excerpt.index);
    if (function.failure) {
        mcp_fail(error, "%s was not decompiled: %s; try disassemble", function.name,
                 function.failure);
        return NULL;
    }
    return json_is_true(json_object_get(arguments, "declarations"))
               ? assay_excerpt_text(excerpt.result, excerpt.index)
               : g_strdup(function.c);
}

static char *verify(Workspace *workspace, json_t *arguments, AssayError *error) {
    const char *function = mcp_text(arguments, "function");
    AssayVerifyOptions options = {.selection = {&function, 1},
                                  .candidate_text = mcp_text(arguments, "candidate")};
    AssayVerification *result;
    if (assay_verify(workspace->file, &options, &result, error) == ASSAY_ERROR)
        return NULL;
    char *text = assay_verification_text(result, ASSAY_TEXT);
    assay_verification_free(result);
    return text;
}

static char *scan(Workspace *workspace, json_t *arguments, AssayError *error) {
    AssayScanOptions options = {.mode = "binary",
                                .profile = mcp_text(arguments, "profile"),
                                .open = workspace->options->open,
                                .jobs = workspace->options->open.jobs};
    AssayScan *found;
    if (assay_scan((const char *[]){workspace->path, NULL}, &options, &found, error) == ASSAY_ERROR)
        return NULL;
    g_autofree char *text = assay_scan_text(found, ASSAY_TEXT, false);
    g_autofree char *remarks = assay_scan_remarks(found, false);
    assay_scan_free(found);
    return g_strconcat(text, remarks, NULL);
}

typedef enum { TEXT, COUNT, FLAG, MAP } Kind;

static const struct {
    const char *schema, *words;
} kinds[] = {
    [TEXT] = {"{\"type\":\"string\"}", "a string"},
    [COUNT] = {"{\"type\":\"integer\",\"minimum\":0}", "a whole number from 0 up"},
    [FLAG] = {"{\"type\":\"boolean\"}", "true or false"},
    [MAP] = {"{\"type\":\"object\",\"additionalProperties\":{\"type\":\"string\"}}",
             "an object with at least one entry"},
};

typedef struct {
    const char *name;
    Kind kind;
    bool is_required;
    const char *description;
} Parameter;

// A table's first line is its heading, which every page repeats.
typedef enum { READS, READS_TABLE, EDITS } Effect;

typedef struct {
    const char *name;
    ToolRun *run;
    Effect effect;
    const char *description;
    Parameter own[MOST_OWN + 1];
} Tool;

#define FUNCTION "A function's name, or 0xADDRESS of any of its instructions"
#define SCOPE "The function whose parameters and variables are meant"

static const Tool tools[] = {
    {"survey",
     survey,
     READS,
     "What a file is and what it can do: format, hardening, sections, libraries and capabilities.",
     {{0}}},
    {"list_functions",
     list_functions,
     READS_TABLE,
     "The functions, with address, size, number of callers, name and traits.",
     {{0}}},
    {"decompile",
     decompile,
     READS,
     "One function as C that behaves as its machine code does.",
     {{"function", TEXT, true, FUNCTION},
      {"declarations", FLAG, false,
       "Add the types, data and prototypes that it uses, which makes a file that compiles"}}},
    {"disassemble",
     disassemble,
     READS,
     "One function's instructions, with the names and strings that they use.",
     {{"function", TEXT, true, FUNCTION}}},
    {"xrefs",
     xrefs,
     READS_TABLE,
     "What calls, reads, writes or points to something; or what a function refers to.",
     {{"to", TEXT, false, "Only references to this function, import, data or 0xADDRESS"},
      {"function", TEXT, false, "Only references that this function makes"}}},
    {"strings",
     strings,
     READS_TABLE,
     "The text in the file's data, and the functions that use it.",
     {{"function", TEXT, false, "Only the strings that this function uses"}}},
    {"rename",
     edit_names,
     EDITS,
     "Renames functions, data, parameters and variables. All are saved, or none.",
     {{"names", MAP, true, "From each present name or 0xADDRESS to its new name"},
      {"function", TEXT, false, SCOPE}}},
    {"set_type",
     edit_types,
     EDITS,
     "Gives C types to functions, data, parameters and variables. A type that would change "
     "behaviour is refused. All are saved, or none.",
     {{"declarations", MAP, true,
       "From each present name or 0xADDRESS to a declaration, which also renames: "
       "{\"a1\": \"const char *path\", \"fn_1040\": \"int count(char *text)\"}"},
      {"function", TEXT, false, SCOPE}}},
    {"comment",
     edit_comment,
     EDITS,
     "Adds a comment to the C, and saves it.",
     {{"at", TEXT, true, "A function's name, or 0xADDRESS of an instruction or of data"},
      {"text", TEXT, true, "The comment"}}},
    {"verify",
     verify,
     READS,
     "Runs C and the machine code on the same inputs in an emulator, and gives a counterexample "
     "if they differ.",
     {{"function", TEXT, true, FUNCTION},
      {"candidate", TEXT, false,
       "A C file that defines the function and declares what it uses; by default, Assay's C"}}},
    {"scan",
     scan,
     READS,
     "Finds bugs in the whole file, such as overflows and uses after free. It may take minutes.",
     {{"profile", TEXT, false, "How far to look: fast, standard (the default) or deep"}}},
    {0},
};

typedef struct {
    Parameter at[MOST_OWN + 3];
    size_t count;
} Parameters;

static Parameters parameters_of(const Server *server, const Tool *tool) {
    Parameters all = {0};
    if (!server->options->path)
        all.at[all.count++] =
            (Parameter){"file", TEXT, true, "The path of an executable, library or object"};
    for (const Parameter *own = tool->own; own->name; own++)
        all.at[all.count++] = *own;
    if (tool->effect == READS_TABLE)
        all.at[all.count++] =
            (Parameter){"filter", TEXT, false, "Only rows that hold this text, in any case"};
    if (tool->effect != EDITS)
        all.at[all.count++] =
            (Parameter){"offset", COUNT, false, "Lines to skip, to get a further page"};
    return all;
}

static json_t *describe(const Server *server, const Tool *tool) {
    json_t *properties = json_object(), *required = json_array();
    Parameters all = parameters_of(server, tool);
    for (const Parameter *each = all.at; each < all.at + all.count; each++) {
        json_t *schema = json_loads(kinds[each->kind].schema, 0, NULL);
        json_object_set_new(schema, "description", json_string(each->description));
        json_object_set_new(properties, each->name, schema);
        if (each->is_required)
            json_array_append_new(required, json_string(each->name));
    }
    return json_pack("{s:s,s:s,s:{s:s,s:o,s:o,s:b},s:{s:b,s:b,s:b}}", "name", tool->name,
                     "description", tool->description, "inputSchema", "type", "object",
                     "properties", properties, "required", required, "additionalProperties", false,
                     "annotations", "readOnlyHint", tool->effect != EDITS, "destructiveHint", false,
                     "openWorldHint", false);
}

json_t *tools_describe(const Server *server) {
    json_t *described = json_array();
    for (const Tool *tool = tools; tool->name; tool++)
        json_array_append_new(described, describe(server, tool));
    return described;
}

static bool is_of_kind(const json_t *value, Kind kind) {
    switch (kind) {
    case TEXT: return json_is_string(value);
    case COUNT: return json_is_integer(value) && json_integer_value(value) >= 0;
    case FLAG: return json_is_boolean(value);
    case MAP: return json_object_size(value) > 0;
    }
    return false;
}

// Models often send null for what they mean to leave out.
static bool check_arguments(const Server *server, const Tool *tool, json_t *arguments,
                            AssayError *error) {
    Parameters all = parameters_of(server, tool);
    json_auto_t *unknown = json_copy(arguments);
    for (const Parameter *each = all.at; each < all.at + all.count; each++) {
        const json_t *value = json_object_get(arguments, each->name);
        if ((each->is_required || (value && !json_is_null(value))) &&
            !is_of_kind(value, each->kind))
            return mcp_fail(error, "%s needs `%s` as %s", tool->name, each->name,
                            kinds[each->kind].words);
        json_object_del(unknown, each->name);
    }
    return !json_object_size(unknown) || mcp_fail(error, "%s takes no `%s`", tool->name,
                                                  json_object_iter_key(json_object_iter(unknown)));
}

static size_t line_length(const char *text) {
    const char *end = strchrnul(text, '\n');
    return end - text + (*end != 0);
}

static char *page_of(const char *text, const Tool *tool, const json_t *arguments) {
    const char *filter = mcp_text(arguments, "filter");
    size_t offset = json_integer_value(json_object_get(arguments, "offset")), total = 0, shown = 0;
    size_t heading = tool->effect == READS_TABLE ? line_length(text) : 0;
    GString *page = g_string_new_len(text, (gssize)heading);
    g_autoptr(GString) line = g_string_new(NULL);
    for (text += heading; *text; text += line->len) {
        g_string_append_len(g_string_truncate(line, 0), text, (gssize)line_length(text));
        if (filter && !strcasestr(line->str, filter))
            continue;
        bool fits = shown < PAGE_LINES && (!shown || page->len + line->len <= PAGE_BYTES);
        if (total++ == offset + shown && fits) {
            g_string_append(page, line->str);
            shown++;
        }
    }
    if (offset + shown < total)
        g_string_append_printf(page, "[Lines %zu to %zu of %zu. For more, give offset %zu.]\n",
                               offset + 1, offset + shown, total, offset + shown);
    else if (!shown)
        g_string_append_printf(page, total ? "[There are only %zu lines.]\n" : "[None.]\n", total);
    return g_string_free(page, false);
}

static char *run(Server *server, const Tool *tool, json_t *arguments, AssayError *error) {
    if (!check_arguments(server, tool, arguments, error))
        return NULL;
    const char *path = server->options->path ? server->options->path : mcp_text(arguments, "file");
    Workspace *workspace = workspace_get(server, path, error);
    if (!workspace || tool->effect == EDITS)
        return workspace ? tool->run(workspace, arguments, error) : NULL;
    json_auto_t *call = json_pack("{s:s}", "tool", tool->name);
    for (const Parameter *own = tool->own; own->name; own++)
        json_object_set(call, own->name, json_object_get(arguments, own->name));
    g_autofree char *key = json_dumps(call, JSON_COMPACT);
    char *text = g_hash_table_lookup(workspace->answers, key);
    if (!text && (text = tool->run(workspace, arguments, error))) {
        if (g_hash_table_size(workspace->answers) == KEPT_ANSWERS)
            g_hash_table_remove_all(workspace->answers);
        g_hash_table_insert(workspace->answers, g_steal_pointer(&key), text);
    }
    return text ? page_of(text, tool, arguments) : NULL;
}

json_t *tools_call(Server *server, const char *name, json_t *arguments) {
    const Tool *tool = tools;
    while (tool->name && g_strcmp0(tool->name, name) != 0)
        tool++;
    if (!tool->name)
        return NULL;
    AssayError error;
    g_autofree char *text = run(server, tool, arguments, &error);
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : assay_printable(error.message);
    return json_pack("{s:[{s:s,s:s}],s:b}", "content", "type", "text", "text", valid, "isError",
                     !text);
}
