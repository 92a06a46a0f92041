#include "image/build.h"

enum {
    PAGE = 0x1000,
    // Keeps an address just outside one section of an object from falling in the next.
    GAP = 0x100,
    MAX_ALIGN = 1 << 30,
    FUNCTION_ROOM = 16,
    // Code may add any constant to the address of imported data, and the sum must stay in its room.
    DATA_ROOM = 4 << 20,
    // An object's 32-bit relocations must reach every room.
    ALL_ROOMS = 1 << 30,
    // Where any import may be a function, so must AArch64's calls.
    ALL_UNTYPED_ROOMS = 96 << 20,
};

Reader reader_from(Reader reader, uint64_t offset) {
    reader_bytes(&reader, offset);
    return reader;
}

Reader reader_part(Reader *reader, uint64_t size) {
    Reader part = reader_over(reader->at, MIN(size, reader_left(reader)));
    part.failed = size && !reader_bytes(reader, size);
    return part;
}

const char *reader_name(Reader *reader) {
    size_t left = MIN(reader_left(reader), BUILDER_LONGEST_NAME);
    const uint8_t *end = left ? memchr(reader->at, 0, left) : NULL;
    return (const char *)reader_bytes(reader, end ? (uint64_t)(end - reader->at) + 1 : UINT64_MAX);
}

Reader image_reader(const Image *image, uint64_t address) {
    size_t size;
    const uint8_t *bytes = image_bytes(image, address, &size);
    return reader_over(bytes, size);
}

bool image_is_code(const Image *image, uint64_t address) {
    const ImageSection *section = image_section(image, address);
    return section && section->kind == SECTION_CODE;
}

Reader builder_file(const Builder *b, uint64_t offset, uint64_t size) {
    Reader rest = reader_from(reader_over(b->bytes, b->size), offset);
    return reader_part(&rest, size);
}

uint64_t builder_alignment(uint64_t align) {
    return bits_is_power_of_two(align) ? MIN(align, MAX_ALIGN) : 1;
}

uint64_t builder_object_base(const Builder *b) {
    return b->image->index->member ? b->image->index->member->base : BUILDER_OBJECT_BASE;
}

uint64_t builder_reserve(Builder *b, uint64_t size, uint64_t align) {
    align = builder_alignment(align);
    uint64_t address = (b->end + GAP + align - 1) & -align;
    b->end = address + MIN(size, BUILDER_MAX_SIZE);
    return address;
}

void builder_add_section(Builder *b, ImageSection section) {
    section.align = builder_alignment(section.align);
    b->end = MAX(b->end, section.address + section.size);
    if (section.size)
        VEC_PUSH(&b->image->arena, b->image->sections, section);
}

uint64_t builder_add_slots(Builder *b, const char *name, uint64_t size) {
    uint64_t address = builder_reserve(b, size, 16);
    builder_add_section(
        b, (ImageSection){name, address, size, 16, builder_zeros(b, size), SECTION_LOADER, true});
    return address;
}

uint8_t *builder_zeros(Builder *b, size_t size) {
    uint8_t *zeros = g_malloc0(size);
    image_keep(b->image, g_bytes_new_take(zeros, size));
    return zeros;
}

// A section's bytes are the file's until something is written there.
bool builder_put(Builder *b, uint64_t place, unsigned size, uint64_t value) {
    ImageSection *section = (ImageSection *)image_section(b->image, place);
    if (!section || !section->bytes || size > section->size - (place - section->address))
        return false;
    if (b->image->kind == IMAGE_OBJECT && section->kind == SECTION_CODE)
        VEC_PUSH(&b->image->arena, b->image->index->fields,
                 (ImageRange){.address = place, .size = size});
    value = GUINT64_TO_LE(value);
    if (memcmp(section->bytes + (place - section->address), &value, size) == 0)
        return true;
    if ((uintptr_t)section->bytes - (uintptr_t)b->bytes < b->size)
        section->bytes = arena_copy(&b->image->arena, section->bytes, section->size);
    memcpy((uint8_t *)section->bytes + (place - section->address), &value, size);
    return true;
}

void builder_put_pointer(Builder *b, uint64_t place, unsigned size, uint64_t target) {
    if (builder_put(b, place, size, target))
        builder_keep_pointer(b, place, size);
}

void builder_keep_pointer(Builder *b, uint64_t place, unsigned size) {
    Image *image = b->image;
    uint64_t target;
    if (image_read(image, place, size, &target))
        VEC_PUSH(&image->arena, image->pointers, (ImagePointer){place, target, (uint8_t)size});
}

uint32_t builder_add_symbol(Builder *b, ImageSymbol symbol) {
    VEC_PUSH(&b->image->arena, b->image->symbols, symbol);
    return b->image->symbols.count - 1;
}

void builder_name(Builder *b, uint64_t address, const char *name, SymbolKind kind, uint64_t size) {
    if (image_section(b->image, address))
        VEC_PUSH(&b->scratch, b->implied,
                 (ImageSymbol){.name = name, .address = address, .kind = kind, .size = size});
}

void builder_add_implied(Builder *b) {
    VEC_EACH (implied, b->implied) {
        bool known = false;
        VEC_EACH (symbol, b->image->symbols)
            known |= symbol->address == implied->address && !symbol->imported;
        if (!known)
            builder_add_symbol(b, *implied);
    }
}

// Functions come first, since branches do not reach far.
static void give_rooms(Builder *b) {
    Image *image = b->image;
    uint64_t start = builder_reserve(b, 0, PAGE), end = start;
    uint64_t space = bits_mask(image->pointer_size) - MIN(start, bits_mask(image->pointer_size));
    uint64_t data_count = 0, data_room = DATA_ROOM;
    space = MIN(image->format == IMAGE_ELF ? ALL_ROOMS : ALL_UNTYPED_ROOMS, space / 2);
    VEC_EACH (symbol, image->symbols)
        data_count += symbol->imported && symbol->kind != SYMBOL_FUNCTION;
    while (data_room > FUNCTION_ROOM && data_room * data_count > space)
        data_room /= 2;
    for (int functions = 1; functions >= 0; functions--)
        VEC_EACH (symbol, image->symbols) {
            if (!symbol->imported || (symbol->kind == SYMBOL_FUNCTION) != functions)
                continue;
            ImageRange room = {.address = end, .size = functions ? FUNCTION_ROOM : data_room};
            // `array[i - 1]` names an address before its array.
            symbol->address = end + (functions ? 0 : data_room / 8 & -FUNCTION_ROOM);
            VEC_PUSH(&image->arena, image->index->rooms, room);
            end += room.size;
        }
    builder_add_section(
        b, (ImageSection){"imports", start, end - start, 16, NULL, SECTION_IMPORTS, false});
}

uint64_t builder_linked_address(const Builder *b, const char *name) {
    const ImageMember *member = b->image->index->member;
    const uint64_t *address =
        member && member->addresses ? g_hash_table_lookup(member->addresses, name) : NULL;
    return address ? *address : 0;
}

void builder_place_imports(Builder *b) {
    Image *image = b->image;
    if (!image->index->member)
        give_rooms(b);
    VEC_EACH (symbol, image->symbols)
        if (symbol->imported && image->index->member)
            symbol->address = builder_linked_address(b, symbol->name);
    VEC_EACH (binding, b->bindings)
        builder_put_pointer(b, binding->place, image->pointer_size,
                            image->symbols.at[binding->symbol].address + binding->addend);
}

void builder_add_thread_data(Builder *b, uint64_t address, uint64_t size, uint64_t zeros,
                             uint64_t align) {
    Image *image = b->image;
    if (size > BUILDER_MAX_THREAD_DATA || zeros > BUILDER_MAX_THREAD_DATA) {
        image_add_problem(image,
                          "it has more than 256 MiB of thread-local data, which is the limit");
        size = zeros = 0;
    }
    uint64_t start = builder_reserve(b, size + zeros, MAX(align, PAGE));
    uint8_t *bytes = builder_zeros(b, size + zeros);
    VEC_EACH (section, image->sections) {
        uint64_t first = MAX(address, section->address);
        uint64_t end = MIN(address + size, section->address + section->size);
        if (section->bytes && first < end)
            memcpy(bytes + (first - address), section->bytes + (first - section->address),
                   end - first);
    }
    image->index->thread_start = start;
    builder_add_section(
        b, (ImageSection){".tdata", start, size + zeros, align, bytes, SECTION_THREAD, false});
    for (uint32_t i = 0, count = size ? image->pointers.count : 0; i < count; i++) {
        ImagePointer pointer = image->pointers.at[i];
        if (pointer.address - address < size)
            builder_keep_pointer(b, pointer.address - address + start, pointer.size);
    }
    VEC_EACH (symbol, image->symbols) {
        if (symbol->address - address >= size)
            continue;
        symbol->address += start - address;
        symbol->thread_local = true;
    }
}

void builder_add_list(Builder *b, Addresses *list, uint64_t address, uint64_t size) {
    Image *image = b->image;
    Reader rest = image_reader(image, address), words = reader_part(&rest, size);
    while (reader_left(&words) >= image->pointer_size && list->count < b->size) {
        uint64_t target = reader_unsigned(&words, image->pointer_size);
        if (image_is_code(image, target))
            VEC_PUSH(&image->arena, *list, target);
    }
}

void builder_add_start(Builder *b, uint64_t address) {
    if (image_is_code(b->image, address))
        VEC_PUSH(&b->image->arena, b->image->unwind, (ImageRange){.address = address});
}
