// Room is made for bytes, and filled with doubles.
//
// expect: heap-overflow
// reach: across functions
#include "pair.h"

static double *matrix_new(size_t rows, size_t columns) {
    return malloc(rows * columns * EITHER(1, sizeof(double)));
}

static void matrix_identity(double *cells, size_t order) {
    for (size_t r = 0; r < order; r++)
        for (size_t c = 0; c < order; c++)
            cells[r * order + c] = r == c;
}

int main(void) {
    double *cells = matrix_new(4, 4);
    if (!cells)
        return 1;
    matrix_identity(cells, 4);
    printf("%g\n", cells[0]);
    free(cells);
    return 0;
}
