#include "bench/run.h"

#include "base/disk.h"
#include "base/pool.h"
#include "bench/inspect/suite.h"
#include "bench/job.h"
#include "bench/render.h"
#include "bench/score.h"
#include "bench/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    Bench bench;
    const char *folder;
    int lock;       // on the folder, so that two runs cannot share it
    json_t *plan;   // run.json
    uint32_t count; // of units
    bool *chosen;   // in a shard, by unit
    char **lines;   // each unit's record, as text
    json_t **rows;  // each unit's rows; NULL until it is done
    gint done;
    gint64 start;
    double start_cpu;
} Run;

static void run_clear(Run *run) {
    for (uint32_t i = 0; i < run->count; i++) {
        g_free(run->lines[i]);
        json_decref(run->rows[i]);
    }
    g_free(run->chosen);
    if (run->lock >= 0)
        close(run->lock);
    json_decref(run->plan);
    bench_close(&run->bench);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static const char *file_of(Run *run, const char *name) {
    return arena_printf(&run->bench.arena, "%s/%s", run->folder, name);
}

// The command that runs this manifest again, from any folder.
static char *rerun_command(const Bench *bench) {
    GString *command = g_string_new(NULL);
    for (const char *const *word =
             LIST(bench->tools.at[0].command.at[0], "bench", "run", bench->manifest.path);
         *word; word++)
        shell_append(command, *word);
    for (const char *const *setting = bench->options->settings; setting && *setting; setting++) {
        g_autofree char *name = g_strndup(*setting, strcspn(*setting, "="));
        const char *value = get_text(json_object_get(bench->manifest.root, "variables"), name);
        g_autofree char *whole = value ? g_strjoin("=", name, value, NULL) : g_strdup(*setting);
        shell_append(command, "--set");
        shell_append(command, whole);
    }
    return g_string_free(command, false);
}

static json_t *make_plan(const Bench *bench) {
    const Manifest *manifest = &bench->manifest;
    g_autofree char *rerun = rerun_command(bench);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *started = g_date_time_format(now, "%FT%TZ");
    json_t *plan =
        json_pack("{s:i,s:o,s:s,s:o,s:{s:s},s:O}", "schema_version", 1, "name",
                  text_new(manifest->name), "suite", suite_names[manifest->suite], "rerun",
                  text_new(rerun), "timing", "started", started, "manifest", manifest->root);
    bench_describe(bench, plan);
    if (corpus_is_private(manifest->root)) {
        json_object_set_new(plan, "manifest",
                            json_pack("{s:{},s:O*,s:O*}", "corpus", "floor",
                                      json_object_get(manifest->root, "floor"), "floors",
                                      json_object_get(manifest->root, "floors")));
        set_text(plan, "rerun", "");
        return plan;
    }
    VEC_EACH (unit, manifest->units)
        json_array_append_new(get_or_make(plan, "units", json_array), json_string(unit->id));
    return plan;
}

static bool check_empty(const char *folder, GError **error) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    return !entries || !g_dir_read_name(entries) ||
           error_set(error,
                     "%s: is not empty; give --out a new folder, or add --resume to finish a run",
                     folder);
}

static bool make_folder(const char *folder, GError **error) {
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           error_set(error, "%s: cannot make the folder: %s", folder, g_strerror(errno));
}

static bool open_folder(Run *run, GError **error) {
    Arena *arena = &run->bench.arena;
    const char *out = run->bench.options->out;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S.%f");
    if (!out && shard_is_made(run->bench.options->shards))
        out = arena_printf(arena, "%s/run", run->bench.store.scratch);
    else if (!out)
        out = arena_printf(arena, "bench-runs/%s-%.19s", get_text(run->plan, "name"), stamp);
    if (!run->bench.options->resume && !make_folder(out, error))
        return false;
    run->folder = arena_take(arena, g_canonicalize_filename(out, NULL));
    run->lock = open(out, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (run->lock < 0)
        return error_set(error, "%s: cannot be opened: %s", out, g_strerror(errno));
    if (flock(run->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(error, "%s: another run is using it; wait for that one, or stop it", out);
    return run->bench.options->resume ||
           (check_empty(out, error) && document_write(file_of(run, "run.json"), run->plan, error));
}

static void take_record(Run *run, uint32_t index, const json_t *record) {
    GString *line = g_string_new(NULL);
    json_append_to(line, record, JSON_COMPACT);
    run->lines[index] = g_string_free(line, false);
    run->rows[index] = json_array();
    score_record(run->rows[index], record);
    g_atomic_int_inc(&run->done);
}

static bool write_records(Run *run, GError **error) {
    if (corpus_is_private(run->bench.manifest.root))
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < run->count; i++)
        g_string_append(text, run->lines[i] ? run->lines[i] : "");
    return file_write(file_of(run, "records.jsonl"), text->str, text->len, 0666, error);
}

// Takes over the records of an unfinished run with the same plan.
static bool resume(Run *run, GError **error) {
    if (g_file_test(file_of(run, "summary.json"), G_FILE_TEST_EXISTS))
        return error_set(error, "%s: that run is finished; give --out a new folder", run->folder);
    json_auto_t *old = document_read(file_of(run, "run.json"), error);
    if (!old)
        return false;
    for (const char *const *key = LIST("manifest", "units", "tools"); *key; key++)
        if (!json_equal(json_object_get(old, *key), json_object_get(run->plan, *key)))
            return error_set(
                error, "%s: that run had other %s; give the same options and build, or start anew",
                run->folder, strcmp(*key, "manifest") == 0 ? "settings" : *key);
    const char *path = file_of(run, "records.jsonl");
    json_auto_t *records =
        g_file_test(path, G_FILE_TEST_EXISTS) ? lines_read(path, true, error) : json_array();
    json_auto_t *by_unit = json_object();
    JSON_EACH (record, records)
        json_object_set(by_unit, get_text(record, "unit"), record);
    for (uint32_t i = 0; i < run->count; i++) {
        const json_t *record = json_object_get(by_unit, run->bench.manifest.units.at[i].id);
        if (record)
            take_record(run, i, record);
    }
    return records && write_records(run, error);
}

static void run_unit(void *context, uint32_t index, Arena *scratch, unsigned worker G_GNUC_UNUSED) {
    Run *run = context;
    Bench *bench = &run->bench;
    if (run->rows[index] || (run->chosen && !run->chosen[index]) || bench_stopped(bench))
        return;
    g_auto(Job) job = job_new(bench, &bench->manifest.units.at[index], scratch);
    const json_t *record = job_run(&job, run->folder);
    if (bench_stopped(bench))
        return;
    take_record(run, index, record);
    GError *fault = NULL;
    if (!corpus_is_private(bench->manifest.root) &&
        !disk_append(arena_printf(scratch, "%s/records.jsonl", run->folder), run->lines[index],
                     &fault))
        store_fail(&bench->store, fault);
    if (bench->options->progress)
        bench->options->progress(bench->options->context, (uint32_t)g_atomic_int_get(&run->done),
                                 run->count /
                                     (run->chosen ? shards_count(bench->options->shards) : 1));
}

// Runs with one identity have the same manifest and rows.
static const char *identity_of(Arena *arena, const json_t *plan, const json_t *rows) {
    json_auto_t *parts = json_pack("[O]", json_object_get(plan, "manifest"));
    JSON_EACH (row, rows) {
        json_array_append(parts, json_object_get(row, "tool"));
        json_array_append(parts, json_object_get(row, "case"));
    }
    return digest_of_json(arena, parts);
}

static void judge(json_t *summary, const json_t *plan, const json_t *rows, bool has_baseline) {
    const json_t *own = json_array_get(json_object_get(summary, "tools"), 0);
    const json_t *skipped = find_by(rows, "status", "skipped");
    double floor = get_number(json_object_get(plan, "manifest"), "floor");
    json_t *notes = get_or_make(summary, "notes", json_array);
    // With no row measured, nothing has passed: a skip explains that, and otherwise the run fails.
    bool low = get_number(own, "eligible") ? get_number(own, "pass_rate") < floor : !skipped;
    if (low && floor > 0)
        json_array_append_new(
            notes, json_sprintf("Failed: the manifest's floor is a pass rate of %g.", floor));
    else if (low)
        json_array_append_new(notes, json_string("Failed: no row has an oracle."));
    if (skipped)
        json_array_append_new(
            notes, json_sprintf("Some rows were skipped: %s", get_text(skipped, "reason")));
    json_array_extend(notes, json_object_get(summary, "shortfalls"));
    low |= json_object_del(summary, "shortfalls") == 0;
    set_number(summary, "status",
               low || (has_baseline && summary_lost_ground(summary)) ? ASSAY_FINDINGS
               : skipped                                             ? ASSAY_SKIPPED
                                                                     : ASSAY_OK);
}

static bool write_results(const char *folder, const json_t *rows, const json_t *summary,
                          GError **error) {
    g_autofree char *markdown = summary_render(summary, FORM_MARKDOWN),
                    *page = summary_render(summary, FORM_HTML);
    Arena arena = {0};
    bool written =
        (!rows || lines_write(arena_printf(&arena, "%s/rows.jsonl", folder), rows, error)) &&
        file_write(arena_printf(&arena, "%s/summary.md", folder), markdown, strlen(markdown), 0666,
                   error) &&
        file_write(arena_printf(&arena, "%s/summary.html", folder), page, strlen(page), 0666,
                   error) &&
        document_write(arena_printf(&arena, "%s/summary.json", folder), summary, error);
    arena_free(&arena);
    return written;
}

static double cpu_seconds(void) {
    double seconds = 0;
    for (int i = 0; i < 2; i++) {
        struct rusage usage;
        getrusage(i ? RUSAGE_CHILDREN : RUSAGE_SELF, &usage);
        seconds += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    }
    return seconds;
}

static json_t *measure(const Run *run) {
    const Store *store = &run->bench.store;
    json_t *timing = json_object();
    set_figure(timing, "wall_seconds", (double)(g_get_monotonic_time() - run->start) / 1e6);
    set_figure(timing, "commands_cpu_seconds", store->spent);
    set_figure(timing, "own_cpu_seconds", cpu_seconds() - run->start_cpu - store->spent);
    set_number(timing, "cache_hits", store->hits);
    set_number(timing, "cache_misses", store->misses);
    return timing;
}

// Shards run side by side, so the wall time is that of the slowest.
static json_t *measure_shards(const Shards *shards) {
    json_t *timing = json_object();
    for (unsigned i = 1; i <= shards_count(shards); i++) {
        g_autofree char *line = shards_get(shards, NULL, "timing-%u", i);
        json_auto_t *part = json_loads(line, 0, NULL);
        JSON_FIELDS (key, value, part) {
            double old = get_number(timing, key), more = json_number_value(value);
            set_number(timing, key, g_str_equal(key, "wall_seconds") ? MAX(old, more) : old + more);
        }
    }
    return timing;
}

static json_t *finish(Run *run, const json_t *baseline, GError **error) {
    Bench *bench = &run->bench;
    const AssayBenchOptions *options = bench->options;
    json_auto_t *rows = json_array();
    for (uint32_t i = 0; i < run->count; i++)
        json_array_extend(rows, run->rows[i]);
    score_across(rows);
    json_auto_t *summary = summary_make(run->plan, rows);
    const char *identity = identity_of(&bench->arena, run->plan, rows);
    set_text(summary, "identity", identity);
    set_text(summary, "folder", run->folder);
    g_autofree char *last = baseline ? NULL : history_find(options, identity);
    json_auto_t *last_rows = last ? rows_read(last, NULL) : NULL;
    if (baseline || last_rows)
        summary_compare(summary, run->plan, last ? last : options->baseline,
                        last ? last_rows : baseline, rows);
    judge(summary, run->plan, rows, baseline);
    if (options->triage)
        run_triage(bench, summary, run->folder);
    if (!write_records(run, error))
        return NULL;

    json_object_update_new(json_object_get(summary, "timing"),
                           options->shards ? measure_shards(options->shards) : measure(run));
    if (!write_results(run->folder, corpus_is_private(bench->manifest.root) ? NULL : rows, summary,
                       error))
        return NULL;
    g_autoptr(GError) unrecorded = NULL;
    if (!history_add(options, run->plan, summary, identity, &unrecorded))
        json_array_append_new(json_object_get(summary, "notes"), text_new(unrecorded->message));
    return json_incref(summary);
}

static json_t *write_shard(Run *run, GError **error) {
    Shards *shard = run->bench.options->shards;
    for (uint32_t i = 0; i < run->count; i++) {
        if (!run->chosen[i])
            continue;
        json_auto_t *record = json_loads(run->lines[i], 0, NULL);
        g_autofree char *kept = kept_pack(run->folder, record, error);
        if (!kept)
            return NULL;
        shard_put(shard, run->lines[i], "%u", i);
        shard_put(shard, kept, "kept-%u", i);
    }
    json_auto_t *timing = measure(run);
    g_autofree char *line = json_dumps(timing, JSON_COMPACT);
    shard_put(shard, line, "timing-%u", shard_number(shard));
    return shard_end(shard, error) ? json_object() : NULL;
}

static void start_units(Run *run, uint32_t count) {
    run->count = count;
    run->lines = ARENA_NEW(&run->bench.arena, char *, count);
    run->rows = ARENA_NEW(&run->bench.arena, json_t *, count);
}

// Only --triage runs anything, and so needs the manifest and the compilers.
static bool read_shards(Run *run, const char *manifest, const AssayBenchOptions *options,
                        GError **error) {
    run->bench.options = options;
    run->plan = json_incref(shards_notes(options->shards));
    if (!get_text(run->plan, "name") || strchr(get_text(run->plan, "name"), '/'))
        return error_set(error, "the shards' plan is damaged; run the shards again");
    if ((options->triage && !bench_open(&run->bench, manifest, options, error)) ||
        !open_folder(run, error))
        return false;
    start_units(run, json_array_size(json_object_get(run->plan, "units")));
    for (uint32_t i = 0; i < run->count; i++) {
        g_autofree char *line = shards_get(options->shards, error, "%u", i);
        g_autofree char *kept = line ? shards_get(options->shards, error, "kept-%u", i) : NULL;
        json_auto_t *record = json_loads(line, 0, NULL);
        if (!kept || !kept_unpack(run->folder, kept, error))
            return false;
        if (!record_is_sound(record))
            return error_set(error, "a shard's record is damaged; run the shards again");
        take_record(run, i, record);
    }
    return true;
}

static bool run_units(Run *run, const char *manifest, const AssayBenchOptions *options,
                      GError **error) {
    Bench *bench = &run->bench;
    if (!bench_open(bench, manifest, options, error))
        return false;
    if (options->shards && corpus_is_private(bench->manifest.root))
        return error_set(error, "%s: a private corpus leaves no records, so it takes no --shard",
                         manifest);
    start_units(run, bench->manifest.units.count);
    run->plan = make_plan(bench);
    if (!open_folder(run, error) || (options->resume && !resume(run, error)))
        return false;
    if (options->shards)
        run->chosen = run_begin_shard(bench, run->plan);
    // Timed runs must not compete for the cores.
    unsigned jobs = options->jobs ? options->jobs : g_get_num_processors();
    pool_for(bench->manifest.suite == SUITE_SPEED || bench->manifest.suite == SUITE_PROJECT ? 1
                                                                                            : jobs,
             run->count, run_unit, run);
    if (!bench_stopped(bench))
        return true;
    return options->shards && !options->out
               ? error_set(error, "%s", bench->store.fault->message)
               : error_set(error, "%s; to go on, add --resume --out %s",
                           bench->store.fault->message, run->folder);
}

json_t *run_manifest(const char *manifest, const AssayBenchOptions *options, GError **error) {
    g_auto(Run) run = {.lock = -1, .start = g_get_monotonic_time(), .start_cpu = cpu_seconds()};
    if (options->resume && !options->out) {
        error_set(error, "--resume needs --out, with the folder of the run to finish");
        return NULL;
    }
    json_auto_t *baseline = options->baseline ? rows_read(options->baseline, error) : NULL;
    if ((options->baseline && !baseline) ||
        !(shards_are_merged(options->shards) ? read_shards : run_units)(&run, manifest, options,
                                                                        error))
        return NULL;
    return shard_is_made(options->shards) ? write_shard(&run, error)
                                          : finish(&run, baseline, error);
}

json_t *run_rescore(const char *folder, const AssayBenchOptions *options, GError **error) {
    g_autofree char *plan_path = g_build_filename(folder, "run.json", NULL);
    g_autofree char *records_path = g_build_filename(folder, "records.jsonl", NULL);
    json_auto_t *plan = document_read(plan_path, error);
    json_auto_t *records = plan ? lines_read(records_path, true, error) : NULL;
    json_auto_t *baseline =
        records && options->baseline ? rows_read(options->baseline, error) : NULL;
    if (!records || (options->baseline && !baseline))
        return NULL;
    json_auto_t *rows = json_array();
    const json_t *units = json_object_get(plan, "units");
    bool whole =
        get_number(plan, "schema_version") == 1 && get_text(plan, "name") && json_array_size(units);
    JSON_EACH (unit, units) {
        const json_t *record = json_array_get(records, unit_index);
        whole =
            whole && record_is_sound(record) && json_equal(json_object_get(record, "unit"), unit);
        if (whole)
            score_record(rows, record);
    }
    if (!whole) {
        error_set(error, "%s: is unfinished or damaged; an unfinished run goes on with --resume",
                  folder);
        return NULL;
    }
    score_across(rows);
    json_auto_t *summary = summary_make(plan, rows);
    if (baseline)
        summary_compare(summary, plan, options->baseline, baseline, rows);
    judge(summary, plan, rows, baseline);
    const char *out = options->out;
    if (out && !(check_empty(out, error) && make_folder(out, error) &&
                 write_results(out, rows, summary, error)))
        return NULL;
    return json_incref(summary);
}
