// The table of targets: a processor, as one system's compilers use it.
#include "arch/arm/arm.h"
#include "arch/arm64/arm64.h"
#include "arch/go.h"
#include "arch/swift.h"
#include "arch/x86/x86.h"
#include "image/go.h"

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
    {ARM64_PROCESSOR, .system = SYSTEM_LINUX, .triple = "aarch64-linux-gnu",
     .model = LP64(16, false, .va_list_size = 32, .has_quad = true), .convention = &arm64_standard},
    {ARM64_PROCESSOR, .system = SYSTEM_APPLE, .triple = "arm64-apple-macos11",
     .model = LP64(8, true, 8, .is_apple = true), .convention = &arm64_apple},
    {ARM64_PROCESSOR, .system = SYSTEM_WINDOWS, .triple = "aarch64-w64-windows-gnu",
     .model = LLP64(8), .convention = &arm64_microsoft},
    {ARM_PROCESSOR, .system = SYSTEM_LINUX, .triple = "armv7-linux-gnueabihf",
     .model = {4, 4, 8, 4, 8, false, .va_list_size = 4}, .convention = &arm_hard_float},
    {ARM_PROCESSOR, .system = SYSTEM_LINUX, .soft_float = true, .triple = "armv7-linux-gnueabi",
     .model = {4, 4, 8, 4, 8, false, .va_list_size = 4}, .convention = &arm_soft_float},
};
// clang-format on

const Arch *arch_for(const Image *image) {
    for (const Arch *arch = targets; arch < targets + G_N_ELEMENTS(targets); arch++)
        if (arch->machine == image->machine && arch->system == image->system &&
            arch->soft_float == image->soft_float)
            return image_has_go_registers(image) ? go_arch(arch)
                   : swift_is_object(image)      ? swift_arch(arch)
                                                 : arch;
    return NULL;
}
