// Accesses outside their objects. One is reported if it is sure on its path, if free values can
// push it out whatever the rest are, or if the program's own test lets it one element too far.
#include "scan/detect/detect.h"

enum { UNLIMITED = 1 << 30, LARGEST_ELEMENT = 64 };

static Rule rule_for(const Object *object, bool writes, bool is_below) {
    if (is_below || !writes)
        return !is_below ? RULE_OVERREAD : writes ? RULE_UNDERWRITE : RULE_UNDERREAD;
    return !object || object->kind == OBJECT_STACK ? RULE_STACK_OVERFLOW
           : object->kind == OBJECT_GLOBAL         ? RULE_GLOBAL_OVERFLOW
                                                   : RULE_HEAP_OVERFLOW;
}

typedef enum { EXCESS_NONE, EXCESS_SURE, EXCESS_STEERED, EXCESS_BY_ONE } Excess;

static bool was_tested(const Explorer *x, const Linear *sum) {
    for (unsigned i = 0; i < sum->count; i++) {
        const TermInfo *info = term_info(x, sum->parts[i].term);
        if (!info->symbol || (!info->fact && !(info->origin & FROM_COUNT)))
            return false;
    }
    return true;
}

static Excess judge(Explorer *x, const Linear *excess, int64_t element, bool only_sure) {
    Int128 most = linear_most(x, excess);
    if (most <= 0 || excess->is_lost)
        return EXCESS_NONE;
    if (linear_least(x, excess) > 0)
        return EXCESS_SURE;
    if (!only_sure && linear_can_pass(x, excess))
        return EXCESS_STEERED;
    return !only_sure && most <= element && was_tested(x, excess) ? EXCESS_BY_ONE : EXCESS_NONE;
}

// One loop measures a text and another copies it, and nothing tells us that they stop together.
static bool counts_twice(Explorer *x, Term size, Term offset) {
    Term measured = size ? term_symbol_from(x, size, FROM_COUNT) : 0;
    Term copied = term_symbol_from(x, offset, FROM_COUNT);
    return measured && (copied || x->path.loop) && measured != copied &&
           !(term_origin(x, offset) & FROM_INPUT);
}

// Tests of a size that we know nothing of lead down paths that its invariants rule out, so only
// what holds for any size counts. An optimiser's loops have more such tests than the source had.
static bool is_shown(Explorer *x, Excess excess, const Linear *sum, Term size, unsigned origin) {
    bool is_opaque = size && term_origin(x, size) & ~FROM_FREE;
    if (is_opaque && range_known(x, size, &(int64_t){0}))
        return false;
    if (!x->path.frame->routine->is_plain && (is_opaque || origin & ~FROM_FREE))
        return excess == EXCESS_SURE
                   ? !sum->count && is_opaque
                   : excess == EXCESS_STEERED && origin & FROM_INPUT && !is_opaque;
    return !is_opaque || excess == EXCESS_STEERED || !sum->count;
}

static const char *amount(Explorer *x, Term a, bool is_signed) {
    Range range = range_of(x, a);
    if (range.low == range.high)
        return arena_printf(x->arena, "%" G_GINT64_FORMAT, range.low);
    bool is_small =
        is_signed ? range.low > -(1 << 20) && range.high < 1 << 20 : range.most < 1 << 20;
    if (!is_small)
        return NULL;
    return range.low < 0 ? arena_printf(x->arena, "%" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                                        range.low, range.high)
                         : arena_printf(x->arena, "up to %" G_GINT64_FORMAT, range.high);
}

static const char *described(Explorer *x, const Access *access, Pointer at) {
    const char *length = amount(x, access->length, false), *offset = amount(x, at.offset, true);
    const char *bytes =
        !length ? "an unchecked number of bytes"
                : arena_printf(x->arena, "%s byte%s", length, g_str_equal(length, "1") ? "" : "s");
    const char *place = !offset ? " at an unchecked offset"
                        : g_str_equal(offset, "0")
                            ? ""
                            : arena_printf(x->arena, " at offset %s", offset);
    return arena_printf(x->arena, "%s %s%s", deed(x, access->by, access->writes), bytes, place);
}

// Where an array that is reached at this offset must end, if that is before its object does.
static int64_t inner_limit(Explorer *x, const Access *access, Pointer at) {
    const Region *region = at.object->region;
    int64_t first = MAX(range_of(x, at.offset).low, 0), element = range_of(x, access->length).low;
    if (!region || access->kind == ACCESS_SCALAR)
        return 0;
    VEC_EACH (member, region->members)
        if (access->kind == ACCESS_TEXT && access->writes && first >= member->start &&
            first < member->end)
            return member->end;
    VEC_EACH (neighbour, at.object->owner->routine->neighbours) {
        int64_t start = neighbour->start - region->start;
        if (start + neighbour->size <= first || neighbour->start >= region->end || start < 0)
            continue;
        // A struct starts so, and may be gone through byte by byte.
        if (start < 8)
            return 0;
        if (access->kind == ACCESS_BLOCK ? neighbour->points_to_frame
                                         : access->kind == ACCESS_TEXT || neighbour->is_evident ||
                                               neighbour->size != element)
            return start;
    }
    return 0;
}

static Suspicion suspicion_of(Explorer *x, Rule rule, Excess excess, Term goal, Value index,
                              const Object *object) {
    return (Suspicion){rule,
                       excess == EXCESS_SURE ? 0 : goal,
                       .origin = mark_of(x, index),
                       .origin_note = "the constant is set here",
                       .since = object && x->path.frame->routine->is_plain ? object->born.time : 0,
                       .object = object,
                       .source = term_source(x, goal),
                       .subject = object ? object_title(x, object) : "",
                       .is_steered = excess == EXCESS_STEERED && term_origin(x, goal) & FROM_INPUT};
}

// Returns whether the access may go on.
static bool after_report(Explorer *x, Object *object, Excess excess, Term goal) {
    PATH_SET(x, object->is_reported, true);
    if (excess != EXCESS_SURE)
        path_assume(x, term_not(x, goal));
    return excess != EXCESS_SURE;
}

static bool check_end(Explorer *x, const Access *access, Pointer at) {
    Object *object = at.object;
    int64_t limit = inner_limit(x, access, at);
    Term size = limit ? term_word(x, limit) : object->size;
    Range offset = range_of(x, at.offset), length = range_of(x, access->length);
    if (!size || (Int128)offset.high + length.most <= range_of(x, size).least)
        return true;
    // Optimised code reaches a file's variables from the address of the first.
    if (object->entity && !x->path.frame->routine->is_plain &&
        (offset.low == offset.high ? offset.low : ir_place(x->terms, at.offset).offset) >=
            range_of(x, size).high)
        return true;
    Linear sum = {0};
    linear_add(x, &sum, at.offset, 1, true);
    linear_add(x, &sum, access->length, 1, false);
    linear_add(x, &sum, size, -1, false);
    bool is_element = access->kind <= ACCESS_INDEXED;
    Excess excess = judge(x, &sum, is_element ? length.low : 1, object->kind == OBJECT_TEXT);
    if (term_is_vast(x, at.offset) || term_is_vast(x, access->length) ||
        (excess == EXCESS_STEERED && counts_twice(x, size, at.offset)))
        return true;
    if (!excess || !is_shown(x, excess, &sum, size,
                             term_origin(x, at.offset) | term_origin(x, access->length)))
        return true;
    if (object->is_reported)
        return excess != EXCESS_SURE;
    Term goal = term_binary(
        x, IR_OR, term_binary(x, IR_ULT, size, access->length),
        term_binary(x, IR_SLT, term_binary(x, IR_SUB, size, access->length), at.offset));
    Suspicion suspicion =
        suspicion_of(x, rule_for(object, access->writes, false), excess, goal, value_of(0), object);
    if (!suspicion.source)
        suspicion.source = term_source(x, term_binary(x, IR_ADD, at.offset, access->length));
    const char *room = amount(x, size, false);
    bool is_exact = object->is_exact && ir_op(x->terms, size) == IR_CONST;
    if (!fault_report(
            x, &suspicion, "%s, past the end of %s%s%s", described(x, access, at),
            limit && object->is_exact ? "a member of " : "", object_title(x, object),
            !room || (!is_exact && object->is_exact)
                ? ""
                : arena_printf(x->arena, " (%s%s bytes)", is_exact ? "" : "at most ", room)))
        return excess != EXCESS_SURE;
    return after_report(x, object, excess, goal);
}

static bool check_start(Explorer *x, const Access *access, Pointer at) {
    Object *object = at.object;
    // An index from input that may be far below 0 leaves any frame or section.
    int64_t slack = object->slack < UNLIMITED ? object->slack : object->size ? UNLIMITED : -1;
    if (slack < 0 || range_of(x, at.offset).low >= -slack)
        return true;
    // A test for overflow leads to a path on which an unknown size is vast, and so negative.
    if ((term_origin(x, at.offset) & (FROM_STATE | FROM_INPUT)) == FROM_STATE &&
        range_of(x, at.offset).low < -UNLIMITED)
        return true;
    // So does one that takes a whole word, and so was never signed.
    Term unknown = term_symbol_from(x, at.offset, FROM_STATE);
    if (unknown && term_size(x, unknown) == 8 && term_is_vast(x, at.offset))
        return true;
    Linear sum = {.constant = -slack};
    linear_add(x, &sum, at.offset, -1, true);
    Excess excess = judge(x, &sum, 0, object->kind == OBJECT_TEXT && !term_is_free(x, at.offset));
    if (!excess || !is_shown(x, excess, &sum, 0, term_origin(x, at.offset)))
        return true;
    if (object->is_reported)
        return excess != EXCESS_SURE;
    Term goal = term_binary(x, IR_SLT, at.offset, term_word(x, -slack));
    Suspicion suspicion =
        suspicion_of(x, rule_for(object, access->writes, true), excess, goal, value_of(0), object);
    if (!suspicion.source)
        suspicion.source = term_source(x, at.offset);
    if (!fault_report(x, &suspicion, "%s, before the start of %s", described(x, access, at),
                      object_title(x, object)))
        return excess != EXCESS_SURE;
    return after_report(x, object, excess, goal);
}

static Pointer reach(Explorer *x, Value address, bool writes, const char *by) {
    detect_defined(x, address.term, "used as a pointer");
    Pointer at = detect_null(x, address, by);
    if (at.object && !detect_alive(x, at.object, writes, by))
        at.object = NULL;
    return at;
}

Pointer detect_access(Explorer *x, const Access *access) {
    Range length = range_of(x, access->length);
    // With nothing to copy, callers pass any pointer.
    if (!length.most || (!length.least && !range_of(x, access->address.term).most))
        return (Pointer){NULL, access->address.term};
    Pointer at = reach(x, access->address, access->writes, access->by);
    // The system's containers keep invariants that a loop's summary loses.
    bool is_trusted = x->path.frame->routine->is_foreign &&
                      !x->path.frame->routine->unit->language && !access->by &&
                      ir_op(x->terms, at.offset) != IR_CONST;
    if (at.object && at.object->kind != OBJECT_UNKNOWN && !x->is_over && !is_trusted &&
        !(check_end(x, access, at) && check_start(x, access, at))) {
        memory_forget(x, at.object->base);
        at.object = NULL;
    }
    return at;
}

Text detect_text(Explorer *x, Value address, unsigned width, Term most, const char *by,
                 Pointer *at) {
    bool may_skip = most && !range_of(x, most).least;
    *at = may_skip
              ? pointer_of(x, address.term)
              : detect_access(x, &(Access){ACCESS_SCALAR, false, address, term_word(x, width), by});
    Text text = text_measure(x, *at, width, most);
    Object *object = at->object;
    if (!object || object->is_reported || may_skip)
        return text;
    if (text.is_undefined) {
        detect_defined(x, memory_load(x, *at, width).term,
                       arena_printf(x->arena, "read by %s", by));
    } else if (text.is_unended && (text.source || x->path.frame->routine->is_plain)) {
        Suspicion suspicion = {RULE_OVERREAD, .since = object->born.time, .object = object,
                               .source = text.source, .subject = object_title(x, object)};
        if (fault_report(x, &suspicion, "%s reads %s as a string, but it %s no NUL to end it", by,
                         suspicion.subject, text.source ? "may have" : "has"))
            PATH_SET(x, object->is_reported, true);
    }
    return text;
}

void detect_index(Explorer *x, const Check *check, Value index, Term fails, const Object *object,
                  bool writes) {
    for (unsigned is_below = 0; is_below < 2 && !(object && object->is_reported); is_below++) {
        Linear sum = {.constant = is_below ? 0 : 1 - (Int128)check->count};
        linear_add(x, &sum, index.term, is_below ? -1 : 1, true);
        Range range = range_of(x, index.term);
        bool is_possible = is_below ? range.low < 0 : range.high >= (int64_t)check->count;
        Excess excess = is_possible ? judge(x, &sum, !is_below, false) : EXCESS_NONE;
        if (!excess)
            continue;
        Term bound = term_const(x, term_size(x, index.term), is_below ? 0 : check->count - 1);
        Term beyond = is_below ? term_binary(x, IR_SLT, index.term, bound)
                               : term_binary(x, IR_SLT, bound, index.term);
        Suspicion suspicion =
            suspicion_of(x, rule_for(object, writes, is_below), excess, beyond, index, object);
        suspicion.goal = term_binary(x, IR_AND, beyond, fails);
        suspicion.source = term_source(x, index.term);
        const char *values = amount(x, index.term, true);
        if (!fault_report(x, &suspicion, "%s at %s%s, %s %s%s%s", writes ? "write" : "read",
                          values ? "index " : "an unchecked index", values ? values : "",
                          is_below ? "before the start of" : "past the end of",
                          object && object->name ? object_title(x, object) : "an array",
                          object && object->name ? ", of type " : " of type ", check->type))
            continue;
        if (object)
            PATH_SET(x, ((Object *)object)->is_reported, true);
        if (excess != EXCESS_SURE)
            path_assume(x, term_not(x, fails));
        return;
    }
}
