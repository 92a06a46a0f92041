// The printf and scanf families.
#include "scan/library/behaviour.h"

typedef struct {
    char letter;            // 0 at the end, and ' ' for plain text
    unsigned start, length; // of plain text
    int width, precision;   // -1 if not given, and -2 for `*`
    unsigned size;          // of an integer
    bool is_long;
    bool is_filter; // a set that lists what it takes
} Conversion;

static int read_amount(const char **at) {
    if (**at == '*')
        return ++*at, -2;
    if (!g_ascii_isdigit(**at))
        return -1;
    uint64_t amount = g_ascii_strtoull(*at, (char **)at, 10);
    return (int)MIN(amount, LONGEST_TEXT);
}

static Conversion next_conversion(const Invocation *call, const char *format, const char **at,
                                  bool is_scan) {
    const TypeModel model = type_model(call->x->world->types);
    Conversion c = {**at ? ' ' : 0, (unsigned)(*at - format), (unsigned)strcspn(*at, "%"), -1, -1,
                    .size = 4};
    if (c.length || !c.letter || (*at)[1] == '%') {
        *at += c.length ? c.length : 2 * !!c.letter;
        c.length += !c.length;
        return c;
    }
    *at += 1 + strspn(*at + 1, is_scan ? "'" : "-+ #0'");
    c.width = read_amount(at);
    if (is_scan && c.width == -2)
        read_amount(at);
    if (**at == '.') {
        ++*at;
        c.precision = read_amount(at);
        c.precision += c.precision == -1;
    }
    for (; **at && strchr("hlLqjzt", **at); ++*at) {
        c.size = **at == 'h'                  ? c.size / 2
                 : **at == 'z' || **at == 't' ? model.pointer_size
                 : **at == 'l' && !c.is_long  ? model.long_size
                                              : 8;
        c.is_long |= **at == 'l';
    }
    c.size = MAX(c.size, 1);
    c.letter = **at == '$' ? 0 : **at;
    *at += **at != 0;
    if (c.letter == '[') {
        c.is_filter = **at != '^';
        *at += **at == '^';
        *at += **at == ']';
        *at += strcspn(*at, "]");
        *at += **at != 0;
    }
    return c;
}

// The arguments that follow the format.
typedef struct {
    const Invocation *call;
    uint32_t next;
    Activation *list; // the variadic routine whose arguments a va_list holds
} Reading;

static Reading reading_of(const Invocation *call) {
    Reading r = {call, has_role(call, 'v') ? 0 : (uint32_t)strlen(call->behaviour->roles), NULL};
    for (Activation *frame = call->x->path.frame; has_role(call, 'v') && frame && !r.list;
         frame = frame->caller)
        r.list = frame->routine->is_variadic ? frame : NULL;
    if (r.list)
        r.list->forwards_extra = true;
    return r;
}

// Floats are passed apart from the rest, so they are taken only where that is plain.
static Value next_argument(Reading *r, bool is_float) {
    Explorer *x = r->call->x;
    const Passings *passed = &r->call->call->arguments;
    if (r->list && !is_float && r->next < r->list->extra.count)
        return r->list->extra.at[r->next++];
    while (!has_role(r->call, 'v') && r->next < passed->count) {
        if (is_float && !passed->at[r->next].is_float &&
            passed->at[r->next].reg != ARCH_NO_REGISTER)
            break;
        if (is_float || !passed->at[r->next].is_float)
            return r->call->arguments[r->next++];
        r->next++;
    }
    return value_of(term_symbol(x, x->word, FROM_STATE));
}

static unsigned digits_of(uint64_t value, unsigned base) {
    unsigned digits = 1;
    for (; value >= base; value /= base)
        digits++;
    return digits;
}

static Term number_length(Explorer *x, const Conversion *c, Term value) {
    value = term_resize(x, value, c->size, false);
    Range range = range_of(x, value);
    unsigned base = c->letter == 'o' ? 8 : g_ascii_tolower(c->letter) == 'x' ? 16 : 10;
    bool is_negative = (c->letter == 'd' || c->letter == 'i') && range.low < 0;
    int64_t most = is_negative ? MAX(1 + digits_of(-(uint64_t)range.low, 10),
                                     digits_of(MAX(range.high, 0), 10))
                               : digits_of(range.most, base);
    int64_t least = MAX(MAX(c->width, c->precision), range.low == range.high ? most : 1);
    if (most <= least)
        return term_word(x, least);
    return term_between(x, x->word,
                        term_is_free(x, value) && term_origin(x, value) & FROM_INPUT ? FROM_INPUT
                                                                                     : FROM_STATE,
                        least, most);
}

static Term print_string(const Invocation *call, const Conversion *c, Value string, Term precision,
                         Pointer to) {
    Explorer *x = call->x;
    unsigned width = c->is_long || c->letter == 'S' ? x->path.frame->routine->unit->wide : 1;
    Term most = precision ? term_times(x, precision, width) : 0;
    Pointer from;
    // The C library prints a null pointer.
    if (!range_of(x, string.term).most || term_size(x, string.term) != x->word)
        return term_between(x, x->word, FROM_STATE, 0, LONGEST_TEXT);
    const Object *object = object_of(x, string.term);
    if (!object || !range_of(x, object->base).least)
        detect_defined(x, string.term, arena_printf(x->arena, "passed to %s", call->name));
    if (!to.object && (!object || (object->kind == OBJECT_UNKNOWN && !object->freed)))
        return 0;
    Text text = detect_text(x, string, width, most, call->name, &from);
    if (!to.object || width != call->width)
        return term_between(x, x->word, FROM_STATE, 0, LONGEST_TEXT);
    Term length =
        !most || path_settle(x, term_binary(x, IR_ULE, text.length, most)) ? text.length : most;
    memory_copy(x, to, from, length, width);
    return length;
}

// Returns how many bytes it makes, or 0 if they are not wanted.
static Term print_one(const Invocation *call, const Conversion *c, Reading *r, Pointer format,
                      Pointer to) {
    Explorer *x = call->x;
    if (c->letter == ' ') {
        Term length = term_word(x, c->length * call->width);
        format.offset = term_plus(x, format.offset, c->start * call->width);
        memory_copy(x, to, format, length, call->width);
        return length;
    }
    if (c->width == -2)
        next_argument(r, false);
    Term precision =
        c->precision == -2
            ? term_resize(x, term_resize(x, next_argument(r, false).term, 4, true), x->word, false)
        : c->precision >= 0 ? term_word(x, c->precision)
                            : 0;
    bool is_float = strchr("aAeEfFgG", c->letter), is_integer = strchr("diouxX", c->letter);
    Value value = c->letter == 'm' ? value_of(term_word(x, 0)) : next_argument(r, is_float);
    if (c->letter == 's' || c->letter == 'S')
        return print_string(call, c, value, precision, to);
    if (c->letter == 'n')
        memory_forget(x, value.term);
    detect_defined(x, is_integer ? term_resize(x, value.term, c->size, false) : value.term,
                   arena_printf(x->arena, "passed to %s", call->name));
    if (!to.object)
        return 0;
    Term count = is_integer && c->width != -2 ? number_length(x, c, value.term)
                 : c->letter == 'c'           ? term_word(x, 1)
                                    : term_between(x, x->word, FROM_STATE, 1, LONGEST_TEXT);
    return term_times(x, count, call->width);
}

static void deliver(const Invocation *call, Pointer made, Term length) {
    Explorer *x = call->x;
    Term room = counted_bytes(call);
    if (has_role(call, 'e')) {
        Object *block = object_allocate(x, FAMILY_MALLOC, term_plus(x, length, 1),
                                        (Write){.kind = WRITE_UNKNOWN}, call->name, false);
        text_copy(x, (Pointer){block, term_word(x, 0)}, made, length, 1);
        memory_store(x, pointer_of(x, argument(call, 'e').term), value_of(block->base));
        return;
    }
    Pointer to = destination(call, ACCESS_TEXT, room ? room : term_plus(x, length, call->width));
    if (room && !range_of(x, room).most)
        return;
    // If nothing is known of the text or the room, neither outcome would show anything.
    if (room && (term_origin(x, room) | term_origin(x, length)) & ~FROM_FREE &&
        !(term_origin(x, length) & FROM_INPUT) &&
        path_truth(x, term_binary(x, IR_ULT, length, room)) == TRUTH_OPEN) {
        length = term_between(x, x->word, FROM_STATE, 0, LONGEST_TEXT);
        path_assume(x, term_binary(x, IR_ULT, length, room));
    } else if (room && !path_settle(x, term_binary(x, IR_ULT, length, room))) {
        length = term_plus(x, room, -(int64_t)call->width);
    }
    text_copy(x, to, made, length, call->width);
}

Term prints(const Invocation *call) {
    Explorer *x = call->x;
    Pointer at = {0};
    // Those that report errors take a null format.
    Text format =
        range_of(x, argument(call, 'f').term).most ? string_argument(call, 'f', 0, &at) : (Text){0};
    detect_injection(x, RULE_FORMAT, &format, call->name);
    bool is_kept = has_role(call, 'd') || has_role(call, 'e');
    Pointer made = is_kept ? text_scratch(x, (Write){.kind = WRITE_UNKNOWN, .origin = FROM_STATE})
                           : (Pointer){0};
    Term length = format.is_constant ? term_word(x, 0)
                                     : term_between(x, x->word, FROM_STATE, 0, LONGEST_TEXT);
    Reading r = reading_of(call);
    const char *next = format.known;
    for (Conversion c; format.is_constant && !x->is_over &&
                       (c = next_conversion(call, format.known, &next, false)).letter;) {
        Term more = is_kept || c.letter != ' '
                        ? print_one(call, &c, &r, at, (Pointer){made.object, length})
                        : 0;
        length = is_kept ? term_binary(x, IR_ADD, length, more) : length;
    }
    if (!is_kept)
        return call->size ? term_symbol(x, call->size, FROM_SYSTEM) : 0;
    deliver(call, made, length);
    return call->width == 1 ? length : term_symbol(x, 4, FROM_STATE);
}

static void scan_string(const Invocation *call, const Conversion *c, Value target, Source *source,
                        const Text *text) {
    Explorer *x = call->x;
    unsigned width = c->is_long ? x->path.frame->routine->unit->wide : 1;
    bool is_input = !text || (text->origin == FROM_INPUT && text->source);
    source = text ? text->source : source;
    Term count = term_between(x, x->word, is_input ? FROM_INPUT : FROM_STATE, 1,
                              c->width > 0 ? c->width : LONGEST_TEXT / 4);
    term_info(x, count)->symbol->source = source;
    if (text)
        path_assume(x, term_binary(x, IR_ULE, term_times(x, count, call->width), text->length));
    else
        source->length = count;
    Term length = term_times(x, count, width);
    Pointer to = detect_access(
        x, &(Access){ACCESS_TEXT, true, target, term_plus(x, length, width), call->name});
    Write contents =
        is_input && !c->is_filter
            ? (Write){.kind = WRITE_INPUT, .source = source}
            : (Write){.kind = WRITE_UNKNOWN, .origin = is_input ? FROM_DERIVED : FROM_STATE};
    text_copy(x, to, text_scratch(x, contents), length, width);
}

// Every conversion is taken to succeed, whatever the result says.
Term scans(const Invocation *call) {
    Explorer *x = call->x;
    Text format = string_argument(call, 'f', 0, NULL);
    Text whole =
        has_role(call, 's') ? string_argument(call, 's', 0, NULL) : (Text){.origin = FROM_INPUT};
    const Text *text = has_role(call, 's') ? &whole : NULL;
    Source *source = text ? NULL : path_source(x, call->behaviour->detail, call->name);
    detect_injection(x, RULE_FORMAT, &format, call->name);
    Reading r = reading_of(call);
    const char *next = format.known;
    int64_t count = 0;
    for (Conversion c; format.is_constant && !x->is_over &&
                       (c = next_conversion(call, format.known, &next, true)).letter;) {
        if (c.letter == ' ' || c.width == -2)
            continue;
        Value target = next_argument(&r, false);
        count += c.letter != 'n';
        if (c.letter == 's' || c.letter == '[') {
            scan_string(call, &c, target, source, text);
            continue;
        }
        bool is_float = strchr("aAeEfFgG", c.letter), is_integer = strchr("diouxX", c.letter);
        unsigned size = c.letter == 'c' ? c.is_long || c.width > 1 ? 0 : 1
                        : is_float      ? c.is_long     ? 8
                                          : c.size == 4 ? 4
                                                        : 0
                        : is_integer    ? c.size
                                        : 0;
        if (!size) {
            memory_forget(x, target.term);
            continue;
        }
        Term number = number_from(call, source, text, size,
                                  !is_integer                          ? 0
                                  : c.letter == 'd' || c.letter == 'i' ? IS_SIGNED
                                                                       : IS_UNSIGNED);
        if (c.width > 0 && c.width < 10)
            term_loosen(x, number);
        memory_store(x,
                     detect_access(
                         x, &(Access){ACCESS_SCALAR, true, target, term_word(x, size), call->name}),
                     value_of(number));
    }
    for (; r.next < call->call->arguments.count; r.next++)
        memory_forget(x, call->arguments[r.next].term);
    Term result = term_between(x, 4, origin_blurred(whole.origin), -1,
                               format.is_constant ? count : INT16_MAX);
    if (source)
        source->result = result;
    return result;
}
