// Two units that give one name to different things, and to things that the C library has.
#include <stdio.h>

#ifdef SECOND
typedef double value;
struct node {
    value weight, more;
};
enum colour { RED = 7, O_RDONLY = 3 };
typedef struct {
    long big;
} stack_t;
struct s1 {
    char pad_1, linux_, errno;
};
static int shared = 5;

int second(int seed) {
    static struct node node;
    node = (struct node){seed, 2.5};
    stack_t stack = {shared++};
    struct s1 odd = {1, 2, 3};
    static enum colour colour;
    colour = seed ? RED : O_RDONLY;
    printf("%g %d\n", node.weight + node.more, (&odd.pad_1)[seed] + (colour == RED));
    return (int)stack.big;
}
#else
typedef int value;
struct node {
    struct node *next;
    value weight;
};
enum colour { RED = 1, GREEN };
static int shared = 1;
int second(int seed);

static value sum(const struct node *node, enum colour colour) {
    value total = colour == RED;
    for (; node; node = node->next) {
        value value = node->weight;
        total += value * value;
    }
    return total;
}

int main(int argc, char **argv) {
    struct node last = {NULL, shared++}, HOSTILE = {&last, argc + !argv};
    int puts = sum(&HOSTILE, RED) + second(argc);
    printf("%d\n", puts);
    printf("done\n");
}
#endif
