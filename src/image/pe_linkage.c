// Reads what a PE file imports, at once or on first use, and what it exports.
#include "image/pe_loader.h"

enum { DESCRIPTOR_SIZE = 20, DELAY_DESCRIPTOR_SIZE = 32, DELAY_USES_RVAS = 1 };

static const char import_tables[] = ".idata", import_slots[] = ".iat";

typedef struct {
    PeLoader *l;
    GHashTable *symbols;   // "library name" to 1 + the index of its symbol
    GHashTable *libraries; // the set of them
    GString *key;
    size_t budget; // of bytes to read, since tables and names may be shared
} Importer;

// The names that one library's slots are filled by. Old delay tables hold addresses, not RVAs.
typedef struct {
    uint64_t library, names, slots, base;
    bool delayed;
} Descriptor;

static const char *name_at(const PeFile *pe, uint64_t rva) {
    Reader reader = pe_reader(pe, rva);
    return reader_name(&reader);
}

static bool spend(size_t *budget, size_t size) {
    *budget -= MIN(*budget, size);
    return *budget;
}

static const char *ordinal_name(PeLoader *l, const PeImport *import) {
    const char *known = pe_ordinal_name(&l->image->arena, import->library, import->ordinal);
    int stem = (int)MIN(strcspn(import->library, "."), 64);
    return known ? known
                 : arena_printf(&l->image->arena, "%.*s_ordinal_%u", stem, import->library,
                                import->ordinal);
}

static void add_import(Importer *m, const PeImport *import) {
    PeLoader *l = m->l;
    ImageSymbol symbol = {.library = import->library,
                          .ordinal = import->ordinal,
                          .kind = import->delayed ? SYMBOL_FUNCTION : SYMBOL_UNKNOWN,
                          .imported = true};
    pe_undecorate(l, &symbol, import->name ? import->name : ordinal_name(l, import), false);
    g_string_assign(m->key, import->library);
    g_string_append(g_string_append_c(m->key, ' '), symbol.name);
    spend(&m->budget, m->key->len);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(m->symbols, m->key->str));
    if (!number) {
        number = builder_add_symbol(&l->b, symbol) + 1;
        g_hash_table_insert(m->symbols, arena_copy(&l->b.scratch, m->key->str, m->key->len + 1),
                            GUINT_TO_POINTER(number));
    }
    VEC_PUSH(&l->b.scratch, l->b.bindings, (Binding){l->pe->base + import->slot, 0, number - 1});
    VEC_PUSH(&l->image->arena, l->pe->imports, *import);
}

static bool read_library(Importer *m, Descriptor d) {
    PeLoader *l = m->l;
    unsigned word = l->image->pointer_size;
    const char *library = name_at(l->pe, d.library - d.base);
    if (!library || !spend(&m->budget, strlen(library) + DESCRIPTOR_SIZE))
        return false;
    pe_note_table(l, import_tables, d.library - d.base, strlen(library) + 1);
    if (g_hash_table_add(m->libraries, (char *)library))
        VEC_PUSH(&l->image->arena, l->image->libraries, library);
    // Some linkers leave out the table of names, which the slots repeat until they are bound.
    uint64_t slots = d.slots - d.base, names = d.names - d.base, size = 0;
    Reader entries = pe_reader(l->pe, d.names ? names : 0);
    if (!reader_left(&entries) && !d.delayed)
        entries = pe_reader(l->pe, names = slots);
    bool sound = true;
    for (uint64_t entry; m->budget && (entry = reader_unsigned(&entries, word)); size += word) {
        PeImport import = {.library = library, .slot = slots + size, .delayed = d.delayed};
        if (entry & bits_sign(word)) {
            import.ordinal = (uint16_t)entry;
        } else if ((import.name = name_at(l->pe, entry - d.base + 2)) && *import.name) {
            pe_note_table(l, import_tables, entry - d.base, strlen(import.name) + 3);
        } else {
            sound = false;
            spend(&m->budget, BUILDER_LONGEST_NAME);
            continue;
        }
        add_import(m, &import);
    }
    if (names != slots)
        pe_note_table(l, import_tables, names, size + word);
    pe_note_table(l, import_slots, slots, size);
    // Not every linker ends the slots with a zero.
    uint64_t end = 1;
    if (image_read(l->image, l->pe->base + slots + size, word, &end) && !end && names != slots &&
        image_section(l->image, l->pe->base + slots + size)->constant)
        pe_note_table(l, import_slots, slots + size, word);
    return sound && !entries.failed && m->budget;
}

static Descriptor read_descriptor(const PeFile *pe, Reader *r, bool delayed) {
    uint32_t fields[DELAY_DESCRIPTOR_SIZE / 4];
    for (unsigned i = 0; i < (delayed ? DELAY_DESCRIPTOR_SIZE : DESCRIPTOR_SIZE) / 4; i++)
        fields[i] = reader_unsigned(r, 4);
    if (!delayed)
        return (Descriptor){.names = fields[0], .library = fields[3], .slots = fields[4]};
    bool uses_rvas = fields[0] & DELAY_USES_RVAS || fields[1] < pe->base;
    return (Descriptor){.library = fields[1],
                        .slots = fields[3],
                        .names = fields[4],
                        .base = uses_rvas ? 0 : pe->base,
                        .delayed = true};
}

static void read_descriptors(Importer *m, bool delayed) {
    PeLoader *l = m->l;
    uint32_t rva = l->pe->directories[delayed ? PE_DELAY_IMPORTS : PE_IMPORTS].rva;
    if (!rva)
        return;
    Reader table = pe_reader(l->pe, rva), r = table;
    bool sound = reader_left(&r);
    for (Descriptor d; m->budget && (d = read_descriptor(l->pe, &r, delayed)).library && d.slots;)
        if (!read_library(m, d)) {
            sound = false;
            spend(&m->budget, BUILDER_LONGEST_NAME);
        }
    if (sound)
        pe_note_table(l, import_tables, rva, r.at - table.at);
    else
        image_add_problem(l->image, "its table of %simports is damaged", delayed ? "delayed " : "");
}

void pe_read_imports(PeLoader *l) {
    g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) libraries = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) key = g_string_new(NULL);
    for (int delayed = 0; delayed < 2; delayed++)
        read_descriptors(&(Importer){l, symbols, libraries, key, 16 * l->b.size + (1 << 20)},
                         delayed);
}

static void add_export(PeLoader *l, PeExport export) {
    Image *image = l->image;
    const PeDirectory *directory = &l->pe->directories[PE_EXPORTS];
    if (export.rva - directory->rva < directory->size)
        export.forward = name_at(l->pe, export.rva);
    VEC_PUSH(&image->arena, l->pe->exports, export);
    ImageSymbol symbol = {.forward = export.forward,
                          .address = l->pe->base + export.rva,
                          .ordinal = export.ordinal,
                          .exported = true};
    if (!export.forward)
        symbol.kind = image_is_code(image, symbol.address) ? SYMBOL_FUNCTION : SYMBOL_OBJECT;
    pe_undecorate(l, &symbol,
                  export.name ? export.name
                              : arena_printf(&image->arena, "ordinal_%u", export.ordinal),
                  false);
    if (image_section(image, symbol.address))
        builder_add_symbol(&l->b, symbol);
}

void pe_read_exports(PeLoader *l) {
    const PeFile *pe = l->pe;
    const PeDirectory *directory = &pe->directories[PE_EXPORTS];
    if (!directory->rva)
        return;
    Reader r = reader_from(pe_reader(pe, directory->rva), 12);
    l->image->soname = name_at(pe, reader_unsigned(&r, 4));
    uint32_t first = reader_unsigned(&r, 4);
    uint64_t count = reader_unsigned(&r, 4), name_count = reader_unsigned(&r, 4);
    Reader rest = pe_reader(pe, reader_unsigned(&r, 4)), addresses = reader_part(&rest, 4 * count);
    Reader names = pe_reader(pe, reader_unsigned(&r, 4));
    Reader indices = pe_reader(pe, reader_unsigned(&r, 4));
    bool sound = !r.failed && !addresses.failed;
    // Past a wrong count lie other tables, whose words are no exports.
    count = sound ? count : 0;
    bool *named = ARENA_NEW(&l->b.scratch, bool, count);
    size_t budget = 16 * l->b.size;
    for (uint64_t i = 0; i < name_count; i++) {
        const char *name = name_at(pe, reader_unsigned(&names, 4));
        uint32_t index = reader_unsigned(&indices, 2);
        Reader entry = reader_from(addresses, 4 * (uint64_t)index);
        uint32_t rva = reader_unsigned(&entry, 4);
        if (!name || indices.failed || entry.failed || !spend(&budget, strlen(name))) {
            sound = false;
            break;
        }
        if (index < count)
            named[index] = true;
        if (rva && *name)
            add_export(l, (PeExport){.name = name, .rva = rva, .ordinal = first + index});
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rva = reader_unsigned(&addresses, 4);
        if (rva && !named[i])
            add_export(l, (PeExport){.rva = rva, .ordinal = first + i});
    }
    if (sound)
        pe_note_table(l, ".edata", directory->rva, directory->size);
    else
        image_add_problem(l->image, "its table of exports is damaged");
}
