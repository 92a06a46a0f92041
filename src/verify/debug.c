// Reads the C's prototypes, and the places of its local variables, from clang's debug data.
#include "verify/builder.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

enum { MAX_DEPTH = 64 };

typedef struct {
    Builder *b;
    GHashTable *definitions; // by name
    GHashTable *structs;     // by the offset of their description
    unsigned depth;
} Reader;

#define EACH_CHILD(child, parent)                                                                  \
    for (int more_ = dwarf_child(parent, &(child)); more_ == 0;                                    \
         more_ = dwarf_siblingof(&(child), &(child)))

static uint64_t number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return value;
}

// False for void.
static bool find_type(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

// The type that `die` has, or NULL if it is of a kind that cannot be passed.
static const Type *type_of(Reader *r, Dwarf_Die *die);

static const Type *read_base(Reader *r, Dwarf_Die *die) {
    TypeTable *types = r->b->types;
    unsigned size = number_of(die, DW_AT_byte_size);
    switch (number_of(die, DW_AT_encoding)) {
    case DW_ATE_boolean: return type_bool(types);
    case DW_ATE_float: return size >= 4 ? type_float(types, size) : NULL;
    case DW_ATE_complex_float:
        return size <= 16 ? type_array(types, type_float(types, size / 2), 2) : NULL;
    case DW_ATE_signed:
    case DW_ATE_signed_char: return size <= 16 ? type_int(types, size, true) : NULL;
    default: return size && size <= 16 ? type_int(types, size, false) : NULL;
    }
}

static const Type *read_array(Reader *r, Dwarf_Die *die) {
    const Type *element = type_of(r, die);
    Dwarf_Word size = 0;
    if (!element || !element->size || dwarf_hasattr(die, DW_AT_GNU_vector))
        return NULL;
    dwarf_aggregate_size(die, &size);
    return type_array(r->b->types, element, size / element->size);
}

// Of members that overlap, as in a union, the first stands for all; bit-fields count as bytes.
static const Type *read_struct(Reader *r, Dwarf_Die *die) {
    Builder *b = r->b;
    void *key = GSIZE_TO_POINTER(dwarf_dieoffset(die));
    const Type *type = g_hash_table_lookup(r->structs, key);
    if (type)
        return type;
    type = type_struct(b->types, arena_printf(&b->arena, "s%zu", GPOINTER_TO_SIZE(key)));
    g_hash_table_insert(r->structs, key, (void *)type);
    VEC(TypeField) fields = {0};
    uint64_t end = 0;
    Dwarf_Die member;
    EACH_CHILD (member, die) {
        const Type *part = dwarf_tag(&member) == DW_TAG_member ? type_of(r, &member) : NULL;
        uint64_t offset = number_of(&member, DW_AT_data_member_location);
        uint64_t bits = number_of(&member, DW_AT_bit_size), size = part ? part->size : 0;
        if (part && dwarf_hasattr(&member, DW_AT_bit_offset))
            bits = 8 * size - number_of(&member, DW_AT_bit_offset);
        if (part && bits) {
            bits += number_of(&member, DW_AT_data_bit_offset);
            size = (bits + 7) / 8;
        }
        if (size && !bits && offset >= end)
            VEC_PUSH(&b->arena, fields, (TypeField){"m", part, offset});
        else if (size && offset + size > end)
            VEC_PUSH(&b->arena, fields,
                     (TypeField){"m",
                                 type_array(b->types, type_int(b->types, 1, false),
                                            offset + size - MAX(offset, end)),
                                 MAX(offset, end)});
        end = MAX(end, offset + size);
    }
    if (fields.count)
        type_define(b->types, type, fields.at, fields.count, number_of(die, DW_AT_byte_size));
    return type;
}

static const Type *read_type(Reader *r, Dwarf_Die *die) {
    TypeTable *types = r->b->types;
    switch (dwarf_tag(die)) {
    case DW_TAG_base_type: return read_base(r, die);
    case DW_TAG_array_type: return read_array(r, die);
    case DW_TAG_structure_type:
    case DW_TAG_union_type: return read_struct(r, die);
    case DW_TAG_pointer_type: {
        const Type *target = type_of(r, die);
        return type_pointer(types, target ? target : type_void(types));
    }
    case DW_TAG_subroutine_type: return type_void(types);
    default: return type_of(r, die); // a typedef, a qualifier or an enumeration
    }
}

static const Type *type_of(Reader *r, Dwarf_Die *die) {
    Dwarf_Die type;
    if (!find_type(die, &type))
        return type_void(r->b->types);
    const Type *result = ++r->depth < MAX_DEPTH ? read_type(r, &type) : NULL;
    r->depth--;
    return result;
}

static const Type *read_prototype(Reader *r, Dwarf_Die *function) {
    const Type *result = type_of(r, function);
    VEC(TypeField) parameters = {0};
    bool is_variadic = false;
    Dwarf_Die child;
    EACH_CHILD (child, function) {
        is_variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters;
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        const Type *type = type_of(r, &child);
        if (!type)
            return NULL;
        VEC_PUSH(&r->b->arena, parameters, (TypeField){dwarf_diename(&child), type, 0});
    }
    return result ? type_function(r->b->types, result, parameters.at, parameters.count, is_variadic)
                  : NULL;
}

// The one operation of a location, or NULL.
static const Dwarf_Op *only_operation(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    bool found =
        dwarf_attr(die, name, &attribute) && !dwarf_getlocation(&attribute, &operations, &count);
    return found && count == 1 ? operations : NULL;
}

static bool is_aggregate(Dwarf_Die type) {
    int tag = dwarf_peel_type(&type, &type) ? 0 : dwarf_tag(&type);
    return tag == DW_TAG_array_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static void read_slots(Reader *r, Dwarf_Die *scope, unsigned frame_register) {
    Builder *b = r->b;
    Dwarf_Die child, type;
    EACH_CHILD (child, scope) {
        if (dwarf_tag(&child) == DW_TAG_lexical_block)
            read_slots(r, &child, frame_register);
        const Dwarf_Op *place = only_operation(&child, DW_AT_location);
        Dwarf_Word size;
        if (!place || !find_type(&child, &type) || dwarf_aggregate_size(&type, &size))
            continue;
        unsigned base =
            place->atom == DW_OP_fbreg ? frame_register : place->atom - (unsigned)DW_OP_breg0;
        if (base == b->target->frame_pointer || base == b->target->stack_pointer)
            VEC_PUSH(&b->arena, b->plan.slots,
                     (Slot){(int32_t)place->number, size, is_aggregate(type),
                            base == b->target->stack_pointer});
    }
}

static void read_function(Reader *r, Dwarf_Die *function) {
    Builder *b = r->b;
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(function, DW_AT_linkage_name, &attribute));
    Definition *definition = name ? g_hash_table_lookup(r->definitions, name) : NULL;
    if (!definition && (name = dwarf_diename(function)))
        definition = g_hash_table_lookup(r->definitions, name);
    const Dwarf_Op *frame = only_operation(function, DW_AT_frame_base);
    if (!definition || !frame)
        return;
    Routine *routine = &b->plan.routines.at[definition->routine];
    routine->slots.first = b->plan.slots.count;
    read_slots(r, function, frame->atom - DW_OP_reg0);
    routine->slots.count = b->plan.slots.count - routine->slots.first;
    if (!definition->original)
        return;
    const VerifyPrototype *given = b->unit->prototypes;
    VerifyPrototype prototype = given ? given[definition->original - b->program->functions.at]
                                      : (VerifyPrototype){read_prototype(r, function), 0};
    if (prototype.type)
        routine->signature = signature_of(b, prototype);
    definition->has_signature = routine->signature.known;
}

static int find_no_more(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word crc, char **found) {
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)crc,
        (void)found;
    return -1;
}

void debug_read(Builder *b, int object) {
    // The standard search for debug data may ask a server.
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_more,
                                             .section_address = dwfl_offline_section_address};
    g_autoptr(GHashTable) definitions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) structs = g_hash_table_new(NULL, NULL);
    Reader r = {b, definitions, structs, 0};
    VEC_EACH (definition, b->definitions)
        g_hash_table_insert(definitions, (void *)definition->name, definition);
    Dwfl *session = dwfl_begin(&callbacks);
    dwfl_report_offline(session, "candidate", "candidate", dup(object));
    dwfl_report_end(session, NULL, NULL);
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL, child; (unit = dwfl_nextcu(session, unit, &bias));)
        EACH_CHILD (child, unit)
            if (dwarf_tag(&child) == DW_TAG_subprogram)
                read_function(&r, &child);
    dwfl_end(session);
}
