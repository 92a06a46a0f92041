// Checks other people's C. verify_own.c checks ours.
#include "api/decompilation.h"
#include "api/verification.h"

#include <errno.h>
#include <unistd.h>

VerifyOptions verification_options(const AssayFile *file, const AssayVerifyOptions *options) {
    return (VerifyOptions){.jobs = file->jobs,
                           .inputs = options->inputs,
                           .steps = options->steps,
                           .seed = options->seed,
                           .progress = options->progress,
                           .context = options->context};
}

AssayStatus verification_collect(AssayVerification *result) {
    const Program *program = result->file->program;
    bool differs = false, unchecked = false;
    VEC_EACH (function, program->functions) {
        const Verdict *v = &result->found.verdicts[function - program->functions.at];
        if (!v->kind)
            continue;
        uint32_t total = verify_block_count(function);
        differs |= v->kind == VERDICT_DIFFERS;
        unchecked |= v->kind == VERDICT_UNCHECKED;
        VEC_PUSH(&result->found.arena, result->functions,
                 (AssayVerifiedFunction){
                     .address = function->address,
                     .name = function->name,
                     .verdict = v->kind == VERDICT_AGREES    ? ASSAY_AGREES
                                : v->kind == VERDICT_DIFFERS ? ASSAY_DIFFERS
                                                             : ASSAY_UNCHECKED,
                     .inputs = v->inputs,
                     .differing = v->differing,
                     .blocks_reached = v->blocks_reached,
                     .blocks_total = total,
                     .thin = v->kind == VERDICT_AGREES && 2 * v->blocks_reached < total,
                     .reason = v->reason,
                     .call = v->call,
                     .given = v->given,
                     .where = v->where,
                     .original = v->original,
                     .candidate = v->candidate,
                 });
    }
    return differs ? ASSAY_FINDINGS : unchecked ? ASSAY_PARTIAL : ASSAY_OK;
}

static AssayStatus check_candidate(AssayVerification *result, const AssayVerifyOptions *options,
                                   const bool *selected, AssayError *error) {
    const Program *program = result->file->program;
    const char *path = result->candidate;
    if (!options->candidate_text && access(path, R_OK))
        return api_fail(error, "%s: %s", path, g_strerror(errno));
    if (!options->candidate_text && g_file_test(path, G_FILE_TEST_IS_DIR))
        return api_fail(error, "%s: is a folder; give a C file", path);
    VerifyUnit unit = {.path = path, .text = options->candidate_text, .selected = selected};
    VerifyOptions effort = verification_options(result->file, options);
    GError *cause = NULL;
    if (!verify(program, &unit, &effort, &result->found, &cause))
        return api_fail_with(error, cause);
    for (uint32_t i = 0; selected && i < program->functions.count; i++)
        if (selected[i] && !result->found.verdicts[i].kind)
            result->found.verdicts[i] =
                (Verdict){.kind = VERDICT_UNCHECKED, .reason = "the candidate does not define it"};
    AssayStatus status = verification_collect(result);
    if (!result->functions.count)
        return api_fail(error,
                        "%s: defines no function of %s; use a name from `assay functions`, or say "
                        "which one it is with --function",
                        path, program->image->path);
    return status;
}

static AssayStatus verify_decompiled(AssayFile *file, const AssayVerifyOptions *options,
                                     AssayVerification **result, AssayError *error) {
    AssayDecompilation *decompilation;
    AssayDecompileOptions wanted = {.selection = options->selection};
    if (assay_decompile(file, &wanted, &decompilation, error) == ASSAY_ERROR)
        return ASSAY_ERROR;
    AssayStatus status = assay_decompilation_verify(decompilation, options, error);
    *result = g_steal_pointer(&decompilation->verification);
    assay_decompilation_free(decompilation);
    return status;
}

AssayStatus assay_verify(AssayFile *file, const AssayVerifyOptions *options,
                         AssayVerification **result, AssayError *error) {
    g_autofree bool *selected = NULL;
    *result = NULL;
    if (!options->candidate && !options->candidate_text)
        return verify_decompiled(file, options, result, error);
    if (api_select(file, options->selection, &selected, error))
        return ASSAY_ERROR;
    AssayVerification *made = g_new(AssayVerification, 1);
    *made = (AssayVerification){.file = file, .seed = options->seed};
    made->candidate = arena_printf(&made->found.arena, "%s",
                                   options->candidate ? options->candidate : "the candidate");
    AssayStatus status = check_candidate(made, options, selected, error);
    if (status == ASSAY_ERROR)
        assay_verification_free(made);
    else
        *result = made;
    return status;
}

void assay_verification_free(AssayVerification *result) {
    if (!result)
        return;
    arena_free(&result->found.arena);
    g_free(result);
}

size_t assay_verification_count(const AssayVerification *result) {
    return result->functions.count;
}

const AssayVerifiedFunction *assay_verification_function(const AssayVerification *result,
                                                         size_t index) {
    return &result->functions.at[index];
}
