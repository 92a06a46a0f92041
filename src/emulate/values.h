// Seeded values of the kinds that programs are given.
#pragma once

#include "emulate/layout.h"

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

static inline uint64_t random_next(Random *random) {
    return random_mix(random->state += 0x9e3779b97f4a7c15);
}

static inline uint32_t random_below(Random *random, uint32_t limit) {
    return (random_next(random) >> 32) * limit >> 32;
}

static inline bool random_percent(Random *random, unsigned percent) {
    return random_below(random, 100) < percent;
}

// The characters that a function has been seen to look for.
typedef struct {
    unsigned count;
    uint8_t at[128];
} Alphabet;

void alphabet_add(Alphabet *alphabet, uint64_t character);

// What the values of one input have in common. Code mostly turns on how values relate (equal
// elements, a matching bracket), which independent choices from a wide range would never show.
typedef struct {
    unsigned range;    // of most integers
    unsigned negative; // these four are percentages
    unsigned wild;     // values from outside the range
    unsigned zero;
    unsigned terminators; // NULs among characters
    unsigned fraction;    // floats are multiples of its reciprocal
    Alphabet alphabet;
} Style;

void style_choose(Style *style, uint64_t seed, const Alphabet *seen);

uint64_t value_integer(Random *random, const Style *style, unsigned size);
uint64_t value_character(Random *random, const Style *style);
// The bits of a float if `size` is 4, else of a double.
uint64_t value_float(Random *random, const Style *style, unsigned size);
uint64_t value_from_double(double value, unsigned size);
double value_to_double(uint64_t bits, unsigned size);
// The pointer that belongs to the input at `address`.
uint64_t value_pointer(uint64_t address);
