// The comments that hide findings, in C, C++, Rust and Swift.
//
//     // assay-ignore memory-leak, stream-leak: the process ends here
//     exit_with(report);
//     total += n; // assay-ignore signed-overflow: n is below 100
//     // assay-ignore-file clone: this table is generated
#pragma once

#include "base/arena.h"

typedef struct {
    uint32_t line;   // of the comment
    uint32_t target; // the line of code that it is about; 0 for the whole file
    VEC(const char *) rules;
    const char *reason; // if it or the rules are empty, the comment hides nothing
    bool is_used;
} Suppression;
typedef VEC(Suppression) Suppressions;

// Whether the name is that of a header, or of another file that C and C++ include.
bool path_is_included(const char *path);
// Whether it is one of those, or a source file's.
bool comments_are_read(const char *path);
// How much of a line comes before a comment that hides findings.
size_t comments_code_length(const char *line);
// `path` only tells the language.
Suppressions comments_read(const char *path, const char *text, Arena *arena);
