// Any text must be refused, or be rules that can be linked and matched.
#include "inspect/rules/rules.h"

static void ignore(void *context G_GNUC_UNUSED, const Feature *feature G_GNUC_UNUSED) {}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    RuleSet *set = rules_new();
    if (rules_parse(set, "input", reader_over(data, size), true, NULL)) {
        rules_link(set);
        rules_match_text(set, "some text", false, ignore, NULL);
        Matcher matcher = matcher_new(set, &(Layout){.format = LAYOUT_ELF}, &set->arena);
        VEC_EACH (feature, set->features)
            if (!feature_is_global(*feature))
                VEC_PUSH(&set->arena, matcher.hits, (Hit){0, *feature, NULL});
        for (RuleScope scope = 0; scope < SCOPE_COUNT; scope++)
            matcher_close(&matcher, scope, 0, 0);
    }
    rules_free(set);
    return 0;
}
