// Compilers name addresses that lie outside the objects that these loops mean.
#include <stdio.h>

#define APART __attribute__((noinline))

struct point {
    int x, y, z;
};

static int first[40] = {1, 2, 3, [39] = 4};
static const short squares[26] = {0, 1, 4, 9, 16, 25, [25] = 625};
static const char names[3][4] = {"one", "two", "six"};
static long zeros[33];
static struct point points[9];
static int grid[7][5];
static int last[17] = {5, [16] = 6};

APART static int downwards(void) {
    int sum = 0;
    for (int i = 39; i >= 0; i--)
        sum = sum * 3 % 1000 + first[i]++;
    return sum;
}

APART static int by_letter(long c) {
    return squares[c - 'a'] + last[c - 'a' + 1];
}

APART static long from_one(long n) {
    for (long i = 1; i <= n; i++)
        zeros[i - 1] += i;
    return zeros[n - 1];
}

APART static int by_field(void) {
    int sum = 0;
    for (int i = 0; i < 9; i++)
        sum += printf("%d ", points[i].z += i);
    return sum;
}

APART static int by_column(int column) {
    int sum = 0;
    for (int row = 0; row < 7; row++)
        sum += printf("%d ", grid[row][4] += row + grid[row][column]);
    return sum;
}

APART static int between(const int *start, const int *end) {
    int sum = 0;
    while (start != end)
        sum += *start++;
    return sum;
}

// An address within the array ends its member, so the loop runs past that.
APART static int across(void) {
    int sum = between(first + 2, first + 3);
    for (const int *p = first; p != first + 40; p++)
        sum += printf("%d", *p);
    return sum;
}

#ifdef __PIE__
APART static int by_year(long year) {
    static const int leaps[] = {7, 8, 9};
    return printf("in the year %ld: ", year) + leaps[year - 1970] + last[year - 1960];
}
#else
// With no relocations, so distant a base cannot be told from a number.
#define by_year(year) 0
#endif

APART static int backwards(const char *end, long count) {
    int sum = 0;
    while (count--)
        sum += printf("%d", *--end);
    return sum;
}

// The end of this is the start of a literal, where the compiler does not optimise.
static const char digits[4] = {3, 1, 4, 1};

APART static int from_ends(long count) {
    return backwards(digits + 4, count) + puts("after the digits");
}

APART static int steps_back(const char *p, int count) {
    return p[-count];
}

APART static const char *colour(long index) {
    static const char *const colours[] = {"crimson", "green", "navy blue", "ochre"};
    return colours[index];
}

int main(int argc, char **argv) {
    (void)argv;
    printf("%d\n", downwards());
    printf("%d %ld\n", by_letter('c' + argc), from_one(32 + argc));
    printf("%d\n", by_field());
    printf("%d\n", by_column(argc));
    printf("%d %d\n", between(last, last + 17), between(first + 1, first + 40));
    printf("%d\n", across());
    printf("%d\n", by_year(1970 + argc));
    printf("%d\n", from_ends(argc + 3));
    printf("%d\n", steps_back(&"only its middle is named"[9], argc + 2));
    puts("crimson");
    puts("green");
    puts("navy blue");
    puts("ochre");
    printf("%s %s\n", colour(argc - 1), colour(argc + 2));
    puts(names[2]);
    for (int i = 0; i < argc + 2; i++)
        puts(names[i]);
    return 0;
}
