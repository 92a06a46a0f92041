// The forms that other programs read as lists: CSV, with a row for each file, and SARIF.
#include "inspect/output/output.h"
#include "report/escape.h"

static const struct {
    const char *heading, *first, *second;
} columns[] = {{"path", "file", "path"},
               {"size", "file", "size"},
               {"format", "file", "format"},
               {"machine", "headers", "machine"},
               {"kind", "headers", "kind"},
               {"risk", "risk", "score"},
               {"severity", "risk", "severity"},
               {"sha256", "hashes", "sha256"},
               {"sha1", "hashes", "sha1"},
               {"md5", "hashes", "md5"},
               {"imphash", "hashes", "imphash"},
               {"ssdeep", "hashes", "ssdeep"},
               {"tlsh", "hashes", "tlsh"},
               {"entropy", "entropy", "file"},
               {"language", "toolchain", "language"},
               {"packer", "packer", "name"},
               {"signer", "signature", "signer"},
               {"functions", "functions", "count"}};

static void add_word(GString *words, const char *word) {
    g_string_append_printf(words, "%s%s", words->len ? " " : "", word);
}

void output_csv(Output *output, json_t *report) {
    GString *out = output->out;
    for (size_t i = 0; !output->count && i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(out, "%s,", columns[i].heading);
    g_string_append(out, output->count ? "" : "findings,incomplete\n");
    if (!report)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        json_t *value = report_get(report, columns[i].first, columns[i].second);
        if (json_is_string(value))
            escape_csv(out, json_string_value(value));
        else if (json_is_number(value))
            escape_json_append(out, json_incref(value));
        g_string_append_c(out, ',');
    }
    g_autoptr(GString) findings = g_string_new(NULL), incomplete = g_string_new(NULL);
    JSON_EACH (finding, json_object_get(report, "findings"))
        add_word(findings, get_text(finding, "rule_id"));
    JSON_EACH (analyzer, json_object_get(report, "analyzers"))
        if (inspect_fell_short(analyzer))
            add_word(incomplete, get_text(analyzer, "name"));
    escape_csv(out, findings->str);
    g_string_append_printf(out, ",%s\n", incomplete->str);
}

void output_sarif(Output *output, json_t *report) {
    if (!output->sarif)
        output->sarif = sarif_new("inspect");
    if (!report) {
        sarif_finish(output->sarif, NULL, output->out);
        return;
    }
    const char *path = report_text(report, "file", "path");
    JSON_EACH (finding, json_object_get(report, "findings"))
        sarif_add_json(output->sarif, finding, path);
    JSON_EACH (analyzer, json_object_get(report, "analyzers")) {
        if (!inspect_fell_short(analyzer))
            continue;
        g_autofree char *cause =
            g_strjoin(": ", get_text(analyzer, "name"), get_text(analyzer, "detail"), NULL);
        sarif_add_failure(output->sarif, path, cause);
    }
}
