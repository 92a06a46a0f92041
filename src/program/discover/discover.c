// The rounds of discovery.
#include "base/pool.h"
#include "program/discover/discovery.h"

typedef struct {
    Discovery *d;
    VEC(Start) stale;
} Round;

static void trace_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Round *round = context;
    Discovery *d = round->d;
    routine_trace(d, round->stale.at[index].routine, &d->program->worker_arenas.at[worker],
                  &d->workers[worker].notes, scratch, &d->workers[worker].values);
}

// A table with no sure bound may have been read on into one that was not known then.
static void separate_tables(Discovery *d, const Round *round) {
    uint32_t known = d->table_starts.count;
    VEC_EACH (start, round->stale)
        VEC_EACH (table, start->routine->tables)
            VEC_PUSH(&d->arena, d->table_starts, table->address);
    SORTED_UNIQUE(d->table_starts);
    if (d->table_starts.count == known)
        return;
    VEC_EACH (start, d->starts)
        VEC_EACH (table, start->routine->tables)
            if (SORTED_RANK(d->table_starts, table->address) !=
                SORTED_RANK(d->table_starts, table->address + table->size - 1))
                start->routine->stale = true;
}

static void propose_callees(Discovery *d, Routine *routine) {
    VEC_EACH (transfer, routine->transfers) {
        if (transfer->kind != EDGE_CALL)
            continue;
        if (transfer->callee)
            transfer->callee->evidence |= EVIDENCE_CALLED;
        else if (transfer->target)
            map_propose(d, transfer->target, EVIDENCE_CALLED);
    }
    starts_propose_taken(d, routine);
}

// Traces until every direct callee is known.
static void follow_calls(Discovery *d) {
    Round round = {.d = d};
    for (;;) {
        map_commit(d);
        round.stale.count = 0;
        do
            VEC_EACH (start, d->starts) {
                start->routine->stale &= !start->routine->function.is_skipped;
                if (start->routine->stale)
                    VEC_PUSH(&d->arena, round.stale, *start);
            }
        while (!round.stale.count && focus_widen(d));
        if (!round.stale.count)
            return;
        pool_for(d->jobs, round.stale.count, trace_task, &round);
        separate_tables(d, &round);
        VEC_EACH (start, round.stale)
            if (!start->routine->stale)
                propose_callees(d, start->routine);
    }
}

Program *program_discover(const Image *image, unsigned jobs) {
    return program_discover_near(image, jobs, NULL);
}

Program *program_discover_near(const Image *image, unsigned jobs, const Addresses *wanted) {
    Program *program = g_new0(Program, 1);
    program->image = image;
    program->named = ARENA_NEW(&program->arena, Named, 1);
    program->arch = arch_for(image);
    if (!program->arch)
        return program;
    program->types = type_table_new(program->arch->model);
    Discovery d = {.program = program, .image = image, .arch = program->arch, .jobs = MAX(jobs, 1)};
    d.workers = ARENA_NEW(&d.arena, Worker, d.jobs);
    for (unsigned i = 0; i < d.jobs; i++)
        VEC_PUSH(&program->arena, program->worker_arenas, (Arena){0});

    map_code(&d);
    no_return_find_imports(&d);
    runtime_find_main(&d);
    map_commit(&d);
    d.fresh.count = 0;
    if (wanted)
        focus_start(&d, wanted);
    // The surer kinds of evidence are used up before each weaker one.
    do
        follow_calls(&d);
    while (starts_recheck(&d) || no_return_update(&d) || examine_routines(&d) ||
           starts_add_jumped(&d) || gaps_fill(&d) || starts_add_taken(&d) || starts_drop_parts(&d));
    if (wanted)
        focus_note_data(&d);
    functions_publish(&d);
    arithmetic_find(&d);
    runtime_mark(&d);
    functions_name(&d);

    for (unsigned i = 0; i < d.jobs; i++) {
        arena_free(&d.workers[i].notes);
        arena_free(&d.workers[i].values);
    }
    arena_free(&d.arena);
    return program;
}
