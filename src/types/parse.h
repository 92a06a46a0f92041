// A parser of C declarations, with no preprocessor. data/README.md describes the marks that it
// reads after a parameter.
#pragma once

#include "types/library.h"

// How the parser learns of names that other declarations give.
typedef struct {
    const Type *(*find_typedef)(TypeTable *table, const char *name); // NULL if there is none
    void (*need_struct)(TypeTable *table, const char *tag);          // a chance to define it
} ParseScope;

typedef struct {
    LibraryEntry entry; // its name is NULL if only a struct is declared
    bool is_typedef;
} Declaration;

// Parses the declaration of one name at `*text`, and moves past its semicolon. On false, `*text` is
// where the fault lies. Unions, bit-fields and computed array sizes are faults.
bool parse_declaration(TypeTable *table, Arena *arena, const ParseScope *scope, const char **text,
                       Declaration *declaration);
// Moves past white space, comments and preprocessor lines.
const char *parse_skip_space(const char *text);
