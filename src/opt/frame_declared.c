// Keeps pointers within the variables that debug data puts in the frame.
//
// An address does not always lie in the variable that is meant: the end of one array is the start
// of the next, and `a[i - 1]` has a base below `a`. So only a pointer that is plainly its
// variable's is confined. Any other keeps its span, and takes in the variable below it too.
#include "opt/frame.h"

enum { LARGEST_PADDING = 32, LARGEST_FIELD = 32, LARGEST_BIAS = 256 };

// Variables that overlap, as those of different blocks may.
typedef struct {
    int64_t start, end;
    const Type *type; // of the largest that starts it
    bool is_certain, is_shared;
    bool ends_in_array; // whose end the code may point to
} Group;
typedef VEC(Group) Groups;

static bool ends_in_array(const Type *type) {
    while (type && type->kind == TYPE_STRUCT && type->count)
        type = type->fields[type->count - 1].type;
    return !type || type->kind == TYPE_ARRAY;
}

static Groups find_groups(const IrFunc *f, const Frame *frame) {
    Groups groups = {0};
    VEC_EACH (variable, frame->declared) {
        if (!groups.count || variable->start >= groups.at[groups.count - 1].end)
            VEC_PUSH(f->arena, groups,
                     (Group){variable->start, variable->end, variable->type, true, false, false});
        Group *group = &groups.at[groups.count - 1];
        group->end = MAX(group->end, variable->end);
        group->is_certain &= variable->is_certain;
        group->is_shared |= variable->is_shared;
        group->ends_in_array |= ends_in_array(variable->type) && !variable->has_no_end;
    }
    return groups;
}

// How many groups start at or below `offset`.
static uint32_t rank(const Groups *groups, int64_t offset) {
    uint32_t low = 0, high = groups->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (groups->at[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Whether a compiler would index the variable from here, rather than a neighbour of it.
static bool is_array_base(const Group *group, int64_t offset) {
    const Type *type = group->type;
    uint64_t inner = offset - group->start;
    while (type && type->kind == TYPE_STRUCT && type->count) {
        const TypeField *field = type->fields + type->count - 1;
        while (field > type->fields && field->offset > inner)
            field--;
        inner -= field->offset;
        type = field->type;
    }
    if (type && type->kind != TYPE_ARRAY)
        return group->type->kind == TYPE_STRUCT && offset == group->start;
    return type ? inner <= LARGEST_FIELD && inner * 2 < type->size : !inner;
}

// Debug data leaves out temporaries, and a larger one may share the variable's place.
static int64_t certain_end(const Groups *groups, const Group *group, const Frame *frame,
                           const Slots *slots) {
    int64_t next = group + 1 < groups->at + groups->count ? group[1].start : frame->top;
    next = group->start < frame->top ? MIN(next, frame->top) : group->end;
    bool is_used = next - group->end >= LARGEST_PADDING;
    for (uint32_t i = 0; group->is_shared && !is_used && i < slots->slots.count; i++)
        is_used = slots->slots.at[i].start >= group->end && slots->slots.at[i].start < next;
    return group->is_shared && is_used ? next : group->end;
}

typedef struct {
    const Frame *frame;
    const Slots *slots;
    Groups groups;
} Declared;

static Span confined(const Declared *d, int64_t offset, Span span, bool is_base) {
    uint32_t count = rank(&d->groups, offset);
    const Group *group = count ? &d->groups.at[count - 1] : NULL;
    bool is_inside = group && offset < group->end;
    bool steps = span.flags & (SPAN_INDEXED | SPAN_BACKWARD);
    Extent reach = {offset + span.low, offset + span.high};
    if (span.low == span.high)
        reach = (Extent){offset, offset};
    bool looks_back = reach.start < offset;
    bool is_plain =
        is_inside && group->is_certain &&
        (steps ? !is_base || is_array_base(group, offset) : reach.start >= group->start);
    // A constant that is added along with an index says nothing of where the sum lies.
    if (is_plain && steps)
        reach = (Extent){group->start, group->end};
    if (is_plain && span.flags & SPAN_UNBOUNDED)
        reach.end = MAX(reach.end, certain_end(&d->groups, group, d->frame, d->slots));
    // A loop that ends at the next variable leaves a pointer to it, which an optimiser may use.
    for (const Group *last = group;
         is_plain && steps && is_base && d->frame->is_optimised && last->ends_in_array &&
         last + 1 < d->groups.at + d->groups.count && last[1].start == last->end;) {
        last++;
        reach.end = MAX(reach.end, certain_end(&d->groups, last, d->frame, d->slots));
    }
    // Optimised loops count up to zero from the end of an array.
    bool may_be_end = looks_back || span.flags & (SPAN_ESCAPES | SPAN_BACKWARD | SPAN_COMPARED) ||
                      (steps && is_base && d->frame->is_optimised);
    for (uint32_t i = count; (is_plain ? may_be_end : span.flags) && i-- > 0;) {
        const Group *below = &d->groups.at[i];
        if (below->end < offset - (is_plain ? 0 : LARGEST_BIAS))
            break;
        if (below->ends_in_array && below->end <= offset) {
            reach = (Extent){MIN(reach.start, below->start), MAX(reach.end, offset + is_inside)};
            break;
        }
    }
    // A variable stays whole.
    for (uint32_t i = rank(&d->groups, MAX(reach.end - 1, offset)); i-- > 0;) {
        const Group *met = &d->groups.at[i];
        if (met->end <= reach.start)
            break;
        reach = (Extent){MIN(reach.start, met->start), MAX(reach.end, met->end)};
    }
    span.flags &= is_plain ? ~SPAN_UNBOUNDED : ~0;
    span.low = (int32_t)(reach.start - offset);
    span.high = (int32_t)(reach.end - offset);
    return span;
}

const Span *frame_confine(const IrFunc *f, const Frame *frame, const Slots *slots,
                          const Span *spans) {
    if (!frame->declared.count)
        return spans;
    Declared declared = {frame, slots, find_groups(f, frame)};
    Span *result = arena_copy(f->arena, spans, f->count * sizeof *spans);
    bool *is_base = ARENA_NEW(f->arena, bool, f->count);
    // What the function only hands to others is a pointer of the source's, and has no bias.
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        for (uint32_t i = 0; slots->uses[ref] && node->op != IR_CALL && node->op != IR_LOAD &&
                             i < ir_operand_count(node);
             i++)
            is_base[ir_operand(f, node, i)] |= i || node->op != IR_STORE;
    }
    for (IrRef ref = 1; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_FRAME && (spans[ref].flags || spans[ref].low < spans[ref].high))
            result[ref] = confined(&declared, (int64_t)f->nodes[ref].imm, spans[ref], is_base[ref]);
    return result;
}

void frame_align_declared(const IrFunc *f, Frame *frame) {
    VEC_EACH (variable, frame->declared) {
        Extent *object = (Extent *)frame_object(frame, variable->start);
        if (!object || !variable->type || variable->start <= object->start ||
            variable->start >= object->end)
            continue;
        int64_t start =
            object->start - ((object->start - f->frame_bias) & (variable->type->align - 1));
        if (object == frame->objects.at || object[-1].end < start)
            object->start = start;
    }
}
