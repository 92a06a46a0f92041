// Where input comes into a Swift program, and what decoders and other calls make of it.
#include "scan/swift/library.h"

enum { ANY_WORDS = 4, CAST_FORCED = 1 };

Piece swift_input_in(const Request *r, Term value) {
    const Object *object = value ? object_of(r->x, value) : NULL;
    return value && (!object || object->kind == OBJECT_STACK || object->kind == OBJECT_UNKNOWN)
               ? piece_from_input(pieces_of(r->x, value, 0, ONE_TEXT))
               : (Piece){0};
}

// An initialiser has no `self` yet, and that register is left over from an earlier call.
Piece swift_first_input(const Request *r) {
    bool has_self = !r->target || !g_str_has_suffix(r->target->name, "fC");
    Piece piece = swift_input_in(r, has_self ? r->self : 0);
    for (unsigned i = 0; i < r->count && !piece.source; i++)
        piece = swift_input_in(r, r->words[i]);
    return piece;
}

static const char FILE_MANAGER[] = "the file manager";

// Its methods are called through its table, so each word of both is made to lead back to it.
bool gives_files(Request *r) {
    Explorer *x = r->x;
    Object *object = object_new(x, OBJECT_UNKNOWN, store_new(x, (Write){.kind = WRITE_UNKNOWN}), 0);
    object->name = FILE_MANAGER;
    object->store->log =
        write_new(x, NULL, (Write){.kind = WRITE_FILL, .value = value_of(object->base)});
    object->store->is_stable = true;
    return give_words(r, object->base, 0);
}

// Its `contents` takes a string, and gives two words.
static bool reads_file(const Request *r) {
    const Object *callee = object_of(r->x, swift_callee(r));
    return callee && callee->name == FILE_MANAGER && r->count >= 2 && r->call->results.count == 2;
}

// A method that may be overridden, as a FileHandle's are, is found through its object. A constant
// that it is given may limit how much it reads.
Source *swift_receiver(const Request *r) {
    Explorer *x = r->x;
    if (r->target)
        return r->target->callee.is_standard ? swift_first_input(r).source : NULL;
    if (reads_file(r))
        return text_derive(x, path_source(x, SOURCE_FILE, "FileManager.contents"), 0);
    Source *object = text_source(x, swift_callee(r));
    if (r->count && !term_origin(x, request_word(r, 0)))
        text_note_measured(x, object);
    return object ? object : swift_first_input(r).source;
}

Term swift_callee(const Request *r) {
    return execute_value(r->x, r->x->path.frame->routine->f->nodes[r->x->node].a).term;
}

bool gives_input(Request *r) {
    return give_input(r, r->model->detail, *r->model->roles ? TEXT_FALLIBLE : 0);
}

// They are one list however often they are asked for, so a test of its count holds for the next.
bool gives_arguments(Request *r) {
    Explorer *x = r->x;
    Source *source = (Source *)x->path.sources;
    while (source && source->kind != SOURCE_ARGUMENT)
        source = (Source *)source->next;
    source = source ? source : path_source(x, SOURCE_ARGUMENT, request_title(r));
    uint64_t key = hash_with(KEY_LIBRARY, (uintptr_t)source);
    if (!*map_at(x, key)) {
        const Write *made = result_new(
            x, text_derive(x, source, text_is_only_arguments(x, source) ? TEXT_FIELDS : 0));
        *map_at(x, key) = (uintptr_t)made;
    }
    const Write *list = (const Write *)*map_at(x, key);
    if (!r->model->detail)
        return give(r, list);
    r->words[0] = memory_read(x, list, term_word(x, 0), x->word).term;
    r->count = 1;
    return counts_array(r);
}

// A decoder's methods are called through its table, so only this argument says what they do.
static Term decodable(Explorer *x) {
    return term_keyed(x, digest_text(KEY_LIBRARY, "Decodable"), x->word, FROM_STATE, NULL);
}

bool gives_decodable(Request *r) {
    return give_words(r, decodable(r->x), 0);
}

bool decodes(Request *r) {
    Source *parent = swift_first_input(r).source;
    return parent && give_carrier(r, parent, TEXT_DECODED);
}

// An `Any` is copied through its type's table, which a carrier does not have.
bool copies_any(Request *r) {
    Explorer *x = r->x;
    Term to = request_role(r, 'd');
    memory_copy(x, pointer_of(x, to), pointer_of(x, request_role(r, 's')),
                term_word(x, ANY_WORDS * x->word), 0);
    r->out = 0;
    return give_words(r, to, 0);
}

// Only a decoded value has a type that input chooses.
bool casts(Request *r) {
    Explorer *x = r->x;
    Source *source = swift_input_in(r, request_role(r, 's')).source;
    int64_t flags;
    if (!source || !range_known(x, request_role(r, 'n'), &flags))
        return false;
    bool is_decoded = text_has_trait(source, TEXT_DECODED);
    if (flags & CAST_FORCED && is_decoded && !(source->traits & TEXT_MEASURED))
        fault_report(
            x, &(Suspicion){RULE_UNWRAP, .source = source, .is_steered = true},
            "input can give this value another type, and the forced cast then stops the program");
    text_note_measured(x, source);
    r->out = request_role(r, 'd');
    give_carrier(r, source, is_decoded ? TEXT_DECODED : 0);
    r->out = 0;
    return give_words(r, term_symbol(x, 1, FROM_DERIVED), 0);
}

void swift_note_result(const Request *r, Source *result) {
    Explorer *x = r->x;
    Source *given = result->parent;
    for (unsigned i = 0; i < r->count && !r->target; i++)
        result->traits |= r->words[i] == decodable(x) ? TEXT_DECODED : 0;
    if (r->target && !r->model && swift_may_fail(r->target->name) && !text_is_examined(given) &&
        !text_has_trait(given, TEXT_MEASURED))
        result->traits |= TEXT_FALLIBLE;
    if (!r->target && reads_file(r))
        result->traits |= TEXT_FALLIBLE;
    // It may be what tests the elements.
    PATH_SET(x, given->sample, NULL);
}
