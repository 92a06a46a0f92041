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

// shows: (struct value1){
SAMPLE int round_trip(const Point *points, int n) {
    Point p = turn(points[n], 3);
    return distance(p, (Point){n, 7}) + distance(points[0], p);
}

int main(int argc, char **argv) {
    (void)argv;
    Point points[] = {{argc, -2}, {30, 4}};
    Slice s = rest((Slice){"by value", 8}, argc + 2);
    Vector v = {argc, 2.5f, -3};
    printf("%d %s %zu %g %g %u\n", round_trip(points, argc), s.text, s.length, dot(v, v),
           mean((Tally){argc + 1, 5}), fold(argc * 0x123456789abcUL));
    return 0;
}
