// The table of targets: a processor, as one system's compilers use it.
#include "arch/x86/x86.h"

// clang-format off
#define LP64(long_double, signed_char, ...)  {8, 8, long_double, 4, 8, signed_char, __VA_ARGS__}
#define LLP64(long_double)              {8, 4, long_double, 2, 8, true, 8, .is_windows = true}

static const Arch targets[] = {
    {X86_64_PROCESSOR, .system = SYSTEM_LINUX, .triple = "x86_64-linux-gnu",
     .model = LP64(16, true, .va_list_size = 24), .convention = &x86_64_system_v},
    {X86_64_PROCESSOR, .system = SYSTEM_APPLE, .triple = "x86_64-apple-macos11",
     .model = LP64(16, true, 24, .is_apple = true), .convention = &x86_64_system_v},
    {X86_64_PROCESSOR, .system = SYSTEM_WINDOWS, .triple = "x86_64-w64-windows-gnu",
     .model = LLP64(16), .convention = &x86_64_microsoft},
    {X86_32_PROCESSOR, .system = SYSTEM_LINUX, .triple = "i686-linux-gnu",
     .model = {4, 4, 12, 4, 4, true, .va_list_size = 4}, .convention = &x86_32_system_v},
    {X86_32_PROCESSOR, .system = SYSTEM_WINDOWS, .triple = "i686-w64-windows-gnu",
     .model = {4, 4, 12, 2, 8, true, 4, .is_windows = true}, .convention = &x86_32_microsoft},
};
// clang-format on

const Arch *arch_for(const Image *image) {
    for (const Arch *arch = targets; arch < targets + G_N_ELEMENTS(targets); arch++)
        if (arch->machine == image->machine && arch->system == image->system &&
            arch->soft_float == image->soft_float)
            return arch;
    return NULL;
}
