// Any bytes decode or are refused, and whatever lifts is well formed.
#pragma once

#include "arch/arch.h"
#include "image/loader.h"

// Takes the bytes as code for the image's target, from `offset` on.
static inline int fuzz_code(Image image, const uint8_t *data, size_t size, unsigned offset) {
    enum { START = 0x1000 };
    static ImageIndex no_symbols;
    ImageSection section = {.address = START, .size = size, .bytes = data, .constant = true};
    image.sections = (typeof(image.sections)){&section, 1, 1};
    image.index = &no_symbols;
    const Arch *arch = arch_for(&image);
    Arena arena = {0};
    IrFunc *f = ir_new(&arena, &image, START, size);
    ir_add_block(f, START);
    Lifter lifter = {.f = f};
    for (unsigned i = 0; i < arch->register_count; i++)
        lifter.registers[i] =
            ir_make_raw(f, (IrNode){.op = IR_PARAM, .size = arch->register_sizes[i], .aux = i});
    Instruction instruction;
    for (uint64_t at = START + offset;
         arch->decode(&image, arch_within(at, lifter.context), &instruction);
         at += instruction.length)
        if (arch->lift(&lifter, at) != instruction.length)
            break;
    IrRef results[ARCH_MAX_REGISTERS];
    unsigned count = 0;
    for (unsigned i = 0; i < arch->register_count; i++)
        if (arch->register_sizes[i] > 1)
            results[count++] = lifter.registers[i];
    f->blocks.at[0].exit = ir_add(f, (IrNode){.op = IR_RETURN}, results, count);
    g_assert_cmpstr(lifter.unsupported ? NULL : ir_verify(f), ==, NULL);
    arena_free(&arena);
    return 0;
}
