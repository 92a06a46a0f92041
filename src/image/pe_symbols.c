// Reads the COFF symbol table, which objects have and MinGW leaves in linked files.
#include "image/pe_loader.h"

enum { TYPE_FUNCTION_BITS = 0x20, LARGEST_ARGUMENTS = 0xffff };

bool coff_symbol(PeLoader *l, uint32_t index, CoffSymbol *symbol) {
    const PeFile *pe = l->pe;
    uint64_t size = l->is_big ? 20 : 18;
    if (!pe->symbols_offset || index >= pe->symbol_count)
        return false;
    Reader r =
        builder_file(&l->b, pe->symbols_offset + index * size, (pe->symbol_count - index) * size);
    const char *field = (const char *)reader_bytes(&r, 8);
    symbol->value = reader_unsigned(&r, 4);
    symbol->section = (int32_t)reader_unsigned(&r, size - 16);
    if (!l->is_big && symbol->section > 0xfeff)
        symbol->section = (int16_t)symbol->section;
    symbol->is_function = (reader_unsigned(&r, 2) & 0x30) == TYPE_FUNCTION_BITS;
    symbol->storage = reader_unsigned(&r, 1);
    symbol->extra_count = reader_unsigned(&r, 1);
    symbol->extra = reader_part(&r, symbol->extra_count * size);
    if (r.failed) {
        image_add_problem(l->image, "its symbol table is cut short");
        return false;
    }
    // A name of more than 8 bytes is four zeros and an offset in the string table.
    Reader name = reader_over(field, 8);
    if (reader_unsigned(&name, 4)) {
        symbol->name = field[7] ? arena_printf(&l->image->arena, "%.8s", field) : field;
        return true;
    }
    name = reader_from(l->strings, reader_unsigned(&name, 4));
    symbol->name = reader_name(&name);
    symbol->name = symbol->name ? symbol->name : "";
    return true;
}

// cdecl gives _name, stdcall _name@8, fastcall @name@8 and vectorcall name@@8. Tables of exports
// leave out cdecl's underscore, and MinGW's leave out stdcall's too.
void pe_undecorate(PeLoader *l, ImageSymbol *symbol, const char *name, bool prefixed) {
    symbol->name = name;
    if (l->image->machine != MACHINE_X86 || name[0] == '?')
        return;
    const char *at = strrchr(name, '@');
    uint64_t bytes;
    if (!at || at - name < 2 ||
        !g_ascii_string_to_unsigned(at + 1, 10, 0, LARGEST_ARGUMENTS, &bytes, NULL)) {
        symbol->name += prefixed && name[0] == '_' && name[1];
        return;
    }
    bool in_registers = name[0] == '@' || at[-1] == '@';
    name += name[0] == '@' || (name[0] == '_' && !in_registers && (prefixed || name[1] != 'Z'));
    symbol->name = arena_printf(&l->image->arena, "%.*s", (int)strcspn(name, "@"), name);
    symbol->pops = in_registers ? 0 : bytes;
    symbol->kind = symbol->forward ? symbol->kind : SYMBOL_FUNCTION;
}

// Sections' own symbols, labels, and the constants that Microsoft's compiler names by their value.
bool coff_is_made_up(const char *name) {
    static const char *const prefixes[] = {".", "$", "??_C@", "__real@", "__xmm@", "__ymm@"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    return !*name;
}

// GNU ld marks the edges of its sections and lists with such names as __data_start__.
static bool is_linker_mark(const PeLoader *l, const char *name) {
    return l->image->kind != IMAGE_OBJECT && g_str_has_prefix(name, "__") &&
           (g_str_has_suffix(name, "__") || g_str_has_prefix(name, "__imp_") ||
            g_str_has_prefix(name, "__fu") || g_str_has_prefix(name, "__nm_"));
}

uint64_t coff_define(PeLoader *l, const CoffSymbol *coff) {
    if (coff->section <= 0 || (uint32_t)coff->section > l->section_places.count ||
        !l->section_places.at[coff->section - 1])
        return 0;
    uint64_t address = l->section_places.at[coff->section - 1] + coff->value;
    const ImageSection *section = image_section(l->image, address);
    bool is_thread_data = address - l->thread_template.address < l->thread_template.size;
    if (!section || (section->kind == SECTION_LOADER && !is_thread_data) ||
        (coff->storage != COFF_EXTERNAL && coff->storage != COFF_STATIC) ||
        coff_is_made_up(coff->name) || (!coff->is_function && is_linker_mark(l, coff->name)))
        return address;
    ImageSymbol symbol = {.address = address};
    if (section->kind != SECTION_CODE)
        symbol.kind = SYMBOL_OBJECT;
    else if (coff->is_function)
        symbol.kind = SYMBOL_FUNCTION;
    symbol.exported = l->image->kind == IMAGE_OBJECT && coff->storage == COFF_EXTERNAL;
    pe_undecorate(l, &symbol, coff->name, true);
    builder_add_symbol(&l->b, symbol);
    return address;
}

void pe_read_symbols(PeLoader *l) {
    CoffSymbol symbol;
    for (uint64_t i = 0; i < l->pe->symbol_count && coff_symbol(l, i, &symbol);
         i += 1 + symbol.extra_count)
        coff_define(l, &symbol);
}
