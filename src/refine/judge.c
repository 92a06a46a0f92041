#include "refine/judge.h"

#include "refine/answer.h"

enum { SHOWN_ERRORS = 3, SHOWN_CALLS = 3, SHOWN_GIVEN = 8 };

static bool has(const Judge *judge, Feature feature) {
    return judge->settings->features & feature;
}

static const Program *program_of(const Judge *judge) {
    return judge->subject->decompilation->program;
}

static VerifyOptions options_of(const Judge *judge) {
    const Settings *settings = judge->settings;
    return (VerifyOptions){
        .jobs = 1,
        .inputs = settings->inputs,
        .steps = settings->steps,
        .seed = settings->seed,
        .counterexamples = SHOWN_CALLS,
        .first = judge->counterexamples.at,
        .first_count = has(judge, FEATURE_MEMORY) ? judge->counterexamples.count : 0,
        .blindness = (has(judge, FEATURE_TYPED_SEEDS) ? 0 : BLIND_TO_TYPES) |
                     (has(judge, FEATURE_RICH_OBSERVABLES) ? 0 : BLIND_TO_MEMORY) |
                     (has(judge, FEATURE_ADDRESS_FREE) ? 0 : BLIND_TO_MOVES),
        .only_compiles = !has(judge, FEATURE_FUZZER)};
}

// What it finds stays in the judge's arena.
static bool check(Judge *judge, const char *text, const VerifyOptions *options, Verification *found,
                  GError **error) {
    const Subject *subject = judge->subject;
    bool *selected = ARENA_NEW(judge->arena, bool, program_of(judge)->functions.count);
    selected[subject->function] = true;
    VerifyUnit unit = {.path = "the answer",
                       .text = text,
                       .untrusted = true,
                       .addresses = subject->addresses,
                       .extents = subject->extents,
                       .selected = selected};
    *found = (Verification){.arena = *judge->arena};
    bool checked = verify(program_of(judge), &unit, options, found, error);
    *judge->arena = found->arena;
    return checked;
}

// Errors count their lines from the start of the answer.
static const char *text_of(const Judge *judge, const Judgement *judgement) {
    return judgement->stands_alone ? judgement->code
                                   : arena_printf(judge->arena, "%s#line 1\n%s",
                                                  judge->subject->context, judgement->code);
}

static const char *compiler_feedback(const Judge *judge, const char *code,
                                     const Verification *found) {
    g_autoptr(GString) out = g_string_new("It does not compile:");
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
    for (uint32_t i = 0; i < MIN(found->errors.count, SHOWN_ERRORS); i++) {
        const CompilerError *error = &found->errors.at[i];
        g_string_append_printf(out, "\nline %u: %s", error->line, error->message);
        if (error->line - 1 < g_strv_length(lines))
            g_string_append_printf(out, "\n    %s", g_strstrip(lines[error->line - 1]));
    }
    return arena_printf(judge->arena, "%s", out->str);
}

static void add_example(const Judge *judge, GString *out, const Verdict *example) {
    if (example->call && has(judge, FEATURE_TYPED_DECODE)) {
        g_auto(GStrv) given = g_strsplit(example->given ? example->given : "", "\n", -1);
        g_string_append_printf(out, "\nFor %s", example->call);
        for (unsigned i = 0; given[i] && i < SHOWN_GIVEN; i++)
            g_string_append_printf(out, *given[i] ? "\n  with %s" : "%s", given[i]);
    }
    g_string_append_printf(out, "\n  the first difference is in %s", example->where);
    if (example->original)
        g_string_append_printf(out, "\n  original: %s\n  yours: %s", example->original,
                               example->candidate ? example->candidate : "");
}

static const char *difference_feedback(Judge *judge, const Verdict *verdict) {
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "It behaves differently on %u of %u inputs.", verdict->differing,
                    verdict->inputs);
    for (const Verdict *example = verdict; example; example = example->next) {
        add_example(judge, out, example);
        if (example->input.size)
            VEC_PUSH(judge->arena, judge->counterexamples, example->input);
    }
    return arena_printf(judge->arena, "%s", out->str);
}

static uint32_t own_coverage(Judge *judge) {
    VerifyOptions options = options_of(judge);
    Verification found;
    options.first_count = 0;
    if (!judge->knows_coverage && check(judge, judge->subject->own, &options, &found, NULL))
        judge->coverage = found.verdicts[judge->subject->function].blocks_reached;
    judge->knows_coverage = true;
    return judge->coverage;
}

// The check trusts a candidate's types, so one could agree by promising less than the machine code
// does. NULL if this one does not.
static const char *breach_of_contract(Judge *judge, const Verdict *verdict) {
    const Subject *subject = judge->subject;
    const Type *result = subject->decompilation->symbols[subject->function].type->target;
    bool is_truth = verdict->returns_truth && result->kind == TYPE_INT && result->size <= 4;
    if (verdict->result_size < result->size && !is_truth &&
        !subject->decompilation->functions[subject->function].failure) {
        g_autoptr(GString) name = g_string_new(NULL);
        type_print(name, result, NULL);
        return arena_printf(judge->arena,
                            "The original returns a value of type %s; yours must too.", name->str);
    }
    uint32_t total = verify_block_count(&program_of(judge)->functions.at[subject->function]);
    if (verdict->blocks_reached == total || verdict->blocks_reached >= own_coverage(judge))
        return NULL;
    return arena_printf(judge->arena,
                        "With your parameter types the inputs reach only %u of the %u blocks that "
                        "they should. Keep the types of the decompiled function.",
                        verdict->blocks_reached, judge->coverage);
}

static void read_verdict(Judge *judge, const Verdict *verdict, Judgement *judgement) {
    judgement->inputs = verdict->inputs;
    judgement->differing = verdict->differing;
    judgement->blocks_reached = verdict->blocks_reached;
    if (verdict->kind == VERDICT_NONE) {
        judgement->outcome = ROUND_NOT_COMPILED;
        judgement->feedback =
            arena_printf(judge->arena, "It does not define %s.", judge->subject->name);
    } else if (verdict->kind == VERDICT_DIFFERS) {
        judgement->outcome = ROUND_DIFFERS;
        judgement->feedback = difference_feedback(judge, verdict);
    } else if (verdict->kind == VERDICT_UNCHECKED && has(judge, FEATURE_FUZZER)) {
        judgement->outcome = ROUND_UNCHECKED;
        judgement->feedback =
            arena_printf(judge->arena, "It could not be checked: %s.", verdict->reason);
    } else {
        judgement->feedback =
            has(judge, FEATURE_CONTRACT_GATE) ? breach_of_contract(judge, verdict) : NULL;
        judgement->outcome = judgement->feedback ? ROUND_BREAKS_CONTRACT : ROUND_ACCEPTED;
    }
}

bool judge_answer(Judge *judge, const char *answer, Judgement *judgement, GError **error) {
    const Subject *subject = judge->subject;
    const char *code = answer_code(judge->arena, answer);
    Screened screened =
        code ? answer_screen(judge->arena, code, subject->shares_file)
             : (Screened){NULL, "It has no code. Answer with the function in a ```c block."};
    *judgement = (Judgement){.outcome = code ? ROUND_FORBIDDEN : ROUND_NO_CODE,
                             .code = screened.code,
                             .stands_alone = !subject->context,
                             .feedback = screened.refusal};
    if (!screened.code)
        return true;
    VerifyOptions options = options_of(judge);
    Verification found, alone;
    g_autoptr(GError) cause = NULL;
    bool checked = check(judge, text_of(judge, judgement), &options, &found, &cause);
    // Models often repeat the declarations, which is as good where no other function needs them.
    if (!checked && subject->context && !subject->shares_file &&
        check(judge, judgement->code, &options, &alone, NULL)) {
        found = alone;
        checked = judgement->stands_alone = true;
    }
    if (checked) {
        read_verdict(judge, &found.verdicts[subject->function], judgement);
        return true;
    }
    if (!found.was_compiled) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    judgement->outcome = ROUND_NOT_COMPILED;
    judgement->feedback = found.errors.count ? compiler_feedback(judge, judgement->code, &found)
                                             : arena_printf(judge->arena, "%s", cause->message);
    return true;
}

uint32_t judge_again(Judge *judge, const Judgement *judgement) {
    VerifyOptions options = options_of(judge);
    Verification found;
    options.inputs = options.first_count;
    options.counterexamples = 1;
    if (!options.inputs || judgement->outcome == ROUND_UNCHECKED)
        return judgement->outcome == ROUND_UNCHECKED ? UINT32_MAX : 0;
    return check(judge, text_of(judge, judgement), &options, &found, NULL)
               ? found.verdicts[judge->subject->function].differing
               : UINT32_MAX;
}
