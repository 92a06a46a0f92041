// Thread-local data of every shape. The functions are also built as a library, and as an object.
#include "sample.h"

__thread int first = 9;
static __thread long totals[3] = {1, 2, 3};
static __thread char text[200];
static __thread short grid[5][7];
static __thread struct {
    int key;
    double weight;
} entries[6] = {{1, 0.5}, {2, 1.5}};
__thread const char *label = "label";

APART long add(int index, int amount) {
    first += amount;
    totals[index % 3] += amount;
    grid[index % 5][amount % 7] += index;
    entries[index % 6].weight += entries[(index + 1) % 6].key++;
    return first + totals[1] + grid[1][3] + entries[index % 6].weight;
}

APART const char *spell(int count) {
    for (int i = 0; i < count; i++)
        text[i] = label[i % 5];
    return text;
}

int main(void) {
    for (int i = 0; i < HIDE(12); i++)
        printf("%ld %s\n", add(i, i * 3), spell(i * 9));
}
