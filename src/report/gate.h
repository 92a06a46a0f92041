// Sorts a run's findings into new and persisting ones, by a baseline and by comments in the source,
// and reports them. docs/gate.md describes it for users.
//
//     Gate *gate = gate_open("scan", &options, error);   before the work, so bad files fail early
//     gate_add_rule(gate, rule);                         what was looked for
//     gate_add_unit(gate, "a.c", NULL);                  and where
//     gate_judge(gate, findings, error);                 gate.c, and gate_match.c for the baseline
//     gate_text(gate, out, false);                       gate_report.c
#pragma once

#include "report/finding.h"

typedef struct Gate Gate;

// As in include/assay/gate.h.
typedef struct {
    const char *baseline, *changed_files, *since, *show;
    unsigned max_new_findings;
    bool updates, prunes, needs_reasons;
} GateOptions;

Gate *gate_open(const char *command, const GateOptions *options, GError **error);
void gate_free(Gate *gate);

// What a run with an unusual profile found, only a run with that profile can resolve.
void gate_set_profile(Gate *gate, const char *name);
void gate_add_rule(Gate *gate, const FindingRule *rule);
// `cause` says why it was not checked whole, or is NULL.
void gate_add_unit(Gate *gate, const char *path, const char *cause);
// A header or a module that was checked with some unit.
void gate_add_file(Gate *gate, const char *path);
// Call it once, after those. It writes the baseline if the options ask. The findings and the rules
// must outlive the gate.
bool gate_judge(Gate *gate, Findings findings, GError **error);

bool gate_fails(const Gate *gate);
bool gate_has_failed_units(const Gate *gate);

void gate_text(const Gate *gate, GString *out, bool colour);
void gate_json_lines(const Gate *gate, GString *out);
// These take the command's own part of the document.
void gate_json(const Gate *gate, GString *out, json_t *summary);
void gate_sarif(const Gate *gate, GString *out, json_t *summary);
// Lines for standard error: comments that hide nothing, and what an update did.
void gate_remarks(const Gate *gate, GString *out);
