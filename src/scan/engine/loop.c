// Loops. Two rounds are run as they come, and more while they make no choice. Then whatever grew by
// the same step in both is moved on by k steps, for a new symbol k, and one round is run on trial:
// its conditions must hold both for k and for 0, and so for all the rounds between. A last round
// may then leave the loop. In `for (i = 0; i <= n; i++)` that one has i = 3 + k, with 2 + k <= n.
#include "scan/engine/explorer.h"

enum {
    MOST_ROUNDS = 130,
    MOST_ROUND_STEPS = 6000,
    MOST_CELLS = 24,
    SMALL_STEP = 8,
    LONGEST_RUN = 1 << 30
};

typedef enum { PHASE_FIRST, PHASE_TRIAL, PHASE_LAST } Phase;

// A variable of the loop: a phi, a scalar, or a few bytes of memory.
typedef struct {
    Value *held; // or NULL
    Store *store;
    Term offset;
    unsigned size;
    Term expected; // after the trial round, or 0 if it may be anything
} Cell;

struct LoopRun {
    const LoopRun *outer, *previous;
    const Activation *frame;
    uint32_t header, round;
    Phase phase;
    uint32_t forks, first_time, writes; // as the round began
    const Change *changes;
    Value *held; // the phis and then the scalars
    Term counter;
    VEC(Cell) cells;
};

void loop_leave(Explorer *x, uint32_t block) {
    const LoopRun *run = x->path.loop;
    for (; run && run->frame == x->path.frame &&
           !routine_loop_holds(run->frame->routine, run->header, block);
         run = run->outer)
        x->is_over |= run->phase == PHASE_TRIAL;
    x->path.loop = run;
}

bool loop_forbids(const Explorer *x, uint32_t block) {
    for (const LoopRun *run = x->path.loop; run && run->frame == x->path.frame; run = run->outer)
        if (run->phase == PHASE_TRIAL &&
            !routine_loop_holds(run->frame->routine, run->header, block))
            return true;
    return false;
}

uint64_t loop_context(const Explorer *x) {
    uint64_t hash = 0;
    for (const LoopRun *run = x->path.loop; run; run = run->outer)
        hash = hash_with(hash, run->phase == PHASE_FIRST ? run->round : MOST_ROUNDS + run->phase);
    return hash;
}

static bool is_term(Explorer *x, Term symbol, void *wanted) {
    (void)x;
    return symbol == *(Term *)wanted;
}

static bool counts(Explorer *x, const LoopRun *run, Term a) {
    Term counter = run->counter;
    return run->phase == PHASE_TRIAL && term_origin(x, a) & FROM_COUNT &&
           term_find(x, a, is_term, &counter);
}

bool loop_is_on_trial(Explorer *x, Term a) {
    for (const LoopRun *run = x->path.loop; run; run = run->outer)
        if (counts(x, run, a))
            return true;
    return false;
}

static bool is_new_state(Explorer *x, Term symbol, void *counter) {
    return symbol > *(Term *)counter && term_origin(x, symbol) & (FROM_STATE | FROM_UNDEFINED);
}

// `i != n` in every round up to k means that i has not passed n.
static void keep_apart(Explorer *x, Term counter, IrNode test) {
    Linear sum = linear_difference(x, test.a, test.b);
    int64_t factor = linear_factor(&sum, counter);
    Term low = factor > 0 ? test.a : test.b, high = factor > 0 ? test.b : test.a;
    Term zero = term_const(x, 4, 0);
    if (factor && !path_knows_order(x, term_replace(x, high, counter, zero),
                                    term_replace(x, low, counter, zero)))
        path_assume(x, term_binary(x, IR_SLT, low, high));
}

void loop_note_condition(Explorer *x, Term condition) {
    for (const LoopRun *run = x->path.loop; run; run = run->outer) {
        Term counter = run->counter;
        // How many rounds such a test lets pass is not ours to choose.
        if (run->phase == PHASE_TRIAL &&
            term_origin(x, condition) & (FROM_STATE | FROM_UNDEFINED) &&
            term_find(x, condition, is_new_state, &counter))
            PATH_SET(x, term_info(x, counter)->symbol->is_loose, true);
        if (!counts(x, run, condition))
            continue;
        path_assume(x, term_replace(x, condition, counter, term_const(x, 4, 0)));
        if (ir_op(x->terms, condition) == IR_NE)
            keep_apart(x, counter, term_node(x, condition));
    }
}

Write loop_swept(Explorer *x, const Write *write) {
    const LoopRun *run = x->path.loop;
    while (run && !counts(x, run, write->offset))
        run = run->outer;
    if (!run)
        return (Write){0};
    Term first = term_replace(x, write->offset, run->counter, term_const(x, 4, 0));
    Linear sum = linear_difference(x, write->offset, first);
    int64_t stride = linear_factor(&sum, run->counter), size = 0;
    Term value = write->kind == WRITE_VALUE ? write->value.term : 0;
    Write swept = {.kind = WRITE_UNKNOWN,
                   .origin = FROM_STATE,
                   .offset =
                       stride >= 0 ? first : term_binary(x, IR_ADD, write->offset, write->length),
                   .length = stride >= 0 ? term_binary(x, IR_SUB, write->offset, first)
                                         : term_binary(x, IR_SUB, first, write->offset)};
    if (!value || !range_known(x, write->length, &size) || ABS(stride) != size)
        return swept;
    swept.source = term_is_free(x, value) ? term_source(x, value) : NULL;
    swept.width = size <= 4 && range_of(x, value).least ? size : 0;
    swept.value = ir_op(x->terms, value) == IR_CONST ? write->value : (Value){0};
    swept.kind = swept.value.term ? WRITE_FILL : swept.source ? WRITE_INPUT : WRITE_UNKNOWN;
    return swept;
}

static const IrRefs *phis_of(const LoopRun *run) {
    return &run->frame->routine->f->blocks.at[run->header].phis;
}

static uint32_t held_count(const LoopRun *run) {
    return phis_of(run)->count + run->frame->routine->scalars.count;
}

static Value *held_at(const LoopRun *run, uint32_t index) {
    const IrRefs *phis = phis_of(run);
    return index < phis->count ? &run->frame->values[phis->at[index]]
                               : &run->frame->scalars[index - phis->count];
}

static LoopRun *begin_round(Explorer *x, const LoopRun *last, uint32_t header, Phase phase) {
    LoopRun *run = ARENA_NEW(x->arena, LoopRun, 1);
    *run = (LoopRun){last ? last->outer : x->path.loop,
                     last,
                     x->path.frame,
                     header,
                     last ? last->round + 1 : 0,
                     phase,
                     x->path.forks,
                     last ? last->first_time : x->path.time,
                     x->writes,
                     x->path.changes,
                     .counter = last ? last->counter : 0};
    if (phase == PHASE_FIRST) {
        run->held = arena_alloc(x->arena, held_count(run) * sizeof(Value));
        for (uint32_t i = 0; i < held_count(run); i++)
            run->held[i] = *held_at(run, i);
        x->steps += held_count(run) / 16;
    }
    x->path.loop = run;
    return run;
}

static Term cell_value(Explorer *x, const Cell *cell) {
    return cell->held ? cell->held->term
                      : memory_read(x, memory_log(x, cell->store), cell->offset, cell->size).term;
}

static void cell_set(Explorer *x, const Cell *cell, Term value) {
    if (cell->held)
        PATH_SET(x, *cell->held, value_of(value));
    else
        PATH_SET(x, cell->store->log,
                 write_new(x, cell->store->log,
                           (Write){.kind = WRITE_VALUE,
                                   .offset = cell->offset,
                                   .length = term_word(x, cell->size),
                                   .value = value_of(value)}));
}

// The first change to this cell among those from `newest` back to `oldest`, or NULL.
static const Change *first_change(const Change *newest, const Change *oldest, const Change *like) {
    const Change *found = NULL;
    for (; newest != oldest; newest = newest->next)
        if (newest->store == like->store && newest->offset == like->offset &&
            newest->size == like->size)
            found = newest;
    return found;
}

// 0 unless `after` is `before` plus a constant.
static int64_t step_between(Explorer *x, Term before, Term after) {
    if (!before || !after || term_size(x, after) > 8)
        return 0;
    IrNode difference = term_node(x, term_binary(x, IR_SUB, after, before));
    int64_t step = difference.op == IR_CONST ? bits_signed(difference.imm, difference.size) : 0;
    return step > -(1 << 20) && step < 1 << 20 ? step : 0;
}

// Given its values as each of the last two rounds began.
static void generalise(Explorer *x, LoopRun *run, Cell cell, Term first, Term second) {
    Term now = cell_value(x, &cell);
    int64_t step = step_between(x, second, now);
    if (!now)
        return;
    unsigned size = term_size(x, now);
    if (now == second) {
        cell.expected = now;
    } else if (step && step == step_between(x, first, second)) {
        Range *limits = &term_info(x, run->counter)->symbol->limits;
        *limits = range_wrapped(0, MIN(limits->high, LONGEST_RUN / ABS(step)), 4);
        now = term_binary(x, IR_ADD, now,
                          term_times(x, term_resize(x, run->counter, size, false), step));
        cell_set(x, &cell, now);
        cell.expected = term_plus(x, now, step);
    } else if (step > 0 && step <= SMALL_STEP && step_between(x, first, second) > 0 &&
               step_between(x, first, second) <= SMALL_STEP && run->previous->forks != run->forks) {
        // A cursor whose step varies. The paths on which it takes each step twice cover it.
        x->is_over = x->has_pruned = true;
    } else if (!term_info(x, now)->symbol && !(term_origin(x, now) & FROM_UNDEFINED) &&
               !(term_node(x, now).op >= IR_ZEXT && term_node(x, now).op <= IR_EXTRACT &&
                 term_info(x, term_node(x, now).a)->symbol)) {
        Pointer at = object_of(x, now) ? pointer_of(x, now) : (Pointer){NULL, now};
        Term any = term_symbol(x, size, origin_blurred(term_origin(x, at.offset)));
        cell_set(x, &cell, at.object ? term_binary(x, IR_ADD, at.object->base, any) : any);
    }
    VEC_PUSH(x->arena, run->cells, cell);
}

static bool is_live(const LoopRun *run, uint32_t index) {
    uint32_t phis = phis_of(run)->count;
    return index < phis || run->frame->routine->blocks[run->header].live & scalar_bit(index - phis);
}

static void begin_trial(Explorer *x, const LoopRun *last) {
    const LoopRun *before = last->previous;
    LoopRun *run = begin_round(x, last, last->header, PHASE_TRIAL);
    run->counter = term_between(x, 4, FROM_COUNT, 0, LONGEST_RUN);
    for (uint32_t i = 0; i < held_count(run); i++)
        if (is_live(run, i))
            generalise(x, run, (Cell){.held = held_at(run, i)}, before->held[i].term,
                       last->held[i].term);
    unsigned count = 0;
    for (const Change *change = run->changes; change != last->changes && count < MOST_CELLS;
         change = change->next, count++) {
        const Change *earlier = first_change(last->changes, before->changes, change);
        if (earlier && first_change(change, last->changes, change) == change)
            generalise(x, run, (Cell){NULL, change->store, change->offset, change->size, 0},
                       memory_read(x, earlier->before, change->offset, change->size).term,
                       memory_read(x, change->before, change->offset, change->size).term);
    }
    x->epoch++;
    x->stamp++;
}

// Whether the trial round did what the one before it did.
static bool was_steady(Explorer *x, const LoopRun *run) {
    VEC_EACH (cell, run->cells)
        if (cell->expected && term_size(x, cell->expected) <= 8 &&
            !ir_is_const(x->terms, term_binary(x, IR_SUB, cell_value(x, cell), cell->expected), 0))
            return false;
    for (const Change *change = x->path.changes; change != run->changes; change = change->next) {
        if (change->store->born <= run->writes && !change->store->is_shared &&
            !first_change(run->changes, run->previous->changes, change) &&
            !(term_origin(x, memory_read(x, change->before, change->offset, change->size).term) &
              FROM_UNDEFINED))
            return false;
    }
    return true;
}

void loop_arrive(Explorer *x, uint32_t block) {
    const LoopRun *run = x->path.loop;
    if (!run || run->frame != x->path.frame || run->header != block) {
        begin_round(x, NULL, block, PHASE_FIRST);
    } else if (run->phase == PHASE_LAST) {
        x->is_over = x->has_pruned = true;
    } else if (run->phase == PHASE_TRIAL) {
        if (!was_steady(x, run))
            path_assume(x, term_is_zero(x, run->counter));
        PATH_SET(x, term_info(x, run->counter)->symbol->is_on_trial, false);
        begin_round(x, run, block, PHASE_LAST);
    } else if (!run->round || (run->forks == x->path.forks && run->round < MOST_ROUNDS &&
                               x->path.time - run->first_time < MOST_ROUND_STEPS)) {
        begin_round(x, run, block, PHASE_FIRST);
    } else if (path_choose(x, 2, 0)) {
        begin_round(x, run, block, PHASE_LAST);
    } else {
        begin_trial(x, run);
        term_info(x, x->path.loop->counter)->symbol->is_on_trial = true;
    }
}
