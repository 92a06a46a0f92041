// The calls of Rust and Swift that a model stands for, or that are not followed.
#include "arch/swift.h"
#include "scan/rust/library.h"
#include "scan/swift/library.h"

// The room for a result whose size nothing gives.
enum { USUAL_RESULT = 64 };

const Write *result_new(Explorer *x, Source *source) {
    return write_new(x, NULL,
                     (Write){.kind = source ? WRITE_CARRIED : WRITE_UNKNOWN,
                             .origin = FROM_STATE,
                             .source = source});
}

const Write *result_for(const Request *r, uint64_t key, Source *parent, unsigned traits) {
    Explorer *x = r->x;
    key = hash_with(hash_with(digest_text(KEY_LIBRARY, r->target->name), (uintptr_t)parent),
                    hash_with(key, traits));
    if (!*map_at(x, key)) {
        const Write *made = result_new(x, parent ? text_derive(x, parent, traits) : NULL);
        *map_at(x, key) = (uintptr_t)made;
    }
    return (const Write *)*map_at(x, key);
}

static void set_result(const Request *r, const Passing *place, Term value) {
    Explorer *x = r->x;
    PATH_SET(x, x->path.frame->values[place->node],
             path_marked(x, value_of(term_resize(x, value, place->size, false))));
}

bool give(const Request *r, const Write *result) {
    Explorer *x = r->x;
    for (uint32_t i = 0; i < r->call->results.count; i++) {
        const Passing *place = &r->call->results.at[i];
        if (place->node)
            set_result(r, place,
                       memory_read(x, result, term_word(x, i * x->word), place->size).term);
    }
    Pointer at = r->out ? pointer_of(x, r->out) : (Pointer){0};
    int64_t size = r->target && r->target->callee.result_size ? r->target->callee.result_size
                                                              : extent_of(x, at);
    if (at.object)
        memory_write(x, at,
                     (Write){.kind = WRITE_COPY,
                             .length = term_word(x, size ? size : USUAL_RESULT),
                             .from = result,
                             .from_offset = term_word(x, 0)});
    return true;
}

bool give_words(const Request *r, Term first, Term second) {
    Explorer *x = r->x;
    Term words[] = {first, second};
    VEC_EACH (place, r->call->results) {
        Term word = place->reg == X86_RDX ? second : place->reg == X86_RAX ? first : 0;
        if (place->node)
            set_result(r, place, word ? word : term_symbol(x, place->size, FROM_STATE));
    }
    for (unsigned i = 0; r->out && i < 2 && words[i]; i++)
        memory_store(x, pointer_of(x, term_plus(x, r->out, i * x->word)), value_of(words[i]));
    return true;
}

bool give_carrier(const Request *r, Source *parent, unsigned traits) {
    return give(r, result_new(r->x, parent ? text_derive(r->x, parent, traits) : NULL));
}

bool give_input(const Request *r, SourceKind kind, unsigned traits) {
    return give_carrier(r, path_source(r->x, kind, request_title(r)), traits);
}

bool does_nothing(Request *r) {
    return give(r, result_new(r->x, NULL));
}

bool gives_first(Request *r) {
    return give_words(r, request_word(r, 0), request_word(r, 1));
}

Term request_word(const Request *r, unsigned index) {
    Explorer *x = r->x;
    return index < r->count && r->words[index] ? term_resize(x, r->words[index], x->word, false)
                                               : term_symbol(x, x->word, FROM_STATE);
}

Term request_role(const Request *r, char role) {
    const char *found = strchr(r->model->roles, role);
    return found ? request_word(r, (unsigned)(found - r->model->roles)) : 0;
}

static Language language_now(const Explorer *x) {
    return x->path.frame->routine->unit->language;
}

const char *request_title(const Request *r) {
    if (r->target->routine && !r->target->routine->is_foreign)
        return r->target->routine->name;
    if (language_now(r->x) == LANGUAGE_SWIFT)
        return swift_title(r->target->name, r->x->arena);
    return rust_title(rust_callee(r), r->x->arena);
}

bool request_is_own(const Request *r) {
    return !r->x->path.frame->routine->is_foreign;
}

// Rust passes the room for a result first. No caller then uses the address that comes back.
static bool takes_room(const Request *r) {
    const CalleeFacts *callee = r->target ? &r->target->callee : NULL;
    if (callee && callee->result_size > 2 * r->x->word)
        return true;
    VEC_EACH (result, r->call->results)
        if (result->node && result->reg == X86_RAX)
            return false;
    if (callee && callee->is_described)
        return callee->result_size > r->x->word;
    const Object *object = r->count ? object_of(r->x, r->words[0]) : NULL;
    return r->model ? r->model->flags & MODEL_GIVES
                    : object && object->region && !object->region->is_declared;
}

static void sort_arguments(Request *r) {
    const RegisterList *order = &x86_64_system_v.int_arguments;
    bool is_swift = language_now(r->x) == LANGUAGE_SWIFT;
    for (uint32_t i = 0; i < r->call->arguments.count; i++) {
        const Passing *place = &r->call->arguments.at[i];
        const uint8_t *found = memchr(order->at, place->reg, order->count);
        Term term = r->arguments[i].term;
        if (found) {
            r->words[found - order->at] = term;
            r->count = MAX(r->count, (unsigned)(found - order->at) + 1);
        } else if (is_swift && place->reg == SWIFT_SELF) {
            r->self = term;
        } else if (is_swift && place->reg == SWIFT_RESULT && object_of(r->x, term)) {
            r->out = term;
        }
    }
    if (!is_swift && r->count && takes_room(r)) {
        r->out = r->words[0];
        memmove(r->words, r->words + 1, --r->count * sizeof *r->words);
    }
}

// The library's result comes from the value that it is asked of. Other code may be what tests that.
static void call_unknown(Request *r) {
    Explorer *x = r->x;
    const Entity *target = r->target;
    const Routine *own =
        target && target->routine && !target->routine->is_foreign ? target->routine : NULL;
    bool is_standard = target && target->callee.is_standard;
    Source *source = language_now(x) == LANGUAGE_SWIFT ? swift_receiver(r)
                     : is_standard                     ? rust_receiver(r)
                                                       : NULL;
    Source *made = source && !own ? text_derive(x, source, 0) : NULL;
    if (made && target)
        made->traits &= ~TEXT_EXACT;
    if (made && language_now(x) == LANGUAGE_SWIFT)
        swift_note_result(r, made);
    for (unsigned i = 0; i <= r->count; i++) {
        Term term = i < r->count ? r->words[i] : r->self;
        if (term && target && !is_standard)
            text_examine(x, term, MANY_TEXTS);
        if (term)
            value_give_away(x, term, !target || !target->callee.only_reads);
    }
    if (own ? own->summary.effects & EFFECT_WRITES
            : !target && !(made && made->traits & TEXT_DECODED))
        memory_havoc(x);
    give(r, result_new(x, made));
    x->is_over |= target && target->never_returns;
}

bool managed_call(Explorer *x, const Entity *target, const Call *call, const Value *arguments,
                  bool is_followed) {
    bool is_swift = language_now(x) == LANGUAGE_SWIFT;
    unsigned number =
        target && target->unit->language == language_now(x) ? target->callee.model : 0;
    bool is_of_c = target && (target->behaviour || target->declaration ||
                              (target->routine && !target->unit->language));
    Request r = {.x = x,
                 .target = target,
                 .call = call,
                 .arguments = arguments,
                 .is_followed = is_followed,
                 .model = !number    ? NULL
                          : is_swift ? &swift_models[number - 1]
                                     : &rust_models[number - 1]};
    x->path.has_run_unsafe |= x->path.frame->routine->notes[x->node] & NOTE_UNSAFE;
    if (target && request_is_own(&r))
        detect_constant_secrets(&r);
    if (is_of_c || (is_followed && !r.model))
        return false;
    sort_arguments(&r);
    if (r.model ? r.model->act && r.model->act(&r) : is_swift && !target && swift_resumes(&r))
        return true;
    if (!r.is_followed)
        call_unknown(&r);
    return !r.is_followed;
}
