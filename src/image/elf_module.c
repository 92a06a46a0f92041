// A Linux kernel module is an object that the kernel edits as it loads it. This makes the edits
// that turn its calls of the kernel's thunks back into what the source meant.
#include "image/elf_loader.h"

enum { CALL = 0xe8, JUMP = 0xe9, LENGTH = 5 };

bool elf_is_module_table(const char *name) {
    static const char *const tables[] = {".altinstr",          ".call_sites",
                                         ".ibt_endbr_seal",    ".orc_",
                                         ".parainstructions",  ".retpoline_sites",
                                         ".return_sites",      ".smp_locks",
                                         ".static_call_sites", "__bug_table",
                                         "__ex_table",         "__jump_table",
                                         "__mcount_loc",       "__patchable_function_entries",
                                         "__versions"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        if (g_str_has_prefix(name, tables[i]))
            return true;
    return false;
}

// The five bytes that stand for a call or a jump to `name`, or 0.
static uint64_t replacement(const char *name, uint64_t opcode) {
    static const char *const registers[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                            "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
    static const char indirect[] = "__x86_indirect_thunk_";
    const uint64_t nop = 0x0000441f0f, ret = 0xccccccccc3, through_rax = 0xd0ff409066;
    if (opcode == CALL && g_str_equal(name, "__fentry__"))
        return nop;
    if (opcode == JUMP && g_str_equal(name, "__x86_return_thunk"))
        return ret;
    for (uint64_t i = 0; g_str_has_prefix(name, indirect) && i < G_N_ELEMENTS(registers); i++)
        if (g_str_equal(name + strlen(indirect), registers[i]))
            return through_rax + (i / 8 << 16) + ((i % 8 + (opcode == JUMP ? 0x10 : 0)) << 32);
    return 0;
}

bool elf_replace_thunk(ElfLoader *loader, uint64_t place, const ElfTarget *target) {
    const Image *image = loader->image;
    const ImageSymbol *symbol = target->symbol ? &image->symbols.at[target->symbol - 1] : NULL;
    uint64_t opcode;
    if (image->machine != MACHINE_X86_64 || !symbol || !symbol->imported ||
        !image_read(image, place - 1, 1, &opcode) || (opcode != CALL && opcode != JUMP))
        return false;
    uint64_t code = replacement(symbol->name, opcode);
    return code && builder_put(&loader->b, place - 1, LENGTH, code);
}
