// Runs the instructions along ways through a trace's graph.
#include "program/discover/trace.h"

enum { MAX_EVALUATED = 20000000, MAX_CHAIN = 48 };

uint32_t trace_chain(const Trace *t, uint32_t last) {
    uint32_t length = 1;
    for (; last && t->steps.at[last].predecessors == 1 && length < MAX_CHAIN; length++)
        last = t->steps.at[last].parent;
    return length;
}

uint32_t trace_chain_head(const Trace *t, uint32_t last) {
    for (uint32_t i = trace_chain(t, last); i > 1; i--)
        last = t->steps.at[last].parent;
    return last;
}

static void reach_step(Trace *t, uint32_t from, uint32_t to, bool *reached, Indices *queue) {
    if (reached[to])
        return;
    reached[to] = true;
    t->steps.at[to].parent = from;
    VEC_PUSH(t->arena, *queue, to);
}

void trace_prefer_straight(Trace *t) {
    bool *reached = ARENA_NEW(t->arena, bool, t->steps.count);
    Indices queue = {0}, branches = {0};
    reach_step(t, 0, 0, reached, &queue);
    for (uint32_t done = 0, taken = 0; done < queue.count || taken < branches.count;) {
        if (done == queue.count) {
            uint32_t from = branches.at[taken++];
            reach_step(t, from, t->steps.at[from].taken, reached, &queue);
            continue;
        }
        uint32_t from = queue.at[done++];
        const Step *step = &t->steps.at[from];
        if (step->exit == EXIT_NEXT || step->exit == EXIT_BRANCH)
            reach_step(t, from, step->next, reached, &queue);
        if (step->exit == EXIT_BRANCH)
            VEC_PUSH(t->arena, branches, from);
        for (uint32_t i = 0; step->exit == EXIT_TABLE && i < t->sites.at[step->taken].targets.count;
             i++)
            reach_step(t, from, t->sites.at[step->taken].targets.at[i], reached, &queue);
    }
}

static void run_in_place(Values *v, uint64_t at) {
    int64_t pushed = v->arch->convention->return_address;
    values_move_stack(v, -pushed);
    Instruction instruction;
    for (; v->arch->decode(v->lifter.f->image, at, &instruction) &&
           (instruction.flow == FLOW_NEXT || instruction.flow == FLOW_BRANCH);
         at += instruction.length)
        values_run(v, at);
    values_move_stack(v, pushed);
}

static void run_call(const Trace *t, Values *v, uint64_t target) {
    const Convention *convention = v->arch->convention;
    const Routine *callee = map_routine_at(t->d, target);
    Helper helper = callee ? callee->function.helper : HELPER_NONE;
    if (helper == HELPER_INLINE)
        run_in_place(v, callee->function.address);
    else if (helper == HELPER_ALLOCATES)
        values_forget_register(v, v->arch->stack_pointer);
    else if (helper != HELPER_PROBE && helper != HELPER_CHECK)
        values_call(v);
    if (!convention->registers_optional)
        return;
    int pops = callee ? callee->function.pops : program_import_pops(t->d->program, target);
    values_move_stack(v, MAX(pops, 0));
    v->lost_pops |= !convention->pops_result_address && pops < 0;
}

void trace_evaluate(Trace *t, Path way, Values *v) {
    t->routine->uses_depth |= way.from_entry;
    arena_reset(t->values);
    values_start(v, t->d->arch, t->d->image, t->values);
    // If that loses a table's address, the way from the entry is run next.
    v->takes_pairs = !way.from_entry;
    if (t->evaluated > MAX_EVALUATED) {
        trace_fail(t, "the function has too many indirect jumps", t->steps.at[way.ends[0]].address);
        return;
    }
    Indices path = {0};
    for (uint32_t i = 0; i < way.count; i++)
        for (uint32_t step = way.ends[i], left = trace_chain(t, step); left--;
             step = t->steps.at[step].parent)
            VEC_PUSH(t->values, path, step);
    uint32_t chain = way.whole ? UINT32_MAX : path.count;
    while (way.from_entry && path.at[path.count - 1])
        VEC_PUSH(t->values, path, t->steps.at[path.at[path.count - 1]].parent);
    t->evaluated += path.count;
    for (uint32_t i = path.count; i--;) {
        const Step *step = &t->steps.at[path.at[i]];
        if (way.from_entry && i + 1 == chain)
            values_forget(v);
        v->lifter.context = step->context;
        if (step->flow != FLOW_CALL)
            values_run(v, step->address);
        else if (i)
            run_call(t, v, step->target);
        if (i && i < chain && step->flow == FLOW_BRANCH && step->taken != step->next)
            values_assume(v, step->taken == path.at[i - 1]);
    }
}

// Past a callee that may have popped its arguments, only the look of an epilogue tells the depth.
static bool ends_epilogue(const Trace *t, uint32_t step) {
    for (uint32_t left = trace_chain(t, step); left--; step = t->steps.at[step].parent)
        if (t->steps.at[step].flow == FLOW_RETURN || t->steps.at[step].restores)
            return true;
        else if (t->steps.at[step].flow == FLOW_CALL)
            break;
    return false;
}

bool trace_depth(Trace *t, uint32_t step, int64_t *depth) {
    *depth = 0;
    if (!t->steps.at[step].framed)
        return true;
    // Most of a path lies between the prologue and the end, and need not be run.
    uint32_t last = step;
    bool calls_move =
        t->d->arch->convention->registers_optional || t->d->image->system != SYSTEM_LINUX;
    while (last && !t->steps.at[last].moves_stack && !calls_move)
        last = t->steps.at[last].parent;
    Values v;
    trace_evaluate(t, trace_whole_path(last), &v);
    bool known = values_depth(&v, depth);
    if (known && v.lost_pops && *depth < 0 && ends_epilogue(t, step))
        *depth = 0;
    return known;
}

bool trace_is_balanced(Trace *t, uint32_t step) {
    int64_t depth;
    return trace_depth(t, step, &depth) && depth == 0;
}

uint64_t trace_built_target(Trace *t, uint32_t step) {
    enum { MAX_DISTANCE = 12 };
    uint32_t path[MAX_DISTANCE], count = 0, length = 0;
    for (uint32_t at = step, left = MIN(trace_chain(t, step), MAX_DISTANCE);
         left-- && (at == step || t->steps.at[at].flow != FLOW_CALL); at = t->steps.at[at].parent) {
        path[count++] = at;
        length = t->steps.at[at].names_address && at != step ? count : length;
    }
    if (!length)
        return 0;
    Values v;
    arena_reset(t->values);
    values_start(&v, t->d->arch, t->d->image, t->values);
    v.shows_constants = true;
    while (length--) {
        v.lifter.context = t->steps.at[path[length]].context;
        values_run(&v, t->steps.at[path[length]].address);
    }
    IrNode target = ir_node(v.lifter.f, v.lifter.operand);
    return target.op == IR_ADDR ? program_resolve(t->d->program, target.imm) : 0;
}
