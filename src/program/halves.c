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

static IrRef upper_at(const Solver *solver, uint32_t function, const Site *site,
                      unsigned position) {
    const IrFunc *f = body_of(solver, function)->f;
    return ir_list(f, site->node)[solver_upper_argument(solver, position)];
}

static bool is_cut_or_added(const IrFunc *f, IrRef half) {
    for (IrRef ref = half + 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if ((node->op == IR_EXTRACT || node->op == IR_ADD ||
             (node->op >= IR_FADD && node->op <= IR_FDIV)) &&
            (node->a == half || node->b == half))
            return true;
    }
    return false;
}

// Whether an upper half evidently holds something. Scalar code leaves zeros there, or sign bits.
static bool is_filled(Solver *solver, uint32_t function, IrRef ref, int *steps) {
    const Body *body = body_of(solver, function);
    const IrNode *node = &body->f->nodes[ref];
    const Facts *facts = &solver->facts[function];
    if (--*steps < 0 || node->op == IR_UNDEF)
        return false;
    if (node->op == IR_CONST)
        return node->imm & 0x7fffffff7fffffff;
    if (node->op == IR_RESULT)
        return !solver_is_leftover(solver, function, node);
    if (node->op == IR_PARAM) {
        unsigned position =
            argument_index(solver->analysis, node->aux) - solver_upper_argument(solver, 0);
        if (position >= solver->floats || is_cut_or_added(body->f, ref))
            return true;
        if (!facts->callers.count)
            return false;
        Caller caller = facts->callers.at[0];
        const Site *site = &body_of(solver, caller.caller)->sites.at[caller.site];
        return is_filled(solver, caller.caller, upper_at(solver, caller.caller, site, position),
                         steps);
    }
    VEC_EACH (spill, body->spills)
        if (spill->load == ref)
            return body->frame.unoptimised || is_filled(solver, function, spill->value, steps);
    bool only_carries = node->op == IR_PHI || node->op == IR_SELECT || node->op == IR_NOT ||
                        node->op == IR_AND || node->op == IR_OR || node->op == IR_XOR;
    for (uint32_t i = node->op == IR_SELECT; only_carries && i < ir_operand_count(node); i++) {
        IrRef operand = ir_operand(body->f, node, i);
        if (operand < ref && is_filled(solver, function, operand, steps) &&
            (node->op == IR_PHI || node->op == IR_SELECT || ir_op(body->f, operand) != IR_CONST))
            return true;
    }
    return !only_carries;
}

bool solver_passes_upper(Solver *solver, uint32_t function, const Site *site, unsigned position) {
    if (!solver->analysis->convention->passes_vectors)
        return false;
    IrRef upper = upper_at(solver, function, site, position);
    return is_filled(solver, function, upper, &(int){DEEPEST}) &&
           !is_lost(solver, function, upper, 0);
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

// Whether the value has lanes that were only moved there from the upper half of a parameter.
static bool has_upper_lanes(const Solver *solver, const IrFunc *f, IrRef ref, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_PARAM)
        return argument_index(solver->analysis, node->aux) - solver_upper_argument(solver, 0) <
               solver->floats;
    bool moves = node->op == IR_INSERT || node->op == IR_EXTRACT || node->op == IR_ZEXT ||
                 node->op == IR_OR || node->op == IR_SHL || node->op == IR_LSHR;
    for (unsigned i = 0; moves && depth && i < ir_ops[node->op].operands; i++)
        if (has_upper_lanes(solver, f, node->in[i], depth - 1))
            return true;
    return false;
}

// Scalar code copies whole registers too, and spreads a struct's second float over two lanes.
static bool is_reordered(const IrFunc *f, IrRef half) {
    const IrNode *node = &f->nodes[half];
    IrNode rest = ir_node(f, node->op == IR_INSERT ? node->a : 0);
    return node->op == IR_INSERT && !(rest.op == IR_ZEXT && rest.a == node->b);
}

bool solver_shuffles_vector(const Solver *solver, uint32_t function) {
    enum { MOST_MOVES = 10 };
    const Body *body = body_of(solver, function);
    const IrFunc *f = body->f;
    VEC_EACH (site, body->sites) {
        if (!site->node || site->is_call)
            continue;
        IrRef low = ir_list(f, site->node)[solver->analysis->first_float];
        IrRef high = ir_list(f, site->node)[solver->analysis->upper_half];
        if (has_upper_lanes(solver, f, low, MOST_MOVES) ||
            (is_reordered(f, high) && has_upper_lanes(solver, f, high, MOST_MOVES)))
            return true;
    }
    return false;
}

static bool takes_vector_back(const Solver *solver, const Body *body) {
    VEC_EACH (site, body->sites)
        if (site->is_call && !site->target &&
            body->demand.bits[site->results[solver->analysis->upper_half]])
            return true;
    return false;
}

void solver_demand_taken_vectors(Solver *solver) {
    const Analysis *analysis = solver->analysis;
    bool is_wanted = false;
    VEC_EACH (function, analysis->order)
        is_wanted = is_wanted || (analysis->convention->passes_vectors &&
                                  takes_vector_back(solver, body_of(solver, *function)));
    VEC_EACH (function, analysis->order)
        if (is_wanted && solver->facts[*function].may_give_vector &&
            solver->facts[*function].results[analysis->first_float] &&
            !solver->facts[*function].results[analysis->first_float + 1] &&
            analysis->program->functions.at[*function].address_taken)
            solver_demand_result(solver, *function, analysis->upper_half, 8, true);
}
