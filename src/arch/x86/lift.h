// What the lifters of each instruction family share: operands, lanes, flags and intrinsics.
//
// A register counts as read only where its value goes into a result. Keeping the part that an
// instruction leaves alone is no read, as that part is usually a leftover.
#pragma once

#include "arch/x86/decode.h"

// One instruction while it is lifted. Functions name its operands by their index.
typedef struct {
    Lifter *lifter;
    IrFunc *f;
    Decoded decoded;
    IrRef address;   // of the memory operand, kept since the instruction may change its registers
    IrRef loaded[4]; // the memory operand's words, once a lane has been asked for
    IrRef *result; // with AVX, the words that take the place of the first operand's when it is set
    uint8_t half;  // of 32-byte vectors: lanes are counted from the middle of each operand if 1
    bool failed;   // some operand or prefix has no lifting
} X86;

// Each returns false if the mnemonic is not of its family.
bool x86_lift_integer(X86 *x);
bool x86_lift_bits(X86 *x);
bool x86_lift_float(X86 *x);
bool x86_lift_shuffle(X86 *x);
bool x86_lift_packed(X86 *x);
bool x86_lift_avx(X86 *x);
bool x86_lift_x87(X86 *x);
bool x86_lift_string(X86 *x);
bool x86_lift_special(X86 *x);
bool x86_lift_system(X86 *x);

// The size of a general register.
static inline unsigned x86_word(const X86 *x) {
    return x->f->pointer_size;
}

static inline unsigned x86_size(const X86 *x, unsigned operand) {
    return x->decoded.form.operands[operand].size;
}

static inline bool x86_is_memory(const X86 *x, unsigned operand) {
    return x->decoded.form.operands[operand].kind == OPERAND_MEMORY;
}

static inline bool x86_is_immediate(const X86 *x, unsigned operand) {
    return x->decoded.form.operands[operand].kind == OPERAND_IMMEDIATE;
}

// ARCH_NO_REGISTER if the operand is no register of ours.
static inline unsigned x86_operand_register(const X86 *x, unsigned operand) {
    return x->decoded.form.operands[operand].reg;
}

// Whether the first two operands are one register.
static inline bool x86_same_register(const X86 *x) {
    const X86Operand *operands = x->decoded.form.operands;
    return operands[0].reg != ARCH_NO_REGISTER && operands[0].reg == operands[1].reg &&
           operands[0].high == operands[1].high;
}

static inline unsigned x86_imm8(const X86 *x) {
    return x->decoded.immediate & 0xff;
}

// As the immediate of ROUNDPS and its like gives it.
static inline IrRounding x86_rounding(const X86 *x) {
    return x86_imm8(x) & 4 ? IR_NEAREST : x86_imm8(x) & 3;
}

static inline unsigned x86_vector_count(const X86 *x) {
    return x86_word(x) == 8 ? 16 : 8;
}

static inline bool x86_has_prefix(const X86 *x, unsigned prefixes) {
    return x->decoded.form.prefixes & prefixes;
}

// The low `size` bytes of a general register.
IrRef x86_get_register(X86 *x, unsigned reg, unsigned size);
// Writing 4 bytes clears the rest of the register, and writing fewer keeps it.
void x86_set_register(X86 *x, unsigned reg, IrRef value);
// The memory operand's offset within its segment, computed in `size` bytes.
IrRef x86_offset(X86 *x, unsigned size);
IrRef x86_address(X86 *x);
IrRef x86_gs_base(X86 *x);
// Reads `size` bytes of the memory operand through fs or gs, or writes `value` if that is not 0.
IrRef x86_use_segment(X86 *x, unsigned size, IrRef value);
// The bytes at `address` if `wanted` is not 0, and otherwise 0 and no access.
IrRef x86_load_if(IrFunc *f, IrRef wanted, IrRef address, unsigned size);
// A condition that only decodes the status word of an x87 comparison, as that comparison.
IrRef x86_status_test(X86 *x, IrRef condition);
// A general register, memory, or an immediate of the operation's size.
IrRef x86_get(X86 *x, unsigned operand);
void x86_set(X86 *x, unsigned operand, IrRef value);
// Applies `op` to the first operand and b, atomically under a lock prefix. Gives the old value.
IrRef x86_update(X86 *x, IrOp op, IrRef b, IrRef *result);

enum { X86_MAX_LANES = 16 };
// The bytes in the first operand's vector register: 16, or 8 for MMX.
unsigned x86_width(const X86 *x);
// Lane `index` of a register or memory operand that is cut into lanes of `size` bytes.
IrRef x86_lane(X86 *x, unsigned operand, unsigned size, unsigned index);
// The same, counted from the start whichever half is being lifted.
IrRef x86_whole_lane(X86 *x, unsigned operand, unsigned size, unsigned index);
// Sets one lane of the first operand. Memory takes it as it is; a general register, extended.
void x86_set_lane(X86 *x, unsigned index, IrRef value);
// Sets all of the first operand, a vector register, with zeros after the last lane.
void x86_set_lanes(X86 *x, const IrRef *lanes, unsigned count);
// Sets each lane of the first operand from itself and the second's. ir_binary is a LaneFunction.
typedef IrRef LaneFunction(IrFunc *f, IrOp op, IrRef a, IrRef b);
void x86_lanewise(X86 *x, unsigned size, LaneFunction *function, IrOp op);
// As x86_lanewise, on neighbours: the first operand's pairs, and then the second's.
void x86_pairwise(X86 *x, unsigned size, LaneFunction *function, IrOp op);

static inline IrRef x86_flag(X86 *x, IrCondition condition) {
    return ir_test(x->f, condition, lifter_get(x->lifter, X86_FLAGS));
}

// The flags before this instruction, for keeping those that it leaves alone.
static inline IrRef x86_old_flags(const X86 *x) {
    return x->lifter->registers[X86_FLAGS];
}

static inline void x86_set_flags(X86 *x, IrRef flags) {
    lifter_set(x->lifter, X86_FLAGS, flags);
}

static inline IrRef x86_flags_of(IrFunc *f, IrRef value) {
    return ir_unary(f, IR_FLAGS_VALUE, value);
}

static inline IrRef x86_with(IrFunc *f, IrRef flags, IrCondition flag, IrRef value) {
    return ir_make(f,
                   (IrNode){.op = IR_FLAGS_WITH, .size = 1, .aux = flag, .a = flags, .b = value});
}

// Flags that are all clear.
static inline IrRef x86_clear_flags(IrFunc *f) {
    return x86_flags_of(f, ir_const(f, 1, 1));
}

static inline IrRef x86_is_negative(IrFunc *f, IrRef a) {
    return ir_binary_const(f, IR_SLT, a, 0);
}

// A boolean as bit `position` of a value of `size` bytes.
static inline IrRef x86_as_bit(IrFunc *f, IrRef boolean, unsigned size, unsigned position) {
    return ir_binary_const(f, IR_SHL, ir_resize(f, boolean, size), position);
}

static inline IrRef x86_round(IrFunc *f, IrRounding rounding, IrRef a) {
    return ir_make(f, (IrNode){.op = IR_FROUND, .size = ir_size(f, a), .aux = rounding, .a = a});
}

// The name and definition of an IrIntrinsic.
#define DEFINE(result, function, parameters, body)                                                 \
    .name = function,                                                                              \
    .definition = "static inline " result " " function "(" parameters ") {\n" body "}\n"
#define U64 "unsigned long long"
#define U128 "unsigned __int128" // 32-bit code has none
#define WORD "__UINTPTR_TYPE__"
// Declares a vector register of two halves.
#define VECTOR(name, low, high)                                                                    \
    "    " U64 " " name " __attribute__((vector_size(16))) = {" low ", " high "};\n"

#define CALL_INTRINSIC(f, intrinsic, size, ...)                                                    \
    ir_intrinsic(f, intrinsic, size, (IrRef[]){__VA_ARGS__},                                       \
                 sizeof((IrRef[]){__VA_ARGS__}) / sizeof(IrRef))
