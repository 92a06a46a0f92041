// Runs the steps of analysis.h. Each step but solving takes functions one by one, on any thread,
// and reads of other functions only what an earlier step finished, so threads can't change results.
#include "program/analysis.h"

#include "base/pool.h"
#include "ir/branches.h"
#include "ir/pack.h"
#include "ir/range.h"
#include "program/devices.h"
#include "program/idioms.h"
#include "program/known/body.h"
#include "program/structs.h"

// Bytes of code beyond the selected functions that are read for the sake of their prototypes.
enum { CALLEE_BUDGET = 256 << 10 };

typedef struct {
    Analysis *analysis;
    const AnalysisOptions *options;
    bool hurries; // discovery skipped most of the file, so loops that are not printed stay as they
                  // are
} Run;

static const char *dumped(const Run *run, uint32_t function, AnalysisStep step, const IrFunc *f,
                          Arena *arena) {
    if (run->options->dump != step || !run->options->selected[function])
        return run->analysis->bodies[function].dump;
    GString *text = g_string_new(NULL);
    ir_print(text, f, run->analysis->program->arch->register_names);
    const char *copy = arena_copy(arena, text->str, text->len + 1);
    g_string_free(text, true);
    return copy;
}

static void tick(const Run *run, uint32_t function) {
    if (run->options->tick && run->options->selected[function])
        run->options->tick(run->options->context);
}

static void check(const IrFunc *f) {
#ifndef NDEBUG
    const char *fault = ir_verify(f);
    if (fault)
        g_error("function 0x%" G_GINT64_MODIFIER "x: %s", f->address, fault);
#endif
    (void)f;
}

static IrFunc *find_variadic(const Analysis *analysis, uint32_t function, IrFunc *f) {
    Body *body = &analysis->bodies[function];
    if (!analysis->convention->va_list.size)
        return f;
    if (analysis->convention->va_list.size == analysis->word)
        return analysis_variadic_pointer(analysis, &analysis->program->functions.at[function], body,
                                         f);
    return (analysis->convention->va_list.stack_field ? analysis_variadic
                                                      : analysis_variadic_banks)(analysis, body, f);
}

// Each stage's IR takes the place of the last, or a large file would need twice the memory.
static void hold(Body *body, const IrFunc *f, Arena *arena) {
    IrFunc *old = body->f;
    body->f = ir_pack(f, arena);
    g_free(old);
}

IrFunc *analysis_read(Analysis *analysis, uint32_t function, Arena *arena, Arena *scratch) {
    Body *body = &analysis->bodies[function];
    body->failure = analysis->program->functions.at[function].failure;
    body->known = known_body_new(analysis->program, function, arena);
    IrFunc *f = body->failure ? NULL : analysis_lift(analysis, function, scratch, scratch);
    if (f) {
        f->keeps_blocks = true;
        // Firmware keeps a device's address in a register through its loops.
        if (f->image->is_static || f->image->kind == IMAGE_OBJECT)
            opt_phis(f, OPT_KEEP_UNDEFINED);
        // Simplifying shows more fixed addresses, but drops the loads that nothing uses.
        f = analysis->keeps_frame ? opt_simplify(f, OPT_KEEP_UNDEFINED)
                                  : devices_mark(opt_simplify(devices_mark(f), OPT_KEEP_UNDEFINED));
        f = analysis_drop_chain(analysis, analysis_bases(analysis, body, f));
        body->failure = f ? NULL : "it is a nested function, and uses its parent's frame";
    }
    if (f) {
        body->sites.at = arena_copy(arena, body->sites.at, body->sites.count * sizeof(Site));
        VEC_COPY(arena, body->frame.variables);
        VEC_COPY(arena, body->frame.runs);
        f = find_variadic(analysis, function, f);
        f = analysis->program->arch->code_alignment > 1 ? opt_move_ahead(f) : f;
        f->keeps_blocks = opt_is_unoptimised(f);
        check(f);
        if (body->known)
            known_find_places(analysis, body, f, arena);
    }
    return f;
}

static void lift_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Run *run = context;
    Analysis *analysis = run->analysis;
    uint32_t function = analysis->order.at[index];
    Body *body = &analysis->bodies[function];
    Arena *arena = &analysis->arenas.at[worker];
    IrFunc *f = analysis_read(analysis, function, arena, scratch);
    if (f) {
        analysis_survey(analysis, body, f, arena);
        body->dump = dumped(run, function, ANALYSIS_LIFT, f, arena);
        const uint64_t *bits = demand_new(scratch, f, false).bits;
        hold(body, f, arena);
        body->demand = (Demand){body->f, g_memdup2(bits, f->count * sizeof *bits), {0}, NULL};
    } else {
        body->failure = arena_printf(arena, "%s", body->failure);
        body->sites.count = 0;
    }
    tick(run, function);
}

static void prototypes_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    (void)index, (void)scratch, (void)worker;
    analysis_prototypes(((const Run *)context)->analysis);
}

// The locals end at the canary, or else at the saved registers, unless some path saves none.
static void find_top(Body *body, const IrFunc *f) {
    for (IrRef ref = 1; ref < f->count && (!body->canary || body->reads_saved); ref++) {
        const IrNode *node = &f->nodes[ref];
        int64_t offset = (int64_t)node->imm;
        if (node->op == IR_FRAME && offset > body->frame.top && offset < MIN(body->frame.homes, 0))
            body->frame.top = MIN(body->frame.homes, 0);
    }
    // gcc saves a variadic function's registers above the canary.
    body->frame.top = body->canary && !body->reads_saved ? body->canary : body->frame.top;
}

static void keep(const Run *run, uint32_t function, IrFunc *f, const Span *spans, Arena *arena) {
    Body *body = &run->analysis->bodies[function];
    const uint32_t *uses = ir_count_uses(f);

    body->addresses = body->pointers = (AddressUses){0};
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];

        if (uses[ref] && node->op == IR_ADDR)
            VEC_PUSH(f->arena, body->addresses, (AddressUse){node->imm, spans[ref]});
        if (uses[ref] && node->op == IR_FRAME)
            VEC_PUSH(f->arena, body->pointers, (AddressUse){node->imm, spans[ref]});
    }
    VEC_COPY(arena, body->addresses);
    VEC_COPY(arena, body->pointers);
    VEC_COPY(arena, body->frame.variables);
    VEC_COPY(arena, body->frame.runs);
    VEC_COPY(arena, body->frame.objects);
    check(f);
    body->dump = dumped(run, function, ANALYSIS_SIMPLIFY, f, arena);
    hold(body, f, arena);
}

static void settle(const Run *run, uint32_t function, IrFunc *f, bool callees_known, Arena *arena) {
    Body *body = &run->analysis->bodies[function];
    CallContext calls = {run->analysis, body, callees_known};
    body->frame.call_span = analysis_call_span;
    body->frame.context = &calls;
    f = idioms_own_list(run->analysis->convention, body, frame_promote(f, &body->frame));
    f = idioms_long_shift(analysis_drop_anchors(f));
    if (analysis_tables(f))
        f = opt_simplify(f, OPT_USE_UNDEFINED);
    f = idioms_va_arg(run->analysis->convention, idioms_library(body, opt_narrow(f)));
    f = idioms_bank_list(run->analysis->convention, f);
    f = idioms_remainder(idioms_wide(idioms_division(body, idioms_streams(body, f))));
    if (ir_undo_branches(f))
        f = idioms_wide(opt_narrow(opt_simplify(f, OPT_USE_UNDEFINED)));
    f = idioms_tables(f);
    f = opt_reload(run->hurries && !run->options->selected[function] ? f : idioms_reroll(body, f));
    f = idioms_row_list(run->analysis->convention, body, f);
    if (ir_use_ranges(f))
        f = opt_copy(f);
    const Span *spans = frame_find_objects(f, &body->frame);
    body->frame.context = NULL;
    if (!callees_known)
        analysis_note_spans(body, f, spans, arena);
    keep(run, function, f, spans, arena);
}

static void simplify_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Run *run = context;
    uint32_t function = run->analysis->order.at[index];
    Body *body = &run->analysis->bodies[function];
    if (body->f) {
        IrFunc *f = ir_clone(scratch, body->f);
        analysis_apply(run->analysis, body, f);
        g_clear_pointer(&body->demand.bits, g_free);
        bool keeps_frame = run->options->keeps_frame;
        f = opt_simplify(f, keeps_frame ? OPT_KEEP_UNDEFINED : OPT_USE_UNDEFINED);
        find_top(body, f);
        f = keeps_frame ? analysis_drop_anchors(f) : f;
        if (keeps_frame)
            hold(body, analysis_tables(f) ? opt_copy(f) : f, &run->analysis->arenas.at[worker]);
        else
            settle(run, function, f, false, &run->analysis->arenas.at[worker]);
    }
    tick(run, function);
}

static void pairs_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Run *run = context;
    uint32_t function = run->analysis->order.at[index];
    Body *body = &run->analysis->bodies[function];
    Arena *arena = &run->analysis->arenas.at[worker];
    IrFunc *f = body->f ? analysis_join_pairs(run->analysis, body, arena, scratch) : NULL;
    if (f)
        settle(run, function, f, false, arena);
}

static void structs_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Run *run = context;
    uint32_t function = run->analysis->order.at[index];
    Body *body = &run->analysis->bodies[function];
    IrFunc *f = body->f ? structs_split(run->analysis, body, scratch) : NULL;
    if (f)
        settle(run, function, f, false, &run->analysis->arenas.at[worker]);
}

// This comes last, since a run of stores would hold in memory what may yet leave it.
static void join_runs(const Run *run, uint32_t function, Arena *scratch, Arena *arena) {
    Body *body = &run->analysis->bodies[function];
    IrFunc *f = ir_clone(scratch, body->f);
    if (!idioms_runs(body, f))
        return;
    f = opt_copy(f);
    body->frame.context = &(CallContext){run->analysis, body, true};
    keep(run, function, f, frame_find_objects(f, &body->frame), arena);
    body->frame.context = NULL;
}

static void resettle_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Run *run = context;
    uint32_t function = run->analysis->order.at[index];
    Body *body = &run->analysis->bodies[function];
    IrFunc *f =
        body->f && (analysis_has_hidden(body) || analysis_may_free_frame(run->analysis, body))
            ? ir_clone(scratch, body->f)
            : NULL;
    if (f)
        settle(run, function, analysis_hide_result(body, f), true,
               &run->analysis->arenas.at[worker]);
    if (body->f)
        join_runs(run, function, scratch, &run->analysis->arenas.at[worker]);
}

static int by_size(const void *left, const void *right, void *context) {
    const Function *functions = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (functions[a].size != functions[b].size)
        return functions[a].size > functions[b].size ? -1 : 1;
    return a < b ? -1 : a > b;
}

// The selected functions, their nearest callees, and then their callers, while the budget lasts.
static void choose(Analysis *analysis, const bool *selected) {
    const Program *program = analysis->program;
    Indices *order = &analysis->order;
    bool *chosen = arena_copy(&analysis->arena, selected, program->functions.count);
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (selected[i])
            VEC_PUSH(&analysis->arena, *order, i);
    int64_t budget = CALLEE_BUDGET;
    for (unsigned upward = 0; upward < 2; upward++) {
        for (uint32_t i = 0; i < order->count && budget > 0; i++) {
            const Function *function = &program->functions.at[order->at[i]];
            VEC_EACH (next, *(upward ? &function->callers : &function->callees)) {
                if (chosen[*next] || budget <= 0 || program->functions.at[*next].is_runtime)
                    continue;
                chosen[*next] = true;
                budget -= (int64_t)program->functions.at[*next].size;
                VEC_PUSH(&analysis->arena, *order, *next);
            }
        }
    }
    if (order->count)
        qsort_r(order->at, order->count, sizeof *order->at, by_size, program->functions.at);
}

static unsigned append(uint8_t *registers, unsigned count, const RegisterList *list) {
    memcpy(registers + count, list->at, list->count);
    return count + list->count;
}

static void list_registers(Analysis *analysis) {
    const Convention *convention = analysis->convention;
    unsigned count = append(analysis->arguments, 0, &convention->int_arguments);
    analysis->argument_count = append(analysis->arguments, count, &convention->float_arguments);
    analysis->argument_count =
        append(analysis->arguments, analysis->argument_count, &convention->private_arguments);
    analysis->argument_count =
        append(analysis->arguments, analysis->argument_count, &convention->private_floats);
    if (convention->result_address != ARCH_NO_REGISTER)
        analysis->arguments[analysis->argument_count++] = convention->result_address;
    analysis->first_float = append(analysis->results, 0, &convention->int_results);
    analysis->first_extended =
        append(analysis->results, analysis->first_float, &convention->float_results);
    if (convention->private_floats.count)
        analysis->results[analysis->first_extended++] = convention->private_floats.at[0];
    analysis->result_count = analysis->upper_half =
        append(analysis->results, analysis->first_extended, &convention->long_double_results);
    if (!convention->passes_vectors)
        return;
    for (unsigned i = 0; i < convention->float_arguments.count; i++)
        analysis->arguments[analysis->argument_count++] = convention->float_arguments.at[i] + 1;
    analysis->results[analysis->result_count++] = convention->float_results.at[0] + 1;
}

static void find_guard(Analysis *analysis) {
    const Image *image = analysis->program->image;
    const ImageSymbol *cookie = image_symbol_named(image, "__security_cookie");
    const ImageSymbol *guard = cookie ? cookie : image_symbol_named(image, "__stack_chk_guard");
    analysis->guard = guard ? guard->address : 0;
    analysis->mixes_guard = cookie;
}

static void step(Run *run, AnalysisStep name, uint32_t count, PoolTask *task) {
    int64_t start = g_get_monotonic_time();
    pool_for(run->options->jobs, count, task, run);
    run->analysis->seconds[name] += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

Analysis *analysis_new(const Program *program, const AnalysisOptions *options) {
    Analysis *analysis = g_new0(Analysis, 1);
    Arena *arena = &analysis->arena;
    const Convention *convention = program->arch->convention;
    analysis->program = program;
    analysis->convention = convention;
    analysis->keeps_frame = options->keeps_frame;
    analysis->word = program->image->pointer_size;
    list_registers(analysis);
    find_guard(analysis);
    analysis->bodies = ARENA_NEW(arena, Body, program->functions.count);
    analysis->arenas.at = ARENA_NEW(arena, Arena, options->jobs);
    analysis->arenas.count = options->jobs;
    choose(analysis, options->selected);
    analysis_find_funclets(analysis);

    Run run = {analysis, options, false};
    VEC_EACH (function, program->functions)
        run.hurries |= function->is_skipped;
    step(&run, ANALYSIS_LIFT, analysis->order.count, lift_task);
    step(&run, ANALYSIS_PROTOTYPES, 1, prototypes_task);
    step(&run, ANALYSIS_SIMPLIFY, analysis->order.count, simplify_task);
    if (options->keeps_frame)
        return analysis;
    if (analysis->word == 4) {
        analysis_find_pairs(analysis);
        step(&run, ANALYSIS_SIMPLIFY, analysis->order.count, pairs_task);
    }
    structs_find(analysis);
    step(&run, ANALYSIS_SIMPLIFY, analysis->order.count, structs_task);

    analysis_spread_spans(analysis);
    analysis_size_results(analysis);
    step(&run, ANALYSIS_SIMPLIFY, analysis->order.count, resettle_task);
    return analysis;
}

void analysis_free(Analysis *analysis) {
    VEC_EACH (function, analysis->order)
        g_free(analysis->bodies[*function].f);
    VEC_EACH (arena, analysis->arenas)
        arena_free(arena);
    arena_free(&analysis->arena);
    g_free(analysis);
}
