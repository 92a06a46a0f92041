// Chooses the values that an instruction starts from.
#include "samples.h"

#include <math.h>

enum { ALIGNMENT = 32 };
enum { ARITHMETIC_FLAGS = 0x8c5, DIRECTION_FLAG = 0x400 };

static uint64_t random_integer(unsigned size) {
    uint64_t power = (uint64_t)1 << random_below(size * 8);
    uint64_t near = random_below(3) - 1ULL;
    switch (random_below(8)) {
    case 0: return near;
    case 1: return bits_sign(size) + near;
    case 2: return power + near;
    case 3: return -power + near;
    case 4: return random_below(70);
    case 5: return random_bits() & (power - 1);
    default: return random_bits();
    }
}

static long double random_real(unsigned size) {
    static const long double edges[] = {0,      1,      INFINITY, NAN,   0x1p15,
                                        0x1p31, 0x1p32, 0x1p63,   0x1p64};
    int range = size == 4 ? 150 : size == 8 ? 1075 : 16446;
    long double fraction = random_bits() * 0x1p-64L;
    long double edge = edges[random_below(G_N_ELEMENTS(edges))];
    switch (random_below(6)) {
    case 0: return edge;
    case 1: return edge + ((int)random_below(5) - 2) * 0.5L;
    case 2: return random_below(32) * 0.25L;
    case 3: return ldexpl(fraction, (int)random_below(2 * range) - range);
    case 4: return ldexpl(fraction, (int)random_below(70));
    default: return fraction;
    }
}

Uint128 random_lane(unsigned size, bool floating) {
    union {
        Uint128 bits;
        float single;
        double twice;
        long double extended;
    } lane = {0};
    long double real = floating ? random_real(size) * (random_below(2) ? 1 : -1) : 0;
    if (!floating)
        lane.bits = random_integer(size) & bits_mask(size);
    else if (size == 4)
        lane.single = (float)real;
    else if (size == 8)
        lane.twice = (double)real;
    else
        lane.extended = real;
    return lane.bits << 48 >> 48;
}

// Mostly of the operand's own type. Some lanes are those of `last`, so that equals are common.
static Uint128 random_value(const ZydisDecodedOperand *operand, Uint128 last) {
    ZydisElementType type = operand->element_type;
    if (type == ZYDIS_ELEMENT_TYPE_FLOAT80)
        return random_lane(10, true);
    unsigned size = operand->element_size / 8;
    bool floating = type == ZYDIS_ELEMENT_TYPE_FLOAT32 || type == ZYDIS_ELEMENT_TYPE_FLOAT64;
    if (size > 8 || !bits_is_power_of_two(size) || random_below(4) == 0) {
        size = 1 << random_below(4);
        floating = size >= 4 && random_below(2);
    }
    unsigned alike = random_below(8) ? random_below(4) : 8;
    Uint128 value = 0;
    for (unsigned at = 0; at < 128; at += size * 8)
        value |= random_below(8) < alike ? last & (Uint128)bits_mask(size) << at
                                         : random_lane(size, floating) << at;
    return value;
}

bool sample_uses(const Sample *sample, ZydisRegisterClass class) {
    for (unsigned i = 0; i < sample->info.operand_count; i++)
        if (sample->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetClass(sample->operands[i].reg.value) == class)
            return true;
    return false;
}

bool sample_moves_state(const Sample *sample) {
    ZydisISASet set = sample->info.meta.isa_set;
    return set == ZYDIS_ISA_SET_FXSAVE || set == ZYDIS_ISA_SET_FXSAVE64 ||
           (sample->info.operand_count_visible &&
            (set == ZYDIS_ISA_SET_XSAVE || set == ZYDIS_ISA_SET_XSAVEC ||
             set == ZYDIS_ISA_SET_XSAVEOPT));
}

static unsigned register_of(const ZydisDecodedOperand *operand) {
    bool is_register = operand->type == ZYDIS_OPERAND_TYPE_REGISTER;
    return is_register ? x86_register(operand->reg.value) : ARCH_NO_REGISTER;
}

static bool is_accessed(const Sample *sample, const ZydisDecodedOperand *operand) {
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && sample->info.mnemonic != M(LEA);
}

static bool is_bit_string(const Sample *sample) {
    ZydisMnemonic m = sample->info.mnemonic;
    return (m == M(BT) || m == M(BTS) || m == M(BTR) || m == M(BTC)) &&
           sample->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
           sample->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
}

// With no bit to find, the top half of a 4-byte destination is undefined unless it was 0.
static bool is_bit_scan(const Sample *sample) {
    ZydisMnemonic m = sample->info.mnemonic;
    return (m == M(BSF) || m == M(BSR)) && sample->info.operand_width == 32;
}

static uint64_t middle(const Processor *processor) {
    return (uintptr_t)processor->memory + MEMORY_MIDDLE;
}

static bool confine_memory(Sample *sample, const ZydisDecodedOperandMem *memory,
                           const Processor *processor) {
    const ZydisDecodedInstruction *info = &sample->info;
    unsigned base = x86_register(memory->base);
    bool based = base != ARCH_NO_REGISTER;
    if (memory->segment == ZYDIS_REGISTER_FS &&
        (!based || base == X86_RSP || info->address_width < 64))
        return false;
    if (based && base == x86_register(memory->index))
        return false;
    unsigned index = x86_register(memory->index);
    if (sample_moves_state(sample) &&
        (base == X86_RAX || base == X86_RDX || index == X86_RAX || index == X86_RDX))
        return false;
    if (is_bit_scan(sample) && register_of(&sample->operands[0]) == base)
        return false;
    if (is_bit_string(sample) &&
        register_of(&sample->operands[1]) == x86_register(based ? memory->base : memory->index))
        return false;
    uint64_t displacement = based ? ALIGNMENT * (random_below(5) - 2ULL) : middle(processor);
    if (!based && memory->base)
        displacement -= (uintptr_t)processor->code + info->length;
    if (memory->disp.has_displacement && (!based || base == X86_RSP))
        memcpy(sample->bytes + info->raw.disp.offset, &displacement, info->raw.disp.size / 8);
    return true;
}

bool sample_confine(Sample *sample, const Processor *processor) {
    const ZydisDecodedInstruction *info = &sample->info;
    for (unsigned i = 0; i < info->operand_count; i++) {
        const ZydisDecodedOperand *operand = &sample->operands[i];
        if (is_accessed(sample, operand) && !confine_memory(sample, &operand->mem, processor))
            return false;
        if (register_of(operand) == X86_ST0 + 7) // left empty, as room to push
            return false;
    }
    if (info->mnemonic == M(PAUSE) && info->raw.rex.B) // AMD runs it as an exchange
        return false;
    uint8_t *immediate = sample->bytes + info->raw.imm[0].offset;
    if (info->raw.imm[0].is_relative)
        memcpy(immediate, &(uint32_t){TAKEN_DISTANCE}, info->raw.imm[0].size / 8);
    if (info->mnemonic == M(INT))
        immediate[0] = 0x80;
    if (info->mnemonic == M(ENTER))
        immediate[1] = immediate[2] = 0;
    return sample_decode(sample);
}

// Sets the operand's registers so that it lies near the middle of memory, and gives that place.
static uint8_t *aim(const Sample *sample, const ZydisDecodedOperand *operand,
                    const Processor *processor, State *state) {
    const ZydisDecodedOperandMem *memory = &operand->mem;
    Uint128 *r = state->registers;
    unsigned base = x86_register(memory->base), index = x86_register(memory->index);
    bool whole =
        sample->info.address_width == 64 || base == X86_RSP || sample->info.mnemonic == M(LEAVE);
    uint64_t target = middle(processor), scaled = 0;
    uint64_t spread = sample_moves_state(sample) ? 0 : ALIGNMENT;
    if (x86_is_vector(index)) {
        for (unsigned word = 0; word < 4; word++) {
            uint64_t low = random_below(32) - 16ULL, high = random_below(32) - 16ULL;
            r[x86_vector_word(index, word)] =
                sample->info.opcode & 1 ? low : high << 32 | (uint32_t)low;
        }
    } else if (index != ARCH_NO_REGISTER && sample->info.mnemonic != M(XLAT)) {
        if (base == ARCH_NO_REGISTER || base == X86_RSP)
            r[index] = random_below(2) * spread;
        scaled = r[index] * memory->scale;
    }
    if (base == ARCH_NO_REGISTER) {
        target += scaled;
    } else {
        target += spread * (random_below(3) - 1ULL);
        uint64_t segment =
            memory->segment == ZYDIS_REGISTER_FS ? (uintptr_t)__builtin_thread_pointer() : 0;
        r[base] =
            target - segment - scaled - memory->disp.value + (whole ? 0 : random_bits() << 32);
    }
    return state->memory + (target - (uintptr_t)processor->memory);
}

static void set_low(Uint128 *value, uint64_t low, unsigned size) {
    *value = (*value & ~bits_mask(size)) | (low & bits_mask(size));
}

// Values that the instruction needs, or that chance would seldom give.
static void adjust_registers(const Sample *sample, State *state) {
    const ZydisDecodedInstruction *info = &sample->info;
    Uint128 *r = state->registers;
    unsigned size = sample->operands[0].size / 8;
    if (info->meta.category == ZYDIS_CATEGORY_STRINGOP)
        r[X86_RCX] = random_below(5);
    if (is_bit_string(sample))
        set_low(&r[register_of(&sample->operands[1])], random_below(2000) - 1000ULL, size);
    if (is_bit_scan(sample))
        r[register_of(&sample->operands[0])] &= UINT32_MAX;
    switch (info->mnemonic) {
    case M(DIV):
    case M(IDIV):
        if (random_below(2))
            set_low(&r[X86_RDX], info->mnemonic == M(IDIV) && r[X86_RAX] & bits_sign(size) ? -1 : 0,
                    size);
        break;
    case M(FIST):
    case M(FISTP):
    case M(FISTTP):
    case M(FBSTP):
    case M(FNSTCW):
    case M(FRNDINT): r[X86_CONTROL] |= random_below(4) << 10; break;
    case M(SYSCALL): r[X86_RAX] = 39; break; // getpid
    case M(CPUID):
    case M(XGETBV):
    case M(RDPKRU): r[X86_RAX] = r[X86_RCX] = 0; break;
    default: break;
    }
}

static Uint128 adjust_memory(const Sample *sample, const State *state, Uint128 value) {
    const Uint128 *r = state->registers;
    unsigned half = sample->operands[0].size / 2;
    switch (sample->info.mnemonic) {
    case M(POPF):
    case M(POPFD):
    case M(POPFQ): return value & (ARITHMETIC_FLAGS | DIRECTION_FLAG);
    case M(VLDMXCSR):
    case M(LDMXCSR): return 0x1f80 | (value & 0x3f);
    case M(FLDCW): return X86_DEFAULT_CONTROL | (value & 0xc00);
    case M(CMPXCHG): return random_below(2) ? value : r[X86_RAX];
    case M(CMPXCHG8B):
    case M(CMPXCHG16B):
        return random_below(2) ? value : r[X86_RDX] << half | (r[X86_RAX] & bits_mask(half / 8));
    default: return value;
    }
}

static void fill_background(const Sample *sample, State *state) {
    Uint128 *r = state->registers;
    for (unsigned i = 0; i < X86_REGISTER_COUNT; i++)
        r[i] = random_bits();
    bool x87 = sample->info.opcode_map == 0 && sample->info.opcode >> 3 == 0xd8 >> 3;
    for (unsigned i = 0; i < 8; i++)
        r[X86_ST0 + i] = !x87 ? 0 : i && !random_below(8) ? r[X86_ST0] : random_lane(10, true);
    state->unknown = register_bit(X86_ST0 + 7);
    r[X86_FLAGS] &= 31;
    r[X86_STATUS] &= 0x4700;
    r[X86_CONTROL] = X86_DEFAULT_CONTROL;
    r[X86_DIRECTION] &= 1;
    for (unsigned at = 0; at < MEMORY_SIZE; at += 8)
        memcpy(state->memory + at, &(uint64_t){random_bits()}, 8);
    state->taken = false;
}

// A valid saved state with random vectors, and a request for those or for nothing.
static void fill_saved_state(State *state) {
    enum { MXCSR = MEMORY_MIDDLE + 24, HEADER = MEMORY_MIDDLE + 512 };
    memset(state->memory + MEMORY_MIDDLE, 0, STATE_VECTORS - MEMORY_MIDDLE);
    memset(state->memory + HEADER, 0, MEMORY_SIZE - HEADER);
    memcpy(state->memory + MEMORY_MIDDLE, &(uint16_t){X86_DEFAULT_CONTROL}, 2);
    memcpy(state->memory + MXCSR, &(uint16_t){0x1f80}, 2);
    state->memory[HEADER] = random_below(2) * 2;
    state->registers[X86_RAX] = random_below(2) * 2;
    state->registers[X86_RDX] = 0;
}

void sample_state(const Sample *sample, const Processor *processor, State *state) {
    fill_background(sample, state);
    Uint128 last = 0, upper = 0;
    for (unsigned i = 0; i < sample->info.operand_count; i++) {
        unsigned reg = register_of(&sample->operands[i]);
        if (reg == ARCH_NO_REGISTER || (reg >= X86_ST0 && reg < X86_MM0))
            continue;
        last = random_value(&sample->operands[i], last);
        state->registers[reg] = (uint64_t)last;
        if (!x86_is_vector(reg))
            continue;
        upper = random_value(&sample->operands[i], upper);
        state->registers[reg + 1] = last >> 64;
        state->registers[x86_vector_word(reg, 2)] = (uint64_t)upper;
        state->registers[x86_vector_word(reg, 3)] = upper >> 64;
    }
    adjust_registers(sample, state);
    for (int i = sample->info.operand_count - 1; i >= 0; i--) {
        if (!is_accessed(sample, &sample->operands[i]))
            continue;
        uint8_t *place = aim(sample, &sample->operands[i], processor, state);
        last = adjust_memory(sample, state, random_value(&sample->operands[i], last));
        memcpy(place, &last, sizeof last);
        if (sample->operands[i].size == 256)
            memcpy(place + sizeof last, &(Uint128){random_value(&sample->operands[i], upper)},
                   sizeof last);
    }
    if (sample_moves_state(sample))
        fill_saved_state(state);
    for (unsigned i = 0; i < X86_XMM0; i++)
        state->registers[i] &= bits_mask(sample->word);
}

int sample_count(const Sample *sample, const State *state) {
    ZydisInstructionCategory category = sample->info.meta.category;
    if (category != ZYDIS_CATEGORY_SHIFT && category != ZYDIS_CATEGORY_ROTATE)
        return -1;
    const ZydisDecodedOperand *count = &sample->operands[sample->info.operand_count_visible - 1];
    bool fixed = count->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    return (int)((fixed ? count->imm.value.u : state->registers[X86_RCX]) &
                 (sample->operands[0].size == 64 ? 63 : 31));
}
