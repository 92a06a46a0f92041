// What a scan is asked to read: source units with their commands, and binaries.
#pragma once

#include "base/words.h"
#include "scan/rules.h"
#include "scan/world.h"

typedef enum { MODE_ANY, MODE_BINARY, MODE_SOURCE, MODE_HYBRID } Mode;
typedef struct RustTools RustTools;
typedef struct Crate Crate;
typedef struct Module Module;
typedef struct Prelude Prelude;

typedef struct {
    const char *path;   // as it is shown
    const char *file;   // absolute
    const char *folder; // that its compiler runs in
    Words command;      // as the project has it; empty for an object that is compiled already
    Prelude *prelude;   // or NULL
    // A unit of Rust is a crate, whose `file` is its root; one of Swift is a module, with its
    // folder. Their commands hold all that decides the object, and are not always what is run.
    Language language;
    const char *refusal; // why it can't be compiled, or NULL
    const RustTools *rust;
    Crate *crate; // if Cargo builds it
    const Module *module;
} SourceFile;

typedef struct {
    Mode mode;
    const char *const *exclude; // globs; this and the next end with NULL, or are NULL
    const char *const *flags;   // for every compiler
    VEC(SourceFile) sources;    // sorted by path
    Words binaries, databases;
    uint32_t excluded;
    Words left_out; // the sources among those, absolute
    Arena *arena;
    const char *repeated; // a file that is also listed with other macros, or NULL
    // For Rust and Swift, which only inputs_gather takes.
    bool runs_build_scripts, takes_any_language;
    const char *features; // for Cargo, or NULL
    unsigned seconds;     // for each question to a compiler
    Words loose;          // files outside packages
    RustTools *rust;      // once they are looked for
} Inputs;

// inputs.c. Fills in the lists, and the mode if that is MODE_ANY.
bool inputs_gather(Inputs *inputs, const char *const *paths, GError **error);
// The same, but leaves the mode, and takes empty lists for no error.
bool inputs_list(Inputs *inputs, const char *const *paths, GError **error);
// A glob may match any run of whole components, so `tests` and `vendor/*` hold at any depth.
bool path_matches(const char *const *globs, const char *path);
void inputs_add_source(Inputs *inputs, const char *file, const char *folder, Words command);
// Adds a whole unit, unless it is excluded, and gives it its `path`.
void inputs_add_unit(Inputs *inputs, SourceFile source);
// All the files under a folder, in order. Hidden ones are left out, and links to folders are not
// followed.
bool inputs_list_files(Arena *arena, const char *folder, Words *files, Words *header_folders,
                       GError **error);
bool path_is_source(const char *path);
bool path_is_database(const char *path);
bool path_is_header(const char *path);
// database.c: reads a compile_commands.json.
bool inputs_read_database(Inputs *inputs, const char *path, const char *text, size_t size,
                          GError **error);

// A fault that the compiler folded away, and warned of.
typedef struct {
    Rule rule;
    const char *file, *message;
    uint32_t line, column;
    bool is_from_text;    // the token pass found it, and not the compiler
    const char *function; // then, the one that it lies in, or NULL
} Warning;
typedef VEC(Warning) Warnings;

typedef struct {
    Image *image;        // NULL if it failed
    const char *failure; // one line
    bool timed_out;
    Warnings warnings;
    Words inputs;   // the files that it read, absolute; none if they are not all known
    Words searched; // the folders that it looked for headers in, absolute
} Compiled;

// compile.c. `scratch` is a folder that compile_prepare has filled, and `number` is the unit's own.
bool compile_prepare(const char *scratch, GError **error);
Compiled compile_source(const SourceFile *source, const char *scratch, uint32_t number,
                        unsigned seconds, Arena *arena);
bool compiler_is_clang(const char *compiler);
// The project's flags without those that write files, load code or change what we ask for.
// `*level` is its last -O, or NULL.
Words compile_safe_flags(const SourceFile *source, const char **level, Arena *arena);
// Reads the warnings in a compiler's output, and returns the line that best says why it failed.
const char *compile_read_output(const char *output, const char *folder, Warnings *warnings,
                                Arena *arena);
// Takes the list of searched folders out of a compiler's output.
Words compile_take_searched(GString *output, const char *folder, Arena *arena);
// The files that the first rule of a makefile depends on.
Words compile_read_rule(const char *rule, const char *folder, Arena *arena);

// The path from the working folder, if the file is under that; else the absolute one.
const char *path_for_people(Arena *arena, const char *file, const char *folder);
