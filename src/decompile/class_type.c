// From the evidence of a class to a C type.
#include "decompile/class.h"

// A longer chain of pointers to pointers is taken for a linked structure.
enum { DEEPEST_POINTER = 3 };

static bool is_pointer(const Typer *typer, const Class *root) {
    return root->flags & CLASS_POINTER && root->size == type_model(typer->types).pointer_size;
}

const Type *class_type(TypeTable *types, Class *class) {
    const Class *root = class_root(class);
    if (root->type)
        return root->type;
    unsigned size = root->size;
    bool is_float = root->flags & CLASS_FLOAT && (size == 4 || size == 8);
    if (is_float || size == 10)
        return type_float(types, size);
    if (size == 1 && !(root->flags & CLASS_WIDE))
        return type_bool(types);
    const Type *declared = root->declared;
    if (declared && declared->kind == TYPE_INT && declared->size == size &&
        declared->is_signed == (root->sign >= 0))
        return declared;
    if (size == 1 && !root->sign)
        return type_char(types);
    bool is_bit_set = !root->sign && size == 8 && root->flags & CLASS_BITS;
    return type_int(types, size, root->sign >= 0 && !is_bit_set);
}

const Type *class_value_type(TypeTable *types, Class *class) {
    const Class *root = class_root(class), *lane = root->lane ? class_root(root->lane) : NULL;
    const Type *plain = class_type(types, class);
    if (root->type || !(root->flags & CLASS_FLOAT) || root->size % 8)
        return plain;
    plain = type_in_register(types, root->size);
    bool is_packed = (root->flags & (CLASS_PACKED | CLASS_SCALAR)) == CLASS_PACKED;
    if (!is_packed && !(type_is_vector(plain) && root->lane_offsets % 8))
        return plain;
    if (lane && lane->flags & CLASS_FLOAT && lane->size >= 4 && lane->size < root->size)
        return type_vector(types, type_float(types, lane->size), root->size);
    unsigned offsets = root->lane_offsets | root->size / 2, size = offsets & -offsets;
    bool is_signed = lane && lane->size == size && lane->sign ? lane->sign > 0 : size > 1;
    return type_vector(types, type_int(types, size, is_signed), root->size);
}

static bool is_field(const Typer *typer, const Member *member) {
    const Type *like = member->size == 10 ? type_float(typer->types, 10)
                                          : type_int(typer->types, member->size, true);
    return member->offset >= 0 && member->offset % like->align == 0;
}

// The member that stands for all, if the class points to plain elements.
static const Member *element_of(const Typer *typer, const Class *root) {
    const Member *first = root->members.at, *last = first + root->members.count - 1;
    if (first == last && (first->offset <= 0 || (root->stride && root->stride <= 8)))
        return first;
    unsigned kind = class_find(first->value)->flags & CLASS_FLOAT;
    VEC_EACH (member, root->members) {
        const Class *value = class_find(member->value);
        if (member->size != first->size || member->offset % first->size ||
            (is_pointer(typer, value) && value != class_find(first->value)) ||
            (value->flags & CLASS_FLOAT) != kind)
            return NULL;
    }
    bool dense = (uint32_t)(MAX(last->offset, 0) / first->size) < 2 * root->members.count;
    return dense && (root->stride || first->size < sizeof(int)) ? first : NULL;
}

static bool leads_far(const Typer *typer, const Class *root) {
    for (unsigned depth = 0; depth < DEEPEST_POINTER; depth++) {
        const Member *element = root->members.count ? element_of(typer, root) : NULL;
        if (!element || (root->declared && root->declared->kind == TYPE_POINTER))
            return false;
        root = class_find(element->value);
    }
    return true;
}

static bool has_field(const Typer *typer, const Class *root) {
    VEC_EACH (member, root->members)
        if (is_field(typer, member))
            return true;
    return false;
}

static const Type *fixed(Typer *typer, Class *class);

static const Type *target_of(Typer *typer, Class *root) {
    TypeTable *types = typer->types;
    if (root->flags & CLASS_OPEN && has_field(typer, root))
        VEC_PUSH(typer->arena, typer->undefined, root);
    if (root->declared && root->declared->kind == TYPE_POINTER)
        return root->declared->target;
    if (root->flags & CLASS_CODE) {
        // What it returns may be itself.
        root->type = type_pointer(types, type_void(types));
        const Type *result = root->result ? fixed(typer, root->result) : type_void(types);
        return type_function(types, result, NULL, 0, true);
    }
    if (!root->members.count)
        return root->flags & CLASS_MOVED ? type_char(types) : type_void(types);
    const Member *element = element_of(typer, root);
    if (element && !leads_far(typer, root))
        return fixed(typer, element->value);
    if (!has_field(typer, root))
        return type_char(types);
    VEC_PUSH(typer->arena, typer->undefined, root);
    return type_guessed_struct(types, arena_printf(typer->arena, "s%u", ++typer->struct_count));
}

static const Type *fixed(Typer *typer, Class *class) {
    Class *root = class_find(class);
    if (!root->type && is_pointer(typer, root) && !(root->flags & CLASS_FRAME))
        root->type = type_pointer(typer->types, target_of(typer, root));
    return class_type(typer->types, root);
}

static void define(Typer *typer, const Class *root) {
    TypeField *fields = ARENA_NEW(typer->arena, TypeField, root->members.count);
    unsigned count = 0;
    uint64_t end = 0, align = 1;
    VEC_EACH (member, root->members) {
        if (!is_field(typer, member) || (uint64_t)member->offset < end)
            continue;
        const Type *type = fixed(typer, member->value);
        if (member->starts_text && member + 1 < member_end && member[1].offset > member->offset + 1)
            type = type_array(typer->types, type, member[1].offset - member->offset);
        const char *name = arena_printf(typer->arena, "field_%x", (unsigned)member->offset);
        fields[count++] = (TypeField){name, type, member->offset};
        end = member->offset + type->size;
        align = MAX(align, type->align);
    }
    uint64_t size = (MAX(end, root->stride) + align - 1) / align * align;
    type_define(typer->types, root->type->target, fields, count, size);
}

void class_fix_type(Typer *typer, Class *class) {
    const Class *root = class_find(class);
    if (root->type || !(root->flags & CLASS_POINTER))
        return;
    fixed(typer, class);
    while (typer->undefined.count)
        define(typer, typer->undefined.at[--typer->undefined.count]);
}
