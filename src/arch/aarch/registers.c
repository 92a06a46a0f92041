// Reads and writes the registers of either processor. Keeping the part of one that an instruction
// leaves alone is no read, as that part is usually a leftover.
#include "arch/aarch/lift.h"
#include "arch/arm/arm.h"
#include "arch/arm64/arm64.h"

enum { ZERO_REGISTER = 31, PLATFORM_REGISTER = 18, PROGRAM_COUNTER = 15 };
enum { SPLIT_HALVES = 16 }; // d0 to d15 are pairs of s registers

IrRef aarch_get_register(Aarch *c, unsigned number, unsigned size) {
    static const IrIntrinsic thread_block = {HELPER(WORD64, "arm64_teb", "void",
                                                    "    " WORD64 " teb;\n"
                                                    "    __asm__(\"mov %0, x18\" : \"=r\"(teb));\n"
                                                    "    return teb;\n")};
    if (number == (c->set == SET_A64 ? ZERO_REGISTER : PROGRAM_COUNTER)) {
        c->failed |= c->set != SET_A64;
        return ir_const(c->f, size, 0);
    }
    IrRef whole = number != PLATFORM_REGISTER || c->image->system != SYSTEM_WINDOWS
                      ? lifter_get(c->lifter, number)
                  : c->image->thread_pointer ? ir_leaf(c->f, IR_THREAD, 0)
                                             : ir_intrinsic(c->f, &thread_block, 8, NULL, 0);
    return ir_extract(c->f, whole, 0, size);
}

void aarch_set_register(Aarch *c, unsigned number, IrRef value) {
    if (number != (c->set == SET_A64 ? ZERO_REGISTER : PROGRAM_COUNTER))
        lifter_set(c->lifter, number, ir_resize(c->f, value, c->set == SET_A64 ? 8 : 4));
    else
        c->failed |= c->set != SET_A64;
}

IrRef aarch_literal(Aarch *c, uint64_t address, unsigned size) {
    IrRef value = ir_load(c->f, size, ir_leaf(c->f, IR_ADDR, address));
    IrNode node = ir_node(c->f, value);
    bool points = node.op == IR_CONST && size == c->f->pointer_size &&
                  image_is_address(c->image, address, node.imm);
    return points ? ir_leaf(c->f, IR_ADDR, node.imm) : value;
}

void aarch_name_literal(const Aarch *c, uint64_t address, unsigned size, Instruction *out) {
    uint64_t value = 0;
    add_reference(out, address, REFERENCE_READ);
    if (size == c->image->pointer_size && image_read(c->image, address, size, &value) &&
        image_is_address(c->image, address, value))
        add_reference(out, value, REFERENCE_ADDRESS);
}

static unsigned extra_bit(const Aarch *c, char letter) {
    return field(c, (char)(letter - 'a' + 'A'));
}

unsigned aarch_first_half(const Aarch *c, char letter) {
    return c->set == SET_A64 ? field(c, letter) * 2 : extra_bit(c, letter) << 4 | field(c, letter);
}

static bool is_split(const Aarch *c, unsigned half) {
    return c->set != SET_A64 && half % 32 < SPLIT_HALVES;
}

// Lists of registers wrap round.
static unsigned half_register(const Aarch *c, unsigned half) {
    return c->set == SET_A64   ? ARM64_V0 + half % 64
           : is_split(c, half) ? ARM_S0 + half % 32 * 2
                               : ARM_D16 + half % 32 - SPLIT_HALVES;
}

RegisterSet aarch_half_registers(const Aarch *c, unsigned half) {
    return REGISTER_RANGE(half_register(c, half), 1 + is_split(c, half));
}

IrRef aarch_get_half(Aarch *c, unsigned half) {
    unsigned reg = half_register(c, half);
    IrRef low = lifter_get(c->lifter, reg);
    return is_split(c, half) ? ir_concat(c->f, lifter_get(c->lifter, reg + 1), low) : low;
}

void aarch_set_half(Aarch *c, unsigned half, IrRef value) {
    unsigned reg = half_register(c, half), size = is_split(c, half) ? 4 : 8;
    for (unsigned at = 0; at < 8; at += size)
        lifter_set(c->lifter, reg++, ir_extract(c->f, value, at, size));
}

// The register that holds a lane of fewer than 8 bytes, and the lane's offset within it.
static unsigned lane_register(const Aarch *c, unsigned half, unsigned *offset) {
    half += *offset / 8;
    unsigned size = is_split(c, half) ? 4 : 8, reg = half_register(c, half) + *offset % 8 / size;
    *offset %= size;
    return reg;
}

IrRef aarch_get_lane(Aarch *c, unsigned half, unsigned size, unsigned index) {
    if (size == 8)
        return aarch_get_half(c, half + index);
    unsigned offset = index * size, reg = lane_register(c, half, &offset);
    return ir_extract(c->f, lifter_get(c->lifter, reg), offset, size);
}

void aarch_set_lane(Aarch *c, unsigned half, unsigned index, IrRef value) {
    unsigned size = ir_size(c->f, value), offset = index * size;
    if (size == 8) {
        aarch_set_half(c, half + index, value);
        return;
    }
    unsigned reg = lane_register(c, half, &offset);
    lifter_set(c->lifter, reg, ir_insert(c->f, c->lifter->registers[reg], value, offset));
}

IrRef aarch_join(IrFunc *f, const IrRef *lanes, unsigned count) {
    IrRef half = ir_resize(f, lanes[0], 8);
    for (unsigned i = 1; i < count; i++)
        half = ir_insert(f, half, lanes[i], i * ir_size(f, lanes[0]));
    return half;
}

void aarch_set_lanes(Aarch *c, unsigned half, const IrRef *lanes, unsigned count) {
    unsigned each = 8 / ir_size(c->f, lanes[0]);
    aarch_set_half(c, half, aarch_join(c->f, lanes, MIN(count, each)));
    if (count > each)
        aarch_set_half(c, half + 1, aarch_join(c->f, lanes + each, count - each));
    else if (c->set == SET_A64)
        aarch_set_half(c, half + 1, ir_const(c->f, 8, 0));
}

static unsigned single_register(const Aarch *c, char letter) {
    return ARM_S0 + field(c, letter) * 2 + extra_bit(c, letter);
}

IrRef aarch_get_scalar(Aarch *c, char letter, unsigned size) {
    if (c->set == SET_A64 || size == 8)
        return aarch_get_lane(c, aarch_first_half(c, letter), size, 0);
    return ir_extract(c->f, lifter_get(c->lifter, single_register(c, letter)), 0, size);
}

void aarch_set_scalar(Aarch *c, char letter, IrRef value) {
    if (c->set == SET_A64 || ir_size(c->f, value) == 8)
        aarch_set_lanes(c, aarch_first_half(c, letter), &value, 1);
    else
        lifter_set(c->lifter, single_register(c, letter), ir_resize(c->f, value, 4));
}

static RegisterSet vector_registers(const Aarch *c, char letter) {
    unsigned half = aarch_first_half(c, letter);
    unsigned size = c->set == SET_A64 || option(c, TO_QUAD) ? 16
                    : option(c, TO_DOUBLE)                  ? 8
                    : option(c, TO_SINGLE)                  ? 4
                    : has(c, 'y')                           ? 4 << field(c, 'y')
                                                            : 8 << field(c, 'q');
    if (size == 4)
        return register_bit(single_register(c, letter));
    return aarch_half_registers(c, half) | (size == 16 ? aarch_half_registers(c, half + 1) : 0);
}

RegisterSet aarch_vector_writes(const Aarch *c) {
    if (option(c, IS_LIST))
        return aarch_list(c);
    return vector_registers(c, 'v') | (option(c, SWAPS) ? vector_registers(c, 'm') : 0);
}
