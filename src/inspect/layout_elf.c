// The layout of an ELF file of any processor and byte order.
#include "inspect/layout.h"

typedef struct {
    Layout *layout;
    Reader file;
    Arena *arena;
    bool says_pie;
} Reading;

static const char *machine_name(Arena *arena, const GElf_Ehdr *header) {
    static const struct {
        unsigned machine;
        const char *name;
    } names[] = {{EM_X86_64, "x86-64"}, {EM_386, "x86"},       {EM_AARCH64, "AArch64"},
                 {EM_ARM, "Arm"},       {EM_MIPS, "MIPS"},     {EM_PPC, "PowerPC"},
                 {EM_PPC64, "PowerPC"}, {EM_RISCV, "RISC-V"},  {EM_S390, "S/390"},
                 {EM_SPARC, "SPARC"},   {EM_SPARCV9, "SPARC"}, {EM_SH, "SuperH"},
                 {EM_68K, "68000"},     {EM_BPF, "BPF"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i].machine == header->e_machine)
            return names[i].name;
    return arena_printf(arena, "machine %u", header->e_machine);
}

static const char *text_at(const Reading *r, uint64_t offset) {
    Reader rest = r->file;
    reader_bytes(&rest, offset);
    return memchr(rest.at, 0, reader_left(&rest)) ? (const char *)rest.at : NULL;
}

static void reach(Reading *r, uint64_t offset, uint64_t size) {
    if (size)
        r->layout->end = MAX(r->layout->end, offset + size < offset ? UINT64_MAX : offset + size);
}

static Elf_Data *segment_data(const Reading *r, const GElf_Phdr *segment, Elf_Type type) {
    return elf_getdata_rawchunk(r->layout->elf, (int64_t)segment->p_offset, segment->p_filesz,
                                type);
}

static void read_dynamic(Reading *r, const GElf_Phdr *segment) {
    Layout *layout = r->layout;
    Elf_Data *data = segment_data(r, segment, ELF_T_DYN);
    uint64_t strings = reader_left(&r->file);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const Region *holder = region_at_address(layout->segments, entry.d_un.d_ptr);
        if (entry.d_tag == DT_STRTAB && holder)
            strings = holder->offset + entry.d_un.d_ptr - holder->address;
    }
    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        uint64_t value = entry.d_un.d_val;
        int64_t tag = entry.d_tag;
        layout->elf_facts.binds_now |= tag == DT_BIND_NOW ||
                                       (tag == DT_FLAGS && value & DF_BIND_NOW) ||
                                       (tag == DT_FLAGS_1 && value & DF_1_NOW);
        r->says_pie |= tag == DT_FLAGS_1 && value & DF_1_PIE;
        if (tag == DT_NEEDED && text_at(r, strings + value))
            VEC_PUSH(r->arena, layout->libraries, text_at(r, strings + value));
        else if (tag == DT_SONAME)
            layout->soname = text_at(r, strings + value);
        else if (tag == DT_RUNPATH || (tag == DT_RPATH && !layout->search_path))
            layout->search_path = text_at(r, strings + value);
    }
    layout->elf_facts.is_dynamic = layout->libraries.count > 0;
}

// Both kinds of property keep the marking of branch targets in bit 0, and the guard of returns in
// bit 1.
static void read_properties(Layout *layout, Reader properties) {
    while (reader_left(&properties)) {
        uint32_t type = reader_unsigned(&properties, 4), size = reader_unsigned(&properties, 4);
        uint64_t word = layout->bits / 8, padded = (size + word - 1) / word * word;
        const uint8_t *value = reader_bytes(&properties, padded);
        if (value && size &&
            (type == GNU_PROPERTY_X86_FEATURE_1_AND ||
             type == GNU_PROPERTY_AARCH64_FEATURE_1_AND)) {
            layout->elf_facts.marks_branches = *value & 1;
            layout->elf_facts.guards_returns = *value & 2;
        }
    }
}

static void read_notes(Reading *r, const GElf_Phdr *segment) {
    Elf_Data *data = segment_data(r, segment, segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    GElf_Nhdr note;
    size_t name, body;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &body));) {
        const uint8_t *bytes = data->d_buf;
        if (note.n_namesz != 4 || memcmp(bytes + name, "GNU", 4) != 0)
            continue;
        if (note.n_type == NT_GNU_PROPERTY_TYPE_0)
            read_properties(r->layout, reader_over(bytes + body, note.n_descsz));
        if (note.n_type != NT_GNU_BUILD_ID)
            continue;
        const char *id = "";
        for (size_t i = 0; i < MIN(note.n_descsz, 64); i++)
            id = arena_printf(r->arena, "%s%02x", id, bytes[body + i]);
        r->layout->build_id = id;
    }
}

static void read_segments(Reading *r) {
    Layout *layout = r->layout;
    const GElf_Ehdr *header = &layout->elf_facts.header;
    reach(r, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize);
    GElf_Phdr segment, dynamic = {0};
    for (int i = 0; gelf_getphdr(layout->elf, i, &segment); i++) {
        reach(r, segment.p_offset, segment.p_filesz);
        if (segment.p_type == PT_LOAD) {
            VEC_PUSH(r->arena, layout->segments,
                     (Region){arena_printf(r->arena, "LOAD%u", layout->segments.count),
                              segment.p_vaddr, segment.p_memsz, segment.p_offset, segment.p_filesz,
                              segment.p_flags & PF_R, segment.p_flags & PF_W,
                              segment.p_flags & PF_X, 0});
        } else if (segment.p_type == PT_DYNAMIC) {
            dynamic = segment;
        } else if (segment.p_type == PT_INTERP && segment.p_filesz) {
            layout->interpreter = text_at(r, segment.p_offset);
        } else if (segment.p_type == PT_NOTE) {
            read_notes(r, &segment);
        } else if (segment.p_type == PT_GNU_STACK) {
            layout->elf_facts.has_stack_header = true;
            layout->elf_facts.executable_stack = segment.p_flags & PF_X;
        }
        layout->elf_facts.has_relro |= segment.p_type == PT_GNU_RELRO;
    }
    if (dynamic.p_filesz)
        read_dynamic(r, &dynamic);
}

static void read_sections(Reading *r) {
    Layout *layout = r->layout;
    const GElf_Ehdr *header = &layout->elf_facts.header;
    size_t names = 0;
    elf_getshdrstrndx(layout->elf, &names);
    layout->stripped = true;
    GElf_Shdr s;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(layout->elf, at)) && gelf_getshdr(at, &s);) {
        const char *name = elf_strptr(layout->elf, names, s.sh_name);
        uint64_t stored = s.sh_type == SHT_NOBITS ? 0 : s.sh_size;
        // Zeroed thread-local data takes no room where it claims to lie.
        bool loaded = s.sh_flags & SHF_ALLOC && (stored || !(s.sh_flags & SHF_TLS));
        VEC_PUSH(r->arena, layout->sections,
                 (Region){name ? name : "", s.sh_addr, loaded ? s.sh_size : 0, s.sh_offset, stored,
                          s.sh_flags & SHF_ALLOC, s.sh_flags & SHF_WRITE,
                          s.sh_flags & SHF_EXECINSTR, 0});
        reach(r, s.sh_offset, stored);
        layout->stripped &= s.sh_type != SHT_SYMTAB;
    }
    if (header->e_shoff)
        reach(r, header->e_shoff,
              (uint64_t)MAX(header->e_shnum, layout->sections.count + 1) * header->e_shentsize);
    if (!layout->sections.count)
        layout->sections = layout->segments;
}

bool layout_elf_symbols(const Layout *layout, unsigned type, unsigned other_type,
                        ElfSymbolTaker *take, void *context) {
    GElf_Shdr table;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(layout->elf, at)) && gelf_getshdr(at, &table);) {
        if (!table.sh_size || (table.sh_type != type && table.sh_type != other_type))
            continue;
        Elf_Data *data = elf_getdata(at, NULL);
        GElf_Sym symbol;
        for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(layout->elf, table.sh_link, symbol.st_name);
            if (name && *name)
                take(context, name, &symbol);
        }
        return data != NULL;
    }
    return false;
}

static void take_symbol(void *context, const char *name, const GElf_Sym *symbol) {
    const Reading *r = context;
    if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
        return;
    if (symbol->st_shndx == SHN_UNDEF)
        VEC_PUSH(r->arena, r->layout->imports, (Linkage){.name = name});
    else if (symbol->st_shndx != SHN_ABS)
        VEC_PUSH(r->arena, r->layout->exports,
                 (Linkage){.name = name, .address = symbol->st_value});
}

// With no section headers, it takes the loader to find the symbols.
static void read_symbols(Reading *r, const char *path) {
    Layout *layout = r->layout;
    unsigned type = layout->elf_facts.header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM;
    if (layout_elf_symbols(layout, type, type, take_symbol, r) || !layout->elf_facts.is_dynamic)
        return;
    g_autoptr(GError) error = NULL;
    if (!(layout->image = image_open(path, &error))) {
        VEC_PUSH(r->arena, layout->problems, "its dynamic symbols could not be read");
        return;
    }
    VEC_EACH (symbol, layout->image->symbols) {
        if (symbol->imported)
            VEC_PUSH(r->arena, layout->imports, (Linkage){.name = symbol->name});
        else if (symbol->exported)
            VEC_PUSH(r->arena, layout->exports,
                     (Linkage){.name = symbol->name, .address = symbol->address});
    }
}

bool layout_read_elf(Layout *layout, const char *path, Reader file, Arena *arena, GError **error) {
    GElf_Ehdr *header = &layout->elf_facts.header;
    elf_version(EV_CURRENT);
    layout->elf = elf_memory((char *)file.at, reader_left(&file));
    if (!layout->elf || !gelf_getehdr(layout->elf, header))
        return error_set(error, "its ELF header is damaged or cut short");
    Reading r = {layout, file, arena, false};
    layout->machine = machine_name(arena, header);
    layout->bits = gelf_getclass(layout->elf) == ELFCLASS64 ? 64 : 32;
    layout->entry = header->e_entry;
    layout->end = header->e_ehsize;
    read_segments(&r);
    read_sections(&r);
    read_symbols(&r, path);
    bool runs = header->e_type == ET_EXEC || r.says_pie || (layout->interpreter && !layout->soname);
    layout->kind = header->e_type == ET_REL    ? "object"
                   : header->e_type == ET_CORE ? "core dump"
                   : runs                      ? "executable"
                                               : "library";
    return layout->sections.count || error_set(error, "it has no segments and no sections");
}
