// AArch64's branches, and what it asks of the system.
//
// Pointers are lifted as on a processor that does not authenticate them: signing changes nothing.
#include "arch/arm64/lift.h"

static const IrIntrinsic effect = {.properties = IR_READS | IR_WRITES};

static void go(Aarch *c) {
    if (has(c, 'n'))
        c->lifter->operand = aarch_get(c, 'n', 8);
    if (c->lifter->flow != FLOW_CALL)
        return;
    if (has(c, 't'))
        c->lifter->operand = ir_leaf(c->f, IR_ADDR, c->address + signed_field(c, 't') * 4);
    lifter_set(c->lifter, ARM64_LR, ir_undef(c->f, 8));
}

static void branch_on_flags(Aarch *c) {
    c->lifter->operand = condition_holds(c);
}

static void branch_on_zero(Aarch *c) {
    IrRef a = aarch_get(c, 'n', 4 << field(c, 'x'));
    c->lifter->operand = ir_binary_const(c->f, field(c, 'o') ? IR_NE : IR_EQ, a, 0);
}

static void branch_on_bit(Aarch *c) {
    unsigned bit = field(c, 'i');
    IrRef a = aarch_get(c, 'n', bit < 32 ? 4 : 8);
    IrRef set = bit % 32 == 31 ? is_negative(c->f, a) : ir_has_bits(c->f, a, 1ULL << bit);
    c->lifter->operand = field(c, 'o') ? set : ir_negate(c->f, set);
}

static void system_call(Aarch *c) {
    static const IrIntrinsic linux_call = {
        HELPER(WORD64, "arm64_syscall",
               WORD64 " number, " WORD64 " a, " WORD64 " b, " WORD64 " c, " WORD64 " d, " WORD64
                      " e, " WORD64 " f",
               "    register " WORD64 " x8 __asm__(\"x8\") = number, x0 __asm__(\"x0\") = a,\n"
               "        x1 __asm__(\"x1\") = b, x2 __asm__(\"x2\") = c, x3 __asm__(\"x3\") = d,\n"
               "        x4 __asm__(\"x4\") = e, x5 __asm__(\"x5\") = f;\n"
               "    __asm__ volatile(\"svc 0\" : \"+r\"(x0)\n"
               "        : \"r\"(x8), \"r\"(x1), \"r\"(x2), \"r\"(x3), \"r\"(x4), \"r\"(x5) : "
               "\"memory\");\n"
               "    return x0;\n"),
        .properties = IR_READS | IR_WRITES};
    IrRef arguments[7] = {lifter_get(c->lifter, 8)};
    for (unsigned i = 1; i < G_N_ELEMENTS(arguments); i++)
        arguments[i] = lifter_get(c->lifter, i - 1);
    lifter_set(c->lifter, ARM64_X0,
               ir_intrinsic(c->f, &linux_call, 8, arguments, G_N_ELEMENTS(arguments)));
}

static void mask_interrupts(Aarch *c) {
    char text[32];
    g_snprintf(text, sizeof text, "msr daif%s,%u", field(c, 'o') ? "clr" : "set", field(c, 'i'));
    aarch_statement(c, text);
}

// The field i holds a system register's five numbers.
#define SYSTEM(a, b, c, d, e) ((a) << 14 | (b) << 11 | (c) << 7 | (d) << 3 | (e))
enum { NZCV = SYSTEM(3, 3, 4, 2, 0), THREAD_POINTER = SYSTEM(3, 3, 13, 0, 2) };

static const struct {
    uint16_t number;
    const char *name;
} system_names[] = {
    {SYSTEM(3, 0, 0, 0, 0), "midr_el1"},     {SYSTEM(3, 0, 0, 0, 5), "mpidr_el1"},
    {SYSTEM(3, 0, 1, 0, 0), "sctlr_el1"},    {SYSTEM(3, 0, 4, 1, 0), "sp_el0"},
    {SYSTEM(3, 0, 4, 2, 2), "currentel"},    {SYSTEM(3, 0, 13, 0, 4), "tpidr_el1"},
    {SYSTEM(3, 3, 0, 0, 1), "ctr_el0"},      {SYSTEM(3, 3, 0, 0, 7), "dczid_el0"},
    {SYSTEM(3, 3, 4, 2, 1), "daif"},         {SYSTEM(3, 3, 4, 4, 0), "fpcr"},
    {SYSTEM(3, 3, 4, 4, 1), "fpsr"},         {THREAD_POINTER, "tpidr_el0"},
    {SYSTEM(3, 3, 13, 0, 3), "tpidrro_el0"}, {SYSTEM(3, 3, 14, 0, 0), "cntfrq_el0"},
    {SYSTEM(3, 3, 14, 0, 2), "cntvct_el0"},  {SYSTEM(1, 3, 7, 4, 1), "dc zva"},
    {SYSTEM(1, 3, 7, 5, 1), "ic ivau"},      {SYSTEM(1, 3, 7, 10, 1), "dc cvac"},
    {SYSTEM(1, 3, 7, 11, 1), "dc cvau"},     {SYSTEM(1, 3, 7, 14, 1), "dc civac"},
};

// As the assembler spells the register, or the start of the instruction.
static char *system_name(unsigned number) {
    for (unsigned i = 0; i < G_N_ELEMENTS(system_names); i++)
        if (system_names[i].number == number)
            return g_strdup(system_names[i].name);
    unsigned a = number >> 14, b = number >> 11 & 7, c = number >> 7 & 15, d = number >> 3 & 15;
    return a == 1 ? g_strdup_printf("sys %u,c%u,c%u,%u", b, c, d, number & 7)
                  : g_strdup_printf("s%u_%u_c%u_c%u_%u", a, b, c, d, number & 7);
}

static void read_system(Aarch *c) {
    unsigned number = 2 << 14 | field(c, 'i');
    if (number == THREAD_POINTER) {
        aarch_set(c, 'd', ir_leaf(c->f, IR_THREAD, 0));
        return;
    }
    if (number == NZCV) {
        aarch_set(c, 'd', aarch_pack_flags(c->f, lifter_get(c->lifter, ARM64_FLAGS)));
        return;
    }
    g_autofree char *reg = system_name(number), *name = g_strconcat("arm_read_", reg, NULL);
    const IrIntrinsic *intrinsic =
        aarch_intrinsic(effect, name,
                        WORD64 " @(void) {\n"
                               "    " WORD64 " value;\n"
                               "    __asm__ volatile(\"mrs %%0, %s\" : \"=r\"(value));\n"
                               "    return value;\n"
                               "}\n",
                        reg);
    aarch_set(c, 'd', ir_intrinsic(c->f, intrinsic, 8, NULL, 0));
}

static void write_system(Aarch *c) {
    bool is_register = row_op(c) == 2;
    g_autofree char *text = system_name(row_op(c) << 14 | field(c, 'i'));
    g_autofree char *name = g_strconcat(is_register ? "arm_write_" : "arm_", text, NULL);
    const IrIntrinsic *intrinsic =
        aarch_intrinsic(effect, g_strdelimit(name, " ,", '_'),
                        "void @(" WORD64 " value) {\n"
                        "    __asm__ volatile(\"%s%s, %%0\" : : \"r\"(value) : \"memory\");\n"
                        "}\n",
                        is_register ? "msr " : "", text);
    INTRINSIC(c->f, intrinsic, 0, aarch_get(c, 'g', 8));
}

// An instruction for memory tags, which older assemblers lack. The op is its encoding with x1 for
// n, x0 for any other register, and no offset.
static void use_tags(Aarch *c) {
    static const char *const names[] = {"arm_stg",  "arm_ldg", "arm_stzg", NULL,
                                        "arm_st2g", NULL,      "arm_stz2g"};
    IrFunc *f = c->f;
    bool is_access = has(c, 'j');
    uint32_t word = row_op(c) | field(c, 'z') << 22;
    const char *name = is_access          ? names[field(c, 'z') * 2 + has(c, 'd')]
                       : option(c, TO_SP) ? "arm_irg"
                                          : "arm_gmi";
    const IrIntrinsic *intrinsic = aarch_intrinsic(
        effect, name,
        WORD64 " @(" WORD64 " a, " WORD64 " b) {\n"
               "    register " WORD64 " x0 __asm__(\"x0\") = a, x1 __asm__(\"x1\") = b;\n"
               "    __asm__ volatile(\".inst %#x\" : \"+r\"(x0) : \"r\"(x1) : \"memory\");\n"
               "    return x0;\n"
               "}\n",
        word);
    IrRef base = get_or_sp(c, 'n', 8), moved = plus(f, base, signed_field(c, 'j') * 16);
    IrRef other = has(c, 'g') ? get_or_sp(c, 'g', 8) : aarch_get(c, is_access ? 'd' : 'm', 8);
    IrRef result =
        INTRINSIC(f, intrinsic, 8, other, field(c, 'w') && !field(c, 'p') ? base : moved);
    if (field(c, 'w'))
        set_or_sp(c, 'n', moved);
    else if (option(c, TO_SP))
        set_or_sp(c, 'd', result);
    else if (has(c, 'd'))
        aarch_set(c, 'd', result);
}

static void write_flags(Aarch *c) {
    lifter_set(c->lifter, ARM64_FLAGS, aarch_unpack_flags(c->f, aarch_get(c, 'g', 4)));
}

// clang-format off
#define HINT(bits) "11010101 00000011 " bits " 11111"

const Encoding arm64_control[] = {
    A64("000101 tttttttttttttttttttttttttt", go, 0, FLOW_JUMP),
    A64("100101 tttttttttttttttttttttttttt", go, 0, FLOW_CALL),
    A64("01010100 ttttttttttttttttttt . 111.", go, 0, FLOW_JUMP),
    A64("01010100 ttttttttttttttttttt . cccc", branch_on_flags, 0, FLOW_BRANCH),
    A64("x 011010 o ttttttttttttttttttt nnnnn", branch_on_zero, 0, FLOW_BRANCH),
    A64("i 011011 o iiiii tttttttttttttt nnnnn", branch_on_bit, 0, FLOW_BRANCH),
    A64("1101011 0010 11111 0000.. ..... .....", go, 0, FLOW_RETURN),
    A64("1101011 0000 11111 000000 11110 00000", go, 0, FLOW_RETURN),
    A64("1101011 .000 11111 0000.. nnnnn .....", go, 0, FLOW_JUMP),
    A64("1101011 .001 11111 0000.. nnnnn .....", go, 0, FLOW_CALL),
    A64("1101011 010. 11111 0000.. 11111 .....", NULL, 0, FLOW_RETURN), // from an exception
    A64("00000000 00000000 00000000 00000000", aarch_nothing, 0, FLOW_TRAP | PADS),
    A64("00000000 00000000 ................", aarch_nothing, 0, FLOW_TRAP),
    A64("11010100 001 ................ 00000", aarch_nothing, 0, FLOW_TRAP),
    A64("11010100 010 ................ 00000", aarch_nothing, 0, FLOW_TRAP),
    A64("11010100 000 0000000000000000 00001", system_call, 0, TO_X0),

    A64(HINT("0010 0000 000"), aarch_nothing, 0, PADS),
    A64(HINT("0010 0000 iii"), aarch_hint),
    A64(HINT("0010 .... ..."), aarch_nothing), // branch targets, and signing of return addresses
    A64("11011010 11000001 00.... ..... .....", aarch_nothing),
    A64("11011010 11000001 01000. 11111 .....", aarch_nothing),
    A64(HINT("0011 .... 010"), aarch_nothing), // clrex
    A64(HINT("0011 .... 101"), aarch_fence),
    A64(HINT("0011 .... 100"), aarch_synchronise, 1),
    A64(HINT("0011 .... 11."), aarch_synchronise, 0),
    A64(HINT("0100 iiii 11o"), mask_interrupts),
    A64("1101010100 1 1 iiiiiiiiiiiiiii ddddd", read_system),
    A64("1101010100 0 1 1 011 0100 0010 000 ggggg", write_flags, 0, SETS_FLAGS),
    A64("1101010100 0 1 iiiiiiiiiiiiiii ggggg", write_system, 2),
    A64("1101010100 0 01 iiiiiiiiiiiiii ggggg", write_system, 1),
    A64("11011001 01 1 jjjjjjjjj 00 nnnnn ddddd", use_tags, 0xd9600020),
    A64("11011001 .. 1 ......... 00 ..... .....", NULL),
    A64("11011001 zz 1 jjjjjjjjj pw nnnnn ggggg", use_tags, 0xd9200820),
    A64("10011010 110 mmmmm 000100 nnnnn ddddd", use_tags, 0x9ac01020, TO_SP),
    A64("10011010 110 mmmmm 000101 nnnnn ddddd", use_tags, 0x9ac01420),
    {0},
};
// clang-format on
