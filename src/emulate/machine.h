// Runs the two sides, the original and the candidate, in one Unicorn engine.
//
// Unicorn only computes. Each side's memory is kept here, as the bytes that it has written over an
// input that both share. That makes a run cheap to undo, and shows what was written and what was
// read before it had a value. It is no slower: Unicorn's own stores cost twice what a hook does.
#pragma once

#include "emulate/cpu.h"
#include "emulate/input.h"

#include <glib.h>

typedef enum {
    STOP_NONE,
    STOP_CALL, // at the start of `pc`, which is not to be run
    STOP_RETURN,
    STOP_FAULT,
    STOP_TOO_LONG,
    STOP_UNSUPPORTED,
    STOP_SCREEN, // private to machine.c
} Stop;

typedef struct {
    uint64_t size;
    bool zeroed, freed;
    uint32_t twin; // the other side's allocation that it stands for, from 1
} Allocation;

// An object on the stack whose address has left the function. Offsets are from the original's
// stack pointer at entry.
typedef struct {
    int64_t offset;
    uint64_t size;
    uint64_t start;   // where the candidate keeps it, or 0
    uint32_t padding; // at its end, which the candidate need not set
    bool is_parameter;
    uint32_t fill, filled_at; // names what a callee last wrote all over it, and at which step
    bool sized;               // else `size` is a guess
} Escape;

// What a correct program cannot depend on.
typedef struct {
    uint8_t poison; // each byte of a register or memory that has no value
    uint32_t shift; // of the stack
    uint64_t salt;  // chooses what is in the registers that a prototype leaves out
} Environment;

enum { MAX_PRESERVED = 32, UPPER_HALVES = 8 };

typedef struct {
    Environment environment;
    bool is_candidate;
    bool undefined; // it overran one of its arrays, or negated the least integer
    bool unguarded; // that was reading where it had set nothing, which no check of an index stops
    bool smashed;   // it stopped because it had overrun its frame
    uint64_t pc;
    Stop stop;
    const char *reason; // for STOP_FAULT, what it does; for STOP_UNSUPPORTED, the instruction
    uint64_t fault_address;
    uint64_t steps, limit;
    uint64_t block, block_end; // the last one run, apart from stubs
    uint32_t block_reads;
    bool entering;           // the next block is run even though it starts a function
    uint64_t top, arguments; // the stack pointer at entry, and the bytes above it that may be used
    Frame frame;             // the arguments at STOP_CALL, or the results at STOP_RETURN
    Frame leftovers, leftover_mask; // the last callee's result registers, and the undeclared bits
    uint32_t upper_halves[UPPER_HALVES], upper_count; // the latest that callees left over an int
    uint64_t guard_slot; // where it keeps the stack protector's value; 1 once it has read that
    bool in_helper;      // its last block was in a function that is run, not compared
    bool checks_guard;   // and that has read the stack protector's value
    bool rereads_guard;  // it has read what it keeps at `guard_slot`
    bool trapped;        // it stopped at an instruction that raised an exception
    bool left_by_jump;   // it ended in a tail call
    uint64_t link_slot;  // where it has saved its return address, or its record of handlers; or 0
    uint64_t room;       // for the result, above the arguments; or 0
    uint64_t popped;     // at STOP_RETURN
    uint64_t preserved[MAX_PRESERVED]; // as they were at entry
    uint64_t deepest;                  // the most bytes below `top` at which it has written
    uint64_t stack_pointer, frame_pointer, link; // at STOP_CALL
    VEC(Allocation) heap;
    Indices changed; // lines of `memory`, outside the stack and the heap
    GString *output;
    uint64_t stream; // where the last output went
    uc_context *context;
    Memory memory;
} Side;

// The original's calls from one place.
typedef struct {
    uint64_t block, callee;
    uint32_t count;
} CallSite;

typedef struct Model Model;

// One block of a run, with the counts of reads and comparisons at its start.
typedef struct {
    uint64_t address;
    uint32_t size, reads, comparisons;
} Visit;

typedef struct {
    uint64_t a, b;
    uint8_t size;   // 0 if a and b are the addresses of strings
    bool is_mask;   // the bits `b` of `a` are compared with zero
    uint32_t reads; // how many had been made
    uint64_t site;  // the instruction, if it is a subtraction
} Comparison;

enum { TRACE_VISITS = 4096, TRACE_COMPARISONS = 2048, TRACE_FEATURES = 1 << 16 };

// What the search learns from a run. Comparisons wrap round; visits stop when there is no room.
typedef struct {
    uint32_t visit_count, comparison_count, feature_count;
    Visit visits[TRACE_VISITS];
    Comparison comparisons[TRACE_COMPARISONS];
    uint16_t features[TRACE_FEATURES]; // edges and outcomes of comparisons, each once
    uint8_t hits[TRACE_FEATURES];
    Indices blocks; // of the original function, each once
} Trace;

typedef struct {
    unsigned count;
    uint8_t at[ARCH_MAX_REGISTERS];
} Registers;

struct Machine {
    const Plan *plan;
    const Cpu *cpu;
    uc_engine *uc;
    uc_context *fresh;
    uint64_t wear;          // roughly, how much translated code the engine holds
    uint8_t *window;        // what Unicorn sees of the plan's regions
    uint8_t *stack;         // and of the stack
    uint8_t *marks;         // for each byte of the window
    uint32_t *owners;       // likewise: the block of `routine` that holds it, from 1
    uint32_t *visited, run; // for each of those blocks, the last run that reached it
    const Region *region;   // the last one used
    struct {
        uint64_t address, value;
        unsigned size, left;
    } reading;                   // the load that Unicorn is making, perhaps in pieces
    int ids[ARCH_MAX_REGISTERS]; // Unicorn's, for our registers
    Registers scratch, preserved;
    uint64_t last_read;
    // The jump table that ends the engine's block, and whether a load has hit it or only come near.
    const Block *switching;
    bool hits_table, misses_table;
    uint64_t last_site;
    uint64_t named[1 << 12]; // remembers places in its frame that a block of the candidate names
    bool strict;             // uses of the stack are checked closely, which is slow
    const Routine *routine, *candidate;
    const Model **models; // for each of the plan's routines
    GHashTable *passed;   // by the address of a block
    GHashTable *pops;     // by where the original's call returns to: what the candidate's popped
    bool pops_guessed;    // in this run, for want of that
    VEC(const Routine *) helpers; // what the original calls and the candidate does not name
    Tested *tested;      // for each block of `routine`; the search sets those that it wants
    VEC(Escape) objects; // those that any run of this function has shown
    Arena function_arena;
    VEC(Escape) escapes;
    int64_t lowest_escape; // callees may have filled the original's stack from here up
    VEC(CallSite) sites;
    Arena arena; // for one run
    Side *side;  // the one whose registers are in the engine
    Side original, copy;
    Trace trace;
    Supply supply;
};

Machine *machine_new(const Plan *plan);
void machine_free(Machine *m);
// Turns to another function.
void machine_assign(Machine *m, const Routine *routine, const Routine *candidate);
// Starts a run on the supply's input, with both sides empty.
void machine_begin(Machine *m);
// Selects a side, and gives it a new thread's registers.
void machine_start(Machine *m, Side *side, Environment environment);
void machine_select(Machine *m, Side *side);
// Runs the selected side from its `pc` until it stops.
void machine_run(Machine *m);

void machine_stop(Machine *m, Stop stop, const char *reason);
void machine_charge(Machine *m, uint64_t steps);
void machine_feature(Machine *m, uint64_t feature);
void machine_compare(Machine *m, uint64_t a, uint64_t b, unsigned size);
// The low bytes of a register. Setting them poisons the rest.
uint64_t machine_get(const Machine *m, unsigned reg);
void machine_set(Machine *m, unsigned reg, uint64_t value);
// At the start of a function, where it will return to.
uint64_t machine_link(Machine *m);
// The block of the function under test that ends at `end`, or NULL.
const Block *machine_block_ending(const Machine *m, uint64_t end);
// The plan's bytes of code from `address` on, or NULL.
const uint8_t *machine_code(const Machine *m, uint64_t address, size_t *available);

static inline uint64_t repeated(uint8_t byte) {
    return byte * UINT64_C(0x0101010101010101);
}

static inline uint64_t poison_word(const Side *side) {
    return repeated(side->environment.poison) & bits_mask(layout.word);
}

// In access.c. Up to 8 bytes of the selected side's memory; a bad address stops the side.
uint64_t machine_load(Machine *m, uint64_t address, unsigned size);
void machine_store(Machine *m, uint64_t address, unsigned size, uint64_t value);
// As machine_load, on either side. A bad address gives poison.
uint64_t machine_peek(Machine *m, Side *side, uint64_t address, unsigned size);
// The allocation around `address`, or NULL.
Allocation *side_allocation(const Side *side, uint64_t address);
// The escaped object that holds a side's `address`, or NULL.
Escape *machine_escape(const Machine *m, const Side *side, uint64_t address);
// How far from its stack pointer at entry the original has what a side has at `address`, if that is
// an unnamed argument.
int64_t machine_stack_offset(const Machine *m, const Side *side, uint64_t address);
// Where a side keeps an escaped object.
uint64_t side_escape_start(const Side *side, const Escape *escape);
