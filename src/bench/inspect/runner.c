// Makes each case's file, and records what each tool says of it.
#include "bench/inspect/suite.h"

#include "inspect/cluster.h"

// A family of "*" is the file's name, up to its first dot or version.
static const char *family_of(const Job *job) {
    const char *family = get_text(job->unit->spec, "family"), *id = job->unit->id;
    if (g_strcmp0(family, "*") != 0)
        return family;
    if (job->unit->compiler)
        return arena_printf(job->arena, "%.*s", (int)(strrchr(id, '/') - id), id);
    const char *name = strrchr(id, '/') ? strrchr(id, '/') + 1 : id;
    return arena_printf(job->arena, "%.*s", (int)strcspn(name, ".-"), name);
}

static void add_labels(Job *job) {
    const json_t *spec = job->unit->spec, *root = job->bench->manifest.root;
    const char *pattern = get_text(root, "calibration");
    json_t *facts = json_object_get(job->record, "facts");
    set_text(facts, "role",
             pattern && g_regex_match_simple(pattern, job->unit->id, 0, 0) ? "calibration"
                                                                           : "holdout");
    for (const char *const *key = LIST("role", "sample_type", "class", "origin"); *key; key++)
        copy_field(facts, spec, *key);
    if (family_of(job))
        set_text(facts, "family", family_of(job));
    copy_field(job->record, spec, "expect");
    copy_field(job->record, root, "unscored");
}

static bool edit(Job *job) {
    const char *script = get_text(job->unit->spec, "edit");
    return !script || attempt(&job->trial,
                              &(Step){"edit", LIST("sh", "-ec", script), LIST("input"),
                                      .outputs = LIST("input")},
                              job->record);
}

static bool prepare(Job *job) {
    add_labels(job);
    bool is_made =
        field_is(job->unit->spec, "type", "sample")
            ? corpus_fetch(job)
            : (!job->unit->compiler || job_source(job)) && job_input(job, NULL) && edit(job);
    if (!is_made)
        return false;
    const char *digest = get_text(job->trial.files, "input"),
               *claimed = get_text(job->unit->spec, "sha256");
    set_text(json_object_get(job->record, "facts"), "sha256", digest);
    return !claimed || (digest && g_ascii_strcasecmp(claimed, digest) == 0) ||
           note_problem(job->record, "the file does not have the manifest's SHA-256");
}

// The values of `key` in those items of a list whose `test` is one of `wanted`, or in all.
static json_t *pluck(const json_t *list, const char *key, const char *test,
                     const char *const *wanted) {
    json_t *values = json_array();
    JSON_EACH (item, list)
        if (!test || (get_text(item, test) && g_strv_contains(wanted, get_text(item, test))))
            json_array_append(values, json_object_get(item, key));
    return values;
}

// The same members as a peer's adapter prints, and those that only Assay is scored on.
static json_t *answers_of(const json_t *report) {
    json_t *statuses = json_object(), *findings = json_object();
    JSON_EACH (analyzer, json_object_get(report, "analyzers"))
        json_object_set(statuses, get_text(analyzer, "name"), json_object_get(analyzer, "status"));
    JSON_EACH (finding, json_object_get(report, "findings"))
        json_object_set(findings, get_text(finding, "rule_id"),
                        json_object_get(finding, "severity"));
    const char *machine = get_text(json_object_get(report, "headers"), "machine");
    return json_pack("{sO* so so so so so sO* sO* so so*}", "hashes",
                     json_object_get(report, "hashes"), "capabilities",
                     pluck(json_object_get(report, "capabilities"), "name", "source", LIST("user")),
                     "yara", pluck(json_object_get(report, "yara"), "rule", NULL, NULL), "strings",
                     pluck(json_object_get(report, "recovered_strings"), "text", "method",
                           LIST("stack", "xor", "decoded")),
                     "statuses", statuses, "findings", findings, "risk",
                     json_object_get(json_object_get(report, "risk"), "score"), "functions",
                     json_object_get(json_object_get(report, "functions"), "count"), "platform",
                     json_sprintf("%s %s", get_text(json_object_get(report, "file"), "format"),
                                  machine ? machine : "damaged"),
                     "entry", cluster_entry(report));
}

static void try_tool(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    Words arguments = {0};
    words_add(job->arena, &arguments, LIST("inspect", "--format", "json", "--fail-on", "none"));
    words_add_array(job->arena, &arguments,
                    json_object_get(job->bench->manifest.root, "arguments"));
    Step step = job_tool_step(job, tool, arguments.at);
    step.fresh = tool->program;
    const json_t *record = trial_run(trial, &step);
    if (!step_ok(record) && !(tool->program && field_is(record, "end", "exit 3"))) {
        note_step(trial, record, result);
        return;
    }
    json_auto_t *printed = json_loads(trial_text(trial, "inspect.out"), 0, NULL);
    if (json_is_object(printed))
        json_object_set_new(result, "answers",
                            tool->program ? answers_of(printed) : json_incref(printed));
    else
        note_problem(result, "inspect: printed no JSON object");
    if (tool->program && json_object_get(result, "answers"))
        set_number(json_object_get(result, "answers"), "seconds",
                   get_number(json_object_get(printed, "timing"), "seconds"));
}

const Runner inspect_runner = {prepare, try_tool};
