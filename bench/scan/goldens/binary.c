// A binary alone, whose findings have addresses and functions.
//
// mode: binary
// must: rule=double-free function=drop backend=binary level=summary
// must: rule=heap-overflow function=main message=memset level=local
// every: address=* function=*
// total: 2
#include <stdlib.h>
#include <string.h>

static void drop(char *block) {
    free(block);
}

int main(int argc, char **argv) {
    char *block = malloc(10);
    if (!block || !argv[0])
        exit(1);
    if (argc > 2)
        memset(block, 0, 11);
    else
        drop(block);
    drop(block);
    return 0;
}
