// Has one of most things that debug data can describe, and prints what it computes.
#include "shop.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define APART __attribute__((noinline))

APART static int half_off(const Item *item, int percent) {
    return (int)item->price * percent / 200;
}

Item stock[2] = {
    {&stock[1], "kettle", 1200, STATE_NEW, 5, 100, true, {.exact = 1.5}, {3, 4}, {1, 2}, half_off},
    {NULL, "spoon", 90, STATE_SOLD, 2, 7, false, {.whole = 12}, {5, -6}, {7, 8}, half_off},
};
static Point origin = {10, 20};
static __thread unsigned visits;

APART long total_price(const Item *first, int percent) {
    long total = 0;
    for (const Item *item = first; item; item = item->next)
        total += item->price - item->discount(item, percent);
    return total;
}

APART Item *find_item(Item *first, const char *wanted) {
    static int searches;
    visits += ++searches;
    while (first && strcmp(first->name, wanted) != 0)
        first = first->next;
    return first;
}

APART double scale(double factor, int count, float bias, long unused) {
    (void)unused;
    return factor * count + bias;
}

APART int widen(signed char small, short medium, bool flag) {
    return flag ? small * medium : small - medium;
}

APART bool is_cheap(const Item *item) {
    return item->price < 100 && !item->is_fragile;
}

APART Point moved(Point from, int distance) {
    return (Point){from.x + distance + origin.x++, from.y - distance + origin.y};
}

APART struct bounds bounds_of(long centre) {
    return (struct bounds){centre - 1, centre + 1, 2};
}

APART long seven(long a, long b, long c, long d, long e, long f, int g) {
    return a + b * c - d + e * f - g;
}

APART void relabel(const Item *item) {
    ((Item *)item)->size += 3;
    ((Item *)item)->state = STATE_LOST;
}

APART double weigh(const Item *item) {
    return item->state == STATE_NEW ? item->weight.exact : (double)item->weight.whole;
}

APART struct text *text_new(const char *source) {
    size_t length = strlen(source);
    struct text *text = malloc(sizeof *text + length + 1);
    text->length = length;
    for (size_t i = 0; i <= length; i++)
        text->bytes[i] = source[i] ^ (source[i] ? 1 : 0);
    return text;
}

APART int add_all(int count, ...) {
    va_list list;
    va_start(list, count);
    int sum = 0;
    while (count--)
        sum += va_arg(list, int);
    va_end(list);
    return sum;
}

// An optimiser drops the first parameter, and passes what the second points to.
APART static long cut_down(int ignored, const long *value, long more) {
    (void)ignored;
    return *value * 3 + more;
}

APART static long sum_range(const int *begin, const int *end) {
    long sum = 0;
    while (begin != end)
        sum += *begin++;
    return sum;
}

APART static void fill(int *values, int count, int seed) {
    for (int i = 0; i < count; i++)
        values[i] = seed * i;
}

// The end of each array may be the start of the next.
APART static long neighbours(int seed) {
    int left[8], right[8], last[8];
    fill(left, 8, seed);
    fill(right, 8, seed + 1);
    fill(last, 8, seed + 2);
    long sum =
        sum_range(left, left + 8) + 2 * sum_range(right, right + 8) + sum_range(last, last + 8);
    for (long i = 1; i <= seed + 5; i++)
        sum += right[i - 1] * left[8 - i] + last[i - 1];
    return sum;
}

APART static int is_folder(const char *path) {
    struct stat status;
    char message[40];
    int result = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    snprintf(message, sizeof message, "%s: %d", path, result);
    puts(message);
    return result;
}

int main(int argc, char **argv) {
    Item extra = stock[1];
    extra.next = stock;
    extra.place = moved(extra.place, argc);
    Item *found = find_item(&extra, argc > 1 ? argv[1] : "kettle");
    relabel(found);
    printf("%ld %s %u %u %d\n", total_price(&extra, 30), found->name, found->colour, found->size,
           found->aisle + stock[1].shelf);
    printf("%g %d %d\n", scale(1.5, argc + 2, 0.25f, 9), widen(-argc - 2, -300, argc),
           is_cheap(&extra));
    struct bounds range = bounds_of(argc);
    printf("%ld %ld %d\n", seven(range.low, range.high, range.step, 4, 5, 6, -argc),
           cut_down(argc, &range.high, 5000000000 + argc), extra.place.x + extra.place.y);
    struct text *text = text_new(found->name);
    printf("%s %zu %g %d\n", text->bytes, text->length, weigh(&extra), add_all(3, 1, 2, argc));
    printf("%ld %d %u\n", neighbours(argc + 2), is_folder("/"), visits);
    free(text);
    return 0;
}
