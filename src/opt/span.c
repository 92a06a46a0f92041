// Follows pointers backward from their uses, to find what memory each can reach.
//
//     p = phi(buffer, p + 1); load.1 p        gives buffer the span [0, 1), indexed
#include "opt/frame.h"

enum { FARTHEST = 1 << 28 };

typedef struct {
    const IrFunc *f;
    const Frame *frame;
    Slots *slots;
    Span *spans;
    bool *due; // by node: its span, or its slot's, has grown since it was last followed
    bool again, widen;
    IrRef user;
} Walk;

static const Span escapes = {0, 1, SPAN_ESCAPES, 0};

bool span_join(Span *into, Span more, bool widen) {
    Span old = *into;
    if (more.low < more.high && old.low == old.high) {
        into->low = more.low;
        into->high = more.high;
    } else if (more.low < more.high && widen) {
        into->flags |= (more.low < old.low ? SPAN_BACKWARD | SPAN_INDEXED : 0) |
                       (more.high > old.high ? SPAN_INDEXED : 0);
    } else if (more.low < more.high) {
        into->low = MIN(old.low, more.low);
        into->high = MAX(old.high, more.high);
    }
    into->flags |= more.flags;
    into->sizes |= more.sizes;
    return old.low != into->low || old.high != into->high || old.flags != into->flags ||
           old.sizes != into->sizes;
}

static inline void flow(Walk *walk, IrRef to, Span span) {
    if ((span.flags || span.low < span.high) && span_join(&walk->spans[to], span, walk->widen)) {
        walk->due[to] = true;
        walk->again |= to >= walk->user;
    }
}

static Span with(Span span, unsigned flags) {
    span.flags |= flags;
    return span;
}

static Span shifted(Span span, int64_t by) {
    if (span.low == span.high)
        return span;
    if (by < -FARTHEST || by > FARTHEST || ABS(span.low) > FARTHEST || span.high > FARTHEST)
        return with(span, SPAN_INDEXED | SPAN_BACKWARD);
    span.low += (int32_t)by;
    span.high += (int32_t)by;
    return span;
}

static Span accessed(unsigned size) {
    return (Span){0, (int32_t)size, 0, size == 10 ? 16 : size};
}

// Compilers count up to zero from the end of an array.
static bool looks_negative(const IrFunc *f, IrRef ref, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_CONST)
        return bits_signed(node->imm, node->size) < 0;
    if (node->op == IR_NEG || node->op == IR_NOT)
        return true;
    if (!depth--)
        return false;
    if (node->op == IR_MUL && looks_negative(f, node->b, 0))
        return true;
    if (node->op == IR_MUL || node->op == IR_SEXT || node->op == IR_ADD)
        return looks_negative(f, node->a, depth);
    for (uint32_t i = 0; node->op == IR_PHI && i < MIN(node->c, 4); i++)
        if (ir_op(f, ir_list(f, ref)[i]) == IR_CONST && looks_negative(f, ir_list(f, ref)[i], 0))
            return true;
    return false;
}

static void follow_sum(Walk *walk, const IrNode *node, Span span) {
    const IrFunc *f = walk->f;
    if (ir_op(f, node->b) == IR_CONST) {
        flow(walk, node->a, shifted(span, bits_signed(f->nodes[node->b].imm, node->size)));
        return;
    }
    unsigned steps = span.low < span.high ? SPAN_INDEXED : 0;
    unsigned subscript = steps && ir_op(f, node->a) == IR_FRAME ? SPAN_SUBSCRIPT : 0;
    bool a_falls = node->op == IR_SUB || looks_negative(f, node->b, 4);
    flow(walk, node->a, with(span, steps | (steps && a_falls ? SPAN_BACKWARD : 0)));
    if (node->op == IR_SUB)
        flow(walk, node->b, (Span){.flags = SPAN_COMPARED | (span.flags & SPAN_SUBSCRIPT)});
    else
        flow(walk, node->b,
             with(span, steps | subscript |
                            (steps && looks_negative(f, node->a, 4) ? SPAN_BACKWARD : 0)));
}

// The span of COPY or FILL.
static Span run(const IrFunc *f, IrRef count, unsigned element) {
    if (ir_op(f, count) == IR_CONST && f->nodes[count].imm < FARTHEST / 8)
        return (Span){0, (int32_t)(MAX(f->nodes[count].imm, 1) * element), 0, 0};
    return escapes;
}

static void follow_memory(Walk *walk, IrRef ref, const IrNode *node) {
    uint32_t index = walk->slots->of_node[ref];
    Slot *slot = index ? &walk->slots->slots.at[index - 1] : NULL;
    if (!slot)
        flow(walk, node->a, accessed(node->op == IR_LOAD ? node->size : ir_size(walk->f, node->b)));
    if (node->op == IR_STORE) {
        walk->due[ref] = slot && !slot->in_memory;
        flow(walk, node->b, walk->due[ref] ? slot->span : escapes);
    } else if (slot && span_join(&slot->span, walk->spans[ref], walk->widen)) {
        walk->again |= !slot->in_memory;
    }
}

static void follow(Walk *walk, IrRef ref) {
    const IrFunc *f = walk->f;
    const IrNode *node = &f->nodes[ref];
    Span span = walk->spans[ref];
    uint32_t count = ir_operand_count(node);
    switch (node->op) {
    case IR_LOAD:
    case IR_STORE: follow_memory(walk, ref, node); return;
    case IR_ADD: follow_sum(walk, node, span); return;
    case IR_SUB: follow_sum(walk, node, with(span, SPAN_COMPARED)); return;
    case IR_PHI:
    case IR_SELECT:
        for (uint32_t i = node->op == IR_SELECT; i < count; i++)
            flow(walk, ir_operand(f, node, i), span);
        return;
    case IR_COPY:
        flow(walk, node->a, run(f, node->c, node->aux));
        flow(walk, node->b, run(f, node->c, node->aux));
        return;
    case IR_FILL:
        flow(walk, node->a, run(f, node->c, ir_size(f, node->b)));
        flow(walk, node->b, escapes);
        return;
    case IR_VA_START: flow(walk, node->a, (Span){0, node->aux, 0, 0}); return;
    case IR_RETURN: // of a struct, by its address
    case IR_INTRINSIC:
        if (node->op == IR_RETURN && !node->aux && count == 1 &&
            ir_op(f, ir_list(f, ref)[0]) == IR_PARAM) {
            flow(walk, ir_list(f, ref)[0], (Span){0, 1, SPAN_RETURNED, 0});
            return;
        }
        if (!node->aux)
            break;
        flow(walk, ir_list(f, ref)[0], (Span){0, node->aux, 0, 0});
        return;
    case IR_CALL:
        flow(walk, node->a, escapes);
        for (uint32_t i = 0; i < node->c; i++)
            flow(walk, ir_list(f, ref)[i],
                 walk->frame->call_span(walk->frame->context, f, ref, i, span));
        return;
    default: break;
    }
    unsigned properties = ir_properties(f, node);
    if (properties & IR_BOOLEAN)
        span = (Span){.flags = SPAN_COMPARED};
    else if (properties & (IR_READS | IR_WRITES | IR_EXIT))
        span = escapes;
    else if (span.low < span.high) // other arithmetic may move a pointer, if only by a mask
        span = with(span, SPAN_INDEXED | (node->op == IR_AND ? SPAN_BACKWARD : 0));
    for (uint32_t i = 0; i < count; i++)
        flow(walk, ir_operand(f, node, i), span);
}

Span *spans_find(const IrFunc *f, const Frame *frame, Slots *slots) {
    enum { EXACT_SWEEPS = 2 };
    Walk walk = {f,
                 frame,
                 slots,
                 ARENA_NEW(f->arena, Span, f->count),
                 arena_alloc(f->arena, f->count),
                 .again = true};
    for (IrRef ref = 0; ref < f->count; ref++)
        walk.due[ref] = slots->uses[ref] &&
                        (ir_ops[ir_op(f, ref)].properties & (IR_PINNED | IR_EXIT | IR_BOOLEAN) ||
                         ir_op(f, ref) == IR_SUB);
    VEC_EACH (slot, slots->slots)
        slot->span = (Span){0};
    for (unsigned sweep = 0; walk.again; sweep++) {
        walk.again = false;
        walk.widen = sweep >= EXACT_SWEEPS;
        for (walk.user = f->count - 1; walk.user; walk.user--) {
            if (walk.due[walk.user]) {
                walk.due[walk.user] = false;
                follow(&walk, walk.user);
            }
        }
    }
    return walk.spans;
}
