// Loads a Mach-O file, or one slice of a universal file: reads its load commands, maps its sections
// and runs the steps of macho_loader.h. A damaged table is noted and passed over.
#include "image/macho_loader.h"

enum {
    PAGE = 0x1000,
    CPU_64 = 0x1000000,
    CPU_X86 = 7,
    CPU_ARM = 12,
    CPU_POWERPC = 18,
    ANY_VARIANT = -1,
    MAX_SLICES = 32, // a Java class has the same magic number, and its version here
    FILE_OBJECT = 1,
    FILE_EXECUTABLE = 2,
    FILE_CORE = 4,
    FILE_DEBUG = 10,
    FLAG_PIE = 0x200000,
    ACCESS_WRITE = 2,
    ACCESS_RUN = 4,
    SEGMENT_CONSTANT = 0x10,
};

// Without their high bit, which says that the loader must know the command.
enum {
    LC_SEGMENT = 0x1,
    LC_SYMTAB = 0x2,
    LC_UNIXTHREAD = 0x5,
    LC_DYSYMTAB = 0xb,
    LC_LOAD_DYLIB = 0xc,
    LC_ID_DYLIB = 0xd,
    LC_LOAD_WEAK_DYLIB = 0x18,
    LC_SEGMENT_64 = 0x19,
    LC_UUID = 0x1b,
    LC_RPATH = 0x1c,
    LC_CODE_SIGNATURE = 0x1d,
    LC_REEXPORT_DYLIB = 0x1f,
    LC_LAZY_LOAD_DYLIB = 0x20,
    LC_ENCRYPTION_INFO = 0x21,
    LC_DYLD_INFO = 0x22,
    LC_LOAD_UPWARD_DYLIB = 0x23,
    LC_VERSION_MIN_MACOSX = 0x24,
    LC_VERSION_MIN_IPHONEOS = 0x25,
    LC_FUNCTION_STARTS = 0x26,
    LC_MAIN = 0x28,
    LC_DATA_IN_CODE = 0x29,
    LC_ENCRYPTION_INFO_64 = 0x2c,
    LC_BUILD_VERSION = 0x32,
    LC_DYLD_EXPORTS_TRIE = 0x33,
    LC_DYLD_CHAINED_FIXUPS = 0x34,
};

#define HAS_INSTRUCTIONS 0x80000400u

typedef struct {
    uint32_t cpu;
    int variant;
    const char *arch, *alias, *name;
    ImageMachine machine;
} Processor;

// A universal file's default slice is the one that comes first here.
static const Processor processors[] = {
    {CPU_ARM | CPU_64, 0, "arm64", "aarch64", "AArch64", MACHINE_ARM64},
    {CPU_X86 | CPU_64, 3, "x86_64", "x86-64", "x86-64", MACHINE_X86_64},
    {CPU_ARM | CPU_64, 2, "arm64e", "aarch64", "AArch64", MACHINE_ARM64},
    {CPU_X86 | CPU_64, 8, "x86_64h", "x86-64", "x86-64", MACHINE_X86_64},
    {CPU_ARM | CPU_64, ANY_VARIANT, "arm64", "aarch64", "AArch64", MACHINE_ARM64},
    {CPU_X86 | CPU_64, ANY_VARIANT, "x86_64", "x86-64", "x86-64", MACHINE_X86_64},
    {CPU_X86, ANY_VARIANT, "i386", "x86", "Apple's 32-bit x86", MACHINE_OTHER},
    {CPU_ARM, ANY_VARIANT, "armv7", "arm", "Apple's 32-bit Arm", MACHINE_OTHER},
    {CPU_ARM | 2 * CPU_64, ANY_VARIANT, "arm64_32", "", "arm64_32", MACHINE_OTHER},
    {CPU_POWERPC, ANY_VARIANT, "ppc", "", "PowerPC", MACHINE_OTHER},
    {CPU_POWERPC | CPU_64, ANY_VARIANT, "ppc64", "", "PowerPC", MACHINE_OTHER},
    {0, ANY_VARIANT, "unknown", "", "an unknown processor", MACHINE_OTHER},
};

static const Processor *processor_of(uint32_t cpu, uint32_t variant) {
    const Processor *p = processors;
    while (p->cpu &&
           (p->cpu != cpu || (p->variant != ANY_VARIANT && p->variant != (int)(variant & 0xff))))
        p++;
    return p;
}

const MachoFile *macho_file(const Image *image) {
    return image->index->macho;
}

static uint64_t read_big_endian(Reader *r, unsigned size) {
    return __builtin_bswap64(reader_unsigned(r, size)) >> (64 - 8 * size);
}

bool macho_is_file(const uint8_t *bytes, size_t size) {
    Reader r = reader_over(bytes, size);
    uint32_t magic = read_big_endian(&r, 4);
    return (magic | 1) == 0xcafebabf || (magic | 1) == 0xfeedfacf ||
           (GUINT32_SWAP_LE_BE(magic) | 1) == 0xfeedfacf;
}

Reader macho_slice(Reader file, const char *arch, GString *names) {
    Reader r = file, best = {.failed = true};
    uint64_t magic = read_big_endian(&r, 4), count = read_big_endian(&r, 4);
    unsigned word = magic & 1 ? 8 : 4;
    if ((magic | 1) != 0xcafebabf)
        return file;
    ptrdiff_t best_rank = PTRDIFF_MAX;
    for (uint64_t i = 0; i < count && count <= MAX_SLICES; i++) {
        uint32_t cpu = read_big_endian(&r, 4);
        const Processor *p = processor_of(cpu, read_big_endian(&r, 4));
        Reader rest = reader_from(file, read_big_endian(&r, word));
        Reader slice = reader_part(&rest, read_big_endian(&r, word));
        if (!reader_bytes(&r, word))
            break;
        if (names)
            g_string_append_printf(names, "%s%s", i ? "," : "", p->arch);
        bool exact = arch && g_ascii_strcasecmp(arch, p->arch) == 0;
        bool fits = !arch || exact || g_ascii_strcasecmp(arch, p->alias) == 0 ||
                    (g_str_has_prefix(p->arch, arch) && strlen(p->arch) == strlen(arch) + 1);
        ptrdiff_t rank = exact ? -1 : p - processors;
        if (fits && rank < best_rank) {
            best_rank = rank;
            best = slice;
            best.failed = false;
        }
    }
    return best;
}

static const char *fixed_name(MachoLoader *l, Reader *r) {
    const char *field = (const char *)reader_bytes(r, 16);
    return field ? arena_printf(&l->image->arena, "%.16s", field) : "";
}

static void read_segment(MachoLoader *l, Reader *r, unsigned word) {
    MachoSegment segment = {.name = fixed_name(l, r)};
    segment.address = reader_unsigned(r, word);
    segment.size = reader_unsigned(r, word);
    segment.offset = reader_unsigned(r, word);
    segment.file_size = reader_unsigned(r, word);
    segment.most_access = reader_unsigned(r, 4);
    segment.access = reader_unsigned(r, 4);
    uint32_t count = reader_unsigned(r, 4);
    segment.flags = reader_unsigned(r, 4);
    VEC_PUSH(&l->image->arena, l->file->segments, segment);
    VEC_PUSH(&l->b.scratch, l->first_sections, l->file->sections.count);
    if (!segment.offset && segment.file_size && segment.address <= BUILDER_MAX_ADDRESS)
        l->base = segment.address;
    while (count--) {
        MachoSection section = {.name = fixed_name(l, r)};
        section.segment = fixed_name(l, r);
        section.address = reader_unsigned(r, word);
        section.size = reader_unsigned(r, word);
        section.offset = reader_unsigned(r, 4);
        section.align = reader_unsigned(r, 4);
        section.relocations = reader_unsigned(r, 4);
        section.relocation_count = reader_unsigned(r, 4);
        section.flags = reader_unsigned(r, 4);
        section.first_indirect = reader_unsigned(r, 4);
        section.stub_size = reader_unsigned(r, 4);
        reader_bytes(r, word - 4);
        if (r->failed)
            return;
        VEC_PUSH(&l->image->arena, l->file->sections, section);
    }
}

// An offset in the file, then a count of items.
static Reader read_table(MachoLoader *l, Reader *r, unsigned item_size, const char *name) {
    uint64_t offset = reader_unsigned(r, 4);
    Reader table = builder_file(&l->b, offset, reader_unsigned(r, 4) * item_size);
    if (table.failed)
        image_add_problem(l->image, "the file ends before its %s", name);
    table.failed = false;
    return table;
}

// Text lies at the end of its command, which gives its offset.
static const char *read_text(Reader command, Reader *r) {
    Reader text = reader_from(command, reader_unsigned(r, 4));
    const char *name = reader_name(&text);
    return name ? name : "";
}

// A thread's registers follow their kind and count.
static uint64_t thread_entry(const MachoLoader *l, Reader r) {
    unsigned word = l->image->pointer_size;
    bool is_x86 = (l->file->cpu & 0xff) == CPU_X86;
    reader_bytes(&r, 8 + word * (is_x86 ? (word == 8 ? 16 : 10) : (word == 8 ? 32 : 15)));
    return reader_unsigned(&r, word);
}

static void read_command(MachoLoader *l, const MachoCommand *command) {
    Image *image = l->image;
    MachoFile *file = l->file;
    Reader r = reader_from(command->bytes, 8);
    unsigned kind = command->kind & INT32_MAX;
    switch (kind) {
    case LC_SEGMENT: read_segment(l, &r, 4); break;
    case LC_SEGMENT_64: read_segment(l, &r, 8); break;
    case LC_SYMTAB:
        l->symbols = read_table(l, &r, 8 + image->pointer_size, "symbols");
        l->strings = read_table(l, &r, 1, "symbols");
        break;
    case LC_DYSYMTAB:
        reader_bytes(&r, 48);
        l->indirect = read_table(l, &r, 4, "symbols");
        l->external_relocations = read_table(l, &r, 8, "relocations");
        l->local_relocations = read_table(l, &r, 8, "relocations");
        break;
    case LC_DYLD_INFO:
        l->rebases = read_table(l, &r, 1, "fixups");
        l->binds = read_table(l, &r, 1, "fixups");
        l->weak_binds = read_table(l, &r, 1, "fixups");
        l->lazy_binds = read_table(l, &r, 1, "fixups");
        l->exports = read_table(l, &r, 1, "exports");
        l->has_fixups = true;
        break;
    case LC_DYLD_CHAINED_FIXUPS:
        l->chains = read_table(l, &r, 1, "fixups");
        l->has_fixups = true;
        break;
    case LC_DYLD_EXPORTS_TRIE: l->exports = read_table(l, &r, 1, "exports"); break;
    case LC_FUNCTION_STARTS: l->starts = read_table(l, &r, 1, "function starts"); break;
    case LC_DATA_IN_CODE: l->data_in_code = read_table(l, &r, 1, "list of data in code"); break;
    case LC_CODE_SIGNATURE: file->signature = read_table(l, &r, 1, "signature"); break;
    case LC_LOAD_DYLIB:
    case LC_LOAD_WEAK_DYLIB:
    case LC_REEXPORT_DYLIB:
    case LC_LAZY_LOAD_DYLIB:
    case LC_LOAD_UPWARD_DYLIB:
        VEC_PUSH(&image->arena, image->libraries, read_text(command->bytes, &r));
        break;
    case LC_ID_DYLIB: image->soname = read_text(command->bytes, &r); break;
    case LC_RPATH:
        g_string_append_printf(l->search_path, ":%s", read_text(command->bytes, &r));
        break;
    case LC_UUID: file->uuid = reader_bytes(&r, 16); break;
    case LC_MAIN: l->main_offset = reader_unsigned(&r, 8); break;
    case LC_UNIXTHREAD: image->entry = thread_entry(l, r); break;
    case LC_BUILD_VERSION:
    case LC_VERSION_MIN_MACOSX:
    case LC_VERSION_MIN_IPHONEOS:
        file->platform =
            kind == LC_BUILD_VERSION ? reader_unsigned(&r, 4) : kind - LC_VERSION_MIN_MACOSX + 1;
        file->oldest = reader_unsigned(&r, 4);
        file->sdk = reader_unsigned(&r, 4);
        break;
    case LC_ENCRYPTION_INFO:
    case LC_ENCRYPTION_INFO_64:
        reader_bytes(&r, 8);
        file->encrypted = reader_unsigned(&r, 4);
        break;
    default: break;
    }
    if (r.failed)
        image_add_problem(image, "a load command is damaged");
}

bool macho_read_header(MachoLoader *l, GError **error) {
    MachoFile *file = l->file;
    Image *image = l->image;
    Reader r = file->slice;
    uint32_t magic = reader_unsigned(&r, 4);
    if ((GUINT32_SWAP_LE_BE(magic) | 1) == 0xfeedfacf)
        return error_set(error, "is a Mach-O file for PowerPC; Assay reads arm64 and x86_64 ones");
    if ((magic | 1) != 0xfeedfacf && !r.failed)
        return error_set(error, "has a slice that is not a Mach-O file; take it out with `lipo`");
    file->is_64 = magic & 1;
    file->cpu = reader_unsigned(&r, 4);
    file->cpu_variant = reader_unsigned(&r, 4);
    file->file_type = reader_unsigned(&r, 4);
    uint32_t count = reader_unsigned(&r, 4), size = reader_unsigned(&r, 4);
    file->flags = reader_unsigned(&r, 4);
    reader_bytes(&r, file->is_64 ? 4 : 0);
    Reader commands = reader_part(&r, size);
    if (r.failed)
        return error_set(error, "is cut short after %zu bytes; get a whole copy", l->b.size);
    const Processor *processor = processor_of(file->cpu, file->cpu_variant);
    file->arch = processor->arch;
    image->machine = file->is_64 ? processor->machine : MACHINE_OTHER;
    image->machine_name = processor->name;
    image->pointer_size = file->is_64 ? 8 : 4;
    l->headers_size = r.at - file->slice.at;

    g_autoptr(GString) search_path = l->search_path = g_string_new(NULL);
    while (count--) {
        Reader start = commands;
        MachoCommand command = {.kind = reader_unsigned(&start, 4)};
        command.bytes = reader_part(&commands, reader_unsigned(&start, 4));
        if (commands.failed || reader_left(&command.bytes) < 8) {
            image_add_problem(image, "a load command is damaged");
            break;
        }
        VEC_PUSH(&image->arena, file->commands, command);
        read_command(l, &command);
    }
    if (search_path->len)
        image->search_path = arena_printf(&image->arena, "%s", search_path->str + 1);
    return true;
}

static SectionKind kind_of(const MachoSection *section) {
    static const char *const loader_names[] = {
        "__stub_helper",    "__unwind_info", "__eh_frame", "__gcc_except_tab",
        "__compact_unwind", "__auth_ptr",    NULL};
    unsigned type = macho_section_type(section);
    if (type == MACHO_STUBS)
        return SECTION_STUBS;
    if ((type >= MACHO_SLOTS && type <= MACHO_DESTRUCTORS) ||
        (type >= MACHO_THREAD_DATA && type <= MACHO_CONSTRUCTOR_OFFSETS) ||
        g_strv_contains(loader_names, section->name))
        return SECTION_LOADER;
    return section->flags & HAS_INSTRUCTIONS ? SECTION_CODE : SECTION_DATA;
}

// Adds a section with its bytes, as far as the file has them.
static void add_part(MachoLoader *l, ImageSection section, bool zeros, uint64_t offset) {
    if (!section.size)
        return;
    Reader data = builder_file(&l->b, offset, zeros ? 0 : section.size);
    if (data.failed) {
        image_add_problem(l->image, "the file ends before its sections do");
        section.size = reader_left(&data);
    }
    section.bytes = zeros ? NULL : data.at;
    // Each byte of a sound file is mapped about once. This bounds the work that any can ask for.
    l->mapped += reader_left(&data);
    if (section.address > BUILDER_MAX_ADDRESS || section.size > BUILDER_MAX_SIZE ||
        l->mapped > 4 * (uint64_t)l->b.size)
        image_add_problem(l->image, "some of its sections are damaged");
    else
        builder_add_section(&l->b, section);
}

static void add_section(MachoLoader *l, const MachoSegment *segment, const MachoSection *section) {
    unsigned type = macho_section_type(section);
    SectionKind kind = kind_of(section);
    bool constant = !(segment->access & ACCESS_WRITE) || segment->flags & SEGMENT_CONSTANT ||
                    kind == SECTION_LOADER || g_str_equal(section->name, "__const") ||
                    g_str_equal(section->segment, "__DATA_CONST") ||
                    (l->image->kind == IMAGE_OBJECT && g_str_equal(section->segment, "__TEXT"));
    if (macho_is_debug(section))
        return;
    add_part(l,
             (ImageSection){section->name, section->address + l->bias, section->size,
                            1u << MIN(section->align, 30), NULL, kind, constant},
             type == MACHO_ZEROS || type == MACHO_LARGE_ZEROS || type == MACHO_THREAD_ZEROS,
             section->offset);
}

// A packer leaves segments with no sections.
static void add_segment(MachoLoader *l, const MachoSegment *segment) {
    uint64_t filled = MIN(segment->file_size, segment->size);
    uint64_t skipped = segment->offset ? 0 : MIN(l->headers_size, filled);
    bool constant = !(segment->access & ACCESS_WRITE);
    if (!segment->access || g_str_equal(segment->name, "__LINKEDIT"))
        return;
    add_part(l,
             (ImageSection){segment->name, segment->address + skipped, filled - skipped, 1, NULL,
                            segment->access & ACCESS_RUN ? SECTION_CODE : SECTION_DATA, constant},
             false, segment->offset + skipped);
    add_part(l,
             (ImageSection){segment->name, segment->address + filled, segment->size - filled, 1,
                            NULL, SECTION_DATA, constant},
             true, 0);
}

static void lay_out(MachoLoader *l) {
    Image *image = l->image;
    const MachoFile *file = l->file;
    if (image->kind == IMAGE_OBJECT)
        l->bias = (builder_object_base(&l->b) + PAGE - 1) & -(uint64_t)PAGE;
    else
        builder_add_section(&l->b, (ImageSection){"headers", l->base, l->headers_size, PAGE,
                                                  l->b.bytes, SECTION_LOADER, true});
    VEC_PUSH(&l->b.scratch, l->first_sections, file->sections.count);
    for (uint32_t i = 0; i < file->segments.count; i++) {
        uint32_t first = l->first_sections.at[i], end = l->first_sections.at[i + 1];
        if (first == end)
            add_segment(l, &file->segments.at[i]);
        for (; first < end; first++)
            add_section(l, &file->segments.at[i], &file->sections.at[first]);
    }
    if (image_sort_sections(image))
        return;
    image_add_problem(image, "some of its sections overlap");
    uint32_t kept = 1;
    for (uint32_t i = 1; i < image->sections.count; i++) {
        const ImageSection *last = &image->sections.at[kept - 1];
        if (image->sections.at[i].address - last->address >= last->size)
            image->sections.at[kept++] = image->sections.at[i];
    }
    image->sections.count = kept;
}

static void add_dwarf(MachoLoader *l, const MachoFile *file) {
    VEC_EACH (section, file->sections) {
        Reader rest = reader_from(file->slice, section->offset);
        if (macho_is_debug(section))
            builder_add_dwarf(&l->b, section->name, reader_part(&rest, section->size));
    }
}

// Apple's linker leaves DWARF in the objects, and dsymutil gathers it in a bundle beside the file.
static void find_dwarf(MachoLoader *l) {
    Image *image = l->image;
    add_dwarf(l, l->file);
    if (image->has_debug_data || !l->file->uuid)
        return;
    g_autofree char *name = g_path_get_basename(image->path);
    GBytes *bundle =
        image_map_beside(g_strdup_printf("%s.dSYM/Contents/Resources/DWARF/%s", image->path, name));
    if (!bundle)
        return;
    image_keep(image, bundle);
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(bundle, &size);
    MachoFile file = {.slice = macho_slice(reader_over(bytes, size), l->file->arch, NULL)};
    Image unused = {0};
    MachoLoader other = {.b.image = &unused, .image = &unused, .file = &file};
    if (macho_read_header(&other, NULL) && file.uuid && memcmp(file.uuid, l->file->uuid, 16) == 0)
        add_dwarf(l, &file);
    else
        image_add_problem(image,
                          "the dSYM beside it is damaged or of another build, so it is not used");
    arena_free(&other.b.scratch);
    arena_free(&unused.arena);
}

static bool load(MachoLoader *l, GError **error) {
    Image *image = l->image;
    const MachoFile *file = l->file;
    if (!macho_read_header(l, error))
        return false;
    if (file->file_type == FILE_DEBUG)
        return error_set(error, "holds only debug data; give the program that it describes");
    if (file->file_type == FILE_CORE)
        return error_set(error, "is a core dump; give an executable, shared library or object");
    image->kind = file->file_type == FILE_OBJECT       ? IMAGE_OBJECT
                  : file->file_type == FILE_EXECUTABLE ? IMAGE_EXECUTABLE
                                                       : IMAGE_LIBRARY;
    image->fixed = image->kind == IMAGE_EXECUTABLE && !(file->flags & FLAG_PIE);
    image->is_static = image->kind == IMAGE_EXECUTABLE && !image->libraries.count;
    if (file->encrypted)
        image_add_problem(image, "its code is encrypted");
    lay_out(l);
    find_dwarf(l);
    macho_read_symbols(l);
    macho_read_exports(l);
    if (l->main_offset) {
        image->entry = l->base + l->main_offset;
        builder_name(&l->b, image->entry, "main", SYMBOL_FUNCTION, 0);
    }
    if (image->entry && !image_is_code(image, image->entry)) {
        image_add_problem(image, "its entry point is in no section");
        image->entry = 0;
    }
    builder_add_implied(&l->b);
    if (image->kind != IMAGE_OBJECT)
        macho_read_fixups(l);
    else if (!macho_relocate(l, error))
        return false;
    macho_read_functions(l);
    macho_add_thread(l);
    return true;
}

bool macho_load(Image *image, const uint8_t *bytes, size_t size, GError **error) {
    const char *arch = image->index->options.arch;
    g_autoptr(GString) names = g_string_new(NULL);
    Reader slice = macho_slice(reader_over(bytes, size), arch, names);
    if (slice.failed && names->len)
        return error_set(error, "has no code for %s; give --arch one of %s", arch, names->str);
    if (slice.failed)
        return error_set(error, "is a Java class or a damaged universal file; give machine code");
    g_autoptr(GHashTable) imports = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);
    MachoLoader l = {.b = {.image = image, .bytes = slice.at, .size = reader_left(&slice)},
                     .image = image,
                     .file = ARENA_NEW(&image->arena, MachoFile, 1),
                     .imports = imports,
                     .defined = defined,
                     .budget = 16 * (uint64_t)size};
    image->index->macho = l.file;
    l.file->slice = slice;
    l.file->slice_offset = slice.at - bytes;
    image->format = IMAGE_MACHO;
    image->system = SYSTEM_APPLE;
    image->slices = names->len ? arena_printf(&image->arena, "%s", names->str) : NULL;
    bool loaded = load(&l, error);
    arena_free(&l.b.scratch);
    return loaded;
}
