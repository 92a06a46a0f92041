// Takes each routine as the start of paths, callees first, and leaves a summary for its callers.
//
// A first pass follows calls wherever they may matter. If its steps run out, a second covers the
// routine's own code, with summaries for nearly all calls and fewer paths.
#include "base/pool.h"
#include "scan/engine/explorer.h"
#include "scan/index/index.h"

enum { MOST_ARGUMENTS = 1 << 16, MANAGED_STEPS = 3 };

void explorer_reads(Explorer *x, uint64_t id) {
    if (x->reads && !(*map_at(x, hash_with(KEY_READ, id)))++)
        g_array_append_val(x->reads, id);
}

static Term parameter(Explorer *x, uint32_t index, unsigned integers) {
    const Routine *root = x->root;
    const Passing *passing = &root->parameters.at[index];
    if (root->is_main && integers == 0 && passing->size <= 8)
        return term_resize(x, term_between(x, 4, FROM_SYSTEM, 1, MOST_ARGUMENTS), passing->size,
                           false);
    if (root->is_main && integers == 1 && passing->size == x->word) {
        Object *list =
            object_new(x, OBJECT_UNKNOWN, store_new(x, (Write){.kind = WRITE_ARGUMENTS}), 0);
        list->store->is_stable = true;
        return list->base;
    }
    Term term = term_symbol(x, passing->size, FROM_CALLER);
    Symbol *symbol = term_info(x, term)->symbol;
    symbol->parameters = index < 32 ? 1U << index : 0;
    if (passing->is_bytes && !root->is_called) {
        symbol->source = path_source(x, SOURCE_CALLER, NULL);
        symbol->source->number = index;
    }
    return term;
}

static void note_result(Explorer *x, Term result, bool is_first) {
    Summary *summary = &x->summary;
    Range range = range_of(x, result);
    const Object *object = term_info(x, result)->object;
    bool is_new = object && object->kind == OBJECT_HEAP && !object->store->is_shared &&
                  !object->freed && range.least;
    unsigned allocates = is_new ? object->family + 1 : 0;
    summary->allocates = is_first || summary->allocates == allocates ? allocates : 0;
    summary->has_range = term_size(x, result) <= 8 && !x->root->results.at[0].is_float;
    summary->low = is_first ? range.low : MIN(summary->low, range.low);
    summary->high = is_first ? range.high : MAX(summary->high, range.high);
}

void summary_note_return(Explorer *x, const Value *results, uint32_t count) {
    Summary *summary = &x->summary;
    bool is_first = !x->has_returned;
    uint32_t frees = 0;
    for (uint32_t i = 0; i < MIN(x->root->parameters.count, 32); i++) {
        Term given = x->first->parameters[i].term;
        const Object *object = term_info(x, given)->object;
        if (object && object->freed)
            x->freed |= 1U << i;
        if ((object && object->freed) || !range_of(x, given).most)
            frees |= 1U << i;
    }
    if (count)
        note_result(x, results[0].term, is_first);
    for (uint32_t i = 0; i < count; i++)
        memory_share(x, results[i].term);
    summary->frees = is_first ? frees : summary->frees & frees;
    summary->needs = is_first ? x->path.needs : summary->needs & x->path.needs;
    x->has_returned = true;
}

typedef struct {
    const World *world;
    const ScanProfile *profile;
    Memo *memo;
    Routine **wave;
    Exploration *explorations; // by routine
    Arena *arenas;
} Run;

// Returns whether the steps were enough.
static bool explore(Explorer *x, Routine *root) {
    x->terms = ir_new(x->arena, NULL, 0, 512);
    x->terms->pointer_size = x->word;
    ir_add_block(x->terms, 0);
    x->epoch = x->stamp = 1;
    term_word(x, 0);
    x->path.frame = x->first = activation_new(x, root);
    for (uint32_t i = 0, integers = 0; i < root->parameters.count; i++) {
        x->first->parameters[i] = value_of(parameter(x, i, integers));
        integers += !root->parameters.at[i].is_float;
    }
    bool is_done = execute_paths(x);
    x->counts->steps += x->steps;
    prover_free(x->prover);
    Summary *summary = &root->summary;
    if (!is_done)
        return false;
    summary->never_returns = !x->has_returned && !x->has_pruned;
    if (!x->has_returned && x->has_pruned)
        return true;
    summary->is_explored = true;
    summary->touches = x->summary.touches;
    summary->writes_elsewhere = x->summary.writes_elsewhere;
    // What holds on every path that was taken may fail on one that was not.
    if (!x->has_pruned) {
        summary->needs = x->summary.needs;
        summary->frees = x->summary.frees & x->freed;
        summary->allocates = x->summary.allocates;
        summary->has_range = x->summary.has_range;
        summary->low = x->summary.low;
        summary->high = x->summary.high;
    }
    return true;
}

static void explore_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Run *run = context;
    Routine *root = run->wave[index];
    Exploration *result = &run->explorations[root->index];
    if (root->is_foreign || memo_recall(run->memo, root, result, &run->arenas[worker]))
        return;
    g_autoptr(GArray) reads = g_array_new(false, false, sizeof(uint64_t));
    // Unoptimised Rust and Swift make a call of each small step.
    ScanProfile profile = *run->profile;
    profile.steps *= root->unit->language ? MANAGED_STEPS : 1;
    Explorer start = {run->world,
                      &profile,
                      root,
                      scratch,
                      &run->arenas[worker],
                      root->f->pointer_size,
                      .faults = &result->faults,
                      .counts = &result->counts,
                      .reads = run->memo ? reads : NULL};
    Explorer deep = start;
    deep.is_deep = true;
    start.counts->functions++;
    if (!explore(&deep, root)) {
        arena_reset(scratch);
        start.counts->functions_cut += !explore(&start, root);
    }
    VEC_EACH (fault, *start.faults)
        VEC_PUSH(start.output, root->summary.faults, fault->key);
    memo_keep(run->memo, root, result,
              (Addresses){(uint64_t *)reads->data, reads->len, reads->len});
}

Faults world_explore(const World *world, const ScanProfile *profile, Memo *memo, unsigned jobs,
                     Arena *arenas, ScanCounts *counts) {
    uint32_t total = world->routines.count;
    Run run = {world, profile, memo, NULL, ARENA_NEW(arenas, Exploration, total), arenas};
    for (uint32_t first = 0, end = 0; first < total; first = end) {
        while (end < total && world->routines.at[end]->wave == world->routines.at[first]->wave)
            end++;
        run.wave = world->routines.at + first;
        pool_for(jobs, end - first, explore_task, &run);
    }
    Faults faults = {0};
    VEC_EACH (routine, world->routines) {
        const Exploration *each = &run.explorations[(*routine)->index];
        for (size_t i = 0; i < sizeof *counts / sizeof(uint64_t); i++)
            ((uint64_t *)counts)[i] += ((const uint64_t *)&each->counts)[i];
        VEC_EACH (fault, each->faults)
            VEC_PUSH(arenas, faults, *fault);
    }
    return faults;
}
