// The types of the structs that functions take and return by value. Structs that pass a value
// between them share one, and so do any others that come out alike.
#include "decompile/infer.h"
#include "program/structs.h"

typedef struct {
    const Analysis *analysis;
    GHashTable *shapes; // from a shape and its members' sizes to its Shape
    GHashTable *made;   // from the members' types to the struct
    Arena *arena;
} Typing;

typedef struct {
    const Type *types[MOST_MEMBERS];
    int32_t signs[MOST_MEMBERS];
} Shape;

static Shape *shape_of(const Typing *t, const Location *members, uint32_t count) {
    const char *key = arena_printf(t->arena, "%u", members->shape);
    for (uint32_t i = 0; i < count; i++)
        key =
            arena_printf(t->arena, "%s%c%u", key, members[i].is_float ? 'f' : 'i', members[i].size);
    if (!g_hash_table_contains(t->shapes, key))
        g_hash_table_insert(t->shapes, (void *)key, ARENA_NEW(t->arena, Shape, 1));
    return g_hash_table_lookup(t->shapes, key);
}

// How much more than an integer a member's type says.
static unsigned rank(const Type *type) {
    if (!type || type_is_integer(type))
        return 0;
    return type->target && !type->target->size ? 1 : 2;
}

static void gather(const Typing *t, const Location *members, uint32_t count,
                   Class *const *classes) {
    Shape *shape = shape_of(t, members, count);
    for (uint32_t i = 0; i < count; i++) {
        const Type *type = class_type(t->analysis->program->types, classes[i]);
        shape->signs[i] += CLAMP(class_root(classes[i])->sign, -1, 1);
        if (rank(type) > rank(shape->types[i]))
            shape->types[i] = type;
    }
}

// Floats may share an integer register with other members, but would not be there on their own.
static bool moves_floats(const Analysis *analysis, const Type *plain, const Type *typed) {
    Passer passer = {.convention = analysis->convention, .word = analysis->word}, other = passer;
    PassedValue a = passer_argument(&passer, plain, false),
                b = passer_argument(&other, typed, false);
    bool moves = a.count != b.count;
    for (unsigned i = 0; i < a.count; i++)
        moves |= a.at[i].reg != b.at[i].reg;
    return moves;
}

static const Type *type_of(const Typing *t, const Location *members, uint32_t count) {
    TypeTable *types = t->analysis->program->types;
    const Shape *shape = shape_of(t, members, count);
    TypeField plain[MOST_MEMBERS], typed[MOST_MEMBERS];
    for (uint32_t i = 0; i < count; i++) {
        plain[i].type = members[i].is_float
                            ? type_float(types, members[i].size)
                            : type_int(types, members[i].size, shape->signs[i] >= 0);
        typed[i].type = !members[i].is_float && shape->types[i] ? shape->types[i] : plain[i].type;
    }
    Type safe = structs_lay_out(plain, count), best = structs_lay_out(typed, count);
    TypeField *fields = moves_floats(t->analysis, &safe, &best) ? plain : typed;
    const char *key = "";
    for (uint32_t i = 0; i < count; i++) {
        fields[i].name = arena_printf(t->arena, "field_%x", (unsigned)fields[i].offset);
        key = arena_printf(t->arena, "%s%p", key, (const void *)fields[i].type);
    }
    if (!g_hash_table_contains(t->made, key)) {
        const Type *type = type_guessed_struct(
            types, arena_printf(t->arena, "value%u", g_hash_table_size(t->made) + 1));
        type_define(types, type, fields, count, safe.size);
        g_hash_table_insert(t->made, (void *)key, (void *)type);
    }
    return g_hash_table_lookup(t->made, key);
}

static void visit(const Typing *t, const Locations *locations, Class *const *classes,
                  bool decides) {
    for (uint32_t i = 0; i < locations->count; i += locations_span(locations, i)) {
        Location *first = &locations->at[i];
        if (!first->shape || first->shape == SHAPE_OF_WORDS || (first->declared && first->whole))
            continue;
        if (decides)
            first->whole = type_of(t, first, locations_span(locations, i));
        else
            gather(t, first, locations_span(locations, i), classes + i);
    }
}

void infer_structs(const Analysis *analysis, const Evidence *evidence, Arena *arena) {
    g_autoptr(GHashTable) shapes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) made = g_hash_table_new(g_str_hash, g_str_equal);
    Typing t = {analysis, shapes, made, arena};
    for (unsigned decides = 0; decides < 2; decides++) {
        for (uint32_t i = 0; i < analysis->program->functions.count; i++) {
            const Body *body = &analysis->bodies[i];
            if (!body->regrouping)
                continue;
            visit(&t, &body->prototype.parameters, evidence[i].parameters, decides);
            visit(&t, &body->prototype.results, evidence[i].results, decides);
        }
    }
}
