// Arm's branches, and what it asks of the system.
#include "arch/arm/lift.h"

static const IrIntrinsic effect = {.properties = IR_READS | IR_WRITES};

static void go_to_register(Aarch *c) {
    c->lifter->operand = get_register(c, field(c, 'm'));
}

static void branch_on_zero(Aarch *c) {
    c->lifter->operand = ir_binary_const(c->f, field(c, 'o') ? IR_NE : IR_EQ, get(c, 'n'), 0);
}

static void branch_by_table(Aarch *c) {
    IrFunc *f = c->f;
    unsigned size = 1 << field(c, 'z');
    IrRef table = get_register(c, field(c, 'n'));
    IrRef entry = ir_binary(f, IR_ADD, table, ir_binary_const(f, IR_MUL, get(c, 'm'), size));
    IrRef distance = ir_binary_const(f, IR_MUL, ir_resize(f, ir_load(f, size, entry), 4), 2);
    c->lifter->operand = ir_binary(f, IR_ADD, ir_leaf(f, IR_ADDR, pc_of(c) + 1), distance);
}

#define LOW_REGISTERS                                                                              \
    "    register unsigned r0 __asm__(\"r0\") = a, r1 __asm__(\"r1\") = b, r2 __asm__(\"r2\") = "  \
    "c,\n"                                                                                         \
    "        r3 __asm__(\"r3\") = d"

// Linux takes the call's number in r7, which Thumb code may keep for its frame. Firmware has it in
// the instruction.
static void system_call(Aarch *c) {
    static const IrIntrinsic linux_call = {
        HELPER("unsigned", "arm_syscall",
               "unsigned number, unsigned a, unsigned b, unsigned c, unsigned d, unsigned e, "
               "unsigned f",
               LOW_REGISTERS
               ", r4 __asm__(\"r4\") = e, r5 __asm__(\"r5\") = f,\n"
               "        ip __asm__(\"r12\") = number;\n"
               "    __asm__ volatile(\"push {r7}; mov r7, ip; svc 0; pop {r7}\" : \"+r\"(r0)\n"
               "        : \"r\"(ip), \"r\"(r1), \"r\"(r2), \"r\"(r3), \"r\"(r4), \"r\"(r5) : "
               "\"memory\");\n"
               "    return r0;\n"),
        .properties = IR_READS | IR_WRITES};
    unsigned number = field(c, 'i'), count = 0;
    const IrIntrinsic *intrinsic = &linux_call;
    IrRef arguments[7];
    if ((c->failed |= number > 0xff))
        return;
    if (number) {
        char name[16];
        g_snprintf(name, sizeof name, "arm_svc_%u", number);
        intrinsic = aarch_intrinsic(
            effect, name,
            "unsigned @(unsigned a, unsigned b, unsigned c, unsigned d) {\n" LOW_REGISTERS ";\n"
            "    __asm__ volatile(\"svc %u\" : \"+r\"(r0) : \"r\"(r1), \"r\"(r2), \"r\"(r3) : "
            "\"memory\");\n"
            "    return r0;\n"
            "}\n",
            number);
    } else {
        arguments[count++] = get_register(c, 7);
    }
    for (unsigned reg = 0; reg < (number ? 4 : 6); reg++)
        arguments[count++] = get_register(c, reg);
    lifter_set(c->lifter, ARM_R0, ir_intrinsic(c->f, intrinsic, 4, arguments, count));
}

static void stop_for_debugger(Aarch *c) {
    char text[16];
    g_snprintf(text, sizeof text, "bkpt %u", field(c, 'i') & 0xff);
    aarch_statement(c, text);
}

static void mask_interrupts(Aarch *c) {
    static const char *const masks[] = {NULL, "f", "i", "if", "a", "af", "ai", "aif"};
    char text[16];
    if ((c->failed |= !field(c, 'i')))
        return;
    g_snprintf(text, sizeof text, "cpsi%c %s", field(c, 'o') ? 'd' : 'e', masks[field(c, 'i')]);
    aarch_statement(c, text);
}

// `code` moves between r0 and the thing that has this name. It reads if the instruction has a d.
static IrRef access_special(Aarch *c, const char *thing, const char *code) {
    bool reads = has(c, 'd');
    g_autofree char *name = g_strconcat(reads ? "arm_read_" : "arm_write_", thing, NULL);
    const IrIntrinsic *intrinsic =
        aarch_intrinsic(effect, name,
                        reads ? "unsigned @(void) {\n"
                                "    register unsigned r0 __asm__(\"r0\");\n"
                                "    __asm__ volatile(\"%s\" : \"=r\"(r0));\n"
                                "    return r0;\n"
                                "}\n"
                              : "void @(unsigned value) {\n"
                                "    register unsigned r0 __asm__(\"r0\") = value;\n"
                                "    __asm__ volatile(\"%s\" : : \"r\"(r0) : \"memory\");\n"
                                "}\n",
                        code);
    if (reads)
        return ir_intrinsic(c->f, intrinsic, 4, NULL, 0);
    return INTRINSIC(c->f, intrinsic, 0,
                     has(c, 'g') ? get(c, 'g') : ir_const(c->f, 4, arm_immediate(c)));
}

static void move_special(Aarch *c, const char *thing, const char *code) {
    IrRef value = access_special(c, thing, code);
    if (has(c, 'd'))
        aarch_set(c, 'd', value);
}

static void read_status(Aarch *c) {
    IrFunc *f = c->f;
    if (field(c, 'R')) {
        move_special(c, "spsr", "mrs r0, spsr");
        return;
    }
    IrRef status = access_special(c, "cpsr", "mrs r0, cpsr");
    IrRef flags = c->lifter->registers[ARM_FLAGS];
    if (ir_op(f, flags) != IR_UNDEF)
        status = ir_binary(f, IR_OR, ir_binary_const(f, IR_AND, status, 0x0fffffff),
                           aarch_pack_flags(f, flags));
    aarch_set(c, 'd', status);
}

// The field P tells which bytes are written. The highest, s, holds the flags.
static void write_status(Aarch *c) {
    unsigned parts = field(c, 'P');
    bool saved = field(c, 'R');
    if (sets_flags(c)) {
        IrRef word = has(c, 'g') ? get(c, 'g') : ir_const(c->f, 4, arm_immediate(c));
        lifter_set(c->lifter, ARM_FLAGS, aarch_unpack_flags(c->f, word));
    }
    if (!parts)
        return;
    g_autofree char *thing =
        g_strconcat(saved ? "spsr_" : "cpsr_", parts & 8 ? "f" : "", parts & 4 ? "s" : "",
                    parts & 2 ? "x" : "", parts & 1 ? "c" : "", NULL);
    g_autofree char *code = g_strdup_printf("msr %s, r0", thing);
    move_special(c, thing, code);
}

// A microcontroller's special registers. Assemblers for other cores lack their names.
static void move_core_register(Aarch *c) {
    static const char *const names[32] = {
        [3] = "xpsr",         [5] = "ipsr",       [8] = "msp",      [9] = "psp",
        [10] = "msplim",      [11] = "psplim",    [16] = "primask", [17] = "basepri",
        [18] = "basepri_max", [19] = "faultmask", [20] = "control"};
    unsigned number = field(c, 'i');
    char code[32];
    g_snprintf(code, sizeof code, ".inst.w %#x", (has(c, 'd') ? 0xf3ef8000 : 0xf3808800) | number);
    if (!(c->failed |= !names[number]))
        move_special(c, names[number], code);
}

static void read_thread(Aarch *c) {
    aarch_set(c, 'd', ir_leaf(c->f, IR_THREAD, 0));
}

static void move_coprocessor(Aarch *c) {
    unsigned unit = 14 + field(c, 'P'), first = field(c, 'o'), second = field(c, 'O');
    unsigned n = field(c, 'N'), m = field(c, 'M');
    g_autofree char *thing = g_strdup_printf("p%u_%u_c%u_c%u_%u", unit, first, n, m, second);
    g_autofree char *code = g_strdup_printf("%s p%u, %u, r0, c%u, c%u, %u",
                                            has(c, 'd') ? "mrc" : "mcr", unit, first, n, m, second);
    move_special(c, thing, code);
}

static void move_float_status(Aarch *c) {
    move_special(c, "fpscr",
                 has(c, 'd') ? ".fpu vfpv3; vmrs r0, fpscr" : ".fpu vfpv3; vmsr fpscr, r0");
}

static void copy_float_flags(Aarch *c) {
    lifter_set(c->lifter, ARM_FLAGS, lifter_get(c->lifter, ARM_FLOAT_FLAGS));
}

// clang-format off
#define HINT(bits, ...) \
    A32("cccc 0011 0010 0000 1111 0000 0000 " bits, __VA_ARGS__), \
    THUMB("1011 1111 " bits " 0000", __VA_ARGS__), \
    THUMB("1111 0011 1010 1111 1000 0000 0000 " bits, __VA_ARGS__)
#define BARRIER(bits, ...) \
    A32("1111 0101 0111 1111 1111 0000 " bits " ....", __VA_ARGS__), \
    THUMB("1111 0011 1011 1111 1000 1111 " bits " ....", __VA_ARGS__)

const Encoding arm_control[] = {
    THUMB("1101 1110 .... ....", aarch_nothing, 0, FLOW_TRAP),
    THUMB("1101 1111 iiii iiii", system_call, 0, HAS_EFFECT | TO_R0),
    THUMB("1101 cccc tttt tttt", aarch_nothing, 0, FLOW_JUMP),
    THUMB("1110 0ttt tttt tttt", aarch_nothing, 0, FLOW_JUMP),
    THUMB("1011 o0t1 tttt tnnn", branch_on_zero, 0, FLOW_BRANCH),
    THUMB("0100 0111 0mmm m000", go_to_register, 0, FLOW_JUMP | IS_MOVE),
    THUMB("0100 0111 1mmm m000", go_to_register, 0, FLOW_CALL),
    THUMB("1111 0ttt tttt tttt 10T1 Tttt tttt tttt", aarch_nothing, 0, FLOW_JUMP),
    THUMB("1111 0ttt tttt tttt 11T1 Tttt tttt tttt", aarch_nothing, 0, FLOW_CALL),
    THUMB("1111 0ttt tttt tttt 11T0 Tttt tttt ttt0", aarch_nothing, 1, FLOW_CALL),
    THUMB("1110 1000 1101 nnnn 1111 0000 000z mmmm", branch_by_table, 0, FLOW_JUMP),
    THUMB("1111 0111 1111 .... 1010 .... .... ....", aarch_nothing, 0, FLOW_TRAP),
    A32("cccc 1010 tttt tttt tttt tttt tttt tttt", aarch_nothing, 0, FLOW_JUMP),
    A32("cccc 1011 tttt tttt tttt tttt tttt tttt", aarch_nothing, 0, FLOW_CALL),
    A32("1111 101H tttt tttt tttt tttt tttt tttt", aarch_nothing, 1, FLOW_CALL),
    A32("cccc 0001 0010 1111 1111 1111 0001 mmmm", go_to_register, 0, FLOW_JUMP | IS_MOVE),
    A32("cccc 0001 0010 1111 1111 1111 0011 mmmm", go_to_register, 0, FLOW_CALL),
    A32("1110 0111 1111 .... .... .... 1111 ....", aarch_nothing, 0, FLOW_TRAP),
    A32("cccc 1111 iiii iiii iiii iiii iiii iiii", system_call, 0, HAS_EFFECT | TO_R0),

    HINT("0000", aarch_nothing, 0, PADS),
    HINT("0iii", aarch_hint, 0, HAS_EFFECT),
    THUMB("1011 1111 .... 0000", aarch_nothing),
    THUMB("1011 1111 CCCC kkkk", aarch_nothing, 0, IS_IT),
    THUMB("1111 0011 1010 1111 1000 0000 .... ....", aarch_nothing),
    A32("cccc 0011 0010 0000 1111 0000 .... ....", aarch_nothing),
    BARRIER("0101", aarch_fence, 0, HAS_EFFECT),
    BARRIER("0100", aarch_synchronise, 1, HAS_EFFECT),
    BARRIER("0110", aarch_synchronise, 0, HAS_EFFECT),
    BARRIER("00..", aarch_nothing), // clrex
    THUMB("1011 1110 iiii iiii", stop_for_debugger, 0, HAS_EFFECT),
    A32("1110 0001 0010 iiii iiii iiii 0111 iiii", stop_for_debugger, 0, HAS_EFFECT),
    THUMB("1011 0110 011o 0iii", mask_interrupts, 0, HAS_EFFECT),
    A32("1111 0001 0000 1o00 0000 000i ii00 0000", mask_interrupts, 0, HAS_EFFECT),

    THUMB("1111 0011 111R 1111 1000 dddd 0000 0000", read_status, 0, HAS_EFFECT),
    THUMB("1111 0011 1000 gggg 1000 sPPP 0000 0000", write_status, 0, HAS_EFFECT),
    THUMB("1111 0011 1110 1111 1000 dddd 000i iiii", move_core_register, 0, HAS_EFFECT),
    THUMB("1111 0011 1000 gggg 1000 1000 000i iiii", move_core_register, 0, HAS_EFFECT),
    THUMB("1111 0011 1101 1110 1000 1111 .... ....", aarch_nothing, 0, FLOW_RETURN),
    THUMB("1111 0.11 1... .... 10.0 .... .... ....", NULL),
    THUMB("1111 0tcc cctt tttt 10K0 Lttt tttt tttt", aarch_nothing, 0, FLOW_JUMP),
    A32("cccc 0001 0R00 1111 dddd 0000 0000 0000", read_status, 0, HAS_EFFECT),
    A32("cccc 0001 0010 sPPP 1111 0000 0000 gggg", write_status, 0, HAS_EFFECT),
    A32("cccc 0001 0R10 PPPP 1111 0000 0000 gggg", write_status, 0, HAS_EFFECT),
    A32("cccc 0011 0010 sPPP 1111 IIII IIII IIII", write_status, 0, HAS_EFFECT),

    A32("cccc 1110 1111 0001 1111 1010 0001 0000", copy_float_flags, 0, SETS_FLAGS),
    A32("cccc 1110 1111 0001 dddd 1010 0001 0000", move_float_status, 0, HAS_EFFECT),
    A32("cccc 1110 1110 0001 gggg 1010 0001 0000", move_float_status, 0, HAS_EFFECT),
    A32("cccc 1110 0001 1101 dddd 1111 0111 0000", read_thread),
    A32("cccc 1110 0000 0111 .... 1111 1011 1010", aarch_fence, 0, HAS_EFFECT),
    A32("cccc 1110 ooo1 NNNN dddd 111P OOO1 MMMM", move_coprocessor, 0, HAS_EFFECT),
    A32("cccc 1110 ooo0 NNNN gggg 111P OOO1 MMMM", move_coprocessor, 0, HAS_EFFECT),
    {0},
};
// clang-format on
