// What calling conventions do differently: pairs, structs, variadic arguments and large results.
#include "sample.h"

#include <stdarg.h>
#include <string.h>

typedef struct {
    float x, y, z;
} Vector;

typedef struct {
    long long id;
    const char *name;
    double weight;
    short tags[3];
} Record;

typedef struct {
    int quotient, remainder;
} Division;

APART long long scale(int shift, long long value, double by) {
    return (long long)(by * 4) * value >> shift;
}

APART double mix(float a, double b, float c, int count) {
    return a * count + b - c;
}

APART Vector stretch(Vector v, float by) {
    return (Vector){v.x * by, v.y + by, v.z - by};
}

APART Division divide(int a, int b) {
    return (Division){a / b, a % b};
}

APART Record make_record(int seed, const char *name) {
    return (Record){seed * 0x100000001LL, name, seed / 4.0, {seed, seed + 1, seed + 2}};
}

APART unsigned digest(int first, Record record, char last) {
    return first + strlen(record.name) * 7 + (record.id >> 32) + record.tags[2] * last;
}

APART long long many(char a, short b, int c, long long d, int e, int f, int g, int h, long long i,
                     signed char j, short k, double l) {
    return a + b * 2 + c * 3 + d * 5 + e * 7 + f + g - h + i * 11 + j * 13 + k + (int)l;
}

APART double total(const char *kinds, ...) {
    double sum = 0;
    va_list list;
    va_start(list, kinds);
    for (; *kinds; kinds++)
        sum += *kinds == 'i'   ? va_arg(list, int)
               : *kinds == 'l' ? (int)(va_arg(list, long long) >> 32)
                               : va_arg(list, double);
    va_end(list);
    return sum;
}

// An optimiser takes these straight from their registers.
APART unsigned three_more(int first, ...) {
    va_list list;
    va_start(list, first);
    unsigned length = strlen(va_arg(list, char *));
    double number = va_arg(list, double);
    int last = va_arg(list, int);
    va_end(list);
    return first + length * (int)number + last;
}

APART void say(int level, const char *format, ...) {
    va_list list;
    va_start(list, format);
    printf("%d: ", level);
    vprintf(format, list);
    va_end(list);
}

APART int sum_of_room(int count) {
    int room[count];
    for (int i = 0; i < count; i++)
        room[i] = i * count;
    (void)HIDE(&room[0]);
    return room[count - 1] + many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, room[1]);
}

#ifdef __LP64__
typedef int Lanes __attribute__((vector_size(16)));

APART Lanes spread(int x) {
    return (Lanes){x, x + 1, x * 2, x * 3};
}

APART Lanes blend(double offset, Lanes a, int times, Lanes b) {
    return a * times + b + (int)offset;
}
#endif

static Record (*volatile make)(int, const char *) = make_record;
static Vector (*volatile stretcher)(Vector, float) = stretch;
static double (*volatile mixer)(float, double, float, int) = mix;
static long long (*volatile scaler)(int, long long, double) = scale;

int main(int count, char **words) {
    (void)words;
    Vector v = stretcher(stretch((Vector){count, 2, 3}, 1.5F), count + 1);
    Division division = divide(count + 46, 5);
    Record record = make_record(count + 8, "direct"), other = make(count + 2, "through a pointer");
    printf("%g %g %g %d %d\n", v.x, v.y, v.z, division.quotient, division.remainder);
    printf("%u %u %g\n", digest(count, record, 3), digest(5, other, count), other.weight);
    printf("%lld %lld\n", scale(count, 0x300000001, 2.5), scaler(2, count * 0x500000000LL, 1.25));
    printf("%g %g\n", mix(1.5F, count, 0.25F, 3), mixer(count, 2.5, 8, count + 4));
    printf("%lld\n", many(count, -2, 3, 1LL << 35, 5, 6, 7, 8, -(1LL << 33), -10, 11, 12.5));
    printf("%g\n", total("idlidddddddiiiild", count, 0.5, 3LL << 32, 4, 1.0, 2.0, 3.0, 4.0, 5.0,
                         6.0, 7.0, 1, 2, 3, 4, 9LL << 32, 0.25));
    printf("%u %d\n", three_more(count, "four", 2.5, 9), sum_of_room(count + 6));
    say(count, "%s %.2f %d %d %d %d %d %d\n", "words", count / 8.0, 1, 2, 3, 4, 5, 6);
#ifdef __LP64__
    Lanes lanes = blend(count * 2.5, spread(count), count + 2, spread(count * 7));
    printf("%d %d %d %d\n", lanes[0], lanes[1], lanes[2], lanes[3]);
#endif
    return 0;
}
