// What `scan` can report, and the named sets of rules and limits.
#pragma once

#include "base/error.h"
#include "report/finding.h"

typedef enum {
    RULE_STACK_OVERFLOW,
    RULE_HEAP_OVERFLOW,
    RULE_GLOBAL_OVERFLOW,
    RULE_UNDERWRITE,
    RULE_OVERREAD,
    RULE_UNDERREAD,
    RULE_USE_AFTER_FREE,
    RULE_USE_AFTER_RETURN,
    RULE_DOUBLE_FREE,
    RULE_BAD_FREE,
    RULE_MEMORY_LEAK,
    RULE_STREAM_LEAK,
    RULE_NULL,
    RULE_UNCHECKED,
    RULE_UNINITIALISED,
    RULE_DIVISION,
    RULE_OVERFLOW,
    RULE_UNDERFLOW,
    RULE_SHIFT,
    RULE_SIZE_WRAP,
    RULE_UNSIGNED_WRAP,
    RULE_FORMAT,
    RULE_COMMAND,
    RULE_SQL,
    RULE_PATH,
    RULE_CREDENTIAL,
    RULE_INDEX,
    RULE_UNWRAP,
    RULE_OVERFLOW_TRAP,
    RULE_UNSAFE_API,
    RULE_TRANSMUTE,
    RULE_UNSAFE_BLOCK,
    RULE_CRYPTO,
    RULE_COUNT
} Rule;

typedef uint64_t RuleSet;

static inline RuleSet rule_bit(Rule rule) {
    return (RuleSet)1 << rule;
}

typedef struct {
    FindingRule finding; // its category is the group that --detectors knows it by
    uint8_t doubts;      // the most that a path to it may have; see engine/fault.c
} ScanRule;

extern const ScanRule scan_rules[RULE_COUNT];

// Everything that decides the findings, apart from the input.
typedef struct {
    const char *name;
    RuleSet rules;
    uint32_t steps;        // for each pass over a function
    uint32_t visits;       // of one block, by paths that differ
    uint32_t solver_limit; // in Z3's units of work
    uint8_t more_doubts;
} ScanProfile;

// `detectors` holds rules and groups between commas, each of which `-` takes away. Both may be
// NULL.
bool scan_profile(const char *name, const char *detectors, ScanProfile *profile, GError **error);
