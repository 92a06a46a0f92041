// Tries rules on the features of one scope.
#include "arch/operands.h"
#include "inspect/rules/rules.h"

static void set_global(Matcher *m, FeatureKind kind, const char *text) {
    for (int i = 0; i < 2; i++) {
        const Feature *feature =
            rules_feature(m->set, (FeatureKey){kind, .text = i ? "any" : text});
        if (feature)
            m->counts[feature->index] = 1;
    }
}

static const char *system_of(const Layout *layout) {
    if (!layout->elf)
        return layout->pe ? "windows" : "macos";
    if (region_named(layout->sections, ".note.android.ident"))
        return "android";
    return layout->elf_facts.header.e_ident[EI_OSABI] == ELFOSABI_FREEBSD ? "freebsd" : "linux";
}

Matcher matcher_new(const RuleSet *set, const Layout *layout, Arena *arena) {
    static const char *const formats[] = {NULL, "elf", "pe", "macho"};
    Matcher m = {set,
                 .counts = ARENA_NEW(arena, uint32_t, set->features.count),
                 .last = ARENA_NEW(arena, uint64_t, set->features.count),
                 .matched = ARENA_NEW(arena, uint32_t, set->sorted.count),
                 .pending = ARENA_NEW(arena, uint64_t, bitset_words(set->sorted.count)),
                 .arena = arena};
    set_global(&m, FEATURE_OS, system_of(layout));
    set_global(&m, FEATURE_FORMAT, formats[layout->format]);
    set_global(&m, FEATURE_ARCH, layout->image ? arch_rule_name(layout->image->machine) : "any");
    return m;
}

static bool holds(const Matcher *m, const Term *term) {
    uint32_t count = term->feature ? m->counts[term->feature->index] : 0;
    uint32_t left = term->children.count;
    VEC_EACH (child, term->children) {
        if (count + left-- < term->least || (count >= term->least && term->most == UINT32_MAX))
            break;
        count += holds(m, child);
    }
    return count >= term->least && count <= term->most;
}

// For a part, the hits are sought from where it matched.
static void explain(Matcher *m, const Term *term, uint32_t start, uint64_t from, RuleMatch *match) {
    if (!term->most || !holds(m, term))
        return;
    VEC_EACH (child, term->children)
        explain(m, child, start, from, match);
    for (uint32_t i = start; term->feature && i < m->hits.count; i++) {
        Hit hit = m->hits.at[i];
        if (hit.feature != term->feature || hit.address < from)
            continue;
        if (hit.feature->key.kind == FEATURE_PART)
            explain(m, &hit.feature->providers.at[0]->term, start, hit.address, match);
        else if (match->evidence.count < MOST_EXPLAINED)
            VEC_PUSH(m->arena, match->evidence, hit);
        return;
    }
}

// Returns whether that gives a rule to try.
static bool count(Matcher *m, RuleScope scope, const Hit *hit) {
    uint32_t index = hit->feature->index;
    bool is_new = !m->counts[index];
    m->counts[index] += is_new || m->last[index] != hit->address;
    m->last[index] = hit->address;
    if (is_new)
        VEC_EACH (rule, hit->feature->triggers[scope])
            bitset_add(m->pending, *rule);
    return hit->feature->triggers[scope].count;
}

static void try_rule(Matcher *m, const Rule *rule, uint32_t start, uint64_t address) {
    if (!holds(m, &rule->term))
        return;
    RuleMatch match = {rule, address, .function = m->function};
    if (!rule->is_hidden && m->matched[rule->index]++ < MOST_EXPLAINED)
        explain(m, &rule->term, start, 0, &match);
    VEC_PUSH(m->arena, m->matches, match);
    VEC_EACH (feature, rule->announces) {
        VEC_PUSH(m->arena, m->hits, (Hit){address, *feature, NULL});
        count(m, rule->scope, &m->hits.at[m->hits.count - 1]);
    }
}

void matcher_close(Matcher *m, RuleScope scope, uint32_t start, uint64_t address) {
    const RuleSet *set = m->set;
    bool has_work = set->always[scope].count;
    VEC_EACH (rule, set->always[scope])
        bitset_add(m->pending, *rule);
    for (uint32_t i = start; i < m->hits.count; i++)
        has_work |= count(m, scope, &m->hits.at[i]);
    for (uint32_t word = 0; has_work && word < bitset_words(set->sorted.count); word++) {
        // Rules that use each other could set a bit that has been passed.
        for (uint64_t done = 0, bits; (bits = m->pending[word] & ~done);) {
            done |= bits ^ (bits - 1);
            try_rule(m, set->sorted.at[word * 64 + __builtin_ctzll(bits)], start, address);
        }
        m->pending[word] = 0;
    }
    for (uint32_t i = start; i < m->hits.count; i++)
        m->counts[m->hits.at[i].feature->index] = 0;
}
