// The program as simplified IR, with a prototype for each function and each call.
//
// Each function is lifted once, with every argument register on every call and every result
// register on every return. Which of them matter is then solved for the whole program, and the
// functions are cut down to that and simplified.
#pragma once

#include "opt/frame.h"
#include "program/program.h"

enum { MOST_ARGUMENT_REGISTERS = 25, MOST_RESULT_REGISTERS = 10, MOST_STACK_WORDS = 4096 };

enum { SHAPE_OF_WORDS = INT32_MAX }; // of a struct on the stack whose members are not known

// Where one argument or result is passed.
typedef struct {
    uint8_t reg; // ARCH_NO_REGISTER on the stack
    uint8_t size;
    bool is_pair; // the upper half is in register `upper`
    uint8_t upper;
    bool is_float;
    bool is_either;     // C would put an integer and a float there alike
    bool unused;        // it only holds a place for later ones
    uint32_t offset;    // from the first stack argument
    const Type *type;   // where a declaration or a format gives it
    const char *name;   // where a declaration of the program's own function gives it
    int32_t renumbered; // add this to its index for the one that it had as solved, which notes use

    // Locations in a row that have a `shape` are the scalars of one struct; see structs.h.
    uint32_t shape;    // the same for structs that should have one type
    uint32_t member;   // counts from 0 in each struct
    const Type *whole; // once it is known
    // The struct that a declaration puts here, in part. Its words count as its members.
    const Type *declared;
    const char *declared_name;
} Location;
typedef VEC(Location) Locations;

// How many locations from this one on make one C value.
static inline uint32_t locations_span(const Locations *locations, uint32_t first) {
    uint32_t end = first + 1;
    while (end < locations->count && locations->at[end].shape && locations->at[end].member)
        end++;
    return end - first;
}

// Written in this order as C parameters, the locations are those that the convention gives.
typedef struct {
    Locations parameters;
    Locations results; // more than one are the members of a struct
    uint32_t packed;   // while solving, the last this many parameters are the words of one struct
    uint32_t named;    // how many parameters are not variadic
    bool variadic;
    TypeCall call;
    bool is_private; // C passes the parameters in other places, which only this file's calls use
    // 1 + the parameter that is the address of room for the result, if C hides that; or 0. C then
    // returns a struct of `result_bytes`, and the IR has the address of that as its one result.
    uint32_t hidden, result_bytes;
} Prototype;

// How registers were last used, which tells arguments and results from leftovers.
typedef struct {
    RegisterSet fresh;       // written and not since read, on every path
    RegisterSet maybe_fresh; // on some path
    RegisterSet meant;       // of a return: fresh on some path, and no other path wanted that value
    RegisterSet served;      // last read as an address or for a comparison, on some path
    RegisterSet spent;       // evidently finished with, on some path
    RegisterSet saved;       // those that may be private arguments, and have been pushed to be kept
    int64_t reserved;        // bytes below an allocation that are for arguments or for another one
    uint16_t pushes;         // words since the last call, from the first push of an argument
    uint16_t pending;        // the same, with those before it that are not yet freed
} Usage;

typedef struct Regrouping Regrouping;

// A call or a return. The node's imm is the site's index.
typedef struct {
    Usage usage;
    IrRef node;                           // as lifted; 0 if it is dead
    IrRef results[MOST_RESULT_REGISTERS]; // as lifted
    uint64_t target;                      // 0 if indirect
    int32_t callee;                       // the function, if it was analysed, or -1
    const LibraryEntry *library;
    // Words that were stored just above the stack pointer, and those that can only be arguments.
    uint16_t stored_words, passed_words;
    uint64_t stored_mask; // the lowest words that were stored, with any gaps
    IrRefs words; // as lifted: what is surely stored at the start of each of the lowest, or 0
    uint64_t split_mask;   // those of them that some store starts in the middle of
    uint16_t used_results; // a bit for each that an instruction reads
    uint16_t pops;         // bytes that the callee takes off the stack
    bool is_call, is_tail;
    bool tries_buffer; // it stands for all of the inline getc or putc that it is part of
    bool padded;       // a return that follows a no-op, as unoptimised void functions have
    bool raw; // the library's declaration has structs, so the locations are only its pieces
    const Regrouping *regrouping; // of a library function that returns a struct in members
    Prototype prototype;
} Site;

typedef struct {
    uint64_t address;
    Span span;
} AddressUse;
typedef VEC(AddressUse) AddressUses;

// A parameter that is passed on unchanged.
typedef struct {
    uint32_t parameter, callee, argument;
    Span result; // of the call
} Handover;

typedef struct {
    IrRef value, load; // as lifted
} Spill;

typedef struct KnownBody KnownBody;

typedef struct {
    IrFunc *f; // NULL if it failed or was not analysed
    const char *failure, *dump;
    const char *caveat; // what its C can't do that the original did, or NULL
    VEC(Site) sites;
    Frame frame;
    KnownBody *known; // NULL unless debug data or the user says something of it
    Prototype prototype;
    uint64_t pairs; // a bit for each parameter, as first solved, that is joined with the next
    const Regrouping *regrouping; // NULL unless it takes or returns a struct in members
    Span *parameter_spans;
    VEC(Handover) handovers;
    AddressUses addresses; // each ADDR node that is used
    AddressUses pointers;  // each FRAME node that is used, with its offset as the address

    // What is found before the prototype is.
    IrRef parameters[MOST_ARGUMENT_REGISTERS];
    int32_t spilled_at[MOST_ARGUMENT_REGISTERS]; // the instruction that first stores each
    int32_t spilled_to[MOST_ARGUMENT_REGISTERS]; // and where in the frame
    VEC(uint8_t) stack_sizes; // by word of the stack arguments: 10 starts a long double
    bool stack_open;          // their address is taken, so there may be more
    bool hands_on_stack;      // some of them only serve a tail call
    bool hands_on_room;       // for its result, to a callee that can't be seen
    bool forwards;            // arguments that nothing shows may go through it to such a callee
    bool has_frame_pointer;
    bool has_leave;    // one instruction restores it and the stack pointer
    VEC(Spill) spills; // of the upper halves of vector registers
    int64_t outgoing;  // bytes at the bottom of the frame that only hold arguments of calls

    bool is_funclet;
    // By integer argument register: 1 + the register of its parent's that it stands for, or 0.
    uint8_t inherited[sizeof(RegisterList)];

    bool variadic;
    bool reads_saved;                // it reads its saved registers directly
    int64_t saved_area;              // and where in the frame they then lie
    Extent saves;                    // the part of that area which is filled
    int8_t named_ints, named_floats; // of a variadic function; -1 if not known
    uint32_t named_words;
    int64_t canary; // its offset in the frame, or 0
    Demand demand;
} Body;

typedef enum { ANALYSIS_LIFT, ANALYSIS_PROTOTYPES, ANALYSIS_SIMPLIFY, ANALYSIS_STEPS } AnalysisStep;

typedef struct {
    unsigned jobs;
    const bool *selected; // by function; their callees are analysed too, up to a budget
    AnalysisStep dump;    // keeps the selected functions' text after it, unless ANALYSIS_STEPS
    void (*tick)(void *context); // called twice for each selected function; may be NULL
    void *context;
    // Stops once prototypes are applied, so every slot is still in memory and no idiom is found.
    // A frame address that an instruction put in a register has FRAME_ROOT as its aux, plus
    // whatever has been added to it since, which shows the variable that it is meant for.
    bool keeps_frame;
} AnalysisOptions;

enum { FRAME_ROOT = 0x4000 };

typedef struct {
    const Program *program;
    const Convention *convention;
    // The integer registers and then the float ones. Arguments go on with the private ones and any
    // for the address of a result, and results with those of long doubles. Where vectors are
    // passed, the upper half of each float argument and of the first float result come last.
    uint8_t arguments[MOST_ARGUMENT_REGISTERS], results[MOST_RESULT_REGISTERS];
    uint8_t argument_count, result_count;
    uint8_t first_float, first_extended, upper_half; // among the results
    uint8_t word;
    uint64_t guard; // where the stack protector's secret is, if that is plain data; or 0
    bool mixes_guard;
    bool keeps_frame;
    bool takes_struct_function; // the address of some function with a `regrouping` is taken
    Body *bodies;               // by function
    Addresses taken_results;    // sorted: the `result_bytes` of functions whose address is taken
    Indices order;              // the analysed functions, largest first
    double seconds[ANALYSIS_STEPS];
    VEC(Arena) arenas;
    Arena arena;
} Analysis;

Analysis *analysis_new(const Program *program, const AnalysisOptions *options);
void analysis_free(Analysis *analysis);

// The register's place among the arguments, or their count if it is none.
static inline unsigned argument_index(const Analysis *analysis, unsigned reg) {
    const uint8_t *found = memchr(analysis->arguments, (int)reg, analysis->argument_count);
    return found ? (unsigned)(found - analysis->arguments) : analysis->argument_count;
}

// The same among the results.
static inline unsigned result_index(const Analysis *analysis, unsigned reg) {
    const uint8_t *found = memchr(analysis->results, (int)reg, analysis->result_count);
    return found ? (unsigned)(found - analysis->results) : analysis->result_count;
}

static inline const Site *site_of(const Body *body, const IrNode *node) {
    return &body->sites.at[node->imm];
}

// What a call was lifted with in the location, or its lower half; 0 if that is not evident.
static inline IrRef site_argument(const Analysis *analysis, const IrFunc *f, const Site *site,
                                  const Location *location) {
    uint32_t word = location->offset / analysis->word,
             index = argument_index(analysis, location->reg);
    if (location->reg != ARCH_NO_REGISTER)
        return index < analysis->argument_count ? ir_list(f, site->node)[index] : 0;
    return word < site->words.count ? site->words.at[word] : 0;
}

// Whether the operand is only what a register still holds at a lifted call, and was not set for it.
static inline bool site_leaves(const Analysis *analysis, const Body *body, const IrNode *user,
                               uint32_t operand) {
    return user->op == IR_CALL && operand &&
           (operand > analysis->argument_count ||
            !(site_of(body, user)->usage.maybe_fresh &
              register_bit(analysis->arguments[operand - 1])));
}

// The steps, each in its own file. Facts that outlast a step go in `arena`.

// A call's list is the argument registers, the float count and the stack pointer.
IrFunc *analysis_lift(const Analysis *analysis, uint32_t function, Arena *arena, Arena *scratch);
// NULL if the function reads memory through a static chain.
IrFunc *analysis_drop_chain(const Analysis *analysis, IrFunc *f);
// funclets.c: marks them, and fills in `inherited`.
void analysis_find_funclets(Analysis *analysis);
// Whether the node is the stack protector's secret, before analysis_bases has said so.
bool analysis_is_canary(const Analysis *analysis, const IrFunc *f, IrRef ref);
IrFunc *analysis_bases(const Analysis *analysis, const Body *body, IrFunc *f);
// Once every offset from the image's anchor is known, an address that is still counted from there
// stands for itself.
IrFunc *analysis_drop_anchors(IrFunc *f);
// By node of a tidy function, whether it is used for more than to lie in a register at a call or a
// return.
const bool *analysis_computed_with(const IrFunc *f);
// Whether anything but a store uses a place in the frame from `before` bytes below `address` to it.
bool analysis_reads_frame(const IrFunc *f, IrRef address, int64_t before);
// The block's first store, of an `op` or with IR_NONE of anything, to `distance` bytes from where
// `store` writes; or 0. A list may be started again, so one between the same two calls is
// preferred.
IrRef analysis_store_near(const IrFunc *f, const IrBlock *block, IrRef store, int64_t distance,
                          IrOp op);
// One of these three, by the form of the convention's va_list.
IrFunc *analysis_variadic(const Analysis *analysis, Body *body, IrFunc *f);
IrFunc *analysis_variadic_banks(const Analysis *analysis, Body *body, IrFunc *f);
IrFunc *analysis_variadic_pointer(const Analysis *analysis, const Function *function, Body *body,
                                  IrFunc *f);
// Lifts the function and finds its known variables. NULL, with the body's `failure` set, if it
// can't.
IrFunc *analysis_read(Analysis *analysis, uint32_t function, Arena *arena, Arena *scratch);
void analysis_survey(const Analysis *analysis, Body *body, IrFunc *f, Arena *arena);
void analysis_prototypes(Analysis *analysis);
// Afterwards lists match prototypes, a PARAM's imm is 1 + its index, and a call is its own result,
// unless it has several: then a RESULT's imm is 1 + its index.
void analysis_apply(const Analysis *analysis, Body *body, IrFunc *f);
// Turns jumps through tables into switches on their indexes. Returns whether there were any.
bool analysis_tables(IrFunc *f);

// pairs.c
void analysis_find_pairs(Analysis *analysis);
// A copy of the function with its own pairs and its calls' joined, or NULL if it has none.
IrFunc *analysis_join_pairs(const Analysis *analysis, Body *body, Arena *arena, Arena *scratch);

// hidden.c: finds the size of each result that C hides the address of, from the spans.
void analysis_size_results(Analysis *analysis);
// Whether the function or one of its calls has such a result.
bool analysis_has_hidden(const Body *body);
// Gives its own a place in its frame.
IrFunc *analysis_hide_result(Body *body, IrFunc *f);

// reach.c
typedef struct {
    const Analysis *analysis;
    const Body *body;
    bool callees_known;
} CallContext;
CallSpan analysis_call_span;
void analysis_note_spans(Body *body, const IrFunc *f, const Span *spans, Arena *arena);
// Completes every function's parameter_spans.
void analysis_spread_spans(Analysis *analysis);
// Whether knowing what the callees do with pointers may free some of the frame.
bool analysis_may_free_frame(const Analysis *analysis, const Body *body);

// spills.c. `pointers` are the FRAME nodes that are used as values.
void analysis_find_spills(const Analysis *analysis, Body *body, IrFunc *f, const IrRefs *pointers,
                          Arena *arena);
