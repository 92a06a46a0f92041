// Makes up a function's inputs from the shapes of its parameters, for pairs.c. Input N is the same
// in every process. Numbers and strings come partly from a text of hints, such as the function's
// test.
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETERS = 8, MOST_HINTS = 512, LONGEST_STRING = 60 };
// In elements. A function may write its results to the room after its data.
enum { OUTER_ROOM = 1024, INNER_ROOM = 96 };

// As "i32**": a scalar behind `depth` pointers. What is no number counts as 4-byte integers.
typedef struct {
    char kind; // i, u, f or v
    unsigned size, depth;
} Shape;

// Both processors pass integers and floats apart, each in their own order.
typedef struct {
    int64_t words[MOST_PARAMETERS];
    double reals[MOST_PARAMETERS];
    uint64_t digest;
} Input;

static double numbers[MOST_HINTS];
static char strings[MOST_HINTS][LONGEST_STRING + 1];
static unsigned number_count, string_count;
static uint64_t state, digest;
static unsigned length, style;

static uint64_t mix(uint64_t value) {
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    return (value ^ value >> 29) * 0xbf58476d1ce4e5b9 + 1;
}

static unsigned below(unsigned limit) {
    state = mix(state);
    return (unsigned)(state >> 32) % limit;
}

static Shape read_shape(const char *text) {
    Shape shape = {text[0], (unsigned)strtoul(text + 1, NULL, 10) / 8, 0};
    for (const char *c = text; *c; c++)
        shape.depth += *c == '*';
    if (!shape.size)
        shape = (Shape){shape.kind == 'v' && !shape.depth ? 'v' : 'i', 4, shape.depth};
    return shape;
}

static void read_hints(FILE *file) {
    for (int c, last = ' '; (c = getc(file)) != EOF; last = c) {
        if (c == '"' || c == '\'') {
            char text[LONGEST_STRING + 1] = {0};
            for (int size = 0, end = c; (c = getc(file)) != EOF && c != end && c != '\n';) {
                if (c == '\\' && (c = getc(file)) == 'n')
                    c = '\n';
                if (size < LONGEST_STRING)
                    text[size++] = (char)c;
            }
            if (string_count < MOST_HINTS)
                memcpy(strings[string_count++], text, sizeof text);
        } else if (isdigit(c) && !isalnum(last) && last != '_' && number_count < MOST_HINTS) {
            char digits[24] = {0};
            for (int size = 0; size < 18 && (isdigit(c) || c == '.'); c = getc(file))
                digits[size++] = (char)c;
            numbers[number_count++] = strtod(digits, NULL) * (last == '-' ? -1 : 1);
            ungetc(c, file);
        }
    }
}

// The values of one input are mostly alike, so that they meet each other.
static double make_number(bool is_real) {
    static const int ranges[][2] = {{0, 3},   {0, 10},     {1, 12},  {-10, 10},
                                    {0, 100}, {-100, 100}, {0, 5000}};
    unsigned count = sizeof ranges / sizeof *ranges, way = below(4) ? style : below(count + 2);
    if (way >= count && number_count) {
        double hint = numbers[below(number_count)];
        return below(4) ? hint : hint + below(3) - 1;
    }
    const int *range = ranges[way % count];
    double whole = range[0] + (int)below(range[1] - range[0] + 1);
    return is_real && below(2) ? whole + below(20) / 20.0 : whole;
}

static char make_character(const char *model) {
    if (*model && below(4))
        return model[below(strlen(model))];
    const char *other = string_count ? strings[below(string_count)] : "";
    return (char)(*other && below(2) ? other[below(strlen(other))] : ' ' + (int)below(95));
}

// A hint as it is, or with a few changes, or new text from its characters.
static void make_string(char *text) {
    const char *model = string_count ? strings[below(string_count)] : "";
    unsigned way = below(4), size = way ? strlen(model) : below(14);
    memcpy(text, model, way ? size : 0);
    for (unsigned i = 0; !way && i < size; i++)
        text[i] = make_character(model);
    for (unsigned changes = way > 1 ? 1 + below(3) : 0; changes; changes--) {
        unsigned at = below(size + 1);
        if (at < size && below(2))
            memmove(text + at, text + at + 1, size-- - at);
        if (below(3)) {
            memmove(text + at + 1, text + at, size++ - at);
            text[at] = make_character(model);
        }
    }
    for (unsigned i = 0; i <= size; i++)
        digest = mix(digest + (unsigned char)text[i]);
}

static size_t size_of(Shape shape) {
    return shape.depth ? sizeof(void *) : shape.size;
}

static Shape target_of(Shape shape) {
    return (Shape){shape.kind, shape.size, shape.depth - 1};
}

static bool is_string(Shape shape) {
    return shape.depth == 1 && shape.size == 1 && shape.kind == 'i';
}

static void store_number(void *to, Shape shape, double number) {
    union {
        int64_t whole;
        float single;
        double real;
    } value = {(int64_t)number};
    if (shape.kind == 'f' && shape.size == 4)
        value.single = (float)number;
    else if (shape.kind == 'f')
        value.real = number;
    memcpy(to, &value, shape.size);
    digest = mix(digest + (uint64_t)value.whole);
}

static void make_value(void *to, Shape shape, unsigned room) {
    if (!shape.depth) {
        store_number(to, shape, make_number(shape.kind == 'f'));
        return;
    }
    Shape target = target_of(shape);
    char *block = calloc(room, size_of(target));
    memcpy(to, &block, sizeof block);
    if (is_string(shape))
        make_string(block);
    // There is more than the length says, so that reading too far shows.
    for (unsigned i = 0; !is_string(shape) && i < (target.depth ? 2 * length + 1 : length + 2); i++)
        make_value(block + i * size_of(target), target, INNER_ROOM);
}

// An integer after an array is most often its length, and a byte is most often a truth or a letter.
static Input make_input(const Shape *shapes, unsigned count, unsigned number) {
    Input input = {0};
    state = mix(number + 1);
    digest = 0;
    length = below(below(2) ? 13 : 6);
    style = below(9);
    for (unsigned i = 0, words = 0, reals = 0; i < count; i++) {
        Shape shape = shapes[i], whole = {'i', 8, 0};
        if (shape.kind == 'f' && !shape.depth)
            make_value(&input.reals[reals++], shape, 0);
        else if (shape.depth)
            make_value(&input.words[words++], shape, OUTER_ROOM);
        else if (shape.size == 1)
            store_number(&input.words[words++], whole,
                         shape.kind == 'u' ? (int)below(2) : make_character(""));
        else if (i && shapes[i - 1].depth && !is_string(shapes[i - 1]) && below(8))
            store_number(&input.words[words++], whole, length);
        else if (shape.size == 2)
            store_number(&input.words[words++], whole, (int64_t)make_number(false) & INT16_MAX);
        else
            store_number(&input.words[words++], whole, make_number(false));
    }
    input.digest = digest;
    return input;
}
