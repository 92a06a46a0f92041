// Moves arguments and results between a side's registers and a Frame.
#pragma once

#include "emulate/code.h"

enum { RESULT_BYTES = 64 }; // of each bank, in the key of an answer

// Records the arguments of the call at which the selected side has stopped, or its results.
void frame_read_arguments(Machine *m);
void frame_read_results(Machine *m);
// Takes the value from each register of the side's `frame` that still holds what the last callee
// left there beyond its results. Handing that on unread is no use of it.
void frame_forget_leftovers(Machine *m);
// Up to 8 bytes of the value at a place of the side's `frame`, from `skip` bytes into it.
uint64_t frame_get(Machine *m, Side *side, const Place *given, unsigned skip, unsigned size);
// Where a place that is not on the stack lies in a frame.
uint8_t *frame_bytes(Frame *frame, const Place *place);
// Puts a value at a place, which on the stack is the selected side's.
void frame_put(Machine *m, Frame *frame, const Place *place, const void *bytes, unsigned size);
// The same for a float of any size.
void frame_put_real(Machine *m, Frame *frame, const Place *place, double value, unsigned size);

// A frame whose every byte is the selected side's poison.
Frame frame_empty(const Machine *m);
// Makes the selected side call `address`, with the stack pointer at `top` once it has.
void frame_call(Machine *m, uint64_t address, const Frame *arguments, uint64_t top);
// Makes the selected side return from the call at which it stopped. `callee` may be NULL. With no
// `results`, all registers stay as they are.
void frame_return(Machine *m, const Routine *callee, const Frame *results, bool extended);

// Calls `address` on the selected side with the input's arguments for the function under test.
void frame_enter(Machine *m, uint64_t address);
// Returns to the selected side what the input says that the call with this key answers.
void frame_answer(Machine *m, const Routine *callee, uint64_t key);
// Whether `value` is what the caller left in a register that the prototype leaves out.
bool frame_is_left_by_caller(const Machine *m, uint64_t value);
// The address among the inputs of an argument.
uint64_t frame_argument_key(const Place *place);

// The place for the address at which a result is wanted, or NULL. Each side has a room of its own,
// since C may copy a result where machine code makes it in place.
const Place *frame_room(const Plan *plan, const Signature *signature);
// Whether the further arguments of a variadic function start in registers.
static inline bool frame_has_unnamed_registers(const Plan *plan) {
    return !plan->convention.registers_optional && plan->convention.unnamed != UNNAMED_ON_STACK;
}

// What the block that made the side's call is seen to pass.
const Passed *frame_passed(Machine *m, const Side *side);
// Whether the prototype of a callee, which may be NULL, is that of the call at which the sides have
// stopped. An input may put a function where the program would never have one of its type.
bool frame_is_direct(Machine *m, const Routine *callee);
// The variable at `address` of a candidate that has stopped at a call, or else the room from there
// to the next one. Its `offset` is not set.
Escape frame_variable(Machine *m, Side *side, uint64_t address);
