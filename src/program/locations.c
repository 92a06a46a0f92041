// The calling convention's rules, in both directions: where C puts a value of some type, and what
// C parameters put values in given places.
#include "program/solver.h"

enum { WORD = 8, LONG_DOUBLE = 10 };

static void add(Placer *placer, Location location) {
    VEC_PUSH(placer->arena, placer->prototype->parameters, location);
}

static void add_to_stack(Placer *placer, Location location) {
    unsigned room = location.size == LONG_DOUBLE ? 2 * WORD : WORD;
    location.reg = ARCH_NO_REGISTER;
    location.offset = (placer->stack_bytes + room - 1) & -room;
    placer->stack_bytes = location.offset + room;
    add(placer, location);
}

static void add_scalar(Placer *placer, Location location) {
    const Convention *convention = placer->convention;
    const RegisterList *list =
        location.is_float ? &convention->float_arguments : &convention->int_arguments;
    uint8_t *used = location.is_float ? &placer->used.floats : &placer->used.ints;
    if (location.size == LONG_DOUBLE || *used == list->count) {
        add_to_stack(placer, location);
        return;
    }
    location.reg = list->at[(*used)++];
    add(placer, location);
}

void place_register(Placer *placer, bool is_float, unsigned size) {
    add_scalar(placer,
               (Location){.size = size ? size : WORD, .is_float = is_float, .unused = !size});
}

// Whether all of the type that lies in the word at `offset` is float.
static bool only_floats(const Type *type, int64_t offset) {
    if (offset >= (int64_t)type->size || offset <= -WORD)
        return true;
    if (type->kind == TYPE_ARRAY)
        return only_floats(type->target, 0);
    for (uint64_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (!only_floats(type->fields[i].type, offset - (int64_t)type->fields[i].offset))
            return false;
    return type->kind == TYPE_STRUCT || type->kind == TYPE_FLOAT;
}

static bool is_scalar(const Type *type) {
    return type->kind != TYPE_STRUCT && (type->size <= WORD || type->kind == TYPE_FLOAT);
}

static Location piece_of(const Type *type, uint64_t offset) {
    if (is_scalar(type))
        return (Location){.size = type->size > WORD ? LONG_DOUBLE : type->size,
                          .is_float = type->kind == TYPE_FLOAT,
                          .type = type};
    return (Location){.size = type->size - offset > 4 ? WORD : 4,
                      .is_float = only_floats(type, (int64_t)offset)};
}

bool place_parameter(Placer *placer, const Type *type) {
    if (is_scalar(type)) {
        add_scalar(placer, piece_of(type, 0));
        return true;
    }
    if (type->size > (uint64_t)2 * WORD)
        place_stack(placer, NULL, (type->size + WORD - 1) / WORD);
    else
        for (uint64_t offset = 0; offset < type->size; offset += WORD)
            add_scalar(placer, piece_of(type, offset));
    return false;
}

bool place_result(Placer *placer, const Type *type) {
    const Convention *convention = placer->convention;
    if (type->size > (uint64_t)2 * WORD) {
        // The caller passes room for it, and gets that address back.
        place_register(placer, false, WORD);
        Location address = {.reg = convention->int_results.at[0], .size = WORD};
        VEC_PUSH(placer->arena, placer->prototype->results, address);
        return false;
    }
    Counts used = {0};
    for (uint64_t offset = 0; offset < (is_scalar(type) ? MIN(type->size, 1) : type->size);
         offset += WORD) {
        Location location = piece_of(type, offset);
        location.reg = location.size == LONG_DOUBLE ? convention->long_double_results.at[0]
                       : location.is_float          ? convention->float_results.at[used.floats++]
                                                    : convention->int_results.at[used.ints++];
        VEC_PUSH(placer->arena, placer->prototype->results, location);
    }
    return is_scalar(type);
}

void place_stack(Placer *placer, const uint8_t *sizes, uint32_t words) {
    const Convention *convention = placer->convention;
    bool needs_overflow = false;
    for (uint32_t i = 0; i < words; i += sizes && sizes[i] == LONG_DOUBLE ? 2 : 1)
        needs_overflow |= !sizes || sizes[i] != LONG_DOUBLE;
    bool ints_full = placer->used.ints == convention->int_arguments.count;
    bool floats_full = placer->used.floats == convention->float_arguments.count;
    // With registers to spare, only a struct of over two words goes on the stack.
    if (needs_overflow && !ints_full && !floats_full && words > 2) {
        for (uint32_t i = 0; i < words; i++)
            add_to_stack(placer, (Location){.size = WORD});
        placer->prototype->packed = words;
        return;
    }
    while (needs_overflow && !floats_full && placer->used.ints < convention->int_arguments.count)
        place_register(placer, false, 0);
    bool as_floats = placer->used.ints < convention->int_arguments.count;
    for (uint32_t i = 0; i < words; i++) {
        unsigned size = sizes ? sizes[i] : WORD;
        bool is_float = as_floats || size == LONG_DOUBLE;
        add_to_stack(placer,
                     (Location){.size = is_float ? MAX(size, 4) : size, .is_float = is_float});
        i += size == LONG_DOUBLE;
    }
}
