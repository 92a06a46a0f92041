#include "api/gate.h"

Gate *api_gate_open(const char *command, const AssayGateOptions *options, GError **error) {
    GateOptions own = {options->baseline,       options->changed_files,    options->since,
                       options->show,           options->max_new_findings, options->update_baseline,
                       options->prune_baseline, options->require_reasons};
    return gate_open(command, &own, error);
}

AssayStatus api_gate_status(const Gate *gate) {
    return gate_fails(gate)              ? ASSAY_FINDINGS
           : gate_has_failed_units(gate) ? ASSAY_PARTIAL
                                         : ASSAY_OK;
}

char *api_gate_report(const Gate *gate, AssayFormat format, bool colour, json_t *summary) {
    json_auto_t *own = summary;
    GString *out = g_string_new(NULL);
    switch (format) {
    case ASSAY_TEXT: gate_text(gate, out, colour); break;
    case ASSAY_JSON: gate_json(gate, out, json_incref(own)); break;
    case ASSAY_JSONL: gate_json_lines(gate, out); break;
    case ASSAY_SARIF: gate_sarif(gate, out, json_incref(own)); break;
    default: return g_string_free(out, true);
    }
    return g_string_free(out, false);
}
