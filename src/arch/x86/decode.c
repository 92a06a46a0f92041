// Decoding for discovery and listings: control flow, written registers, named addresses and text.
#include "arch/x86/decode.h"

enum { READABLE = ZYDIS_MAX_INSTRUCTION_LENGTH + 8 };

// With no branch, as the sizes follow no pattern. It reads 8 bytes whatever the size.
static inline uint64_t field_value(const uint8_t *bytes, X86Field field, uint64_t end) {
    static const uint64_t masks[9] = {0, 0xff, 0xffff, 0xffffff, UINT32_MAX, [8] = UINT64_MAX};
    uint64_t word = 0, mask = masks[field.size];
    memcpy(&word, bytes + field.offset, sizeof word);
    uint64_t sign = (mask ^ mask >> 1) * field.is_signed;
    return ((GUINT64_FROM_LE(word) & mask) ^ sign) - sign + end * field.relative;
}

// The register that the call only gives its own return address to, or ARCH_NO_REGISTER. That is how
// position-independent code learns where it is: by `call next; next: pop ebx`, or by calling
// `mov ebx, [esp]; ret`.
static unsigned address_taker(const Decoded *decoded) {
    enum { POP = 0x58, MOV = 0x8b, TOP = 0x04, STACK = 0x24, NOP = 0x90, RET = 0xc3, MOST = 16 };
    size_t available = 0, end = 3;
    const uint8_t *code = image_bytes(decoded->image, decoded->immediate, &available);
    if (decoded->immediate == decoded->address + decoded->form.length)
        return available && (code[0] & ~7) == POP ? code[0] & 7 : ARCH_NO_REGISTER;
    available = MIN(available, MOST);
    if (available <= end || code[0] != MOV || (code[1] & ~070) != TOP || code[2] != STACK)
        return ARCH_NO_REGISTER;
    while (end + 1 < available && code[end] == NOP)
        end++;
    return code[end] == RET ? code[1] >> 3 : ARCH_NO_REGISTER;
}

static void reinterpret_call(Decoded *decoded) {
    enum { KERNEL_ENTRY = 0x10 }; // in glibc's thread block
    X86Form *form = &decoded->form;
    unsigned reg = form->immediate.relative ? address_taker(decoded) : ARCH_NO_REGISTER;
    if (reg != ARCH_NO_REGISTER) {
        // A CALL that flows on moves its immediate, an address, into its operand.
        uint64_t next = decoded->address + form->length;
        *form = (X86Form){.writes = register_bit(reg),
                          .mnemonic = form->mnemonic,
                          .length = form->length + (decoded->immediate == next),
                          .operands = {{OPERAND_REGISTER, 4, .reg = reg}}};
        decoded->immediate = next;
    } else if (form->prefixes & X86_GS && form->base == ARCH_NO_REGISTER &&
               form->index == ARCH_NO_REGISTER && decoded->displacement == KERNEL_ENTRY) {
        *form =
            (X86Form){.writes = register_bit(X86_RAX), .mnemonic = M(INT), .length = form->length};
        decoded->immediate = 0x80;
    }
}

// A position-independent stub is called with the GOT's address in ebx.
static void reinterpret_jump(Decoded *decoded) {
    X86Form *form = &decoded->form;
    const Image *image = decoded->image;
    if (form->base != X86_RBX || form->index != ARCH_NO_REGISTER || !image->anchor ||
        image_section(image, decoded->address)->kind != SECTION_STUBS)
        return;
    decoded->displacement = (uint32_t)(decoded->displacement + image->anchor);
    form->base = ARCH_NO_REGISTER;
    form->access = REFERENCE_READ;
    form->displacement.may_address = form->displacement.relative = true;
}

G_GNUC_NO_INLINE static void reinterpret(Decoded *decoded) {
    enum { FAST_FAIL = 0x29 }; // ends a Windows process
    X86Form *form = &decoded->form;
    switch (form->mnemonic) {
    case M(CALL): reinterpret_call(decoded); break;
    case M(JMP): reinterpret_jump(decoded); break;
    case M(INT): form->flow = decoded->immediate == FAST_FAIL ? FLOW_TRAP : FLOW_NEXT; break;
    default: // 32-bit code is padded with the likes of `lea esi, [esi + 0]`
        if (!decoded->displacement && form->address_size == 4)
            *form = (X86Form){.mnemonic = M(NOP), .length = form->length, .padding = true};
    }
}

bool x86_read(const Image *image, uint64_t address, Decoded *decoded) {
    size_t available = 0;
    const uint8_t *bytes = image_bytes(image, address, &available);
    const X86Form *form = &decoded->form;
    if (!x86_form(image->pointer_size, bytes, available, &decoded->form))
        return false;
    uint8_t padded[READABLE];
    if (available < READABLE)
        bytes = memcpy(memset(padded, 0, sizeof padded), bytes, available);
    uint64_t end = address + form->length, mask = bits_mask(image->pointer_size);
    decoded->image = image;
    decoded->address = address;
    decoded->displacement = field_value(bytes, form->displacement, end) & mask;
    // The one immediate that has no bytes is the 1 of a shift.
    decoded->immediate = (field_value(bytes, form->immediate, end) & mask) + !form->immediate.size;
    if (G_UNLIKELY(form->ambiguous))
        reinterpret(decoded);
    return true;
}

bool x86_decode(const Image *image, uint64_t address, Instruction *instruction) {
    Decoded decoded;
    if (!x86_read(image, address, &decoded))
        return false;
    const X86Form *form = &decoded.form;
    bool direct = form->immediate.relative;
    instruction->length = form->length;
    instruction->context = 0;
    instruction->flow = form->flow;
    instruction->indirect = (form->flow == FLOW_JUMP || form->flow == FLOW_CALL) && !direct;
    instruction->padding = form->padding;
    instruction->pops = form->flow == FLOW_RETURN && form->immediate.size ? decoded.immediate : 0;
    instruction->target = decoded.immediate * direct;
    instruction->writes = form->writes;
    instruction->reference_count = 0;
    instruction->references[0] = (Reference){0};
    if (x86_names_address(&decoded, form->displacement, decoded.displacement))
        instruction->references[instruction->reference_count++] =
            (Reference){decoded.displacement, form->access};
    uint64_t immediate = decoded.immediate & bits_mask(form->operand_size);
    if (x86_names_address(&decoded, form->immediate, immediate))
        instruction->references[instruction->reference_count++] =
            (Reference){immediate, REFERENCE_ADDRESS};
    return true;
}

void x86_format(const Image *image, uint64_t address, GString *out) {
    size_t available = 0;
    const uint8_t *bytes = image_bytes(image, address, &available);
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!x86_decode_fully(image->pointer_size, bytes, available, &info, operands)) {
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
    ZydisFormatterFormatInstruction(&formatter, &info, operands, info.operand_count_visible, text,
                                    sizeof text, address, NULL);
    g_string_append(out, text);
    Decoded decoded;
    if (x86_read(image, address, &decoded) && decoded.form.length > info.length) {
        g_string_append(out, "; ");
        x86_format(image, address + info.length, out);
    }
}
