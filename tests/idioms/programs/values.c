// Structs that are passed and returned by value.
#include "sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int x, y;
} Point;
typedef struct {
    const char *text;
    size_t length;
} Slice;
typedef struct {
    float x, y, z;
} Vector;
typedef struct {
    int count;
    float weight;
} Tally;

// shows: (struct value1 a1, struct value1 a2)
// shows: a1.field_4
// hides: >> 32
SAMPLE int distance(Point a, Point b) {
    return abs(a.x - b.x) + abs(a.y - b.y);
}

// shows at gcc: return (struct value1){a1.field_4, a1.field_0 + a2};
SAMPLE Point turn(Point p, int step) {
    return (Point){p.y, p.x + step};
}

// shows at -O0: a1.field_0 +
// hides: (long)
SAMPLE Slice rest(Slice s, size_t count) {
    return (Slice){s.text + count, s.length - count};
}

// shows at -O0: a2.field_8
// hides at gcc: _bits(
SAMPLE float dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// shows: a1.field_4
SAMPLE float mean(Tally t) {
    return t.weight / t.count;
}

// A number that is cut in halves is still a number.
// hides: struct
SAMPLE unsigned fold(unsigned long hash) {
    return hash >> 32 ^ hash;
}

// shows: = div(
// shows: .rem
SAMPLE int digits(int n) {
    div_t parts = div(n, 10);
    return parts.quot + parts.rem;
}

// shows at gcc: turn(turn(
SAMPLE Point turn_twice(Point p) {
    return turn(turn(p, 1), 2);
}

// shows at gcc -O2: = a2;
SAMPLE void keep(Vector *to, Vector v) {
    *to = v;
}

SAMPLE char *initial(char *to, char c) {
    *to = c;
    return to;
}

SAMPLE void stamp(char *to) {
    initial(to, 'a')[2] = 'c';
}

// A pointer that is only handed back does not escape, but what the caller then does with it counts.
// hides: local.
SAMPLE int handed_back(int n) {
    char a[8] = "1234567", b[8] = "1234567";
    int count = n;
    stamp(a);
    initial(b, 'x')[5] = 'y';
    for (int i = 0; i < n; i++)
        count += printf("%c%c%c%c\n", a[0], a[2], b[0], b[5]);
    return count;
}

// shows: (struct value1){
SAMPLE int round_trip(const Point *points, int n) {
    Point p = turn(points[n], 3);
    return distance(p, (Point){n, 7}) + distance(points[0], p);
}

SAMPLE void more(int n) {
    Vector kept;
    keep(&kept, (Vector){n, 1, 2});
    printf("%d %d %g %d\n", digits(n + 41), turn_twice((Point){n, 5}).y, kept.x + kept.z,
           handed_back(n));
}

int main(int argc, char **argv) {
    (void)argv;
    Point points[] = {{argc, -2}, {30, 4}};
    Slice s = rest((Slice){"by value", 8}, argc + 2);
    Vector v = {argc, 2.5f, -3};
    printf("%d %s %zu %g %g %u\n", round_trip(points, argc), s.text, s.length, dot(v, v),
           mean((Tally){argc + 1, 5}), fold(argc * 0x123456789abcUL));
    more(argc);
    return 0;
}
