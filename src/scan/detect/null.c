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

static void report_null(Explorer *x, Spot origin, bool is_tested, const Object *object,
                        const char *by) {
    Suspicion suspicion = {RULE_NULL,
                           object ? fails(x, object) : 0,
                           .origin = origin,
                           .origin_note = is_tested ? "the pointer is found to be null"
                                                    : "the pointer is set to NULL",
                           .object = object,
                           .subject = by,
                           .is_inferred = is_tested && !object};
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

static bool merges_with_offset(const IrFunc *f, const IrBlock *block) {
    VEC_EACH (phi, block->phis) {
        const IrRef *inputs = ir_list(f, *phi);
        for (unsigned i = 0; f->nodes[*phi].c == 2 && i < 2; i++)
            if (ir_is_const(f, inputs[i], 0) && ir_op(f, inputs[1 - i]) == IR_ADD)
                return true;
    }
    return false;
}

// C++ converts a pointer to a base class as `p ? p + offset : 0`. That test is the compiler's, and
// no sign that p may be null.
static bool is_from_conversion(const Explorer *x, Spot made) {
    const Decision *test = made.frame ? x->path.decisions : NULL;
    while (test && test->spot.time > made.time + 1)
        test = test->next;
    if (!test || !test->is_branch || test->spot.time + 1 < made.time)
        return false;
    const Routine *routine = made.frame->routine;
    const IrFunc *f = routine->f;
    // Clang puts the 0 in a slot that is no variable, just before the test.
    if (ir_op(f, made.node) == IR_STORE)
        return test->spot.time > made.time && routine->unit->is_source &&
               routine_note(routine, made.node) &&
               !routine->scalars.at[routine_note(routine, made.node) - 1].name;
    VEC_EACH (block, f->blocks)
        for (uint32_t i = 0; block->exit == made.node && i < block->successors.count; i++)
            if (merges_with_offset(f, &f->blocks.at[block->successors.at[i]]))
                return true;
    return false;
}

Pointer detect_null(Explorer *x, Value address, const char *by) {
    if (ir_op(x->terms, address.term) == IR_CONST) {
        // Rust's empty containers point to small numbers.
        unsigned page = x->path.frame->routine->unit->language ? 1 : NULL_PAGE;
        if (is_from_conversion(x, mark_of(x, address)))
            x->is_over = true;
        else if (term_node(x, address.term).imm < page)
            report_null(x, mark_of(x, address), false, NULL, by);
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
            report_null(x, test->spot, true, object->may_be_null ? object : NULL, by);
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
