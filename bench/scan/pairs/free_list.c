// The link is read from a node that was just freed.
//
// expect: use-after-free
#include "pair.h"

struct node {
    struct node *next;
    int value;
};

int main(void) {
    struct node *head = NULL;
    for (int i = 0; i < 3; i++) {
        struct node *node = malloc(sizeof *node);
        if (!node)
            exit(1);
        *node = (struct node){head, i};
        head = node;
    }
    for (struct node *node = head, *next; node; node = EITHER(node->next, next)) {
        FIX(next = node->next;) free(node);
    }
    return 0;
}
