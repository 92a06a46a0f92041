// Tells addresses from numbers in a file that was linked for one address, and so has no relocations
// to say which is which. Few numbers fall inside the image by chance, so a value that does is taken
// for an address unless something speaks against it.
#include "image/loader.h"

// How far outside its array the constant part of `array[i - k]` or `array + n` is looked for.
enum { OVERHANG = 4096 };

static bool is_code(const ImageSection *section) {
    return section && (section->kind == SECTION_CODE || section->kind == SECTION_STUBS);
}

static bool is_data(const ImageSection *section) {
    return section && section->kind == SECTION_DATA;
}

static const ImageRange *unwind_range_over(const Image *image, uint64_t address) {
    uint32_t count = COUNT_UP_TO(image->unwind, address);
    const ImageRange *range = count ? &image->unwind.at[count - 1] : NULL;
    return range && address - range->address < range->size ? range : NULL;
}

// Whether the file itself says that something starts at `address`.
static bool is_landmark(const Image *image, const ImageSection *section, uint64_t address) {
    const ImageRange *range = unwind_range_over(image, address);
    return address == section->address || (range && range->address == address) ||
           image_symbol_at(image, address);
}

// Sizes, flags and masks, such as 0x800000 and 0x7fffff.
static bool is_round(uint64_t value) {
    return (uint16_t)value == 0 || (uint16_t)value == UINT16_MAX;
}

static bool may_start_function(const Image *image, const ImageSection *section, uint64_t address) {
    // Arm's stubs have 12 bytes.
    if (section->kind == SECTION_STUBS)
        return (address - section->address) % (image->mode_bit ? 4 : 8) == 0;
    // There, only an address with the mode bit is aligned to less than a word.
    if (image->mode_bit && address % 4 == 2)
        return false;
    return !unwind_range_over(image, address) && !image_symbol_over(image, address);
}

bool image_is_address(const Image *image, uint64_t field, uint64_t value) {
    const ImagePointer *pointer = image_pointer(image, field, 1);
    if (pointer || !image->fixed)
        return pointer && pointer->address == field;
    // Start-up code keeps the GOT's distance from the literal itself.
    if (image->mode_bit && field + value == image->anchor)
        return false;
    const ImageSection *section = image_section(image, value);
    if ((is_code(section) || is_data(section)) && is_landmark(image, section, value))
        return true;
    if (is_round(value))
        return false;
    // A function may take the addresses of its own labels.
    if (is_code(section))
        return may_start_function(image, section, value) ||
               (unwind_range_over(image, field) &&
                unwind_range_over(image, field) == unwind_range_over(image, value));
    if (is_data(section))
        return true;
    uint32_t below = COUNT_UP_TO(image->sections, value + OVERHANG);
    for (; below; below--) {
        const ImageSection *near = &image->sections.at[below - 1];
        if (near->address + near->size + OVERHANG < value)
            break;
        if (is_data(near))
            return true;
    }
    return false;
}

// The section that a word of data may point into, or just past.
static const ImageSection *target_section(const Image *image, uint64_t value) {
    const ImageSection *section = image_section(image, value);
    if (is_code(section) || is_data(section))
        return section;
    section = image_section(image, value - 1);
    return is_data(section) ? section : NULL;
}

static uint64_t word_at(const Image *image, uint64_t address) {
    uint64_t value = 0;
    image_read(image, address, image->pointer_size, &value);
    return value;
}

// "...ab@" and its padding reads as 0x406261.
static bool ends_text(uint64_t before, uint64_t value, unsigned size) {
    // A double's highest bytes often read as text too.
    if (!g_ascii_isprint(before >> (size * 8 - 8)) || !g_ascii_isprint(before >> (size * 8 - 16)) ||
        !(uint32_t)before)
        return false;
    for (; value; value >>= 8)
        if (!g_ascii_isprint(value) && !g_ascii_isspace(value))
            return false;
    return true;
}

// In a table of 16- or 32-bit numbers, the neighbours have the high bits that a pointer lacks.
static bool in_narrow_table(uint64_t before, uint64_t after) {
    return before >> 32 && (uint32_t)before && before >> 56 == 0 && after >> 32 && (uint32_t)after;
}

static bool starts_text(const Image *image, uint64_t address) {
    const char *text = image_string(image, address);
    return text && (!*text || g_ascii_isprint(*text) || g_ascii_isspace(*text));
}

// Among 32-bit words, ordinary numbers and pairs of 16-bit ones often fall inside a low image. So
// there the target must look like the start of something.
static bool is_likely_low_pointer(const Image *image, const ImageSection *section, uint64_t value,
                                  uint64_t before, uint64_t after) {
    bool is_first = (uint8_t)word_at(image, value - 1) == 0;
    bool among_pairs = before >> 16 && after >> 16 && !target_section(image, before) &&
                       !target_section(image, after);
    if (!section->constant)
        return !among_pairs || value % 4 == 0;
    if (starts_text(image, value) && (is_first || value % 4 == 0))
        return true;
    // A linker keeps one copy of strings that end alike.
    return !among_pairs && (value % 4 == 0 || starts_text(image, value));
}

static bool holds_pointer(const Image *image, uint64_t address) {
    uint64_t value = word_at(image, address);
    const ImageSection *section = target_section(image, value);
    if (!section)
        return false;
    uint64_t before = word_at(image, address - image->pointer_size);
    uint64_t after = word_at(image, address + image->pointer_size);
    if (is_landmark(image, section, value))
        return true;
    if (ends_text(before, value, image->pointer_size) && !target_section(image, after))
        return false;
    const ImageSection *first = target_section(image, before), *last = target_section(image, after);
    bool in_run = first || last;
    if (is_round(value) && (!first || is_round(before)) && (!last || is_round(after)))
        return false;
    // Only a jump table points into the middle of a function.
    if (is_code(section))
        return is_code(first) || is_code(last) || may_start_function(image, section, value);
    // Two 16-bit numbers that count up, as in a table of characters.
    if (!in_run && value >> 16 == (value & 0xffff) + 1)
        return false;
    if (image->pointer_size == 4)
        return value >> 24 || is_likely_low_pointer(image, section, value, before, after);
    return in_run || image_symbol_over(image, value) || !in_narrow_table(before, after) ||
           (section->constant && (uint8_t)word_at(image, value - 1) == 0) || value % 8 == 0;
}

static bool may_hold_pointers(const ImageSection *section) {
    return section->bytes && (is_data(section) || section->kind == SECTION_THREAD);
}

void image_guess_pointers(Image *image) {
    unsigned size = image->pointer_size;
    Addresses found = {0};
    VEC_EACH (section, image->sections) {
        if (!may_hold_pointers(section))
            continue;
        for (uint64_t at = -section->address % size; at + size <= section->size; at += size) {
            uint64_t address = section->address + at;
            // A section may end in hundreds of megabytes of zeros, and null points to nothing.
            uint64_t word = 0;
            memcpy(&word, section->bytes + at, size);
            if (word && holds_pointer(image, address) && !image_pointer(image, address, size))
                VEC_PUSH(&image->arena, found, address);
        }
    }
    VEC_EACH (address, found)
        VEC_PUSH(&image->arena, image->pointers,
                 (ImagePointer){*address, word_at(image, *address), size});
    image_sort_pointers(image);
}
