// A check of a project's code quality. docs/quality.md describes it for users.
//
//     parse.h                gives each unit to a worker/, which holds libclang and answers in
//     facts project.c              the facts of all units, merged so that their order does not
//     matter tokens.c               the text of each file clones.c, unused.c, debt.c    the rules
//     findings.c             their table, and the order of the report
#pragma once

#include "quality/tokens.h"
#include "report/finding.h"
#include "scan/inputs.h"

typedef enum {
    ASPECT_USE_AFTER_MOVE,
    ASPECT_UNUSED,
    ASPECT_EXACT_CLONE,
    ASPECT_RENAMED_CLONE,
    ASPECT_LENGTH,
    ASPECT_NESTING,
    ASPECT_COMPLEXITY,
    ASPECT_PARAMETERS,
    ASPECT_FILE_LENGTH,
    ASPECT_COUNT
} Aspect;

typedef struct {
    FindingRule finding;
    uint32_t usual_limit; // or 0 if it has none
} AspectRule;
extern const AspectRule aspect_rules[ASPECT_COUNT];

typedef struct {
    uint32_t aspects; // a bit for each
    uint32_t limits[ASPECT_COUNT];
    const char *const *exclude, *const *flags, *const *interface;
    unsigned jobs, seconds;
    void (*progress)(void *context, uint32_t done, uint32_t total); // may be NULL
    void *context;
} QualityOptions;

typedef struct {
    const char *real; // absolute, and through no link
    const char *path; // as it is shown
    bool is_own;      // a unit reads it, and not as a library's header
    bool is_library;  // a C++ unit reads it as one
    bool is_unit, is_included;
    bool is_sound;        // a unit with no errors reads it
    bool is_judged;       // it is our own, and not excluded
    GByteArray *resolved; // a bit for each byte at which a name with a known meaning starts
    char *text;           // "" unless it is read
    uint32_t size;
    Tokens tokens;
} CodeFile;

// A declaration. The files in its facts' spots mean nothing here.
typedef struct {
    FunctionFact facts;
    CodeFile *file, *owner_file;
    const char *title;
} Declared;

typedef struct {
    CodeFile *move_file, *use_file;
    MoveFact facts;
    const char *variable, *function;
} Moved;

typedef enum {
    PARSE_COMPLETED,
    PARSE_PARTIAL,
    PARSE_FAILED,
    PARSE_TIMED_OUT,
    PARSE_STATES
} ParseState;

typedef struct {
    SourceFile source;
    ParseState state;
    const char *cause; // NULL if it is completed
} ParsedUnit;

typedef struct {
    Finding finding;
    Aspect aspect;
    uint32_t value, limit; // what is measured, if anything
    uint32_t lines;        // of a clone
    uint64_t weight;       // the larger comes first
} Verdict;

typedef struct {
    QualityOptions options;
    Inputs inputs;
    bool has_only_files; // no folder or database says what the project is
    VEC(ParsedUnit) units;
    VEC(CodeFile *) files;     // by path
    VEC(Declared *) functions; // by file and place
    VEC(Moved) moves;
    GHashTable *files_by_path, *functions_by_place;
    GHashTable *uses; // a set of UseFact
    VEC(Verdict) verdicts;
    Findings findings;  // the same, once they are finished
    const char *remark; // why some functions were not judged, or NULL
    double parse_seconds, check_seconds;
    Arena arena;
    VEC(Arena) arenas; // for each job
} Quality;

static inline bool quality_checks(const Quality *quality, Aspect aspect) {
    return quality->options.aspects >> aspect & 1;
}

// quality.c
Quality *quality_run(const char *const *paths, const QualityOptions *options, GError **error);
void quality_free(Quality *quality);
json_t *quality_summary(const Quality *quality, bool has_timing);

// parse.c
bool parse_units(Quality *quality, GError **error);

// project.c
void project_start(Quality *quality);
void project_add(Quality *quality, const ParsedUnit *unit, const Facts *facts, bool is_cpp);
// Puts everything in order, and reads the project's files.
void project_finish(Quality *quality);
// The folder that holds all its own files, or all its units; "" for the top one.
const char *project_root(const Quality *quality, bool of_units, Arena *arena);
void project_clear(Quality *quality);
void file_read(CodeFile *file, Arena *arena);

// interface.c: what code outside the project may call.
typedef struct {
    const Quality *quality;
    size_t root;      // the length of the folder that holds the whole project
    bool has_program; // some `main` is no test or example
    bool is_known;    // else any function that could be called from outside may be
} Interface;
Interface interface_find(const Quality *quality, Arena *arena);
bool interface_holds(const Interface *interface, const Declared *function);

Words neighbours_list(const Quality *quality, Arena *arena);

void clones_find(Quality *quality);
void unused_find(Quality *quality);
void debt_find(Quality *quality);

// findings.c
bool aspects_choose(const char *names, uint32_t *aspects, GError **error);
Place place_in(Quality *quality, const CodeFile *file, uint32_t offset, const char *function);
// `identity` joins the file's name and the function's in the fingerprint. The result moves when
// another is added.
Verdict *verdict_add(Quality *quality, Aspect aspect, Place place, const char *message,
                     const char *identity);
void moves_report(Quality *quality);
void verdicts_finish(Quality *quality);
