// Values whose types only a declaration can give.
#include <stdio.h>

#define APART __attribute__((noinline))

typedef short Shorts __attribute__((vector_size(16)));
typedef struct {
    unsigned char r, g, b;
} Rgb;
typedef struct {
    int x, y;
} Point;
typedef struct {
    int tag;
    union {
        long whole;
        double real;
        const char *text;
    } as;
} Value;
typedef struct {
    int top;
    int items[16];
} Stack;

APART Rgb mix(Rgb a, Rgb b) {
    return (Rgb){(a.r + b.r) / 2, (a.g + b.g) / 2, (a.b + b.b) / 2};
}

APART long high(long word) {
    return word >> 20;
}

APART void show(Value v) {
    if (v.tag == 1)
        printf("%g\n", v.as.real);
    else if (v.tag == 2)
        puts(v.as.text);
    else
        printf("%ld\n", v.as.whole);
}

APART Point turn(Point p) {
    return (Point){-p.y, p.x};
}

APART Shorts second(Shorts a, Shorts b) {
    (void)a;
    return b;
}

APART void push(Stack *stack, int item) {
    stack->items[stack->top++] = item;
}

Point (*const moves[])(Point) = {turn};
Shorts (*choose)(Shorts, Shorts) = second;

int main(int argc, char **argv) {
    Rgb color = mix((Rgb){argc, 200, 30}, (Rgb){250, 100, argc});
    printf("%d %d %d %ld\n", color.r, color.g, color.b, high((long)argc << 40));
    show((Value){argc, {.real = 1.5}});
    show((Value){argc + 1, {.text = "text"}});
    Point p = moves[!argv]((Point){argc, 2});
    Shorts shorts = choose((Shorts){0}, (Shorts){1, 2, 3, 4, 5, 6, 7, argc});
    Stack stack = {argc, {0}};
    push(&stack, shorts[7]);
    printf("%d %d %d\n", p.x, p.y, stack.items[1]);
    return 0;
}
