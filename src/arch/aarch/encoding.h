// The encodings of Arm's three instruction sets, as tables of bit patterns.
//
// A pattern has a character for each bit, highest first: 0 or 1, a dot for any, or the letter of a
// field. A field's bits need not lie together. So one function lifts an instruction however it is
// encoded, and decoding tells what it writes from the letters alone:
//
//     A32("cccc 0000 000s dddd .... mmmm 1001 nnnn", multiply)
//     THUMB("1111 1011 0000 nnnn 1111 dddd 0000 mmmm", multiply)
//
//     d, e  general registers that are written     n, m, a, g  registers that are read
//     v     a vector register that is written      s           whether the flags are set
//     t     the distance to a target               w           whether the base n is written back
//     i     an immediate                           c           a condition
#pragma once

#include "arch/arch.h"

typedef enum { SET_A64, SET_A32, SET_THUMB } InstructionSet;

// An encoding's options start with its Flow. Each processor numbers its own from OWN_OPTION,
// and lanes.h has the upper 32 bits.
enum {
    FLOW_MASK = 7,
    SETS_FLAGS = 1 << 3,
    HAS_EFFECT = 1 << 4, // on memory, or it may trap: it can't be run and then ignored
    PADS = 1 << 5,
    TO_SP = 1 << 6,      // AArch64: register 31 as d is the stack pointer, unless flags are set
    RESERVES = 1 << 7,   // writes the register that remembers an exclusive load
    IS_LIST = 1 << 8,    // v is the first of a list of vectors: see aarch_list
    SWAPS = 1 << 9,      // m is written too
    TO_SINGLE = 1 << 10, // the size of v in 32-bit code, where neither y nor q gives it
    TO_DOUBLE = 1 << 11,
    TO_QUAD = 1 << 12,
    TO_STATUS = 1 << 13,   // Arm: it writes the flags of VFP
    LANE_FLAGS = 1 << 14,  // or the GE bits
    WRITES_BACK = 1 << 15, // as if w were 1
    OWN_OPTION = 1 << 16,
};

typedef struct Aarch Aarch;

typedef struct {
    InstructionSet set;
    const char *pattern;    // NULL ends a table
    void (*lift)(Aarch *c); // NULL if it has no lifting
    unsigned op;            // for `lift` to interpret
    uint64_t options;
} Encoding;

// clang-format off
#define A64(pattern, ...) {SET_A64, pattern, .lift = __VA_ARGS__}
#define A32(pattern, ...) {SET_A32, pattern, .lift = __VA_ARGS__}
#define THUMB(pattern, ...) {SET_THUMB, pattern, .lift = __VA_ARGS__}
// clang-format on

// An encoding, with its pattern as masks. A 16-bit instruction is the upper half of a word.
typedef struct {
    const Encoding *encoding;
    uint32_t mask, value;
    uint32_t fields['z' - 'A' + 1];
} Masks;

enum { MAX_FORMS = 512 };

// The encodings of one set from several tables. Of those that match, the first counts.
typedef struct {
    InstructionSet set;
    const Encoding *const *tables; // ends with NULL
    gsize ready;
    unsigned count;
    Masks *forms;
    uint64_t (*allowed)[8][16]; // by 64 forms, a nibble's place and its value
} Decoder;

// NULL if the word is no instruction. Any thread may call it.
const Masks *decoder_find(Decoder *decoder, uint32_t word);

// One instruction, while it is decoded or lifted.
struct Aarch {
    const Image *image;
    const Masks *form;
    uint64_t address;
    uint32_t word;
    InstructionSet set;
    uint8_t length;
    bool in_block; // of an IT instruction
    bool failed;   // some value of a field has no lifting
    Lifter *lifter;
    IrFunc *f;
};

static inline bool has(const Aarch *c, char letter) {
    return c->form->fields[letter - 'A'];
}

// 0 if the encoding has no such field.
static inline uint32_t field(const Aarch *c, char letter) {
    uint32_t value = 0;
    for (uint32_t mask = c->form->fields[letter - 'A'], done = 0; mask;) {
        unsigned low = __builtin_ctz(mask);
        uint32_t run = mask & ~(mask + (1U << low));
        value |= (c->word & run) >> low << done;
        done += 32 - __builtin_clz(run) - low;
        mask ^= run;
    }
    return value;
}

static inline uint32_t field_or(const Aarch *c, char letter, uint32_t otherwise) {
    return has(c, letter) ? field(c, letter) : otherwise;
}

static inline unsigned field_width(const Aarch *c, char letter) {
    return __builtin_popcount(c->form->fields[letter - 'A']);
}

// The low `bits` of `value`, read as signed.
static inline int64_t sign_extended(uint64_t value, unsigned bits) {
    return bits ? (int64_t)(value << (64 - bits)) >> (64 - bits) : 0;
}

static inline int64_t signed_field(const Aarch *c, char letter) {
    return sign_extended(field(c, letter), field_width(c, letter));
}

static inline unsigned row_op(const Aarch *c) {
    return c->form->encoding->op;
}

static inline bool option(const Aarch *c, uint64_t options) {
    return c->form->encoding->options & options;
}

static inline bool writes_back(const Aarch *c) {
    return option(c, WRITES_BACK) || field(c, 'w');
}

static inline Flow row_flow(const Aarch *c) {
    return c->form->encoding->options & FLOW_MASK;
}

static inline void add_reference(Instruction *instruction, uint64_t address, ReferenceKind kind) {
    instruction->references[instruction->reference_count++] = (Reference){address, kind};
}

// Visits a few of the instructions that the value of `reg` at `address` reaches, to find the rest
// of an address that is built in steps. `visit` outlines each, or gives false to end the search.
typedef bool Visit(void *context, uint64_t address, Instruction *outline);
void aarch_follow(uint64_t address, unsigned reg, RegisterSet clobbered, Visit *visit,
                  void *context);

// format.c: appends the text of the last of the instructions in `bytes`, which is at `address`.
void aarch_format(InstructionSet set, const uint8_t *bytes, unsigned length, unsigned last_length,
                  uint64_t address, GString *out);
// The first word of the text, which is never freed.
const char *aarch_mnemonic(void (*format)(const Image *, uint64_t, GString *), const Image *image,
                           uint64_t address);
