// C's rules for converting between types.
#include "types/table.h"

const Type *type_promote(TypeTable *table, const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return type_pointer(table, type->target);
    if (type->kind == TYPE_FUNCTION)
        return type_pointer(table, type);
    if (type_is_integer(type) && type->size < 4)
        return type_int(table, 4, true);
    return type->is_const ? type_unqualified(table, type) : type;
}

const Type *type_common(TypeTable *table, const Type *a, const Type *b) {
    a = type_promote(table, a)->plain;
    b = type_promote(table, b)->plain;
    if ((a->kind == TYPE_FLOAT) != (b->kind == TYPE_FLOAT))
        return a->kind == TYPE_FLOAT ? a : b;
    if (a->size != b->size)
        return a->size > b->size ? a : b;
    return a->is_signed ? b : a;
}

static bool identical(const Type *a, const Type *b) {
    return a->is_const == b->is_const && type_compatible(a, b);
}

static bool has_prototype(const Type *function) {
    return function->count || !function->is_variadic;
}

// Whether a call with no prototype in sight can reach this function.
static bool takes_promoted_arguments(const Type *function) {
    for (uint64_t i = 0; i < function->count; i++) {
        const Type *type = function->fields[i].type;
        if (type_is_integer(type) ? type->size < 4 : type->kind == TYPE_FLOAT && type->size == 4)
            return false;
    }
    return !function->is_variadic || !function->count;
}

static bool compatible_functions(const Type *a, const Type *b) {
    if (!identical(a->target, b->target) || memcmp(&a->call, &b->call, sizeof a->call) != 0)
        return false;
    if (!has_prototype(a) || !has_prototype(b))
        return takes_promoted_arguments(a) && takes_promoted_arguments(b);
    if (a->count != b->count || a->is_variadic != b->is_variadic)
        return false;
    for (uint64_t i = 0; i < a->count; i++)
        if (!type_compatible(a->fields[i].type, b->fields[i].type))
            return false;
    return true;
}

bool type_compatible(const Type *a, const Type *b) {
    if (a == b)
        return true;
    if (a->kind != b->kind || a->twin != b->twin)
        return false;
    switch (a->kind) {
    case TYPE_POINTER: return identical(a->target, b->target);
    case TYPE_ARRAY:
        return (a->count == b->count || !a->count || !b->count) &&
               type_compatible(a->target, b->target);
    case TYPE_FUNCTION: return compatible_functions(a, b);
    default: return a->plain == b->plain;
    }
}

static bool is_arithmetic(const Type *type) {
    return type_is_integer(type) || type->kind == TYPE_FLOAT;
}

// What a value of this type points to once it has decayed, or NULL.
static const Type *pointee(const Type *type) {
    if (type->kind == TYPE_FUNCTION)
        return type;
    return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY ? type->target : NULL;
}

bool type_assignable(const Type *to, const Type *from) {
    const Type *source = pointee(from);
    if (is_arithmetic(to))
        return is_arithmetic(from) || (to->kind == TYPE_BOOL && source);
    if (to->kind == TYPE_STRUCT)
        return to->plain == from->plain;
    if (to->kind != TYPE_POINTER || !source || (source->is_const && !to->target->is_const))
        return false;
    if (to->twin == TWIN_VA_LIST)
        return from->twin == TWIN_VA_LIST || source->kind == TYPE_VOID;
    if (to->target->kind == TYPE_VOID || source->kind == TYPE_VOID)
        return to->target->kind != TYPE_FUNCTION && source->kind != TYPE_FUNCTION;
    return type_compatible(to->target, source);
}
