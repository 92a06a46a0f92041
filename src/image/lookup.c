// Finds what lies at an address. Each lookup is one binary search, and any thread may call it.
#include "base/reader.h"
#include "image/code.h"
#include "image/loader.h"

const ImageSection *image_section(const Image *image, uint64_t address) {
    uint32_t count = COUNT_UP_TO(image->sections, address);
    const ImageSection *section = count ? &image->sections.at[count - 1] : NULL;
    return section && address - section->address < section->size ? section : NULL;
}

const uint8_t *image_bytes(const Image *image, uint64_t address, size_t *available) {
    const ImageSection *section = image_section(image, address);
    *available = 0;
    if (!section || !section->bytes)
        return NULL;
    *available = section->size - (address - section->address);
    return section->bytes + (address - section->address);
}

bool image_read(const Image *image, uint64_t address, unsigned size, uint64_t *value) {
    const ImageSection *section = image_section(image, address);
    if (!section || section->kind == SECTION_IMPORTS || size > 8)
        return false;
    uint64_t offset = address - section->address;
    if (size > section->size - offset)
        return false;
    Reader reader = reader_over(section->bytes ? section->bytes + offset : NULL, size);
    *value = reader_unsigned(&reader, size);
    return true;
}

const char *image_string(const Image *image, uint64_t address) {
    const ImageSection *section = image_section(image, address);
    if (!section || !section->constant || !section->bytes)
        return NULL;
    uint64_t offset = address - section->address;
    const char *text = (const char *)section->bytes + offset;
    return memchr(text, 0, section->size - offset) ? text : NULL;
}

const ImageSymbol *image_symbol_at(const Image *image, uint64_t address) {
    uint32_t first = address ? COUNT_UP_TO(image->symbols, address - 1) : 0;
    bool found = first < image->symbols.count && image->symbols.at[first].address == address;
    return found ? &image->symbols.at[first] : NULL;
}

const ImageSymbol *image_symbol_over(const Image *image, uint64_t address) {
    uint32_t count = COUNT_UP_TO(image->index->extents, address);
    const Extent *extent = count ? &image->index->extents.at[count - 1] : NULL;
    bool inside = extent && address - extent->address < extent->size;
    return inside ? &image->symbols.at[extent->symbol] : NULL;
}

const ImageSymbol *image_symbol_named(const Image *image, const char *name) {
    return g_hash_table_lookup(image->index->names, name);
}

const ImagePointer *image_pointer(const Image *image, uint64_t address, uint64_t size) {
    uint32_t next = COUNT_UP_TO(image->pointers, address);
    const ImagePointer *all = image->pointers.at;
    if (next && size && address - all[next - 1].address < all[next - 1].size)
        return &all[next - 1];
    return next < image->pointers.count && all[next].address - address < size ? &all[next] : NULL;
}

uint64_t image_thread_address(const Image *image, uint64_t descriptor) {
    // A descriptor is two words: a module, which is 1 for all of ours, and an offset from the start
    // of the thread-local data.
    const ImageSection *section = image_section(image, descriptor);
    uint64_t module, offset;
    if (!section || section->kind != SECTION_LOADER ||
        !image_read(image, descriptor, image->pointer_size, &module) || module != 1 ||
        !image_read(image, descriptor + image->pointer_size, image->pointer_size, &offset))
        return 0;
    return image->index->thread_start + offset;
}

// Nearly every Arm instruction has the condition "always" in its top four bits. In Thumb code those
// are a short jump, which is rare, or with the next bit set the start of a long instruction.
uint64_t image_code_address(const Image *image, uint64_t address) {
    enum { WORDS = 6, ENOUGH = 7 };
    const uint32_t jump = 0xe12fff10;
    if (!image->mode_bit || address % 4)
        return address | image->mode_bit;
    unsigned score = 0;
    uint64_t word;
    for (unsigned i = 0; i < WORDS && image_read(image, address + 4 * (uint64_t)i, 4, &word); i++) {
        score += word >> 28 != 0xe ? 0 : word >> 27 & 1 ? 1 : 3;
        if (!score)
            break;
        if (score >= (i == 1 ? ENOUGH - 1 : ENOUGH) || (word & ~15U) == jump)
            return address;
    }
    return address | image->mode_bit;
}

const ImageRange *image_field(const Image *image, uint64_t address, uint64_t size) {
    uint32_t next = address ? COUNT_UP_TO(image->index->fields, address - 1) : 0;
    const ImageRange *field =
        next < image->index->fields.count ? &image->index->fields.at[next] : NULL;
    return field && field->address - address < size ? field : NULL;
}
