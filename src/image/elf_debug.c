// Finds a file's debug data where gdb would, though never on a network, and opens its DWARF.
#include "image/debug.h"
#include "image/elf_loader.h"

#include "base/reader.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

// What a separate file must match: the build id where both have one, and else the checksum.
typedef struct {
    const void *id;
    ssize_t id_size;
    bool has_checksum;
    GElf_Word checksum;
} Identity;

// libelf writes to what it reads when it unpacks a section, so it gets a copy.
typedef struct {
    char *bytes;
    Elf *elf;
    Dwarf *dwarf;
} Opened;

struct ImageDebug {
    Opened main, shared; // dwz moves what several files have in common to one more
};

static bool matches(GBytes *file, const Identity *wanted) {
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    Elf *elf = elf_memory((char *)bytes, size);
    const void *id = NULL;
    ssize_t id_size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
    bool same = id_size > 0 && wanted->id_size > 0
                    ? id_size == wanted->id_size && memcmp(id, wanted->id, id_size) == 0
                    : wanted->has_checksum && crc32_z(0, bytes, size) == wanted->checksum;
    elf_end(elf);
    return same;
}

// Takes `path`. `*found` is the path of the result, if there is one.
static GBytes *try_file(char *path, const Identity *wanted, char **found) {
    g_autoptr(GBytes) file = image_map_beside(g_strdup(path));
    if (!file || !matches(file, wanted)) {
        g_free(path);
        return NULL;
    }
    *found = path;
    return g_steal_pointer(&file);
}

static char **debug_folders(void) {
    const char *list = g_getenv("ASSAY_DEBUG_PATH");
    return g_strsplit(list ? list : "/usr/lib/debug", G_SEARCHPATH_SEPARATOR_S, -1);
}

static GBytes *find_by_id(char **folders, const Identity *wanted, char **found) {
    enum { LONGEST_ID = 64 };
    if (wanted->id_size < 2 || wanted->id_size > LONGEST_ID)
        return NULL;
    g_autoptr(GString) name = g_string_new(".build-id/");
    for (ssize_t i = 0; i < wanted->id_size; i++)
        g_string_append_printf(name, i ? "%02x" : "%02x/", ((const uint8_t *)wanted->id)[i]);
    g_string_append(name, ".debug");
    GBytes *file = NULL;
    for (; !file && *folders; folders++)
        file = try_file(g_build_filename(*folders, name->str, NULL), wanted, found);
    return file;
}

static char *real_folder(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return g_path_get_dirname(real ? real : path);
}

static GBytes *find_by_link(char **folders, const char *path, const char *link,
                            const Identity *wanted, char **found) {
    if (!link || strchr(link, '/'))
        return NULL;
    g_autofree char *home = real_folder(path), *own = g_path_get_basename(path);
    GBytes *file = NULL;
    if (!g_str_equal(own, link))
        file = try_file(g_build_filename(home, link, NULL), wanted, found);
    if (!file)
        file = try_file(g_build_filename(home, ".debug", link, NULL), wanted, found);
    for (; !file && *folders; folders++)
        file = try_file(g_build_filename(*folders, home, link, NULL), wanted, found);
    return file;
}

static bool has_dwarf(const ElfLoader *loader) {
    VEC_EACH (section, loader->sections)
        if (g_str_equal(section->name, ".debug_info") || g_str_equal(section->name, ".zdebug_info"))
            return true;
    return false;
}

GBytes *elf_find_debug(ElfLoader *loader) {
    Image *image = loader->image;
    ImageIndex *index = image->index;
    if (has_dwarf(loader)) {
        index->debug = g_bytes_ref(index->file);
        index->debug_path = image->path;
        VEC_EACH (section, loader->sections)
            VEC_PUSH(&image->arena, index->section_addresses, section->address);
        return NULL;
    }
    if (image->kind == IMAGE_OBJECT)
        return NULL;
    Identity wanted = {0};
    wanted.id_size = dwelf_elf_gnu_build_id(loader->elf, &wanted.id);
    const char *link = dwelf_elf_gnu_debuglink(loader->elf, &wanted.checksum);
    wanted.has_checksum = link;
    g_auto(GStrv) folders = debug_folders();
    g_autofree char *found = NULL;
    index->debug = find_by_id(folders, &wanted, &found);
    if (!index->debug && *folders)
        index->debug = find_by_link(folders, image->path, link, &wanted, &found);
    index->debug_path = found ? arena_printf(&image->arena, "%s", found) : NULL;
    return index->debug;
}

static void relocate_section(const Image *image, const ElfMachine *machine, Elf *elf,
                             Elf_Scn *table, const GElf_Shdr *header) {
    const Addresses *addresses = &image->index->section_addresses;
    Elf_Scn *target = elf_getscn(elf, header->sh_info);
    GElf_Shdr target_header;
    if (!gelf_getshdr(target, &target_header) || target_header.sh_flags & SHF_ALLOC ||
        (target_header.sh_flags & SHF_COMPRESSED && elf_compress(target, 0, 0) < 0))
        return;
    Elf_Data *data = elf_getdata(target, NULL), *entries = elf_getdata(table, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
    ElfRelocation relocation;
    GElf_Sym sym;
    for (int i = 0; data && data->d_buf && elf_relocation(entries, i, &relocation); i++) {
        const RelocationRule *rule = elf_rule(machine, relocation.type);
        size_t size = rule && rule->field ? rule->field->size : 0;
        if (!size || !gelf_getsym(symbols, (int)relocation.symbol, &sym) || data->d_size < size ||
            relocation.offset > data->d_size - size)
            continue;
        uint8_t *field = (uint8_t *)data->d_buf + relocation.offset;
        Reader reader = reader_over(field, size);
        uint64_t value = sym.st_value;
        value += relocation.has_addend ? relocation.addend : reader_unsigned(&reader, size);
        value += sym.st_shndx < addresses->count ? addresses->at[sym.st_shndx] : 0;
        if (rule->origin == FROM_THREAD_START)
            value -= image->index->thread_start;
        value = GUINT64_TO_LE(value);
        memcpy(field, &value, size);
    }
}

static bool open_dwarf(const Image *image, GBytes *file, Opened *opened) {
    size_t size;
    const void *bytes = g_bytes_get_data(file, &size);
    opened->bytes = g_memdup2(bytes, size);
    opened->elf = elf_memory(opened->bytes, size);
    GElf_Shdr header;
    const ElfMachine *machine = image->kind == IMAGE_OBJECT ? elf_machine_of(image) : NULL;
    for (Elf_Scn *scn = NULL; machine && (scn = elf_nextscn(opened->elf, scn));)
        if (gelf_getshdr(scn, &header) && (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
            relocate_section(image, machine, opened->elf, scn, &header);
    opened->dwarf = opened->elf ? dwarf_begin_elf(opened->elf, DWARF_C_READ, NULL) : NULL;
    return opened->dwarf;
}

// Left to itself, libdw would open whatever path the file names, even a pipe.
static bool open_shared(const Image *image, ImageDebug *debug) {
    Identity wanted = {0};
    const char *name = NULL;
    wanted.id_size = dwelf_dwarf_gnu_debugaltlink(debug->main.dwarf, &name, &wanted.id);
    if (wanted.id_size <= 0)
        return true;
    g_auto(GStrv) folders = debug_folders();
    g_autofree char *found = NULL, *home = real_folder(image->index->debug_path);
    g_autoptr(GBytes) file = find_by_id(folders, &wanted, &found);
    if (!file)
        file =
            try_file(g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(home, name, NULL),
                     &wanted, &found);
    // A package of debug files may have been unpacked somewhere else.
    for (char **folder = folders; !file && *folder && strstr(name, "/.dwz/"); folder++)
        file = try_file(g_build_filename(*folder, strstr(name, "/.dwz/"), NULL), &wanted, &found);
    if (!file || !open_dwarf(image, file, &debug->shared))
        return false;
    dwarf_setalt(debug->main.dwarf, debug->shared.dwarf);
    return true;
}

ImageDebug *image_debug_open(const Image *image) {
    if (!image->index->debug && !image->index->dwarf_sections.count)
        return NULL;
    elf_version(EV_CURRENT);
    g_autoptr(GBytes) file =
        image->index->debug ? g_bytes_ref(image->index->debug) : image_wrap_dwarf(image);
    ImageDebug *debug = g_new0(ImageDebug, 1);
    if (!open_dwarf(image, file, &debug->main) ||
        (image->index->debug && !open_shared(image, debug)))
        g_clear_pointer(&debug, image_debug_close);
    return debug;
}

Dwarf *image_debug_dwarf(const ImageDebug *debug) {
    return debug->main.dwarf;
}

uint64_t image_debug_thread_address(const Image *image, uint64_t offset) {
    return image->index->thread_start + offset;
}

static void close_dwarf(Opened *opened) {
    dwarf_end(opened->dwarf);
    elf_end(opened->elf);
    g_free(opened->bytes);
}

void image_debug_close(ImageDebug *debug) {
    close_dwarf(&debug->main);
    close_dwarf(&debug->shared);
    g_free(debug);
}
