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
    // Another decompiler's names are bound by the addresses in them.
    bool has_our_names = subject->context || text == subject->own;
    VerifyUnit unit = {.path = "the answer",
                       .text = text,
                       .untrusted = text != subject->own,
                       .addresses = has_our_names ? subject->addresses : NULL,
                       .extents = has_our_names ? subject->extents : NULL,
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
        if (g_strv_length(given) > SHOWN_GIVEN + 1)
            g_string_append_printf(out, "\n  and %u more values",
                                   g_strv_length(given) - 1 - SHOWN_GIVEN);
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
static const char *narrowed_type(const Judge *judge, const Verdict *verdict) {
    const Subject *subject = judge->subject;
    const Type *type = subject->decompilation->symbols[subject->function].type,
               *result = type->target;
    if (subject->decompilation->functions[subject->function].failure)
        return NULL;
    bool is_truth = verdict->returns_truth && result->kind == TYPE_INT && result->size <= 4;
    if (verdict->result_size < result->size && !is_truth) {
        g_autoptr(GString) name = g_string_new(NULL);
        type_print(name, result, NULL);
        return arena_printf(judge->arena,
                            "The original returns a value of type %s; yours must too.", name->str);
    }
    uint64_t theirs = verdict->word_sizes, ours = verify_word_sizes(type);
    for (unsigned i = 1; theirs; i++, theirs >>= 8, ours >>= 8)
        if ((uint8_t)theirs < (uint8_t)ours)
            return arena_printf(judge->arena,
                                "Parameter %u, not counting floats, has %u bytes in the original; "
                                "yours must too.",
                                i, (uint8_t)ours);
    return NULL;
}

// Assay's own C is as likely to be right where no input went, and a model's is not.
static const char *lost_coverage(Judge *judge, const Verdict *verdict) {
    uint32_t total = verify_block_count(&program_of(judge)->functions.at[judge->subject->function]);
    uint32_t needed =
        verdict->blocks_reached == total ? total : MAX(own_coverage(judge), total - total / 4);
    if (verdict->blocks_reached >= needed)
        return NULL;
    return arena_printf(judge->arena,
                        "With your parameter types the inputs reach only %u of the %u blocks that "
                        "they should. Keep the types of the decompiled function.",
                        verdict->blocks_reached, needed);
}

// The check makes one call of one function, so it can't see what else a definition would change:
// another function's calls, the link, or the next call. NULL if there is no such definition.
static const char *stray_definition(const Judge *judge, const Verification *found) {
    const Subject *subject = judge->subject;
    const Function *own = &program_of(judge)->functions.at[subject->function];
    VEC_EACH (each, found->definitions) {
        const char *advice = NULL;
        if (each->is_variable)
            advice =
                g_hash_table_contains(subject->addresses, each->name)
                    ? NULL
                    : "would keep its value between calls; make it const, or an ordinary local";
        else if (each->original == own)
            advice = each->is_external ? NULL : "must not be static";
        else if (g_str_equal(each->name, "main") || (each->original && subject->context))
            advice = "must not be defined here";
        else if (each->is_external && subject->shares_file)
            advice = "is a helper, so it must be static";
        if (advice)
            return arena_printf(judge->arena, "%s %s.", each->name, advice);
    }
    return NULL;
}

static void read_verdict(Judge *judge, const Verification *found, Judgement *judgement) {
    const Verdict *verdict = &found->verdicts[judge->subject->function];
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
        if (has(judge, FEATURE_CONTRACT_GATE) &&
            !(judgement->feedback = stray_definition(judge, found)) &&
            !(judgement->feedback = narrowed_type(judge, verdict)))
            judgement->feedback = lost_coverage(judge, verdict);
        judgement->outcome = judgement->feedback ? ROUND_BREAKS_CONTRACT : ROUND_ACCEPTED;
    }
}

bool judge_answer(Judge *judge, const char *answer, Judgement *judgement, GError **error) {
    const Subject *subject = judge->subject;
    const char *code = answer_code(judge->arena, answer, subject->name);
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
        read_verdict(judge, &found, judgement);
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
