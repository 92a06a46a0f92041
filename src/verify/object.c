// Reads ELF, and for AArch64, where clang has no ELF with the same ABI, COFF and Mach-O. Only what
// clang writes for C is understood.
#include "verify/object.h"

#include "base/sorted.h"

#include <gelf.h>

const char *const object_debug_names[DEBUG_COUNT] = {"debug_info", "debug_abbrev", "debug_str"};

static void note_debug(Object *object, const char *name, const uint8_t *bytes, size_t size) {
    for (int i = 0; name && i < DEBUG_COUNT; i++)
        if (strcmp(name + strspn(name, "._"), object_debug_names[i]) == 0)
            object->debug[i] = reader_over(bytes, size);
}

// stdcall and fastcall make `_name@8` and `@name@8`.
static const char *undecorated(Arena *arena, const char *name) {
    const char *mark = strrchr(name, '@');
    bool is_decorated = mark && mark > name && strchr("_@", *name) &&
                        g_ascii_string_to_unsigned(mark + 1, 10, 0, UINT16_MAX, NULL, NULL);
    return is_decorated ? arena_printf(arena, "%.*s", (int)(mark - name - 1), name + 1)
                        : arena_printf(arena, "%s", name);
}

static void read_elf_symbols(Object *object, Elf *elf, Elf_Scn *table, size_t names) {
    int extension = elf_scnshndx(table);
    Elf_Data *indices = extension > 0 ? elf_getdata(elf_getscn(elf, extension), NULL) : NULL;
    GElf_Sym entry;
    uint32_t index = 0;
    for (int i = 0; gelf_getsymshndx(elf_getdata(table, NULL), indices, i, &entry, &index); i++) {
        const char *name = elf_strptr(elf, names, entry.st_name);
        unsigned type = GELF_ST_TYPE(entry.st_info);
        index = entry.st_shndx == SHN_XINDEX     ? index
                : entry.st_shndx < SHN_LORESERVE ? entry.st_shndx
                                                 : 0;
        VEC_PUSH(object->arena, object->symbols,
                 (ObjectSymbol){undecorated(object->arena, name ? name : ""), index, entry.st_value,
                                (type == STT_FUNC || type == STT_OBJECT) && name && *name != '.',
                                GELF_ST_BIND(entry.st_info) != STB_LOCAL});
    }
}

static void read_elf_relocations(Object *object, Elf_Scn *table, const GElf_Shdr *header) {
    Elf_Data *data = elf_getdata(table, NULL);
    bool is_plain = header->sh_type == SHT_REL;
    GElf_Rela entry = {0};
    for (int i = 0;
         is_plain ? !!gelf_getrel(data, i, (GElf_Rel *)&entry) : !!gelf_getrela(data, i, &entry);
         i++)
        VEC_PUSH(object->arena, object->relocations,
                 (ObjectRelocation){header->sh_info, GELF_R_SYM(entry.r_info),
                                    GELF_R_TYPE(entry.r_info), entry.r_offset, entry.r_addend,
                                    is_plain});
}

// Debug data needs only its offsets into other sections, which have 4 bytes.
static void relocate_debug(Object *object, uint8_t *file) {
    const Reader *info = &object->debug[DEBUG_INFO];
    VEC_EACH (relocation, object->relocations)
        if (relocation->section < object->sections.count && info->at &&
            object->sections.at[relocation->section].contents == info->at &&
            !relocation->adds_field && relocation->offset + 4 <= reader_left(info))
            memcpy(file + (info->at - file) + relocation->offset, &relocation->addend, 4);
}

static void read_elf(Object *object, uint8_t *file, size_t size) {
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file, size);
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(elf, each)) && gelf_getshdr(each, &header);) {
        const Elf_Data *data = elf_rawdata(each, NULL);
        bool is_text = header.sh_flags & SHF_STRINGS;
        ObjectSection section = {
            .contents = data ? data->d_buf : NULL,
            .size =
                header.sh_flags & SHF_ALLOC && header.sh_type != SHT_ARM_EXIDX ? header.sh_size : 0,
            .is_code = header.sh_flags & SHF_EXECINSTR,
            .is_writable = header.sh_flags & SHF_WRITE,
            .character = is_text ? MIN(header.sh_entsize, 4) : 0,
            .element = !is_text && header.sh_flags & SHF_MERGE ? header.sh_entsize : 0};
        VEC_PUSH(object->arena, object->sections, section);
        note_debug(object, elf_strptr(elf, names, header.sh_name), section.contents,
                   header.sh_size);
        if (header.sh_type == SHT_SYMTAB)
            read_elf_symbols(object, elf, each, header.sh_link);
        else if (header.sh_type == SHT_REL || header.sh_type == SHT_RELA)
            read_elf_relocations(object, each, &header);
    }
    elf_end(elf);
    relocate_debug(object, file);
}

static Reader reader_at(Reader file, uint64_t offset) {
    reader_bytes(&file, offset);
    return file;
}

static uint64_t number_at(Reader record, unsigned offset, unsigned size) {
    reader_bytes(&record, offset);
    return reader_unsigned(&record, size);
}

static const uint8_t *bytes_at(Reader file, uint64_t offset, uint64_t size) {
    reader_bytes(&file, offset);
    return reader_bytes(&file, size);
}

static const char *text_at(Object *object, Reader from, size_t limit) {
    return arena_printf(object->arena, "%.*s", (int)MIN(reader_left(&from), limit), from.at);
}

static void read_coff_section(Object *object, Reader file, Reader header, Reader strings) {
    enum { CODE = 0x20, ZEROS = 0x80, UNLOADED = 0x02000800, RELOCATION_SIZE = 10 };
    const char *name = text_at(object, header, 8);
    if (*name == '/')
        name = text_at(object, reader_at(strings, g_ascii_strtoull(name + 1, NULL, 10)), INT_MAX);
    uint64_t size = number_at(header, 16, 4), flags = number_at(header, 36, 4);
    const uint8_t *contents = flags & ZEROS ? NULL : bytes_at(file, number_at(header, 20, 4), size);
    bool is_unwind = g_str_has_prefix(name, ".pdata") || g_str_has_prefix(name, ".xdata");
    bool is_text = g_str_has_prefix(name, ".rdata$.str") && contents &&
                   strnlen((const char *)contents, size) + 1 == size;
    note_debug(object, name, contents, size);
    VEC_PUSH(object->arena, object->sections,
             (ObjectSection){contents, flags & UNLOADED || is_unwind ? 0 : size, flags & CODE,
                             flags >> 31, is_text, 0});
    Reader entry = reader_at(file, number_at(header, 24, 4));
    uint64_t count = number_at(header, 32, 2);
    if (count == UINT16_MAX) { // the first entry has the true count
        count = number_at(entry, 0, 4) - 1;
        entry = reader_at(entry, RELOCATION_SIZE);
    }
    for (; count && !entry.failed; count--, entry = reader_at(entry, RELOCATION_SIZE))
        VEC_PUSH(object->arena, object->relocations,
                 (ObjectRelocation){object->sections.count - 1, number_at(entry, 4, 4),
                                    number_at(entry, 8, 2), number_at(entry, 0, 4), 0, true});
}

static void read_coff(Object *object, Reader file) {
    enum { HEADER_SIZE = 20, SECTION_SIZE = 40, SYMBOL_SIZE = 18, EXTERNAL = 2, WEAK = 105 };
    uint64_t count = number_at(file, 12, 4);
    Reader symbols = reader_at(file, number_at(file, 8, 4));
    Reader strings = reader_at(symbols, count * SYMBOL_SIZE);
    for (uint64_t i = 0; i < number_at(file, 2, 2); i++)
        read_coff_section(object, file, reader_at(file, HEADER_SIZE + i * SECTION_SIZE), strings);
    while (object->symbols.count < count && !strings.failed) {
        Reader entry = reader_at(symbols, (uint64_t)object->symbols.count * SYMBOL_SIZE);
        const char *name =
            number_at(entry, 0, 4)
                ? text_at(object, entry, 8)
                : text_at(object, reader_at(strings, number_at(entry, 4, 4)), INT_MAX);
        unsigned class = number_at(entry, 16, 1);
        VEC_PUSH(object->arena, object->symbols,
                 (ObjectSymbol){name, number_at(entry, 12, 2), number_at(entry, 8, 4), *name != '.',
                                class == EXTERNAL || class == WEAK});
        for (uint64_t extra = number_at(entry, 17, 1); extra; extra--)
            VEC_PUSH(object->arena, object->symbols, (ObjectSymbol){.name = ""});
    }
}

// A Mach-O section holds many objects, each of which runs from its symbol to the next.
static void read_macho_section(Object *object, Reader file, Reader header, Addresses starts) {
    enum { ZEROS = 1, STRINGS = 2, ADDEND = 10, DEBUG = 0x02000000 };
    uint64_t address = number_at(header, 32, 8), size = number_at(header, 40, 8),
             flags = number_at(header, 64, 4);
    const char *name = text_at(object, header, 16);
    const uint8_t *contents =
        (flags & 0xff) == ZEROS ? NULL : bytes_at(file, number_at(header, 48, 4), size);
    note_debug(object, name, contents, size);
    bool is_loaded = !(flags & DEBUG) && strcmp(name, "__eh_frame") != 0;
    bool is_writable = strcmp(text_at(object, reader_at(header, 16), 16), "__TEXT") != 0;
    uint32_t first = object->sections.count;
    for (uint32_t i = 0; i < starts.count; i++) {
        uint64_t end = i + 1 < starts.count ? starts.at[i + 1] : address + size;
        VEC_PUSH(object->arena, object->sections,
                 (ObjectSection){contents ? contents + (starts.at[i] - address) : NULL,
                                 is_loaded ? end - starts.at[i] : 0, flags >> 31, is_writable,
                                 (flags & 0xff) == STRINGS, 0});
    }
    Reader entries = reader_at(file, number_at(header, 56, 4));
    int64_t addend = 0;
    for (uint64_t left = is_loaded ? number_at(header, 60, 4) : 0; left && !entries.failed;
         left--) {
        uint64_t at = address + reader_unsigned(&entries, 4), bits = reader_unsigned(&entries, 4);
        uint32_t rank = SORTED_RANK(starts, at);
        if (bits >> 28 != ADDEND && rank)
            VEC_PUSH(object->arena, object->relocations,
                     (ObjectRelocation){first + rank - 1,
                                        bits >> 27 & 1 ? bits & 0xffffff : UINT32_MAX, bits >> 28,
                                        at - starts.at[rank - 1], addend, true});
        addend = bits >> 28 == ADDEND ? bits_signed(bits, 3) : 0;
    }
}

static void read_macho_symbols(Object *object, Reader file, Reader command) {
    enum { SYMBOL_SIZE = 16 };
    Reader strings = reader_at(file, number_at(command, 16, 4)),
           entry = reader_at(file, number_at(command, 8, 4));
    for (uint64_t left = number_at(command, 12, 4); left && !entry.failed;
         left--, entry = reader_at(entry, SYMBOL_SIZE)) {
        const char *name = text_at(object, reader_at(strings, number_at(entry, 0, 4)), INT_MAX);
        VEC_PUSH(object->arena, object->symbols,
                 (ObjectSymbol){name + (*name == '_'), number_at(entry, 5, 1),
                                number_at(entry, 8, 8), *name == '_', number_at(entry, 4, 1) & 1});
    }
}

static void read_macho(Object *object, Reader file) {
    enum { HEADER_SIZE = 32, SYMBOLS = 2, SEGMENT = 0x19, SEGMENT_SIZE = 72, SECTION_SIZE = 80 };
    Reader segment = {0}, command = reader_at(file, HEADER_SIZE);
    for (uint64_t left = number_at(file, 16, 4); left && !command.failed; left--) {
        if (number_at(command, 0, 4) == SEGMENT)
            segment = command;
        else if (number_at(command, 0, 4) == SYMBOLS)
            read_macho_symbols(object, file, command);
        command = reader_at(command, number_at(command, 4, 4));
    }
    const ObjectSymbol *before =
        arena_copy(object->arena, object->symbols.at, object->symbols.count * sizeof *before);
    for (uint64_t number = 1; number <= number_at(segment, 64, 4); number++) {
        Addresses starts = {0};
        for (uint32_t i = 0; i < object->symbols.count; i++)
            if (before[i].section == number)
                VEC_PUSH(object->arena, starts, before[i].value);
        SORTED_UNIQUE(starts);
        for (uint32_t i = 0; i < object->symbols.count; i++) {
            if (before[i].section != number)
                continue;
            object->symbols.at[i].section =
                object->sections.count + SORTED_RANK(starts, before[i].value) - 1;
            object->symbols.at[i].value = 0;
        }
        read_macho_section(object, file,
                           reader_at(segment, SEGMENT_SIZE + (number - 1) * SECTION_SIZE), starts);
    }
}

Object object_read(const Target *target, uint8_t *file, size_t size, Arena *arena) {
    Object object = {.arena = arena};
    VEC_PUSH(arena, object.sections, (ObjectSection){0});
    if (target->format == IMAGE_ELF)
        read_elf(&object, file, size);
    else if (target->format == IMAGE_PE)
        read_coff(&object, reader_over(file, size));
    else
        read_macho(&object, reader_over(file, size));
    return object;
}
