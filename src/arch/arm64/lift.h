// What AArch64's lifters share. The field x is 1 where an instruction works on all 8 bytes.
#pragma once

#include "arch/aarch/lift.h"
#include "arch/arm64/arm64.h"

enum {
    TWO_IN_ROW = OWN_OPTION << 0, // it writes the register after d too
    TO_X0 = OWN_OPTION << 1,
    IS_PAGE = OWN_OPTION << 2,  // adrp
    ADDS_LOW = OWN_OPTION << 3, // it may add the low 12 bits of an address to n
    IS_LOAD = OWN_OPTION << 4,
};

extern const Encoding arm64_integers[], arm64_memory[], arm64_control[];

// As aarch_get and aarch_set, where register 31 is the stack pointer.
static inline IrRef get_or_sp(Aarch *c, char letter, unsigned size) {
    return field(c, letter) == ARM64_SP ? ir_extract(c->f, lifter_get(c->lifter, ARM64_SP), 0, size)
                                        : aarch_get(c, letter, size);
}

static inline void set_or_sp(Aarch *c, char letter, IrRef value) {
    lifter_set(c->lifter, field(c, letter), ir_resize(c->f, value, 8));
}

static inline bool sets_flags(const Aarch *c) {
    return option(c, SETS_FLAGS) || field(c, 's');
}

static inline IrRef condition_holds(Aarch *c) {
    return aarch_condition(c->f, field(c, 'c'), lifter_get(c->lifter, ARM64_FLAGS));
}

// integers.c
// Register m, extended as the field E says.
IrRef arm64_extended(Aarch *c, unsigned size);
// What adr, adrp or a load of a literal names.
uint64_t arm64_relative(const Aarch *c);

// memory.c: the bytes that a load or store moves for each register.
unsigned arm64_access_size(const Aarch *c);
