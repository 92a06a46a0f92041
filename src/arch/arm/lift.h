// What the decoder and the lifters of Arm and Thumb share.
#pragma once

#include "arch/aarch/lift.h"
#include "arch/arm/arm.h"

enum { PC = 15 }; // as instructions number it

enum {
    OUTSIDE_SETS = OWN_OPTION << 0, // it sets the flags unless it is in an IT block
    ON_SP = OWN_OPTION << 1,        // what stands for n
    ON_PC = OWN_OPTION << 2,
    SCALED = OWN_OPTION << 3,   // i counts words, or the units of a load or store
    MAY_JUMP = OWN_OPTION << 4, // d may be the pc
    IN_ROW = OWN_OPTION << 5,   // the register after d or g takes part too
    IS_IT = OWN_OPTION << 6,
    TO_R0 = OWN_OPTION << 7,
    // What decoding must tell apart to find returns and addresses.
    IS_MOVE = OWN_OPTION << 8,
    IS_SUM = OWN_OPTION << 9, // the op is OP_ADD or OP_SUB
    IS_LOAD = OWN_OPTION << 10,
    IS_WIDE_MOVE = OWN_OPTION << 11, // movw, or with an op movt
    LOADS_LIST = OWN_OPTION << 12,
    LOADS_FLOATS = OWN_OPTION << 13,
};

// In the order of Arm's encodings.
// clang-format off
enum {
    OP_AND, OP_EOR, OP_SUB, OP_RSB, OP_ADD, OP_ADC, OP_SBC, OP_RSC,
    OP_TST, OP_TEQ, OP_CMP, OP_CMN, OP_ORR, OP_MOV, OP_BIC, OP_MVN, OP_ORN,
};
// clang-format on

extern const Encoding arm_control[], arm_media[], arm_memory[], arm_integers[];

// The address of the first byte, without Thumb's bit.
static inline uint64_t start_of(const Aarch *c) {
    return c->address & (c->set == SET_THUMB ? ~1ULL : ~3ULL);
}

static inline uint64_t pc_of(const Aarch *c) {
    return start_of(c) + (c->set == SET_THUMB ? 4 : 8);
}

static inline unsigned destination_of(const Aarch *c) {
    return option(c, TO_SP) ? ARM_SP : field(c, 'd');
}

// With no field n, the destination is also the first operand.
static inline unsigned base_of(const Aarch *c) {
    return has(c, 'n')        ? field(c, 'n')
           : option(c, ON_SP) ? ARM_SP
           : option(c, ON_PC) ? PC
                              : destination_of(c);
}

static inline bool sets_flags(const Aarch *c) {
    return option(c, SETS_FLAGS) || field(c, 's') || (option(c, OUTSIDE_SETS) && !c->in_block);
}

static inline IrRef get_register(Aarch *c, unsigned number) {
    return number == PC ? ir_leaf(c->f, IR_ADDR, pc_of(c)) : lifter_get(c->lifter, number);
}

// Where the pc makes no sense.
static inline IrRef get(Aarch *c, char letter) {
    return aarch_get(c, letter, 4);
}

// Beside an immediate, the pc is rounded down to a word.
static inline IrRef get_base(Aarch *c) {
    bool rounds = base_of(c) == PC && !has(c, 'm');
    return rounds ? ir_leaf(c->f, IR_ADDR, pc_of(c) & ~3ULL) : get_register(c, base_of(c));
}

static inline void set_register(Aarch *c, unsigned number, IrRef value) {
    if (number == PC && option(c, MAY_JUMP | LOADS_LIST))
        c->lifter->operand = value;
    else
        aarch_set_register(c, number, value);
}

// integers.c
// The immediate of an arithmetic instruction, and that of movw or movt.
uint32_t arm_immediate(const Aarch *c);
// Register m, shifted as the fields h and j say.
IrRef arm_shifted(Aarch *c);
// Sets the sign and zero flags, and keeps the others.
void arm_set_value_flags(Aarch *c, IrRef value);

// memory.c
int32_t arm_offset(const Aarch *c);
bool arm_writes_back(const Aarch *c);
// The general registers of an ldm or stm, a bit for each.
unsigned arm_list(const Aarch *c);
RegisterSet arm_float_list(const Aarch *c);

// decode.c

// The instruction at an address, with no regard to any condition.
bool arm_read(const Image *image, uint64_t address, Aarch *c);
// Whether the literal that the instruction loads goes on to be added to the pc.
bool arm_loads_offset(const Aarch *c, uint64_t literal);
// Its length, flow, target and written registers, if it runs.
void arm_outline(const Aarch *c, Instruction *out);

// conditions.c

typedef enum {
    ROLE_PLAIN,    // it runs whenever it is reached
    ROLE_SELECTED, // each result is a choice between the new value and the old
    ROLE_GUARD,    // it only branches
} Role;

typedef struct {
    Aarch c;
    Instruction outline;
    Role role;
    uint8_t condition; // under which it runs
    uint8_t test;      // under which it branches once it has run, or CONDITION_ALWAYS if it doesn't
} Planned;

// Decodes the instruction at an address, with a context, and decides how its condition is met.
bool arm_plan(const Image *image, uint64_t address, uint8_t context, Planned *plan);
// Lifts it.
void arm_run(Planned *plan);
