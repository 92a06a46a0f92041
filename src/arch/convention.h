// A calling convention as data, and where it puts a C value of any type.
#pragma once

#include "base/bits.h"
#include "types/type.h"

// Registers are numbered by each processor, and never overlap: a 16-byte vector register is two
// registers of 8 bytes, low half first. The flags are one register that holds a lazy flags value.
enum { ARCH_MAX_REGISTERS = 128, ARCH_NO_REGISTER = 0xff };
typedef Uint128 RegisterSet;

#define REGISTER_RANGE(first, count) ((((RegisterSet)1 << (count)) - 1) << (first))

// ARCH_NO_REGISTER gives the empty set.
static inline RegisterSet register_bit(unsigned reg) {
    return reg < ARCH_MAX_REGISTERS ? (RegisterSet)1 << reg : 0;
}

typedef struct {
    uint8_t count;
    uint8_t at[16];
} RegisterList;

// How a struct that is small enough goes in registers.
typedef enum {
    STRUCTS_AS_INTEGERS,
    STRUCTS_BY_WORD,   // each word that holds only floats takes a float register
    STRUCTS_OF_FLOATS, // up to four floats of one type take a register each; others are integers
} StructRule;

typedef enum {
    UNNAMED_AS_NAMED,
    UNNAMED_AS_INTEGERS, // and so are the named floats of a variadic function, and its result
    UNNAMED_TWICE,       // a float goes in both of its position's registers
    UNNAMED_ON_STACK,
} UnnamedRule;

typedef struct {
    const char *name;
    RegisterList int_arguments, float_arguments;
    RegisterList int_results, float_results;
    RegisterList private_arguments;   // what a compiler may also use, if it sees every call
    RegisterList private_floats;      // likewise; the first may also hold the result
    RegisterList long_double_results; // with no float results, these hold any float, widened
    RegisterSet clobbered;            // what a call may change
    uint8_t float_size;               // of a float register; a wider value takes the next one too

    // Each of these may be ARCH_NO_REGISTER.
    uint8_t float_count;    // tells a variadic callee how many float registers it was given
    uint8_t static_chain;   // gives a nested function its parent's frame
    uint8_t result_address; // where room for a large result is passed, if not as the first argument

    uint8_t return_address;  // bytes that a call pushes
    uint8_t home_bytes;      // then these, which are the callee's, and then the stack arguments
    uint8_t stack_alignment; // of the stack pointer just before a call
    uint8_t red_zone;        // bytes below the stack pointer that a leaf function may use

    StructRule structs;
    UnnamedRule unnamed;
    uint8_t largest_argument, largest_result; // of the structs that go in integer registers
    bool powers_of_two;                       // and their size must be one
    bool by_reference;       // the others are passed as the address of a copy, not on the stack
    bool shares_positions;   // an argument uses up a register of both kinds
    bool aligns_pairs;       // a value that is aligned to two words starts at an even register
    bool closes_registers;   // once an argument misses its kind of register, so do the later ones
    bool splits;             // a struct may start in registers and end on the stack
    bool packs_stack;        // a named scalar on the stack takes only its own size
    bool extends_small;      // callers extend a char or a short to 32 bits
    bool registers_optional; // only an attribute puts arguments in registers, or has the callee pop
    bool pops_result_address;
    bool passes_vectors; // a vector of 16 bytes goes in one float register

    // Where a va_list points to the stack arguments and to the saved registers, and the room that a
    // saved float register takes. A list of one word points to both, as they lie in a row.
    struct {
        uint8_t size, stack_field, registers_field, float_stride;
    } va_list;
} Convention;

// From the stack pointer at entry to the first stack argument.
static inline int64_t convention_first_argument(const Convention *convention) {
    return convention->return_address + convention->home_bytes;
}

// Some bytes of a value, in one register or on the stack.
typedef struct {
    uint32_t offset, size; // within the value
    uint8_t reg;           // ARCH_NO_REGISTER on the stack
    bool is_float;
    uint32_t stack; // from the first stack argument
} PassedPiece;

typedef struct {
    bool by_reference; // the one piece is the value's address; for a result, that is an argument
    uint8_t count;
    PassedPiece at[8];
} PassedValue;

// What the arguments so far have used up.
typedef struct {
    const Convention *convention;
    uint8_t word;
    bool variadic;
    uint8_t ints;
    uint32_t floats; // a bit for each
    uint32_t stack_bytes;
    TypeCall call; // of the function, where registers are optional
} Passer;

// The result comes first, since its address may be an argument. Void has no pieces.
PassedValue passer_result(Passer *passer, const Type *type);
PassedValue passer_argument(Passer *passer, const Type *type, bool unnamed);
