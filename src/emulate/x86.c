// x86 in its 32-bit and 64-bit modes, and the faults of Unicorn's model of it.
#include "arch/x86/x86.h"
#include "emulate/machine.h"

#include <Zydis/Zydis.h>
#include <math.h>

enum { CARRY = 1, ZERO = 0x40, SIGN = 0x80, ARITHMETIC_FLAGS = 0x8d5, TOP_SHIFT = 11 };

typedef struct {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;

static int identify(unsigned reg) {
    // clang-format off
    static const int generals[2][16] = {
        {UC_X86_REG_EAX, UC_X86_REG_ECX, UC_X86_REG_EDX, UC_X86_REG_EBX, UC_X86_REG_ESP,
         UC_X86_REG_EBP, UC_X86_REG_ESI, UC_X86_REG_EDI},
        {UC_X86_REG_RAX, UC_X86_REG_RCX, UC_X86_REG_RDX, UC_X86_REG_RBX, UC_X86_REG_RSP,
         UC_X86_REG_RBP, UC_X86_REG_RSI, UC_X86_REG_RDI, UC_X86_REG_R8, UC_X86_REG_R9,
         UC_X86_REG_R10, UC_X86_REG_R11, UC_X86_REG_R12, UC_X86_REG_R13, UC_X86_REG_R14,
         UC_X86_REG_R15},
    };
    // clang-format on
    if (reg < X86_XMM0)
        return generals[layout.word == 8][reg];
    unsigned half = reg - X86_XMM0;
    return half < 4 * layout.word && half % 2 == 0 ? UC_X86_REG_XMM0 + (int)half / 2 : 0;
}

// In 32-bit mode a segment's base can only come from a table of descriptors.
static void load_segment(uc_engine *uc, int segment, uint64_t base) {
    enum { TABLE = 0x1000, SELECTOR = 8 };
    uint64_t descriptor = 0x00cf93000000ffff | (base & 0xffffff) << 16 | base >> 24 << 56;
    uc_mem_map(uc, TABLE, TABLE, UC_PROT_ALL);
    uc_mem_write(uc, TABLE + SELECTOR, &descriptor, sizeof descriptor);
    uc_reg_write(uc, UC_X86_REG_GDTR, &(uc_x86_mmr){.base = TABLE, .limit = 2 * SELECTOR});
    uc_reg_write(uc, segment, &(uint32_t){SELECTOR});
    uc_mem_unmap(uc, TABLE, TABLE);
}

static void prepare(uc_engine *uc, const Plan *plan) {
    uint64_t control = 0x37f, tags = 0xffff, vector_control = 0x1f80;
    bool is_windows = plan->model.is_windows;
    uc_reg_write(uc, UC_X86_REG_FPCW, &control);
    uc_reg_write(uc, UC_X86_REG_FPTAG, &tags);
    uc_reg_write(uc, UC_X86_REG_MXCSR, &vector_control);
    if (layout.word == 8) {
        uc_reg_write(uc, is_windows ? UC_X86_REG_GS_BASE : UC_X86_REG_FS_BASE,
                     &plan->thread_pointer);
    } else {
        load_segment(uc, UC_X86_REG_SS, 0); // or the stack would become one of 16 bits
        load_segment(uc, is_windows ? UC_X86_REG_FS : UC_X86_REG_GS, plan->thread_pointer);
    }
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

static void open_list(Machine *m, uint64_t address, Arguments *list) {
    enum { INTS = 6, FLOATS = 8 };
    unsigned ints = MIN(machine_load(m, address, 4) / 8, INTS);
    unsigned floats = MIN((machine_load(m, address + 4, 4) - 8 * INTS) / 16, FLOATS);
    list->frame.stack = machine_load(m, address + 8, 8);
    list->passer.ints = ints;
    list->passer.floats = (1U << floats) - 1;
    uint64_t saved = machine_load(m, address + 16, 8);
    for (unsigned i = ints; i < INTS; i++)
        list->frame.ints[i] = machine_load(m, saved + 8 * i, 8);
    for (unsigned i = floats; i < FLOATS; i++)
        list->frame.floats[2 * i] = machine_load(m, saved + 8 * INTS + 16 * i, 8);
}

static bool disassemble(const uint8_t *code, size_t size, Decoded *decoded) {
    ZydisDecoder decoder;
    if (layout.word == 8)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, code, size, &decoded->head, decoded->operands));
}

// Unicorn 2.0 runs VEX vector code as if it were SSE, gets pdep, pext, bzhi and blsi wrong, and
// refuses popcnt, movbe and pclmul. Other instructions ask about the machine that runs them.
static bool is_trusted(const ZydisDecodedInstruction *head) {
    switch (head->mnemonic) {
    case ZYDIS_MNEMONIC_POPCNT:
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_RDTSC: return false;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_ENDBR32:
    case ZYDIS_MNEMONIC_ENDBR64: return true;
    default: break;
    }
    if (head->mnemonic == ZYDIS_MNEMONIC_INT && head->raw.imm[0].value.u == 0x80)
        return false;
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

// Our number for a general or vector register, or ARCH_NO_REGISTER.
static unsigned number_of(ZydisRegister reg) {
    ZydisRegisterClass class = ZydisRegisterGetClass(reg);
    if (class == ZYDIS_REGCLASS_XMM)
        return X86_XMM(ZydisRegisterGetId(reg) % 16);
    if (class < ZYDIS_REGCLASS_GPR8 || class > ZYDIS_REGCLASS_GPR64)
        return ARCH_NO_REGISTER;
    return (uint8_t)ZydisRegisterGetId(
        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg));
}

// The side's `pc` is past the instruction.
static uint64_t address_of(const Machine *m, const ZydisDecodedOperand *operand) {
    uint64_t address = operand->mem.disp.value;
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        address += m->side->pc;
    else if (operand->mem.base != ZYDIS_REGISTER_NONE)
        address += machine_get(m, number_of(operand->mem.base));
    if (operand->mem.index != ZYDIS_REGISTER_NONE)
        address += machine_get(m, number_of(operand->mem.index)) * operand->mem.scale;
    if (operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS)
        address += m->plan->thread_pointer;
    return address & bits_mask(layout.word);
}

static uint64_t get(Machine *m, const ZydisDecodedOperand *operand) {
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return operand->imm.value.u;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return machine_load(m, address_of(m, operand), operand->size / 8);
    return machine_get(m, number_of(operand->reg.value)) & bits_mask(operand->size / 8);
}

static void set(Machine *m, const ZydisDecodedOperand *operand, uint64_t value) {
    unsigned size = operand->size / 8;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        machine_store(m, address_of(m, operand), size, value);
        return;
    }
    unsigned reg = number_of(operand->reg.value);
    uint64_t kept = size < 4 ? machine_get(m, reg) & ~bits_mask(size) : 0;
    machine_set(m, reg, kept | (value & bits_mask(size)));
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
        Uint128 product = (Uint128)b * (machine_get(m, X86_RDX) & bits_mask(bits / 8));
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
        uint64_t flags = 0;
        uc_reg_read(m->uc, UC_X86_REG_EFLAGS, &flags);
        flags = (flags & ~ARITHMETIC_FLAGS) | (carry ? CARRY : 0) | (value ? 0 : ZERO) |
                (value < 0 ? SIGN : 0);
        uc_reg_write(m->uc, UC_X86_REG_EFLAGS, &flags);
    }
    return true;
}

// What the processor says of itself is part of the input.
static void answer_query(Machine *m, uint64_t question, const uint8_t *registers, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        uint64_t key = space_address(SPACE_PROCESSOR, (question << 2 | i) * 4);
        machine_set(m, registers[i], supply_read(&m->supply, key, 4, ANY_SHAPE, key));
    }
}

static bool step(Machine *m, const uint8_t *code, size_t available) {
    Decoded decoded;
    static const uint8_t answers[] = {X86_RAX, X86_RDX, X86_RCX, X86_RBX};
    if (!disassemble(code, available, &decoded))
        return false;
    switch (decoded.head.mnemonic) {
    case ZYDIS_MNEMONIC_CPUID:
        answer_query(m, 2 + (uint64_t)(uint32_t)machine_get(m, X86_RAX), answers, 4);
        return true;
    case ZYDIS_MNEMONIC_PREFETCHW: return true;
    case ZYDIS_MNEMONIC_XGETBV: answer_query(m, 1, answers, 2); return true;
    case ZYDIS_MNEMONIC_RDTSC: answer_query(m, 0, answers, 2); return true;
    default: return step_scalar(m, &decoded);
    }
}

// The bytes of its first operand that an instruction sets for their own sake, or 0. Compilers also
// pop a register only to move the stack.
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

static void note_memory(const Decoded *decoded, const ZydisDecodedOperand *operand, Effects *e) {
    unsigned base = number_of(operand->mem.base);
    e->reads |= register_bit(base) | register_bit(number_of(operand->mem.index));
    if (base != ARCH_NO_REGISTER && !operand->mem.index &&
        operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
        effects_sum(e, base, operand->mem.disp.value,
                    decoded->head.mnemonic == ZYDIS_MNEMONIC_LEA ? 0 : operand->size / 8,
                    operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
}

static Tested tested_by(const ZydisDecodedOperand *a, const ZydisDecodedOperand *b) {
    Tested tested = {ARCH_NO_REGISTER, a->size / 8, false, bits_mask(a->size / 8)};
    if (b->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        tested.mask &= b->imm.value.u;
    if (a->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return tested;
    tested.reg = number_of(a->reg.value);
    if (a->reg.value >= ZYDIS_REGISTER_AH && a->reg.value <= ZYDIS_REGISTER_BH)
        tested.size = 2, tested.mask <<= 8;
    return tested;
}

static bool decode(const uint8_t *code, size_t available, uint64_t address, Effects *e) {
    Decoded decoded;
    if (!disassemble(code, available, &decoded))
        return false;
    const ZydisDecodedInstruction *head = &decoded.head;
    const ZydisDecodedOperand *a = &decoded.operands[0], *b = &decoded.operands[1];
    e->length = head->length;
    e->untrusted = is_trusted(head) ? NULL : ZydisMnemonicGetString(head->mnemonic);
    e->set_size = set_size(&decoded);
    e->sets_flags = head->cpu_flags && head->cpu_flags->modified;
    e->tests_flags = head->cpu_flags && head->cpu_flags->tested;
    for (const ZydisDecodedOperand *operand = a; operand < a + head->operand_count; operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            note_memory(&decoded, operand, e);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            bool is_set = operand == a && e->set_size;
            *(is_set ? &e->writes : &e->reads) |= register_bit(number_of(operand->reg.value));
        }
    }
    if (head->mnemonic == ZYDIS_MNEMONIC_CALL && a->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        e->callee = address + head->length + a->imm.value.u;
    else if (head->mnemonic == ZYDIS_MNEMONIC_CALL || head->mnemonic == ZYDIS_MNEMONIC_JMP)
        e->is_computed = a->type == ZYDIS_OPERAND_TYPE_REGISTER ||
                         (a->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                          (number_of(a->mem.base) != ARCH_NO_REGISTER || a->mem.index));
    else if (head->mnemonic == ZYDIS_MNEMONIC_TEST)
        e->tested = tested_by(a, b);
    else if (head->mnemonic == ZYDIS_MNEMONIC_MOV && e->writes && e->reads &&
             b->type == ZYDIS_OPERAND_TYPE_REGISTER)
        effects_sum(e, number_of(b->reg.value), 0, 0, false);
    else if (head->mnemonic == ZYDIS_MNEMONIC_SUB && e->writes &&
             b->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        effects_sum(e, number_of(a->reg.value), (int64_t)-b->imm.value.u, 0, false);
    return true;
}

#define X86                                                                                        \
    .arch = UC_ARCH_X86, .stack_pointer = X86_RSP, .frame_pointer = X86_RBP,                       \
    .link_register = ARCH_NO_REGISTER, .thread_register = ARCH_NO_REGISTER, .push_reach = 8,       \
    .extended_size = 10, .extended_digits = 64, .halt_size = 1, .halt = 0xf4,                      \
    .identify = identify, .prepare = prepare, .decode = decode, .step = step,                      \
    .get_extended = get_extended, .set_extended = set_extended, .widen = widen, .narrow = narrow

const Cpu cpu_x86_64 = {X86, .mode = UC_MODE_64, .pc = UC_X86_REG_RIP, .open_list = open_list};
const Cpu cpu_x86 = {X86, .mode = UC_MODE_32, .pc = UC_X86_REG_EIP};
