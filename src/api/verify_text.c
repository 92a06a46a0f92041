// Verdicts as text or JSON. docs/schemas/verify.schema.json describes the JSON.
#include "api/verification.h"

#include "report/escape.h"

#include <inttypes.h>

enum { SCHEMA_VERSION = 1, GIVEN_LINES = 12 };

static const char *const verdict_names[] = {
    [ASSAY_AGREES] = "agrees", [ASSAY_DIFFERS] = "differs", [ASSAY_UNCHECKED] = "unchecked"};

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void print_field(GString *out, const char *indent, const char *label, const char *text) {
    if (text)
        g_string_append_printf(out, "%s%-11s%s\n", indent, label, text);
}

static char **split_given(const AssayVerifiedFunction *function) {
    g_autofree char *given = g_strchomp(g_strdup(function->given ? function->given : ""));
    return g_strsplit(given, "\n", -1);
}

static void print_counterexample(GString *out, const AssayVerifiedFunction *function,
                                 const char *indent) {
    g_auto(GStrv) lines = split_given(function);
    print_field(out, indent, "call", function->call);
    for (unsigned i = 0; lines[i] && i <= GIVEN_LINES; i++)
        print_field(out, indent, i ? "" : "given",
                    i < GIVEN_LINES || !lines[i + 1] ? lines[i] : "... (the JSON has more)");
    print_field(out, indent, "where", function->where);
    print_field(out, indent, "original", function->original);
    print_field(out, indent, "candidate", function->candidate);
}

void verification_print(GString *out, const AssayVerifiedFunction *function, const char *head,
                        const char *indent) {
    g_string_append_printf(out, "%s%s", head, verdict_names[function->verdict]);
    if (function->verdict == ASSAY_UNCHECKED) {
        g_string_append(out, ": ");
        escape_terminal(out, function->reason);
    } else if (function->verdict == ASSAY_AGREES) {
        g_string_append_printf(out, " on %u input%s, which reached %u of %u block%s%s",
                               function->inputs, plural(function->inputs), function->blocks_reached,
                               function->blocks_total, plural(function->blocks_total),
                               function->thin ? " (thin)" : "");
    } else if (function->differing) {
        g_string_append_printf(out, " on %u of %u input%s", function->differing, function->inputs,
                               plural(function->inputs));
    }
    g_string_append_c(out, '\n');
    if (function->verdict == ASSAY_DIFFERS)
        print_counterexample(out, function, indent);
}

static json_t *describe_counterexample(const AssayVerifiedFunction *function) {
    if (function->verdict != ASSAY_DIFFERS)
        return json_null();
    g_auto(GStrv) lines = split_given(function);
    json_t *given = json_array();
    for (char **line = lines; *line; line++)
        json_array_append_new(given, escape_json(*line));
    return json_pack("{s:o,s:o,s:o,s:o,s:o}", "call", escape_json(function->call), "given", given,
                     "where", escape_json(function->where), "original",
                     escape_json(function->original), "candidate",
                     escape_json(function->candidate));
}

json_t *verification_describe(json_t *object, const AssayVerifiedFunction *function) {
    json_object_set_new(object, "name", escape_json(function->name));
    json_object_set_new(object, "address", escape_json_address(function->address));
    json_object_set_new(object, "verdict", json_string(verdict_names[function->verdict]));
    json_object_set_new(object, "inputs", json_integer(function->inputs));
    json_object_set_new(object, "differing_inputs", json_integer(function->differing));
    json_object_set_new(object, "blocks_reached", json_integer(function->blocks_reached));
    json_object_set_new(object, "blocks_total", json_integer(function->blocks_total));
    json_object_set_new(object, "thin", json_boolean(function->thin));
    json_object_set_new(object, "reason", escape_json(function->reason));
    json_object_set_new(object, "counterexample", describe_counterexample(function));
    return object;
}

typedef struct {
    unsigned verdicts[G_N_ELEMENTS(verdict_names)], thin;
    json_int_t blocks_reached, blocks_total;
} Summary;

static Summary summarise(const AssayVerification *result) {
    Summary summary = {0};
    VEC_EACH (function, result->functions) {
        summary.verdicts[function->verdict]++;
        summary.thin += function->thin;
        summary.blocks_reached += function->blocks_reached;
        summary.blocks_total += function->blocks_total;
    }
    return summary;
}

static void print_text(GString *out, const AssayVerification *result) {
    VEC_EACH (function, result->functions) {
        g_autofree char *head =
            g_strdup_printf("%s at 0x%" PRIx64 " ", function->name, function->address);
        g_string_append_printf(out, "%s", head);
        verification_print(out, function, function->verdict == ASSAY_UNCHECKED ? "is " : "", "  ");
    }
    VEC_EACH (name, result->found.helpers) {
        escape_terminal(out, *name);
        g_string_append(out, " is not in the file, and ran only where it was called\n");
    }
    if (result->functions.count == 1)
        return;
    Summary s = summarise(result);
    g_string_append_printf(out,
                           "\n%u functions: %u agree (%u thin), %u differ, %u unchecked; %lld of "
                           "%lld blocks reached\n",
                           result->functions.count, s.verdicts[ASSAY_AGREES], s.thin,
                           s.verdicts[ASSAY_DIFFERS], s.verdicts[ASSAY_UNCHECKED], s.blocks_reached,
                           s.blocks_total);
}

static void print_json(GString *out, const AssayVerification *result) {
    json_t *functions = json_array(), *helpers = json_array();
    VEC_EACH (function, result->functions)
        json_array_append_new(functions, verification_describe(json_object(), function));
    VEC_EACH (name, result->found.helpers)
        json_array_append_new(helpers, escape_json(*name));
    Summary s = summarise(result);
    json_t *summary =
        json_pack("{s:i,s:i,s:i,s:i,s:I,s:I}", "agrees", s.verdicts[ASSAY_AGREES], "thin", s.thin,
                  "differs", s.verdicts[ASSAY_DIFFERS], "unchecked", s.verdicts[ASSAY_UNCHECKED],
                  "blocks_reached", s.blocks_reached, "blocks_total", s.blocks_total);
    escape_json_append(out,
                       json_pack("{s:i,s:o,s:o,s:I,s:o,s:o,s:o}", "schema_version", SCHEMA_VERSION,
                                 "file", escape_json(result->file->image->path), "candidate",
                                 escape_json(result->candidate), "seed", (json_int_t)result->seed,
                                 "summary", summary, "functions", functions, "helpers", helpers));
    g_string_append_c(out, '\n');
}

static void print_json_lines(GString *out, const AssayVerification *result) {
    VEC_EACH (function, result->functions) {
        escape_json_append(
            out,
            verification_describe(json_pack("{s:i}", "schema_version", SCHEMA_VERSION), function));
        g_string_append_c(out, '\n');
    }
}

char *assay_verification_text(const AssayVerification *result, AssayFormat format) {
    if (format != ASSAY_TEXT && format != ASSAY_JSON && format != ASSAY_JSONL)
        return NULL;
    GString *out = g_string_new(NULL);
    (format == ASSAY_TEXT   ? print_text
     : format == ASSAY_JSON ? print_json
                            : print_json_lines)(out, result);
    return g_string_free(out, false);
}
