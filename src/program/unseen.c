// Floats that pass from one unseen function straight to the next, as in `f(g())`. No instruction
// touches them, so the evidence comes from the other calls of the same two functions.
#include "program/solver.h"

#include "base/demangle.h"
#include "base/sorted.h"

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

static bool is_handed_on(const Solver *solver, const Body *body, const Site *site, unsigned index) {
    const Analysis *analysis = solver->analysis;
    const IrFunc *f = body->f;
    IrNode value = ir_node(f, ir_list(f, site->node)[solver->ints + index]);
    if (value.op != IR_RESULT || value.aux != analysis->arguments[solver->ints + index])
        return false;
    const Site *source = site_of(body, &f->nodes[value.a]);
    if (!is_unseen(source) || source->used_results & 1)
        return false;
    Floats own = floats_anywhere(solver, body, site);
    // What gives a float most likely takes one, unless an integer may pass unseen as well.
    bool is_likely = !index && own.given && analysis->results[0] != analysis->arguments[0];
    return is_likely || (own.taken | floats_anywhere(solver, body, source).given) >> index & 1;
}

unsigned solver_sure_floats(const Solver *solver, const Body *body, const Site *site) {
    unsigned count = 0;
    while (is_unseen(site) && count < solver->floats && is_handed_on(solver, body, site, count))
        count++;
    return site->library ? 0 : MAX(count, mangled_floats(solver, body->f, site));
}
