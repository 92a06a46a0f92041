// A PDB is a small file system of equal blocks. Its first block leads to a directory, which lists
// the blocks of each stream.
#include "image/pdb.h"
#include "image/pe_loader.h"

enum { INFO_STREAM = 1, MODULES_STREAM = 3, MODULE_SIZE = 64, NO_STREAM = 0xffff };

static const char magic[32] = "Microsoft C/C++ MSF 7.00\r\n\032DS";

static uint64_t block_count(const Pdb *pdb, uint64_t size) {
    return (size + pdb->block_size - 1) / pdb->block_size;
}

static Reader gather(const Pdb *pdb, Reader numbers, uint64_t size, Arena *arena) {
    if (!size || size > reader_left(&pdb->file))
        return reader_over(NULL, 0);
    const uint8_t *first = NULL;
    uint8_t *copy = NULL;
    for (uint64_t at = 0; at < size; at += pdb->block_size) {
        Reader block = reader_from(pdb->file, reader_unsigned(&numbers, 4) * pdb->block_size);
        size_t length = MIN(size - at, pdb->block_size);
        const uint8_t *bytes = reader_bytes(&block, length);
        if (!bytes || numbers.failed)
            return reader_over(NULL, 0);
        first = first ? first : bytes;
        if (!copy && (uint64_t)(bytes - first) != at)
            copy = memcpy(arena_alloc(arena, size), first, at);
        if (copy)
            memcpy(copy + at, bytes, length);
    }
    return reader_over(copy ? copy : first, size);
}

Reader pdb_stream(const Pdb *pdb, uint32_t index, Arena *arena) {
    if (index >= pdb->streams.count)
        return reader_over(NULL, 0);
    return gather(pdb, pdb->streams.at[index].blocks, pdb->streams.at[index].size, arena);
}

static bool read_directory(Pdb *pdb, Arena *arena) {
    Reader r = pdb->file;
    const uint8_t *start = reader_bytes(&r, sizeof magic);
    pdb->block_size = reader_unsigned(&r, 4);
    if (!start || memcmp(start, magic, sizeof magic) != 0 || pdb->block_size < 512)
        return false;
    reader_bytes(&r, 8);
    uint64_t size = reader_unsigned(&r, 8) & UINT32_MAX;
    Reader list = gather(pdb, r, 4 * block_count(pdb, size), arena);
    Reader directory = gather(pdb, list, size, arena);
    Reader sizes = reader_part(&directory, 4 * reader_unsigned(&directory, 4));
    // Streams share no blocks. This bounds the work that any file can ask for.
    uint64_t total = 0;
    while (reader_left(&sizes) >= 4) {
        PdbStream stream = {.size = reader_unsigned(&sizes, 4)};
        stream.size = stream.size == UINT32_MAX ? 0 : stream.size;
        stream.blocks = reader_part(&directory, 4 * block_count(pdb, stream.size));
        total += stream.size;
        VEC_PUSH(arena, pdb->streams, stream);
    }
    return !directory.failed && total <= reader_left(&pdb->file);
}

bool pdb_parse(Pdb *pdb, const uint8_t *bytes, size_t size, Arena *arena) {
    *pdb = (Pdb){.file = reader_over(bytes, size)};
    if (!read_directory(pdb, arena))
        return false;
    Reader info = reader_from(pdb_stream(pdb, INFO_STREAM, arena), 12);
    pdb->guid = reader_bytes(&info, 16);
    // Tools that add to a PDB raise the first stream's age, but leave this one.
    Reader r = reader_from(pdb_stream(pdb, MODULES_STREAM, arena), 8);
    pdb->age = reader_unsigned(&r, 4);
    reader_bytes(&r, 8);
    pdb->globals = (uint16_t)reader_unsigned(&r, 4);
    uint64_t modules = reader_unsigned(&r, 4), others = 0;
    for (unsigned i = 0; i < 4; i++)
        others += reader_unsigned(&r, 4);
    uint64_t extras = reader_unsigned(&r, 8) >> 32;
    others += reader_unsigned(&r, 4);
    reader_bytes(&r, 8);
    pdb->modules = reader_part(&r, modules);
    reader_bytes(&r, others);
    // The fifth of the extra streams maps the compiler's addresses to the file's.
    Reader map = reader_from(reader_part(&r, extras), 8);
    pdb->is_rearranged = reader_unsigned(&map, 2) != NO_STREAM && !map.failed;
    return pdb->guid && !r.failed;
}

const Pdb *pdb_of(const Image *image) {
    return image->index->pdb;
}

void pdb_visit(const Pdb *pdb, void (*visit)(void *context, Reader records), void *context) {
    Arena arena = {0};
    uint64_t seen[(NO_STREAM + 1) / 64] = {0};
    for (Reader r = pdb->modules; reader_left(&r) >= MODULE_SIZE; arena_reset(&arena)) {
        Reader header = reader_from(reader_part(&r, MODULE_SIZE), 34);
        reader_name(&r); // the object's, then its archive's
        reader_name(&r);
        reader_bytes(&r, (pdb->modules.at - r.at) & 3);
        unsigned index = reader_unsigned(&header, 2);
        if (bitset_has(seen, index))
            continue;
        bitset_add(seen, index);
        Reader stream = pdb_stream(pdb, index, &arena);
        visit(context, reader_from(reader_part(&stream, reader_unsigned(&header, 4)), 4));
    }
    visit(context, pdb_stream(pdb, pdb->globals, &arena));
    arena_free(&arena);
}

bool pdb_next(Reader *records, PdbRecord *record) {
    record->bytes = reader_part(records, reader_unsigned(records, 2));
    record->kind = reader_unsigned(&record->bytes, 2);
    return !record->bytes.failed;
}

uint64_t pdb_address(const Image *image, Reader *reader) {
    const PeFile *pe = pe_file(image);
    uint64_t offset = reader_unsigned(reader, 4), section = reader_unsigned(reader, 2) - 1;
    return section < pe->sections.count ? pe->base + pe->sections.at[section].rva + offset : 0;
}

bool pdb_symbol(const Image *image, PdbRecord record, PdbSymbol *symbol) {
    Reader *r = &record.bytes;
    bool is_function = record.kind == PDB_LOCAL_FUNCTION || record.kind == PDB_GLOBAL_FUNCTION;
    if (!is_function && (record.kind < PDB_LOCAL_DATA || record.kind > PDB_PUBLIC))
        return false;
    *symbol = (PdbSymbol){.is_function = is_function};
    if (is_function) {
        reader_bytes(r, 12); // links to other records
        symbol->size = reader_unsigned(r, 4);
        reader_bytes(r, 8); // the ends of its prologue and epilogue
    }
    symbol->type = reader_unsigned(r, 4);
    if (record.kind == PDB_PUBLIC) {
        symbol->is_function = symbol->type & 2;
        symbol->type = 0;
    }
    symbol->address = pdb_address(image, r);
    reader_bytes(r, is_function);
    symbol->name = reader_name(r);
    return symbol->name && *symbol->name;
}

uint32_t pdb_register(const Image *image, unsigned number) {
    // Runs of CodeView's numbers, and DWARF's for each or for the first.
    static const struct {
        ImageMachine machine;
        uint16_t first, count;
        uint8_t start;
        const char *each;
    } runs[] = {
        {MACHINE_X86, 1, 4, 0, NULL},           {MACHINE_X86, 9, 8, 0, NULL},
        {MACHINE_X86, 17, 8, 0, NULL},          {MACHINE_X86, 154, 8, 21, NULL},
        {MACHINE_X86_64, 1, 4, 0, "0213"},      {MACHINE_X86_64, 9, 8, 0, "02137645"},
        {MACHINE_X86_64, 17, 8, 0, "02137645"}, {MACHINE_X86_64, 324, 12, 0, "456703214567"},
        {MACHINE_X86_64, 336, 8, 8, NULL},      {MACHINE_X86_64, 344, 8, 8, NULL},
        {MACHINE_X86_64, 352, 8, 8, NULL},      {MACHINE_X86_64, 360, 8, 8, NULL},
        {MACHINE_X86_64, 154, 8, 17, NULL},     {MACHINE_X86_64, 252, 8, 25, NULL},
        {MACHINE_ARM64, 10, 31, 0, NULL},       {MACHINE_ARM64, 50, 32, 0, NULL},
        {MACHINE_ARM64, 100, 32, 64, NULL},     {MACHINE_ARM64, 140, 32, 64, NULL},
        {MACHINE_ARM64, 180, 32, 64, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        unsigned index = number - runs[i].first;
        if (runs[i].machine == image->machine && index < runs[i].count)
            return runs[i].each ? (unsigned)runs[i].each[index] - '0' : runs[i].start + index;
    }
    return UINT32_MAX;
}

// The stack pointer, the frame pointer, or the base of a frame that is aligned anew. On 32-bit x86
// the first means a frame that only an expression finds.
uint32_t pdb_frame_register(const Image *image, unsigned code) {
    static const uint16_t numbers[MACHINE_OTHER + 1][4] = {[MACHINE_X86_64] = {0, 335, 334, 341},
                                                           [MACHINE_X86] = {0, 0, 22, 20},
                                                           [MACHINE_ARM64] = {0, 81, 79, 69}};
    return pdb_register(image, numbers[image->machine][code & 3]);
}

// Public names are the linker's. The compiler's own records say more, and come first.
typedef struct {
    PeLoader *l;
    GHashTable *named; // a set of addresses
    VEC(ImageSymbol) publics;
} Namer;

// Its symbol lies past the word that leads to its class, so image_name_vtables does better.
static bool is_vtable(const char *name) {
    return g_str_has_prefix(name, "??_7") || strstr(name, "`vftable'");
}

static void add_symbols(void *context, Reader records) {
    Namer *n = context;
    Image *image = n->l->image;
    PdbSymbol found;
    for (PdbRecord record; pdb_next(&records, &record);) {
        const ImageSection *section =
            pdb_symbol(image, record, &found) ? image_section(image, found.address) : NULL;
        if (!section || section->kind != (found.is_function ? SECTION_CODE : SECTION_DATA) ||
            coff_is_made_up(found.name) || is_vtable(found.name))
            continue;
        ImageSymbol symbol = {.name = arena_printf(&image->arena, "%s", found.name),
                              .address = found.address,
                              .size = found.size,
                              .kind = found.is_function ? SYMBOL_FUNCTION : SYMBOL_OBJECT};
        if (record.kind == PDB_PUBLIC)
            VEC_PUSH(&n->l->b.scratch, n->publics, symbol);
        else if (g_hash_table_add(n->named, GSIZE_TO_POINTER(symbol.address)))
            builder_add_symbol(&n->l->b, symbol);
    }
}

// Takes `path`. `*seen` is set if a file is there, even the wrong one.
static bool try_pdb(PeLoader *l, char *path, bool *seen) {
    Image *image = l->image;
    g_autoptr(GBytes) file = image_map_beside(path);
    if (!file)
        return false;
    *seen = true;
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    Pdb *pdb = ARENA_NEW(&image->arena, Pdb, 1);
    if (!pdb_parse(pdb, bytes, size, &image->arena) || pdb->age != l->pe->pdb_age ||
        memcmp(pdb->guid, l->pe->pdb_guid, sizeof l->pe->pdb_guid) != 0)
        return false;
    image_keep(image, g_steal_pointer(&file));
    image->index->pdb = pdb;
    return true;
}

// The file gives the path on the machine that built it, of which only the last part is used.
void pe_read_pdb(PeLoader *l) {
    Image *image = l->image;
    const char *name = l->pe->pdb_path;
    if (!name || l->pe->directories[PE_DOTNET].rva)
        return;
    for (size_t folder; name[folder = strcspn(name, "/\\")];)
        name += folder + 1;
    g_autofree char *home = g_path_get_dirname(image->path);
    g_autofree char *own = g_path_get_basename(image->path);
    const char *dot = strrchr(own, '.');
    int stem = dot ? (int)(dot - own) : (int)strlen(own);
    bool seen = false, seen_own = false;
    if (!try_pdb(l, g_build_filename(home, name, NULL), &seen) &&
        !try_pdb(l, g_strdup_printf("%s/%.*s.pdb", home, stem, own), &seen_own) && seen)
        image_add_problem(image, "the PDB beside it is damaged or of another build, so it is not "
                                 "used");
    if (image->index->pdb && image->index->pdb->is_rearranged) {
        image_add_problem(image,
                          "its code was moved after its PDB was written, so that is not used");
        image->index->pdb = NULL;
    }
    if (!image->index->pdb)
        return;
    image->has_debug_data = true;
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    Namer namer = {.l = l, .named = named};
    pdb_visit(image->index->pdb, add_symbols, &namer);
    VEC_EACH (symbol, namer.publics) {
        pe_undecorate(l, symbol, symbol->name, true);
        if (g_hash_table_add(named, GSIZE_TO_POINTER(symbol->address)))
            builder_add_symbol(&l->b, *symbol);
    }
}
