// The stack frame: which slots are plain variables, and which must stay in memory as objects.
#pragma once

#include "opt/opt.h"
#include "types/type.h"

enum {
    SPAN_INDEXED = 1 << 0,  // steps or indexes upward by an unknown amount
    SPAN_BACKWARD = 1 << 1, // and perhaps downward
    SPAN_ESCAPES = 1 << 2,  // goes where we can't follow
    SPAN_COMPARED = 1 << 3,
    SPAN_SUBSCRIPT = 1 << 4, // not of a pointer: the value is part of an index into the frame
    SPAN_RETURNED =
        1 << 5,           // a parameter that is the result too, so the caller's uses of that count
    SPAN_CAPPED = 1 << 6, // even if it is unbounded, it reaches no further than `high`
    SPAN_UNBOUNDED = SPAN_INDEXED | SPAN_BACKWARD | SPAN_ESCAPES,
};

// The memory that is touched through a pointer, relative to it. Zeroed, it is none.
typedef struct {
    int32_t low, high;
    uint8_t flags;
    uint8_t sizes; // the sizes of the loads and stores, ORed together
} Span;

// Returns whether `into` grew. With `widen` it grows unbounded, so that a walk round a cycle ends.
bool span_join(Span *into, Span more, bool widen);

// What a call does with one of its arguments. `result` is what the caller does with the result.
typedef Span CallSpan(const void *context, const IrFunc *f, IrRef call, uint32_t argument,
                      Span result);

typedef struct {
    int64_t start, end;
} Extent;
typedef VEC(Extent) Extents;

// A variable that debug data or the user puts in the frame.
typedef struct {
    int64_t start, end;
    const char *name;
    const Type *type; // may be NULL
    const struct KnownVariable *origin;
    bool is_certain;    // the compiler gave its extent
    bool is_shared;     // something that is not declared may have its place at other times
    bool has_no_end;    // the function surely makes no pointer to its end
    bool is_only_named; // by a note, which says nothing of its size
} FrameVariable;

// Offsets are from the stack pointer at entry.
typedef struct {
    int64_t bottom, top; // of the locals, which lie below the saved registers
    uint8_t red_zone;    // how far below `bottom` there may be more
    int64_t homes;       // from here up, above the saved registers, is room for argument registers
    Extent arguments;    // that room, and the arguments that are passed on the stack
    bool frozen;         // a call may return twice, so every slot stays in memory
    bool unoptimised;    // it keeps every argument in the frame, and reads it from there
    Extents variables;   // the slots that have become variables
    Extents runs;        // of temporaries, past which no pointer from below reaches
    Extents objects;     // what stays in memory: sorted and disjoint
    VEC(FrameVariable) declared; // sorted; they may overlap
    bool is_optimised;           // as far as their debug data shows
    bool has_plain_indexes;      // no constant has moved from an index to its array's address
    CallSpan *call_span;
    const void *context;
} Frame;

// Turns the slots that nothing else can reach into values. It may be run again when more is known
// of the callees.
IrFunc *frame_promote(IrFunc *f, Frame *frame);
// Gathers what is left of the frame into objects, and returns the span of each node.
const Span *frame_find_objects(const IrFunc *f, Frame *frame);
// The object that a FRAME node of this offset points into or just past.
const Extent *frame_object(const Frame *frame, int64_t offset);

// Copies the bytes that `from` and `into` have in common, given where each starts.
IrRef slots_overlay(IrFunc *f, IrRef into, int64_t into_start, IrRef from, int64_t from_start);

// The rest is shared within this folder.

// Overlapping loads and stores at constant offsets.
typedef struct {
    int64_t start, end;
    uint8_t sizes;
    bool loaded, stored;
    bool stored_first;   // in the order of the blocks
    bool holds_argument; // it is first given one, as unoptimised code does on entry
    bool counts;         // it is given a value computed from its own
    bool computed_with;  // some load is used for more than a copy
    bool in_memory;
    uint32_t brief_in; // 1 + its block, if it is stored once and only read before the next call
    IrRef first;
    Span span; // of what it holds
} Slot;

typedef struct {
    VEC(Slot) slots;   // sorted
    uint32_t *of_node; // 1 + the slot of a load or store, or 0
    uint32_t *uses;
} Slots;

Slots slots_find(const IrFunc *f);
// A pointer that is stored in a slot is followed to the slot's loads, unless that is in memory.
Span *spans_find(const IrFunc *f, const Frame *frame, Slots *slots);
// The spans, with those of FRAME nodes fitted to the declared variables.
const Span *frame_confine(const IrFunc *f, const Frame *frame, const Slots *slots,
                          const Span *spans);
// Moves the start of each object down until the declared variables in it are aligned.
void frame_align_declared(const IrFunc *f, Frame *frame);
// Rewrites the accesses of the slots that are not in memory, and leaves the function to be tidied.
void slots_promote(IrFunc *f, const Slots *slots);
