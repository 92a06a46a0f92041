// Library functions that are carried out by their effect, so that it is no difference whether a
// side calls one, calls another that does the same, or does the work itself.
#pragma once

#include "emulate/frame.h"

// One call of a model.
typedef struct {
    Machine *m;
    const Model *model;
    Arguments arguments;
    Frame results;
    bool gives_extended;
    bool keeps_registers;
    uint64_t buffer, room; // of a fortified function
} Call;

enum { UNLIMITED = -1 };
enum { LONG_SIZE = 3 }; // as a size, stands for that of the target's long

struct Model {
    const char *name;
    void (*run)(Call *call);
    unsigned variant; // tells apart the functions that share `run`
    // A fortified function has the size of its first argument in argument `room`, and one that
    // formats has `extra` arguments before its format.
    uint8_t extra, room;
    uint8_t pops;       // bytes of arguments that it takes off the stack
    bool loose;         // an exact candidate must make the same call, so it gets no model
    void (*host)(void); // the function itself, for `run` to cast and call
};

#define MODEL(function, how, ...)                                                                  \
    { .name = function, .run = how, __VA_ARGS__ }

// Each table ends with a NULL name.
extern const Model string_models[], format_models[], number_models[], helper_models[],
    runtime_models[];

// NULL if the routine has no model.
const Model *model_find(const Plan *plan, const Routine *routine);
// Runs the selected side through calls of models, until it stops for another reason. At a call or
// a return, its `frame` is read.
void model_advance(Machine *m);

// The next argument: a word, an integer of some size, a float, or the bytes of any scalar.
uint64_t call_int(Call *call);
uint64_t call_integer(Call *call, unsigned size);
double call_real(Call *call, unsigned size);
void call_bytes(Call *call, TypeKind kind, unsigned size, void *bytes);
void call_skip(Call *call, unsigned words);
// Turns to the arguments of a va_list, which is the next one.
void call_open_list(Call *call);
// Where a float result goes.
Place call_real_result(Call *call, unsigned size);
void call_give_real(Call *call, unsigned size, double value);
// False once the side has faulted or run too long.
bool call_running(const Call *call);
// These charge for the work.
uint8_t call_byte(Call *call, uint64_t address);
void call_store(Call *call, uint64_t address, unsigned size, uint64_t value);
void call_write(Call *call, uint64_t address, const char *bytes, size_t size);
void call_copy(Call *call, uint64_t to, uint64_t from, uint64_t size);
// A copy of the string at `address`, cut to `limit` bytes, which lasts for the run.
const char *call_string(Call *call, uint64_t address, uint64_t limit);
// Adds to what the side has written to a stream.
void call_output(Call *call, uint64_t stream, const char *bytes, size_t size);
// A new allocation, or 0 if it is too large.
uint64_t call_allocate(Call *call, uint64_t size, bool zeroed);
