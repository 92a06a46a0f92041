#include "emulate/values.h"

#include <glib.h>
#include <math.h>

#define PICK(random, choices) (choices)[random_below(random, G_N_ELEMENTS(choices))]

void alphabet_add(Alphabet *alphabet, uint64_t character) {
    if (character && character < sizeof alphabet->at &&
        !memchr(alphabet->at, (int)character, alphabet->count))
        alphabet->at[alphabet->count++] = character;
}

static void choose_alphabet(Random *random, Alphabet *alphabet, const Alphabet *seen) {
    static const char *const classes[] = {
        "ab", "abcdeiouyz", "ABEIOUYZ", "aAbBzZ", "01", "0123456789", "  ", ".,-_/!?", "()[]<>",
    };
    alphabet->count = 0;
    unsigned from_seen =
        seen->count && random_percent(random, 70) ? 1 + random_below(random, 6) : 0;
    for (unsigned i = 0; i < from_seen; i++)
        alphabet->at[alphabet->count++] = seen->at[random_below(random, seen->count)];
    for (unsigned i = random_below(random, 3) + !from_seen; i > 0; i--)
        for (const char *c = PICK(random, classes); *c; c++)
            if (random_percent(random, 70) || !alphabet->count)
                alphabet->at[alphabet->count++] = *c;
}

void style_choose(Style *style, uint64_t seed, const Alphabet *seen) {
    static const unsigned ranges[] = {3, 5, 8, 8, 12, 12, 20, 40, 130, 1200};
    static const unsigned negatives[] = {0, 0, 5, 15, 40}, wilds[] = {0, 0, 3, 10, 25};
    static const unsigned zeros[] = {0, 5, 15, 35}, terminators[] = {4, 8, 12, 18, 30};
    static const unsigned fractions[] = {1, 1, 2, 4, 10, 100};
    Random random = {seed};
    style->range = PICK(&random, ranges);
    style->negative = PICK(&random, negatives);
    style->wild = PICK(&random, wilds);
    style->zero = PICK(&random, zeros);
    style->terminators = PICK(&random, terminators);
    style->fraction = PICK(&random, fractions);
    choose_alphabet(&random, &style->alphabet, seen);
}

static uint64_t wild_integer(Random *random, unsigned size) {
    uint64_t nudge = (uint64_t)random_below(random, 3) - 1;
    unsigned bit = random_below(random, 8 * size);
    switch (random_below(random, 6)) {
    case 0: return bits_sign(size) + nudge;
    case 1: return bits_mask(1 + random_below(random, size)) + nudge;
    case 2: return (UINT64_C(1) << bit) + nudge;
    case 3: return random_below(random, 300);
    case 4: return random_next(random) >> (63 - bit);
    default: return random_next(random);
    }
}

uint64_t value_integer(Random *random, const Style *style, unsigned size) {
    if (random_percent(random, style->zero))
        return 0;
    if (random_percent(random, style->wild))
        return wild_integer(random, size) & bits_mask(size);
    uint64_t value = random_below(random, style->range);
    return (random_percent(random, style->negative) ? ~value : value) & bits_mask(size);
}

uint64_t value_character(Random *random, const Style *style) {
    if (random_percent(random, style->terminators))
        return 0;
    if (random_percent(random, style->wild))
        return random_percent(random, 75) ? ' ' + random_below(random, 95)
                                          : random_below(random, 256);
    return style->alphabet.at[random_below(random, style->alphabet.count)];
}

uint64_t value_from_double(double value, unsigned size) {
    float narrow = (float)value;
    uint64_t bits = 0;
    memcpy(&bits, size == 4 ? (void *)&narrow : (void *)&value, size == 4 ? 4 : 8);
    return bits;
}

double value_to_double(uint64_t bits, unsigned size) {
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return size == 4 ? narrow : wide;
}

uint64_t value_float(Random *random, const Style *style, unsigned size) {
    static const double edges[] = {0, 0.5, 1e-6, 1e-30, 1e9, 0x1p31, 0x1p63, 1e30, INFINITY, NAN};
    double value = (double)random_below(random, style->range * style->fraction) / style->fraction;
    if (random_percent(random, style->wild))
        return value_from_double(
            random_percent(random, 50) ? PICK(random, edges) : -PICK(random, edges), size);
    return value_from_double(random_percent(random, style->negative) ? -value : value, size);
}

uint64_t value_pointer(uint64_t address) {
    // The first objects are the arguments', which thus never overlap by chance.
    enum { RESERVED = 128 };
    uint64_t number =
        space_of(address) == SPACE_ARGUMENTS
            ? address / layout.word % RESERVED
            : RESERVED + random_mix(address) % (layout.extent / layout.object_size - RESERVED);
    return object_base(layout.objects + number * layout.object_size);
}
