// What is learnt from a routine once its code is traced: what it takes off the stack, whether it is
// a helper, and the addresses that it builds.
#include "base/pool.h"
#include "program/discover/discovery.h"

typedef struct {
    Discovery *d;
    VEC(Start) fresh;
} Examination;

// A tail call leaves the callee to return, and so to pop.
static uint16_t pops_of(const Discovery *d, Routine *routine) {
    unsigned pops = routine->own_pops;
    VEC_EACH (transfer, routine->transfers) {
        if (transfer->kind == EDGE_CALL || routine->has_returns)
            continue;
        const Routine *callee = transfer_callee(d, transfer);
        int theirs =
            callee ? callee->function.pops : program_import_pops(d->program, transfer->target);
        pops = MAX((int)pops, theirs);
    }
    const ImageSymbol *symbol = routine->function.symbol;
    return pops || routine->has_returns || !symbol ? pops : symbol->pops;
}

// Microsoft's probes for aligned room round the size up, and go on to the plain one.
static Helper helper_of(const Discovery *d, Routine *routine) {
    Transfer *only = routine->transfers.count == 1 ? routine->transfers.at : NULL;
    const Routine *callee = only && only->kind != EDGE_CALL ? transfer_callee(d, only) : NULL;
    return callee && callee->function.helper == HELPER_ALLOCATES ? HELPER_ALLOCATES
                                                                 : routine->own_helper;
}

static void settle_conventions(Discovery *d) {
    enum { MAX_TAIL_CALLS = 8 };
    bool changed = true;
    for (unsigned round = 0; changed && round < MAX_TAIL_CALLS; round++) {
        changed = false;
        VEC_EACH (start, d->starts) {
            Routine *routine = start->routine;
            uint16_t pops = d->arch->convention->registers_optional ? pops_of(d, routine) : 0;
            Helper helper = helper_of(d, routine);
            if (pops == routine->function.pops && helper == routine->function.helper)
                continue;
            routine->function.pops = pops;
            routine->function.helper = helper;
            changed = routine->moves_stack = true;
        }
    }
}

static void classify_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    (void)worker;
    const Examination *e = context;
    Routine *routine = e->fresh.at[index].routine;
    routine->own_helper = helpers_classify(e->d, routine, scratch);
}

static void build_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Examination *e = context;
    Discovery *d = e->d;
    references_build(d, e->fresh.at[index].routine, &d->program->worker_arenas.at[worker],
                     &d->workers[worker].notes, scratch);
}

// Jumps were judged by the depth of the stack, which these callees change.
static bool recheck_callers(Discovery *d) {
    bool any = false;
    VEC_EACH (start, d->starts) {
        Routine *routine = start->routine;
        if (!routine->uses_depth || routine->rechecked)
            continue;
        VEC_EACH (transfer, routine->transfers)
            routine->stale |= transfer_callee(d, transfer) && transfer->callee->moves_stack;
        any |= routine->rechecked = routine->stale;
    }
    VEC_EACH (start, d->starts)
        start->routine->moves_stack = false;
    return any;
}

bool examine_routines(Discovery *d) {
    Examination e = {.d = d};
    VEC_EACH (start, d->starts)
        if (!start->routine->examined)
            VEC_PUSH(&d->arena, e.fresh, *start);
    if (!e.fresh.count)
        return false;
    pool_for(d->jobs, e.fresh.count, classify_task, &e);
    settle_conventions(d);
    if (recheck_callers(d))
        return true;
    pool_for(d->jobs, e.fresh.count, build_task, &e);
    bool any_stale = false;
    VEC_EACH (start, e.fresh) {
        any_stale |= start->routine->stale;
        start->routine->examined = true;
        starts_propose_taken(d, start->routine);
    }
    return map_commit(d) || any_stale;
}
