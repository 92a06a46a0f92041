// Decides which parts of the frame stay in memory.
//
// A pointer into the frame claims what its span covers. An unbounded one claims everything above
// it, since nothing says where its object ends; and what lies below it as far as that shows no
// sign of being something else. Claims that touch are one object, so offsets within it hold.
// Where a pointer is only indexed, slots that are evidently scalars are let out of its claim.
#include "opt/frame.h"

// The most that alignment leaves between two objects.
enum { PADDING = 16, MOST_ROUNDS = 8 };

typedef struct {
    const IrFunc *f;
    Frame *frame;
    Slots *slots;
    Extents claims;
    bool changed;
} Layout;

// The first slot that ends after `offset`.
static uint32_t slot_after(const Slots *slots, int64_t offset) {
    uint32_t low = 0, high = slots->slots.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (slots->slots.at[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void keep(Layout *layout, Slot *slot) {
    layout->changed |= !slot->in_memory;
    slot->in_memory = true;
}

static void claim(Layout *layout, int64_t start, int64_t end) {
    Slots *slots = layout->slots;
    for (uint32_t i = slot_after(slots, start); i < slots->slots.count; i++) {
        if (slots->slots.at[i].start >= end)
            break;
        keep(layout, &slots->slots.at[i]);
    }
    VEC_PUSH(layout->f->arena, layout->claims, (Extent){start, end});
}

static bool is_variable_like(const Slot *slot) {
    return slot->holds_argument || (slot->stored_first && slot->loaded);
}

// Where the variable nearest below `offset` ends, or `floor`.
static int64_t variable_below(const Frame *frame, int64_t offset, int64_t floor) {
    VEC_EACH (variable, frame->variables)
        if (variable->end <= offset)
            floor = MAX(floor, variable->end);
    return floor;
}

// How far below an unbounded pointer its object may begin.
static int64_t lowest(const Layout *layout, int64_t start, Span span, int64_t floor) {
    const Slots *slots = layout->slots;
    uint32_t i = slot_after(slots, start);
    if (span.flags & SPAN_BACKWARD) {
        // Only a variable of another size than the elements ends the array.
        while (i > 0 && slots->slots.at[i - 1].start >= floor &&
               (!is_variable_like(&slots->slots.at[i - 1]) ||
                slots->slots.at[i - 1].sizes & span.sizes))
            i--;
        return MIN(start, variable_below(layout->frame, start,
                                         i ? MAX(floor, slots->slots.at[i - 1].end) : floor));
    }
    floor = variable_below(layout->frame, start, floor);
    for (;; start = slots->slots.at[--i].start) {
        const Slot *below =
            i && slots->slots.at[i - 1].end > floor ? &slots->slots.at[i - 1] : NULL;
        int64_t edge = below ? below->end : floor, gap = start - edge;
        bool padding = gap < PADDING && (start % 8 == 0 || (gap < 4 && start % 4 == 0));
        if (!below || is_variable_like(below))
            return gap > 0 && !padding ? edge : start;
    }
}

// Whether a slot above an indexed pointer is no element of its array.
static bool is_scalar(const Slot *slot, Span span, IrRef pointer, bool after_gap) {
    if (!slot->stored_first || !slot->loaded || !slot->computed_with)
        return slot->holds_argument && after_gap && !(slot->sizes & span.sizes);
    bool other_size = !(slot->sizes & span.sizes);
    if (slot->span.flags & SPAN_SUBSCRIPT && (slot->counts || other_size))
        return true;
    return after_gap && (other_size || (slot->counts && slot->first < pointer));
}

static void claim_indexed(Layout *layout, IrRef pointer, Span span, Extent reach, int64_t ceiling) {
    Slots *slots = layout->slots;
    int64_t end = reach.end, edge = reach.end;
    // Unoptimised code merges no accesses, so a slot of another size is as good a sign as a gap,
    // unless the array's own start is accessed so, as in a union.
    uint32_t first = slot_after(slots, reach.start);
    bool sizes_tell = layout->frame->unoptimised && span.sizes &&
                      (first == slots->slots.count || slots->slots.at[first].start >= reach.end ||
                       slots->slots.at[first].sizes == span.sizes);
    bool after_gap = false, past_array = false;
    for (uint32_t i = slot_after(slots, reach.end); i < slots->slots.count; i++) {
        Slot *slot = &slots->slots.at[i];
        if (slot->start >= ceiling)
            break;
        after_gap |= slot->start > edge || (sizes_tell && !(slot->sizes & span.sizes));
        // A large gap is another array, which a biased pointer may be meant for.
        if (past_array && slot->start - edge >= PADDING) {
            past_array = false;
            end = slot->start;
        }
        if (past_array ? is_variable_like(slot) : is_scalar(slot, span, pointer, after_gap)) {
            end = past_array ? end : slot->start;
            past_array = true;
        } else {
            keep(layout, slot);
            end = slot->end;
            past_array = false;
        }
        edge = slot->end;
    }
    if (!past_array || ceiling - edge >= PADDING)
        end = ceiling;
    claim(layout, reach.start, reach.end);
    VEC_PUSH(layout->f->arena, layout->claims, (Extent){reach.start, MAX(end, reach.end)});
}

// Whether `block` is on every way to one of the others, or one of them on every way to it.
static bool is_in_line(const IrFunc *f, uint32_t block, const uint32_t *others, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (ir_common_dominator(f, block, others[i]) == MIN(block, others[i]))
            return true;
    return false;
}

// Unoptimised code gives every temporary a slot, which is set and used at once. So is a member that
// is checked as its struct is filled, but all of a struct is filled on one way through the code.
// A row of such slots that belong to separate branches is therefore no struct.
static void find_runs(IrFunc *f, Frame *frame, const Slots *slots) {
    enum { LEAST_SLOTS = 16, LEAST_BRANCHES = 3 };
    uint32_t branches[LEAST_BRANCHES], count = 0, different = 0;
    Extent run = {0};
    ir_dominators(f);
    VEC_EACH (slot, slots->slots) {
        if (!count || !is_variable_like(slot) || slot->start - run.end >= f->pointer_size) {
            count = different = 0;
            run.start = slot->start;
        }
        run.end = slot->end;
        if (!slot->brief_in)
            continue;
        uint32_t block = slot->brief_in - 1;
        if (different < LEAST_BRANCHES) {
            // One that leads to all the rest would hide that they are separate.
            if (different == 1 && ir_common_dominator(f, block, branches[0]) == branches[0])
                different = 0;
            if (!is_in_line(f, block, branches, different))
                branches[different++] = block;
        }
        if (++count >= LEAST_SLOTS && different == LEAST_BRANCHES) {
            VEC_PUSH(f->arena, frame->runs, run);
            count = 0;
        }
    }
}

static void claim_pointer(Layout *layout, IrRef pointer, Span span) {
    const Frame *frame = layout->frame;
    int64_t offset = (int64_t)layout->f->nodes[pointer].imm;
    Extent reach = {offset + span.low, offset + span.high};
    if (!(span.flags & SPAN_UNBOUNDED)) {
        // The pointer itself must be expressible from the object.
        claim(layout, MIN(offset, reach.start), MAX(offset, reach.end));
        return;
    }
    bool is_argument = offset >= frame->arguments.start && offset < frame->arguments.end;
    Extent region = is_argument ? frame->arguments : (Extent){frame->bottom, frame->top};
    reach.start = MIN(reach.start, offset);
    if (offset >= region.end)
        span.flags |= SPAN_BACKWARD;
    if (span.flags & SPAN_BACKWARD && !is_argument)
        region.start -= frame->red_zone;
    reach.start = lowest(layout, MIN(reach.start, region.end), span, region.start);
    // An object is aligned by its start.
    int64_t alignment = layout->f->frame_alignment, bias = layout->f->frame_bias;
    if (alignment > IR_FRAME_ALIGNMENT && (offset - bias) % alignment == 0)
        reach.start = ((reach.start - bias) & -alignment) + bias;
    VEC_EACH (run, frame->runs)
        if (run->start >= MAX(reach.end, offset))
            region.end = MIN(region.end, run->end);
    if (span.flags & SPAN_CAPPED)
        region.end = MIN(region.end, reach.end);
    if (span.flags & SPAN_ESCAPES)
        claim(layout, reach.start, MAX(region.end, offset));
    else
        claim_indexed(layout, pointer, span, reach, region.end);
}

static int by_start(const void *left, const void *right) {
    const Extent *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->end < b->end) - (a->end > b->end);
}

// Cuts off the variables, and the padding between them, at the top of an object.
static void trim(const Frame *frame, Extent *object, int64_t least) {
    for (uint32_t i = frame->variables.count; i-- > 0;) {
        Extent variable = frame->variables.at[i];
        if (variable.start < object->end && variable.start >= least &&
            object->end - variable.end < PADDING / 2)
            object->end = variable.start;
    }
}

// The FRAME nodes that a value may be a pointer into, and that it may have had subtracted.
typedef struct {
    IrRef added, subtracted;
} Origin;

static bool is_touched(Span span) {
    return span.low < span.high;
}

// One that nothing is reached through may lie outside its object, and must join the other's.
static void tie(Layout *layout, const Span *spans, IrRef a, IrRef b) {
    const IrFunc *f = layout->f;
    if (!a || !b || (is_touched(spans[a]) && is_touched(spans[b])))
        return;
    IrRef upper = (int64_t)f->nodes[a].imm > (int64_t)f->nodes[b].imm ? a : b;
    VEC_PUSH(f->arena, layout->claims,
             (Extent){(int64_t)f->nodes[upper == a ? b : a].imm,
                      (int64_t)f->nodes[upper].imm + is_touched(spans[upper])});
}

// Pointers that are compared or subtracted must lie in one object.
static void tie_compared(Layout *layout, const Span *spans) {
    const IrFunc *f = layout->f;
    Origin *origins = ARENA_NEW(f->arena, Origin, f->count);
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        Origin *origin = &origins[ref];
        bool compares = ir_ops[node->op].properties & IR_BOOLEAN;
        if (!layout->slots->uses[ref])
            continue;
        if (node->op == IR_ADD || node->op == IR_SUB || compares) {
            Origin a = origins[node->a], b = origins[node->b];
            b = node->op == IR_ADD ? b : (Origin){b.subtracted, b.added};
            *origin =
                (Origin){a.added ? a.added : b.added, a.subtracted ? a.subtracted : b.subtracted};
            tie(layout, spans, origin->added, origin->subtracted);
            // What seemed a pointer may have been a call's count, so the subtraction still stands.
            if (compares || origin->subtracted)
                *origin = (Origin){0, compares ? 0 : origin->subtracted};
        } else if (node->op == IR_FRAME) {
            origin->added = ref;
        } else if (node->op == IR_PHI || node->op == IR_SELECT || node->op == IR_CALL) {
            for (uint32_t i = 0; !origin->added && i < ir_operand_count(node); i++)
                origin->added = origins[ir_operand(f, node, i)].added;
        }
    }
}

static void find_objects(Layout *layout, const Span *spans) {
    const IrFunc *f = layout->f;
    Frame *frame = layout->frame;
    VEC_EACH (slot, layout->slots->slots)
        if (slot->in_memory)
            VEC_PUSH(f->arena, layout->claims, (Extent){slot->start, slot->end});
    // A pointer that nothing reads through must still point somewhere.
    for (IrRef ref = 1; ref < f->count; ref++)
        if (layout->slots->uses[ref] && ir_op(f, ref) == IR_FRAME)
            VEC_PUSH(f->arena, layout->claims,
                     (Extent){(int64_t)f->nodes[ref].imm, (int64_t)f->nodes[ref].imm});
    frame->objects = (Extents){0};
    if (!layout->claims.count)
        return;
    bool untouched = false;
    for (IrRef ref = 1; ref < f->count; ref++)
        untouched |=
            ir_op(f, ref) == IR_FRAME && layout->slots->uses[ref] && !is_touched(spans[ref]);
    if (untouched)
        tie_compared(layout, spans);
    qsort(layout->claims.at, layout->claims.count, sizeof(Extent), by_start);
    VEC_EACH (next, layout->claims) {
        Extent *last = frame->objects.count ? &frame->objects.at[frame->objects.count - 1] : NULL;
        if (last &&
            (next->start < last->end || (next->start == last->end && next->end == next->start)))
            last->end = MAX(last->end, next->end);
        else
            VEC_PUSH(f->arena, frame->objects, *next);
    }
    int64_t *least = ARENA_NEW(f->arena, int64_t, frame->objects.count);
    for (uint32_t i = 0; i < frame->objects.count; i++)
        least[i] = frame->objects.at[i].start + 1;
    for (IrRef ref = 1; ref < f->count; ref++) {
        if (!layout->slots->uses[ref] || ir_op(f, ref) != IR_FRAME)
            continue;
        int64_t offset = (int64_t)f->nodes[ref].imm;
        int64_t *bound = &least[frame_object(frame, offset) - frame->objects.at];
        *bound = MAX(*bound, offset + MAX(spans[ref].high, 1));
    }
    VEC_EACH (slot, layout->slots->slots) {
        int64_t *bound = &least[frame_object(frame, slot->start) - frame->objects.at];
        *bound = MAX(*bound, slot->end);
    }
    for (uint32_t i = 0; i < frame->objects.count; i++) {
        trim(frame, &frame->objects.at[i], least[i]);
        frame->objects.at[i].end = MAX(frame->objects.at[i].end, frame->objects.at[i].start + 1);
    }
}

static Span *lay_out(Layout *layout) {
    const IrFunc *f = layout->f;
    Span *spans;
    do {
        layout->changed = false;
        layout->claims.count = 0;
        spans = spans_find(f, layout->frame, layout->slots);
        const Span *fitted = frame_confine(f, layout->frame, layout->slots, spans);
        if (layout->frame->frozen)
            claim(layout, layout->frame->bottom,
                  MAX(layout->frame->top, layout->frame->bottom + 1));
        for (IrRef ref = 1; ref < f->count; ref++)
            if (ir_op(f, ref) == IR_FRAME && (spans[ref].flags || spans[ref].low < spans[ref].high))
                claim_pointer(layout, ref, fitted[ref]);
    } while (layout->changed);
    return spans;
}

// Whether anything but the loads and stores of slots uses a place in the frame.
static bool has_pointers(const IrFunc *f, const Slots *slots) {
    int64_t others = 0;
    for (IrRef ref = 1; ref < f->count; ref++)
        others +=
            ir_op(f, ref) == IR_FRAME ? (int64_t)slots->uses[ref] : -(slots->of_node[ref] != 0);
    return others;
}

IrFunc *frame_promote(IrFunc *f, Frame *frame) {
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        Slots slots = slots_find(f);
        if (!slots.slots.count)
            break;
        frame->bottom = MIN(frame->bottom, slots.slots.at[0].start);
        if (frame->unoptimised && !frame->variables.count && !frame->runs.count)
            find_runs(f, frame, &slots);
        if (frame->frozen || frame->declared.count || has_pointers(f, &slots))
            lay_out(&(Layout){.f = f, .frame = frame, .slots = &slots});
        uint32_t known = frame->variables.count;
        VEC_EACH (slot, slots.slots)
            if (!slot->in_memory)
                VEC_PUSH(f->arena, frame->variables, (Extent){slot->start, slot->end});
        if (frame->variables.count == known)
            break;
        qsort(frame->variables.at, frame->variables.count, sizeof(Extent), by_start);
        slots_promote(f, &slots);
        f = opt_simplify(f, OPT_USE_UNDEFINED);
    }
    return f;
}

const Span *frame_find_objects(const IrFunc *f, Frame *frame) {
    Slots slots = slots_find(f);
    Layout layout = {.f = f, .frame = frame, .slots = &slots};
    VEC_EACH (slot, slots.slots)
        slot->in_memory = true;
    Span *spans = lay_out(&layout);
    find_objects(&layout, spans);
    frame_align_declared(f, frame);
    return spans;
}

const Extent *frame_object(const Frame *frame, int64_t offset) {
    uint32_t low = 0, high = frame->objects.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (frame->objects.at[middle].start <= offset)
            low = middle;
        else
            high = middle;
    }
    return frame->objects.count ? &frame->objects.at[low] : NULL;
}
