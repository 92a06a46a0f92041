// Decoding for discovery and listings: control flow, written registers, named addresses and text.
#include "arch/x86/decode.h"

static inline uint64_t field_value(const uint8_t *bytes, X86Field field, uint64_t end) {
    uint64_t value = 0;
    for (unsigned i = field.size; i > 0; i--)
        value = value << 8 | bytes[field.offset + i - 1];
    return (field.is_signed ? (uint64_t)bits_signed(value, field.size) : value) +
           (field.relative ? end : 0);
}

bool x86_read(const Image *image, uint64_t address, Decoded *decoded) {
    size_t available = 0;
    const uint8_t *bytes = image_bytes(image, address, &available);
    const X86Form *form = &decoded->form;
    if (!x86_form(bytes, available, &decoded->form))
        return false;
    uint64_t end = address + form->length;
    decoded->image = image;
    decoded->address = address;
    decoded->displacement =
        form->displacement.size ? field_value(bytes, form->displacement, end) : 0;
    // The one immediate that has no bytes is the 1 of a shift.
    decoded->immediate = form->immediate.size ? field_value(bytes, form->immediate, end) : 1;
    return true;
}

bool x86_decode(const Image *image, uint64_t address, Instruction *instruction) {
    Decoded decoded;
    if (!x86_read(image, address, &decoded))
        return false;
    const X86Form *form = &decoded.form;
    bool direct = form->immediate.relative;
    *instruction = (Instruction){
        .length = form->length,
        .flow = form->flow,
        .indirect = !direct && (form->flow == FLOW_JUMP || form->flow == FLOW_CALL),
        .padding = form->padding,
        .target = direct ? decoded.immediate : 0,
        .writes = form->writes,
    };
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
