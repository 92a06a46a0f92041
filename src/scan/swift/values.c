// Swift's strings and numbers.
#include "scan/swift/library.h"

// A literal's second word is never 0, since that would be nil.
static const int64_t LITERAL = 1LL << 62;
enum { WITNESS_STRIDE = 0x48 };

const char *swift_metadata_name(Explorer *x, Term metadata) {
    const Object *object = object_of(x, metadata);
    return object && object->entity && object->entity->name ? object->entity->name : "";
}

SwiftType swift_type(const Request *r, Term metadata) {
    static const struct {
        const char *mangled;
        SwiftType type;
    } types[] = {{"Si", {8, true, true}},       {"Su", {8, true, false}},
                 {"s5Int64V", {8, true, true}}, {"s6UInt64V", {8, true, false}},
                 {"s5Int32V", {4, true, true}}, {"s6UInt32V", {4, true, false}},
                 {"s5Int16V", {2, true, true}}, {"s6UInt16V", {2, true, false}},
                 {"s4Int8V", {1, true, true}},  {"s5UInt8V", {1, true, false}},
                 {"Sd", {8, false, false}},     {"Sf", {4, false, false}},
                 {"Sb", {1, false, false}},     {"SS", {16, false, false}}};
    Explorer *x = r->x;
    bool is_specialised = g_str_has_suffix(r->target->name, "_Tg5");
    const char *name = is_specialised ? r->target->name
                       : metadata     ? swift_metadata_name(x, metadata)
                                      : "";
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(name, arena_printf(x->arena, is_specialised ? "%s_Tg5" : "$s%sN",
                                                types[i].mangled)))
            return types[i].type;
    // The table of any other type lies just before its metadata.
    int64_t stride = 0;
    if (!is_specialised && metadata && object_of(x, metadata)) {
        Term table =
            memory_load(x, pointer_of(x, term_plus(x, metadata, -(int64_t)x->word)), x->word).term;
        if (!object_of(x, table) ||
            !range_known(
                x, memory_load(x, pointer_of(x, term_plus(x, table, WITNESS_STRIDE)), x->word).term,
                &stride))
            stride = 0;
    }
    return (SwiftType){stride > 0 && stride <= UINT16_MAX ? (unsigned)stride : 0, false, false};
}

bool keeps_bytes(Request *r) {
    Source *parent = swift_first_input(r).source;
    if (!parent)
        return false;
    const Write *result = result_for(r, 0, parent, parent->traits & TEXT_DECODED);
    PATH_SET(r->x, result->source->sample, parent->sample);
    return give(r, result);
}

// A list that the path has measured may be known to have a first element.
bool may_give_nil(Request *r) {
    Piece piece = swift_first_input(r);
    bool is_sure = piece.is_examined || (piece.source && piece.source->traits & r->model->detail);
    return piece.source && give(r, result_for(r, 0, piece.source, is_sure ? 0 : TEXT_FALLIBLE));
}

const Write *swift_with_byte(Explorer *x, const Write *carrier) {
    Write bytes = *carrier;
    bytes.origin = FROM_INPUT;
    Term zero = term_word(x, 0);
    return write_new(x, carrier,
                     (Write){.kind = WRITE_VALUE,
                             .offset = zero,
                             .length = term_word(x, 1),
                             .value = managed_read(x, &bytes, zero, 1)});
}

// An optional byte is the byte and then its tag.
bool takes_end(Request *r) {
    Explorer *x = r->x;
    const char *type = swift_metadata_name(x, request_role(r, 'T'));
    Source *source = swift_first_input(r).source;
    if (!may_give_nil(r))
        return false;
    if (r->out && source->traits & TEXT_EXACT &&
        (g_str_has_prefix(type, "$sSays5UInt8VG") || g_str_has_suffix(type, "4DataVN"))) {
        memory_store(
            x, pointer_of(x, r->out),
            memory_read(x, swift_with_byte(x, result_for(r, 1, source, 0)), term_word(x, 0), 1));
    }
    return true;
}

bool splits_text(Request *r) {
    Piece piece = swift_input_in(r, r->self);
    bool is_known = piece.is_examined || text_has_trait(piece.source, TEXT_MEASURED);
    return piece.source && give_carrier(r, piece.source, is_known ? 0 : TEXT_FIELDS);
}

bool picks_integer(Request *r) {
    Explorer *x = r->x;
    SwiftType type = swift_type(r, request_role(r, 'T'));
    if (!type.is_integer || !r->out)
        return false;
    Term first = memory_load(x, pointer_of(x, request_role(r, 'v')), type.size).term,
         second = memory_load(x, pointer_of(x, request_role(r, 's')), type.size).term;
    bool is_less = path_settle(x, term_binary(x, type.is_signed ? IR_SLT : IR_ULT, first, second));
    memory_store(x, pointer_of(x, r->out), value_of(is_less == r->model->detail ? second : first));
    return true;
}

// Either the key or the dictionary is input. Only in the second case is the value.
bool looks_up(Request *r) {
    Explorer *x = r->x;
    Term key = request_word(r, 0);
    Piece by_key = swift_input_in(r, key), whole = swift_input_in(r, request_word(r, 1));
    Pieces constant = pieces_of(x, key, 0, ONE_TEXT);
    if (whole.source)
        return give(r,
                    result_for(r, constant.count ? digest_text(0, constant.at->text) : x->path.time,
                               whole.source, whole.is_examined ? 0 : TEXT_FALLIBLE));
    if (!by_key.source || by_key.is_examined)
        return false;
    const Write *result = result_for(r, request_word(r, 1), by_key.source, TEXT_FALLIBLE);
    result->source->is_examined = true;
    result->source->traits &= ~TEXT_EXACT;
    return give(r, result);
}

bool measures_text(Request *r) {
    Source *source = swift_first_input(r).source;
    text_note_measured(r->x, source);
    return source && give(r, result_for(r, 0, source, 0));
}

bool tests_end(Request *r) {
    Pieces sought = pieces_of(r->x, request_word(r, 0), request_word(r, 1), ONE_TEXT);
    if (pieces_may_part(sought))
        text_note_measured(r->x, swift_first_input(r).source);
    return false;
}

// To differ from some text says nothing.
bool tests_text(Request *r) {
    Explorer *x = r->x;
    if (!swift_first_input(r).source)
        return false;
    bool is_equality = strstr(r->target->name, "2eeoi");
    bool holds = !is_equality || path_settle(x, term_is_zero(x, term_symbol(x, 1, FROM_DERIVED)));
    for (unsigned i = 0; holds && i <= r->count; i++)
        if (swift_input_in(r, i < r->count ? r->words[i] : r->self).source)
            text_examine(x, i < r->count ? r->words[i] : r->self, ONE_TEXT);
    return is_equality && give_words(r, term_const(x, 1, holds), 0);
}

bool finds_range(Request *r) {
    bool is_given = may_give_nil(r);
    tests_text(r);
    return is_given;
}

bool makes_literal(Request *r) {
    return give_words(r, request_word(r, 0), term_plus(r->x, request_word(r, 1), LITERAL));
}

// An optional integer is its value and then a byte that is 1 for nil.
bool parses_integer(Request *r) {
    Explorer *x = r->x;
    SwiftType type = swift_type(r, request_role(r, 'T'));
    Piece piece = swift_input_in(r, request_role(r, 's'));
    if (!piece.source || !type.is_integer || !r->out)
        return does_nothing(r);
    uint64_t key =
        hash_with(hash_with(KEY_LIBRARY, (uintptr_t)piece.source), 2 * type.size + type.is_signed);
    if (!*map_at(x, key)) {
        // Few digits make a small number.
        Term made = text_has_trait(piece.source, TEXT_MEASURED) && piece.is_examined
                        ? term_symbol(x, type.size, FROM_DERIVED)
                        : text_number(x, piece.source, type.size);
        *map_at(x, key) = made;
    }
    Term number = (Term)*map_at(x, key);
    const Write *tag = result_for(r, key, piece.source, piece.is_examined ? 0 : TEXT_FALLIBLE);
    memory_store(x, pointer_of(x, r->out), value_of(number));
    memory_store(x, pointer_of(x, term_plus(x, r->out, type.size)),
                 memory_read(x, tag, term_word(x, 0), 1));
    return true;
}

bool converts_integer(Request *r) {
    Explorer *x = r->x;
    SwiftType to = swift_type(r, request_role(r, 'T')), from = swift_type(r, request_role(r, 'S'));
    if (!to.is_integer || !from.is_integer || !r->out)
        return false;
    Term value = memory_load(x, pointer_of(x, request_role(r, 'v')), from.size).term;
    const char *message = "input can make this number too large or too small for its new type, "
                          "which stops the program";
    Range full = range_full(to.size);
    if (from.is_signed && (!to.is_signed || to.size < from.size))
        detect_reachable(
            x, RULE_OVERFLOW_TRAP,
            term_binary(x, IR_SLT, value,
                        term_const(x, from.size,
                                   to.is_signed ? (uint64_t)full.low & bits_mask(from.size) : 0)),
            message);
    if (to.size < from.size || (to.size == from.size && to.is_signed && !from.is_signed))
        detect_reachable(
            x, RULE_OVERFLOW_TRAP,
            term_binary(x, from.is_signed ? IR_SLT : IR_ULT,
                        term_const(x, from.size, to.is_signed ? (uint64_t)full.high : full.most),
                        value),
            message);
    memory_store(x, pointer_of(x, r->out),
                 value_of(term_resize(x, value, to.size, from.is_signed)));
    return true;
}

bool gives_role(Request *r) {
    return give_words(r, request_role(r, 'r'), 0);
}

// The token is 0 until a global has been set.
bool runs_once(Request *r) {
    Explorer *x = r->x;
    Pointer token = pointer_of(x, request_word(r, 0));
    if (!ir_is_const(x->terms, memory_load(x, token, x->word).term, 0))
        return true;
    memory_store(x, token, value_of(term_word(x, -1)));
    r->words[0] = request_word(r, 1);
    if (!swift_call_closure(r, 0, 0, 0))
        memory_havoc(x);
    return true;
}

// The error comes back in a register that no caller is seen to get, so what catches it is not
// explored.
bool throws_error(Request *r) {
    return r->x->is_over = r->x->has_pruned = true;
}

// An optional starts with its value, so the closure can read one and write the next in place.
bool runs_on_value(Request *r) {
    Source *parent = swift_input_in(r, r->self).source;
    if (!parent || !r->out)
        return false;
    give_carrier(r, parent, parent->traits & TEXT_FALLIBLE);
    swift_call_closure(r, r->out, r->self, 0);
    return true;
}

// A pointer to a carrier's bytes is a word of it.
bool lends_text(Request *r) {
    Explorer *x = r->x;
    Term text = request_role(r, 's');
    return (swift_input_in(r, text).source || object_of(x, text)) &&
           swift_call_closure(r, r->out, text, 0);
}
