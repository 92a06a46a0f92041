// Making and interning types. Scalars are made with the table, and each type remembers its pointer
// and const forms, so the common requests take no lock.
#include "types/table.h"

#include <assert.h>
#include <stdatomic.h>

typedef struct Node Node;
typedef _Atomic(const Type *) Cached;

struct Node {
    Type type;
    Cached pointer, constant;
    const Type *unqualified; // of a const type
    Node *next_variant;      // a struct's const and typedef forms, which type_define completes
};

static Node *node_of(const Type *type) {
    return (Node *)type;
}

// A `plain` of NULL means the new type itself.
static Node *add_node(TypeTable *table, Type type) {
    Node *node = ARENA_NEW(&table->arena, Node, 1);
    node->type = type;
    if (!type.plain)
        node->type.plain = &node->type;
    if (type.plain && type.kind == TYPE_STRUCT) {
        node->next_variant = node_of(type.plain)->next_variant;
        node_of(type.plain)->next_variant = node;
    }
    return node;
}

static guint hash_type(gconstpointer key) {
    const Type *type = key;
    if (type->alias || type->tag)
        return g_str_hash(type->alias ? type->alias : type->tag);
    uint64_t hash = (uintptr_t)type->target + type->count;
    for (uint64_t i = 0; type->kind == TYPE_FUNCTION && i < type->count; i++)
        hash = hash * 31 + (uintptr_t)type->fields[i].type;
    return (guint)(hash ^ hash >> 32);
}

static gboolean equal_types(gconstpointer first, gconstpointer second) {
    const Type *a = first, *b = second;
    if (a->alias || b->alias)
        return a->named == b->named && g_strcmp0(a->alias, b->alias) == 0;
    if (a->tag || b->tag)
        return g_strcmp0(a->tag, b->tag) == 0;
    if (a->kind != b->kind || a->target != b->target || a->count != b->count ||
        a->is_variadic != b->is_variadic || memcmp(&a->call, &b->call, sizeof a->call) != 0)
        return false;
    for (uint64_t i = 0; a->kind == TYPE_FUNCTION && i < a->count; i++)
        if (a->fields[i].type != b->fields[i].type ||
            g_strcmp0(a->fields[i].name, b->fields[i].name) != 0)
            return false;
    return true;
}

static const char *copy_name(TypeTable *table, const char *name) {
    return arena_text(&table->arena, name);
}

static const TypeField *copy_fields(TypeTable *table, const TypeField *fields, uint64_t count) {
    TypeField *copy = arena_copy(&table->arena, fields, count * sizeof *fields);
    for (uint64_t i = 0; i < count; i++)
        copy[i].name = copy_name(table, fields[i].name);
    return copy;
}

static const Type *intern(TypeTable *table, Type type) {
    g_rec_mutex_lock(&table->lock);
    Type *found = g_hash_table_lookup(table->interned, &type);
    if (!found) {
        type.alias = copy_name(table, type.alias);
        type.tag = copy_name(table, type.tag);
        if (type.kind == TYPE_FUNCTION)
            type.fields = copy_fields(table, type.fields, type.count);
        found = &add_node(table, type)->type;
        g_hash_table_add(table->interned, found);
    }
    g_rec_mutex_unlock(&table->lock);
    return found;
}

static const Type *add_scalar(TypeTable *table, TypeKind kind, unsigned size, bool is_signed) {
    // 32-bit x86 has the only 12-byte scalar, and aligns it to 4.
    uint32_t align = size == 12                          ? 4
                     : size == 8 && kind != TYPE_POINTER ? table->model.double_align
                                                         : MAX(size, 1);
    Type type = {.kind = kind, .size = size, .align = align, .is_signed = is_signed};
    return &add_node(table, type)->type;
}

// A form of `base` that has a spelling of its own, and needs no typedef from us.
static const Type *add_spelling(TypeTable *table, const Type *base, const char *spelling,
                                TypeTwin twin, const char *header) {
    Type type = *base;
    type.alias = spelling;
    type.twin = twin;
    type.header = header;
    return &add_node(table, type)->type;
}

static const Type *named_vector(TypeTable *table, const char *name, const Type *element,
                                unsigned size) {
    g_autoptr(GString) spelling = g_string_new(NULL);
    type_print(spelling, element, NULL);
    g_string_append_printf(spelling, " __attribute__((vector_size(%u), aligned(1)))", size);
    Type type = {.kind = TYPE_FLOAT, .twin = TWIN_VECTOR, .size = size, .align = 1};
    type.target = element;
    type.alias = spelling->str;
    return type_alias(table, name, intern(table, type));
}

const Type *type_vector(TypeTable *table, const Type *element, unsigned size) {
    char name[sizeof "float64x16"];
    const char *kind = element->kind == TYPE_FLOAT ? "float" : element->is_signed ? "int" : "uint";
    g_snprintf(name, sizeof name, "%s%ux%u", kind, (unsigned)element->size * 8,
               size / (unsigned)element->size);
    return named_vector(table, name, element, size);
}

static void add_integers(TypeTable *table) {
    // Where long has 4 bytes, the type of 8 is long long itself.
    bool wide = table->model.long_size == 8;
    for (int sign = 0; sign < 2; sign++) {
        for (unsigned i = 0; i < TYPE_WIDTHS; i++) {
            Type *type = (Type *)add_scalar(table, TYPE_INT, 1u << i, sign);
            if (type->size == 8 && !wide)
                type->twin = TWIN_LONG_LONG;
            if (type->size == 1 && sign != table->model.char_is_signed)
                type->twin = TWIN_SIGNED_CHAR;
            table->ints[sign][i] = type;
        }
        const Type *byte = table->ints[sign][0], *quad = table->ints[sign][3];
        const char *long_long = sign ? "long long" : "unsigned long long";
        const char *character = sign ? "signed char" : "unsigned char";
        table->long_longs[sign] =
            quad->twin ? quad : add_spelling(table, quad, long_long, TWIN_LONG_LONG, NULL);
        table->chars[sign] =
            byte->twin ? byte : add_spelling(table, byte, character, TWIN_SIGNED_CHAR, NULL);
    }
}

// On x86-64 under System V it is an array of one struct, whose tag no program can name. Arm's
// standards, which also make char unsigned, have a struct, which is passed just as a pointer would
// be. Elsewhere it is a pointer.
static void add_va_list(TypeTable *table) {
    const Type *offset = type_int(table, 4, false), *area = type_pointer(table, table->void_type);
    const Type *state = type_struct(table, "__va_list_tag");
    bool is_struct = !table->model.char_is_signed;
    if (!is_struct && table->model.va_list_size == area->size) {
        const Type *text = type_pointer(table, type_char(table));
        table->va_list_type = table->va_list_object =
            add_spelling(table, text, "va_list", TWIN_NONE, "stdarg.h");
        return;
    }
    TypeField fields[] = {{"gp_offset", offset, 0},
                          {"fp_offset", offset, 4},
                          {"overflow_arg_area", area, 8},
                          {"reg_save_area", area, 8 + area->size}};
    type_define(table, state, fields, is_struct ? 0 : G_N_ELEMENTS(fields),
                table->model.va_list_size);
    node_of(state)->type.align = area->align;
    node_of(state)->pointer =
        add_spelling(table, area, NULL, TWIN_VA_LIST, is_struct ? NULL : "stdarg.h");
    table->va_list_type =
        add_spelling(table, type_array(table, state, 1), "va_list", TWIN_VA_LIST, "stdarg.h");
    table->va_list_object = is_struct ? add_spelling(table, state, "va_list", TWIN_NONE, "stdarg.h")
                                      : table->va_list_type;
}

const Type *type_va_list(const TypeTable *table) {
    return table->va_list_object;
}

TypeTable *type_table_new(TypeModel model) {
    TypeTable *table = g_new0(TypeTable, 1);
    table->model = model;
    table->interned = g_hash_table_new(hash_type, equal_types);
    g_rec_mutex_init(&table->lock);
    table->void_type = add_scalar(table, TYPE_VOID, 0, false);
    table->bool_type = add_scalar(table, TYPE_BOOL, 1, false);
    table->floats[0] = add_scalar(table, TYPE_FLOAT, 4, true);
    table->floats[1] = add_scalar(table, TYPE_FLOAT, 8, true);
    table->floats[2] = add_scalar(table, TYPE_FLOAT, model.long_double_size, true);
    add_integers(table);
    table->vector = model.has_quad ? table->floats[2]
                                   : named_vector(table, "vector128", table->long_longs[1], 16);
    const Type *size = type_int(table, model.pointer_size, false);
    const Type *difference = type_int(table, model.pointer_size, true);
    const Type *wide_char =
        type_int(table, model.wchar_size, model.char_is_signed && model.wchar_size == 4);
    table->size_type = add_spelling(table, size, "size_t", size->twin, "stddef.h");
    table->difference_type = add_spelling(table, difference, "ptrdiff_t", size->twin, "stddef.h");
    table->wide_char = add_spelling(table, wide_char, "wchar_t", TWIN_NONE, "stddef.h");
    add_va_list(table);
    return table;
}

void type_table_free(TypeTable *table) {
    if (!table)
        return;
    g_hash_table_destroy(table->interned);
    g_rec_mutex_clear(&table->lock);
    arena_free(&table->arena);
    g_free(table);
}

TypeModel type_model(const TypeTable *table) {
    return table->model;
}

const Type *type_void(TypeTable *table) {
    return table->void_type;
}

const Type *type_bool(TypeTable *table) {
    return table->bool_type;
}

const Type *type_int(TypeTable *table, unsigned size, bool is_signed) {
    assert(size && size <= 16);
    return table->ints[is_signed][size <= 1 ? 0 : size > 8 ? 4 : g_bit_storage(size - 1)];
}

const Type *type_char(TypeTable *table) {
    return table->ints[table->model.char_is_signed][0];
}

const Type *type_float(TypeTable *table, unsigned size) {
    return table->floats[size > 8 ? 2 : size > 4];
}

const Type *type_in_register(TypeTable *table, unsigned size) {
    return size == 16 ? table->vector : type_float(table, size);
}

const Type *type_pointer(TypeTable *table, const Type *target) {
    Cached *cached = &node_of(target)->pointer;
    const Type *known = atomic_load_explicit(cached, memory_order_acquire);
    if (known)
        return known;
    g_rec_mutex_lock(&table->lock);
    if (!*cached) {
        Type type = {.kind = TYPE_POINTER, .target = target};
        type.size = type.align = table->model.pointer_size;
        if (target->plain != target)
            type.plain = type_pointer(table, target->plain);
        *cached = &add_node(table, type)->type;
    }
    g_rec_mutex_unlock(&table->lock);
    return *cached;
}

const Type *type_array(TypeTable *table, const Type *element, uint64_t count) {
    Type type = {.kind = TYPE_ARRAY, .target = element, .count = count};
    type.size = element->size * count;
    type.align = element->align;
    type.is_const = element->is_const;
    if (element->plain != element)
        type.plain = type_array(table, element->plain, count);
    return intern(table, type);
}

const Type *type_const(TypeTable *table, const Type *type) {
    if (type->is_const || type->kind == TYPE_FUNCTION)
        return type;
    if (type->kind == TYPE_ARRAY)
        return type_array(table, type_const(table, type->target), type->count);
    Cached *cached = &node_of(type)->constant;
    const Type *known = atomic_load_explicit(cached, memory_order_acquire);
    if (known)
        return known;
    g_rec_mutex_lock(&table->lock);
    if (!*cached) {
        Node *node = add_node(table, *type);
        node->type.is_const = true;
        node->unqualified = type;
        *cached = &node->type;
    }
    g_rec_mutex_unlock(&table->lock);
    return *cached;
}

const Type *type_unqualified(TypeTable *table, const Type *type) {
    if (!type->is_const)
        return type;
    if (type->kind == TYPE_ARRAY)
        return type_array(table, type_unqualified(table, type->target), type->count);
    const Type *unqualified = node_of(type)->unqualified;
    return unqualified ? unqualified : type_unqualified(table, type->named);
}

const Type *type_alias(TypeTable *table, const char *alias, const Type *type) {
    g_rec_mutex_lock(&table->lock); // so that no type_define comes between the copy and its use
    Type named = *type;
    named.alias = alias;
    named.named = type;
    named.header = NULL;
    const Type *result = intern(table, named);
    g_rec_mutex_unlock(&table->lock);
    return result;
}

const Type *type_function(TypeTable *table, const Type *result, const TypeField *parameters,
                          unsigned count, bool is_variadic) {
    TypeField *fields = g_new0(TypeField, 2 * (size_t)count + 1), *plain_fields = fields + count;
    bool is_plain = result->plain == result;
    for (unsigned i = 0; i < count; i++) {
        fields[i] = (TypeField){parameters[i].name, parameters[i].type, 0};
        plain_fields[i].type = parameters[i].type->plain;
        is_plain &= !fields[i].name && fields[i].type == plain_fields[i].type;
    }
    Type type = {.kind = TYPE_FUNCTION, .align = 1, .count = count, .is_variadic = is_variadic};
    type.target = result->plain;
    type.fields = plain_fields;
    const Type *function = intern(table, type);
    if (!is_plain) {
        type.target = result;
        type.fields = fields;
        type.plain = function;
        function = intern(table, type);
    }
    g_free(fields);
    return function;
}

const Type *type_called(TypeTable *table, const Type *function, TypeCall call) {
    if (!memcmp(&function->call, &call, sizeof call))
        return function;
    Type type = *function;
    type.call = call;
    type.alias = NULL;
    type.named = NULL;
    type.plain = function->plain == function ? NULL : type_called(table, function->plain, call);
    return intern(table, type);
}

const Type *type_struct(TypeTable *table, const char *tag) {
    return intern(table, (Type){.kind = TYPE_STRUCT, .align = 1, .tag = tag});
}

const Type *type_guessed_struct(TypeTable *table, const char *tag) {
    g_rec_mutex_lock(&table->lock);
    Type type = {.kind = TYPE_STRUCT, .align = 1, .tag = copy_name(table, tag)};
    while (g_hash_table_contains(table->interned, &type))
        type.tag = arena_printf(&table->arena, "%s_", type.tag);
    Node *node = add_node(table, type);
    g_rec_mutex_unlock(&table->lock);
    return &node->type;
}

const Type *type_union(TypeTable *table, const char *tag) {
    return intern(table, (Type){.kind = TYPE_STRUCT, .is_union = true, .align = 1, .tag = tag});
}

void type_define(TypeTable *table, const Type *type, const TypeField *fields, unsigned count,
                 uint64_t size) {
    uint32_t align = 1;
    bool is_packed = false;
    for (unsigned i = 0; i < count; i++) {
        align = MAX(align, fields[i].type->align);
        is_packed |= fields[i].offset % fields[i].type->align != 0;
    }
    is_packed |= size % align != 0;
    g_rec_mutex_lock(&table->lock);
    if (!type->fields) {
        const TypeField *copy = copy_fields(table, fields, count);
        for (Node *node = node_of(type->plain); node; node = node->next_variant) {
            node->type.fields = copy;
            node->type.count = count;
            node->type.size = size;
            node->type.align = is_packed ? 1 : align;
            node->type.is_packed = is_packed;
        }
    }
    g_rec_mutex_unlock(&table->lock);
}
