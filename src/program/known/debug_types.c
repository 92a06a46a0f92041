// Describes DWARF's types as shapes.
#include "program/known/debug_types.h"

_Static_assert(sizeof(Dwarf_Die) == sizeof(ShapeHandle), "a DIE starts with its address");

bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *result) {
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr(die, attribute, &found), result);
}

ShapeHandle die_type(Dwarf_Die *die) {
    Dwarf_Attribute found;
    Dwarf_Die type;
    ShapeHandle handle = {0};
    if (dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &found), &type))
        memcpy(&handle, &type, sizeof handle);
    return handle;
}

static uint64_t number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise) {
    Dwarf_Attribute found;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, attribute, &found), &value) == 0 ? value : otherwise;
}

static void describe_base(Dwarf_Die *die, Shape *shape) {
    uint64_t encoding = number(die, DW_AT_encoding, 0);
    shape->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    if (encoding == DW_ATE_boolean)
        shape->kind = SHAPE_BOOL;
    else if (encoding == DW_ATE_float &&
             (shape->size <= 8 || !g_strcmp0(shape->name, "long double")))
        shape->kind = SHAPE_FLOAT;
    else if (shape->is_signed || encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ||
             encoding == DW_ATE_UTF)
        shape->kind = SHAPE_INT;
}

static void describe_enum(ShapeReader *reader, Dwarf_Die *die, Shape *shape) {
    Dwarf_Die base;
    bool has_base = die_follow(die, DW_AT_type, &base) && dwarf_peel_type(&base, &base) == 0;
    shape->is_signed =
        number(has_base ? &base : die, DW_AT_encoding, DW_ATE_signed) == DW_ATE_signed;
    DIE_EACH (child, die)
        if (dwarf_tag(&child) == DW_TAG_enumerator)
            VEC_PUSH(&reader->arena, shape->parts,
                     (ShapePart){.name = dwarf_diename(&child),
                                 .position = number(&child, DW_AT_const_value, INT64_MAX)});
}

// In bits. Before DWARF 4 an offset is an expression, and a bit-field counts from its unit's top.
static uint64_t member_position(Dwarf_Die *die, uint64_t bits) {
    Dwarf_Attribute found;
    Dwarf_Op *ops;
    size_t count;
    uint64_t position = 0;
    if (dwarf_getlocation(dwarf_attr(die, DW_AT_data_member_location, &found), &ops, &count) == 0)
        position = count == 1 ? ops->number * 8 : UINT64_MAX;
    if (dwarf_hasattr(die, DW_AT_bit_offset))
        position += number(die, DW_AT_byte_size, 0) * 8 - number(die, DW_AT_bit_offset, 0) - bits;
    return number(die, DW_AT_data_bit_offset, position);
}

static void describe_members(ShapeReader *reader, Dwarf_Die *die, Shape *shape) {
    shape->is_opaque = dwarf_hasattr(die, DW_AT_declaration);
    DIE_EACH (child, die) {
        int tag = dwarf_tag(&child);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&child, DW_AT_declaration))
            continue;
        uint32_t bits = MIN(number(&child, DW_AT_bit_size, 0), UINT16_MAX);
        ShapePart part = {dwarf_diename(&child), die_type(&child), member_position(&child, bits),
                          bits};
        if (part.position < (uint64_t)1 << 48)
            VEC_PUSH(&reader->arena, shape->parts, part);
    }
}

// A length that is not a constant is none.
static void describe_dimensions(ShapeReader *reader, Dwarf_Die *die, Shape *shape) {
    DIE_EACH (child, die) {
        uint64_t length = number(&child, DW_AT_count, number(&child, DW_AT_upper_bound, -1) + 1);
        if (dwarf_tag(&child) == DW_TAG_subrange_type)
            VEC_PUSH(&reader->arena, shape->parts, (ShapePart){.position = length});
    }
    if (!shape->parts.count)
        shape->kind = SHAPE_UNKNOWN;
    else if (dwarf_hasattr(die, DW_AT_GNU_vector))
        shape->kind = SHAPE_VECTOR;
}

Shape die_function_shape(ShapeReader *reader, Dwarf_Die *die) {
    Shape shape = {.kind = SHAPE_FUNCTION, .target = die_type(die)};
    DIE_EACH (child, die) {
        shape.is_variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters;
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            VEC_PUSH(&reader->arena, shape.parts,
                     (ShapePart){.name = dwarf_diename(&child), .type = die_type(&child)});
    }
    return shape;
}

static ShapeKind kind_of(int tag) {
    switch (tag) {
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type: return SHAPE_SAME;
    case DW_TAG_const_type: return SHAPE_CONST;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return SHAPE_POINTER;
    case DW_TAG_array_type: return SHAPE_ARRAY;
    case DW_TAG_typedef: return SHAPE_TYPEDEF;
    case DW_TAG_enumeration_type: return SHAPE_ENUM;
    case DW_TAG_class_type:
    case DW_TAG_structure_type: return SHAPE_STRUCT;
    case DW_TAG_union_type: return SHAPE_UNION;
    default: return SHAPE_UNKNOWN;
    }
}

Shape die_describe(ShapeReader *reader, ShapeHandle handle) {
    Dwarf_Die die, whole;
    memcpy(&die, &handle, sizeof die);
    if (die_follow(&die, DW_AT_signature, &whole))
        die = whole;
    int tag = dwarf_tag(&die);
    if (tag == DW_TAG_subroutine_type)
        return die_function_shape(reader, &die);
    Shape shape = {.kind = kind_of(tag),
                   .name = dwarf_diename(&die),
                   .size = number(&die, DW_AT_byte_size, 0),
                   .target = die_type(&die)};
    if (tag == DW_TAG_base_type)
        describe_base(&die, &shape);
    else if (shape.kind == SHAPE_ENUM)
        describe_enum(reader, &die, &shape);
    else if (shape.kind == SHAPE_ARRAY)
        describe_dimensions(reader, &die, &shape);
    else if (shape.kind == SHAPE_STRUCT || shape.kind == SHAPE_UNION)
        describe_members(reader, &die, &shape);
    return shape;
}
