// MinGW's start-up code does two jobs of a loader, from tables that no directory lists: it calls
// constructors, and it applies "pseudo-relocations" where code names imported data directly. A
// stripped file has no symbols for those tables, so they are found by their shape.
#include "image/pe_loader.h"

// Microsoft's linker puts its Rich header before the signature, which moves that further on.
enum { PLAIN_SIGNATURE_OFFSET = 0x80, PSEUDO_RELOCATION_SIZE = 12 };

// A list is -1, then functions, then 0.
static bool skip_list(const Image *image, Reader *r) {
    unsigned word = image->pointer_size;
    if (reader_signed(r, word) != -1)
        return false;
    uint64_t target;
    while (image_is_code(image, target = reader_unsigned(r, word)))
        continue;
    return !target && !r->failed;
}

// The start-up code runs each list in the other direction than an ELF loader does.
static void add_reversed(PeLoader *l, Addresses *list, uint64_t address, uint64_t size) {
    unsigned word = l->image->pointer_size;
    for (uint64_t at = size - 2 * word; at; at -= word)
        builder_add_list(&l->b, list, address + at, word);
}

// __DTOR_LIST__ follows __CTOR_LIST__, which is never empty.
static bool read_lists(PeLoader *l, uint64_t address, Reader start) {
    Image *image = l->image;
    Reader middle = start;
    if (!skip_list(image, &middle) || middle.at - start.at == 2 * image->pointer_size)
        return false;
    Reader end = middle;
    if (!skip_list(image, &end))
        return false;
    add_reversed(l, &image->constructors, address, middle.at - start.at);
    add_reversed(l, &image->destructors, address + (middle.at - start.at), end.at - middle.at);
    pe_note_table(l, ".ctors", address - l->pe->base, end.at - start.at);
    return true;
}

// Each entry says that a field, which the linker aimed at an import's slot, is for the import.
static bool read_pseudo_relocations(PeLoader *l, uint64_t address, Reader r) {
    Image *image = l->image;
    if (reader_unsigned(&r, 8) != 0 || reader_unsigned(&r, 4) != 1)
        return false;
    uint64_t count = 0;
    for (;; count++) {
        uint64_t slot = l->pe->base + reader_unsigned(&r, 4), import = 0, value;
        uint64_t place = l->pe->base + reader_unsigned(&r, 4), bits = reader_unsigned(&r, 4);
        image_read(image, slot, image->pointer_size, &import);
        const ImageSection *section = image_section(image, import);
        if ((bits != 32 && bits != 64) || !section || section->kind != SECTION_IMPORTS ||
            !image_read(image, place, bits / 8, &value))
            break;
        builder_put(&l->b, place, bits / 8, value - slot + import);
        if (bits / 8 == image->pointer_size && value - slot < section->size)
            builder_keep_pointer(&l->b, place, bits / 8);
    }
    pe_note_table(l, "pseudo-relocations", address - l->pe->base,
                  count ? (count + 1) * PSEUDO_RELOCATION_SIZE : 0);
    return count;
}

// Tries each place in a constant section that starts with `pattern`, until `read` takes one.
static void search(PeLoader *l, const char *pattern, size_t size,
                   bool (*read)(PeLoader *, uint64_t, Reader)) {
    VEC_EACH (section, l->image->sections) {
        if (!section->bytes || !section->constant || section->kind == SECTION_LOADER)
            continue;
        const uint8_t *start = section->bytes, *end = start + section->size;
        for (const uint8_t *at = start; (at = memmem(at, end - at, pattern, size)); at++) {
            uint64_t address = section->address + (at - start);
            if (address % 4 == 0 && read(l, address, reader_over(at, end - at)))
                return;
        }
    }
}

void pe_read_mingw_tables(PeLoader *l) {
    if (l->pe->signature_offset > PLAIN_SIGNATURE_OFFSET || l->pe->directories[PE_DOTNET].rva)
        return;
    search(l, "\xff\xff\xff\xff\xff\xff\xff\xff", l->image->pointer_size, read_lists);
    search(l, "\0\0\0\0\0\0\0\0\1\0\0\0", PSEUDO_RELOCATION_SIZE, read_pseudo_relocations);
}
