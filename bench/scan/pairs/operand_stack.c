// A stack is pushed without a test.
//
// expect: stack-overflow
// input: 1 2 3 4 5 6 7 8 9 10 11 12\n
// reach: across functions
#include "pair.h"

struct stack {
    int depth, items[8];
};

static void push(struct stack *stack, int item) {
    FIX(if (stack->depth < 8)) stack->items[stack->depth++] = item;
}

int main(void) {
    struct stack stack = {0};
    int item;
    while (scanf("%d", &item) == 1)
        push(&stack, item);
    printf("%d\n", stack.depth);
    return 0;
}
