// The gate, for the commands that end in findings.
#pragma once

#include "assay/gate.h"
#include "report/gate.h"

Gate *api_gate_open(const char *command, const AssayGateOptions *options, GError **error);
AssayStatus api_gate_status(const Gate *gate);
// Takes `summary`, the command's own part of the JSON document. NULL for a format that it lacks.
char *api_gate_report(const Gate *gate, AssayFormat format, bool colour, json_t *summary);
