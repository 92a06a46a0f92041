// What we know of the numbers that library functions take and give, and of what they return.
#pragma once

#include "decompile/idiom.h"

typedef struct {
    const char *name;
    int32_t value;
    uint32_t field; // among flags: the bits of the field that it is one value of; else 0
    bool is_windows;
} Constant;

struct Meaning {
    const Constant *constants;
    unsigned count;
    bool are_flags;
    CStyle style; // of the values, and of a number that has no name
};

// clang-format off
#define MEANING(are_flags, style, ...) \
    {(const Constant[]){__VA_ARGS__}, \
     sizeof((const Constant[]){__VA_ARGS__}) / sizeof(Constant), are_flags, style}
// clang-format on

typedef struct {
    const char *name;
    const char *result_name; // for a variable that holds the result, or NULL
    const Meaning *result;
    const Meaning *parameters[MOST_NAMED_ARGUMENTS];
} FunctionMeanings;

extern const Meaning idiom_errors, idiom_file_types, idiom_modes;

// NULL if nothing is known. `open64` and `fputc_unlocked` are found as `open` and `fputc`.
const FunctionMeanings *idiom_function_meanings(const char *name);
const Meaning *idiom_field_meaning(const char *name);
// Whether the constant has this value on the target too.
bool idiom_constant_holds(TypeModel model, const Constant *constant);

// idiom_meanings_windows.c. Functions with an A and a W form are listed without it.
extern const FunctionMeanings idiom_windows_functions[];
extern const unsigned idiom_windows_function_count;
