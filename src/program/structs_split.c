// Rewrites a function so that each member of a struct parameter, argument or result is a value.
#include "program/structs.h"

static void adopt(Prototype *prototype, const Regrouping *regrouping) {
    prototype->parameters = regrouping->parameters.locations;
    prototype->results = regrouping->results.locations;
    prototype->named = prototype->parameters.count;
}

// The members in `old`, which is the list of a call or a return.
static IrRefs take_apart(IrFunc *f, IrRef old, const Division *division) {
    IrRefs members = {0};
    for (uint32_t i = 0; i < division->cuts.count; i++) {
        Cut cut = division->cuts.at[i];
        IrRef member =
            ir_extract(f, ir_list(f, old)[cut.old], cut.shift, division->locations.at[i].size);
        VEC_PUSH(f->arena, members, member);
    }
    return members;
}

// Replaces the value that location `old` had by its members. They are nodes like `model`.
static void put_together(IrFunc *f, IrRef ref, uint32_t old, const Division *division,
                         IrNode model) {
    IrRef word = ir_const(f, ir_size(f, ref), 0);
    for (uint32_t i = 0; i < division->cuts.count; i++) {
        if (division->cuts.at[i].old != old)
            continue;
        model.size = division->locations.at[i].size;
        model.imm = i + 1;
        // It must not be interned as an old one that has yet to be replaced.
        IrRef member = ir_add(f, model, NULL, 0);
        word = model.size == ir_size(f, ref)
                   ? member
                   : ir_insert(f, word, member, division->cuts.at[i].shift);
    }
    ir_replace(f, ref, word);
}

static const Regrouping *callee_regrouping(const Analysis *analysis, const Site *site) {
    return site->callee >= 0 && site->node && site->is_call
               ? analysis->bodies[site->callee].regrouping
               : site->regrouping;
}

static void split_call(IrFunc *f, IrRef *call, const Regrouping *regrouping, IrRef *moved) {
    IrRef old = *call;
    IrNode node = ir_node(f, old);
    const Locations *results = &regrouping->results.locations;
    f->site = f->sites[old];
    IrRefs members = take_apart(f, old, &regrouping->parameters);
    node.size = results->count == 1 ? results->at->size : 0;
    moved[old] = *call = ir_add(f, node, members.at, members.count);
    if (ir_size(f, old) && !node.size)
        put_together(f, old, 0, &regrouping->results,
                     (IrNode){.op = IR_RESULT, .aux = results->at->reg, .a = *call});
    else if (node.size)
        ir_replace(f, old, ir_resize(f, *call, ir_size(f, old)));
}

static void split(const Analysis *analysis, const Body *body, IrFunc *f) {
    uint32_t count = f->count;
    IrRef *moved = ARENA_NEW(f->arena, IrRef, count);
    VEC_EACH (block, f->blocks) {
        VEC_EACH (ref, block->pinned) {
            const Regrouping *regrouping =
                ir_op(f, *ref) == IR_CALL
                    ? callee_regrouping(analysis, site_of(body, &f->nodes[*ref]))
                    : NULL;
            if (regrouping)
                split_call(f, ref, regrouping, moved);
        }
        if (ir_op(f, block->exit) != IR_RETURN || !body->regrouping)
            continue;
        f->site = f->sites[block->exit];
        IrRefs members = take_apart(f, block->exit, &body->regrouping->results);
        block->exit = ir_add(f, ir_node(f, block->exit), members.at, members.count);
    }
    for (IrRef ref = 1; ref < count; ref++) {
        IrNode node = ir_node(f, ref);
        f->site = f->sites[ref];
        if (node.op == IR_PARAM && body->regrouping) {
            put_together(f, ref, node.imm - 1, &body->regrouping->parameters, node);
        } else if (node.op == IR_RESULT && moved[node.a]) {
            node.a = moved[node.a];
            put_together(f, ref, node.imm - 1,
                         &callee_regrouping(analysis, site_of(body, &f->nodes[node.a]))->results,
                         node);
        }
    }
}

IrFunc *structs_split(const Analysis *analysis, Body *body, Arena *scratch) {
    bool splits = body->regrouping && body->regrouping->splits;
    if (body->regrouping)
        adopt(&body->prototype, body->regrouping);
    VEC_EACH (site, body->sites) {
        const Regrouping *regrouping = callee_regrouping(analysis, site);
        if (regrouping)
            adopt(&site->prototype, regrouping);
        splits |= regrouping && regrouping->splits;
    }
    if (!splits)
        return NULL;
    IrFunc *f = ir_clone(scratch, body->f);
    split(analysis, body, f);
    return opt_simplify(f, OPT_USE_UNDEFINED);
}
