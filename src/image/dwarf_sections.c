// libdw reads DWARF only from ELF files, so the sections of other formats are wrapped in one.
#include "image/build.h"

#include <elf.h>

enum { MAX_SECTIONS = 32 };

void builder_add_dwarf(Builder *b, const char *name, Reader bytes) {
    Image *image = b->image;
    name += strspn(name, "._");
    if ((!g_str_has_prefix(name, "debug_") && !g_str_has_prefix(name, "zdebug_")) || bytes.failed ||
        image->index->dwarf_sections.count >= MAX_SECTIONS || image->kind == IMAGE_OBJECT)
        return;
    // Mach-O cuts names to 16 bytes.
    const char *rest = g_str_has_suffix(name, "_str_offs") ? "ets" : "";
    DwarfSection section = {arena_printf(&image->arena, ".%.32s%s", name, rest), bytes.at,
                            reader_left(&bytes)};
    VEC_PUSH(&image->arena, image->index->dwarf_sections, section);
    image->has_debug_data |= g_str_has_suffix(name, "debug_info");
}

GBytes *image_wrap_dwarf(const Image *image) {
    uint32_t count = image->index->dwarf_sections.count + 2;
    g_autofree Elf64_Shdr *sections = g_new0(Elf64_Shdr, count);
    g_autoptr(GString) names = g_string_new_len("", 1);
    GString *file =
        g_string_set_size(g_string_new(NULL), sizeof(Elf64_Ehdr) + count * sizeof *sections);
    for (uint32_t i = 2; i < count; i++) {
        const DwarfSection *section = &image->index->dwarf_sections.at[i - 2];
        sections[i] = (Elf64_Shdr){.sh_name = names->len,
                                   .sh_type = SHT_PROGBITS,
                                   .sh_offset = file->len,
                                   .sh_size = section->size};
        g_string_append_len(names, section->name, strlen(section->name) + 1);
        g_string_append_len(file, (const char *)section->bytes, section->size);
    }
    sections[1] =
        (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = file->len, .sh_size = names->len};
    g_string_append_len(file, names->str, names->len);
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_version = EV_CURRENT,
        .e_shoff = sizeof header,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof *sections,
        .e_shnum = count,
        .e_shstrndx = 1};
    memcpy(file->str, &header, sizeof header);
    memcpy(file->str + sizeof header, sections, count * sizeof *sections);
    return g_string_free_to_bytes(file);
}
