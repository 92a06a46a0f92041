// Results whose room the caller provides, at an address that C has no way to name: it arrives in a
// register of its own, or the callee pops it. The function gets a struct in its frame in place of
// that room, and returns the struct.
//
// That needs the struct's size. Where nothing bounds it, the address stays a plain parameter, which
// is right for calls within the file.
#include "base/sorted.h"
#include "program/analysis.h"

enum { LARGEST_RESULT = UINT16_MAX };

// The struct must be too large for registers.
static uint32_t at_least(const Analysis *analysis, int64_t bytes) {
    return (uint32_t)MAX(bytes, analysis->convention->largest_result + 1);
}

// How far above `start` the next place is that the function points to, or also that it stores to.
static int64_t distance_to_next(const Analysis *analysis, const Body *body, int64_t start,
                                bool or_stored) {
    const IrFunc *f = body->f;
    int64_t end = MAX(body->frame.top, start), least = start + at_least(analysis, 0);
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        for (uint32_t i = node->op == IR_LOAD || (node->op == IR_STORE && !or_stored);
             i < ir_operand_count(node); i++) {
            const IrNode *operand = &f->nodes[ir_operand(f, node, i)];
            if (operand->op == IR_FRAME && (int64_t)operand->imm >= least)
                end = MIN(end, (int64_t)operand->imm);
        }
    }
    VEC_EACH (variable, body->frame.variables)
        end = variable->start >= least ? MIN(end, variable->start) : end;
    return MIN(at_least(analysis, end - start), LARGEST_RESULT);
}

// For a callee that we can't see. A store may be to a neighbour, or to the same room at another
// time, so it gives way to the size that some function behind a pointer returns.
static uint32_t room_at(const Analysis *analysis, const Body *body, IrRef address) {
    int64_t start = (int64_t)body->f->nodes[address].imm, best = 0;
    int64_t least = distance_to_next(analysis, body, start, true);
    int64_t most = distance_to_next(analysis, body, start, false);
    VEC_EACH (size, analysis->taken_results)
        if ((int64_t)*size <= most &&
            (!best || (int64_t)*size < least + analysis->word || best < least))
            best = (int64_t)*size;
    return MAX(best, least);
}

// Only a caller shows how large a result is that the function has another make.
static uint32_t room_given(const Analysis *analysis, const Function *function) {
    int32_t own = (int32_t)(function - analysis->program->functions.at);
    VEC_EACH (caller, function->callers) {
        const Body *body = &analysis->bodies[*caller];
        for (IrRef ref = 1; body->f && ref < body->f->count; ref++) {
            const IrNode *node = &body->f->nodes[ref];
            const Site *site = node->op == IR_CALL ? site_of(body, node) : NULL;
            IrRef room =
                site && site->callee == own ? ir_list(body->f, ref)[site->prototype.hidden - 1] : 0;
            if (ir_op(body->f, room) == IR_FRAME)
                return room_at(analysis, body, room);
        }
    }
    return at_least(analysis, 0);
}

static void size_own(const Analysis *analysis, const Function *function, Body *body) {
    Prototype *prototype = &body->prototype;
    Span span = body->parameter_spans[prototype->hidden - 1];
    if (!(span.flags & SPAN_UNBOUNDED) && span.low >= 0 && span.high <= LARGEST_RESULT) {
        prototype->result_bytes = at_least(analysis, span.high);
        return;
    }
    prototype->hidden = 0;
    prototype->is_private = true;
    if (function->exported || function->address_taken)
        body->caveat = "Its last parameter is the room for a struct result of unknown size, so "
                       "only direct calls from this file reach it rightly.";
}

static void size_calls(const Analysis *analysis, Body *body) {
    const IrFunc *f = body->f;
    for (IrRef ref = 1; ref < f->count; ref++) {
        Site *site = ir_op(f, ref) == IR_CALL ? &body->sites.at[f->nodes[ref].imm] : NULL;
        Prototype *prototype = site ? &site->prototype : NULL;
        if (!site || !prototype->hidden || prototype->result_bytes)
            continue;
        const Prototype *callee =
            site->callee >= 0 ? &analysis->bodies[site->callee].prototype : NULL;
        IrRef room = ir_list(f, ref)[prototype->hidden - 1];
        prototype->result_bytes = callee                       ? callee->result_bytes
                                  : ir_op(f, room) == IR_PARAM ? body->prototype.result_bytes
                                                               : room_at(analysis, body, room);
        prototype->hidden = callee ? callee->hidden : prototype->hidden;
    }
}

void analysis_size_results(Analysis *analysis) {
    VEC_EACH (function, analysis->order) {
        Body *body = &analysis->bodies[*function];
        if (body->f && body->prototype.hidden && !body->prototype.result_bytes &&
            !body->hands_on_room)
            size_own(analysis, &analysis->program->functions.at[*function], body);
        if (body->prototype.result_bytes &&
            analysis->program->functions.at[*function].address_taken)
            VEC_PUSH(&analysis->arena, analysis->taken_results, body->prototype.result_bytes);
    }
    SORTED_UNIQUE(analysis->taken_results);
    VEC_EACH (function, analysis->order) {
        Body *body = &analysis->bodies[*function];
        if (body->f && body->prototype.hidden && !body->prototype.result_bytes)
            body->prototype.result_bytes =
                room_given(analysis, &analysis->program->functions.at[*function]);
    }
    VEC_EACH (function, analysis->order)
        if (analysis->bodies[*function].f && analysis_has_hidden(&analysis->bodies[*function]))
            size_calls(analysis, &analysis->bodies[*function]);
}

bool analysis_has_hidden(const Body *body) {
    VEC_EACH (site, body->sites)
        if (site->prototype.hidden)
            return true;
    return body->prototype.hidden;
}

static void return_struct(Body *body, IrFunc *f) {
    Prototype *prototype = &body->prototype;
    int64_t start = (body->frame.bottom - body->frame.red_zone - prototype->result_bytes) & -16;
    IrRef room = ir_leaf(f, IR_FRAME, start);
    for (IrRef ref = 1; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_PARAM && f->nodes[ref].imm == prototype->hidden)
            ir_replace(f, ref, room);
    VEC_EACH (block, f->blocks) {
        IrNode exit = ir_node(f, block->exit);
        exit.aux = prototype->result_bytes;
        f->site = f->sites[block->exit];
        block->exit = exit.op == IR_RETURN ? ir_add(f, exit, &room, 1) : block->exit;
    }
    prototype->results = (Locations){prototype->parameters.at + prototype->hidden - 1, 1, 1};
}

IrFunc *analysis_hide_result(Body *body, IrFunc *f) {
    if (!body->prototype.hidden)
        return f;
    return_struct(body, f);
    return opt_simplify(f, OPT_USE_UNDEFINED);
}
