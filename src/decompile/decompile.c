// Runs the stages. Types and data are settled for the whole program between two passes over the
// functions, so no function's text depends on which thread printed it, or when.
#include "decompile/decompile.h"
#include "program/remarks.h"

#include "base/pool.h"
#include "decompile/known.h"
#include "decompile/lower.h"

const char *const stage_names[STAGE_COUNT] = {
    "decode", "lift", "prototypes", "simplify", "types", "structure", "print",
};

// Progress counts a function once in each of these.
enum { PASSES = 3 };

typedef struct {
    Decompilation *result;
    const DecompileOptions *options;
    Analysis *analysis;
    Evidence *evidence; // by function
    Arena *classes;     // by worker
    double *printing;   // by worker: seconds
    uint32_t selected;
    _Atomic uint32_t ticks;
} Run;

static double now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void tick(void *context) {
    Run *run = context;
    if (run->options->progress)
        run->options->progress(run->options->context, ++run->ticks / PASSES, run->selected);
}

static void infer_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Run *run = context;
    uint32_t function = run->analysis->order.at[index];
    const Body *body = &run->analysis->bodies[function];
    if (!body->f)
        return;
    run->evidence[function] = infer_function(run->analysis, body, &run->classes[worker], scratch);
    known_infer(run->analysis, function, &run->evidence[function], &run->classes[worker], scratch);
}

static DataUse data_use(TypeTable *types, uint32_t function, const Mention *mention) {
    const Type *type = class_type(types, mention->value ? mention->value : mention->pointer);
    if (!mention->value)
        type = type->kind == TYPE_POINTER && type->target->size ? type->target : NULL;
    return (DataUse){mention->address, mention->kind,   type,    mention->extent,
                     mention->partner, mention->is_end, function};
}

static const PassedPiece *places_of(const Analysis *analysis, const Body *body, Arena *arena) {
    const Locations *parameters = &body->prototype.parameters;
    PassedPiece *places = ARENA_NEW(arena, PassedPiece, parameters->count), *place = places;
    VEC_EACH (at, *parameters) {
        unsigned index = argument_index(analysis, at->reg);
        unsigned inherited =
            index < analysis->convention->int_arguments.count ? body->inherited[index] : 0;
        *place++ = (PassedPiece){0, at->size, inherited ? inherited - 1 : at->reg, at->is_float,
                                 at->offset};
    }
    return places;
}

static void settle_types(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    (void)index;
    const Run *run = context;
    Decompilation *result = run->result;
    const Program *program = result->program;
    infer_program(run->analysis, run->evidence, &run->classes[worker]);
    DataUses uses = {0};
    known_add_uses(program, &uses, scratch);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Function *function = &program->functions.at[i];
        result->symbols[i] =
            (CSymbol){.kind = C_FUNCTION,
                      .name = function->name,
                      .type = infer_signature(run->analysis, i, &run->evidence[i], scratch),
                      .address = function->address};
        const Locations *parameters = &run->analysis->bodies[i].prototype.parameters;
        if (run->analysis->bodies[i].prototype.is_private || run->analysis->bodies[i].is_funclet)
            result->functions[i].places =
                places_of(run->analysis, &run->analysis->bodies[i], &result->arenas.at[worker]);
        const Locations *results = &run->analysis->bodies[i].prototype.results;
        const RegisterList *floats = &run->analysis->convention->private_floats;
        result->functions[i].private_result =
            floats->count && results->count == 1 && results->at[0].reg == floats->at[0];
        for (uint32_t j = 0, bit = 0; j < parameters->count && bit < 64;
             j += locations_span(parameters, j))
            result->functions[i].unused_parameters |=
                (uint64_t)(parameters->at[j].unused && !parameters->at[j].shape) << bit++;
        VEC_EACH (mention, run->evidence[i].mentions)
            VEC_PUSH(scratch, uses, data_use(program->types, i, mention));
    }
    result->globals = globals_new(program, result->symbols, uses.at, uses.count);
}

static const char *kept(Arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

static void print_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    Run *run = context;
    Decompilation *result = run->result;
    uint32_t number = run->analysis->order.at[index];
    const Function *function = &result->program->functions.at[number];
    const Body *body = &run->analysis->bodies[number];
    DecompiledFunction *done = &result->functions[number];
    Arena *arena = &result->arenas.at[worker];
    if (!done->selected)
        return;
    tick(run);
    done->dump = kept(arena, body->dump);
    if (!body->f) {
        done->failure = kept(arena, body->failure);
        done->failed_stage = function->failure ? STAGE_DECODE : STAGE_LIFT;
        return;
    }
    CTree tree = {scratch, result->program->types};
    LowerInput input = {run->analysis,          result->globals, result->symbols,
                        &run->evidence[number], number,          run->options->dump == STAGE_PRINT};
    known_pin(run->analysis, number, &run->evidence[number], scratch);
    Lowered lowered = lower_function(&tree, &input);
    if (lowered.failure) {
        done->failure = lowered.failure;
        done->failed_stage = STAGE_SIMPLIFY;
        return;
    }
    lowered.function.is_static = result->whole && !function->exported && !function->is_main;
    if (function_is_resolver(function)) {
        CSymbol *resolver = arena_copy(scratch, lowered.function.symbol, sizeof *resolver);
        resolver->name = arena_printf(scratch, "%s" RESOLVER_SUFFIX, resolver->name);
        lowered.function.symbol = resolver;
        lowered.function.is_static = true;
    }
    lowered.function.no_return = function->no_return;
    lowered.function.is_unoptimised = body->f->keeps_blocks;
    c_structure(&tree, &lowered.function);
    Idioms idioms = idiom_rewrite(&tree, result->program, result->globals, &lowered.function,
                                  body->frame.frozen);
    double start = now();
    lower_names(&idioms, &lowered);
    known_finish(&tree, &input, &lowered.function);
    const char *remarks = remarks_text(result->program, function, scratch);
    if (remarks)
        lowered.function.comment = arena_printf(
            scratch, "%s%s", remarks, lowered.function.comment ? lowered.function.comment : "");
    if (body->caveat)
        lowered.function.comment =
            arena_printf(scratch, "%s%s\n",
                         lowered.function.comment ? lowered.function.comment : "", body->caveat);
    if (input.lists_notes)
        done->dump = known_list_notes(arena, &lowered);
    done->c = c_print_function(arena, &lowered.function);
    done->intrinsics = lowered.intrinsics;
    run->printing[worker] += now() - start;
}

static void analyse(Run *run) {
    const DecompileOptions *options = run->options;
    Decompilation *result = run->result;
    const Program *program = result->program;
    bool *selected = ARENA_NEW(&result->arena, bool, program->functions.count);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        selected[i] =
            options->selected ? options->selected[i] : !program->functions.at[i].is_runtime;
        run->selected += result->functions[i].selected = selected[i];
    }
    AnalysisStep dump = options->dump == STAGE_LIFT       ? ANALYSIS_LIFT
                        : options->dump == STAGE_SIMPLIFY ? ANALYSIS_SIMPLIFY
                                                          : ANALYSIS_STEPS;
    run->analysis = analysis_new(program, &(AnalysisOptions){.jobs = options->jobs,
                                                             .selected = selected,
                                                             .dump = dump,
                                                             .tick = tick,
                                                             .context = run});
    for (AnalysisStep step = 0; step < ANALYSIS_STEPS; step++)
        result->seconds[STAGE_LIFT + step] = run->analysis->seconds[step];
}

Decompilation *decompile(const Program *program, const DecompileOptions *options) {
    Decompilation *result = g_new0(Decompilation, 1);
    Arena *arena = &result->arena;
    uint32_t count = program->functions.count, jobs = options->jobs;
    result->program = program;
    result->whole = !options->selected;
    result->symbols = ARENA_NEW(arena, CSymbol, count);
    result->functions = ARENA_NEW(arena, DecompiledFunction, count);
    result->arenas.at = ARENA_NEW(arena, Arena, jobs);
    result->arenas.count = jobs;
    Run run = {.result = result,
               .options = options,
               .evidence = ARENA_NEW(arena, Evidence, count),
               .classes = ARENA_NEW(arena, Arena, jobs),
               .printing = ARENA_NEW(arena, double, jobs)};
    analyse(&run);

    double start = now();
    pool_for(jobs, run.analysis->order.count, infer_task, &run);
    pool_for(jobs, 1, settle_types, &run);
    result->seconds[STAGE_TYPES] = now() - start;

    start = now();
    pool_for(jobs, run.analysis->order.count, print_task, &run);
    for (unsigned worker = 0; worker < jobs; worker++) {
        result->seconds[STAGE_PRINT] += run.printing[worker] / jobs;
        arena_free(&run.classes[worker]);
    }
    result->seconds[STAGE_STRUCTURE] = now() - start - result->seconds[STAGE_PRINT];
    analysis_free(run.analysis);
    return result;
}

void decompilation_free(Decompilation *decompilation) {
    globals_free(decompilation->globals);
    VEC_EACH (arena, decompilation->arenas)
        arena_free(arena);
    arena_free(&decompilation->arena);
    g_free(decompilation);
}
