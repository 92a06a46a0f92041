// Swift's sequences. The library's loops are not in the object, so a closure is run on one element,
// and what it gives is kept as a sample of the list that it fills:
//
//     let sizes = words.compactMap { Int($0) }    the sample is a number that input chooses,
//     sizes[0] * sizes[1]                         and so each element is another such number
#include "scan/swift/library.h"

enum { SAMPLE_WORDS = 8, SMALL_TOTAL = 2 };

// The sample's value with a number of its own, which the path limits as it does the first; or 0.
static Term like_sample(Explorer *x, Term value, uint64_t key) {
    Term number = term_is_free(x, value) ? term_symbol_from(x, value, FROM_NUMBER) : 0;
    for (const Relation *each = x->path.relations; each && number; each = each->next)
        if (each->symbols & term_info(x, number)->symbols)
            return 0;
    if (!number)
        return 0;
    Range range = range_of(x, number);
    Term own = term_keyed(x, digest_bytes(hash_with(key, number), &range, sizeof range),
                          term_size(x, number), term_origin(x, number), NULL);
    term_info(x, own)->symbol->limits = range;
    term_info(x, own)->symbol->source = term_info(x, number)->symbol->source;
    return term_replace(x, value, number, own);
}

static const Write *with_numbers(Explorer *x, const Write *element, const Source *list) {
    Source *source = element->source;
    uint64_t key = hash_with(KEY_LIBRARY, element->id);
    for (unsigned i = 0; list->sample && !text_is_examined(list) && i < SAMPLE_WORDS; i++) {
        Term offset = term_word(x, i * x->word), number = 0;
        for (unsigned size = x->word; size && !number; size /= 2)
            number =
                like_sample(x, memory_load(x, (Pointer){list->sample, offset}, size).term, key);
        if (number)
            element = write_new(x, element,
                                (Write){.kind = WRITE_VALUE,
                                        .offset = offset,
                                        .length = term_word(x, term_size(x, number)),
                                        .value = value_of(number),
                                        .source = source});
    }
    return element;
}

const Write *swift_element(const Request *r, Source *list, uint64_t key) {
    return with_numbers(r->x, result_for(r, key, list, list->traits & TEXT_DECODED), list);
}

bool keeps_elements(Request *r) {
    Source *list = swift_input_in(r, r->self).source;
    return list && list->sample && keeps_bytes(r);
}

// What goes through a list may test its elements, so they are no longer known to be any numbers.
static bool hands_over(Request *r) {
    Source *list = swift_receiver(r);
    if (!keeps_bytes(r))
        return false;
    PATH_SET(r->x, list->sample, NULL);
    return true;
}

bool picks_element(Request *r) {
    Source *list = swift_input_in(r, r->self).source;
    if (!list)
        return false;
    give(r, with_numbers(r->x,
                         result_for(r, 0, list, list->traits & TEXT_MEASURED ? 0 : TEXT_FALLIBLE),
                         list));
    PATH_SET(r->x, list->sample, NULL);
    return true;
}

static bool is_over_range(const Request *r) {
    return g_str_has_suffix(r->target->name, "FSnySiG_Tg5") ||
           g_str_has_suffix(r->target->name, "FSNySiG_Tg5");
}

// Of an iterator over a range of Int, we use the first two words: the position, and the end after
// the last.
bool starts_range(Request *r) {
    bool is_closed = g_str_has_suffix(r->target->name, "SNySiG_Tg5");
    return is_over_range(r)
               ? give_words(r, request_word(r, 0), term_plus(r->x, request_word(r, 1), is_closed))
               : hands_over(r);
}

static bool steps_list(Request *r) {
    Explorer *x = r->x;
    Source *list = swift_input_in(r, r->self).source;
    if (!list)
        return false;
    const Write *element = swift_element(r, list, x->writes);
    const char *type = r->count ? swift_metadata_name(x, request_word(r, 0)) : "";
    if (list->traits & TEXT_EXACT &&
        (strstr(r->target->name, "4DataV8Iterator") || strstr(type, "Says5UInt8VG")))
        element = swift_with_byte(x, element);
    return give(r, element);
}

bool steps_range(Request *r) {
    Explorer *x = r->x;
    if (!is_over_range(r) || !r->self)
        return steps_list(r);
    Pointer at = pointer_of(x, r->self);
    Term position = memory_load(x, at, x->word).term,
         end = memory_load(x, pointer_of(x, term_plus(x, r->self, x->word)), x->word).term;
    memory_store(x, at, value_of(term_plus(x, position, 1)));
    r->out = 0;
    return give_words(r, position, term_binary(x, IR_SLE, end, position));
}

static Term room_with(Explorer *x, const Write *contents) {
    Store *store = store_new(x, (Write){.kind = WRITE_UNKNOWN});
    store->log = contents;
    return object_new(x, OBJECT_STACK, store, term_word(x, MANY_TEXTS * x->word))->base;
}

// One round is run, after earlier ones that have left a small number.
bool reduces(Request *r) {
    Explorer *x = r->x;
    Source *list = swift_input_in(r, r->self).source;
    SwiftType type = swift_type(r, request_role(r, 'T'));
    if (!list || !list->sample || !type.is_integer || !r->out || path_choose(x, 2, 0))
        return false;
    Term total = room_with(x, result_new(x, NULL));
    memory_store(x, pointer_of(x, total), value_of(term_const(x, type.size, SMALL_TOTAL)));
    Term element = room_with(x, swift_element(r, list, x->writes));
    path_event(x, RULE_OVERFLOW_TRAP);
    does_nothing(r);
    memmove(r->words, r->words + 1, 2 * sizeof *r->words);
    swift_call_closure(r, room_with(x, result_new(x, NULL)), total, element);
    return true;
}

// On another path the list is empty, or its closure is too deep to follow.
bool runs_on_elements(Request *r) {
    Explorer *x = r->x;
    Source *list = swift_input_in(r, r->self).source;
    if (!list || path_choose(x, 2, 0))
        return false;
    Term element = room_with(x, swift_element(r, list, x->writes));
    Object *made = object_new(x, OBJECT_UNKNOWN, store_new(x, (Write){.kind = WRITE_UNKNOWN}), 0);
    // `map` keeps the count, but a test of one list's would not hold for the other's.
    Source *result = text_derive(x, list, 0);
    result->traits &= ~TEXT_EXACT;
    result->sample = r->model->detail ? made : NULL;
    if (!r->model->detail)
        PATH_SET(x, list->sample, NULL);
    path_event(x, RULE_UNWRAP);
    r->out = 0;
    give(r, result_new(x, result));
    if (swift_call_closure(r, made->base, element, 0))
        x->path.frame->is_callback = true;
    return true;
}
