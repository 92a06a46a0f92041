// Loads any bytes as an executable or an archive, and checks that what comes out keeps image.h's
// promises.
#include "image/image.h"

#include <stdlib.h>

static void require(bool condition) {
    if (!condition)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    Image *image = image_parse("input", bytes, size, &error);
    require(!image != !error);
    if (!image)
        return 0;
    VEC_EACH (section, image->sections) {
        uint64_t last = section->address + section->size - 1, value;
        require(image_section(image, last) == section);
        require(image_read(image, last, 1, &value) || section->kind == SECTION_IMPORTS);
    }
    VEC_EACH (symbol, image->symbols) {
        require(image_symbol_named(image, symbol->name));
        require(image_symbol_at(image, symbol->address));
    }
    VEC_EACH (pointer, image->pointers)
        require(image_pointer(image, pointer->address, 1) == pointer);
    VEC_EACH (range, image->unwind)
        require(image_section(image, range->address));
    image_close(image);
    return 0;
}
