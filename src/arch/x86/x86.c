// The registers of x86, in 64-bit and in 32-bit code.
#include "arch/x86/x86.h"

// clang-format off
#define EIGHT(prefix) \
    prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6", prefix "7"
#define HALVES(name) name, name "h"
#define FOUR(v, a, b, c, d) HALVES(v #a), HALVES(v #b), HALVES(v #c), HALVES(v #d)
#define VECTORS(v) FOUR(v, 0, 1, 2, 3), FOUR(v, 4, 5, 6, 7), FOUR(v, 8, 9, 10, 11), FOUR(v, 12, 13, 14, 15)
#define NAMES(r) { \
    r "ax", r "cx", r "dx", r "bx", r "sp", r "bp", r "si", r "di", \
    "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", \
    VECTORS("xmm"), "flags", EIGHT("st"), "fcw", "fsw", "df", EIGHT("mm"), VECTORS("ymm")}
const char *const x86_64_names[X86_REGISTER_COUNT] = NAMES("r");
const char *const x86_32_names[X86_REGISTER_COUNT] = NAMES("e");

#define SIZES(word) { \
    [X86_RAX ... X86_XMM0 - 1] = (word), [X86_XMM0 ... X86_FLAGS - 1] = 8, [X86_FLAGS] = 1, \
    [X86_ST0 ... X86_ST0 + 7] = 10, [X86_CONTROL] = 2, [X86_STATUS] = 2, [X86_DIRECTION] = 1, \
    [X86_MM0 ... X86_REGISTER_COUNT - 1] = 8}
const uint8_t x86_64_sizes[X86_REGISTER_COUNT] = SIZES(8);
const uint8_t x86_32_sizes[X86_REGISTER_COUNT] = SIZES(4);

#define FOUR_XMM(first) X86_XMM(first), X86_XMM(first + 1), X86_XMM(first + 2), X86_XMM(first + 3)
const uint8_t x86_64_dwarf_registers[X86_64_DWARF_COUNT] = {
    X86_RAX, X86_RDX, X86_RCX, X86_RBX, X86_RSI, X86_RDI, X86_RBP, X86_RSP,
    8, 9, 10, 11, 12, 13, 14, 15, ARCH_NO_REGISTER,
    FOUR_XMM(0), FOUR_XMM(4), FOUR_XMM(8), FOUR_XMM(12),
};
const uint8_t x86_32_dwarf_registers[X86_32_DWARF_COUNT] = {
    X86_RAX, X86_RCX, X86_RDX, X86_RBX, X86_RSP, X86_RBP, X86_RSI, X86_RDI,
    [8 ... 20] = ARCH_NO_REGISTER, FOUR_XMM(0), FOUR_XMM(4),
};
// clang-format on
