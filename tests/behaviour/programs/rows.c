// On Arm, the pointer to each row starts one byte early, where it looks like an empty string.
#include "sample.h"

static const signed char rows[5][10] = {
    {107, 107, 107, 107, 107, 107, 107, 107, 107, 107}, {107}, {1, 2, 3}, {4}, {5, 6}};

APART void show(long long x, const char *name) {
    printf("%s %lld\n", name, x);
}

int main(int count, char **words) {
    (void)words;
    for (int i = 0; i < 5; i++) {
        for (int j = 0; j < 10; j++) {
            show(rows[i][j], "rows[i][j]");
            if (count > 1)
                printf("%d %d\n", i, j);
        }
    }
}
