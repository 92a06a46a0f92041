// Scans a project cold, warm, with another profile and with its functions renamed, and only
// records.
#include "base/scratch.h"
#include "bench/reach/suite.h"

enum { DEFAULT_REPEATS = 5 };

// A mark such as `// function: inactive the variant debug` is about the next line.
static void read_marks(json_t *marks, const char *file, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(lines[i]), " ", 4);
        if (g_strv_length(words) < 3 || !g_str_equal(words[0], "//") ||
            !g_strv_contains(LIST("function:", "finding:"), words[1]))
            continue;
        g_autofree char *key = g_strdup_printf("%s %s:%zu", words[1], file, i + 2);
        json_object_set_new(marks, key,
                            json_pack("{s:o,s:o}", "label", text_new(words[2]), "evidence",
                                      text_new(words[3] ? words[3] : "")));
    }
}

static bool prepare(Job *job) {
    const char *problem =
        get_text(json_object_get(job->bench->toolchains, job_toolchain(job)), "problem");
    if (problem || !project_import(job))
        return problem && note_skip(job->record, problem);
    json_t *marks = get_or_make(job->record, "marks", json_object);
    VEC_EACH (file, job->sources)
        read_marks(marks, *file, trial_text(&job->trial, *file));
    return json_object_size(marks) || note_problem(job->record, "its files have no marks");
}

static void add_label(json_t *labels, const char *kind, const json_t *place, const json_t *reach) {
    g_autofree char *key =
        g_strdup_printf("%s: %s:%g", kind, get_text(place, "file"), get_number(place, "line"));
    g_autoptr(GString) evidence = g_string_new(get_text(reach, "reason"));
    JSON_EACH (step, json_object_get(reach, "chain"))
        g_string_append_printf(evidence, "%s%s", step_index ? " -> " : "; ",
                               get_text(step, "function"));
    if (get_text(reach, "binary"))
        g_string_append_printf(evidence, "; in %s", get_text(reach, "binary"));
    json_object_set_new(labels, key,
                        json_pack("{s:s?,s:s,s:s?}", "label", get_text(reach, "label"), "evidence",
                                  evidence->str, "name", get_text(place, "function")));
}

typedef struct {
    Job *job;
    const Tool *tool;
    Trial *trial;
    json_t *result;
    Words inputs;
} Session;

// Each repeat of a check adds its timing, and its labels if they are not those of an earlier one.
static void scan(Session *s, const char *name, const char *folder, const char *profile) {
    Arena *arena = s->job->arena;
    json_t *checks = get_or_make(s->result, "checks", json_array);
    if (!find_by(checks, "name", name))
        json_array_append_new(checks, json_pack("{s:s,s:s}", "name", name, "kind", name));
    json_t *check = find_by(checks, "name", name);
    Words command = {0};
    words_add(arena, &command, s->tool->command.at);
    words_add(arena, &command,
              LIST("scan", "--functions", "--stats", "--format", "json", "--jobs", "1", "--index",
                   ".index", "--profile", profile));
    words_add_array(arena, &command, json_object_get(s->job->unit->spec, "arguments"));
    const json_t *record = trial_run(s->trial, &(Step){.name = name,
                                                       .command = command.at,
                                                       .program = s->tool->program,
                                                       .inputs = s->inputs.at,
                                                       .limits = s->job->bench->manifest.budget,
                                                       .fresh = true,
                                                       .folder = folder});
    json_auto_t *report = document_read(trial_path(s->trial, get_text(record, "out")), NULL);
    json_auto_t *labels = json_object();
    if (!report || !g_strv_contains(LIST("exit 0", "exit 1"), get_text(record, "end")))
        note_step(s->trial, record, check);
    JSON_EACH (each, json_object_get(report, "functions"))
        add_label(labels, "function", json_object_get(each, "location"),
                  json_object_get(each, "reachability"));
    JSON_EACH (each, json_object_get(report, "findings"))
        add_label(labels, "finding", json_array_get(json_object_get(each, "locations"), 0),
                  json_object_get(each, "reachability"));
    json_t *answers = get_or_make(check, "answers", json_array);
    if (!json_equal(json_array_get(answers, 0), labels))
        json_array_append(answers, labels);
    set_number(check, "indexed_units",
               get_number(json_object_get(report, "timing"), "indexed_units"));
}

// Every marked function gets an ending that could mislead a tool which went by names.
static void rename_functions(Session *s) {
    const json_t *cold = json_array_get(json_object_get(s->result, "checks"), 0);
    const json_t *labels = json_array_get(json_object_get(cold, "answers"), 0);
    g_autoptr(GString) pattern = g_string_new("\\b(?:(?!)");
    JSON_FIELDS (key, mark, json_object_get(s->job->record, "marks")) {
        const char *name = get_text(json_object_get(labels, key), "name");
        name = name && strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
        if (g_regex_match_simple("^(?!main$)[a-z]\\w*$", name ? name : "", 0, 0))
            g_string_append_printf(pattern, "|%s", name);
    }
    g_string_append(pattern, ")(?![\\w./])");
    g_autoptr(GRegex) regex = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
    VEC_EACH (file, s->job->sources) {
        g_autofree char *text =
            g_regex_replace(regex, trial_text(s->trial, *file), -1, 0, "\\0_test", 0, NULL);
        trial_put(s->trial, *file, text);
    }
}

// A case's command makes the binary `program`.
static bool build(Session *s) {
    Words command = {0};
    words_add_array(s->job->arena, &command, json_object_get(s->job->unit->spec, "command"));
    s->inputs = (Words){0};
    words_add(s->job->arena, &s->inputs, s->job->sources.at);
    words_add(s->job->arena, &s->inputs, LIST(command.count ? "program" : NULL));
    return !command.count ||
           attempt(s->trial,
                   &(Step){"build", command.at, s->job->sources.at, .outputs = LIST("program")},
                   s->result);
}

static void try_tool(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    Session s = {job, tool, trial, .result = result};
    const json_t *root = job->bench->manifest.root;
    int repeats =
        json_object_get(root, "repeats") ? (int)get_number(root, "repeats") : DEFAULT_REPEATS;
    if (!tool->program)
        note_skip(result, "only Assay gives these labels");
    if (!tool->program || !build(&s))
        return;
    for (int i = 0; i < repeats; i++) {
        g_auto(Scratch) scratch = {0};
        g_autoptr(GError) error = NULL;
        if (!scratch_open(&scratch, NULL, &error)) {
            note_problem(result, error->message);
            return;
        }
        scan(&s, "cold", scratch.path, "standard");
        scan(&s, "warm", scratch.path, "standard");
        scan(&s, "profile", scratch.path, "fast");
    }
    rename_functions(&s);
    if (build(&s))
        scan(&s, "renamed", NULL, "standard");
}

const Runner reach_runner = {prepare, try_tool};
