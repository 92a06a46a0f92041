// What only Arm's ELF files have: build attributes, mapping symbols, the exception index, and
// branches between the two instruction sets.
#include "image/elf_loader.h"

#include "base/reader.h"

enum { TAG_FILE = 1, TAG_CPU_RAW_NAME = 4, TAG_CPU_NAME, TAG_VFP_ARGS = 28, TAG_COMPATIBLE = 32 };
enum { CANT_UNWIND = 1, VENEER_SIZE = 8, SHORT_REACH = (1 << 20) - 16 };

static const char *read_text(Reader *reader) {
    const char *text = (const char *)reader->at;
    size_t length = text ? strnlen(text, reader_left(reader)) : 0;
    return reader_bytes(reader, length + 1) ? text : "";
}

// Past the numbered tags, an odd one takes text and an even one a number.
static bool passes_in_vfp(Reader tags) {
    while (reader_left(&tags)) {
        uint64_t tag = reader_leb128(&tags, false);
        bool text =
            tag == TAG_CPU_RAW_NAME || tag == TAG_CPU_NAME || (tag > TAG_COMPATIBLE && tag % 2);
        uint64_t value = text ? 0 : reader_leb128(&tags, false);
        if (text || tag == TAG_COMPATIBLE)
            read_text(&tags);
        if (tag == TAG_VFP_ARGS)
            return value == 1;
    }
    return false;
}

// Only a linker sets the flags; an object says it in its attributes.
bool elf_arm_is_soft_float(const ElfLoader *loader) {
    if (loader->header.e_flags & (EF_ARM_ABI_FLOAT_SOFT | EF_ARM_ABI_FLOAT_HARD))
        return loader->header.e_flags & EF_ARM_ABI_FLOAT_SOFT;
    const ElfSection *section = elf_section_of_type(loader, SHT_ARM_ATTRIBUTES);
    const Elf_Data *data = section ? elf_rawdata(section->scn, NULL) : NULL;
    Reader all = reader_over(data ? data->d_buf : NULL, data ? data->d_size : 0);
    reader_bytes(&all, 1);
    while (reader_left(&all)) {
        uint64_t size = reader_unsigned(&all, 4) - 4;
        Reader part = reader_over(reader_bytes(&all, size), size);
        if (g_str_equal(read_text(&part), "aeabi") && reader_unsigned(&part, 1) == TAG_FILE &&
            reader_bytes(&part, 4))
            return !passes_in_vfp(part);
    }
    return true;
}

bool elf_note_mapping(ElfLoader *loader, const char *name, uint64_t address) {
    if (!loader->machine || !loader->machine->has_mapping_symbols || name[0] != '$' || !name[1] ||
        !strchr("atxd", name[1]) || (name[2] && name[2] != '.'))
        return false;
    VEC_PUSH(&loader->b.scratch, loader->mappings, (ElfMapping){address, name[1]});
    return true;
}

static char mapping_at(const ElfLoader *loader, uint64_t address) {
    uint32_t rank = SORTED_RANK(loader->mappings, address);
    return rank ? loader->mappings.at[rank - 1].kind : '\0';
}

void elf_apply_mappings(ElfLoader *loader) {
    Image *image = loader->image;
    SORTED_SORT(loader->mappings);
    VEC_EACH (mapping, loader->mappings) {
        const ImageSection *section = image_section(image, mapping->address);
        if (mapping->kind != 'd' || !section || section->kind > SECTION_STUBS)
            continue;
        uint64_t end = section->address + section->size;
        end = mapping + 1 < mapping_end ? MIN(end, mapping[1].address) : end;
        if (end > mapping->address)
            VEC_PUSH(&image->arena, image->literals,
                     (ImageRange){.address = mapping->address, .size = end - mapping->address});
    }
    // Assemblers set the bit only in symbols that are declared as functions.
    VEC_EACH (symbol, image->symbols) {
        const ImageSection *section = image_section(image, symbol->address);
        if (symbol->imported || symbol->kind != SYMBOL_UNKNOWN || !section ||
            section->kind != SECTION_CODE)
            continue;
        if (mapping_at(loader, symbol->address) == 't')
            symbol->address |= 1;
        else if (mapping_at(loader, symbol->address) == 'd')
            symbol->kind = SYMBOL_OBJECT;
    }
}

uint64_t elf_code_address(const ElfLoader *loader, uint64_t address) {
    char kind = mapping_at(loader, address);
    return kind == 'a' || kind == 't' ? address | (kind == 't')
                                      : image_code_address(loader->image, address);
}

static uint64_t indexed_address(const Image *image, uint64_t entry) {
    uint64_t word = 0;
    image_read(image, entry, 4, &word);
    return (uint32_t)(entry + (uint64_t)(bits_signed(word << 1, 4) / 2));
}

// An entry holds until the next. Linkers merge equal neighbours, so only one with a table of its
// own tells where a function ends. They also mark the end of any code as "can't unwind".
static void read_index(ElfLoader *loader, uint64_t table, uint64_t size) {
    Image *image = loader->image;
    size_t available;
    image_bytes(image, table, &available);
    uint64_t end = table + MIN(size, available) / 8 * 8, rule = 0;
    for (uint64_t entry = table; entry < end; entry += 8) {
        uint64_t start = indexed_address(image, entry) & ~(uint64_t)1;
        const ImageSection *section = image_section(image, start);
        image_read(image, entry + 4, 4, &rule);
        if (rule == CANT_UNWIND || !section || section->kind != SECTION_CODE)
            continue;
        uint64_t last = section->address + section->size;
        uint64_t next = entry + 8 < end ? indexed_address(image, entry + 8) & ~(uint64_t)1 : last;
        uint64_t extent = rule >> 31 || next < start ? 0 : MIN(next, last) - start;
        uint64_t address = elf_code_address(loader, start);
        // After a routine's address come some words of unwinding, and then the routine's own table.
        uint64_t own = indexed_address(image, entry + 4), words;
        if (!(rule >> 31) && image_read(image, own, 8, &words) && !(words >> 31 & 1))
            VEC_PUSH(&image->arena, image->index->handler_tables,
                     (HandlerTable){address, own + 8 + 4 * (words >> 56)});
        if (address < last)
            VEC_PUSH(&image->arena, image->unwind,
                     (ImageRange){.address = address, .size = extent});
    }
}

void elf_arm_read_index(ElfLoader *loader) {
    const GElf_Phdr *segment = elf_segment(loader, PT_ARM_EXIDX);
    if (segment)
        read_index(loader, segment->p_vaddr, segment->p_filesz);
    VEC_EACH (section, loader->sections)
        if (!segment && section->header.sh_type == SHT_ARM_EXIDX && section->address)
            read_index(loader, section->address, section->header.sh_size);
}

// As a linker's: it loads the program counter from the word that follows.
static uint64_t veneer(ElfLoader *loader, ElfTarget *target, bool from_thumb) {
    const uint32_t arm_load = 0xe51ff004, thumb_load = 0xf000f8df;
    uint64_t *place = &target->veneers[from_thumb];
    if (!*place) {
        *place = loader->veneers.address + loader->veneers.size;
        loader->veneers.size += VENEER_SIZE;
        builder_put(&loader->b, *place, 4, from_thumb ? thumb_load : arm_load);
        builder_put_pointer(&loader->b, *place + 4, 4, target->address);
    }
    return *place;
}

uint64_t elf_arm_branch(ElfLoader *loader, BranchKind kind, ElfTarget *target, uint64_t *place,
                        uint64_t *word) {
    const uint64_t thumb_stays = 1 << 28, arm_bl = 0xeb000000, arm_blx = 0xfa000000;
    bool from_thumb = kind >= BRANCH_THUMB_JUMP;
    bool changes = target->is_function && target->address % 2 != from_thumb;
    bool is_far = target->address - *place + SHORT_REACH >= 2 * (uint64_t)SHORT_REACH;
    if (kind == BRANCH_THUMB_CALL) {
        *word = changes ? *word & ~thumb_stays : *word | thumb_stays;
        *place &= changes ? ~(uint64_t)3 : UINT64_MAX;
    } else if (kind == BRANCH_ARM_CALL) {
        *word = (*word & 0xffffff) | (changes ? arm_blx | (target->address & 2) << 23 : arm_bl);
    } else if (changes || (kind == BRANCH_THUMB_CONDITION && is_far)) {
        return veneer(loader, target, from_thumb);
    }
    return target->address & ~(uint64_t)1;
}

void elf_arm_reserve_veneers(ElfLoader *loader) {
    loader->veneers.address = elf_add_made_up(
        loader, "veneers", (uint64_t)loader->targets.count * 2 * VENEER_SIZE, SECTION_STUBS);
}
