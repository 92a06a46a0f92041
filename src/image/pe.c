// Loads a PE file: reads its headers, maps its sections as Windows does, and runs the steps of
// pe_loader.h. Only the headers must be sound; a damaged table is noted and passed over.
#include "image/code.h"
#include "image/pe_loader.h"

enum {
    PAGE = 0x1000,
    SECTOR = 0x200,
    LIKELY_ALIGNMENT = 64, // of the objects in a section, which a linked file does not record
    SECTION_HEADER_SIZE = 40,
    SIGNATURE_FIELD = 0x3c,
    MAGIC_32 = 0x10b,
    MAGIC_64 = 0x20b,
    NO_RELOCATIONS = 0x1,
    IS_DLL = 0x2000,
    DYNAMIC_BASE = 0x40,
    MAX_PADDING = 256 << 20,
    MAX_TABLE_RUNS = 256,
    THREAD_BLOCK_SIZE = 0x2000,
};

static const struct {
    const char *name;
    uint16_t number;
    uint8_t pointer_size;
    ImageMachine machine;
} machines[] = {
    {"x86-64", 0x8664, 8, MACHINE_X86_64},
    {"x86", 0x14c, 4, MACHINE_X86},
    {"AArch64", 0xaa64, 8, MACHINE_ARM64},
    {"ARM64EC", 0xa641, 8, MACHINE_OTHER},
    {"Windows on 32-bit Arm", 0x1c4, 4, MACHINE_OTHER},
    {"Windows CE on Arm", 0x1c0, 4, MACHINE_OTHER},
    {"Windows CE on Thumb", 0x1c2, 4, MACHINE_OTHER},
    {"Itanium", 0x200, 8, MACHINE_OTHER},
    {"MIPS", 0x166, 4, MACHINE_OTHER},
    {"PowerPC", 0x1f0, 4, MACHINE_OTHER},
    {"EFI byte code", 0xebc, 8, MACHINE_OTHER},
    {"RISC-V", 0x5064, 8, MACHINE_OTHER},
    {"LoongArch", 0x6264, 8, MACHINE_OTHER},
};

const PeFile *pe_file(const Image *image) {
    return image->index->pe;
}

Reader pe_reader(const PeFile *pe, uint64_t rva) {
    uint32_t rank = SORTED_RANK(pe->mappings, rva);
    if (!rank || !rva)
        return reader_over(NULL, 0);
    const PeMapping *mapping = &pe->mappings.at[rank - 1];
    return reader_from(mapping->bytes, rva - mapping->rva);
}

void pe_start(PeLoader *l, Image *image, const uint8_t *bytes, size_t size) {
    *l = (PeLoader){.b = {.image = image, .bytes = bytes, .size = size}, .image = image};
    image->index->pe = l->pe = ARENA_NEW(&image->arena, PeFile, 1);
    image->format = IMAGE_PE;
    image->system = SYSTEM_WINDOWS;
}

bool pe_knows_machine(unsigned number) {
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (machines[i].number == number)
            return true;
    return false;
}

bool pe_set_machine(PeLoader *l) {
    Image *image = l->image;
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        if (machines[i].number != l->pe->machine)
            continue;
        image->machine = machines[i].machine;
        image->machine_name = machines[i].name;
        image->pointer_size = machines[i].pointer_size;
        return true;
    }
    image->machine = MACHINE_OTHER;
    image->machine_name = arena_printf(&image->arena, "PE machine 0x%x", l->pe->machine);
    return false;
}

static void read_optional_header(PeFile *pe, Reader *r) {
    unsigned word = pe->is_64 ? 8 : 4;
    pe->linker_major = reader_unsigned(r, 1);
    pe->linker_minor = reader_unsigned(r, 1);
    reader_bytes(r, 12); // sizes of code and data
    pe->entry = reader_unsigned(r, 4);
    reader_bytes(r, 12 - word); // their starts
    pe->base = reader_unsigned(r, word);
    pe->section_alignment = reader_unsigned(r, 4);
    pe->file_alignment = reader_unsigned(r, 4);
    pe->system_major = reader_unsigned(r, 2);
    pe->system_minor = reader_unsigned(r, 2);
    reader_bytes(r, 4); // its own version
    pe->subsystem_major = reader_unsigned(r, 2);
    pe->subsystem_minor = reader_unsigned(r, 2);
    reader_bytes(r, 4);
    pe->image_size = reader_unsigned(r, 4);
    pe->headers_size = reader_unsigned(r, 4);
    pe->checksum = reader_unsigned(r, 4);
    pe->subsystem = reader_unsigned(r, 2);
    pe->dll_characteristics = reader_unsigned(r, 2);
    reader_bytes(r, 4 * word + 4); // sizes of the stack and the heap
    pe->directory_count = reader_unsigned(r, 4);
}

static bool read_headers(PeLoader *l, GError **error) {
    PeFile *pe = l->pe;
    Reader file = reader_over(l->b.bytes, l->b.size), r = reader_from(file, SIGNATURE_FIELD);
    pe->signature_offset = reader_unsigned(&r, 4);
    bool cut = r.failed;
    r = reader_from(file, pe->signature_offset);
    if (reader_unsigned(&r, 4) != 0x4550 && !cut)
        return error_set(error, "is a DOS or 16-bit Windows program, or a PE file without its "
                                "header; Assay reads 32- and 64-bit ones");
    pe->machine = reader_unsigned(&r, 2);
    uint32_t section_count = reader_unsigned(&r, 2);
    pe->timestamp = reader_unsigned(&r, 4);
    pe->symbols_offset = reader_unsigned(&r, 4);
    pe->symbol_count = reader_unsigned(&r, 4);
    uint32_t optional_size = reader_unsigned(&r, 2);
    pe->characteristics = reader_unsigned(&r, 2);
    pe->optional_offset = r.at - file.at;
    pe->sections_offset = pe->optional_offset + optional_size;
    unsigned magic = reader_unsigned(&r, 2);
    pe->is_64 = magic == MAGIC_64;
    read_optional_header(pe, &r);
    if (r.failed || cut)
        return error_set(error, "is cut short after %zu bytes; get a whole copy", l->b.size);
    if (magic != MAGIC_32 && magic != MAGIC_64)
        return error_set(error, "is a damaged PE file (it is neither PE32 nor PE32+); get a sound "
                                "copy");
    if (pe->base > BUILDER_MAX_ADDRESS)
        return error_set(error, "is a damaged PE file (its base leaves no room); get a sound copy");
    pe->directories_offset = r.at - file.at;
    for (uint32_t i = 0; i < MIN(pe->directory_count, PE_DIRECTORY_COUNT); i++) {
        pe->directories[i].rva = reader_unsigned(&r, 4);
        pe->directories[i].size = reader_unsigned(&r, 4);
    }
    if (pe_set_machine(l) && l->image->pointer_size != (pe->is_64 ? 8 : 4) &&
        l->image->machine != MACHINE_OTHER) {
        image_add_problem(l->image, "its header is not of its processor's width");
        l->image->machine = MACHINE_OTHER;
    }
    l->image->pointer_size = pe->is_64 ? 8 : 4;
    pe_read_sections(l, section_count);
    return true;
}

// "/123" is an offset in the string table.
static const char *section_name(PeLoader *l, const uint8_t *field) {
    const char *name = arena_printf(&l->image->arena, "%.8s", field ? (const char *)field : "");
    uint64_t offset;
    if (name[0] != '/' || !g_ascii_string_to_unsigned(name + 1, 10, 4, UINT32_MAX, &offset, NULL))
        return name;
    Reader text = reader_from(l->strings, offset);
    const char *whole = reader_name(&text);
    return whole ? whole : name;
}

void pe_read_sections(PeLoader *l, uint32_t count) {
    PeFile *pe = l->pe;
    uint64_t strings = pe->symbols_offset + (uint64_t)pe->symbol_count * (l->is_big ? 20 : 18);
    if (pe->symbols_offset)
        l->strings = reader_from(reader_over(l->b.bytes, l->b.size), strings);
    Reader r = builder_file(&l->b, pe->sections_offset, (uint64_t)count * SECTION_HEADER_SIZE);
    if (r.failed)
        image_add_problem(l->image, "its section table is cut short");
    while (reader_left(&r) >= SECTION_HEADER_SIZE) {
        PeSection section = {.name = section_name(l, reader_bytes(&r, 8))};
        section.virtual_size = reader_unsigned(&r, 4);
        section.rva = reader_unsigned(&r, 4);
        section.file_size = reader_unsigned(&r, 4);
        section.offset = reader_unsigned(&r, 4);
        section.relocations = reader_unsigned(&r, 4);
        reader_bytes(&r, 4); // line numbers
        section.relocation_count = reader_unsigned(&r, 2);
        reader_bytes(&r, 2);
        section.flags = reader_unsigned(&r, 4);
        VEC_PUSH(&l->image->arena, pe->sections, section);
    }
}

SectionKind pe_section_kind(const PeSection *section) {
    static const char *const loader_names[] = {
        ".pdata", ".xdata", ".edata",   ".rsrc",   ".reloc",           ".tls",   ".gfids",
        ".giats", ".gljmp", ".gehcont", ".00cfg",  ".eh_fram",         ".debug", ".zdebug",
        ".ctors", ".dtors", ".buildid", ".sxdata", ".gcc_except_table"};
    if (section->flags & (PE_SECTION_EXECUTE | PE_SECTION_CODE))
        return SECTION_CODE;
    for (size_t i = 0; i < G_N_ELEMENTS(loader_names); i++)
        if (g_str_has_prefix(section->name, loader_names[i]))
            return SECTION_LOADER;
    return SECTION_DATA;
}

// What Windows reads of the file for a section, which may be more than the section declares.
static Reader section_data(PeLoader *l, const PeSection *section) {
    uint32_t skew = l->pe->section_alignment >= PAGE ? section->offset % SECTOR : 0;
    return builder_file(&l->b, section->offset - skew,
                        section->offset ? (uint64_t)section->file_size + skew : 0);
}

// A linker ends the file's part of .data wherever the zeros begin, even inside an object, so both
// parts must be one section.
static void add_section(PeLoader *l, const PeSection *header, uint64_t size, uint64_t *padding) {
    PeFile *pe = l->pe;
    Reader data = section_data(l, header);
    uint64_t filled = MIN(reader_left(&data), size);
    ImageSection section = {header->name,
                            pe->base + header->rva,
                            size,
                            MIN(header->rva & -header->rva, LIKELY_ALIGNMENT),
                            filled ? data.at : NULL,
                            pe_section_kind(header),
                            !(header->flags & PE_SECTION_WRITE)};
    ImageSection zeros = {0};
    // Where nothing forbids it, data can be run.
    if (pe->entry && pe->entry - header->rva < size && !pe->directories[PE_DOTNET].rva)
        section.kind = SECTION_CODE;
    if (data.failed && filled < size) {
        image_add_problem(l->image, "the file ends before its sections do");
        section.size = filled;
    } else if (filled && filled < size) {
        bool has_objects = section.kind == SECTION_DATA && !section.constant;
        if (*padding + size <= MAX_PADDING && (has_objects || size - filled <= PAGE)) {
            *padding += size;
            section.bytes = memcpy(builder_zeros(&l->b, size), data.at, filled);
        } else {
            section.size = filled;
            zeros = (ImageSection){header->name, section.address + filled, size - filled, 1, NULL,
                                   section.kind, section.constant};
        }
        if (has_objects && zeros.size)
            image_add_problem(
                l->image, "its data hold over 256 MiB of zeros, so an object may be cut in two");
    }
    builder_add_section(&l->b, section);
    builder_add_section(&l->b, zeros);
    Reader rest = data;
    builder_add_dwarf(&l->b, header->name, reader_part(&rest, filled));
    VEC_PUSH(&l->image->arena, pe->mappings, (PeMapping){header->rva, data});
}

static void lay_out(PeLoader *l) {
    PeFile *pe = l->pe;
    // With a small alignment the file is mapped as it is, and needs no section table.
    bool flat = !pe->sections.count;
    uint64_t end = MIN(flat && pe->entry ? pe->entry : pe->headers_size, l->b.size);
    VEC_EACH (section, pe->sections)
        end = section->rva ? MIN(end, section->rva) : end;
    Reader headers = builder_file(&l->b, 0, flat ? l->b.size : end);
    VEC_PUSH(&l->image->arena, pe->mappings, (PeMapping){0, headers});
    builder_add_section(
        &l->b, (ImageSection){"headers", pe->base, end, PAGE, l->b.bytes, SECTION_LOADER, true});
    if (flat)
        builder_add_section(&l->b, (ImageSection){".text", pe->base + end, l->b.size - end, 1,
                                                  l->b.bytes + end, SECTION_CODE, false});
    uint64_t padding = 0, mapped = 0;
    for (uint32_t i = 0; i < pe->sections.count; i++) {
        const PeSection *section = &pe->sections.at[i];
        uint64_t size = section->virtual_size ? section->virtual_size : section->file_size;
        if (i + 1 < pe->sections.count && section[1].rva > section->rva)
            size = MIN(size, section[1].rva - section->rva);
        // Each byte of a sound file is mapped about once. This bounds the work that any can ask.
        mapped += MIN(MIN(size, section->file_size), l->b.size);
        bool sound = section->rva >= end && mapped <= 4 * (uint64_t)l->b.size;
        VEC_PUSH(&l->b.scratch, l->section_places, sound ? pe->base + section->rva : 0);
        if (sound) {
            add_section(l, section, size, &padding);
            end = section->rva + size;
        } else if (size) {
            image_add_problem(l->image, "some of its sections overlap");
        }
    }
    l->b.end = MAX(l->b.end, pe->base + end) + PAGE;
}

void pe_note_table(PeLoader *l, const char *name, uint64_t rva, uint64_t size) {
    uint64_t address = l->pe->base + rva;
    PeTable *last = l->tables.count ? &l->tables.at[l->tables.count - 1] : NULL;
    if (last && last->name == name && address - last->end <= 1)
        last->end = address + size;
    else if (rva && size)
        VEC_PUSH(&l->b.scratch, l->tables, (PeTable){address, address + size, name});
}

// A damaged directory must not take the program's code with it.
static bool is_plausible(const PeLoader *l, const PeTable *table) {
    const ImageSection *section = image_section(l->image, table->address);
    return section && table->end - section->address <= section->size &&
           (l->image->entry < table->address || l->image->entry >= table->end);
}

// Tables that only zeros part are one run.
static void carve_tables(PeLoader *l) {
    SORTED_SORT(l->tables);
    unsigned runs = 0;
    for (uint32_t i = 0; i < l->tables.count && runs < MAX_TABLE_RUNS;) {
        PeTable run = l->tables.at[i++];
        if (!is_plausible(l, &run))
            continue;
        for (; i < l->tables.count && is_plausible(l, &l->tables.at[i]); i++) {
            const PeTable *next = &l->tables.at[i];
            uint64_t gap = next->address - MIN(next->address, run.end), between = 0;
            if (gap > 3 || !g_str_equal(next->name, run.name) ||
                (gap && (!image_read(l->image, run.end, gap, &between) || between)))
                break;
            run.end = MAX(run.end, next->end);
        }
        image_carve(l->image, run.address, run.end - run.address, run.name, SECTION_LOADER, true);
        runs++;
    }
    l->tables.count = 0;
}

// Code finds its thread's data as teb->tls_array[_tls_index]. Of the thread's block only that one
// field is known, so it alone is in a section.
void pe_add_thread(PeLoader *l) {
    Builder *b = &l->b;
    Image *image = l->image;
    unsigned word = image->pointer_size;
    builder_add_thread_data(b, l->thread_template.address, l->thread_template.size, l->thread_zeros,
                            l->thread_align);
    uint64_t array = l->thread_index ? builder_add_slots(b, "thread array", word) : 0;
    image->thread_pointer = builder_reserve(b, THREAD_BLOCK_SIZE, PAGE);
    if (!array)
        return;
    uint64_t field = image->thread_pointer + 11 * word;
    builder_add_section(b, (ImageSection){"thread block", field, word, word, builder_zeros(b, word),
                                          SECTION_LOADER, true});
    builder_put_pointer(b, field, word, array);
    builder_put_pointer(b, array, word, image->index->thread_start);
}

static bool imports_c_library(const Image *image) {
    static const char *const prefixes[] = {"msvcr",  "ucrtbase", "api-ms-win-crt-", "crtdll",
                                           "cygwin", "msys-",    "mscoree"};
    VEC_EACH (library, image->libraries)
        for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
            if (g_ascii_strncasecmp(*library, prefixes[i], strlen(prefixes[i])) == 0)
                return true;
    return false;
}

static void note_directory(PeLoader *l, const char *name, PeDirectoryKind kind) {
    pe_note_table(l, name, l->pe->directories[kind].rva, l->pe->directories[kind].size);
}

static void load(PeLoader *l) {
    Image *image = l->image;
    const PeFile *pe = l->pe;
    const PeDirectory *exceptions = &pe->directories[PE_EXCEPTIONS];
    image->kind = pe->characteristics & IS_DLL ? IMAGE_LIBRARY : IMAGE_EXECUTABLE;
    image->anchor = pe->base;
    image->fixed = !pe->directories[PE_RELOCATIONS].size &&
                   (pe->characteristics & NO_RELOCATIONS ||
                    (image->kind == IMAGE_EXECUTABLE && !(pe->dll_characteristics & DYNAMIC_BASE)));
    lay_out(l);
    if (image_is_code(image, pe->base + pe->entry))
        image->entry = pe->base + pe->entry;
    else if (pe->entry && !pe->directories[PE_DOTNET].rva)
        image_add_problem(l->image, "its entry point is in no section");

    // First, as it may tell that what an export names is no code.
    pe_read_debug_directory(l);
    pe_read_imports(l);
    pe_read_exports(l);
    note_directory(l, ".rsrc", PE_RESOURCES);
    note_directory(l, ".pdata", PE_EXCEPTIONS);
    note_directory(l, ".reloc", PE_RELOCATIONS);
    pe_read_tls(l);
    pe_read_load_config(l);
    carve_tables(l);
    pe_read_symbols(l);
    pe_read_pdb(l);
    builder_name(&l->b, pe->base, "__ImageBase", SYMBOL_UNKNOWN, 0);
    builder_add_implied(&l->b);
    builder_place_imports(&l->b);
    pe_read_mingw_tables(l);
    carve_tables(l);
    // Last of what gives pointers, as it reads the words that the steps above have written.
    pe_read_relocations(l);
    if (exceptions->rva && exceptions->size)
        pe_read_unwind(l, pe->base + exceptions->rva, exceptions->size);
    // MinGW's 32-bit files have DWARF's unwind table, whose name a stripped file cuts short.
    VEC_EACH (section, image->sections)
        if (g_str_has_prefix(section->name, ".eh_fram"))
            image_read_frames(image, section->address);
    pe_find_thunks(l);
    pe_add_thread(l);
    image->is_static = image->kind == IMAGE_EXECUTABLE && !imports_c_library(image);
}

bool pe_load(Image *image, const uint8_t *bytes, size_t size, GError **error) {
    PeLoader l;
    pe_start(&l, image, bytes, size);
    bool sound = read_headers(&l, error);
    if (sound)
        load(&l);
    arena_free(&l.b.scratch);
    return sound;
}
