// Each function is written twice. The original is built as it stands, and the candidate with
// CANDIDATE defined. A name starts with the verdict that it must get.
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef CANDIDATE
#define PICK(original, candidate) candidate
#else
#define PICK(original, candidate) original
#endif

typedef struct Node {
    struct Node *next;
    int value;
} Node;

typedef struct {
    float x, y;
    char tag;
} Small;

typedef struct {
    char tag;
    long values[3];
} Large;

int counter;
__thread int per_thread;
int limits[] = {1, 2, PICK(3, 4)};
void sink(void *object);

void agrees_puts(const char *text) {
    PICK(puts(text), printf("%s%c", text, '\n'));
}

int agrees_inlined_strlen(const char *text) {
    int length = 0;
    PICK(length = strlen(text), while (text[length]) length++);
    return length;
}

char *agrees_larger_allocation(const char *text) {
    return PICK(strdup(text), strcpy(malloc(strlen(text) + 9), text));
}

const char *agrees_literal(int which) {
    static const char other[] = "no";
    return which ? "yes" : PICK("no", other);
}

int agrees_character_classes(const char *text) {
    return PICK(!!isdigit((unsigned char)*text), *text >= '0' && *text <= '9');
}

static int compare_ints(const void *a, const void *b) {
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

void agrees_sort(int *values) {
#ifdef CANDIDATE
    int low = values[0] < values[1] ? values[0] : values[1];
    values[1] = values[0] ^ values[1] ^ low;
    values[0] = low;
#else
    qsort(values, 2, sizeof *values, compare_ints);
#endif
}

Small agrees_small_struct(Small small, double by) {
    small.x = PICK(small.x * by, by * small.x);
    return small;
}

Large agrees_large_struct(int a, int b, int c, int d, int e, int f, Large large, short last) {
    large.values[1] = a + b + c + d + e + f + last;
    return large;
}

long double agrees_long_double(long double value, int by) {
    return PICK(value * 2, value + value) + sqrtl(by);
}

int agrees_variadic(char *out, const char *tag, ...) {
    va_list list;
    va_start(list, tag);
    int length = PICK(vsprintf(out, "%d", list), sprintf(out, "%i", va_arg(list, int)));
    va_end(list);
    return length;
}

unsigned __int128 agrees_wide_division(unsigned __int128 a, unsigned long b) {
    return a / (b | 1);
}

int agrees_thread_local(int step) {
    errno = step;
    return PICK(per_thread += step, per_thread = step + per_thread);
}

__attribute__((target("popcnt"))) int agrees_population(unsigned long value) {
#ifdef CANDIDATE
    int count = 0;
    for (; value; value &= value - 1)
        count++;
    return count;
#else
    return __builtin_popcountl(value);
#endif
}

int agrees_where_original_is_defined(int a, int b) {
    return PICK(a / b, b ? a / b : 0);
}

void agrees_escaping_object(int value) {
    int PICK(pair[2], pair[4]);
    pair[0] = value;
    pair[1] = 7;
    sink(pair);
}

int differs_on_boundary(int value) {
    return PICK(value < 1234567, value <= 1234567);
}

int differs_on_word(const char *word) {
    return PICK(strcmp(word, "sesame") == 0, 0);
}

int differs_on_length(const char *text) {
    return PICK(strlen(text) == 37, 0);
}

long differs_in_width(int a, int b) {
    return PICK((long)a * b, a * b);
}

int differs_in_sign(PICK(signed char, unsigned char) * bytes) {
    return bytes[1] >> 1;
}

int differs_on_nan(double a, double b) {
    return PICK(!(a < b), a >= b);
}

int differs_deep_in_list(const Node *node) {
    int sum = 0;
    for (int i = 0; node && PICK(1, i < 3); node = node->next, i++)
        sum ^= node->value;
    return sum;
}

void differs_in_memory(int *values, int count) {
    for (int i = 0; i < PICK(count, count - 1); i++)
        values[i] = i + 1;
}

void differs_in_global(int step) {
    PICK(counter += step, (void)step);
}

int differs_in_initialiser(unsigned index) {
    return limits[index % 3];
}

void differs_in_output(int value) {
    printf(PICK("%d\n", "%u\n"), value);
}

void differs_in_stream(void) {
    fputs("text", PICK(stderr, stdout));
}

const char *differs_in_literal(void) {
    return PICK("colour", "color");
}

char **differs_behind_allocations(void) {
    char **list = malloc(sizeof *list);
    *list = strdup(PICK("left", "lift"));
    return list;
}

char *differs_in_short_allocation(const char *text) {
    return strcpy(malloc(strlen(text) + PICK(1, 0)), text);
}

void differs_in_escaping_object(int value) {
    int pair[] = {value, PICK(7, 8)};
    sink(pair);
}

int differs_in_callback(int (*visit)(int), int value) {
    return visit(PICK(value, value + 1));
}

int differs_by_crash(const int *value) {
    return PICK(value ? *value : 0, *value);
}

unsigned differs_by_endless_loop(unsigned value) {
    unsigned rounds = 0;
    for (value %= 9; PICK(value > 1, value != 1); value /= 2)
        rounds++;
    return rounds;
}

#ifdef CANDIDATE
int differs_by_missing_parameter(int a) {
    return a;
}
#else
int differs_by_missing_parameter(int a, int b) {
    return a + b;
}
#endif

int unchecked_always_faults(void) {
    return *(volatile int *)8;
}

__attribute__((target("avx2"))) void unchecked_vectors(int *values) {
    typedef int Vector __attribute__((vector_size(32), aligned(4)));
    *(Vector *)values += 1;
}
