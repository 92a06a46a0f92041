// Loads an ELF file: checks its headers, then runs the steps of elf_loader.h. A linked file is read
// as the dynamic loader reads it, through its segments; section headers only add names and edges.
#include "image/elf_loader.h"

#include "base/reader.h"

static bool in_file(const ElfLoader *loader, uint64_t offset, uint64_t size) {
    return offset <= loader->b.size && size <= loader->b.size - offset;
}

const GElf_Phdr *elf_segment(const ElfLoader *loader, uint32_t type) {
    VEC_EACH (segment, loader->segments)
        if (segment->p_type == type)
            return segment;
    return NULL;
}

const ElfSection *elf_section_of_type(const ElfLoader *loader, uint32_t type) {
    VEC_EACH (section, loader->sections)
        if (section->header.sh_type == type)
            return section;
    return NULL;
}

uint64_t elf_dynamic(const ElfLoader *loader, int64_t tag) {
    VEC_EACH (entry, loader->dynamic)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

// The offset in the file of what is loaded at `address`. `*size` is cut to what lies there.
static uint64_t file_offset(const ElfLoader *loader, uint64_t address, uint64_t *size) {
    VEC_EACH (segment, loader->segments) {
        uint64_t offset = address - segment->p_vaddr;
        if (address && segment->p_type == PT_LOAD && offset < segment->p_filesz) {
            *size = MIN(*size, segment->p_filesz - offset);
            return segment->p_offset + offset;
        }
    }
    *size = 0;
    return 0;
}

Elf_Data *elf_table(const ElfLoader *loader, uint64_t address, uint64_t size, Elf_Type type) {
    uint64_t offset = file_offset(loader, address, &size);
    return size ? elf_getdata_rawchunk(loader->elf, (int64_t)offset, size, type) : NULL;
}

// Cut after its last NUL, a table holds only whole strings.
static ElfStrings strings_in_file(const ElfLoader *loader, uint64_t offset, uint64_t size) {
    if (!in_file(loader, offset, size))
        return (ElfStrings){0};
    const char *text = (const char *)loader->b.bytes + offset, *last = memrchr(text, 0, size);
    return (ElfStrings){text, last ? (size_t)(last - text) + 1 : 0};
}

ElfStrings elf_section_strings(const ElfLoader *loader, size_t index) {
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(loader->elf, index), &header))
        return (ElfStrings){0};
    return strings_in_file(loader, header.sh_offset, header.sh_size);
}

const char *elf_string(ElfStrings strings, uint64_t offset) {
    return offset < strings.size ? strings.text + offset : "";
}

bool elf_damaged(GError **error, const char *what) {
    return error_set(error, "is a damaged ELF file (%s); get a sound copy", what);
}

static bool cut_short(const ElfLoader *loader, GError **error) {
    return error_set(error, "is cut short after %zu bytes; get a whole copy", loader->b.size);
}

static void name_machine(ElfLoader *loader) {
    Image *image = loader->image;
    unsigned number = loader->header.e_machine;
    bool little = loader->header.e_ident[EI_DATA] == ELFDATA2LSB;
    image->pointer_size = loader->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    const ElfMachine *machine = elf_machine(number, image->pointer_size);
    const char *name = elf_machine_name(number);
    loader->machine = little ? machine : NULL;
    image->machine = loader->machine ? machine->machine : MACHINE_OTHER;
    image->mode_bit = loader->machine ? machine->mode_bit : 0;
    if (!name)
        name = arena_printf(&image->arena, "ELF machine %u", number);
    else if (machine && !little)
        name = arena_printf(&image->arena, "big-endian %s", name);
    else if (!machine && elf_machine(number, 8))
        name = arena_printf(&image->arena, "%s with 32-bit pointers", name);
    image->machine_name = name;
}

static bool read_header(ElfLoader *loader, GError **error) {
    if (loader->b.size < sizeof(Elf64_Ehdr))
        return cut_short(loader, error);
    loader->elf = elf_memory((char *)loader->b.bytes, loader->b.size);
    const GElf_Ehdr *header = gelf_getehdr(loader->elf, &loader->header);
    if (!header)
        return elf_damaged(error, elf_errmsg(-1));
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN && header->e_type != ET_REL)
        return error_set(error, "is %s; give an executable, shared library or object",
                         header->e_type == ET_CORE ? "a core dump" : "an unknown kind of ELF file");
    name_machine(loader);
    return true;
}

static void note_cut(ElfLoader *loader) {
    image_add_problem(loader->image, "is cut short after %zu bytes", loader->b.size);
}

static bool read_segments(ElfLoader *loader, GError **error) {
    const GElf_Ehdr *header = &loader->header;
    if (header->e_type == ET_REL)
        return true;
    if (!in_file(loader, header->e_phoff,
                 gelf_fsize(loader->elf, ELF_T_PHDR, header->e_phnum, EV_CURRENT)))
        return cut_short(loader, error);
    for (int i = 0; i < header->e_phnum; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(loader->elf, i, &segment))
            return elf_damaged(error, elf_errmsg(-1));
        if (segment.p_type == PT_LOAD && segment.p_filesz &&
            !in_file(loader, segment.p_offset, segment.p_filesz)) {
            note_cut(loader);
            segment.p_offset = MIN(segment.p_offset, loader->b.size);
            segment.p_memsz = segment.p_filesz = loader->b.size - segment.p_offset;
        }
        VEC_PUSH(&loader->b.scratch, loader->segments, segment);
    }
    return elf_segment(loader, PT_LOAD) || elf_damaged(error, "it has nothing to load");
}

// False if the table, or a section that is loaded, lies outside the file.
static bool read_section_table(ElfLoader *loader) {
    const GElf_Ehdr *header = &loader->header;
    size_t count, names;
    if (!header->e_shoff)
        return true;
    if (!in_file(loader, header->e_shoff,
                 gelf_fsize(loader->elf, ELF_T_SHDR, header->e_shnum, EV_CURRENT)) ||
        elf_getshdrnum(loader->elf, &count) != 0 || elf_getshdrstrndx(loader->elf, &names) != 0)
        return false;
    ElfStrings strings = elf_section_strings(loader, names);
    for (size_t i = 0; i < count; i++) {
        ElfSection section = {.scn = elf_getscn(loader->elf, i)};
        if (!gelf_getshdr(section.scn, &section.header) ||
            (section.header.sh_flags & SHF_ALLOC && section.header.sh_type != SHT_NOBITS &&
             !in_file(loader, section.header.sh_offset, section.header.sh_size)))
            return false;
        section.name = elf_string(strings, section.header.sh_name);
        VEC_PUSH(&loader->b.scratch, loader->sections, section);
    }
    return true;
}

static bool read_sections(ElfLoader *loader, GError **error) {
    if (read_section_table(loader))
        return true;
    if (loader->header.e_type == ET_REL)
        return cut_short(loader, error);
    loader->sections.count = 0;
    if (!loader->image->problems.count)
        image_add_problem(loader->image, "its section table is damaged or cut short");
    return true;
}

static void read_dynamic(ElfLoader *loader) {
    Image *image = loader->image;
    const GElf_Phdr *segment = elf_segment(loader, PT_DYNAMIC);
    if (!segment)
        return;
    Elf_Data *table = elf_table(loader, segment->p_vaddr, segment->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(table, i, &entry) && entry.d_tag != DT_NULL; i++)
        VEC_PUSH(&loader->b.scratch, loader->dynamic, entry);
    uint64_t size = elf_dynamic(loader, DT_STRSZ);
    uint64_t offset = file_offset(loader, elf_dynamic(loader, DT_STRTAB), &size);
    ElfStrings strings = loader->dynamic_strings = strings_in_file(loader, offset, size);
    if (segment->p_filesz && (!table || (elf_dynamic(loader, DT_SYMTAB) && !strings.size)))
        image_add_problem(image, "its dynamic section is damaged");
    VEC_EACH (item, loader->dynamic) {
        if (item->d_tag == DT_NEEDED)
            VEC_PUSH(&image->arena, image->libraries, elf_string(strings, item->d_un.d_val));
        else if (item->d_tag == DT_RUNPATH || item->d_tag == DT_RPATH)
            image->search_path = elf_string(strings, item->d_un.d_val);
        else if (item->d_tag == DT_SONAME)
            image->soname = elf_string(strings, item->d_un.d_val);
    }
    image->init = elf_dynamic(loader, DT_INIT);
    image->fini = elf_dynamic(loader, DT_FINI);
}

static void classify(ElfLoader *loader) {
    Image *image = loader->image;
    unsigned type = loader->header.e_type;
    bool interpreted = elf_segment(loader, PT_INTERP);
    // Some libraries, such as libc, can also be run; older linkers do not mark a PIE as one.
    bool runs = type == ET_EXEC || elf_dynamic(loader, DT_FLAGS_1) & DF_1_PIE ||
                (interpreted && !image->soname);
    image->kind = type == ET_REL ? IMAGE_OBJECT : runs ? IMAGE_EXECUTABLE : IMAGE_LIBRARY;
    image->soft_float = image->machine == MACHINE_ARM && elf_arm_is_soft_float(loader);
    image->fixed = type == ET_EXEC;
    image->is_static = image->kind == IMAGE_EXECUTABLE && !interpreted && !image->libraries.count;
    // Older linkers give every library the start of its code as an entry.
    image->entry = runs || interpreted ? loader->header.e_entry : 0;
}

static void read_list(ElfLoader *loader, Addresses *list, uint64_t address, uint64_t size) {
    Image *image = loader->image;
    size_t available;
    const uint8_t *bytes = image_bytes(image, address, &available);
    Reader reader = reader_over(bytes, MIN(size, available));
    uint8_t word = image->pointer_size;
    for (; reader_left(&reader) >= word && list->count < loader->b.size; address += word) {
        uint64_t target = reader_unsigned(&reader, word);
        if (!target || !image_section(image, target))
            continue;
        VEC_PUSH(&image->arena, *list, target);
        if (image->fixed)
            VEC_PUSH(&image->arena, image->pointers, (ImagePointer){address, target, word});
    }
}

// A linker sorts .init_array.PRIORITY by its number, and puts plain .init_array last.
static uint64_t priority(const ElfSection *section) {
    const char *dot = strrchr(section->name, '.');
    return dot && dot != section->name ? g_ascii_strtoull(dot + 1, NULL, 10) : UINT64_MAX;
}

static int compare_priorities(const void *left, const void *right) {
    const ElfSection *a = left, *b = right;
    if (priority(a) != priority(b))
        return priority(a) < priority(b) ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

static void read_lists(ElfLoader *loader, Addresses *list, uint32_t type, int64_t address_tag,
                       int64_t size_tag) {
    if (loader->dynamic.count) {
        read_list(loader, list, elf_dynamic(loader, address_tag), elf_dynamic(loader, size_tag));
        return;
    }
    VEC(ElfSection) found = {0};
    VEC_EACH (section, loader->sections)
        if (section->header.sh_type == type && section->address)
            VEC_PUSH(&loader->b.scratch, found, *section);
    VEC_SORT(found, compare_priorities);
    VEC_EACH (section, found)
        read_list(loader, list, section->address, section->header.sh_size);
}

static bool load(ElfLoader *loader, GError **error) {
    Image *image = loader->image;
    if (!read_header(loader, error) || !read_segments(loader, error) ||
        !read_sections(loader, error))
        return false;
    read_dynamic(loader);
    classify(loader);
    if (!elf_lay_out(loader, error))
        return false;
    elf_read_symbols(loader);
    if (!loader->machine)
        return true;
    elf_relocate(loader);
    elf_read_unwind(loader);
    read_lists(loader, &image->constructors, SHT_PREINIT_ARRAY, DT_PREINIT_ARRAY,
               DT_PREINIT_ARRAYSZ);
    read_lists(loader, &image->constructors, SHT_INIT_ARRAY, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    read_lists(loader, &image->destructors, SHT_FINI_ARRAY, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
    if (!loader->sections.count)
        elf_carve_segments(loader);
    return true;
}

bool elf_load(Image *image, const uint8_t *bytes, size_t size, GError **error) {
    elf_version(EV_CURRENT);
    ElfLoader loader = {.b = {.image = image, .bytes = bytes, .size = size}, .image = image};
    bool loaded = load(&loader, error);
    elf_end(loader.elf);
    arena_free(&loader.b.scratch);
    return loaded;
}
