// What is known of a program apart from its code: one table that debug data, the user's headers
// and the user's notes all fill. docs/notes.md tells users what they may expect of it.
//
// Debug data is the compiler's word, and may overrule our guesses. A hint from the user overrules
// nothing: where it does not fit what analysis found, it is reported and left out.
#pragma once

#include "base/identifier.h"
#include "program/program.h"

// The line that gave a hint. Zeroed, it stands for debug data.
typedef struct {
    const char *path;
    uint32_t line;
} KnownSource;

typedef enum {
    PLACE_REGISTER,
    PLACE_FRAME,     // in memory, `offset` from the stack pointer at entry
    PLACE_BASED,     // in memory, `offset` from what `reg` holds once the frame is set up
    PLACE_RELATIVE,  // in memory, `offset` from what `reg` holds at `start`
    PLACE_RESULT,    // value number `offset` of the instruction at `start`, from 0 for its last
    PLACE_PARAMETER, // number `offset`, from 0
} PlaceKind;

// Where a variable, or its bytes from `part` on, lie while the code from `start` to `end` runs.
typedef struct {
    uint64_t start, end;
    int64_t offset;
    uint32_t part;
    PlaceKind kind : 8;
    uint8_t reg;
} KnownPlace;

typedef struct KnownVariable {
    const char *name; // hostile text
    const Type *type; // NULL if it is not known, or if C can't spell it
    uint64_t size;
    VEC(KnownPlace) places;
    KnownSource source;
    int16_t parameter; // of the function itself, from 0; or -1
    uint8_t inlined;   // how many inlined calls deep it is
    bool is_scoped;    // it lives in an inner block, so others may share its memory
} KnownVariable;

typedef struct {
    uint64_t address;
    const char *text; // safe to print after `//`
} KnownComment;

typedef struct {
    const Type *type; // or NULL
    KnownSource source;
    bool is_noted; // a note gave the type, so no header's declaration replaces it
    bool is_optimised;
    bool is_external;             // other units may call it, so the compiler kept to its prototype
    bool is_from_plain_gcc;       // its unit was built by gcc with no optimisation
    VEC(KnownVariable) variables; // later notes come later
    VEC(KnownComment) comments;   // sorted
} KnownFunction;

typedef struct {
    uint64_t address;
    const char *name, *comment; // each may be NULL, as may the type
    const Type *type;
    KnownSource source, name_source;
    bool is_noted;
} KnownObject;

// A header's declaration, which holds for whatever has that name.
typedef struct {
    const Type *type;
    KnownSource source;
} KnownDeclaration;

typedef struct {
    const char *name; // a C identifier that nothing else has
    int32_t value;
} KnownConstant;
typedef VEC(KnownConstant) KnownEnum;

typedef struct {
    KnownSource source;
    const char *text;
    bool is_taken;
} KnownProblem;

typedef struct KnownTrial KnownTrial;

struct Known {
    Program *program;
    KnownFunction *functions;  // by function
    VEC(KnownObject) objects;  // sorted by known_settle
    GHashTable *object_places; // from address to 1 + index
    GHashTable *declarations;  // from name to KnownDeclaration
    GHashTable *enums;         // from the name of an enum's typedef to its KnownEnum
    // Memory may hold other values than 0 and 1, so a declared `bool` is this typedef of a byte
    // until a value is shown to be one of those.
    const Type *boolean;

    Identifiers names;    // of functions, imports and typedefs
    GHashTable *typedefs; // from the source's name to the latest Type that had it
    GHashTable *aliases;  // from a typedef's name and what it names, to its Type
    GHashTable *tags;     // from the source's tag to its first Type
    GHashTable *layouts;  // from a struct's tag, size and members, to its Type
    GHashTable *claimed;  // the structs that a layout has
    Identifiers tag_names;
    GHashTable *alias_names; // a set, which has the enumerators too

    KnownTrial *trial; // what notes on trial have replaced, or NULL

    GMutex lock; // guards `problems`, and the arena once threads run
    VEC(KnownProblem) problems;
    uint32_t first_untaken;
    Arena arena;
};

// Sets the program's `known` from its debug data. If there is none, only when `always`.
void known_start(Program *program, bool always);
void known_free(Known *known);

// Each takes a file's bytes, and returns false only if none of it can be used.
bool known_parse_header(Known *known, const char *path, const char *bytes, size_t size,
                        GError **error);
bool known_parse_notes(Known *known, const char *path, const char *bytes, size_t size,
                       GError **error);
// trial.c: notes that are parsed after the first call are on trial until the second.
void known_begin_trial(Known *known);
void known_end_trial(Known *known, bool keeps);
// Joins declarations to names and sorts the table. Analysis needs it after each change.
void known_settle(Known *known);

// Any thread may call these.
static inline const KnownFunction *known_function(const Program *program, uint32_t function) {
    return program->known ? &program->known->functions[function] : NULL;
}
// Whether debug data describes it, or the user has given it more than names and comments.
bool known_has_types(const KnownFunction *facts);
// The last object that starts at or before `address`, if it starts there or its type reaches it.
const KnownObject *known_object_over(const Known *known, uint64_t address);
// A header's declaration of an import that is no known library's; NULL if there is none, or if it
// passes structs, or if it is of data whose size differs. `symbol` may be NULL.
const KnownDeclaration *known_import(const Program *program, const ImageSymbol *symbol);
// Whether a struct has a declared layout, so that its size is no guess.
static inline bool known_is_declared(const Known *known, const Type *type) {
    return g_hash_table_contains(known->claimed, type->plain);
}
// Whether the C may define a type or an enumerator of this name, which a variable must then not
// hide.
bool known_is_typedef(const Known *known, const char *name);
// Reports that a hint is not applied. It does nothing for debug data.
void known_refuse(Known *known, KnownSource source, const char *format, ...) G_GNUC_PRINTF(3, 4);
// The first problem, by file and line, that has not been taken; or NULL.
const KnownProblem *known_take_problem(Known *known);

// members.c
// The member or element of `type` that holds the byte at `*offset`, which becomes an offset into
// it; or NULL. `*name` is set for a member. Of a union's members, only one may hold the byte.
const Type *known_step_in(const Type *type, uint64_t *offset, const char **name);
// The scalar of `size` bytes at `offset` in `type`; NULL if there is none, or if members of a union
// disagree on it.
const Type *known_scalar_at(const Type *type, uint64_t offset, unsigned size);
// The member of a union in which the bytes at `offset` are most like `wanted`, which may be NULL.
const TypeField *known_union_member(const Type *type, uint64_t offset, const Type *wanted);
// Whether the type is a struct that ends in an array of no length, and `offset` lies in that.
bool known_is_in_tail(const Type *type, int64_t offset);

// The bytes of a value of this type in the IR, or 0 if it is no scalar.
static inline unsigned known_value_size(const Type *type) {
    if (type->kind == TYPE_FLOAT && type->size > 8)
        return 10;
    return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT ? 0 : (unsigned)type->size;
}

// guess.c: names for functions that have no symbol, from the strings that they use. The result is
// by function, and NULL where there is no name.
const char **known_guess_names(const Program *program, Arena *arena);

// The rest is shared by the files that fill the table.

void known_read_debug(Known *known);
void known_read_pdb(Known *known);
KnownObject *known_object(Known *known, uint64_t address);
// The identifier most like `text` that neither the program nor the C library has.
const char *known_new_name(Known *known, const char *text);
// `name` is used as it is if `exact`, and else made valid and unique.
const Type *known_alias(Known *known, const char *name, const Type *target, bool exact);
void known_rename(Known *known, Function *function, const char *name);

static inline const char *known_copy(Known *known, const char *text) {
    return arena_text(&known->arena, text);
}
