// What the emulator knows of a processor. It shares nothing with Assay's lifters but the numbers
// of the registers, so that their mistakes cannot cancel.
#pragma once

#include "emulate/plan.h"

#include <unicorn/unicorn.h>

enum { BANK_BYTES = 128, PASSED_WORDS = 32 };

// The arguments or the results of a call.
typedef struct {
    // The bytes of the banks. On a 32-bit processor each element holds two registers.
    uint64_t ints[BANK_BYTES / 8], floats[BANK_BYTES / 8];
    uint8_t extended[16];
    uint64_t stack; // the address of the arguments in memory
} Frame;

// Reads arguments in order.
typedef struct {
    Frame frame;
    Passer passer;
    bool unnamed;
} Arguments;

// What a branch tests: `mask` of a register against zero, or of the value last read if `reg` is
// ARCH_NO_REGISTER. With `is_equality` it compares the register with `mask`.
typedef struct {
    uint8_t reg;
    uint8_t size; // 0 if the branch is of another kind
    bool is_equality;
    uint64_t mask;
} Tested;

// As much of one instruction as the checker's guesses need. Too many reads and too few sets only
// make it compare less.
typedef struct {
    uint8_t length;
    RegisterSet reads, writes;
    uint8_t set_size; // of each register that it writes for its own sake; else 0
    bool sets_flags, tests_flags;
    bool is_computed;      // a call or jump whose target is
    uint64_t callee;       // of a direct call on x86, which may be for its own address alone; or 0
    const char *untrusted; // its name, if Unicorn may get it wrong
    Tested tested;
    // A register plus a constant. It is an address that is used if `size` is not 0, and else the
    // value that is written.
    struct {
        bool is_known, stores;
        uint8_t base, size;
        int64_t offset;
    } sum;
} Effects;

typedef struct Machine Machine;

typedef struct {
    uc_arch arch;
    uc_mode mode;
    int model; // Unicorn's, or 0 for its default
    int pc;
    uint8_t stack_pointer, frame_pointer;
    uint8_t link_register;   // or ARCH_NO_REGISTER
    uint8_t thread_register; // the general one that Windows keeps for itself, or ARCH_NO_REGISTER
    uint8_t mode_bit;        // of a code address, which Thumb sets
    uint16_t push_reach;     // how far below the stack pointer an instruction stores as it moves it
    bool spills_at_stack_pointer; // so only a copy of that pointer shows where arguments go
    uint8_t extended_size;        // the bytes that count of a long double that is no double
    uint8_t extended_digits;      // and the bits of its significand
    uint8_t halt_size;            // of an instruction that ends a run of the engine
    uint32_t halt;

    // Unicorn's name for a general or vector register, or 0.
    int (*identify)(unsigned reg);
    // Sets control registers as a new thread has them.
    void (*prepare)(uc_engine *uc, const Plan *plan);
    // False if the bytes are no instruction.
    bool (*decode)(const uint8_t *code, size_t available, uint64_t address, Effects *effects);

    // The rest may be NULL where the processor has no such thing.
    // Carries out an untrusted instruction, which ends at the side's `pc`. False if it cannot.
    bool (*step)(Machine *m, const uint8_t *code, size_t available);
    // Moves a result to or from the register for long doubles.
    void (*get_extended)(uc_engine *uc, uint8_t *bytes);
    void (*set_extended)(uc_engine *uc, const uint8_t *bytes);
    // Converts between a double and the bytes of a long double.
    void (*widen)(double value, uint8_t *bytes);
    double (*narrow)(const uint8_t *bytes);
    // Adds the arguments that are left in the va_list at `address`, where that is a struct.
    void (*open_list)(Machine *m, uint64_t address, Arguments *list);
} Cpu;

extern const Cpu cpu_x86_64, cpu_x86, cpu_arm64, cpu_arm;

// Parts of an encoding, for the decoders.
static inline uint32_t field(uint32_t word, unsigned high, unsigned low) {
    return word << (31 - high) >> (31 - high + low);
}

static inline int64_t signed_field(uint32_t word, unsigned high, unsigned low) {
    return (int32_t)(word << (31 - high)) >> (31 - high + low);
}

static inline void effects_sum(Effects *effects, unsigned base, int64_t offset, unsigned size,
                               bool stores) {
    effects->sum = (__typeof__(effects->sum)){true, stores, base, size, offset};
}
