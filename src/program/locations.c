// The calling convention's rules, in both directions: where C puts a value of some type, and what
// C parameters put values in given places.
#include "program/solver.h"

static void add(Placer *placer, Location location) {
    VEC_PUSH(placer->arena, placer->prototype->parameters, location);
}

static unsigned position_in(const RegisterList *list, unsigned reg) {
    const uint8_t *found = memchr(list->at, (int)reg, list->count);
    return found ? (unsigned)(found - list->at) + 1 : 0;
}

// Notes that the location's registers or stack are used up.
static void pass_over(Passer *passer, const Location *location) {
    const Convention *convention = passer->convention;
    unsigned last = location->is_pair && location->size < 16 ? location->upper : location->reg;
    unsigned ints = position_in(&convention->int_arguments, last);
    unsigned floats = position_in(&convention->float_arguments, last);
    if (convention->shares_positions)
        ints = floats = MAX(ints, floats);
    passer->ints = MAX(passer->ints, ints);
    passer->floats |= (1U << floats) - 1;
    if (location->reg == ARCH_NO_REGISTER)
        passer->stack_bytes =
            MAX(passer->stack_bytes,
                (location->offset + location->size + passer->word - 1) & -(uint32_t)passer->word);
}

Placer placer_new(const Analysis *analysis, Arena *arena, Prototype *prototype) {
    Placer placer = {{.convention = analysis->convention,
                      .word = analysis->word,
                      .variadic = prototype->variadic},
                     arena,
                     prototype};
    VEC_EACH (location, prototype->parameters)
        pass_over(&placer.passer, location);
    return placer;
}

Counts placer_used(const Placer *placer) {
    uint32_t floats = placer->passer.floats;
    return (Counts){placer->passer.ints, MIN(floats ? g_bit_storage(floats) : 0,
                                             placer->passer.convention->float_arguments.count)};
}

void place_register(Placer *placer, bool is_float, unsigned size) {
    const Convention *convention = placer->passer.convention;
    Counts used = placer_used(placer);
    Location location = {.reg = is_float ? convention->float_arguments.at[used.floats]
                                         : convention->int_arguments.at[used.ints],
                         .size = size       ? size
                                 : is_float ? convention->float_size
                                            : placer->passer.word,
                         .is_float = is_float,
                         .unused = !size};
    pass_over(&placer->passer, &location);
    add(placer, location);
}

void place_upper_half(Placer *placer) {
    Locations *parameters = &placer->prototype->parameters;
    Location *last = &parameters->at[parameters->count - 1];
    *last = (Location){
        .reg = last->reg, .is_pair = true, .upper = last->reg + 1, .size = 16, .is_float = true};
}

// The size of a scalar's value, which for an x87 long double is less than its room.
static unsigned value_size(const Convention *convention, const Type *type) {
    return type->size > 8 && type->twin != TWIN_VECTOR && convention->long_double_results.count
               ? LONG_DOUBLE
               : type->size;
}

static bool is_scalar(const Type *type, const PassedValue *value) {
    return type->kind != TYPE_STRUCT && (type->size <= 8 || type->kind == TYPE_FLOAT) &&
           !value->by_reference && value->count;
}

static Location whole(const Convention *convention, const Type *type, const PassedValue *value) {
    return (Location){.reg = value->at[0].reg,
                      .is_pair = value->count == 2,
                      .upper = value->at[value->count - 1].reg,
                      .size = value_size(convention, type),
                      .is_float = type->kind == TYPE_FLOAT,
                      .offset = value->at[0].stack,
                      .type = type};
}

// A location for each register, and for each word on the stack.
static void add_pieces(Placer *placer, Locations *locations, const Type *type,
                       const PassedValue *value) {
    unsigned word = placer->passer.word, first = locations->count;
    for (const PassedPiece *piece = value->at; piece < value->at + value->count; piece++) {
        bool stacked = piece->reg == ARCH_NO_REGISTER;
        for (uint32_t offset = 0; offset < (stacked ? piece->size : 1); offset += word) {
            Location location = {.reg = piece->reg,
                                 .size = stacked           ? word
                                         : piece->size > 8 ? LONG_DOUBLE
                                         : piece->size > 4 ? 8
                                                           : 4,
                                 .is_float = piece->is_float && !stacked,
                                 .offset = piece->stack + offset,
                                 .member = locations->count - first,
                                 .declared = value->by_reference ? NULL : type};
            VEC_PUSH(placer->arena, *locations, location);
        }
    }
}

static bool is_in_struct(const Passer *passer, uint32_t words) {
    const Convention *convention = passer->convention;
    return convention->structs == STRUCTS_BY_WORD && words > 2 &&
           passer->ints < convention->int_arguments.count &&
           __builtin_popcount(passer->floats) < convention->float_arguments.count;
}

bool place_parameter(Placer *placer, const Type *type, bool unnamed) {
    PassedValue value = passer_argument(&placer->passer, type, unnamed);
    if (is_scalar(type, &value)) {
        add(placer, whole(placer->passer.convention, type, &value));
        return true;
    }
    uint32_t before = placer->prototype->parameters.count;
    add_pieces(placer, &placer->prototype->parameters, type, &value);
    uint32_t words = placer->prototype->parameters.count - before;
    if (is_in_struct(&placer->passer, words))
        placer->prototype->packed = words;
    return false;
}

bool place_result(Placer *placer, const Type *type) {
    const Convention *convention = placer->passer.convention;
    Prototype *prototype = placer->prototype;
    PassedValue value = passer_result(&placer->passer, type);
    if (is_scalar(type, &value)) {
        VEC_PUSH(placer->arena, prototype->results, whole(convention, type, &value));
        return true;
    }
    add_pieces(placer, value.by_reference ? &prototype->parameters : &prototype->results, type,
               &value);
    if (value.by_reference && convention_hides_result(convention)) {
        prototype->hidden = prototype->parameters.count;
        prototype->result_bytes = type->size;
    }
    // x86 gives the address back.
    if (value.by_reference && convention->return_address && !prototype->hidden)
        VEC_PUSH(placer->arena, prototype->results,
                 (Location){.reg = convention->int_results.at[0], .size = placer->passer.word});
    // C has no struct of two words that comes back in registers there, but has an integer.
    if (prototype->results.count == 2 && placer->passer.word == 4 && !value.at[0].is_float)
        prototype->results.at[--prototype->results.count - 1] = (Location){
            .reg = value.at[0].reg, .is_pair = true, .upper = value.at[1].reg, .size = 8};
    return !type->size;
}

void place_stack(Placer *placer, const uint8_t *sizes, uint32_t words, bool unnamed) {
    Passer *passer = &placer->passer;
    const Convention *convention = passer->convention;
    unsigned word = passer->word;
    bool overflows = false;
    for (uint32_t i = 0; i < words; i += sizes ? words_for(sizes[i], word) : 1)
        overflows |= !sizes || sizes[i] != LONG_DOUBLE;
    overflows &=
        !convention->registers_optional && !(unnamed && convention->unnamed == UNNAMED_ON_STACK);
    // Nothing but our own C calls a Go function, so no register need be used up first.
    overflows &= convention->va_list.size != 0;
    // With registers to spare, only a struct of over two words goes on the stack.
    if (overflows && is_in_struct(passer, words)) {
        placer->prototype->packed = words;
        overflows = false;
        sizes = NULL;
    }
    bool floats_full = convention->float_arguments.count && !convention->shares_positions &&
                       placer_used(placer).floats == convention->float_arguments.count;
    while (overflows && !floats_full && passer->ints < convention->int_arguments.count)
        place_register(placer, false, 0);
    bool as_floats = overflows && passer->ints < convention->int_arguments.count;
    for (uint32_t i = 0, size; i < words; i += words_for(size, word)) {
        size = sizes && !(convention->packs_stack && i + 1 < words) ? sizes[i] : word;
        Location location = {.reg = ARCH_NO_REGISTER,
                             .size = as_floats ? MAX(size, 4) : size,
                             .is_float = as_floats || size == LONG_DOUBLE,
                             .is_either = size >= 4 && convention_stacks_alike(convention),
                             .offset = passer->stack_bytes};
        pass_over(passer, &location);
        add(placer, location);
    }
}
