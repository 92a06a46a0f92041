// Checks a decompilation, and puts each verdict above its function.
#include "api/decompilation.h"
#include "api/verification.h"
#include "decompile/unit.h"

typedef struct {
    AssayVerification *result;
    Decompilation draft; // the decompilation, less the functions that do not compile
    GString *text;
} Attempt;

static void add_address(void *addresses, const CSymbol *symbol) {
    g_hash_table_insert(addresses, (void *)symbol->name, GSIZE_TO_POINTER(symbol->address));
}

static void add_extent(void *extents, const CSymbol *symbol) {
    if (symbol->kind == C_GLOBAL)
        g_hash_table_insert(extents, (void *)symbol->name,
                            (void *)&((const Global *)symbol)->extent);
}

static uint32_t count_lines(const char *start, const char *end) {
    uint32_t count = 0;
    for (; start < end; start++)
        count += *start == '\n';
    return count;
}

// Leaves out the functions in which the compiler found errors. False if there are none.
static bool drop_refused(Attempt *attempt) {
    Verification *found = &attempt->result->found;
    const char *at = attempt->text->str;
    uint32_t line = 1;
    bool dropped = false;
    for (uint32_t i = 0; i < attempt->draft.program->functions.count; i++) {
        DecompiledFunction *function = &attempt->draft.functions[i];
        const char *start =
            function->selected && !function->failure ? strstr(at, function->c.text) : NULL;
        if (!start)
            continue;
        uint32_t first = line + count_lines(at, start);
        at = start + strlen(function->c.text);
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

static bool check(Attempt *attempt, const VerifyOptions *options, GError **error) {
    const Decompilation *draft = &attempt->draft;
    const Program *program = draft->program;
    Verification *found = &attempt->result->found;
    g_autoptr(GHashTable) addresses = g_hash_table_new(g_str_hash, g_str_equal);
    unit_visit_symbols(draft, add_address, addresses);
    g_autoptr(GHashTable) extents = g_hash_table_new(g_str_hash, g_str_equal);
    unit_visit_symbols(draft, add_extent, extents);
    VerifyPrototype *prototypes =
        ARENA_NEW(&found->arena, VerifyPrototype, program->functions.count);
    bool *selected = ARENA_NEW(&found->arena, bool, program->functions.count);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        prototypes[i] =
            (VerifyPrototype){draft->symbols[i].type, draft->functions[i].unused_parameters};
        selected[i] = draft->functions[i].selected && !draft->functions[i].failure;
    }
    unit_print(g_string_truncate(attempt->text, 0), draft);
    VerifyUnit unit = {.path = arena_printf(&found->arena, "the C for %s", program->image->path),
                       .text = attempt->text->str,
                       .exact = true,
                       .addresses = addresses,
                       .extents = extents,
                       .prototypes = prototypes,
                       .selected = selected};
    return verify(program, &unit, options, found, error);
}

static void explain_unchecked(const Decompilation *decompilation, Attempt *attempt) {
    Verification *found = &attempt->result->found;
    for (uint32_t i = 0; i < decompilation->program->functions.count; i++) {
        const DecompiledFunction *function = &decompilation->functions[i];
        const char *reason = attempt->draft.functions[i].failure;
        if (function->failure)
            reason = arena_printf(&found->arena, "it was not decompiled: %s", function->failure);
        if (function->selected && !found->verdicts[i].kind)
            found->verdicts[i] = (Verdict){.kind = VERDICT_UNCHECKED,
                                           .reason = reason ? reason : "its C defines no function"};
    }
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
    const Decompilation *whole = decompilation->decompilation;
    g_autoptr(GString) text = g_string_new(NULL);
    Attempt attempt = {g_new(AssayVerification, 1), *whole, text};
    *attempt.result = (AssayVerification){.file = decompilation->file, .seed = options->seed};
    attempt.draft.functions =
        arena_copy(&attempt.result->found.arena, whole->functions,
                   whole->program->functions.count * sizeof *whole->functions);
    VerifyOptions effort = verification_options(decompilation->file, options);
    for (GError *cause = NULL; !check(&attempt, &effort, &cause); g_clear_error(&cause)) {
        if (!drop_refused(&attempt)) {
            assay_verification_free(attempt.result);
            return api_fail_with(error, cause);
        }
    }
    explain_unchecked(whole, &attempt);
    AssayStatus status = verification_collect(attempt.result);
    assay_verification_free(decompilation->verification);
    decompilation->verification = attempt.result;
    add_remarks(decompilation);
    return status;
}
