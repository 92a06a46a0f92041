// All that passes between the library and its emulator, which is a separate program.
//
// The library writes a Plan to a file: the struct, then each table, each part padded to
// PLAN_ALIGN. The worker gets that file as descriptor PLAN_FILE. It then reads Tasks from its
// standard input, a socket, and answers each with a Report there. Tables refer to each other by
// index, and every address is one of the emulated machine.
#pragma once

#include "arch/convention.h"
#include "emulate/blindness.h"
#include "image/image.h"

enum {
    PLAN_FILE = 3,
    PLAN_ALIGN = 16,
    PLAN_TABLES_SIZE = 4096, // of the room at `Plan.tables`
};

typedef struct {
    uint32_t first, count;
} Span;

typedef enum {
    REGION_CODE,
    REGION_STUBS,
    REGION_CONSTANT,
    REGION_DATA,    // both sides share it: inputs vary it, and what is left in it is compared
    REGION_PRIVATE, // only one side can name it, so it is neither varied nor compared
} RegionKind;

typedef struct {
    uint64_t address, size;
    uint32_t bytes; // where its contents start in `Plan.bytes`; 0 if it is zero-filled
    RegionKind kind;
    bool own;          // the candidate's: its code, one object, or many string literals
    uint8_t character; // the size of those literals' characters, or 0
} Region;

// A name for some of the file's data.
typedef struct {
    uint64_t address, size;
    uint32_t name;
} Label;

typedef enum {
    SHAPE_UNKNOWN,
    SHAPE_BOOL,
    SHAPE_INT,
    SHAPE_FLOAT,
    SHAPE_POINTER,
    SHAPE_ARRAY,
    SHAPE_STRUCT,
} ShapeKind;

// The first shapes are fixed: one for any value, and one for a word that may be a number.
enum { ANY_SHAPE, WORD_SHAPE };

// As much of a C type as inputs and comparisons need.
typedef struct {
    ShapeKind kind;
    bool is_signed, is_const;
    uint32_t size;
    uint32_t target; // what is pointed to, or the element
    Span members;
} Shape;

typedef struct {
    uint32_t offset, shape;
} Member;

typedef enum { BANK_INT, BANK_FLOAT, BANK_EXTENDED, BANK_STACK } Bank;

// Where one scalar of a call travels. A struct has a place for each scalar in it.
typedef struct {
    Bank bank;
    uint32_t offset; // in bytes; a bank's registers lie in a row, so a scalar may span several
    uint32_t shape;
    uint32_t parameter; // from 1; 0 for a result, and for the address at which one is wanted
    uint32_t name;
    bool unused;  // the callee is said to ignore it
    bool is_copy; // it points to a copy of the argument, which the callee may spoil
    bool moved;   // the original has it at `original`, by a convention of its compiler's own
    struct {
        Bank bank;
        uint32_t offset;
        uint8_t outside; // 1 + its register, if no bank has that; else 0
    } original;
} Place;

typedef struct {
    Span parameters, results;
    uint32_t stack_size, pops;      // of the arguments, and those that the callee takes off
    uint8_t int_count, float_count; // the registers that the parameters take
    bool known, variadic;
    int32_t shift;   // how much further up the stack the C has its unnamed arguments
    bool is_private; // some places are moved, and the original may pop another amount
} Signature;

typedef struct {
    uint64_t address;
    uint32_t size;
    bool no_return;  // it ends with a call that does not come back
    bool traps;      // or with an instruction that is meant to trap
    Span successors; // in `Plan.successors`, as numbers among the routine's own blocks
    uint8_t entry_size;
    uint64_t table, table_size; // that its jump reads, or 0
} Block;

// A local variable of the candidate.
typedef struct {
    int32_t offset;
    uint32_t size;
    uint32_t padding; // at its end
    bool is_aggregate, is_parameter;
    bool from_stack_pointer; // else from the frame pointer
} Slot;

typedef enum { ROUTINE_ORIGINAL, ROUTINE_IMPORT, ROUTINE_STUB, ROUTINE_CANDIDATE } RoutineKind;

typedef struct {
    uint64_t address;
    uint64_t twin; // what a candidate or a stub stands for, or 0
    RegisterSet clobbers;
    uint32_t name, pops;
    RoutineKind kind;
    bool no_return;
    bool is_pure;    // it changes no memory
    bool is_const;   // nor reads any
    bool dispatches; // it only jumps to an address that it is given, so it is run as a stub
    Signature signature;
    Span blocks; // of an original, sorted by address
    Span slots;  // of a candidate
    Span uses;   // the file's functions that an original calls, or that a candidate names
} Routine;

// The first inputs are in `bytes`, as reports gave them.
// Regions, labels and routines are sorted by address. A name is an offset in `bytes`, and 0 is "".
#define PLAN_TABLES(X)                                                                             \
    X(uint8_t, bytes)                                                                              \
    X(Region, regions)                                                                             \
    X(Label, labels)                                                                               \
    X(Shape, shapes)                                                                               \
    X(Member, members)                                                                             \
    X(Place, places)                                                                               \
    X(Block, blocks)                                                                               \
    X(uint32_t, successors)                                                                        \
    X(Slot, slots)                                                                                 \
    X(Routine, routines)                                                                           \
    X(uint64_t, uses) X(Span, first_inputs)

typedef struct {
    ImageMachine machine;
    TypeModel model;
    Convention convention; // without its name
    // The registers of the first two banks, and the bytes of each.
    RegisterList arguments[2], results[2];
    uint8_t strides[2];
    // The candidate was made from the machine code, call for call: calls of the file's functions
    // are compared instead of run, and its types are only hints.
    bool exact;
    bool untrusted;                     // as in VerifyUnit
    uint8_t blindness, counterexamples; // as in VerifyOptions
    uint32_t inputs, steps;             // as in VerifyOptions
    uint64_t seed;
    uint64_t bias;       // what was added to the file's addresses
    uint64_t start, end; // of the pages that hold all the regions
    uint64_t finish;     // code that stands for the caller
    uint64_t tables;     // constant room for the C library's character tables
    uint64_t error_number, standard_output;
    uint64_t thread_start, thread_pointer;
    uint64_t guard; // where the stack protector's value is, or 0
    uint64_t spare; // a private word, for a model's own use
#define X(type, name) VEC(type) name;
    PLAN_TABLES(X)
#undef X
} Plan;

// The addresses of two routines. The candidate's signature is that of both.
typedef struct {
    uint64_t original, candidate;
} Task;

typedef enum { REPORT_AGREES, REPORT_DIFFERS, REPORT_UNCHECKED } ReportKind;

// Its texts are printable ASCII.
typedef struct {
    ReportKind kind;
    uint32_t inputs, differing, blocks_reached;
    char reason[160];
    char call[512];
    char given[1024]; // the rest of the input, a line for each value
    char where[256], original[256], candidate[256];
    uint32_t input_size; // of the counterexample; 0 if it does not fit
    uint8_t input[2048];
    bool has_next; // another report follows, with another counterexample
} Report;

static inline size_t plan_padded(size_t size) {
    return (size + PLAN_ALIGN - 1) / PLAN_ALIGN * PLAN_ALIGN;
}

static inline const char *plan_text(const Plan *plan, uint32_t name) {
    return (const char *)plan->bytes.at + name;
}

// The place of the first byte of a piece. It has no shape.
static inline Place plan_place(const Plan *plan, const PassedPiece *piece, bool is_result) {
    const RegisterList *lists = is_result ? plan->results : plan->arguments;
    for (Bank bank = BANK_INT; bank <= BANK_FLOAT; bank++)
        for (unsigned i = 0; i < lists[bank].count; i++)
            if (lists[bank].at[i] == piece->reg)
                return (Place){.bank = bank, .offset = i * plan->strides[bank]};
    return (Place){.bank = is_result ? BANK_EXTENDED : BANK_STACK, .offset = piece->stack};
}

// Loops with `item` pointing at each element of a span.
#define SPAN_EACH(item, table, span)                                                               \
    for (const __typeof__(*(table).at) *item = (table).at + (span).first,                          \
                                       *item##_end = item + (span).count;                          \
         item != item##_end; item++)
