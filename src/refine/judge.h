// Compiles and checks one function's candidates, and says in a few lines what is wrong with each.
#pragma once

#include "refine/settings.h"
#include "refine/subject.h"
#include "verify/verify.h"

// From worst to best.
#define OUTCOMES(X)                                                                                \
    X(BROKEN, "broken")                                                                            \
    X(TOO_LONG, "too_long")                                                                        \
    X(REFUSED, "refused")                                                                          \
    X(CUT_OFF, "cut_off")                                                                          \
    X(NO_CODE, "no_code")                                                                          \
    X(FORBIDDEN, "forbidden")                                                                      \
    X(NOT_COMPILED, "not_compiled")                                                                \
    X(UNCHECKED, "unchecked")                                                                      \
    X(DIFFERS, "differs")                                                                          \
    X(BREAKS_CONTRACT, "breaks_contract")                                                          \
    X(ACCEPTED, "accepted")

#define X(name, text) ROUND_##name,
typedef enum { OUTCOMES(X) } RoundOutcome;
#undef X

typedef struct {
    RoundOutcome outcome;
    const char *code;     // NULL if the answer had none that may be compiled
    bool stands_alone;    // it is a whole file, which needs no context
    const char *feedback; // NULL if it is accepted
    uint32_t inputs, differing, blocks_reached;
} Judgement;

typedef struct {
    const Settings *settings;
    const Subject *subject;
    Arena *arena;
    VEC(VerifyInput) counterexamples;
    bool knows_coverage;
    uint32_t coverage; // the blocks that Assay's own C reaches
} Judge;

// False if the fault is not the answer's, as when there is no compiler.
bool judge_answer(Judge *judge, const char *answer, Judgement *judgement, GError **error);
// On how many of all the counterexamples so far a compiled candidate differs.
uint32_t judge_again(Judge *judge, const Judgement *judgement);
