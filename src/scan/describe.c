// What a scan adds to the shared form of a finding, and its account of the units and the work.
#include "report/escape.h"
#include "scan/reach/reach.h"

enum { MOST_SHOWN = 24 };

static const char *const levels[] = {"local", "summary", "cross-unit"};
static const char *const sources[SOURCE_COUNT] = {"argument", "environment", "file",
                                                  "socket",   "caller",      "random"};

static const char *backend_of(const Result *result) {
    return result->is_source ? "source" : "binary";
}

static json_t *input_json(const WitnessInput *input) {
    json_t *object = json_pack("{ss}", "source", sources[input->kind]), *numbers = json_array();
    g_autoptr(GString) digits = g_string_new(NULL);
    VEC_EACH (byte, input->bytes)
        g_string_append_printf(digits, "%02x", *byte);
    VEC_EACH (number, input->numbers)
        json_array_append_new(numbers, json_sprintf("%" G_GINT64_FORMAT, *number));
    if (input->function)
        json_object_set_new(object, "function", escape_json(input->function));
    else
        json_object_set_new(object, "number", json_integer(input->number));
    if (input->has_result)
        json_object_set_new(object, "result", json_sprintf("%" G_GINT64_FORMAT, input->result));
    if (input->variable)
        json_object_set_new(object, "variable", escape_json(input->variable));
    json_object_update_new(object, json_pack("{sI ss so}", "length",
                                             (json_int_t)MIN(input->length, INT32_MAX), "bytes",
                                             digits->str, "numbers", numbers));
    return object;
}

json_t *witness_json(const Witness *witness) {
    json_t *arguments = json_array(), *inputs = json_array(), *failures = json_array();
    for (uint32_t i = 0; i < witness->arguments.count; i++)
        json_array_append_new(arguments, i < 64 && witness->given >> i & 1
                                             ? escape_json_address(witness->arguments.at[i])
                                             : json_null());
    VEC_EACH (input, witness->inputs)
        json_array_append_new(inputs, input_json(input));
    VEC_EACH (number, witness->failures)
        json_array_append_new(failures, json_integer(*number));
    return json_pack("{so so so so}", "entry", escape_json(witness->entry->name), "arguments",
                     arguments, "inputs", inputs, "failed_allocations", failures);
}

json_t *result_details(const void *context) {
    const Result *result = context;
    json_t *provenance = json_array();
    for (const Result *each = result; each; each = each->other)
        json_array_append_new(provenance,
                              json_pack("{ss ss ss ss so}", "backend", backend_of(each), "finder",
                                        each->finder, "rule_id", each->finding.rule->id,
                                        "evidence_level", levels[each->level], "message",
                                        escape_json(each->finding.message)));
    json_t *details =
        json_pack("{ss ss so}", "backend", result->other ? "hybrid" : backend_of(result),
                  "evidence_level", levels[result->level], "provenance", provenance);
    if (result->fault)
        json_object_set_new(details, "witness", witness_json(&result->fault->witness));
    if (result->reach)
        json_object_set_new(details, "reachability", reach_json(result->reach));
    const Confirmation *seen = result->confirmation;
    if (seen)
        json_object_set_new(details, "confirmation",
                            json_pack("{sb sb sb sb so}", "reached", seen->reached, "triggered",
                                      seen->triggered, "detected", seen->detected, "replayed",
                                      seen->replayed, "note", escape_json(seen->note)));
    return details;
}

static void describe_input(GString *out, const WitnessInput *input) {
    if (input->function)
        g_string_append_printf(out, "%s gives", input->function);
    else
        g_string_append_printf(out, "%s %u is",
                               input->kind == SOURCE_CALLER ? "parameter" : "argument",
                               input->number + (input->kind == SOURCE_CALLER));
    VEC_EACH (number, input->numbers)
        g_string_append_printf(out, " %" G_GINT64_FORMAT, *number);
    if (input->numbers.count)
        return;
    g_string_append_printf(out, " %" G_GUINT64_FORMAT " byte%s", input->length,
                           input->length == 1 ? "" : "s");
    for (uint32_t i = 0; i < MIN(input->bytes.count, MOST_SHOWN); i++)
        g_string_append_printf(out, i ? " %02x" : ", starting %02x", input->bytes.at[i]);
}

void result_describe(Result *result, Arena *arena) {
    static const char *const reaches[] = {"within one function", "across functions",
                                          "across units"};
    Finding *finding = &result->finding;
    const Confirmation *seen = result->confirmation;
    VEC_PUSH(arena, finding->evidence,
             arena_printf(arena, "found in the %s, %s",
                          result->other ? "source and the binary" : backend_of(result),
                          result->fault                         ? reaches[result->level]
                          : g_str_equal(result->finder, "text") ? "by its text"
                                                                : "by the compiler"));
    if (result->fault && result->fault->doubts)
        VEC_PUSH(arena, finding->evidence,
                 "the path depends on state that the scan could not follow");
    for (uint32_t i = 0; result->fault && i < result->fault->witness.inputs.count; i++) {
        const WitnessInput *input = &result->fault->witness.inputs.at[i];
        g_autoptr(GString) line = g_string_new("input: ");
        describe_input(line, input);
        if ((input->numbers.count || input->length) && finding->evidence.count < MOST_SHOWN / 4)
            VEC_PUSH(arena, finding->evidence, arena_printf(arena, "%s", line->str));
    }
    if (seen)
        VEC_PUSH(arena, finding->evidence,
                 arena_printf(arena, "%s: %s", seen->replayed ? "confirmed" : "not confirmed",
                              seen->note));
    if (seen && seen->replayed)
        finding->confidence = CONFIDENCE_SURE;
}

json_t *scan_summary(const Scan *scan, bool has_timing) {
    static const char *const modes[] = {[MODE_BINARY] = "binary", "source", "hybrid"};
    static const char *const states[UNIT_STATES] = {"completed", "partial", "failed", "timed_out"};
    const ScanCounts *counts = &scan->counts;
    json_int_t totals[UNIT_STATES] = {0}, recalled = 0;
    json_t *units = json_array();
    VEC_EACH (report, scan->units) {
        totals[report->state]++;
        recalled += report->is_recalled;
        json_array_append_new(units, json_pack("{so ss ss so}", "path", escape_json(report->path),
                                               "backend", report->is_source ? "source" : "binary",
                                               "status", states[report->state], "cause",
                                               escape_json(report->cause)));
    }
    json_t *stats = json_pack(
        "{s{sI sI sI sI sI sI} s{sI sI} sI sI s{sI sI sI sI}}", "units", "selected",
        (json_int_t)scan->units.count, "excluded", (json_int_t)scan->excluded, "completed",
        totals[UNIT_COMPLETED], "partial", totals[UNIT_PARTIAL], "timed_out",
        totals[UNIT_TIMED_OUT], "failed", totals[UNIT_FAILED], "functions", "explored",
        (json_int_t)counts->functions, "cut_off", (json_int_t)counts->functions_cut, "paths",
        (json_int_t)counts->paths, "steps", (json_int_t)counts->steps, "checks", "paths",
        (json_int_t)counts->queries, "by_solver", (json_int_t)counts->solver_queries, "refuted",
        (json_int_t)counts->refuted, "cut_off", (json_int_t)counts->solver_cutoffs);
    json_t *summary = json_pack("{si ss ss so so}", "schema_version", 1, "mode", modes[scan->mode],
                                "profile", scan->profile.name, "units", units, "stats", stats);
    reach_summarise(scan, summary);
    if (has_timing)
        json_object_set_new(summary, "timing",
                            json_pack("{sf sf sI sI}", "load", scan->load_seconds, "explore",
                                      scan->explore_seconds, "indexed_units", recalled,
                                      "indexed_functions", (json_int_t)counts->recalled));
    return summary;
}

// Headers and modules show only in the lines of the unit's code.
static void add_files(Gate *gate, const Unit *unit) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    VEC_EACH (row, unit->lines)
        if (row->file && g_hash_table_add(seen, (char *)row->file) && !path_is_system(row->file))
            gate_add_file(gate, row->file);
}

bool scan_judge(Scan *scan, Gate *gate, GError **error) {
    Findings findings = {0};
    if (!g_str_equal(scan->profile.name, "standard"))
        gate_set_profile(gate, scan->profile.name);
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        if (scan->profile.rules & rule_bit(rule))
            gate_add_rule(gate, &scan_rules[rule].finding);
    VEC_EACH (report, scan->units) {
        gate_add_unit(gate, report->path, report->cause);
        if (report->unit && report->is_source)
            add_files(gate, report->unit);
    }
    VEC_EACH (result, scan->results)
        VEC_PUSH(&scan->arena, findings, result->finding);
    return gate_judge(gate, findings, error);
}
