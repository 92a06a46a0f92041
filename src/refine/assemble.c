// Puts the chosen answers in the C file, each under a comment that says what it is.
#include "refine/refine.h"

#include "decompile/unit.h"

static const json_t *round_of(const json_t *record, size_t number) {
    return json_array_get(json_object_get(record, "rounds"), number - 1);
}

const json_t *refine_chosen(const json_t *record) {
    return round_of(record, (size_t)get_number(record, "chosen_round"));
}

const json_t *refine_last(const json_t *record) {
    return round_of(record, json_array_size(json_object_get(record, "rounds")));
}

static const char *remark_of(const RefineOptions *options, uint32_t function, const json_t *record,
                             Arena *arena) {
    const Decompilation *d = options->decompilation;
    const json_t *chosen = refine_chosen(record);
    const char *verdict = d->functions[function].remark ? d->functions[function].remark : "";
    size_t rounds = json_array_size(json_object_get(record, "rounds"));
    if (!chosen)
        return arena_printf(
            arena, "Assay's own C, since %s.\n%s",
            !record                           ? "the model was not asked"
            : get_flag(record, "was_dropped") ? "the answer clashes with another function's"
            : rounds > 1 ? arena_printf(arena, "none of %zu answers was accepted", rounds)
                         : "the answer was not accepted",
            verdict);
    const char *origin = arena_printf(arena, "Written by %s in round %.0f",
                                      options->settings->model, get_number(chosen, "round"));
    if (field_is(record, "result", "rejected"))
        return arena_printf(arena, "%s, and NOT accepted: %s.\n", origin,
                            get_text(chosen, "outcome"));
    if (!get_number(chosen, "inputs"))
        return arena_printf(arena, "%s. It compiles, and was not run.\n", origin);
    return arena_printf(arena, "%s. It agrees on %.0f inputs, which reached %.0f of %u blocks.\n",
                        origin, get_number(chosen, "inputs"), get_number(chosen, "blocks_reached"),
                        verify_block_count(&d->program->functions.at[function]));
}

static void print_alone(GString *out, const Decompilation *draft, uint32_t function,
                        const char *code) {
    Unit unit;
    unit_collect(&unit, draft);
    unit_print_build_line(out, &unit);
    unit_print_dialect(out, &unit, true);
    g_string_append_c(out, '\n');
    unit_print_remark(out, draft->functions[function].remark);
    g_string_append(out, code);
    unit_free(&unit);
}

void refine_print(GString *out, const RefineOptions *options, json_t *const *records) {
    Arena arena = {0};
    Decompilation draft = subject_draft(options->decompilation, UINT32_MAX, &arena);
    g_string_truncate(out, 0);
    for (uint32_t i = 0; i < draft.program->functions.count && !out->len; i++) {
        const json_t *chosen = refine_chosen(records[i]);
        if (draft.functions[i].selected)
            draft.functions[i].remark = remark_of(options, i, records[i], &arena);
        if (get_flag(chosen, "stands_alone"))
            print_alone(out, &draft, i, get_text(chosen, "code"));
        else if (chosen)
            subject_replace(&draft, i, get_text(chosen, "code"), &arena);
    }
    if (!out->len)
        unit_print(out, &draft);
    arena_free(&arena);
}

// The compiler's errors, or none if there is no telling. The caller frees the arena.
static Verification compile(const RefineOptions *options, json_t *const *records, GString *text) {
    refine_print(text, options, records);
    VerifyUnit unit = {.path = "the file", .text = text->str, .exact = true};
    Verification found = {0};
    verify(options->decompilation->program, &unit,
           &(VerifyOptions){.jobs = 1, .only_compiles = true}, &found, NULL);
    return found;
}

// The accepted answer that holds the error; else the last before it that has the name which the
// message quotes; else, if `must`, the last before it.
static json_t *blame(const Program *program, json_t *const *records, const char *text,
                     const CompilerError *error, bool must) {
    const char *at = text, *quote = strchr(error->message, '\'');
    for (uint32_t line = 1; line < error->line && strchr(at, '\n'); line++)
        at = strchr(at, '\n') + 1;
    g_autofree char *name = quote ? g_strndup(quote + 1, strcspn(quote + 1, "'")) : NULL;
    json_t *last = NULL, *naming = NULL;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const char *code = field_is(records[i], "result", "refined")
                               ? get_text(refine_chosen(records[i]), "code")
                               : NULL;
        const char *start = code ? strstr(text, code) : NULL;
        if (!start || start > at)
            continue;
        text = start + strlen(code);
        if (at < text)
            return records[i];
        last = records[i];
        naming = name && strstr(code, name) ? last : naming;
    }
    return naming || !must ? naming : last;
}

// Each answer compiled by itself, but two may have helpers or types of one name.
void refine_settle(const RefineOptions *options, json_t **records) {
    const Program *program = options->decompilation->program;
    uint32_t selected = 0, accepted = 0;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        selected += options->decompilation->functions[i].selected;
        accepted += field_is(records[i], "result", "refined");
    }
    g_autoptr(GString) text = g_string_new(NULL), own_text = g_string_new(NULL);
    g_autofree json_t **none = g_new0(json_t *, program->functions.count);
    Verification own = {0};
    for (bool again = accepted && (selected > 1 || options->decompilation->whole) &&
                      options->settings->fallback;
         again;) {
        Verification found = compile(options, records, text);
        if (found.errors.count && !own_text->len)
            own = compile(options, none, own_text);
        json_t *guilty = NULL;
        // Errors that Assay's own C has too are no answer's fault.
        for (uint32_t i = 0;
             found.errors.count > own.errors.count && i < found.errors.count && !guilty; i++)
            guilty = blame(program, records, text->str, &found.errors.at[i], !own.errors.count);
        arena_free(&found.arena);
        if ((again = guilty)) {
            set_text(guilty, "result", "own");
            json_object_del(guilty, "chosen_round");
            json_object_set_new(guilty, "was_dropped", json_true());
        }
    }
    arena_free(&own.arena);
}
