// 32-bit Arm, in both instruction sets. Unicorn is trusted with all of it.
#include "arch/arm/arm.h"
#include "emulate/cpu.h"

enum { FP = 11, PC = 15, ALWAYS = 14 };

#define GENERALS REGISTER_RANGE(ARM_R0, PC)

static int identify(unsigned reg) {
    if (reg <= ARM_LR)
        return reg == ARM_SP   ? UC_ARM_REG_SP
               : reg == ARM_LR ? UC_ARM_REG_LR
                               : UC_ARM_REG_R0 + (int)reg;
    return reg < ARM_D16 ? UC_ARM_REG_S0 + (int)reg - ARM_S0 : 0;
}

static void prepare(uc_engine *uc, const Plan *plan) {
    uc_reg_write(uc, UC_ARM_REG_FPEXC, &(uint32_t){1 << 30}); // allows floats
    uc_reg_write(uc, UC_ARM_REG_C13_C0_3, &(uint32_t){plan->thread_pointer});
}

// The register whose number starts at bit `low`.
static RegisterSet general(uint32_t word, unsigned low) {
    return register_bit(field(word, low + 3, low)) & GENERALS;
}

static RegisterSet low_general(uint32_t word, unsigned low) {
    return register_bit(field(word, low + 2, low));
}

static RegisterSet floats(uint32_t word, unsigned low, unsigned extra, bool is_double) {
    unsigned number = field(word, low + 3, low), bit = field(word, extra, extra);
    return !is_double ? register_bit(ARM_S0 + 2 * number + bit)
           : bit      ? 0
                      : REGISTER_RANGE(ARM_S0 + 2 * number, 2);
}

static void transfer(Effects *e, RegisterSet data, bool loads) {
    *(loads ? &e->writes : &e->reads) |= data;
}

static void access_at(Effects *e, uint32_t word, int64_t offset, unsigned size, bool loads) {
    effects_sum(e, field(word, 19, 16), field(word, 23, 23) ? offset : -offset, size, !loads);
}

// Both instruction sets encode the coprocessors alike.
static void decode_coprocessor(uint32_t word, Effects *e) {
    bool is_double = field(word, 8, 8), loads = field(word, 20, 20);
    RegisterSet d = floats(word, 12, 22, is_double), m = floats(word, 0, 5, is_double);
    if (field(word, 11, 9) != 5) {
        transfer(e, general(word, 12), loads);
    } else if (field(word, 27, 21) == 0x62) {
        transfer(e, general(word, 12) | general(word, 16), loads);
        transfer(e, m | (is_double ? 0 : m << 1), !loads);
    } else if (!field(word, 25, 25)) {
        bool is_one = field(word, 24, 24) && !field(word, 21, 21);
        e->reads = general(word, 16) | (is_one ? 0 : REGISTER_RANGE(ARM_S0, 32));
        transfer(e, is_one ? d : 0, loads);
        if (is_one)
            access_at(e, word, 4 * (int64_t)field(word, 7, 0), is_double ? 8 : 4, loads);
    } else if (field(word, 4, 4)) {
        transfer(e, general(word, 12), loads);
        if (field(word, 23, 21) != 7)
            transfer(e, floats(word, 16, 7, is_double), !loads && !is_double);
        e->sets_flags = field(word, 15, 12) == PC;
    } else if ((word & 0xb00040) != 0xb00040) {
        e->reads = (word & 0xb00000) == 0xb00000 ? 0 : m | floats(word, 16, 7, is_double);
        e->writes = d;
    } else if (field(word, 19, 17) == 0) {
        e->reads = m;
        e->writes = d;
    } else { // a comparison or a conversion, whose registers may be of either size
        e->reads = floats(word, 0, 5, true) | floats(word, 0, 5, false) |
                   floats(word, 12, 22, true) | floats(word, 12, 22, false);
    }
}

static void decode_multiple(Effects *e, unsigned base, uint32_t list, bool loads, bool descends) {
    int64_t size = 4 * (int64_t)__builtin_popcount(list);
    e->reads = register_bit(base);
    transfer(e, list & GENERALS, loads);
    e->set_size = base == ARM_SP ? 0 : 4; // a pop may only move the stack
    effects_sum(e, base, descends ? -size : 0, size, !loads);
}

static uint32_t rotated(uint32_t value, unsigned count) {
    return value >> count % 32 | value << -count % 32;
}

typedef enum { OTHER, AND, ADD, SUBTRACT } Operation;

// `to` is PC where only the flags are wanted.
static void with_constant(Effects *e, Operation operation, unsigned to, unsigned from,
                          uint32_t value) {
    if (operation == AND && e->sets_flags)
        e->tested = (Tested){to == PC ? from : to, 4, false, value};
    else if (operation == ADD && to == PC)
        e->tested = (Tested){from, 4, true, -value};
    else if (operation >= ADD && from != PC)
        effects_sum(e, from, operation == ADD ? value : -(int64_t)value, 0, false);
}

static void decode_arm_data(uint32_t word, Effects *e) {
    static const Operation operations[16] = {
        [0] = AND, [2] = SUBTRACT, [4] = ADD, [8] = AND, [11] = ADD};
    unsigned opcode = field(word, 24, 21);
    bool is_test = opcode / 4 == 2, is_move = opcode == 13 || opcode == 15;
    e->sets_flags = field(word, 20, 20);
    e->writes = is_test && e->sets_flags ? 0 : general(word, 12);
    if (is_test && !e->sets_flags) { // movw, movt, or a branch to a register and the like
        e->reads = field(word, 25, 25) ? 0 : general(word, 0) | general(word, 8);
        e->is_computed = (word & 0x0fffffd0) == 0x012fff10;
        return;
    }
    e->reads = is_move ? 0 : general(word, 16);
    if (field(word, 25, 25))
        with_constant(e, operations[opcode], is_test ? PC : field(word, 15, 12),
                      field(word, 19, 16), rotated(field(word, 7, 0), 2 * field(word, 11, 8)));
    else
        e->reads |= general(word, 0) | (field(word, 4, 4) ? general(word, 8) : 0);
    if ((word & 0x03f00ff0) == 0x01a00000 && field(word, 3, 0) != PC)
        effects_sum(e, field(word, 3, 0), 0, 0, false);
}

static void decode_arm(uint32_t word, Effects *e) {
    unsigned kind = field(word, 27, 25);
    bool loads = field(word, 20, 20), indexes_first = field(word, 24, 24);
    e->tests_flags = word >> 28 < ALWAYS;
    if (word >> 28 > ALWAYS) {
        e->reads = kind == 5 ? 0 : general(word, 16) | REGISTER_RANGE(ARM_S0, 32);
    } else if (kind == 0 && (word & 0xf0) == 0x90) { // a product or an exclusive access
        e->reads = general(word, 0) | general(word, 8) | general(word, 12) | general(word, 16);
    } else if (kind == 0 && (word & 0x90) == 0x90) {
        bool is_pair = !loads && field(word, 6, 6);
        loads |= is_pair && !field(word, 5, 5);
        e->reads = general(word, 16) | (field(word, 22, 22) ? 0 : general(word, 0));
        transfer(e, general(word, 12) | general(word, 12) << is_pair, loads);
        if (field(word, 22, 22) && indexes_first)
            access_at(e, word, field(word, 11, 8) << 4 | field(word, 3, 0),
                      is_pair ? 8 : 1 + field(word, 5, 5), loads);
    } else if (kind <= 1) {
        decode_arm_data(word, e);
    } else if (kind == 3 && field(word, 4, 4)) {
        e->reads = general(word, 0) | general(word, 8) | general(word, 12) | general(word, 16);
    } else if (kind <= 3) {
        e->reads = general(word, 16) | (kind == 3 ? general(word, 0) : 0);
        transfer(e, general(word, 12), loads);
        if (kind == 2)
            access_at(e, word, indexes_first ? field(word, 11, 0) : 0, field(word, 22, 22) ? 1 : 4,
                      loads);
    } else if (kind == 4) {
        decode_multiple(e, field(word, 19, 16), field(word, 15, 0), loads, !field(word, 23, 23));
    } else if (kind >= 6) {
        decode_coprocessor(word, e);
    }
}

static void decode_narrow(uint32_t half, Effects *e) {
    unsigned kind = field(half, 15, 11), opcode = field(half, 9, 6);
    unsigned high = field(half, 7, 7) << 3 | field(half, 2, 0);
    RegisterSet d = low_general(half, 0), n = low_general(half, 3), upper = low_general(half, 8);
    e->sets_flags = field(half, 15, 10) <= 0x10;
    if (kind <= 3) { // a shift, or a sum of three operands
        e->reads = n | (kind == 3 && !field(half, 10, 10) ? low_general(half, 6) : 0);
        e->writes = d;
        if (kind == 0) // the branch is usually on the bit that has become the sign
            e->tested = (Tested){field(half, 5, 3), 4, false,
                                 field(half, 10, 6) ? 1U << (31 - field(half, 10, 6)) : UINT32_MAX};
        else if (field(half, 12, 9) == 0xe)
            e->tested = (Tested){field(half, 5, 3), 4, true, -field(half, 8, 6)};
    } else if (kind <= 7) {
        e->reads = kind == 4 ? 0 : upper;
        e->writes = kind == 5 ? 0 : upper;
    } else if (e->sets_flags) {
        e->reads = d | n;
        e->writes = opcode == 8 || opcode == 10 || opcode == 11 ? 0 : d;
    } else if (kind == 8) { // add, cmp, mov or a branch, with any registers
        e->reads = general(half, 3) | (opcode < 8 ? general(high, 0) : 0);
        e->writes = opcode / 4 % 2 ? 0 : general(high, 0);
        e->sets_flags = opcode / 4 == 1;
        e->is_computed = opcode / 4 == 3;
    } else if (kind == 9 || (kind >= 18 && kind <= 21)) {
        transfer(e, upper, kind != 18);
    } else if (kind <= 17) {
        e->reads = n | (kind <= 11 ? low_general(half, 6) : 0);
        transfer(e, d, kind <= 11 ? field(half, 11, 9) >= 3 : kind % 2);
    } else if ((half & 0xf500) == 0xb100) {
        e->reads = d;
        e->tested = (Tested){field(half, 2, 0), 4, false, UINT32_MAX};
    } else if ((half & 0xf700) == 0xb200) {
        e->reads = n;
        e->writes = d;
    } else if ((half & 0xf600) == 0xb400 || kind == 24 || kind == 25) {
        e->reads = field(half, 7, 0) | (kind >= 24 ? upper : 0);
    } else {
        e->tests_flags = kind / 2 == 13 || (half >> 8 == 0xbf && half & 15);
    }
}

static uint32_t wide_constant(uint32_t word) {
    static const uint32_t spreads[] = {1, 0x00010001, 0x01000100, 0x01010101};
    unsigned turn = field(word, 26, 26) << 4 | field(word, 14, 12) << 1 | field(word, 7, 7);
    return turn < 8 ? field(word, 7, 0) * spreads[turn / 2]
                    : rotated(0x80 | field(word, 6, 0), turn);
}

static void decode_wide(uint32_t word, Effects *e) {
    static const Operation operations[16] = {[0] = AND, [8] = ADD, [13] = SUBTRACT};
    bool loads = field(word, 20, 20), is_data = field(word, 28, 27) == 2 && !field(word, 15, 15);
    e->reads = general(word, 16);
    if (field(word, 27, 26) == 3 && field(word, 25, 24) != 3) {
        e->reads = 0;
        decode_coprocessor(word, e);
    } else if (is_data || field(word, 28, 25) == 5) {
        bool is_plain = is_data && field(word, 25, 25);
        e->reads = is_plain && (word & 0x1700000) == 0x400000 ? 0 : e->reads; // movw and movt
        e->reads |= is_data ? 0 : general(word, 0);
        e->writes = general(word, 8);
        e->sets_flags = loads && !is_plain;
        if (is_data && !is_plain)
            with_constant(e, operations[field(word, 24, 21)], field(word, 11, 8),
                          field(word, 19, 16), wide_constant(word));
    } else if (field(word, 28, 27) == 2) { // a branch
        e->reads = 0;
        e->tests_flags = !(word & 0x5000);
    } else if (field(word, 28, 25) == 4 && !field(word, 22, 22)) {
        decode_multiple(e, field(word, 19, 16), field(word, 15, 0), loads, field(word, 24, 24));
    } else if (field(word, 28, 25) == 4 && word & 0x1200000) {
        transfer(e, general(word, 12) | general(word, 8), loads);
    } else if (field(word, 28, 25) == 12) {
        e->reads |= field(word, 23, 23) || field(word, 11, 11) ? 0 : general(word, 0);
        transfer(e, general(word, 12), loads);
    } else {
        e->reads |=
            general(word, 0) | general(word, 8) | general(word, 12) | REGISTER_RANGE(ARM_S0, 32);
    }
}

static bool decode(const uint8_t *code, size_t available, uint64_t address, Effects *e) {
    uint16_t halves[2] = {0};
    memcpy(halves, code, MIN(available, sizeof halves));
    e->length = address & 1 && halves[0] >> 11 < 0x1d ? 2 : 4;
    e->set_size = 4;
    if (e->length == 2)
        decode_narrow(halves[0], e);
    else if (address & 1)
        decode_wide((uint32_t)halves[0] << 16 | halves[1], e);
    else
        decode_arm((uint32_t)halves[1] << 16 | halves[0], e);
    return e->length <= available && address % 4 != 2;
}

const Cpu cpu_arm = {
    .arch = UC_ARCH_ARM,
    .mode = UC_MODE_ARM,
    .model = UC_CPU_ARM_MAX,
    .pc = UC_ARM_REG_PC,
    .stack_pointer = ARM_SP,
    .frame_pointer = FP,
    .link_register = ARM_LR,
    .thread_register = ARCH_NO_REGISTER,
    .mode_bit = 1,
    .push_reach = 128,
    .spills_at_stack_pointer = true,
    .halt_size = 4,
    .halt = 0xe7f0def0, // undefined in both instruction sets
    .identify = identify,
    .prepare = prepare,
    .decode = decode,
};
