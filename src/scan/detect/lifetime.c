// Uses and frees of objects whose life is over, and frees of what was never so allocated.
#include "scan/detect/detect.h"

static Suspicion of_freed(Explorer *x, Rule rule, const Object *object) {
    return (Suspicion){rule, .origin = *object->freed,
                       .origin_note = object->family < FAMILY_STREAM ? "it is freed here"
                                                                     : "it is closed here",
                       .object = object, .subject = object_title(x, object)};
}

bool detect_alive(Explorer *x, Object *object, bool writes, const char *by) {
    bool is_gone = object->owner && object->owner->has_returned;
    if (!object->freed && !is_gone)
        return true;
    if (object->is_reported)
        return false;
    const char *title = object_title(x, object);
    if (object->freed) {
        Suspicion suspicion = of_freed(x, RULE_USE_AFTER_FREE, object);
        fault_report(x, &suspicion, "%s %s after it was %s", deed(x, by, writes), title,
                     object->family < FAMILY_STREAM ? "freed" : "closed");
    } else {
        Suspicion suspicion = {RULE_USE_AFTER_RETURN, .origin = object->owner->call,
                               .subject = title, .origin_note = "its function is called here",
                               .identity =
                                   hash_with(object->owner->routine->id, (uint64_t)object->shift)};
        fault_report(x, &suspicion, "%s %s after %s has returned", deed(x, by, writes), title,
                     object->owner->routine->name);
    }
    PATH_SET(x, object->is_reported, true);
    return false;
}

void detect_escape(Explorer *x, Value result) {
    const Object *object = object_of(x, result.term);
    // Without a prototype, a result may only be what was left in the register.
    if (!object || object->owner != x->path.frame || !object->is_exact)
        return;
    Suspicion suspicion = {
        RULE_USE_AFTER_RETURN, .since = x->path.time, .subject = object_title(x, object),
        .identity = hash_with(object->owner->routine->id, (uint64_t)object->shift)};
    fault_report(x, &suspicion, "the address of %s is returned, and it is gone by then",
                 suspicion.subject);
}

static const char *wrong_with(Explorer *x, Pointer at, Family family) {
    const Object *object = at.object;
    const char *title = object_title(x, object);
    if (object->kind == OBJECT_UNKNOWN)
        return NULL;
    if (object->kind != OBJECT_HEAP)
        return family >= FAMILY_STREAM
                   ? NULL
                   : arena_printf(x->arena, "%s, which is not on the heap", title);
    if (object->family != family)
        return arena_printf(x->arena, "%s from %s", title, object->maker);
    Range offset = range_of(x, at.offset);
    return offset.least ? "a pointer into the middle of a heap block" : NULL;
}

Object *detect_release(Explorer *x, Value address, Family family, const char *by) {
    detect_defined(x, address.term, arena_printf(x->arena, "passed to %s", by));
    Pointer at = pointer_of(x, address.term);
    Object *object = at.object;
    if (!object || !range_of(x, object->base).most)
        return NULL;
    if (object->freed) {
        Suspicion suspicion = of_freed(x, RULE_DOUBLE_FREE, object);
        if (!object->is_reported)
            fault_report(x, &suspicion, "%s is given %s that was already %s", by, suspicion.subject,
                         family < FAMILY_STREAM ? "freed" : "closed");
        PATH_SET(x, object->is_reported, true);
        return NULL;
    }
    const char *wrong = wrong_with(x, at, family);
    if (wrong)
        fault_report(x,
                     &(Suspicion){RULE_BAD_FREE, .since = object->born.time, .object = object,
                                  .subject = by},
                     "%s is given %s", by, wrong);
    // An unknown pointer with an index may be to another block, and the standard streams stay.
    if (object->kind != OBJECT_HEAP &&
        (object->kind != OBJECT_UNKNOWN || ir_op(x->terms, at.offset) != IR_CONST ||
         term_origin(x, object->base) == FROM_SYSTEM))
        return NULL;
    Spot now = spot_now(x);
    PATH_SET(x, object->freed, arena_copy(x->arena, &now, sizeof now));
    if (object->kind == OBJECT_UNKNOWN)
        PATH_SET(x, object->family, family);
    x->summary.touches |= object->store->parameters;
    path_event(x, RULE_DOUBLE_FREE);
    return object;
}
