// Stack objects that must stay whole, and values that must not share a variable.
#include "sample.h"

#include <string.h>

typedef struct {
    int before;
    short middle[3];
    long after;
} Record;

static int *kept;

APART void keep(int *p) {
    kept = p;
}

APART void change_neighbour(void) {
    ((Record *)kept)->after += 5;
}

APART long reached_through_a_kept_pointer(int x) {
    Record record = {x, {1, 2, 3}, 10};
    keep(&record.before);
    record.after++;
    change_neighbour();
    return record.after;
}

APART void clear_before(char *end, int count) {
    while (count--)
        *--end = 'x';
}

APART int filled_from_its_end(int count) {
    char text[24] = "abcdefghijklmnopqrstuvw";
    clear_before(text + 20, count);
    return puts(text);
}

APART int counted_from_one(int n) {
    int squares[9], sum = 0;
    for (int i = 1; i <= 9; i++)
        squares[i - 1] = i * i * n;
    for (int i = 9; i > 0; i -= n)
        sum += squares[i - 1];
    return sum + squares[8];
}

APART long doubled(long x) {
    return x * 2;
}

APART long distance_to_the_end(const char *from, int skip) {
    const char *volatile below = from;
    char text[64];
    long length = stpcpy(text, below) - text;
    for (char *p = text; (p = memchr(p, ' ', text + length - p));) {
        p++;
        if (!skip--)
            return doubled(text + length - p);
    }
    return -1;
}

APART int through_a_union(int x) {
    union {
        unsigned char bytes[8];
        int words[2];
    } both;
    both.words[0] = x;
    both.words[1] = x * 3;
    for (int i = 0; i < 8; i++)
        both.bytes[i] += i;
    return both.words[0] + both.words[1] * 2;
}

APART int aligned(int x) {
    _Alignas(64) int block[4] = {x};
    keep(block);
    return ((long)kept & 63) + block[0];
}

APART long rotate_three(long a, long b, long c, int rounds) {
    long last = 0;
    while (rounds--) {
        last = a;
        a = b;
        b = c;
        c = last;
    }
    return ((a * 10 + b) * 10 + c) * 10 + last;
}

APART int next(int *counter) {
    return ++*counter;
}

APART int in_order(int *counter) {
    int before = *counter, first = next(counter), second = next(counter);
    return before * 100 + first * 10 - second + (before > 5 ? next(counter) : *counter);
}

// The compiler carries `*text` round the loop, but the store may change the next character.
APART int carried_loads(char *text, char *out) {
    int sum = 0;
    for (; *text; text++) {
        sum = sum * 3 + *text;
        *out++ = *text + 1;
    }
    for (char next = *--text; next != 'a'; text--) {
        sum += next;
        next = text[-1];
        text[-1] = 'z';
    }
    return sum;
}

APART int member(int x) {
    return x * 3;
}

APART int sum_of_kept(int count) {
    int sum = 0;
    while (count--)
        sum += kept[count] * (count + 1);
    return sum;
}

#define CHECK(k)                                                                                   \
    settings[k] = member(x + (k));                                                                 \
    if (settings[k] < 0)                                                                           \
    return -1
#define CHECK_FOUR(k)                                                                              \
    CHECK(k);                                                                                      \
    CHECK((k) + 1);                                                                                \
    CHECK((k) + 2);                                                                                \
    CHECK((k) + 3)

// Each element is set and read at once, as a temporary is.
APART int checked_as_filled(int x) {
    int settings[21];
    settings[0] = 1;
    keep(settings);
    CHECK_FOUR(1);
    CHECK_FOUR(5);
    CHECK_FOUR(9);
    CHECK_FOUR(13);
    CHECK_FOUR(17);
    return sum_of_kept(COUNT(settings));
}

// Unoptimised, this looks like the copy of a struct onto its own second half.
APART long handed_down(long x) {
    long chain[3] = {0, 0, x};
    keep((int *)chain);
    chain[1] = chain[2];
    chain[0] = chain[1];
    return chain[0];
}

int main(void) {
    printf("%ld\n", handed_down(HIDE(7)));
    printf("%d\n", checked_as_filled(HIDE(1)));
    char text[12] = "abcd";
    printf("%d\n", carried_loads(text + HIDE(0), text + 6));
    int counter = HIDE(4);
    printf("%ld %d\n", reached_through_a_kept_pointer(counter), counted_from_one(HIDE(2)));
    filled_from_its_end(HIDE(17));
    printf("%d\n", through_a_union(counter));
    printf("%ld %d\n", distance_to_the_end(HIDE(&"one two three"[0]), HIDE(1)), aligned(counter));
    for (int rounds = 0; rounds < HIDE(4); rounds++)
        printf("%ld %d\n", rotate_three(1, 2, 3, rounds), in_order(&counter));
}
