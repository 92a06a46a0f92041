// Two ways to run an instruction from a given state: on a processor, and by its lifting.
#pragma once

#include "arch/x86/x86.h"

enum { MEMORY_SIZE = 1152, MEMORY_MIDDLE = 512 }; // operands lie about the middle

typedef struct {
    Uint128 registers[ARCH_MAX_REGISTERS]; // as the IR holds them
    RegisterSet unknown;                   // empty x87 registers, and undefined results
    uint8_t memory[MEMORY_SIZE];
    bool taken; // of a branch
} State;

// processor.c

// Where the instruction and the state's memory lie. Both have 32-bit addresses.
typedef struct {
    uint8_t *code, *memory;
    Image image; // holds the code
    const Arch *arch;
} Processor;

enum { TAKEN_DISTANCE = 16 }; // from the end of a branch to its target

// False if this machine runs no x86 code with pointers of `word` bytes. It handles signals until
// the test ends.
bool processor_open(Processor *processor, unsigned word);
void processor_load(Processor *processor, const uint8_t *bytes, unsigned length);
// Gives the signal that stopped the instruction, or 0. The MMX registers overlay the x87 stack, so
// only one of the two takes part.
int processor_run(Processor *processor, State *state, bool mmx);

// unicorn.c: as processor.c, for Arm's processors. The code lies amid random constants.

void unicorn_open(Processor *processor, ImageMachine machine);
void unicorn_close(void);
void unicorn_load(Processor *processor, const uint8_t *bytes, unsigned length);
// Runs from `*address` to `end`, or one instruction if that is 0, and leaves there the address of
// the next. False if that traps, or if it uses other memory, whose address is then in `*missed`.
bool unicorn_run(Processor *processor, State *state, uint64_t *address, uint64_t end,
                 uint64_t *missed);

// interpreter.c

enum { CONDITION_COUNT = IR_IF_LESS_OR_EQUAL + 1 };

typedef struct {
    IrFunc *f;
    Lifter lifter;
    IrRef conditions[CONDITION_COUNT]; // of the flags afterwards, folded as a branch's would be
    // Once interpreted:
    uint8_t holding, undefined; // sets of conditions
    uint32_t nan_sizes;         // bit n: arithmetic gave a NaN of n bytes, whose bits may differ
    uint64_t operand;
    bool has_subnormals;
    bool is_loose; // it has done something whose result C leaves open
} Lifting;

// Lifts the loaded instruction. The `known` registers go in as constants, from `state`.
bool lifting_make(Lifting *lifting, Arena *arena, const Processor *processor, const State *state,
                  RegisterSet known);
// The same in parts, with any number of instructions to be lifted in between.
void lifting_start(Lifting *lifting, Arena *arena, const Processor *processor, const State *state,
                   RegisterSet known);
void lifting_finish(Lifting *lifting, const Processor *processor);
// Gives what went wrong, or NULL. `build` chooses among the builds of the intrinsics.
const char *lifting_run(Lifting *lifting, const Processor *processor, State *state, unsigned build);
bool is_nan(Uint128 bits, unsigned size);

// intrinsics.c

// Whether it is written in Arm's assembly, and so is compiled but can't be called.
bool intrinsic_is_foreign(const IrIntrinsic *intrinsic);
// Notes the intrinsics that `f` calls, and tells whether there are any.
bool intrinsics_collect(const IrFunc *f);
// Compiles all that were noted with gcc and clang, at -O0 and -O2, in the current folder, and
// forgets them. Those of 32-bit code must also compile as that.
void intrinsics_compile(const Arch *arch);
Uint128 intrinsics_call(const IrIntrinsic *intrinsic, unsigned build, const Uint128 *arguments);
