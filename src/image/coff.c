// Loads a COFF object as a linker would: lays its sections out one after another, gives its
// undefined symbols addresses, and applies its relocations.
#include "image/pe_loader.h"

enum {
    HEADER_SIZE = 20,
    BIG_HEADER_SIZE = 56,
    RELOCATION_SIZE = 10,
    NOT_LOADED = 0x200 | 0x800,
    MANY_RELOCATIONS = 0x01000000,
    ABSOLUTE = -1,
};

// Each adds the symbol to what the field holds.
typedef enum {
    IGNORED,
    POINTER,
    FROM_BASE,
    FROM_FIELD_END,
    IN_THREAD,
    ARM64_FIELD,
    ARM64_THREAD_LOW,
    ARM64_THREAD_HIGH,
} RelocationKind;

typedef struct {
    ImageMachine machine;
    uint8_t first, last; // each later x86-64 type has one more byte after its field
    uint8_t kind, size;
} Rule;

static const Rule rules[] = {
    {MACHINE_X86_64, 0x0, 0x0, IGNORED, 0},
    {MACHINE_X86_64, 0x1, 0x1, POINTER, 8},
    {MACHINE_X86_64, 0x2, 0x2, POINTER, 4},
    {MACHINE_X86_64, 0x3, 0x3, FROM_BASE, 4},
    {MACHINE_X86_64, 0x4, 0x9, FROM_FIELD_END, 4},
    {MACHINE_X86_64, 0xb, 0xb, IN_THREAD, 4},
    {MACHINE_X86, 0x0, 0x0, IGNORED, 0},
    {MACHINE_X86, 0x6, 0x6, POINTER, 4},
    {MACHINE_X86, 0x7, 0x7, FROM_BASE, 4},
    {MACHINE_X86, 0xb, 0xb, IN_THREAD, 4},
    {MACHINE_X86, 0x14, 0x14, FROM_FIELD_END, 4},
    {MACHINE_ARM64, 0x0, 0x0, IGNORED, 0},
    {MACHINE_ARM64, 0x1, 0x1, POINTER, 4},
    {MACHINE_ARM64, 0x2, 0x2, FROM_BASE, 4},
    {MACHINE_ARM64, 0x3, 0x7, ARM64_FIELD, 4},
    {MACHINE_ARM64, 0x8, 0x8, IN_THREAD, 4},
    {MACHINE_ARM64, 0x9, 0x9, ARM64_THREAD_LOW, 4},
    {MACHINE_ARM64, 0xa, 0xa, ARM64_THREAD_HIGH, 4},
    {MACHINE_ARM64, 0xb, 0xb, ARM64_THREAD_LOW, 4},
    {MACHINE_ARM64, 0xe, 0xe, POINTER, 8},
    {MACHINE_ARM64, 0xf, 0x10, ARM64_FIELD, 4},
    {MACHINE_ARM64, 0x11, 0x11, FROM_FIELD_END, 4},
};

// What a relocation needs to know of one entry of the symbol table.
typedef struct {
    uint64_t address;
    uint32_t import; // 1 + its index among the image's symbols, or 0
    uint32_t alias;  // 1 + the entry that a weak symbol falls back on, or 0
    bool absolute;
} Target;

typedef VEC(Target) Targets;

static bool is_extended(Reader r) {
    return reader_unsigned(&r, 4) == 0xffff0000;
}

bool coff_is_import(const uint8_t *bytes, size_t size) {
    Reader r = reader_over(bytes, size);
    return reader_unsigned(&r, 6) == 0xffff0000;
}

bool coff_is_object(const uint8_t *bytes, size_t size) {
    Reader r = reader_over(bytes, size);
    if (is_extended(r))
        return size >= HEADER_SIZE;
    // There is no magic number, so the header must make sense.
    unsigned machine = reader_unsigned(&r, 2), sections = reader_unsigned(&r, 2);
    uint64_t symbols = reader_unsigned(&r, 8) >> 32;
    bool plain = reader_bytes(&r, 4) && !reader_unsigned(&r, 2);
    return plain && pe_knows_machine(machine) && size >= HEADER_SIZE + 40 * (size_t)sections &&
           (symbols ? symbols >= HEADER_SIZE : sections);
}

static bool read_header(PeLoader *l, GError **error) {
    static const uint8_t big_id[] = {0xc7, 0xa1, 0xba, 0xd1, 0xee, 0xba, 0xa9, 0x4b};
    PeFile *pe = l->pe;
    Reader r = reader_over(l->b.bytes, l->b.size);
    l->is_big = is_extended(r);
    if (l->is_big && reader_unsigned(&r, 6) >> 32 == 0)
        return error_set(error, "only names an import, and has no code; give the DLL");
    pe->machine = reader_unsigned(&r, 2);
    uint32_t count = l->is_big ? 0 : reader_unsigned(&r, 2);
    pe->timestamp = reader_unsigned(&r, 4);
    if (l->is_big) {
        const uint8_t *id = reader_bytes(&r, 32);
        if (!id || memcmp(id, big_id, sizeof big_id) != 0)
            return error_set(error, "was compiled with /GL, and has no machine code yet; link it "
                                    "and give the result");
        count = reader_unsigned(&r, 4);
    }
    pe->symbols_offset = reader_unsigned(&r, 4);
    pe->symbol_count = reader_unsigned(&r, 4);
    pe->sections_offset = l->is_big ? BIG_HEADER_SIZE : HEADER_SIZE;
    if (!pe_set_machine(l))
        l->image->pointer_size = 8;
    pe->is_64 = l->image->pointer_size == 8;
    pe_read_sections(l, count);
    return true;
}

static uint64_t place_section(PeLoader *l, const PeSection *header, uint64_t *mapped) {
    unsigned code = header->flags >> 20 & 15;
    uint64_t align = code ? 1u << (code - 1) : 16;
    bool zeros = header->flags & PE_SECTION_ZEROS || !header->offset;
    Reader data = builder_file(&l->b, header->offset, zeros ? 0 : header->file_size);
    *mapped += reader_left(&data);
    if (data.failed || *mapped > 4 * (uint64_t)l->b.size) {
        image_add_problem(l->image, "the file ends before its sections do");
        return 0;
    }
    uint64_t address = builder_reserve(&l->b, header->file_size, MAX(align, 16));
    SectionKind kind =
        g_str_has_prefix(header->name, ".CRT$X") ? SECTION_LOADER : pe_section_kind(header);
    builder_add_section(&l->b, (ImageSection){header->name, address, header->file_size, align,
                                              zeros ? NULL : data.at, kind,
                                              !(header->flags & PE_SECTION_WRITE)});
    if (g_str_has_prefix(header->name, ".tls")) {
        ImageRange *template = &l->thread_template;
        template->address = template->address ? template->address : address;
        template->size = address + header->file_size - template->address;
        l->thread_align = MAX(l->thread_align, align);
    }
    return address;
}

// The thread-local sections come last, so that they are one template.
static void lay_out(PeLoader *l) {
    const PeFile *pe = l->pe;
    const ImageMember *member = l->image->index->member;
    l->b.end = builder_object_base(&l->b);
    l->image->anchor = member ? member->anchor : builder_add_slots(&l->b, "headers", 16);
    l->section_places.at = ARENA_NEW(&l->b.scratch, uint64_t, pe->sections.count);
    l->section_places.count = pe->sections.count;
    uint64_t mapped = 0;
    for (int thread = 0; thread < 2; thread++)
        VEC_EACH (section, pe->sections)
            if (g_str_has_prefix(section->name, ".tls") == thread &&
                !(section->flags & NOT_LOADED) && !g_str_has_prefix(section->name, ".debug"))
                l->section_places.at[section - pe->sections.at] =
                    place_section(l, section, &mapped);
}

static uint32_t add_import(PeLoader *l, const char *name, bool is_function, bool weak) {
    ImageSymbol symbol = {
        .kind = is_function ? SYMBOL_FUNCTION : SYMBOL_UNKNOWN, .imported = true, .weak = weak};
    pe_undecorate(l, &symbol, name, true);
    return builder_add_symbol(&l->b, symbol);
}

// The linker itself defines a few names, and a slot for each import of a DLL.
static Target undefined_target(PeLoader *l, const CoffSymbol *symbol) {
    Builder *b = &l->b;
    unsigned word = l->image->pointer_size;
    ImageSymbol plain = {0};
    pe_undecorate(l, &plain, symbol->name, true);
    if (symbol->value) {
        plain.size = symbol->value;
        plain.address = builder_reserve(b, plain.size, 32);
        plain.kind = SYMBOL_OBJECT;
        plain.exported = true;
        builder_add_section(b, (ImageSection){"COMMON", plain.address, plain.size,
                                              MIN(32, plain.size & -plain.size), NULL, SECTION_DATA,
                                              false});
        builder_add_symbol(b, plain);
        return (Target){.address = plain.address};
    }
    if (g_str_equal(plain.name, "__ImageBase"))
        return (Target){.address = l->image->anchor};
    if (g_str_equal(plain.name, "_tls_array"))
        return (Target){.address = 11 * word, .absolute = true};
    if (g_str_equal(plain.name, "_tls_index"))
        return (Target){.address = l->thread_index = builder_add_slots(b, "thread index", 4)};
    if (!g_str_has_prefix(symbol->name, "__imp_"))
        return (Target){.import = add_import(l, symbol->name, symbol->is_function, false) + 1};
    uint64_t slot = builder_add_slots(b, ".iat", word);
    VEC_PUSH(&b->scratch, b->bindings,
             (Binding){slot, 0, add_import(l, symbol->name + strlen("__imp_"), false, false)});
    return (Target){.address = slot};
}

// A weak symbol names another, which stands in if nothing defines it: its own body, or null.
static Target weak_target(PeLoader *l, const CoffSymbol *symbol) {
    Reader extra = symbol->extra;
    uint32_t index = reader_unsigned(&extra, 4);
    CoffSymbol other;
    if (!coff_symbol(l, index, &other) || other.section == ABSOLUTE)
        return (Target){.import = add_import(l, symbol->name, symbol->is_function, true) + 1};
    other.name = symbol->name;
    other.storage = COFF_EXTERNAL;
    uint32_t known = l->image->symbols.count;
    coff_define(l, &other);
    if (l->image->symbols.count > known)
        l->image->symbols.at[known].weak = true;
    return (Target){.alias = index + 1};
}

static Targets read_symbols(PeLoader *l) {
    Targets targets = {0};
    for (CoffSymbol symbol; coff_symbol(l, targets.count, &symbol);) {
        Target target = {.address = symbol.value, .absolute = true};
        if (symbol.storage == COFF_WEAK && !symbol.section)
            target = weak_target(l, &symbol);
        else if (symbol.storage == COFF_EXTERNAL && !symbol.section && *symbol.name)
            target = undefined_target(l, &symbol);
        else if (symbol.section > 0)
            target = (Target){.address = coff_define(l, &symbol)};
        for (unsigned i = 0; i <= symbol.extra_count; i++)
            VEC_PUSH(&l->b.scratch, targets, target);
    }
    builder_name(&l->b, l->image->anchor, "__ImageBase", SYMBOL_UNKNOWN, 0);
    builder_add_implied(&l->b);
    builder_place_imports(&l->b);
    VEC_EACH (target, targets)
        if (target->import)
            target->address = l->image->symbols.at[target->import - 1].address;
    VEC_EACH (target, targets)
        if (target->alias && target->alias <= targets.count)
            target->address = targets.at[target->alias - 1].address;
    return targets;
}

static void apply(PeLoader *l, const Rule *rule, unsigned type, uint64_t place,
                  const Target *target) {
    Builder *b = &l->b;
    uint64_t field = 0, in_thread = target->address - l->thread_template.address;
    if (!rule->size || !image_read(l->image, place, rule->size, &field))
        return;
    uint64_t value = target->address + field;
    switch (rule->kind) {
    case POINTER:
        builder_put(b, place, rule->size, value);
        if (!target->absolute)
            builder_keep_pointer(b, place, rule->size);
        break;
    case FROM_BASE: builder_put(b, place, 4, value - l->image->anchor); break;
    case FROM_FIELD_END: builder_put(b, place, 4, value - place - 4 - (type - rule->first)); break;
    case IN_THREAD: builder_put(b, place, 4, in_thread + field); break;
    case ARM64_FIELD:
        builder_put_arm64(b, place, target->address + builder_arm64_addend(b, place));
        break;
    case ARM64_THREAD_LOW:
        builder_put_arm64(b, place, in_thread + builder_arm64_addend(b, place));
        break;
    default: builder_put_arm64(b, place, (in_thread >> 12) + builder_arm64_addend(b, place)); break;
    }
}

static const Rule *rule_for(const Image *image, unsigned type) {
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (rules[i].machine == image->machine && type >= rules[i].first && type <= rules[i].last)
            return &rules[i];
    return NULL;
}

static bool relocate(PeLoader *l, const PeSection *section, uint64_t address,
                     const Targets *targets, size_t *budget, GError **error) {
    Reader r = reader_from(reader_over(l->b.bytes, l->b.size), section->relocations);
    uint64_t count = section->relocation_count;
    // Where the count does not fit, the first entry holds it.
    if (section->flags & MANY_RELOCATIONS && count == UINT16_MAX) {
        count = reader_unsigned(&r, 4) - 1;
        reader_bytes(&r, RELOCATION_SIZE - 4);
    }
    for (; count; count--) {
        uint64_t offset = reader_unsigned(&r, 4) - section->rva, index = reader_unsigned(&r, 4);
        unsigned type = reader_unsigned(&r, 2);
        if (r.failed || index >= targets->count || offset >= section->file_size || !--*budget)
            return error_set(error, "is a damaged COFF object (its relocations); get a sound copy");
        const Rule *rule = rule_for(l->image, type);
        if (!rule)
            return error_set(error,
                             "uses relocation type %u, which Assay cannot apply; link it and give "
                             "the result",
                             type);
        apply(l, rule, type, address + offset, &targets->at[index]);
    }
    return true;
}

static bool load(PeLoader *l, GError **error) {
    Image *image = l->image;
    image->kind = IMAGE_OBJECT;
    if (!read_header(l, error))
        return false;
    lay_out(l);
    Targets targets = read_symbols(l);
    size_t budget = l->b.size;
    const PeSection *sections = l->pe->sections.at;
    const uint64_t *places = l->section_places.at;
    for (uint32_t i = 0; i < l->pe->sections.count && image->machine != MACHINE_OTHER; i++)
        if (places[i] && !relocate(l, &sections[i], places[i], &targets, &budget, error))
            return false;
    for (uint32_t i = 0; i < l->pe->sections.count; i++) {
        const char *name = places[i] ? sections[i].name : "";
        if (g_str_has_prefix(name, ".pdata"))
            pe_read_unwind(l, places[i], sections[i].file_size);
        else if (g_str_has_prefix(name, ".CRT$XC") || g_str_has_prefix(name, ".ctors"))
            builder_add_list(&l->b, &image->constructors, places[i], sections[i].file_size);
        else if (g_str_has_prefix(name, ".CRT$XT") || g_str_has_prefix(name, ".dtors"))
            builder_add_list(&l->b, &image->destructors, places[i], sections[i].file_size);
    }
    pe_add_thread(l);
    return true;
}

bool coff_load(Image *image, const uint8_t *bytes, size_t size, GError **error) {
    PeLoader l;
    pe_start(&l, image, bytes, size);
    bool loaded = load(&l, error);
    arena_free(&l.b.scratch);
    return loaded;
}
