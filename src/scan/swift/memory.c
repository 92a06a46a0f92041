// Swift's objects, arrays and unsafe pointers. A pointer's subscript is plain machine code, which
// C's rules see.
#include "arch/swift.h"
#include "scan/swift/library.h"

// An array is a pointer to a header, which holds its count and is followed by its elements.
enum { ARRAY_COUNT = 16, ARRAY_HEADER = 32 };

static const Write UNKNOWN = {.kind = WRITE_UNKNOWN, .origin = FROM_STATE};

bool makes_object(Request *r) {
    Explorer *x = r->x;
    Object *object = object_new(x, OBJECT_HEAP, store_new(x, UNKNOWN), 0);
    memory_store(x, pointer_of(x, object->base), value_of(request_word(r, 0)));
    return give_words(r, object->base, 0);
}

// Its object is only the elements. No callee changes them, as an array is a value.
bool makes_array(Request *r) {
    Explorer *x = r->x;
    Term count = request_role(r, 'n');
    unsigned size = swift_type(r, request_role(r, 'T')).size;
    Object *object =
        object_new(x, OBJECT_HEAP, store_new(x, UNKNOWN), size ? term_times(x, count, size) : 0);
    Term array = term_plus(x, object->base, -ARRAY_HEADER);
    path_assume(x, term_binary(x, IR_SLE, term_word(x, 0), count));
    object->store->is_stable = true;
    memory_store(x, pointer_of(x, term_plus(x, array, ARRAY_COUNT)), value_of(count));
    return give_words(r, array, object->base);
}

static Term count_of(Explorer *x, Term array) {
    Term count = memory_load(x, pointer_of(x, term_plus(x, array, ARRAY_COUNT)), x->word).term;
    Source *whole = text_source(x, array), *own = text_source(x, count);
    // A test of the length of what it was made from is one that we could not connect.
    if (whole && own && whole->traits & TEXT_EXACT && !text_has_trait(whole->parent, TEXT_MEASURED))
        PATH_SET(x, own->length, count);
    if (range_of(x, count).low < 0)
        path_assume(x, term_binary(x, IR_SLE, term_word(x, 0), count));
    return count;
}

bool counts_array(Request *r) {
    text_note_measured(r->x, text_source(r->x, request_word(r, 0)));
    return give_words(r, count_of(r->x, request_word(r, 0)), 0);
}

// Input chooses how many parts a text has, unless code that we don't follow has seen them. There is
// taken to be one, since the text is often known not to be empty.
static void note_fields(Explorer *x, Term array) {
    const Symbol *list = term_info(x, array)->symbol;
    if (!list || !list->source || !(list->source->traits & TEXT_FIELDS))
        return;
    Term count = count_of(x, array);
    if (list->is_loose) {
        value_give_away(x, count, false);
        return;
    }
    Source *source = text_source(x, count);
    if (source)
        PATH_SET(x, source->traits, (uint16_t)(source->traits | TEXT_FIELDS));
    path_assume(x, term_binary(x, IR_SLE, term_word(x, 1), count));
}

// The address of an element, or 0 if its size is not known.
static Term checked_element(const Request *r, Term array, Term index, SwiftType type) {
    Explorer *x = r->x;
    note_fields(x, array);
    detect_order(x, RULE_INDEX, IR_SLT, index, term_word(x, 0), NULL);
    detect_order(x, RULE_INDEX, IR_SLE, count_of(x, array), index, NULL);
    return type.size ? term_binary(x, IR_ADD, term_plus(x, array, ARRAY_HEADER),
                                   term_times(x, index, type.size))
                     : 0;
}

bool reads_element(Request *r) {
    Explorer *x = r->x;
    Term index = request_word(r, 0), array = request_word(r, 1);
    SwiftType type = swift_type(r, request_word(r, 2));
    Term address = checked_element(r, array, index, type);
    Source *source = text_source(x, array);
    if (source && (type.size != 1 || source->sample))
        return give(r, swift_element(r, source, index));
    Pointer at = address ? pointer_of(x, address) : (Pointer){0};
    if (!at.object)
        return does_nothing(r);
    Term first = memory_load(x, at, MIN(type.size, x->word)).term;
    at.offset = term_plus(x, at.offset, x->word);
    if (type.size > 2 * x->word || !bits_is_power_of_two(type.size))
        return does_nothing(r);
    return give_words(r, first, type.size > x->word ? memory_load(x, at, x->word).term : 0);
}

// It gives a function that ends the access, and the element's address.
bool changes_element(Request *r) {
    Explorer *x = r->x;
    Term array = r->self ? memory_load(x, pointer_of(x, r->self), x->word).term
                         : request_word(r, MOST_WORDS);
    Term address = checked_element(r, array, request_word(r, 1), swift_type(r, 0));
    r->out = 0;
    return give_words(
        r, term_keyed(x, hash_with(KEY_LIBRARY, ARRAY_HEADER), x->word, FROM_SYSTEM, NULL),
        address);
}

bool swift_resumes(const Request *r) {
    return term_origin(r->x, swift_callee(r)) == FROM_SYSTEM;
}

bool reads_byte(Request *r) {
    Explorer *x = r->x;
    Term data = request_word(r, 1);
    return text_source(x, data) &&
           give_words(
               r,
               memory_load(x, pointer_of(x, term_binary(x, IR_ADD, data, request_word(r, 0))), 1)
                   .term,
               0);
}

// A closure is the first two words of the call.
bool swift_call_closure(const Request *r, Term out, Term first, Term second) {
    static Passing places[] = {{.reg = X86_RDI, .size = 8},
                               {.reg = X86_RSI, .size = 8},
                               {.reg = SWIFT_SELF, .size = 8},
                               {.reg = SWIFT_RESULT, .size = 8}};
    Explorer *x = r->x;
    const Object *code = object_of(x, request_word(r, 0));
    const Routine *closure = code && code->entity ? code->entity->routine : NULL;
    Term unknown = request_word(r, MOST_WORDS);
    Value arguments[] = {value_of(first ? first : unknown), value_of(second ? second : unknown),
                         value_of(request_word(r, 1)), value_of(out ? out : unknown)};
    return closure &&
           call_follow(x, closure, &(Call){.arguments = {places, G_N_ELEMENTS(places), 0}},
                       arguments);
}

// From here on the array's memory is reached without checks.
bool lends_array(Request *r) {
    Explorer *x = r->x;
    bool is_mutable = !*r->model->roles;
    if (is_mutable && !r->self)
        return false;
    Term array =
        is_mutable ? memory_load(x, pointer_of(x, r->self), x->word).term : request_role(r, 's');
    Term start = term_plus(x, array, ARRAY_HEADER), count = count_of(x, array);
    Object *elements = object_of(x, array);
    if (elements && elements->kind == OBJECT_HEAP) {
        PATH_SET(x, elements->maker, "an array");
    }
    if (r->model->detail)
        return elements && elements->size &&
               swift_call_closure(r, r->out, start, term_binary(x, IR_ADD, start, elements->size));
    if (!is_mutable)
        return swift_call_closure(r, r->out, start, count);
    Term buffer =
        object_new(x, OBJECT_STACK, store_new(x, UNKNOWN), term_word(x, 2 * x->word))->base;
    memory_store(x, pointer_of(x, buffer), value_of(start));
    memory_store(x, pointer_of(x, term_plus(x, buffer, x->word)), value_of(count));
    return swift_call_closure(r, r->out, buffer, 0);
}

static Term data_count(Explorer *x, const Source *data) {
    Term count = term_keyed(x, hash_with(hash_with(KEY_LIBRARY, ARRAY_COUNT), (uintptr_t)data),
                            x->word, FROM_DERIVED, NULL);
    term_info(x, count)->symbol->limits = range_wrapped(0, INT32_MAX, x->word);
    return count;
}

bool counts_data(Request *r) {
    Source *data = swift_receiver(r);
    text_note_measured(r->x, data);
    return data && give_words(r, data_count(r->x, data), 0);
}

bool lends_data(Request *r) {
    Explorer *x = r->x;
    Term start = request_role(r, 's');
    const Source *data = text_source(x, start);
    return data &&
           swift_call_closure(r, r->out, start, term_binary(x, IR_ADD, start, data_count(x, data)));
}

// Only a debug build checks the offset.
bool loads_from_buffer(Request *r) {
    Explorer *x = r->x;
    Term offset = request_role(r, 'o'), start = request_role(r, 's');
    unsigned size = MAX(swift_type(r, request_role(r, 'T')).size, 1);
    Term last = term_plus(x, term_binary(x, IR_SUB, request_role(r, 'e'), start), -(int64_t)size);
    detect_order(x, RULE_UNSAFE_API, IR_SLT, offset, term_word(x, 0), request_title(r));
    detect_order(x, RULE_UNSAFE_API, IR_SLT, last, offset, request_title(r));
    if (r->out)
        memory_copy(x, pointer_of(x, r->out), pointer_of(x, term_binary(x, IR_ADD, start, offset)),
                    term_word(x, size), 0);
    return true;
}

// The bytes of `n` elements, or of one if the call has no count; 0 if their size is not known.
static Term counted(const Request *r) {
    Term count = request_role(r, 'n'), type = request_role(r, 'T');
    unsigned size = type ? swift_type(r, type).size : 1;
    return size ? term_times(r->x, count ? count : term_word(r->x, 1), size) : 0;
}

// A typed buffer is a start and a count, and a raw one a start and an end.
bool allocates_memory(Request *r) {
    Explorer *x = r->x;
    Term count = request_role(r, 'n');
    path_assume(x, term_binary(x, IR_ULE, count, term_word(x, INT32_MAX)));
    Object *block = object_allocate(x, FAMILY_MALLOC, counted(r), UNKNOWN, "allocate", false);
    return give_words(r, block->base,
                      request_role(r, 'T') ? count : term_binary(x, IR_ADD, block->base, count));
}

bool deallocates(Request *r) {
    const Object *object = object_of(r->x, request_word(r, 0));
    if (object && object->kind == OBJECT_STACK)
        fault_report(
            r->x, &(Suspicion){RULE_UNSAFE_API, .since = r->x->path.time, .subject = "deallocate"},
            "deallocate is given a pointer to a variable");
    else
        detect_release(r->x, value_of(request_word(r, 0)), FAMILY_MALLOC, "deallocate");
    return true;
}

static Pointer accessed(const Request *r, char role, Term length) {
    Explorer *x = r->x;
    Term address = request_role(r, role), offset = request_role(r, 'o');
    if (!address)
        return (Pointer){0};
    return detect_access(
        x, &(Access){ACCESS_BLOCK, role == 'd',
                     value_of(offset ? term_binary(x, IR_ADD, address, offset) : address), length,
                     request_title(r)});
}

bool accesses_memory(Request *r) {
    Explorer *x = r->x;
    Term count = request_role(r, 'n'), length = counted(r);
    // An element is at least a byte.
    length = length ? length : count ? count : term_word(x, 1);
    if (count && range_of(x, count).low < 0)
        path_assume(x, term_binary(x, IR_SLE, term_word(x, 0), count));
    Pointer from = accessed(r, 's', length), to = accessed(r, 'd', length);
    if (request_role(r, 'v') && !count)
        from = pointer_of(x, request_role(r, 'v'));
    if (request_role(r, 'd'))
        memory_copy(x, to, from, length, 0);
    else if (r->out && !count)
        memory_copy(x, pointer_of(x, r->out), from, length, 0);
    else
        does_nothing(r);
    return true;
}

bool makes_buffer(Request *r) {
    Explorer *x = r->x;
    Pointer at = pointer_of(x, request_role(r, 's'));
    unsigned size = swift_type(r, request_role(r, 'T')).size;
    if (at.object && at.object->maker && at.object->size && bits_is_power_of_two(size))
        detect_order(x, RULE_UNSAFE_API, IR_SLT,
                     term_binary(x, IR_ASHR, term_binary(x, IR_SUB, at.object->size, at.offset),
                                 term_word(x, __builtin_ctz(size))),
                     request_role(r, 'n'), "the buffer pointer");
    return gives_first(r);
}
