// What calls do with the pointers that they are given: by the library's word, or by what was found
// in the callee and in those that it hands the pointer on to.
#include "program/analysis.h"

#include "program/idioms.h"

enum { FARTHEST = 1 << 28 };

// These are followed once every function's own uses are known.
static bool is_handed_on(const IrFunc *f, const Site *site, IrRef call, uint32_t argument) {
    return site->callee >= 0 && argument < site->prototype.named &&
           ir_op(f, ir_list(f, call)[argument]) == IR_PARAM;
}

static Span library_span(const IrFunc *f, IrRef call, const Site *site, uint32_t argument) {
    const LibraryEntry *library = site->library;
    const Type *type = site->prototype.parameters.at[argument].type;
    if (type && type->kind != TYPE_POINTER)
        return (Span){0};
    Span text = {0, 1, SPAN_INDEXED, 1}, unknown = {0, 1, SPAN_ESCAPES, 0};
    if (argument >= site->prototype.named) {
        if (!type || library->format == FORMAT_NONE || type->target->kind == TYPE_VOID)
            return unknown;
        unsigned size = type->target->size;
        return size == 1                          ? text
               : size == 4 && type->target->alias ? unknown
                                                  : (Span){0, (int32_t)size, 0, size};
    }
    LibraryReach reach = library->reaches[argument];
    if (reach.kind != REACH_BYTES)
        return reach.kind == REACH_STRING ? text : unknown;
    uint64_t bytes = reach.bytes;
    for (unsigned i = 0; i < reach.factor_count; i++) {
        IrNode factor = ir_node(f, ir_list(f, call)[reach.factors[i]]);
        if (factor.op != IR_CONST || factor.imm > FARTHEST || (bytes *= factor.imm) > FARTHEST)
            return type && type->target->size == 1 ? text : unknown;
    }
    return (Span){0, (int32_t)MAX(bytes, 1), 0,
                  type && type->target->size <= 8 ? type->target->size : 0};
}

// What a call does with an argument, given what the caller does with its result.
static Span callee_span(const Analysis *analysis, uint32_t callee, uint32_t argument, Span result) {
    Span span = analysis->bodies[callee].parameter_spans[argument];
    if (span.flags & SPAN_RETURNED)
        span_join(&span, result, false);
    span.flags &= ~SPAN_RETURNED;
    return span;
}

Span analysis_call_span(const void *context, const IrFunc *f, IrRef call, uint32_t argument,
                        Span result) {
    const CallContext *calls = context;
    const Site *site = site_of(calls->body, &f->nodes[call]);
    if (argument + 1 == site->prototype.hidden && site->prototype.result_bytes)
        return (Span){0, (int32_t)site->prototype.result_bytes, 0, 0};
    if (site->library && !site->raw) {
        const Type *type = site->prototype.parameters.at[argument].type;
        unsigned list_size = calls->analysis->convention->va_list.size;
        if (type && type->twin == TWIN_VA_LIST)
            return (Span){0, (int32_t)list_size, list_size == f->pointer_size ? SPAN_ESCAPES : 0,
                          0};
        Span span = library_span(f, call, site, argument);
        bool derives =
            argument < site->prototype.named && site->library->reaches[argument].returned;
        if (derives && (result.flags || result.low < result.high)) {
            span.flags |= result.flags | SPAN_INDEXED;
            span.sizes |= result.sizes;
        }
        return span;
    }
    if (calls->body->variadic && calls->analysis->convention->va_list.size > f->pointer_size &&
        idioms_is_list(calls->body, f, ir_list(f, call)[argument]))
        return (Span){0, calls->analysis->convention->va_list.size, 0, 0};
    if (is_handed_on(f, site, call, argument))
        return (Span){0};
    if (calls->callees_known && site->callee >= 0 && argument < site->prototype.named)
        return callee_span(calls->analysis, site->callee, argument, result);
    return (Span){0, 1, SPAN_ESCAPES, 0};
}

void analysis_note_spans(Body *body, const IrFunc *f, const Span *spans, Arena *arena) {
    body->handovers.count = 0;
    body->parameter_spans = ARENA_NEW(arena, Span, body->prototype.parameters.count);
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_PARAM)
            body->parameter_spans[node->imm - 1] = spans[ref];
        for (uint32_t i = 0; node->op == IR_CALL && i < node->c; i++)
            if (is_handed_on(f, site_of(body, node), ref, i))
                VEC_PUSH(arena, body->handovers,
                         (Handover){f->nodes[ir_list(f, ref)[i]].imm - 1,
                                    site_of(body, node)->callee, i, spans[ref]});
    }
}

void analysis_spread_spans(Analysis *analysis) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = analysis->order.count; i-- > 0;) {
            Body *body = &analysis->bodies[analysis->order.at[i]];
            VEC_EACH (handover, body->handovers)
                changed |= span_join(
                    &body->parameter_spans[handover->parameter],
                    callee_span(analysis, handover->callee, handover->argument, handover->result),
                    false);
        }
    }
}

static bool may_point_to_frame(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    for (uint32_t i = 0; (node->op == IR_PHI || node->op == IR_SELECT || node->op == IR_ADD) &&
                         i < ir_operand_count(node);
         i++)
        if (ir_op(f, ir_operand(f, node, i)) == IR_FRAME)
            return true;
    return node->op == IR_FRAME;
}

bool analysis_may_free_frame(const Analysis *analysis, const Body *body) {
    const IrFunc *f = body->f;
    bool escapes = false;
    VEC_EACH (pointer, body->pointers)
        escapes |= pointer->span.flags & SPAN_ESCAPES;
    for (IrRef ref = 1; escapes && ref < f->count; ref++) {
        const Site *site = ir_op(f, ref) == IR_CALL ? site_of(body, &f->nodes[ref]) : NULL;
        for (uint32_t i = 0; site && site->callee >= 0 && i < site->prototype.named; i++)
            if (may_point_to_frame(f, ir_list(f, ref)[i]) &&
                !(analysis->bodies[site->callee].parameter_spans[i].flags & SPAN_ESCAPES))
                return true;
    }
    return false;
}
