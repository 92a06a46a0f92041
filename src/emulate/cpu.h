// What the emulator knows of a processor. It shares nothing with Assay's lifters, so that their
// mistakes cannot cancel.
#pragma once

#include "emulate/plan.h"

#include <unicorn/unicorn.h>

enum { FRAME_REGISTERS = 8, PASSED_WORDS = 16, CPU_SCRATCH = 64 };

// The arguments or the results of a call.
typedef struct {
    uint64_t ints[FRAME_REGISTERS], floats[FRAME_REGISTERS];
    uint8_t extended[16];
    uint64_t stack; // the address of the arguments in memory
} Frame;

// Reads arguments in order.
typedef struct {
    Frame frame;
    unsigned ints, floats; // how many registers are used up
} Arguments;

// How many bytes of each argument register, and each word of the stack, a caller is seen to set.
typedef struct {
    uint8_t ints[FRAME_REGISTERS], floats[FRAME_REGISTERS], stack[PASSED_WORDS];
    bool is_computed; // the callee's address is
} Passed;

// What a branch tests against zero: `mask` of a register, or of the value last read if `id` is 0.
typedef struct {
    int id;
    uint8_t size; // 0 if the branch is of another kind
    uint64_t mask;
} Tested;

typedef struct {
    int id;           // Unicorn's
    const char *name; // the plan's
} Register;

typedef struct {
    unsigned count;
    const Register *at;
} Registers;

typedef struct Machine Machine;

typedef struct {
    const char *name;
    uc_arch arch;
    uc_mode mode;
    int pc, stack_pointer, frame_pointer;
    Registers int_arguments, float_arguments, int_results, float_results;
    Registers scratch, preserved;
    uint8_t return_address;  // the bytes that a call pushes
    uint8_t red_zone;        // the bytes below the stack pointer that a function may use
    uint8_t extended_size;   // the bytes of a long double that count
    uint8_t extended_digits; // and the bits of its significand
    uint8_t halt;            // an instruction of one byte that ends a run of the engine
    uint8_t guard;           // the stack protector's offset from the thread pointer
    // For each bank, the last offset that a va_list may have in its saved registers, and the size
    // of one of them. Compilers differ on the offsets between, which no va_list has.
    struct {
        uint8_t last, step;
    } list_offsets[2];

    // Sets control registers as a new thread has them.
    void (*prepare)(uc_engine *uc, uint64_t thread_pointer);
    // Completes a call whose arguments and stack pointer are set.
    void (*call)(Machine *m, uint64_t link);
    // Tells a variadic function that it may have arguments in every float register.
    void (*pass_floats)(Machine *m);
    // At the start of a function, where it will return to.
    uint64_t (*link)(Machine *m);
    // Moves a long double result to or from its register.
    void (*get_extended)(uc_engine *uc, uint8_t *bytes);
    void (*set_extended)(uc_engine *uc, const uint8_t *bytes);
    // Converts between a double and the bytes of a long double.
    void (*widen)(double value, uint8_t *bytes);
    double (*narrow)(const uint8_t *bytes);
    // The arguments that are left in the va_list at `address`.
    Arguments (*open_list)(Machine *m, uint64_t address);
    // The offset of the first instruction to start in `size` bytes that Unicorn cannot be trusted
    // with, or `size`. `available` bytes may be read.
    size_t (*screen)(const uint8_t *code, size_t size, size_t available);
    // Carries out such an instruction, at the side's `pc`, or stops the side.
    void (*step)(Machine *m, const uint8_t *code, size_t available);
    // The registers that straight-line code sets and leaves unread, before its last instruction.
    Passed (*passed)(const uint8_t *code, size_t size);
    // Whether straight-line code names the byte at `offset` from the frame pointer.
    bool (*names_local)(const uint8_t *code, size_t size, int64_t offset);
    // What the branch that ends some straight-line code tests. Unicorn reports only subtractions.
    Tested (*tested)(const uint8_t *code, size_t size);
} Cpu;

extern const Cpu cpu_x86_64;
