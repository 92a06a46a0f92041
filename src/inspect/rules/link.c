// A set of rules: loading it, ordering its rules, and filing each under its triggers.
#include "inspect/rules/rules.h"
#include "inspect/sketch.h"

static const uint8_t own_rules[] = {
#include "rules_text.inc"
};

static guint hash_key(const void *item) {
    const FeatureKey *key = item;
    return (guint)hash_pair(key->kind << 8 | key->operand,
                            key->number ^ (key->text ? g_str_hash(key->text) : 0));
}

static gboolean same_key(const void *first, const void *second) {
    const FeatureKey *a = first, *b = second;
    return a->kind == b->kind && a->operand == b->operand && a->number == b->number &&
           g_strcmp0(a->text, b->text) == 0;
}

RuleSet *rules_new(void) {
    RuleSet *set = g_new0(RuleSet, 1);
    set->by_key = g_hash_table_new(hash_key, same_key);
    return set;
}

void rules_free(RuleSet *set) {
    if (!set)
        return;
    VEC_EACH (feature, set->features)
        g_clear_pointer(&(*feature)->regex, g_regex_unref);
    g_hash_table_unref(set->by_key);
    arena_free(&set->arena);
    g_free(set);
}

Feature *rules_intern(RuleSet *set, FeatureKey key) {
    Feature *feature = g_hash_table_lookup(set->by_key, &key);
    if (feature)
        return feature;
    if (key.text)
        key.text = arena_text(&set->arena, key.text);
    feature = ARENA_NEW(&set->arena, Feature, 1);
    *feature = (Feature){key, .index = set->features.count};
    VEC_PUSH(&set->arena, set->features, feature);
    g_hash_table_add(set->by_key, feature);
    return feature;
}

static void announce_namespaces(RuleSet *set, Rule *rule) {
    g_autofree char *space = g_strdup(rule->namespace);
    for (char *end = space ? space + strlen(space) : NULL; end; end = strrchr(space, '/')) {
        *end = 0;
        Feature *feature = g_hash_table_lookup(
            set->by_key, &(FeatureKey){FEATURE_MATCH, 0, rule->is_users, space});
        if (feature) {
            VEC_PUSH(&set->arena, feature->providers, rule);
            VEC_PUSH(&set->arena, rule->announces, feature);
        }
    }
}

// Only supported rules are among the sorted ones, and they come before their users.
static bool is_provided(const Feature *feature, const uint32_t *globals) {
    VEC_EACH (rule, feature->providers)
        if ((*rule)->index != UINT32_MAX &&
            (feature->key.kind == FEATURE_MATCH || term_is_possible(&(*rule)->term, globals)))
            return true;
    return false;
}

bool term_is_possible(const Term *term, const uint32_t *globals) {
    const Feature *feature = term->feature;
    uint32_t count = 0;
    VEC_EACH (child, term->children)
        count += term_is_possible(child, globals);
    if (!feature || !term->least)
        return count >= term->least;
    if (feature->key.kind >= FEATURE_MATCH)
        return is_provided(feature, globals);
    return feature->key.kind != FEATURE_NEVER &&
           (!globals || !feature_is_global(feature) || globals[feature->index]);
}

static uint32_t cost_of(const Feature *feature) {
    switch (feature->key.kind) {
    case FEATURE_NEVER: return 0;
    case FEATURE_MNEMONIC: return 100;
    case FEATURE_BLOCKS: return 1000;
    case FEATURE_NUMBER:
    case FEATURE_OFFSET: return feature->key.number <= 0x100 ? 30 : 2;
    case FEATURE_CHARACTERISTIC: return 20;
    case FEATURE_MATCH:
    case FEATURE_PART: return 10;
    default: return feature_is_global(feature) ? UINT32_MAX : 1;
    }
}

static int by_cost(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    uint32_t first = ((const Term *)a)->cost, second = ((const Term *)b)->cost;
    return (first > second) - (first < second);
}

// If k of n children must hold, then one of any n - k + 1 does.
static uint32_t trigger_count(const Term *term) {
    return term->least <= term->children.count ? term->children.count - term->least + 1 : 0;
}

static void weigh(Term *term) {
    VEC_EACH (child, term->children)
        weigh(child);
    g_qsort_with_data(term->children.at, (int)term->children.count, sizeof(Term), by_cost, NULL);
    uint64_t cost = !term->least ? UINT32_MAX : term->feature ? cost_of(term->feature) : 0;
    for (uint32_t i = 0; term->least && i < trigger_count(term); i++)
        cost += term->children.at[i].cost;
    term->cost = MIN(cost, UINT32_MAX);
}

static void file_under(RuleSet *set, const Rule *rule, const Term *term) {
    if (term->feature)
        VEC_PUSH(&set->arena, term->feature->triggers[rule->scope], rule->index);
    for (uint32_t i = 0; i < trigger_count(term); i++)
        file_under(set, rule, &term->children.at[i]);
}

static void place(RuleSet *set, Rule *rule);

static void place_providers(RuleSet *set, const Term *term) {
    VEC_EACH (child, term->children)
        place_providers(set, child);
    if (term->feature)
        VEC_EACH (provider, term->feature->providers)
            place(set, *provider);
}

static void place(RuleSet *set, Rule *rule) {
    if (rule->is_placed)
        return;
    rule->is_placed = true;
    place_providers(set, &rule->term);
    bool is_supported = term_is_possible(&rule->term, NULL);
    set->counts[rule->is_users] += rule->finding.id != NULL;
    set->unsupported[rule->is_users] += rule->finding.id && !is_supported;
    if (!is_supported)
        return;
    rule->index = set->sorted.count;
    VEC_PUSH(&set->arena, set->sorted, rule);
    weigh(&rule->term);
    if (rule->term.cost == UINT32_MAX)
        VEC_PUSH(&set->arena, set->always[rule->scope], rule->index);
    else
        file_under(set, rule, &rule->term);
}

void rules_link(RuleSet *set) {
    VEC_EACH (rule, set->rules) {
        (*rule)->index = UINT32_MAX;
        announce_namespaces(set, *rule);
    }
    VEC_EACH (rule, set->rules)
        place(set, *rule);
}

RuleSet *rules_load(const char *const *files, GError **error) {
    RuleSet *set = rules_new();
    bool sound =
        rules_parse(set, "data/rules", reader_over(own_rules, sizeof own_rules), false, error);
    for (; sound && *files; files += 2) {
        uint32_t before = set->rules.count;
        sound = rules_parse(set, files[0], reader_over(files[1], strlen(files[1])), true, error) &&
                (set->rules.count > before || error_set(error, "%s: holds no rule", files[0]));
    }
    if (sound)
        rules_link(set);
    else
        g_clear_pointer(&set, rules_free);
    return set;
}
