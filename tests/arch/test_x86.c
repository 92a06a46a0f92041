// Runs every form of instruction on this processor and by its lifting, and compares the two.
// An argument sets the number of instructions for each form, for a longer search.
#include <fenv.h>
#include <inttypes.h>
#include <signal.h>

#include "samples.h"
#include "shell.h"

#define EXT(name) ZYDIS_ISA_EXT_##name
#define REPEATS (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)

enum { STATES_PER_SAMPLE = 3, ALL_FLAGS = 31 };
static unsigned samples_per_form = 6;

typedef struct {
    Processor processor;
    Arena arena;
    Sample sample;
    Instruction instruction;
    State before, real, lifted;
    Lifting lifting;
    unsigned runs;
} Trial;

// All but the operating system's instructions, rare extensions, and oddities that no compiler uses.
static bool must_lift(const Sample *sample) {
    const ZydisDecodedInstruction *info = &sample->info;
    if (info->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED ||
        sample_uses(sample, ZYDIS_REGCLASS_SEGMENT) ||
        info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return false;
    bool plain = !(info->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT | ZYDIS_ATTRIB_HAS_ADDRESSSIZE));
    switch (info->mnemonic) {
    case M(XLAT):
    case M(MASKMOVQ):
    case M(VMASKMOVDQU):
    case M(MASKMOVDQU): return plain;
    case M(LODSB)... M(LODSW): return plain && !(info->attributes & REPEATS);
    case M(ENTER): return info->operand_width != 16;
    case M(PUSHA):
    case M(POPA):
    case M(SALC):
    case M(INTO):
    case M(BOUND):
    case M(ARPL):
    case M(PUSHF):
    case M(POPF):
    case M(FNSAVE):
    case M(FRSTOR): return false;
    default: break;
    }
    switch (info->meta.category) {
    case ZYDIS_CATEGORY_AVX2GATHER:
    case ZYDIS_CATEGORY_STRINGOP: return plain;
    case ZYDIS_CATEGORY_RET: return info->mnemonic == M(RET) && info->operand_width != 16;
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_UNCOND_BR:
        if (info->operand_width == 16 || info->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS)
            return false;
        break;
    case ZYDIS_CATEGORY_DECIMAL:
    case ZYDIS_CATEGORY_SYSTEM:
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_SYSRET:
    case ZYDIS_CATEGORY_IOSTRINGOP: return false;
    default: break;
    }
    static const ZydisISAExt extensions[] = {
        EXT(BASE),  EXT(LONGMODE), EXT(X87),  EXT(MMX),       EXT(SSE),        EXT(SSE2),
        EXT(SSE3),  EXT(SSSE3),    EXT(SSE4), EXT(BMI1),      EXT(BMI2),       EXT(LZCNT),
        EXT(MOVBE), EXT(AES),      EXT(SHA),  EXT(PCLMULQDQ), EXT(ADOX_ADCX),  EXT(RDRAND),
        EXT(XSAVE), EXT(XSAVEC),   EXT(AVX),  EXT(AVX2),      EXT(AVX2GATHER), EXT(FMA),
        EXT(F16C),  EXT(AVXAES),   EXT(VAES), EXT(VPCLMULQDQ)};
    for (unsigned i = 0; i < G_N_ELEMENTS(extensions); i++)
        if (info->meta.isa_ext == extensions[i])
            return true;
    return false;
}

// Instructions that a user may not run, or that would change the test's own process, or whose
// result depends on more than a State holds. Their liftings and intrinsics must be well formed.
static bool is_only_compiled(const Sample *sample) {
    const ZydisDecodedInstruction *info = &sample->info;
    if (sample->word == 4 &&
        (info->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT | ZYDIS_ATTRIB_HAS_ADDRESSSIZE) ||
         sample_uses(sample, ZYDIS_REGCLASS_SEGMENT)))
        return true;
    if (info->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED || info->meta.category == ZYDIS_CATEGORY_IO)
        return true;
    switch (info->mnemonic) {
    case M(CLI):
    case M(STI):
    case M(INT):
    case M(SGDT):
    case M(SIDT):
    case M(SLDT):
    case M(SMSW):
    case M(STR):
    case M(WRFSBASE):
    case M(WRGSBASE):
    case M(WRPKRU):
    case M(RSTORSSP):
    case M(SAVEPREVSSP):
    case M(RDPMC):
    case M(FLDENV):
    case M(FNSTENV):
    case M(LGDT):
    case M(XBEGIN):
    case M(XEND): return true;
    default: return false;
    }
}

// Registers that hold what the manuals leave undefined, or what differs between two runs.
static RegisterSet loose_registers(const Trial *t) {
    const Sample *sample = &t->sample;
    if (sample_moves_state(sample))
        return REGISTER_RANGE(X86_ST0, 8);
    switch (sample->info.mnemonic) {
    case M(SYSCALL): return register_bit(X86_RCX) | register_bit(X86_R11);
    case M(RDTSC):
    case M(RDTSCP):
    case M(RDPID):
    case M(RDRAND):
    case M(RDSEED): return t->instruction.writes;
    case M(BSWAP): return sample->info.operand_width == 16 ? t->instruction.writes : 0;
    default: return 0;
    }
}

static unsigned defined_flags(const Trial *t) {
    static const ZydisAccessedFlagsMask masks[] = {
        ZYDIS_CPUFLAG_ZF, ZYDIS_CPUFLAG_CF, ZYDIS_CPUFLAG_SF, ZYDIS_CPUFLAG_OF, ZYDIS_CPUFLAG_PF};
    const ZydisDecodedInstruction *info = &t->sample.info;
    int count = sample_count(&t->sample, &t->before);
    if (count >= 0) {
        bool past_all = count >= t->sample.operands[0].size &&
                        (info->mnemonic == M(SHL) || info->mnemonic == M(SHR));
        return ALL_FLAGS & ~((count > 1) << IR_IF_OVERFLOW | past_all << IR_IF_CARRY);
    }
    unsigned defined = 0;
    for (unsigned i = 0; i < G_N_ELEMENTS(masks); i++)
        defined |= !(info->cpu_flags->undefined & masks[i]) << i;
    return loose_registers(t) & register_bit(X86_FLAGS) ? 0 : defined;
}

// Programs read C1 only after the instructions that give it a meaning other than rounding.
static unsigned defined_status(const Trial *t) {
    const ZydisDecodedInstruction *info = &t->sample.info;
    ZydisMnemonic m = info->mnemonic;
    unsigned set = info->fpu_flags->modified & ~info->fpu_flags->undefined;
    bool has_c1 = m == M(FXAM) || m == M(FPREM) || m == M(FPREM1);
    if ((m == M(FPREM) || m == M(FPREM1)) && is_nan(t->real.registers[X86_ST0], 10))
        return 0x400; // there is no quotient
    return (set & ZYDIS_FPUFLAG_C0 ? 0x100 : 0) | (has_c1 ? 0x200 : 0) |
           (set & ZYDIS_FPUFLAG_C2 ? 0x400 : 0) | (set & ZYDIS_FPUFLAG_C3 ? 0x4000 : 0);
}

// Equal, but for the bits of NaNs that arithmetic made.
static bool alike(const Trial *t, const void *real, const void *lifted, unsigned total) {
    bool same = memcmp(real, lifted, total) == 0;
    for (unsigned size = 4; size <= 10 && !same; size += 2) {
        same = t->lifting.nan_sizes >> size & 1;
        for (unsigned at = 0; same && at < total; at += size == 10 ? 16 : size) {
            Uint128 a = 0, b = 0;
            memcpy(&a, (const char *)real + at, size == 10 ? 16 : size);
            memcpy(&b, (const char *)lifted + at, size == 10 ? 16 : size);
            same = a == b || (is_nan(a, size) && is_nan(b, size));
        }
    }
    return same;
}

static const char *register_fault(Trial *t, unsigned reg) {
    Uint128 real = t->real.registers[reg], lifted = t->lifted.registers[reg];
    RegisterSet bit = register_bit(reg);
    if (reg == X86_STATUS) {
        real &= defined_status(t);
        lifted &= defined_status(t);
    }
    if (t->real.unknown & bit || reg == X86_FLAGS)
        return NULL;
    if (t->lifted.unknown & bit || !alike(t, &real, &lifted, sizeof real))
        return arena_printf(
            &t->arena, "%s was %x%016" PRIx64 ", and is %x%016" PRIx64 ", not %x%016" PRIx64,
            t->processor.arch->register_names[reg], (unsigned)(t->before.registers[reg] >> 64),
            (uint64_t)t->before.registers[reg], (unsigned)(real >> 64), (uint64_t)real,
            (unsigned)(lifted >> 64), (uint64_t)lifted);
    bool renamed = reg >= X86_ST0 && reg <= X86_STATUS;
    bool changed = real != t->before.registers[reg];
    return changed && !renamed && !(t->lifting.lifter.written & bit) ? "a write is not noted"
                                                                     : NULL;
}

static const char *flags_fault(Trial *t) {
    enum { Z = 1 << IR_IF_ZERO, C = 1 << IR_IF_CARRY, S = 1 << IR_IF_SIGN };
    enum { O = 1 << IR_IF_OVERFLOW, P = 1 << IR_IF_PARITY };
    static const uint8_t inputs[CONDITION_COUNT] = {Z, C, S, O, P, C | Z, S | O, S | O | Z};
    unsigned flags = t->real.registers[X86_FLAGS], defined = defined_flags(t);
    bool less = !(flags & S) != !(flags & O);
    unsigned holding = flags | ((flags & (C | Z)) != 0) << IR_IF_BELOW_OR_EQUAL |
                       less << IR_IF_LESS | (less || flags & Z) << IR_IF_LESS_OR_EQUAL;
    for (unsigned i = 0; i < CONDITION_COUNT; i++)
        if (!(inputs[i] & ~defined) &&
            ((holding ^ t->lifting.holding) | t->lifting.undefined) >> i & 1)
            return arena_printf(&t->arena, "condition %u should be %u", i, holding >> i & 1);
    return (flags ^ t->lifted.registers[X86_FLAGS]) & defined ? "the flags differ" : NULL;
}

static const char *difference(Trial *t) {
    RegisterSet loose = loose_registers(t);
    for (unsigned reg = 0; reg < X86_REGISTER_COUNT; reg++) {
        const char *fault = loose & register_bit(reg) ? NULL : register_fault(t, reg);
        if (fault)
            return fault;
    }
    bool vectors = sample_moves_state(&t->sample);
    unsigned start = vectors ? STATE_VECTORS : 0;
    if (!alike(t, t->real.memory + start, t->lifted.memory + start,
               vectors ? 32 * t->sample.word : MEMORY_SIZE))
        return "memory differs";
    if (t->real.taken != t->lifted.taken)
        return "the branch goes the other way";
    if (t->lifting.lifter.written & ~t->instruction.writes)
        return "decoding misses a written register";
    return flags_fault(t);
}

static bool is_undefined(const Trial *t) {
    ZydisMnemonic m = t->sample.info.mnemonic;
    return (m == M(SHLD) || m == M(SHRD)) &&
           sample_count(&t->sample, &t->before) >= t->sample.operands[0].size;
}

static const char LACKING[] = "this processor lacks it";

// Constants take other ways through the lifter and the folding rules, so some runs have them.
static const char *run_once(Trial *t) {
    sample_state(&t->sample, &t->processor, &t->before);
    RegisterSet known = random_below(2) ? 0 : (RegisterSet)random_bits() << 64 | random_bits();
    if (t->sample.info.mnemonic == M(FNSTSW)) // as after a comparison
        known |= register_bit(X86_STATUS);
    arena_reset(&t->arena);
    if (!lifting_make(&t->lifting, &t->arena, &t->processor, &t->before, known))
        return must_lift(&t->sample) ? "it does not lift" : NULL;
    if (is_only_compiled(&t->sample) || t->instruction.flow > FLOW_BRANCH ||
        t->instruction.flow == FLOW_JUMP || is_undefined(t))
        return ir_verify(t->lifting.f);
    t->real = t->lifted = t->before;
    bool mmx = sample_uses(&t->sample, ZYDIS_REGCLASS_MMX);
    switch (processor_run(&t->processor, &t->real, mmx)) {
    case 0: break;
    case SIGILL: return LACKING;
    case SIGFPE: return NULL; // a division that C leaves undefined
    default: return "the processor faults";
    }
    if (t->sample.info.mnemonic == M(STMXCSR) || t->sample.info.mnemonic == M(VSTMXCSR))
        fesetenv(FE_DFL_ENV);
    const char *fault = lifting_run(&t->lifting, &t->processor, &t->lifted, t->runs++);
    return fault ? fault : difference(t);
}

static void load_sample(Trial *t, const Form *form) {
    do
        form_sample(form, &t->sample);
    while (!sample_confine(&t->sample, &t->processor));
    processor_load(&t->processor, t->sample.bytes, t->sample.info.length);
    assert_true(t->processor.arch->decode(&t->processor.image, (uintptr_t)t->processor.code,
                                          &t->instruction));
    assert_int_equal(t->instruction.length, t->sample.info.length);
}

static void report(Trial *t, const char *fault) {
    g_autoptr(GString) text = g_string_new("");
    for (unsigned i = 0; i < t->sample.info.length; i++)
        g_string_append_printf(text, "%02x", t->sample.bytes[i]);
    g_string_append_c(text, ' ');
    t->processor.arch->format(&t->processor.image, (uintptr_t)t->processor.code, text);
    print_error("%s: %s\n", text->str, fault);
}

static const char *check_form(Trial *t, const Form *form) {
    for (unsigned i = 0; i < samples_per_form; i++) {
        load_sample(t, form);
        for (unsigned j = 0; j < STATES_PER_SAMPLE; j++) {
            const char *fault = run_once(t);
            if (fault)
                return fault;
        }
    }
    return NULL;
}

// An immediate or a prefix may choose the intrinsic, so a form that has one is sampled further.
static void collect_intrinsics(Trial *t, const Form *form) {
    for (unsigned left = 2, i = 0; i < left; i++) {
        load_sample(t, form);
        arena_reset(&t->arena);
        if (!lifting_make(&t->lifting, &t->arena, &t->processor, &t->before, 0) ||
            intrinsics_collect(t->lifting.f))
            left = 64;
    }
}

static void liftings_match_the_processor(unsigned word) {
    static Trial t;
    if (!processor_open(&t.processor, word))
        skip();
    t.runs = 0;
    g_autoptr(GArray) forms = forms_list(word);
    for (unsigned i = 0; i < forms->len; i++)
        collect_intrinsics(&t, &g_array_index(forms, Form, i));
    intrinsics_compile(t.processor.arch);
    unsigned faults = 0;
    for (unsigned i = 0; i < forms->len; i++) {
        const Form *form = &g_array_index(forms, Form, i);
        random_seed(form->key);
        const char *fault = check_form(&t, form);
        if (fault)
            report(&t, fault == LACKING ? "skipped, as this processor lacks it" : fault);
        faults += fault && fault != LACKING;
    }
    print_message("%u forms, %u runs\n", forms->len, t.runs);
    assert_int_equal(faults, 0);
    assert_true(t.runs > 2000 * samples_per_form);
}

static void in_64_bit_code(G_GNUC_UNUSED void **state) {
    liftings_match_the_processor(8);
}

static void in_32_bit_code(G_GNUC_UNUSED void **state) {
    liftings_match_the_processor(4);
}

int main(int argc, char **argv) {
    if (argc > 1)
        samples_per_form = g_ascii_strtoull(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_64_bit_code),
                                       cmocka_unit_test(in_32_bit_code)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
