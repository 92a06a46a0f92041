// Solves every prototype at once: seeds the demand that needs.c spreads, and reads the prototypes
// off it. A register is a parameter if some bit of it is demanded, and a result if some caller
// demands it.
#include "program/known/body.h"
#include "program/solver.h"

// What a function with no visible caller is taken to get, when it takes its stack arguments'
// address.
enum { GUESSED_STACK_WORDS = 8, MOST_FORMAT_ARGUMENTS = 256 };

static Placer placer_for(const Solver *solver, Prototype *prototype) {
    return (Placer){solver->analysis->convention, &solver->analysis->arena, prototype, {0}, 0};
}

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
            facts->open |= !body_of(solver, *caller)->f;
    }
}

static bool extend_stack(Solver *solver, Body *body, uint32_t words) {
    bool grew = words > body->stack_sizes.count && !body->variadic;
    while (grew && body->stack_sizes.count < words)
        VEC_PUSH(&solver->analysis->arena, body->stack_sizes, body->f->pointer_size);
    return grew;
}

// A tail call hands on its own function's stack arguments.
static bool pass_on_stack(Solver *solver, Body *body, const Site *site) {
    uint32_t words = 0;
    if (site->callee >= 0) {
        const Body *callee = body_of(solver, site->callee);
        words = callee->stack_sizes.count;
        if (callee->stack_open && !body->stack_open)
            return body->stack_open = true;
    }
    VEC_EACH (location, site->prototype.parameters)
        if (location->reg == ARCH_NO_REGISTER)
            words = (location->offset + location->size + 7) / 8;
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
            if (!body->stack_open)
                continue;
            uint32_t words = facts->callers.count ? UINT32_MAX : GUESSED_STACK_WORDS;
            VEC_EACH (caller, facts->callers) {
                const Body *other = body_of(solver, caller->caller);
                const Site *site = &other->sites.at[caller->site];
                uint32_t given = site->is_tail ? other->stack_sizes.count : site->stored_words;
                words = given ? MIN(words, given) : words;
            }
            changed |= extend_stack(solver, body, words == UINT32_MAX ? 0 : words);
        }
    }
}

// The declared part of a call of a library function.
static void declare(const Solver *solver, Site *site) {
    const Type *type = site->library->type;
    Placer placer = placer_for(solver, &site->prototype);
    site->raw = type->target->kind != TYPE_VOID && !place_result(&placer, type->target);
    for (uint64_t i = 0; i < type->count; i++)
        site->raw |= !place_parameter(&placer, type->fields[i].type);
    site->prototype.named = site->prototype.parameters.count;
    site->prototype.variadic = type->is_variadic;
}

// Continues after the parameters that `prototype` has.
static Placer resume(const Solver *solver, Prototype *prototype) {
    Placer placer = placer_for(solver, prototype);
    VEC_EACH (location, prototype->parameters) {
        if (location->reg == ARCH_NO_REGISTER)
            placer.stack_bytes = (location->offset + location->size + 7) & ~7U;
        else if (location->is_float)
            placer.used.floats++;
        else
            placer.used.ints++;
    }
    return placer;
}

static IrRef argument_in(const Solver *solver, const Body *body, const Site *site, unsigned reg) {
    return ir_list(body->f, site->node)[argument_index(solver->analysis, reg)];
}

// The constant string that the value is, or is a translation of; or NULL.
static const char *text_of(const Solver *solver, const Body *body, IrRef ref) {
    const IrFunc *f = body->f;
    IrNode node = ir_node(f, ref);
    const Site *source = node.op == IR_RESULT ? site_of(body, &f->nodes[node.a]) : NULL;
    if (source && source->library && source->library->translates)
        return text_of(
            solver, body,
            argument_in(solver, body, source,
                        source->prototype.parameters.at[source->library->format_index].reg));
    return node.op == IR_ADDR ? image_string(f->image, node.imm) : NULL;
}

static bool add_formatted(const Solver *solver, const Body *body, Site *site) {
    const LibraryEntry *library = site->library;
    if (!library || library->format == FORMAT_NONE)
        return false;
    unsigned reg = site->prototype.parameters.at[library->format_index].reg;
    const char *format = reg == ARCH_NO_REGISTER
                             ? NULL
                             : text_of(solver, body, argument_in(solver, body, site, reg));
    const Type *types[MOST_FORMAT_ARGUMENTS];
    int count = format ? format_arguments(solver->analysis->program->types, library->format, format,
                                          types, MOST_FORMAT_ARGUMENTS)
                       : -1;
    Placer placer = resume(solver, &site->prototype);
    for (int i = 0; i < count; i++)
        place_parameter(&placer, types[i]);
    return count >= 0;
}

// Nothing says how wide a guessed argument is, but an instruction that wrote only part does.
static unsigned guessed_size(const IrFunc *f, IrRef value, bool is_float, bool variadic) {
    IrNode node = ir_node(f, value);
    bool narrow = (node.op == IR_INSERT && !node.aux) || node.op == IR_ZEXT ||
                  (node.op == IR_CONST && node.imm && !(node.imm >> 32));
    if (is_float)
        return !variadic && narrow ? 4 : 8;
    return 8;
}

// After a format, registers that were not set for this call are no arguments beyond what it takes.
static void trim_to_format(Solver *solver, uint32_t function, const Site *site, unsigned named,
                           Counts *counts) {
    const Body *body = body_of(solver, function);
    if (!named)
        return;
    unsigned most = named;
    IrRefs formats = solver_sources(solver, function, ir_list(body->f, site->node)[named - 1]);
    VEC_EACH (source, formats) {
        const char *format = text_of(solver, body, *source);
        if (!format && ir_op(body->f, *source) != IR_PHI)
            return;
        unsigned taken = named;
        for (const char *c = format; c && *c; c++)
            taken += *c == '%' || *c == '*';
        most = MAX(most, taken);
    }
    // With no conversions it may be no format at all.
    while (
        counts->ints > most &&
        !(site->usage.maybe_fresh & register_bit(solver->analysis->arguments[counts->ints - 1])) &&
        ir_op(body->f, ir_list(body->f, site->node)[counts->ints - 1]) != IR_CONST && most > named)
        counts->ints--;
}

// Adds the arguments that no declaration accounts for.
static void add_guessed(Solver *solver, uint32_t function, Site *site) {
    const IrFunc *f = body_of(solver, function)->f;
    Placer placer = resume(solver, &site->prototype);
    Counts counts = solver_guess_arguments(solver, function, site, placer.used);
    IrRef count = ir_list(f, site->node)[solver->analysis->argument_count];
    count = ir_op(f, count) == IR_INSERT && !f->nodes[count].aux ? f->nodes[count].b : count;
    bool counted = ir_op(f, count) == IR_CONST && f->nodes[count].imm <= solver->floats &&
                   site->usage.fresh & register_bit(solver->analysis->convention->float_count);
    // The stack protector clears the same register.
    if (counted &&
        (f->nodes[count].imm || site->prototype.variadic || !body_of(solver, function)->canary))
        counts.floats = f->nodes[count].imm;
    if (site->prototype.variadic)
        trim_to_format(solver, function, site, placer.used.ints, &counts);
    else
        site->prototype.variadic = counted && counts.floats;
    while (placer.used.ints < counts.ints)
        place_register(&placer, false, 8);
    while (placer.used.floats < counts.floats) {
        IrRef value = ir_list(f, site->node)[solver->ints + placer.used.floats];
        place_register(&placer, true, guessed_size(f, value, true, site->prototype.variadic));
    }
    // Named words that the callee ignores may not have been stored.
    uint32_t named = placer.stack_bytes / 8, end = named;
    bool full = placer.used.ints == solver->ints || placer.used.floats == solver->floats;
    while (named && full && end < 64 && site->stored_mask >> end & 1)
        end++;
    uint32_t words = MAX(end, site->passed_words) - named;
    if (words > 1 || full)
        place_stack(&placer, NULL, words);
}

static void demand_arguments(Solver *solver, uint32_t function, const Site *site) {
    const IrFunc *f = body_of(solver, function)->f;
    for (uint32_t i = 0; i < site->prototype.parameters.count; i++) {
        Location location = site->prototype.parameters.at[i];
        if (location.reg == ARCH_NO_REGISTER || location.unused)
            continue;
        IrRef value = ir_list(f, site->node)[argument_index(solver->analysis, location.reg)];
        if (location.type || i < site->prototype.named)
            solver_demand(solver, function, value, location.size);
        else
            solver_demand_guess(solver, function, value, location.reg, location.size);
    }
}

// A variadic function has all of the registers before those that it saves. Until its prototype
// is known, its calls get these stand-ins for the named parameters.
static void add_named(const Solver *solver, const Body *callee, Site *site) {
    Placer placer = placer_for(solver, &site->prototype);
    while (placer.used.ints < callee->named_ints)
        place_register(&placer, false, 0);
    while (placer.used.floats < callee->named_floats)
        place_register(&placer, true, 0);
    place_stack(&placer, callee->stack_sizes.at, callee->stack_sizes.count);
    site->prototype.named = site->prototype.parameters.count;
    site->prototype.packed = 0;
    site->prototype.variadic = true;
}

static void seed_calls(Solver *solver, uint32_t function) {
    Body *body = body_of(solver, function);
    const IrFunc *f = body->f;
    bool passes_stack = false;
    VEC_EACH (site, body->sites) {
        if (!site->node || !site->is_call)
            continue;
        const Body *callee = site->callee >= 0 ? body_of(solver, site->callee) : NULL;
        if (callee && callee->variadic)
            add_named(solver, callee, site);
        bool fixed = (callee || site->library) && !site->prototype.variadic;
        if (!fixed && !add_formatted(solver, body, site))
            add_guessed(solver, function, site);
        demand_arguments(solver, function, site);
        passes_stack |=
            resume(solver, &site->prototype).stack_bytes || (callee && callee->stack_sizes.count);
    }
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_STORE && node->aux == STORE_OPTIONAL &&
            (passes_stack || ir_op(f, node->b) != IR_PARAM))
            solver_demand_guess(solver, function, node->b, ARCH_NO_REGISTER, f->pointer_size);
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

static void add_results(const Solver *solver, Prototype *prototype, const uint8_t *sizes) {
    Analysis *analysis = solver->analysis;
    bool in_long_double = sizes[4] || sizes[5];
    for (unsigned i = in_long_double ? 4 : 0; i < analysis->result_count; i++) {
        unsigned size = i % 2 == 0 && sizes[i + 1] ? MAX(sizes[i], i < 4 ? 8 : 10) : sizes[i];
        if (!size || prototype->results.count == 2 || (i == 1 && sizes[2]))
            continue;
        // Each member of a struct must start its own word to get its own register.
        if (prototype->results.count && !in_long_double)
            prototype->results.at[0].size = 8;
        Location location = {.reg = analysis->results[i], .size = size, .is_float = i >= 2};
        VEC_PUSH(&analysis->arena, prototype->results, location);
    }
}

static unsigned count_used(const uint8_t *sizes, unsigned count) {
    while (count && !sizes[count - 1])
        count--;
    return count;
}

static unsigned count_set(const uint8_t *sizes) {
    unsigned count = 0;
    for (unsigned i = 0; i < MOST_RESULT_REGISTERS; i++)
        count += sizes[i] != 0;
    return count;
}

static void make_prototype(const Solver *solver, uint32_t function) {
    Body *body = body_of(solver, function);
    Facts *facts = &solver->facts[function];
    const uint8_t *sizes = facts->parameters;
    Placer placer = placer_for(solver, &body->prototype);
    Counts counts = {count_used(sizes, solver->ints),
                     count_used(sizes + solver->ints, solver->floats)};
    if (body->variadic) {
        counts.ints = body->named_ints >= 0 ? body->named_ints : counts.ints;
        counts.floats = body->named_floats >= 0 ? body->named_floats : counts.floats;
        counts.ints += !counts.ints && !counts.floats && !body->stack_sizes.count;
    }
    if (solver->analysis->program->functions.at[function].is_main) {
        counts = (Counts){counts.ints ? CLAMP(counts.ints, 2, 3) : 0, 0};
        static const uint8_t main_sizes[] = {4, 8, 8};
        for (unsigned i = 0; i < counts.ints; i++)
            place_register(&placer, false, main_sizes[i]);
        body->stack_sizes.count = 0;
        memcpy(facts->results, (uint8_t[MOST_RESULT_REGISTERS]){4}, sizeof facts->results);
    }
    // Unoptimised code stores its arguments in the order of the source.
    while (placer.used.ints < counts.ints || placer.used.floats < counts.floats) {
        unsigned next_int = placer.used.ints, next_float = solver->ints + placer.used.floats;
        bool is_float = placer.used.ints == counts.ints ||
                        (placer.used.floats < counts.floats && body->spilled_at[next_float] &&
                         body->spilled_at[next_float] < body->spilled_at[next_int]);
        unsigned size = sizes[is_float ? next_float : next_int];
        // A compiler may count on callers to extend a narrow argument, and unseen ones need not.
        place_register(&placer, is_float, size && facts->open ? MAX(size, 4) : size);
    }
    place_stack(&placer, body->stack_sizes.at, body->stack_sizes.count);
    body->prototype.named = body->prototype.parameters.count;
    body->prototype.variadic = body->variadic;
    // C returns at most two registers, and what is used comes before what is guessed.
    uint8_t *results = facts->results;
    for (unsigned i = MOST_RESULT_REGISTERS, count = count_set(results); i-- > 0 && count > 2;) {
        count -= results[i] && !facts->used_results[i];
        results[i] = facts->used_results[i] ? results[i] : 0;
    }
    add_results(solver, &body->prototype, results);
}

// A call of a variadic function: its named parameters, and then whatever else was found.
static Prototype with_extras(const Solver *solver, const Prototype *callee,
                             const Prototype *guess) {
    Prototype joined = *callee;
    joined.parameters.capacity = joined.parameters.count;
    joined.packed = guess->packed;
    Placer named = resume(solver, &joined);
    for (uint32_t i = guess->named; i < guess->parameters.count; i++) {
        Location location = guess->parameters.at[i];
        if (location.reg == ARCH_NO_REGISTER ||
            argument_index(solver->analysis, location.reg) >=
                (location.is_float ? solver->ints + named.used.floats : named.used.ints))
            VEC_PUSH(named.arena, joined.parameters, location);
    }
    return joined;
}

static void finish_sites(const Solver *solver, Body *body) {
    VEC_EACH (site, body->sites) {
        if (!site->node || !site->is_call || site->library)
            continue;
        if (site->callee >= 0) {
            const Prototype *callee = &body_of(solver, site->callee)->prototype;
            site->prototype =
                callee->variadic ? with_extras(solver, callee, &site->prototype) : *callee;
            continue;
        }
        uint8_t sizes[MOST_RESULT_REGISTERS] = {0};
        for (unsigned i = 0; i < solver->analysis->result_count; i++)
            sizes[i] = solver_demanded_size(body, site->results[i], i >= 2);
        add_results(solver, &site->prototype, sizes);
    }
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
                declare(solver, site);
    }
    solve_stack(solver);
    solver_find_yields(solver);
    known_replace_guesses(solver);
    VEC_EACH (function, lifted) {
        solver_enqueue(solver, *function);
        seed_calls(solver, *function);
        seed_results(solver, *function, true);
    }
    solver_propagate(solver);
    VEC_EACH (function, lifted)
        seed_results(solver, *function, false);
    solver_propagate(solver);
    known_check_prototypes(solver);
    VEC_EACH (function, lifted)
        make_prototype(solver, *function);
    known_apply_prototypes(solver);
    VEC_EACH (function, lifted)
        finish_sites(solver, body_of(solver, *function));
    arena_free(&scratch);
}
