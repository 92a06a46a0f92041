// The starts suite: the functions that Assay finds in a stripped file, and the names that
// signatures give them, beside the symbols of the unstripped twin.
#include "bench/job.h"
#include "bench/twin.h"

enum { SMALL_FUNCTION = 32 };

bool job_signatures(Job *job, const Tool *tool, Trial *trial, const char *const *archives,
                    json_t *owner) {
    Words arguments = {0}, inputs = {0};
    words_add(job->arena, &arguments, LIST("signatures"));
    for (; *archives; archives++) {
        const char *option = arena_printf(job->arena, "-print-file-name=%s", *archives);
        Step find = {.name = "find", .command = job_compiler(job, LIST(option)).at};
        if (!attempt(trial, &find, owner))
            return false;
        g_autofree char *path = g_strstrip(g_strdup(trial_text(trial, "find.out")));
        if (!trial_import(trial, *archives, path))
            return note_skip(owner, arena_printf(job->arena, "%s is not installed", *archives));
        words_add(job->arena, &inputs, LIST(*archives));
    }
    words_add(job->arena, &arguments, inputs.at);
    Step step = job_tool_step(job, tool, arguments.at);
    Words command = {0};
    words_add(job->arena, &command, tool->command.at);
    words_add(job->arena, &command, arguments.at);
    step.command = command.at;
    step.inputs = inputs.at;
    step.out = "signatures.json";
    return attempt(trial, &step, owner);
}

static bool prepare(Job *job) {
    bool is_project = field_is(job->unit->spec, "type", "project");
    if (!(is_project ? project_import(job) : job_source(job)) || !job_input(job, NULL) ||
        !job_twin(job))
        return false;
    json_auto_t *functions = twin_starts(trial_path(&job->trial, "twin"));
    return json_object_size(functions) || note_problem(job->record, "the twin has no symbols");
}

// Assay's functions by address, or NULL.
static json_t *list_functions(Job *job, const Tool *tool, Trial *trial, bool names, json_t *owner) {
    Step step = job_tool_step(
        job, tool,
        LIST("functions", "--format", "json", names ? "--signatures" : NULL, "signatures.json"));
    step.inputs = LIST("input", names ? "signatures.json" : NULL);
    const json_t *record = trial_run(trial, &step);
    if (!step_ok(record)) {
        note_step(trial, record, owner);
        return NULL;
    }
    json_auto_t *report = document_read(trial_path(trial, get_text(record, "out")), NULL);
    json_t *functions = json_object();
    JSON_EACH (function, json_object_get(report, "functions"))
        json_object_set(functions, get_text(function, "address"), function);
    return functions;
}

static void count(json_t *counts, const char *address, const json_t *symbol, bool is_expected,
                  bool is_found, bool is_right) {
    add_number(counts, "expected", is_expected);
    add_number(counts, "found", is_found);
    add_number(counts, "matched", is_expected && is_found && is_right);
    const char *name = json_string_value(json_array_get(json_object_get(symbol, "names"), 0));
    if (is_expected && !is_found)
        json_array_append_new(get_or_make(counts, "missed", json_array), text_new(name));
    if (is_found && !is_right)
        json_array_append_new(get_or_make(counts, "wrong", json_array), text_new(address));
}

static void count_starts(const json_t *symbols, const json_t *functions, json_t *counts) {
    JSON_FIELDS (address, symbol, (json_t *)symbols)
        count(counts, address, symbol, true, json_object_get(functions, address), true);
    JSON_FIELDS (address, function, (json_t *)functions)
        if (!json_object_get(symbols, address) && json_is_object(function))
            count(counts, address, NULL, false, true, false);
}

// Assay makes a name a C identifier, and numbers those that repeat.
static bool is_spelling(const char *printed, const char *name) {
    const char *start = name + strspn(name, "_");
    g_autofree char *plain = g_strcanon(g_strndup(start, strcspn(start, "@")),
                                        G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    printed += g_str_has_prefix(printed, "n_") && *name == '_';
    printed += strspn(printed, "_");
    const char *rest = g_str_has_prefix(printed, plain) ? printed + strlen(plain) : NULL;
    return rest && (!*rest || (*rest == '_' && !rest[1 + strspn(rest + 1, G_CSET_DIGITS)]));
}

static json_t *names_in(const Trial *trial) {
    json_auto_t *file = document_read(trial_path(trial, "signatures.json"), NULL);
    json_t *names = json_object();
    JSON_EACH (signature, json_object_get(file, "signatures")) {
        const json_t *own = json_object_get(signature, "names");
        JSON_EACH (name, own)
            json_object_set(names, json_string_value(name), name);
    }
    return names;
}

static bool is_named(const json_t *function) {
    const char *name = get_text(function, "name");
    JSON_EACH (trait, json_object_get(function, "traits"))
        if (g_str_equal(json_string_value(trait), "library"))
            return !g_str_has_prefix(name, "fn_") && !g_str_has_prefix(name, "ifunc_");
    return false;
}

// A library function is one whose name the archives have. Symbols of some formats have no sizes.
static void count_names(const json_t *symbols, const json_t *functions, const json_t *library,
                        json_t *counts) {
    JSON_FIELDS (address, symbol, (json_t *)symbols) {
        const json_t *function = json_object_get(functions, address);
        const json_t *names = json_object_get(symbol, "names");
        bool is_library = false, is_right = false, is_found = is_named(function);
        JSON_EACH (item, names) {
            const char *name = json_string_value(item);
            // 32-bit Windows puts an underscore before a name, and may put a size after it.
            size_t length = strcspn(name, "@");
            is_library |= json_object_getn(library, name, length) ||
                          (*name == '_' && json_object_getn(library, name + 1, length - 1));
            is_right |= is_found && is_spelling(get_text(function, "name"), name);
        }
        double size = get_number(get_number(symbol, "size") ? symbol : function, "size");
        if (size > SMALL_FUNCTION)
            count(counts, address, symbol, is_library, is_found, is_right && is_library);
    }
}

static void try_tool(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    json_auto_t *symbols = twin_starts(trial_path(trial, "twin"));
    Words archives = {0};
    words_add_array(job->arena, &archives, json_object_get(job->unit->spec, "signatures"));
    if (archives.count && !job_signatures(job, tool, trial, archives.at, result))
        return;
    json_auto_t *functions = list_functions(job, tool, trial, archives.count, result);
    json_auto_t *library = archives.count ? names_in(trial) : NULL;
    if (functions && library)
        count_names(symbols, functions, library, get_or_make(result, "names", json_object));
    else if (functions)
        count_starts(symbols, functions, get_or_make(result, "starts", json_object));
}

const Runner starts_runner = {prepare, try_tool};
