// Without section headers, each segment starts as one section. This cuts out of them the parts that
// are not the program's own: the loader's tables, the GOT and the PLT.
#include "image/elf_loader.h"

#include "base/reader.h"

enum { PLT_ENTRY = 16, BND = 0xf2, JUMP_SLOT = 0x25ff, PUSH_SLOT = 0x35ff };

static void carve_table(ElfLoader *loader, const char *name, uint64_t address, uint64_t size) {
    if (address)
        image_carve(loader->image, address, size, name, SECTION_LOADER, true);
}

static void carve_segment(ElfLoader *loader, const char *name, uint32_t type) {
    const GElf_Phdr *segment = elf_segment(loader, type);
    if (segment)
        carve_table(loader, name, segment->p_vaddr, segment->p_filesz);
}

// Linkers put the headers and the dynamic loader's tables first, with the relocations last.
static void carve_headers(ElfLoader *loader) {
    static const int64_t tables[][2] = {{DT_STRTAB, DT_STRSZ},
                                        {DT_RELA, DT_RELASZ},
                                        {DT_REL, DT_RELSZ},
                                        {DT_JMPREL, DT_PLTRELSZ},
                                        {DT_RELR, DT_RELRSZ}};
    const GElf_Phdr *first = elf_segment(loader, PT_LOAD);
    if (first->p_offset)
        return;
    uint64_t size = gelf_fsize(loader->elf, ELF_T_EHDR, 1, EV_CURRENT) +
                    gelf_fsize(loader->elf, ELF_T_PHDR, loader->segments.count, EV_CURRENT);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        uint64_t start = elf_dynamic(loader, tables[i][0]);
        uint64_t end = start + elf_dynamic(loader, tables[i][1]) - first->p_vaddr;
        if (start && end <= first->p_filesz)
            size = MAX(size, end);
    }
    image_carve(loader->image, first->p_vaddr, size, "headers", SECTION_LOADER, true);
}

// Slots come in a run or two, with a few words between that have no relocation.
static void carve_got(ElfLoader *loader) {
    enum { MAX_RUNS = 64 };
    const uint64_t *slots = loader->slots.at;
    uint32_t count = loader->slots.count;
    uint64_t word = loader->image->pointer_size;
    // The PLT's own slots follow three for the dynamic loader.
    uint64_t entry = word * (elf_dynamic(loader, DT_PLTREL) == DT_REL ? 2 : 3);
    uint64_t plt_slots = 3 + elf_dynamic(loader, DT_PLTRELSZ) / entry;
    carve_table(loader, ".got", elf_dynamic(loader, DT_PLTGOT), plt_slots * word);
    SORTED_SORT(loader->slots);
    for (uint32_t first = 0, runs = 0; first < count && runs < MAX_RUNS; runs++) {
        uint32_t last = first;
        while (last + 1 < count && slots[last + 1] - slots[last] <= 4 * word)
            last++;
        // The second word of a thread-local descriptor may have none either.
        uint64_t value = 0;
        image_read(loader->image, slots[last], word, &value);
        carve_table(loader, ".got", slots[first],
                    slots[last] - slots[first] + (value == 1 ? 2 : 1) * word);
        first = last + 1;
    }
}

// Whether the code at `address` starts with `opcode` on a slot of the GOT.
static bool uses_slot(const Image *image, uint64_t address, unsigned opcode) {
    size_t size;
    const uint8_t *bytes = image_bytes(image, address, &size);
    if (size < PLT_ENTRY / 2)
        return false;
    Reader reader = reader_over(bytes, size);
    reader_bytes(&reader, memcmp(bytes, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0);
    reader_bytes(&reader, *reader.at == BND);
    if (reader_unsigned(&reader, 2) != opcode)
        return false;
    uint64_t distance = (uint64_t)reader_signed(&reader, 4);
    const ImageSection *section = image_section(image, address + (reader.at - bytes) + distance);
    return section && g_str_equal(section->name, ".got");
}

// The size of the PLT entry at `address`, or 0 if there is none.
static unsigned entry_size(const Image *image, uint64_t address) {
    uint64_t word = 0;
    image_read(image, address, 8, &word);
    if (uses_slot(image, address, JUMP_SLOT))
        return word >> 48 == 0x9066 || word >> 56 == 0x90 ? PLT_ENTRY / 2 : PLT_ENTRY;
    // With branch tracking, the lazy half of an entry stands apart: endbr64; push index.
    return (word & 0xffffffffff) == 0x68fa1e0ff3 ? PLT_ENTRY : 0;
}

// The PLT opens by pushing a slot of the GOT, and its entries follow.
static void carve_plt(Image *image) {
    VEC_EACH (section, image->sections) {
        if (section->kind != SECTION_CODE)
            continue;
        for (uint64_t at = -section->address % PLT_ENTRY; at < section->size; at += PLT_ENTRY) {
            uint64_t start = section->address + at, end = start + PLT_ENTRY;
            if (!uses_slot(image, start, PUSH_SLOT) || !uses_slot(image, start + 6, JUMP_SLOT))
                continue;
            for (unsigned size; (size = entry_size(image, end));)
                end += size;
            image_carve(image, start, end - start, ".plt", SECTION_STUBS, true);
            return;
        }
    }
}

void elf_carve_segments(ElfLoader *loader) {
    Image *image = loader->image;
    if (image->kind == IMAGE_OBJECT)
        return;
    carve_headers(loader);
    carve_segment(loader, ".dynamic", PT_DYNAMIC);
    carve_segment(loader, ".eh_frame_hdr", PT_GNU_EH_FRAME);
    carve_segment(loader, "thread template", PT_TLS);
    carve_table(loader, ".eh_frame", loader->frames.address, loader->frames.size);
    carve_table(loader, ".init_array", elf_dynamic(loader, DT_INIT_ARRAY),
                elf_dynamic(loader, DT_INIT_ARRAYSZ));
    carve_table(loader, ".fini_array", elf_dynamic(loader, DT_FINI_ARRAY),
                elf_dynamic(loader, DT_FINI_ARRAYSZ));
    carve_got(loader);
    if (image->machine == MACHINE_ARM)
        carve_segment(loader, ".ARM.exidx", PT_ARM_EXIDX);
    // Elsewhere, discovery finds the stubs among the code.
    if (image->machine == MACHINE_X86_64)
        carve_plt(image);
}
