// Turns C types into the plan's shapes, and prototypes into the places of their scalars.
#include "verify/builder.h"

enum { WORD = 8, MAX_SCALARS = 256 };

void signature_begin(Builder *b) {
    VEC_PUSH(&b->arena, b->plan.shapes, (Shape){0});
    VEC_PUSH(&b->arena, b->plan.shapes, (Shape){.kind = SHAPE_INT, .size = WORD});
}

static uint32_t shape_of(Builder *b, const Type *type) {
    static const ShapeKind kinds[] = {
        [TYPE_BOOL] = SHAPE_BOOL,       [TYPE_INT] = SHAPE_INT,     [TYPE_FLOAT] = SHAPE_FLOAT,
        [TYPE_POINTER] = SHAPE_POINTER, [TYPE_ARRAY] = SHAPE_ARRAY, [TYPE_STRUCT] = SHAPE_STRUCT,
    };
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(b->shapes, type));
    if (index || !type->size || type->size > UINT32_MAX)
        return index;
    index = b->plan.shapes.count;
    g_hash_table_insert(b->shapes, (void *)type, GUINT_TO_POINTER(index));
    Shape shape = {.kind = kinds[type->kind], .is_signed = type->is_signed, .size = type->size};
    VEC_PUSH(&b->arena, b->plan.shapes, shape);
    if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) {
        shape.target = shape_of(b, type->target);
        shape.is_const = type->target->is_const;
    } else if (type->kind == TYPE_STRUCT) {
        shape.members = (Span){b->plan.members.count, type->count};
        for (uint32_t i = 0; i < type->count; i++)
            VEC_PUSH(&b->arena, b->plan.members, (Member){type->fields[i].offset, 0});
        for (uint32_t i = 0; i < type->count; i++) {
            uint32_t member = shape_of(b, type->fields[i].type);
            b->plan.members.at[shape.members.first + i].shape = member;
        }
    }
    b->plan.shapes.at[index] = shape;
    return index;
}

// A value taken apart. The places' offsets are within it.
typedef struct {
    unsigned count;
    Place places[MAX_SCALARS];
    bool in_memory;
    bool is_int[2]; // for each of its words, if it is not in memory
} Value;

static void add_scalars(Builder *b, Value *value, const Type *type, uint64_t offset) {
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY) {
        for (uint64_t i = 0; i < type->count && value->count < MAX_SCALARS; i++)
            if (type->kind == TYPE_STRUCT)
                add_scalars(b, value, type->fields[i].type, offset + type->fields[i].offset);
            else
                add_scalars(b, value, type->target, offset + i * type->target->size);
        return;
    }
    bool is_wide = type->kind == TYPE_INT && type->size > WORD;
    for (unsigned i = 0; type->size && i <= is_wide && value->count < MAX_SCALARS; i++) {
        value->places[value->count++] =
            (Place){.offset = offset + i * WORD, .shape = is_wide ? WORD_SHAPE : shape_of(b, type)};
        value->in_memory |= offset % type->align || (type->size > WORD && !is_wide);
        if (!value->in_memory)
            value->is_int[offset / WORD + i] |= type->kind != TYPE_FLOAT;
    }
}

// As System V does it: each word of a small value goes in the bank that its scalars need.
static void take_apart(Builder *b, Value *value, const Type *type) {
    value->count = 0;
    value->in_memory = type->size > b->target->largest_in_registers;
    value->is_int[0] = value->is_int[1] = false;
    add_scalars(b, value, type, 0);
}

// Takes registers from `used`, which counts them by bank. False if there are too few.
static bool place_in_registers(Value *value, const Type *type, uint8_t *used,
                               const uint8_t *limits) {
    uint8_t counts[] = {used[BANK_INT], used[BANK_FLOAT]}, registers[2] = {0};
    if (value->in_memory)
        return false;
    for (unsigned word = 0; word * WORD < type->size; word++)
        registers[word] = counts[value->is_int[word] ? BANK_INT : BANK_FLOAT]++;
    if (counts[BANK_INT] > limits[BANK_INT] || counts[BANK_FLOAT] > limits[BANK_FLOAT])
        return false;
    memcpy(used, counts, sizeof counts);
    for (Place *place = value->places; place < value->places + value->count; place++) {
        unsigned word = place->offset / WORD;
        place->bank = value->is_int[word] ? BANK_INT : BANK_FLOAT;
        place->offset = registers[word] * WORD + place->offset % WORD;
    }
    return true;
}

static void add_places(Builder *b, const Value *value, uint32_t parameter, const char *name) {
    for (unsigned i = 0; i < value->count; i++) {
        Place place = value->places[i];
        place.parameter = parameter;
        place.name = name && value->count == 1 ? plan_add_name(b, name) : 0;
        VEC_PUSH(&b->arena, b->plan.places, place);
    }
}

// False if the caller must give the address of room for it.
static bool place_result(Builder *b, const Type *type) {
    const Convention *convention = b->program->arch->convention;
    Value value;
    take_apart(b, &value, type);
    if (value.count == 1 && type->size == 2 * WORD && value.in_memory)
        value.places[0].bank = BANK_EXTENDED;
    else if (!place_in_registers(
                 &value, type, (uint8_t[2]){0},
                 (uint8_t[]){convention->int_results.count, convention->float_results.count}))
        return false;
    add_places(b, &value, 0, NULL);
    return true;
}

Signature signature_of(Builder *b, VerifyPrototype prototype) {
    const Type *function = prototype.type;
    const Convention *convention = b->program->arch->convention;
    const uint8_t limits[] = {convention->int_arguments.count, convention->float_arguments.count};
    uint8_t used[2] = {0};
    Signature signature = {
        .results.first = b->plan.places.count, .known = true, .variadic = function->is_variadic};
    bool in_registers = place_result(b, function->target);
    signature.parameters.first = b->plan.places.count;
    signature.results.count = signature.parameters.first - signature.results.first;
    if (!in_registers) {
        Shape pointer = {
            .kind = SHAPE_POINTER, .size = WORD, .target = shape_of(b, function->target)};
        VEC_PUSH(&b->arena, b->plan.places,
                 (Place){.bank = BANK_INT, .shape = b->plan.shapes.count});
        VEC_PUSH(&b->arena, b->plan.shapes, pointer);
        used[BANK_INT]++;
    }
    for (uint32_t i = 0; i < function->count; i++) {
        const Type *type = function->fields[i].type;
        Value value;
        take_apart(b, &value, type);
        if (!place_in_registers(&value, type, used, limits)) {
            uint32_t align = MAX(type->align, WORD),
                     start = (signature.stack_size + align - 1) / align * align;
            for (Place *place = value.places; place < value.places + value.count; place++)
                *place = (Place){
                    .bank = BANK_STACK, .offset = start + place->offset, .shape = place->shape};
            signature.stack_size = start + (type->size + WORD - 1) / WORD * WORD;
        }
        signature.known &= value.count < MAX_SCALARS;
        if (value.count == 1 && i < 64)
            value.places[0].unused = prototype.unused >> i & 1;
        add_places(b, &value, i + 1, function->fields[i].name);
    }
    signature.parameters.count = b->plan.places.count - signature.parameters.first;
    signature.int_count = used[BANK_INT];
    signature.float_count = used[BANK_FLOAT];
    return signature;
}
