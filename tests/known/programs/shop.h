// The declarations of shop.c, as a library's header would give them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NAME_LENGTH (8 * 2)
#define API extern

typedef enum { STATE_NEW, STATE_SOLD = 4, STATE_LOST } State;

typedef struct {
    int x, y;
} Point;

union amount {
    long whole;
    double exact;
    const char *text;
};

typedef struct item {
    struct item *next;
    char name[NAME_LENGTH];
    uint32_t price;
    State state;
    unsigned colour : 3, size : 7;
    bool is_fragile;
    union amount weight;
    struct {
        int16_t aisle, shelf;
    };
    Point place;
    int (*discount)(const struct item *, int);
} Item;

struct text {
    size_t length;
    char bytes[];
};

struct bounds {
    long low, high, step;
};

API long total_price(const Item *first, int percent);
API Item *find_item(Item *first, const char *wanted);
API double scale(double factor, int count, float bias, long unused);
API int widen(signed char small, short medium, bool flag);
API bool is_cheap(const Item *item);
API Point moved(Point from, int distance);
API struct bounds bounds_of(long centre);
API long seven(long a, long b, long c, long d, long e, long f, int g);
API void relabel(const Item *item);
API double weigh(const Item *item);
API struct text *text_new(const char *source);
API int add_all(int count, ...);

extern Item stock[2];
