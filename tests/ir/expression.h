// Expressions for the tests of folding: a way to write them, and their values.
#pragma once

#include "ir/ir.h"

enum { VARIABLES = 3 };

// What the leaves hold. A PARAM is the low bytes of the variable that its aux numbers.
typedef struct {
    Uint128 variables[VARIABLES];
} Inputs;

IrRef expression_variable(IrFunc *f, unsigned index, unsigned size);
// Builds text such as "(add x4 (zext.4 (extract.1.2 y8)))" without folding. Variables are x, y and
// z with a size; an operation may have a size and an aux; a number takes the size of its neighbour
// unless it has one, as in "5.1"; "frame-16" and "@0x1000" are places.
IrRef expression_parse(IrFunc *f, const char *text);
// The same form, in f's arena.
const char *expression_text(const IrFunc *f, IrRef ref);
// A copy of `ref` from `from` in `to`, folded as it is made.
IrRef expression_fold(const IrFunc *from, IrFunc *to, IrRef ref);
// The values of all of f's nodes, and whether each has one.
void expression_values(const IrFunc *f, const Inputs *inputs, Uint128 *values, bool *defined);
// Seeded by the text of ASSAY_TEST_SEED, if that is set.
GRand *expression_random(void);
// A value near the edges where rules break: of a width, a sign, or a multiple of `hint`.
Uint128 expression_boundary(GRand *random, uint64_t hint);
// Fails the test unless both have the same value wherever `raw` has one, and known bits hold in
// both functions. It tries `rounds` of boundary values. A one-byte x gets every value, and with
// 65536 rounds so does each pair of bytes x and y.
void expression_check(const IrFunc *raw_f, IrRef raw, const IrFunc *f, IrRef folded, GRand *random,
                      unsigned rounds);
// A function with one block, where pinned nodes can go.
IrFunc *expression_function(Arena *arena, const Image *image);
