// An instruction as Zydis gives it, and the facts that discovery and lifting must agree on.
#pragma once

#include <Zydis/Zydis.h>

#include "arch/x86/x86.h"

typedef struct {
    const Image *image;
    uint64_t address;
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;

// Hidden operands are those that assembly text leaves out. They take time, so they are optional.
bool x86_read(const Image *image, uint64_t address, bool hidden, Decoded *decoded);
Flow x86_flow(const ZydisDecodedInstruction *info);
// Whether an immediate, or a memory operand's displacement, is an address of the image.
bool x86_names_address(const Decoded *decoded, const ZydisDecodedOperand *operand,
                       uint64_t *address);

// Our register that holds `reg` (the low half of a vector), or ARCH_NO_REGISTER.
static inline unsigned x86_register(ZydisRegister reg) {
    if (reg >= ZYDIS_REGISTER_AX && reg <= ZYDIS_REGISTER_R15)
        return (reg - ZYDIS_REGISTER_AX) % 16;
    if (reg >= ZYDIS_REGISTER_AL && reg <= ZYDIS_REGISTER_R15B)
        return reg - (reg < ZYDIS_REGISTER_AH ? ZYDIS_REGISTER_AL : ZYDIS_REGISTER_AH);
    if (reg >= ZYDIS_REGISTER_XMM0 && reg <= ZYDIS_REGISTER_ZMM31) {
        unsigned number = (reg - ZYDIS_REGISTER_XMM0) % 32;
        return number < 16 ? X86_XMM(number) : ARCH_NO_REGISTER;
    }
    if (reg >= ZYDIS_REGISTER_ST0 && reg <= ZYDIS_REGISTER_ST7)
        return X86_ST0 + reg - ZYDIS_REGISTER_ST0;
    if (reg >= ZYDIS_REGISTER_MM0 && reg <= ZYDIS_REGISTER_MM7)
        return X86_MM0 + reg - ZYDIS_REGISTER_MM0;
    return ARCH_NO_REGISTER;
}

static inline bool x86_is_vector(unsigned reg) {
    return reg >= X86_XMM0 && reg < X86_FLAGS;
}
