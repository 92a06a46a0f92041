// An array or struct whose first use is to be filled with constants gets them where it is declared:
//
//     int days[3];  *(long *)days = 0x1c0000001f;  days[2] = 31;        int days[3] = {31, 28, 31};
//
// Nothing can point to it before then, and what the stores leave out was undefined.
#include "decompile/idiom.h"

#include "decompile/tidy.h"

enum { WIDEST = 8, MOST_OBJECTS = 32, MOST_ITEMS = 256, LARGEST_OBJECT = 1 << 16 };

typedef struct {
    const Idioms *idioms;
    const CVariable *variable;
    uint8_t *bytes;          // an address counts as a byte of 1
    const CExpr **addresses; // by word
    bool *held;              // by byte: it has an address, or a statement that stays has set it
    bool *written;           // by byte
    uint64_t covered;        // in bytes, which may count twice
    VEC(CStmt **) links;     // to the statements that it stands for
    unsigned word, items;
    bool fails;
} Filling;

// A variable or a global, and an offset into it. The root is NULL if that is not evident.
typedef struct {
    const CExpr *root;
    uint64_t offset;
} Place;

static Place place_of(const CExpr *object);

static Place stepped(Place place, const CExpr *pointer, const CExpr *count) {
    if (!place.root || count->kind != C_INTEGER || count->value > LARGEST_OBJECT)
        return (Place){0};
    return (Place){place.root, place.offset + count->value * pointer->type->target->size};
}

static Place target_of(const CExpr *pointer) {
    if (pointer->type->kind != TYPE_POINTER)
        return pointer->type->kind == TYPE_ARRAY ? place_of(pointer) : (Place){0};
    switch (pointer->kind) {
    case C_CAST: return target_of(pointer->a);
    case C_ADDRESS: return place_of(pointer->a);
    case C_ADD: return stepped(target_of(pointer->a), pointer->a, pointer->b);
    default: return (Place){0};
    }
}

static Place place_of(const CExpr *object) {
    Place place = {0};
    switch (object->kind) {
    case C_VARIABLE:
    case C_SYMBOL: return (Place){object, 0};
    case C_DEREFERENCE: return target_of(object->a);
    case C_INDEX: return stepped(target_of(object->a), object->a, object->b);
    case C_MEMBER:
        place = place_of(object->a);
        return (Place){place.root, place.offset + object->field->offset};
    default: return place;
    }
}

static bool lies_within(const Filling *filling, Place place, uint64_t size) {
    return place.root && place.root->kind == C_VARIABLE &&
           place.root->variable == filling->variable && size <= LARGEST_OBJECT &&
           place.offset + size <= filling->variable->type->size;
}

static bool is_fixed_address(const CExpr *expr) {
    const CExpr *plain = idiom_uncast(expr), *root = target_of(expr).root;
    if (plain->kind == C_STRING || (plain->kind == C_SYMBOL && plain->type->kind == TYPE_FUNCTION))
        return true;
    return root && root->kind == C_SYMBOL && root->symbol->address;
}

// Writes `count` bytes and then zeros, up to `size`.
static bool put(Filling *filling, Place place, const void *bytes, uint64_t count, uint64_t size) {
    if (!lies_within(filling, place, size) || memchr(filling->held + place.offset, true, size))
        return false;
    memset(filling->bytes + place.offset, 0, size);
    memcpy(filling->bytes + place.offset, bytes, MIN(count, size));
    memset(filling->written + place.offset, true, size);
    filling->covered += size;
    return true;
}

static void put_address(Filling *filling, uint64_t offset, const CExpr *value) {
    filling->addresses[offset / filling->word] = value;
    memset(filling->bytes + offset, 1, filling->word);
    memset(filling->held + offset, true, filling->word);
}

static bool take_store(Filling *filling, const CExpr *step) {
    const CExpr *value = step->b;
    const Type *type = step->a->type;
    Place place = place_of(step->a);
    if (type->size > WIDEST)
        return false;
    if (value->kind == C_INTEGER ? type->kind == TYPE_INT || type->kind == TYPE_POINTER
                                 : value->kind == C_FLOAT && value->type->plain == type->plain) {
        uint64_t bits =
            GUINT64_TO_LE(value->kind == C_FLOAT ? value->value : (Uint128)c_integer_value(value));
        return put(filling, place, &bits, type->size, type->size);
    }
    if (type->kind != TYPE_POINTER || type->size != filling->word || place.offset % filling->word ||
        !is_fixed_address(value) || !put(filling, place, "", 0, filling->word))
        return false;
    put_address(filling, place.offset, value);
    return true;
}

// Compilers keep a long initialiser as constant data with no name. Its pointers must be to strings.
static bool take_constant(Filling *filling, Place place, Place from, uint64_t size) {
    const Idioms *idioms = filling->idioms;
    const Image *image = idioms->program->image;
    const CSymbol *symbol = from.root && from.root->kind == C_SYMBOL ? from.root->symbol : NULL;
    if (!symbol || symbol->kind != C_GLOBAL || !symbol->type->is_const ||
        globals_named(idioms->globals, symbol->name)->origin)
        return false;
    size_t available = 0;
    uint64_t start = symbol->address + from.offset;
    const uint8_t *bytes = image_bytes(image, start, &available);
    if (!size || available < size || size > (uint64_t)MOST_ITEMS * filling->word)
        return false;
    const CExpr *texts[MOST_ITEMS] = {0};
    for (uint64_t at = 0; at < size; at += filling->word) {
        const ImagePointer *pointer =
            image_pointer(image, start + at, MIN(filling->word, size - at));
        if (!pointer)
            continue;
        texts[at / filling->word] =
            globals_address(idioms->globals, idioms->tree, pointer->target, USE_ESCAPES);
        if (pointer->address != start + at || at + filling->word > size ||
            place.offset % filling->word ||
            idiom_uncast(texts[at / filling->word])->kind != C_STRING)
            return false;
    }
    if (!put(filling, place, bytes, size, size))
        return false;
    for (uint64_t at = 0; at < size; at += filling->word)
        if (texts[at / filling->word])
            put_address(filling, place.offset + at, texts[at / filling->word]);
    return true;
}

static bool take_call(Filling *filling, const CExpr *call) {
    const char *name = idiom_callee(call);
    if (call->count < 2)
        return false;
    Place place = target_of(call->items[0]);
    const CExpr *from = call->items[1], *size = call->items[call->count - 1];
    bool is_text = from->kind == C_STRING && !memchr(from->text, 0, from->count);
    bool copies = strcmp(name, "memcpy") == 0;
    if (is_text && strcmp(name, "strcpy") == 0)
        return put(filling, place, from->text, from->count, from->count + 1);
    if (size->kind != C_INTEGER)
        return false;
    if (is_text && (strcmp(name, "strncpy") == 0 || (copies && size->value <= from->count + 1)))
        return put(filling, place, from->text, from->count, size->value);
    if (copies)
        return take_constant(filling, place, target_of(from), size->value);
    return c_is_integer(from, 0) && strcmp(name, "memset") == 0 &&
           put(filling, place, "", 0, size->value);
}

// Whether the step only sets a known place, to a value that has nothing to do with the variable.
static bool pass_store(const Filling *filling, const CExpr *step) {
    Place place = step->op == C_ASSIGN ? place_of(step->a) : (Place){0};
    if (!lies_within(filling, place, step->type->size) || tidy_mentions(step->b, filling->variable))
        return false;
    memset(filling->held + place.offset, true, step->type->size);
    return true;
}

// Takes the stores that come before any other use, while only plain statements lie between them.
static void gather(Filling *filling, CStmt **link) {
    Arena *arena = filling->idioms->tree->arena;
    filling->bytes = ARENA_NEW(arena, uint8_t, filling->variable->type->size);
    filling->written = ARENA_NEW(arena, bool, filling->variable->type->size);
    filling->held = ARENA_NEW(arena, bool, filling->variable->type->size);
    filling->word = filling->idioms->program->image->pointer_size;
    filling->addresses =
        ARENA_NEW(arena, const CExpr *, filling->variable->type->size / filling->word + 1);
    for (; (*link)->next && ((*link)->kind == C_STEP || (*link)->kind == C_DECLARE);
         link = &(*link)->next) {
        const CExpr *step = (*link)->expr;
        if (!idiom_mentions(*link, filling->variable))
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
        if (s->kind == C_LABEL || idiom_mentions(s, filling->variable)) {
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

// The number of bytes up to the last that is not zero.
static uint64_t length_of(const uint8_t *bytes, uint64_t size) {
    while (size && !bytes[size - 1])
        size--;
    return size;
}

static const CExpr *scalar(Filling *filling, const Type *type, uint64_t offset) {
    CTree *tree = filling->idioms->tree;
    const CExpr *address = filling->addresses[offset / filling->word];
    uint64_t bits = 0;
    memcpy(&bits, filling->bytes + offset, MIN(type->size, WIDEST));
    bits = GUINT64_FROM_LE(bits);
    if (address && type->kind == TYPE_POINTER && offset % filling->word == 0)
        return type_assignable(type, address->type) ? address : c_cast(tree, type, address);
    filling->fails |= address || filling->addresses[(offset + type->size - 1) / filling->word] ||
                      type->size > WIDEST || (bits && type->kind == TYPE_POINTER) ||
                      (bits > 1 && type->kind == TYPE_BOOL);
    return type->kind == TYPE_FLOAT ? c_float(tree, type, bits)
                                    : c_integer(tree, type, bits, C_ANY_BASE);
}

static bool is_string(const uint8_t *bytes, uint64_t length, const Type *type) {
    bool is_text = type->kind == TYPE_ARRAY && type->target->kind == TYPE_INT &&
                   type->target->size == 1 && length && length < type->size;
    for (uint64_t i = 0; is_text && i < length; i++)
        is_text = g_ascii_isprint(bytes[i]) || g_ascii_isspace(bytes[i]);
    return is_text;
}

static TypeField part_of(const Type *type, uint64_t index) {
    return type->kind == TYPE_ARRAY ? (TypeField){NULL, type->target, index * type->target->size}
                                    : type->fields[index];
}

static const CExpr *initialiser(Filling *filling, const Type *type, uint64_t offset) {
    CTree *tree = filling->idioms->tree;
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_STRUCT)
        return scalar(filling, type, offset);
    const uint8_t *bytes = filling->bytes + offset;
    uint64_t length = length_of(bytes, type->size), end = 0;
    if (is_string(bytes, length, type))
        return c_string(tree, (const char *)bytes, length);
    const CExpr *zero = c_integer(tree, type_int(tree->types, 4, true), 0, C_ANY_BASE);
    VEC(const CExpr *) items = {0};
    for (uint64_t i = 0; i < type->count && end < length && !filling->fails; i++) {
        bool is_array = type->kind == TYPE_ARRAY;
        TypeField part = part_of(type, i);
        filling->fails |= type->is_union || length_of(bytes + end, part.offset - end) ||
                          ++filling->items > MOST_ITEMS;
        end = part.offset + part.type->size;
        bool is_shown = is_array || length_of(bytes + part.offset, part.type->size);
        VEC_PUSH(tree->arena, items,
                 is_shown ? initialiser(filling, part.type, offset + part.offset) : zero);
    }
    filling->fails |= end < length;
    return c_initialiser(tree, type, items.count ? items.at : &zero, MAX(items.count, 1));
}

static bool is_needed(const bool *needed, uint64_t start, uint64_t end) {
    return start < end && (!needed || memchr(needed + start, true, end - start));
}

bool idiom_needs_padding(const Type *type, const bool *needed) {
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_STRUCT)
        return type->kind == TYPE_FLOAT && type->size > WIDEST && is_needed(needed, 0, type->size);
    if (type->kind == TYPE_ARRAY && !idiom_needs_padding(type->target, NULL))
        return false;
    uint64_t end = 0;
    for (uint64_t i = 0; i < type->count && !type->is_union; i++) {
        TypeField part = part_of(type, i);
        // Wider gaps are printed as members.
        if ((part.offset - end < part.type->align && is_needed(needed, end, part.offset)) ||
            idiom_needs_padding(part.type, needed ? needed + part.offset : NULL))
            return true;
        end = part.offset + part.type->size;
    }
    return (type->is_union || type->size - end < type->align) && is_needed(needed, end, type->size);
}

static void initialise(Idioms *idioms, CStmt *declaration) {
    enum { SMALL = 64 };
    Filling filling = {.idioms = idioms, .variable = declaration->expr->variable};
    const Type *type = filling.variable->type;
    search(&filling, &idioms->function->body, false);
    // One store is shorter as it is, and a large buffer would be cleared for nothing.
    if (!filling.links.count ||
        (filling.links.count == 1 && (*filling.links.at[0])->expr->kind != C_CALL &&
         filling.covered * 2 < type->size) ||
        (filling.covered * 2 < type->size && type->size > SMALL))
        return;
    const CExpr *value = initialiser(&filling, type, 0);
    if (filling.fails || idiom_needs_padding(type, filling.written))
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
    for (CStmt *s = idioms->function->body; s && s->kind == C_DECLARE && count < MOST_OBJECTS;
         s = s->next) {
        const Type *type = s->expr->type;
        bool is_aggregate = type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT;
        if (s->expr->kind == C_VARIABLE && is_aggregate && s->expr->variable->in_memory &&
            type->size <= LARGEST_OBJECT) {
            initialise(idioms, s);
            count++;
        }
    }
}
