#include "verify/target.h"

#include <elf.h>

static const Target targets[] = {
    {
        .machine = MACHINE_X86_64,
        .processor = "x86-64",
        .flags =
            (const char *const[]){"-fPIE", "-ftls-model=local-exec", "-fcf-protection=none", NULL},
        .relocations =
            (const Relocation[]){
                {R_X86_64_64, LINK_ABSOLUTE, 8},
                {R_X86_64_PC32, LINK_RELATIVE, 4},
                {R_X86_64_PLT32, LINK_RELATIVE, 4},
                {R_X86_64_GOTPCREL, LINK_SLOT, 4},
                {R_X86_64_GOTPCRELX, LINK_SLOT, 4},
                {R_X86_64_REX_GOTPCRELX, LINK_SLOT, 4},
                {R_X86_64_TPOFF32, LINK_THREAD, 4},
                {0},
            },
        .frame_pointer = 6,
        .stack_pointer = 7,
        .largest_in_registers = 16,
    },
};

const Target *target_for(const Image *image) {
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (targets[i].machine == image->machine)
            return &targets[i];
    return NULL;
}
