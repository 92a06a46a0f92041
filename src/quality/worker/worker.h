// assay-parser, the process that holds libclang. It turns one unit after another into facts.
//
//     main.c       takes requests, and parses
//     cursor.c     places, names and children of libclang's cursors
//     symbols.c    functions, and who uses whom
//     measure.c    a body's nesting and complexity
//     flow*.c      a body as a graph of what happens to its variables
//     moves.c      searches that graph for uses after moves
#pragma once

#include "quality/facts.h"

#include <clang-c/Index.h>

typedef VEC(CXCursor) Cursors;

typedef struct {
    CXFile file;
    const char *text; // NULL until it is needed
    size_t size;
} OpenFile;

typedef struct {
    CXTranslationUnit unit;
    Arena *arena;
    Facts facts;
    VEC(OpenFile) files;      // beside facts.files
    GHashTable *file_numbers; // from a CXFile to its index, plus 1
    GHashTable *symbols;      // from a declaration to its symbol
    uint32_t moves_seen;      // mentions of std::move and its kin, so far
} Reading;

// cursor.c
void reading_list_files(Reading *reading);
// Where a token is written: in a macro's argument, or else at the macro's name. Libraries' headers
// are NO_FILE.
Spot spot_of(Reading *reading, CXSourceLocation location);
Spot start_of(Reading *reading, CXCursor cursor);
Spot end_of(Reading *reading, CXCursor cursor);
// The rest of the file from there, or "".
const char *text_at(Reading *reading, Spot spot);
// The same, from the first token at or after the spot.
const char *token_at(Reading *reading, Spot spot);
// Whether only spaces lie between these words and the spot.
bool text_precedes(Reading *reading, const char *words, Spot spot);
bool starts_with_word(const char *text, const char *word);
// The text from a binary operator on, or "" if a macro hides it. libclang 14 does not tell.
const char *operator_between(Reading *reading, CXCursor left, CXCursor right);
const char *take_string(Reading *reading, CXString string);
const char *name_of(Reading *reading, CXCursor cursor);
// A declaration as text, without its body, if it has attributes; else "".
const char *attributes_of(Reading *reading, CXCursor cursor);
Cursors children_of(Reading *reading, CXCursor cursor);
// The index of the condition among the children of an `if`.
uint32_t condition_index(Reading *reading, Cursors parts);
// Whether it is a `static_cast<T &&>`, which its type does not show.
bool casts_to_rvalue(Reading *reading, CXCursor cursor);
bool is_function(CXCursor cursor);

// symbols.c
void symbols_read(Reading *reading);
// measure.c
void measure_body(Reading *reading, CXCursor body, FunctionFact *function);
// moves.c: `function` may be a lambda.
void moves_find(Reading *reading, CXCursor function, uint32_t title);
