// Triage of one file: a table of analyzers, each of which adds to a JSON report and to its
// findings.
//
// An analyzer is one file in analyzers/ and one row below. It may use what an earlier one left in
// the Inspection, and is not run if the one that it needs did not finish.
#pragma once

#include "inspect/layout.h"
#include "inspect/module/module.h"
#include "program/program.h"
#include "report/fields.h"
#include "report/finding.h"

enum { INSPECT_SCHEMA_VERSION = 1 };

typedef enum { PROFILE_FAST, PROFILE_STANDARD, PROFILE_DEEP, PROFILE_COUNT } Profile;
extern const char *const profile_names[PROFILE_COUNT];

typedef enum {
    ANALYZER_COMPLETED,
    ANALYZER_NOT_DETECTED, // it ran to its end, and there was nothing to find
    ANALYZER_NOT_APPLICABLE,
    ANALYZER_UNSUPPORTED,
    ANALYZER_SKIPPED,
    // From here on the report is incomplete.
    ANALYZER_DEPENDENCY_UNAVAILABLE,
    ANALYZER_TIMED_OUT,
    ANALYZER_FAILED,
} AnalyzerStatus;

// clang-format off
// X(name, the least profile that runs it, the analyzer that it needs)
#define ANALYZERS(X) \
    X(file,             FAST,     file) \
    X(hashes,           FAST,     file) \
    X(format,           FAST,     file) \
    X(entropy,          FAST,     file) \
    X(symbols,          FAST,     format) \
    X(resources,        FAST,     format) \
    X(overlay,          FAST,     format) \
    X(toolchain,        FAST,     format) \
    X(hardening,        FAST,     format) \
    X(anomalies,        FAST,     format) \
    X(packer,           FAST,     format) \
    X(fuzzy_hashes,     STANDARD, file) \
    X(signature,        STANDARD, format) \
    X(strings,          STANDARD, file) \
    X(yara,             STANDARD, file) \
    X(functions,        STANDARD, format) \
    X(similarity,       STANDARD, strings) \
    X(crypto,           STANDARD, file) \
    X(capabilities,     STANDARD, format) \
    X(evasion,          STANDARD, format) \
    X(stack_strings,    DEEP,     functions) \
    X(xor_strings,      DEEP,     file) \
    X(language_strings, DEEP,     functions) \
    X(decoded_strings,  DEEP,     functions)

#define X(name, profile, needs) ANALYZER_##name,
typedef enum { ANALYZERS(X) ANALYZER_COUNT } AnalyzerId;
#undef X
// clang-format on

typedef struct RuleSet RuleSet;
typedef struct RuleMatch RuleMatch;
typedef struct Summary Summary;

// What all the files of one run share. Read-only once made.
typedef struct {
    Profile profile;
    unsigned jobs;        // threads for one file
    bool lists_functions; // adds what a comparison of two files needs
    const Module *module;
    RuleSet *rules;
    YaraRules *yara;
    char *digest; // of all that can change a report
} Inspector;

// Printable ASCII, stored as it is or as UTF-16.
typedef struct {
    const char *text;
    uint32_t offset;
    bool wide;
} FileString;

typedef struct {
    const Inspector *inspector;
    const char *path;
    const char *slice; // of a universal file; NULL for the one that the report describes
    GMappedFile *file;
    const uint8_t *bytes;
    size_t size;
    Layout layout;
    const char *import_list; // the text that imphash and impfuzzy are hashes of, or NULL
    const char *language;    // "Go", "Rust", ".NET" and so on, or NULL
    VEC(FileString) strings;
    Program *program;
    Summary *summaries;      // by function
    VEC(Arena) arenas;       // by thread
    VEC(RuleMatch) matches;  // of the rules, once capabilities has run
    json_t *indicators;      // by kind, the set of those that are listed
    GHashTable *known_texts; // the plain strings, and those recovered so far

    json_t *report;
    Findings findings;
    AnalyzerStatus statuses[ANALYZER_COUNT];
    const char *detail; // the running analyzer's reason for its status
    json_t *outcomes;   // the report's "analyzers"
    Arena arena;
} Inspection;

#define X(name, profile, needs) AnalyzerStatus inspect_##name(Inspection *in);
ANALYZERS(X)
#undef X

// `rules` and `yara` list files and folders, end with NULL and may be NULL.
Inspector *inspector_new(Profile profile, const char *const *rules, const char *const *yara,
                         GError **error);
void inspector_free(Inspector *inspector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspector, inspector_free)
const Module *inspect_load_module(GError **error);

// How a supervisor steers one attempt at a file.
typedef struct {
    // By analyzer: what ended an earlier attempt in it. SIGALRM is a time-out.
    uint8_t signals[ANALYZER_COUNT];
    void (*starting)(void *context, AnalyzerId analyzer); // may be NULL
    void *context;
} Attempt;

// The report, which docs/schemas/inspect.schema.json describes. `attempt` may be NULL.
json_t *inspect_path(const Inspector *inspector, const char *path, const Attempt *attempt);
// Why the file could not be read, or NULL.
const char *inspect_unreadable(const json_t *report);
// Whether an entry of a report's "analyzers" did not finish.
bool inspect_fell_short(const json_t *analyzer);

// For analyzers (inspection.c).

// Sets the detail, for `return inspect_because(in, ANALYZER_FAILED, ...)`.
AnalyzerStatus inspect_because(Inspection *in, AnalyzerStatus status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
// The status of work that found something or not, and would also have used another analyzer's.
AnalyzerStatus inspect_with(Inspection *in, AnalyzerId other, bool found);
// Adds a line of evidence to the rule's finding, of which a file has one. The rule must outlast
// the inspection. The result is good until the next call.
Finding *inspect_find(Inspection *in, const FindingRule *rule, Place place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
Place inspect_at_offset(const Inspection *in, uint64_t offset, uint64_t size);
Place inspect_at_address(const Inspection *in, uint64_t address, const Function *function);
// The file's bytes in a range, cut short at its end.
Reader inspect_bytes(const Inspection *in, uint64_t offset, uint64_t size);
// The first place from `from` on that holds these bytes, or NULL. `from` may be NULL.
const uint8_t *inspect_search(const Inspection *in, const uint8_t *from, const void *bytes,
                              size_t size);
const char *inspect_hex(Inspection *in, const uint8_t *bytes, size_t size);
const char *inspect_digest(Inspection *in, const char *algorithm, Reader bytes);
// The report's object or array of that name, made on first use.
json_t *inspect_object(Inspection *in, const char *key);
json_t *inspect_array(Inspection *in, const char *key);
// What bytes start like: "zip", "pe" and so on, or NULL.
const char *inspect_content(Reader bytes);
// Bits a byte, to three places.
double entropy_of(Reader bytes);

// Lists hidden text as a finding of `rule`, unless the file shows it plainly or it is listed
// already. Returns whether it was new.
bool inspect_recover(Inspection *in, const FindingRule *rule, const char *method, Place place,
                     const char *text);
// Adds the URLs, addresses and paths in `text` to the report.
void inspect_indicators(Inspection *in, const char *text, Place place);
// Calls `take` for each run of at least `least` printable characters, ASCII or UTF-16.
typedef void TextTaker(void *context, size_t offset, const char *text, bool wide);
void text_runs(Reader bytes, size_t least, TextTaker *take, void *context);
// Whether it reads as words rather than as numbers or noise.
bool text_is_wordy(const char *text);

static inline bool text_is_printable(uint8_t byte) {
    return (uint8_t)(byte - ' ') < 95 || byte == '\t';
}
