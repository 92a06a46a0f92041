// Tries the rules on each function, and then on the file.
#include "base/pool.h"
#include "inspect/rules/code.h"

static void read_function(void *walkers, uint32_t index, Arena *scratch, unsigned worker) {
    walker_read((Walker *)walkers + worker, index, scratch);
}

static bool needs_mnemonic(const Term *term, const uint32_t *globals) {
    if (!term_is_possible(term, globals))
        return false;
    VEC_EACH (child, term->children)
        if (needs_mnemonic(child, globals))
            return true;
    const Feature *feature = term->feature;
    return feature && (feature->key.kind == FEATURE_MNEMONIC ||
                       (feature->key.kind == FEATURE_PART &&
                        needs_mnemonic(&feature->providers.at[0]->term, globals)));
}

static void read_functions(Inspection *in, const Matcher *file) {
    const RuleSet *set = file->set;
    // Where mnemonics take a disassembler, that is slow.
    bool wants_mnemonics = false;
    VEC_EACH (rule, set->sorted)
        wants_mnemonics |= (*rule)->finding.id && needs_mnemonic(&(*rule)->term, file->counts);
    Walker *walkers = ARENA_NEW(&in->arena, Walker, in->arenas.count);
    for (uint32_t i = 0; i < in->arenas.count; i++)
        walkers[i] = (Walker){in, matcher_new(set, &in->layout, &in->arenas.at[i]), wants_mnemonics,
                              g_hash_table_new(g_int64_hash, g_int64_equal)};
    pool_for(in->arenas.count, in->program->functions.count, read_function, walkers);
    for (uint32_t i = 0; i < in->arenas.count; i++) {
        VEC_EACH (match, walkers[i].matcher.matches)
            VEC_PUSH(&in->arena, in->matches, *match);
        g_hash_table_unref(walkers[i].data);
    }
}

typedef struct {
    Matcher *m;
    const FileString *string;
} Seen;

static void take_string(void *context, const Feature *feature) {
    const Seen *seen = context;
    VEC_PUSH(seen->m->arena, seen->m->hits,
             (Hit){seen->string->offset, feature, seen->string->text});
}

// Under any key of one byte, "MZ" is two bytes with the same xor.
static void find_embedded(const Inspection *in, Matcher *m) {
    enum { HEADER_FIELD = 0x3c };
    FeatureKey key = {FEATURE_CHARACTERISTIC, .text = "embedded pe"};
    for (size_t i = 1; rules_feature(m->set, key) && i + HEADER_FIELD + 4 <= in->size; i++) {
        while (i + HEADER_FIELD + 4 < in->size && (in->bytes[i] ^ in->bytes[i + 1]) != ('M' ^ 'Z'))
            i++;
        uint32_t mask = (in->bytes[i] ^ 'M') * 0x01010101U;
        Reader field = inspect_bytes(in, i + HEADER_FIELD, 4);
        Reader signature = inspect_bytes(in, i + (reader_unsigned(&field, 4) ^ mask), 4);
        if ((in->bytes[i] ^ in->bytes[i + 1]) == ('M' ^ 'Z') &&
            (reader_unsigned(&signature, 4) ^ mask) == 0x4550 && !signature.failed)
            matcher_add(m, key, inspect_at_offset(in, i, 0).address ?: i);
    }
}

static void add_export(Inspection *in, Matcher *m, const Linkage *export) {
    if (export->name)
        matcher_add(m, (FeatureKey){FEATURE_EXPORT, .text = export->name}, export->address);
    if (!export->library)
        return;
    char *forward = arena_printf(&in->arena, "%s", export->library);
    for (char *c = forward, *dot = strrchr(forward, '.'); dot && c < dot; c++)
        *c = g_ascii_tolower(*c);
    matcher_add(m, (FeatureKey){FEATURE_EXPORT, .text = forward}, export->address);
    matcher_add(m, (FeatureKey){FEATURE_CHARACTERISTIC, .text = "forwarded export"},
                export->address);
}

static void add_file_features(Inspection *in, Matcher *m) {
    VEC_EACH (string, in->strings)
        rules_match_text(m->set, string->text, true, take_string, &(Seen){m, string});
    VEC_EACH (import, in->layout.imports)
        matcher_add_symbol(m, FEATURE_IMPORT, import->library, import->name, import->ordinal,
                           import->address);
    VEC_EACH (export, in->layout.exports)
        add_export(in, m, export);
    VEC_EACH (section, in->layout.sections)
        matcher_add(m, (FeatureKey){FEATURE_SECTION, .text = section->name}, section->address);
    for (uint32_t i = 0; in->program && i < in->program->functions.count; i++) {
        const Function *function = &in->program->functions.at[i];
        if (function->library)
            matcher_add(m, (FeatureKey){FEATURE_FUNCTION_NAME, .text = function->library->name},
                        function->address);
    }
    find_embedded(in, m);
}

static int by_rule(const void *a, const void *b) {
    const RuleMatch *first = a, *second = b;
    if (first->rule != second->rule)
        return first->rule->index < second->rule->index ? -1 : 1;
    if (first->function != second->function)
        return first->function < second->function ? -1 : 1;
    return (first->address > second->address) - (first->address < second->address);
}

static void sort_matches(Inspection *in) {
    VEC_SORT(in->matches, by_rule);
}

void rules_run(Inspection *in) {
    Matcher m = matcher_new(in->inspector->rules, &in->layout, &in->arena);
    if (in->program)
        read_functions(in, &m);
    sort_matches(in);
    VEC_EACH (match, in->matches)
        VEC_EACH (feature, match->rule->announces)
            if ((*feature)->in_file_scope || (*feature)->key.kind == FEATURE_PART)
                VEC_PUSH(&in->arena, m.hits, (Hit){match->address, *feature, NULL});
    add_file_features(in, &m);
    matcher_close(&m, SCOPE_FILE, 0, 0);
    VEC_EACH (match, m.matches)
        VEC_PUSH(&in->arena, in->matches, *match);
    sort_matches(in);
}
