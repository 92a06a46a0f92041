#include "refine/loop.h"

#include <sys/resource.h>

#define X(name, text) text,
static const char *const outcome_names[] = {OUTCOMES(X)};
#undef X

json_t *loop_record(const Loop *loop) {
    const Subject *subject = loop->subject;
    uint64_t address = subject->decompilation->program->functions.at[subject->function].address;
    return json_pack("{s:s,s:s,s:s,s:[]}", "address",
                     arena_printf(loop->arena, "0x%" G_GINT64_MODIFIER "x", address), "name",
                     subject->name, "result", "own", "rounds");
}

Judgement loop_unanswered(Reply reply) {
    static const RoundOutcome outcomes[] = {[CHAT_CUT_OFF] = ROUND_CUT_OFF,
                                            [CHAT_REFUSED] = ROUND_REFUSED,
                                            [CHAT_BROKEN] = ROUND_BROKEN,
                                            [CHAT_TOO_LONG] = ROUND_TOO_LONG};
    return (Judgement){.outcome = outcomes[reply.end], .feedback = reply.text};
}

Instant loop_now(void) {
    Instant now = {(double)g_get_monotonic_time() / G_USEC_PER_SEC, 0};
    for (int i = 0; i < 2; i++) {
        struct rusage usage;
        getrusage(i ? RUSAGE_CHILDREN : RUSAGE_THREAD, &usage);
        now.cpu += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC;
    }
    return now;
}

void loop_add_round(const Loop *loop, json_t *record, Reply reply, const Judgement *judgement,
                    Instant asked, Instant answered) {
    Instant now = loop_now();
    json_t *rounds = json_object_get(record, "rounds"), *round = json_object();
    json_array_append_new(rounds, round);
    set_number(round, "round", (double)json_array_size(rounds));
    set_text(round, "outcome", outcome_names[judgement->outcome]);
    set_text(round, "feedback", judgement->feedback);
    set_text(round, "code", judgement->code);
    json_object_set_new(round, "stands_alone", json_boolean(judgement->stands_alone));
    set_number(round, "inputs", judgement->inputs);
    set_number(round, "differing", judgement->differing);
    set_number(round, "blocks_reached", judgement->blocks_reached);
    set_number(round, "prompt_tokens", reply.prompt_tokens);
    set_number(round, "answer_tokens", reply.answer_tokens);
    json_object_set_new(round, "timing",
                        json_pack("{s:f,s:f,s:f}", "model_seconds", answered.wall - asked.wall,
                                  "check_seconds", now.wall - answered.wall, "check_cpu_seconds",
                                  now.cpu - answered.cpu));
    if (loop->on_round)
        loop->on_round(loop->context, loop->subject->name, round);
}

// The round to show when none was accepted and there is nothing to fall back on: the last with
// code, or the compiled one that does best on every counterexample. 0 if there is none.
static uint32_t choose_round(Judge *judge, const Judgement *judgements, uint32_t count) {
    uint32_t chosen = 0, least = UINT32_MAX;
    bool has_compiled = false;
    for (uint32_t i = 0; i < count; i++) {
        bool counts = judge->settings->features & FEATURE_KEEP_BEST &&
                      judgements[i].outcome > ROUND_NOT_COMPILED;
        uint32_t differing = counts ? judge_again(judge, &judgements[i]) : UINT32_MAX;
        if (counts ? differing <= least : judgements[i].code && !has_compiled) {
            chosen = i + 1;
            least = differing;
        }
        has_compiled |= counts;
    }
    return chosen;
}

json_t *loop_for_code(const Loop *loop, GError **error) {
    const Settings *settings = loop->settings;
    Judge judge = {.settings = settings, .subject = loop->subject, .arena = loop->arena};
    Judgement *judgements = ARENA_NEW(loop->arena, Judgement, settings->rounds), *now = NULL;
    json_auto_t *record = loop_record(loop);
    if (loop->subject->context && !loop->subject->shares_file)
        set_text(record, "context", loop->subject->context);
    Attempt last = {0};
    uint32_t count = 0;
    do {
        Instant asked = loop_now();
        Prompt prompt = prompt_for_code(settings, loop->subject, loop->callees, last, loop->arena);
        Reply reply = chat_ask(settings, loop->endpoint, prompt, count, loop->arena);
        Instant answered = loop_now();
        now = &judgements[count++];
        if (reply.end == CHAT_UNUSABLE)
            return error_set(error, "%s", reply.text), NULL;
        if (reply.end != CHAT_ANSWERED)
            *now = loop_unanswered(reply);
        else if (!judge_answer(&judge, reply.text, now, error))
            return NULL;
        loop_add_round(loop, record, reply, now, asked, answered);
        if (reply.end == CHAT_ANSWERED)
            last = (Attempt){now->code, now->feedback};
        else if (reply.end == CHAT_CUT_OFF)
            last = (Attempt){NULL, "It was too long, and was cut off. Write only the function."};
        // A server that still fails after its retries gets no more rounds to fail in.
    } while (count < settings->rounds && now->outcome != ROUND_ACCEPTED &&
             now->outcome > ROUND_TOO_LONG);
    uint32_t chosen = now->outcome == ROUND_ACCEPTED ? count
                      : settings->fallback           ? 0
                                                     : choose_round(&judge, judgements, count);
    if (chosen) {
        set_text(record, "result", now->outcome == ROUND_ACCEPTED ? "refined" : "rejected");
        set_number(record, "chosen_round", chosen);
    }
    return json_incref(record);
}
