// Builds functions in goto form for the tests of structuring.
#pragma once

#include "decompile/tree.h"

enum { SKETCH_VARIABLES = 8 };

// `int NAME(int a, int b)`, with the further variables c to h.
typedef struct {
    Arena arena;
    CTree tree;
    CSymbol symbol;
    // `int note(int)`, `int more(void)`, `_Noreturn int quit(int)` and `int memory[8]`
    CSymbol note, more, quit, memory;
    CFunction function;
    const Type *int_type;
    const CExpr *variables[SKETCH_VARIABLES];
} Sketch;

// `types` gives the variables theirs, or is NULL for int.
void sketch_start(Sketch *sketch, TypeTable *table, const char *name, const Type *const *types);
// Makes the block, and all before it, if need be. Pointers to other blocks may not survive.
CBlock *sketch_block(Sketch *sketch, uint32_t index);
const CExpr *sketch_int(Sketch *sketch, int value);
const CExpr *sketch_note(Sketch *sketch, const CExpr *value);
void sketch_step(Sketch *sketch, uint32_t block, const CExpr *step);
void sketch_goto(Sketch *sketch, uint32_t block, uint32_t to);
void sketch_branch(Sketch *sketch, uint32_t block, const CExpr *test, uint32_t yes, uint32_t no);
void sketch_return(Sketch *sketch, uint32_t block, const CExpr *value);
// Prints the blocks as they are, each with a label, as the function `name`.
void sketch_print_raw(GString *out, const Sketch *sketch, const char *name);
// Structures the function, and prints it.
CText sketch_print(Sketch *sketch);
