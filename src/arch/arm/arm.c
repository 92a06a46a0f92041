// The registers of 32-bit Arm.
#include "arch/arm/arm.h"

#define SIX(prefix) prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5"
#define TEN(prefix) SIX(prefix), prefix "6", prefix "7", prefix "8", prefix "9"
#define FOUR(first) (first), (first) + 1, (first) + 2, (first) + 3
#define SIXTEEN(first) FOUR(first), FOUR((first) + 4), FOUR((first) + 8), FOUR((first) + 12)

// clang-format off
const char *const arm_names[ARM_REGISTER_COUNT] = {
    TEN("r"), "r10", "r11", "ip", "sp", "lr",
    TEN("s"), TEN("s1"), TEN("s2"), "s30", "s31",
    "d16", "d17", "d18", "d19", TEN("d2"), "d30", "d31",
    "flags", "fpscr", "ge", "exclusive",
};

// Compilers name a double by the s registers that make it up.
const uint8_t arm_dwarf_registers[ARM_DWARF_COUNT] = {
    FOUR(0), FOUR(4), FOUR(8), ARM_IP, ARM_SP, ARM_LR, [15 ... 63] = ARCH_NO_REGISTER,
    SIXTEEN(ARM_S0), SIXTEEN(ARM_S0 + 16),
};
// clang-format on

const uint8_t arm_sizes[ARM_REGISTER_COUNT] = {
    [ARM_R0... ARM_D16 - 1] = 4, [ARM_D16... ARM_FLAGS - 1] = 8, [ARM_FLAGS] = 1,
    [ARM_FLOAT_FLAGS] = 1,       [ARM_LANE_FLAGS] = 4,           [ARM_EXCLUSIVE] = 8,
};

void arm_enter(G_GNUC_UNUSED Lifter *lifter) {}
