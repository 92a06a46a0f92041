// Turns the graph of a finished trace into blocks, and notes what it says about other code.
#include "program/discover/trace.h"

enum { MAX_PROLOGUE = 6 };

typedef struct {
    uint64_t address;
    uint32_t first, last; // steps
} Run;

typedef VEC(Run) Runs;

static bool falls_on(const Step *step) {
    return step->exit == EXIT_NEXT && (step->flow == FLOW_NEXT || step->flow == FLOW_CALL);
}

static bool starts_block(const Trace *t, uint32_t index) {
    const Step *step = &t->steps.at[index];
    return !index || !step->length || step->predecessors > 1 ||
           !falls_on(&t->steps.at[step->parent]);
}

static Runs find_runs(Trace *t) {
    Runs runs = {0};
    for (uint32_t i = 0; i < t->steps.count; i++)
        if (starts_block(t, i))
            VEC_PUSH(t->arena, runs, (Run){t->steps.at[i].address, i, i});
    sorted_sort(runs.at + 1, runs.count - 1, sizeof *runs.at);
    for (uint32_t i = 0; i < runs.count; i++)
        t->steps.at[runs.at[i].first].block = i;
    return runs;
}

// `places` is zeroed memory with a word for each block, and is left so.
static void add_table(const Trace *t, const Site *site, CodeBlock *block, uint32_t *places,
                      Arena *arena) {
    JumpTable *table = ARENA_NEW(arena, JumpTable, 1);
    table->address = site->table;
    table->entry_size = site->table ? site->entry_size : 0;
    VEC_EACH (target, site->targets) {
        uint32_t successor = t->steps.at[*target].block;
        if (!places[successor]) {
            VEC_PUSH(arena, block->successors, successor);
            places[successor] = block->successors.count;
        }
        if (site->table)
            VEC_PUSH(arena, table->entries, places[successor] - 1);
    }
    VEC_EACH (successor, block->successors)
        places[*successor] = 0;
    block->table = table;
}

static bool is_guessed(const Trace *t, uint64_t start) {
    const Routine *routine = map_routine_at(t->d, start);
    return routine && !(routine->evidence & EVIDENCE_SURE) && !map_extent(t->d, start);
}

static void add_transfer(Trace *t, const Step *step, uint32_t block, Arena *notes) {
    EdgeKind kind = !step->length ? step->edge : step->flow == FLOW_CALL ? EDGE_CALL : EDGE_JUMP;
    Transfer transfer = {step->target, map_routine_at(t->d, step->target),
                         block,        kind,
                         false,        step->is_built && step->target ? step->address : 0};
    int64_t depth;
    transfer.keeps_frame =
        kind != EDGE_CALL && is_guessed(t, step->target) &&
        trace_depth(t, step->length ? step - t->steps.at : step->parent, &depth) && depth < 0;
    VEC_PUSH(notes, t->routine->transfers, transfer);
}

static void build_blocks(Trace *t, Runs runs, Arena *arena, Arena *notes) {
    Function *function = &t->routine->function;
    function->blocks.at = ARENA_NEW(arena, CodeBlock, runs.count);
    function->blocks.count = function->blocks.capacity = runs.count;
    uint32_t *successors = arena_alloc(arena, sizeof *successors * 2 * runs.count);
    uint32_t *places = t->sites.count ? ARENA_NEW(t->arena, uint32_t, runs.count) : NULL;
    for (uint32_t i = 0; i < runs.count; i++) {
        Run *run = &runs.at[i];
        const Step *step = &t->steps.at[run->first];
        for (;; step = &t->steps.at[run->last = step->next]) {
            if (step->flow == FLOW_CALL || step->exit == EXIT_TAIL_CALL)
                add_transfer(t, step, i, notes);
            if (!falls_on(step) || starts_block(t, step->next))
                break;
        }
        CodeBlock *block = &function->blocks.at[i];
        block->address = run->address;
        block->size = step->address + step->length - run->address;
        block->exit = step->exit;
        block->context = t->steps.at[run->first].context;
        if (step->exit == EXIT_TABLE) {
            add_table(t, &t->sites.at[step->taken], block, places, arena);
        } else if (step->exit == EXIT_NEXT || step->exit == EXIT_BRANCH) {
            uint32_t count = step->exit == EXIT_BRANCH ? 2 : 1;
            block->successors = (Indices){successors + (size_t)2 * i, count, count};
            block->successors.at[0] = t->steps.at[step->taken].block;
            block->successors.at[count - 1] = t->steps.at[step->next].block;
        } else if (step->exit == EXIT_TAIL_CALL || step->exit == EXIT_NO_RETURN) {
            block->target = step->target;
        }
        function->size += block->size;
        if (block->size && trace_is_home(t, block->address))
            t->routine->reach = MAX(t->routine->reach, block->address + block->size);
    }
}

// Nothing crosses the end of a loop or a lone `ret` either, so something more must speak for a cut:
// other code lies before the block, or it is aligned as functions are and starts no loop.
static bool looks_like_start(const Trace *t, const CodeBlock *block, const Step *first) {
    uint64_t before = block[-1].address + block[-1].size;
    return (trace_is_home(t, before) &&
            trace_skip_padding(t, before, block->address) < block->address) ||
           (map_is_aligned(t->d, block->address) && first->predecessors == 1);
}

// Conditional instructions are traced with jumps of their own: see arch_within.
static bool is_plain_jump(const Trace *t, const Step *step) {
    return step->flow == FLOW_JUMP && !step->context && !step->next_context &&
           !(t->d->image->mode_bit && step->address % 4 == 2);
}

// A home with no known end may hold a function that is only tail-called. Nothing crosses its
// start but jumps to it, made with the frame gone.
static void propose_cuts(Trace *t, Runs runs, Arena *notes) {
    const CodeBlock *blocks = t->routine->function.blocks.at;
    // Summed up to a block, these count the edges that pass over its start.
    int32_t *crossings = ARENA_NEW(t->arena, int32_t, runs.count + 1);
    for (uint32_t i = 0; i < runs.count; i++)
        VEC_EACH (successor, blocks[i].successors) {
            if (!blocks[*successor].size || !trace_is_home(t, blocks[*successor].address))
                continue;
            bool at_home = trace_is_home(t, blocks[i].address);
            uint32_t from = at_home ? i : 0;
            bool jumps = at_home && from < *successor && blocks[i].exit == EXIT_NEXT &&
                         is_plain_jump(t, &t->steps.at[runs.at[i].last]);
            crossings[MIN(from, *successor) + 1]++;
            crossings[MAX(from, *successor) + !jumps]--;
        }
    for (uint32_t i = 1; i < runs.count; i++) {
        crossings[i] += crossings[i - 1];
        if (!crossings[i] && blocks[i].size && trace_is_home(t, blocks[i].address) &&
            looks_like_start(t, &blocks[i], &t->steps.at[runs.at[i].first]) &&
            trace_is_balanced(t, t->steps.at[runs.at[i].first].parent))
            VEC_PUSH(notes, t->routine->proposals, blocks[i].address);
    }
}

static bool is_unbalanced(Trace *t) {
    for (uint32_t i = 0; i < t->steps.count; i++) {
        const Step *step = &t->steps.at[i];
        if (step->exit == EXIT_RETURN ||
            (step->exit == EXIT_TAIL_CALL && step->length && !is_guessed(t, step->target)))
            return !trace_is_balanced(t, i);
    }
    return false;
}

void blocks_build(Trace *t, Arena *blocks, Arena *notes) {
    Routine *routine = t->routine;
    Function *function = &routine->function;
    function->size = 0;
    routine->reach = function->address;
    routine->transfers.count = routine->tables.count = 0;
    routine->taken.count = routine->proposals.count = routine->data.count = 0;
    routine->names_anchor = false;
    routine->has_indirect_jumps = t->sites.count > 0;

    Runs runs = find_runs(t);
    build_blocks(t, runs, blocks, notes);
    VEC_EACH (site, t->sites)
        if (site->table)
            VEC_PUSH(notes, routine->tables,
                     (ByteRange){site->table, (uint64_t)site->targets.count * site->entry_size});
    VEC_EACH (table, t->shared)
        VEC_PUSH(notes, routine->tables, *table);
    SORTED_UNIQUE(routine->tables);
    VEC_EACH (data, t->data)
        VEC_PUSH(notes, routine->data, *data);
    VEC_EACH (reference, t->references) {
        routine->names_anchor |= *reference == t->d->image->anchor;
        uint64_t address = program_resolve(t->d->program, *reference);
        if (map_is_code(t->d, address) && !SORTED_FIND(t->data, address))
            VEC_PUSH(notes, routine->taken, address);
    }
    VEC_EACH (departure, t->departures)
        if (trace_is_balanced(t, *departure))
            VEC_PUSH(notes, routine->proposals, t->steps.at[*departure].target);
    if (!routine->bounded)
        propose_cuts(t, runs, notes);
    routine->calls_from_own_frame = false;
    for (uint32_t i = 0;
         !routine->bounded && routine->has_returns && i < MIN(t->steps.count, MAX_PROLOGUE); i++)
        routine->calls_from_own_frame |=
            t->steps.at[i].pushes && trace_is_home(t, t->steps.at[i].address) &&
            literals_saves_link(t->d, t->steps.at[i].address, t->values);
    routine->unbalanced = !routine->evidence && is_unbalanced(t);
    if (function->failure)
        function->failure = arena_printf(blocks, "%s", function->failure);
}
