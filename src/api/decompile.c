#include "api/decompilation.h"
#include "program/known/known.h"

static const Stage dump_stages[] = {[ASSAY_DUMP_NONE] = STAGE_DECODE,
                                    [ASSAY_DUMP_LIFT] = STAGE_LIFT,
                                    [ASSAY_DUMP_SIMPLIFY] = STAGE_SIMPLIFY,
                                    [ASSAY_DUMP_NOTES] = STAGE_PRINT};

static void record_times(AssayDecompilation *result) {
    result->times[TIME_LOAD] = (AssayStageTime){"load", result->file->load_seconds};
    result->times[TIME_DISCOVER] = (AssayStageTime){"discover", result->file->discover_seconds};
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        result->times[TIME_FIRST_STAGE + stage] =
            (AssayStageTime){stage_names[stage], result->decompilation->seconds[stage]};
}

AssayStatus assay_decompile(AssayFile *file, const AssayDecompileOptions *options,
                            AssayDecompilation **result, AssayError *error) {
    g_autofree bool *selected = NULL;
    *result = NULL;
    if (options->is_editable && api_program(file)->arch)
        known_start(file->program, true);
    const Program *program = api_known_program(file);
    if (api_select(file, options->selection, &selected, error))
        return ASSAY_ERROR;
    Decompilation *decompilation =
        decompile(program, &(DecompileOptions){.jobs = file->jobs,
                                               .selected = selected,
                                               .dump = dump_stages[options->dump],
                                               .progress = options->progress,
                                               .context = options->context,
                                               .is_editable = options->is_editable});
    AssayDecompilation *made = *result = g_new(AssayDecompilation, 1);
    *made = (AssayDecompilation){.file = file,
                                 .decompilation = decompilation,
                                 .dump = options->dump != ASSAY_DUMP_NONE,
                                 .timing = options->timing};
    record_times(made);
    AssayStatus status = api_has_hint_problems(file) ? ASSAY_PARTIAL : ASSAY_OK;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        if (!decompilation->functions[i].selected)
            continue;
        VEC_PUSH(&made->arena, made->selected, i);
        if (decompilation->functions[i].failure)
            status = ASSAY_PARTIAL;
    }
    return status;
}

void assay_decompilation_free(AssayDecompilation *result) {
    if (!result)
        return;
    assay_verification_free(result->verification);
    decompilation_free(result->decompilation);
    arena_free(&result->arena);
    g_free(result);
}

size_t assay_decompilation_count(const AssayDecompilation *result) {
    return result->selected.count;
}

AssayDecompiledFunction assay_decompilation_function(const AssayDecompilation *result,
                                                     size_t index) {
    uint32_t number = result->selected.at[index];
    const Function *function = &result->decompilation->program->functions.at[number];
    const DecompiledFunction *done = &result->decompilation->functions[number];
    return (AssayDecompiledFunction){
        .address = function->address,
        .size = function->size,
        .name = function->name,
        .prototype = done->failure ? NULL : done->c.prototype,
        .c = done->failure ? NULL : done->c.text,
        .failed_stage = done->failure ? stage_names[done->failed_stage] : NULL,
        .failure = done->failure,
        .intrinsics = done->intrinsics,
    };
}

const AssayStageTime *assay_decompilation_times(const AssayDecompilation *result) {
    return result->times;
}
