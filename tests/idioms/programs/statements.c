// Statements that should need no temporaries, casts or tables.
#include "sample.h"

#include <stdarg.h>

typedef struct {
    long line, column, index;
} Mark;

typedef struct {
    int used, last;
    char *in, *out;
    Mark mark;
    char *bytes;
} Buffer;

typedef struct {
    int state;
    Buffer *buffer;
} Reader;

// shows at -O0: a1->field_8->field_0++;
// shows at -O0: *a1->field_8->field_10++ = ' ';
SAMPLE void through_two(Reader *r) {
    r->buffer->used++;
    *r->buffer->out++ = ' ';
}

// shows at -O0: *a1->field_10++ = *a1->field_8++;
// shows at -O0: [a1->field_0++] = a1->field_4;
SAMPLE void cursors(Buffer *b) {
    *b->out++ = *b->in++;
    b->bytes[b->used++] = (char)b->last;
}

// shows at gcc -O0: , 24);
SAMPLE void copy_mark(Buffer *to, const Buffer *from) {
    to->mark = from->mark;
}

// shows at -O0: & 0xe0) == 0xc0 ? 2 : (
SAMPLE int width(const unsigned char *s, int i) {
    return s[i] + (*s < 0x80 ? 1 : (*s & 0xe0) == 0xc0 ? 2 : (*s & 0xf0) == 0xe0 ? 3 : 0);
}

// shows: >> 7 & 0xff
// hides at -O0: 0x1f
SAMPLE unsigned field(unsigned word, int shift) {
    return (word >> 7 & 0xff) + (word << shift);
}

// shows: case 2:
// shows: return "south";
SAMPLE const char *direction(int n) {
    switch (n) {
    case 0: return "north";
    case 1: return "east";
    case 2: return "south";
    case 3: return "west";
    default: return "nowhere";
    }
}

// shows: % 2
// shows: / 2
SAMPLE unsigned hailstone(unsigned n) {
    return n % 2 ? n * 3 + 1 : n / 2;
}

// shows: - (a1 < 0)
SAMPLE int sign(long n) {
    return (n > 0) - (n < 0);
}

// hides: g_
SAMPLE int nearest(double x) {
    return x < 0 ? (int)(x - 0.5) : (int)(x + 0.5);
}

// shows: * 4L);
// hides: (int *)
SAMPLE int on_stack(int n) {
    int squares[n];
    for (int i = 0; i < n; i++)
        squares[i] = rand() % 1 + i * i;
    return squares[n / 2];
}

// shows: (const char *s)
SAMPLE long measure(const char *s) {
    return strlen(s) + *s;
}

// shows: (const char *s, char *
SAMPLE long measure_into(const char *s, char *to) {
    *to = *s;
    return measure(s + 1) + 1;
}

// hides: a4
SAMPLE unsigned char mirror(unsigned char byte) {
    unsigned char result = 0;
    for (int i = 0; i < 8; i++)
        result = result << 1 | (byte & 1 << i ? 1 : 0);
    return result;
}

// A result that is unset on one path is still a result.
// shows: int greatest(
SAMPLE int greatest(const int *a, int n) {
    int most;
    for (int i = 0; i < n; i++)
        most = !i || a[i] > most ? a[i] : most;
    return most;
}

// shows: return
SAMPLE int counted(Buffer *b) {
    return b->last = b->used++;
}

SAMPLE void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
}

// shows: say("%d %c\n", a1 + 1,
// shows: say("%lu\n", (long)
SAMPLE void says(int n) {
    say("%d %c\n", n + 1, 'x');
    say("%lu\n", (unsigned long)(unsigned)n);
}

unsigned long gap;

// hides: (char *)
SAMPLE void set_gap(const char *s) {
    gap = strlen(s);
}

SAMPLE int before(const char *end) {
    return puts(end - gap - 1) + puts(strchr(end - gap, 0) - gap);
}

typedef struct {
    long a, b, c;
} Three;

SAMPLE long sum_three(Three t) {
    return t.a + t.b * 2 + t.c * 3;
}

// shows: sum_three(a1)
SAMPLE long hands_on(Three t) {
    return sum_three(t) + 1;
}

// hides: 0x1f
SAMPLE int spare_bits(unsigned x) {
    if (!x)
        return puts("none");
    return __builtin_clz(x) * 3;
}

void *volatile kept;

#define STEP(k)                                                                                    \
    case k: {                                                                                      \
        long x = n * k, y = x ^ 5, z = y + x;                                                      \
        total += z * y;                                                                            \
        break;                                                                                     \
    }

// The temporaries above an escaping variable are not all part of it.
// shows at gcc -O0: * 9
// hides at gcc -O0: field_b0
SAMPLE long temporaries(long n) {
    long total = 0, escapes[2] = {n};
    kept = escapes;
    for (int i = 0; i < 10; i++)
        switch (i) { STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) }
    return total + *(long *)kept;
}

int main(void) {
    char letter;
    says(-2);
    SHOW(spare_bits(0) + spare_bits(1000));
    set_gap("ab");
    before(strdup("some text") + 6);
    printf("%ld %d %d %ld %ld\n", measure_into("ab", &letter), mirror(0x13),
           greatest((int[]){1, 7, 3}, 3), hands_on((Three){1, 2, 3}), temporaries(11));
    SHOW(counted(&(Buffer){4}));
    char text[8] = "abc", out[8] = "", bytes[8] = "";
    Buffer b = {0, 'x', text, out, {1, 2, 3}, bytes}, other = {0};
    through_two(&(Reader){0, &b});
    cursors(&b);
    copy_mark(&other, &b);
    printf("%s %s %ld\n", out, bytes + 1, other.mark.index);
    for (int i = -1; i < 30; i++)
        printf("%d %x %s %u %d %d %d\n", width((unsigned char[]){i * 9}, 0), field(i * 9973, i & 7),
               direction(i), hailstone(i), sign(i), nearest(i * 0.3 - 4), on_stack(i + 2));
}
