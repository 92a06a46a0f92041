// The x86 processor: its register numbers, and the entry points behind its Arch.
#pragma once

#include "arch/arch.h"

// The general registers are in the order of their encoding.
enum {
    X86_RAX,
    X86_RCX,
    X86_RDX,
    X86_RBX,
    X86_RSP,
    X86_RBP,
    X86_RSI,
    X86_RDI,
    X86_R8,
    X86_R9,
    X86_R10,
    X86_R11,
    X86_XMM0 = 16, // two registers each
    X86_FLAGS = X86_XMM0 + 32,
    X86_ST0,                   // the top of the x87 stack, so a push renames all eight
    X86_CONTROL = X86_ST0 + 8, // the x87 control word
    X86_STATUS,                // the four condition bits of the x87 status word, in place
    X86_DIRECTION,             // a boolean
    X86_MM0,                   // apart from the x87 stack, as programs never mix the two
    X86_REGISTER_COUNT = X86_MM0 + 8,
};

enum { X86_DEFAULT_CONTROL = 0x37f }; // round to nearest, at full precision, with no traps

#define X86_XMM(number) (X86_XMM0 + 2 * (number))
#define X86_RANGE(first, count) ((((RegisterSet)1 << (count)) - 1) << (first))

extern const Arch x86_64_arch;

bool x86_decode(const Image *image, uint64_t address, Instruction *instruction);
void x86_format(const Image *image, uint64_t address, GString *out);
void x86_enter(Lifter *lifter);
unsigned x86_lift(Lifter *lifter, uint64_t address);
