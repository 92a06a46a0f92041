// Instructions that deal with the processor or the operating system, mostly as intrinsics.
#include "arch/x86/lift.h"

enum { EFFECT = IR_READS | IR_WRITES };

static IrRef call_bare(X86 *x, const IrIntrinsic *intrinsic, unsigned size) {
    return ir_intrinsic(x->f, intrinsic, size, NULL, 0);
}

static void set_edx_eax(X86 *x, IrRef value) {
    x86_set_register(x, X86_RAX, ir_extract(x->f, value, 0, 4));
    x86_set_register(x, X86_RDX, ir_extract(x->f, value, 4, 4));
}

enum { KERNEL_ARGUMENTS = 7 }; // with the call's number

static void call_kernel(X86 *x, const IrIntrinsic *intrinsic,
                        const uint8_t registers[KERNEL_ARGUMENTS], unsigned size) {
    IrRef arguments[KERNEL_ARGUMENTS];
    for (unsigned i = 0; i < KERNEL_ARGUMENTS; i++)
        arguments[i] = x86_get_register(x, registers[i], size);
    IrRef result = ir_intrinsic(x->f, intrinsic, 8, arguments, KERNEL_ARGUMENTS);
    x86_set_register(x, X86_RAX, ir_resize(x->f, result, x86_word(x)));
}

static void system_call(X86 *x) {
    static const IrIntrinsic syscall = {
        DEFINE(U64, "x86_syscall",
               U64 " number, " U64 " a, " U64 " b, " U64 " c, " U64 " d, " U64 " e, " U64 " f",
               "    register " U64
               " r10 __asm__(\"r10\") = d, r8 __asm__(\"r8\") = e, r9 __asm__(\"r9\") = f;\n"
               "    __asm__ volatile(\"syscall\" : \"+a\"(number) : \"D\"(a), \"S\"(b), \"d\"(c), "
               "\"r\"(r10), \"r\"(r8), \"r\"(r9) : \"rcx\", \"r11\", \"memory\");\n"
               "    return number;\n"),
        .properties = EFFECT};
    static const uint8_t registers[] = {X86_RAX, X86_RDI, X86_RSI, X86_RDX,
                                        X86_R10, X86_R8,  X86_R9};
    call_kernel(x, &syscall, registers, 8);
    x86_set_register(x, X86_RCX, ir_undef(x->f, 8));
    x86_set_register(x, X86_R11, ir_undef(x->f, 8));
}

// Linux's 32-bit system call, which 64-bit programs may make too.
static void old_system_call(X86 *x) {
    static const IrIntrinsic int80 = {
        DEFINE(U64, "x86_int80",
               "unsigned number, unsigned a, unsigned b, unsigned c, unsigned d, unsigned e, "
               "unsigned f",
               "    " WORD " result = number, sixth = f;\n"
               "#ifdef __x86_64__\n"
               "    __asm__ volatile(\"xchg %1, %%rbp; int $0x80; xchg %1, %%rbp\" : "
               "\"+a\"(result), \"+r\"(sixth)\n"
               "        : \"b\"(a), \"c\"(b), \"d\"(c), \"S\"(d), \"D\"(e) : \"r8\", \"r9\", "
               "\"r10\", \"r11\", \"memory\");\n"
               "#else\n"
               "    __asm__ volatile(\"pushl %1; xchg %%ebp, (%%esp); int $0x80; pop %%ebp\" : "
               "\"+a\"(result)\n"
               "        : \"m\"(sixth), \"b\"(a), \"c\"(b), \"d\"(c), \"S\"(d), \"D\"(e) : "
               "\"memory\");\n"
               "#endif\n"
               "    return result;\n"),
        .properties = EFFECT};
    static const uint8_t registers[] = {X86_RAX, X86_RBX, X86_RCX, X86_RDX,
                                        X86_RSI, X86_RDI, X86_RBP};
    x->failed |= x86_imm8(x) != 0x80;
    call_kernel(x, &int80, registers, 4);
}

static void identify(X86 *x) {
    static const IrIntrinsic cpuid = {DEFINE("unsigned", "x86_cpuid",
                                             "unsigned leaf, unsigned subleaf, unsigned answer",
                                             "    unsigned r[4] = {leaf, 0, subleaf};\n"
                                             "    __asm__ volatile(\"cpuid\" : \"+a\"(r[0]), "
                                             "\"=b\"(r[1]), \"+c\"(r[2]), \"=d\"(r[3]));\n"
                                             "    return r[answer];\n"),
                                      .properties = IR_READS};
    static const uint8_t answers[] = {X86_RAX, X86_RBX, X86_RCX, X86_RDX};
    IrRef leaf = x86_get_register(x, X86_RAX, 4), subleaf = x86_get_register(x, X86_RCX, 4);
    for (unsigned i = 0; i < G_N_ELEMENTS(answers); i++)
        x86_set_register(x, answers[i],
                         CALL_INTRINSIC(x->f, &cpuid, 4, leaf, subleaf, ir_const(x->f, 4, i)));
}

static const IrIntrinsic rdtsc = {
    DEFINE(U64, "x86_rdtsc", "void", "    return __builtin_ia32_rdtsc();\n"), .properties = EFFECT};
static const IrIntrinsic processor_number = {
    DEFINE("unsigned", "x86_processor_number", "void",
           "    unsigned number;\n"
           "    __asm__ volatile(\"rdtscp\" : \"=c\"(number) : : \"eax\", \"edx\");\n"
           "    return number;\n"),
    .properties = EFFECT};

// Reads the register that ecx numbers into edx and eax.
#define NUMBERED(mnemonic)                                                                         \
    {                                                                                              \
        DEFINE(U64, "x86_" mnemonic, "unsigned number",                                            \
               "    unsigned a, d;\n"                                                              \
               "    __asm__ volatile(\"" mnemonic "\" : \"=a\"(a), \"=d\"(d) : \"c\"(number));\n"  \
               "    return (" U64 ")d << 32 | a;\n"),                                              \
            .properties = EFFECT                                                                   \
    }
static const IrIntrinsic xgetbv = NUMBERED("xgetbv");
static const IrIntrinsic rdpkru = NUMBERED("rdpkru");
static const IrIntrinsic rdmsr = NUMBERED("rdmsr");
static const IrIntrinsic rdpmc = NUMBERED("rdpmc");

static void read_numbered(X86 *x, const IrIntrinsic *intrinsic) {
    set_edx_eax(x, CALL_INTRINSIC(x->f, intrinsic, 8, x86_get_register(x, X86_RCX, 4)));
}

static const IrIntrinsic stmxcsr = {
    DEFINE("unsigned", "x86_stmxcsr", "void", "    return __builtin_ia32_stmxcsr();\n"),
    .properties = IR_READS};
static const IrIntrinsic ldmxcsr = {
    DEFINE("void", "x86_ldmxcsr", "unsigned state", "    __builtin_ia32_ldmxcsr(state);\n"),
    .properties = EFFECT};

// A random number, and above it whether there was one to give.
// clang-format off
#define RANDOM(mnemonic, bits, type, both) { \
    DEFINE(both, "x86_" mnemonic bits, "void", \
           "    " type " value;\n" \
           "    unsigned char ready;\n" \
           "    __asm__ volatile(\"" mnemonic " %0\" : \"=r\"(value), \"=@ccc\"(ready));\n" \
           "    return (" both ")ready << " bits " | value;\n"), \
    .properties = EFFECT}
#define RANDOMS(mnemonic) {RANDOM(mnemonic, "32", "unsigned", U64), RANDOM(mnemonic, "64", U64, U128)}
// clang-format on
static const IrIntrinsic rdrand[] = RANDOMS("rdrand"), rdseed[] = RANDOMS("rdseed");

static void read_random(X86 *x, const IrIntrinsic by_size[2]) {
    IrFunc *f = x->f;
    unsigned size = MAX(x86_size(x, 0), 4);
    IrRef both = call_bare(x, &by_size[size / 8], 2 * size);
    IrRef ready = ir_binary_const(f, IR_NE, ir_extract(f, both, size, size), 0);
    x86_set(x, 0, ir_extract(f, both, 0, x86_size(x, 0)));
    x86_set_flags(x, x86_with(f, x86_clear_flags(f), IR_IF_CARRY, ready));
}

// clang-format off
#define STATEMENT(name, parameters, code, operands, mask) { \
    DEFINE("void", "x86_" name, parameters, \
           "    __asm__ volatile(\"" code "\" : : " operands ": \"memory\");\n"), \
    .properties = EFFECT, .pointers = (mask)}
#define BARE(mnemonic) STATEMENT(mnemonic, "void", mnemonic, "", 0)
#define ON_MEMORY(mnemonic) STATEMENT(mnemonic, "void *p", mnemonic " (%0)", "\"r\"(p) ", 1)
#define WRITER(name, code) STATEMENT(name, U64 " value", code, "\"r\"((" WORD ")value) ", 0)
#define NUMBERED_WRITER(mnemonic) \
    STATEMENT(mnemonic, "unsigned number, unsigned high, unsigned low", mnemonic, \
              "\"c\"(number), \"d\"(high), \"a\"(low) ", 0)
#define READER(name, code) { \
    DEFINE(U64, "x86_" name, "void", \
           "    " WORD " value;\n" \
           "    __asm__ volatile(\"" code "\" : \"=r\"(value));\n" \
           "    return value;\n"), \
    .properties = EFFECT}
#define PORT(suffix, type) { \
    {DEFINE(type, "x86_in" suffix, "unsigned short port", \
            "    " type " value;\n" \
            "    __asm__ volatile(\"in" suffix " %1, %0\" : \"=a\"(value) : \"d\"(port));\n" \
            "    return value;\n"), \
     .properties = EFFECT}, \
    STATEMENT("out" suffix, "unsigned short port, " type " value", "out" suffix " %1, %0", \
              "\"d\"(port), \"a\"(value) ", 0)}
#define SEGMENT(name) READER("read_" name, "mov %%" name ", %k0")
#define IN_SEGMENT(name, size, type) { \
    {DEFINE(type, "x86_read" name size, "unsigned offset", \
            "    " type " value;\n" \
            "    __asm__ volatile(\"mov %%" name ":(%1), %0\" : \"=q\"(value) : \"r\"((" WORD ")offset) : \"memory\");\n" \
            "    return value;\n"), \
     .properties = IR_READS}, \
    STATEMENT("write" name size, "unsigned offset, " type " value", "mov %1, %%" name ":(%0)", \
              "\"r\"((" WORD ")offset), \"q\"(value) ", 0)}
#define IN_SEGMENTS(name) {IN_SEGMENT(name, "byte", "unsigned char"), \
    IN_SEGMENT(name, "word", "unsigned short"), IN_SEGMENT(name, "dword", "unsigned"), \
    IN_SEGMENT(name, "qword", U64)}
#define CONTROL(number) [number] = {READER("read_cr" #number, "mov %%cr" #number ", %0"), \
                                    WRITER("write_cr" #number, "mov %0, %%cr" #number)}
// clang-format on

// How an instruction of the table below meets its intrinsic.
typedef enum { NO_OPERANDS, TAKES_ADDRESS, TAKES_OPERAND, TAKES_NUMBERED, GIVES_OPERAND } Shape;

static const struct {
    ZydisMnemonic mnemonic;
    Shape shape;
    IrIntrinsic intrinsic;
} simple[] = {
    {M(CLI), NO_OPERANDS, BARE("cli")},
    {M(STI), NO_OPERANDS, BARE("sti")},
    {M(CLAC), NO_OPERANDS, BARE("clac")},
    {M(STAC), NO_OPERANDS, BARE("stac")},
    {M(CLTS), NO_OPERANDS, BARE("clts")},
    {M(INVD), NO_OPERANDS, BARE("invd")},
    {M(WBINVD), NO_OPERANDS, BARE("wbinvd")},
    {M(SWAPGS), NO_OPERANDS, BARE("swapgs")},
    {M(SERIALIZE), NO_OPERANDS, BARE("serialize")},
    {M(SAVEPREVSSP), NO_OPERANDS, BARE("saveprevssp")},
    {M(RSTORSSP), TAKES_ADDRESS, ON_MEMORY("rstorssp")},
    {M(CLFLUSH), TAKES_ADDRESS, ON_MEMORY("clflush")},
    {M(CLFLUSHOPT), TAKES_ADDRESS, ON_MEMORY("clflushopt")},
    {M(CLWB), TAKES_ADDRESS, ON_MEMORY("clwb")},
    {M(INVLPG), TAKES_ADDRESS, ON_MEMORY("invlpg")},
    {M(SGDT), TAKES_ADDRESS, ON_MEMORY("sgdt")},
    {M(SIDT), TAKES_ADDRESS, ON_MEMORY("sidt")},
    {M(LGDT), TAKES_ADDRESS, ON_MEMORY("lgdt")},
    {M(LIDT), TAKES_ADDRESS, ON_MEMORY("lidt")},
    {M(LLDT), TAKES_OPERAND, WRITER("lldt", "lldt %w0")},
    {M(LTR), TAKES_OPERAND, WRITER("ltr", "ltr %w0")},
    {M(WRFSBASE), TAKES_OPERAND, WRITER("wrfsbase", "wrfsbase %0")},
    {M(WRGSBASE), TAKES_OPERAND, WRITER("wrgsbase", "wrgsbase %0")},
    {M(WRMSR), TAKES_NUMBERED, NUMBERED_WRITER("wrmsr")},
    {M(XSETBV), TAKES_NUMBERED, NUMBERED_WRITER("xsetbv")},
    {M(WRPKRU), TAKES_NUMBERED, NUMBERED_WRITER("wrpkru")},
    {M(RDPID), GIVES_OPERAND, READER("rdpid", "rdpid %0")},
    {M(SLDT), GIVES_OPERAND, READER("sldt", "sldt %k0")},
    {M(STR), GIVES_OPERAND, READER("str", "str %k0")},
    {M(SMSW), GIVES_OPERAND, READER("smsw", "smsw %0")},
};

static void give(X86 *x, IrRef value) {
    x86_set(x, 0, ir_extract(x->f, value, 0, x86_size(x, 0)));
}

static bool lift_simple(X86 *x) {
    IrFunc *f = x->f;
    for (unsigned i = 0; i < G_N_ELEMENTS(simple); i++) {
        const IrIntrinsic *intrinsic = &simple[i].intrinsic;
        if (simple[i].mnemonic != x->decoded.form.mnemonic)
            continue;
        switch (simple[i].shape) {
        case NO_OPERANDS: call_bare(x, intrinsic, 0); break;
        case TAKES_ADDRESS: CALL_INTRINSIC(f, intrinsic, 0, x86_address(x)); break;
        case TAKES_OPERAND: CALL_INTRINSIC(f, intrinsic, 0, ir_resize(f, x86_get(x, 0), 8)); break;
        case TAKES_NUMBERED:
            CALL_INTRINSIC(f, intrinsic, 0, x86_get_register(x, X86_RCX, 4),
                           x86_get_register(x, X86_RDX, 4), x86_get_register(x, X86_RAX, 4));
            break;
        case GIVES_OPERAND: give(x, call_bare(x, intrinsic, 8)); break;
        }
        return true;
    }
    return false;
}

IrRef x86_gs_base(X86 *x) {
    static const IrIntrinsic rdgsbase = {
        DEFINE(U64, "x86_rdgsbase", "void",
               "    " U64 " base;\n"
               "    __asm__ volatile(\"rdgsbase %0\" : \"=r\"(base));\n"
               "    return base;\n"),
        .properties = IR_READS};
    return call_bare(x, &rdgsbase, 8);
}

IrRef x86_use_segment(X86 *x, unsigned size, IrRef value) {
    static const IrIntrinsic uses[2][4][2] = {IN_SEGMENTS("fs"), IN_SEGMENTS("gs")};
    if (size > x86_word(x)) {
        x->failed = true;
        return ir_undef(x->f, size);
    }
    const IrIntrinsic *use = uses[x86_has_prefix(x, X86_GS)][__builtin_ctz(size)];
    IrRef offset = x86_offset(x, 4);
    return value ? CALL_INTRINSIC(x->f, &use[1], 0, offset, value)
                 : CALL_INTRINSIC(x->f, &use[0], size, offset);
}

static void use_port(X86 *x, bool out) {
    static const IrIntrinsic by_size[][2] = {PORT("b", "unsigned char"),
                                             PORT("w", "unsigned short"), PORT("l", "unsigned")};
    IrFunc *f = x->f;
    unsigned size = x86_size(x, out);
    const IrIntrinsic *intrinsic = &by_size[__builtin_ctz(size)][out];
    IrRef port = x86_is_immediate(x, !out) ? ir_const(f, 2, x86_imm8(x)) : x86_get(x, !out);
    if (out)
        CALL_INTRINSIC(f, intrinsic, 0, port, x86_get(x, 1));
    else
        x86_set(x, 0, CALL_INTRINSIC(f, intrinsic, size, port));
}

// A MOV from a segment register, or from or to a control register.
static bool move_system_register(X86 *x) {
    enum { FROM_SEGMENT = 0x8c, FROM_CONTROL = 0x20, TO_CONTROL = 0x22 };
    static const IrIntrinsic segments[8] = {SEGMENT("es"), SEGMENT("cs"), SEGMENT("ss"),
                                            SEGMENT("ds"), SEGMENT("fs"), SEGMENT("gs")};
    static const IrIntrinsic controls[16][2] = {CONTROL(0), CONTROL(2), CONTROL(3), CONTROL(4),
                                                CONTROL(8)};
    const X86Form *form = &x->decoded.form;
    unsigned number = form->modrm >> 3 & 7, extended = x86_has_prefix(x, X86_HIGH_REG) * 8 + number;
    switch (form->opcode) {
    case FROM_SEGMENT: give(x, call_bare(x, &segments[number], 8)); break;
    case FROM_CONTROL: give(x, call_bare(x, &controls[extended][0], 8)); break;
    case TO_CONTROL:
        CALL_INTRINSIC(x->f, &controls[extended][1], 0, ir_resize(x->f, x86_get(x, 1), 8));
        break;
    default: return false;
    }
    return true;
}

// Saving and restoring the processor's state. The vector registers are the program's variables, so
// the lifting moves those itself, and an intrinsic sees to the rest.
// clang-format off
#define STATE(mnemonic) { \
    DEFINE("void", "x86_" mnemonic, "void *p, unsigned high, unsigned low", \
           "    __asm__ volatile(\"" mnemonic " (%0)\" : : \"r\"(p), \"d\"(high), \"a\"(low)\n" \
           "        : \"memory\", \"xmm0\", \"xmm1\", \"xmm2\", \"xmm3\", \"xmm4\", \"xmm5\", \"xmm6\", \"xmm7\"\n" \
           "#ifdef __x86_64__\n" \
           "        , \"xmm8\", \"xmm9\", \"xmm10\", \"xmm11\", \"xmm12\", \"xmm13\", \"xmm14\", \"xmm15\"\n" \
           "#endif\n" \
           "    );\n"), \
    .properties = EFFECT, .pointers = 1}
// clang-format on
static const IrIntrinsic fxsave = STATE("fxsave"), fxrstor = STATE("fxrstor");
static const IrIntrinsic xsave = STATE("xsave"), xsavec = STATE("xsavec");
static const IrIntrinsic xrstor = STATE("xrstor");

enum { STATE_VECTORS = 160, STATE_HEADER = 512 }; // offsets
enum { VECTOR_COMPONENT = 2 };                    // in the mask that asks, and in the header

static IrRef state_at(X86 *x, unsigned offset) {
    return ir_binary_const(x->f, IR_ADD, x86_address(x), offset);
}

// Gives the components that were asked for, as far as they concern the vector registers.
static IrRef transfer_state(X86 *x, const IrIntrinsic *intrinsic, bool masked) {
    IrFunc *f = x->f;
    IrRef low = masked ? x86_get_register(x, X86_RAX, 4) : ir_const(f, 4, VECTOR_COMPONENT);
    IrRef high = masked ? x86_get_register(x, X86_RDX, 4) : ir_const(f, 4, 0);
    CALL_INTRINSIC(f, intrinsic, 0, x86_address(x), high, low);
    return ir_binary_const(f, IR_AND, low, VECTOR_COMPONENT);
}

static void save_state(X86 *x, const IrIntrinsic *intrinsic, bool masked) {
    IrFunc *f = x->f;
    IrRef asked = transfer_state(x, intrinsic, masked);
    IrRef wanted = ir_binary_const(f, IR_NE, asked, 0);
    for (unsigned i = 0; i < 2 * x86_vector_count(x); i++) {
        IrRef place = state_at(x, STATE_VECTORS + 8 * i);
        IrRef half = x->lifter->registers[X86_XMM0 + i];
        ir_store(f, place, ir_select(f, wanted, half, ir_load(f, 8, place)));
    }
    if (masked) {
        IrRef header = state_at(x, STATE_HEADER);
        ir_store(f, header, ir_binary(f, IR_OR, ir_load(f, 4, header), asked));
    }
}

static void restore_state(X86 *x, const IrIntrinsic *intrinsic, bool masked) {
    IrFunc *f = x->f;
    IrRef wanted = ir_binary_const(f, IR_NE, transfer_state(x, intrinsic, masked), 0);
    IrRef present = masked
                        ? ir_has_bits(f, ir_load(f, 4, state_at(x, STATE_HEADER)), VECTOR_COMPONENT)
                        : wanted;
    for (unsigned i = 0; i < 2 * x86_vector_count(x); i++) {
        IrRef saved = ir_load(f, 8, state_at(x, STATE_VECTORS + 8 * i));
        saved = ir_select(f, present, saved, ir_const(f, 8, 0));
        lifter_set(x->lifter, X86_XMM0 + i,
                   ir_select(f, wanted, saved, x->lifter->registers[X86_XMM0 + i]));
    }
}

bool x86_lift_system(X86 *x) {
    IrFunc *f = x->f;
    switch (x->decoded.form.mnemonic) {
    case M(PAUSE):
    case M(PREFETCH):
    case M(PREFETCHNTA):
    case M(PREFETCHT0):
    case M(PREFETCHT1):
    case M(PREFETCHT2):
    case M(PREFETCHW):
    case M(PREFETCHWT1):
    case M(CLDEMOTE):
    // With no shadow stack, and outside a transaction, these do nothing or are not reached.
    case M(RDSSPD):
    case M(RDSSPQ):
    case M(INCSSPD):
    case M(INCSSPQ):
    case M(XABORT):
    case M(XEND): break;
    case M(XTEST):
        x86_set_flags(x, x86_with(f, x86_clear_flags(f), IR_IF_ZERO, ir_const(f, 1, 1)));
        break;
    case M(LFENCE):
    case M(SFENCE):
    case M(MFENCE): ir_make_raw(f, (IrNode){.op = IR_FENCE}); break;

    case M(SYSCALL):
        if (x86_word(x) != 8)
            return false;
        system_call(x);
        break;
    case M(INT): old_system_call(x); break;
    case M(CPUID): identify(x); break;
    case M(RDTSCP): x86_set_register(x, X86_RCX, call_bare(x, &processor_number, 4)); // fallthrough
    case M(RDTSC): set_edx_eax(x, call_bare(x, &rdtsc, 8)); break;
    case M(XGETBV): read_numbered(x, &xgetbv); break;
    case M(RDPMC): read_numbered(x, &rdpmc); break;
    case M(RDPKRU): read_numbered(x, &rdpkru); break;
    case M(RDMSR): read_numbered(x, &rdmsr); break;
    case M(RDRAND): read_random(x, rdrand); break;
    case M(RDSEED): read_random(x, rdseed); break;
    case M(RDFSBASE): give(x, ir_leaf(f, IR_THREAD, 0)); break;
    case M(RDGSBASE): give(x, x86_gs_base(x)); break;
    case M(STMXCSR): x86_set(x, 0, call_bare(x, &stmxcsr, 4)); break;
    case M(LDMXCSR): CALL_INTRINSIC(f, &ldmxcsr, 0, x86_get(x, 0)); break;

    case M(IN): use_port(x, false); break;
    case M(OUT): use_port(x, true); break;
    case M(MOV): return move_system_register(x);
    case M(FXSAVE):
    case M(FXSAVE64): save_state(x, &fxsave, false); break;
    case M(XSAVE):
    case M(XSAVE64):
    case M(XSAVEOPT):
    case M(XSAVEOPT64): save_state(x, &xsave, true); break;
    case M(XSAVEC):
    case M(XSAVEC64): save_state(x, &xsavec, true); break;
    case M(FXRSTOR):
    case M(FXRSTOR64): restore_state(x, &fxrstor, false); break;
    case M(XRSTOR):
    case M(XRSTOR64): restore_state(x, &xrstor, true); break;
    default: return lift_simple(x);
    }
    return true;
}
