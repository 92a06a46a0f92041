// Reads .pdata, which gives the range of each function that has a frame. A function whose frame
// changes part way has several entries, and those after the first are "chained" to it.
#include "image/pe_loader.h"

enum {
    X64_ENTRY_SIZE = 12,
    X64_HANDLED = 3,
    X64_CHAINED = 4,
    X64_EPILOGUE = 6,
    MAX_CHAIN = 32,
    ARM64_ENTRY_SIZE = 8,
    ARM64_FRAGMENT = 2,
    ARM64_END = 0xe4,
    ARM64_END_CHAINED = 0xe5,
};

typedef struct {
    ImageRange range;
    uint64_t owner; // the start of the function that it is chained to, if the file says
    uint64_t table; // of its exception handlers, or 0
    bool chained;
} Entry;

// Codes with no prologue describe a frame that something else set up, as for gcc's cold parts.
static bool x64_has_frame(Reader codes) {
    while (reader_left(&codes))
        if ((reader_unsigned(&codes, 2) >> 8 & 15) != X64_EPILOGUE)
            return true;
    return false;
}

static Entry read_x64(const Image *image, Reader *table) {
    uint64_t start = reader_unsigned(table, 4), end = reader_unsigned(table, 4);
    Entry entry = {.range = {.address = image->anchor + start, .size = MAX(end, start) - start}};
    uint64_t info = reader_unsigned(table, 4);
    for (unsigned depth = 0; depth < MAX_CHAIN; depth++) {
        // With its low bit set, it is the place of the parent's entry.
        Reader r = image_reader(image, image->anchor + (info & ~1ull));
        if (!(info & 1)) {
            unsigned flags = reader_unsigned(&r, 1) >> 3, prologue = reader_unsigned(&r, 1);
            unsigned count = reader_unsigned(&r, 2) & 0xff;
            Reader codes = reader_part(&r, 2 * count);
            reader_bytes(&r, count % 2 * 2);
            if (!(flags & X64_CHAINED)) {
                entry.range.mid_frame = entry.chained || (!prologue && x64_has_frame(codes));
                // The table follows the address of the routine that reads it.
                if (flags & X64_HANDLED && !entry.chained)
                    entry.table = image->anchor + info + 8 + 2 * (count + count % 2);
                break;
            }
        }
        entry.chained = true;
        entry.owner = image->anchor + reader_unsigned(&r, 4);
        info = reader_unsigned(&r, 8) >> 32;
    }
    return entry;
}

static unsigned arm64_code_size(unsigned code) {
    if (code == 0xe0)
        return 4;
    if (code == 0xe7)
        return 3;
    return (code >= 0xc0 && code < 0xe0) || code == 0xe2 ? 2 : 1;
}

static Entry read_arm64(const Image *image, Reader *table) {
    Entry entry = {.range.address = image->anchor + reader_unsigned(table, 4)};
    uint32_t data = reader_unsigned(table, 4);
    entry.range.size = 4 * (data >> 2 & 0x7ff);
    entry.chained = (data & 3) == ARM64_FRAGMENT;
    if (!(data & 3)) {
        Reader whole = image_reader(image, image->anchor + data), r = whole;
        uint32_t header = reader_unsigned(&r, 4), epilogues = header >> 22 & 31;
        uint32_t words = header >> 27;
        entry.range.size = 4 * (header & 0x3ffff);
        if (!epilogues && !words) {
            epilogues = reader_unsigned(&r, 2);
            words = reader_unsigned(&r, 2) & 0xff;
        }
        reader_bytes(&r, header >> 21 & 1 ? 0 : 4 * epilogues);
        Reader codes = reader_part(&r, 4 * words);
        if (header >> 20 & 1)
            entry.table = image->anchor + data + (r.at - whole.at) + 4;
        for (unsigned code = 0; code != ARM64_END && !entry.chained && reader_left(&codes);) {
            code = reader_unsigned(&codes, 1);
            entry.chained = code == ARM64_END_CHAINED;
            reader_bytes(&codes, arm64_code_size(code) - 1);
        }
    }
    entry.range.mid_frame = entry.chained;
    return entry;
}

void pe_read_unwind(PeLoader *l, uint64_t address, uint64_t size) {
    Image *image = l->image;
    bool x64 = image->machine == MACHINE_X86_64;
    if (!x64 && image->machine != MACHINE_ARM64)
        return;
    Reader rest = image_reader(image, address), table = reader_part(&rest, size);
    bool sound = !table.failed;
    while (reader_left(&table) >= (x64 ? X64_ENTRY_SIZE : ARM64_ENTRY_SIZE)) {
        Entry entry = x64 ? read_x64(image, &table) : read_arm64(image, &table);
        ImageRange range = entry.range;
        const ImageSection *section = image_section(image, range.address);
        // Incremental linking leaves empty entries.
        if (!range.size)
            continue;
        if (!section || section->kind != SECTION_CODE ||
            range.size > section->size - (range.address - section->address)) {
            sound = false;
            continue;
        }
        if (entry.table && !entry.chained)
            VEC_PUSH(&image->arena, image->index->handler_tables,
                     (HandlerTable){range.address, entry.table});
        ImageRange *last = image->unwind.count ? &image->unwind.at[image->unwind.count - 1] : NULL;
        if (entry.chained && last && last->address + last->size == range.address &&
            (!entry.owner || entry.owner == last->address))
            last->size += range.size;
        else
            VEC_PUSH(&image->arena, image->unwind, range);
    }
    if (!sound)
        image_add_problem(l->image, "its table of functions (.pdata) is damaged");
}
