// The user's YARA rules. A match is of medium severity unless its rule's `severity` says otherwise.
#include "inspect/inspect.h"

static void report(Inspection *in, const json_t *match) {
    const json_t *meta = json_object_get(match, "meta"),
                 *strings = json_object_get(match, "strings");
    const char *name = get_text(match, "rule"), *description = get_text(meta, "description");
    FindingRule *rule = ARENA_NEW(&in->arena, FindingRule, 1);
    *rule = (FindingRule){arena_printf(&in->arena, "yara/%s", name), "yara", SEVERITY_MEDIUM,
                          CONFIDENCE_SURE, .title = description ? description : name};
    Severity severity;
    if (severity_parse(get_text(meta, "severity"), &severity))
        rule->severity = severity;
    if (!json_array_size(strings))
        inspect_find(in, rule, inspect_at_offset(in, 0, 0), "its condition holds");
    JSON_EACH (string, strings)
        inspect_find(in, rule,
                     inspect_at_offset(in, (uint64_t)get_number(string, "offset"),
                                       (uint64_t)get_number(string, "size")),
                     "%s matches", get_text(string, "name"));
    // Two files may have a rule of one name.
    Finding *finding = &in->findings.at[in->findings.count - 1];
    finding->fingerprint = finding_fingerprint(
        &in->arena, rule, (const char *[]){in->path, get_text(match, "namespace"), NULL});
}

AnalyzerStatus inspect_yara(Inspection *in) {
    if (!in->inspector->yara)
        return inspect_because(in, ANALYZER_NOT_APPLICABLE, "no rules were given with --yara");
    g_autofree char *problem = NULL;
    json_t *matches = in->inspector->module->yara_scan(in->inspector->yara,
                                                       inspect_bytes(in, 0, in->size), &problem);
    if (!matches)
        return inspect_because(in, ANALYZER_FAILED, "%s", problem);
    json_object_set_new(in->report, "yara", matches);
    JSON_EACH (match, matches)
        report(in, match);
    return json_array_size(matches) ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}
