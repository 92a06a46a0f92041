// AArch64. Unicorn's latest model has the atomic instructions, and leaves pointers unsigned.
#include "arch/arm64/arm64.h"
#include "emulate/machine.h"

#include <math.h>

enum { ZERO = 31 };

static int identify(unsigned reg) {
    if (reg < ARM64_FP)
        return UC_ARM64_REG_X0 + (int)reg;
    if (reg <= ARM64_SP)
        return reg == ARM64_FP   ? UC_ARM64_REG_X29
               : reg == ARM64_LR ? UC_ARM64_REG_X30
                                 : UC_ARM64_REG_SP;
    unsigned half = reg - ARM64_V0;
    return half < 64 && half % 2 == 0 ? UC_ARM64_REG_Q0 + (int)half / 2 : 0;
}

static void prepare(uc_engine *uc, const Plan *plan) {
    uc_reg_write(uc, UC_ARM64_REG_CPACR_EL1, &(uint64_t){3 << 20}); // allows floats
    uc_reg_write(uc, UC_ARM64_REG_TPIDR_EL0, &plan->thread_pointer);
    if (plan->model.is_windows)
        uc_reg_write(uc, UC_ARM64_REG_X18, &plan->thread_pointer);
}

enum { BIAS = 16383, SPECIAL = 0x7fff, FRACTION = 112 };

static void widen(double value, uint8_t *bytes) {
    int exponent = 0;
    Uint128 bits = isfinite(value) ? (Uint128)ldexp(frexp(fabs(value), &exponent), FRACTION + 1)
                                   : (Uint128)(isnan(value) != 0) << (FRACTION - 1);
    unsigned head = !isfinite(value) ? SPECIAL : bits ? exponent - 1 + BIAS : 0;
    bits = bits % ((Uint128)1 << FRACTION) | (Uint128)(head | (signbit(value) ? 0x8000 : 0))
                                                 << FRACTION;
    memcpy(bytes, &bits, sizeof bits);
}

static double narrow(const uint8_t *bytes) {
    Uint128 bits, one = (Uint128)1 << FRACTION;
    memcpy(&bits, bytes, sizeof bits);
    int exponent = (int)(bits >> FRACTION & SPECIAL);
    double value = ldexp((double)(bits % one + one), exponent - BIAS - FRACTION);
    if (exponent == SPECIAL)
        value = bits % one ? NAN : INFINITY;
    return bits >> 127 ? -value : value;
}

// Each bank's saved registers end at a pointer, and a negative offset counts those that are left.
static void open_list(Machine *m, uint64_t address, Arguments *list) {
    enum { COUNT = 8 };
    list->frame.stack = machine_load(m, address, 8);
    for (Bank bank = BANK_INT; bank <= BANK_FLOAT; bank++) {
        int64_t stride = m->plan->strides[bank];
        uint64_t end = machine_load(m, address + 8 + 8 * (uint64_t)bank, 8);
        int64_t offset = (int32_t)machine_load(m, address + 24 + 4 * (uint64_t)bank, 4);
        unsigned used = COUNT + CLAMP(offset / stride, -COUNT, 0);
        uint64_t *words = bank == BANK_INT ? list->frame.ints : list->frame.floats;
        for (int64_t at = used * stride; at < COUNT * stride; at += 8)
            words[at / 8] = machine_load(m, end - COUNT * stride + at, 8);
        if (bank == BANK_INT)
            list->passer.ints = used;
        else
            list->passer.floats = (1U << used) - 1;
    }
}

static RegisterSet general(unsigned number) {
    return number == ZERO ? 0 : register_bit(number);
}

static RegisterSet vector(unsigned number) {
    return register_bit(ARM64_V(number));
}

// A run of ones, rotated within an element that is then repeated.
static uint64_t logical_mask(uint32_t word) {
    unsigned ones = field(word, 15, 10), turn = field(word, 21, 16);
    unsigned width = 1U << (g_bit_storage(field(word, 22, 22) << 6 | (~ones & 63)) - 1);
    uint64_t mask = 0;
    for (unsigned i = 0; i < 64; i++)
        mask |= (uint64_t)((i + turn) % width <= ones % width) << i;
    return mask;
}

static void decode_immediate(uint32_t word, Effects *e) {
    enum { ADD = 2, LOGICAL = 4, MOVE, BITFIELD, EXTRACT };
    unsigned kind = field(word, 25, 23), to = field(word, 4, 0), from = field(word, 9, 5);
    unsigned size = e->set_size = kind < ADD || word >> 31 ? 8 : 4;
    e->writes = general(to);
    e->reads = kind < ADD || kind == MOVE ? 0 : general(from);
    e->reads |= kind == EXTRACT ? general(field(word, 20, 16)) : 0;
    if (kind == LOGICAL && field(word, 30, 29) == 3) {
        e->sets_flags = true;
        e->tested =
            (Tested){to == ZERO ? from : to, size, false, logical_mask(word) & bits_mask(size)};
    } else if (kind == ADD) {
        int64_t amount = (int64_t)field(word, 21, 10) << 12 * field(word, 22, 22);
        bool subtracts = field(word, 30, 30);
        e->sets_flags = field(word, 29, 29);
        if (!e->sets_flags) {
            e->writes = register_bit(to);
            effects_sum(e, from, subtracts ? -amount : amount, 0, false);
        } else if (!subtracts && to == ZERO) {
            e->tested = (Tested){from, size, true, -amount & bits_mask(size)};
        }
    }
}

static void decode_registers(uint32_t word, Effects *e) {
    enum { CARRY = 0x10, COMPARE = 0x12, SELECT = 0x14, FUNCTION = 0x16, MULTIPLY = 0x18 };
    unsigned kind = field(word, 28, 28) << 4 | field(word, 24, 21);
    bool is_logical = kind < 8;
    e->set_size = word >> 31 ? 8 : 4;
    e->writes = kind == COMPARE ? 0 : general(field(word, 4, 0));
    e->reads = general(field(word, 9, 5));
    if (!(kind == FUNCTION && field(word, 30, 30)) && !(kind == COMPARE && field(word, 11, 11)))
        e->reads |= general(field(word, 20, 16));
    e->reads |= kind >= MULTIPLY ? general(field(word, 14, 10)) : 0;
    e->tests_flags = kind >= CARRY && kind <= SELECT;
    e->sets_flags = is_logical ? field(word, 30, 29) == 3 : kind <= COMPARE && field(word, 29, 29);
}

static void decode_system(uint32_t word, Effects *e) {
    enum { THREAD = 0x5e82, FLOAT_CONTROL = 0x5a20, FLOAT_STATUS, FLAGS = 0x5a10 };
    unsigned name = field(word, 19, 5);
    if (field(word, 20, 20)
            ? name != THREAD && name != FLOAT_CONTROL && name != FLOAT_STATUS && name != FLAGS
            : field(word, 19, 19))
        e->untrusted = "an instruction of the system";
}

static void decode_branch(uint32_t word, Effects *e) {
    unsigned tested = field(word, 4, 0);
    if (field(word, 30, 26) == 0xd) {
        bool one_bit = field(word, 25, 25);
        unsigned size = word >> 31 ? 8 : 4;
        e->reads = general(tested);
        e->tested = (Tested){tested, size, false,
                             one_bit ? UINT64_C(1) << (word >> 31 << 5 | field(word, 23, 19))
                                     : bits_mask(size)};
    } else if (field(word, 31, 25) == 0x6b) {
        e->reads = general(field(word, 9, 5));
        e->is_computed = true;
    } else if (field(word, 31, 22) == 0x354) {
        e->reads = general(tested);
        decode_system(word, e);
    } else if ((word & 0xffe0001f) == 0xd4000001) {
        e->untrusted = "svc";
    }
    e->tests_flags = field(word, 31, 25) == 0x2a;
}

static void decode_access(uint32_t word, Effects *e) {
    enum { EXCLUSIVE, LITERAL, PAIR, SINGLE };
    unsigned kind = field(word, 29, 28), base = field(word, 9, 5), first = field(word, 4, 0);
    bool is_vector = field(word, 26, 26), loads = field(word, 22, 22);
    RegisterSet (*bank)(unsigned) = is_vector ? vector : general;
    RegisterSet data = bank(first);
    unsigned size = 1U << field(word, 31, 30), wide = 4U << field(word, 31, 30);
    e->reads = kind == LITERAL ? 0 : general(base);
    if (kind == EXCLUSIVE) {
        e->reads |= data | general(field(word, 20, 16)) | general(field(word, 14, 10));
        return;
    }
    if (kind == LITERAL) {
        loads = true;
        size = wide;
    } else if (kind == PAIR) {
        size = is_vector ? wide : word >> 31 ? 8 : 4;
        data |= bank(field(word, 14, 10));
        effects_sum(e, base, field(word, 24, 24) ? signed_field(word, 21, 15) * size : 0, 2 * size,
                    !loads);
    } else {
        bool extends = !is_vector && field(word, 23, 23);
        size = is_vector && field(word, 23, 23) ? 16 : size;
        loads |= extends;
        if (field(word, 24, 24))
            effects_sum(e, base, (int64_t)field(word, 21, 10) * size, size, !loads);
        else if (!field(word, 21, 21))
            effects_sum(e, base, field(word, 11, 10) == 1 ? 0 : signed_field(word, 20, 12), size,
                        !loads);
        else if (e->reads |= general(field(word, 20, 16)), field(word, 11, 10) != 2)
            loads = false;             // an atomic operation, whose result may go unused
        loads &= !extends || size < 8; // a prefetch
        size = extends && !field(word, 22, 22) ? 8 : size;
    }
    e->set_size = size >= 8 ? 8 : 4;
    *(loads ? &e->writes : &e->reads) |= data;
}

static void decode_float(uint32_t word, Effects *e) {
    unsigned to = field(word, 4, 0), from = field(word, 9, 5);
    bool is_scalar = field(word, 30, 24) == 0x1e,
         converts = is_scalar && (!field(word, 21, 21) || !field(word, 15, 10));
    e->reads = vector(from) | vector(field(word, 20, 16));
    e->writes = vector(to);
    e->set_size = field(word, 28, 28) && field(word, 22, 22) ? 8 : 4;
    if (converts && (field(word, 18, 17) == 1 || field(word, 18, 16) == 7)) {
        e->reads = general(from);
    } else if (converts || (word & 0xbfe0ec00) == 0x0e002c00) {
        e->reads = vector(from);
        e->writes = general(to);
        e->set_size = converts && word >> 31 ? 8 : 4;
    } else if ((word & 0xbfe0ec00) == 0x0e000c00) {
        e->reads = general(from);
    } else if (is_scalar && (field(word, 13, 10) == 8 || field(word, 11, 10) == 1)) {
        e->sets_flags = true;
        e->writes = 0;
    } else if ((is_scalar && field(word, 12, 10) == 4) || (word & 0x9ff80400) == 0x0f000400) {
        e->reads = 0; // a constant
    } else if (is_scalar && field(word, 14, 10) == 0x10) {
        e->reads = vector(from);
        e->set_size = field(word, 20, 17) != 1 ? e->set_size : field(word, 15, 15) ? 8 : 4;
    } else if (field(word, 30, 24) == 0x1f) {
        e->reads |= vector(field(word, 14, 10));
    } else if (field(word, 12, 11) == 0 && (word & 0xbfe08400) == 0x0e000000) {
        e->reads |= REGISTER_RANGE(ARM64_V0, 64); // a table of several registers
    }
}

static bool decode(const uint8_t *code, size_t available, uint64_t address, Effects *e) {
    uint32_t word;
    if (available < sizeof word || address % 4)
        return false;
    memcpy(&word, code, sizeof word);
    e->length = sizeof word;
    if (field(word, 28, 26) == 4)
        decode_immediate(word, e);
    else if (field(word, 28, 26) == 5)
        decode_branch(word, e);
    else if (field(word, 27, 25) == 5)
        decode_registers(word, e);
    else if (field(word, 27, 25) == 7)
        decode_float(word, e);
    else if (field(word, 27, 27))
        decode_access(word, e);
    return true;
}

const Cpu cpu_arm64 = {
    .arch = UC_ARCH_ARM64,
    .mode = UC_MODE_ARM,
    .model = UC_CPU_ARM64_MAX,
    .pc = UC_ARM64_REG_PC,
    .stack_pointer = ARM64_SP,
    .frame_pointer = ARM64_FP,
    .link_register = ARM64_LR,
    .thread_register = 18,
    .push_reach = 1024,
    .spills_at_stack_pointer = true,
    .extended_size = 16,
    .extended_digits = FRACTION + 1,
    .halt_size = 4,
    .halt = 0xd4200000, // brk
    .identify = identify,
    .prepare = prepare,
    .decode = decode,
    .widen = widen,
    .narrow = narrow,
    .open_list = open_list,
};
