// Names the vtables of a C++ file that has no symbols for them. The word before a vtable's
// functions points to a description of its class, which holds the class's mangled name.
#include "base/demangle.h"
#include "image/build.h"

enum { LARGEST_OFFSET = 1 << 24 };

typedef VEC(ImageSymbol) ImageSymbols;

static uint64_t word_at(const Image *image, uint64_t address, unsigned size) {
    uint64_t value = 0;
    image_read(image, address, size, &value);
    return value;
}

static bool is_function(const Image *image, uint64_t address) {
    const ImageSection *section = image_section(image, address);
    return section && (section->kind <= SECTION_STUBS || section->kind == SECTION_IMPORTS);
}

static const char *name_at(const Image *image, uint64_t address) {
    Reader text = image_reader(image, address);
    return reader_name(&text);
}

// A locator leads to the type's descriptor, whose name is such as `.?AVShape@@`.
static const char *microsoft_name(Image *image, uint64_t locator) {
    unsigned word = image->pointer_size;
    uint64_t descriptor = word_at(image, locator + 12, 4) + (word == 8 ? image->anchor : 0);
    const char *name =
        word_at(image, locator, 4) == (word == 8) ? name_at(image, descriptor + 2 * word) : NULL;
    return name && g_str_has_prefix(name, ".?A") && name[3]
               ? arena_printf(&image->arena, "??_7%s6B@", name + 4)
               : NULL;
}

// A type_info is its own vtable, and then a name such as `5Shape`. Apple may set its top bit.
static const char *itanium_name(Image *image, uint64_t info) {
    unsigned word = image->pointer_size;
    const char *name = image_pointer(image, info, 1) && image_pointer(image, info + word, 1)
                           ? name_at(image, word_at(image, info + word, word) & INT64_MAX)
                           : NULL;
    if (!name || !*name || !strchr("123456789NSZ*", *name))
        return NULL;
    name = arena_printf(&image->arena, "_ZTV%s", name + (*name == '*'));
    return demangle(&image->arena, name) ? name : NULL;
}

// Such words say where a class's bases lie in it.
static bool is_offset(const Image *image, const ImageSection *section, uint64_t address) {
    unsigned word = image->pointer_size;
    int64_t value = bits_signed(word_at(image, address, word), word);
    return image_section(image, address) == section && !image_pointer(image, address, word) &&
           value > -LARGEST_OFFSET && value < LARGEST_OFFSET;
}

// `info` is the pointer to the class's description. Returns the last pointer of the vtable.
static const ImagePointer *add_vtable(Image *image, const ImagePointer *info, ImageSymbols *found) {
    unsigned word = image->pointer_size;
    const ImageSection *section = image_section(image, info->address);
    const ImagePointer *last = info, *limit = image->pointers.at + image->pointers.count;
    if (!section || section->kind != SECTION_DATA || is_function(image, info->target) ||
        !is_function(image, info[1].target) || image_symbol_over(image, info->address) ||
        image_symbol_at(image, info[1].address))
        return last;
    const char *name = image->system == SYSTEM_WINDOWS ? microsoft_name(image, info->target) : NULL;
    bool is_itanium = !name;
    uint64_t start = info->address - (is_itanium ? word : 0);
    if (is_itanium &&
        (!is_offset(image, section, start) || word_at(image, start, word) ||
         image_symbol_at(image, start) || !(name = itanium_name(image, info->target))))
        return last;
    // A class with virtual bases has their offsets first, and one with several has more tables.
    if (is_itanium && word_at(image, start - word, word))
        while (is_offset(image, section, start - word))
            start -= word;
    for (uint64_t at = info->address + word; last + 1 < limit; at += word) {
        if (last[1].address != at && is_itanium && is_offset(image, section, at))
            continue;
        if (last[1].address != at || (!is_function(image, last[1].target) &&
                                      !(is_itanium && last[1].target == info->target)))
            break;
        last++;
    }
    VEC_PUSH(&image->arena, *found,
             (ImageSymbol){.name = name,
                           .address = start,
                           .size = last->address + word - start,
                           .kind = SYMBOL_OBJECT});
    return last;
}

bool image_name_vtables(Image *image) {
    ImageSymbols found = {0};
    const ImagePointer *all = image->pointers.at;
    uint64_t code_start = UINT64_MAX, code_end = 0;
    VEC_EACH (section, image->sections) {
        if (section->kind != SECTION_CODE)
            continue;
        code_start = MIN(code_start, section->address);
        code_end = section->address + section->size;
    }
    // Most pointers fail these tests, which need no search.
    for (uint32_t i = 0; i + 1 < image->pointers.count; i++)
        if (all[i + 1].address == all[i].address + image->pointer_size &&
            (all[i].target < code_start || all[i].target >= code_end) &&
            (image->system == SYSTEM_WINDOWS
                 ? all[i + 1].target < code_end
                 : !i || all[i - 1].address + image->pointer_size < all[i].address))
            i = add_vtable(image, &all[i], &found) - all;
    VEC_EACH (symbol, found)
        VEC_PUSH(&image->arena, image->symbols, *symbol);
    return found.count;
}
