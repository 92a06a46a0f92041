// Reads the relocation tables of a linked file, in their plain and packed forms.
#include "image/elf_loader.h"

#include "base/reader.h"

// A relocation of the thread-local template belongs to the thread's copy.
static uint64_t place_of(const ElfLoader *loader, uint64_t address) {
    uint64_t offset = address - loader->thread.p_vaddr;
    return offset < loader->thread.p_filesz ? loader->image->index->thread_start + offset : address;
}

static void apply(ElfLoader *loader, ElfRelocation relocation) {
    relocation.offset = place_of(loader, relocation.offset);
    elf_apply(loader, &relocation);
}

static Elf_Data *find_table(ElfLoader *loader, uint64_t address, uint64_t size, Elf_Type type) {
    Elf_Data *table = elf_table(loader, address, size, type);
    if (size && (!table || table->d_size < size))
        image_add_problem(loader->image, "a table of its relocations lies outside the file");
    return table;
}

static void apply_table(ElfLoader *loader, uint64_t address, uint64_t size, bool has_addends) {
    Elf_Data *table = find_table(loader, address, size, has_addends ? ELF_T_RELA : ELF_T_REL);
    ElfRelocation relocation;
    for (int i = 0; elf_relocation(table, i, &relocation); i++)
        apply(loader, relocation);
}

static Reader read_table(ElfLoader *loader, int64_t address_tag, int64_t size_tag) {
    const Elf_Data *table = find_table(loader, elf_dynamic(loader, address_tag),
                                       elf_dynamic(loader, size_tag), ELF_T_BYTE);
    return reader_over(table ? table->d_buf : NULL, table ? table->d_size : 0);
}

// The word at `address` holds its target already, since the base is 0.
static void keep_pointer(ElfLoader *loader, uint64_t address) {
    Image *image = loader->image;
    if (image->pointers.count < loader->b.size)
        builder_keep_pointer(&loader->b, place_of(loader, address), image->pointer_size);
}

// RELR: an even word is an address; an odd one is a bitmap of the words that follow.
static void apply_relative(ElfLoader *loader, Reader reader) {
    unsigned size = loader->image->pointer_size;
    for (uint64_t next = 0; reader_left(&reader) >= size;) {
        uint64_t word = reader_unsigned(&reader, size);
        if (!(word & 1)) {
            keep_pointer(loader, word);
            next = word + size;
            continue;
        }
        for (unsigned bit = 1; bit < size * 8; bit++, next += size)
            if (word >> bit & 1)
                keep_pointer(loader, next);
    }
}

// Android's form: groups of signed LEB128 numbers, where a group gives once what its entries share.
static void apply_android(ElfLoader *loader, Reader reader, bool has_addends) {
    enum { SHARES_INFO = 1, SHARES_STEP = 2, SHARES_ADDEND = 4, HAS_ADDEND = 8 };
    const uint8_t *magic = reader_bytes(&reader, 4);
    if (!magic)
        return;
    uint64_t left = reader_leb128(&reader, true), step = 0, info = 0;
    ElfRelocation next = {.offset = reader_leb128(&reader, true), .has_addend = has_addends};
    unsigned type_bits = loader->image->pointer_size == 8 ? 32 : 8;
    reader.failed |= memcmp(magic, "APS2", 4) != 0 || left > loader->b.size;
    while (left && !reader.failed) {
        uint64_t count = reader_leb128(&reader, true), flags = reader_leb128(&reader, true);
        step = flags & SHARES_STEP ? reader_leb128(&reader, true) : step;
        info = flags & SHARES_INFO ? reader_leb128(&reader, true) : info;
        if (!(flags & HAS_ADDEND))
            next.addend = 0;
        else if (flags & SHARES_ADDEND)
            next.addend += reader_leb128(&reader, true);
        for (; count && left && !reader.failed; count--, left--) {
            next.offset += flags & SHARES_STEP ? step : reader_leb128(&reader, true);
            next.offset &= bits_mask(loader->image->pointer_size);
            info = flags & SHARES_INFO ? info : reader_leb128(&reader, true);
            if ((flags & (HAS_ADDEND | SHARES_ADDEND)) == HAS_ADDEND)
                next.addend += reader_leb128(&reader, true);
            next.type = info & bits_mask(type_bits / 8);
            next.symbol = info >> type_bits;
            apply(loader, next);
        }
    }
    if (reader.failed)
        image_add_problem(loader->image, "its packed relocations are damaged");
}

// A linker fills some slots of a fixed-address file itself, and leaves no relocation.
static void keep_filled_slots(ElfLoader *loader) {
    Image *image = loader->image;
    unsigned word = image->pointer_size;
    VEC_EACH (section, image->sections) {
        if (!section->bytes || !g_str_has_prefix(section->name, ".got"))
            continue;
        uint64_t target;
        for (uint64_t at = 0; at + word <= section->size; at += word)
            if (image_read(image, section->address + at, word, &target) && target &&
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

void elf_relocate_linked(ElfLoader *loader) {
    apply_relative(loader, read_table(loader, DT_RELR, DT_RELRSZ));
    apply_relative(loader, read_table(loader, DT_ANDROID_RELR, DT_ANDROID_RELR + 1));
    apply_android(loader, read_table(loader, DT_ANDROID_REL, DT_ANDROID_REL + 1), false);
    apply_android(loader, read_table(loader, DT_ANDROID_RELA, DT_ANDROID_RELA + 1), true);
    apply_table(loader, elf_dynamic(loader, DT_REL), elf_dynamic(loader, DT_RELSZ), false);
    apply_table(loader, elf_dynamic(loader, DT_RELA), elf_dynamic(loader, DT_RELASZ), true);
    apply_table(loader, elf_dynamic(loader, DT_JMPREL), elf_dynamic(loader, DT_PLTRELSZ),
                elf_dynamic(loader, DT_PLTREL) != DT_REL);
    // A static executable applies its own IRELATIVE relocations.
    VEC_EACH (section, loader->sections) {
        uint32_t type = section->header.sh_type;
        if (!loader->dynamic.count && section->address && (type == SHT_RELA || type == SHT_REL))
            apply_table(loader, section->address, section->header.sh_size, type == SHT_RELA);
    }
    if (loader->image->fixed)
        keep_filled_slots(loader);
    mark_symbols(loader);
}
