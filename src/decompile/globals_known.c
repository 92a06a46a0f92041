// Declared names and types for data. They never move the edge of a piece inward: a type is used
// only for bytes that it can spell, within a piece that was found without it.
#include "decompile/globals_parts.h"

#include "program/known/known.h"

static const KnownObject *object_at(const Globals *g, uint64_t address) {
    return g->program->known ? SORTED_FIND(g->program->known->objects, address) : NULL;
}

const char *globals_known_name(const Globals *g, uint64_t address, const char *otherwise) {
    const KnownObject *object = object_at(g, address);
    const ImageSymbol *symbol = image_symbol_at(g->image, address);
    // Other files know an exported object by its symbol.
    bool is_named =
        object && object->name && (object->name_source.path || !symbol || !symbol->exported);
    return is_named ? object->name : otherwise;
}

void globals_print_comments(GString *out, const Globals *globals, const Global *object) {
    const Piece *piece = (const Piece *)object;
    const Known *known = globals->program->known;
    for (uint32_t i = known ? FIRST_FROM(known->objects, piece->start) : 0;
         known && i < known->objects.count && known->objects.at[i].address < piece->end; i++)
        if (known->objects.at[i].comment)
            g_string_append(out, known->objects.at[i].comment);
}

static bool is_blank(const Globals *g, const Piece *piece, uint64_t start, uint64_t end) {
    for (uint64_t at = start; at < MIN(end, piece->start + piece->byte_count); at++)
        if (piece->bytes[at - piece->start])
            return false;
    return start >= end || !image_pointer(g->image, start, end - start);
}

static bool can_spell(const Globals *g, const Piece *piece, const Type *type, uint64_t address);

const TypeField *globals_union_member(const Globals *g, const Piece *piece, const Type *type,
                                      uint64_t address) {
    // A pointer that holds a number is the last choice.
    for (unsigned any = image_pointer(g->image, address, type->size) != NULL; any < 2; any++)
        for (const TypeField *field = type->fields; field < type->fields + type->count; field++)
            if ((any || field->type->kind != TYPE_POINTER) && !field->type->is_union &&
                is_blank(g, piece, address + field->type->size, address + type->size) &&
                can_spell(g, piece, field->type, address))
                return field;
    return NULL;
}

// Whether an initialiser of this type can give the bytes at `address`.
static bool can_spell(const Globals *g, const Piece *piece, const Type *type, uint64_t address) {
    uint64_t end = address + type->size;
    if (is_blank(g, piece, address, end))
        return true;
    if (type->is_union)
        return globals_union_member(g, piece, type, address);
    if (type->kind == TYPE_ARRAY) {
        for (; address < end; address += type->target->size)
            if (!can_spell(g, piece, type->target, address))
                return false;
        return true;
    }
    if (type->kind == TYPE_STRUCT) {
        uint64_t at = address;
        for (const TypeField *field = type->fields; field < type->fields + type->count; field++) {
            if (!is_blank(g, piece, at, address + field->offset) ||
                !can_spell(g, piece, field->type, address + field->offset))
                return false;
            at = address + field->offset + field->type->size;
        }
        return is_blank(g, piece, at, end);
    }
    const ImagePointer *pointer = image_pointer(g->image, address, type->size);
    if (pointer)
        return type->kind == TYPE_POINTER && pointer->address == address &&
               pointer->size == type->size;
    return type->kind == TYPE_FLOAT ? globals_is_writable_float(piece, address, type->size)
                                    : type->size <= 8;
}

const Type *globals_known_type(const Globals *g, const Piece *piece, uint64_t start, uint64_t end,
                               bool is_symbol) {
    const KnownObject *object = object_at(g, start);
    const Type *type = object && object->type ? type_unqualified(g->types, object->type) : NULL;
    if (!type)
        return NULL;
    if (is_symbol && type->kind == TYPE_ARRAY && !type->count)
        type = type_array(g->types, type->target, (end - start) / type->target->size);
    const char *fault = !type->size                             ? "has no size"
                        : type->size > end - start              ? "runs into other data"
                        : is_symbol && type->size < end - start ? "is smaller than the symbol"
                        : start % type->align ? "needs an alignment that the address lacks"
                        : !can_spell(g, piece, type, start)
                            ? "can't hold the values and pointers that are there"
                            : NULL;
    if (fault)
        known_refuse(g->program->known, object->source,
                     "this type would change behaviour, as it %s; only the name is applied", fault);
    return fault ? NULL : type;
}

uint64_t globals_next_known(const Globals *g, uint64_t start, uint64_t end) {
    const Known *known = g->program->known;
    for (uint32_t i = known ? FIRST_FROM(known->objects, start) : 0;
         known && i < known->objects.count && known->objects.at[i].address < end; i++) {
        const KnownObject *object = &known->objects.at[i];
        const ImagePointer *pointer = image_pointer(g->image, object->address, 1);
        if (object->name && (!pointer || pointer->address == object->address))
            return object->address;
    }
    return end;
}

void globals_report_literals(const Globals *g) {
    Known *known = g->program->known;
    if (!known)
        return;
    VEC_EACH (object, known->objects) {
        const Anchor *anchor = globals_anchor(g, object->address, USE_ESCAPES);
        if (anchor && anchor->is_literal)
            known_refuse(
                known, object->name_source,
                "not applied: that is a string literal, which is printed where it is used");
    }
}

void globals_reserve_typedefs(Globals *g) {
    GHashTableIter each;
    void *name;
    if (!g->program->known)
        return;
    g_hash_table_iter_init(&each, g->program->known->alias_names);
    while (g_hash_table_iter_next(&each, &name, NULL))
        identifiers_reserve(&g->names, name);
}

const Type *globals_known_import(const Globals *g, const ImageSymbol *symbol) {
    const KnownDeclaration *declaration = known_import(g->program, symbol);
    return declaration ? declaration->type : NULL;
}
