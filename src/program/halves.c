// Code stores vector registers that hold nothing, as when it copies a union that was never set. A
// demand for the upper half would then make a vector of whatever came before. But a true vector is
// there on every path, so one path on which the half is lost rules that out.
#include "program/solver.h"

enum { DEEPEST = 48, RESULT_BIT = 8 };

static bool lacks(Solver *solver, uint32_t function, unsigned which, unsigned depth);

static bool is_lost(Solver *solver, uint32_t function, IrRef ref, unsigned depth) {
    const Body *body = body_of(solver, function);
    IrRefs sources = solver_sources(solver, function, ref);
    VEC_COPY(solver->scratch, sources);
    VEC_EACH (source, sources) {
        IrNode node = ir_node(body->f, *source);
        unsigned position =
            argument_index(solver->analysis, node.aux) - solver_upper_argument(solver, 0);
        if (node.op == IR_UNDEF || (node.op == IR_PARAM && position < solver->floats &&
                                    lacks(solver, function, position, depth + 1)))
            return true;
        if (node.op != IR_RESULT || position)
            continue;
        const Site *site = site_of(body, &body->f->nodes[node.a]);
        const Locations *results = &site->prototype.results;
        if (site->callee >= 0 ? lacks(solver, site->callee, RESULT_BIT, depth + 1)
                              : site->library && !(results->count && results->at->is_pair))
            return true;
    }
    return false;
}

// `which` is the position of a float argument, or RESULT_BIT.
static bool lacks(Solver *solver, uint32_t function, unsigned which, unsigned depth) {
    Facts *facts = &solver->facts[function];
    const Body *body = body_of(solver, function);
    if (facts->halves_seen >> which & 1 || depth == DEEPEST)
        return facts->halves_lost >> which & 1;
    facts->halves_seen |= 1U << which;
    bool lost = false;
    VEC_EACH (site, body->sites)
        lost = lost || (which == RESULT_BIT && site->node && !site->is_call &&
                        is_lost(solver, function,
                                ir_list(body->f, site->node)[solver->analysis->upper_half], depth));
    for (uint32_t i = 0; which != RESULT_BIT && !lost && i < facts->callers.count; i++) {
        const Body *other = body_of(solver, facts->callers.at[i].caller);
        IrRef call = other->sites.at[facts->callers.at[i].site].node;
        lost = is_lost(solver, facts->callers.at[i].caller,
                       ir_list(other->f, call)[solver_upper_argument(solver, which)], depth);
    }
    facts->halves_lost |= (unsigned)lost << which;
    return lost;
}

bool solver_lacks_upper_result(Solver *solver, uint32_t function, unsigned index) {
    return index == solver->analysis->upper_half && lacks(solver, function, RESULT_BIT, 0);
}

bool solver_lacks_upper_argument(Solver *solver, uint32_t function, unsigned index) {
    return solver->analysis->convention->passes_vectors &&
           index >= solver_upper_argument(solver, 0) &&
           lacks(solver, function, index - solver_upper_argument(solver, 0), 0);
}

static IrRef top_lane(const IrFunc *f, IrRef half) {
    return ir_op(f, half) == IR_INSERT && f->nodes[half].aux ? f->nodes[half].b : half;
}

// Scalar code moves, masks and reloads whole registers too, but does no arithmetic on them.
static bool are_twins(const IrFunc *f, IrRef low, IrRef high) {
    IrRef a = top_lane(f, low), b = top_lane(f, high);
    const IrNode *lane = &f->nodes[a];
    bool has_lanes = a != low && b != high;
    if (f->sites[low] != f->sites[high] || (a == low) != (b == high))
        return false;
    if (has_lanes && low == high && (lane->op != IR_EXTRACT || !lane->aux))
        return true;
    if (a == b || lane->op != ir_op(f, b) || f->sites[a] != f->sites[b])
        return false;
    if (lane->op == IR_LOAD)
        return ir_op(f, lane->a) != IR_FRAME;
    return has_lanes ? lane->op >= IR_ADD && lane->op != IR_EXTRACT
                     : lane->op == IR_ADD || lane->op == IR_SUB ||
                           (lane->op == IR_XOR && ir_op(f, lane->b) != IR_CONST) ||
                           (lane->op >= IR_FADD && lane->op <= IR_FMA);
}

bool solver_computes_vector(const Solver *solver, uint32_t function) {
    const Body *body = body_of(solver, function);
    const Analysis *analysis = solver->analysis;
    VEC_EACH (site, body->sites) {
        const IrRef *values = site->node && !site->is_call ? ir_list(body->f, site->node) : NULL;
        if (values &&
            are_twins(body->f, values[analysis->first_float], values[analysis->upper_half]))
            return true;
    }
    return false;
}
