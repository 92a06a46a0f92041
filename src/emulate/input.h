// An input is everything that a function reads and did not write: its arguments, memory, and what
// its callees answer. Nobody knows that in advance, so each value is made up when it is first read,
// to suit the type or the width that it is read with, and is kept as a cell. The cells and the seed
// replay the run, and are what the search changes.
#pragma once

#include "emulate/memory.h"
#include "emulate/values.h"

enum { INPUT_CELLS = 1024, INPUT_READS = 4096, INPUT_SITES = 1 << 12 };

typedef struct {
    uint64_t address, value;
    uint32_t shape;
    uint16_t site; // stands for the instruction that first read it
    uint8_t size;
    bool used;
} Cell;

typedef struct {
    uint64_t seed;
    bool meddling; // callees change memory that the function has just read
    uint32_t count;
    Cell cells[INPUT_CELLS]; // values past these come from the seed alone
} Input;

// What has spoiled runs when it was read at a site.
typedef enum { AVOID_NULL = 1, AVOID_NUMBER = 2, AVOID_LARGE = 4 } Avoid;

// Serves one input to both sides.
typedef struct {
    const Plan *plan;
    Input input;
    Style style;
    // These two are learned over all the inputs of a function.
    Alphabet alphabet;
    uint8_t avoid[INPUT_SITES];
    // The cells in the order of their reading, with repeats.
    uint32_t read_count;
    uint16_t reads[INPUT_READS];
    uint32_t generation;
    struct {
        uint32_t generation, shape;
    } objects[MAX_OBJECTS];
    Memory memory;
    uint16_t owners[MEMORY_LINES][LINE_SIZE]; // the cell of each byte of `memory`
} Supply;

void input_copy(Input *to, const Input *from);
// The cell that starts at `address`, or NULL.
Cell *input_find(Input *input, uint64_t address);
// Replaces every cell that the new one overlaps.
void input_put(Input *input, Cell cell);
void input_drop_unused(Input *input);

// Starts to serve `supply->input`.
void supply_begin(Supply *supply);
// Up to 8 bytes. `shape` is that of an argument or a result; for memory it is 0.
uint64_t supply_read(Supply *supply, uint64_t address, unsigned size, uint32_t shape,
                     uint64_t site);
// A new value for a cell.
uint64_t supply_value(const Supply *supply, Random *random, const Cell *cell);
// What the pointer that leads to `address` points to, or 0.
uint32_t supply_object_shape(const Supply *supply, uint64_t address);
