// The registers of x86-64 and its calling conventions.
#include "arch/x86/x86.h"

#define EIGHT(prefix)                                                                              \
    prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6", prefix "7"
#define HALVES(number) "xmm" #number, "xmm" #number "h"

// clang-format off
static const char *const names[X86_REGISTER_COUNT] = {
    "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
    "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
    HALVES(0), HALVES(1), HALVES(2), HALVES(3), HALVES(4), HALVES(5), HALVES(6), HALVES(7),
    HALVES(8), HALVES(9), HALVES(10), HALVES(11), HALVES(12), HALVES(13), HALVES(14), HALVES(15),
    "flags", EIGHT("st"), "fcw", "fsw", "df", EIGHT("mm"),
};

#define FOUR_XMM(first) X86_XMM(first), X86_XMM(first + 1), X86_XMM(first + 2), X86_XMM(first + 3)
static const uint8_t dwarf_registers[] = {
    X86_RAX, X86_RDX, X86_RCX, X86_RBX, X86_RSI, X86_RDI, X86_RBP, X86_RSP,
    8, 9, 10, 11, 12, 13, 14, 15, ARCH_NO_REGISTER,
    FOUR_XMM(0), FOUR_XMM(4), FOUR_XMM(8), FOUR_XMM(12),
};
// clang-format on

static const uint8_t sizes[X86_REGISTER_COUNT] = {
    [X86_RAX... X86_FLAGS - 1] = 8,
    [X86_FLAGS] = 1,
    [X86_ST0... X86_ST0 + 7] = 10,
    [X86_CONTROL] = 2,
    [X86_STATUS] = 2,
    [X86_DIRECTION] = 1,
    [X86_MM0... X86_MM0 + 7] = 8,
};

static const Convention system_v = {
    .name = "System V",
    .int_arguments = {6, {X86_RDI, X86_RSI, X86_RDX, X86_RCX, X86_R8, X86_R9}},
    .float_arguments = {8,
                        {X86_XMM(0), X86_XMM(1), X86_XMM(2), X86_XMM(3), X86_XMM(4), X86_XMM(5),
                         X86_XMM(6), X86_XMM(7)}},
    .int_results = {2, {X86_RAX, X86_RDX}},
    .float_results = {2, {X86_XMM(0), X86_XMM(1)}},
    .long_double_results = {2, {X86_ST0, X86_ST0 + 1}},
    .clobbered = X86_RANGE(X86_RAX, 3) | X86_RANGE(X86_RSI, 6) | X86_RANGE(X86_XMM0, 32) |
                 X86_RANGE(X86_FLAGS, 1) | X86_RANGE(X86_ST0, 8) | X86_RANGE(X86_STATUS, 1) |
                 X86_RANGE(X86_MM0, 8),
    .float_count = X86_RAX,
    .static_chain = X86_R10,
    .return_address = 8,
    .stack_alignment = 16,
    .red_zone = 128,
    .va_list = {.size = 24, .stack_field = 8, .registers_field = 16, .float_stride = 16},
};

const Arch x86_64_arch = {
    .name = "x86-64",
    .triple = "x86_64-linux-gnu",
    .model = {.pointer_size = 8, .long_size = 8, .long_double_size = 16, .char_is_signed = true},
    .register_count = X86_REGISTER_COUNT,
    .stack_pointer = X86_RSP,
    .flags = X86_FLAGS,
    .register_names = names,
    .register_sizes = sizes,
    .dwarf_registers = dwarf_registers,
    .dwarf_register_count = sizeof dwarf_registers,
    .convention = &system_v,
    .decode = x86_decode,
    .format = x86_format,
    .enter = x86_enter,
    .lift = x86_lift,
};
