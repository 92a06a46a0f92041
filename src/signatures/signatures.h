// Recognises library code in stripped files; docs/signatures.md tells how.
#pragma once

#include "program/program.h"

enum { SIGNATURE_HEAD = 32 };

typedef enum {
    LINK_FUNCTION, // the instruction calls it, or takes its address
    LINK_NEXT,     // it starts at this offset, since the two share a section
    LINK_OBJECT,
    LINK_TEXT,
    LINK_KINDS,
} LinkKind;

// What a function names, which tells it from others with the same bytes.
typedef struct {
    uint32_t offset;
    LinkKind kind;
    const char *name; // NULL for text
    uint32_t number;  // an object's size, or a hash of the text
} Link;

typedef struct {
    uint32_t offset, size;
} Hole;

typedef struct {
    VEC(const char *) names; // the one that people know comes first
    bool is_global, is_resolver;
    uint32_t size;
    uint8_t head[SIGNATURE_HEAD]; // with zeros in the holes and past the end
    uint64_t hash;                // of all the bytes outside the holes
    VEC(Hole) holes;              // in order and apart: the bytes that depend on the linker
    VEC(Link) links;
} Signature;

// Zeroed means empty.
typedef struct {
    const char *machine_name;
    VEC(Signature) all;
    Arena arena;
} Signatures;

// Loaders make up names for some functions that have none.
static inline bool signatures_is_named(const Function *function) {
    return function->symbol && !g_str_has_prefix(function->symbol->name, "ifunc_") &&
           !g_str_has_prefix(function->symbol->name, "tls_callback_");
}

// `bytes` has the signature's size.
uint64_t signature_hash(const Signature *signature, const uint8_t *bytes);
uint32_t signature_text_hash(const char *text);

// build.c: adds a signature for each function that has a name.
void signatures_add(Signatures *signatures, const Program *program);

// file.c
char *signatures_write(const Signatures *signatures);
// Adds those of a file. It must be for the same processor as `signatures->machine_name` says.
bool signatures_parse(Signatures *signatures, const char *path, const char *bytes, size_t size,
                      GError **error);

// match.c
typedef struct {
    const Signature *signature; // NULL if it has none, or if several fit equally well
    bool is_library;
} Match;

typedef struct {
    Match *functions; // one for each
    VEC(ImageSymbol) objects;
} Matches;

Matches signatures_match(const Signatures *signatures, const Program *program, Arena *arena);

// apply.c: gives the image the names of what was recognised, and discovers it again. With `omits`,
// that code becomes imports. `program` is freed.
Program *signatures_apply(const Signatures *signatures, Program *program, Image *image, bool omits,
                          unsigned jobs);
