// Applies x86-64 relocations as a linker and the dynamic loader would, and records the pointers.
// In the formulas S is the symbol, A the addend, P the place and G a slot of the GOT.
#include "image/elf_loader.h"

#include "base/reader.h"

enum { MODULE = 1 }; // what image_thread_address expects in a descriptor

// A section's bytes are the file's until something is written there.
static uint8_t *writable_bytes(ElfLoader *loader, uint64_t address, unsigned size) {
    Image *image = loader->image;
    ImageSection *section = (ImageSection *)image_section(image, address);
    if (!section || !section->bytes || size > section->size - (address - section->address))
        return NULL;
    if ((uintptr_t)section->bytes - (uintptr_t)loader->bytes < loader->size)
        section->bytes = arena_copy(&image->arena, section->bytes, section->size);
    return (uint8_t *)section->bytes + (address - section->address);
}

static bool put_number(ElfLoader *loader, uint64_t place, unsigned size, uint64_t value) {
    uint8_t *bytes = writable_bytes(loader, place, size);
    for (unsigned i = 0; bytes && i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
    return bytes;
}

static void put_pointer(ElfLoader *loader, uint64_t place, unsigned size, uint64_t target) {
    Image *image = loader->image;
    if (put_number(loader, place, size, target))
        VEC_PUSH(&image->arena, image->pointers, (ImagePointer){place, target, (uint8_t)size});
}

static void put_symbol(ElfLoader *loader, uint64_t place, unsigned size, const ElfTarget *target,
                       uint64_t addend) {
    if (target->absolute)
        put_number(loader, place, size, target->address + addend);
    else
        put_pointer(loader, place, size, target->address + addend);
}

// A relocation of the thread-local template belongs to the thread's copy.
static uint64_t place_of(const ElfLoader *loader, uint64_t address) {
    uint64_t offset = address - loader->thread.p_vaddr;
    return offset < loader->thread.p_filesz ? loader->image->index->thread_start + offset : address;
}

// With no symbol, the addend is an offset in the file's own thread-local data.
static uint64_t thread_address(const ElfLoader *loader, const ElfTarget *target) {
    return target->absolute ? loader->image->index->thread_start : target->address;
}

// The program owns the memory, but a library gives the value, so it is no constant of ours.
static void import_copy(ElfLoader *loader, const ElfTarget *target) {
    Image *image = loader->image;
    const ImageSection *section = image_section(image, target->address);
    if (!section || !target->symbol)
        return;
    g_hash_table_add(loader->copies, (void *)&target->address);
    if (section->constant)
        image_carve(image, target->address, image->symbols.at[target->symbol - 1].size,
                    section->name, SECTION_DATA, false);
}

static void apply_dynamic(ElfLoader *loader, const GElf_Rela *rela) {
    static const ElfTarget none = {.absolute = true};
    const Image *image = loader->image;
    uint64_t index = GELF_R_SYM(rela->r_info);
    const ElfTarget *target = index < loader->targets.count ? &loader->targets.at[index] : &none;
    uint64_t place = place_of(loader, rela->r_offset), addend = (uint64_t)rela->r_addend;
    uint64_t in_thread = thread_address(loader, target) + addend;
    switch (GELF_R_TYPE(rela->r_info)) {
    case R_X86_64_RELATIVE: put_pointer(loader, place, 8, addend); return;
    case R_X86_64_64: put_symbol(loader, place, 8, target, addend); return;
    case R_X86_64_32: put_symbol(loader, place, 4, target, addend); return;
    case R_X86_64_PC32: put_number(loader, place, 4, target->address + addend - place); return;
    case R_X86_64_COPY: import_copy(loader, target); return;
    case R_X86_64_IRELATIVE:
        put_pointer(loader, place, 8, addend);
        VEC_PUSH(&loader->scratch, loader->resolvers, addend);
        return;
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT: put_symbol(loader, place, 8, target, 0); break;
    case R_X86_64_TPOFF64: put_number(loader, place, 8, in_thread - image->thread_pointer); break;
    case R_X86_64_TLSDESC:
        put_number(loader, place, 8, MODULE);
        put_number(loader, place + 8, 8, in_thread - image->index->thread_start);
        break;
    case R_X86_64_DTPMOD64: put_number(loader, place, 8, MODULE); break;
    case R_X86_64_DTPOFF64:
        put_number(loader, place, 8, in_thread - image->index->thread_start);
        break;
    default: return;
    }
    VEC_PUSH(&loader->scratch, loader->slots, place);
}

static void apply_dynamic_table(ElfLoader *loader, uint64_t address, uint64_t size) {
    Elf_Data *table = elf_table(loader, address, size, ELF_T_RELA);
    GElf_Rela rela;
    for (int i = 0; gelf_getrela(table, i, &rela); i++)
        apply_dynamic(loader, &rela);
}

// The word at `address` holds its target already, since the base is 0.
static void keep_pointer(ElfLoader *loader, uint64_t address) {
    Image *image = loader->image;
    uint64_t place = place_of(loader, address), target;
    if (image->pointers.count < loader->size && image_read(image, place, 8, &target))
        VEC_PUSH(&image->arena, image->pointers, (ImagePointer){place, target, 8});
}

// RELR: an even word is an address; an odd one is a bitmap of the 63 words that follow.
static void apply_packed(ElfLoader *loader) {
    const Elf_Data *table =
        elf_table(loader, elf_dynamic(loader, DT_RELR), elf_dynamic(loader, DT_RELRSZ), ELF_T_BYTE);
    if (!table)
        return;
    Reader reader = reader_over(table->d_buf, table->d_size);
    for (uint64_t next = 0; reader_left(&reader) >= 8;) {
        uint64_t word = reader_unsigned(&reader, 8);
        if (!(word & 1)) {
            keep_pointer(loader, word);
            next = word + 8;
            continue;
        }
        for (unsigned bit = 1; bit < 64; bit++, next += 8)
            if (word >> bit & 1)
                keep_pointer(loader, next);
    }
}

// A linker fills some slots of a fixed-address file itself, and leaves no relocation.
static void keep_filled_slots(ElfLoader *loader) {
    Image *image = loader->image;
    VEC_EACH (section, image->sections) {
        if (!section->bytes || !g_str_has_prefix(section->name, ".got"))
            continue;
        uint64_t target;
        for (uint64_t at = 0; at + 8 <= section->size; at += 8)
            if (image_read(image, section->address + at, 8, &target) &&
                image_section(image, target))
                keep_pointer(loader, section->address + at);
    }
}

// Every name of a copied object is an import, and every resolver needs a symbol that says so.
static void mark_symbols(ElfLoader *loader) {
    Image *image = loader->image;
    g_autoptr(GHashTable) unnamed = g_hash_table_new(g_int64_hash, g_int64_equal);
    VEC_EACH (address, loader->resolvers)
        g_hash_table_add(unnamed, address);
    VEC_EACH (symbol, image->symbols) {
        if (symbol->resolver)
            g_hash_table_remove(unnamed, &symbol->address);
        if (symbol->size && g_hash_table_contains(loader->copies, &symbol->address)) {
            symbol->imported = true;
            symbol->exported = false;
        }
    }
    VEC_EACH (address, loader->resolvers) {
        if (!g_hash_table_remove(unnamed, address))
            continue;
        const char *name = arena_printf(&image->arena, "ifunc_%" G_GINT64_MODIFIER "x", *address);
        VEC_PUSH(&image->arena, image->symbols,
                 (ImageSymbol){
                     .name = name, .address = *address, .kind = SYMBOL_FUNCTION, .resolver = true});
    }
}

static void relocate_linked(ElfLoader *loader) {
    loader->copies = g_hash_table_new(g_int64_hash, g_int64_equal);
    apply_packed(loader);
    apply_dynamic_table(loader, elf_dynamic(loader, DT_RELA), elf_dynamic(loader, DT_RELASZ));
    apply_dynamic_table(loader, elf_dynamic(loader, DT_JMPREL), elf_dynamic(loader, DT_PLTRELSZ));
    // A static executable applies its own IRELATIVE relocations.
    VEC_EACH (section, loader->sections)
        if (!loader->dynamic.count && section->header.sh_type == SHT_RELA)
            apply_dynamic_table(loader, section->address, section->header.sh_size);
    if (loader->image->fixed)
        keep_filled_slots(loader);
    mark_symbols(loader);
    g_hash_table_unref(loader->copies);
}

// The address of `*slot` in an object's made-up GOT, given room on first use.
static uint64_t got_slot(ElfLoader *loader, uint64_t *slot, unsigned size) {
    if (!*slot) {
        *slot = loader->got + loader->got_used;
        loader->got_used += size;
    }
    return *slot;
}

static uint64_t address_slot(ElfLoader *loader, ElfTarget *target) {
    uint64_t slot = got_slot(loader, &target->slot, 8);
    put_symbol(loader, slot, 8, target, 0);
    return slot;
}

static uint64_t thread_slot(ElfLoader *loader, ElfTarget *target) {
    uint64_t slot = got_slot(loader, &target->thread_slot, 8);
    put_number(loader, slot, 8, target->address - loader->image->thread_pointer);
    return slot;
}

static uint64_t descriptor(ElfLoader *loader, ElfTarget *target) {
    uint64_t slot = got_slot(loader, &target->descriptor, 16);
    put_number(loader, slot, 8, MODULE);
    put_number(loader, slot + 8, 8,
               thread_address(loader, target) - loader->image->index->thread_start);
    return slot;
}

// False if the type is unknown.
static bool apply_static(ElfLoader *loader, unsigned type, uint64_t p, ElfTarget *target,
                         uint64_t a) {
    uint64_t s = target->address, got = loader->got, thread_pointer = loader->image->thread_pointer;
    uint64_t thread_start = loader->image->index->thread_start;
    switch (type) {
    case R_X86_64_NONE: break;
    case R_X86_64_64: put_symbol(loader, p, 8, target, a); break;
    case R_X86_64_32:
    case R_X86_64_32S: put_symbol(loader, p, 4, target, a); break;
    case R_X86_64_PC32:
    case R_X86_64_PLT32: put_number(loader, p, 4, s + a - p); break;
    case R_X86_64_PC64: put_number(loader, p, 8, s + a - p); break;
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        put_number(loader, p, 4, address_slot(loader, target) + a - p);
        break;
    case R_X86_64_GOTPCREL64: put_number(loader, p, 8, address_slot(loader, target) + a - p); break;
    case R_X86_64_GOT32: put_number(loader, p, 4, address_slot(loader, target) + a - got); break;
    case R_X86_64_GOT64: put_number(loader, p, 8, address_slot(loader, target) + a - got); break;
    case R_X86_64_GOTOFF64:
    case R_X86_64_PLTOFF64: put_number(loader, p, 8, s + a - got); break;
    case R_X86_64_GOTPC32: put_number(loader, p, 4, got + a - p); break;
    case R_X86_64_GOTPC64: put_number(loader, p, 8, got + a - p); break;
    case R_X86_64_TPOFF32: put_number(loader, p, 4, s + a - thread_pointer); break;
    case R_X86_64_TPOFF64: put_number(loader, p, 8, s + a - thread_pointer); break;
    case R_X86_64_DTPOFF32: put_number(loader, p, 4, s + a - thread_start); break;
    case R_X86_64_DTPOFF64: put_number(loader, p, 8, s + a - thread_start); break;
    case R_X86_64_GOTTPOFF: put_number(loader, p, 4, thread_slot(loader, target) + a - p); break;
    case R_X86_64_TLSGD: put_number(loader, p, 4, descriptor(loader, target) + a - p); break;
    // The null symbol stands for the start of the thread-local data.
    case R_X86_64_TLSLD:
        put_number(loader, p, 4, descriptor(loader, loader->targets.at) + a - p);
        break;
    default: return false;
    }
    return true;
}

static bool relocate_section(ElfLoader *loader, const ElfSection *relocations, GError **error) {
    if (relocations->header.sh_info >= loader->sections.count)
        return elf_damaged(error, "it relocates a section that it does not have");
    uint64_t base = loader->sections.at[relocations->header.sh_info].address;
    Elf_Data *table = base ? elf_getdata(relocations->scn, NULL) : NULL;
    GElf_Rela rela;
    for (int i = 0; gelf_getrela(table, i, &rela); i++) {
        uint64_t index = GELF_R_SYM(rela.r_info);
        unsigned type = GELF_R_TYPE(rela.r_info);
        if (index >= loader->targets.count)
            return elf_damaged(error, "a relocation names a symbol that it does not have");
        if (!apply_static(loader, type, base + rela.r_offset, &loader->targets.at[index],
                          (uint64_t)rela.r_addend))
            return error_set(error,
                             "uses relocation type %u, which Assay cannot apply; link it "
                             "and give the result",
                             type);
    }
    return true;
}

bool elf_relocate(ElfLoader *loader, GError **error) {
    if (loader->image->kind != IMAGE_OBJECT) {
        relocate_linked(loader);
        return true;
    }
    VEC_EACH (section, loader->sections)
        if (section->header.sh_type == SHT_RELA && !relocate_section(loader, section, error))
            return false;
    return true;
}
