// What the lifters of AArch64 and of 32-bit Arm share: flags, bit fields, vectors and intrinsics.
//
// The IR's carry flag means borrow, so it holds the opposite of Arm's C.
#pragma once

#include "arch/aarch/encoding.h"

extern const Encoding aarch_floats[], aarch_arithmetic[], aarch_moves[], aarch_structures[],
    aarch_crypto[];

// flags.c

enum { CONDITION_ALWAYS = 14 };

IrRef aarch_condition(IrFunc *f, unsigned code, IrRef flags);
IrRef aarch_with(IrFunc *f, IrRef flags, IrCondition flag, IrRef value);
// The flags of a + b, or for IR_SUB of a - b.
IrRef aarch_sum_flags(IrFunc *f, IrOp op, IrRef a, IrRef b);
// Adds or subtracts with the carry of `*flags`, and replaces those if `sets`.
IrRef aarch_with_carry(IrFunc *f, IrOp op, IrRef a, IrRef b, IrRef *flags, bool sets);
IrRef aarch_float_flags(IrFunc *f, IrRef a, IrRef b);
// N, Z, C and V as bits 31 to 28 of a word.
IrRef aarch_pack_flags(IrFunc *f, IrRef flags);
IrRef aarch_unpack_flags(IrFunc *f, IrRef word);

static inline IrRef is_negative(IrFunc *f, IrRef a) {
    return ir_binary_const(f, IR_SLT, a, 0);
}

static inline IrRef plus(IrFunc *f, IrRef a, uint64_t constant) {
    return constant ? ir_binary_const(f, IR_ADD, a, constant) : a;
}

static inline IrRef extended(IrFunc *f, IrRef a, unsigned size, bool is_signed) {
    return ir_convert(f, is_signed ? IR_SEXT : IR_ZEXT, size, a);
}

static inline uint64_t low_ones(unsigned count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

// bits.c

typedef enum { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_SIGNED, SHIFT_ROTATE } Shift;

// By a count that is at most a's bits.
IrRef aarch_shift(IrFunc *f, Shift shift, IrRef a, unsigned count);
// By a count that is less than a's bits; that of a rotation may be any.
IrRef aarch_shift_by(IrFunc *f, Shift shift, IrRef a, IrRef count);
// As aarch_shift_by, where a larger count shifts everything out.
IrRef aarch_shift_far(IrFunc *f, Shift shift, IrRef a, IrRef count);
IrRef aarch_get_bits(IrFunc *f, IrRef a, unsigned low, unsigned width, bool is_signed);
// a, with the low bits of `piece` in place from bit `low` up.
IrRef aarch_set_bits(IrFunc *f, IrRef a, IrRef piece, unsigned low, unsigned width);
IrRef aarch_reverse_bits(IrFunc *f, IrRef a);
// Reverses the bytes within each part of `size` bytes.
IrRef aarch_reverse_bytes(IrFunc *f, IrRef a, unsigned size);
IrRef aarch_leading_zeros(IrFunc *f, IrRef a);
IrRef aarch_leading_signs(IrFunc *f, IrRef a);
// The nearest value to the signed a that fits in `bits`, at a's own size.
IrRef aarch_clamp(IrFunc *f, IrRef a, unsigned bits, bool is_signed);
// a + b or a - b, or the limit that it would pass.
IrRef aarch_saturated(IrFunc *f, IrOp op, IrRef a, IrRef b, bool is_signed);

// registers.c: operands by the letter of their field. In 32-bit code the same letter in capitals
// is one more bit of a vector register's number.

// Number 31 is AArch64's zero register. Arm's pc fails here.
IrRef aarch_get_register(Aarch *c, unsigned number, unsigned size);
// Fewer bytes than the register has are extended with zeros.
void aarch_set_register(Aarch *c, unsigned number, IrRef value);

static inline IrRef aarch_get(Aarch *c, char letter, unsigned size) {
    return aarch_get_register(c, field(c, letter), size);
}

static inline void aarch_set(Aarch *c, char letter, IrRef value) {
    aarch_set_register(c, field(c, letter), value);
}

// A load from a pool of constants among the code, and the references that it makes.
IrRef aarch_literal(Aarch *c, uint64_t address, unsigned size);
void aarch_name_literal(const Aarch *c, uint64_t address, unsigned size, Instruction *out);

// Vector registers are numbered here by their halves of 8 bytes.
unsigned aarch_first_half(const Aarch *c, char letter);
IrRef aarch_get_half(Aarch *c, unsigned half);
void aarch_set_half(Aarch *c, unsigned half, IrRef value);
RegisterSet aarch_half_registers(const Aarch *c, unsigned half);
// Lanes are counted from the start of `half`, and may run on into the next.
IrRef aarch_get_lane(Aarch *c, unsigned half, unsigned size, unsigned index);
void aarch_set_lane(Aarch *c, unsigned half, unsigned index, IrRef value);

enum { MAX_LANES = 16 };
// Lanes as one half, with zeros after the last.
IrRef aarch_join(IrFunc *f, const IrRef *lanes, unsigned count);
// Sets a register from its lanes. AArch64 clears the rest of it.
void aarch_set_lanes(Aarch *c, unsigned half, const IrRef *lanes, unsigned count);
// A scalar: on Arm, one of 4 bytes or fewer is in an s register.
IrRef aarch_get_scalar(Aarch *c, char letter, unsigned size);
void aarch_set_scalar(Aarch *c, char letter, IrRef value);
// What the field v makes the instruction write.
RegisterSet aarch_vector_writes(const Aarch *c);

// float_operations.c

// The first four are in the order of AArch64's encodings.
typedef enum { ROUND_NEAREST, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO, ROUND_AWAY } Rounding;

// clang-format off
typedef enum {
    FLOAT_MOVE, FLOAT_ABSOLUTE, FLOAT_NEGATE, FLOAT_ROOT, FLOAT_INVERSE, FLOAT_INVERSE_ROOT,
    // Those from here on have two operands.
    FLOAT_ADD, FLOAT_SUBTRACT, FLOAT_MULTIPLY, FLOAT_DIVIDE, FLOAT_NEGATED_PRODUCT, FLOAT_DISTANCE,
    FLOAT_MAX, FLOAT_MIN, FLOAT_MAX_NUMBER, FLOAT_MIN_NUMBER,
    FLOAT_INVERSE_STEP, FLOAT_ROOT_STEP, FLOAT_EXTENDED_PRODUCT,
} FloatOp;
// clang-format on

IrRef aarch_float_operation(Aarch *c, FloatOp op, IrRef a, IrRef b);
IrRef aarch_copy_sign(IrFunc *f, IrRef a, IrRef sign);
IrRef aarch_round(IrFunc *f, Rounding rounding, IrRef a);
// The integers have `fraction` bits after their point.
IrRef aarch_to_integer(IrFunc *f, IrRef a, unsigned size, bool is_signed, Rounding rounding,
                       unsigned fraction);
IrRef aarch_to_float(IrFunc *f, IrRef a, unsigned size, bool is_signed, unsigned fraction);
// Between floats of 2, 4 and 8 bytes.
IrRef aarch_resize_float(IrFunc *f, IrRef a, unsigned size);
// The bits of the float that an immediate of 8 bits stands for.
uint64_t aarch_float_immediate(unsigned immediate, unsigned size);

// structures.c: the registers that a load of structures fills.
RegisterSet aarch_list(const Aarch *c);

// intrinsics.c

// The name and definition of an IrIntrinsic.
#define HELPER(result, function, parameters, body)                                                 \
    .name = function,                                                                              \
    .definition = "static inline " result " " function "(" parameters ") {\n" body "}\n"
#define WORD64 "unsigned long long"

#define INTRINSIC(f, intrinsic, size, ...)                                                         \
    ir_intrinsic(f, intrinsic, size, (IrRef[]){__VA_ARGS__},                                       \
                 sizeof((IrRef[]){__VA_ARGS__}) / sizeof(IrRef))

// One of a family too large for a table, such as the reads of each system register. It is `like`
// but for its name and definition, in which @ stands for the name. Equal names give one intrinsic.
G_GNUC_PRINTF(3, 4)
const IrIntrinsic *aarch_intrinsic(IrIntrinsic like, const char *name, const char *definition, ...);
// The C type of an unsigned integer.
const char *aarch_type(unsigned size);
// An instruction with no operands, as a statement.
void aarch_statement(Aarch *c, const char *text);
// Arm's own load-acquire and store-release.
IrRef aarch_acquire(IrFunc *f, unsigned size, IrRef address);
void aarch_release(IrFunc *f, IrRef address, IrRef value);
// A store-exclusive is a compare-and-swap with what the load-exclusive saw. Gives 1 if it failed.
IrRef aarch_store_exclusive(IrFunc *f, IrRef address, IrRef seen, IrRef value);
IrRef aarch_checksum(IrFunc *f, bool castagnoli, IrRef sum, IrRef data);

// Lifters of whole instructions.
void aarch_nothing(Aarch *c);
void aarch_fence(Aarch *c);
void aarch_hint(Aarch *c);
void aarch_synchronise(Aarch *c); // with an op dsb, and else isb
