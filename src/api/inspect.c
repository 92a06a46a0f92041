// assay_inspect and assay_diff
#include "api/triage.h"

#include "base/shard.h"
#include "inspect/cluster.h"
#include "inspect/walk.h"
#include "report/escape.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT = 60 };

static void leave_out(GPtrArray *files, const char *path) {
    struct stat unwanted, status;
    g_autofree char *name = g_path_get_basename(path);
    for (unsigned i = stat(path, &unwanted) == 0 ? files->len : 0; i-- > 0;)
        if (g_str_has_suffix(files->pdata[i], name) && stat(files->pdata[i], &status) == 0 &&
            status.st_dev == unwanted.st_dev && status.st_ino == unwanted.st_ino)
            g_ptr_array_remove_index(files, i);
}

bool triage_list(GPtrArray *files, const char *const *paths, const AssayInspectOptions *options,
                 bool lenient, bool *is_many, GError **error) {
    bool several = paths && *paths && paths[1];
    for (; paths && *paths; paths++) {
        if (!(lenient && several) && access(*paths, R_OK) != 0)
            return error_set(error, "%s: %s", *paths, g_strerror(errno));
        several |= walk_add(files, *paths, true);
    }
    for (const char *const *path = options->left_out; path && *path; path++)
        leave_out(files, *path);
    if (is_many)
        *is_many = several;
    return true;
}

static Inspector *inspector_for(const AssayInspectOptions *options, GError **error) {
    const char *name = options->profile ? options->profile : profile_names[PROFILE_STANDARD];
    for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
        if (g_ascii_strcasecmp(name, profile_names[profile]) == 0)
            return inspector_new(profile, options->rules, options->yara, error);
    error_set(error, "there is no profile '%s'; use fast, standard or deep", name);
    return NULL;
}

static bool run_with(Inspector *inspector, GPtrArray *files, Batch batch,
                     const AssayInspectOptions *options, GError **error) {
    unsigned jobs = options->jobs ? options->jobs : g_get_num_processors();
    batch.inspector = inspector;
    batch.paths = (const char *const *)files->pdata;
    batch.count = files->len;
    batch.workers = CLAMP(files->len, 1, jobs);
    batch.timeout = options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT;
    batch.journal = options->journal;
    batch.resumes = options->resume;
    batch.progress = options->progress;
    batch.progress_context = options->context;
    inspector->jobs = jobs / batch.workers;
    return batch_run(&batch, error);
}

bool triage_run(GPtrArray *files, Batch batch, const AssayInspectOptions *options,
                bool lists_functions, GError **error) {
    g_autoptr(Inspector) inspector = inspector_for(options, error);
    if (inspector)
        inspector->lists_functions = lists_functions;
    return inspector && run_with(inspector, files, batch, options, error);
}

// Returns errno, or 0.
static int drain(GString *text, FILE *out) {
    bool written = fwrite(text->str, 1, text->len, out) == text->len && fflush(out) == 0;
    g_string_truncate(text, 0);
    return written ? 0 : errno;
}

static AssayStatus unless_unwritten(int cause, AssayStatus status, AssayError *error) {
    return cause ? api_fail(error, "the result cannot be written: %s", g_strerror(cause)) : status;
}

AssayStatus triage_write(json_t *result, OutputWriter *write, const AssayInspectOptions *options,
                         FILE *out, AssayStatus status, AssayError *error) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (options->format == ASSAY_TEXT) {
        write(&(Output){text, .colour = options->colour}, result);
    } else {
        escape_json_append(text, json_incref(result));
        g_string_append_c(text, '\n');
    }
    return unless_unwritten(drain(text, out), status, error);
}

typedef struct {
    AssayFormat format;
    Output output;
    FILE *out;
    Severity fail_on;
    bool fails, is_partial;
    int write_error;
    char *refusal; // why the only file could not be read
} Printing;

static OutputWriter *const writers[ASSAY_MISP + 1] = {
    [ASSAY_TEXT] = output_text, [ASSAY_CSV] = output_csv,   [ASSAY_SARIF] = output_sarif,
    [ASSAY_HTML] = output_html, [ASSAY_STIX] = output_stix, [ASSAY_MISP] = output_misp};

// `json` is NULL after the last report.
static void print(Printing *p, const char *json) {
    GString *text = p->output.out;
    bool is_list = p->format == ASSAY_JSON && p->output.is_many;
    if (writers[p->format]) {
        json_auto_t *report = json ? json_loads(json, 0, NULL) : NULL;
        writers[p->format](&p->output, report);
    } else {
        if (is_list && !p->output.count)
            g_string_append_printf(text, "{\"schema_version\": %d, \"reports\": [",
                                   INSPECT_SCHEMA_VERSION);
        if (is_list)
            g_string_append(text, !json ? "\n]}\n" : p->output.count ? ",\n" : "\n");
        if (json)
            g_string_append(g_string_append(text, json), is_list ? "" : "\n");
    }
    p->output.count++;
    int cause = drain(text, p->out);
    p->write_error = p->write_error ? p->write_error : cause;
}

static char *refusal_of(const json_t *report) {
    return g_strjoin(": ", report_text(report, "file", "path"), inspect_unreadable(report), NULL);
}

static bool take_to_print(void *context, const Outcome *outcome) {
    Printing *p = context;
    p->fails |= outcome->has_findings && outcome->severity >= p->fail_on;
    p->is_partial |= outcome->is_partial;
    if (outcome->is_unreadable && !p->output.is_many) {
        json_auto_t *report = json_loads(outcome->json, 0, NULL);
        p->refusal = refusal_of(report);
    } else {
        print(p, outcome->json);
    }
    return !p->write_error;
}

typedef struct {
    Shards *shard;
    const bool *chosen; // by file
    uint32_t next;
} Share;

static bool take_to_shard(void *context, const Outcome *outcome) {
    Share *share = context;
    g_autofree char *line = outcome_line(outcome);
    while (!share->chosen[share->next])
        share->next++;
    return shard_put(share->shard, line, "%u", share->next++);
}

// A file is known by its name and size, since its dates differ from copy to copy, and its bytes
// would have to be read by every shard.
static bool make_shard(GPtrArray *files, bool is_many, const AssayInspectOptions *options,
                       GError **error) {
    enum { WEIGHT_OF_ANY_FILE = 1 << 14 };
    g_autoptr(Inspector) inspector = inspector_for(options, error);
    if (!inspector)
        return false;
    g_autoptr(GChecksum) inputs = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree uint64_t *weights = g_new(uint64_t, files->len);
    g_checksum_update(inputs, (const guchar *)inspector->digest, -1);
    for (unsigned i = 0; i < files->len; i++) {
        struct stat status;
        weights[i] = WEIGHT_OF_ANY_FILE;
        if (stat(files->pdata[i], &status) == 0 && S_ISREG(status.st_mode))
            weights[i] += (uint64_t)status.st_size;
        g_checksum_update(inputs, files->pdata[i], (gssize)strlen(files->pdata[i]) + 1);
        g_checksum_update(inputs, (const guchar *)&weights[i], sizeof *weights);
    }
    shard_begin(options->shards, inputs,
                json_pack("{sI sb}", "files", (json_int_t)files->len, "is_many", is_many));
    g_autofree bool *chosen = shard_choose(options->shards, weights, files->len);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (unsigned i = 0; i < files->len; i++)
        if (chosen[i])
            g_ptr_array_add(own, files->pdata[i]);
    Batch batch = {.take = take_to_shard, .context = &(Share){options->shards, chosen, 0}};
    return run_with(inspector, own, batch, options, error) && shard_end(options->shards, error);
}

static bool print_shards(Printing *p, const Shards *shards, GError **error) {
    p->output.is_many = get_flag(shards_notes(shards), "is_many");
    for (uint32_t i = 0; i < get_number(shards_notes(shards), "files") && !p->write_error; i++) {
        g_autofree char *line = shards_get(shards, error, "%u", i);
        Outcome outcome;
        if (!line)
            return false;
        if (!outcome_read(line, &outcome))
            return error_set(error, "a shard's report is damaged; run the shards again");
        take_to_print(p, &outcome);
    }
    return true;
}

AssayStatus assay_inspect(const char *const *paths, const AssayInspectOptions *options, FILE *out,
                          AssayError *error) {
    g_autoptr(GString) text = g_string_new(NULL);
    Printing p = {options->format,
                  {text, options->colour, .explains = options->explain},
                  out,
                  .fail_on = SEVERITY_HIGH};
    if (options->format == ASSAY_DOT || options->format > ASSAY_MISP)
        return api_fail(error, "inspect has no such format");
    if (g_strcmp0(options->fail_on, "none") == 0)
        p.fail_on = SEVERITY_COUNT;
    else if (options->fail_on && !severity_parse(options->fail_on, &p.fail_on))
        return api_fail(error, "'%s' is no severity; use info, low, medium, high, critical or none",
                        options->fail_on);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    GError *cause = NULL;
    bool merges = shards_are_merged(options->shards);
    if (!merges && !triage_list(files, paths, options, true, &p.output.is_many, &cause))
        return api_fail_with(error, cause);
    if (shard_is_made(options->shards))
        return make_shard(files, p.output.is_many, options, &cause) ? ASSAY_OK
                                                                    : api_fail_with(error, cause);
    bool done = merges ? print_shards(&p, options->shards, &cause)
                       : triage_run(files, (Batch){.take = take_to_print, .context = &p}, options,
                                    false, &cause);
    g_autofree char *refusal = p.refusal;
    if (refusal)
        return api_fail(error, "%s", refusal);
    if (done || p.output.count)
        print(&p, NULL);
    if (!done)
        return api_fail_with(error, cause);
    return unless_unwritten(p.write_error,
                            p.fails        ? ASSAY_FINDINGS
                            : p.is_partial ? ASSAY_PARTIAL
                                           : ASSAY_OK,
                            error);
}

static bool take_to_keep(void *reports, const Outcome *outcome) {
    json_array_append_new(reports, json_loads(outcome->json, 0, NULL));
    return true;
}

static bool lists_any(json_t *result) {
    JSON_FIELDS (key, changes, result)
        if (json_array_size(json_object_get(changes, "added")) ||
            json_array_size(json_object_get(changes, "removed")) ||
            json_array_size(json_object_get(changes, "changed")))
            return true;
    return false;
}

AssayStatus assay_diff(const char *before, const char *after, const AssayInspectOptions *options,
                       FILE *out, AssayError *error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, (char *)before);
    g_ptr_array_add(files, (char *)after);
    json_auto_t *reports = json_array();
    GError *cause = NULL;
    if (!triage_run(files, (Batch){.take = take_to_keep, .context = reports}, options, true,
                    &cause))
        return api_fail_with(error, cause);
    JSON_EACH (report, reports) {
        const char *path = report_text(report, "file", "path");
        if (inspect_unreadable(report))
            return api_fail(error, "%s: %s", path, inspect_unreadable(report));
        if (field_is(json_object_get(report, "file"), "format", "unknown"))
            return api_fail(error, "%s: is not a PE, ELF or Mach-O file", path);
    }
    json_auto_t *result = diff_reports(inspect_load_module(NULL), json_array_get(reports, 0),
                                       json_array_get(reports, 1));
    bool is_partial = json_array_size(report_get(result, "before", "incomplete")) ||
                      json_array_size(report_get(result, "after", "incomplete"));
    return triage_write(result, output_diff, options, out,
                        lists_any(result) ? ASSAY_FINDINGS
                        : is_partial      ? ASSAY_PARTIAL
                                          : ASSAY_OK,
                        error);
}
