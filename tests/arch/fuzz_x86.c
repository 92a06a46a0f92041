// Any bytes decode or are refused, and whatever lifts is well formed.
#include "arch/x86/x86.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { START = 0x1000 };
    ImageSection section = {.address = START, .size = size, .bytes = data};
    Image image = {.machine = size & 1 ? MACHINE_X86 : MACHINE_X86_64,
                   .system = size & 2 ? SYSTEM_WINDOWS : SYSTEM_LINUX,
                   .pointer_size = size & 1 ? 4 : 8,
                   .sections = {&section, 1, 1}};
    const Arch *arch = arch_for(&image);
    Arena arena = {0};
    IrFunc *f = ir_new(&arena, &image, START, size);
    ir_add_block(f, START);
    Lifter lifter = {.f = f};
    for (unsigned i = 0; i < arch->register_count; i++)
        lifter.registers[i] =
            ir_make_raw(f, (IrNode){.op = IR_PARAM, .size = arch->register_sizes[i], .aux = i});
    Instruction instruction;
    for (uint64_t at = START; arch->decode(&image, at, &instruction); at += instruction.length)
        if (arch->lift(&lifter, at) != instruction.length)
            break;
    IrRef results[] = {lifter.registers[X86_RAX], lifter.registers[X86_XMM0],
                       lifter.registers[X86_ST0]};
    f->blocks.at[0].exit = ir_add(f, (IrNode){.op = IR_RETURN}, results, G_N_ELEMENTS(results));
    g_assert_cmpstr(lifter.unsupported ? NULL : ir_verify(f), ==, NULL);
    arena_free(&arena);
    return 0;
}
