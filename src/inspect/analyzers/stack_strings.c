// Text that a function builds in its frame, a few bytes at a time.
#include "inspect/inspect.h"
#include "inspect/summary.h"

static const FindingRule rule = {
    "obfuscation/stack-strings",
    "obfuscation",
    SEVERITY_INFO,
    CONFIDENCE_MEDIUM,
    "Text is built on the stack",
    "That hides it from a search. Compilers also fill small local arrays so.",
    .attack = "T1027"};

AnalyzerStatus inspect_stack_strings(Inspection *in) {
    bool found = false;
    for (uint32_t i = 0; i < in->program->functions.count; i++)
        VEC_EACH (built, in->summaries[i].stack_texts)
            found |= inspect_recover(
                in, &rule, "stack",
                inspect_at_address(in, built->address, &in->program->functions.at[i]), built->text);
    return found ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}
