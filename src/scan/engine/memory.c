// Reads and writes stores. Where it can't be told whether a write reached what is read, the value
// is one that we know nothing of: so it is never the cause of a finding.
#include "scan/managed/managed.h"

enum { DEEPEST_COPY = 12, MOST_REACHED = 2000, NEAR_END = 4 };
static const int64_t FAR = 1LL << 60;

const Write *write_new(Explorer *x, const Write *next, Write write) {
    write.next = next;
    write.id = ++x->writes;
    if (write.length) {
        Range offset = range_of(x, write.offset), length = range_of(x, write.length);
        write.is_exact = offset.low == offset.high && length.low == length.high;
        write.low = CLAMP(offset.low, -FAR, FAR);
        write.high = CLAMP(offset.high, -FAR, FAR) + (int64_t)MIN(length.most, (uint64_t)FAR);
        // An index that we know nothing of is not negative.
        IrPlace place = ir_place(x->terms, write.offset);
        if (write.low < -(1 << 30) && !term_is_free(x, write.offset))
            write.low = MIN(place.offset, write.high);
    }
    return arena_copy(x->arena, &write, sizeof write);
}

const Write *memory_log(Explorer *x, Store *store) {
    if (store->is_shared && !store->is_stable && store->havocs != x->path.havocs) {
        Write unknown = {.kind = WRITE_UNKNOWN,
                         .origin = FROM_STATE,
                         .parameters = store->parameters,
                         .entity = store->entity};
        PATH_SET(x, store->log, write_new(x, NULL, unknown));
        PATH_SET(x, store->havocs, x->path.havocs);
    }
    return store->log;
}

static Term keyed_in(Explorer *x, const Write *write, unsigned kind, Term offset, unsigned size,
                     unsigned origin, Symbol **made) {
    bool is_new;
    Term symbol =
        term_keyed(x, hash_with(hash_with(kind, write->id), offset), size, origin, &is_new);
    *made = is_new ? term_info(x, symbol)->symbol : NULL;
    return symbol;
}

static Value blurred(Explorer *x, const Write *write, Term offset, unsigned size, unsigned origin) {
    Symbol *made;
    Term symbol = keyed_in(x, write, KEY_BLUR, offset, size, origin_blurred(origin), &made);
    if (made && term_origin(x, symbol) == FROM_DERIVED)
        made->from = offset;
    return value_of(symbol);
}

static Term argument_text(Explorer *x, const Write *write, Term offset) {
    Symbol *made;
    Term symbol = keyed_in(x, write, KEY_CONTENTS, offset, x->word, FROM_SYSTEM, &made);
    int64_t place = 0;
    if (made) {
        made->leads_to_text = true;
        made->source = ARENA_NEW(x->arena, Source, 1);
        *made->source = (Source){
            .kind = SOURCE_ARGUMENT,
            .spot = spot_now(x),
            .number = range_known(x, offset, &place) && !write->entity ? place / x->word : 1};
    }
    return symbol;
}

// Returns 0 where the file does not say.
static Term in_file(Explorer *x, const Write *write, Term offset, unsigned size) {
    const Entity *home = write->entity;
    const Image *image = home->unit->image;
    int64_t at;
    uint64_t low = 0;
    if (!range_known(x, offset, &at) || size > 8)
        return 0;
    uint64_t address = home->address + (uint64_t)at;
    const ImageSymbol *symbol =
        home->kind == ENTITY_IMPORT ? image_symbol_at(image, address) : NULL;
    if (symbol && size == x->word && g_str_equal(symbol->name, "optarg"))
        return argument_text(x, write, offset);
    bool is_first = write->kind == WRITE_FILE && x->root->is_main && !x->world->has_constructors &&
                    !x->root->is_called && home->kind != ENTITY_IMPORT;
    if (home->routine || at < 0 || (uint64_t)at + size > home->size ||
        (!is_first && !entity_is_fixed(home, at, size)))
        return 0;
    const ImagePointer *pointer = image_pointer(image, address, size);
    if (pointer)
        return pointer->address == address && size == x->word
                   ? pointer_in_file(x, home->unit, pointer->target, pointer->target)
                   : 0;
    const ImageSection *section = image_section(image, address);
    return section && (!section->bytes || image_read(image, address, size, &low))
               ? term_const(x, size, low)
               : 0;
}

static Value unknown_contents(Explorer *x, const Write *write, Term offset, unsigned size) {
    Term known = write->entity ? in_file(x, write, offset, size) : 0;
    if (known)
        return value_of(known);
    if (write->entity && write->entity->is_constant)
        return blurred(x, write, offset, size, term_origin(x, offset));
    bool is_system =
        write->entity && write->entity->kind == ENTITY_IMPORT && write->entity->declaration;
    Symbol *made;
    Term symbol = keyed_in(x, write, KEY_CONTENTS, offset, size,
                           is_system       ? FROM_SYSTEM
                           : write->origin ? write->origin
                                           : FROM_STATE,
                           &made);
    if (made) {
        made->parameters = write->parameters;
        made->from = term_origin(x, offset) & FROM_INPUT ? offset : 0;
    }
    return value_of(symbol);
}

static Term filled(Explorer *x, const Write *write, Term offset, unsigned size) {
    unsigned element = term_size(x, write->value.term);
    int64_t value, distance = 0;
    bool is_known = range_known(x, write->value.term, &value) && element <= 8;
    if (is_known && (!value || (element == 1 && size <= 8)))
        return term_const(x, size, (uint8_t)value * 0x0101010101010101);
    if (size != element &&
        !range_known(x, term_binary(x, IR_SUB, offset, write->offset), &distance))
        return 0;
    return distance % element + size <= element
               ? term_extract(x, write->value.term, distance % element, size)
               : 0;
}

static Value read_within(Explorer *x, const Write *log, Term offset, unsigned size, unsigned depth);

static Value contents(Explorer *x, const Write *write, Term offset, unsigned size, unsigned depth) {
    Symbol *made;
    Term term = 0;
    switch (write->kind) {
    case WRITE_FILL:
        term = filled(x, write, offset, size);
        return term ? (Value){term, write->value.mark}
                    : blurred(x, write, offset, size, FROM_STATE);
    case WRITE_COPY:
        if (depth == DEEPEST_COPY)
            return blurred(x, write, offset, size, FROM_STATE);
        if (write->from_offset != write->offset)
            offset = term_binary(x, IR_ADD, term_binary(x, IR_SUB, offset, write->offset),
                                 write->from_offset);
        return read_within(x, write->from, offset, size, depth + 1);
    case WRITE_INPUT:
        term = keyed_in(x, write, KEY_CONTENTS, offset, size, FROM_INPUT, &made);
        if (made) {
            made->source = write->source;
            made->offset = write->offset ? term_binary(x, IR_SUB, offset, write->offset) : offset;
            made->is_character = size <= 4;
        }
        return value_of(term);
    case WRITE_UNDEFINED:
        term = term_symbol(x, size, FROM_UNDEFINED);
        term_info(x, term)->symbol->spot = spot_now(x);
        return value_of(term);
    case WRITE_ARGUMENTS:
        return size == x->word ? value_of(argument_text(x, write, offset))
                               : blurred(x, write, offset, size, FROM_STATE);
    case WRITE_CARRIED: return managed_read(x, write, offset, size);
    case WRITE_CLASSES:
        term = keyed_in(x, write, KEY_CONTENTS, offset, size,
                        origin_blurred(term_origin(x, offset)), &made);
        if (made) {
            made->from = offset;
            made->is_classes = size == 2;
        }
        return value_of(term);
    default: return unknown_contents(x, write, offset, size);
    }
}

static Value in_halves(Explorer *x, const Write *log, Term offset, unsigned size, unsigned depth) {
    if (!bits_is_power_of_two(size) || size == 1)
        return blurred(x, log, offset, size, FROM_STATE);
    Term low = read_within(x, log, offset, size / 2, depth).term;
    Term high = read_within(x, log, term_plus(x, offset, size / 2), size / 2, depth).term;
    return value_of(term_make(x, (IrNode){.op = IR_INSERT,
                                          .size = size,
                                          .aux = size / 2,
                                          .a = term_resize(x, low, size, false),
                                          .b = high}));
}

// Where a read starts, counted from a write's start and from its end.
typedef struct {
    Int128 least, most, least_past, most_past;
} Distance;

static Distance distance_of(Explorer *x, const Write *write, Term offset, Range range) {
    if (write->is_exact && range.low == range.high)
        return (Distance){(Int128)range.low - write->low, (Int128)range.low - write->low,
                          (Int128)range.low - write->high, (Int128)range.low - write->high};
    Linear sum = linear_difference(x, offset, write->offset);
    Distance distance = {linear_least(x, &sum), linear_most(x, &sum), 0, 0};
    int64_t length;
    if (range_known(x, write->length, &length))
        return (Distance){distance.least, distance.most, distance.least - length,
                          distance.most - length};
    linear_add(x, &sum, write->length, -1, false);
    distance.least_past = linear_least(x, &sum);
    distance.most_past = linear_most(x, &sum);
    return distance;
}

// A read that may be of the last of some bytes, or just past them, is tried each way. A loop's
// trial round stands for all that came before the end.
static bool comes_before(Explorer *x, Term offset, Term end) {
    Term before = term_binary(x, IR_SLT, offset, end);
    if (!loop_is_on_trial(x, offset))
        return path_settle(x, before);
    path_assume(x, before);
    return true;
}

static bool holds_input(const Write *write) {
    return write->source && write->kind != WRITE_VALUE;
}

// What an array's element is given does not land in a member of another size.
static bool misses_member(const Explorer *x, const Write *write, Range offset, unsigned size) {
    return write->kind == WRITE_VALUE && !write->is_exact && offset.low == offset.high &&
           term_size(x, write->value.term) != size;
}

// Whether a value can't be trusted once a write may have covered it.
static bool is_lost_to_blur(const Explorer *x, Term value, bool spares_constants) {
    unsigned origin = term_origin(x, value);
    return origin & FROM_UNDEFINED ||
           !(spares_constants || (term_info(x, value)->symbol && !(origin & FROM_ADDRESS)));
}

// Whether the read may be of the NUL that this write ends a text with.
static bool may_meet_nul(Explorer *x, const Write *write, Distance d, Term offset, unsigned size) {
    return write->ends_text && size == term_size(x, write->value.term) &&
           (d.most <= NEAR_END || loop_is_on_trial(x, offset)) && d.least <= 0;
}

static Value read_within(Explorer *x, const Write *log, Term offset, unsigned size,
                         unsigned depth) {
    Range range = range_of(x, offset);
    const Write *write = log, *blur = NULL;
    bool spares_constants = true, is_inside = false;
    Value value = {0};
    for (unsigned count = 1; write->length && !x->is_over; write = write->next, count++) {
        x->steps += count % 32 == 0;
        if (range.high <= write->low - size || range.low >= write->high)
            continue;
        Distance d = distance_of(x, write, offset, range);
        if (d.most <= -(Int128)size || d.least_past >= 0)
            continue;
        is_inside = d.least >= 0 && d.most_past <= -(Int128)size;
        if (is_inside && write->kind == WRITE_VALUE && d.least == d.most)
            value = (Value){term_extract(x, write->value.term, (unsigned)d.least, size),
                            write->value.mark};
        if (value.term || (is_inside && write->kind != WRITE_VALUE))
            break;
        is_inside = false;
        if (d.least == d.most && d.least_past == d.most_past) {
            value = in_halves(x, write, offset, size, depth);
            break;
        }
        if (may_meet_nul(x, write, d, offset, size)) {
            if (!comes_before(x, offset, write->offset) &&
                path_settle(x, term_binary(x, IR_SLE, offset, write->offset)))
                return write->value;
            range = range_of(x, offset);
            continue;
        }
        if (write->is_note)
            continue;
        if (holds_input(write) && d.least >= 0) {
            is_inside = write->is_exact && (d.most_past <= NEAR_END || loop_is_on_trial(x, offset));
            if (!is_inside ||
                comes_before(x, offset, term_binary(x, IR_ADD, write->offset, write->length)))
                break;
            is_inside = false;
            continue;
        }
        if (write->kind == WRITE_VALUE)
            memory_share(x, write->value.term);
        spares_constants &= misses_member(x, write, range, size);
        blur = blur ? blur : write;
    }
    if (x->is_over)
        return value_of(term_const(x, size, 0));
    value = value.term ? value : contents(x, write, offset, size, depth);
    if (blur && is_lost_to_blur(x, value.term, spares_constants)) {
        memory_share(x, value.term);
        return blurred(x, blur, offset, size, blur->is_exact ? term_origin(x, offset) : FROM_STATE);
    }
    if (is_inside && !blur && write->width == size && term_origin(x, value.term) &&
        !range_of(x, value.term).least)
        path_assume(x, term_not(x, term_is_zero(x, value.term)));
    return value;
}

Value memory_read(Explorer *x, const Write *log, Term offset, unsigned size) {
    return read_within(x, log, offset, size, 0);
}

Term pointer_place(Explorer *x, Pointer at) {
    return term_plus(x, at.offset, at.object->shift);
}

Value memory_load(Explorer *x, Pointer at, unsigned size) {
    if (!at.object)
        return value_of(term_symbol(x, size, FROM_STATE));
    Value value = memory_read(x, memory_log(x, at.object->store), pointer_place(x, at), size);
    Term undefined = term_symbol_from(x, value.term, FROM_UNDEFINED);
    Symbol *symbol = undefined ? term_info(x, undefined)->symbol : NULL;
    if (symbol && !symbol->identity) {
        symbol->name = object_title(x, at.object);
        symbol->identity =
            at.object->region ? hash_with(at.object->owner->routine->id, (uint64_t)at.object->shift)
            : at.object->born.frame
                ? hash_with(at.object->born.frame->routine->id, at.object->born.node)
                : 1;
        symbol->since = at.object->born.time;
    }
    return value;
}

static void note_written(Explorer *x, const Store *store) {
    x->summary.touches |= store->parameters;
    x->summary.writes_elsewhere |= store->is_shared && !store->parameters && !store->born;
}

static void share_log(Explorer *x, const Write *log, bool forgets, unsigned *budget);

static void share(Explorer *x, Term address, bool forgets, unsigned *budget) {
    const Symbol *symbol = term_info(x, address)->symbol;
    Object *object = object_of(x, address);
    x->summary.touches |= symbol ? symbol->parameters : 0;
    Store *store = object ? object->store : NULL;
    if (!store || (store->entity && store->entity->is_constant))
        return;
    x->summary.touches |= store->parameters;
    const Write *log = memory_log(x, store);
    bool was_shared = store->is_shared;
    if (!was_shared) {
        PATH_SET(x, store->is_shared, true);
        PATH_SET(x, store->havocs, x->path.havocs);
    }
    if (forgets && !store->is_stable) {
        PATH_SET(x, store->havocs, x->path.havocs - 1);
        memory_log(x, store);
        note_written(x, store);
    }
    if (!was_shared || (forgets && !store->is_stable))
        share_log(x, log, forgets, budget);
}

static void share_log(Explorer *x, const Write *log, bool forgets, unsigned *budget) {
    for (; log && *budget; log = log->next) {
        --*budget;
        if (log->kind == WRITE_VALUE || log->kind == WRITE_FILL)
            share(x, log->value.term, forgets, budget);
        else if (log->kind == WRITE_COPY && !log->width)
            share_log(x, log->from, forgets, budget);
    }
}

void memory_share(Explorer *x, Term address) {
    share(x, address, false, &(unsigned){MOST_REACHED});
}

void memory_forget(Explorer *x, Term address) {
    share(x, address, true, &(unsigned){MOST_REACHED});
}

void memory_havoc(Explorer *x) {
    x->path.havocs = ++x->writes;
    x->summary.writes_elsewhere = true;
}

void memory_write(Explorer *x, Pointer at, Write write) {
    if (!at.object || at.object->store->is_shared) {
        if (write.value.term)
            memory_share(x, write.value.term);
        else if (write.kind == WRITE_COPY && !write.width)
            share_log(x, write.from, false, &(unsigned){MOST_REACHED});
    }
    if (!at.object || ir_is_const(x->terms, write.length, 0))
        return;
    Store *store = at.object->store;
    const Write *log = memory_log(x, store);
    write.offset = pointer_place(x, at);
    if (!write.is_note)
        note_written(x, store);
    bool is_fixed = ir_op(x->terms, write.offset) == IR_CONST;
    if (x->path.loop && write.kind == WRITE_VALUE && is_fixed) {
        Change *change = ARENA_NEW(x->arena, Change, 1);
        *change =
            (Change){x->path.changes, store, log, write.offset, term_size(x, write.value.term)};
        x->path.changes = change;
    }
    Write swept = is_fixed || write.is_note ? (Write){0} : loop_swept(x, &write);
    if (swept.length)
        log = write_new(x, log, swept);
    else if (log->offset == write.offset && log->length == write.length && !write.is_note)
        log = log->next;
    Write *made = (Write *)write_new(x, log, write);
    // It was checked against its object, so it does not reach the neighbours.
    int64_t size;
    if (!made->is_exact && at.object->size && range_known(x, at.object->size, &size))
        made->high = MIN(made->high, at.object->shift + size);
    for (uint32_t i = 0;
         !made->is_exact && at.object->region && i < at.object->owner->routine->neighbours.count;
         i++) {
        int64_t start = at.object->owner->routine->neighbours.at[i].start;
        made->high =
            start > made->low && start > at.object->shift + 8 && made->kind != WRITE_UNKNOWN
                ? MIN(made->high, start)
                : made->high;
    }
    if (!made->is_exact && at.object->kind != OBJECT_UNKNOWN)
        made->low = MAX(made->low, at.object->shift - at.object->slack);
    PATH_SET(x, store->log, made);
    x->path.has_filled_globals |= store->entity != NULL;
}

void memory_store(Explorer *x, Pointer at, Value value) {
    unsigned size = term_size(x, value.term);
    memory_write(x, at,
                 (Write){.kind = WRITE_VALUE,
                         .length = term_word(x, size),
                         .value = value,
                         .ends_text = size <= 4 && ir_is_const(x->terms, value.term, 0)});
}

// The source of whatever input lies in these bytes, as far as the newest writes show.
static Source *source_within(Explorer *x, const Write *log, Term offset, Term length) {
    Range start = range_of(x, offset);
    Int128 end = (Int128)start.high + range_of(x, length).most;
    for (unsigned i = 0; log && i < DEEPEST_COPY; log = log->next, i++)
        if (log->source && (!log->length || (log->low < end && log->high > start.low)))
            return log->source;
    return NULL;
}

void memory_copy(Explorer *x, Pointer to, Pointer from, Term length, unsigned width) {
    Write write = {.kind = WRITE_UNKNOWN, .origin = FROM_STATE, .length = length, .width = width};
    if (from.object) {
        write.kind = WRITE_COPY;
        write.from = memory_log(x, from.object->store);
        write.from_offset = pointer_place(x, from);
        write.source = source_within(x, write.from, write.from_offset, length);
    }
    memory_write(x, to, write);
}
