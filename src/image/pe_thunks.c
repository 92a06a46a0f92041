// An incremental link starts the code with a row of jumps, one for each function, and all calls and
// exports go through them.
#include "image/pe_loader.h"

enum { JUMP = 0xe9, JUMP_SIZE = 5, TRAP = 0xcc, MAX_LEAD = 16, MIN_THUNKS = 16 };

static uint64_t past_thunk(const Image *image, ImageRange row, uint64_t address) {
    uint64_t distance;
    if (address - row.address >= row.size || (address - row.address) % JUMP_SIZE ||
        !image_read(image, address + 1, 4, &distance))
        return address;
    uint64_t target = address + JUMP_SIZE + (uint64_t)bits_signed(distance, 4);
    return image_is_code(image, target) ? target : address;
}

static ImageRange find_row(const Image *image) {
    VEC_EACH (section, image->sections) {
        if (section->kind != SECTION_CODE || !section->bytes)
            continue;
        uint64_t start = 0, end;
        while (start < MIN(section->size, MAX_LEAD) && section->bytes[start] == TRAP)
            start++;
        for (end = start; end + JUMP_SIZE <= section->size && section->bytes[end] == JUMP;)
            end += JUMP_SIZE;
        if (end - start >= (uint64_t)MIN_THUNKS * JUMP_SIZE)
            return (ImageRange){.address = section->address + start, .size = end - start};
    }
    return (ImageRange){0};
}

void pe_find_thunks(PeLoader *l) {
    Image *image = l->image;
    bool is_x86 = image->machine == MACHINE_X86 || image->machine == MACHINE_X86_64;
    ImageRange row = is_x86 ? find_row(image) : (ImageRange){0};
    if (!row.size)
        return;
    image_carve(image, row.address, row.size, "thunks", SECTION_STUBS, true);
    image->entry = past_thunk(image, row, image->entry);
    VEC_EACH (symbol, image->symbols)
        symbol->address = past_thunk(image, row, symbol->address);
    VEC_EACH (address, image->constructors)
        *address = past_thunk(image, row, *address);
}
