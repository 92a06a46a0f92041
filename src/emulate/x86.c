// x86-64 under the System V convention, and the faults of Unicorn's model of it.
#include "emulate/machine.h"

#include <Zydis/Zydis.h>
#include <math.h>

#define GENERAL(upper, lower)                                                                      \
    { UC_X86_REG_##upper, #lower }
#define VECTOR(number)                                                                             \
    { UC_X86_REG_XMM##number, "xmm" #number }
#define LIST(registers)                                                                            \
    { G_N_ELEMENTS(registers), registers }

// clang-format off
static const Register int_arguments[] = {
    GENERAL(RDI, rdi), GENERAL(RSI, rsi), GENERAL(RDX, rdx), GENERAL(RCX, rcx), GENERAL(R8, r8),
    GENERAL(R9, r9),
};
static const Register float_arguments[] = {
    VECTOR(0), VECTOR(1), VECTOR(2), VECTOR(3), VECTOR(4), VECTOR(5), VECTOR(6), VECTOR(7),
};
static const Register int_results[] = {GENERAL(RAX, rax), GENERAL(RDX, rdx)};
static const Register float_results[] = {VECTOR(0), VECTOR(1)};
static const Register scratch[] = {
    GENERAL(RAX, rax), GENERAL(RCX, rcx), GENERAL(RDX, rdx), GENERAL(RSI, rsi), GENERAL(RDI, rdi),
    GENERAL(R8, r8), GENERAL(R9, r9), GENERAL(R10, r10), GENERAL(R11, r11),
    VECTOR(0), VECTOR(1), VECTOR(2), VECTOR(3), VECTOR(4), VECTOR(5), VECTOR(6), VECTOR(7),
    VECTOR(8), VECTOR(9), VECTOR(10), VECTOR(11), VECTOR(12), VECTOR(13), VECTOR(14), VECTOR(15),
};
static const Register preserved[] = {
    GENERAL(RBX, rbx), GENERAL(RBP, rbp), GENERAL(R12, r12), GENERAL(R13, r13), GENERAL(R14, r14),
    GENERAL(R15, r15),
};
// In the order of their encodings.
static const int generals[] = {
    UC_X86_REG_RAX, UC_X86_REG_RCX, UC_X86_REG_RDX, UC_X86_REG_RBX, UC_X86_REG_RSP, UC_X86_REG_RBP,
    UC_X86_REG_RSI, UC_X86_REG_RDI, UC_X86_REG_R8, UC_X86_REG_R9, UC_X86_REG_R10, UC_X86_REG_R11,
    UC_X86_REG_R12, UC_X86_REG_R13, UC_X86_REG_R14, UC_X86_REG_R15,
};
// clang-format on

enum { CARRY = 1, ZERO = 0x40, SIGN = 0x80, ARITHMETIC_FLAGS = 0x8d5, TOP_SHIFT = 11 };

typedef struct {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;

static void prepare(uc_engine *uc, uint64_t thread_pointer) {
    uint64_t control = 0x37f, tags = 0xffff, vector_control = 0x1f80;
    uc_reg_write(uc, UC_X86_REG_FPCW, &control);
    uc_reg_write(uc, UC_X86_REG_FPTAG, &tags);
    uc_reg_write(uc, UC_X86_REG_MXCSR, &vector_control);
    uc_reg_write(uc, UC_X86_REG_FS_BASE, &thread_pointer);
}

static void call(Machine *m, uint64_t link) {
    machine_store(m, machine_get(m, UC_X86_REG_RSP), 8, link);
}

static void pass_floats(Machine *m) {
    machine_set(m, UC_X86_REG_RAX, (repeated(m->side->environment.poison) & ~0xff) | 8);
}

static uint64_t link_of(Machine *m) {
    return machine_peek(m, m->side, machine_get(m, UC_X86_REG_RSP), 8);
}

static void get_extended(uc_engine *uc, uint8_t *bytes) {
    uc_reg_read(uc, UC_X86_REG_ST0, bytes);
}

// The x87 stack is empty at a call, so the result is its only value.
static void set_extended(uc_engine *uc, const uint8_t *bytes) {
    uint64_t status = 7 << TOP_SHIFT, tags = 0x3fff;
    uc_reg_write(uc, UC_X86_REG_FPSW, &status);
    uc_reg_write(uc, UC_X86_REG_FPTAG, &tags);
    uc_reg_write(uc, UC_X86_REG_ST0, bytes);
}

enum { BIAS = 16383, SPECIAL = 0x7fff };

static void widen(double value, uint8_t *bytes) {
    int exponent = 0;
    uint64_t digits = isfinite(value) ? (uint64_t)ldexp(frexp(fabs(value), &exponent), 64)
                                      : (isnan(value) ? UINT64_C(3) : UINT64_C(2)) << 62;
    uint16_t head = !isfinite(value) ? SPECIAL : digits ? exponent - 1 + BIAS : 0;
    head |= signbit(value) ? 0x8000 : 0;
    memcpy(bytes, &digits, sizeof digits);
    memcpy(bytes + sizeof digits, &head, sizeof head);
}

static double narrow(const uint8_t *bytes) {
    uint64_t digits;
    uint16_t head;
    memcpy(&digits, bytes, sizeof digits);
    memcpy(&head, bytes + sizeof digits, sizeof head);
    double value = ldexp((double)digits, (head & SPECIAL) - BIAS - 63);
    if ((head & SPECIAL) == SPECIAL)
        value = digits << 1 ? NAN : INFINITY;
    return head >> 15 ? -value : value;
}

static Arguments open_list(Machine *m, uint64_t address) {
    enum { INTS = G_N_ELEMENTS(int_arguments), FLOATS = G_N_ELEMENTS(float_arguments) };
    Arguments list = {.ints = machine_load(m, address, 4) / 8,
                      .floats = (machine_load(m, address + 4, 4) - 8 * INTS) / 16,
                      .frame.stack = machine_load(m, address + 8, 8)};
    uint64_t saved = machine_load(m, address + 16, 8);
    for (unsigned i = list.ints; i < INTS; i++)
        list.frame.ints[i] = machine_load(m, saved + 8 * i, 8);
    for (unsigned i = list.floats; i < FLOATS; i++)
        list.frame.floats[i] = machine_load(m, saved + 8 * INTS + 16 * i, 8);
    return list;
}

static bool decode(const uint8_t *code, size_t size, ZydisDecodedInstruction *head,
                   ZydisDecodedOperand *operands) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(operands ? ZydisDecoderDecodeFull(&decoder, code, size, head, operands)
                                 : ZydisDecoderDecodeInstruction(&decoder, NULL, code, size, head));
}

// Unicorn 2.0 runs VEX vector code as if it were SSE, gets pdep, pext, bzhi and blsi wrong, and
// refuses popcnt, movbe and pclmul. Other instructions ask about the machine that runs them.
static bool is_trusted(const ZydisDecodedInstruction *head) {
    switch (head->mnemonic) {
    case ZYDIS_MNEMONIC_POPCNT:
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_RDTSC: return false;
    case ZYDIS_MNEMONIC_ENDBR64: return true;
    default: break;
    }
    if (head->meta.category == ZYDIS_CATEGORY_SYSCALL || head->meta.category == ZYDIS_CATEGORY_IO ||
        head->meta.category == ZYDIS_CATEGORY_SYSTEM)
        return false;
    switch (head->meta.isa_ext) {
    case ZYDIS_ISA_EXT_BASE:
    case ZYDIS_ISA_EXT_LONGMODE:
    case ZYDIS_ISA_EXT_PAUSE:
    case ZYDIS_ISA_EXT_X87:
    case ZYDIS_ISA_EXT_MMX:
    case ZYDIS_ISA_EXT_SSE:
    case ZYDIS_ISA_EXT_SSE2:
    case ZYDIS_ISA_EXT_SSE3:
    case ZYDIS_ISA_EXT_SSSE3:
    case ZYDIS_ISA_EXT_SSE4:
    case ZYDIS_ISA_EXT_AES:
    case ZYDIS_ISA_EXT_ADOX_ADCX: return true;
    default: return false;
    }
}

static size_t screen(const uint8_t *code, size_t size, size_t available) {
    ZydisDecodedInstruction head;
    for (size_t offset = 0; offset < size; offset += head.length)
        if (!decode(code + offset, available - offset, &head, NULL) || !is_trusted(&head))
            return offset;
    return size;
}

static int general(ZydisRegister reg) {
    return generals[ZydisRegisterGetId(
        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg))];
}

// The side's `pc` is past the instruction.
static uint64_t address_of(const Machine *m, const ZydisDecodedOperand *operand) {
    uint64_t address = operand->mem.disp.value;
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        address += m->side->pc;
    else if (operand->mem.base != ZYDIS_REGISTER_NONE)
        address += machine_get(m, general(operand->mem.base));
    if (operand->mem.index != ZYDIS_REGISTER_NONE)
        address += machine_get(m, general(operand->mem.index)) * operand->mem.scale;
    return address + (operand->mem.segment == ZYDIS_REGISTER_FS ? m->plan->thread_pointer : 0);
}

static uint64_t get(Machine *m, const ZydisDecodedOperand *operand) {
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return operand->imm.value.u;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return machine_load(m, address_of(m, operand), operand->size / 8);
    return machine_get(m, general(operand->reg.value)) & bits_mask(operand->size / 8);
}

static void set(Machine *m, const ZydisDecodedOperand *operand, uint64_t value) {
    unsigned size = operand->size / 8;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        machine_store(m, address_of(m, operand), size, value);
        return;
    }
    int id = general(operand->reg.value);
    uint64_t kept = size < 4 ? machine_get(m, id) & ~bits_mask(size) : 0;
    machine_set(m, id, kept | (value & bits_mask(size)));
}

static uint64_t move_bits(uint64_t value, uint64_t mask, bool deposit) {
    uint64_t result = 0;
    for (uint64_t packed = 1; mask; mask &= mask - 1, packed <<= 1) {
        uint64_t spread = mask & -mask;
        if (value & (deposit ? packed : spread))
            result |= deposit ? spread : packed;
    }
    return result;
}

static uint64_t low_bits(uint64_t value, unsigned count) {
    return count >= 64 ? value : value & ((UINT64_C(1) << count) - 1);
}

// Sets the result of a scalar instruction with sources `a` and `b`, and its carry.
static bool compute(Machine *m, const Decoded *decoded, uint64_t a, uint64_t b, uint64_t *result,
                    bool *carry) {
    unsigned bits = decoded->head.operand_width, count = b % bits;
    switch (decoded->head.mnemonic) {
    case ZYDIS_MNEMONIC_POPCNT: *result = __builtin_popcountll(a); break;
    case ZYDIS_MNEMONIC_TZCNT: *carry = !a, *result = a ? __builtin_ctzll(a) : (int)bits; break;
    case ZYDIS_MNEMONIC_LZCNT: *carry = !a, *result = bits - (a ? g_bit_storage(a) : 0); break;
    case ZYDIS_MNEMONIC_MOVBE: *result = __builtin_bswap64(a) >> (64 - bits); break;
    case ZYDIS_MNEMONIC_ANDN: *result = ~a & b; break;
    case ZYDIS_MNEMONIC_BLSI: *carry = a, *result = a & -a; break;
    case ZYDIS_MNEMONIC_BLSR: *carry = !a, *result = a & (a - 1); break;
    case ZYDIS_MNEMONIC_BLSMSK: *carry = !a, *result = a ^ (a - 1); break;
    case ZYDIS_MNEMONIC_BZHI: *carry = (b & 0xff) >= bits, *result = low_bits(a, b & 0xff); break;
    case ZYDIS_MNEMONIC_BEXTR:
        *result = (b & 0xff) < bits ? low_bits(a >> (b & 0xff), b >> 8 & 0xff) : 0;
        break;
    case ZYDIS_MNEMONIC_PDEP: *result = move_bits(a, b, true); break;
    case ZYDIS_MNEMONIC_PEXT: *result = move_bits(a, b, false); break;
    case ZYDIS_MNEMONIC_SHLX: *result = a << count; break;
    case ZYDIS_MNEMONIC_SHRX: *result = a >> count; break;
    case ZYDIS_MNEMONIC_SARX: *result = bits_signed(a, bits / 8) >> count; break;
    case ZYDIS_MNEMONIC_RORX: *result = a >> count | a << (bits - count) % bits; break;
    case ZYDIS_MNEMONIC_MULX: {
        Uint128 product = (Uint128)b * (machine_get(m, UC_X86_REG_RDX) & bits_mask(bits / 8));
        set(m, &decoded->operands[1], product);
        *result = product >> bits;
        break;
    }
    default: return false;
    }
    return true;
}

static bool step_scalar(Machine *m, const Decoded *decoded) {
    const ZydisDecodedInstruction *head = &decoded->head;
    const ZydisDecodedOperand *operands = decoded->operands;
    ZydisISAExt group = head->meta.isa_ext;
    if (group != ZYDIS_ISA_EXT_BMI1 && group != ZYDIS_ISA_EXT_BMI2 &&
        group != ZYDIS_ISA_EXT_LZCNT && group != ZYDIS_ISA_EXT_MOVBE &&
        head->mnemonic != ZYDIS_MNEMONIC_POPCNT)
        return false;
    uint64_t a = get(m, &operands[1]), result = 0;
    uint64_t b = head->operand_count_visible > 2 ? get(m, &operands[2]) : 0;
    bool carry = false;
    if (!compute(m, decoded, a, b, &result, &carry))
        return false;
    set(m, &operands[0], result);
    if (head->cpu_flags && head->cpu_flags->modified) {
        int64_t value = bits_signed(result, head->operand_width / 8);
        uint64_t flags = machine_get(m, UC_X86_REG_EFLAGS) & ~ARITHMETIC_FLAGS;
        machine_set(m, UC_X86_REG_EFLAGS,
                    flags | (carry ? CARRY : 0) | (value ? 0 : ZERO) | (value < 0 ? SIGN : 0));
    }
    return true;
}

static void step(Machine *m, const uint8_t *code, size_t available) {
    Decoded decoded;
    if (!decode(code, available, &decoded.head, decoded.operands) ||
        decoded.head.mnemonic == ZYDIS_MNEMONIC_HLT) {
        machine_stop(m, STOP_FAULT, "traps");
        return;
    }
    m->side->pc += decoded.head.length;
    if (!step_scalar(m, &decoded))
        machine_stop(m, STOP_UNSUPPORTED, ZydisMnemonicGetString(decoded.head.mnemonic));
}

static uint8_t *passed_entry(Passed *passed, ZydisRegister reg) {
    ZydisRegisterClass class = ZydisRegisterGetClass(reg);
    if (class == ZYDIS_REGCLASS_XMM)
        return reg <= ZYDIS_REGISTER_XMM7 ? &passed->floats[ZydisRegisterGetId(reg)] : NULL;
    if (class < ZYDIS_REGCLASS_GPR8 || class > ZYDIS_REGCLASS_GPR64)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(int_arguments); i++)
        if (int_arguments[i].id == general(reg))
            return &passed->ints[i];
    return NULL;
}

static void unpass(Passed *passed, ZydisRegister reg) {
    uint8_t *entry = passed_entry(passed, reg);
    if (entry)
        *entry = 0;
}

// The bytes of its first operand that an instruction sets for their own sake, or 0. Compilers also
// pop a register only to move the stack, and compute in one only for the flags.
static unsigned set_size(const Decoded *decoded) {
    const ZydisDecodedOperand *first = &decoded->operands[0];
    ZydisMnemonic mnemonic = decoded->head.mnemonic;
    if (!decoded->head.operand_count_visible || first->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        !(first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) || mnemonic == ZYDIS_MNEMONIC_POP ||
        mnemonic == ZYDIS_MNEMONIC_XCHG)
        return 0;
    if (ZydisRegisterGetClass(first->reg.value) == ZYDIS_REGCLASS_XMM)
        return first->element_size == 64 ? 8 : 4;
    return first->size / 8;
}

// Unoptimised code stores arguments through the stack pointer or a copy of it.
static void pass_on_stack(Passed *passed, const Decoded *decoded, ZydisRegister *copy) {
    const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
    if (decoded->head.operand_count_visible != 2 ||
        !(to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    if (to->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        if (from->type == ZYDIS_OPERAND_TYPE_REGISTER && from->reg.value == ZYDIS_REGISTER_RSP)
            *copy = to->reg.value;
        else if (ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, to->reg.value) ==
                 *copy)
            *copy = ZYDIS_REGISTER_RSP;
    } else if ((to->mem.base == ZYDIS_REGISTER_RSP || to->mem.base == *copy) &&
               *copy != ZYDIS_REGISTER_RBP && (uint64_t)to->mem.disp.value / 8 < PASSED_WORDS) {
        passed->stack[to->mem.disp.value / 8] = MIN(to->size / 8, 8);
    }
}

static Passed passed(const uint8_t *code, size_t size) {
    Passed result = {0};
    Decoded decoded;
    uint8_t *flags_from = NULL;
    ZydisRegister copy = ZYDIS_REGISTER_RSP;
    for (size_t at = 0; at < size && decode(code + at, size - at, &decoded.head, decoded.operands);
         at += decoded.head.length) {
        for (unsigned i = 0; i < decoded.head.operand_count; i++) {
            const ZydisDecodedOperand *operand = &decoded.operands[i];
            if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
                unpass(&result, operand->reg.value);
            } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
                unpass(&result, operand->mem.base);
                unpass(&result, operand->mem.index);
            }
        }
        const ZydisDecodedOperand *target = &decoded.operands[0];
        result.is_computed =
            target->type == ZYDIS_OPERAND_TYPE_REGISTER ||
            (target->type == ZYDIS_OPERAND_TYPE_MEMORY && target->mem.base != ZYDIS_REGISTER_RIP);
        pass_on_stack(&result, &decoded, &copy);
        const ZydisAccessedFlags *flags = decoded.head.cpu_flags;
        if (flags && flags->tested && flags_from)
            *flags_from = 0;
        unsigned bytes = set_size(&decoded);
        uint8_t *entry = bytes ? passed_entry(&result, decoded.operands[0].reg.value) : NULL;
        if (entry)
            *entry = bytes;
        if (flags && flags->modified)
            flags_from = entry;
    }
    return result;
}

static bool names_local(const uint8_t *code, size_t size, int64_t offset) {
    Decoded decoded;
    for (size_t at = 0; at < size && decode(code + at, size - at, &decoded.head, decoded.operands);
         at += decoded.head.length) {
        for (unsigned i = 0; i < decoded.head.operand_count; i++) {
            const ZydisDecodedOperand *operand = &decoded.operands[i];
            if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !operand->mem.index &&
                operand->mem.base == ZYDIS_REGISTER_RBP &&
                (uint64_t)(offset - operand->mem.disp.value) < operand->size / 8U)
                return true;
        }
    }
    return false;
}

static Tested tested(const uint8_t *code, size_t size) {
    Tested result = {0};
    Decoded decoded;
    for (size_t at = 0; at < size && decode(code + at, size - at, &decoded.head, decoded.operands);
         at += decoded.head.length) {
        const ZydisDecodedOperand *a = &decoded.operands[0], *b = &decoded.operands[1];
        if (decoded.head.cpu_flags && decoded.head.cpu_flags->modified)
            result.size = 0;
        if (decoded.head.mnemonic != ZYDIS_MNEMONIC_TEST)
            continue;
        result = (Tested){.size = a->size / 8, .mask = bits_mask(a->size / 8)};
        if (b->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            result.mask &= b->imm.value.u;
        if (a->type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        result.id = general(a->reg.value);
        if (a->reg.value >= ZYDIS_REGISTER_AH && a->reg.value <= ZYDIS_REGISTER_BH)
            result.size = 2, result.mask <<= 8;
    }
    return result;
}

const Cpu cpu_x86_64 = {
    .name = "x86-64",
    .arch = UC_ARCH_X86,
    .mode = UC_MODE_64,
    .pc = UC_X86_REG_RIP,
    .stack_pointer = UC_X86_REG_RSP,
    .frame_pointer = UC_X86_REG_RBP,
    .int_arguments = LIST(int_arguments),
    .float_arguments = LIST(float_arguments),
    .int_results = LIST(int_results),
    .float_results = LIST(float_results),
    .scratch = LIST(scratch),
    .preserved = LIST(preserved),
    .return_address = 8,
    .red_zone = 128,
    .extended_size = 10,
    .extended_digits = 64,
    .halt = 0xf4,
    .guard = 0x28,
    .list_offsets = {{40, 8}, {160, 16}},
    .prepare = prepare,
    .call = call,
    .pass_floats = pass_floats,
    .link = link_of,
    .get_extended = get_extended,
    .set_extended = set_extended,
    .widen = widen,
    .narrow = narrow,
    .open_list = open_list,
    .screen = screen,
    .step = step,
    .passed = passed,
    .names_local = names_local,
    .tested = tested,
};
