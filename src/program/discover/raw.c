#include "program/discover/raw.h"

#include "base/sorted.h"
#include "image/code.h"

enum { MIN_DATA = 8, WIDEST_LITERAL = 8 };

typedef VEC(ByteRange) ByteRanges;

// Its blocks, and the literals that they read.
static void add_code(const Program *program, const Function *function, ByteRanges *code,
                     Arena *arena) {
    uint64_t bytes = ~(uint64_t)program->image->mode_bit;
    uint64_t end = function->address;
    Instruction instruction;
    VEC_EACH (block, function->blocks) {
        VEC_PUSH(arena, *code, (ByteRange){block->address & bytes, block->size});
        // What lies between its blocks is its own.
        if (block->address > end && SORTED_RANK(program->functions, block->address) ==
                                        SORTED_RANK(program->functions, function->address))
            VEC_PUSH(arena, *code, (ByteRange){end & bytes, block->address - end});
        end = MAX(end, block->address + block->size);
        for (uint64_t at = block->address;
             program->arch->code_alignment > 1 && at < block->address + block->size &&
             program->arch->decode(program->image, at, &instruction);
             at += instruction.length)
            if (instruction.reference_count && instruction.references[0].kind == REFERENCE_READ)
                VEC_PUSH(
                    arena, *code,
                    (ByteRange){instruction.references[0].address, program->image->pointer_size});
    }
}

// Padding is no data, but any text is.
static bool is_data(const Program *program, uint64_t address, uint64_t end) {
    const Image *image = program->image;
    Instruction instruction;
    uint64_t at = address;
    while (at < end && program->arch->decode(image, image_code_address(image, at), &instruction) &&
           instruction.padding)
        at += instruction.length;
    return at + MIN_DATA <= end;
}

Program *program_separate_data(Program *program, Image *image, unsigned jobs) {
    Arena arena = {0};
    ByteRanges code = {0};
    VEC(ImageRange) data = {0};
    VEC_EACH (function, program->functions)
        add_code(program, function, &code, &arena);
    VEC_EACH (stub, program->stubs)
        VEC_PUSH(&arena, code,
                 (ByteRange){stub->address & ~(uint64_t)image->mode_bit, 2 * WIDEST_LITERAL});
    const ImageSection *text = &image->sections.at[image->sections.count - 1];
    uint64_t at = text->address, end = at + text->size;
    VEC_PUSH(&arena, code, (ByteRange){end, 0});
    SORTED_SORT(code);
    VEC_EACH (range, code) {
        if (range->address > at && range->address <= end && is_data(program, at, range->address))
            VEC_PUSH(&arena, data, (ImageRange){.address = at, .size = range->address - at});
        at = MAX(at, range->address + range->size);
    }
    program_free(program);
    image_mark_data(image, data.at, data.count);
    arena_free(&arena);
    return program_discover(image, jobs);
}
