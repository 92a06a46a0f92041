#include "verify/target.h"

#include <elf.h>

enum { LINUX = 1 << SYSTEM_LINUX, WINDOWS = 1 << SYSTEM_WINDOWS, APPLE = 1 << SYSTEM_APPLE };

// clang-format off
static const Relocation x86_64[] = {
    {R_X86_64_64, LINK_WORD, LINK_DIRECT},
    {R_X86_64_PC32, LINK_DISTANCE, LINK_DIRECT},
    {R_X86_64_PLT32, LINK_DISTANCE, LINK_DIRECT},
    {R_X86_64_GOTPCREL, LINK_DISTANCE, LINK_SLOT},
    {R_X86_64_GOTPCRELX, LINK_DISTANCE, LINK_SLOT},
    {R_X86_64_REX_GOTPCRELX, LINK_DISTANCE, LINK_SLOT},
    {0},
};

static const Relocation x86[] = {
    {R_386_32, LINK_WORD, LINK_DIRECT},
    {R_386_PC32, LINK_DISTANCE, LINK_DIRECT},
    {R_386_PLT32, LINK_DISTANCE, LINK_DIRECT},
    {0},
};

static const Relocation arm[] = {
    {R_ARM_ABS32, LINK_WORD, LINK_DIRECT},
    {R_ARM_TARGET1, LINK_WORD, LINK_DIRECT},
    {R_ARM_CALL, LINK_ARM_BRANCH, LINK_VENEER},
    {R_ARM_JUMP24, LINK_ARM_BRANCH, LINK_VENEER},
    {R_ARM_MOVW_ABS_NC, LINK_ARM_LOW, LINK_DIRECT},
    {R_ARM_MOVT_ABS, LINK_ARM_HIGH, LINK_DIRECT},
    {0},
};

static const Relocation arm64_elf[] = {
    {R_AARCH64_ABS64, LINK_WORD, LINK_DIRECT},
    {R_AARCH64_CALL26, LINK_ARM64_BRANCH, LINK_VENEER},
    {R_AARCH64_JUMP26, LINK_ARM64_BRANCH, LINK_VENEER},
    {R_AARCH64_ADR_PREL_PG_HI21, LINK_ARM64_PAGE, LINK_DIRECT},
    {R_AARCH64_ADD_ABS_LO12_NC, LINK_ARM64_OFFSET, LINK_DIRECT},
    {R_AARCH64_LDST8_ABS_LO12_NC, LINK_ARM64_OFFSET, LINK_DIRECT},
    {R_AARCH64_LDST16_ABS_LO12_NC, LINK_ARM64_OFFSET, LINK_DIRECT},
    {R_AARCH64_LDST32_ABS_LO12_NC, LINK_ARM64_OFFSET, LINK_DIRECT},
    {R_AARCH64_LDST64_ABS_LO12_NC, LINK_ARM64_OFFSET, LINK_DIRECT},
    {R_AARCH64_LDST128_ABS_LO12_NC, LINK_ARM64_OFFSET, LINK_DIRECT},
    {R_AARCH64_ADR_GOT_PAGE, LINK_ARM64_PAGE, LINK_SLOT},
    {R_AARCH64_LD64_GOT_LO12_NC, LINK_ARM64_OFFSET, LINK_SLOT},
    {0},
};

static const Relocation arm64_macho[] = {
    {0, LINK_WORD, LINK_DIRECT},         // ARM64_RELOC_UNSIGNED
    {2, LINK_ARM64_BRANCH, LINK_VENEER}, // BRANCH26
    {3, LINK_ARM64_PAGE, LINK_DIRECT},   // PAGE21
    {4, LINK_ARM64_OFFSET, LINK_DIRECT}, // PAGEOFF12
    {5, LINK_ARM64_PAGE, LINK_SLOT},     // GOT_LOAD_PAGE21
    {6, LINK_ARM64_OFFSET, LINK_SLOT},   // GOT_LOAD_PAGEOFF12
    {0},
};

static const Relocation arm64_coff[] = {
    {14, LINK_WORD, LINK_DIRECT},        // IMAGE_REL_ARM64_ADDR64
    {3, LINK_ARM64_BRANCH, LINK_VENEER}, // BRANCH26
    {4, LINK_ARM64_PAGE, LINK_DIRECT},   // PAGEBASE_REL21
    {6, LINK_ARM64_OFFSET, LINK_DIRECT}, // PAGEOFFSET_12A
    {7, LINK_ARM64_OFFSET, LINK_DIRECT}, // PAGEOFFSET_12L
    {0},
};

#define X86_64 .relocations = x86_64, .frame_pointer = 6, .stack_pointer = 7
#define X86 .relocations = x86, .frame_pointer = 5, .stack_pointer = 4
// Their veneers are `ldr x16, .+8; br x16` and `ldr pc, [pc]`, which also changes to Thumb.
#define ARM64 .veneer = 0xd61f020058000050, .frame_pointer = 29, .stack_pointer = 31
#define ARM .relocations = arm, .veneer = 0xe59ff000, .frame_pointer = 11, .stack_pointer = 13

// A frame that is never realigned keeps its variables apart from the arguments that it passes.
#define X86_FLAGS "-fno-pic -fcf-protection=none -mstack-alignment=16 -mno-stack-arg-probe"
// This processor divides, so the C needs few helpers.
#define ARM_FLAGS "-fno-pic -marm -mcpu=cortex-a15 -mtp=cp15 -mfpu=neon-vfpv4 -mfloat-abi="

static const Target targets[] = {
    {MACHINE_X86_64, LINUX | APPLE, .triple = "x86_64-linux-gnu", X86_64,
     .flags = "-fPIE -fcf-protection=none"},
    {MACHINE_X86_64, WINDOWS, .triple = "x86_64-w64-windows-gnu-elf", X86_64,
     .flags = "-mno-stack-arg-probe", .headers = "/usr/x86_64-w64-mingw32/include"},
    {MACHINE_X86, LINUX, .flags = X86_FLAGS, X86},
    {MACHINE_X86, WINDOWS, .triple = "i686-w64-windows-gnu-elf", X86,
     .flags = X86_FLAGS, .headers = "/usr/i686-w64-mingw32/include"},
    {MACHINE_ARM64, LINUX, .flags = "-fPIC -march=armv8.3-a", .relocations = arm64_elf, ARM64},
    {MACHINE_ARM64, APPLE, .flags = "-fno-stack-check", .format = IMAGE_MACHO,
     .relocations = arm64_macho, ARM64},
    {MACHINE_ARM64, WINDOWS, .flags = "-mno-stack-arg-probe -march=armv8.3-a", .format = IMAGE_PE,
     .relocations = arm64_coff, ARM64},
    {MACHINE_ARM, LINUX, .triple = "arm-linux-gnueabihf", .flags = ARM_FLAGS "hard", ARM},
    {MACHINE_ARM, LINUX, true, .triple = "arm-linux-gnueabi", .flags = ARM_FLAGS "softfp", ARM},
};
// clang-format on

const Target *target_for(const Arch *arch) {
    for (const Target *target = targets; target < targets + G_N_ELEMENTS(targets); target++)
        if (target->machine == arch->machine && target->systems >> arch->system & 1 &&
            target->soft_float == arch->soft_float)
            return target;
    return NULL;
}

const Relocation *target_relocation(const Target *target, uint32_t type) {
    for (const Relocation *how = target->relocations; how->field; how++)
        if (how->type == type)
            return how;
    return NULL;
}

// An offset in a load or store counts in units of its size.
static unsigned offset_shift(uint32_t instruction) {
    bool is_access = (instruction & 0x3b000000) == 0x39000000;
    return !is_access ? 0 : (instruction & 0x04800000) == 0x04800000 ? 4 : instruction >> 30;
}

int64_t target_addend(const Relocation *how, const uint8_t *field) {
    uint32_t bits;
    memcpy(&bits, field, sizeof bits);
    switch (how->field) {
    case LINK_ARM64_BRANCH: return (int32_t)(bits << 6) >> 4;
    case LINK_ARM64_PAGE: return ((int32_t)(bits << 8) >> 11 & ~3) | (int32_t)(bits >> 29 & 3);
    case LINK_ARM64_OFFSET: return (bits >> 10 & 0xfff) << offset_shift(bits);
    case LINK_ARM_BRANCH: return (int32_t)(bits << 8) >> 6;
    case LINK_ARM_LOW:
    case LINK_ARM_HIGH: return (int16_t)((bits >> 4 & 0xf000) | (bits & 0xfff));
    default: return (int32_t)bits;
    }
}

static bool fits(uint64_t distance, unsigned bits) {
    return (distance + (UINT64_C(1) << (bits - 1))) >> bits == 0;
}

static void insert(uint8_t *field, uint32_t mask, uint64_t value) {
    uint32_t bits;
    memcpy(&bits, field, sizeof bits);
    bits = (bits & ~mask) | (value & mask);
    memcpy(field, &bits, sizeof bits);
}

bool target_patch(const Relocation *how, uint8_t *field, uint64_t place, uint64_t address,
                  unsigned word) {
    uint64_t distance = address - place, pages = (address >> 12) - (place >> 12);
    uint32_t instruction, half = how->field == LINK_ARM_HIGH ? address >> 16 : address;
    memcpy(&instruction, field, sizeof instruction);
    switch (how->field) {
    case LINK_WORD: memcpy(field, &address, word); return true;
    case LINK_DISTANCE: insert(field, UINT32_MAX, distance); return fits(distance, 32);
    case LINK_ARM64_BRANCH: insert(field, 0x3ffffff, distance >> 2); return fits(distance, 28);
    case LINK_ARM64_PAGE:
        insert(field, 0x60ffffe0, pages << 29 | (pages & 0x1ffffc) << 3);
        return fits(pages, 21);
    case LINK_ARM64_OFFSET:
        insert(field, 0xfff << 10, (address & 0xfff) >> offset_shift(instruction) << 10);
        return true;
    case LINK_ARM_BRANCH: insert(field, 0xffffff, distance >> 2); return fits(distance, 26);
    default: insert(field, 0xf0fff, (half & 0xf000) << 4 | (half & 0xfff)); return true;
    }
}
