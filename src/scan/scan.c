#include "scan/scan.h"

#include "base/pool.h"
#include "base/scratch.h"
#include "scan/index/index.h"
#include "scan/prelude.h"

typedef struct {
    Scan *scan;
    const ScanOptions *options;
    Inputs *inputs;
    const char *scratch;
    gint done;
    Index *index; // or NULL
} Loading;

static double now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void note_gaps(UnitReport *report, Arena *arena) {
    const Image *image = report->unit->image;
    const Routine *first = NULL;
    uint32_t failed = 0;
    VEC_EACH (routine, report->unit->routines)
        if (routine->failure && !routine->is_foreign && !failed++)
            first = routine;
    if (failed)
        report->cause =
            arena_printf(arena, "%u function%s not read, the first being %s: %s", failed,
                         failed > 1 ? "s were" : " was", first->name, first->failure);
    else if (image->problems.count)
        report->cause = image->problems.at[0];
    report->state = report->cause ? UNIT_PARTIAL : UNIT_COMPLETED;
}

static void load(UnitReport *report, Image *image, Addresses near, unsigned jobs, Arena *arena) {
    g_autoptr(GError) error = NULL;
    report->unit = unit_load(image, report->path, report->is_source, near, jobs, &error);
    report->state = UNIT_FAILED;
    if (report->unit)
        note_gaps(report, arena);
    else
        report->cause = arena_printf(arena, "%s", error->message);
}

static void tick(Loading *loading) {
    if (loading->options->progress)
        loading->options->progress(loading->options->context,
                                   (uint32_t)g_atomic_int_add(&loading->done, 1) + 1,
                                   loading->scan->units.count);
}

static void source_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    Loading *loading = context;
    const ScanOptions *options = loading->options;
    Arena *arena = &loading->scan->arenas.at[worker];
    UnitReport *report = &loading->scan->units.at[index];
    const SourceFile *source = &loading->inputs->sources.at[index];
    (void)scratch;
    report->unit = index_recall_unit(loading->index, source, &report->warnings, arena);
    report->is_recalled = report->unit;
    if (report->unit) {
        prelude_leave(source->prelude);
        note_gaps(report, arena);
        tick(loading);
        return;
    }
    Compiled compiled = compile_source(source, loading->scratch, index, options->seconds, arena);
    prelude_leave(source->prelude);
    report->warnings = compiled.warnings;
    report->cause = compiled.failure;
    report->state = compiled.timed_out ? UNIT_TIMED_OUT : UNIT_FAILED;
    if (compiled.image)
        load(report, compiled.image, (Addresses){0},
             MAX(options->jobs / loading->inputs->sources.count, 1), arena);
    index_keep_unit(loading->index, source, &compiled, report->unit);
    tick(loading);
}

// Scans these units as one program.
static void explore(Scan *scan, const ScanOptions *options, Index *index, UnitReport *reports,
                    uint32_t count) {
    World world = {0};
    uint32_t first = scan->results.count;
    double start = now();
    for (uint32_t i = 0; i < count; i++)
        if (reports[i].unit)
            VEC_PUSH(&world.arena, world.units, reports[i].unit);
    world_link(&world);
    Memo *memo = memo_open(index, &world, &scan->profile, options->jobs);
    Faults faults =
        world_explore(&world, &scan->profile, memo, options->jobs, scan->arenas.at, &scan->counts);
    memo_close(memo);
    if (shard_is_made(options->shards)) {
        world_clear(&world);
        return;
    }
    results_add_faults(scan, faults, options->jobs);
    scan->explore_seconds += now() - start;
    if (options->confirms)
        results_confirm(scan, &world, first);
    for (uint32_t i = 0; i < count; i++) {
        results_add_warnings(scan, &reports[i]);
        if (reports[i].unit && scan->profile.rules & rule_bit(RULE_CREDENTIAL))
            secrets_find(scan, reports[i].unit);
    }
    world_clear(&world);
}

static bool scan_sources(Loading *loading, GError **error) {
    uint32_t count = loading->inputs->sources.count;
    Scratch scratch;
    if (!count || !scratch_open(&scratch, NULL, error))
        return !count;
    double start = now();
    loading->scratch = scratch.path;
    bool is_ready = compile_prepare(scratch.path, error) &&
                    (!loading->options->uses_index ||
                     index_open(loading->options->index, &loading->index, error));
    index_use_shards(&loading->index, loading->options->shards);
    preludes_plan(loading->inputs, scratch.path);
    if (is_ready)
        pool_for(loading->options->jobs, count, source_task, loading);
    scratch_close(&scratch);
    loading->scan->load_seconds += now() - start;
    explore(loading->scan, loading->options, loading->index, loading->scan->units.at, count);
    loading->scan->index_problem =
        index_close(g_steal_pointer(&loading->index), &loading->scan->arena);
    return is_ready;
}

static bool is_object_like(const UnitReport *report, const UnitReport *other) {
    return report->unit && report->unit->image->kind == IMAGE_OBJECT && other->unit &&
           arch_for(report->unit->image) == arch_for(other->unit->image);
}

// Each linked file is a program, and objects in a row make one together.
static bool scan_binaries(Loading *loading, GError **error) {
    Scan *scan = loading->scan;
    const ScanOptions *options = loading->options;
    if (!scan->units.count)
        return true;
    index_use_shards(&loading->index, options->shards);
    UnitReport *first = scan->units.at + loading->inputs->sources.count,
               *end = scan->units.at + scan->units.count;
    for (UnitReport *report = first; report != end; report++) {
        g_autoptr(GError) cause = NULL;
        double start = now();
        Image *image = image_open_as(report->path, &options->image, &cause);
        if (image)
            load(report, image, options->near, options->jobs, &scan->arena);
        else
            *report = (UnitReport){report->path, arena_printf(&scan->arena, "%s", cause->message),
                                   .state = UNIT_FAILED};
        scan->load_seconds += now() - start;
        index_admit_binary(loading->index, report->unit);
        if (!report->unit && scan->units.count == 1 && !shard_is_made(options->shards))
            return error_set(error, "%s", report->cause);
        if (report->cause &&
            g_str_has_prefix(report->cause, arena_printf(&scan->arena, "%s: ", report->path)))
            report->cause += strlen(report->path) + 2;
        if (report != first && !(is_object_like(first, report) && is_object_like(report, first))) {
            explore(scan, options, loading->index, first, (uint32_t)(report - first));
            first = report;
        }
        tick(loading);
    }
    explore(scan, options, loading->index, first, (uint32_t)(end - first));
    return true;
}

Scan *scan_run(const char *const *paths, const ScanOptions *options, GError **error) {
    Scan *scan = g_new0(Scan, 1);
    Arena *arena = &scan->arena;
    Inputs inputs = {options->mode,
                     options->exclude,
                     options->flags,
                     .arena = arena,
                     .runs_build_scripts = options->runs_build_scripts,
                     .features = options->features,
                     .seconds = options->seconds};
    Loading loading = {scan, options, &inputs, NULL, 0, NULL};
    scan->profile = options->profile;
    scan->arenas.at = ARENA_NEW(arena, Arena, options->jobs);
    scan->arenas.count = options->jobs;
    bool is_done =
        inputs_gather(&inputs, paths, error) && scan_share(&inputs, options->shards, error);
    scan->mode = inputs.mode;
    scan->excluded = inputs.excluded;
    scan->repeated = inputs.repeated;
    scan->databases = inputs.databases;
    VEC_EACH (source, inputs.sources)
        VEC_PUSH(arena, scan->units, (UnitReport){source->path, .is_source = true});
    VEC_EACH (binary, inputs.binaries)
        VEC_PUSH(arena, scan->units, (UnitReport){.path = *binary});
    is_done = is_done && scan_sources(&loading, error) && scan_binaries(&loading, error);
    index_close(loading.index, arena);
    if (is_done && scan->counts.solver_queries && !prover_version())
        is_done = error_set(error, "cannot load libz3, which checks paths; install libz3-4");
    if (!is_done) {
        scan_free(scan);
        return NULL;
    }
    results_finish(scan);
    return scan;
}

void scan_free(Scan *scan) {
    if (!scan)
        return;
    VEC_EACH (report, scan->units)
        unit_unload(report->unit);
    scan_free(scan->next);
    VEC_EACH (arena, scan->arenas)
        arena_free(arena);
    arena_free(&scan->arena);
    g_free(scan);
}
