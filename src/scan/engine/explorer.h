// Explores the paths through one routine, depth first, following calls where that is worth it.
//
// There is one state, and a trail of what was changed in it. Any code may call path_choose, which
// gives one answer now and arranges for the instruction in hand to run again, from the state that
// it started in, with each of the others. So a model of `realloc` reads as straight code:
//
//     if (path_choose(x, 2, 0))
//         return null;
//
// Once x->is_over is set, whatever the instruction still does is harmless.
#pragma once

#include "scan/digest.h"
#include "scan/engine/memory.h"

struct Activation {
    const Routine *routine;
    Activation *caller;
    Spot call;                // in the caller
    uint32_t block, position; // where the caller goes on
    uint32_t depth;
    uint64_t context, signature; // hashes of the calls that led here, and of the caller's state
    Value *values, *scalars;
    uint32_t *stamps; // a floating node's value is good while its stamp is the explorer's
    Object **regions;
    Value *parameters;
    VEC(Value) extra; // its variadic arguments
    bool has_returned;
    bool forwards_extra;
    bool is_callback; // of a model, which has given the call its results
};

struct Decision {
    const Decision *next;
    Term condition;
    Spot spot;
    uint8_t doubt;
    bool is_branch;
};

typedef struct Relation {
    const struct Relation *next;
    Linear sum; // is at most 0
    uint64_t symbols;
} Relation;

typedef struct Allocation {
    const struct Allocation *next;
    Object *object; // NULL if it failed
} Allocation;

// A store at a constant offset, made within a loop.
typedef struct Change {
    const struct Change *next;
    Store *store;
    const Write *before;
    Term offset;
    unsigned size;
} Change;

typedef struct LoopRun LoopRun;

// What is not on the trail, since it is saved whole before each instruction.
typedef struct {
    Activation *frame;
    uint32_t block, position, time;
    uint32_t havocs, forks, counted_forks;
    uint32_t needs;          // as in Summary
    bool has_filled_globals; // with something that a callee's faults may depend on
    bool is_corrupt;
    bool has_run_unsafe; // Rust, which may have given a block a second owner
    const Decision *decisions;
    const Relation *relations;
    const Allocation *allocations;
    const Source *sources;
    const Change *changes;
    const LoopRun *loop;
    const Text *tokens;        // what strtok was last given
    uint64_t events, steering; // hashes of what happened to memory, and of what input decided
} Path;

enum { MOST_CHOICES = 12 };

typedef struct {
    uint8_t count;
    uint16_t at[MOST_CHOICES];
} Script;

typedef struct {
    Path path;
    uint32_t trail;
    Script script;
} Fork;

typedef struct {
    void *address;
    uint64_t old;
    uint8_t size;
} Undo;

typedef struct {
    uint64_t *keys;
    uintptr_t *values;
    uint32_t count, mask;
} Map;

typedef struct Prover Prover;

struct Explorer {
    const World *world;
    const ScanProfile *profile;
    const Routine *root;
    Arena *arena, *output;
    unsigned word; // the size of a pointer
    bool is_deep;  // calls are followed wherever they may matter
    bool is_over;  // the path has ended
    bool has_pruned;
    uint32_t steps, writes;
    uint32_t epoch, stamp;

    IrFunc *terms;
    VEC(TermInfo *) infos;
    Indices symbols;
    VEC(Spot) marks;
    Map map;

    Path path, before;
    IrRef node; // the instruction in hand
    uint32_t trail_before;
    Script script;
    uint8_t choices; // how much of the script this instruction has used
    VEC(Fork) forks;
    VEC(Undo) trail;

    Activation *first;
    Summary summary; // of the paths so far
    uint32_t freed;  // the parameters that some path frees
    bool has_returned;
    Faults *faults;
    ScanCounts *counts;
    GArray *reads; // for the index, or NULL
    Prover *prover;
    uint32_t solver_cutoffs;
};

static inline TermInfo *term_info(const Explorer *x, Term a) {
    return x->infos.at[a];
}

static inline unsigned term_origin(const Explorer *x, Term a) {
    return x->infos.at[a]->origin;
}

static inline unsigned term_size(const Explorer *x, Term a) {
    return ir_size(x->terms, a);
}

static inline IrNode term_node(const Explorer *x, Term a) {
    return ir_node(x->terms, a);
}

static inline Value value_of(Term a) {
    return (Value){a, 0};
}

static inline bool frame_is_within(const Activation *frame, const Activation *ancestor) {
    while (frame && frame != ancestor)
        frame = frame->caller;
    return frame;
}

static inline Spot spot_now(const Explorer *x) {
    return (Spot){x->path.frame, x->node, x->path.time};
}

// The same on every path that comes to this instruction by the same calls.
static inline uint64_t spot_hash(Spot spot) {
    return hash_with(spot.frame->context, spot.node);
}

// Keys of the map start from one of these.
enum {
    KEY_CONTENTS = 1,
    KEY_BLUR,
    KEY_OPERATION,
    KEY_ENTITY,
    KEY_STORE,
    KEY_LIBRARY,
    KEY_VISITS,
    KEY_TAKEN,
    KEY_CALLS,
    KEY_READ,
    KEY_FAULT
};

// path.c
// The place for a key's value, which starts as 0. The next call may move it.
uintptr_t *map_at(Explorer *x, uint64_t key);
void path_remember(Explorer *x, void *address, unsigned size);
void path_undo(Explorer *x, uint32_t trail);
// Changes something that other paths must not see changed.
#define PATH_SET(x, place, ...) (path_remember(x, &(place), sizeof(place)), (place) = (__VA_ARGS__))
// Gives `first` now, and each other number below `count` later.
unsigned path_choose(Explorer *x, unsigned count, unsigned first);
// Goes back to the last choice that has another answer. Returns false if there is none.
bool path_backtrack(Explorer *x);
typedef enum { TRUTH_FALSE, TRUTH_TRUE, TRUTH_OPEN } Truth;
Truth path_truth(Explorer *x, Term condition);
// Ends the path if the condition can't hold.
void path_assume(Explorer *x, Term condition);
// Only narrows ranges, and returns false if that leaves none.
bool path_narrow(Explorer *x, Term condition, bool is_true);
// As path_assume, for a way that the program takes. `doubt` is added to that of the condition.
void path_decide(Explorer *x, Term condition, unsigned doubt);
// Whether the condition holds, with a fork if it may or may not.
bool path_settle(Explorer *x, Term condition);
// Whether a <= b is known, both being signed.
bool path_knows_order(Explorer *x, Term a, Term b);
Value path_marked(Explorer *x, Value value);
void path_event(Explorer *x, uint64_t kind);
Source *path_source(Explorer *x, SourceKind kind, const char *function);

// execute.c
Activation *activation_new(Explorer *x, const Routine *routine);
Value execute_value(Explorer *x, IrRef ref);
void execute_check(Explorer *x, const Check *check, Term fails);
// Runs until the paths or the steps are used up. Returns whether it was the paths.
bool execute_paths(Explorer *x);
// visits.c: ends the path if enough like it have been here.
// `place` tells this meeting from the routine's others, and `result` is a call's or 0.
void visits_count(Explorer *x, uint32_t place, Term result);
uint64_t visits_signature(Explorer *x, uint32_t block);

// loop.c
// Leaves the loops that do not hold `block`, and then enters or repeats the one that it heads.
void loop_leave(Explorer *x, uint32_t block);
void loop_arrive(Explorer *x, uint32_t block);
// Whether the path must go round again before it may get to `block`.
bool loop_forbids(const Explorer *x, uint32_t block);
bool loop_is_on_trial(Explorer *x, Term a);
void loop_note_condition(Explorer *x, Term condition);
// What a write that moves with a loop has covered in the rounds before; its length is 0 if none.
Write loop_swept(Explorer *x, const Write *write);
uint64_t loop_context(const Explorer *x);

// call.c
void call_execute(Explorer *x, IrRef ref);
// Makes the call in hand one of `callee`, with other arguments, if that is worth following.
bool call_follow(Explorer *x, const Routine *callee, const Call *call, const Value *arguments);
void call_return(Explorer *x, IrRef exit);
// Does what a function of which nothing is known may do. `size` is its result's, or 0.
Term call_opaque(Explorer *x, const char *name, const Value *arguments, uint32_t count,
                 unsigned size);
// explore.c
// Tells the index that the result depends on the routine or the entity with this id. Nothing else
// of the world may be read, nor any absolute address or line.
void explorer_reads(Explorer *x, uint64_t id);
void summary_note_return(Explorer *x, const Value *results, uint32_t count);

// fault.c
typedef struct {
    Rule rule;
    Term goal;   // what must hold for it to happen; 0 if it is sure
    Spot at;     // with no frame, it is the instruction in hand
    Spot origin; // where what goes wrong began, if anywhere
    const char *origin_note;
    uint32_t since; // the time from which doubts count, if there is no origin
    const Object *object;
    const Source *source;
    const char *subject;
    const char *note;  // for a last step, if `at` is earlier
    uint64_t identity; // if not 0, all with this are one fault, wherever they show
    bool is_steered;   // input brings it about, whatever else the path has assumed
    bool is_inferred;  // only the test at `origin` says that it can happen
    bool needs_values; // the solver does not understand the goal
} Suspicion;

// Reports the fault if its path is likely enough and can be taken. Returns whether it is a fault,
// which it may be without being new.
bool fault_report(Explorer *x, const Suspicion *suspicion, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
static inline bool fault_is_wanted(const Explorer *x, Rule rule) {
    return x->profile->rules & rule_bit(rule);
}

// witness.c
typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } Answer;
// Looks for values that take the path and make `goal` true, and describes the input that has them.
Answer witness_find(Explorer *x, Term goal, bool needs_values, Witness *witness);
// prover.c: the same search by Z3, which is loaded on first use. `used` marks the terms to give it.
Answer prover_ask(Explorer *x, const Indices *conditions, const bool *used, Uint128 *values);
void prover_free(Prover *prover);
