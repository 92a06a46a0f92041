// Type inference. Each function's values are first put in classes on their own, on any thread;
// then calls and shared data join classes across the program, and each class gets a type.
#pragma once

#include "decompile/class.h"
#include "decompile/globals.h"
#include "program/analysis.h"

// A pointer that may be another plus something.
typedef struct {
    Class *to, *from;
    uint32_t stride; // of what is added, apart from the constant
    int32_t offset;
} Derivation;

// `result = base - less`, where either `less` or the result is a pointer if the base is.
typedef struct {
    Class *result, *base, *less;
} Difference;

// An argument or a result of a call within the program.
typedef struct {
    Class *value;
    uint32_t callee;
    int32_t parameter; // results count down from -1
} Link;

// An operand that is an address of the image.
typedef struct {
    uint64_t address, extent;
    UseKind kind;
    Class *pointer, *value; // the latter only of a load or store
    uint64_t partner;       // this and the next are as in DataUse
    bool is_end;
} Mention;

typedef struct KnownValue KnownValue;

typedef struct {
    const KnownValue *known; // by node, or NULL; see known.h
    Class **nodes;           // NULL where a node is dead, a constant, or only part of an address
    Class **parameters, **results;
    Class **objects; // by object of the frame
    VEC(Derivation) derivations;
    VEC(Difference) differences;
    VEC(Link) links;
    VEC(Mention) mentions;
    uint16_t const_parameters; // a bit for each that is only read through
    const uint16_t *sources;   // by node, if there are any: the parameters that it may point into
} Evidence;

Evidence infer_function(const Analysis *analysis, const Body *body, Arena *arena, Arena *scratch);
// The object of the frame that is returned as a struct, or NULL.
const Extent *infer_result_room(const Body *body);
// Adds what the function shows of vectors, once its other evidence is in.
void infer_vectors(const IrFunc *f, const uint32_t *uses, const Evidence *evidence);
// The size of the lanes that a node is built from, or its own. `example` is one of them, or 0.
unsigned infer_built_lane(const IrFunc *f, IrRef ref, IrRef *example);
// Passes what is known between the ends of each derivation.
void infer_derive(Unifier *unifier, const Evidence *evidence);

// Once calls and data have had their say, takes each difference that is still open for a distance.
void infer_differences(Unifier *unifier, const Evidence *evidence);

// `evidence` is by function.
void infer_program(const Analysis *analysis, Evidence *evidence, Arena *arena);
// Gives each struct that is passed by value its `whole` type.
void infer_structs(const Analysis *analysis, const Evidence *evidence, Arena *arena);
// Callees must come first.
void infer_const(const Analysis *analysis, Evidence *all, uint32_t function, Arena *arena);
const Type *infer_qualified(TypeTable *types, const Type *type, bool is_const);
const Type *infer_signature(const Analysis *analysis, uint32_t function, const Evidence *evidence,
                            Arena *scratch);

// The type that C passes in this place, given no more than that.
const Type *location_type(TypeTable *types, const Location *location);
// Void, a plain scalar, or a struct.
const Type *results_type(TypeTable *types, const Prototype *prototype, Arena *scratch);
