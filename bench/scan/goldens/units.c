// Faults that cross from one file to another.
//
// with: parts/store.c
// must: rule=use-after-free function=main backend=hybrid level=cross-unit
// must: rule=stack-overflow path=store.c function=store_name backend=hybrid
// total: 2
// every: line=*
#include <stdio.h>
#include <stdlib.h>

void store_name(char *name, const char *line);
void store_drop(int *count);

int main(void) {
    char line[100], name[16];
    int *count = calloc(1, sizeof *count);
    if (!count)
        return 1;
    store_drop(count);
    printf("%d\n", *count);
    if (fgets(line, sizeof line, stdin))
        store_name(name, line);
    return 0;
}
