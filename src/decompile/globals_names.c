// C names for imports and pieces, and types for imports. Names that the linker sees come first.
#include "decompile/globals_parts.h"

#include <inttypes.h>

static void add_name(Globals *g, Piece *piece, const char *name) {
    piece->global.symbol.name = name;
    g_hash_table_insert(g->named, (gpointer)name, piece);
}

static Piece *new_import(Globals *g, uint64_t address, const Type *type) {
    Piece *piece = ARENA_NEW(&g->arena, Piece, 1);
    piece->global.symbol = (CSymbol){.kind = C_IMPORT, .type = type, .address = address};
    return piece;
}

Piece *globals_add_external(Globals *g, const char *name, uint64_t address, const Type *type) {
    Piece *piece = g_hash_table_lookup(g->named, name);
    if (!piece) {
        piece = new_import(g, address, type);
        identifiers_reserve(&g->names, name);
        add_name(g, piece, name);
    }
    return piece;
}

static const Type *import_type(Globals *g, const ImageSymbol *symbol) {
    const LibraryEntry *entry = library_find(g->types, symbol->name);
    bool is_function = entry && entry->type->kind == TYPE_FUNCTION;
    if (entry && symbol->kind != (is_function ? SYMBOL_OBJECT : SYMBOL_FUNCTION))
        return entry->type;
    if (globals_known_import(g, symbol))
        return globals_known_import(g, symbol);
    const Anchor *access = globals_anchor(g, symbol->address, USE_LOAD);
    access = access ? access : globals_anchor(g, symbol->address, USE_STORE);
    const Anchor *indexed = globals_anchor(g, symbol->address, USE_INDEXED);
    if (symbol->kind == SYMBOL_FUNCTION || (symbol->kind == SYMBOL_UNKNOWN && !access && !indexed))
        return type_function(g->types, type_int(g->types, g->image->pointer_size, true), NULL, 0,
                             true);
    // Where the size is unknown, only an array of unknown length lets code go past the first value.
    uint32_t next = FIRST_FROM(g->anchors, symbol->address + 1);
    bool has_parts = indexed || globals_anchor(g, symbol->address, USE_ESCAPES) ||
                     (next < g->anchors.count &&
                      image_symbol_over(g->image, g->anchors.at[next].address) == symbol);
    access = indexed ? indexed : access;
    const Type *element = access && access->type ? access->type : type_char(g->types);
    if (access && (symbol->size ? symbol->size == element->size : !has_parts))
        return element;
    return type_array(g->types, element, 0);
}

// glibc's headers turn `sscanf` into __isoc99_sscanf, and we turn it back.
static const char *source_name(const Globals *g, const char *name) {
    if (!g_str_has_prefix(name, "__isoc99_") && !g_str_has_prefix(name, "__isoc23_"))
        return name;
    const char *plain = name + strlen("__isoc99_");
    return image_symbol_named(g->image, plain) || globals_has_name(g, plain) ? name : plain;
}

void globals_name_imports(Globals *g) {
    globals_reserve_typedefs(g);
    for (uint32_t i = 0; i < g->program->functions.count; i++)
        identifiers_reserve(&g->names, g->functions[i].name);
    VEC_EACH (symbol, g->image->symbols) {
        if (!symbol->imported)
            continue;
        Piece *piece = new_import(g, symbol->address, import_type(g, symbol));
        piece->global.origin = symbol;
        piece->global.is_thread_local = symbol->thread_local;
        const char *name = source_name(g, symbol->name);
        add_name(g, piece, identifiers_add(&g->names, name));
        g_hash_table_insert(g->imports, (gpointer)symbol, piece);
    }
}

static void name_piece(Globals *g, Piece *piece) {
    const char *name, *section = piece->section->name;
    if (piece->global.origin)
        name = piece->global.origin->name;
    else if (piece->is_group && piece->global.symbol.type->count > 4)
        name = arena_printf(&g->arena, "g_%s", section + (*section == '.'));
    else
        name = arena_printf(&g->arena, "g_%" PRIx64, piece->start);
    name = piece->is_group ? name : globals_known_name(g, piece->start, name);
    add_name(g, piece, identifiers_add(&g->names, name));
}

void globals_name_pieces(Globals *g) {
    VEC_EACH (region, g->regions)
        if (region->kind == REGION_EXPORTED)
            name_piece(g, region->piece);
    VEC_EACH (piece, g->pieces)
        name_piece(g, *piece);
}

bool globals_has_name(const Globals *globals, const char *name) {
    return g_hash_table_contains(globals->names.taken, name);
}

const Global *globals_named(const Globals *globals, const char *name) {
    return g_hash_table_lookup(globals->named, name);
}
