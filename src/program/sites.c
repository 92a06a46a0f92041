// Gives each call its arguments: from a declaration, from a format, or else by a guess.
#include "program/solver.h"

enum { MOST_FORMAT_ARGUMENTS = 256 };

static Placer resume(const Solver *solver, Prototype *prototype) {
    return placer_new(solver->analysis, &solver->analysis->arena, prototype);
}

void solver_declare(const Solver *solver, Site *site) {
    const Type *type = site->library->type;
    site->prototype.variadic = type->is_variadic;
    site->prototype.call = type->call;
    Placer placer = resume(solver, &site->prototype);
    site->raw = !place_result(&placer, type->target);
    for (uint64_t i = 0; i < type->count; i++)
        site->raw |= !place_parameter(&placer, type->fields[i].type, false);
    site->prototype.named = site->prototype.parameters.count;
}

static IrRef argument_at(const Solver *solver, const Body *body, const Site *site, uint32_t index) {
    return site_argument(solver->analysis, body->f, site, &site->prototype.parameters.at[index]);
}

// Compilers keep even a constant in the frame, to use it again. This gives what a load finds in a
// slot that is stored once, or else `ref`. To be sure, it must lie below all that pointers reach.
static IrRef reloaded(const IrFunc *f, IrRef ref, bool must_be_sure) {
    const IrNode *load = &f->nodes[ref];
    if (load->op != IR_LOAD || ir_op(f, load->a) != IR_FRAME)
        return ref;
    int64_t start = (int64_t)f->nodes[load->a].imm;
    IrRef found = 0;
    for (const IrNode *node = f->nodes + 1; node < f->nodes + f->count; node++) {
        // A call's list ends with the float count and the stack pointer.
        uint32_t count =
            node->op == IR_RETURN ? 0 : ir_operand_count(node) - 2 * (node->op == IR_CALL);
        for (uint32_t i = 0; i < count; i++) {
            const IrNode *place = &f->nodes[ir_operand(f, node, i)];
            if (place->op != IR_FRAME || (int64_t)place->imm >= start + load->size ||
                node->op == IR_LOAD || node->op == IR_INSERT)
                continue;
            bool is_pointer = node->op != IR_STORE || i;
            if (is_pointer && must_be_sure)
                return ref;
            if (is_pointer || (int64_t)place->imm + ir_size(f, node->b) <= start)
                continue;
            if (found || node->a != load->a || ir_size(f, node->b) != load->size)
                return ref;
            found = node->b;
        }
    }
    return found ? found : ref;
}

// The constant string that the value is, or is a translation of; or NULL.
static const char *text_of(const Solver *solver, const Body *body, IrRef ref) {
    const IrFunc *f = body->f;
    IrNode node = ir_node(f, reloaded(f, ref, true));
    const Site *source = node.op == IR_RESULT ? site_of(body, &f->nodes[node.a]) : NULL;
    if (source && source->library && source->library->translates)
        return text_of(solver, body,
                       argument_at(solver, body, source, source->library->format_index));
    return node.op == IR_ADDR ? image_string(f->image, node.imm) : NULL;
}

static bool add_formatted(const Solver *solver, const Body *body, Site *site) {
    const LibraryEntry *library = site->library;
    if (!library || library->format == FORMAT_NONE)
        return false;
    const char *format =
        text_of(solver, body, argument_at(solver, body, site, library->format_index));
    const Type *types[MOST_FORMAT_ARGUMENTS];
    int count = format ? format_arguments(solver->analysis->program->types, library->format, format,
                                          types, MOST_FORMAT_ARGUMENTS)
                       : -1;
    Placer placer = resume(solver, &site->prototype);
    for (int i = 0; i < count; i++)
        place_parameter(&placer, types[i], true);
    return count >= 0;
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
        // On a 32-bit processor a value may take two registers, and pass over a third.
        for (const char *c = format; c && *c; c++)
            taken += *c == '*' || *c == '%' ? solver->analysis->word == 4 ? 3 : 1 : 0;
        most = MAX(most, taken);
    }
    // With no conversions it may be no format at all.
    while (
        counts->ints > most &&
        !(site->usage.maybe_fresh & register_bit(solver->analysis->arguments[counts->ints - 1])) &&
        ir_op(body->f, ir_list(body->f, site->node)[counts->ints - 1]) != IR_CONST && most > named)
        counts->ints--;
}

// Takes the number of float registers from the one that tells it to a variadic callee.
static void read_float_count(Solver *solver, uint32_t function, Site *site, Counts *counts) {
    const Body *body = body_of(solver, function);
    const IrFunc *f = body->f;
    IrRef count = ir_list(f, site->node)[solver->analysis->argument_count];
    count = ir_op(f, count) == IR_INSERT && !f->nodes[count].aux ? f->nodes[count].b : count;
    count = site->prototype.variadic ? reloaded(f, count, false) : count;
    bool counted = ir_op(f, count) == IR_CONST && f->nodes[count].imm <= solver->floats &&
                   site->usage.fresh & register_bit(solver->analysis->convention->float_count);
    // The stack protector clears the same register.
    if (counted && (f->nodes[count].imm || site->prototype.variadic || !body->canary))
        counts->floats = f->nodes[count].imm;
    // A result that was made ready before a branch looks like a count too, but has no format by it.
    bool is_sure = counted && site->prototype.variadic;
    for (unsigned i = 0; counted && i < counts->ints; i++) {
        const char *text = text_of(solver, body, ir_list(f, site->node)[i]);
        is_sure |= text && strchr(text, '%');
    }
    for (unsigned i = 0; is_sure && i < MIN(f->nodes[count].imm, counts->floats); i++)
        solver_demand(solver, function, ir_list(f, site->node)[solver->ints + i], sizeof(double));
    site->prototype.variadic |= counted && counts->floats;
}

// Nothing says how wide a guessed float is, but an instruction that wrote only part does.
static void add_float(const Solver *solver, const IrFunc *f, const Site *site, Placer *placer) {
    IrNode node = ir_node(f, ir_list(f, site->node)[solver->ints + placer_used(placer).floats]);
    bool is_twice =
        placer->passer.convention->shares_positions &&
        site->usage.fresh & register_bit(solver->analysis->arguments[placer_used(placer).ints]);
    // The other half may be a second float of a struct.
    IrNode rest = ir_node(f, node.a);
    bool has_second = rest.op == IR_CONST ? rest.imm >> 32 : rest.op == IR_INSERT && rest.aux;
    bool narrow = (node.op == IR_INSERT && !node.aux && !has_second) || node.op == IR_ZEXT ||
                  (node.op == IR_CONST && node.imm && !(node.imm >> 32));
    place_register(placer, true,
                   narrow && !site->prototype.variadic && !is_twice
                       ? 4
                       : placer->passer.convention->float_size);
}

// Where registers are optional, those before the last need not be arguments.
static bool is_passed_over(const Solver *solver, const Site *site, unsigned index, unsigned count) {
    return solver->analysis->convention->registers_optional && index + 1 < count &&
           !(site->usage.fresh & register_bit(solver->analysis->arguments[index]));
}

static void add_registers(Solver *solver, uint32_t function, Site *site, Placer *placer) {
    const Body *body = body_of(solver, function);
    const Convention *convention = solver->analysis->convention;
    Counts named = placer_used(placer);
    Counts counts = solver_guess_arguments(solver, function, site, named);
    bool variadic = site->prototype.variadic;
    if (variadic && (convention->registers_optional || convention->unnamed == UNNAMED_ON_STACK))
        return;
    if (variadic)
        trim_to_format(solver, function, site, named.ints, &counts);
    read_float_count(solver, function, site, &counts);
    for (; counts.ints < solver->ints && solver_hands_on(solver, function, site, counts.ints);
         counts.ints++)
        solver_demand(solver, function, ir_list(body->f, site->node)[counts.ints],
                      solver->analysis->word);
    // These are sure, even if they are only what an unknown callee has left.
    for (unsigned i = solver_sure_floats(solver, body, site); i; i--) {
        counts.floats = MAX(counts.floats, i);
        solver_demand(solver, function, ir_list(body->f, site->node)[solver->ints + i - 1], 8);
    }
    if (variadic && convention->unnamed != UNNAMED_AS_NAMED)
        counts.floats = named.floats;
    while (placer_used(placer).ints < counts.ints) {
        if (convention->shares_positions && !variadic &&
            solver_guess_float(solver, function, site, placer_used(placer).ints))
            add_float(solver, body->f, site, placer);
        else
            place_register(placer, false,
                           is_passed_over(solver, site, placer_used(placer).ints, counts.ints)
                               ? 0
                               : solver->analysis->word);
    }
    for (unsigned i = placer_used(placer).floats; i < counts.floats;
         i = placer_used(placer).floats) {
        add_float(solver, body->f, site, placer);
        if ((!site->prototype.variadic || solver->analysis->program->arch->model.has_quad) &&
            solver_passes_upper(solver, function, site, i))
            place_upper_half(placer);
    }
}

// How many words of the stack the call passes in all.
static uint32_t guess_words(const Solver *solver, const Body *body, const Site *site,
                            const Placer *placer) {
    const Convention *convention = solver->analysis->convention;
    Counts used = placer_used(placer);
    uint32_t named = placer->passer.stack_bytes / solver->analysis->word, end = named;
    if (site->pops && !convention->pops_result_address)
        return site->pops / solver->analysis->word;
    if (site->is_tail && convention->registers_optional)
        return MAX(named, body->stack_sizes.count);
    // A pair may have passed over the last register, and a struct of floats over the last few.
    unsigned spare = convention->closes_registers;
    bool full = used.ints + spare >= solver->ints ||
                (used.floats + 3 * spare >= solver->floats && used.floats) ||
                convention->registers_optional;
    if (site->is_tail && (full || body->hands_on_stack) && !body->variadic)
        return MAX(MAX(named, site->passed_words), body->stack_sizes.count);
    // Named words that the callee ignores may not have been stored.
    while (named && full && end < 64 && site->stored_mask >> end & 1)
        end++;
    end = MAX(end, site->passed_words);
    bool in_struct = convention->structs == STRUCTS_BY_WORD && end > named + 1;
    return full || in_struct || convention->unnamed == UNNAMED_ON_STACK ? end : named;
}

// Adds the arguments that no declaration accounts for.
static void add_guessed(Solver *solver, uint32_t function, Site *site) {
    const Analysis *analysis = solver->analysis;
    const Body *body = body_of(solver, function);
    Prototype *prototype = &site->prototype;
    Placer placer = resume(solver, prototype);
    add_registers(solver, function, site, &placer);
    uint32_t first = placer.passer.stack_bytes / analysis->word;
    uint32_t words = guess_words(solver, body, site, &placer);
    if (analysis->convention->unnamed == UNNAMED_ON_STACK && !prototype->variadic && words &&
        placer_used(&placer).ints && placer_used(&placer).ints < solver->ints) {
        prototype->variadic = true;
        prototype->named = prototype->parameters.count;
    }
    if (!prototype->variadic && analysis->convention->registers_optional)
        solver_choose_call(solver, prototype, site->pops, words);
    uint32_t before = prototype->parameters.count;
    place_stack(&placer, NULL, MAX(words, first) - first, prototype->variadic);
    // Where unnamed floats go as integers do, the value tells which it is.
    for (uint32_t i = prototype->named;
         prototype->variadic && analysis->convention->unnamed != UNNAMED_AS_NAMED &&
         i < prototype->parameters.count;
         i++) {
        Location *location = &prototype->parameters.at[i];
        IrNode value = ir_node(body->f, site_argument(analysis, body->f, site, location));
        location->is_float |=
            ir_ops[value.op].properties & IR_FLOAT_OUT && value.size == 8 && location->size == 8;
    }
    // A float that is stored whole is one argument.
    for (uint32_t i = before;
         analysis->convention->registers_optional && i < prototype->parameters.count; i++) {
        Location *location = &prototype->parameters.at[i];
        IrNode value = ir_node(body->f, site_argument(analysis, body->f, site, location));
        if (!(ir_ops[value.op].properties & IR_FLOAT_OUT) || value.size != 8 ||
            i + 1 == prototype->parameters.count)
            continue;
        location->size = 8;
        location->is_float = true;
        memmove(location + 1, location + 2,
                (--prototype->parameters.count - i - 1) * sizeof *location);
    }
}

// Whether the call is given a place in the frame as room for a result. Unoptimised clang may store
// its address first, to use it again; but it would load a callee's address over any other.
static bool is_given_room(const Solver *solver, const Body *body, const Site *site,
                          bool may_store) {
    const IrFunc *f = body->f;
    Location location = {.reg = solver->analysis->convention->result_address};
    IrRef address = site_argument(solver->analysis, f, site, &location);
    if (site->usage.fresh & register_bit(location.reg))
        return ir_op(f, reloaded(f, address, !f->keeps_blocks)) == IR_FRAME;
    may_store &= body->frame.unoptimised && ir_op(f, address) == IR_FRAME;
    for (IrRef ref = site->node; may_store && --ref && ir_op(f, ref) != IR_CALL;)
        if (ir_op(f, ref) == IR_STORE && f->nodes[ref].b == address)
            return true;
    return false;
}

// Whether every caller gives the function room for a result, which it has no use for itself.
static bool hands_on_room(const Solver *solver, const Body *body, IrRef address) {
    const Analysis *analysis = solver->analysis;
    const Facts *facts = &solver->facts[body - analysis->bodies];
    if (address !=
            body->parameters[argument_index(analysis, analysis->convention->result_address)] ||
        (body->demand.bits[address] && !body->hands_on_room))
        return false;
    VEC_EACH (caller, facts->callers) {
        const Body *other = body_of(solver, caller->caller);
        if (!is_given_room(solver, other, &other->sites.at[caller->site], true))
            return false;
    }
    return facts->callers.count;
}

// A register that only holds the address of room for a result is seldom left with one by chance.
static void guess_hidden_result(Solver *solver, uint32_t function, Site *site) {
    const Analysis *analysis = solver->analysis;
    Body *body = body_of(solver, function);
    Location location = {.reg = analysis->convention->result_address, .size = analysis->word};
    if (location.reg == ARCH_NO_REGISTER || site->callee >= 0)
        return;
    IrRef address = site_argument(analysis, body->f, site, &location);
    if (!site->library && hands_on_room(solver, body, address)) {
        body->hands_on_room = true;
        solver_demand(solver, function, address, location.size);
    } else if (!is_given_room(solver, body, site, !site->target)) {
        return;
    }
    VEC_PUSH(&solver->analysis->arena, site->prototype.parameters, location);
    site->prototype.hidden = site->prototype.parameters.count;
}

// The call whose result in this register may be the value, or 0.
static IrRef giver_of(Solver *solver, uint32_t function, IrRef ref, unsigned reg) {
    const IrFunc *f = body_of(solver, function)->f;
    IrRefs sources = solver_sources(solver, function, ref);
    VEC_EACH (source, sources)
        if (ir_op(f, *source) == IR_RESULT && f->nodes[*source].aux == reg)
            return f->nodes[*source].a;
    return 0;
}

// Whether the second result register is as a function behind a pointer left it.
static bool may_give_pair(Solver *solver, const Site *site) {
    const Body *callee = site->callee >= 0 ? body_of(solver, site->callee) : NULL;
    for (uint32_t i = 0; callee && i < callee->sites.count; i++) {
        const Site *exit = &callee->sites.at[i];
        IrRef call = exit->node && !exit->is_call
                         ? giver_of(solver, site->callee, ir_list(callee->f, exit->node)[1],
                                    solver->analysis->results[1])
                         : 0;
        if (call && !site_of(callee, &callee->f->nodes[call])->target)
            return true;
    }
    return !site->target;
}

// Code pushes the second result register as padding too, but then seldom just before the first.
static void demand_pushed_pairs(Solver *solver, uint32_t function, const Site *site) {
    const Analysis *analysis = solver->analysis;
    const Body *body = body_of(solver, function);
    for (uint32_t i = 1; analysis->convention->registers_optional && i < site->words.count; i++) {
        IrRef call = giver_of(solver, function, site->words.at[i], analysis->results[1]);
        if (call &&
            call == giver_of(solver, function, site->words.at[i - 1], analysis->results[0]) &&
            may_give_pair(solver, site_of(body, &body->f->nodes[call])))
            solver_demand(solver, function, site->words.at[i], analysis->word);
    }
}

static void demand_arguments(Solver *solver, uint32_t function, const Site *site) {
    const Analysis *analysis = solver->analysis;
    const IrFunc *f = body_of(solver, function)->f;
    for (uint32_t i = 0; i < site->prototype.parameters.count; i++) {
        const Location *location = &site->prototype.parameters.at[i];
        IrRef value = location->unused ? 0 : site_argument(analysis, f, site, location);
        if (!value)
            continue;
        if (location->type || i < site->prototype.named)
            solver_demand(solver, function, value, location->size);
        else
            solver_demand_guess(solver, function, value, location->reg, location->size);
        // A value on the stack may have been pushed word by word.
        for (Location word = *location;
             word.reg == ARCH_NO_REGISTER && word.size > analysis->word;) {
            word.offset += analysis->word;
            word.size -= analysis->word;
            value = site_argument(analysis, f, site, &word);
            solver_demand(solver, function, value, value ? word.size : 0);
        }
        if (location->is_pair)
            solver_demand(solver, function,
                          site_argument(analysis, f, site, &(Location){.reg = location->upper}),
                          location->size);
    }
}

// A variadic function has all of the registers before those that it saves. Until its prototype
// is known, its calls get these stand-ins for the named parameters.
static void add_named(const Solver *solver, const Body *callee, Site *site) {
    site->prototype.variadic = true;
    Placer placer = resume(solver, &site->prototype);
    while (placer_used(&placer).ints < callee->named_ints)
        place_register(&placer, false, 0);
    while (placer_used(&placer).floats < callee->named_floats)
        place_register(&placer, true, 0);
    place_stack(&placer, callee->stack_sizes.at, callee->stack_sizes.count, false);
    site->prototype.named = site->prototype.parameters.count;
    site->prototype.packed = 0;
}

void solver_seed_calls(Solver *solver, uint32_t function) {
    Body *body = body_of(solver, function);
    const IrFunc *f = body->f;
    bool passes_stack = false;
    // What a later call surely takes is evidence for the guesses about an earlier one.
    for (uint32_t index = body->sites.count; index-- > 0;) {
        Site *site = &body->sites.at[index];
        if (!site->node || !site->is_call)
            continue;
        const Body *callee = site->callee >= 0 ? body_of(solver, site->callee) : NULL;
        if (callee && callee->variadic)
            add_named(solver, callee, site);
        bool fixed = (callee || site->library) && !site->prototype.variadic;
        if (!fixed && !add_formatted(solver, body, site)) {
            add_guessed(solver, function, site);
            guess_hidden_result(solver, function, site);
            demand_pushed_pairs(solver, function, site);
        }
        demand_arguments(solver, function, site);
        for (uint32_t i = 0; callee && i < MIN(callee->stack_sizes.count, site->words.count); i++)
            solver_demand(solver, function, site->words.at[i], site->words.at[i] ? 8 : 0);
        passes_stack |= resume(solver, &site->prototype).passer.stack_bytes ||
                        (callee && callee->stack_sizes.count);
    }
    // Where every argument is pushed, so many pushes only make room that the words above must do.
    passes_stack &= solver->analysis->convention->return_address &&
                    !solver->analysis->convention->registers_optional;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_STORE && node->aux == STORE_OPTIONAL &&
            (passes_stack || ir_op(f, node->b) != IR_PARAM))
            solver_demand_guess(solver, function, node->b, ARCH_NO_REGISTER, f->pointer_size);
    }
}

// A call of a variadic function: its named parameters, and then whatever else was found.
static Prototype with_extras(const Solver *solver, const Prototype *callee,
                             const Prototype *guess) {
    Prototype joined = *callee;
    joined.parameters.capacity = joined.parameters.count;
    joined.packed = guess->packed;
    Placer named = resume(solver, &joined);
    Counts used = placer_used(&named);
    for (uint32_t i = guess->named; i < guess->parameters.count; i++) {
        Location location = guess->parameters.at[i];
        unsigned index = argument_index(solver->analysis, location.reg);
        if (location.reg == ARCH_NO_REGISTER ||
            index >= (index < solver->ints ? used.ints : solver->ints + used.floats))
            VEC_PUSH(named.arena, joined.parameters, location);
    }
    return joined;
}

void solver_finish_sites(const Solver *solver, Body *body) {
    const Analysis *analysis = solver->analysis;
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
        for (unsigned i = 0; i < analysis->result_count; i++)
            sizes[i] = solver_demanded_size(body, site->results[i], i >= analysis->first_float);
        if (analysis->convention->private_floats.count)
            sizes[analysis->first_float] = 0;
        solver_add_results(solver, &site->prototype, sizes);
        if (site->prototype.hidden)
            site->prototype.results.count = 0;
    }
}
