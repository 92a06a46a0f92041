// Rules in capa's format, compiled for speed.
//
// Each feature that a rule names gets a number, and a file's features that no rule names are
// dropped at once. Each rule is filed under a few rare features of which any match needs one, so
// most are never tried. A match is itself a feature, and rules are sorted so that it is known
// before the rules that use it.
#pragma once

#include "inspect/inspect.h"

typedef enum { SCOPE_INSTRUCTION, SCOPE_BLOCK, SCOPE_FUNCTION, SCOPE_FILE, SCOPE_COUNT } RuleScope;

typedef enum {
    FEATURE_NEVER, // needs a sandbox's trace or .NET's bytecode
    FEATURE_OS,
    FEATURE_ARCH,
    FEATURE_FORMAT, // these three hold for the whole file
    FEATURE_API,
    FEATURE_STRING,
    FEATURE_SUBSTRING,
    FEATURE_REGEX,
    FEATURE_BYTES,
    FEATURE_NUMBER,
    FEATURE_OFFSET,
    FEATURE_MNEMONIC,
    FEATURE_CHARACTERISTIC,
    FEATURE_BLOCKS,
    FEATURE_EXPORT,
    FEATURE_IMPORT,
    FEATURE_SECTION,
    FEATURE_FUNCTION_NAME,
    FEATURE_MATCH, // of a name or namespace; its number is 1 among the user's rules
    FEATURE_PART,  // a match of part of a rule in a smaller scope
} FeatureKind;

typedef struct {
    FeatureKind kind;
    uint8_t operand; // 1 + its index, or 0 for any
    uint64_t number;
    const char *text;
} FeatureKey;

typedef struct Rule Rule;

typedef struct {
    FeatureKey key;
    uint32_t index;
    const char *label;  // as a rule spells it
    bool in_file_scope; // of some rule
    GRegex *regex;
    Reader bytes;
    VEC(Rule *) providers;         // whose matches it stands for
    Indices triggers[SCOPE_COUNT]; // the rules to try when it is present
} Feature;

// It holds when the count of a feature, or else of its true children, is within its bounds.
typedef struct Term {
    Feature *feature;
    VEC(struct Term) children;
    uint32_t least, most;
    uint32_t cost; // how often its triggers are met; UINT32_MAX if it can hold with none
} Term;

struct Rule {
    FindingRule finding; // its title is the rule's name
    const char *namespace;
    RuleScope scope;
    bool is_users;
    bool is_hidden; // a part or a library rule, for other rules to use
    Term term;
    VEC(Feature *) announces;
    uint32_t index; // in RuleSet.sorted
    bool is_placed;
};

// Text that must be in a string for a substring or regex to match it.
typedef struct Clue {
    const char *text; // in either case; may be empty
    Feature *feature;
    struct Clue *next;
} Clue;

enum { CLUE_BUCKETS = 1 << 14 };

struct RuleSet {
    VEC(Rule *) rules, sorted;
    VEC(Feature *) features;
    GHashTable *by_key;
    Indices always[SCOPE_COUNT];
    Clue *clues[CLUE_BUCKETS], *short_clues;
    VEC(Feature *) by_first_byte[256];
    unsigned counts[2], unsupported[2]; // by is_users
    Arena arena;
};

// Assay's own rules, and those in `files`: a path and a text in turn, and then NULL.
RuleSet *rules_load(const char *const *files, GError **error);
void rules_free(RuleSet *set);

// The steps of loading.
RuleSet *rules_new(void);
bool rules_parse(RuleSet *set, const char *path, Reader text, bool is_users, GError **error);
void rules_link(RuleSet *set);
Feature *rules_intern(RuleSet *set, FeatureKey key);
void rules_add_clues(RuleSet *set, Feature *feature);

// NULL if no rule names it.
static inline const Feature *rules_feature(const RuleSet *set, FeatureKey key) {
    return g_hash_table_lookup(set->by_key, &key);
}

static inline bool feature_is_global(const Feature *feature) {
    return feature->key.kind <= FEATURE_FORMAT;
}

// Whether the term can hold, given by feature whether each global one does; NULL allows all.
bool term_is_possible(const Term *term, const uint32_t *globals);

// Calls `take` for each string, substring and regex feature that `text` has; perhaps twice.
typedef void FeatureTaker(void *context, const Feature *feature);
void rules_match_text(const RuleSet *set, const char *text, bool in_file_scope, FeatureTaker *take,
                      void *context);

// matcher.c

typedef struct {
    uint64_t address; // or for a string in the file's scope, its offset
    const Feature *feature;
    const char *text; // that was seen, where the feature's label does not say
} Hit;

struct RuleMatch {
    const Rule *rule;
    uint64_t address;
    const Function *function;
    VEC(Hit) evidence; // only for a rule's first few matches
};

// For one thread. The hits of a scope are those from some index to the end.
typedef struct {
    const RuleSet *set;
    const Function *function;
    VEC(Hit) hits;
    VEC(RuleMatch) matches;
    uint32_t *counts;  // by feature; 0 between scopes, except for global ones
    uint64_t *last;    // by feature, the address that was counted last
    uint32_t *matched; // by rule
    uint64_t *pending; // a bit for each rule
    Arena *arena;
} Matcher;

enum { MOST_EXPLAINED = 8 };

Matcher matcher_new(const RuleSet *set, const Layout *layout, Arena *arena);
// Tries the scope's rules on the hits from `start` on, and adds a hit for each match.
void matcher_close(Matcher *m, RuleScope scope, uint32_t start, uint64_t address);

static inline void matcher_add(Matcher *m, FeatureKey key, uint64_t address) {
    const Feature *feature = rules_feature(m->set, key);
    if (feature)
        VEC_PUSH(m->arena, m->hits, (Hit){address, feature, NULL});
}

// run.c: matches all the rules in every scope, and sets the inspection's `matches`, sorted by
// rule and function.
void rules_run(Inspection *in);

// Makes findings of the matches that are signs of evasion, or of all the others.
AnalyzerStatus capabilities_report(Inspection *in, bool evasive);
