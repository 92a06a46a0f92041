#include "inspect/layout.h"

LayoutFormat layout_format(Reader file) {
    // Java's classes start as universal files do, and have their version where those have a count.
    enum { FIRST_JAVA_VERSION = 45 };
    if (reader_left(&file) >= 2 && memcmp(file.at, "MZ", 2) == 0)
        return LAYOUT_PE;
    uint32_t magic = __builtin_bswap32(reader_unsigned(&file, 4));
    uint32_t count = __builtin_bswap32(reader_unsigned(&file, 4));
    switch (magic) {
    case 0x7f454c46: return LAYOUT_ELF;
    case 0xcffaedfe:
    case 0xcefaedfe:
    case 0xfeedface:
    case 0xfeedfacf: return LAYOUT_MACHO;
    case 0xcafebabe:
    case 0xcafebabf: return count < FIRST_JAVA_VERSION ? LAYOUT_MACHO : LAYOUT_UNKNOWN;
    default: return LAYOUT_UNKNOWN;
    }
}

const Region *region_at_address(Regions regions, uint64_t address) {
    VEC_EACH (region, regions)
        if (address - region->address < region->size)
            return region;
    return NULL;
}

const Region *region_at_offset(Regions regions, uint64_t offset) {
    VEC_EACH (region, regions)
        if (offset - region->offset < region->file_size)
            return region;
    return NULL;
}

const Region *region_named(Regions regions, const char *name) {
    VEC_EACH (region, regions)
        if (strcmp(region->name, name) == 0)
            return region;
    return NULL;
}

const Linkage *layout_import(const Layout *layout, const char *name) {
    VEC_EACH (import, layout->imports)
        if (import->name && strcmp(import->name, name) == 0)
            return import;
    return NULL;
}
