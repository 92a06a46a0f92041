// Calls: a callee is followed where that may show something, and its summary stands for it
// elsewhere.
#include "scan/detect/detect.h"
#include "scan/library/behaviour.h"
#include "scan/managed/managed.h"

// Weights and sizes are in steps. The system's inline code nests deeply, and does little.
enum {
    TINY = 48,
    LIGHT = 400,
    HEAVY = 5000,
    SMALL = 250,
    DEEPEST_OWN = 8,
    DEEPEST = 40,
    MOST_FOLLOWED = 48
};

// A summary is whole only if its wave is over, and so it is the same for any number of jobs.
static const Summary *explored(const Explorer *x, const Routine *callee) {
    return callee->wave < x->root->wave && callee->summary.is_explored ? &callee->summary : NULL;
}

static bool is_telling(Explorer *x, Value value) {
    const Object *object = object_of(x, value.term);
    return term_origin(x, value.term) & (FROM_INPUT | FROM_CHANCE | FROM_UNDEFINED) ||
           (object &&
            (object->freed ||
             (object->kind != OBJECT_UNKNOWN && !(object->entity && object->entity->is_constant)) ||
             (object->entity && object->entity->routine)));
}

unsigned call_bulk(const Summary *summary) {
    return (summary->weight > TINY) + (summary->weight > LIGHT) + (summary->weight > HEAVY) +
           (summary->size > SMALL) * 4U;
}

static bool should_follow(Explorer *x, const Routine *callee, const Value *arguments,
                          uint32_t count) {
    const Summary *summary = &callee->summary;
    unsigned own = 0;
    for (const Activation *frame = x->path.frame; frame; frame = frame->caller) {
        if (frame->routine == callee)
            return false;
        own += !frame->routine->is_foreign;
    }
    if (x->path.frame->depth >= DEEPEST || callee->is_opaque)
        return false;
    // In a binary, nothing tells the accessors of C++'s templates from the program's own code.
    if (summary->weight <= TINY || !x->is_deep || own > DEEPEST_OWN)
        return summary->weight <= TINY;
    bool matters = summary->weight <= LIGHT || callee->unit->language ||
                   summary->effects & (EFFECT_HEAP | EFFECT_INPUT) ||
                   (summary->effects & EFFECT_READS_GLOBALS && x->path.has_filled_globals);
    for (uint32_t i = 0; i < count && !matters; i++)
        matters = is_telling(x, arguments[i]);
    return matters && (summary->weight <= HEAVY || (summary->size <= SMALL && own < 3)) &&
           ++*map_at(x, hash_with(KEY_CALLS, spot_hash(spot_now(x)))) <= MOST_FOLLOWED;
}

// Units are analysed apart, so a call and its callee agree only on where things are passed.
static uint32_t place_among(const Passings *passings, const Passing *wanted) {
    uint32_t i = 0;
    while (i < passings->count &&
           (passings->at[i].reg != wanted->reg || passings->at[i].offset != wanted->offset))
        i++;
    return i;
}

static Value passed_as(Explorer *x, const Passings *passings, const Value *values,
                       const Passing *wanted) {
    uint32_t i = place_among(passings, wanted);
    if (i == passings->count)
        return value_of(term_symbol(x, wanted->size, FROM_STATE));
    return (Value){term_resize(x, values[i].term, wanted->size, false), values[i].mark};
}

static void follow(Explorer *x, const Routine *callee, const Call *call, const Value *arguments) {
    Activation *caller = x->path.frame, *frame = activation_new(x, callee);
    frame->caller = caller;
    frame->call = spot_now(x);
    frame->block = x->path.block;
    frame->position = x->path.position;
    frame->depth = caller->depth + 1;
    frame->context = hash_with(spot_hash(frame->call), callee->id);
    frame->signature = visits_signature(x, x->path.block);
    for (uint32_t i = 0; i < callee->parameters.count; i++)
        frame->parameters[i] = passed_as(x, &call->arguments, arguments, &callee->parameters.at[i]);
    for (uint32_t i = 0; callee->is_variadic && i < call->arguments.count; i++)
        if (!call->arguments.at[i].is_float &&
            place_among(&callee->parameters, &call->arguments.at[i]) == callee->parameters.count)
            VEC_PUSH(x->arena, frame->extra, arguments[i]);
    x->path.frame = frame;
    x->path.block = x->path.position = 0;
}

bool call_follow(Explorer *x, const Routine *callee, const Call *call, const Value *arguments) {
    bool is_followed = callee->f && should_follow(x, callee, arguments, call->arguments.count);
    if (is_followed)
        follow(x, callee, call, arguments);
    return is_followed;
}

// A function that we don't see may be what tests the input, if its result is used.
static void may_test(Explorer *x, const Value *arguments, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const Object *object = object_of(x, arguments[i].term);
        term_loosen(x, arguments[i].term);
        for (const Write *write = object ? object->store->log : NULL; write; write = write->next) {
            if (!write->source)
                continue;
            PATH_SET(x, write->source->is_examined, true);
            if (write->length)
                term_loosen(x, write->length);
        }
    }
}

// What any function will do with an argument, though we don't see it.
static void check_argument(Explorer *x, Value argument, const char *callee) {
    Object *object = object_of(x, argument.term);
    const Symbol *symbol = term_info(x, argument.term)->symbol;
    if (symbol && symbol->identity)
        detect_defined(x, argument.term, arena_printf(x->arena, "passed to %s", callee));
    if (object && object->freed && object->kind == OBJECT_HEAP)
        detect_alive(x, object, false, callee);
}

static Term summarised_result(Explorer *x, const Routine *callee, const Summary *summary,
                              unsigned size) {
    if (summary && summary->allocates && size == x->word)
        return object_allocate(x, summary->allocates - 1, 0,
                               (Write){.kind = WRITE_UNKNOWN, .origin = FROM_STATE}, callee->name,
                               false)
            ->base;
    Term result = term_symbol(x, size, FROM_STATE);
    if (summary && summary->has_range && callee->results.at[0].size == size)
        term_info(x, result)->symbol->limits = range_wrapped(summary->low, summary->high, size);
    return result;
}

static Term apply_summary(Explorer *x, const Routine *callee, const Call *call,
                          const Value *arguments, unsigned size) {
    const Summary *summary = explored(x, callee);
    bool writes = callee->summary.effects & EFFECT_WRITES;
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        uint32_t parameter = place_among(&callee->parameters, &call->arguments.at[i]);
        bool is_known = summary && parameter < MIN(callee->parameters.count, 32);
        uint32_t bit = is_known ? 1U << parameter : 0;
        if (term_size(x, arguments[i].term) != x->word)
            continue;
        if (is_known && summary->needs & bit)
            detect_access(
                x, &(Access){ACCESS_SCALAR, false, arguments[i], term_word(x, 1), callee->name});
        Object *object = object_of(x, arguments[i].term);
        if (is_known && summary->frees & bit &&
            (!object || object->kind == OBJECT_UNKNOWN || object->kind == OBJECT_HEAP)) {
            memory_forget(x, arguments[i].term);
            detect_release(x, arguments[i], object ? object->family : FAMILY_MALLOC, callee->name);
        } else if (!is_known || summary->touches & bit) {
            (writes ? memory_forget : memory_share)(x, arguments[i].term);
        }
    }
    x->is_over |= summary && summary->never_returns;
    if (writes && (!summary || summary->writes_elsewhere))
        memory_havoc(x);
    return size ? summarised_result(x, callee, summary, size) : 0;
}

Term call_opaque(Explorer *x, const char *name, const Value *arguments, uint32_t count,
                 unsigned size) {
    // The other arguments are guesses, and may be leftovers.
    if (count && x->path.frame->routine->is_plain)
        check_argument(x, arguments[0], name);
    for (uint32_t i = 0; i < count; i++)
        memory_forget(x, arguments[i].term);
    memory_havoc(x);
    return size ? term_symbol(x, size, FROM_STATE) : 0;
}

static const Entity *computed_target(Explorer *x, IrRef address) {
    Value target = execute_value(x, address);
    detect_defined(x, target.term, "called");
    const Object *object = detect_null(x, target, NULL).object;
    return object && object->base == target.term ? object->entity : NULL;
}

void call_execute(Explorer *x, IrRef ref) {
    Activation *frame = x->path.frame;
    const IrFunc *f = frame->routine->f;
    const Call *call = &frame->routine->calls.at[routine_note(frame->routine, ref) - 1];
    const Entity *target = call->target ? call->target : computed_target(x, f->nodes[ref].a);
    uint32_t count = call->arguments.count;
    if (target)
        explorer_reads(x, target->id);
    Value *arguments = arena_alloc(x->arena, count * sizeof *arguments);
    for (uint32_t i = 0; i < count; i++) {
        arguments[i] = path_marked(x, execute_value(x, ir_list(f, ref)[i]));
        detect_unchecked(x, ir_list(f, ref)[i]);
    }
    const Routine *callee =
        target && target->routine && target->routine->f ? target->routine : NULL;
    if (x->is_over)
        return;
    bool is_followed = callee && should_follow(x, callee, arguments, count);
    if (frame->routine->unit->language && managed_call(x, target, call, arguments, is_followed))
        return;
    if (is_followed) {
        follow(x, callee, call, arguments);
        return;
    }
    const Passing *first =
        call->results.count && call->results.at[0].node ? call->results.at : NULL;
    unsigned size = first ? first->size : 0;
    bool is_library = !callee && target && (target->behaviour || target->declaration);
    Value result = {0};
    if (size && !is_library)
        may_test(x, arguments, count);
    if (callee)
        result.term = apply_summary(x, callee, call, arguments, size);
    else if (is_library)
        result = behaviour_run(x, target, call, arguments, size);
    else
        result.term = call_opaque(x, target && target->name ? target->name : "a function",
                                  arguments, count, size);
    x->is_over |= target && target->never_returns;
    VEC_EACH (each, call->results) {
        Term term = each == first && result.term ? term_resize(x, result.term, size, false)
                    : each->node                 ? term_symbol(x, each->size, FROM_STATE)
                                                 : 0;
        if (each->node)
            PATH_SET(x, frame->values[each->node], path_marked(x, (Value){term, result.mark}));
    }
}

void call_return(Explorer *x, IrRef exit) {
    Activation *frame = x->path.frame, *caller = frame->caller;
    const Routine *routine = frame->routine;
    Value *values = ARENA_NEW(x->arena, Value, routine->results.count + 1);
    for (uint32_t i = 0; i < routine->results.count; i++) {
        values[i] = path_marked(x, execute_value(x, ir_list(routine->f, exit)[i]));
        detect_unchecked(x, ir_list(routine->f, exit)[i]);
    }
    if (!caller) {
        if (routine->results.count)
            detect_escape(x, values[0]);
        summary_note_return(x, values, routine->results.count);
        detect_leaks(x);
        x->is_over = true;
        return;
    }
    // It has taken its other arguments from memory that we don't keep them in.
    VEC_EACH (extra, frame->extra)
        if (!frame->forwards_extra)
            memory_forget(x, extra->term);
    PATH_SET(x, frame->has_returned, true);
    x->path.frame = caller;
    x->path.block = frame->block;
    x->path.position = frame->position;
    const Call *call =
        &caller->routine->calls.at[routine_note(caller->routine, frame->call.node) - 1];
    Term result = 0;
    VEC_EACH (each, call->results) {
        if (each->node && !frame->is_callback)
            PATH_SET(x, caller->values[each->node], passed_as(x, &routine->results, values, each));
        result = result ? result : caller->values[each->node].term;
    }
    visits_count(x, frame->call.node, result);
}
