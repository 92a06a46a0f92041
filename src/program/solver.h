// Shared by the files that solve prototypes.
#pragma once

#include "program/analysis.h"

enum { LONG_DOUBLE = 10 };

typedef struct {
    uint32_t caller, site;
} Caller;

// How many integer and float argument registers are in use.
typedef struct {
    uint8_t ints, floats;
} Counts;

typedef struct {
    VEC(Caller) callers;
    bool open; // it may have callers that we can't see
    bool queued;
    // The results that its own code shows, by result register; 0 is none.
    bool yields_known, yields_fresh;
    bool lacks_float;     // evidently, so a demand for one is for a lane that holds nothing
    bool may_give_vector; // it sets the upper half of its float result, if only by the way
    uint8_t yields[MOST_RESULT_REGISTERS];
    // What every caller sets.
    bool offered_known;
    Counts offered;
    // A bit for each argument register that the library's declaration of it rules out.
    uint32_t undeclared;
    uint16_t halves_seen, halves_lost; // for halves.c
    // The sizes that are demanded so far.
    uint8_t parameters[MOST_ARGUMENT_REGISTERS], results[MOST_RESULT_REGISTERS];
    // The same, leaving out guesses.
    uint8_t used_parameters[MOST_ARGUMENT_REGISTERS], used_results[MOST_RESULT_REGISTERS];
    uint32_t *visits; // by node
} Facts;

// A value that may be an argument or a result. `reg` is ARCH_NO_REGISTER if it was pushed.
typedef struct {
    uint32_t function;
    IrRef ref;
    uint8_t reg, size;
} Guess;

// A bit for each float register that some call of a function sets, or uses as a result.
typedef struct {
    uint64_t address;
    uint32_t taken, given;
} Floats;

typedef struct {
    Analysis *analysis;
    Facts *facts;          // by function
    unsigned ints, floats; // how many argument registers there are
    uint32_t visit;
    uint32_t wanted;    // a bit for each result register that is used after some indirect call
    VEC(Floats) unseen; // sorted
    Indices queue;
    VEC(Guess) guesses;
    IrRefs sources;
    Arena *scratch;
} Solver;

static inline Body *body_of(const Solver *solver, uint32_t function) {
    return &solver->analysis->bodies[function];
}

// How many of the registers from `first` to `end` it takes to reach the last that has a size.
static inline unsigned count_used(const uint8_t *sizes, unsigned first, unsigned end) {
    while (end > first && !sizes[end - 1])
        end--;
    return end - first;
}

// Whether the result register holds a later member of what the one before it starts.
static inline bool solver_follows_result(const Solver *solver, unsigned index) {
    return index && index != solver->analysis->first_float &&
           index != solver->analysis->first_extended && index != solver->analysis->upper_half;
}

// The place among the arguments of the upper half of this float argument.
static inline unsigned solver_upper_argument(const Solver *solver, unsigned position) {
    return solver->analysis->argument_count - solver->floats + position;
}

// prototypes.c: gives a 32-bit x86 prototype, which has its registers so far, the attributes that
// pass them so.
void solver_choose_call(const Solver *solver, Prototype *prototype, unsigned pops, uint32_t words);

// sites.c
// The declared part of a call of a library function.
void solver_declare(const Solver *solver, Site *site);
void solver_seed_calls(Solver *solver, uint32_t function);
void solver_finish_sites(const Solver *solver, Body *body);

// halves.c: whether the register is the upper half of a vector one, and evidently holds nothing.
bool solver_lacks_upper_result(Solver *solver, uint32_t function, unsigned index);
bool solver_lacks_upper_argument(Solver *solver, uint32_t function, unsigned index);
// Whether a call gives the float argument in this position an upper half: a vector, or a quad.
bool solver_passes_upper(Solver *solver, uint32_t function, const Site *site, unsigned position);
// Whether some return has both halves of its float register from one packed instruction.
bool solver_computes_vector(const Solver *solver, uint32_t function);
// Whether some return has its float register shuffled from the upper lanes of a parameter.
bool solver_shuffles_vector(const Solver *solver, uint32_t function);
// If some call through a pointer takes a vector back, demands one of each function that may give
// it.
void solver_demand_taken_vectors(Solver *solver);

// unseen.c
void solver_survey_unseen(Solver *solver, const Indices *functions);
// Whether a call through a pointer is given, untouched, an argument that was set for an earlier
// call.
bool solver_hands_on(const Solver *solver, uint32_t function, const Site *site, unsigned index);
// How many float registers a call passes, by evidence other than its own instructions.
unsigned solver_sure_floats(const Solver *solver, const Body *body, const Site *site);
// How many float registers a function evidently keeps clear of, up to a call that may take them.
unsigned solver_spared_floats(const Solver *solver, const Body *body);
// Sets `forwards`, from a function with no callers on.
void solver_find_forwarding(const Solver *solver, uint32_t function);

// results.c. The sizes are by result register.
void solver_add_results(const Solver *solver, Prototype *prototype, const uint8_t *sizes);
void solver_make_results(const Solver *solver, uint32_t function);

// needs.c: demand, which spreads when solver_propagate is called.
void solver_enqueue(Solver *solver, uint32_t function);
void solver_demand(Solver *solver, uint32_t function, IrRef ref, unsigned size);
void solver_demand_guess(Solver *solver, uint32_t function, IrRef ref, unsigned reg, unsigned size);
void solver_demand_result(Solver *solver, uint32_t function, unsigned index, unsigned size,
                          bool guessed);
unsigned solver_demanded_size(const Body *body, IrRef ref, bool is_float);
void solver_propagate(Solver *solver);

// evidence.c: guesses for where demand can't decide.
void solver_find_yields(Solver *solver);
// The arguments that a call of an unknown function may have.
Counts solver_guess_arguments(Solver *solver, uint32_t function, const Site *site, Counts named);

// Where both kinds share positions, whether the argument in this one is a float.
bool solver_guess_float(Solver *solver, uint32_t function, const Site *site, unsigned position);
// Whether nothing suggests that this PARAM or RESULT holds a value.
bool solver_is_leftover(Solver *solver, uint32_t function, const IrNode *node);
// `ref`, and all that flows into it through phis. The next call overwrites them.
IrRefs solver_sources(Solver *solver, uint32_t function, IrRef ref);

// locations.c: from types and counts to locations.
typedef struct {
    Passer passer;
    Arena *arena;
    Prototype *prototype;
} Placer;

// Whether the address of room for a result can't be written as a parameter.
static inline bool convention_hides_result(const Convention *convention) {
    return convention->result_address != ARCH_NO_REGISTER || convention->pops_result_address;
}

// Whether a float goes on the stack wherever an integer would.
static inline bool convention_stacks_alike(const Convention *convention) {
    return !convention->float_arguments.count || convention->shares_positions;
}

static inline uint32_t words_for(uint32_t bytes, unsigned word) {
    return (bytes + word - 1) / word;
}

// Continues after the parameters that `prototype` has.
Placer placer_new(const Analysis *analysis, Arena *arena, Prototype *prototype);
Counts placer_used(const Placer *placer);

// Adds the next parameter of this type. Returns false if it took several locations or none.
bool place_parameter(Placer *placer, const Type *type, bool unnamed);
bool place_result(Placer *placer, const Type *type);
// Adds the next register of the class; a size of 0 is an unused one.
void place_register(Placer *placer, bool is_float, unsigned size);
// Widens the float register that was last added to 16 bytes.
void place_upper_half(Placer *placer);
// Adds these words of stack, and whatever it takes to make C put them there. NULL is whole words.
void place_stack(Placer *placer, const uint8_t *sizes, uint32_t words, bool unnamed);
