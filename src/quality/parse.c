// Gives each unit to a worker: first the probes of some batches, and then the rest of them.
#include "quality/parse.h"

#include "base/home.h"
#include "base/pool.h"
#include "base/scratch.h"

#include <unistd.h>

// Precompiled headers are tens of megabytes each, so only so many are on the disk at once.
enum { BATCHES_AT_ONCE = 16 };

typedef struct {
    Batch *batch;
    uint32_t unit;
    Answer *kept; // for a probe
} Turn;

typedef struct {
    Quality *quality;
    const char *scratch;
    Parser *parsers; // for each job
    Batch *batches;
    VEC(Turn) turns;
    GMutex lock; // over the project
    uint32_t done;
} Parsing;

static Answer read_unit(Parser *parser, Batch *batch, const SourceFile *source, Words arguments,
                        Arena *arena) {
    Request request = {source->folder, source->file, .arguments = arguments};
    if (batch->precompiled) {
        VEC_PUSH(arena, request.arguments, "-include-pch");
        VEC_PUSH(arena, request.arguments, batch->precompiled);
        Answer answer = parser_ask(parser, request, arena);
        if (answer.state == PARSE_TIMED_OUT || batch_suits(batch, &answer))
            return answer;
        request.arguments = arguments;
    }
    Answer answer = parser_ask(parser, request, arena);
    request.arguments = answer.facts.error ? arguments_for(source, true, arena) : (Words){0};
    return request.arguments.count ? parser_ask(parser, request, arena) : answer;
}

static void unit_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    Parsing *parsing = context;
    Quality *quality = parsing->quality;
    const Turn *turn = &parsing->turns.at[index];
    ParsedUnit *unit = &quality->units.at[turn->unit];
    Arena *arena = turn->kept ? &quality->arenas.at[worker] : scratch;
    Words arguments = arguments_for(&unit->source, false, scratch);
    bool is_cpp = arguments_mean_cpp(arguments);
    // C has no moves.
    Answer answer =
        !is_cpp && quality->options.aspects == 1U << ASPECT_USE_AFTER_MOVE
            ? (Answer){0}
            : read_unit(&parsing->parsers[worker], turn->batch, &unit->source, arguments, arena);
    if (turn->kept)
        *turn->kept = answer;
    g_mutex_lock(&parsing->lock);
    unit->state = answer.state;
    unit->cause = answer.cause ? arena_printf(&quality->arena, "%s", answer.cause) : NULL;
    project_add(quality, unit, &answer.facts, is_cpp);
    if (quality->options.progress)
        quality->options.progress(quality->options.context, ++parsing->done, quality->units.count);
    g_mutex_unlock(&parsing->lock);
}

static void precompile_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    Parsing *parsing = context;
    Batch *batch = &parsing->batches[index];
    if (batch->probes)
        batch_precompile(batch, &parsing->quality->units.at[batch->units.at[0]].source,
                         arena_printf(scratch, "%s/%u", parsing->scratch, index),
                         &parsing->parsers[worker]);
}

static void run_turns(Parsing *parsing, uint32_t count, bool are_probes) {
    Arena *arena = &parsing->quality->arena;
    parsing->turns.count = 0;
    for (Batch *batch = parsing->batches; batch < parsing->batches + count; batch++)
        for (uint32_t i = 0; i < batch->units.count; i++)
            if ((i < batch->probes) == are_probes)
                VEC_PUSH(arena, parsing->turns,
                         (Turn){batch, batch->units.at[i],
                                are_probes ? ARENA_NEW(arena, Answer, 1) : NULL});
    pool_for(parsing->quality->options.jobs, parsing->turns.count, unit_task, parsing);
}

static void run_batches(Parsing *parsing, uint32_t count) {
    run_turns(parsing, count, true);
    VEC_EACH (turn, parsing->turns)
        batch_learn(turn->batch, turn->kept);
    VEC_EACH (arena, parsing->quality->arenas)
        arena_free(arena);
    if (parsing->scratch)
        pool_for(parsing->quality->options.jobs, count, precompile_task, parsing);
    run_turns(parsing, count, false);
    for (uint32_t i = 0; i < count; i++)
        batch_clear(&parsing->batches[i]);
}

bool parse_units(Quality *quality, GError **error) {
    g_autofree char *program = home_path("assay-parser");
    if (access(program, X_OK))
        return error_set(error, "cannot start %s; install libclang-dev, then build Assay again",
                         program);
    unsigned jobs = quality->options.jobs;
    Parsing parsing = {quality, .parsers = ARENA_NEW(&quality->arena, Parser, jobs)};
    for (unsigned i = 0; i < jobs; i++)
        parsing.parsers[i] = (Parser){program, .seconds = quality->options.seconds};
    arguments_claim_folders(quality);
    Batches batches = batches_plan(quality);
    // Without a scratch folder the work is only slower.
    g_auto(Scratch) scratch = {0};
    if (batches.count > 1 && scratch_open(&scratch, NULL, NULL))
        parsing.scratch = scratch.path;
    g_mutex_init(&parsing.lock);
    for (uint32_t first = 0; first < batches.count; first += BATCHES_AT_ONCE) {
        parsing.batches = &batches.at[first];
        run_batches(&parsing, MIN(BATCHES_AT_ONCE, batches.count - first));
    }
    g_mutex_clear(&parsing.lock);
    for (unsigned i = 0; i < jobs; i++)
        parser_stop(&parsing.parsers[i]);
    return true;
}
