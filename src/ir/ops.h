// The table of operations. Values are plain bits, 1, 2, 4, 8, 10 (x87) or 16 bytes wide;
// operations carry signedness and floatness. A boolean is one byte that holds 0 or 1.
// Unless a row says otherwise, a, b and the result have one size.
#pragma once

#include <stdint.h>

enum {
    IR_COMMUTES = 1 << 0,
    IR_PINNED = 1 << 1,    // has a place in a block's order; all other values float
    IR_READS = 1 << 2,     // reads memory
    IR_WRITES = 1 << 3,    // has an effect, so it stays even when its value is unused
    IR_LIST = 1 << 4,      // has further operands: see ir_list
    IR_EXIT = 1 << 5,      // ends a block
    IR_BOOLEAN = 1 << 6,   // gives a boolean
    IR_FLOAT_IN = 1 << 7,  // reads its operands as floats
    IR_FLOAT_OUT = 1 << 8, // gives a float
    IR_FLOATING = IR_FLOAT_IN | IR_FLOAT_OUT,
    IR_EFFECT = IR_PINNED | IR_READS | IR_WRITES,
};

// clang-format off
// X(NAME, text, operands, properties)
#define IR_OPS(X) \
    X(NONE,    "none",    0, 0) \
    X(CONST,   "const",   0, 0) /* imm, zero-extended; at most 8 bytes (see ir_wide_const) */ \
    X(UNDEF,   "undef",   0, 0) /* nothing that a correct program depends on */ \
    X(ADDR,    "addr",    0, 0) /* address imm of the image; its number is not known */ \
    X(FRAME,   "frame",   0, 0) /* the stack pointer at entry, plus imm */ \
    X(THREAD,  "thread",  0, 0) /* the thread pointer; plus a constant, it folds to an ADDR */ \
    X(CANARY,  "canary",  0, 0) /* the stack protector's secret */ \
    X(PARAM,   "param",   0, 0) /* register aux or IR_STACK at entry; imm numbers it, if not 0 */ \
    X(RESULT,  "result",  1, 0) /* register aux after call a */ \
    X(PHI,     "phi",     0, IR_LIST) /* one operand for each predecessor of block imm */ \
    X(ALIAS,   "alias",   1, 0) /* a, until the function is next copied: see ir_replace */ \
    X(ADD,     "add",     2, IR_COMMUTES) \
    X(SUB,     "sub",     2, 0) \
    X(MUL,     "mul",     2, IR_COMMUTES) \
    X(UMULH,   "umulh",   2, IR_COMMUTES) /* the high half of the product */ \
    X(SMULH,   "smulh",   2, IR_COMMUTES) \
    X(UDIV,    "udiv",    2, 0) /* the four divisions are pinned unless b is a safe constant */ \
    X(SDIV,    "sdiv",    2, 0) \
    X(UREM,    "urem",    2, 0) \
    X(SREM,    "srem",    2, 0) \
    X(AND,     "and",     2, IR_COMMUTES) \
    X(OR,      "or",      2, IR_COMMUTES) \
    X(XOR,     "xor",     2, IR_COMMUTES) \
    X(SHL,     "shl",     2, 0) /* b has any size, and is below 32 or a's bits if that is more */ \
    X(LSHR,    "lshr",    2, 0) \
    X(ASHR,    "ashr",    2, 0) \
    X(ROTL,    "rotl",    2, 0) /* b has any size, and counts modulo a's bits */ \
    X(NEG,     "neg",     1, 0) \
    X(NOT,     "not",     1, 0) \
    X(BSWAP,   "bswap",   1, 0) \
    X(POPCNT,  "popcnt",  1, 0) \
    X(CLZ,     "clz",     1, 0) /* both give the number of bits when a is 0 */ \
    X(CTZ,     "ctz",     1, 0) \
    X(ZEXT,    "zext",    1, 0) \
    X(SEXT,    "sext",    1, 0) \
    X(EXTRACT, "extract", 1, 0) /* `size` bytes of a, from byte aux up */ \
    X(INSERT,  "insert",  2, 0) /* a, with the narrower b in place from byte aux up */ \
    X(SELECT,  "select",  3, 0) /* boolean a ? b : c */ \
    X(EQ,      "eq",      2, IR_BOOLEAN | IR_COMMUTES) \
    X(NE,      "ne",      2, IR_BOOLEAN | IR_COMMUTES) \
    X(ULT,     "ult",     2, IR_BOOLEAN) \
    X(ULE,     "ule",     2, IR_BOOLEAN) \
    X(SLT,     "slt",     2, IR_BOOLEAN) \
    X(SLE,     "sle",     2, IR_BOOLEAN) \
    X(FCMP,    "fcmp",    2, IR_BOOLEAN | IR_FLOAT_IN) /* a's relation to b is in the set aux */ \
    X(FADD,    "fadd",    2, IR_FLOATING) \
    X(FSUB,    "fsub",    2, IR_FLOATING) \
    X(FMUL,    "fmul",    2, IR_FLOATING) \
    X(FDIV,    "fdiv",    2, IR_FLOATING) \
    X(FMA,     "fma",     3, IR_FLOATING) /* a * b + c, rounded once */ \
    X(FNEG,    "fneg",    1, IR_FLOATING) \
    X(FABS,    "fabs",    1, IR_FLOATING) \
    X(FSQRT,   "fsqrt",   1, IR_FLOATING) \
    X(FROUND,  "fround",  1, IR_FLOATING) /* to a whole number, by the IrRounding aux */ \
    X(FCONV,   "fconv",   1, IR_FLOATING) /* to another width */ \
    X(STOF,    "stof",    1, IR_FLOAT_OUT) \
    X(UTOF,    "utof",    1, IR_FLOAT_OUT) \
    X(FTOS,    "ftos",    1, IR_FLOAT_IN) /* toward zero; the least integer if out of range */ \
    X(FTOU,    "ftou",    1, IR_FLOAT_IN) \
    /* Flags are lazy. These values have size 1, and only TEST, PHI and SELECT use them. */ \
    X(FLAGS_SUB,   "flags_sub",   2, 0) /* of a - b; carry means borrow */ \
    X(FLAGS_ADD,   "flags_add",   2, 0) \
    X(FLAGS_VALUE, "flags_value", 1, 0) /* zero, sign and parity of a; the others clear */ \
    X(FLAGS_FLOAT, "flags_float", 2, 0) /* less: carry; equal: zero; unordered: both, parity */ \
    X(FLAGS_WITH,  "flags_with",  2, 0) /* flags a, with the single flag aux set to boolean b */ \
    X(TEST,    "test",    1, IR_BOOLEAN) /* the IrCondition aux of flags a */ \
    X(LOAD,    "load",    1, IR_PINNED | IR_READS) \
    X(STORE,   "store",   2, IR_PINNED | IR_WRITES) /* b at address a; size 0, as it is no value */ \
    X(COPY,    "copy",    3, IR_EFFECT) /* c elements of aux bytes from b to a, lowest first */ \
    X(FILL,    "fill",    3, IR_PINNED | IR_WRITES) /* c copies of b from address a up */ \
    X(ATOMIC,  "atomic",  2, IR_EFFECT) /* *a = *a (op aux) b, or b if NONE; gives the old *a */ \
    X(CAS,     "cas",     3, IR_EFFECT) /* if *a == b then *a = c; gives the old *a */ \
    X(FENCE,   "fence",   0, IR_EFFECT) \
    X(ALLOCA,  "alloca",  1, IR_PINNED) /* a bytes of stack; if aux, the last ones from here are free */ \
    X(VA_START, "va_start", 1, IR_PINNED | IR_WRITES) /* fills the va_list of aux bytes at a */ \
    X(INTRINSIC, "intrinsic", 0, IR_PINNED | IR_LIST) /* aux: bytes at operand 0, or 0 */ \
    X(CALL,    "call",    1, IR_EFFECT | IR_LIST) /* of address a; imm is the maker's to use */ \
    X(GOTO,    "goto",    0, IR_EXIT) \
    X(BRANCH,  "branch",  1, IR_EXIT) /* to successor 0 if boolean a, else to successor 1 */ \
    X(SWITCH,  "switch",  1, IR_EXIT) /* on a, by the block's cases */ \
    X(RETURN,  "return",  0, IR_EXIT | IR_LIST) \
    X(TRAP,    "trap",    0, IR_EXIT) \
    X(UNREACHABLE, "unreachable", 0, IR_EXIT)

#define X(name, text, operands, properties) IR_##name,
typedef enum { IR_OPS(X) IR_OP_COUNT } IrOp;
#undef X
// clang-format on

typedef struct {
    const char *name;
    uint8_t operands;
    uint16_t properties;
} IrOpInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];

// PARAM's aux for a word passed on the stack.
enum { IR_STACK = 0xffff };

// Relations between two floats, for FCMP. `a != b` is all but IR_EQUAL.
enum { IR_LESS = 1, IR_EQUAL = 2, IR_GREATER = 4, IR_UNORDERED = 8 };

typedef enum { IR_NEAREST, IR_DOWN, IR_UP, IR_TOWARD_ZERO } IrRounding;

// The first five are the single flags. The opposite conditions come from ir_negate.
typedef enum {
    IR_IF_ZERO,
    IR_IF_CARRY,
    IR_IF_SIGN,
    IR_IF_OVERFLOW,
    IR_IF_PARITY,         // the low byte has an even number of ones
    IR_IF_BELOW_OR_EQUAL, // carry or zero
    IR_IF_LESS,           // sign differs from overflow
    IR_IF_LESS_OR_EQUAL,
} IrCondition;
