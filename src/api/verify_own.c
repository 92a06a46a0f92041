// Checks a decompilation, and puts each verdict above its function.
#include "api/decompilation.h"
#include "api/verification.h"
#include "base/pool.h"
#include "decompile/unit.h"

// clang takes a hundred times the memory of its input, so a large file goes in batches. Each batch
// describes the whole file to the emulator again, so there are never many.
enum { BATCH_BYTES = 400000, MAX_BATCHES = 128 };

typedef struct {
    uint32_t first, end; // of the program's functions
    GError *error;
} Batch;

typedef struct {
    const Decompilation *decompilation;
    Verification *found;
    VerifyOptions options; // for one batch
    const AssayVerifyOptions *given;
    VerifyPrototype *prototypes;
    VEC(Batch) batches;
    GMutex lock; // over `found`
    _Atomic uint32_t done;
    uint32_t total;
} Run;

// The checking of one batch.
typedef struct {
    Decompilation draft; // it selects the batch; what does not compile counts as failed
    GString *text;
    Verification found;
} Attempt;

static size_t text_size(const DecompiledFunction *function) {
    return function->selected && !function->failure ? strlen(function->c.text) : 0;
}

static uint32_t count_lines(const char *start, const char *end) {
    uint32_t count = 0;
    for (; start < end; start++)
        count += *start == '\n';
    return count;
}

// Leaves out the functions in which the compiler found errors. False if there are none.
static bool drop_refused(Attempt *attempt) {
    Verification *found = &attempt->found;
    const char *at = attempt->text->str;
    uint32_t line = 1;
    bool dropped = false;
    for (uint32_t i = 0; i < attempt->draft.program->functions.count; i++) {
        DecompiledFunction *function = &attempt->draft.functions[i];
        if (!text_size(function))
            continue;
        const char *text = strstr(function->c.text, function->c.prototype);
        const char *start = text ? strstr(at, text) : NULL;
        if (!start)
            continue;
        uint32_t first = line + count_lines(at, start);
        at = start + strlen(text);
        line = first + count_lines(start, at);
        VEC_EACH (fault, found->errors) {
            if (function->failure || fault->line < first || fault->line >= line)
                continue;
            g_autofree char *message = g_strescape(fault->message, "\"");
            function->failure = arena_printf(&found->arena, "its C does not compile: %s", message);
            dropped = true;
        }
    }
    found->errors.count = 0;
    return dropped;
}

// Nothing is static, as in a project. The assembler would settle a static function's mention of its
// own address, which must be the original's.
static void print_draft(GString *out, const Decompilation *draft) {
    Unit unit;
    unit_collect(&unit, draft);
    unit_print_preamble(out, &unit);
    unit_print_declarations(out, &unit, UNIT_SHARED);
    unit_print_objects(out, &unit, UNIT_SHARED);
    for (uint32_t i = 0; i < draft->program->functions.count; i++)
        unit_print_function(out, &unit, i, UNIT_SHARED);
    unit_free(&unit);
}

static bool check(const Run *run, Attempt *attempt, GError **error) {
    const Decompilation *draft = &attempt->draft;
    const Program *program = draft->program;
    Verification *found = &attempt->found;
    g_autoptr(GHashTable) addresses = unit_addresses(draft), extents = unit_extents(draft);
    bool *selected = ARENA_NEW(&found->arena, bool, program->functions.count);
    for (uint32_t i = 0; i < program->functions.count; i++)
        selected[i] = draft->functions[i].selected && !draft->functions[i].failure;
    print_draft(g_string_truncate(attempt->text, 0), draft);
    VerifyUnit unit = {.path = arena_printf(&found->arena, "the C for %s", program->image->path),
                       .text = attempt->text->str,
                       .exact = true,
                       .addresses = addresses,
                       .extents = extents,
                       .prototypes = run->prototypes,
                       .selected = selected};
    return verify(program, &unit, &run->options, found, error);
}

static void keep_verdict(Run *run, const Attempt *attempt, uint32_t index) {
    Arena *arena = &run->found->arena;
    const char *failure = run->decompilation->functions[index].failure;
    const char *refusal = attempt->draft.functions[index].failure;
    Verdict verdict = attempt->found.verdicts[index];
    if (!verdict.kind)
        verdict =
            (Verdict){.kind = VERDICT_UNCHECKED,
                      .reason = failure ? arena_printf(arena, "it was not decompiled: %s", failure)
                                : refusal ? refusal
                                          : "its C defines no function"};
    const char **texts[] = {&verdict.reason, &verdict.call,     &verdict.given,
                            &verdict.where,  &verdict.original, &verdict.candidate};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i])
            *texts[i] = arena_printf(arena, "%s", *texts[i]);
    run->found->verdicts[index] = verdict;
}

static void check_batch(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    (void)worker;
    Run *run = context;
    Batch *batch = &run->batches.at[index];
    const Decompilation *whole = run->decompilation;
    uint32_t count = whole->program->functions.count;
    g_autoptr(GString) text = g_string_new(NULL);
    Attempt attempt = {.draft = *whole, .text = text};
    attempt.draft.functions =
        arena_copy(scratch, whole->functions, count * sizeof *whole->functions);
    // A resolver's C would take the place of the original's indirect function.
    for (uint32_t i = 0; i < count; i++)
        attempt.draft.functions[i].selected &=
            batch->first <= i && i < batch->end &&
            !function_is_resolver(&whole->program->functions.at[i]);
    while (!check(run, &attempt, &batch->error) && drop_refused(&attempt))
        g_clear_error(&batch->error);
    g_mutex_lock(&run->lock);
    for (uint32_t i = batch->first; i < batch->end; i++)
        if (whole->functions[i].selected)
            keep_verdict(run, &attempt, i);
    g_mutex_unlock(&run->lock);
    arena_free(&attempt.found.arena);
}

static void plan_batches(Run *run) {
    const Decompilation *d = run->decompilation;
    Arena *arena = &run->found->arena;
    uint32_t count = d->program->functions.count;
    size_t total = 0, size = 0;
    run->prototypes = ARENA_NEW(arena, VerifyPrototype, count);
    for (uint32_t i = 0; i < count; i++) {
        run->prototypes[i] =
            (VerifyPrototype){d->symbols[i].type, d->functions[i].unused_parameters,
                              d->functions[i].places, d->functions[i].private_result};
        run->total += text_size(&d->functions[i]) > 0;
        total += text_size(&d->functions[i]);
    }
    VEC_PUSH(arena, run->batches, (Batch){0});
    for (uint32_t i = 0; i < count; i++) {
        if (size > MAX(BATCH_BYTES, total / MAX_BATCHES) && d->functions[i].selected) {
            VEC_PUSH(arena, run->batches, (Batch){.first = i});
            size = 0;
        }
        size += text_size(&d->functions[i]);
        run->batches.at[run->batches.count - 1].end = i + 1;
    }
}

static void tick(void *context, uint32_t done, uint32_t total) {
    (void)done, (void)total;
    Run *run = context;
    if (run->given->progress)
        run->given->progress(run->given->context, ++run->done, run->total);
}

static bool check_all(const AssayDecompilation *decompilation, const AssayVerifyOptions *options,
                      Verification *found, GError **error) {
    Run run = {.decompilation = decompilation->decompilation,
               .found = found,
               .options = verification_options(decompilation->file, options),
               .given = options};
    found->verdicts =
        ARENA_NEW(&found->arena, Verdict, run.decompilation->program->functions.count);
    plan_batches(&run);
    unsigned jobs = MIN(run.options.jobs, run.batches.count);
    run.options.jobs /= jobs;
    run.options.progress = tick;
    run.options.context = &run;
    g_mutex_init(&run.lock);
    pool_for(jobs, run.batches.count, check_batch, &run);
    g_mutex_clear(&run.lock);
    VEC_EACH (batch, run.batches) {
        if (!*error)
            *error = g_steal_pointer(&batch->error);
        g_clear_error(&batch->error);
    }
    return !*error;
}

static void add_remarks(AssayDecompilation *result) {
    const Program *program = result->decompilation->program;
    g_autoptr(GString) remark = g_string_new(NULL);
    VEC_EACH (function, result->verification->functions) {
        uint32_t index = program_function_at(program, function->address) - program->functions.at;
        verification_print(g_string_truncate(remark, 0), function, "Verdict: ", "  ");
        result->decompilation->functions[index].remark =
            arena_printf(&result->arena, "%s", remark->str);
    }
}

AssayStatus assay_decompilation_verify(AssayDecompilation *decompilation,
                                       const AssayVerifyOptions *options, AssayError *error) {
    AssayVerification *result = g_new(AssayVerification, 1);
    *result = (AssayVerification){.file = decompilation->file, .seed = options->seed};
    GError *cause = NULL;
    if (!check_all(decompilation, options, &result->found, &cause)) {
        assay_verification_free(result);
        return api_fail_with(error, cause);
    }
    AssayStatus status = verification_collect(result);
    assay_verification_free(decompilation->verification);
    decompilation->verification = result;
    add_remarks(decompilation);
    return status;
}
