// Loads a static library as one object, as if all its members were linked together.
//
// Each member is loaded twice by its own format's loader: first to learn what it defines and needs,
// and then with the addresses that the others give those names.
#include "image/build.h"

enum { MAGIC_SIZE = 8, HEADER_SIZE = 60, NAME_SIZE = 16, SIZE_AT = 48, SIZE_DIGITS = 10 };
enum { PAGE = 0x1000 };

typedef struct {
    const char *name;
    Reader bytes;
    ImageMember place;
    uint64_t thread_offset;
    bool loads;
} Member;

// A name that members share.
typedef struct {
    ImageSymbol symbol; // its definition, or else what its users say of it
    const Member *member;
} Shared;

typedef struct {
    Builder b;
    Image *image;
    VEC(Member) members;
    GHashTable *names; // to a Shared
    VEC(Shared *) shared;
    uint64_t thread_size, thread_align;
    uint8_t *thread_bytes;
    char *first_refusal;
} Archive;

bool archive_is_file(const uint8_t *bytes, size_t size) {
    return size >= MAGIC_SIZE && (memcmp(bytes, "!<arch>\n", MAGIC_SIZE) == 0 ||
                                  memcmp(bytes, "!<thin>\n", MAGIC_SIZE) == 0);
}

static uint64_t number_in(const uint8_t *digits, size_t count) {
    uint64_t value = 0;
    for (size_t i = 0; i < count && g_ascii_isdigit(digits[i]); i++)
        value = value * 10 + digits[i] - '0';
    return value;
}

// GNU ends a name with a slash; Microsoft and BSD with NULs or spaces.
static const char *name_in(Archive *a, Reader text) {
    size_t length = 0, most = MIN(reader_left(&text), BUILDER_LONGEST_NAME);
    while (length < most && text.at[length] && text.at[length] != '\n')
        length++;
    while (length && (text.at[length - 1] == ' ' || text.at[length - 1] == '/'))
        length--;
    return length ? arena_printf(&a->b.scratch, "%.*s", (int)length, text.at) : "";
}

// A thin archive holds only the paths of its members.
static Reader open_member(Archive *a, const char *name) {
    g_autofree char *folder = g_path_get_dirname(a->image->path);
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    if (!file)
        return (Reader){.failed = true};
    image_keep(a->image, g_mapped_file_get_bytes(file));
    return reader_over(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
}

static void read_members(Archive *a) {
    Reader r = reader_from(reader_over(a->b.bytes, a->b.size), MAGIC_SIZE), long_names = {0};
    bool is_thin = a->b.bytes[2] == 't';
    while (reader_left(&r)) {
        const uint8_t *header = reader_bytes(&r, HEADER_SIZE);
        if (!header || memcmp(header + HEADER_SIZE - 2, "`\n", 2) != 0) {
            image_add_problem(a->image, "is damaged or cut short after %u members",
                              a->members.count);
            return;
        }
        bool is_table = header[0] == '/' && !g_ascii_isdigit(header[1]);
        uint64_t size = is_thin && !is_table ? 0 : number_in(header + SIZE_AT, SIZE_DIGITS);
        Member member = {.bytes = reader_part(&r, size)};
        reader_bytes(&r, size % 2);
        Reader name = reader_over(header, NAME_SIZE);
        if (is_table && header[1] == '/')
            long_names = member.bytes;
        else if (header[0] == '/')
            name = reader_from(long_names, number_in(header + 1, NAME_SIZE - 1));
        else if (memcmp(header, "#1/", 3) == 0)
            name = reader_part(&member.bytes, number_in(header + 3, NAME_SIZE - 3));
        member.name = name_in(a, name);
        if (is_table || g_str_has_prefix(member.name, "__.SYMDEF"))
            continue;
        member.bytes = is_thin ? open_member(a, member.name) : member.bytes;
        if (member.bytes.failed)
            image_add_problem(a->image, "%s: is %s", member.name,
                              is_thin ? "missing" : "cut short");
        else
            VEC_PUSH(&a->b.scratch, a->members, member);
    }
}

// The part lives in `arena`, and its index in `*index`.
static bool load_member(Archive *a, Member *member, Arena *arena, Image *part, ImageIndex *index,
                        GError **error) {
    *index = (ImageIndex){.file = a->image->index->file, .member = &member->place};
    *part = (Image){.path = a->image->path, .index = index, .arena = *arena};
    bool loaded = image_load_object(part, member->bytes.at, reader_left(&member->bytes), error);
    *arena = part->arena;
    g_bytes_unref(index->debug);
    VEC_EACH (kept, index->kept)
        image_keep(a->image, *kept);
    return loaded;
}

// False if the part is for another target than the members before it.
static bool adopt_target(Image *image, const Image *part) {
    if (!image->machine_name) {
        image->format = part->format;
        image->machine = part->machine;
        image->system = part->system;
        image->machine_name = arena_printf(&image->arena, "%s", part->machine_name);
        image->pointer_size = part->pointer_size;
        image->mode_bit = part->mode_bit;
        image->soft_float = part->soft_float;
    }
    // Assembly language says nothing of floats.
    image->soft_float &= part->soft_float;
    return part->format == image->format && part->machine == image->machine;
}

static void share(Archive *a, const Member *member, const Image *part, ImageSymbol symbol) {
    Shared *shared = g_hash_table_lookup(a->names, symbol.name);
    if (symbol.thread_local && !symbol.imported && part->format == IMAGE_ELF)
        symbol.address += member->thread_offset - part->index->thread_start;
    if (!shared) {
        shared = arena_copy(&a->b.scratch, &(Shared){symbol, member}, sizeof *shared);
        g_hash_table_insert(a->names, (char *)symbol.name, shared);
        VEC_PUSH(&a->b.scratch, a->shared, shared);
    } else if (!symbol.imported &&
               (shared->symbol.imported || (shared->symbol.weak && !symbol.weak))) {
        *shared = (Shared){symbol, member};
    } else if (symbol.imported && shared->symbol.imported) {
        shared->symbol.weak &= symbol.weak;
        shared->symbol.kind = shared->symbol.kind ? shared->symbol.kind : symbol.kind;
    }
}

static void survey(Archive *a, Member *member, Arena *arena) {
    Image part;
    ImageIndex index;
    g_autoptr(GError) error = NULL;
    member->place.base = builder_reserve(&a->b, 0, 16);
    if (!load_member(a, member, arena, &part, &index, &error)) {
        if (!a->first_refusal)
            a->first_refusal = arena_printf(&a->b.scratch, "%s %s", member->name, error->message);
        // Libraries mix their code with records that only name imports.
        if (!coff_is_import(member->bytes.at, reader_left(&member->bytes)))
            image_add_problem(a->image, "%s: %s", member->name, error->message);
        return;
    }
    if (!(member->loads = adopt_target(a->image, &part))) {
        image_add_problem(a->image, "%s: is for another target than the rest", member->name);
        return;
    }
    a->b.end = MAX(a->b.end, member->place.end);
    VEC_EACH (section, part.sections) {
        a->b.end = MAX(a->b.end, section->address + section->size);
        if (section->kind != SECTION_THREAD || part.format != IMAGE_ELF)
            continue;
        member->thread_offset = (a->thread_size + section->align - 1) & -section->align;
        a->thread_size = member->thread_offset + section->size;
        a->thread_align = MAX(a->thread_align, section->align);
    }
    VEC_EACH (symbol, part.symbols)
        if (symbol->imported || symbol->exported)
            share(a, member, &part, *symbol);
}

// Lays out what the members have in common, and returns the addresses of the shared names.
static GHashTable *link_names(Archive *a) {
    Image *image = a->image;
    if (image->format == IMAGE_ELF && a->thread_size > BUILDER_MAX_THREAD_DATA) {
        image_add_problem(image,
                          "it has more than 256 MiB of thread-local data, which is the limit");
        a->thread_size = 0;
    }
    if (image->format == IMAGE_ELF)
        a->thread_bytes = elf_add_thread_data(&a->b, a->thread_size, a->thread_align, 0);
    VEC_EACH (shared, a->shared) {
        ImageSymbol symbol = (*shared)->symbol;
        symbol.name = symbol.imported ? arena_printf(&image->arena, "%s", symbol.name) : NULL;
        symbol.version = symbol.library = NULL;
        if (symbol.imported)
            builder_add_symbol(&a->b, symbol);
    }
    builder_place_imports(&a->b);
    GHashTable *addresses = g_hash_table_new(g_str_hash, g_str_equal);
    const ImageSymbol *import = image->symbols.at;
    VEC_EACH (shared, a->shared) {
        ImageSymbol *symbol = &(*shared)->symbol;
        if (symbol->imported)
            symbol->address = import++->address;
        else if (symbol->thread_local && image->format == IMAGE_ELF)
            symbol->address += image->index->thread_start;
        g_hash_table_insert(addresses, (char *)symbol->name, &symbol->address);
    }
    return addresses;
}

static void merge_thread_data(Archive *a, const Member *member, const Image *part,
                              const ImageSection *section) {
    Image *image = a->image;
    if (image->format == IMAGE_ELF) {
        if (member->thread_offset + section->size <= a->thread_size)
            memcpy(a->thread_bytes + member->thread_offset, section->bytes, section->size);
        return;
    }
    if (image->thread_pointer) {
        image_add_problem(image, "only its first member's thread-local data is read");
    } else {
        image->thread_pointer = part->thread_pointer;
        image->index->thread_start = part->index->thread_start;
    }
    VEC_PUSH(&image->arena, image->sections, *section);
}

#define APPEND(to, from)                                                                           \
    VEC_EACH (item, from)                                                                          \
    VEC_PUSH(&image->arena, to, *item)

static void merge(Archive *a, Member *member) {
    Image *image = a->image, part;
    ImageIndex index;
    if (!load_member(a, member, &a->image->index->members, &part, &index, NULL))
        return;
    VEC_EACH (section, part.sections)
        if (section->kind == SECTION_THREAD)
            merge_thread_data(a, member, &part, section);
        else
            VEC_PUSH(&image->arena, image->sections, *section);
    VEC_EACH (symbol, part.symbols) {
        const Shared *shared = g_hash_table_lookup(a->names, symbol->name);
        symbol->exported &= shared && shared->member == member;
        if (!symbol->imported)
            VEC_PUSH(&image->arena, image->symbols, *symbol);
    }
    APPEND(image->pointers, part.pointers);
    APPEND(image->unwind, part.unwind);
    APPEND(image->literals, part.literals);
    APPEND(image->constructors, part.constructors);
    APPEND(image->destructors, part.destructors);
    APPEND(image->index->fields, index.fields);
    APPEND(image->index->handler_tables, index.handler_tables);
    VEC_EACH (problem, part.problems)
        image_add_problem(image, "%s: %s", member->name, *problem);
}

static bool load(Archive *a, Arena *first_pass, GError **error) {
    Image *image = a->image;
    image->kind = IMAGE_OBJECT;
    a->b.end = BUILDER_OBJECT_BASE;
    image->anchor = builder_add_slots(&a->b, ".got", 16);
    read_members(a);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (member, a->members) {
        member->place = (ImageMember){.anchor = image->anchor, .groups = groups};
        survey(a, member, first_pass);
    }
    if (!image->machine_name)
        return error_set(error, "is an archive with no code: %s",
                         a->first_refusal ? a->first_refusal : "it has no whole members");
    g_autoptr(GHashTable) addresses = link_names(a);
    VEC_EACH (member, a->members) {
        member->place.addresses = addresses;
        member->place.thread_start = image->index->thread_start;
        member->place.thread_data = image->index->thread_start + member->thread_offset;
        member->place.thread_pointer = image->thread_pointer;
        if (member->loads)
            merge(a, member);
    }
    if (a->b.end > bits_mask(image->pointer_size) || !image_sort_sections(image))
        return error_set(error, "is too large to lay out as one file; give some of its members");
    return true;
}

bool archive_load(Image *image, const uint8_t *bytes, size_t size, GError **error) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    Archive a = {
        .b = {.image = image, .bytes = bytes, .size = size}, .image = image, .names = names};
    Arena first_pass = {0};
    bool loaded = load(&a, &first_pass, error);
    arena_free(&first_pass);
    arena_free(&a.b.scratch);
    return loaded;
}
