// Matches a string against a thousand patterns at once. Each is filed under the first bytes of
// some text that its matches must hold, so one pass over the string finds the few worth trying.
#include "inspect/rules/rules.h"

enum { KEY_LENGTH = 4 };

// Bit 5 is all that the cases differ in.
static unsigned bucket_of(const char *text) {
    uint32_t word;
    memcpy(&word, text, sizeof word);
    return (word | 0x20202020) * 0x9e3779b1U >> 16 & (CLUE_BUCKETS - 1);
}

static void add_clue(RuleSet *set, Feature *feature, const char *text) {
    Clue **list = strlen(text) >= KEY_LENGTH ? &set->clues[bucket_of(text)] : &set->short_clues;
    Clue clue = {arena_printf(&set->arena, "%s", text), feature, *list};
    *list = arena_copy(&set->arena, &clue, sizeof clue);
}

// From the start of a group, a class or an escape to its last character.
static const char *skip(const char *at, const char *end) {
    if (*at == '\\')
        return MIN(at + 1, end - 1);
    char closer = *at == '(' ? ')' : *at == '[' ? ']' : '}';
    at += 1 + (closer == ']' && at[1] == '^');
    for (at += closer == ']' && *at == ']'; at < end - 1 && *at != closer; at++)
        if (*at == '\\' || (closer == ')' && strchr("([", *at)))
            at = skip(at, end);
    return MIN(at, end - 1);
}

// The longest plain text in one alternative of a regex. Returns where that ends.
static const char *longest_literal(const char *at, const char *end, GString *best) {
    g_autoptr(GString) run = g_string_new(NULL);
    for (;; at++) {
        bool ends = at == end || *at == '|';
        bool escaped = !ends && *at == '\\' && !g_ascii_isalnum(at[1]);
        if (escaped || (!ends && !strchr("\\([{.^$*+?", *at))) {
            at += escaped;
            g_string_append_c(run, *at);
            continue;
        }
        if (!ends && strchr("*?{", *at) && run->len)
            g_string_truncate(run, run->len - 1);
        if (run->len > best->len)
            g_string_assign(best, run->str);
        g_string_truncate(run, 0);
        if (ends)
            return at;
        if (strchr("\\([{", *at))
            at = skip(at, end);
    }
}

// Whether it has an escape or an option after which characters are not what they seem.
static bool is_subtle(const char *at, const char *end) {
    for (; at < end; at++) {
        if ((*at == '\\' && !g_ascii_ispunct(*++at) && !strchr("dDsSwWbBnrtAZ ", *at)) ||
            (*at == '(' && at[1] == '?' && !strchr(":=!<", at[2])) || (*at == '[' && at[1] == ':'))
            return true;
    }
    return false;
}

void rules_add_clues(RuleSet *set, Feature *feature) {
    const char *text = feature->key.text, *end = strrchr(text, '/');
    if (!feature->regex || is_subtle(text + 1, end)) {
        add_clue(set, feature, feature->regex ? "" : text);
        return;
    }
    while (text < end) {
        g_autoptr(GString) best = g_string_new(NULL);
        text = longest_literal(text + 1, end, best);
        add_clue(set, feature, best->str);
    }
}

static bool holds(const Feature *feature, const char *text) {
    return feature->regex ? g_regex_match(feature->regex, text, 0, NULL)
                          : strstr(text, feature->key.text) != NULL;
}

void rules_match_text(const RuleSet *set, const char *text, bool in_file_scope, FeatureTaker *take,
                      void *context) {
    const Feature *exact = rules_feature(set, (FeatureKey){FEATURE_STRING, .text = text});
    if (exact)
        take(context, exact);
    for (const Clue *clue = set->short_clues; clue; clue = clue->next)
        if ((!in_file_scope || clue->feature->in_file_scope) && strcasestr(text, clue->text) &&
            holds(clue->feature, text))
            take(context, clue->feature);
    // A long string may hold a clue many times over, and the whole is tried only at the first.
    for (size_t i = 0, length = strlen(text); i + KEY_LENGTH <= length; i++)
        for (const Clue *clue = set->clues[bucket_of(text + i)]; clue; clue = clue->next)
            if ((!in_file_scope || clue->feature->in_file_scope) &&
                g_ascii_strncasecmp(text + i, clue->text, strlen(clue->text)) == 0 &&
                strcasestr(text, clue->text) == text + i && holds(clue->feature, text))
                take(context, clue->feature);
}
