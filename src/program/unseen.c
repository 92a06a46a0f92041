// Floats that pass from one unseen function straight to the next, as in `f(g())`. No instruction
// touches them, so the evidence comes from the other calls of the same two functions. A function
// behind a pointer has no other calls, so there it comes from where the register was last set.
#include "program/solver.h"

#include "base/demangle.h"
#include "base/sorted.h"
#include "program/known/body.h"

static bool is_unseen(const Site *site) {
    return site->node && site->is_call && site->callee < 0 && !site->library;
}

// A bit for each float register that this call sets, or whose result it uses.
static Floats floats_at(const Solver *solver, const Body *body, const Site *site) {
    const Analysis *analysis = solver->analysis;
    Floats floats = {.address = site->target};
    for (unsigned i = 0; i < solver->floats; i++)
        if (site->usage.fresh & register_bit(analysis->arguments[solver->ints + i]))
            floats.taken |= 1U << i;
    for (unsigned i = analysis->first_float; i < analysis->first_extended; i++)
        if (site->used_results >> i & 1 || body->demand.bits[site->results[i]])
            floats.given |= 1U << (i - analysis->first_float);
    return floats;
}

// Notes the results that are computed with, other than by being merged into.
static void note_operands(const Analysis *analysis, Body *body) {
    const IrFunc *f = body->f;
    for (const IrNode *node = f->nodes + 1; node < f->nodes + f->count; node++) {
        for (unsigned i = node->op == IR_INSERT; i < ir_ops[node->op].operands; i++) {
            const IrNode *used = &f->nodes[node->in[i]];
            Site *site = used->op == IR_RESULT ? &body->sites.at[f->nodes[used->a].imm] : NULL;
            if (site && is_unseen(site) &&
                (node->op == IR_EXTRACT || used->size == 4 ||
                 ir_ops[node->op].properties & IR_FLOAT_IN))
                site->used_results |= 1U << result_index(analysis, used->aux);
        }
    }
}

void solver_survey_unseen(Solver *solver, const Indices *functions) {
    VEC_EACH (function, *functions) {
        Body *body = body_of(solver, *function);
        bool is_noted = false;
        VEC_EACH (site, body->sites) {
            if (is_unseen(site) && !is_noted)
                note_operands(solver->analysis, body);
            is_noted |= is_unseen(site);
            Floats floats = is_unseen(site) ? floats_at(solver, body, site) : (Floats){0};
            if (floats.address && (floats.taken || floats.given))
                VEC_PUSH(solver->scratch, solver->unseen, floats);
        }
    }
    SORTED_SORT(solver->unseen);
    uint32_t count = 0;
    VEC_EACH (floats, solver->unseen) {
        if (!count || solver->unseen.at[count - 1].address != floats->address)
            solver->unseen.at[count++] = *floats;
        solver->unseen.at[count - 1].taken |= floats->taken;
        solver->unseen.at[count - 1].given |= floats->given;
    }
    solver->unseen.count = count;
}

static Floats floats_anywhere(const Solver *solver, const Body *body, const Site *site) {
    const Floats *found = SORTED_FIND(solver->unseen, site->target);
    return found ? *found : floats_at(solver, body, site);
}

// A C++ import's name lists its parameters.
static unsigned mangled_floats(const Solver *solver, const IrFunc *f, const Site *site) {
    IrNode target = ir_node(f, f->nodes[site->node].a);
    const Program *program = solver->analysis->program;
    const ImageSymbol *symbol =
        target.op == IR_ADDR ? image_symbol_at(f->image, program_resolve(program, target.imm))
                             : NULL;
    bool in_own_registers =
        !solver->analysis->convention->shares_positions && solver->analysis->word == 8;
    return symbol && symbol->imported && in_own_registers
               ? MIN(demangle_count_floats(symbol->name), solver->floats)
               : 0;
}

// Whether the callee is unseen, or may return what one that is leaves in this result register.
static bool ends_unseen(const Solver *solver, const Site *site, unsigned reg) {
    const Body *callee = site->callee >= 0 ? body_of(solver, site->callee) : NULL;
    for (uint32_t i = 0; callee && i < callee->sites.count; i++) {
        const Site *exit = &callee->sites.at[i];
        const IrFunc *f = callee->f;
        IrNode value = ir_node(f, exit->node && !exit->is_call
                                      ? ir_list(f, exit->node)[result_index(solver->analysis, reg)]
                                      : 0);
        if (value.op == IR_RESULT && is_unseen(site_of(callee, &f->nodes[value.a])))
            return true;
    }
    return is_unseen(site);
}

static bool is_handed_on(const Solver *solver, const Body *body, const Site *site, unsigned index) {
    const Analysis *analysis = solver->analysis;
    const IrFunc *f = body->f;
    IrNode value = ir_node(f, ir_list(f, site->node)[solver->ints + index]);
    if (value.op != IR_RESULT || value.aux != analysis->arguments[solver->ints + index])
        return false;
    const Site *source = site_of(body, &f->nodes[value.a]);
    if (!ends_unseen(solver, source, value.aux) || source->used_results & 1 ||
        (site->target && !is_unseen(source)))
        return false;
    Floats own = floats_anywhere(solver, body, site);
    // What gives a float most likely takes one, unless an integer may pass unseen as well.
    bool is_likely = !index && own.given && analysis->results[0] != analysis->arguments[0];
    return is_likely || (own.taken | floats_anywhere(solver, body, source).given) >> index & 1;
}

enum { LONGEST_TRAIL = 48 };

typedef struct {
    uint32_t function;
    IrRef ref;
} Step;

// The ways back from an untouched argument register, through callers and callees. A false argument
// would spread far, so each must end where the register is set for a call.
typedef struct {
    const Solver *solver;
    const Site *site;
    unsigned argument, result; // the register's places
    Step steps[LONGEST_TRAIL];
    unsigned count;
    bool is_set, is_lost;
} Trail;

static void add_step(Trail *trail, uint32_t function, IrRef ref) {
    for (unsigned i = 0; i < trail->count; i++)
        if (trail->steps[i].function == function && trail->steps[i].ref == ref)
            return;
    trail->is_lost |= trail->count == LONGEST_TRAIL;
    if (!trail->is_lost)
        trail->steps[trail->count++] = (Step){function, ref};
}

static void follow_argument(Trail *trail, uint32_t function, const Site *site) {
    const Solver *solver = trail->solver;
    const IrFunc *f = body_of(solver, function)->f;
    if (site->usage.fresh & register_bit(solver->analysis->arguments[trail->argument]))
        trail->is_set = true;
    else
        add_step(trail, function, ir_list(f, site->node)[trail->argument]);
}

static void follow_parameter(Trail *trail, uint32_t function) {
    const Solver *solver = trail->solver;
    trail->is_lost |= !solver->facts[function].callers.count;
    VEC_EACH (caller, solver->facts[function].callers)
        if (!trail->is_lost)
            follow_argument(trail, caller->caller,
                            &body_of(solver, caller->caller)->sites.at[caller->site]);
}

// A later register is handed on as part of one value, so not if only the one before it is set.
static bool is_parted(const Solver *solver, const Site *site, unsigned index) {
    const uint8_t *registers = solver->analysis->arguments;
    return index && index != solver->ints &&
           site->usage.fresh & register_bit(registers[index - 1]) &&
           !(site->usage.fresh & register_bit(registers[index]));
}

// What takes a float through a pointer is likely to give one. But `a->set(1.5); a->draw();` looks
// much like `draw(set(1.5))`, except for the integers that it passes.
static bool may_give(const Trail *trail, const Site *source) {
    const Solver *solver = trail->solver;
    RegisterSet ints = 0;
    for (unsigned i = 0; i < solver->ints; i++)
        ints |= register_bit(solver->analysis->arguments[i]);
    if (source->target || source->used_results & 1 || is_parted(solver, source, trail->argument))
        return false;
    return source->is_tail || source == trail->site ||
           (trail->argument >= solver->ints &&
            (trail->site->is_tail || !(trail->site->usage.fresh & ints)));
}

static void follow_result(Trail *trail, uint32_t function, const Site *source) {
    const Solver *solver = trail->solver;
    const Locations *declared = &source->prototype.results;
    if (source->callee >= 0 && !solver->facts[source->callee].yields[trail->result]) {
        const Body *callee = body_of(solver, source->callee);
        VEC_EACH (site, callee->sites)
            if (site->node && !site->is_call)
                add_step(trail, source->callee, ir_list(callee->f, site->node)[trail->result]);
    } else if (may_give(trail, source)) {
        follow_argument(trail, function, source);
    } else if (source->callee < 0) {
        trail->is_lost |=
            !declared->count || declared->at->reg != solver->analysis->results[trail->result];
    }
}

bool solver_hands_on(const Solver *solver, uint32_t function, const Site *site, unsigned index) {
    const Analysis *analysis = solver->analysis;
    unsigned reg = analysis->arguments[index];
    Trail trail = {solver, site, index, result_index(analysis, reg), .count = 0};
    if (site->target || is_parted(solver, site, index) || analysis->convention->shares_positions ||
        analysis->convention->registers_optional)
        return false;
    add_step(&trail, function, ir_list(body_of(solver, function)->f, site->node)[index]);
    for (unsigned i = 0; i < trail.count && !trail.is_lost; i++) {
        Step step = trail.steps[i];
        const Body *body = body_of(solver, step.function);
        const IrNode *node = &body->f->nodes[step.ref];
        for (uint32_t j = 0; node->op == IR_PHI && j < node->c; j++)
            add_step(&trail, step.function, ir_operand(body->f, node, j));
        if (node->op == IR_PARAM && node->aux == reg)
            follow_parameter(&trail, step.function);
        else if (node->op == IR_RESULT && node->aux == reg)
            follow_result(&trail, step.function, site_of(body, &body->f->nodes[node->a]));
        else if (node->op != IR_PHI) // but it may be where a loop around the call starts
            *(step.function == function && index >= solver->ints && node->op != IR_UNDEF &&
                      site->usage.maybe_fresh & register_bit(reg)
                  ? &trail.is_set
                  : &trail.is_lost) = true;
    }
    return trail.is_set && !trail.is_lost;
}

unsigned solver_sure_floats(const Solver *solver, const Body *body, const Site *site) {
    unsigned count = 0;
    while (is_unseen(site) && count < solver->floats &&
           (is_handed_on(solver, body, site, count) ||
            solver_hands_on(solver, body - solver->analysis->bodies, site, solver->ints + count)))
        count++;
    return site->library ? 0 : MAX(count, mangled_floats(solver, body->f, site));
}

static bool is_untouched(const Body *body, const Site *site, unsigned index) {
    return ir_list(body->f, site->node)[index] == body->parameters[index];
}

// Compilers take the first free register for scratch work, so those that they pass over hold
// values.
unsigned solver_spared_floats(const Solver *solver, const Body *body) {
    unsigned most = 0;
    VEC_EACH (site, body->sites) {
        if (!site->node || !site->is_call || site->library ||
            !solver->analysis->convention->passes_vectors)
            continue;
        unsigned count = 0;
        while (count < solver->floats && is_untouched(body, site, solver->ints + count))
            count++;
        if (count < solver->floats && (is_unseen(site) || site->is_tail))
            most = MAX(most, count);
    }
    return most;
}

// Unoptimised code would move the address of room for a result, if it had one.
static bool may_leave_room(const Analysis *analysis, const Body *body, const Site *site) {
    unsigned reg = analysis->convention->result_address;
    return reg != ARCH_NO_REGISTER && is_untouched(body, site, argument_index(analysis, reg)) &&
           (!body->frame.unoptimised || site->usage.fresh & register_bit(reg));
}

static bool mark_forwarding(const Solver *solver, uint32_t function, unsigned depth) {
    Body *body = body_of(solver, function);
    VEC_EACH (site, body->sites) {
        if (!site->node || !site->is_call || site->library ||
            !(site->is_tail || may_leave_room(solver->analysis, body, site)))
            continue;
        if (site->callee < 0 ||
            (depth && site->is_tail && mark_forwarding(solver, site->callee, depth - 1)))
            body->forwards = true;
    }
    return body->forwards;
}

void solver_find_forwarding(const Solver *solver, uint32_t function) {
    enum { DEEPEST = 2 };
    const Analysis *analysis = solver->analysis;
    const Function *code = &analysis->program->functions.at[function];
    const Body *body = body_of(solver, function);
    bool is_declared = body->known && body->known->fits;
    // Where all arguments are on the stack, the function is given some words to hand on.
    if (!solver->facts[function].callers.count && (code->exported || code->address_taken) &&
        !code->is_main && !code->is_constructor && !code->is_destructor && !is_declared &&
        !analysis->convention->registers_optional && analysis->convention->va_list.size)
        mark_forwarding(solver, function, DEEPEST);
}
