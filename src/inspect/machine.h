// Emulates any processor that Assay lifts, by evaluating the IR of one instruction at a time. It
// has no system: memory is the image, and zeros everywhere else.
#pragma once

#include "program/program.h"

enum { MACHINE_PAGE = 4096 };

typedef struct {
    uint64_t address;
    uint32_t low, high; // what was written since the user last set both to 0
    uint8_t bytes[MACHINE_PAGE];
} MachinePage;

typedef struct {
    uint64_t at; // with its context: see arch_within
    Uint128 registers[ARCH_MAX_REGISTERS];
} MachineState;

typedef struct {
    const Program *program;
    MachineState state;
    VEC(MachinePage *) written;
    // Private:
    Lifter start;
    GHashTable *steps, *pages;
    MachinePage *last_page;
    VEC(Uint128) values;
    VEC(uint32_t) marks;
    Arena code, memory;
} Machine;

// Where an instruction leads. A call or return has moved no return address.
typedef struct {
    Flow flow;
    uint64_t next, target; // both with their contexts
    bool taken;            // of a branch
    uint16_t pops;
} MachineMove;

Machine machine_new(const Program *program);
void machine_free(Machine *machine);
// Forgets what was written, and clears the registers.
void machine_reset(Machine *machine, uint64_t stack);

// Runs the instruction at `state.at`, and leaves that for the caller to move. One that can't be
// lifted does nothing, and bytes that are no instruction trap.
MachineMove machine_step(Machine *machine);
Uint128 machine_load(Machine *machine, uint64_t address, unsigned size);
void machine_store(Machine *machine, uint64_t address, unsigned size, Uint128 value);
