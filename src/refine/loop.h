// The rounds for one function. Each of these gives its record, as docs/schemas/refine.schema.json
// describes it; or NULL, with an error, if the server or the checker can't be used.
#pragma once

#include "refine/judge.h"
#include "refine/prompt.h"
#include "report/fields.h"

typedef struct {
    const Settings *settings;
    const Subject *subject;
    const char *endpoint;
    const char *callees; // as the prompt takes them
    Arena *arena;
    // Called with each round's record; may be NULL.
    void (*on_round)(void *context, const char *function, const json_t *round);
    void *context;
} Loop;

json_t *loop_for_code(const Loop *loop, GError **error);
// names.c
json_t *loop_for_names(const Loop *loop, GError **error);
// Appends the notes of the records, which are by function. Functions get names that differ.
void names_print(GString *out, const Program *program, json_t *const *records);

// What the two share.
json_t *loop_record(const Loop *loop);
// The outcome of a round in which the model did not answer.
Judgement loop_unanswered(Reply reply);
// In seconds. The CPU's are this thread's, and those of the processes that have ended.
typedef struct {
    double wall, cpu;
} Instant;

Instant loop_now(void);
// Ends a round that began at `asked`.
void loop_add_round(const Loop *loop, json_t *record, Reply reply, const Judgement *judgement,
                    Instant asked, Instant answered);
