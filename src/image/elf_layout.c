// Decides where each part of an ELF file lies in memory, and what kind of part it is.
#include "image/elf_loader.h"

#include "base/bits.h"

enum { PAGE = 0x1000 };

static uint64_t align_up(uint64_t value, uint64_t align) {
    return (value + align - 1) & -align;
}

uint64_t elf_add_made_up(ElfLoader *loader, const char *name, uint64_t size, SectionKind kind) {
    uint64_t address = builder_reserve(&loader->b, size, 16);
    uint8_t *bytes = ARENA_NEW(&loader->image->arena, uint8_t, size);
    builder_add_section(&loader->b, (ImageSection){name, address, size, loader->image->pointer_size,
                                                   bytes, kind, true});
    return address;
}

static SectionKind kind_of(const ElfSection *section) {
    static const char *const loader_names[] = {
        ".got",   ".eh_frame", ".interp", ".gcc_except_table", ".tm_clone_table",
        ".ctors", ".dtors",    ".sframe", ".stapsdt.base",     ".ARM.extab"};
    if (elf_is_module_table(section->name))
        return SECTION_LOADER;
    if (section->header.sh_flags & SHF_EXECINSTR) {
        bool stubs = g_str_has_prefix(section->name, ".plt") || g_str_equal(section->name, ".iplt");
        return stubs ? SECTION_STUBS : SECTION_CODE;
    }
    if (section->header.sh_type != SHT_PROGBITS && section->header.sh_type != SHT_NOBITS)
        return SECTION_LOADER;
    for (size_t i = 0; i < G_N_ELEMENTS(loader_names); i++)
        if (g_str_has_prefix(section->name, loader_names[i]))
            return SECTION_LOADER;
    return SECTION_DATA;
}

static bool is_constant(const ElfLoader *loader, const ElfSection *section) {
    const GElf_Phdr *relro = elf_segment(loader, PT_GNU_RELRO);
    if (relro && section->address >= relro->p_vaddr &&
        section->address - relro->p_vaddr + section->header.sh_size <= relro->p_memsz)
        return true;
    return !(section->header.sh_flags & SHF_WRITE) || g_str_has_prefix(section->name, ".got") ||
           g_str_has_prefix(section->name, ".data.rel.ro");
}

static bool is_loaded(const ElfSection *section, bool thread_local) {
    uint64_t wanted = SHF_ALLOC | (thread_local ? SHF_TLS : 0);
    return (section->header.sh_flags & (SHF_ALLOC | SHF_TLS)) == wanted && !section->is_repeat;
}

static bool check_range(uint64_t address, uint64_t size, GError **error) {
    if (size > BUILDER_MAX_SIZE)
        return elf_damaged(error, "a part of it is larger than 64 GiB");
    return address <= BUILDER_MAX_ADDRESS ||
           error_set(error, "lies at a kernel's addresses; Assay reads programs and libraries");
}

static bool add_sections(ElfLoader *loader, GError **error) {
    bool object = loader->image->kind == IMAGE_OBJECT;
    VEC_EACH (section, loader->sections) {
        const GElf_Shdr *header = &section->header;
        if (!is_loaded(section, false))
            continue;
        section->address =
            object ? builder_reserve(&loader->b, header->sh_size, MAX(header->sh_addralign, 16))
                   : header->sh_addr;
        if (!check_range(section->address, header->sh_size, error))
            return false;
        bool zeroed = header->sh_type == SHT_NOBITS;
        if (zeroed && header->sh_size && g_str_equal(section->name, ".text"))
            return error_set(error, "holds only debug data; give the program that it describes");
        builder_add_section(&loader->b,
                            (ImageSection){section->name, section->address, header->sh_size,
                                           header->sh_addralign,
                                           zeroed ? NULL : loader->b.bytes + header->sh_offset,
                                           kind_of(section), is_constant(loader, section)});
    }
    return true;
}

static bool add_segments(ElfLoader *loader, GError **error) {
    VEC_EACH (segment, loader->segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (!check_range(segment->p_vaddr, segment->p_memsz, error))
            return false;
        bool code = segment->p_flags & PF_X, constant = !(segment->p_flags & PF_W);
        uint64_t filled = MIN(segment->p_filesz, segment->p_memsz);
        uint64_t zeros = segment->p_vaddr + filled;
        const char *name = code ? ".text" : constant ? ".rodata" : ".data";
        if (filled)
            builder_add_section(&loader->b,
                                (ImageSection){name, segment->p_vaddr, filled,
                                               MIN(64, segment->p_vaddr & -segment->p_vaddr),
                                               loader->b.bytes + segment->p_offset,
                                               code ? SECTION_CODE : SECTION_DATA, constant});
        builder_add_section(&loader->b,
                            (ImageSection){".bss", zeros, segment->p_memsz - filled,
                                           MIN(64, zeros & -zeros), NULL, SECTION_DATA, constant});
    }
    return true;
}

// Gathers an object's thread-local sections as a linker would; `address` is an offset for now.
static void measure_thread_sections(ElfLoader *loader) {
    GElf_Phdr *thread = &loader->thread;
    VEC_EACH (section, loader->sections) {
        if (!is_loaded(section, true))
            continue;
        uint64_t align = builder_alignment(section->header.sh_addralign);
        section->address = align_up(thread->p_memsz, align);
        thread->p_memsz = section->address + MIN(section->header.sh_size, BUILDER_MAX_SIZE);
        thread->p_align = MAX(thread->p_align, align);
    }
}

// The thread pointer lies either just past the data, which is padded to its alignment, or before
// two words that the data follows.
uint8_t *elf_add_thread_data(Builder *b, uint64_t size, uint64_t align, uint64_t skew) {
    Image *image = b->image;
    const ImageMember *member = image->index->member;
    const ElfMachine *machine = elf_machine_of(image);
    align = builder_alignment(align);
    uint64_t padded = align_up(skew + size, align), start;
    if (member) {
        start = member->thread_data ? member->thread_data : builder_reserve(b, size, align);
        image->index->thread_start = member->thread_data ? member->thread_start : start;
        image->thread_pointer = member->thread_pointer;
    } else {
        b->end += PAGE + align;
        start = builder_reserve(b, padded + PAGE, MAX(align, PAGE)) + skew;
        image->index->thread_start = start;
        image->thread_pointer =
            machine && machine->thread_data_above
                ? start - skew - align_up(2 * (uint64_t)image->pointer_size, align)
                : start - skew + padded;
    }
    uint8_t *bytes = size ? builder_zeros(b, size) : NULL;
    if (size)
        VEC_PUSH(&image->arena, image->sections,
                 (ImageSection){".tdata", start, size, skew ? skew & -skew : align, bytes,
                                SECTION_THREAD, false});
    return bytes;
}

static bool add_thread_data(ElfLoader *loader, GError **error) {
    Image *image = loader->image;
    GElf_Phdr *thread = &loader->thread;
    const GElf_Phdr *segment = elf_segment(loader, PT_TLS);
    if (segment)
        *thread = *segment;
    else if (image->kind == IMAGE_OBJECT)
        measure_thread_sections(loader);
    if (thread->p_memsz > BUILDER_MAX_THREAD_DATA)
        return error_set(error, "has more than 256 MiB of thread-local data, which is the limit");
    uint64_t size = thread->p_memsz, align = builder_alignment(thread->p_align);
    uint8_t *bytes = elf_add_thread_data(&loader->b, size, align, thread->p_vaddr & (align - 1));
    uint64_t start =
        size ? image->sections.at[image->sections.count - 1].address : image->index->thread_start;
    const Elf_Data *initial =
        elf_table(loader, thread->p_vaddr, MIN(thread->p_filesz, size), ELF_T_BYTE);
    if (initial && bytes)
        memcpy(bytes, initial->d_buf, initial->d_size);
    VEC_EACH (section, loader->sections) {
        if (image->kind != IMAGE_OBJECT || !is_loaded(section, true))
            continue;
        if (section->header.sh_type != SHT_NOBITS && section->header.sh_size)
            memcpy(bytes + section->address, loader->b.bytes + section->header.sh_offset,
                   section->header.sh_size);
        section->address += start;
    }
    return true;
}

// Each byte of a sound file is loaded about once. This bounds the work that any file can ask for.
static bool fits_file(const ElfLoader *loader) {
    uint64_t total = 0;
    VEC_EACH (section, loader->image->sections)
        total += section->bytes ? section->size : 0;
    return total <= 4 * (uint64_t)loader->b.size;
}

// Like a linker, this keeps the first copy of an inline function and its data.
static void mark_repeats(ElfLoader *loader, const ElfSection *group) {
    const ImageMember *member = loader->image->index->member;
    const Elf_Data *data = elf_rawdata(group->scn, NULL);
    Reader words = reader_over(data ? data->d_buf : NULL, data ? data->d_size : 0);
    GElf_Sym symbol;
    if (!(reader_unsigned(&words, 4) & GRP_COMDAT) ||
        group->header.sh_link >= loader->sections.count)
        return;
    const ElfSection *table = &loader->sections.at[group->header.sh_link];
    if (!gelf_getsym(elf_getdata(table->scn, NULL), (int)group->header.sh_info, &symbol))
        return;
    const char *name =
        elf_string(elf_section_strings(loader, table->header.sh_link), symbol.st_name);
    const ImageMember *first = g_hash_table_lookup(member->groups, name);
    if (!first && *name)
        g_hash_table_insert(member->groups, (char *)name, (void *)member);
    while (first && first != member && reader_left(&words)) {
        uint64_t index = reader_unsigned(&words, 4);
        if (index < loader->sections.count)
            loader->sections.at[index].is_repeat = true;
    }
}

bool elf_lay_out(ElfLoader *loader, GError **error) {
    Image *image = loader->image;
    if (image->kind == IMAGE_OBJECT)
        loader->b.end = builder_object_base(&loader->b);
    VEC_EACH (section, loader->sections)
        if (image->index->member && section->header.sh_type == SHT_GROUP)
            mark_repeats(loader, section);
    if (!add_sections(loader, error))
        return false;
    bool sound = image_sort_sections(image) && fits_file(loader);
    if (image->kind != IMAGE_OBJECT && (!sound || !image->sections.count)) {
        // A linked file runs without its section headers.
        if (!sound)
            image_add_problem(image, "its sections overlap, so its segments were read instead");
        image->sections.count = loader->sections.count = 0;
        if (!add_segments(loader, error))
            return false;
        sound = image_sort_sections(image) && fits_file(loader);
        const GElf_Phdr *relro = elf_segment(loader, PT_GNU_RELRO);
        if (sound && relro && relro->p_vaddr + relro->p_memsz <= loader->b.end + PAGE)
            image_carve(image, relro->p_vaddr, relro->p_memsz, ".data.rel.ro", SECTION_DATA, true);
    }
    if (!sound)
        return elf_damaged(error, "its parts overlap");
    return add_thread_data(loader, error);
}
