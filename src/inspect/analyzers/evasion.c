// Signs that the code looks for debuggers, virtual machines and sandboxes. They are the rules of
// one namespace, and are matched in the same pass as the others.
#include "inspect/rules/rules.h"

AnalyzerStatus inspect_evasion(Inspection *in) {
    return json_object_get(in->report, "rules") ? capabilities_report(in, true)
                                                : inspect_with(in, ANALYZER_capabilities, false);
}
