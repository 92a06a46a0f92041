#include "arch/x86/decode.h"

void x86_enter(Lifter *lifter) {
    lifter_set(lifter, X86_CONTROL, ir_const(lifter->f, 2, 0x37f));
    lifter_set(lifter, X86_DIRECTION, ir_const(lifter->f, 1, 0));
}

unsigned x86_lift(Lifter *lifter, uint64_t address) {
    Decoded decoded;
    bool valid = x86_read(lifter->f->image, address, false, &decoded);
    lifter->unsupported = valid ? ZydisMnemonicGetString(decoded.info.mnemonic) : "(bad)";
    return 0;
}
