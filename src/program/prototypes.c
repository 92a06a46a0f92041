// Solves every prototype at once: seeds the demand that needs.c spreads, and reads the prototypes
// off it. A register is a parameter if some bit of it is demanded, and a result if some caller
// demands it.
#include "program/known/body.h"
#include "program/solver.h"
#include "program/structs.h"

// What a function with no visible caller is taken to get, when it takes its stack arguments'
// address or hands them on.
enum { GUESSED_STACK_WORDS = 8 };

static void link_callers(Solver *solver) {
    const Program *program = solver->analysis->program;
    VEC_EACH (function, solver->analysis->order) {
        Body *body = body_of(solver, *function);
        for (uint32_t i = 0; body->f && i < body->sites.count; i++) {
            Site *site = &body->sites.at[i];
            if (site->callee >= 0 && !body_of(solver, site->callee)->f)
                site->callee = -1;
            if (site->callee >= 0)
                VEC_PUSH(solver->scratch, solver->facts[site->callee].callers,
                         (Caller){*function, i});
        }
    }
    VEC_EACH (function, solver->analysis->order) {
        const Function *code = &program->functions.at[*function];
        Facts *facts = &solver->facts[*function];
        facts->open = code->exported || code->address_taken || !facts->callers.count;
        VEC_EACH (caller, code->callers)
            facts->open |= !body_of(solver, *caller)->f && !program->functions.at[*caller].helper;
    }
}

static bool extend_stack(Solver *solver, Body *body, uint32_t words) {
    bool grew = words > body->stack_sizes.count && !body->variadic;
    while (grew && body->stack_sizes.count < words)
        VEC_PUSH(&solver->analysis->arena, body->stack_sizes, body->f->pointer_size);
    return grew;
}

// The least that any call passes on the stack.
static uint32_t words_given(const Solver *solver, const Facts *facts) {
    uint32_t words = facts->callers.count ? UINT32_MAX : 0;
    VEC_EACH (caller, facts->callers) {
        const Body *other = body_of(solver, caller->caller);
        const Site *site = &other->sites.at[caller->site];
        words = MIN(words, site->is_tail ? other->stack_sizes.count : site->passed_words);
    }
    return words;
}

// A tail call hands on its own function's stack arguments.
static bool pass_on_stack(Solver *solver, Body *body, const Site *site) {
    uint32_t words = 0;
    // Words that are given and not read can only be for a callee that does not show what it takes.
    if (!solver->analysis->convention->registers_optional &&
        (site->callee >= 0 ? body_of(solver, site->callee)->variadic
                           : !site->library || site->prototype.variadic)) {
        words = words_given(solver, &solver->facts[body - solver->analysis->bodies]);
        body->hands_on_stack |= words > body->stack_sizes.count;
    }
    if (site->callee >= 0) {
        const Body *callee = body_of(solver, site->callee);
        words = MAX(words, callee->stack_sizes.count);
        if (callee->stack_open && !body->stack_open)
            return body->stack_open = true;
    }
    // Where all arguments are on the stack, an unknown callee may get as many as the function does.
    if (site->callee < 0 && !site->library && solver->analysis->convention->registers_optional &&
        !body->stack_open && !site->pops)
        return body->stack_open = true;
    VEC_EACH (location, site->prototype.parameters)
        if (location->reg == ARCH_NO_REGISTER)
            words =
                MAX(words, words_for(location->offset + location->size, solver->analysis->word));
    return extend_stack(solver, body, words);
}

static void solve_stack(Solver *solver) {
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (function, solver->analysis->order) {
            Body *body = body_of(solver, *function);
            const Facts *facts = &solver->facts[*function];
            if (!body->f)
                continue;
            VEC_EACH (site, body->sites)
                if (site->node && site->is_tail)
                    changed |= pass_on_stack(solver, body, site);
            const Function *code = &solver->analysis->program->functions.at[*function];
            changed |= extend_stack(solver, body, code->pops / solver->analysis->word);
            if (!body->stack_open || code->pops > solver->analysis->word)
                continue;
            uint32_t words = facts->callers.count ? UINT32_MAX : GUESSED_STACK_WORDS, passed = 0;
            VEC_EACH (caller, facts->callers) {
                const Body *other = body_of(solver, caller->caller);
                const Site *site = &other->sites.at[caller->site];
                uint32_t given = site->is_tail ? other->stack_sizes.count : site->stored_words;
                words = given ? MIN(words, given) : words;
                // It may be variadic in a way that shows no list, as it can't under System V.
                if (!site->is_tail && solver->analysis->convention->structs != STRUCTS_BY_WORD)
                    passed = MAX(passed, site->passed_words);
            }
            changed |= extend_stack(solver, body, MAX(words == UINT32_MAX ? 0 : words, passed));
        }
    }
}

// Results that no visible caller needs are kept for the others, or if plainly meant.
static void seed_results(Solver *solver, uint32_t function, bool open) {
    const Function *code = &solver->analysis->program->functions.at[function];
    Facts *facts = &solver->facts[function];
    static const uint8_t none[MOST_RESULT_REGISTERS];
    if (code->is_main)
        solver_demand_result(solver, function, 0, 4, false);
    else if (open ? facts->open && !code->is_constructor && !code->is_destructor
                  : facts->yields_fresh && !memcmp(facts->results, none, sizeof none))
        for (unsigned i = 0; i < solver->analysis->result_count; i++)
            solver_demand_result(solver, function, i, facts->yields[i], true);
}

void solver_choose_call(const Solver *solver, Prototype *prototype, unsigned pops, uint32_t words) {
    Locations *parameters = &prototype->parameters;
    const Convention *convention = solver->analysis->convention;
    prototype->call = (TypeCall){.registers = parameters->count,
                                 .pops = pops && !(convention->pops_result_address && pops == 4)};
    // fastcall and thiscall take the last two of the three registers, from the end.
    bool has_last = parameters->count == convention->int_arguments.count;
    if (!has_last || !parameters->at[0].unused || (words && !prototype->call.pops))
        return;
    parameters->at[0] = parameters->at[2];
    parameters->count = parameters->at[1].unused ? 1 : 2;
    prototype->call = (TypeCall){parameters->count, true, true};
}

// Where the attributes would need unused parameters, or can't say it at all, a function that only
// this file calls gets plain parameters.
static void choose_call(const Solver *solver, uint32_t function) {
    Analysis *analysis = solver->analysis;
    const Function *code = &analysis->program->functions.at[function];
    Body *body = body_of(solver, function);
    Prototype *prototype = &body->prototype;
    Locations *parameters = &prototype->parameters, used = {0};
    solver_choose_call(solver, prototype, code->pops, body->stack_sizes.count);
    VEC_EACH (location, *parameters)
        if (!location->unused)
            VEC_PUSH(&analysis->arena, used, *location);
    bool is_private = used.count < parameters->count || (used.count && body->variadic);
    for (unsigned i = solver->ints; i < analysis->argument_count; i++) {
        unsigned size = solver->facts[function].parameters[i];
        bool is_float = i >= solver->ints + analysis->convention->private_arguments.count;
        if (size)
            VEC_PUSH(&analysis->arena, used,
                     (Location){.reg = analysis->arguments[i],
                                .size = is_float ? MAX(size, 4) : size,
                                .is_float = is_float});
        is_private |= size;
    }
    if (!is_private || code->exported || code->address_taken)
        return;
    *prototype = (Prototype){.parameters = used, .variadic = body->variadic, .is_private = true};
}

static void place_main(const Solver *solver, uint32_t function, Placer *placer) {
    Body *body = body_of(solver, function);
    Facts *facts = &solver->facts[function];
    uint8_t word = solver->analysis->word, sizes[] = {4, word, word};
    bool stacked = solver->analysis->convention->registers_optional;
    unsigned count =
        stacked ? body->stack_sizes.count : count_used(facts->parameters, 0, solver->ints);
    count = count ? CLAMP(count, 2, 3) : 0;
    for (unsigned i = 0; !stacked && i < count; i++)
        place_register(placer, false, sizes[i]);
    place_stack(placer, sizes, stacked ? count : 0, false);
    memcpy(facts->results, (uint8_t[MOST_RESULT_REGISTERS]){4}, sizeof facts->results);
}

// Whether the next parameter is a float, when both kinds may be left.
static bool float_is_next(const Solver *solver, uint32_t function, Counts used, Counts counts) {
    const Body *body = body_of(solver, function);
    const Facts *facts = &solver->facts[function];
    unsigned next_int = used.ints, next_float = solver->ints + used.floats;
    if (solver->analysis->convention->shares_positions)
        return facts->parameters[next_float] && !facts->used_parameters[next_int];
    // Unoptimised code stores its arguments in the order of the source.
    return used.ints == counts.ints ||
           (used.floats < counts.floats && body->spilled_at[next_float] &&
            body->spilled_at[next_float] < body->spilled_at[next_int]);
}

static bool is_quad(const Solver *solver, const Facts *facts, unsigned position) {
    return solver->analysis->convention->passes_vectors &&
           facts->used_parameters[solver_upper_argument(solver, position)];
}

static void place_registers(const Solver *solver, uint32_t function, Placer *placer) {
    const Body *body = body_of(solver, function);
    const Facts *facts = &solver->facts[function];
    const uint8_t *sizes = facts->parameters;
    Counts counts = {count_used(sizes, 0, solver->ints),
                     count_used(sizes + solver->ints, 0, solver->floats)};
    for (unsigned i = counts.floats; i < solver->floats; i++)
        counts.floats = is_quad(solver, facts, i) ? i + 1 : counts.floats;
    if (body->variadic) {
        counts.ints = body->named_ints >= 0 ? body->named_ints : counts.ints;
        counts.floats = body->named_floats >= 0 ? body->named_floats : counts.floats;
        counts.ints += !counts.ints && !counts.floats && !body->stack_sizes.count;
    }
    for (Counts used = {0}; used.ints < counts.ints || used.floats < counts.floats;
         used = placer_used(placer)) {
        bool is_float = float_is_next(solver, function, used, counts);
        unsigned size = sizes[is_float ? solver->ints + used.floats : used.ints];
        // A compiler may count on callers to extend a narrow argument, and unseen ones need not.
        place_register(placer, is_float, size && facts->open ? MAX(size, 4) : size);
        if (is_float && is_quad(solver, facts, used.floats))
            place_upper_half(placer);
    }
}

static bool pops_hidden(const Analysis *analysis, const Function *code) {
    return analysis->convention->pops_result_address && code->pops == analysis->word &&
           code->exported;
}

// The address of room for the result goes last, so that the other parameters keep their places.
static void place_hidden(const Solver *solver, uint32_t function, uint32_t first_stacked) {
    const Analysis *analysis = solver->analysis;
    const Function *code = &analysis->program->functions.at[function];
    Prototype *prototype = &body_of(solver, function)->prototype;
    Locations *parameters = &prototype->parameters;
    Location location = {.reg = analysis->convention->result_address, .size = analysis->word};
    if (pops_hidden(analysis, code)) {
        location = parameters->at[first_stacked];
        memmove(parameters->at + first_stacked, parameters->at + first_stacked + 1,
                (--parameters->count - first_stacked) * sizeof location);
    } else if (location.reg == ARCH_NO_REGISTER ||
               !solver->facts[function].used_parameters[argument_index(analysis, location.reg)]) {
        return;
    }
    VEC_PUSH(&solver->analysis->arena, *parameters, location);
    prototype->hidden = parameters->count;
}

static void make_prototype(const Solver *solver, uint32_t function) {
    Analysis *analysis = solver->analysis;
    Body *body = body_of(solver, function);
    const Function *code = &analysis->program->functions.at[function];
    Prototype *prototype = &body->prototype;
    prototype->variadic = body->variadic;
    Placer placer = placer_new(analysis, &analysis->arena, prototype);
    if (code->is_main) {
        place_main(solver, function, &placer);
    } else {
        // With any parameter in a register, that address would be in one too.
        if (pops_hidden(analysis, code))
            memset(solver->facts[function].parameters, 0, MOST_ARGUMENT_REGISTERS);
        place_registers(solver, function, &placer);
        if (analysis->convention->registers_optional)
            choose_call(solver, function);
        uint32_t first_stacked = prototype->parameters.count;
        place_stack(&placer, body->stack_sizes.at, body->stack_sizes.count, false);
        place_hidden(solver, function, first_stacked);
    }
    prototype->named = prototype->parameters.count;
    if (!prototype->hidden)
        solver_make_results(solver, function);
}

void analysis_prototypes(Analysis *analysis) {
    Arena scratch = {0};
    Solver *solver = &(Solver){
        .analysis = analysis,
        .facts = ARENA_NEW(&scratch, Facts, analysis->program->functions.count),
        .ints = analysis->convention->int_arguments.count,
        .floats = analysis->convention->float_arguments.count,
        .scratch = &scratch,
    };
    Indices lifted = {0};
    VEC_EACH (function, analysis->order)
        if (body_of(solver, *function)->f)
            VEC_PUSH(&scratch, lifted, *function);
    link_callers(solver);
    VEC_EACH (function, lifted) {
        body_of(solver, *function)->demand.arena = &scratch;
        VEC_EACH (site, body_of(solver, *function)->sites)
            if (site->library)
                solver_declare(solver, site);
    }
    solve_stack(solver);
    solver_survey_unseen(solver, &lifted);
    solver_find_yields(solver);
    known_replace_guesses(solver);
    VEC_EACH (function, lifted) {
        solver_enqueue(solver, *function);
        solver_seed_calls(solver, *function);
        seed_results(solver, *function, true);
    }
    solver_propagate(solver);
    VEC_EACH (function, lifted)
        seed_results(solver, *function, false);
    solver_demand_taken_vectors(solver);
    solver_propagate(solver);
    known_check_prototypes(solver);
    VEC_EACH (function, lifted)
        make_prototype(solver, *function);
    known_apply_prototypes(solver);
    VEC_EACH (function, lifted) {
        structs_make_words(analysis, &body_of(solver, *function)->prototype);
        solver_find_forwarding(solver, *function);
    }
    VEC_EACH (function, lifted) {
        solver_finish_sites(solver, body_of(solver, *function));
        VEC_EACH (site, body_of(solver, *function)->sites)
            structs_make_words(analysis, &site->prototype);
    }
    arena_free(&scratch);
}
