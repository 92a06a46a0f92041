// Reads the symbol tables and their versions, and makes up addresses for imports.
#include "image/elf_loader.h"

#include "base/bits.h"

enum { VERSION_MASK = 0x7fff };

typedef struct {
    Elf_Data *symbols;
    Elf_Data *section_indices; // for a file with more sections than st_shndx can count
    Elf_Data *versions;
    ElfStrings strings;
    GHashTable *version_names;
    bool is_target; // relocations refer to this table, and it says what is imported and exported
} Table;

static void name_version(Table *table, unsigned index, uint64_t name) {
    g_hash_table_insert(table->version_names, GUINT_TO_POINTER(index & VERSION_MASK),
                        (char *)elf_string(table->strings, name));
}

// Each record gives the distance to the next, or 0. `left` bounds chains that share records.
static bool step(int *offset, uint32_t distance, unsigned *left) {
    if (!distance || !*left || distance > (uint32_t)(INT_MAX - *offset))
        return false;
    --*left;
    *offset += (int)distance;
    return true;
}

static void read_version_names(const ElfLoader *loader, Table *table) {
    unsigned left = 4 * VERSION_MASK;
    Elf_Data *needs = elf_table(loader, elf_dynamic(loader, DT_VERNEED), INT_MAX, ELF_T_VNEED);
    GElf_Verneed need;
    for (int at = 0; gelf_getverneed(needs, at, &need);) {
        GElf_Vernaux name;
        int name_at = at;
        for (uint32_t next = need.vn_aux;
             step(&name_at, next, &left) && gelf_getvernaux(needs, name_at, &name);
             next = name.vna_next)
            name_version(table, name.vna_other, name.vna_name);
        if (!step(&at, need.vn_next, &left))
            break;
    }
    Elf_Data *definitions = elf_table(loader, elf_dynamic(loader, DT_VERDEF), INT_MAX, ELF_T_VDEF);
    GElf_Verdef definition;
    for (int at = 0; gelf_getverdef(definitions, at, &definition);) {
        GElf_Verdaux name;
        int name_at = at;
        if (!(definition.vd_flags & VER_FLG_BASE) && step(&name_at, definition.vd_aux, &left) &&
            gelf_getverdaux(definitions, name_at, &name))
            name_version(table, definition.vd_ndx, name.vda_name);
        if (!step(&at, definition.vd_next, &left))
            break;
    }
}

static const char *version_of(const Table *table, int index) {
    GElf_Versym version;
    if (!gelf_getversym(table->versions, index, &version))
        return NULL;
    return g_hash_table_lookup(table->version_names, GUINT_TO_POINTER(version & VERSION_MASK));
}

static ImageSymbol describe(ElfLoader *loader, const Table *table, int index, const GElf_Sym *sym) {
    unsigned type = GELF_ST_TYPE(sym->st_info), binding = GELF_ST_BIND(sym->st_info);
    bool undefined = sym->st_shndx == SHN_UNDEF;
    ImageSymbol symbol = {
        .name = elf_string(table->strings, sym->st_name),
        .version = version_of(table, index),
        .size = undefined ? 0 : MIN(sym->st_size, BUILDER_MAX_SIZE),
        .imported = undefined,
        .exported = table->is_target && !undefined && binding != STB_LOCAL,
        .weak =
            binding == STB_WEAK || (sym->st_shndx == SHN_COMMON && loader->image->index->member),
        .thread_local = type == STT_TLS,
        .resolver = type == STT_GNU_IFUNC && !undefined,
    };
    if (type == STT_FUNC || type == STT_GNU_IFUNC)
        symbol.kind = SYMBOL_FUNCTION;
    else if (type == STT_OBJECT || type == STT_TLS || type == STT_COMMON)
        symbol.kind = SYMBOL_OBJECT;
    const char *at = strchr(symbol.name, '@');
    if (at && at != symbol.name) {
        symbol.version = at + strspn(at, "@");
        int length = (int)MIN(at - symbol.name, 4096);
        symbol.name = arena_printf(&loader->image->arena, "%.*s", length, symbol.name);
    }
    return symbol;
}

// False if the symbol names nothing in the image.
static bool locate(ElfLoader *loader, const GElf_Sym *sym, uint32_t section, uint64_t *address) {
    const Image *image = loader->image;
    *address = sym->st_value;
    if (sym->st_shndx == SHN_ABS)
        return false;
    if (image->kind != IMAGE_OBJECT) {
        if (GELF_ST_TYPE(sym->st_info) == STT_TLS)
            *address += image->index->thread_start;
        return section >= loader->sections.count ||
               loader->sections.at[section].header.sh_flags & SHF_ALLOC;
    }
    if (sym->st_shndx == SHN_COMMON) {
        uint64_t size = MIN(sym->st_size, UINT32_MAX);
        *address = builder_reserve(&loader->b, size, MAX(sym->st_value, 16));
        builder_add_section(&loader->b, (ImageSection){"COMMON", *address, size, sym->st_value,
                                                       NULL, SECTION_DATA, false});
        return true;
    }
    if (section >= loader->sections.count || !loader->sections.at[section].address)
        return false;
    *address += loader->sections.at[section].address;
    return true;
}

// An assembler's label, or the kernel's name for the padding before a function.
static bool is_label(const char *name) {
    return g_str_has_prefix(name, ".L") || g_str_has_prefix(name, "__pfx_");
}

static void read_table(ElfLoader *loader, const Table *table) {
    Image *image = loader->image;
    GElf_Sym sym;
    uint32_t extended = 0;
    for (int i = 0; gelf_getsymshndx(table->symbols, table->section_indices, i, &sym, &extended);
         i++) {
        uint32_t section = sym.st_shndx == SHN_XINDEX ? extended : sym.st_shndx;
        if (section < loader->sections.count && loader->sections.at[section].is_repeat &&
            GELF_ST_BIND(sym.st_info) != STB_LOCAL)
            sym.st_shndx = SHN_UNDEF;
        ImageSymbol symbol = describe(loader, table, i, &sym);
        bool placed = symbol.imported ? table->is_target && *symbol.name
                                      : locate(loader, &sym, section, &symbol.address);
        ElfTarget target = {.address = symbol.address,
                            .absolute = !placed,
                            .is_function = symbol.imported || symbol.kind == SYMBOL_FUNCTION,
                            .is_got = symbol.imported &&
                                      g_str_equal(symbol.name, "_GLOBAL_OFFSET_TABLE_")};
        // Section symbols and labels are not names that the program gave.
        if (placed && *symbol.name && GELF_ST_TYPE(sym.st_info) != STT_SECTION &&
            !is_label(symbol.name) && !target.is_got &&
            !elf_note_mapping(loader, symbol.name, symbol.address)) {
            VEC_PUSH(&image->arena, image->symbols, symbol);
            target.symbol = image->symbols.count;
        }
        if (table->is_target)
            VEC_PUSH(&loader->b.scratch, loader->targets, target);
    }
}

// The dynamic section does not say where its symbols end, but another of its tables follows them.
static uint64_t dynamic_symbols_size(const ElfLoader *loader, uint64_t start) {
    static const int64_t tables[] = {DT_STRTAB, DT_HASH,    DT_GNU_HASH,    DT_VERSYM,
                                     DT_VERDEF, DT_VERNEED, DT_RELA,        DT_REL,
                                     DT_JMPREL, DT_RELR,    DT_ANDROID_REL, DT_ANDROID_RELA};
    const ElfSection *section = elf_section_of_type(loader, SHT_DYNSYM);
    if (section && section->address == start)
        return section->header.sh_size;
    uint64_t end = UINT64_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        if (elf_dynamic(loader, tables[i]) > start)
            end = MIN(end, elf_dynamic(loader, tables[i]));
    return end - start;
}

static void read_dynamic_symbols(ElfLoader *loader) {
    uint64_t start = elf_dynamic(loader, DT_SYMTAB);
    g_autoptr(GHashTable) version_names = g_hash_table_new(NULL, NULL);
    Table table = {
        .symbols = elf_table(loader, start, dynamic_symbols_size(loader, start), ELF_T_SYM),
        .versions = elf_table(loader, elf_dynamic(loader, DT_VERSYM), INT_MAX, ELF_T_HALF),
        .strings = loader->dynamic_strings,
        .version_names = version_names,
        .is_target = true,
    };
    read_version_names(loader, &table);
    read_table(loader, &table);
}

// The symbols that `strip` moved to a debug file, whose sections are numbered as the image's are.
static void read_debug_symbols(ElfLoader *loader, GBytes *file) {
    ElfLoader debug = {0};
    debug.b.bytes = g_bytes_get_data(file, &debug.b.size);
    debug.elf = elf_memory((char *)debug.b.bytes, debug.b.size);
    GElf_Shdr header;
    for (Elf_Scn *scn = NULL; (scn = elf_nextscn(debug.elf, scn));)
        if (gelf_getshdr(scn, &header) && header.sh_type == SHT_SYMTAB)
            read_table(loader, &(Table){.symbols = elf_getdata(scn, NULL),
                                        .strings = elf_section_strings(&debug, header.sh_link)});
    elf_end(debug.elf);
}

static void read_static_symbols(ElfLoader *loader) {
    const ElfSection *symbols = elf_section_of_type(loader, SHT_SYMTAB);
    const ElfSection *indices = elf_section_of_type(loader, SHT_SYMTAB_SHNDX);
    GBytes *separate = elf_find_debug(loader);
    loader->image->has_debug_data = loader->image->index->debug;
    if (!symbols && separate)
        read_debug_symbols(loader, separate);
    if (!symbols)
        return;
    Table table = {
        .symbols = elf_getdata(symbols->scn, NULL),
        .section_indices = indices ? elf_getdata(indices->scn, NULL) : NULL,
        .strings = elf_section_strings(loader, symbols->header.sh_link),
        .is_target = loader->image->kind == IMAGE_OBJECT,
    };
    if (!table.symbols || !table.strings.size)
        image_add_problem(loader->image, "its symbol table is damaged");
    read_table(loader, &table);
}

// In an archive, a weak or a common symbol may stand for another member's.
static void place_imports(ElfLoader *loader) {
    const Image *image = loader->image;
    builder_place_imports(&loader->b);
    VEC_EACH (target, loader->targets) {
        const ImageSymbol *symbol = target->symbol ? &image->symbols.at[target->symbol - 1] : NULL;
        uint64_t linked = symbol && symbol->exported && symbol->weak
                              ? builder_linked_address(&loader->b, symbol->name)
                              : 0;
        if (symbol)
            target->address = linked             ? linked
                              : symbol->imported ? symbol->address
                                                 : target->address;
    }
}

// An object's imports have no types, but one that a branch goes to is a function.
static void mark_called_imports(ElfLoader *loader) {
    VEC_EACH (section, loader->sections) {
        Elf_Data *table = elf_relocations(section);
        ElfRelocation relocation;
        for (int i = 0; elf_relocation(table, i, &relocation); i++) {
            const RelocationRule *rule = elf_rule(loader->machine, relocation.type);
            if (!rule || !rule->field || !rule->field->branch ||
                relocation.symbol >= loader->targets.count)
                continue;
            uint32_t symbol = loader->targets.at[relocation.symbol].symbol;
            if (symbol && loader->image->symbols.at[symbol - 1].imported)
                loader->image->symbols.at[symbol - 1].kind = SYMBOL_FUNCTION;
        }
    }
}

static void make_up_got(ElfLoader *loader) {
    // No symbol needs more than a slot, a thread-local slot and a descriptor.
    uint64_t size = ((uint64_t)loader->targets.count + 1) * 4 * loader->image->pointer_size;
    loader->got.address = elf_add_made_up(loader, ".got", size, SECTION_LOADER);
}

// Where _GLOBAL_OFFSET_TABLE_ is.
static uint64_t find_got(const ElfLoader *loader) {
    uint64_t address = loader->got.address ? loader->got.address : elf_dynamic(loader, DT_PLTGOT);
    for (const char *const *name = (const char *[]){".got.plt", ".got", NULL}; *name; name++)
        VEC_EACH (section, loader->sections)
            if (!address && g_str_equal(section->name, *name))
                address = section->address;
    return address;
}

void elf_read_symbols(ElfLoader *loader) {
    Image *image = loader->image;
    read_dynamic_symbols(loader);
    read_static_symbols(loader);
    elf_apply_mappings(loader);
    if (image->kind == IMAGE_OBJECT && loader->machine) {
        mark_called_imports(loader);
        if (image->mode_bit)
            elf_arm_reserve_veneers(loader);
        make_up_got(loader);
    }
    ImageMember *member = image->index->member;
    image->anchor = member ? member->anchor : find_got(loader);
    VEC_EACH (target, loader->targets)
        if (target->is_got)
            target->address = image->anchor;
    if (member) {
        member->end = loader->b.end;
        image_sort_sections(image);
    }
    place_imports(loader);
}
