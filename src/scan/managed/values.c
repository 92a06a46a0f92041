// Carriers, and the search of a value for the texts that it leads to.
#include "scan/managed/managed.h"

enum { DEEPEST = 4, MOST_LOADS = 96, LONGEST_CHANGED = 32 };

Source *text_derive(Explorer *x, Source *parent, unsigned traits) {
    Source *source = ARENA_NEW(x->arena, Source, 1);
    unsigned inherited =
        parent->traits ? parent->traits & TEXT_INHERITED : TEXT_CARRIED | TEXT_EXACT;
    *source = (Source){
        NULL,           parent->kind, parent->function, parent->variable,
        parent->number, parent->spot, .parent = parent, .traits = (uint16_t)(inherited | traits)};
    return source;
}

bool text_is_examined(const Source *source) {
    while (source && !source->is_examined)
        source = source->parent;
    return source;
}

bool text_is_only_arguments(const Explorer *x, const Source *source) {
    unsigned readings = 0;
    for (const Source *each = x->path.sources; each; each = each->next)
        readings += each->kind == SOURCE_ARGUMENT;
    return source->kind == SOURCE_ARGUMENT && readings == 1 && g_str_equal(x->root->name, "main");
}

bool text_has_trait(const Source *source, unsigned trait) {
    while (source && !(source->traits & trait))
        source = source->parent;
    return source;
}

Term text_number(Explorer *x, Source *source, unsigned size) {
    while (source->parent)
        source = source->parent;
    Term number = term_symbol(x, size, FROM_INPUT | FROM_NUMBER);
    term_info(x, number)->symbol->source = source;
    return number;
}

// Behind a pointer lie a text's bytes, or the words of a list's elements, which are tested apart.
Value managed_read(Explorer *x, const Write *write, Term offset, unsigned size) {
    bool is_behind = write->origin == FROM_INPUT, is_new;
    bool is_byte = is_behind && size < x->word && write->source->traits & TEXT_EXACT;
    Term term = term_keyed(x, hash_with(hash_with(KEY_CONTENTS, write->id), offset), size,
                           is_byte ? FROM_INPUT : FROM_DERIVED, &is_new);
    Symbol *symbol = term_info(x, term)->symbol;
    if (is_new) {
        symbol->source =
            is_behind && size == x->word ? text_derive(x, write->source, 0) : write->source;
        symbol->is_character = is_behind && size == 1;
        // A vector's length is its last word.
        if (!is_behind && write->source->traits & TEXT_RAW && size == x->word &&
            ir_is_const(x->terms, offset, 2 * x->word))
            write->source->length = term;
    }
    return value_of(term);
}

Source *text_source(Explorer *x, Term a) {
    if (!(term_origin(x, a) & (FROM_INPUT | FROM_DERIVED | FROM_CALLER)))
        return NULL;
    const Symbol *symbol = term_info(x, a)->symbol;
    const Object *object = symbol || ir_op(x->terms, a) != IR_ADD ? NULL : pointer_of(x, a).object;
    symbol = object ? term_info(x, object->base)->symbol : symbol;
    Source *source = symbol ? symbol->source : NULL;
    return source && (source->traits || symbol->offset || source->kind == SOURCE_CALLER) ? source
                                                                                         : NULL;
}

int64_t extent_of(Explorer *x, Pointer at) {
    int64_t offset, size = 0;
    if (!at.object || !range_known(x, at.offset, &offset) || offset < 0)
        return 0;
    if (at.object->region)
        size = at.object->region->end - at.object->region->start;
    else if (at.object->size && !range_known(x, at.object->size, &size))
        size = 0;
    return MAX(size - offset, 0);
}

static Term word_at(Explorer *x, Pointer at, int64_t offset, unsigned size) {
    return memory_load(x, (Pointer){at.object, term_plus(x, at.offset, offset)}, size).term;
}

typedef struct {
    Explorer *x;
    unsigned reach, loads;
    bool examines;
    Pieces pieces;
} Search;

// The words of one string are one piece.
static void add_source(Search *s, Source *source, bool is_first) {
    Piece *last = s->pieces.count ? &s->pieces.at[s->pieces.count - 1] : NULL;
    if (s->examines)
        PATH_SET(s->x, source->is_examined, true);
    if (last && last->source &&
        (last->source == source ||
         (s->reach == ONE_TEXT && source->parent && last->source->parent == source->parent)))
        last->is_examined |= text_is_examined(source);
    else
        VEC_PUSH(s->x->arena, s->pieces, (Piece){source, NULL, is_first, text_is_examined(source)});
}

static void add_constant(Search *s, Pointer at, Term length, bool is_first) {
    Explorer *x = s->x;
    int64_t most = extent_of(x, at), given, character;
    // Swift's literals have a flag above their length.
    if (length && range_known(x, length, &given))
        most = MIN(most, given & UINT32_MAX);
    char text[MOST_KNOWN + 1] = "";
    int64_t count = 0;
    while (count < MIN(most, MOST_KNOWN) && range_known(x, word_at(x, at, count, 1), &character) &&
           character)
        text[count++] = (char)character;
    if (count || at.object->entity)
        VEC_PUSH(x->arena, s->pieces,
                 (Piece){NULL, arena_printf(x->arena, "%s", text), is_first, false});
}

static Source *source_in(Explorer *x, Store *store) {
    const Write *write = memory_log(x, store);
    while (write && !write->source)
        write = write->next;
    return write ? write->source : NULL;
}

// A reference to an element of a list is as well tested as the text that lies there.
static Source *tested_element(Explorer *x, Term value, Source *list) {
    Pointer at = list->traits && object_of(x, value) ? pointer_of(x, value) : (Pointer){0};
    for (unsigned i = 0; at.object && i < ONE_TEXT; i++) {
        Source *word = text_source(x, word_at(x, at, i * x->word, x->word));
        if (word && word->is_examined)
            return word;
    }
    return list;
}

static void search(Search *s, Term value, Term length, unsigned depth, bool is_first) {
    Explorer *x = s->x;
    Source *source = text_source(x, value);
    source = source && !s->examines ? tested_element(x, value, source) : source;
    Object *object = source || depth == DEEPEST ? NULL : object_of(x, value);
    Pointer at = object ? pointer_of(x, value) : (Pointer){0};
    int64_t extent = extent_of(x, at);
    if (at.object && !object->region && !extent)
        source = object->kind == OBJECT_UNKNOWN && !object->store->is_stable
                     ? NULL
                     : source_in(x, object->store);
    else if (at.object && (!extent || extent < x->word))
        source = text_source(x, word_at(x, at, 0, 1));
    if (source)
        add_source(s, source, is_first);
    if (source || !at.object || object->freed || (object->entity && object->entity->routine))
        return;
    uint32_t before = s->pieces.count;
    // Of memory that we know nothing of, only what the path has put there can matter.
    int64_t count = object->kind == OBJECT_UNKNOWN && memory_log(x, object->store)->length
                        ? ONE_TEXT
                        : MIN(extent / x->word, s->reach);
    Term next = count ? word_at(x, at, 0, x->word) : 0;
    for (int64_t i = 0; i < count && s->loads < MOST_LOADS; i++, s->loads++) {
        Term word = next;
        next = i + 1 < count ? word_at(x, at, (i + 1) * x->word, x->word) : 0;
        search(s, word, next, depth + 1, !i);
        if (s->reach == ONE_TEXT && s->pieces.count > before && !text_source(x, word))
            break;
    }
    if (s->pieces.count == before && !s->examines &&
        (object->kind == OBJECT_HEAP || (object->entity && object->entity->is_constant)))
        add_constant(s, at, length, is_first);
}

Pieces pieces_of(Explorer *x, Term value, Term length, unsigned reach) {
    Search s = {.x = x, .reach = reach};
    search(&s, value, length, 0, true);
    return s.pieces;
}

Piece piece_from_input(Pieces pieces) {
    VEC_EACH (piece, pieces)
        if (piece->source)
            return *piece;
    return (Piece){0};
}

// What is shorter starts a comment or an option.
bool pieces_may_part(Pieces sought) {
    return sought.count && sought.at->text && strlen(sought.at->text) > 2;
}

void text_note_measured(Explorer *x, Source *source) {
    if (source)
        PATH_SET(x, source->traits, (uint16_t)(source->traits | TEXT_MEASURED));
}

void text_examine(Explorer *x, Term value, unsigned reach) {
    search(&(Search){.x = x, .reach = reach, .examines = true}, value, 0, 0, true);
}

Object *block_behind(Explorer *x, Term address) {
    Pointer at = object_of(x, address) ? pointer_of(x, address) : (Pointer){0};
    int64_t count = MIN(extent_of(x, at) / x->word, MANY_TEXTS);
    for (int64_t i = 0; i < count; i++) {
        Object *object = object_of(x, word_at(x, at, i * x->word, x->word));
        if (object && object->kind == OBJECT_HEAP)
            return object;
    }
    return NULL;
}

static bool loosen_carrier(Explorer *x, Term term, void *context) {
    Symbol *symbol = term_info(x, term)->symbol;
    (void)context;
    if (symbol->source && symbol->source->traits & (TEXT_UNSIZED | TEXT_DECODED) &&
        !symbol->is_loose)
        PATH_SET(x, symbol->is_loose, true);
    return false;
}

// Input is left where it is, since an unknown in its place would end the trail. Returns the source
// that the value leads to, or NULL.
static Source *give_away(Explorer *x, Term value, bool may_change, unsigned depth,
                         unsigned *loads) {
    if (term_origin(x, value) & (FROM_INPUT | FROM_DERIVED)) {
        term_loosen(x, value);
        term_find(x, value, loosen_carrier, NULL);
    }
    Source *source = text_source(x, value);
    Object *object = source || depth == DEEPEST ? NULL : object_of(x, value);
    Pointer at =
        object && !object->store->is_stable && !(object->entity && object->entity->is_constant)
            ? pointer_of(x, value)
            : (Pointer){0};
    if (!at.object)
        return source;
    int64_t extent = extent_of(x, at);
    source = object->kind == OBJECT_UNKNOWN ? NULL : text_source(x, word_at(x, at, 0, 1));
    if (source && !source->traits)
        return source;
    if (!extent || extent > LONGEST_CHANGED * x->word || *loads > MOST_LOADS) {
        if (may_change && !source && (extent || object->size))
            memory_write(x, extent ? at : (Pointer){object, term_word(x, 0)},
                         (Write){.kind = WRITE_UNKNOWN,
                                 .origin = FROM_STATE,
                                 .length = extent ? term_word(x, extent) : object->size});
        else if (may_change && !source)
            memory_forget(x, value);
        return source;
    }
    for (int64_t offset = 0, size; offset < extent; offset += size, ++*loads) {
        size = extent - offset >= x->word ? x->word : extent - offset >= 4 ? 4 : 1;
        Term word = word_at(x, at, offset, size);
        Source *inner = give_away(x, word, may_change, depth + 1, loads);
        source = source ? source : inner;
        if (may_change && !text_source(x, word))
            memory_store(x, (Pointer){object, term_plus(x, at.offset, offset)},
                         memory_read(x, result_new(x, inner ? text_derive(x, inner, 0) : NULL),
                                     term_word(x, 0), size));
    }
    return source;
}

void value_give_away(Explorer *x, Term value, bool may_change) {
    give_away(x, value, may_change, 0, &(unsigned){0});
}
