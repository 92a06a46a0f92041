// Finds what lies at an offset in a declared type.
#include "program/known/known.h"

// Unions of unions have very many ways to read a byte, so a search looks at only this many types.
enum { MOST_STEPS = 2000 };

static bool holds(const TypeField *field, uint64_t offset) {
    return field->offset <= offset &&
           (!field->type->size || offset - field->offset < field->type->size);
}

const Type *known_step_in(const Type *type, uint64_t *offset, const char **name) {
    if (type->kind == TYPE_ARRAY && type->target->size && (*offset < type->size || !type->count)) {
        *offset %= type->target->size;
        return type->target;
    }
    const TypeField *found = NULL;
    for (uint64_t i = 0;
         type->kind == TYPE_STRUCT && i < type->count && type->fields[i].offset <= *offset; i++) {
        if (found && holds(&type->fields[i], *offset))
            return NULL;
        found = holds(&type->fields[i], *offset) ? &type->fields[i] : found;
    }
    if (!found)
        return NULL;
    *offset -= found->offset;
    *name = found->name;
    return found->type;
}

static const Type *scalar_at(const Type *type, uint64_t offset, unsigned size, int *steps) {
    const char *name;
    while (type && !known_value_size(type) && !type->is_union)
        type = known_step_in(type, &offset, &name);
    if (!type || !type->is_union)
        return type && !offset && known_value_size(type) == size ? type : NULL;
    const Type *found = NULL;
    for (uint64_t i = 0; i < type->count && --*steps > 0; i++) {
        const Type *next = scalar_at(type->fields[i].type, offset, size, steps);
        if (found && next && next->plain != found->plain)
            *steps = 0;
        found = found ? found : next;
    }
    return *steps > 0 ? found : NULL;
}

const Type *known_scalar_at(const Type *type, uint64_t offset, unsigned size) {
    return scalar_at(type, offset, size, &(int){MOST_STEPS});
}

static unsigned likeness(const Type *type, uint64_t offset, const Type *wanted, int *steps) {
    enum { HOLDS = 1, SAME_SIZE, SAME_KIND, SAME_TYPE };
    unsigned best = offset < type->size ? HOLDS : 0;
    const char *name;
    while (best && wanted && type && --*steps > 0) {
        if (!offset && type->plain == wanted->plain)
            return SAME_TYPE;
        if (!offset && known_value_size(type) && type->size == wanted->size)
            return type->kind == wanted->kind ? SAME_KIND : SAME_SIZE;
        for (uint64_t i = 0; type->is_union && i<type->count && * steps> 0; i++) {
            unsigned inner = likeness(type->fields[i].type, offset, wanted, steps);
            best = MAX(best, inner);
        }
        type = type->is_union ? NULL : known_step_in(type, &offset, &name);
    }
    return best;
}

const TypeField *known_union_member(const Type *type, uint64_t offset, const Type *wanted) {
    const TypeField *best = type->fields;
    unsigned most = 0;
    int steps = MOST_STEPS;
    for (const TypeField *field = type->fields; field < type->fields + type->count; field++) {
        unsigned next = likeness(field->type, offset, wanted, &steps);
        best = next > most ? field : best;
        most = MAX(most, next);
    }
    return best;
}

bool known_is_in_tail(const Type *type, int64_t offset) {
    const TypeField *last =
        type->kind == TYPE_STRUCT && type->count ? &type->fields[type->count - 1] : NULL;
    return last && !last->type->size && offset >= (int64_t)last->offset;
}
