// Decoding for discovery and listings: control flow, written registers, named addresses and text.
#include "arch/x86/decode.h"

bool x86_read(const Image *image, uint64_t address, bool hidden, Decoded *decoded) {
    size_t available = 0;
    const uint8_t *bytes = image_bytes(image, address, &available);
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    ZydisDecodedInstruction *info = &decoded->info;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!bytes ||
        ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, bytes, available, info)))
        return false;
    decoded->image = image;
    decoded->address = address;
    uint8_t count = hidden ? info->operand_count : info->operand_count_visible;
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeOperands(&decoder, &context, info, decoded->operands, count));
}

Flow x86_flow(const ZydisDecodedInstruction *info) {
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_JMP: return FLOW_JUMP;
    case ZYDIS_MNEMONIC_CALL: return FLOW_CALL;
    case ZYDIS_MNEMONIC_XEND:
    case ZYDIS_MNEMONIC_XABORT: return FLOW_NEXT;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3: return FLOW_TRAP;
    default:
        if (info->meta.category == ZYDIS_CATEGORY_COND_BR)
            return FLOW_BRANCH;
        return info->meta.category == ZYDIS_CATEGORY_RET ? FLOW_RETURN : FLOW_NEXT;
    }
}

// Other uses of a number, such as a mask, make no sense for an address.
static bool takes_address(const Decoded *decoded) {
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
        return decoded->info.operand_width == 64 ||
               decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER;
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_CMP: return decoded->info.operand_width == 64;
    default: return false;
    }
}

bool x86_names_address(const Decoded *decoded, const ZydisDecodedOperand *operand,
                       uint64_t *address) {
    const ZydisDecodedInstruction *info = &decoded->info;
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        *address = operand->imm.value.u & bits_mask(info->operand_width / 8);
        return info->raw.imm[0].size >= 32 && takes_address(decoded) &&
               image_is_address(decoded->image, decoded->address + info->raw.imm[0].offset,
                                *address);
    }
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || !operand->mem.disp.has_displacement ||
        info->raw.disp.size < 32 || operand->mem.segment == ZYDIS_REGISTER_FS ||
        operand->mem.segment == ZYDIS_REGISTER_GS)
        return false;
    *address = operand->mem.disp.value;
    if (operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_EIP) {
        *address += decoded->address + info->length;
        return true;
    }
    // A narrow lea with a register in it is arithmetic.
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN && info->operand_width != 64 &&
        (operand->mem.base || operand->mem.index))
        return false;
    return image_is_address(decoded->image, decoded->address + info->raw.disp.offset, *address);
}

static RegisterSet register_writes(ZydisRegister reg) {
    unsigned ours = x86_register(reg);
    if (ours != ARCH_NO_REGISTER)
        return x86_is_vector(ours) ? X86_RANGE(ours, 2) : register_bit(ours);
    return reg == ZYDIS_REGISTER_RFLAGS ? register_bit(X86_FLAGS) : 0;
}

// What the operands don't tell.
static RegisterSet other_writes(const ZydisDecodedInstruction *info) {
    const RegisterSet x87 = X86_RANGE(X86_ST0, 8) | register_bit(X86_STATUS);
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_ADCX:
    case ZYDIS_MNEMONIC_ADOX:
    case ZYDIS_MNEMONIC_CMC: return register_bit(X86_FLAGS);
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_INT: return register_bit(X86_RAX);
    case ZYDIS_MNEMONIC_CLD:
    case ZYDIS_MNEMONIC_STD:
    case ZYDIS_MNEMONIC_POPFQ: return register_bit(X86_DIRECTION);
    case ZYDIS_MNEMONIC_FLDCW: return register_bit(X86_CONTROL);
    case ZYDIS_MNEMONIC_FNINIT:
    case ZYDIS_MNEMONIC_FNSAVE:
    case ZYDIS_MNEMONIC_FNSTENV:
    case ZYDIS_MNEMONIC_FLDENV:
    case ZYDIS_MNEMONIC_FRSTOR: return x87 | register_bit(X86_CONTROL);
    case ZYDIS_MNEMONIC_VZEROALL: return X86_RANGE(X86_XMM0, 32);
    case ZYDIS_MNEMONIC_FXRSTOR:
    case ZYDIS_MNEMONIC_FXRSTOR64:
    case ZYDIS_MNEMONIC_XRSTOR:
    case ZYDIS_MNEMONIC_XRSTOR64: return x87 | X86_RANGE(X86_XMM0, 32) | X86_RANGE(X86_MM0, 8);
    default: break;
    }
    switch (info->meta.category) {
    case ZYDIS_CATEGORY_X87_ALU:
    case ZYDIS_CATEGORY_FCMOV: return x87;
    case ZYDIS_CATEGORY_STRINGOP: // Zydis 4.0 leaves out the pointers of CMPS and SCAS
        return (info->opcode | 1) == 0xa7   ? X86_RANGE(X86_RSI, 2)
               : (info->opcode | 1) == 0xaf ? register_bit(X86_RDI)
                                            : 0;
    default: return 0;
    }
}

static bool is_padding(const ZydisDecodedInstruction *info) {
    // Two zero bytes are `add [rax], al`.
    return info->mnemonic == ZYDIS_MNEMONIC_NOP || info->mnemonic == ZYDIS_MNEMONIC_INT3 ||
           (info->length == 2 && info->mnemonic == ZYDIS_MNEMONIC_ADD && info->opcode == 0 &&
            (info->raw.modrm.mod | info->raw.modrm.reg | info->raw.modrm.rm) == 0);
}

static ReferenceKind reference_kind(const ZydisDecodedOperand *operand) {
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        return REFERENCE_ADDRESS;
    return operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? REFERENCE_WRITE : REFERENCE_READ;
}

bool x86_decode(const Image *image, uint64_t address, Instruction *instruction) {
    Decoded decoded;
    if (!x86_read(image, address, true, &decoded))
        return false;
    const ZydisDecodedInstruction *info = &decoded.info;
    Flow flow = x86_flow(info);
    *instruction = (Instruction){
        .length = info->length,
        .flow = flow,
        .indirect = flow == FLOW_JUMP || flow == FLOW_CALL,
        .padding = is_padding(info),
        .writes = other_writes(info),
    };
    for (unsigned i = 0; i < info->operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        uint64_t named = 0;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
                instruction->writes |= register_writes(operand->reg.value);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
            instruction->target = address + info->length + operand->imm.value.u;
            instruction->indirect = false;
        } else if (!instruction->padding && x86_names_address(&decoded, operand, &named)) {
            // A table that a register indexes is no fixed slot.
            bool table = instruction->indirect && operand->mem.base != ZYDIS_REGISTER_RIP &&
                         (operand->mem.base || operand->mem.index);
            instruction->references[instruction->reference_count++] =
                (Reference){named, table ? REFERENCE_ADDRESS : reference_kind(operand)};
        }
    }
    if (flow == FLOW_CALL || flow == FLOW_RETURN)
        instruction->writes = 0;
    return true;
}

void x86_format(const Image *image, uint64_t address, GString *out) {
    Decoded decoded;
    if (!x86_read(image, address, false, &decoded)) {
        g_string_append(out, "(bad)");
        return;
    }
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    static const ZydisFormatterProperty paddings[] = {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                                                      ZYDIS_FORMATTER_PROP_DISP_PADDING,
                                                      ZYDIS_FORMATTER_PROP_IMM_PADDING};
    for (unsigned i = 0; i < G_N_ELEMENTS(paddings); i++)
        ZydisFormatterSetProperty(&formatter, paddings[i], ZYDIS_PADDING_DISABLED);
    char text[256] = "";
    ZydisFormatterFormatInstruction(&formatter, &decoded.info, decoded.operands,
                                    decoded.info.operand_count_visible, text, sizeof text, address,
                                    NULL);
    g_string_append(out, text);
}
