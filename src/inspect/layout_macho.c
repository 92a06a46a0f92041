// The layout of a Mach-O file, or of the slice of a universal file that was loaded.
#include "image/macho.h"
#include "inspect/layout.h"

enum { READS = 1, WRITES = 2, RUNS = 4, HAS_INSTRUCTIONS = 0x80000400 };
enum { TYPE_OBJECT = 1, TYPE_EXECUTABLE = 2, DYNAMIC_SYMBOLS = 0xb };

static bool is_zero_filled(const MachoSection *section) {
    enum { ZEROS = 1, LARGE_ZEROS = 0xc, THREAD_ZEROS = 0x12 };
    uint8_t type = section->flags & 0xff;
    return type == ZEROS || type == LARGE_ZEROS || type == THREAD_ZEROS;
}

static void read_regions(Layout *layout, Arena *arena) {
    const MachoFile *macho = layout->macho;
    VEC_EACH (s, macho->segments) {
        if (!s->access && !s->file_size)
            continue;
        VEC_PUSH(arena, layout->segments,
                 (Region){s->name, s->address, s->size, macho->slice_offset + s->offset,
                          s->file_size, s->access & READS, s->access & WRITES, s->access & RUNS,
                          0});
        layout->end = MAX(layout->end, macho->slice_offset + s->offset + s->file_size);
    }
    VEC_EACH (s, macho->sections) {
        const Region *segment = region_at_address(layout->segments, s->address);
        VEC_PUSH(arena, layout->sections,
                 (Region){arena_printf(arena, "%s,%s", s->segment, s->name), s->address, s->size,
                          macho->slice_offset + s->offset, is_zero_filled(s) ? 0 : s->size, true,
                          segment && segment->writable && macho->file_type != TYPE_OBJECT,
                          s->flags & HAS_INSTRUCTIONS, 0});
    }
    if (!layout->sections.count)
        layout->sections = layout->segments;
}

static uint64_t take_big(Reader *from, unsigned size) {
    return __builtin_bswap64(reader_unsigned(from, size)) >> (64 - 8 * size);
}

static uint64_t end_of_slices(Reader file) {
    unsigned word = take_big(&file, 4) & 1 ? 8 : 4;
    uint64_t end = 0;
    for (uint64_t left = take_big(&file, 4); left && !file.failed; left--) {
        reader_bytes(&file, 8);
        uint64_t offset = take_big(&file, word), size = take_big(&file, word);
        reader_bytes(&file, word);
        end = MAX(end, offset + size < offset ? UINT64_MAX : offset + size);
    }
    return end;
}

void layout_read_macho(Layout *layout, Reader file, Arena *arena) {
    const Image *image = layout->image;
    const MachoFile *macho = layout->macho = macho_file(image);
    layout->bits = macho->is_64 ? 64 : 32;
    layout->kind = macho->file_type == TYPE_OBJECT       ? "object"
                   : macho->file_type == TYPE_EXECUTABLE ? "executable"
                                                         : "library";
    layout->entry = image->entry;
    read_regions(layout, arena);
    if (image->slices)
        layout->end = MAX(layout->end, end_of_slices(file));
    else if (macho->file_type == TYPE_OBJECT)
        layout->end = reader_left(&file);
    layout->stripped = true;
    VEC_EACH (command, macho->commands) {
        Reader fields = command->bytes;
        reader_bytes(&fields, 12);
        // Stripping leaves one local symbol, as a mark.
        if (command->kind == DYNAMIC_SYMBOLS)
            layout->stripped = reader_unsigned(&fields, 4) <= 1;
    }
    for (unsigned i = 0; macho->uuid && i < 16; i++)
        layout->build_id = arena_printf(arena, "%s%02x", i ? layout->build_id : "", macho->uuid[i]);
    VEC_EACH (symbol, image->symbols) {
        if (symbol->imported)
            VEC_PUSH(arena, layout->imports,
                     (Linkage){.name = symbol->name, .library = symbol->library});
        else if (symbol->exported)
            VEC_PUSH(arena, layout->exports,
                     (Linkage){symbol->name, symbol->forward, .address = symbol->address});
    }
}
