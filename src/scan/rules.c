#include "scan/rules.h"

#define RULE(id, group, severity, doubts, title, help, ...)                                        \
    { {id, group, SEVERITY_##severity, CONFIDENCE_HIGH, title, help, NULL, {__VA_ARGS__}}, doubts }

#define CHECK_LENGTH "Check the index or length against the size of the buffer first."

const ScanRule scan_rules[RULE_COUNT] = {
    [RULE_STACK_OVERFLOW] = RULE("stack-overflow", "bounds", CRITICAL, 1,
                                 "Write past the end of a stack buffer", CHECK_LENGTH, 121, 787),
    [RULE_HEAP_OVERFLOW] = RULE("heap-overflow", "bounds", CRITICAL, 1,
                                "Write past the end of a heap block", CHECK_LENGTH, 122, 787),
    [RULE_GLOBAL_OVERFLOW] = RULE("global-overflow", "bounds", HIGH, 1,
                                  "Write past the end of a global buffer", CHECK_LENGTH, 787),
    [RULE_UNDERWRITE] =
        RULE("buffer-underwrite", "bounds", HIGH, 1, "Write before the start of a buffer",
             "Check that the index is not negative.", 124, 787),
    [RULE_OVERREAD] = RULE("buffer-overread", "bounds", HIGH, 1, "Read past the end of a buffer",
                           "Check the index or length, and end every string with a NUL.", 126, 125),
    [RULE_UNDERREAD] =
        RULE("buffer-underread", "bounds", HIGH, 1, "Read before the start of a buffer",
             "Check that the index is not negative.", 127, 125),
    [RULE_USE_AFTER_FREE] =
        RULE("use-after-free", "lifetime", CRITICAL, 2, "Use of freed memory",
             "Free it after its last use, and take new pointers after realloc.", 416),
    [RULE_USE_AFTER_RETURN] =
        RULE("use-after-return", "lifetime", HIGH, 1, "A local variable outlives its function",
             "Allocate it, or have the caller supply the room.", 562),
    [RULE_DOUBLE_FREE] =
        RULE("double-free", "lifetime", HIGH, 2, "Memory is freed twice",
             "Give it one owner, or set the pointer to NULL once it is freed.", 415),
    [RULE_BAD_FREE] =
        RULE("bad-free", "lifetime", HIGH, 1, "Free of what was not so allocated",
             "Release the very pointer that the matching allocator gave.", 590, 761, 762),
    [RULE_MEMORY_LEAK] = RULE("memory-leak", "leaks", MEDIUM, 2, "Memory is never freed",
                              "Free it on every way out of the function.", 401),
    [RULE_STREAM_LEAK] = RULE("stream-leak", "leaks", LOW, 2, "A stream is never closed",
                              "Close it on every way out of the function.", 775),
    [RULE_NULL] = RULE("null-dereference", "null", MEDIUM, 1, "Use of a null pointer",
                       "Test the pointer, and leave before using it.", 476),
    [RULE_UNCHECKED] = RULE("unchecked-null", "null", MEDIUM, 2, "Use of a result that may be null",
                            "Test the result before using it.", 690, 476),
    [RULE_UNINITIALISED] =
        RULE("uninitialised-read", "uninitialised", MEDIUM, 1,
             "Use of memory that was never written", "Give it a value on every path.", 457),
    [RULE_DIVISION] = RULE("division-by-zero", "arithmetic", MEDIUM, 1, "Division by zero",
                           "Test the divisor first.", 369),
    [RULE_OVERFLOW] = RULE("signed-overflow", "arithmetic", MEDIUM, 1,
                           "Signed arithmetic passes its largest value",
                           "Check the operands first, or compute in a wider type.", 190),
    [RULE_UNDERFLOW] = RULE("signed-underflow", "arithmetic", MEDIUM, 1,
                            "Signed arithmetic passes its least value",
                            "Check the operands first, or compute in a wider type.", 191),
    [RULE_SHIFT] = RULE("bad-shift", "arithmetic", LOW, 0, "Shift by too many bits",
                        "Keep the count below the width of the type.", 1335),
    [RULE_SIZE_WRAP] =
        RULE("size-wrap", "arithmetic", HIGH, 2, "A size wraps round or is cut short",
             "Limit the count before computing the size.", 190, 680),
    [RULE_UNSIGNED_WRAP] =
        RULE("unsigned-wrap", "arithmetic", LOW, 1, "Unsigned arithmetic on input wraps round",
             "Check the operands first, unless wrapping is meant.", 190, 191),
    [RULE_FORMAT] = RULE("format-string", "injection", HIGH, 2, "Input is used as a format",
                         "Pass it as an argument of \"%s\".", 134),
    [RULE_COMMAND] =
        RULE("command-injection", "injection", CRITICAL, 2, "Input becomes part of a command",
             "Run a fixed program with the input as one argument, and no shell.", 78),
    [RULE_SQL] = RULE("sql-injection", "injection", CRITICAL, 2, "Input becomes part of a query",
                      "Bind it as a parameter of a prepared statement.", 89),
    [RULE_PATH] = RULE("path-traversal", "injection", HIGH, 2, "Input chooses a path",
                       "Refuse names that hold \"..\" or \"/\".", 22),
    [RULE_CREDENTIAL] =
        RULE("hardcoded-credential", "secrets", HIGH, 2, "A password or key is part of the program",
             "Read it from the environment or a file, and change this one.", 798),
    [RULE_INDEX] =
        RULE("unchecked-index", "traps", MEDIUM, 1, "Input can put an index out of range",
             "Compare it with the length first, or use a call that can fail, as Rust's get is.",
             129, 248),
    [RULE_UNWRAP] =
        RULE("forced-unwrap", "traps", MEDIUM, 1, "Input can make a forced value nil",
             "Unwrap it with guard let or if let, or give a default with ??.", 476, 248),
    [RULE_OVERFLOW_TRAP] =
        RULE("overflow-trap", "traps", MEDIUM, 1, "Input can make checked arithmetic overflow",
             "Limit the number first, or use a form that reports overflow.", 190, 248),
    [RULE_UNSAFE_API] =
        RULE("unsafe-api", "unsafe", HIGH, 1, "An unsafe function is given what it must not be",
             "Check what the function assumes first, or use its safe form.", 676, 119),
    [RULE_TRANSMUTE] = RULE(
        "transmute", "unsafe", LOW, 0, "A value is read as another type",
        "Use a checked conversion, or say in a SAFETY comment why every value is valid.", 704, 843),
    [RULE_UNSAFE_BLOCK] =
        RULE("unsafe-block", "unsafe", INFO, 0, "An unsafe block is not explained",
             "Say in a SAFETY comment above it why it is sound.", 242),
    [RULE_CRYPTO] =
        RULE("crypto-misuse", "crypto", HIGH, 2, "A broken algorithm, or a constant key or nonce",
             "Use a current algorithm, with a key that is kept secret and a new nonce each time.",
             327, 321, 329, 295),
};

#define ALL (((RuleSet)1 << RULE_COUNT) - 1)
#define USUAL (ALL & ~((RuleSet)1 << RULE_UNSIGNED_WRAP | (RuleSet)1 << RULE_UNSAFE_BLOCK))

static const ScanProfile profiles[] = {
    {"standard", USUAL, 40000, 24, 150000, 0},
    {"fast", USUAL, 8000, 8, 50000, 0},
    {"deep", ALL, 600000, 96, 2000000, 2},
};

static RuleSet rules_named(const char *name) {
    RuleSet rules = g_str_equal(name, "all") ? ALL : 0;
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        if (g_str_equal(name, scan_rules[rule].finding.id) ||
            g_str_equal(name, scan_rules[rule].finding.category))
            rules |= rule_bit(rule);
    return rules;
}

static bool choose_rules(const char *detectors, RuleSet *rules, GError **error) {
    g_auto(GStrv) names = g_strsplit(detectors, ",", -1);
    for (char **each = names; *each; each++) {
        bool removes = *g_strstrip(*each) == '-';
        RuleSet named = rules_named(*each + removes);
        if (!named)
            return error_set(error, "'%s' is no rule or group; `assay scan --list` shows them",
                             *each + removes);
        *rules = removes ? *rules & ~named : (each == names ? 0 : *rules) | named;
    }
    return (*names && *rules) || error_set(error, "--detectors leaves no rule to look for");
}

bool scan_profile(const char *name, const char *detectors, ScanProfile *profile, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
        if (!name || g_ascii_strcasecmp(name, profiles[i].name) == 0) {
            *profile = profiles[i];
            return !detectors || choose_rules(detectors, &profile->rules, error);
        }
    }
    return error_set(error, "there is no profile '%s'; use fast, standard or deep", name);
}
