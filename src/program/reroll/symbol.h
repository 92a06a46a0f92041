// Values that are either known numbers or fingerprints of expressions.
//
// An expression is read as a polynomial whose variables are its other operations, and its
// fingerprint is that polynomial's value at a random point, modulo a prime of 61 bits. So sums and
// products in any order meet, as do `s + (c ? x : 0)` and `c ? s + x : s`, while two expressions
// that may differ almost surely do not.
#pragma once

#include "ir/ir.h"

typedef struct SymbolSet SymbolSet;

typedef struct {
    uint64_t bits;        // the number, or the fingerprint
    uint64_t source;      // the address, if it is what memory held at first; or 0
    const SymbolSet *set; // the operands, if it is a minimum or the like
    uint8_t size;
    bool is_known;
    bool is_placed; // known only because a pointer has been given some number
    bool is_small;  // the polynomial itself is the value, which is from 0 to 127
    bool is_truth;  // and is 0 or 1
    bool is_chosen; // it is one of two numbers
    uint64_t condition, choices[2];
} Symbol;

Symbol symbol_known(unsigned size, uint64_t value);
// The same for the same key.
Symbol symbol_unknown(unsigned size, uint64_t key);
Symbol symbol_in_memory(unsigned size, uint64_t address);
Symbol symbol_piece(Symbol whole, unsigned offset, unsigned size);
// An unknown that depends on both.
Symbol symbol_pair(unsigned size, Symbol a, Symbol b);
// `operands` are the node's own; `compared` are those of its condition, if it is a SELECT.
Symbol symbol_apply(Arena *arena, const IrFunc *f, const IrNode *node, const Symbol *operands,
                    const Symbol *compared);

static inline bool symbol_same(Symbol a, Symbol b) {
    return a.is_known == b.is_known && a.bits == b.bits;
}
