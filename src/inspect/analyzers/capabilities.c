// What the code can do, by rules in capa's format: Assay's own, and the user's.
#include "inspect/rules/rules.h"
#include "report/escape.h"

enum { MOST_ADDRESSES = 200 };

static void add_evidence(Inspection *in, const RuleMatch *match) {
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_EACH (hit, match->evidence) {
        g_string_append(text, text->len ? ", " : "");
        if (hit->text)
            g_string_append_printf(text, "string: \"%.80s\"", hit->text);
        else
            g_string_append(text, hit->feature->label);
    }
    const Hit *first = match->evidence.count ? match->evidence.at : NULL;
    Place place = inspect_at_offset(in, 0, 0);
    if (match->function)
        place = inspect_at_address(in, first ? first->address : match->address, match->function);
    else if (first && first->text)
        place = inspect_at_offset(in, first->address, strlen(first->text));
    else if (first && first->address)
        place = inspect_at_address(in, first->address, NULL);
    inspect_find(in, &match->rule->finding, place, "%s", text->len ? text->str : "the rule holds");
}

static json_t *describe(const Rule *rule, size_t count, json_t *addresses) {
    g_auto(GStrv) ids = g_strsplit(rule->finding.attack ? rule->finding.attack : "", " ", -1);
    json_t *attack = json_array();
    for (char **id = ids; *id; id++)
        json_array_append_new(attack, text_new(*id));
    return json_pack("{so so ss so so sI sO}", "name", text_new(rule->finding.title), "namespace",
                     text_new(rule->namespace), "source", rule->is_users ? "user" : "builtin",
                     "rule_id", text_new(rule->finding.id), "attack", attack, "count",
                     (json_int_t)count, "addresses", addresses);
}

// What a C library can do says nothing of the program. The user's rules see all, as capa's would.
static bool counts(const RuleMatch *match) {
    return match->rule->is_users || !match->function ||
           !(match->function->is_runtime || match->function->is_library);
}

AnalyzerStatus capabilities_report(Inspection *in, bool evasive) {
    json_t *list = inspect_array(in, "capabilities");
    size_t before = json_array_size(list);
    for (uint32_t start = 0, end; start < in->matches.count; start = end) {
        const Rule *rule = in->matches.at[start].rule;
        bool wanted =
            !rule->is_hidden && g_str_equal(rule->finding.category, "anti-analysis") == evasive;
        json_auto_t *addresses = json_array();
        size_t count = 0;
        for (end = start; end < in->matches.count && in->matches.at[end].rule == rule; end++) {
            const RuleMatch *match = &in->matches.at[end];
            if (!wanted || !counts(match))
                continue;
            if (count++ < MOST_EXPLAINED)
                add_evidence(in, match);
            if (match->function && count <= MOST_ADDRESSES)
                json_array_append_new(addresses, escape_json_address(match->address));
        }
        if (count)
            json_array_append_new(list, describe(rule, count, addresses));
    }
    bool has_strings = in->statuses[ANALYZER_strings] < ANALYZER_SKIPPED;
    return inspect_with(in, has_strings ? ANALYZER_functions : ANALYZER_strings,
                        json_array_size(list) > before);
}

AnalyzerStatus inspect_capabilities(Inspection *in) {
    const RuleSet *set = in->inspector->rules;
    rules_run(in);
    json_object_set_new(in->report, "rules",
                        json_pack("{si si si}", "builtin", set->counts[false], "user",
                                  set->counts[true], "unsupported", set->unsupported[true]));
    return capabilities_report(in, false);
}
