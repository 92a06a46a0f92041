// Turns Zydis's account of an instruction into a form, and remembers the forms that it has seen.
//
// A displacement and an immediate come last in an instruction, and the bytes before them decide all
// the rest. Programs repeat a few thousand such heads, so a trie of them spares nearly all calls of
// Zydis: `48 8b 45 f8` and `48 8b 45 f0` both follow 48, 8b and 45 to `mov rax, [rbp + disp8]`.
#include "arch/x86/form.h"

bool x86_decode_fully(unsigned word, const uint8_t *bytes, size_t available,
                      ZydisDecodedInstruction *info,
                      ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]) {
    ZydisDecoder decoder;
    if (word == 8)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, available, info, operands));
}

static Flow flow_of(const ZydisDecodedInstruction *info) {
    switch (info->mnemonic) {
    case M(JMP): return FLOW_JUMP;
    case M(CALL): return FLOW_CALL;
    case M(XEND):
    case M(XABORT): return FLOW_NEXT;
    case M(HLT):
    case M(UD0):
    case M(UD1):
    case M(UD2):
    case M(INT1):
    case M(INT3): return FLOW_TRAP;
    default:
        if (info->meta.category == ZYDIS_CATEGORY_COND_BR)
            return FLOW_BRANCH;
        return info->meta.category == ZYDIS_CATEGORY_RET ? FLOW_RETURN : FLOW_NEXT;
    }
}

static RegisterSet register_writes(const X86Form *form, ZydisRegister reg) {
    unsigned ours = x86_register(reg);
    if (x86_is_vector(ours) && form->is_avx)
        return REGISTER_RANGE(ours, 2) | REGISTER_RANGE(x86_vector_word(ours, 2), 2);
    if (ours != ARCH_NO_REGISTER)
        return x86_is_vector(ours) ? REGISTER_RANGE(ours, 2) : register_bit(ours);
    bool flags = reg == ZYDIS_REGISTER_RFLAGS || reg == ZYDIS_REGISTER_EFLAGS;
    return flags ? register_bit(X86_FLAGS) : 0;
}

// What the operands don't tell.
static RegisterSet other_writes(const ZydisDecodedInstruction *info) {
    const RegisterSet x87 = REGISTER_RANGE(X86_ST0, 8) | register_bit(X86_STATUS);
    switch (info->mnemonic) {
    case M(ADCX):
    case M(ADOX):
    case M(CMC): return register_bit(X86_FLAGS);
    case M(SYSCALL):
    case M(INT): return register_bit(X86_RAX);
    case M(CLD):
    case M(STD):
    case M(POPFD):
    case M(POPFQ): return register_bit(X86_DIRECTION);
    case M(FLDCW): return register_bit(X86_CONTROL);
    case M(FNINIT):
    case M(FNSAVE):
    case M(FNSTENV):
    case M(FLDENV):
    case M(FRSTOR): return x87 | register_bit(X86_CONTROL);
    case M(VZEROUPPER): return REGISTER_RANGE(X86_YMM0, 32);
    case M(VZEROALL): return REGISTER_RANGE(X86_XMM0, 32) | REGISTER_RANGE(X86_YMM0, 32);
    case M(FXRSTOR):
    case M(FXRSTOR64):
    case M(XRSTOR):
    case M(XRSTOR64): return x87 | REGISTER_RANGE(X86_XMM0, 32) | REGISTER_RANGE(X86_MM0, 8);
    default: break;
    }
    switch (info->meta.category) {
    case ZYDIS_CATEGORY_X87_ALU:
    case ZYDIS_CATEGORY_FCMOV: return x87;
    case ZYDIS_CATEGORY_STRINGOP: // Zydis 4.0 leaves out the pointers of CMPS and SCAS
        return (info->opcode | 1) == 0xa7   ? REGISTER_RANGE(X86_RSI, 2)
               : (info->opcode | 1) == 0xaf ? register_bit(X86_RDI)
                                            : 0;
    default: return 0;
    }
}

static bool is_padding(const ZydisDecodedInstruction *info) {
    // Two zero bytes are `add [rax], al`.
    return info->mnemonic == M(NOP) || info->mnemonic == M(INT3) ||
           (info->length == 2 && info->mnemonic == M(ADD) && info->opcode == 0 &&
            (info->raw.modrm.mod | info->raw.modrm.reg | info->raw.modrm.rm) == 0);
}

static ReferenceKind reference_kind(const ZydisDecodedOperand *operand) {
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        return REFERENCE_ADDRESS;
    return operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? REFERENCE_WRITE : REFERENCE_READ;
}

static unsigned prefixes_of(const ZydisDecodedInstruction *info) {
    static const ZydisInstructionAttributes by_bit[] = {
        ZYDIS_ATTRIB_HAS_LOCK,
        ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE,
        ZYDIS_ATTRIB_HAS_REPNE,
        ZYDIS_ATTRIB_HAS_SEGMENT_FS,
        ZYDIS_ATTRIB_HAS_SEGMENT_GS,
        ZYDIS_ATTRIB_HAS_ADDRESSSIZE,
    };
    unsigned prefixes = info->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX
                            ? info->raw.vex.W * X86_WIDE
                            : info->raw.rex.W * X86_WIDE | info->raw.rex.R * X86_HIGH_REG;
    for (unsigned i = 0; i < G_N_ELEMENTS(by_bit); i++)
        prefixes |= ((info->attributes & by_bit[i]) != 0) << i;
    return prefixes;
}

// Other uses of a number, such as a mask, make no sense for an address.
static bool takes_address(const X86Form *form, unsigned word) {
    switch (form->mnemonic) {
    case M(MOV): return form->operand_size == word || form->operands[0].kind == OPERAND_REGISTER;
    case M(PUSH):
    case M(ADD):
    case M(SUB):
    case M(CMP): return form->operand_size == word;
    default: return false;
    }
}

static void describe_memory(const ZydisDecodedInstruction *info, const ZydisDecodedOperand *operand,
                            X86Form *form) {
    const ZydisDecodedOperandMem *memory = &operand->mem;
    // Zydis 4.0 gives r13d as the base here, where the encoding means none.
    bool baseless = memory->base == ZYDIS_REGISTER_R13D && info->raw.modrm.mod == 0;
    form->base = baseless ? ARCH_NO_REGISTER : x86_register(memory->base);
    form->index = x86_register(memory->index);
    form->scale = memory->scale;
    form->access = reference_kind(operand);
    X86Field *field = &form->displacement;
    field->relative = memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP;
    bool fixed = form->base == ARCH_NO_REGISTER && !memory->index;
    // A narrow lea with a register in it is arithmetic.
    bool arithmetic =
        form->access == REFERENCE_ADDRESS && form->operand_size * 8 != info->stack_width && !fixed;
    bool in_segment = form->prefixes & (X86_FS | X86_GS) && !field->relative;
    field->may_address = field->size >= 4 && !in_segment && !arithmetic && !form->padding;
    // A table that a register indexes is no fixed slot.
    if (!fixed && (form->flow == FLOW_JUMP || form->flow == FLOW_CALL))
        form->access = REFERENCE_ADDRESS;
}

static X86Operand describe_operand(const ZydisDecodedOperand *operand) {
    X86Operand ours = {.size = operand->size <= 256 ? operand->size / 8 : 0,
                       .reg = ARCH_NO_REGISTER};
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER) {
        ours.kind = operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? OPERAND_MEMORY : OPERAND_IMMEDIATE;
        return ours;
    }
    ours.kind = OPERAND_REGISTER;
    ours.reg = x86_register(operand->reg.value);
    if (ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_YMM)
        ours.size = 32;
    ours.high = operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH;
    return ours;
}

// The mnemonic without its v. Zydis numbers them in the order of their names.
static ZydisMnemonic older_mnemonic(ZydisMnemonic mnemonic) {
    if (mnemonic == M(VPBLENDD))
        return M(BLENDPS);
    const char *name = ZydisMnemonicGetString(mnemonic) + 1;
    for (unsigned low = 1, high = ZYDIS_MNEMONIC_MAX_VALUE + 1; low < high;) {
        unsigned middle = (low + high) / 2;
        int order = strcmp(name, ZydisMnemonicGetString(middle));
        if (!order)
            return middle;
        low = order > 0 ? middle + 1 : low;
        high = order > 0 ? high : middle;
    }
    return M(INVALID);
}

static void describe_avx(const ZydisDecodedInstruction *info, const ZydisDecodedOperand *operands,
                         X86Form *form) {
    form->is_avx = true;
    form->is_256 = info->avx.vector_length == 256;
    form->older = older_mnemonic(info->mnemonic);
    form->sets_vector = info->operand_count_visible > 1 &&
                        operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                        x86_is_vector(x86_register(operands[0].reg.value)) &&
                        operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    form->has_first_source = form->sets_vector && info->meta.category != ZYDIS_CATEGORY_VFMA &&
                             operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                             (operands[0].encoding == ZYDIS_OPERAND_ENCODING_NDSNDD ||
                              operands[1].encoding == ZYDIS_OPERAND_ENCODING_NDSNDD);
}

static bool is_ambiguous(const X86Form *form, unsigned word) {
    if (form->mnemonic == M(INT) || word == 8)
        return form->mnemonic == M(INT);
    if (form->mnemonic == M(LEA))
        return form->base == form->operands[0].reg && form->index == ARCH_NO_REGISTER;
    return form->flow == FLOW_CALL ||
           (form->flow == FLOW_JUMP && form->operands[0].kind == OPERAND_MEMORY);
}

static void describe(const ZydisDecodedInstruction *info, const ZydisDecodedOperand *operands,
                     X86Form *form) {
    const ZydisDecodedInstructionRaw *raw = &info->raw;
    unsigned word = info->stack_width / 8;
    *form = (X86Form){
        .writes = other_writes(info),
        .mnemonic = info->mnemonic,
        .category = info->meta.category,
        .flow = flow_of(info),
        .length = info->length,
        .prefixes = prefixes_of(info),
        .opcode = info->opcode,
        .modrm = raw->modrm.mod << 6 | raw->modrm.reg << 3 | raw->modrm.rm,
        .operand_size = info->operand_width / 8,
        .address_size = info->address_width / 8,
        .padding = is_padding(info),
        .far = info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR,
        .operand_count = info->operand_count_visible,
        .displacement = {raw->disp.offset, raw->disp.size / 8, .is_signed = true},
        .immediate = {raw->imm[0].offset, raw->imm[0].size / 8, raw->imm[0].is_signed,
                      .relative = raw->imm[0].is_relative},
    };
    if (info->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX &&
        ZydisMnemonicGetString(info->mnemonic)[0] == 'v')
        describe_avx(info, operands, form);
    for (unsigned i = 0; i < info->operand_count; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            form->writes |= register_writes(form, operand->reg.value);
        if (i < MIN(form->operand_count, G_N_ELEMENTS(form->operands)))
            form->operands[i] = describe_operand(operand);
        if (i < form->operand_count && operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            describe_memory(info, operand, form);
    }
    form->immediate.may_address = form->immediate.size >= 4 && takes_address(form, word);
    // ENTER's two immediates count as one.
    form->immediate.size += raw->imm[1].size / 8;
    if (form->flow == FLOW_CALL || form->flow == FLOW_RETURN)
        form->writes = 0;
    form->ambiguous = !form->far && is_ambiguous(form, word);
}

// The number of bytes that decide the form. Two rare encodings hide part of it in the last byte.
static unsigned head_length(const ZydisDecodedInstruction *info,
                            const ZydisDecodedOperand *operands) {
    bool hidden = info->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW;
    for (unsigned i = 0; i < info->operand_count; i++)
        hidden |= operands[i].encoding == ZYDIS_OPERAND_ENCODING_IS4;
    const ZydisDecodedInstructionRaw *raw = &info->raw;
    return info->length - (hidden ? 0 : (raw->disp.size + raw->imm[0].size + raw->imm[1].size) / 8);
}

// An edge holds 0, the number of a node, or LEAF plus the number of a form. Edges are set once,
// under the lock, so readers need none. A full trie stays as it is: the common heads come early.
// The first two nodes are the roots for 64-bit and for 32-bit code.
enum { LEAF = 0x8000, MAX_NODES = 0x4000, ROOTS = 2 };
static struct {
    GMutex lock;
    unsigned node_count, form_count;
    _Alignas(64) X86Form forms[LEAF]; // one to a cache line
    uint16_t edges[MAX_NODES][256];
} trie;

_Static_assert(sizeof(X86Form) == 64, "a form fills a cache line");

static void remember(unsigned word, const uint8_t *head, unsigned length, const X86Form *form) {
    g_mutex_lock(&trie.lock);
    if (ROOTS + trie.node_count + length < MAX_NODES && trie.form_count < LEAF) {
        uint16_t *edge = &trie.edges[word == 4][head[0]];
        for (unsigned i = 1; i < length; i++) {
            if (!*edge)
                __atomic_store_n(edge, ROOTS + trie.node_count++, __ATOMIC_RELEASE);
            edge = &trie.edges[*edge][head[i]];
        }
        if (!*edge) {
            trie.forms[trie.form_count] = *form;
            __atomic_store_n(edge, LEAF + trie.form_count++, __ATOMIC_RELEASE);
        }
    }
    g_mutex_unlock(&trie.lock);
}

// Not inlined, so that the common way needs no large frame.
G_GNUC_NO_INLINE static bool learn(unsigned word, const uint8_t *bytes, size_t available,
                                   X86Form *form) {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!x86_decode_fully(word, bytes, available, &info, operands))
        return false;
    describe(&info, operands, form);
    remember(word, bytes, head_length(&info, operands), form);
    return true;
}

bool x86_form(unsigned word, const uint8_t *bytes, size_t available, X86Form *form) {
    unsigned edge = word == 4;
    for (size_t i = 0; i < available; i++) {
        edge = __atomic_load_n(&trie.edges[edge][bytes[i]], __ATOMIC_ACQUIRE);
        if (edge >= LEAF) {
            *form = trie.forms[edge - LEAF];
            return form->length <= available;
        }
        if (!edge)
            return learn(word, bytes, available, form);
    }
    return false;
}
