// Spreads demand across calls, in both directions, until it settles. Since it starts from nothing,
// recursion needs no special care.
//
// A guess, such as the arguments of an indirect call, makes a weaker demand. It follows a register
// through calls and returns only as far as there is a sign that the register was meant; otherwise
// one wrong guess would give every function near it a further argument and result.
#include "program/solver.h"

void solver_enqueue(Solver *solver, uint32_t function) {
    if (!solver->facts[function].queued)
        VEC_PUSH(solver->scratch, solver->queue, function);
    solver->facts[function].queued = true;
}

void solver_demand(Solver *solver, uint32_t function, IrRef ref, unsigned size) {
    if (size && demand_add(&body_of(solver, function)->demand, ref, bits_mask(size)))
        solver_enqueue(solver, function);
}

void solver_demand_guess(Solver *solver, uint32_t function, IrRef ref, unsigned reg,
                         unsigned size) {
    VEC_PUSH(solver->scratch, solver->guesses, (Guess){function, ref, reg, size});
}

static void demand_in(Solver *solver, uint32_t function, IrRef ref, unsigned reg, unsigned size,
                      bool guessed) {
    if (guessed)
        solver_demand_guess(solver, function, ref, reg, size);
    else
        solver_demand(solver, function, ref, size);
}

// Returns whether the size is new.
static bool grow(uint8_t *wanted, uint8_t *used, unsigned size, bool guessed) {
    if (size <= *(guessed ? wanted : used))
        return false;
    *wanted = MAX(*wanted, size);
    *used = guessed ? *used : size;
    return true;
}

void solver_demand_result(Solver *solver, uint32_t function, unsigned index, unsigned size,
                          bool guessed) {
    const Body *body = body_of(solver, function);
    Facts *facts = &solver->facts[function];
    if (!size || (!guessed && solver_lacks_upper_result(solver, function, index)) ||
        (facts->lacks_float && index >= solver->analysis->first_float) ||
        !grow(&facts->results[index], &facts->used_results[index], size, guessed))
        return;
    VEC_EACH (site, body->sites)
        if (site->node && !site->is_call)
            demand_in(solver, function, ir_list(body->f, site->node)[index],
                      solver->analysis->results[index], size, guessed);
    if (index == solver->analysis->upper_half)
        solver_demand_result(solver, function, solver->analysis->first_float, 8, guessed);
    // A later member of a struct follows a whole word, or a float of its own type.
    bool alike = index >= solver->analysis->first_extended ||
                 (index >= solver->analysis->first_float &&
                  solver->analysis->convention->structs == STRUCTS_OF_FLOATS);
    if (solver_follows_result(solver, index))
        solver_demand_result(solver, function, index - 1, alike ? size : solver->analysis->word,
                             guessed);
}

static void demand_parameter(Solver *solver, uint32_t function, unsigned index, unsigned size,
                             bool guessed) {
    Facts *facts = &solver->facts[function];
    // One position holds one argument. Vector code reads lanes that hold nothing, so the integer is
    // the true one, and a false float would spread to all callers.
    if (solver->analysis->convention->shares_positions && index - solver->ints < solver->floats &&
        facts->used_parameters[index - solver->ints])
        return;
    if (!size || facts->undeclared >> index & 1 ||
        (!guessed && solver_lacks_upper_argument(solver, function, index)) ||
        !grow(&facts->parameters[index], &facts->used_parameters[index], size, guessed))
        return;
    VEC_EACH (caller, facts->callers) {
        const Body *other = body_of(solver, caller->caller);
        demand_in(solver, caller->caller,
                  ir_list(other->f, other->sites.at[caller->site].node)[index],
                  solver->analysis->arguments[index], size, guessed);
    }
}

static void follow_guess(Solver *solver, Guess guess) {
    const Analysis *analysis = solver->analysis;
    Body *body = body_of(solver, guess.function);
    IrRefs sources = solver_sources(solver, guess.function, guess.ref);
    VEC_EACH (source, sources) {
        const IrNode *node = &body->f->nodes[*source];
        bool pushed = guess.reg == ARCH_NO_REGISTER;
        bool untouched = (node->op == IR_PARAM || node->op == IR_RESULT) &&
                         (pushed ? node->op == IR_PARAM || node->aux != analysis->results[0]
                                 : node->aux == guess.reg);
        if (!untouched && node->op != IR_PHI)
            solver_demand(solver, guess.function, *source, guess.size);
        if (!untouched || solver_is_leftover(solver, guess.function, node))
            continue;
        if (node->op == IR_PARAM) {
            demand_parameter(solver, guess.function, argument_index(solver->analysis, node->aux),
                             guess.size, true);
            continue;
        }
        const Site *site = site_of(body, &body->f->nodes[node->a]);
        unsigned index = result_index(analysis, node->aux);
        if (site->callee >= 0)
            solver_demand_result(solver, site->callee, index,
                                 MIN(guess.size, solver->facts[site->callee].yields[index]), true);
        else
            solver_demand(solver, guess.function, *source, guess.size);
    }
}

unsigned solver_demanded_size(const Body *body, IrRef ref, bool is_float) {
    uint64_t bits = body->demand.bits[ref];
    if (!bits || ir_size(body->f, ref) > 8)
        return bits ? ir_size(body->f, ref) : 0;
    return MAX(bits_size(bits), is_float ? 4 : 1);
}

void solver_propagate(Solver *solver) {
    const Analysis *analysis = solver->analysis;
    while (solver->queue.count || solver->guesses.count) {
        // What is certain goes first, as it is evidence for the guesses.
        if (!solver->queue.count) {
            follow_guess(solver, solver->guesses.at[--solver->guesses.count]);
            continue;
        }
        uint32_t function = solver->queue.at[--solver->queue.count];
        const Body *body = body_of(solver, function);
        solver->facts[function].queued = false;
        VEC_EACH (spill, body->spills)
            solver_demand(solver, function, spill->value, body->demand.bits[spill->load] ? 8 : 0);
        // A variadic function saves whole vector registers, whatever they hold.
        unsigned count =
            body->variadic && body->named_floats >= 0 && analysis->convention->passes_vectors
                ? solver_upper_argument(solver, body->named_floats)
                : analysis->argument_count;
        // Part of the register for a result's address is only the padding of some struct.
        for (unsigned i = 0; i < count; i++)
            if (analysis->arguments[i] != analysis->convention->result_address ||
                body->demand.bits[body->parameters[i]] == UINT64_MAX)
                demand_parameter(solver, function, i,
                                 solver_demanded_size(body, body->parameters[i],
                                                      i - solver->ints < solver->floats),
                                 false);
        VEC_EACH (site, body->sites)
            for (unsigned i = 0; site->callee >= 0 && i < analysis->result_count; i++)
                if (body->demand.bits[site->results[i]])
                    solver_demand_result(
                        solver, site->callee, i,
                        solver_demanded_size(body, site->results[i], i >= analysis->first_float),
                        false);
    }
}
