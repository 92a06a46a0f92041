// Reads a Mach-O file's symbol table and its trie of exports.
#include "image/macho_loader.h"

enum {
    IS_EXTERNAL = 0x01,
    TYPE_BITS = 0x0e,
    IS_PRIVATE = 0x10,
    DEBUG_BITS = 0xe0,
    TYPE_UNDEFINED = 0x0,
    TYPE_IN_SECTION = 0xe,
    WEAK_IMPORT = 0x40,
    WEAK_DEFINITION = 0x80,
    TWO_LEVEL_NAMES = 0x80,
    EXPORT_ABSOLUTE = 2,
    EXPORT_WEAK = 0x04,
    EXPORT_FORWARDED = 0x08,
    EXPORT_RESOLVED = 0x10,
};

// The compiler puts an underscore before every C name.
static const char *c_name(const char *name) {
    return name + (name[0] == '_' && name[1]);
}

static uint32_t lookup(GHashTable *table, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, name));
}

static const char *library_of(const MachoLoader *l, int64_t ordinal) {
    const Image *image = l->image;
    return ordinal > 0 && ordinal <= image->libraries.count ? image->libraries.at[ordinal - 1]
                                                            : NULL;
}

uint32_t macho_symbol(MachoLoader *l, const char *name, int64_t ordinal, bool weak) {
    macho_spend(l, strlen(name));
    // Without a library, the loader may well find the file's own definition.
    uint32_t number = ordinal > 0 ? 0 : lookup(l->defined, name);
    number = number ? number : lookup(l->imports, name);
    if (number)
        return number - 1;
    uint32_t index = builder_add_symbol(&l->b, (ImageSymbol){.name = c_name(name),
                                                             .library = library_of(l, ordinal),
                                                             .imported = true,
                                                             .weak = weak});
    g_hash_table_insert(l->imports, (char *)name, GUINT_TO_POINTER(index + 1));
    return index;
}

static uint32_t define(MachoLoader *l, const char *name, ImageSymbol symbol, bool is_global) {
    const ImageSection *section = image_section(l->image, symbol.address);
    if (!section)
        return 0;
    symbol.name = c_name(name);
    if (!symbol.forward && section->bytes != l->b.bytes)
        symbol.kind = section->kind == SECTION_CODE ? SYMBOL_FUNCTION : SYMBOL_OBJECT;
    // The header's own symbol is the linker's, though an executable exports it.
    symbol.exported &= symbol.forward || section->bytes != l->b.bytes;
    uint32_t number = builder_add_symbol(&l->b, symbol) + 1;
    if (is_global)
        g_hash_table_insert(l->defined, (char *)name, GUINT_TO_POINTER(number));
    return number;
}

// The assembler's labels, and the parts of a thread-local variable.
static bool is_made_up(const char *name) {
    return !*name || *name == 'l' || *name == 'L' || g_str_has_prefix(name, "GCC_except_table") ||
           g_str_has_suffix(name, "$tlv$init") || g_str_equal(name, "__dyld_private");
}

static MachoTarget read_symbol(MachoLoader *l, Reader *r) {
    Image *image = l->image;
    Reader text = reader_from(l->strings, reader_unsigned(r, 4));
    unsigned type = reader_unsigned(r, 2) & 0xff, details = reader_unsigned(r, 2);
    MachoTarget target = {.address = reader_unsigned(r, image->pointer_size)};
    const char *name = type & DEBUG_BITS ? NULL : reader_name(&text);
    if (!macho_spend(l, name ? strlen(name) : text.failed * BUILDER_LONGEST_NAME) || !name)
        return target;
    // A linked file's exports are those of its trie, if it has one.
    ImageSymbol symbol = {
        .exported = type & IS_EXTERNAL &&
                    (image->kind == IMAGE_OBJECT || (!(type & IS_PRIVATE) && !l->has_fixups)),
        .weak = details & WEAK_DEFINITION};
    if ((type & TYPE_BITS) == TYPE_IN_SECTION) {
        symbol.address = target.address += l->bias;
        if (!is_made_up(name) || (type & IS_EXTERNAL && !(type & IS_PRIVATE) && *name))
            define(l, name, symbol, type & IS_EXTERNAL);
    } else if ((type & TYPE_BITS) != TYPE_UNDEFINED || !*name) {
        return target;
    } else if (target.address && image->kind == IMAGE_OBJECT) {
        // A common symbol gives its size.
        symbol.size = MIN(target.address, UINT32_MAX);
        uint64_t align = MAX(16, 1u << (details >> 8 & 15));
        symbol.address = target.address = builder_reserve(&l->b, symbol.size, align);
        builder_add_section(&l->b, (ImageSection){"__common", symbol.address, symbol.size, align,
                                                  NULL, SECTION_DATA, false});
        define(l, name, symbol, true);
    } else {
        VEC_PUSH(&image->arena, l->file->undefined, name);
        int ordinal = l->file->flags & TWO_LEVEL_NAMES ? (int)details >> 8 : 0;
        target.symbol = macho_symbol(l, name, ordinal, details & WEAK_IMPORT) + 1;
    }
    return target;
}

void macho_read_symbols(MachoLoader *l) {
    Reader r = l->symbols;
    while (reader_left(&r) >= 8u + l->image->pointer_size && l->budget)
        VEC_PUSH(&l->b.scratch, l->targets, read_symbol(l, &r));
    if (!l->budget)
        image_add_problem(l->image, "its symbol table is damaged");
}

static void add_export(MachoLoader *l, const GString *spelling, Reader r) {
    Image *image = l->image;
    uint64_t flags = reader_leb128(&r, false), value = reader_leb128(&r, false);
    ImageSymbol symbol = {
        .address = l->base + value, .exported = true, .weak = flags & EXPORT_WEAK};
    if (flags & EXPORT_FORWARDED) {
        const char *library = library_of(l, (int64_t)value), *other = reader_name(&r);
        symbol.address = l->base + 1; // somewhere in the headers
        symbol.forward = arena_printf(&image->arena, "%.256s:%s", library ? library : "",
                                      c_name(other && *other ? other : spelling->str));
    } else if (flags & EXPORT_RESOLVED) {
        symbol.address = l->base + reader_leb128(&r, false);
        symbol.resolver = true;
    }
    uint32_t known = lookup(l->defined, spelling->str);
    if (known && image->symbols.at[known - 1].address == symbol.address)
        image->symbols.at[known - 1].exported = symbol.address != l->base;
    else if ((flags & 3) != EXPORT_ABSOLUTE && !r.failed && spelling->len)
        define(l, arena_copy(&image->arena, spelling->str, spelling->len + 1), symbol, true);
}

// A node is what it exports, if anything, then its edges: each is some more of the name, and the
// offset of another node.
void macho_read_exports(MachoLoader *l) {
    typedef struct {
        uint64_t offset;
        size_t prefix;
        const char *edge;
    } Visit;
    size_t size = reader_left(&l->exports);
    if (!size)
        return;
    VEC(Visit) stack = {0};
    VEC_PUSH(&l->b.scratch, stack, (Visit){0, 0, ""});
    uint64_t *seen = ARENA_NEW(&l->b.scratch, uint64_t, bitset_words(size));
    g_autoptr(GString) name = g_string_new(NULL);
    bool sound = true;
    while (stack.count && sound) {
        Visit visit = stack.at[--stack.count];
        g_string_append(g_string_truncate(name, visit.prefix), visit.edge);
        sound = visit.offset < size && !bitset_has(seen, visit.offset) &&
                name->len < BUILDER_LONGEST_NAME && macho_spend(l, name->len);
        if (!sound)
            break;
        bitset_add(seen, visit.offset);
        Reader r = reader_from(l->exports, visit.offset);
        Reader own = reader_part(&r, reader_leb128(&r, false));
        if (reader_left(&own) && !own.failed)
            add_export(l, name, own);
        for (unsigned edges = reader_unsigned(&r, 1); edges && !r.failed; edges--) {
            const char *edge = reader_name(&r);
            VEC_PUSH(&l->b.scratch, stack, (Visit){reader_leb128(&r, false), name->len, edge});
        }
        sound = !r.failed && macho_spend(l, r.at - l->exports.at - visit.offset);
    }
    if (!sound)
        image_add_problem(l->image, "its table of exports is damaged");
}
