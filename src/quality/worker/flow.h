// A function as a graph of what happens to its objects. An object is a local variable or `this`, or
// a member of an object.
//
//     if (done) sink(std::move(a.name));       TEST done -> MOVE a.name -> USE a.name
//     a.name.size();
#pragma once

#include "quality/worker/worker.h"

enum { NO_OBJECT = 0, THIS_OBJECT = 1 };

typedef struct {
    uint32_t owner; // or NO_OBJECT
    CXCursor declaration;
} Object;

// The first five also say how an expression's value is taken.
typedef enum {
    STEP_USE,
    STEP_FOLLOW, // a use through `*`, `->` or `[]`
    STEP_MOVE,   // as a way of taking: a move, if the expression allows one, and else a use
    STEP_WRITE,  // it has a new value, or may have
    STEP_NONE,
    STEP_SET,  // it is given the constant `truth`
    STEP_TEST, // it is found to be `truth`
} StepKind;

typedef struct {
    StepKind kind;
    uint32_t object;
    bool truth, is_unordered, is_in_test;
    CXCursor cursor;
    Indices next;
} Step;

typedef struct {
    Reading *reading;
    CXCursor function;
    VEC(Step) steps; // the first is the entry
    VEC(Object) objects;
    GHashTable *object_numbers, *labels;
    // These are steps, or 0 for none. The next step follows `at`.
    uint32_t at, on_break, on_continue, on_throw, in_switch;
    bool has_default, is_in_test;
} Flow;

// flow.c
void flow_build(Flow *flow);
// A step that nothing leads to yet.
uint32_t flow_fork(Flow *flow);
void flow_link(Flow *flow, uint32_t from, uint32_t to);
// Goes to `target`, or nowhere for 0. What follows is not reached from here.
void flow_jump(Flow *flow, uint32_t target);
// Goes to `target`, and on from there.
void flow_join(Flow *flow, uint32_t target);
void flow_add(Flow *flow, Step step);
void flow_statement(Flow *flow, CXCursor cursor);

// flow_values.c
void flow_value(Flow *flow, CXCursor whole, StepKind taking);
void flow_test(Flow *flow, CXCursor cursor, uint32_t yes, uint32_t no);
// The object that an expression names, or NO_OBJECT.
uint32_t flow_object(Flow *flow, CXCursor cursor);
void flow_declare(Flow *flow, CXCursor declaration);
// Without parentheses and implicit conversions.
CXCursor flow_strip(Flow *flow, CXCursor cursor);
// The operand of std::move or its kin, or the null cursor.
CXCursor flow_moved_operand(Flow *flow, CXCursor cursor);

// flow_calls.c
void flow_call(Flow *flow, CXCursor cursor);
// Of the function that is called, whether or not the compiler knows which it is.
const char *flow_callee_name(Flow *flow, CXCursor call);
