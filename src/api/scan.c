#include "assay/scan.h"

#include "api/api.h"
#include "api/gate.h"
#include "report/escape.h"
#include "report/fields.h"
#include "scan/reach/reach.h"

enum { USUAL_TIMEOUT = 600 };

struct AssayScan {
    Scan *scan;
    Gate *gate;
    bool timing;
};

static bool read_mode(const char *name, Mode *mode, GError **error) {
    static const char *const names[] = {[MODE_BINARY] = "binary", "source", "hybrid"};
    for (*mode = MODE_HYBRID; *mode != MODE_ANY; --*mode)
        if (g_strcmp0(name, names[*mode]) == 0)
            return true;
    return !name || error_set(error, "there is no mode '%s'; use binary, source or hybrid", name);
}

AssayStatus assay_scan(const char *const *inputs, const AssayScanOptions *options,
                       AssayScan **result, AssayError *error) {
    GError *cause = NULL;
    ScanOptions own = {.exclude = options->exclude,
                       .flags = options->flags,
                       .image = {options->open.arch, options->open.base, options->open.has_base},
                       .jobs = options->jobs ? options->jobs : g_get_num_processors(),
                       .seconds = options->timeout ? options->timeout : USUAL_TIMEOUT,
                       .confirms = options->confirm,
                       .runs_build_scripts = options->run_build_scripts,
                       .features = options->features,
                       .progress = options->progress,
                       .context = options->context,
                       .uses_index = !options->no_index,
                       .index = options->index,
                       .shards = options->shards,
                       .near = {(uint64_t *)options->near, options->near_count, 0}};
    ReachOptions reach = {options->manifest, options->reachability, options->functions};
    *result = NULL;
    // Each scan of the run adds a record of its own inputs.
    bool is_shard = shard_is_made(options->shards);
    g_autoptr(GChecksum) nothing = g_checksum_new(G_CHECKSUM_SHA256);
    if (is_shard)
        shard_begin(options->shards, nothing, NULL);
    Gate *gate = api_gate_open("scan", &options->gate, &cause);
    Scan *scan = gate && read_mode(options->mode, &own.mode, &cause) &&
                         scan_profile(options->profile, options->detectors, &own.profile, &cause)
                     ? reach_scan(inputs, &own, &reach, &cause)
                     : NULL;
    bool is_done =
        scan && (is_shard ? shard_end(options->shards, &cause) : scan_judge(scan, gate, &cause));
    if (!is_done || is_shard) {
        gate_free(gate);
        scan_free(scan);
        return is_done ? ASSAY_OK : api_fail_with(error, cause);
    }
    *result = g_new(AssayScan, 1);
    **result = (AssayScan){scan, gate, options->timing};
    return api_gate_status(gate);
}

void assay_scan_free(AssayScan *scan) {
    if (!scan)
        return;
    gate_free(scan->gate);
    scan_free(scan->scan);
    g_free(scan);
}

size_t assay_scan_count(const AssayScan *scan) {
    return scan->scan->results.count;
}

AssayScanFinding assay_scan_finding(const AssayScan *scan, size_t index) {
    const Result *result = &scan->scan->results.at[index];
    const Finding *finding = &result->finding;
    const Place *place = finding->locations.at;
    return (AssayScanFinding){finding->rule->id,    finding->message,
                              finding->fingerprint, finding->rule->cwes[0],
                              place->file,          place->function,
                              place->line,          place->column,
                              place->address,       reach_labels[result->reach->label]};
}

static bool leads_to(const char *path, const char *real) {
    g_autofree char *found = real ? realpath(path, NULL) : NULL;
    return found && g_str_equal(found, real);
}

bool assay_scan_has_read(const AssayScan *scan, const char *path) {
    g_autofree char *wanted = realpath(path, NULL);
    VEC_EACH (report, scan->scan->units)
        if (leads_to(report->path, wanted))
            return true;
    VEC_EACH (database, scan->scan->databases)
        if (leads_to(*database, wanted))
            return true;
    return false;
}

char *assay_scan_text(const AssayScan *scan, AssayFormat format, bool colour) {
    json_t *summary = scan_summary(scan->scan, scan->timing);
    GString *out = g_string_new(NULL);
    reach_list_functions(scan->scan, summary, format == ASSAY_TEXT ? out : NULL, colour);
    g_autofree char *report = api_gate_report(scan->gate, format, colour, summary);
    return g_string_free(report ? g_string_append(out, report) : out, !report);
}

char *assay_scan_remarks(const AssayScan *scan, bool counts) {
    GString *out = g_string_new(NULL);
    VEC_EACH (report, scan->scan->units) {
        if (!report->cause)
            continue;
        escape_terminal(out, report->path);
        g_string_append(out,
                        report->state == UNIT_PARTIAL ? ": scanned in part: " : ": not scanned: ");
        escape_terminal(out, report->cause);
        g_string_append_c(out, '\n');
    }
    if (scan->scan->index_problem) {
        escape_terminal(out, scan->scan->index_problem);
        g_string_append(
            out, "; the next scan will not be quicker, unless --index names another folder\n");
    }
    gate_remarks(scan->gate, out);
    json_auto_t *summary = counts ? scan_summary(scan->scan, true) : NULL;
    JSON_FIELDS (name, group, json_object_get(summary, "stats")) {
        g_string_append_printf(out, "%s:", name);
        if (json_is_integer(group))
            g_string_append_printf(out, " %lld,", json_integer_value(group));
        JSON_FIELDS (key, value, group) {
            g_autofree char *words = g_strdelimit(g_strdup(key), "_", ' ');
            g_string_append_printf(out, " %lld %s,", json_integer_value(value), words);
        }
        out->str[out->len - 1] = '\n';
    }
    const json_t *timing = json_object_get(summary, "timing");
    if (counts)
        g_string_append_printf(out, "from the index: %.0f units, %.0f functions\n",
                               get_number(timing, "indexed_units"),
                               get_number(timing, "indexed_functions"));
    if (counts)
        g_string_append_printf(out, "seconds: %.2f to compile and lift, %.2f to explore\n",
                               scan->scan->load_seconds, scan->scan->explore_seconds);
    return g_string_free(out, false);
}

char *assay_scan_rules(void) {
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%-22s%-15s%-6s%s\n", "rule", "group", "CWE", "finds");
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        const FindingRule *each = &scan_rules[rule].finding;
        g_string_append_printf(out, "%-22s%-15s%-6u%s\n", each->id, each->category, each->cwes[0],
                               each->title);
    }
    return g_string_free(out, false);
}
