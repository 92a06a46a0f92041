// Comparing and searching. These only read, and say what they read by the way that they go.
#include "scan/library/behaviour.h"

// What a library's caller gives may well keep to a format, so a test of it is no free choice.
static unsigned origin_of(const Text *text) {
    return text->source && text->source->kind == SOURCE_CALLER ? FROM_STATE : text->origin;
}

static uint64_t key_of(const Invocation *call, char role, const Text *text) {
    return hash_with(argument(call, role).term, text->length);
}

Term compares(const Invocation *call) {
    Explorer *x = call->x;
    Term most = counted_bytes(call);
    Text texts[] = {string_argument(call, 's', most, NULL), string_argument(call, 't', most, NULL)};
    int64_t count = INT32_MAX;
    if (texts[0].is_constant && texts[1].is_constant && (!most || range_known(x, most, &count))) {
        size_t length = (size_t)count / call->width;
        int order = (strstr(call->name, "case") || strstr(call->name, "icmp")
                         ? g_ascii_strncasecmp
                         : strncmp)(texts[0].known, texts[1].known, length);
        return term_word(x, (order > 0) - (order < 0));
    }
    for (unsigned i = 0; i < 2; i++)
        detect_password_test(x, &texts[i], &texts[1 - i], call->name);
    uint64_t key =
        hash_with(hash_with(key_of(call, 's', &texts[0]), key_of(call, 't', &texts[1])), most);
    Term order = outcome(call, key, 4, origin_blurred(origin_of(&texts[0]) | origin_of(&texts[1])),
                         -255, 255);
    if (!call->size || !path_settle(x, term_is_zero(x, order)))
        return order;
    for (unsigned i = 0; i < 2; i++) {
        Term least = !most || path_knows_order(x, texts[1 - i].length, most) ? texts[1 - i].length
                     : path_knows_order(x, most, texts[1 - i].length)        ? most
                                                                             : 0;
        if (least)
            path_assume(x, term_binary(x, IR_ULE, least, texts[i].length));
        if (!most)
            examine(x, &texts[i]);
    }
    return order;
}

Term compares_bytes(const Invocation *call) {
    Explorer *x = call->x;
    Term length = counted_bytes(call);
    uint64_t key = length;
    unsigned origin = 0;
    for (const char *role = "st"; *role; role++) {
        Pointer at = detect_access(
            x, &(Access){ACCESS_BLOCK, false, argument(call, *role), length, call->name});
        origin |= term_origin(x, memory_load(x, at, 1).term);
        key = hash_with(hash_with(key, at.offset), at.object ? at.object->store->log->id : 0);
    }
    return outcome(call, key, 4, origin_blurred(origin), -255, 255);
}

static bool only_ends_lines(const Text *needle) {
    return needle->is_constant && !needle->known[strspn(needle->known, "\r\n")];
}

static Text needle_of(const Invocation *call) {
    Explorer *x = call->x;
    if (has_role(call, 't'))
        return string_argument(call, 't', 0, NULL);
    int64_t character = 0;
    Term term = argument(call, 'h').term;
    bool is_known = range_known(x, term, &character) && character >= 0 && character < 0x100;
    return (Text){term_word(x, call->width), .origin = term_origin(x, term),
                  .is_constant = is_known, .known_count = 1,
                  .known = {is_known ? (char)character : 0}};
}

// A place in `length` bytes with room after it for `needed` of them.
static Term place_within(const Invocation *call, uint64_t key, unsigned origin, Term length,
                         Term needed) {
    Explorer *x = call->x;
    int64_t most = CLAMP(range_of(x, length).high, 0, LONGEST_TEXT) / call->width;
    Term place = outcome(call, key, x->word, origin == FROM_INPUT ? origin : origin_blurred(origin),
                         0, most);
    place = term_times(x, place, call->width);
    path_assume(x, term_binary(x, IR_ULE, term_binary(x, IR_ADD, place, needed), length));
    return place;
}

// A search of what we know nothing of may fail only in a way that the program rules out.
static bool is_found(const Invocation *call, uint64_t key, unsigned origin, Term from) {
    Explorer *x = call->x;
    Term found = outcome(call, key, 1, origin_blurred(origin), 0, 1);
    term_info(x, found)->symbol->from = from;
    Truth truth = path_truth(x, term_is_zero(x, found));
    if (truth != TRUTH_OPEN)
        return truth == TRUTH_FALSE;
    bool is_missing = path_choose(x, 2, 0);
    path_decide(x, term_binary(x, is_missing ? IR_EQ : IR_NE, found, term_const(x, 1, 0)),
                2 * is_missing);
    return !is_missing;
}

Term searches(const Invocation *call) {
    Explorer *x = call->x;
    Term start = argument(call, 's').term;
    Text text = string_argument(call, 's', 0, NULL), needle = needle_of(call);
    if (needle.is_constant && !needle.known[0] && has_role(call, 'h'))
        return term_binary(x, IR_ADD, start, text.length);
    const char *seen = !needle.is_constant           ? NULL
                       : has_flag(call, IS_SET)      ? strpbrk(text.known, needle.known)
                       : has_flag(call, IS_REVERSED) ? strrchr(text.known, needle.known[0])
                       : strstr(call->name, "case")  ? strcasestr(text.known, needle.known)
                                                     : strstr(text.known, needle.known);
    if (needle.is_constant && (text.is_constant || (seen && !has_flag(call, IS_REVERSED))))
        return seen ? term_plus(x, start, (seen - text.known) * call->width) : term_word(x, 0);
    Term character = has_role(call, 'h') ? argument(call, 'h').term : 0;
    uint64_t key =
        hash_with(key_of(call, 's', &text), character ? character : key_of(call, 't', &needle));
    unsigned origin = origin_of(&text) | origin_of(&needle);
    if (!seen && !is_found(call, key, origin, needle.is_constant ? 0 : character)) {
        if (!only_ends_lines(&needle))
            examine(x, &text);
        return term_word(x, 0);
    }
    Term needed = has_flag(call, IS_SET) ? term_word(x, call->width) : needle.length;
    key = hash_with(key, call->behaviour->flags);
    return term_binary(
        x, IR_ADD, start,
        place_within(call, key, text.is_constant ? FROM_DERIVED : origin, text.length, needed));
}

// It stops at what it finds, so its count need not fit the object.
Term searches_bytes(const Invocation *call) {
    Explorer *x = call->x;
    Term start = argument(call, 's').term, length = counted_bytes(call),
         character = argument(call, 'h').term;
    Pointer at = pointer_of(x, start);
    unsigned origin = term_origin(x, memory_load(x, at, 1).term) & ~FROM_UNDEFINED;
    uint64_t key = hash_with(hash_with(hash_with(start, length), character),
                             at.object ? at.object->store->log->id : 0);
    if (!is_found(call, key, origin == FROM_INPUT ? origin : FROM_STATE, character))
        return term_word(x, 0);
    Term place = place_within(call, key, origin, length, term_word(x, 1));
    if (at.object && at.object->size)
        path_assume(
            x, term_binary(x, IR_SLT, term_binary(x, IR_ADD, at.offset, place), at.object->size));
    return term_binary(x, IR_ADD, start, place);
}

Term spans(const Invocation *call) {
    Explorer *x = call->x;
    Text text = string_argument(call, 's', 0, NULL), set = string_argument(call, 't', 0, NULL);
    if (text.is_constant && set.is_constant)
        return term_word(
            x, (int64_t)(has_flag(call, IS_REVERSED) ? strcspn : strspn)(text.known, set.known));
    if (!has_flag(call, IS_REVERSED) || !only_ends_lines(&set))
        examine(x, &text);
    uint64_t key = hash_with(hash_with(key_of(call, 's', &text), key_of(call, 't', &set)),
                             call->behaviour->flags);
    Term place = place_within(call, key, origin_of(&text), text.length, term_word(x, 0));
    return call->width == 1 ? place : term_node(x, place).a;
}

// A token is a text of its own, from the same source and no longer than the whole.
Term splits(const Invocation *call) {
    Explorer *x = call->x;
    Term start = argument(call, 's').term;
    if (range_of(x, start).most) {
        Text whole = string_argument(call, 's', 0, NULL);
        x->path.tokens = arena_copy(x->arena, &whole, sizeof whole);
        memory_write(
            x, pointer_of(x, start),
            (Write){.kind = WRITE_UNKNOWN, .origin = FROM_DERIVED, .length = whole.length});
    }
    if (has_role(call, 'e'))
        memory_store(x, pointer_of(x, argument(call, 'e').term),
                     value_of(term_symbol(x, x->word, FROM_SYSTEM)));
    const Text *whole = x->path.tokens;
    if (!whole || origin_of(whole) != FROM_INPUT || !whole->source)
        return term_symbol(x, x->word, FROM_STATE);
    if (path_choose(x, 2, 0))
        return term_word(x, 0);
    Source *source = arena_copy(x->arena, whole->source, sizeof *source);
    Object *token = object_text(x, source, 0);
    path_assume(x, term_not(x, term_is_zero(x, source->length)));
    path_assume(x, term_binary(x, IR_ULE, source->length, whole->length));
    return token->base;
}
