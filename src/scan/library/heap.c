// Allocating and releasing.
#include "scan/library/behaviour.h"

static const Write UNDEFINED = {.kind = WRITE_UNDEFINED};

static Object *allocated(const Invocation *call, Term size, Write contents, bool may_fail) {
    Explorer *x = call->x;
    bool is_wrong = !has_role(call, 'z') && detect_size(x, size, call->name);
    // A larger request fails.
    if (term_origin(x, size) & FROM_INPUT)
        path_assume(
            x, term_binary(x, IR_ULE, size, term_word(x, x->word == 8 ? 1LL << 40 : INT32_MAX)));
    // Optimised code copies what it never wrote.
    if (contents.kind == WRITE_UNDEFINED && !x->path.frame->routine->is_plain)
        contents = (Write){.kind = WRITE_UNKNOWN, .origin = FROM_STATE};
    Object *object =
        object_allocate(x, call->behaviour->detail, size, contents, call->name, may_fail);
    object->is_reported = is_wrong;
    return object;
}

Term allocates(const Invocation *call) {
    Explorer *x = call->x;
    Term size = counted_bytes(call);
    Object *object = allocated(call, size, UNDEFINED, !has_flag(call, NEVER_FAILS));
    if (has_flag(call, CLEARS))
        object->store->log =
            write_new(x, NULL, (Write){.kind = WRITE_FILL, .value = value_of(term_const(x, 1, 0))});
    return object->base;
}

Term allocates_stack(const Invocation *call) {
    Explorer *x = call->x;
    Term size = counted_bytes(call);
    Object *object = object_new(x, OBJECT_STACK, store_new(x, UNDEFINED), size);
    object->owner = x->path.frame;
    object->maker = "alloca";
    object->is_reported = detect_size(x, size, "alloca");
    return object->base;
}

Term reallocates(const Invocation *call) {
    Explorer *x = call->x;
    Value old = argument(call, 'x');
    Term size = counted_bytes(call);
    if (!range_of(x, old.term).most)
        return allocated(call, size, UNDEFINED, true)->base;
    if (path_choose(x, 2, 0)) {
        Object *none = allocated(call, size, UNDEFINED, true);
        path_assume(x, term_is_zero(x, none->base));
        path_event(x, RULE_NULL);
        return none->base;
    }
    Pointer from = pointer_of(x, old.term);
    Term kept = from.object && from.object->kind == OBJECT_HEAP ? from.object->size : 0;
    Object *object = allocated(
        call, size, kept ? UNDEFINED : (Write){.kind = WRITE_UNKNOWN, .origin = FROM_STATE}, true);
    path_assume(x, term_not(x, term_is_zero(x, object->base)));
    if (kept)
        memory_copy(x, (Pointer){object, term_word(x, 0)}, from, kept, 0);
    else
        memory_share(x, old.term);
    detect_release(x, old, FAMILY_MALLOC, call->name);
    return object->base;
}

Term releases(const Invocation *call) {
    Explorer *x = call->x;
    Value address = argument(call, 'x');
    if (call->behaviour->detail >= FAMILY_STREAM)
        detect_null(x, address, call->name);
    detect_release(x, address, call->behaviour->detail, call->name);
    return call->size ? term_symbol(x, call->size, FROM_SYSTEM) : 0;
}

Term duplicates(const Invocation *call) {
    Explorer *x = call->x;
    Pointer from;
    Term most = counted_bytes(call), length = string_argument(call, 's', most, &from).length;
    if (most && !path_settle(x, term_binary(x, IR_ULE, length, most)))
        length = most;
    Object *object =
        object_allocate(x, FAMILY_MALLOC, term_plus(x, length, call->width),
                        (Write){.kind = WRITE_UNKNOWN, .origin = FROM_STATE}, call->name, true);
    text_copy(x, (Pointer){object, term_word(x, 0)}, from, length, call->width);
    return object->base;
}

Term opens(const Invocation *call) {
    Write contents = {.kind = WRITE_UNKNOWN, .origin = FROM_SYSTEM};
    return object_allocate(call->x, call->behaviour->detail, 0, contents, call->name, true)->base;
}
