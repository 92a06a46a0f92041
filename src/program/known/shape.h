// From another reader's types (DWARF's or libclang's) to ours.
//
// What our types can't say becomes something with the same layout: an enum is a typedef of its
// integer, a run of bit-fields is one member, an anonymous union gets a name, and `volatile` is
// dropped.
#pragma once

#include "program/known/known.h"

// The reader's own name for a type. Equal types have equal ids, and NULL is void.
typedef struct {
    const void *id;
    uint64_t rest[3];
} ShapeHandle;

typedef enum {
    SHAPE_UNKNOWN,
    SHAPE_BOOL,
    SHAPE_INT,
    SHAPE_FLOAT,
    SHAPE_SAME, // as its target
    SHAPE_CONST,
    SHAPE_POINTER,
    SHAPE_ARRAY,
    SHAPE_VECTOR, // of its target, with one part for the length
    SHAPE_FUNCTION,
    SHAPE_TYPEDEF,
    SHAPE_ENUM,
    SHAPE_STRUCT,
    SHAPE_UNION,
} ShapeKind;

// A member, a parameter, an enumerator, or one of an array's dimensions.
typedef struct {
    const char *name;
    ShapeHandle type;
    uint64_t position; // a member's offset in bits, an enumerator's value, or a dimension's length
    uint32_t bits;     // of a bit-field
} ShapePart;

typedef struct {
    ShapeKind kind;
    const char *name;
    uint64_t size;
    bool is_signed, is_variadic, is_opaque;
    TypeCall call;
    ShapeHandle target;
    VEC(ShapePart) parts;
} Shape;

typedef struct ShapeReader ShapeReader;
typedef struct ShapeJob ShapeJob;

struct ShapeReader {
    Known *known;
    Shape (*describe)(ShapeReader *reader, ShapeHandle handle); // its parts go in `arena`
    const void *context;
    Arena arena;

    GHashTable *made, *waiting;
    VEC(ShapeJob *) jobs;
    unsigned depth, steps;
};

void shape_reader_start(ShapeReader *reader);
void shape_reader_end(ShapeReader *reader);
// NULL if C can't spell it.
const Type *shape_type(ShapeReader *reader, ShapeHandle handle);
// The same for a function that is described, and not named by a handle. Parameters keep their
// names.
const Type *shape_function(ShapeReader *reader, const Shape *shape);
