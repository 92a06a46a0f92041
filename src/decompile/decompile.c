// Runs the stages. Types and data are settled for the whole program between two passes over the
// functions, so no function's text depends on which thread printed it, or when.
#include "decompile/decompile.h"
#include "program/remarks.h"

#include "base/pool.h"
#include "decompile/stages.h"

#include <malloc.h>

const char *const stage_names[STAGE_COUNT] = {
    "decode", "lift", "prototypes", "simplify", "types", "structure", "print",
};

// Progress counts a function once in each of these.
enum { PASSES = 3 };
enum { MANY_FUNCTIONS = 5000 };

static double now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void tick(void *context) {
    Stages *run = context;
    if (run->options.progress)
        run->options.progress(run->options.context, ++run->ticks / PASSES, run->selected);
}

static void infer_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Stages *run = context;
    uint32_t function = run->inferred->at[index];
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
    (void)index, (void)worker;
    Stages *run = context;
    Decompilation *result = run->result;
    const Program *program = result->program;
    infer_program(run->analysis, run->evidence, &run->joined);
    DataUses uses = {0};
    known_add_uses(program, &uses, scratch);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Function *function = &program->functions.at[i];
        result->symbols[i] =
            (CSymbol){.kind = C_FUNCTION,
                      .type = infer_signature(run->analysis, i, &run->evidence[i], scratch),
                      .address = function->address};
        const Locations *parameters = &run->analysis->bodies[i].prototype.parameters;
        if (run->analysis->bodies[i].prototype.is_private || run->analysis->bodies[i].is_funclet)
            result->functions[i].places =
                places_of(run->analysis, &run->analysis->bodies[i], &result->arena);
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
    run->uses = uses;
    VEC_COPY(&run->joined, run->uses);
}

void stages_infer(Stages *run, const Indices *functions) {
    run->inferred = functions;
    pool_for(run->options.jobs, functions->count, infer_task, run);
}

void stages_join(Stages *run) {
    arena_free(&run->joined);
    pool_for(1, 1, settle_types, run);
}

static void data_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    (void)index, (void)scratch, (void)worker;
    const Stages *run = context;
    Decompilation *result = run->result;
    for (uint32_t i = 0; i < result->program->functions.count; i++)
        result->symbols[i].name = result->program->functions.at[i].name;
    globals_free(result->globals);
    result->globals = globals_new(result->program, result->symbols, run->uses.at, run->uses.count,
                                  run->options.selected);
}

void stages_find_data(Stages *run) {
    pool_for(1, 1, data_task, run);
}

// No list of parameters could hold all that such a function may be given. Optimised, it jumps to
// its callee as the original did, and leaves the stack and the other registers alone.
static const CSymbol *forwarding(CTree *tree) {
    CSymbol *symbol = ARENA_NEW(tree->arena, CSymbol, 1);
    *symbol = (CSymbol){.kind = C_HELPER,
                        .name = "FORWARDS",
                        .type = type_function(tree->types, type_void(tree->types), NULL, 0, true),
                        .definition =
                            "// Such a function may hand on more arguments than it shows, so it "
                            "must be optimised.\n"
                            "#if __has_attribute(optimize)\n"
                            "#define FORWARDS __attribute__((optimize(\"O2,no-tree-vectorize\")))\n"
                            "#else\n"
                            "#define FORWARDS\n"
                            "#endif\n"};
    return symbol;
}

void stages_print(Stages *run, uint32_t number, Arena *scratch, unsigned worker) {
    Decompilation *result = run->result;
    const Function *function = &result->program->functions.at[number];
    const Body *body = &run->analysis->bodies[number];
    DecompiledFunction *done = &result->functions[number];
    Arena *arena = &result->arenas.at[worker];
    done->dump = arena_text(arena, body->dump);
    if (!body->f) {
        done->failure = arena_text(arena, body->failure);
        done->failed_stage = function->failure ? STAGE_DECODE : STAGE_LIFT;
        return;
    }
    CTree tree = {scratch, result->program->types,
                  result->program->known ? result->program->known->claimed : NULL};
    Evidence evidence = run->evidence[number];
    LowerInput input = {run->analysis, result->globals, result->symbols,
                        &evidence,     number,          run->options.dump == STAGE_PRINT};
    known_pin(run->analysis, number, &evidence, scratch);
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
    lowered.function.attribute = body->forwards ? forwarding(&tree) : NULL;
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

static void print_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    Stages *run = context;
    uint32_t number = run->analysis->order.at[index];
    if (!run->result->functions[number].selected)
        return;
    tick(run);
    stages_print(run, number, scratch, worker);
    g_clear_pointer(&run->analysis->bodies[number].f, g_free); // its text takes the room
}

static void free_stages(Stages *run) {
    if (run->edits)
        stages_unwatch(run);
    for (unsigned worker = 0; worker < run->options.jobs; worker++)
        arena_free(&run->classes[worker]);
    arena_free(&run->joined);
    analysis_free(run->analysis);
    // The file's text is one block, which can't lie in the gaps that this has left.
    if (run->selected > MANY_FUNCTIONS)
        malloc_trim(0);
}

static void analyse(Stages *run) {
    const DecompileOptions *options = &run->options;
    Decompilation *result = run->result;
    const Program *program = result->program;
    bool *selected = ARENA_NEW(&result->arena, bool, program->functions.count);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        selected[i] =
            options->selected ? options->selected[i] : !program->functions.at[i].is_runtime;
        run->selected += result->functions[i].selected = selected[i];
    }
    run->options.selected = options->selected ? selected : NULL; // the caller's may not last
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
    Stages *run = ARENA_NEW(arena, Stages, 1);
    run->result = result;
    run->options = *options;
    run->evidence = ARENA_NEW(arena, Evidence, count);
    run->classes = ARENA_NEW(arena, Arena, jobs);
    run->printing = ARENA_NEW(arena, double, jobs);
    analyse(run);

    double start = now();
    stages_infer(run, &run->analysis->order);
    if (options->is_editable)
        stages_watch(run);
    stages_join(run);
    stages_find_data(run);
    result->seconds[STAGE_TYPES] = now() - start;
    if (options->is_editable) {
        result->stages = run;
        return result;
    }

    start = now();
    pool_for(jobs, run->analysis->order.count, print_task, run);
    for (unsigned worker = 0; worker < jobs; worker++)
        result->seconds[STAGE_PRINT] += run->printing[worker] / jobs;
    result->seconds[STAGE_STRUCTURE] = now() - start - result->seconds[STAGE_PRINT];
    free_stages(run);
    return result;
}

void decompilation_free(Decompilation *decompilation) {
    if (decompilation->stages)
        free_stages(decompilation->stages);
    globals_free(decompilation->globals);
    VEC_EACH (arena, decompilation->arenas)
        arena_free(arena);
    arena_free(&decompilation->arena);
    g_free(decompilation);
}
