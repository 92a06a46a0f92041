// Reads what a Mach-O file says of its code: where functions start, which bytes are data, what runs
// first and last, and the descriptors of its thread-local variables.
#include "image/macho_loader.h"

enum { PAGE = 0x1000, PLAIN_PAGE = 2, PACKED_PAGE = 3, MODULE = 1 };

static void read_data_in_code(MachoLoader *l) {
    Image *image = l->image;
    Reader r = l->data_in_code;
    while (reader_left(&r) >= 8) {
        ImageRange range = {.address = l->base + l->bias + reader_unsigned(&r, 4)};
        range.size = reader_unsigned(&r, 4) & 0xffff;
        if (range.size && image_is_code(image, range.address))
            VEC_PUSH(&image->arena, image->literals, range);
    }
    SORTED_SORT(image->literals);
}

// Each function runs up to the next, but for the jump tables that follow it.
static void add_function(Image *image, uint64_t start, uint64_t next) {
    const ImageSection *section = image_section(image, start);
    if (!section || section->kind != SECTION_CODE)
        return;
    uint64_t end = MIN(next, section->address + section->size);
    for (uint32_t rank = SORTED_RANK(image->literals, end - 1); rank; rank--) {
        const ImageRange *data = &image->literals.at[rank - 1];
        // Up to the next multiple of 16 there is only padding.
        if (data->address < start || ((data->address + data->size + 15) & -16) < end)
            break;
        end = data->address;
    }
    if (end > start)
        VEC_PUSH(&image->arena, image->unwind, (ImageRange){.address = start, .size = end - start});
}

static void read_starts(MachoLoader *l) {
    Reader r = l->starts;
    uint64_t start = l->base;
    for (uint64_t step; (step = reader_leb128(&r, false)) && step < BUILDER_MAX_SIZE; start += step)
        add_function(l->image, start, start + step);
    add_function(l->image, start, UINT64_MAX);
}

// The linker joins neighbours that unwind alike, so this gives only some of the starts.
static void read_unwind_info(MachoLoader *l, const MachoSection *section) {
    Reader table = image_reader(l->image, section->address), header = reader_from(table, 20);
    Reader index = reader_from(table, reader_unsigned(&header, 4));
    for (uint32_t count = reader_unsigned(&header, 4); count > 1 && !index.failed; count--) {
        uint64_t first = reader_unsigned(&index, 4);
        Reader page = reader_from(table, reader_unsigned(&index, 8) & UINT32_MAX), r = page;
        uint32_t kind = reader_unsigned(&r, 4);
        Reader entries = reader_from(page, reader_unsigned(&r, 2));
        for (unsigned left = reader_unsigned(&r, 2); left && macho_spend(l, 4); left--) {
            uint64_t entry = reader_unsigned(&entries, kind == PLAIN_PAGE ? 8 : 4);
            // An entry with no encoding covers what lies between functions.
            if (kind == PLAIN_PAGE && entry >> 32)
                builder_add_start(&l->b, l->base + (uint32_t)entry);
            else if (kind == PACKED_PAGE && !entries.failed)
                builder_add_start(&l->b, l->base + first + (entry & 0xffffff));
        }
    }
}

// Each entry of the index says where its functions' part of one list of exception tables starts.
static void read_handler_tables(MachoLoader *l, const MachoSection *section) {
    Image *image = l->image;
    Reader table = image_reader(image, section->address), header = reader_from(table, 20);
    Reader first = reader_from(table, reader_unsigned(&header, 4) + 8);
    Reader last = reader_from(first, 12 * (reader_unsigned(&header, 4) - 1));
    uint64_t start = reader_unsigned(&first, 4);
    Reader rest = reader_from(table, start),
           r = reader_part(&rest, reader_unsigned(&last, 4) - start);
    while (!r.failed && reader_left(&r) >= 8 && macho_spend(l, 8)) {
        uint64_t function = l->base + reader_unsigned(&r, 4);
        VEC_PUSH(&image->arena, image->index->handler_tables,
                 (HandlerTable){function, l->base + reader_unsigned(&r, 4)});
    }
}

// An object has one record for each function: its start, length, encoding, routine and table.
static void read_compact_unwind(MachoLoader *l, const MachoSection *section) {
    Image *image = l->image;
    Reader r = image_reader(image, section->address + l->bias);
    while (reader_left(&r) >= 32 && macho_spend(l, 32)) {
        uint64_t start = reader_unsigned(&r, 8), size = reader_unsigned(&r, 4);
        reader_bytes(&r, 12);
        HandlerTable table = {start, reader_unsigned(&r, 8)};
        add_function(image, start, start + size);
        if (table.data)
            VEC_PUSH(&image->arena, image->index->handler_tables, table);
    }
}

static void read_constructor_offsets(MachoLoader *l, const MachoSection *section) {
    Image *image = l->image;
    Reader r = image_reader(image, section->address);
    while (reader_left(&r) >= 4 && macho_spend(l, 4)) {
        uint64_t address = l->base + reader_unsigned(&r, 4);
        if (image_is_code(image, address))
            VEC_PUSH(&image->arena, image->constructors, address);
    }
}

void macho_read_functions(MachoLoader *l) {
    Image *image = l->image;
    read_data_in_code(l);
    read_starts(l);
    bool has_starts = image->unwind.count;
    VEC_EACH (section, l->file->sections) {
        unsigned type = macho_section_type(section);
        uint64_t address = section->address + l->bias;
        if ((type == MACHO_CONSTRUCTORS || type == MACHO_DESTRUCTORS) &&
            macho_spend(l, section->size))
            builder_add_list(
                &l->b, type == MACHO_CONSTRUCTORS ? &image->constructors : &image->destructors,
                address, section->size);
        else if (type == MACHO_CONSTRUCTOR_OFFSETS)
            read_constructor_offsets(l, section);
        else if (g_str_equal(section->name, "__compact_unwind") && image->pointer_size == 8)
            read_compact_unwind(l, section);
        if (!g_str_equal(section->name, "__unwind_info"))
            continue;
        read_handler_tables(l, section);
        if (!has_starts)
            read_unwind_info(l, section);
    }
}

// A variable's symbol names a descriptor of three words: a function that the code calls with the
// descriptor, a key and an offset. With the key set, the last two are what image_thread_address
// reads.
static void read_descriptors(MachoLoader *l, const MachoSection *section, uint64_t template) {
    Image *image = l->image;
    unsigned word = image->pointer_size;
    uint64_t start = section->address + l->bias, offset;
    for (uint64_t at = start; at - start < section->size && macho_spend(l, word) &&
                              image_read(image, at + 2 * word, word, &offset);
         at += 3 * word) {
        builder_put(&l->b, at + word, word, MODULE);
        // An object has the address in the template, and Apple's newer linker packs more fields.
        builder_put(&l->b, at + 2 * word, word, (uint32_t)(offset - (l->bias ? template : 0)));
    }
    uint32_t kept = 0;
    VEC_EACH (pointer, image->pointers)
        if (pointer->address - start >= section->size ||
            (pointer->address - start) % (3 * word) == 0)
            image->pointers.at[kept++] = *pointer;
    image->pointers.count = kept;
    VEC_EACH (symbol, image->symbols)
        if (symbol->address - start < section->size &&
            image_read(image, symbol->address + 2 * word, word, &offset))
            symbol->address = template + offset;
}

void macho_add_thread(MachoLoader *l) {
    uint64_t start = UINT64_MAX, end = 0, align = 1;
    const MachoSection *descriptors = NULL;
    VEC_EACH (section, l->file->sections) {
        unsigned type = macho_section_type(section);
        if (type == MACHO_THREAD_VARIABLES)
            descriptors = section;
        if ((type != MACHO_THREAD_DATA && type != MACHO_THREAD_ZEROS) ||
            !image_section(l->image, section->address + l->bias))
            continue;
        start = MIN(start, section->address + l->bias);
        end = MAX(end, section->address + l->bias + section->size);
        align = MAX(align, 1u << MIN(section->align, 12));
    }
    start = MIN(start, end);
    if (descriptors && end > start)
        read_descriptors(l, descriptors, start);
    builder_add_thread_data(&l->b, start, end - start, 0, align);
    l->image->thread_pointer = builder_reserve(&l->b, PAGE, PAGE);
}
