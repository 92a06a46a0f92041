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

bool x86_read(const Image *image, uint64_t address, Decoded *decoded) {
    size_t available = 0;
    const uint8_t *bytes = image_bytes(image, address, &available);
    const X86Form *form = &decoded->form;
    if (!x86_form(bytes, available, &decoded->form))
        return false;
    uint8_t padded[READABLE];
    if (available < READABLE)
        bytes = memcpy(memset(padded, 0, sizeof padded), bytes, available);
    uint64_t end = address + form->length;
    decoded->image = image;
    decoded->address = address;
    decoded->displacement = field_value(bytes, form->displacement, end);
    // The one immediate that has no bytes is the 1 of a shift.
    decoded->immediate = field_value(bytes, form->immediate, end) + !form->immediate.size;
    return true;
}

bool x86_decode(const Image *image, uint64_t address, Instruction *instruction) {
    Decoded decoded;
    if (!x86_read(image, address, &decoded))
        return false;
    const X86Form *form = &decoded.form;
    bool direct = form->immediate.relative;
    instruction->length = form->length;
    instruction->flow = form->flow;
    instruction->indirect = (form->flow == FLOW_JUMP || form->flow == FLOW_CALL) && !direct;
    instruction->padding = form->padding;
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
    if (!x86_decode_fully(bytes, available, &info, operands)) {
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
}
