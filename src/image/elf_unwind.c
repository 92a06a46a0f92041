// Reads the range of code that each entry of .eh_frame describes. libdw finds the records; the
// addresses in them are encoded as the Linux Standard Base says.
#include "image/elf_loader.h"
#include "image/handler_tables.h"

#include "base/reader.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { PRIMARY_OPCODE = 0xc0 };

// `address` is where the reader's next byte lies in the image.
static uint64_t read_unwrapped(Reader *reader, unsigned encoding, uint64_t address, unsigned word) {
    uint64_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? address : 0;
    switch (encoding & 0x0f) {
    case DW_EH_PE_uleb128: return base + reader_leb128(reader, false);
    case DW_EH_PE_sleb128: return base + reader_leb128(reader, true);
    case DW_EH_PE_udata2: return base + reader_unsigned(reader, 2);
    case DW_EH_PE_udata4: return base + reader_unsigned(reader, 4);
    case DW_EH_PE_sdata2: return base + (uint64_t)reader_signed(reader, 2);
    case DW_EH_PE_sdata4: return base + (uint64_t)reader_signed(reader, 4);
    case DW_EH_PE_absptr: return base + reader_unsigned(reader, word);
    default: return base + reader_unsigned(reader, 8);
    }
}

uint64_t image_read_encoded(const Image *image, Reader *reader, unsigned encoding,
                            uint64_t address) {
    unsigned word = image->pointer_size;
    return read_unwrapped(reader, encoding, address, word) & bits_mask(word);
}

// How the entries of this CIE encode addresses (R) or their exception tables (L). Each letter of
// its augmentation has some data.
static unsigned encoding_of(const Image *image, const Dwarf_CIE *cie, char wanted) {
    Reader reader = reader_over(cie->augmentation_data, cie->augmentation_data_size);
    for (const char *letter = cie->augmentation; *letter; letter++) {
        if (*letter == wanted)
            return (unsigned)reader_unsigned(&reader, 1);
        if (*letter == 'L' || *letter == 'R')
            reader_bytes(&reader, 1);
        else if (*letter == 'P')
            image_read_encoded(image, &reader, (unsigned)reader_unsigned(&reader, 1), 0);
    }
    return DW_EH_PE_absptr;
}

// Whether the rules that hold at the first instruction differ from those just after a call.
// For some leaves, clang gives the size of the frame as if it were there from the start.
static bool starts_mid_frame(const ElfMachine *machine, Reader *rules) {
    uint64_t base = machine->stack_pointer, offset = machine->return_address;
    bool saves = machine->return_address;
    for (bool more = true; more && reader_left(rules);) {
        uint64_t opcode = reader_unsigned(rules, 1);
        switch (opcode & PRIMARY_OPCODE ? opcode & PRIMARY_OPCODE : opcode) {
        case DW_CFA_nop:
        case DW_CFA_remember_state:
        case DW_CFA_restore: break;
        case DW_CFA_offset: saves = true; G_GNUC_FALLTHROUGH;
        case DW_CFA_GNU_args_size: reader_leb128(rules, false); break;
        case DW_CFA_def_cfa:
            base = reader_leb128(rules, false);
            offset = reader_leb128(rules, false);
            break;
        case DW_CFA_def_cfa_register: base = reader_leb128(rules, false); break;
        case DW_CFA_def_cfa_offset: offset = reader_leb128(rules, false); break;
        case DW_CFA_def_cfa_expression:
        case DW_CFA_expression: return true;
        default: more = false;
        }
    }
    return base != machine->stack_pointer || (saves && offset != machine->return_address);
}

static void add_range(Image *image, const ElfMachine *machine, const Dwarf_CIE *cie,
                      const Dwarf_FDE *fde, uint64_t address) {
    Reader reader = reader_over(fde->start, fde->end > fde->start ? fde->end - fde->start : 0);
    unsigned encoding = encoding_of(image, cie, 'R');
    ImageRange range = {.address = image_read_encoded(image, &reader, encoding, address)};
    range.size = image_read_encoded(image, &reader, encoding & 0x0f, 0);
    Reader extra =
        reader_part(&reader, cie->augmentation[0] == 'z' ? reader_leb128(&reader, false) : 0);
    const ImageSection *section = image_section(image, range.address);
    if (reader.failed || !range.size || !section ||
        (section->kind != SECTION_CODE && section->kind != SECTION_STUBS))
        return;
    range.size = MIN(range.size, section->address + section->size - range.address);
    range.mid_frame = starts_mid_frame(machine, &reader);
    range.address = range.size > 1 ? image_code_address(image, range.address) : range.address;
    VEC_PUSH(&image->arena, image->unwind, range);
    if (!reader_left(&extra))
        return;
    address += extra.at - fde->start;
    uint64_t table = image_read_encoded(image, &extra, encoding_of(image, cie, 'L'), address);
    if (table && table != address)
        VEC_PUSH(&image->arena, image->index->handler_tables, (HandlerTable){range.address, table});
}

static uint64_t find_frames(const ElfLoader *loader) {
    VEC_EACH (section, loader->sections)
        if (g_str_equal(section->name, ".eh_frame"))
            return section->address;
    const GElf_Phdr *index = elf_segment(loader, PT_GNU_EH_FRAME);
    if (!index)
        return 0;
    size_t size;
    const uint8_t *bytes = image_bytes(loader->image, index->p_vaddr, &size);
    Reader reader = reader_over(bytes, size);
    // A version, then the encodings of this pointer and of two fields that follow it.
    unsigned encoding = reader_unsigned(&reader, 4) >> 8 & 0xff;
    return image_read_encoded(loader->image, &reader, encoding, index->p_vaddr + 4);
}

uint64_t image_read_frames(Image *image, uint64_t address) {
    const ElfMachine *machine = elf_machine_of(image);
    Elf_Data data = {.d_type = ELF_T_BYTE, .d_version = EV_CURRENT};
    const uint8_t *bytes = image_bytes(image, address, &data.d_size);
    if (!bytes || !machine)
        return address;
    data.d_buf = (void *)bytes;
    const unsigned char ident[EI_NIDENT] = {
        [EI_CLASS] = image->pointer_size == 8 ? ELFCLASS64 : ELFCLASS32, [EI_DATA] = ELFDATA2LSB};
    Dwarf_CFI_Entry entry, common;
    Dwarf_Off at = 0, next, unused;
    for (; dwarf_next_cfi(ident, &data, true, at, &next, &entry) == 0 && next > at; at = next)
        if (!dwarf_cfi_cie_p(&entry) && entry.fde.CIE_pointer < at &&
            dwarf_next_cfi(ident, &data, true, entry.fde.CIE_pointer, &unused, &common) == 0 &&
            dwarf_cfi_cie_p(&common))
            add_range(image, machine, &common.cie, &entry.fde, address + (entry.fde.start - bytes));
    return address + at;
}

void elf_read_unwind(ElfLoader *loader) {
    Image *image = loader->image;
    if (image->machine == MACHINE_ARM)
        elf_arm_read_index(loader);
    uint64_t address = find_frames(loader), word = 0;
    if (!address)
        return;
    // The table ends with a zero word, or with its section.
    uint64_t end = image_read_frames(image, address);
    if (loader->sections.count && image_section(image, end) == image_section(image, address) &&
        image_read(image, end, 4, &word) && word)
        image_add_problem(image, "its unwind table (.eh_frame) is damaged");
    loader->frames = (ImageRange){.address = address, .size = end + 4 - address};
}
