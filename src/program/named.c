// Gathers the addresses that the program's instructions name, once for all its decompilations.
#include "base/sorted.h"
#include "program/program.h"

// Adds the addresses that an instruction may go on to compute with. What it reads may be the base
// of an index, unless it can only name it from its own address.
static void add_taken(const Image *image, const Reference *reference, Arena *arena,
                      Addresses *taken) {
    const ImagePointer *slot =
        reference->kind == REFERENCE_READ ? image_pointer(image, reference->address, 1) : NULL;
    const ImageSection *section = slot ? image_section(image, slot->address) : NULL;
    if (section && section->constant)
        VEC_PUSH(arena, *taken, slot->target);
    if (reference->kind == REFERENCE_ADDRESS || image->fixed || image->pointer_size == 4 ||
        image->format == IMAGE_PE)
        VEC_PUSH(arena, *taken, reference->address);
}

// Adds the function's references to `all`, and returns the addresses that it takes.
static Addresses read_code(const Program *program, const Function *function, Addresses *all,
                           Arena *arena) {
    Addresses taken = {0};
    VEC_EACH (block, function->blocks) {
        Instruction instruction;
        for (uint64_t at = block->address; at < block->address + block->size &&
                                           program_decode(program, function, at, &instruction);
             at += instruction.length)
            for (unsigned i = 0; i < instruction.reference_count; i++) {
                VEC_PUSH(arena, *all, instruction.references[i].address);
                add_taken(program->image, &instruction.references[i], arena, &taken);
            }
    }
    SORTED_UNIQUE(taken);
    return taken;
}

const Named *program_named(const Program *program) {
    Named *named = program->named;
    if (named->taken)
        return named;
    Arena scratch = {0};
    named->taken = ARENA_NEW(&named->arena, Addresses, program->functions.count);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        named->taken[i] = read_code(program, &program->functions.at[i], &named->all, &scratch);
        VEC_COPY(&named->arena, named->taken[i]);
    }
    SORTED_UNIQUE(named->all);
    VEC_COPY(&named->arena, named->all);
    arena_free(&scratch);
    return named;
}
