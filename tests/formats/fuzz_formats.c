// Loads any bytes as a PE, COFF, Mach-O or Go file, and reads what is only read on demand: the
// exception tables, and each name's demangling. Seed it with the files that test_pe and test_macho
// build.
#include "base/demangle.h"
#include "image/handlers.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Image *image = image_parse("/input", bytes, size, NULL);
    if (!image)
        return 0;
    Arena arena = {0};
    VEC_EACH (section, image->sections)
        if (image_section(image, section->address + section->size - 1) != section)
            abort();
    VEC_EACH (range, image->unwind) {
        image_find_handlers(image, range->address, 64, &(ImageHandlers){0}, &arena);
        arena_reset(&arena);
    }
    VEC_EACH (symbol, image->symbols) {
        demangle_words(&arena, symbol->name);
        image_find_handlers(image, symbol->address, 64, &(ImageHandlers){0}, &arena);
        arena_reset(&arena);
    }
    arena_free(&arena);
    image_close(image);
    return 0;
}
