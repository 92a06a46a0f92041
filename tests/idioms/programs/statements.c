// Statements that should need no temporaries, casts or tables.
#include "sample.h"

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
// shows at gcc -O0: *a1->field_8->field_10++ = ' ';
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

int main(void) {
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
