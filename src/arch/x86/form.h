// What an instruction is, apart from the numbers in its displacement and immediate.
#pragma once

#include <Zydis/Zydis.h>

#include "arch/x86/x86.h"

#define M(name) ZYDIS_MNEMONIC_##name

typedef enum { OPERAND_NONE, OPERAND_REGISTER, OPERAND_MEMORY, OPERAND_IMMEDIATE } OperandKind;

typedef struct {
    uint8_t kind;
    uint8_t size; // in bytes; 0 for a whole structure, such as a saved state
    uint8_t reg;  // ours, or ARCH_NO_REGISTER
    bool high;    // ah, ch, dh or bh
} X86Operand;

// A number among the instruction's bytes; the size is 0 if there is none.
typedef struct {
    uint8_t offset, size;
    bool is_signed;
    bool relative;    // to the end of the instruction
    bool may_address; // it is wide enough, and so used, that it could be an address of the image
} X86Field;

enum {
    X86_LOCK = 1 << 0,
    X86_REP = 1 << 1, // of any kind
    X86_REPNE = 1 << 2,
    X86_FS = 1 << 3,
    X86_GS = 1 << 4,
    X86_SHORT_ADDRESS = 1 << 5,
    X86_WIDE = 1 << 6,     // REX.W or VEX.W
    X86_HIGH_REG = 1 << 7, // REX.R
    X86_ODD_ADDRESS = X86_FS | X86_GS | X86_SHORT_ADDRESS,
};

typedef struct {
    RegisterSet writes;
    uint16_t mnemonic; // this and the category are Zydis's
    uint16_t older;    // the mnemonic that an AVX instruction extends, or 0
    uint8_t category, flow;
    uint8_t length, prefixes, opcode, modrm;
    uint8_t operand_size, address_size;
    bool padding : 1, far : 1;
    bool ambiguous : 1;   // its numbers, or the code that it calls, may give it another meaning
    bool is_avx : 1;      // and not AVX-512
    bool is_256 : 1;      // it has vectors of 32 bytes
    bool sets_vector : 1; // AVX writes the whole of its first operand, a vector register
    bool has_first_source : 1; // which the second operand stands in for, wherever it would be read
    uint8_t operand_count;     // of those that assembly text shows
    X86Operand operands[4];
    // Of the memory operand:
    uint8_t base, index, scale;
    uint8_t access; // a ReferenceKind
    X86Field displacement, immediate;
} X86Form;

// False if the bytes are no instruction of code with pointers of `word` bytes. Any thread may call
// it.
bool x86_form(unsigned word, const uint8_t *bytes, size_t available, X86Form *form);
// Zydis's whole account of the instruction, which takes many times as long.
bool x86_decode_fully(unsigned word, const uint8_t *bytes, size_t available,
                      ZydisDecodedInstruction *info,
                      ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]);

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

// The register with bytes 8 * word to 8 * word + 7 of the vector that starts at `reg`.
static inline unsigned x86_vector_word(unsigned reg, unsigned word) {
    return word < 2 ? reg + word : reg - X86_XMM0 + X86_YMM0 + word - 2;
}
