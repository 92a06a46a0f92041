// Finds where a string ends, by walking the writes that it is made of.
//
// Where they leave its length open, a symbol stands for it, and notes are added to the store: this
// many characters and then a NUL. Later readers find those, and so agree.
#include "scan/engine/explorer.h"

enum { MOST_PIECES = 300, DEEPEST_COPY = 8 };

typedef enum { STOP_NUL, STOP_LIMIT, STOP_UNDEFINED, STOP_LOST } Stop;

typedef struct {
    Explorer *x;
    Text *text;
    unsigned width, pieces;
    Term position;
    bool is_open;   // some bytes that were passed may be NUL
    bool is_opaque; // and nothing says that input could leave the NUL out
} Walk;

static void pass(Walk *w, unsigned origin, Source *source) {
    w->text->is_constant = false;
    w->text->origin |= origin;
    w->text->source = w->text->source ? w->text->source : source;
    w->is_open = true;
    w->is_opaque |= origin != FROM_INPUT;
}

static void append(Text *text, int64_t character) {
    if (text->is_constant && text->known_count < MOST_KNOWN)
        text->known[text->known_count++] =
            character > 0 && character < 0x100 ? (char)character : '?';
    else
        text->is_constant = false;
}

// Keeps `*end` the earlier of the two. If that is not known, the newer one stays.
static void shorten(Walk *w, Term *end, Term other) {
    if (!*end || (!path_knows_order(w->x, *end, other) && path_knows_order(w->x, other, *end)))
        *end = other;
}

// The newest write that holds the position, and where a newer one or its own end takes over.
static const Write *piece_at(Walk *w, const Write *log, Term *end) {
    Explorer *x = w->x;
    Range here = range_of(x, w->position);
    for (unsigned count = 1; log->length; log = log->next, count++) {
        x->steps += count % 32 == 0;
        if (here.low >= log->high)
            continue;
        bool has_begun = here.high >= log->low && path_knows_order(x, log->offset, w->position);
        if (!has_begun) {
            // An element somewhere in an array may come before the position or after it.
            if (log->ends_text || path_knows_order(x, w->position, log->offset))
                shorten(w, end, log->offset);
            else if (!log->is_note)
                pass(w, FROM_STATE, log->source);
            continue;
        }
        Term past = log->is_exact ? term_word(x, log->high)
                                  : term_binary(x, IR_ADD, log->offset, log->length);
        if (path_knows_order(x, past, w->position))
            continue;
        if (log->kind == WRITE_VALUE && log->offset != w->position &&
            !path_knows_order(x, term_plus(x, w->position, 1), past)) {
            if (!log->is_note)
                pass(w, FROM_STATE, NULL);
            continue;
        }
        shorten(w, end, past);
        break;
    }
    return log;
}

// Returns whether it is the NUL.
static bool take_character(Walk *w, Term character) {
    Explorer *x = w->x;
    int64_t value;
    if (range_known(x, character, &value)) {
        if (value)
            append(w->text, w->width == 1 ? (uint8_t)value : value);
        return !value;
    }
    bool was_open = w->is_open, was_opaque = w->is_opaque;
    pass(w, term_is_free(x, character) ? FROM_INPUT : origin_blurred(term_origin(x, character)),
         term_source(x, character));
    if (range_of(x, character).least) {
        w->is_open = was_open;
        w->is_opaque = was_opaque;
    }
    return false;
}

static Stop walk(Walk *w, const Write *log, Term limit, unsigned depth);

static Stop walk_copy(Walk *w, const Write *write, Term end, unsigned depth) {
    Explorer *x = w->x;
    Term shift = term_binary(x, IR_SUB, write->from_offset, write->offset);
    bool was_open = w->is_open, was_opaque = w->is_opaque;
    w->position = term_binary(x, IR_ADD, w->position, shift);
    Stop stop = depth < DEEPEST_COPY
                    ? walk(w, write->from, term_binary(x, IR_ADD, end, shift), depth + 1)
                    : STOP_LOST;
    w->position = term_binary(x, IR_SUB, w->position, shift);
    if (stop == STOP_LOST)
        pass(w, FROM_STATE, write->source);
    if (write->width) {
        w->is_open = was_open;
        w->is_opaque = was_opaque;
    } else if (stop != STOP_LOST && stop != STOP_LIMIT) {
        if (path_knows_order(x, term_plus(x, w->position, 1), end))
            return stop;
        // The copy may have stopped just short of the NUL, or anywhere.
        if (!path_knows_order(x, end, w->position))
            pass(w, term_is_free(x, end) && term_is_free(x, w->position) ? FROM_INPUT : FROM_STATE,
                 NULL);
    }
    w->position = end;
    return STOP_LIMIT;
}

// Constant data is read straight from the file.
static bool walk_file(Walk *w, const Entity *home, Term end) {
    int64_t at, limit = INT64_MAX;
    size_t room = 0;
    const uint8_t *bytes = home->is_constant && range_known(w->x, w->position, &at) &&
                                   (!end || range_known(w->x, end, &limit))
                               ? image_bytes(home->unit->image, home->address + (uint64_t)at, &room)
                               : NULL;
    if (!bytes || (uint64_t)at >= home->size)
        return false;
    // The bytes of a pointer say only where our loader put its target.
    uint64_t address = home->address + (uint64_t)at;
    room = MIN(room, home->size - (uint64_t)at);
    const ImagePointer *pointer = image_pointer(home->unit->image, address, room);
    room = pointer ? MAX(pointer->address, address) - address : room;
    size_t i = 0;
    for (uint32_t character = 0; i + w->width <= room && at + (int64_t)i < limit; i += w->width) {
        memcpy(&character, bytes + i, w->width);
        if (!character)
            break;
        append(w->text, character);
    }
    w->position = term_word(w->x, at + (int64_t)i);
    return i;
}

static Stop walk(Walk *w, const Write *log, Term limit, unsigned depth) {
    Explorer *x = w->x;
    for (; w->pieces < MOST_PIECES && !x->is_over; w->pieces++) {
        if (limit && path_knows_order(x, limit, w->position))
            return STOP_LIMIT;
        Term end = 0;
        const Write *write = piece_at(w, log, &end);
        if (limit)
            shorten(w, &end, limit);
        if (write->kind == WRITE_UNDEFINED)
            return STOP_UNDEFINED;
        if (write->entity && walk_file(w, write->entity, end))
            continue;
        if (write->kind == WRITE_COPY) {
            Stop stop = walk_copy(w, write, end, depth);
            if (stop != STOP_LIMIT)
                return stop;
            continue;
        }
        Term character = write->kind == WRITE_VALUE || write->kind == WRITE_FILL || write->entity
                             ? memory_read(x, write, w->position, w->width).term
                             : 0;
        if (character && (write->kind == WRITE_VALUE || ir_op(x->terms, character) == IR_CONST)) {
            if (take_character(w, character))
                return STOP_NUL;
            bool is_run = write->kind == WRITE_FILL && term_size(x, write->value.term) <= w->width;
            w->text->is_constant &= !is_run;
            w->position = is_run ? end : term_plus(x, w->position, w->width);
            continue;
        }
        bool was_open = w->is_open, was_opaque = w->is_opaque;
        pass(w,
             write->kind == WRITE_INPUT ? FROM_INPUT
             : write->origin            ? write->origin
                                        : FROM_STATE,
             write->source);
        if (write->width) {
            w->is_open = was_open;
            w->is_opaque = was_opaque;
        }
        if (!end)
            return STOP_LOST;
        w->position = end;
    }
    pass(w, FROM_STATE, NULL);
    return STOP_LOST;
}

static void write_end(Explorer *x, Pointer at, Term length, unsigned width, bool is_note) {
    at.offset = term_binary(x, IR_ADD, at.offset, length);
    memory_write(x, at,
                 (Write){.kind = WRITE_VALUE,
                         .length = term_word(x, width),
                         .ends_text = true,
                         .is_note = is_note,
                         .value = value_of(term_const(x, width, 0))});
}

void text_copy(Explorer *x, Pointer to, Pointer from, Term length, unsigned width) {
    memory_copy(x, to, from, length, width);
    write_end(x, to, length, width, false);
}

Pointer text_scratch(Explorer *x, Write contents) {
    Object *object = ARENA_NEW(x->arena, Object, 1);
    object->store = store_new(x, contents);
    return (Pointer){object, term_word(x, 0)};
}

// A length for a text that may end anywhere up to `most` bytes, which may be 0 for no limit.
static Term open_length(Walk *w, Term most) {
    Explorer *x = w->x;
    Text *text = w->text;
    int64_t longest = most ? CLAMP(range_of(x, most).high, 0, LONGEST_TEXT) : LONGEST_TEXT;
    unsigned origin = !w->is_opaque                 ? FROM_INPUT
                      : text->origin == FROM_SYSTEM ? FROM_SYSTEM
                                                    : origin_blurred(text->origin);
    Term count = term_between(x, x->word, origin, MIN(text->known_count, longest / w->width),
                              longest / w->width);
    term_info(x, count)->symbol->source = text->source;
    Term length = term_times(x, count, w->width);
    if (most && ir_op(x->terms, most) != IR_CONST)
        path_assume(x, term_binary(x, IR_SLE, length, most));
    return length;
}

Text text_measure(Explorer *x, Pointer at, unsigned width, Term most) {
    Text text = {.is_constant = true};
    Walk w = {x, &text, width, .is_opaque = !at.object};
    if (!at.object) {
        text = (Text){.origin = FROM_STATE};
        text.length = open_length(&w, most);
        return text;
    }
    const Object *object = at.object;
    const Write *log = memory_log(x, object->store);
    Term start = w.position = pointer_place(x, at);
    Term end =
        object->size && object->kind != OBJECT_TEXT ? term_plus(x, object->size, object->shift) : 0;
    Term reach = most ? term_binary(x, IR_ADD, start, most) : 0;
    bool is_limited = most && ir_op(x->terms, most) == IR_CONST &&
                      range_of(x, most).most < LONGEST_TEXT &&
                      (!end || !path_knows_order(x, term_plus(x, end, 1), reach));
    Stop stop = walk(&w, log, is_limited ? reach : end, 0);
    Term passed = term_binary(x, IR_SUB, w.position, start);
    bool is_cut = most && (stop == STOP_LIMIT ? is_limited : stop != STOP_NUL);
    text.is_undefined = stop == STOP_UNDEFINED && w.position == start && !w.is_open;
    text.is_unended = !most && !w.is_opaque && (stop == STOP_UNDEFINED || stop == STOP_LIMIT);
    text.is_constant &= stop == STOP_NUL;
    text.length = passed;
    if (!w.is_open && (stop == STOP_NUL || (stop == STOP_LIMIT && is_limited)))
        return text;
    w.is_opaque |= !w.is_open;
    // Where the buffer ends is not where the NUL is, so that is one character sooner.
    Term longest = stop == STOP_NUL                         ? passed
                   : is_cut                                 ? most
                   : stop == STOP_LOST || text.is_undefined ? 0
                                                            : term_plus(x, passed, -(int64_t)width);
    text.length = open_length(&w, longest && range_of(x, longest).high >= 0 ? longest : 0);
    if (!is_cut) {
        memory_write(x, at,
                     (Write){.kind = WRITE_COPY,
                             .length = text.length,
                             .width = width,
                             .is_note = true,
                             .from = log,
                             .from_offset = start,
                             .source = text.source});
        write_end(x, at, text.length, width, true);
    }
    return text;
}
