// The x87 floating-point stack, as eight registers that a push or pop renames.
//
// Arithmetic is at full precision and rounds to nearest. The control word decides only the rounding
// to whole numbers, which is what compilers change it for.
#include "arch/x86/lift.h"

enum { SIZE = 10, DEPTH = 8 };
enum { C0 = 8, C2 = 10, C3 = 14 }; // bits of the status word
enum { ROUNDING_BIT = 10, EXCEPTION_MASKS = 0x3f };

static IrRef get(X86 *x, unsigned index) {
    return lifter_get(x->lifter, X86_ST0 + index);
}

static void set(X86 *x, unsigned index, IrRef value) {
    lifter_set(x->lifter, X86_ST0 + index, value);
}

// Renaming is neither a read nor a write, but what was written stays so under its new name.
static void push(X86 *x, IrRef value) {
    IrRef *stack = &x->lifter->registers[X86_ST0];
    memmove(stack + 1, stack, (DEPTH - 1) * sizeof *stack);
    x->lifter->written |= (x->lifter->written & REGISTER_RANGE(X86_ST0, DEPTH - 1)) << 1;
    set(x, 0, value);
}

static void pop(X86 *x, unsigned count) {
    Lifter *lifter = x->lifter;
    IrRef *stack = &lifter->registers[X86_ST0];
    for (unsigned i = 0; i < count; i++) {
        memmove(stack, stack + 1, (DEPTH - 1) * sizeof *stack);
        stack[DEPTH - 1] = ir_undef(x->f, SIZE);
        RegisterSet moved = (lifter->written & REGISTER_RANGE(X86_ST0 + 1, DEPTH - 1)) >> 1;
        lifter->written = (lifter->written & ~REGISTER_RANGE(X86_ST0, DEPTH)) | moved;
    }
}

static bool has_memory(const X86 *x) {
    return x->decoded.form.modrm >> 6 != 3;
}

static unsigned memory_operand(const X86 *x) {
    return !x86_is_memory(x, 0);
}

// The i of st(i).
static unsigned other_index(const X86 *x) {
    return x->decoded.form.modrm & 7;
}

// The operand other than st0, with `conversion` applied if it is in memory.
static IrRef get_other(X86 *x, IrOp conversion) {
    if (!has_memory(x))
        return get(x, other_index(x));
    return ir_convert(x->f, conversion, SIZE, x86_get(x, memory_operand(x)));
}

static void push_constant(X86 *x, uint16_t exponent, uint64_t mantissa) {
    push(x, ir_wide_const(x->f, SIZE, (Uint128)exponent << 64 | mantissa));
}

static IrRef one(IrFunc *f) {
    return ir_convert(f, IR_STOF, SIZE, ir_const(f, 4, 1));
}

static void store(X86 *x, unsigned pops) {
    unsigned operand = memory_operand(x);
    if (has_memory(x))
        x86_set(x, operand, ir_convert(x->f, IR_FCONV, x86_size(x, operand), get(x, 0)));
    else if (other_index(x))
        set(x, other_index(x), get(x, 0));
    pop(x, pops);
}

// st0 as a whole number by the control word, or as an integer of `size` bytes if that is not 0.
// Once the control word is known, one choice is left.
static IrRef rounded(X86 *x, unsigned size) {
    IrFunc *f = x->f;
    IrRef a = get(x, 0);
    IrRef mode = ir_binary_const(f, IR_AND, lifter_get(x->lifter, X86_CONTROL), 3 << ROUNDING_BIT);
    IrRef result = size ? a : x86_round(f, IR_TOWARD_ZERO, a);
    for (IrRounding rounding = IR_NEAREST; rounding < IR_TOWARD_ZERO; rounding++) {
        IrRef chosen = ir_binary_const(f, IR_EQ, mode, rounding << ROUNDING_BIT);
        result = ir_select(f, chosen, x86_round(f, rounding, a), result);
    }
    return size ? ir_convert(f, IR_FTOS, size, result) : result;
}

static void store_integer(X86 *x, bool truncate, unsigned pops) {
    unsigned size = x86_size(x, memory_operand(x));
    x86_set(x, memory_operand(x),
            truncate ? ir_convert(x->f, IR_FTOS, size, get(x, 0)) : rounded(x, size));
    pop(x, pops);
}

static void exchange(X86 *x) {
    IrRef top = get(x, 0);
    set(x, 0, get(x, other_index(x)));
    set(x, other_index(x), top);
}

// The six operations in all their forms, which the encoding lays out regularly. Opcodes with bit 1
// take an integer from memory or else pop, and those with bit 2 write st(i).
static void arithmetic(X86 *x) {
    static const IrOp ops[] = {IR_FADD, IR_FMUL, [4] = IR_FSUB, IR_FSUB, IR_FDIV, IR_FDIV};
    unsigned opcode = x->decoded.form.opcode;
    unsigned kind = x->decoded.form.modrm >> 3 & 7;
    IrRef top = get(x, 0);
    IrRef other = get_other(x, opcode & 2 ? IR_STOF : IR_FCONV);
    unsigned target = !has_memory(x) && opcode & 4 ? other_index(x) : 0;
    bool other_first = kind < 4 ? target : kind & 1;
    set(x, target,
        ir_binary(x->f, ops[kind], other_first ? other : top, other_first ? top : other));
    pop(x, !has_memory(x) && opcode & 2);
}

static void set_status(X86 *x, IrRef status) {
    lifter_set(x->lifter, X86_STATUS, status);
}

static void compare(X86 *x, IrRef b, unsigned pops) {
    IrFunc *f = x->f;
    IrRef a = get(x, 0);
    IrRef less = x86_as_bit(f, ir_fcmp(f, IR_LESS | IR_UNORDERED, a, b), 2, C0);
    IrRef unordered = x86_as_bit(f, ir_fcmp(f, IR_UNORDERED, a, b), 2, C2);
    IrRef equal = x86_as_bit(f, ir_fcmp(f, IR_EQUAL | IR_UNORDERED, a, b), 2, C3);
    set_status(x, ir_binary(f, IR_OR, ir_binary(f, IR_OR, less, unordered), equal));
    pop(x, pops);
}

// Evaluates `ref` as if the floats of its comparisons stood in `relation`. False unless it is made
// of constants and comparisons of one pair, the last of which is left in `comparison`.
static bool suppose(const IrFunc *f, IrRef ref, unsigned relation, IrNode *comparison,
                    unsigned *budget, Uint128 *value) {
    const IrNode *node = &f->nodes[ref];
    unsigned count = ir_ops[node->op].operands;
    if (node->op == IR_FCMP) {
        bool same = !comparison->op || (comparison->a == node->a && comparison->b == node->b);
        *comparison = *node;
        *value = (node->aux & relation) != 0;
        return same;
    }
    if (node->op < IR_ADD || node->op > IR_SLE || !*budget)
        return ir_constant_value(f, ref, value);
    --*budget;
    Uint128 in[3] = {0};
    for (unsigned i = 0; i < count; i++)
        if (!suppose(f, node->in[i], relation, comparison, budget, &in[i]))
            return false;
    return ir_evaluate(f, node, in, value);
}

IrRef x86_status_test(X86 *x, IrRef condition) {
    enum { MOST_NODES = 64 };
    if (ir_op(x->f, x->lifter->registers[X86_STATUS]) != IR_OR)
        return condition;
    IrNode comparison = {0};
    unsigned relations = 0;
    for (unsigned relation = IR_LESS; relation <= IR_UNORDERED; relation *= 2) {
        Uint128 holds = 0;
        if (!suppose(x->f, condition, relation, &comparison, &(unsigned){MOST_NODES}, &holds))
            return condition;
        relations |= holds ? relation : 0;
    }
    return comparison.op ? ir_fcmp(x->f, relations, comparison.a, comparison.b) : condition;
}

static void compare_into_flags(X86 *x, unsigned pops) {
    IrRef a = get(x, 0);
    x86_set_flags(x, ir_binary(x->f, IR_FLAGS_FLOAT, a, get(x, other_index(x))));
    pop(x, pops);
}

static void move_if(X86 *x) {
    static const IrCondition conditions[] = {IR_IF_CARRY, IR_IF_ZERO, IR_IF_BELOW_OR_EQUAL,
                                             IR_IF_PARITY};
    IrRef holds = x86_status_test(x, x86_flag(x, conditions[x->decoded.form.modrm >> 3 & 7]));
    if (x->decoded.form.opcode & 1)
        holds = ir_negate(x->f, holds);
    set(x, 0, ir_select(x->f, holds, get(x, other_index(x)), get(x, 0)));
}

// Runs `code` on st0, or on st0 and st1. Each leaves one value in place of its operands.
#define UNARY(name, code)                                                                          \
    {                                                                                              \
        DEFINE("long double", "x87_" name, "long double a",                                        \
               "    __asm__(\"" code "\" : \"+t\"(a));\n"                                          \
               "    return a;\n"),                                                                 \
            .properties = IR_FLOAT_OUT, .floats = 1                                                \
    }
#define BINARY(name, code)                                                                         \
    {                                                                                              \
        DEFINE("long double", "x87_" name, "long double a, long double b",                         \
               "    __asm__(\"" code "\" : \"+t\"(a) : \"u\"(b) : \"st(1)\");\n"                   \
               "    return a;\n"),                                                                 \
            .properties = IR_FLOAT_OUT, .floats = 3                                                \
    }
// The condition bits after `code`.
#define STATUS(name, code)                                                                         \
    {                                                                                              \
        DEFINE("unsigned short", "x87_" name "_status", "long double a, long double b",            \
               "    unsigned short status;\n"                                                      \
               "    __asm__(\"" code "; fnstsw %0\" : \"=a\"(status), \"+t\"(a) : \"u\"(b));\n"    \
               "    return status & 0x4700;\n"),                                                   \
            .floats = 3                                                                            \
    }

static const IrIntrinsic fsin = UNARY("fsin", "fsin");
static const IrIntrinsic fcos = UNARY("fcos", "fcos");
static const IrIntrinsic fptan = {
    DEFINE("long double", "x87_fptan", "long double a",
           "    if (!(__builtin_fabsl(a) >= 0x1p63L) || __builtin_isinf(a))\n"
           "        __asm__(\"fptan; fstp %%st(0)\" : \"+t\"(a));\n"
           "    return a;\n"),
    .properties = IR_FLOAT_OUT, .floats = 1};
static const IrIntrinsic f2xm1 = UNARY("f2xm1", "f2xm1");
static const IrIntrinsic exponent = UNARY("exponent", "fxtract; fstp %%st(0)");
static const IrIntrinsic significand = UNARY("significand", "fxtract; fstp %%st(1)");
static const IrIntrinsic fpatan = BINARY("fpatan", "fpatan");
static const IrIntrinsic fyl2x = BINARY("fyl2x", "fyl2x");
static const IrIntrinsic fyl2xp1 = BINARY("fyl2xp1", "fyl2xp1");
static const IrIntrinsic fscale = BINARY("fscale", "fscale; fstp %%st(1)");
static const IrIntrinsic fprem = BINARY("fprem", "fprem; fstp %%st(1)");
static const IrIntrinsic fprem1 = BINARY("fprem1", "fprem1; fstp %%st(1)");
static const IrIntrinsic fprem_status = STATUS("fprem", "fprem");
static const IrIntrinsic fprem1_status = STATUS("fprem1", "fprem1");
static const IrIntrinsic fxam = {
    DEFINE("unsigned short", "x87_fxam", "long double a",
           "    unsigned short status;\n"
           "    __asm__(\"fxam; fnstsw %0\" : \"=a\"(status) : \"t\"(a));\n"
           "    return status & 0x4700;\n"),
    .floats = 1};

static IrRef call_unary(X86 *x, const IrIntrinsic *intrinsic) {
    return CALL_INTRINSIC(x->f, intrinsic, SIZE, get(x, 0));
}

static IrRef call_binary(X86 *x, const IrIntrinsic *intrinsic, unsigned size) {
    return CALL_INTRINSIC(x->f, intrinsic, size, get(x, 0), get(x, 1));
}

static void split(X86 *x) {
    IrRef fraction = call_unary(x, &significand);
    set(x, 0, call_unary(x, &exponent));
    push(x, fraction);
}

// C2 tells that the angle is finite but too large to reduce. The stack is then left as it was, and
// code that sees it tries again with a smaller angle.
static void trigonometry(X86 *x, const IrIntrinsic *function) {
    IrFunc *f = x->f;
    IrRef magnitude = ir_unary(f, IR_FABS, get(x, 0));
    IrRef limit = ir_convert(f, IR_UTOF, SIZE, ir_const(f, 8, bits_sign(8)));
    IrRef infinity = ir_wide_const(f, SIZE, (Uint128)0xffff << 63);
    IrRef large = ir_fcmp(f, IR_GREATER | IR_EQUAL, magnitude, limit);
    large = ir_binary(f, IR_AND, large, ir_fcmp(f, IR_LESS, magnitude, infinity));
    set_status(x, x86_as_bit(f, large, 2, C2));
    IrRef first = call_unary(x, function), second = 0;
    if (x->decoded.form.mnemonic == M(FSINCOS))
        second = call_unary(x, &fcos);
    else if (x->decoded.form.mnemonic == M(FPTAN))
        second = ir_select(f, ir_fcmp(f, IR_UNORDERED, first, first), first, one(f));
    set(x, 0, first);
    if (!second)
        return;
    push(x, second);
    IrRef *stack = &x->lifter->registers[X86_ST0];
    for (unsigned i = 0; i + 1 < DEPTH; i++)
        if (ir_op(f, stack[i + 1]) != IR_UNDEF)
            stack[i] = ir_select(f, large, stack[i + 1], stack[i]);
}

static void combine(X86 *x, const IrIntrinsic *intrinsic) {
    set(x, 1, call_binary(x, intrinsic, SIZE));
    pop(x, 1);
}

static void partial_remainder(X86 *x, const IrIntrinsic *value, const IrIntrinsic *status) {
    set_status(x, call_binary(x, status, 2));
    set(x, 0, call_binary(x, value, SIZE));
}

static void load_decimal(X86 *x) {
    static const IrIntrinsic fbld = {
        DEFINE("long double", "x87_fbld", "void *p",
               "    long double a;\n"
               "    __asm__ volatile(\"fbld (%1)\" : \"=t\"(a) : \"r\"(p) : \"memory\");\n"
               "    return a;\n"),
        .properties = IR_READS | IR_FLOAT_OUT, .pointers = 1};
    push(x, CALL_INTRINSIC(x->f, &fbld, SIZE, x86_address(x)));
}

static void store_decimal(X86 *x) {
    static const IrIntrinsic fbstp = {
        DEFINE(
            "void", "x87_fbstp", "void *p, long double a",
            "    __asm__ volatile(\"fbstp (%0)\" : : \"r\"(p), \"t\"(a) : \"st\", \"memory\");\n"),
        .properties = IR_WRITES, .pointers = 1, .floats = 2};
    CALL_INTRINSIC(x->f, &fbstp, 0, x86_address(x), rounded(x, 0));
    pop(x, 1);
}

// With no comparison before it, the program is after the processor's own exception bits.
static void store_status(X86 *x) {
    static const IrIntrinsic fnstsw = {
        DEFINE("unsigned short", "x87_fnstsw", "void",
               "    unsigned short status;\n"
               "    __asm__ volatile(\"fnstsw %0\" : \"=a\"(status));\n"
               "    return status;\n"),
        .properties = IR_READS};
    IrOp origin = ir_op(x->f, x->lifter->registers[X86_STATUS]);
    bool inherited = origin == IR_UNDEF || origin == IR_PARAM || origin == IR_RESULT;
    x86_set(x, 0,
            inherited ? ir_intrinsic(x->f, &fnstsw, 2, NULL, 0)
                      : lifter_get(x->lifter, X86_STATUS));
}

#define ON_MEMORY(mnemonic)                                                                        \
    {                                                                                              \
        DEFINE("void", "x87_" mnemonic, "void *p",                                                 \
               "    __asm__ volatile(\"" mnemonic " (%0)\" : : \"r\"(p) : \"memory\");\n"),        \
            .properties = IR_READS | IR_WRITES, .pointers = 1                                      \
    }

static void store_environment(X86 *x) {
    static const IrIntrinsic fnstenv = ON_MEMORY("fnstenv");
    IrRef control = lifter_get(x->lifter, X86_CONTROL);
    CALL_INTRINSIC(x->f, &fnstenv, 0, x86_address(x));
    ir_store(x->f, x86_address(x), control);
    lifter_set(x->lifter, X86_CONTROL, ir_binary_const(x->f, IR_OR, control, EXCEPTION_MASKS));
}

static void load_environment(X86 *x) {
    static const IrIntrinsic fldenv = ON_MEMORY("fldenv");
    CALL_INTRINSIC(x->f, &fldenv, 0, x86_address(x));
    lifter_set(x->lifter, X86_CONTROL, ir_load(x->f, 2, x86_address(x)));
    set_status(x, ir_undef(x->f, 2));
}

static void clear_exceptions(X86 *x) {
    static const IrIntrinsic fnclex = {
        DEFINE("void", "x87_fnclex", "void", "    __asm__ volatile(\"fnclex\");\n"),
        .properties = IR_WRITES};
    ir_intrinsic(x->f, &fnclex, 0, NULL, 0);
}

static void reset(X86 *x) {
    clear_exceptions(x);
    lifter_set(x->lifter, X86_CONTROL, ir_const(x->f, 2, X86_DEFAULT_CONTROL));
    set_status(x, ir_const(x->f, 2, 0));
    pop(x, DEPTH);
}

static void rotate_up(X86 *x) {
    IrRef top = x->lifter->registers[X86_ST0];
    pop(x, 1);
    x->lifter->registers[X86_ST0 + DEPTH - 1] = top;
}

bool x86_lift_x87(X86 *x) {
    IrFunc *f = x->f;
    switch (x->decoded.form.mnemonic) {
    case M(FNOP):
    case M(FENI8087_NOP):
    case M(FDISI8087_NOP):
    case M(FSETPM287_NOP):
    case M(FWAIT):
    case M(FFREE):
    case M(EMMS):
    case M(FEMMS): break;
    case M(FFREEP): pop(x, 1); break;
    case M(FINCSTP): rotate_up(x); break;
    case M(FDECSTP): push(x, get(x, DEPTH - 1)); break;
    case M(FXCH): exchange(x); break;

    case M(FLD): push(x, get_other(x, IR_FCONV)); break;
    case M(FILD): push(x, get_other(x, IR_STOF)); break;
    case M(FBLD): load_decimal(x); break;
    case M(FLDZ): push_constant(x, 0, 0); break;
    case M(FLD1): push(x, one(f)); break;
    case M(FLDPI): push_constant(x, 0x4000, 0xc90fdaa22168c235); break;
    case M(FLDL2E): push_constant(x, 0x3fff, 0xb8aa3b295c17f0bc); break;
    case M(FLDL2T): push_constant(x, 0x4000, 0xd49a784bcd1b8afe); break;
    case M(FLDLG2): push_constant(x, 0x3ffd, 0x9a209a84fbcff799); break;
    case M(FLDLN2): push_constant(x, 0x3ffe, 0xb17217f7d1cf79ac); break;
    case M(FST): store(x, 0); break;
    case M(FSTP):
    case M(FSTPNCE): store(x, 1); break;
    case M(FIST): store_integer(x, false, 0); break;
    case M(FISTP): store_integer(x, false, 1); break;
    case M(FISTTP): store_integer(x, true, 1); break;
    case M(FBSTP): store_decimal(x); break;

    case M(FADD):
    case M(FADDP):
    case M(FIADD):
    case M(FMUL):
    case M(FMULP):
    case M(FIMUL):
    case M(FSUB):
    case M(FSUBP):
    case M(FISUB):
    case M(FSUBR):
    case M(FSUBRP):
    case M(FISUBR):
    case M(FDIV):
    case M(FDIVP):
    case M(FIDIV):
    case M(FDIVR):
    case M(FDIVRP):
    case M(FIDIVR): arithmetic(x); break;
    case M(FCHS): set(x, 0, ir_unary(f, IR_FNEG, get(x, 0))); break;
    case M(FABS): set(x, 0, ir_unary(f, IR_FABS, get(x, 0))); break;
    case M(FSQRT): set(x, 0, ir_unary(f, IR_FSQRT, get(x, 0))); break;
    case M(FRNDINT): set(x, 0, rounded(x, 0)); break;

    case M(FCOM):
    case M(FUCOM): compare(x, get_other(x, IR_FCONV), 0); break;
    case M(FCOMP):
    case M(FUCOMP): compare(x, get_other(x, IR_FCONV), 1); break;
    case M(FCOMPP):
    case M(FUCOMPP): compare(x, get(x, 1), 2); break;
    case M(FICOM): compare(x, get_other(x, IR_STOF), 0); break;
    case M(FICOMP): compare(x, get_other(x, IR_STOF), 1); break;
    case M(FTST): compare(x, ir_const(f, SIZE, 0), 0); break;
    case M(FCOMI):
    case M(FUCOMI): compare_into_flags(x, 0); break;
    case M(FCOMIP):
    case M(FUCOMIP): compare_into_flags(x, 1); break;
    case M(FXAM): set_status(x, CALL_INTRINSIC(f, &fxam, 2, get(x, 0))); break;
    case M(FCMOVB):
    case M(FCMOVBE):
    case M(FCMOVE):
    case M(FCMOVU):
    case M(FCMOVNB):
    case M(FCMOVNBE):
    case M(FCMOVNE):
    case M(FCMOVNU): move_if(x); break;

    case M(FCOS): trigonometry(x, &fcos); break;
    case M(FSIN):
    case M(FSINCOS): trigonometry(x, &fsin); break;
    case M(FPTAN): trigonometry(x, &fptan); break;
    case M(F2XM1): set(x, 0, call_unary(x, &f2xm1)); break;
    case M(FXTRACT): split(x); break;
    case M(FSCALE): set(x, 0, call_binary(x, &fscale, SIZE)); break;
    case M(FPATAN): combine(x, &fpatan); break;
    case M(FYL2X): combine(x, &fyl2x); break;
    case M(FYL2XP1): combine(x, &fyl2xp1); break;
    case M(FPREM): partial_remainder(x, &fprem, &fprem_status); break;
    case M(FPREM1): partial_remainder(x, &fprem1, &fprem1_status); break;

    case M(FLDCW): lifter_set(x->lifter, X86_CONTROL, x86_get(x, 0)); break;
    case M(FNSTCW): x86_set(x, 0, lifter_get(x->lifter, X86_CONTROL)); break;
    case M(FNSTSW): store_status(x); break;
    case M(FNSTENV): store_environment(x); break;
    case M(FLDENV): load_environment(x); break;
    case M(FNCLEX): clear_exceptions(x); break;
    case M(FNINIT): reset(x); break;
    default: return false;
    }
    return true;
}
