// The project suite: a copy of a real project is scanned again and again, cold and from its index,
// with few jobs and with many, and as it is edited.
#include "base/disk.h"
#include "bench/scan/project_units.h"
#include "bench/scan/suite.h"
#include "bench/summary.h"
#include "scan/digest.h"

#include <fnmatch.h>

enum { USUAL_REPEATS = 2, USUAL_JOBS = 4 };

typedef struct {
    Job *job;
    const Tool *tool;
    Trial *trial;
    json_t *result;
    const char *home; // holds the copy, its database and its index
    const char *copy;
} Study;

// The word, with the copy's folder in place of the project's.
static const char *moved(const Study *s, const char *word) {
    g_autofree char *folder = g_regex_escape_string(s->job->unit->path, -1);
    g_autofree char *pattern = g_strconcat(folder, "(?=/|$)", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return arena_take(s->job->arena, g_regex_replace_literal(regex, word, -1, 0, s->copy, 0, NULL));
}

static bool is_excepted(const json_t *spec, const char *name) {
    JSON_EACH (pattern, json_object_get(spec, "except"))
        if (fnmatch(json_string_value(pattern), name, 0) == 0)
            return true;
    return false;
}

// A larger slice holds a smaller one.
static double by_hash(const json_t *unit) {
    return get_number(unit, "rank");
}

// Writes the database of the units whose names within the project have the lowest hashes, as they
// are in the copy, and returns it; or NULL.
static json_t *write_slice(const Study *s) {
    const Unit *unit = s->job->unit;
    Arena *arena = s->job->arena;
    const char *database = get_text(unit->spec, "database");
    Words flags = {0};
    words_add_array(arena, &flags, json_object_get(unit->spec, "flags"));
    g_autoptr(GError) error = NULL;
    json_auto_t *all =
        project_units(database ? arena_printf(arena, "%s/%s", unit->path, database) : unit->path,
                      flags.at, &error);
    json_auto_t *kept = json_array();
    JSON_EACH (entry, all) {
        json_t *arguments = json_object_get(entry, "arguments");
        JSON_EACH (word, arguments)
            json_array_set_new(arguments, word_index, text_new(moved(s, json_string_value(word))));
        set_text(entry, "directory", moved(s, get_text(entry, "directory")));
        set_text(entry, "file", moved(s, get_text(entry, "file")));
        const char *file = get_text(entry, "file");
        const char *name = g_str_has_prefix(file, s->copy) ? file + strlen(s->copy) + 1 : file;
        set_number(entry, "rank", (uint32_t)digest_text(0, name));
        if (!is_excepted(unit->spec, name))
            json_array_append(kept, entry);
    }
    size_t most = (size_t)get_number(unit->spec, "slice");
    json_auto_t *slice = rows_lowest(kept, by_hash, most ? most : SIZE_MAX);
    if (all && document_write(arena_printf(arena, "%s/slice.json", s->home), slice, &error))
        return json_incref(slice);
    note_problem(s->result, error->message);
    return NULL;
}

// Each unit with its own flags at -O0, and no debug data or linking, which would flatter the scan.
static bool time_build(const Study *s, const json_t *slice) {
    Arena *arena = s->job->arena;
    g_autoptr(GString) script = g_string_new("set -e\n");
    JSON_EACH (entry, slice) {
        Words words = {0};
        words_add(arena, &words, LIST("env", "-C", get_text(entry, "directory")));
        words_add_array(arena, &words, json_object_get(entry, "arguments"));
        words_add(arena, &words,
                  LIST("-O0", "-c", get_text(entry, "file"), "-o",
                       arena_printf(arena, "%s/unit.o", s->home)));
        VEC_EACH (word, words)
            shell_append(script, *word);
        g_string_append_c(script, '\n');
    }
    trial_put(s->trial, "build.sh", script->str);
    const json_t *record =
        trial_run(s->trial, &(Step){"build", LIST("sh", "build.sh"), LIST("build.sh"),
                                    .limits = s->job->bench->manifest.budget, .fresh = true});
    set_number(s->result, "build_seconds", step_seconds(record));
    return step_ok(record) || note_step(s->trial, record, s->result);
}

static void read_report(const json_t *report, json_t *check, Arena *arena) {
    const json_t *stats = json_object_get(report, "stats"),
                 *findings = json_object_get(report, "findings");
    set_number(check, "units", (double)json_array_size(json_object_get(report, "units")));
    set_number(check, "indexed_units",
               get_number(json_object_get(report, "timing"), "indexed_units"));
    set_number(check, "cutoffs", get_number(json_object_get(stats, "checks"), "cut_off"));
    set_text(check, "digest", digest_of_json(arena, findings));
    JSON_EACH (unit, json_object_get(report, "units"))
        if (!field_is(unit, "status", "completed"))
            note_problem(check, arena_printf(arena, "%s was not scanned whole: %s",
                                             get_text(unit, "path"), get_text(unit, "cause")));
    json_object_set_new(check, "findings", scan_findings(report));
}

// Scans of one `state` must agree.
static void scan(const Study *s, const char *name, const char *kind, const char *state, int jobs,
                 bool uses_index) {
    Arena *arena = s->job->arena;
    if (bench_stopped(s->job->bench))
        return;
    json_t *check = json_pack("{s:s,s:s,s:s}", "name", name, "kind", kind, "state", state);
    json_array_append_new(get_or_make(s->result, "checks", json_array), check);
    Step step = {.name = arena_printf(arena, "scan-%s", name),
                 .command = LIST("env", "-C", s->copy, arena_printf(arena, "PWD=%s", s->copy),
                                 s->tool->program, "scan", "../slice.json", "--format=json",
                                 "--stats", arena_printf(arena, "--jobs=%d", jobs),
                                 uses_index ? "--index=../index" : "--no-index"),
                 .limits = s->job->bench->manifest.budget,
                 .fresh = true};
    Words command = {0};
    words_add(arena, &command, step.command);
    words_add_array(arena, &command, json_object_get(s->job->unit->spec, "arguments"));
    step.command = command.at;
    const json_t *record = trial_run(s->trial, &step);
    const char *text = trial_text(s->trial, get_text(record, "out"));
    json_auto_t *report = json_loads(text, 0, NULL);
    copy_field(check, record, "timing");
    set_number(check, "output_mb", (double)strlen(text) / (1 << 20));
    if (json_object_get(report, "findings") &&
        g_strv_contains(LIST("exit 0", "exit 1", "exit 3"), get_text(record, "end")))
        read_report(report, check, arena);
    else
        note_step(s->trial, record, check);
}

// A link in the copy may lead back to the project, which is never written to.
static bool apply_edit(const Study *s, const json_t *edit) {
    Arena *arena = s->job->arena;
    const char *name = get_text(edit, "file");
    g_autofree char *path = realpath(arena_printf(arena, "%s/%s", s->copy, name), NULL);
    g_autofree char *copy = realpath(s->copy, NULL), *before = NULL;
    bool is_read = path && copy && g_str_has_prefix(path, arena_printf(arena, "%s/", copy)) &&
                   g_file_get_contents(path, &before, NULL, NULL);
    g_autoptr(GString) text = g_string_new(before);
    return (is_read &&
            g_string_replace(text, get_text(edit, "find"), get_text(edit, "replace"), 1) &&
            disk_write(path, text->str, text->len, 0666, NULL)) ||
           note_problem(
               s->result,
               arena_printf(arena, "%s is not in the project, or lacks the text to edit", name));
}

static void scan_all(const Study *s) {
    Arena *arena = s->job->arena;
    const json_t *root = s->job->bench->manifest.root,
                 *edits = json_object_get(s->job->unit->spec, "edits");
    json_auto_t *usual = json_pack("[i,i]", 1, USUAL_JOBS);
    const json_t *given = json_object_get(json_object_get(root, "matrix"), "jobs"),
                 *counts = given ? given : usual;
    int repeats =
        json_object_get(root, "repeats") ? (int)get_number(root, "repeats") : USUAL_REPEATS;
    int first = (int)json_integer_value(json_array_get(counts, 0));
    for (int repeat = 1; repeat <= repeats; repeat++)
        JSON_EACH (jobs, counts)
            scan(s, arena_printf(arena, "jobs%lld-%d", json_integer_value(jobs), repeat), "cold",
                 "original", (int)json_integer_value(jobs), repeat == 1 && jobs_index == 0);
    scan(s, "unchanged", "rescan", "original", first, true);
    const char *state = NULL;
    JSON_EACH (edit, edits) {
        if (!apply_edit(s, edit))
            return;
        state = arena_printf(arena, "edit%zu", edit_index + 1);
        scan(s, state, "rescan", state, first, true);
    }
    // What an earlier rescan got wrong would stay in the index, so one cold scan checks them all.
    if (state)
        scan(s, "edited", "cold", state, first, false);
}

static bool prepare(Job *job) {
    copy_field(job->record, job->bench->manifest.root, "budgets");
    copy_field(job->record, job->unit->spec, "true");
    return true;
}

static void try_tool(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    g_auto(Scratch) home = {0};
    g_autoptr(GError) error = NULL;
    if (!tool->program || !scratch_open(&home, job->bench->store.scratch, &error)) {
        note_skip(result, error ? error->message : "only Assay is tried on projects");
        return;
    }
    Study s = {job,    tool,      trial,
               result, home.path, arena_printf(job->arena, "%s/project", home.path)};
    Step copy = {
        "copy",
        LIST("sh", "-c", "cp -R \"$0/.\" \"$1\" && chmod -R u+w \"$1\"", job->unit->path, s.copy),
        .fresh = true};
    json_auto_t *slice = write_slice(&s);
    if (slice && attempt(trial, &copy, result) &&
        (!get_number(json_object_get(job->record, "budgets"), "times_build") ||
         time_build(&s, slice)))
        scan_all(&s);
}

const Runner project_runner = {prepare, try_tool};
