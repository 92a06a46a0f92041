// Puts the chosen answers in the C file, each under a comment that says what it is.
#include "refine/refine.h"

#include "decompile/unit.h"

static const json_t *round_of(const json_t *record, size_t number) {
    return json_array_get(json_object_get(record, "rounds"), number - 1);
}

const json_t *refine_chosen(const json_t *record) {
    return round_of(record, (size_t)get_number(record, "chosen_round"));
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

static void print_all(GString *out, const RefineOptions *options, json_t *const *records) {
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

// Where the first error is in the text, or NULL if it compiles or there is no telling.
static const char *first_error(const Program *program, const char *text) {
    VerifyUnit unit = {.path = "the file", .text = text, .exact = true};
    Verification found = {0};
    verify(program, &unit, &(VerifyOptions){.jobs = 1, .only_compiles = true}, &found, NULL);
    const char *at = found.errors.count ? text : NULL;
    for (uint32_t line = 1; at && line < found.errors.at->line; line++)
        at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    arena_free(&found.arena);
    return at;
}

// Gives up the last accepted answer that starts before `error`. False if there is none.
static bool drop_before(const Program *program, json_t **records, const char *text,
                        const char *error) {
    json_t *last = NULL;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const char *code = field_is(records[i], "result", "refined")
                               ? get_text(refine_chosen(records[i]), "code")
                               : NULL;
        const char *start = code ? strstr(text, code) : NULL;
        if (start && start <= error)
            last = records[i];
        text = start ? start + strlen(code) : text;
    }
    if (!last)
        return false;
    set_text(last, "result", "own");
    json_object_del(last, "chosen_round");
    json_object_set_new(last, "was_dropped", json_true());
    return true;
}

void refine_print(GString *out, const RefineOptions *options, json_t **records) {
    const Decompilation *d = options->decompilation;
    uint32_t selected = 0;
    for (uint32_t i = 0; i < d->program->functions.count; i++)
        selected += d->functions[i].selected;
    const char *error;
    // Each answer compiled by itself, but two may have helpers of one name.
    do
        print_all(out, options, records);
    while (selected > 1 && options->settings->fallback &&
           (error = first_error(d->program, out->str)) &&
           drop_before(d->program, records, out->str, error));
}
