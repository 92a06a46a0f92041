// The emulated address space, and what the plan has at each address.
#pragma once

#include "emulate/plan.h"

enum { MAX_OBJECTS = 1 << 16, STACK_SIZE = 8 << 20 };

// Everything from `inputs` to the end of the objects can be read, and holds whatever the input
// says. Each pointer of the input leads to the middle of an object of its own, and each allocation
// likewise.
typedef struct {
    unsigned word; // the size of a pointer
    uint64_t inputs, objects, heap, stack;
    uint64_t object_size; // a power of two
    uint64_t extent;      // of the objects, and of the heap
} Layout;

// A worker has one plan, and so one layout.
extern Layout layout;
void layout_choose(const Plan *plan);

// Inputs that are not in memory have addresses too, where no code can reach them.
typedef enum { SPACE_MEMORY, SPACE_ARGUMENTS, SPACE_CALLS, SPACE_STACK, SPACE_PROCESSOR } Space;

// In SPACE_STACK this stands for the stack pointer at entry, and the high half names a fill.
enum { STACK_KEY = 1 << 30 };

// In SPACE_CALLS, what a call answers.
static inline uint64_t call_key(uint64_t block, uint32_t count) {
    return (block & 0xffffffff) << 24 | (count & 0xffff) << 8;
}

static inline uint64_t space_address(Space space, uint64_t offset) {
    return (uint64_t)space << 60 | offset;
}

static inline Space space_of(uint64_t address) {
    return (Space)(address >> 60);
}

static inline bool in_stack(uint64_t address) {
    return address - layout.stack < STACK_SIZE;
}

static inline bool in_heap(uint64_t address) {
    return address - layout.heap < layout.extent;
}

static inline bool in_objects(uint64_t address) {
    return address - layout.objects < layout.extent;
}

static inline bool in_inputs(uint64_t address) {
    return address - layout.inputs < layout.objects + layout.extent - layout.inputs;
}

static inline bool in_image(const Plan *plan, uint64_t address) {
    return address - plan->start < plan->end - plan->start;
}

// The number of the object or allocation around `address`.
static inline uint32_t object_number(uint64_t address) {
    return (address & (layout.extent - 1)) >> __builtin_ctzll(layout.object_size);
}

static inline uint64_t object_base(uint64_t address) {
    return (address & -layout.object_size) + layout.object_size / 2;
}

static inline uint64_t allocation_base(uint64_t number) {
    return object_base(layout.heap + number * layout.object_size);
}

// These give NULL when there is no such thing.
const Region *layout_region(const Plan *plan, uint64_t address);
const Label *layout_label(const Plan *plan, uint64_t address);
// The last routine that starts at or before `address`.
const Routine *layout_routine_before(const Plan *plan, uint64_t address);
const Routine *layout_routine(const Plan *plan, uint64_t address);
// The text of the constant string at `address`.
const char *layout_string(const Plan *plan, uint64_t address);

// Whether `address` is in the candidate's own code or data.
bool layout_is_own(const Plan *plan, uint64_t address);
// The function that a stub or a candidate at `address` stands for; else `address`.
uint64_t layout_resolve(const Plan *plan, uint64_t address);

// The scalar at `*offset` in an array of `shape`, or 0 if that is unknown or padding. `*offset`
// becomes the offset within the scalar.
uint32_t layout_scalar(const Plan *plan, uint32_t shape, int64_t *offset);
