// Guesses for the two cases that demand can't decide: what a function returns to callers that we
// can't see, and what a call passes to a function that we can't see. Both lean toward too much,
// since an extra argument or result is harmless and a missing one is a miscompile.
#include "program/solver.h"

// Where a register's value may come from.
typedef struct {
    bool defined;   // computed here, or by a call
    bool undefined; // left over from a call or from the entry
    bool is_lost;   // and from a callee that surely sets no float
    bool unchanged; // the function's own argument
    bool from_call;
    bool in_frame;  // an address there, which dies with the function
    bool pending;   // from a call whose results are not known yet
    bool is_whole;  // loaded, given by a call, or moved from an integer register
    bool is_high;   // evidently the upper half of a wider value
    bool is_wide;   // more than a truth value on some path
    bool is_small;  // a truth value or a float, over whatever the register held before
    bool has_lanes; // put together from the lanes of a vector
    uint8_t size;
} Origin;

// What a call leaves in a result register: a size, 0 for nothing, or -1 if not known yet.
static int yield_of(const Solver *solver, const Site *site, unsigned reg) {
    const Analysis *analysis = solver->analysis;
    if (site->callee >= 0) {
        const Facts *callee = &solver->facts[site->callee];
        for (unsigned i = 0; i < analysis->result_count && callee->yields_known; i++)
            if (analysis->results[i] == reg)
                return callee->yields[i];
        return -1;
    }
    VEC_EACH (result, site->prototype.results)
        if (result->reg == reg || (result->is_pair && result->upper == reg))
            return result->size >> result->is_pair;
    if (site->library)
        return 0;
    // An unknown callee whose float is used gives no integer, unless C can return both.
    bool gives_float = solver->floats && site->used_results >> analysis->first_float & 1;
    if (gives_float && reg == analysis->results[analysis->first_float])
        return sizeof(double);
    bool gives_int =
        !gives_float || analysis->convention->structs == STRUCTS_BY_WORD || site->used_results & 1;
    return gives_int && reg == analysis->results[0] ? analysis->word : 0;
}

typedef struct {
    Solver *solver;
    const Body *body;
    uint32_t *visits;
    unsigned reg;
    bool is_float;
    Origin origin;
} Trace;

static void found(Trace *trace, unsigned size) {
    trace->origin.defined = true;
    trace->origin.size = MAX(trace->origin.size, size);
    trace->origin.is_small |= trace->is_float && size == 4;
}

// The narrowest float that holds the value of an x87 register.
static unsigned exact_size(const IrFunc *f, IrRef ref) {
    enum {
        FLOAT_SPARE = 40,
        DOUBLE_SPARE = 11,
        BIAS = 16383,
        FLOAT_RANGE = 126,
        DOUBLE_RANGE = 1022
    };
    Uint128 bits;
    if (ir_op(f, ref) == IR_FCONV)
        return ir_size(f, f->nodes[ref].a);
    if (!ir_constant_value(f, ref, &bits))
        return LONG_DOUBLE;
    int exponent = (uint64_t)bits ? abs(((int)(bits >> 64) & 0x7fff) - BIAS) : 0;
    unsigned spare = (uint64_t)bits ? __builtin_ctzll((uint64_t)bits) : 64;
    return spare >= FLOAT_SPARE && exponent <= FLOAT_RANGE     ? 4
           : spare >= DOUBLE_SPARE && exponent <= DOUBLE_RANGE ? 8
                                                               : LONG_DOUBLE;
}

// Whether the value is computed as the upper half of two words is.
static bool is_high(const IrFunc *f, IrRef ref, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_ADD || node->op == IR_SUB)
        return depth && (is_high(f, node->a, depth - 1) || is_high(f, node->b, depth - 1));
    if (node->op == IR_ZEXT)
        return depth < 2 && ir_ops[ir_op(f, node->a)].properties & IR_BOOLEAN;
    return node->op == IR_EXTRACT && node->aux == 4;
}

// Whether the value is reckoned from a truth value that was put over whatever a register held.
static bool has_stale_top(const IrFunc *f, IrRef ref, bool is_below, int *steps) {
    const IrNode *node = &f->nodes[ref];
    if (--*steps < 0)
        return false;
    switch (node->op) {
    case IR_PARAM:
    case IR_UNDEF: return is_below;
    case IR_INSERT:
        return !node->aux && ir_size(f, node->b) == 1 && ir_maybe_ones(f, node->b) == 1 &&
               has_stale_top(f, node->a, true, steps);
    case IR_ZEXT:
    case IR_EXTRACT:
        return MIN(node->size, ir_size(f, node->a)) >= 4 && !node->aux &&
               has_stale_top(f, node->a, is_below, steps);
    case IR_PHI: return is_below && has_stale_top(f, ir_list(f, ref)[0], true, steps);
    case IR_ADD:
    case IR_OR:
    case IR_XOR:
        return !is_below &&
               (has_stale_top(f, node->a, false, steps) || has_stale_top(f, node->b, false, steps));
    default: return false;
    }
}

static void follow(Trace *trace, IrRef ref) {
    const IrFunc *f = trace->body->f;
    const IrNode *node = &f->nodes[ref];
    Origin *origin = &trace->origin;
    if (trace->visits[ref] == trace->solver->visit)
        return;
    trace->visits[ref] = trace->solver->visit;
    if (node->op == IR_PHI || node->op == IR_SELECT) {
        for (uint32_t i = node->op == IR_SELECT; i < ir_operand_count(node); i++)
            follow(trace, ir_operand(f, node, i));
    } else if (node->op == IR_UNDEF || node->op == IR_CANARY ||
               (node->op == IR_ADDR && node->imm == f->image->anchor &&
                f->image->format == IMAGE_ELF) ||
               (node->op == IR_PARAM &&
                node->aux == trace->solver->analysis->convention->float_count)) {
        origin->undefined = true;
    } else if (node->op == IR_PARAM && node->aux == trace->reg) {
        origin->unchanged = true;
    } else if (node->op == IR_RESULT) {
        const Site *site = site_of(trace->body, &f->nodes[node->a]);
        int size = yield_of(trace->solver, site, node->aux);
        bool moved = node->aux != trace->reg && node->size != 10;
        origin->pending |= size < 0;
        origin->undefined |= size == 0 && !moved;
        origin->is_lost |=
            size == 0 && !moved &&
            (site->callee >= 0 ? trace->solver->facts[site->callee].lacks_float : !!site->library);
        origin->from_call |= size > 0 && !moved;
        origin->is_whole |= size > 0;
        origin->is_wide = true;
        if (size > 0 || moved)
            found(trace, size > 0 && (!moved || trace->is_float) ? size : node->size);
    } else if (node->op == IR_INSERT && !node->aux && node->size == 8 &&
               (trace->is_float || ir_maybe_ones(f, node->b) == 1)) {
        found(trace, ir_size(f, node->b));
        origin->is_small |= ir_size(f, node->b) == 1;
    } else if (trace->is_float && ir_is_const(f, ref, 0)) {
        found(trace, 0);
    } else if (node->size == LONG_DOUBLE) {
        found(trace, trace->solver->analysis->convention->float_results.count ? LONG_DOUBLE
                                                                              : exact_size(f, ref));
    } else {
        origin->is_whole |= node->op == IR_LOAD || node->op == IR_OR || node->op == IR_INSERT ||
                            node->op == IR_SHL || node->op == IR_PARAM ||
                            (node->op == IR_CONST && node->imm);
        origin->is_wide |= ir_maybe_ones(f, ref) > 1;
        origin->is_small |= !trace->is_float && has_stale_top(f, ref, false, &(int){16});
        origin->in_frame |= node->op == IR_FRAME;
        origin->has_lanes |= node->op == IR_INSERT && node->aux && trace->is_float;
        origin->is_high |= node->size == 4 && is_high(f, ref, 2);
        found(trace, ir_maybe_ones(f, ref) >> 32 ? 8 : 4);
    }
}

static Trace start_trace(Solver *solver, uint32_t function, unsigned reg, bool is_float) {
    Facts *facts = &solver->facts[function];
    const Body *body = &solver->analysis->bodies[function];
    if (!facts->visits)
        facts->visits = ARENA_NEW(solver->scratch, uint32_t, body->f->count);
    solver->visit++;
    return (Trace){solver, body, facts->visits, reg, is_float, {0}};
}

// What one result register holds at all of a function's returns.
typedef struct {
    Origin origin;
    bool fresh, maybe_fresh, meant, spent, padded;
} Returned;

static Returned returned(Solver *solver, uint32_t function, unsigned index) {
    unsigned reg = solver->analysis->results[index];
    bool is_float =
        index >= solver->analysis->first_float && index < solver->analysis->first_extended;
    Trace trace = start_trace(solver, function, reg, is_float);
    Returned all = {0};
    VEC_EACH (site, trace.body->sites) {
        if (!site->node || site->is_call)
            continue;
        follow(&trace, ir_list(trace.body->f, site->node)[index]);
        all.fresh |= (site->usage.fresh & register_bit(reg)) != 0;
        all.maybe_fresh |= (site->usage.maybe_fresh & register_bit(reg)) != 0;
        all.meant |= (site->usage.meant & register_bit(reg)) != 0;
        all.spent |= (site->usage.spent & register_bit(reg)) != 0;
        // Unoptimised code fetches its result anew, unless it has just stored that.
        all.spent |= trace.body->frame.unoptimised && site->usage.served & register_bit(reg);
        // Elsewhere a no-op is as likely to be there for alignment.
        all.padded |= site->padded && (trace.body->frame.unoptimised ||
                                       solver->analysis->convention->return_address);
    }
    all.origin = trace.origin;
    if (all.origin.is_small)
        all.origin.size = is_float ? 4 : 1;
    else if (!all.origin.size)
        all.origin.size = solver->analysis->program->arch->register_sizes[reg];
    return all;
}

// How strongly the register looks like the first result; 0 if it can't be one.
static unsigned rank(Returned value) {
    Origin origin = value.origin;
    if (!origin.defined || (origin.in_frame && !value.meant))
        return 0;
    if (value.maybe_fresh && (value.meant || !origin.undefined))
        return value.fresh && !origin.undefined ? 3 : 2;
    if (origin.undefined || value.spent || (value.padded && !origin.from_call))
        return 0;
    return origin.from_call ? 2 : 1;
}

static bool is_second(Returned value) {
    return value.origin.defined && !value.origin.undefined &&
           ((value.fresh && value.meant) || value.origin.from_call || value.origin.is_high);
}

static bool uses_parameter(const Body *body, unsigned index) {
    return body->demand.bits[body->parameters[index]];
}

static bool takes_float(const Solver *solver, const Body *body) {
    return uses_parameter(body, solver->ints) &&
           !(solver->analysis->convention->shares_positions && uses_parameter(body, 0));
}

// A result register that is also an argument's may still hold that.
static bool returns_argument(const Solver *solver, uint32_t function, Returned value) {
    const Body *body = body_of(solver, function);
    return value.origin.unchanged && !value.origin.undefined && !value.origin.defined &&
           !value.padded && !body->frame.unoptimised &&
           !solver->analysis->convention->registers_optional &&
           (uses_parameter(body, 0) ||
            (body->f->blocks.count == 1 && !solver->facts[function].callers.count));
}

static unsigned rank_float(const Solver *solver, const Body *body, Returned *values,
                           unsigned int_rank) {
    Returned *value = &values[solver->analysis->first_float];
    Origin origin = value->origin;
    if (!solver->analysis->convention->float_results.count)
        return 0;
    if (solver->facts[body - solver->analysis->bodies].lacks_float)
        return 0;
    // A vector loop leaves its work there, and the path around the loop leaves nothing.
    if ((origin.has_lanes || int_rank > 1) && origin.defined &&
        (origin.is_lost || (origin.unchanged && !takes_float(solver, body))) &&
        solver->analysis->convention->structs == STRUCTS_BY_WORD &&
        (origin.has_lanes || !value->fresh))
        return 0;
    bool has_second = solver_follows_result(solver, solver->analysis->first_float + 1);
    bool own_float = origin.unchanged && (takes_float(solver, body) ||
                                          (has_second && value[1].fresh && is_second(value[1])));
    if (int_rank || !own_float || origin.undefined || origin.defined || value->padded)
        return rank(*value) == 1 && origin.unchanged && !own_float ? 0 : rank(*value);
    value->origin.size = body->demand.bits[body->parameters[solver->ints]] >> 32 ? 8 : 4;
    return 1;
}

// Whether the register goes on with the result that the one before it holds.
static bool continues(const Solver *solver, uint32_t function, const Returned *values,
                      unsigned index) {
    const Body *body = body_of(solver, function);
    const Analysis *analysis = solver->analysis;
    Origin origin = values[index].origin;
    if (index == analysis->result_count || !solver_follows_result(solver, index))
        return false;
    if (index > analysis->first_extended)
        return origin.defined;
    if (solver->wanted >> index & 1 && analysis->program->functions.at[function].address_taken &&
        origin.defined && !origin.undefined)
        return true;
    // Nothing hands back a parameter when it uses neither that one nor the one before.
    unsigned argument = argument_index(analysis, analysis->results[index]);
    if (origin.unchanged && argument > 1 && argument < solver->ints &&
        !uses_parameter(body, argument) && !uses_parameter(body, argument - 1) &&
        !analysis->convention->registers_optional)
        return false;
    Origin first = values[0].origin;
    if (analysis->word == 4 && index == 1 && !first.is_wide && !first.unchanged &&
        !values[index].fresh)
        return false;
    // Two of these float registers make a double, which has no reason to be written last.
    if (index == analysis->first_float + 1U && analysis->convention->float_size == 4)
        return !origin.undefined &&
               (origin.is_high || origin.from_call || values[index].maybe_fresh ||
                (origin.unchanged && values[index - 1].origin.unchanged &&
                 uses_parameter(body, solver->ints + 1)));
    // Once there are two floats, any later register may as well hold another.
    bool in_group = index > analysis->first_float &&
                    analysis->convention->structs == STRUCTS_OF_FLOATS && origin.defined &&
                    !origin.undefined;
    for (unsigned i = analysis->first_float + 1; in_group && i < analysis->first_extended; i++)
        if (values[i].fresh && values[i].origin.defined &&
            (i >= index || analysis->convention->float_size == 8))
            return true;
    return is_second(values[index]) ||
           (analysis->word == 4 && index == 1 && origin.defined && !origin.undefined &&
            !origin.unchanged && values[index].meant);
}

// Whether the float result is a whole vector register. Where a long double is one, writing a
// smaller float clears the upper half. Elsewhere that is full of leftovers, so it takes a further
// sign.
static bool fills_register(const Solver *solver, const Body *body, const Returned *values) {
    Origin upper = values[solver->analysis->upper_half].origin;
    if (!upper.defined)
        return false;
    const Returned *low = &values[solver->analysis->first_float];
    uint32_t function = body - solver->analysis->bodies;
    if (low->fresh && !is_second(low[1]) &&
        (solver_computes_vector(solver, function) || solver_shuffles_vector(solver, function)))
        return true;
    bool takes_vector = uses_parameter(body, solver_upper_argument(solver, 0));
    if (solver->analysis->program->arch->model.has_quad)
        return upper.is_whole || (takes_vector && upper.is_wide);
    return !upper.undefined && (upper.from_call || (takes_vector && upper.is_wide));
}

// Returns whether anything is known yet.
static bool find_yields(Solver *solver, uint32_t function, uint8_t *yields, bool *fresh) {
    const Analysis *analysis = solver->analysis;
    const Body *body = &analysis->bodies[function];
    unsigned floats = analysis->first_float, extended = analysis->first_extended;
    Returned values[MOST_RESULT_REGISTERS + 1] = {0};
    for (unsigned i = 0; i < analysis->result_count; i++)
        values[i] = returned(solver, function, i);
    Origin first = values[0].origin;
    // Vector scratch work is no result if some path leaves the register with no value at all.
    solver->facts[function].lacks_float |=
        analysis->convention->shares_positions &&
        (values[floats].origin.is_lost ||
         (values[floats].origin.unchanged && uses_parameter(body, 0)));
    if (first.pending && !first.defined && !first.undefined && !values[floats].origin.defined)
        return false;
    unsigned int_rank = rank(values[0]), float_rank = rank_float(solver, body, values, int_rank);
    if (!int_rank && !float_rank && returns_argument(solver, function, values[0]))
        int_rank = 1;
    if (float_rank >= MAX(int_rank, 1) && fills_register(solver, body, values)) {
        yields[floats] = yields[analysis->upper_half] = 8;
        *fresh = values[analysis->upper_half].fresh;
        return true;
    }
    Origin upper = values[analysis->upper_half].origin;
    solver->facts[function].may_give_vector =
        float_rank && upper.defined && upper.is_wide && !upper.undefined;
    bool is_extended = extended < analysis->upper_half && values[extended].origin.defined;
    bool keeps_int = int_rank && int_rank >= float_rank,
         keeps_float = float_rank && float_rank >= int_rank;
    // Where C can't return both, the scratch work is more often in the integer register.
    // But a result is set on every path.
    if (keeps_int && keeps_float && analysis->convention->structs != STRUCTS_BY_WORD) {
        keeps_int = !first.unchanged && !first.undefined &&
                    (values[floats].origin.undefined ||
                     (values[floats].origin.unchanged && !takes_float(solver, body)));
        keeps_float = !keeps_int;
    }
    for (unsigned i = 0; i < analysis->result_count; i++) {
        bool keeps = is_extended ? i == extended : i ? i == floats && keeps_float : keeps_int;
        if (!keeps)
            continue;
        yields[i] = values[i].origin.size;
        *fresh |= values[i].fresh || i == extended;
        for (unsigned next = i + 1; (is_extended ? i == extended : keeps_int != keeps_float) &&
                                    continues(solver, function, values, next);
             next++) {
            if (!i || analysis->convention->structs == STRUCTS_BY_WORD)
                yields[i] = MAX(yields[i], analysis->word);
            yields[next] = values[next].origin.size;
        }
    }
    return true;
}

static void note_wanted(Solver *solver, const Body *body) {
    VEC_EACH (site, body->sites)
        for (unsigned i = 1; !site->target && i < solver->analysis->result_count; i++)
            solver->wanted |= (uint32_t)(body->demand.bits[site->results[i]] != 0) << i;
}

void solver_find_yields(Solver *solver) {
    enum { MOST_ROUNDS = 32 }; // the rules are not monotone, so a cycle might never settle
    const Indices *order = &solver->analysis->order;
    VEC_EACH (function, *order)
        solver->facts[*function].queued = solver->analysis->bodies[*function].f;
    VEC_EACH (function, *order)
        note_wanted(solver, body_of(solver, *function));
    bool changed = true;
    for (unsigned round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = false;
        for (uint32_t i = order->count; i-- > 0;) {
            Facts *facts = &solver->facts[order->at[i]];
            uint8_t yields[MOST_RESULT_REGISTERS] = {0};
            bool fresh = false, due = facts->queued, lacked = facts->lacks_float;
            facts->queued = false;
            if (!due || !find_yields(solver, order->at[i], yields, &fresh) ||
                (facts->yields_known && lacked == facts->lacks_float &&
                 !memcmp(yields, facts->yields, sizeof yields)))
                continue;
            memcpy(facts->yields, yields, sizeof yields);
            facts->yields_known = changed = true;
            facts->yields_fresh = fresh;
            VEC_EACH (caller, facts->callers)
                solver->facts[caller->caller].queued = true;
        }
    }
    VEC_EACH (function, *order) {
        solver->facts[*function].yields_known = true;
        solver->facts[*function].queued = false;
    }
}

// A function that gives a float most likely takes some, which its caller may hand on untouched.
static unsigned floats_handed_on(const Solver *solver, const Body *body) {
    enum { USUAL_FLOATS = 2 };
    const IrFunc *f = body->f;
    unsigned spared = solver_spared_floats(solver, body);
    for (IrRef ref = 1; ref < f->count; ref++) {
        for (unsigned i = 0; i < ir_ops[ir_op(f, ref)].operands; i++) {
            const IrNode *used = &f->nodes[f->nodes[ref].in[i]];
            if (used->op != IR_RESULT ||
                used->aux != solver->analysis->convention->float_results.at[0] || !solver->floats)
                continue;
            const Site *site = site_of(body, &f->nodes[used->a]);
            if (site->callee < 0 && !site->library)
                return MAX(spared, USUAL_FLOATS * 8U / solver->analysis->convention->float_size);
        }
    }
    return spared;
}

// Every call sets all of a function's arguments, so the least that any call sets is a bound.
static Counts offered(Solver *solver, uint32_t function) {
    enum { MAIN_PARAMETERS = 3, ENOUGH_CALLERS = 16 };
    Facts *facts = &solver->facts[function];
    if (facts->offered_known)
        return facts->offered;
    const Function *code = &solver->analysis->program->functions.at[function];
    facts->offered_known = true;
    facts->offered.ints = code->is_main || code->is_constructor ? MAIN_PARAMETERS
                          : code->is_destructor                 ? 0
                                                                : solver->ints;

    Counts least = {facts->offered.ints,
                    facts->callers.count ? solver->floats
                    : code->is_main
                        ? 0
                        : floats_handed_on(solver, &solver->analysis->bodies[function])};
    for (uint32_t i = 0; i < MIN(facts->callers.count, ENOUGH_CALLERS); i++) {
        Caller caller = facts->callers.at[i];
        const Site *site = &solver->analysis->bodies[caller.caller].sites.at[caller.site];
        Counts set = solver_guess_arguments(solver, caller.caller, site, (Counts){0});
        least = (Counts){MIN(least.ints, set.ints), MIN(least.floats, set.floats)};
    }
    return facts->offered = least;
}

// Whether every caller sets the register for the call. With no callers, only Microsoft's `this` is
// at all likely.
static bool is_always_set(const Solver *solver, uint32_t function, unsigned index) {
    const Analysis *analysis = solver->analysis;
    const Facts *facts = &solver->facts[function];
    VEC_EACH (caller, facts->callers)
        if (!(analysis->bodies[caller->caller].sites.at[caller->site].usage.fresh &
              register_bit(analysis->arguments[index])))
            return false;
    return facts->callers.count ||
           (index + 1 == solver->ints && analysis->convention->private_arguments.count);
}

static bool is_offered(Solver *solver, uint32_t function, unsigned index) {
    if (uses_parameter(&solver->analysis->bodies[function], index))
        return true;
    if (solver->analysis->convention->registers_optional || index >= solver->ints + solver->floats)
        return is_always_set(solver, function, index);
    Counts given = offered(solver, function);
    return index < solver->ints ? index < given.ints : index - solver->ints < given.floats;
}

// Whether an earlier argument register has the same value.
static bool repeats(const IrFunc *f, const Site *site, unsigned index) {
    const IrRef *values = ir_list(f, site->node);
    for (unsigned i = 0; i < index; i++)
        if (values[i] == values[index] && ir_op(f, values[i]) != IR_CONST)
            return true;
    return false;
}

static bool is_set(Solver *solver, uint32_t function, const Site *site, unsigned index) {
    unsigned reg = solver->analysis->arguments[index];
    bool is_float = index >= solver->ints;
    if (site->usage.spent & register_bit(reg))
        return false;
    Trace trace = start_trace(solver, function, reg, is_float);
    follow(&trace, ir_list(trace.body->f, site->node)[index]);
    // Unoptimised gcc computes a value anew for each argument, so a second register only carried
    // it. clang copies one argument from another, and is told apart by how it frees its frame.
    if (trace.body->frame.unoptimised &&
        (trace.origin.unchanged || (solver->analysis->convention->return_address &&
                                    trace.body->has_leave && repeats(trace.body->f, site, index))))
        return false;
    return !trace.origin.undefined &&
           (!trace.origin.unchanged || is_offered(solver, function, index));
}

static unsigned count_set(Solver *solver, uint32_t function, const Site *site, unsigned first,
                          unsigned named, unsigned total) {
    unsigned count = total;
    while (count > named &&
           !(site->usage.fresh & register_bit(solver->analysis->arguments[first + count - 1])))
        count--;
    const IrFunc *f = solver->analysis->bodies[function].f;
    for (bool moved = false;
         count < total && !moved && is_set(solver, function, site, first + count); count++) {
        // Once a parameter has moved down a place, those after it are not handed on where they lie.
        const IrNode *value = &f->nodes[ir_list(f, site->node)[first + count]];
        moved = value->op == IR_PARAM && value->aux == solver->analysis->arguments[first + count] &&
                repeats(f, site, first + count);
    }
    return count;
}

bool solver_is_leftover(Solver *solver, uint32_t function, const IrNode *node) {
    const Body *body = &solver->analysis->bodies[function];
    if (node->op == IR_RESULT)
        return yield_of(solver, site_of(body, &body->f->nodes[node->a]), node->aux) <= 0;
    return node->aux == solver->analysis->convention->float_count ||
           !is_offered(solver, function, argument_index(solver->analysis, node->aux));
}

IrRefs solver_sources(Solver *solver, uint32_t function, IrRef ref) {
    Trace trace = start_trace(solver, function, 0, false);
    const IrFunc *f = trace.body->f;
    IrRefs *sources = &solver->sources;
    sources->count = 0;
    VEC_PUSH(solver->scratch, *sources, ref);
    for (uint32_t next = 0; next < sources->count; next++) {
        const IrNode *node = &f->nodes[sources->at[next]];
        for (uint32_t i = 0; node->op == IR_PHI && i < node->c; i++) {
            IrRef input = ir_operand(f, node, i);
            if (trace.visits[input] != solver->visit)
                VEC_PUSH(solver->scratch, *sources, input);
            trace.visits[input] = solver->visit;
        }
    }
    return *sources;
}

bool solver_guess_float(Solver *solver, uint32_t function, const Site *site, unsigned position) {
    const Analysis *analysis = solver->analysis;
    const Body *body = &analysis->bodies[function];
    unsigned index = solver->ints + position;
    const IrRef *values = ir_list(body->f, site->node);
    // A call of a variadic function passes a float in both.
    if (values[position] == values[index] && ir_op(body->f, values[index]) != IR_UNDEF &&
        !ir_is_const(body->f, values[index], 0))
        return true;
    if (site->usage.fresh &
        (register_bit(analysis->arguments[index]) | register_bit(analysis->arguments[position])))
        return site->usage.fresh & register_bit(analysis->arguments[index]);
    bool has_int = is_set(solver, function, site, position) &&
                   (ir_op(body->f, values[position]) != IR_PARAM || uses_parameter(body, position));
    return !has_int && is_set(solver, function, site, index) &&
           (ir_op(body->f, values[index]) != IR_PARAM || uses_parameter(body, index));
}

// Whether the callee is taken from a table that the object's first word points to, and the object
// is not pushed, as COM would have it.
static bool is_method_of(const IrFunc *f, const Site *site, IrRef object) {
    IrNode callee = ir_node(f, f->nodes[site->node].a);
    IrNode table = ir_node(f, callee.op == IR_LOAD ? ir_place(f, callee.a).base : 0);
    if (table.op != IR_LOAD || (site->words.count && site->words.at[0] == object))
        return false;
    // Unoptimised code loads the object once for each use.
    return table.a == object || (ir_op(f, table.a) == IR_LOAD && ir_op(f, object) == IR_LOAD &&
                                 f->nodes[table.a].a == f->nodes[object].a);
}

// Where the stack is the usual way, a register is an argument only if it is plainly meant as one.
static Counts guess_optional(Solver *solver, uint32_t function, const Site *site) {
    const Analysis *analysis = solver->analysis;
    const IrFunc *f = analysis->bodies[function].f;
    const IrRef *values = ir_list(f, site->node);
    unsigned count = solver->ints;
    bool is_method =
        !analysis->convention->pops_result_address && is_method_of(f, site, values[count - 1]);
    while (count && !is_method &&
           !(site->usage.fresh & register_bit(analysis->arguments[count - 1])))
        count--;
    return (Counts){count, 0};
}

Counts solver_guess_arguments(Solver *solver, uint32_t function, const Site *site, Counts named) {
    const IrFunc *f = solver->analysis->bodies[function].f;
    const Convention *convention = solver->analysis->convention;
    if (convention->registers_optional)
        return guess_optional(solver, function, site);
    Counts counts = {count_set(solver, function, site, 0, named.ints, solver->ints),
                     count_set(solver, function, site, solver->ints, named.floats, solver->floats)};
    while (convention->shares_positions && counts.ints != counts.floats) {
        uint8_t most = MAX(counts.ints, counts.floats);
        counts = (Counts){count_set(solver, function, site, 0, most, solver->ints), most};
        counts.floats = counts.ints > most ? counts.ints : most;
    }
    if (counts.ints && ir_list(f, site->node)[counts.ints - 1] == f->nodes[site->node].a &&
        ir_op(f, f->nodes[site->node].a) != IR_PARAM &&
        !(convention->shares_positions &&
          solver_guess_float(solver, function, site, counts.ints - 1)))
        counts.ints--;
    counts.floats = convention->shares_positions ? counts.ints : counts.floats;
    return counts;
}
