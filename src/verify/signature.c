// Turns C types into the plan's shapes, and prototypes into the places of their scalars.
#include "verify/builder.h"

enum { MAX_SCALARS = 256 };

void signature_begin(Builder *b) {
    VEC_PUSH(&b->arena, b->plan.shapes, (Shape){0});
    VEC_PUSH(&b->arena, b->plan.shapes,
             (Shape){.kind = SHAPE_INT, .size = b->plan.model.pointer_size});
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
    bool is_blind = b->plan.blindness & BLIND_TO_TYPES && type->kind == TYPE_POINTER;
    VEC_PUSH(&b->arena, b->plan.shapes, shape);
    if ((type->kind == TYPE_POINTER && !is_blind) || type->kind == TYPE_ARRAY) {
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
} Value;

static void add_scalars(Builder *b, Value *value, const Type *type, uint64_t offset) {
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY) {
        for (uint64_t i = 0;
             i < (type->is_union ? MIN(type->count, 1) : type->count) && value->count < MAX_SCALARS;
             i++)
            if (type->kind == TYPE_STRUCT)
                add_scalars(b, value, type->fields[i].type, offset + type->fields[i].offset);
            else
                add_scalars(b, value, type->target, offset + i * type->target->size);
        return;
    }
    bool is_wide = type->kind == TYPE_INT && type->size > 8;
    for (uint64_t i = 0; type->size && i <= is_wide && value->count < MAX_SCALARS; i++)
        value->places[value->count++] =
            (Place){.offset = offset + i * 8, .shape = is_wide ? WORD_SHAPE : shape_of(b, type)};
}

static void take_apart(Builder *b, Value *value, const Type *type, const PassedValue *passed) {
    value->count = 0;
    if (!passed->by_reference) {
        add_scalars(b, value, type, 0);
        return;
    }
    Shape pointer = {
        .kind = SHAPE_POINTER, .size = b->plan.model.pointer_size, .target = shape_of(b, type)};
    value->places[value->count++] = (Place){.shape = b->plan.shapes.count};
    VEC_PUSH(&b->arena, b->plan.shapes, pointer);
}

// Where the byte at `offset` of a value goes.
static Place locate(const Builder *b, const PassedPiece *pieces, unsigned count, uint32_t offset,
                    bool is_result) {
    const PassedPiece *piece = pieces + count - 1;
    while (piece > pieces && piece->offset > offset)
        piece--;
    Place place = plan_place(&b->plan, piece, is_result);
    place.offset += offset - piece->offset;
    return place;
}

// `like` has what the places share, and `original` is where the original has the value, or NULL.
static bool add_places(Builder *b, const Type *type, const PassedValue *passed, Place like,
                       const PassedPiece *original) {
    Value value;
    take_apart(b, &value, type, passed);
    for (const Place *scalar = value.places; passed->count && scalar < value.places + value.count;
         scalar++) {
        Place place = locate(b, passed->at, passed->count, scalar->offset,
                             !like.parameter && !passed->by_reference);
        Place other = original ? locate(b, original, 1, scalar->offset, false) : place;
        VEC_PUSH(
            &b->arena, b->plan.places,
            (Place){.bank = place.bank,
                    .offset = place.offset,
                    .shape = scalar->shape,
                    .parameter = like.parameter,
                    .name = value.count == 1 ? like.name : 0,
                    .unused = value.count == 1 && like.unused,
                    .is_copy = like.parameter && passed->by_reference,
                    .moved = original,
                    .original = {other.bank, other.offset,
                                 original && other.bank == BANK_STACK ? original->reg + 1 : 0}});
    }
    return value.count < MAX_SCALARS;
}

Signature signature_of(Builder *b, VerifyPrototype prototype) {
    const Type *function = prototype.type;
    const Convention *convention = b->program->arch->convention;
    Passer passer = {.convention = convention,
                     .word = b->plan.model.pointer_size,
                     .variadic = function->is_variadic && function->count,
                     .call = function->call};
    Signature signature = {.results.first = b->plan.places.count,
                           .known = true,
                           .variadic = function->is_variadic,
                           .is_private = prototype.places};
    PassedValue result = passer_result(&passer, function->target);
    PassedPiece private_result = {.reg = convention->private_floats.at[0]};
    add_places(b, function->target, &result, (Place){0},
               prototype.private_result ? &private_result : NULL);
    signature.parameters.first =
        result.by_reference ? signature.results.first : b->plan.places.count;
    signature.results.count = signature.parameters.first - signature.results.first;
    signature.pops = convention->pops_result_address ? passer.stack_bytes : 0;
    for (uint32_t i = 0; i < function->count; i++) {
        const TypeField *field = &function->fields[i];
        const PassedPiece *original = prototype.places ? &prototype.places[i] : NULL;
        PassedValue passed = passer_argument(&passer, field->type, false);
        Place like = {.parameter = i + 1,
                      .name = field->name ? plan_add_name(b, field->name) : 0,
                      .unused = i < 64 && prototype.unused >> i & 1};
        signature.known &= add_places(b, field->type, &passed, like, original);
        if (original && original->reg == ARCH_NO_REGISTER)
            signature.stack_size = MAX(signature.stack_size, original->stack + field->type->size);
    }
    signature.parameters.count = b->plan.places.count - signature.parameters.first;
    uint32_t stack_size = (passer.stack_bytes + passer.word - 1) / passer.word * passer.word;
    if (prototype.places && function->is_variadic)
        signature.shift = (int32_t)(stack_size - (signature.stack_size + passer.word - 1) /
                                                     passer.word * passer.word);
    signature.stack_size = MAX(signature.stack_size, stack_size);
    signature.pops = function->call.pops && !function->is_variadic ? stack_size : signature.pops;
    signature.int_count = passer.ints;
    signature.float_count =
        MIN(passer.floats ? g_bit_storage(passer.floats) : 0, convention->float_arguments.count);
    return signature;
}
