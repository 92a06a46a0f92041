// The layout of a PE file, and its Rich header.
#include "image/pe.h"
#include "inspect/layout.h"

enum { IS_LIBRARY = 0x2000, SUBSYSTEM_NATIVE = 1, COFF_SYMBOL_SIZE = 18, DEBUG_ENTRY_SIZE = 28 };

static void reach(Layout *layout, uint64_t offset, uint64_t size) {
    if (size)
        layout->end = MAX(layout->end, offset + size);
}

// Linkers put symbols and debug data after the sections, and those are no overlay.
static void reach_tables(Layout *layout, Reader file) {
    const PeFile *pe = layout->pe;
    Reader strings = file;
    uint64_t symbols_end = pe->symbols_offset + (uint64_t)pe->symbol_count * COFF_SYMBOL_SIZE;
    reader_bytes(&strings, symbols_end);
    uint32_t size = reader_unsigned(&strings, 4);
    if (pe->symbols_offset && !strings.failed && size <= reader_left(&strings) + 4)
        reach(layout, symbols_end, MAX(size, 4));
    Reader debug = pe_reader(pe, pe->directories[PE_DEBUG].rva);
    for (uint32_t i = 0; i < pe->directories[PE_DEBUG].size / DEBUG_ENTRY_SIZE && !debug.failed;
         i++) {
        reader_bytes(&debug, 16);
        uint64_t bytes = reader_unsigned(&debug, 4), offset = reader_unsigned(&debug, 8) >> 32;
        if (offset <= layout->end + pe->file_alignment && offset + bytes <= reader_left(&file))
            reach(layout, offset, bytes);
    }
}

void layout_read_pe(Layout *layout, Reader file, Arena *arena) {
    const PeFile *pe = layout->pe = pe_file(layout->image);
    layout->bits = pe->is_64 ? 64 : 32;
    layout->kind = pe->characteristics & IS_LIBRARY    ? "library"
                   : pe->subsystem == SUBSYSTEM_NATIVE ? "driver"
                                                       : "executable";
    layout->entry = pe->entry ? pe->base + pe->entry : 0;
    layout->end = MIN(pe->headers_size, reader_left(&file));
    layout->pdb_path = pe->pdb_path;
    layout->stripped = !pe->symbol_count;
    VEC_EACH (s, pe->sections) {
        uint32_t stored = s->offset ? s->file_size : 0;
        VEC_PUSH(arena, layout->sections,
                 (Region){s->name, pe->base + s->rva, s->virtual_size ? s->virtual_size : stored,
                          s->offset, stored, s->flags & PE_SECTION_READ,
                          s->flags & PE_SECTION_WRITE, s->flags & PE_SECTION_EXECUTE, 0});
        reach(layout, s->offset, stored);
    }
    layout->segments = layout->sections;
    reach_tables(layout, file);
    VEC_EACH (import, pe->imports)
        VEC_PUSH(arena, layout->imports,
                 (Linkage){import->name, import->library, pe->base + import->slot,
                           import->name ? 0 : import->ordinal, import->delayed});
    VEC_EACH (export, pe->exports)
        VEC_PUSH(arena, layout->exports,
                 (Linkage){export->name, export->forward, pe->base + export->rva, export->ordinal,
                           false});
}

static uint32_t rotated(uint32_t value, unsigned count) {
    return value << (count & 31) | value >> (-count & 31);
}

// As pefile has it, the header always starts where Microsoft's DOS stub ends.
RichHeader layout_rich_header(const Layout *layout, Reader file, Arena *arena) {
    enum { START = 0x80, SIGNATURE_FIELD = 0x3c, PREAMBLE = 16 };
    RichHeader rich = {0};
    size_t limit = MIN(layout->pe->optional_offset, reader_left(&file));
    const uint8_t *end = limit > START ? memmem(file.at + START, limit - START, "Rich", 4) : NULL;
    if (!end || (end - file.at) % 4 || file.end - end < 8)
        return rich;
    size_t size = (size_t)(end - file.at) - START;
    uint8_t *clear = arena_copy(arena, file.at + START, size);
    for (size_t i = 0; i < size; i++)
        clear[i] ^= end[4 + i % 4];
    rich.clear = reader_over(clear, size);

    const uint8_t *first = memmem(clear, size, "DanS", 4);
    if (!first)
        return rich;
    uint32_t sum = START + (first - clear);
    for (unsigned i = 0, count = sum; i < count; i++)
        sum += i - SIGNATURE_FIELD < 4 ? 0 : rotated(file.at[i], i);
    Reader entries = {first, clear + size, false}, key = reader_over(end + 4, 4);
    for (reader_bytes(&entries, PREAMBLE); reader_left(&entries) >= 8;) {
        uint32_t tool = reader_unsigned(&entries, 4), count = reader_unsigned(&entries, 4);
        VEC_PUSH(arena, rich.entries, (RichEntry){tool >> 16, tool & 0xffff, count});
        sum += rotated(tool, count);
    }
    rich.intact = sum == reader_unsigned(&key, 4);
    return rich;
}
