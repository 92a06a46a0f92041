// Uses of a pointer that is null, or that its maker may have left null.
#include "scan/detect/detect.h"

enum { NULL_PAGE = 4096 };

// A request for no bytes may give NULL, and programs allow for that.
static Term fails(Explorer *x, const Object *object) {
    Term is_null = term_is_zero(x, object->base);
    return object->size
               ? term_binary(x, IR_AND, is_null, term_not(x, term_is_zero(x, object->size)))
               : is_null;
}

static void report_null(Explorer *x, Spot origin, const char *note, const Object *object,
                        const char *by) {
    Suspicion suspicion = {RULE_NULL,        object ? fails(x, object) : 0,
                           .origin = origin, .origin_note = note,
                           .object = object, .subject = by};
    if (by)
        fault_report(x, &suspicion, "a null pointer is passed to %s", by);
    else
        fault_report(x, &suspicion, "a null pointer is dereferenced");
    x->is_over = true;
}

static void report_unchecked(Explorer *x, Object *object, const char *by) {
    Suspicion suspicion = {
        RULE_UNCHECKED,
        fails(x, object),
        .origin = object->born,
        .origin_note = arena_printf(x->arena, "%s may return NULL", object->maker),
        .subject = object->maker,
        .identity = hash_with(object->born.frame->routine->id, object->born.node)};
    if (by)
        fault_report(x, &suspicion, "the result of %s may be null, and is passed to %s untested",
                     object->maker, by);
    else
        fault_report(x, &suspicion, "the result of %s may be null, and is used untested",
                     object->maker);
}

Pointer detect_null(Explorer *x, Value address, const char *by) {
    if (ir_op(x->terms, address.term) == IR_CONST) {
        if (term_node(x, address.term).imm < NULL_PAGE)
            report_null(x, mark_of(x, address), "the pointer is set to NULL", NULL, by);
        return (Pointer){NULL, address.term};
    }
    Pointer at = pointer_of(x, address.term);
    Object *object = at.object;
    Range range = object ? range_of(x, object->base) : (Range){.least = 1};
    const Symbol *symbol = object ? term_info(x, object->base)->symbol : NULL;
    if (range.least || !symbol)
        return at;
    if (!range.most) {
        const Decision *test = symbol->null_since;
        // A callee's test of what it is given is only caution. And a sum may have another base.
        bool is_meant =
            test && (object->may_be_null || (frame_is_within(x->path.frame, test->spot.frame) &&
                                             ir_op(x->terms, at.offset) == IR_CONST));
        if (object->may_be_null && !test)
            report_unchecked(x, object, by);
        else if (is_meant)
            report_null(x, test->spot, "the pointer is found to be null",
                        object->may_be_null ? object : NULL, by);
        x->is_over = true;
        return (Pointer){NULL, address.term};
    }
    if (object->may_be_null)
        report_unchecked(x, object, by);
    else if (ir_op(x->terms, at.offset) != IR_CONST)
        return at;
    if (term_origin(x, object->base) == FROM_CALLER)
        x->path.needs |= symbol->parameters;
    path_assume(x, term_not(x, term_is_zero(x, object->base)));
    return at;
}
