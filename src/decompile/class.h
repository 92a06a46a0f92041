// A class is a set of values that should have one C type, with the evidence for that type.
// Types only change spelling, so classes that disagree are left apart and meet in a cast.
#pragma once

#include "types/type.h"

enum {
    CLASS_POINTER = 1 << 0,
    CLASS_NUMBER = 1 << 1, // multiplied, extended or the like, which pointers seldom are
    CLASS_FLOAT = 1 << 2,
    CLASS_CODE = 1 << 3,     // called
    CLASS_WIDE = 1 << 4,     // may be other than 0 or 1
    CLASS_CONSTANT = 1 << 5, // some member of it is a constant
    CLASS_STEPPED = 1 << 6,  // a loop adds a constant to it
    CLASS_MOVED = 1 << 7,    // a pointer that something is added to
    CLASS_TEXT = 1 << 8,
    CLASS_FRAME = 1 << 9,     // stands for a stack object, whose members stay where they are
    CLASS_GENERIC = 1 << 10,  // a library takes or gives it as `void *`
    CLASS_VARIED = 1 << 11,   // callers pass or expect different things of it
    CLASS_COMPUTED = 1 << 12, // added to, ordered, or given a constant other than 0
    CLASS_SUMMED = 1 << 14,   // in an integer sum, so no float
    CLASS_KINDS = CLASS_POINTER | CLASS_NUMBER | CLASS_FLOAT, // a class has at most one
    CLASS_OPEN = 1 << 13,     // points to a struct that the user declares with no members
    CLASS_BITS = 1 << 15,     // combined bit by bit with another value, or shifted by one
    CLASS_RECKONED = 1 << 16, // multiplied by what no shift could stand for
    CLASS_PACKED = 1 << 17,   // built from lanes, or cut into them
    CLASS_SCALAR = 1 << 18,   // computed with, declared or kept in memory as one number
};

typedef struct Class Class;

// What is loaded or stored at some offset from a pointer.
typedef struct {
    int32_t offset;
    uint8_t size;
    bool loaded, indexed;
    Class *value;
    bool starts_text; // so it is an array, up to the next member
} Member;

struct Class {
    Class *parent;
    uint8_t size;
    uint8_t lane_offsets; // those of its lanes, ORed together
    bool is_kept;         // class_keep made it
    uint32_t flags;
    int32_t sign;        // votes: signed minus unsigned
    uint32_t stride;     // of the array that it points into, or 0
    VEC(Member) members; // sorted and disjoint
    Class *result;       // of calling it
    Class *example;      // of what callers pass or expect
    Class *lane;         // one of them, or NULL
    const Type *declared;
    const Type *type; // of a pointer, once class_fix_type has run
    const char *name;
};

typedef struct {
    Class *a, *b;
} ClassPair;

typedef struct {
    Arena *arena;
    TypeTable *types;
    // Between functions integers only share their votes, or soon all would be one class.
    bool across_functions;
    VEC(ClassPair) pending;
} Unifier;

Class *class_new(Arena *arena, unsigned size);
// Moves the root of a class, which may be NULL, and all that it leads to into `arena`.
Class *class_keep(Arena *arena, Class *class);
// The class that `class` has become. It changes nothing, so threads may share classes.
static inline Class *class_root(Class *class) {
    while (class->parent)
        class = class->parent;
    return class;
}

// The same, but it shortens the way to the root.
static inline Class *class_find(Class *class) {
    Class *root = class_root(class);
    while (class != root) {
        Class *next = class->parent;
        class->parent = root;
        class = next;
    }
    return root;
}

// Adds flags. Of two kinds, a pointer beats a float, and a float a number.
static inline void class_mark(Class *root, unsigned flags) {
    flags |= root->flags;
    flags &= flags & CLASS_POINTER ? ~(CLASS_FLOAT | CLASS_NUMBER)
             : flags & CLASS_FLOAT ? ~CLASS_NUMBER
                                   : ~0;
    root->flags = flags;
}

// Makes two classes one, unless they disagree. Either may be NULL.
void class_unify(Unifier *unifier, Class *a, Class *b);
// Adds what one root shows of its lanes to what another does.
void class_share_lanes(Class *into, const Class *from);
// Whether two roots could be one, and have something in common.
bool class_resembles(const Unifier *unifier, const Class *a, const Class *b);
// Where accesses overlap, the narrower is kept, unless the wider is computed with.
void class_access(Unifier *unifier, Class *pointer, Member member);
// Notes that a string starts at this offset, if that lies in a gap between two members.
void class_add_text(Unifier *unifier, Class *pointer, int32_t offset, Class *character);
// Folds the members into one element of the stride, or finds that there is no such array.
void class_settle(Unifier *unifier, Class *class);
// A pointer whose member at some offset heads a list linked at that offset is a node of the list.
void class_join_list(Unifier *unifier, Class *class);
// Takes a library's word for the type.
void class_declare(Unifier *unifier, Class *class, const Type *type);

// Whether anything is known of what it points to.
static inline bool class_has_shape(const Class *root) {
    return root->members.count || root->flags & CLASS_CODE ||
           (root->declared && root->declared->kind == TYPE_POINTER);
}

// class_type.c

typedef struct {
    TypeTable *types;
    Arena *arena;
    uint32_t struct_count;
    VEC(Class *) undefined; // structs that have a tag and no fields yet
} Typer;

// Gives a pointer class its type. Structs are numbered in the order of these calls.
void class_fix_type(Typer *typer, Class *class);
// Any thread may ask, once every pointer class has its type.
const Type *class_type(TypeTable *types, Class *class);
// The same for a variable, parameter or result, which unlike memory may be a vector.
const Type *class_value_type(TypeTable *types, Class *class);
