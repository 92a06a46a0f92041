// A struct as the row of its scalars, in the order in which an initialiser lists them.
#include "types/type.h"

uint64_t type_scalar_count(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return type->count * type_scalar_count(type->target);
    uint64_t count = type->kind != TYPE_STRUCT;
    uint64_t listed = type->is_union ? MIN(type->count, 1) : type->count;
    for (uint64_t i = 0; type->kind == TYPE_STRUCT && i < listed; i++)
        count += type_scalar_count(type->fields[i].type);
    return count;
}

TypeField type_scalar(const Type *type, uint64_t index) {
    TypeField found = {.type = type};
    while (type_is_aggregate(found.type)) {
        if (found.type->kind == TYPE_ARRAY) {
            found.type = found.type->target;
            found.offset += index / type_scalar_count(found.type) * found.type->size;
            index %= type_scalar_count(found.type);
            continue;
        }
        const TypeField *field = found.type->fields;
        for (; index >= type_scalar_count(field->type); field++)
            index -= type_scalar_count(field->type);
        found = (TypeField){field->name, field->type, found.offset + field->offset};
    }
    return found;
}

static uint64_t aligned(uint64_t offset, const Type *type) {
    return (offset + type->align - 1) / type->align * type->align;
}

// An initialiser sets a union's first member, which must then stand for all of the others.
static bool holds_any_bits(const Type *type, uint64_t size) {
    return (type->kind == TYPE_INT || type->kind == TYPE_POINTER) && type->size == size &&
           size <= sizeof(uint64_t);
}

static bool is_plain(const Type *type) {
    if (!type->size || type->is_const || type->is_packed)
        return false;
    if (type->is_union)
        return type->count && holds_any_bits(type->fields->type, type->size);
    if (type->kind != TYPE_STRUCT)
        return type->kind == TYPE_ARRAY ? is_plain(type->target) : type->size <= sizeof(uint64_t);
    uint64_t end = 0;
    for (const TypeField *field = type->fields; field < type->fields + type->count; field++) {
        if (!is_plain(field->type) || field->offset != aligned(end, field->type))
            return false;
        end = field->offset + field->type->size;
    }
    return aligned(end, type) == type->size;
}

bool type_is_plain_struct(const Type *type) {
    return type->kind == TYPE_STRUCT && is_plain(type);
}
