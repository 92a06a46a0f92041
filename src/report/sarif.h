// Writes findings as one SARIF 2.1.0 run, in the form that GitHub's code scanning takes. It reads
// a finding's JSON form, so a stored report can be written again.
#pragma once

#include "report/finding.h"

typedef struct Sarif Sarif;

// Files under the working folder get paths relative to it, as code scanning needs.
Sarif *sarif_new(const char *command);
// Lists a rule with its help, whether or not it finds anything. Others are listed as they appear.
void sarif_add_rule(Sarif *sarif, const FindingRule *rule);
// Takes what finding_json gives. `file` stands in wherever a location names none. Returns
// the result, which `sarif` keeps.
json_t *sarif_add_json(Sarif *sarif, json_t *finding, const char *file);
// Work that could not be done, which marks the run as not successful. `file` may be NULL.
void sarif_add_failure(Sarif *sarif, const char *file, const char *cause);
// Appends the document, and frees `sarif`. It takes `properties`, which may be NULL, for the run.
void sarif_finish(Sarif *sarif, json_t *properties, GString *out);
