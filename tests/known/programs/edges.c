// Addresses that lie in one variable of the frame and are meant for its neighbour.
#include <stdio.h>

#define APART __attribute__((noinline))

APART static void fill(void *bytes, size_t size, int first) {
    for (size_t i = 0; i < size; i++)
        ((char *)bytes)[i] = (char)(first + 3 * i);
}

APART static long sum(const char *begin, const char *end) {
    long total = 0;
    while (begin != end)
        total = total * 3 % 1000003 + *begin++;
    return total;
}

// Three arrays with nothing between them, a number, and then the statements.
#define CASE(name, ...)                                                                            \
    APART static long name(int n) {                                                                \
        long total = 0, word;                                                                      \
        char a[16], b[16], c[16];                                                                  \
        fill(&word, sizeof word, n);                                                               \
        fill(a, 16, 1);                                                                            \
        fill(b, 16, 50);                                                                           \
        fill(c, 16, 100);                                                                          \
        __VA_ARGS__;                                                                               \
        return total + word % 7;                                                                   \
    }

CASE(from_end, total = sum(b + (sizeof b - n), b + 15))
CASE(last_of, total = b[sizeof b - n])
CASE(by_int, for (int i = 16; i < 16 * n; i++) total += i * b[i - 16])
CASE(by_size, for (int i = 16; i < 16 * n; i++) total += i * b[i - sizeof a])
CASE(by_long, for (long i = -8L * n; i < 0; i++) total += i * b[i + 16])
CASE(by_pointer, char *p = b, *end = p + 16; total = sum(p, end))
CASE(by_call, total = sum(b, &b[16]))

struct row {
    int cells[16];
};

static long double add_row(struct row row, long double total) {
    for (int i = 0; i < 16; i++)
        total += row.cells[i];
    return total;
}

// The loop that fills the row may leave the pointer with which its copy is read.
APART static int by_copy(int n) {
    struct row row;
    for (int i = 0; i < 16; i++)
        row.cells[i] = i + n;
    return (int)add_row(row, 1000);
}

static const char words[2][2][5] = {{"1", "12"}, {"123", "1234"}};
static struct row rows[3];

// An index may run through all rows, which a compiler must not be told is wrong.
APART static long by_rows(int n) {
    int grid[3][4];
    for (int i = 0; i < 12; i++)
        ((int *)grid)[i] = i * n;
    long total = grid[2][1];
    for (int i = 0; i <= n; i++)
        for (int j = 0; j < 4; j++)
            total += rows[i].cells[j + n] += grid[i][j] * j;
    return total + __builtin_strlen(&words[n - 1][n - 1][n]) +
           __builtin_strlen((const char *)words + 5 * n);
}

int main(int argc, char **argv) {
    int n = argc + 1 + !argv;
    printf("%ld %ld %ld %ld\n", from_end(n), last_of(n), by_int(n), by_size(n));
    printf("%ld %ld %ld %d\n", by_long(n), by_pointer(n), by_call(n), by_copy(n));
    printf("%ld\n", by_rows(n));
    return 0;
}
