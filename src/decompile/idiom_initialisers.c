// An array whose first use is to be filled with constants gets them where it is declared:
//
//     int days[3];  *(long *)days = 0x1c0000001f;  days[2] = 31;        int days[3] = {31, 28, 31};
//
// Nothing can point to it before then, and what the stores leave out was undefined.
#include "decompile/idiom.h"

#include "decompile/tidy.h"

enum { MOST_ARRAYS = 32, MOST_ITEMS = 256, LARGEST_ARRAY = 1 << 16 };

typedef struct {
    CTree *tree;
    const Globals *globals;
    const Image *image;
    const CVariable *array;
    const Type *element;
    uint8_t *bytes;
    const CExpr **addresses; // by element
    bool *computed;          // by element: a statement that stays has set it
    uint64_t covered;        // in bytes, which may count twice
    VEC(CStmt **) links;     // to the statements that it stands for
} Filling;

static bool find_object(const Filling *filling, const CExpr *object, int64_t *offset);

static bool find_step(const CExpr *pointer, const CExpr *count, int64_t *offset) {
    if (count->kind != C_INTEGER || count->value > LARGEST_ARRAY)
        return false;
    *offset += (int64_t)(count->value * pointer->type->target->size);
    return true;
}

// Adds where in the array the pointer points; false if that is not evident.
static bool find_pointer(const Filling *filling, const CExpr *pointer, int64_t *offset) {
    if (pointer->type->kind != TYPE_POINTER && pointer->type->kind != TYPE_ARRAY)
        return false;
    switch (pointer->kind) {
    case C_VARIABLE: return pointer->variable == filling->array;
    case C_CAST: return find_pointer(filling, pointer->a, offset);
    case C_ADDRESS: return find_object(filling, pointer->a, offset);
    case C_ADD:
        return find_pointer(filling, pointer->a, offset) &&
               find_step(pointer->a, pointer->b, offset);
    default: return false;
    }
}

static bool find_object(const Filling *filling, const CExpr *object, int64_t *offset) {
    if (object->kind == C_VARIABLE)
        return object->variable == filling->array;
    return (object->kind == C_DEREFERENCE || object->kind == C_INDEX) &&
           find_pointer(filling, object->a, offset) &&
           (object->kind == C_DEREFERENCE || find_step(object->a, object->b, offset));
}

static bool is_fixed_address(const CExpr *expr) {
    expr = idiom_uncast(expr);
    if (expr->kind == C_ADD)
        return expr->b->kind == C_INTEGER && is_fixed_address(expr->a);
    if (expr->kind == C_SYMBOL)
        return expr->type->kind == TYPE_ARRAY || expr->type->kind == TYPE_FUNCTION;
    return expr->kind == C_STRING ||
           (expr->kind == C_ADDRESS && !expr->effects && !expr->variables);
}

// Writes `count` bytes and then zeros, up to `size`.
static bool put(Filling *filling, int64_t offset, const void *bytes, uint64_t count,
                uint64_t size) {
    uint64_t unit = filling->element->size;
    if (!size || size > LARGEST_ARRAY || offset + size > filling->array->type->size)
        return false;
    for (uint64_t i = offset / unit; i <= (offset + size - 1) / unit; i++)
        if (filling->addresses[i] || filling->computed[i])
            return false;
    memset(filling->bytes + offset, 0, size);
    memcpy(filling->bytes + offset, bytes, MIN(count, size));
    filling->covered += size;
    return true;
}

static void put_address(Filling *filling, int64_t offset, const CExpr *value) {
    const Type *element = filling->element;
    filling->addresses[offset / element->size] =
        type_assignable(element, value->type) ? value : c_cast(filling->tree, element, value);
}

static bool take_store(Filling *filling, const CExpr *step) {
    const CExpr *value = step->b;
    const Type *type = step->a->type, *element = filling->element;
    int64_t offset = 0;
    if (!find_object(filling, step->a, &offset) || type->size > sizeof(uint64_t))
        return false;
    if (value->kind == C_INTEGER ? type->kind == TYPE_INT || type->kind == TYPE_POINTER
                                 : value->kind == C_FLOAT && value->type->plain == type->plain) {
        uint64_t bits =
            GUINT64_TO_LE(value->kind == C_FLOAT ? value->value : (Uint128)c_integer_value(value));
        return (element->kind != TYPE_POINTER || !bits) &&
               put(filling, offset, &bits, type->size, type->size);
    }
    if (type->kind != TYPE_POINTER || element->kind != TYPE_POINTER ||
        offset % (int64_t)type->size || !is_fixed_address(value) ||
        !put(filling, offset, "", 0, type->size))
        return false;
    put_address(filling, offset, value);
    return true;
}

// Compilers keep a long initialiser as a constant object with no name.
static bool take_constant(Filling *filling, int64_t offset, const CExpr *from, uint64_t size) {
    from = idiom_uncast(from);
    from = from->kind == C_ADDRESS ? from->a : from->type->kind == TYPE_ARRAY ? from : NULL;
    if (!from || from->kind != C_SYMBOL || from->symbol->kind != C_GLOBAL ||
        !from->type->is_const || globals_named(filling->globals, from->symbol->name)->origin ||
        size > from->type->size)
        return false;
    size_t available = 0;
    uint64_t address = from->symbol->address, unit = filling->element->size;
    const uint8_t *bytes = image_bytes(filling->image, address, &available);
    if (available < size || offset % (int64_t)unit || size % unit)
        return false;
    if (filling->element->kind != TYPE_POINTER)
        return !image_pointer(filling->image, address, size) &&
               put(filling, offset, bytes, size, size);
    const CExpr *texts[MOST_ITEMS];
    for (uint64_t i = 0; i < size / unit; i++) {
        const ImagePointer *pointer = image_pointer(filling->image, address + i * unit, unit);
        if (i == MOST_ITEMS || !pointer || pointer->address != address + i * unit)
            return false;
        texts[i] = globals_address(filling->globals, filling->tree, pointer->target, USE_ESCAPES);
        if (idiom_uncast(texts[i])->kind != C_STRING)
            return false;
    }
    if (!put(filling, offset, "", 0, size))
        return false;
    for (uint64_t i = 0; i < size / unit; i++)
        put_address(filling, offset + (int64_t)(i * unit), texts[i]);
    return true;
}

static bool take_call(Filling *filling, const CExpr *call) {
    const char *name = idiom_callee(call);
    int64_t offset = 0;
    if (call->count < 2 || !find_pointer(filling, call->items[0], &offset))
        return false;
    const CExpr *from = call->items[1], *size = call->items[call->count - 1];
    bool is_text = from->kind == C_STRING && filling->element->kind != TYPE_POINTER &&
                   !memchr(from->text, 0, from->count);
    if (is_text && strcmp(name, "strcpy") == 0)
        return put(filling, offset, from->text, from->count, from->count + 1);
    if (size->kind != C_INTEGER)
        return false;
    if (is_text && (strcmp(name, "strncpy") == 0 ||
                    (strcmp(name, "memcpy") == 0 && size->value <= from->count + 1)))
        return put(filling, offset, from->text, from->count, size->value);
    if (strcmp(name, "memcpy") == 0)
        return take_constant(filling, offset, from, size->value);
    return c_is_integer(from, 0) && strcmp(name, "memset") == 0 &&
           put(filling, offset, "", 0, size->value);
}

// Whether the step only sets a known place, to a value that has nothing to do with the array.
static bool pass_store(const Filling *filling, const CExpr *step) {
    int64_t offset = 0;
    uint64_t size = step->type->size, unit = filling->element->size;
    if (step->op != C_ASSIGN || tidy_mentions(step->b, filling->array) ||
        !find_object(filling, step->a, &offset) || offset + size > filling->array->type->size)
        return false;
    for (uint64_t i = offset / unit; i * unit < offset + size; i++)
        filling->computed[i] = true;
    return true;
}

static bool mentions(const CStmt *s, const CVariable *variable) {
    return (s->expr && tidy_mentions(s->expr, variable)) ||
           (s->kind == C_FOR && s->step && tidy_mentions(s->step, variable));
}

// Takes the stores that come before any other use, while only plain statements lie between them.
static void gather(Filling *filling, CStmt **link) {
    Arena *arena = filling->tree->arena;
    filling->bytes = ARENA_NEW(arena, uint8_t, filling->array->type->size);
    filling->computed = ARENA_NEW(arena, bool, filling->array->type->count);
    filling->addresses = ARENA_NEW(arena, const CExpr *, filling->array->type->count);
    for (; (*link)->next && ((*link)->kind == C_STEP || (*link)->kind == C_DECLARE);
         link = &(*link)->next) {
        const CExpr *step = (*link)->expr;
        if (!mentions(*link, filling->array))
            continue;
        if (step->op == C_ASSIGN ? take_store(filling, step)
                                 : step->kind == C_CALL && take_call(filling, step))
            VEC_PUSH(arena, filling->links, link);
        else if (!pass_store(filling, step))
            return;
    }
}

// Looks for the first use. Returns false once it is found, or a label may lead back to it.
static bool search(Filling *filling, CStmt **link, bool in_loop) {
    for (; *link; link = &(*link)->next) {
        CStmt *s = *link;
        if (s->kind == C_DECLARE && s->expr->kind == C_VARIABLE)
            continue;
        if (s->kind == C_LABEL || mentions(s, filling->array)) {
            if (s->kind == C_STEP && !in_loop)
                gather(filling, link);
            return false;
        }
        bool loops = in_loop || s->kind == C_FOR || s->kind == C_DO;
        if (!search(filling, &s->body, loops) || !search(filling, &s->other, loops))
            return false;
    }
    return true;
}

static const CExpr *item(const Filling *filling, uint64_t index) {
    const Type *type = filling->element;
    uint64_t bits = 0;
    memcpy(&bits, filling->bytes + index * type->size, type->size);
    if (filling->addresses[index])
        return filling->addresses[index];
    return type->kind == TYPE_FLOAT
               ? c_float(filling->tree, type, GUINT64_FROM_LE(bits))
               : c_integer(filling->tree, type, GUINT64_FROM_LE(bits), C_ANY_BASE);
}

// NULL if it would be too long.
static const CExpr *initialiser(const Filling *filling) {
    const Type *type = filling->array->type;
    uint64_t length = type->size, unit = filling->element->size, text = 0;
    while (length && !filling->bytes[length - 1] && !filling->addresses[(length - 1) / unit])
        length--;
    while (text < length &&
           (g_ascii_isprint(filling->bytes[text]) || g_ascii_isspace(filling->bytes[text])))
        text++;
    if (unit == 1 && text == length && length && length < type->size)
        return c_string(filling->tree, (const char *)filling->bytes, length);
    uint64_t count = MAX((length + unit - 1) / unit, 1);
    if (count > MOST_ITEMS)
        return NULL;
    const CExpr *items[MOST_ITEMS];
    for (uint64_t i = 0; i < count; i++)
        items[i] = item(filling, i);
    return c_compound(filling->tree, type, items, count);
}

static void initialise(Idioms *idioms, CStmt *declaration) {
    enum { SMALL = 64 };
    const CVariable *array = declaration->expr->variable;
    Filling filling = {.tree = idioms->tree,
                       .globals = idioms->globals,
                       .image = idioms->image,
                       .array = array,
                       .element = array->type->target};
    search(&filling, &idioms->function->body, false);
    // A large buffer of which little is set would be cleared for nothing.
    bool pays = filling.links.count && filling.covered > filling.element->size &&
                (filling.covered * 2 >= array->type->size || array->type->size <= SMALL);
    const CExpr *value = pays ? initialiser(&filling) : NULL;
    if (!value)
        return;
    declaration->expr = c_binary(idioms->tree, C_ASSIGN, declaration->expr, value);
    while (filling.links.count) {
        CStmt **link = filling.links.at[--filling.links.count];
        declaration->origin = c_join_origins(idioms->tree, (*link)->origin, declaration->origin);
        *link = (*link)->next;
    }
}

void idiom_initialisers(Idioms *idioms) {
    unsigned count = 0;
    for (CStmt *s = idioms->function->body; s && s->kind == C_DECLARE && count < MOST_ARRAYS;
         s = s->next) {
        const Type *type = s->expr->type;
        if (s->expr->kind != C_VARIABLE || type->kind != TYPE_ARRAY || type->size > LARGEST_ARRAY)
            continue;
        TypeKind kind = type->target->kind;
        if (type->target->size <= 8 &&
            (kind == TYPE_INT || kind == TYPE_FLOAT || kind == TYPE_POINTER)) {
            initialise(idioms, s);
            count++;
        }
    }
}
