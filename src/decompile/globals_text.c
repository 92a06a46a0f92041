// Decides which addresses in constant data are string literals. A literal is a copy with an address
// of its own, so it must hold every byte that its users can read, and nothing may depend on where
// it is. `{65, 66}` starts with the same bytes as "A"; what follows the NUL tells them apart.
#include "decompile/globals_parts.h"

enum {
    SURE_LENGTH = 4,     // shorter text is often a number
    ALIGNED_LENGTH = 30, // compilers align longer literals, and no shorter ones
    LARGEST_PADDING = 64,
    LONGEST_SHARED = 400,
};

static bool is_readable(uint8_t c) {
    return c >= ' ' ? c != 0x7f : (c >= '\a' && c <= '\r') || c == '\033';
}

int64_t globals_text_length(const uint8_t *bytes, size_t available) {
    size_t length = 0;
    uint8_t all_bits = 0;
    for (; length < available && is_readable(bytes[length]); length++)
        all_bits |= bytes[length];
    if (length == available || bytes[length] || length > INT32_MAX)
        return -1;
    bool valid = all_bits < 0x80 || g_utf8_validate_len((const char *)bytes, length, NULL);
    return valid ? (int64_t)length : -1;
}

bool globals_is_text(const char *string) {
    return globals_text_length((const uint8_t *)string, strlen(string) + 1) >= 0;
}

uint64_t globals_relative_string(const Image *image, uint64_t table, uint64_t at) {
    const ImageSection *section = image_section(image, at);
    uint64_t entry;
    if (!section || section->kind != SECTION_DATA || !section->constant || table % 4 ||
        !image_read(image, at, 4, &entry))
        return 0;
    uint64_t target = table + (uint64_t)bits_signed(entry, 4);
    const char *text =
        target - section->address < section->size ? image_string(image, target) : NULL;
    return text && (target < table || target > at + 4) && globals_is_text(text) ? target : 0;
}

bool globals_are_zeros(const ImageSection *section, uint64_t start, uint64_t end) {
    for (uint64_t at = start; section->bytes && at < end; at++)
        if (section->bytes[at - section->address])
            return false;
    return true;
}

static int64_t text_at(const Globals *g, const ImageSection *section, uint64_t address) {
    uint64_t offset = address - section->address;
    int64_t length = globals_text_length(section->bytes + offset, section->size - offset);
    return length >= 0 && image_pointer(g->image, address, (uint64_t)length + 1) ? -1 : length;
}

static uint64_t next_reference(const Globals *g, const ImageSection *section, uint64_t address) {
    uint32_t index = FIRST_FROM(g->references, address);
    uint64_t end = section->address + section->size;
    return index < g->references.count ? MIN(g->references.at[index], end) : end;
}

// Whether text that nothing refers to lies just before `start`, as the rows of an array do, or runs
// on into it.
static bool follows_row(const Globals *g, const ImageSection *section, uint64_t start) {
    const uint8_t *bytes = section->bytes;
    uint64_t offset = start - section->address, end = offset;
    while (end && offset - end < LARGEST_PADDING && !bytes[end - 1])
        end--;
    uint64_t first = end;
    while (first && end - first < (end < offset ? LARGEST_PADDING : LONGEST_SHARED) &&
           g_ascii_isprint(bytes[first - 1]))
        first--;
    bool is_whole = end - first >= 2 && (!first || !bytes[first - 1]);
    return is_whole && next_reference(g, section, section->address + first) >= start;
}

static bool starts_text(const Globals *g, const ImageSection *section, uint64_t address) {
    return address - section->address < section->size && text_at(g, section, address) > 0;
}

// Compilers for Arm start each literal at a multiple of a pointer's size.
static uint64_t next_literal_start(const Globals *g, uint64_t end) {
    uint64_t alignment = g->program->arch->code_alignment > 1 ? g->image->pointer_size : 1;
    return (end + alignment - 1) & -alignment;
}

// `previous_end` is one past the NUL of the literal before.
static int64_t open_literal_length(const Globals *g, const ImageSection *section,
                                   const Anchor *anchor, int64_t length, uint64_t previous_end) {
    uint64_t start = anchor->address, end = start + (uint64_t)length + 1;
    uint64_t next = next_reference(g, section, end), tail = next - end;
    bool is_short = length < SURE_LENGTH, is_char = anchor->type && anchor->type->size == 1;
    bool is_packed = start <= previous_end && !tail && starts_text(g, section, next);
    if (is_short && anchor->type && !is_char && !is_packed)
        return -1;
    if (start < previous_end) // the linker merged it with the end of a longer one
        return length;
    if (!globals_are_zeros(section, end, next) || follows_row(g, section, start))
        return -1;
    if (tail >= MIN(lowest_bit(next), LARGEST_PADDING) ||
        (tail >= 8 && start % 16 == 0 && length < ALIGNED_LENGTH))
        return -1; // the zeros may be part of an array
    bool follows = previous_end && start == next_literal_start(g, previous_end);
    bool leads = next == next_literal_start(g, end) && starts_text(g, section, next);
    if (!is_short || is_char || (length && follows && leads && !anchor->type))
        return length;
    if (!length && !tail && next - section->address < section->size &&
        text_at(g, section, next) >= SURE_LENGTH - 1)
        return 0;
    if (!length)
        return start == previous_end && (!tail || start % 2) ? 0 : -1;
    if (!tail || start % 4)
        return length;
    return (start == previous_end || follows) && tail < 8 ? length + (int64_t)tail : -1;
}

static int64_t literal_length(const Globals *g, const ImageSection *section, const Anchor *anchor,
                              uint64_t previous_end) {
    int64_t length = text_at(g, section, anchor->address);
    if (length < 0 && !anchor->is_open && anchor->type && anchor->type->size == 1) {
        // A string in another encoding, read by a library function.
        const char *text = image_string(g->image, anchor->address);
        bool whole = text && strlen(text) + 1 == anchor->extent && anchor->extent <= INT32_MAX;
        return whole && !image_pointer(g->image, anchor->address, anchor->extent)
                   ? (int64_t)anchor->extent - 1
                   : -1;
    }
    // Go and Rust run their strings together, and each would repeat all that follow it.
    if (length > LONGEST_SHARED &&
        next_reference(g, section, anchor->address + 1) < anchor->address + length - LONGEST_SHARED)
        return -1;
    uint64_t source = anchor->is_open ? anchor->source.nearest : 0;
    bool strays =
        source && (source > anchor->address || image_section(g->image, source) != section ||
                   text_at(g, section, source) != length + (int64_t)(anchor->address - source));
    if (length < 0 || anchor->extent > (uint64_t)length + 1 || anchor->may_end || strays)
        return -1;
    return anchor->is_open ? open_literal_length(g, section, anchor, length, previous_end) : length;
}

// An indexed or compared string needs one address for all its users. So do the strings that share
// its end, and one whose end is compared. Even a library may hand its argument back, as gettext
// does.
static void pin_literals(Globals *g) {
    uint64_t pinned_end = 0;
    VEC_EACH (anchor, g->anchors) {
        if (!anchor->is_literal ||
            !(anchor->is_open || globals_anchor(g, anchor->address, USE_COMPARED)))
            continue;
        uint64_t end = anchor->address + anchor->length + 1, next = 1;
        // An empty row has more than its NUL.
        bool may_be_row = anchor->length || (image_read(g->image, end, 1, &next) && !next);
        for (uint32_t i = FIRST_FROM(g->anchors, anchor->address);
             i < g->anchors.count && g->anchors.at[i].address <= end && pinned_end < end; i++) {
            const Anchor *other = &g->anchors.at[i];
            bool is_indexed = other->kind == USE_INDEXED && other->address == anchor->address;
            bool is_end = other->may_end && other->kind == USE_ESCAPES;
            if (other->kind == USE_COMPARED || is_end || (is_indexed && may_be_row))
                pinned_end = end;
        }
        if (anchor->address >= pinned_end)
            continue;
        anchor->is_literal = anchor->is_open = false;
        anchor->is_pinned = true;
        anchor->type = type_char(g->types);
        // The overlap joins it to what follows, in case a comparison means both.
        anchor->extent = anchor->length + 1 + (globals_anchor(g, end, USE_COMPARED) != NULL);
    }
}

// A pointer into text that is no literal may be measured from its start, so it must point into that
// same object.
static void join_inner(Globals *g) {
    uint64_t end = 0;
    VEC_EACH (anchor, g->anchors) {
        anchor->is_literal &= anchor->address >= end || !anchor->is_open;
        const char *text = anchor->kind >= USE_ESCAPES && !anchor->is_literal
                               ? image_string(g->image, anchor->address)
                               : NULL;
        if (text && globals_is_text(text))
            end = MAX(end, anchor->address + strlen(text));
    }
}

void globals_find_literals(Globals *g) {
    uint64_t previous_end = 0;
    const ImageSection *after_table = NULL; // the anchor before is a table's, in this section
    VEC_EACH (anchor, g->anchors) {
        const ImageSection *section = image_section(g->image, anchor->address);
        if (anchor->kind != USE_ESCAPES || !section || section->kind != SECTION_DATA ||
            !section->constant || !section->bytes || image_symbol_over(g->image, anchor->address))
            continue;
        int64_t length = literal_length(g, section, anchor, previous_end);
        // It may be the end of that table, passed along with its start.
        bool may_end_table = after_table == section && anchor->is_open &&
                             !(anchor->type && anchor->type->size == 1) &&
                             (anchor->type || anchor->address % 4 == 0);
        anchor->is_literal = length >= 0 && !may_end_table;
        if (length >= 0) {
            anchor->length = (uint32_t)length;
            previous_end = MAX(previous_end, anchor->address + anchor->length + 1);
        }
        after_table = length < 0 && anchor->is_open ? section : NULL;
    }
    pin_literals(g);
    join_inner(g);
}

uint64_t globals_skip_strings(const Globals *g, const ImageSection *section, uint64_t start,
                              uint64_t *pool) {
    uint64_t end = start, previous = start, stride = 0;
    unsigned count = 0;
    *pool = 0;
    while (section->constant && section->bytes) {
        uint64_t at = next_reference(g, section, end);
        if (at == section->address + section->size || at - end >= 8 ||
            !globals_are_zeros(section, end, at))
            break;
        int64_t length = text_at(g, section, at);
        if (length < (count ? 0 : 1) || globals_is_anchored(g, at, at + (uint64_t)length + 1))
            break;
        if (!*pool && count > 1 && at - previous != stride)
            *pool = at;
        stride = at - previous;
        previous = at;
        end = at + (uint64_t)length + 1;
        count += length > 0;
    }
    return end;
}
