#include "arch/x86/x86.h"

const Arch *arch_for(const Image *image) {
    static const Arch *const by_machine[] = {[MACHINE_X86_64] = &x86_64_arch};
    return by_machine[image->machine];
}
