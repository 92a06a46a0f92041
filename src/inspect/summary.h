// What triage keeps of a function's IR, which is made, read and dropped one function at a time.
#pragma once

#include "program/analysis.h"

typedef enum {
    FACT_CALL,    // the value is where it arrives
    FACT_ADDRESS, // of code or data
    FACT_NUMBER,
    FACT_OFFSET, // from a pointer that is read or written through
    FACT_XOR,
} FactKind;

typedef struct {
    int32_t site; // the instruction, from the function's start
    FactKind kind;
    uint64_t value;
} Fact;

typedef struct {
    uint64_t address; // of its first store
    const char *text;
} StackText;

enum { SHAPE_SIZE = 16, LEAST_NOTABLE = 0x10000 };

typedef struct Summary {
    // By site. Small numbers, offsets and xors are kept only if no OperandReader can give them.
    VEC(Fact) facts;
    VEC(StackText) stack_texts;
    uint64_t hash; // the same for the same code at any address; 0 if it could not be lifted
    uint32_t nodes;
    bool rewrites_bytes;        // it has a loop, and stores narrow values that it computed
    uint16_t shape[SHAPE_SIZE]; // a MinHash of its operations, for pairing it with a changed one
} Summary;

// `analysis` need have analysed nothing. What is kept goes in `arena`.
Summary summary_of(const Analysis *analysis, uint32_t function, Arena *arena, Arena *scratch);

// The NUL-terminated ASCII or UTF-16 of at least 4 characters at an address in data, or NULL.
const char *summary_text_at(const Image *image, uint64_t address, Arena *arena);
// The import or library function that a call of `address` reaches, or NULL.
const char *summary_callee(const Program *program, uint64_t address);
