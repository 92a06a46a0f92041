// Arm's loads and stores, and moves between general and float registers.
//
// Stores take the general registers g and a, or the float b; loads fill d and e, or v. The field u
// is 0 if the offset is subtracted, and p if that happens after the access. An op is a size.
#include "arch/arm/lift.h"

enum { SIZE_MASK = 15, SIGNED = 16, DOWNWARD = 32 };

static unsigned access_size(const Aarch *c) {
    return has(c, 'y')   ? 4U << field(c, 'y')
           : has(c, 'z') ? 1U << field(c, 'z')
                         : row_op(c) & SIZE_MASK;
}

int32_t arm_offset(const Aarch *c) {
    int32_t offset = field(c, 'i') * (option(c, SCALED) ? MIN(access_size(c), 4) : 1);
    return field_or(c, 'u', 1) ? offset : -offset;
}

bool arm_writes_back(const Aarch *c) {
    if (has(c, 'r'))
        return writes_back(c) && !(option(c, LOADS_LIST) && arm_list(c) >> base_of(c) & 1);
    return writes_back(c) || (!field_or(c, 'p', 1) && !has(c, 'L'));
}

// Gives the address, and in `*moved` the base with its offset.
static IrRef locate(Aarch *c, IrRef *moved) {
    IrRef base = get_base(c);
    *moved = has(c, 'm')
                 ? ir_binary(c->f, field_or(c, 'u', 1) ? IR_ADD : IR_SUB, base, arm_shifted(c))
                 : plus(c->f, base, arm_offset(c));
    return field_or(c, 'p', 1) ? *moved : base;
}

static bool has_second(const Aarch *c) {
    return option(c, IN_ROW) || has(c, 'e') || has(c, 'a');
}

// The first or the second register that is loaded or stored.
static unsigned moved_register(const Aarch *c, bool stores, unsigned index) {
    const char *letters = stores ? "ga" : "de";
    return option(c, IN_ROW) ? (field(c, letters[0]) + index) % 16 : field(c, letters[index]);
}

static void transfer(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = access_size(c);
    bool literal = base_of(c) == PC && !has(c, 'm') && !has_second(c);
    IrRef moved = 0, address = locate(c, &moved);
    if ((c->failed |= size > 4 || (literal && has(c, 'g'))))
        return;
    // In a fixed file, a distance from the pc may look like an address.
    literal = literal && !(c->image->fixed && arm_loads_offset(c, f->nodes[address].imm));
    for (unsigned i = 0; i <= has_second(c); i++) {
        unsigned reg = moved_register(c, has(c, 'g'), i);
        if (has(c, 'g')) {
            ir_store(f, plus(f, address, i * 4), ir_extract(f, get_register(c, reg), 0, size));
            continue;
        }
        c->failed |=
            c->lifter->written & register_bit(reg) || (arm_writes_back(c) && reg == base_of(c));
        IrRef value = literal ? aarch_literal(c, f->nodes[address].imm, size)
                              : ir_load(f, size, plus(f, address, i * 4));
        set_register(c, reg, extended(f, value, 4, row_op(c) & SIGNED));
    }
    if (arm_writes_back(c))
        aarch_set_register(c, base_of(c), moved);
}

unsigned arm_list(const Aarch *c) {
    return field(c, 'r') | field(c, 'R') << (option(c, LOADS_LIST) ? PC : ARM_LR);
}

// Gives the lowest address of a run of `bytes`, and in `*moved` the base once it has passed them.
static IrRef locate_run(Aarch *c, unsigned bytes, IrRef *moved) {
    bool up = field_or(c, 'u', !(row_op(c) & DOWNWARD)), before = field_or(c, 'p', !up);
    IrRef base = aarch_get_register(c, base_of(c), 4);
    *moved = plus(c->f, base, up ? bytes : -bytes);
    return plus(c->f, up ? base : *moved, up == before ? 4 : 0);
}

static void transfer_list(Aarch *c) {
    IrFunc *f = c->f;
    unsigned list = arm_list(c);
    IrRef moved = 0, address = locate_run(c, 4 * __builtin_popcount(list), &moved);
    for (unsigned offset = 0; list; list &= list - 1, offset += 4) {
        if (option(c, LOADS_LIST))
            set_register(c, __builtin_ctz(list), ir_load(f, 4, plus(f, address, offset)));
        else
            ir_store(f, plus(f, address, offset), get_register(c, __builtin_ctz(list)));
    }
    if (arm_writes_back(c))
        aarch_set_register(c, base_of(c), moved);
}

static void transfer_float(Aarch *c) {
    IrRef moved = 0, address = locate(c, &moved);
    if (has(c, 'v'))
        aarch_set_scalar(c, 'v', ir_load(c->f, access_size(c), address));
    else
        ir_store(c->f, address, aarch_get_scalar(c, 'b', access_size(c)));
}

// Of a list of floats, which starts at f and has L words.
static unsigned first_float(const Aarch *c) {
    return field(c, 'y') ? aarch_first_half(c, 'f') : field(c, 'f') * 2 + field(c, 'F');
}

static unsigned float_count(const Aarch *c) {
    unsigned count = field_or(c, 'L', 2) >> field(c, 'y');
    return first_float(c) + count <= 32 ? count : 0;
}

RegisterSet arm_float_list(const Aarch *c) {
    RegisterSet list = 0;
    for (unsigned i = first_float(c), end = i + float_count(c); i < end; i++)
        list |= field(c, 'y') ? aarch_half_registers(c, i) : register_bit(ARM_S0 + i);
    return list;
}

static IrRef get_float(Aarch *c, unsigned index) {
    index += first_float(c);
    return field(c, 'y') ? aarch_get_half(c, index) : lifter_get(c->lifter, ARM_S0 + index);
}

static void set_float(Aarch *c, unsigned index, IrRef value) {
    if (field(c, 'y'))
        aarch_set_half(c, first_float(c) + index, value);
    else
        lifter_set(c->lifter, ARM_S0 + first_float(c) + index, value);
}

static void transfer_floats(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = access_size(c);
    IrRef moved = 0, address = locate_run(c, 4 * field(c, 'L'), &moved);
    c->failed |= !float_count(c) || field(c, 'p') == field(c, 'u');
    for (unsigned i = 0; i < float_count(c); i++) {
        if (option(c, LOADS_FLOATS))
            set_float(c, i, ir_load(f, size, plus(f, address, i * size)));
        else
            ir_store(f, plus(f, address, i * size), get_float(c, i));
    }
    if (arm_writes_back(c))
        aarch_set_register(c, base_of(c), moved);
}

// Between two general registers and a double, or two floats.
static void move_pair(Aarch *c) {
    IrFunc *f = c->f;
    bool is_double = field(c, 'y');
    if ((c->failed |= !float_count(c)))
        return;
    if (has(c, 'g') && is_double) {
        IrRef low = get(c, 'g');
        set_float(c, 0, ir_concat(f, get(c, 'a'), low));
        return;
    }
    for (unsigned i = 0; i < 2; i++) {
        if (has(c, 'g'))
            set_float(c, i, get(c, "ga"[i]));
        else
            aarch_set(c, "de"[i],
                      is_double ? ir_extract(f, get_float(c, 0), i * 4, 4) : get_float(c, i));
    }
}

static IrRef exclusive_address(Aarch *c) {
    return plus(c->f, get(c, 'n'), field(c, 'i') * 4);
}

// A load-exclusive also acquires if O is 0, or A is 1.
static void load_ordered(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = access_size(c);
    IrRef address = exclusive_address(c);
    IrRef value = field_or(c, 'O', 1) && option(c, RESERVES) && !field(c, 'A')
                      ? ir_load(f, size, address)
                      : aarch_acquire(f, size, address);
    if (option(c, RESERVES))
        lifter_set(c->lifter, ARM_EXCLUSIVE, ir_resize(f, value, 8));
    for (unsigned i = 0; i <= has_second(c); i++)
        aarch_set_register(c, moved_register(c, false, i),
                           ir_extract(f, value, i * 4, MIN(size, 4)));
}

static void store_ordered(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = access_size(c);
    IrRef value = aarch_get(c, 'g', MIN(size, 4));
    if (size == 8)
        value = ir_concat(f, aarch_get_register(c, field_or(c, 'a', field(c, 'g') | 1), 4), value);
    IrRef address = exclusive_address(c);
    if (has(c, 'd'))
        aarch_set(c, 'd',
                  aarch_store_exclusive(f, address, lifter_get(c->lifter, ARM_EXCLUSIVE), value));
    else
        aarch_release(f, address, value);
}

static void swap(Aarch *c) {
    IrNode node = {.op = IR_ATOMIC, .size = row_op(c), .aux = IR_NONE, .a = get(c, 'n')};
    node.b = aarch_get(c, 'g', node.size);
    aarch_set(c, 'd', ir_make_raw(c->f, node));
}

// clang-format off
enum { STORE = HAS_EFFECT, LOAD = HAS_EFFECT | IS_LOAD, LIST = HAS_EFFECT | LOADS_LIST };

#define ARM_PLAIN(bits, size, options) \
    A32("cccc 010p u" bits " iiii iiii iiii", transfer, size, options), \
    A32("cccc 011p u" bits " jjjj jhh0 mmmm", transfer, size, options)
#define ARM_EXTRA(high, low, op, options) \
    A32("cccc 000p u1w" high " iiii " low " iiii", transfer, op, options), \
    A32("cccc 000p u0w" high " 0000 " low " mmmm", transfer, op, options)
#define THUMB_ACCESS(sign, kind, reg, lift, op, options) \
    THUMB("1111 100" sign " u" kind " 1111 " reg " iiii iiii iiii", lift, op, options | ON_PC), \
    THUMB("1111 100" sign " 1" kind " nnnn " reg " iiii iiii iiii", lift, op, options), \
    THUMB("1111 100" sign " 0" kind " nnnn " reg " 1puw iiii iiii", lift, op, options), \
    THUMB("1111 100" sign " 0" kind " nnnn " reg " 0000 00jj mmmm", lift, op, options)
#define ARM_ORDERED(bits, size, row) \
    A32("cccc 0001 1" bits "1 nnnn dddd 111O 1001 1111", load_ordered, size, STORE | RESERVES | row), \
    A32("cccc 0001 1" bits "0 nnnn dddd 111. 1001 gggg", store_ordered, size, STORE), \
    A32("cccc 0001 1" bits "1 nnnn dddd 1100 1001 1111", load_ordered, size, STORE | row), \
    A32("cccc 0001 1" bits "0 nnnn 1111 1100 1001 gggg", store_ordered, size, STORE)

const Encoding arm_memory[] = {
    THUMB("0100 1ddd iiii iiii", transfer, 4, LOAD | SCALED | ON_PC),
    THUMB("0110 0iii iinn nggg", transfer, 4, STORE | SCALED),
    THUMB("0110 1iii iinn nddd", transfer, 4, LOAD | SCALED),
    THUMB("0111 0iii iinn nggg", transfer, 1, STORE),
    THUMB("0111 1iii iinn nddd", transfer, 1, LOAD),
    THUMB("1000 0iii iinn nggg", transfer, 2, STORE | SCALED),
    THUMB("1000 1iii iinn nddd", transfer, 2, LOAD | SCALED),
    THUMB("1001 0ggg iiii iiii", transfer, 4, STORE | SCALED | ON_SP),
    THUMB("1001 1ddd iiii iiii", transfer, 4, LOAD | SCALED | ON_SP),
    THUMB("0101 000m mmnn nggg", transfer, 4, STORE),
    THUMB("0101 001m mmnn nggg", transfer, 2, STORE),
    THUMB("0101 010m mmnn nggg", transfer, 1, STORE),
    THUMB("0101 011m mmnn nddd", transfer, 1 | SIGNED, LOAD),
    THUMB("0101 100m mmnn nddd", transfer, 4, LOAD),
    THUMB("0101 101m mmnn nddd", transfer, 2, LOAD),
    THUMB("0101 110m mmnn nddd", transfer, 1, LOAD),
    THUMB("0101 111m mmnn nddd", transfer, 2 | SIGNED, LOAD),
    THUMB("1011 010R rrrr rrrr", transfer_list, DOWNWARD, STORE | ON_SP | WRITES_BACK),
    THUMB("1011 110R rrrr rrrr", transfer_list, 0, LIST | ON_SP | WRITES_BACK),
    THUMB("1100 0nnn rrrr rrrr", transfer_list, 0, STORE | WRITES_BACK),
    THUMB("1100 1nnn rrrr rrrr", transfer_list, 0, LIST | WRITES_BACK),

    THUMB("1111 100. .0.1 .... 1111 .... .... ....", aarch_nothing), // prefetches
    THUMB_ACCESS("0", "zz0", "gggg", transfer, 0, STORE),
    THUMB_ACCESS("0", "zz1", "dddd", transfer, 0, LOAD | MAY_JUMP),
    THUMB_ACCESS("1", "0z1", "dddd", transfer, SIGNED, LOAD),
    THUMB("1110 1000 10w0 nnnn rrrr rrrr rrrr rrrr", transfer_list, 0, STORE),
    THUMB("1110 1000 10w1 nnnn rrrr rrrr rrrr rrrr", transfer_list, 0, LIST),
    THUMB("1110 1001 00w0 nnnn rrrr rrrr rrrr rrrr", transfer_list, DOWNWARD, STORE),
    THUMB("1110 1001 00w1 nnnn rrrr rrrr rrrr rrrr", transfer_list, DOWNWARD, LIST),
    THUMB("1110 1001 u1w0 nnnn gggg aaaa iiii iiii", transfer, 4, STORE | SCALED),
    THUMB("1110 1001 u1w1 nnnn dddd eeee iiii iiii", transfer, 4, LOAD | SCALED),
    THUMB("1110 100p u110 nnnn gggg aaaa iiii iiii", transfer, 4, STORE | SCALED),
    THUMB("1110 100p u111 nnnn dddd eeee iiii iiii", transfer, 4, LOAD | SCALED),
    THUMB("1110 1000 0101 nnnn dddd 1111 iiii iiii", load_ordered, 4, STORE | RESERVES),
    THUMB("1110 1000 0100 nnnn gggg dddd iiii iiii", store_ordered, 4, STORE),
    THUMB("1110 1000 1101 nnnn dddd eeee A111 1111", load_ordered, 8, STORE | RESERVES),
    THUMB("1110 1000 1100 nnnn gggg aaaa .111 dddd", store_ordered, 8, STORE),
    THUMB("1110 1000 1101 nnnn dddd 1111 A1zz 1111", load_ordered, 0, STORE | RESERVES),
    THUMB("1110 1000 1100 nnnn gggg 1111 .1zz dddd", store_ordered, 0, STORE),
    THUMB("1110 1000 1101 nnnn dddd 1111 10zz 1111", load_ordered, 0, STORE),
    THUMB("1110 1000 1100 nnnn gggg 1111 10zz 1111", store_ordered, 0, STORE),

    A32("1111 01.. ..01 .... 1111 .... .... ....", aarch_nothing), // prefetches
    ARM_PLAIN("0w0 nnnn gggg", 4, STORE),
    ARM_PLAIN("0w1 nnnn dddd", 4, LOAD | MAY_JUMP),
    ARM_PLAIN("1w0 nnnn gggg", 1, STORE),
    ARM_PLAIN("1w1 nnnn dddd", 1, LOAD),
    ARM_EXTRA("0 nnnn gggg", "1011", 2, STORE),
    ARM_EXTRA("1 nnnn dddd", "1011", 2, LOAD),
    ARM_EXTRA("1 nnnn dddd", "1101", 1 | SIGNED, LOAD),
    ARM_EXTRA("1 nnnn dddd", "1111", 2 | SIGNED, LOAD),
    ARM_EXTRA("0 nnnn dddd", "1101", 4, LOAD | IN_ROW),
    ARM_EXTRA("0 nnnn gggg", "1111", 4, STORE | IN_ROW),
    A32("cccc 100p u0w0 nnnn rrrr rrrr rrrr rrrr", transfer_list, 0, STORE),
    A32("cccc 100p u0w1 nnnn rrrr rrrr rrrr rrrr", transfer_list, 0, LIST),
    A32("cccc 100p u1w1 nnnn rrrr rrrr rrrr rrrr", NULL, 0, LIST), // of another mode's registers
    A32("cccc 100p u1w0 nnnn rrrr rrrr rrrr rrrr", NULL, 0, STORE),
    ARM_ORDERED("00", 4, 0),
    ARM_ORDERED("01", 8, IN_ROW),
    ARM_ORDERED("10", 1, 0),
    ARM_ORDERED("11", 2, 0),
    A32("cccc 0001 0000 nnnn dddd 0000 1001 gggg", swap, 4, STORE),
    A32("cccc 0001 0100 nnnn dddd 0000 1001 gggg", swap, 1, STORE),

    A32("cccc 1100 0100 aaaa gggg 101y 00F1 ffff", move_pair, 0, LOADS_FLOATS),
    A32("cccc 1100 0101 eeee dddd 101y 00F1 ffff", move_pair),
    A32("cccc 1101 uV01 nnnn vvvv 101y iiii iiii", transfer_float, 0, LOAD | SCALED),
    A32("cccc 1101 uB00 nnnn bbbb 101y iiii iiii", transfer_float, 0, STORE | SCALED),
    A32("cccc 110p uFw1 nnnn ffff 101y LLLL LLLL", transfer_floats, 0, STORE | LOADS_FLOATS),
    A32("cccc 110p uFw0 nnnn ffff 101y LLLL LLLL", transfer_floats, 0, STORE),
    {0},
};
// clang-format on
