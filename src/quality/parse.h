// How units get to the workers.
#pragma once

#include "base/tether.h"
#include "quality/quality.h"

// parser.c: one worker, which is started when it is first asked, and again after it dies.
typedef struct {
    const char *program;
    unsigned seconds;
    GPid process; // 0 unless it is running
    int socket;
    Tether tether;
} Parser;

typedef struct {
    const char *folder, *file;
    Words arguments;
    const char *output; // where to precompile the file to; or NULL, to read it
} Request;

typedef struct {
    ParseState state;
    const char *cause;
    Facts facts;
} Answer;

Answer parser_ask(Parser *parser, Request request, Arena *arena);
void parser_stop(Parser *parser);

// arguments.c. The second try at a unit takes fewer liberties, and is empty if it would be the
// same.
Words arguments_for(const SourceFile *source, bool is_second_try, Arena *arena);
// Rewrites the commands, so that the headers in an input folder count as the project's own.
void arguments_claim_folders(Quality *quality);
bool arguments_mean_cpp(Words arguments);

// batch.c: units with the same flags, which can share precompiled headers.
typedef struct {
    Indices units; // the probes come first
    uint32_t probes;
    const char *lead;        // the header that each begins with, as it is to be included; or NULL
    Words includes, probed;  // of the probes: the libraries' headers by name, and our own by path
    bool is_broken;          // a probe had errors
    const char *precompiled; // NULL unless there is such a file
    GHashTable *tested;      // the words that the libraries' headers test
    GHashTable *verdicts;    // for our own files, whether they define any of those
    GMutex lock;
    Arena arena;
} Batch;
typedef VEC(Batch) Batches;

Batches batches_plan(Quality *quality);
void batch_learn(Batch *batch, const Answer *probe);
// Makes the files `path` and `path`.c.
void batch_precompile(Batch *batch, const SourceFile *first, const char *path, Parser *parser);
// Whether a unit that was read with the precompiled headers means what it would without.
bool batch_suits(Batch *batch, const Answer *answer);
void batch_clear(Batch *batch);
