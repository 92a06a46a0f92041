// Links the compiled C into the file's address space. Each function and object has a section of its
// own, so an object that the file has too is simply given the file's address.
#include "verify/builder.h"

#include <gelf.h>

enum { IMPORT_ROOM = 1 << 16, GHIDRA_BASE = 0x100000, MAX_OBJECTS = 1 << 30 };

typedef struct {
    GElf_Shdr header;
    const uint8_t *contents; // NULL if it is zero-filled
    uint64_t address;
    uint32_t bytes;    // of the plan's copy
    const char *name;  // of the object or function that it holds
    uint64_t original; // the file's address of that, or 0
    bool is_external;
    const char *wrong_object;
} Section;

typedef struct {
    GElf_Sym entry;
    const char *name;
    Section *section; // NULL if it is undefined
    uint64_t address; // of an undefined one, once it is known
} Symbol;

typedef struct {
    Section *from, *to;
} Use;

typedef struct {
    Builder *b;
    const Image *image;
    Elf *elf;
    VEC(Section) sections;
    VEC(Symbol) symbols;
    VEC(Use) uses;
    GHashTable *functions; // the file's, by name
    uint64_t slots;
    uint32_t slot_bytes;
} Linker;

static bool is_code(const Section *section) {
    return section->header.sh_flags & SHF_EXECINSTR;
}

// Whether its bytes are the file's own, rather than a copy.
static bool is_shared(const Section *section) {
    return section->original && !is_code(section);
}

static void read_symbols(Linker *l, const Section *table, Elf_Data *data) {
    Elf_Data *indices = NULL;
    VEC_EACH (section, l->sections)
        if (section->header.sh_type == SHT_SYMTAB_SHNDX)
            indices = elf_getdata(elf_getscn(l->elf, section - l->sections.at), NULL);
    Symbol symbol = {0};
    uint32_t index = 0;
    for (int i = 0; gelf_getsymshndx(data, indices, i, &symbol.entry, &index); i++) {
        uint16_t short_index = symbol.entry.st_shndx;
        index = short_index == SHN_XINDEX ? index : short_index < SHN_LORESERVE ? short_index : 0;
        const char *name = elf_strptr(l->elf, table->header.sh_link, symbol.entry.st_name);
        symbol.name = arena_printf(&l->b->arena, "%s", name ? name : "");
        symbol.section = index && index < l->sections.count ? &l->sections.at[index] : NULL;
        VEC_PUSH(&l->b->arena, l->symbols, symbol);
    }
}

static void read_object(Linker *l) {
    size_t count = 0;
    elf_getshdrnum(l->elf, &count);
    for (size_t i = 0; i < count; i++) {
        Section section = {0};
        gelf_getshdr(elf_getscn(l->elf, i), &section.header);
        const Elf_Data *data = elf_rawdata(elf_getscn(l->elf, i), NULL);
        section.contents = data ? data->d_buf : NULL;
        VEC_PUSH(&l->b->arena, l->sections, section);
    }
    VEC_EACH (section, l->sections)
        if (section->header.sh_type == SHT_SYMTAB)
            read_symbols(l, section,
                         elf_getdata(elf_getscn(l->elf, section - l->sections.at), NULL));
}

// Decompilers put addresses in names: fn_1139, FUN_00101139, DAT_00104010.
static uint64_t address_in_name(Linker *l, const char *name) {
    const char *digits = strrchr(name, '_');
    uint64_t address;
    if (!digits || strlen(++digits) < 4 ||
        !g_ascii_string_to_unsigned(digits, 16, 1, UINT64_MAX, &address, NULL))
        return 0;
    if (*digits == '0' && !l->image->fixed && l->image->kind != IMAGE_OBJECT &&
        address > GHIDRA_BASE)
        address -= GHIDRA_BASE;
    const ImageSection *section = image_section(l->image, address);
    if (section && section->kind == SECTION_DATA) {
        l->b->shares_all_data |= !section->constant;
        return address;
    }
    return program_function_at(l->b->program, address) ? address : 0;
}

// Where the file has what the C calls `name`, or 0.
static uint64_t find_original(Linker *l, const char *name) {
    GHashTable *given = l->b->unit->addresses;
    const Function *function = g_hash_table_lookup(l->functions, name);
    const ImageSymbol *symbol = image_symbol_named(l->image, name);
    if (given && g_hash_table_contains(given, name))
        return GPOINTER_TO_SIZE(g_hash_table_lookup(given, name));
    if (symbol || function)
        return symbol ? symbol->address : function->address;
    return given ? 0 : address_in_name(l, name);
}

static void bind_definition(Linker *l, const Symbol *symbol) {
    Section *section = symbol->section;
    unsigned type = GELF_ST_TYPE(symbol->entry.st_info);
    if (!section || symbol->entry.st_value || section->original || *symbol->name == '.' ||
        (type != STT_FUNC && type != STT_OBJECT && type != STT_TLS))
        return;
    uint64_t original = find_original(l, symbol->name);
    const ImageSection *home = image_section(l->image, original);
    bool fits = original && home && home->kind != SECTION_CODE && home->kind != SECTION_IMPORTS;
    // Other people's constants are part of what is on trial.
    if (is_code(section))
        fits = program_function_at(l->b->program, original);
    else if (fits && !l->b->unit->exact)
        fits = !home->constant;
    if (fits || !section->name)
        section->name = symbol->name;
    section->original = fits ? original : 0;
    section->is_external = GELF_ST_BIND(symbol->entry.st_info) != STB_LOCAL;
}

// In a stripped file, one selected function and one external definition must mean each other.
static void bind_only_function(Linker *l) {
    const Program *program = l->b->program;
    const Function *wanted = NULL;
    Section *only = NULL;
    unsigned selected = 0, defined = 0;
    for (uint32_t i = 0; l->b->unit->selected && i < program->functions.count; i++)
        if (l->b->unit->selected[i])
            wanted = &program->functions.at[i], selected++;
    VEC_EACH (section, l->sections)
        if (is_code(section) && section->is_external)
            only = section, defined++;
    if (selected == 1 && defined == 1 && !only->original && !wanted->symbol)
        only->original = wanted->address;
}

static void place_data(Builder *b, Section *section) {
    const GElf_Shdr *header = &section->header;
    Region region = {.size = header->sh_size, .bytes = section->bytes, .own = true};
    region.kind = header->sh_flags & SHF_WRITE ? REGION_PRIVATE : REGION_CONSTANT;
    if (header->sh_flags & SHF_STRINGS)
        region.character = MIN(header->sh_entsize, 4);
    section->address = plan_add_region(b, region);
    if (region.character || !(header->sh_flags & SHF_MERGE) || !header->sh_entsize)
        return;
    // A pool of constants holds many objects.
    region = b->plan.regions.at[--b->plan.regions.count];
    for (uint64_t at = 0; at < header->sh_size; at += header->sh_entsize)
        VEC_PUSH(&b->arena, b->plan.regions,
                 (Region){region.address + at, header->sh_entsize, region.bytes + at, region.kind,
                          true, 0});
}

static bool place_sections(Linker *l, GError **error) {
    Builder *b = l->b;
    uint64_t total = 0;
    VEC_EACH (section, l->sections) {
        const GElf_Shdr *header = &section->header;
        if (!(header->sh_flags & SHF_ALLOC) || !header->sh_size)
            continue;
        if (!is_shared(section) && (total += MIN(header->sh_size, MAX_OBJECTS)) >= MAX_OBJECTS)
            return error_set(error, "%s: its objects take more than 1 GiB, which is the limit",
                             b->unit->path);
        if (section->contents)
            section->bytes = plan_add_bytes(b, section->contents, header->sh_size);
        if (is_shared(section))
            section->address = section->original + b->plan.bias;
        else if (is_code(section))
            section->address = plan_add_region(b, (Region){.size = header->sh_size,
                                                           .bytes = section->bytes,
                                                           .kind = REGION_CODE,
                                                           .own = true});
        else
            place_data(b, section);
    }
    uint64_t size = 8 * (uint64_t)l->symbols.count;
    l->slot_bytes = plan_add_bytes(b, NULL, size);
    l->slots =
        plan_add_region(b, (Region){.size = size, .bytes = l->slot_bytes, .kind = REGION_CONSTANT});
    return true;
}

// The address of a symbol, as `from` sees it.
static uint64_t symbol_address(Linker *l, Symbol *symbol, const Section *from) {
    Builder *b = l->b;
    const Section *section = symbol->section;
    bool is_label = section == from && GELF_ST_TYPE(symbol->entry.st_info) != STT_FUNC;
    if (section && !is_label && section->original && b->unit->exact)
        return section->original + b->plan.bias + symbol->entry.st_value;
    if (section)
        return section->address + symbol->entry.st_value;
    if (symbol->address)
        return symbol->address;
    uint64_t original = find_original(l, symbol->name);
    if (original)
        return symbol->address = original + b->plan.bias;
    symbol->address = plan_add_region(b, (Region){.size = IMPORT_ROOM, .kind = REGION_DATA});
    plan_add_import(b, symbol->name, symbol->address);
    return symbol->address;
}

static void put(Builder *b, uint32_t bytes, uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        b->plan.bytes.at[bytes + i] = value >> 8 * i;
}

// What the file has for a pointer in an object that it shares, if that is as good; else `target`.
static uint64_t shared_pointer(Linker *l, uint64_t place, uint64_t target, const Section *to) {
    const Builder *b = l->b;
    uint64_t value = 0;
    image_read(l->image, place - b->plan.bias, 8, &value);
    const char *text = image_string(l->image, value);
    bool same = program_resolve(b->program, value) == target - b->plan.bias;
    if (to && target - to->address < to->header.sh_size && !is_shared(to))
        same = to->header.sh_flags & SHF_STRINGS && to->contents
                   ? text && g_str_equal(text, to->contents + (target - to->address))
                   : !is_code(to) || !to->original || to->original == value;
    return same ? value : target;
}

static bool relocate(Linker *l, Section *section, const GElf_Rela *rela) {
    Builder *b = l->b;
    const Relocation *how = b->target->relocations;
    while (how->size && how->type != GELF_R_TYPE(rela->r_info))
        how++;
    uint64_t index = GELF_R_SYM(rela->r_info), place = section->address + rela->r_offset;
    if (!how->size || index >= l->symbols.count || rela->r_offset >= section->header.sh_size ||
        how->size > section->header.sh_size - rela->r_offset)
        return false;
    Symbol *symbol = &l->symbols.at[index];
    uint64_t value = symbol_address(l, symbol, section);
    if (how->kind == LINK_SLOT) {
        put(b, l->slot_bytes + 8 * index, value, 8);
        value = l->slots + 8 * index;
    }
    value += rela->r_addend;
    if (how->kind != LINK_ABSOLUTE)
        value -= how->kind == LINK_THREAD ? b->plan.thread_pointer : place;
    else if (is_shared(section))
        value = shared_pointer(l, place, value, symbol->section);
    put(b, section->bytes + rela->r_offset, value, how->size);
    if (symbol->section && (!is_code(symbol->section) || !b->unit->exact))
        VEC_PUSH(&b->arena, l->uses, (Use){section, symbol->section});
    return how->size == 8 || bits_signed(value, how->size) == (int64_t)value;
}

static bool relocate_all(Linker *l, GError **error) {
    VEC_EACH (table, l->sections) {
        if (table->header.sh_type != SHT_RELA || table->header.sh_info >= l->sections.count)
            continue;
        Section *section = &l->sections.at[table->header.sh_info];
        Elf_Data *data = elf_getdata(elf_getscn(l->elf, table - l->sections.at), NULL);
        GElf_Rela rela;
        for (int i = 0; section->bytes && gelf_getrela(data, i, &rela); i++)
            if (!relocate(l, section, &rela))
                return error_set(error, "%s: cannot apply a relocation of type %u in %s",
                                 l->b->unit->path, (unsigned)GELF_R_TYPE(rela.r_info),
                                 section->name ? section->name : "its data");
    }
    return true;
}

// Runs use the file's copy of a shared object, so they cannot show a wrong initialiser.
static void check_initialisers(Linker *l) {
    VEC_EACH (section, l->sections) {
        if (!is_shared(section))
            continue;
        const ImageSection *home = image_section(l->image, section->original);
        const ImageSymbol *symbol = image_symbol_at(l->image, section->original);
        uint64_t offset = section->original - home->address;
        uint64_t size = MIN(section->header.sh_size, home->size - offset);
        if (symbol && symbol->size && !l->b->unit->exact)
            size = MIN(size, symbol->size);
        GHashTable *extents = l->b->unit->extents;
        const ByteRange *own =
            extents && section->name ? g_hash_table_lookup(extents, section->name) : NULL;
        uint64_t first = own ? own->address - section->original : 0;
        size = own ? MIN(size, first + own->size) : size;
        for (uint64_t i = first; (section->bytes || home->bytes) && i < size; i++)
            if ((section->bytes ? l->b->plan.bytes.at[section->bytes + i] : 0) !=
                (home->bytes ? home->bytes[offset + i] : 0))
                section->wrong_object = section->name;
    }
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (use, l->uses) {
            if (use->from->wrong_object || !use->to->wrong_object)
                continue;
            use->from->wrong_object = use->to->wrong_object;
            changed = true;
        }
    }
}

static void add_definitions(Linker *l) {
    Builder *b = l->b;
    VEC_EACH (section, l->sections) {
        if (!is_code(section) || !section->name || !section->address)
            continue;
        const Function *original =
            section->original ? program_function_at(b->program, section->original) : NULL;
        VEC_PUSH(&b->arena, b->definitions,
                 (Definition){.name = section->name,
                              .routine = b->plan.routines.count,
                              .address = section->address,
                              .original = original,
                              .wrong_object = section->wrong_object,
                              .is_external = section->is_external});
        VEC_PUSH(&b->arena, b->plan.routines,
                 (Routine){.address = section->address,
                           .kind = ROUTINE_CANDIDATE,
                           .twin = original ? original->address + b->plan.bias : 0,
                           .name = plan_add_name(b, section->name)});
    }
}

bool link_object(Builder *b, int object, GError **error) {
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (function, b->program->functions)
        g_hash_table_insert(functions, (void *)function->name, function);
    Linker l = {.b = b, .image = b->program->image, .functions = functions};
    elf_version(EV_CURRENT);
    l.elf = elf_begin(object, ELF_C_READ_MMAP, NULL);
    read_object(&l);
    VEC_EACH (symbol, l.symbols)
        bind_definition(&l, symbol);
    bind_only_function(&l);
    bool linked = place_sections(&l, error) && relocate_all(&l, error);
    if (linked) {
        check_initialisers(&l);
        add_definitions(&l);
    }
    elf_end(l.elf);
    return linked;
}
