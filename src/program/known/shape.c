// A struct gets its tag at once and its members later, unless something holds it by value. That
// keeps chains of pointers off the call stack, and lets a struct lead back to itself.
#include "program/known/shape.h"

#include <inttypes.h>

// Weight is about the number of words in a type's spelling. Only damaged files reach the limits.
enum { DEEPEST = 200, HEAVIEST = 2000, MOST_STEPS = 1 << 18, MOST_PARAMETERS = 127 };
static const uint64_t LARGEST = (uint64_t)1 << 40;

typedef struct {
    const Type *type;
    uint32_t weight;
} Made;

// A struct that has no members yet.
struct ShapeJob {
    const Type *type;
    Shape shape;
};

typedef struct {
    VEC(TypeField) fields;
    Identifiers names;
    const char *tag;
    uint64_t end, limit;
    bool is_union;
} Members;

static Made make(ShapeReader *r, ShapeHandle handle, const char *hint);
static void complete(ShapeReader *r, const Type *type);

static TypeTable *types_of(const ShapeReader *r) {
    return r->known->program->types;
}

// Looks through typedefs and qualifiers.
static Shape bare_shape(ShapeReader *r, ShapeHandle handle) {
    for (unsigned steps = 0; handle.id && steps < DEEPEST; steps++) {
        Shape shape = r->describe(r, handle);
        if (shape.kind != SHAPE_TYPEDEF && shape.kind != SHAPE_CONST && shape.kind != SHAPE_SAME)
            return shape;
        handle = shape.target;
    }
    return (Shape){0};
}

static bool is_record(const Shape *shape) {
    return shape->kind == SHAPE_STRUCT || shape->kind == SHAPE_UNION;
}

// The type of something that holds its value, or NULL.
static const Type *make_whole(ShapeReader *r, ShapeHandle handle, const char *hint) {
    const Type *type = make(r, handle, hint).type;
    if (type)
        complete(r, type);
    return type && (type->size || type->kind == TYPE_ARRAY) ? type : NULL;
}

static void add_field(ShapeReader *r, Members *m, const char *name, const Type *type, uint64_t at) {
    if (!type || at < m->end || at > m->limit || type->size > m->limit - at ||
        (!type->size && (!m->fields.count || m->is_union)))
        return;
    // An array of no length is allowed only last.
    if (m->fields.count && !m->fields.at[m->fields.count - 1].type->size)
        m->fields.count--;
    if (g_str_has_prefix(name, "pad_") && !name[4 + strspn(name + 4, "0123456789abcdef")])
        name = arena_printf(&r->arena, "%s_", name);
    name = identifiers_add(&m->names, name);
    VEC_PUSH(&r->arena, m->fields, (TypeField){name, type_unqualified(types_of(r), type), at});
    m->end = m->is_union ? 0 : at + type->size;
}

// Adds the bit-fields from `first` that share bytes, as one member. Returns the last of them.
static const ShapePart *add_bits(ShapeReader *r, Members *m, const ShapePart *first,
                                 const ShapePart *limit, uint64_t base) {
    const ShapePart *last = first;
    uint64_t start = first->position / 8, end = (first->position + first->bits + 7) / 8;
    while (last + 1 < limit && last[1].bits && last[1].position < end * 8 &&
           last[1].position > last->position) {
        last++;
        end = (last->position + last->bits + 7) / 8;
    }
    uint64_t room = last + 1 < limit && !m->is_union ? last[1].position / 8 : m->limit - base,
             size = 1;
    while (size < end - start && size <= 8)
        size *= 2;
    const Type *type = type_int(types_of(r), size, false);
    if (size > 8 || (base + start) % size || start + size > room)
        type = type_array(types_of(r), type_int(types_of(r), 1, false), MIN(end - start, LARGEST));
    const char *name = first->name ? first->name : "bits";
    if (last != first && last->name)
        name =
            arena_printf(&r->arena, last == first + 1 ? "%s_and_%s" : "%s_to_%s", name, last->name);
    add_field(r, m, name, type, base + start);
    return last;
}

static void add_members(ShapeReader *r, Members *m, const Shape *shape, uint64_t base) {
    if (!shape->parts.count || r->depth >= DEEPEST || base > m->limit)
        return;
    r->depth++;
    const ShapePart *limit = shape->parts.at + shape->parts.count;
    for (const ShapePart *part = shape->parts.at; part < limit && r->steps++ < MOST_STEPS; part++) {
        uint64_t at = base + part->position / 8;
        Shape inner = part->name || part->bits ? (Shape){0} : bare_shape(r, part->type);
        if (m->is_union && at) {
            continue;
        } else if (part->bits) {
            part = add_bits(r, m, part, limit, base);
        } else if (inner.kind == SHAPE_STRUCT && !m->is_union) {
            add_members(r, m, &inner, at);
        } else {
            const char *name = part->name ? part->name : inner.kind == SHAPE_UNION ? "u" : "s";
            const char *hint = arena_printf(&r->arena, "%.64s_%s", m->tag, name);
            add_field(r, m, name, make_whole(r, part->type, hint), at);
        }
    }
    r->depth--;
}

static void complete(ShapeReader *r, const Type *type) {
    ShapeJob *job = type->kind == TYPE_STRUCT ? g_hash_table_lookup(r->waiting, type->plain) : NULL;
    if (!job)
        return;
    g_hash_table_remove(r->waiting, type->plain);
    Members m = {.names = identifiers_new(&r->arena), .tag = type->tag, .limit = job->shape.size};
    m.is_union = type->is_union;
    // A library's opaque struct may prove to be a union.
    if (m.is_union == (job->shape.kind == SHAPE_UNION))
        add_members(r, &m, &job->shape, 0);
    if (!m.fields.count) {
        const Type *word = type_int(types_of(r), MIN(m.limit & -m.limit, 8), true);
        add_field(r, &m, "words", type_array(types_of(r), word, m.limit / word->size), 0);
    }
    // Padding can't follow an array of no length.
    const TypeField *last = &m.fields.at[m.fields.count - 1];
    if (!last->type->size &&
        (last->offset + last->type->align - 1) / last->type->align * last->type->align < m.limit)
        m.fields.count--;
    type_define(types_of(r), job->type, m.fields.at, m.fields.count, m.limit);
    identifiers_free(&m.names);
}

// Gives the shape to an opaque struct, unless another has been given.
static bool claim(ShapeReader *r, const Type *type, const Shape *shape) {
    if (type->fields || !g_hash_table_add(r->known->claimed, (void *)type->plain))
        return false;
    ShapeJob *job = ARENA_NEW(&r->arena, ShapeJob, 1);
    *job = (ShapeJob){type->plain, *shape};
    g_hash_table_insert(r->waiting, (void *)type->plain, job);
    VEC_PUSH(&r->arena, r->jobs, job);
    return true;
}

static bool has_layout(const Shape *shape) {
    return !shape->is_opaque && shape->size && shape->size < LARGEST;
}

// A tag that is neither a library's nor like those that inference makes up.
static const Type *new_struct(ShapeReader *r, const char *name, bool is_union) {
    static GRegex *made_up;
    if (g_once_init_enter(&made_up))
        g_once_init_leave(
            &made_up,
            g_regex_new("^((words|value)\\d+$|row_|pair_[if]\\d|frame_[0-9a-f]+_\\d)", 0, 0, NULL));
    if (g_regex_match(made_up, name, 0, NULL))
        name = arena_printf(&r->arena, "own_%s", name);
    for (;;) {
        const char *tag = identifiers_add(&r->known->tag_names, name);
        const Type *type = library_struct(types_of(r), tag);
        type = type ? type : (is_union ? type_union : type_struct)(types_of(r), tag);
        if (!type->fields && type->is_union == is_union)
            return type;
    }
}

static const Type *struct_tagged(ShapeReader *r, const char *name, bool is_union) {
    const Type *type = g_hash_table_lookup(r->known->tags, name);
    if (!type) {
        type = library_struct(types_of(r), name);
        type = type ? type : new_struct(r, name, is_union);
        g_hash_table_insert(r->known->tags, (void *)known_copy(r->known, name), (void *)type);
    }
    return type;
}

static uint64_t hash_of(const Shape *shape) {
    uint64_t hash = shape->kind;
    VEC_EACH (part, shape->parts)
        hash = hash * 1000003 + part->position * 31 + (part->name ? g_str_hash(part->name) : 0);
    return hash;
}

// Each unit of DWARF repeats the structs that it uses, and one tag may mean several.
static const Type *make_record(ShapeReader *r, const Shape *shape, const char *hint) {
    const char *name = shape->name ? shape->name : hint ? hint : "unnamed";
    bool is_union = shape->kind == SHAPE_UNION;
    if (g_str_equal(name, "__va_list_tag"))
        return NULL;
    if (!has_layout(shape))
        return struct_tagged(r, name, is_union);
    const Type *type = library_struct(types_of(r), name);
    if (type && type->size == shape->size)
        return type;
    const char *key =
        arena_printf(&r->arena, "%s %" PRIx64 " %" PRIx64, name, shape->size, hash_of(shape));
    if ((type = g_hash_table_lookup(r->known->layouts, key)))
        return type;
    type = struct_tagged(r, name, is_union);
    while (type->is_union != is_union || !claim(r, type, shape))
        type = new_struct(r, name, is_union);
    g_hash_table_insert(r->known->layouts, (void *)known_copy(r->known, key), (void *)type);
    return type;
}

// The library's typedef of this name, if it stands for the same thing.
static const Type *library_twin(ShapeReader *r, const char *name, ShapeHandle target) {
    const Type *type = library_type(types_of(r), name);
    if (!type)
        return NULL;
    Shape shape = bare_shape(r, target);
    if (type->kind == TYPE_STRUCT && is_record(&shape)) {
        bool is_same = !has_layout(&shape) || claim(r, type, &shape) || !type->fields ||
                       type->size == shape.size;
        return is_same ? type : NULL;
    }
    bool is_same = type->kind == TYPE_POINTER
                       ? shape.kind == SHAPE_POINTER
                       : type->kind == TYPE_INT && shape.kind == SHAPE_INT &&
                             type->size == shape.size && type->is_signed == shape.is_signed;
    return is_same ? type : NULL;
}

// Whether this is what <stdint.h> calls the type.
static bool is_standard(const char *name, const Type *type) {
    char sized[sizeof "uint128_t"];
    g_snprintf(sized, sizeof sized, "%sint%u_t", type->is_signed ? "" : "u",
               (unsigned)type->size * 8);
    return type->kind == TYPE_INT && !type->is_const &&
           (g_str_equal(name, sized) || (g_str_equal(name, "uintptr_t") && type->size == 8));
}

static const Type *make_alias(ShapeReader *r, const char *name, const Type *target, uint64_t hash) {
    Known *known = r->known;
    bool standard = is_standard(name, target);
    target = standard ? target->plain : target;
    const char *key = arena_printf(&r->arena, "%s %p %" PRIx64, name, (const void *)target, hash);
    const Type *type = g_hash_table_lookup(known->aliases, key);
    if (type)
        return type;
    type = known_alias(known, name, target, standard);
    g_hash_table_insert(known->aliases, (void *)known_copy(known, key), (void *)type);
    return type;
}

static Made make_typedef(ShapeReader *r, const Shape *shape) {
    // A C library's private names, such as __off_t, are given as its public ones or not at all.
    bool is_private = g_str_has_prefix(shape->name, "__");
    Made made = {library_twin(r, shape->name + (is_private ? 2 : 0), shape->target), 1};
    if (!made.type) {
        made = make(r, shape->target, shape->name);
        // An enum with no tag has taken the typedef's name already.
        Shape target = shape->target.id ? r->describe(r, shape->target) : (Shape){0};
        bool is_named = (target.kind == SHAPE_ENUM && !target.name) ||
                        (made.type && !g_strcmp0(made.type->alias, shape->name));
        if (made.type && !is_private && !is_named)
            made.type = make_alias(r, shape->name, made.type, 0);
    }
    if (made.type)
        g_hash_table_insert(r->known->typedefs, (void *)known_copy(r->known, shape->name),
                            (void *)made.type);
    return made;
}

static Made make_array(ShapeReader *r, const Shape *shape, const char *hint) {
    Made made = make(r, shape->target, hint);
    if (made.type)
        complete(r, made.type);
    for (uint32_t i = shape->parts.count; made.type && i-- > 0; made.weight++) {
        uint64_t count = shape->parts.at[i].position, size = made.type->size;
        made.type = size && count < LARGEST / size && made.weight < HEAVIEST
                        ? type_array(types_of(r), made.type, count)
                        : NULL;
    }
    return made;
}

// Only a parameter or a result can be a vector, as the rules for passing structs know of none.
static Made make_passed(ShapeReader *r, ShapeHandle handle, const char *hint) {
    enum { VECTOR = 16 };
    Made made = make(r, handle, hint);
    Shape shape = made.type ? (Shape){0} : bare_shape(r, handle);
    if (shape.kind != SHAPE_VECTOR || !r->known->program->arch->convention->passes_vectors)
        return made;
    const Type *lane = make(r, shape.target, NULL).type;
    if (!lane || (lane->kind != TYPE_INT && lane->kind != TYPE_FLOAT) || lane->size > 8 ||
        shape.parts.at->position != VECTOR / lane->size)
        return made;
    lane =
        lane->kind == TYPE_INT ? type_int(types_of(r), lane->size, lane->is_signed) : lane->plain;
    return (Made){type_vector(types_of(r), lane, VECTOR), 1};
}

static Made make_function(ShapeReader *r, const Shape *shape, bool with_names) {
    TypeTable *types = types_of(r);
    Made made = make_passed(r, shape->target, NULL);
    if (!made.type || made.type->kind == TYPE_ARRAY || made.type->kind == TYPE_FUNCTION ||
        shape->parts.count > MOST_PARAMETERS)
        return (Made){0};
    TypeField *fields = ARENA_NEW(&r->arena, TypeField, shape->parts.count);
    for (uint32_t i = 0; i < shape->parts.count; i++) {
        const ShapePart *part = &shape->parts.at[i];
        Made parameter = make_passed(r, part->type, part->name);
        // A header's parameter may still be an array, even a va_list.
        const Type *type = parameter.type;
        if (!type && bare_shape(r, part->type).kind == SHAPE_ARRAY)
            type = type_pointer(types, type_void(types));
        if (!type || type->kind == TYPE_VOID)
            return (Made){0};
        if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)
            type = type_promote(types, type);
        fields[i] = (TypeField){with_names ? part->name : NULL, type_unqualified(types, type), 0};
        made.weight += parameter.weight;
    }
    made.type = type_function(types, type_unqualified(types, made.type), fields, shape->parts.count,
                              shape->is_variadic);
    if (shape->call.pops && !shape->is_variadic)
        made.type = type_called(types, made.type, shape->call);
    return made;
}

static const Type *make_scalar(ShapeReader *r, const Shape *shape) {
    uint64_t size = shape->size;
    if (size > 16 || !bits_is_power_of_two(size) || (shape->kind == SHAPE_FLOAT && size < 4))
        return NULL;
    if (shape->kind == SHAPE_BOOL && size == 1)
        return r->known->boolean;
    return shape->kind == SHAPE_FLOAT ? type_float(types_of(r), size)
                                      : type_int(types_of(r), size, shape->is_signed);
}

static const Type *make_enum(ShapeReader *r, const Shape *shape, const char *name) {
    Known *known = r->known;
    const Type *type = make_scalar(r, shape);
    if (!type || !name)
        return type;
    type = make_alias(r, name, type, hash_of(shape));
    if (g_hash_table_contains(known->enums, type->alias))
        return type;
    KnownEnum *values = ARENA_NEW(&known->arena, KnownEnum, 1);
    g_hash_table_insert(known->enums, (void *)type->alias, values);
    VEC_EACH (part, shape->parts) {
        int64_t value = (int64_t)part->position;
        if (!part->name || value != (int32_t)value || value == INT32_MIN)
            continue;
        const char *own = known_new_name(known, part->name);
        g_hash_table_add(known->alias_names, (void *)own);
        VEC_PUSH(&known->arena, *values, (KnownConstant){own, (int32_t)value});
    }
    return type;
}

static Made make_anew(ShapeReader *r, const Shape *shape, const char *hint) {
    TypeTable *types = types_of(r);
    Made made = {0};
    switch (shape->kind) {
    case SHAPE_BOOL:
    case SHAPE_INT:
    case SHAPE_FLOAT: made.type = make_scalar(r, shape); break;
    case SHAPE_ENUM:
        // A tag may also be the name of a variable.
        hint = shape->name ? arena_printf(&r->arena, "enum_%s", shape->name) : hint;
        made.type = make_enum(r, shape, hint);
        break;
    case SHAPE_SAME: return make(r, shape->target, hint);
    case SHAPE_CONST:
        made = make(r, shape->target, hint);
        made.type = made.type ? type_const(types, made.type) : NULL;
        break;
    case SHAPE_POINTER:
        made = make(r, shape->target, hint);
        made.type = type_pointer(types, made.type ? made.type : type_void(types));
        break;
    case SHAPE_ARRAY: return make_array(r, shape, hint);
    case SHAPE_FUNCTION: return make_function(r, shape, false);
    case SHAPE_TYPEDEF: return shape->name ? make_typedef(r, shape) : make(r, shape->target, hint);
    case SHAPE_STRUCT:
    case SHAPE_UNION: made.type = make_record(r, shape, hint); break;
    case SHAPE_VECTOR:
    case SHAPE_UNKNOWN: break;
    }
    return made;
}

// `hint` names a struct that has no tag.
static Made make(ShapeReader *r, ShapeHandle handle, const char *hint) {
    if (!handle.id)
        return (Made){type_void(types_of(r)), 1};
    const Made *cached = g_hash_table_lookup(r->made, handle.id);
    if (cached || r->depth >= DEEPEST || r->steps++ >= MOST_STEPS)
        return cached ? *cached : (Made){0};
    r->depth++;
    Shape shape = r->describe(r, handle);
    Made made = make_anew(r, &shape, hint);
    r->depth--;
    made = ++made.weight < HEAVIEST ? made : (Made){0};
    g_hash_table_insert(r->made, (void *)handle.id, arena_copy(&r->arena, &made, sizeof made));
    return made;
}

static const Type *finished(ShapeReader *r, const Type *type) {
    while (r->jobs.count) {
        r->steps = 0;
        complete(r, r->jobs.at[--r->jobs.count]->type);
    }
    r->steps = 0;
    return type;
}

const Type *shape_type(ShapeReader *reader, ShapeHandle handle) {
    return finished(reader, make(reader, handle, NULL).type);
}

const Type *shape_function(ShapeReader *reader, const Shape *shape) {
    return finished(reader, make_function(reader, shape, true).type);
}

void shape_reader_start(ShapeReader *reader) {
    reader->made = g_hash_table_new(NULL, NULL);
    reader->waiting = g_hash_table_new(NULL, NULL);
}

void shape_reader_end(ShapeReader *reader) {
    g_hash_table_destroy(reader->made);
    g_hash_table_destroy(reader->waiting);
    arena_free(&reader->arena);
}
