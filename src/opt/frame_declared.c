// Keeps pointers within the variables that debug data puts in the frame.
//
// An address does not always lie in the variable that is meant: the end of one array is the start
// of the next, and `a[i - 8]` has a base below `a`. So only a pointer that is plainly its
// variable's is confined, together with each neighbour that it may be meant for. Any other keeps
// its span, and takes in the array below it too.
#include "opt/frame.h"

enum { LARGEST_PADDING = 32, LARGEST_BIAS = 256 };

// Variables that overlap, as those of different blocks may.
typedef struct {
    int64_t start, end;
    const Type *type; // of the largest that starts it
    bool is_certain, is_shared;
    bool starts_with_array, ends_in_array;
    bool has_end; // the code may take the address of its end
} Group;
typedef VEC(Group) Groups;

typedef struct {
    const Frame *frame;
    const Slots *slots;
    Groups groups;
} Declared;

// What the function itself does with a pointer.
enum { IS_SUMMED = 1, IS_KEPT = 2 };

static bool has_array_at(const Type *type, bool at_end) {
    while (type && type->kind == TYPE_STRUCT && type->count && !type->is_union)
        type = type->fields[at_end ? type->count - 1 : 0].type;
    return !type || type->kind == TYPE_ARRAY || type->is_union;
}

static Groups find_groups(const IrFunc *f, const Frame *frame) {
    Groups groups = {0};
    VEC_EACH (variable, frame->declared) {
        if (variable->is_only_named)
            continue;
        if (!groups.count || variable->start >= groups.at[groups.count - 1].end)
            VEC_PUSH(f->arena, groups,
                     (Group){.start = variable->start,
                             .end = variable->end,
                             .type = variable->type,
                             .is_certain = true});
        Group *group = &groups.at[groups.count - 1];
        bool ends_in_array = has_array_at(variable->type, true);
        group->end = MAX(group->end, variable->end);
        group->is_certain &= variable->is_certain;
        group->is_shared |= variable->is_shared;
        group->starts_with_array |= has_array_at(variable->type, false);
        group->ends_in_array |= ends_in_array;
        group->has_end |= ends_in_array && !variable->has_no_end;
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

// Whether an array of the variable starts here, or a member of its first element does.
static bool is_array_base(const Group *group, int64_t offset) {
    const Type *type = group->type;
    uint64_t inner = offset - group->start;
    while (type && type->kind == TYPE_STRUCT && type->count && !type->is_union) {
        const TypeField *field = type->fields + type->count - 1;
        while (field > type->fields && field->offset > inner)
            field--;
        inner -= field->offset;
        type = field->type;
    }
    if (!type || type->is_union)
        return !inner;
    return type->kind == TYPE_ARRAY &&
           (!inner || (type->target->kind == TYPE_STRUCT && inner < type->target->size));
}

// Debug data leaves out temporaries, and a larger one may share the variable's place.
static int64_t certain_end(const Declared *d, const Group *group) {
    int64_t top = d->frame->top,
            next = group + 1 < d->groups.at + d->groups.count ? group[1].start : top;
    next = group->start < top ? MIN(next, top) : group->end;
    bool is_used = next - group->end >= LARGEST_PADDING;
    for (uint32_t i = 0; group->is_shared && !is_used && i < d->slots->slots.count; i++)
        is_used = d->slots->slots.at[i].start >= group->end && d->slots->slots.at[i].start < next;
    return group->is_shared && is_used ? next : group->end;
}

// The base may be that of the next array, less this one's length. And a loop that ends at the next
// variable leaves a pointer to it, which an optimiser may use.
static const Group *last_reached(const Declared *d, const Group *group) {
    while (group->ends_in_array && group + 1 < d->groups.at + d->groups.count &&
           group[1].start == group->end && (group[1].starts_with_array || d->frame->is_optimised))
        group++;
    return group;
}

// The nearest array that ends at `offset`, or at most `distance` below it; or NULL.
static const Group *array_below(const Declared *d, int64_t offset, int64_t distance,
                                bool has_bias) {
    for (uint32_t i = rank(&d->groups, offset);
         i-- > 0 && d->groups.at[i].end >= offset - distance;) {
        const Group *group = &d->groups.at[i];
        if (group->end <= offset && (has_bias ? group->ends_in_array : group->has_end))
            return group;
    }
    return NULL;
}

// A variable stays whole.
static Extent rounded(const Declared *d, Extent reach, int64_t offset) {
    for (uint32_t i = rank(&d->groups, MAX(reach.end - 1, offset));
         i-- > 0 && d->groups.at[i].end > reach.start;)
        reach =
            (Extent){MIN(reach.start, d->groups.at[i].start), MAX(reach.end, d->groups.at[i].end)};
    return reach;
}

// A temporary ends where a variable has a place to itself. A pointer that lies just below an array
// may be meant for that, as `a - 1` is.
static const Group *end_of_temporary(const Declared *d, int64_t offset) {
    for (uint32_t i = rank(&d->groups, offset); i < d->groups.count; i++) {
        const Group *group = &d->groups.at[i];
        if (group->is_certain && !group->is_shared &&
            (!group->starts_with_array || group->start - offset > LARGEST_BIAS))
            return group;
    }
    return NULL;
}

static Span confined(const Declared *d, int64_t offset, Span span, unsigned uses) {
    const Frame *frame = d->frame;
    uint32_t count = rank(&d->groups, offset);
    const Group *group =
        count && offset < d->groups.at[count - 1].end ? &d->groups.at[count - 1] : NULL;
    Extent reach = span.low < span.high ? (Extent){offset + span.low, offset + span.high}
                                        : (Extent){offset, offset};
    bool steps = span.flags & (SPAN_INDEXED | SPAN_BACKWARD);
    // What is only handed to others is a pointer of the source's.
    bool has_bias = frame->is_optimised ? uses && steps
                                        : uses & IS_SUMMED && (!frame->has_plain_indexes ||
                                                               span.flags & SPAN_BACKWARD);
    bool may_be_end =
        has_bias || span.low < 0 || span.flags & (SPAN_ESCAPES | SPAN_BACKWARD | SPAN_COMPARED);
    bool is_plain = group && group->is_certain && (steps || reach.start >= group->start) &&
                    (!(has_bias || uses & IS_SUMMED) || is_array_base(group, offset));
    // A constant that is added along with an index says nothing of where the sum lies.
    if (is_plain && steps)
        reach = (Extent){group->start, group->end};
    if (is_plain && span.flags & SPAN_UNBOUNDED)
        reach.end = MAX(reach.end, certain_end(d, has_bias ? last_reached(d, group) : group));
    const Group *below = !is_plain ? span.flags ? array_below(d, offset, LARGEST_BIAS, true) : NULL
                         : may_be_end ? array_below(d, offset, 0, has_bias)
                                      : NULL;
    if (below)
        reach = (Extent){MIN(reach.start, below->start), MAX(reach.end, offset + (group != NULL))};
    const Group *above = !group && !(uses & IS_SUMMED) && span.flags & SPAN_UNBOUNDED
                             ? end_of_temporary(d, offset)
                             : NULL;
    if (above && reach.end <= above->start) {
        reach.end = above->start;
        span.flags |= SPAN_CAPPED;
    }
    reach = rounded(d, reach, offset);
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
    uint8_t *uses = ARENA_NEW(f->arena, uint8_t, f->count);
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        bool is_used = slots->uses[ref] && node->op != IR_CALL && node->op != IR_LOAD;
        for (uint32_t i = node->op == IR_STORE; is_used && i < ir_operand_count(node); i++)
            uses[ir_operand(f, node, i)] |=
                node->op == IR_ADD || node->op == IR_SUB ? IS_SUMMED : IS_KEPT;
    }
    for (IrRef ref = 1; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_FRAME && (spans[ref].flags || spans[ref].low < spans[ref].high))
            result[ref] = confined(&declared, (int64_t)f->nodes[ref].imm, spans[ref], uses[ref]);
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
