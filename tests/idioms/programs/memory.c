// Blocks of memory that compilers set and copy in line.
#include "sample.h"

#include <time.h>

typedef struct {
    long words[6];
} Small;

typedef struct {
    long words[40];
} Large;

SAMPLE void dump(const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const unsigned char *)data)[i]);
    printf("\n");
}

// shows: memset(
// shows: , 0, 48)
SAMPLE void clear_small(Small *s) {
    memset(s, 0, sizeof *s);
}

// shows: , 0, 320)
// hides: ~7
SAMPLE void clear_large(Large *s) {
    memset(s, 0, sizeof *s);
}

// shows: , 320)
// hides: ~7
SAMPLE void copy_large(Large *to, const Large *from) {
    memcpy(to, from, sizeof *to);
}

// shows: memcpy(
SAMPLE void copy_local(const Small *from) {
    Small copy = *from;
    dump(&copy, sizeof copy);
}

// The two may overlap, and then a word is copied again and again.
// hides: memcpy
// hides: memmove
SAMPLE void smear(long *to, const long *from) {
    to[0] = from[0];
    to[1] = from[1];
    to[2] = from[2];
    to[3] = from[3];
}

// The load may see the first of the stores.
// hides: memset
SAMPLE long interrupted(long *p, const long *q) {
    p[0] = p[1] = 0;
    long seen = *q;
    p[2] = p[3] = 0;
    return seen;
}

// shows at gcc: strcpy(
// shows at gcc: "hello, world")
SAMPLE void greet(char *to) {
    strcpy(to, "hello, world");
}

// shows at gcc: , " ");
SAMPLE void add_space(char *s) {
    strcat(s, " ");
}

// These numbers' bytes happen to be printable.
// hides: "
SAMPLE void numbers(short *s, float *f) {
    *s = 32;
    *f = 0.7F;
}

// shows at gcc: ] = "a secret phrase";
SAMPLE void on_stack(int i) {
    char phrase[] = "a secret phrase";
    phrase[i] = '*';
    puts(phrase);
}

// shows: = {31, 28, 31, 30, 31, 30};
SAMPLE int days(int month) {
    int table[] = {31, 28, 31, 30, 31, 30};
    table[month / 2]++;
    return table[month];
}

// shows at -O0: = {"zero", "one", "two"};
SAMPLE int spell(int i) {
    const char *names[] = {"zero", "one", "two"};
    return puts(names[i]);
}

// shows at gcc: {1000, 900, 500, 400, 100}
// shows at gcc: {"m", "cm", "d", "cd", "c"}
SAMPLE void two_tables(int n) {
    const char *names[] = {"m", "cm", "d", "cd", "c"};
    int values[] = {1000, 900, 500, 400, 100};
    values[n % 5]--;
    for (int i = 0; i <= n; i++)
        printf("%s %d\n", names[i], values[i]);
}

// shows: = {0};
SAMPLE int histogram(const char *s) {
    int counts[16] = {0};
    for (; *s; s++)
        counts[*s & 15]++;
    return counts[s[-1] & 15];
}

// An initialiser need not clear the padding after tm_isdst.
// shows: memset(
SAMPLE long padded(int day) {
    struct tm date;
    memset(&date, 0, sizeof date);
    date.tm_year = 80;
    date.tm_mday = day;
    return timegm(&date);
}

// Each pass starts from fresh values.
// hides: = {
SAMPLE int in_loop(int n) {
    int total = 0;
    for (int i = 0; i < n; i++) {
        int table[] = {1, 2, 3, 4};
        table[i & 3] += 10;
        total += table[n & 3];
    }
    return total;
}

SAMPLE long by_value(Small s) {
    return s.words[0] + s.words[1] * s.words[2] + s.words[3] + s.words[4] * s.words[5];
}

// shows: by_value(*
SAMPLE long passes(const Small *s) {
    return by_value(*s) + 1;
}

static long area[90];

static void reset(void) {
    for (int i = 0; i < 90; i++)
        area[i] = i * 0x0101010101010101 + 1;
}

#define TRY(call) (reset(), call, dump(area, sizeof area))

struct Totals {
    long count;
    double sum;
    const char *name;
};
static struct Totals totals = {1, 2.5, NULL};

SAMPLE void add_to(struct Totals *to, int value) {
    to->count++;
    to->sum += value;
    if (to->name)
        puts(to->name);
}

// shows: .field_8
// hides: (struct
SAMPLE double shared_totals(int value) {
    add_to(&totals, value);
    return totals.sum / totals.count;
}

static struct Host {
    long port;
    char name[12];
    struct Host *next;
} hosts = {80, "localhost", NULL};

// shows: ->field_8)
// hides: (char *)
SAMPLE void list_hosts(const struct Host *host) {
    for (; host; host = host->next)
        printf("%ld %s\n", host->port, host->name);
}

// hides: (const struct
SAMPLE void next_port(void) {
    hosts.port++;
    list_hosts(&hosts);
}

// shows: return_address()
SAMPLE void *called_from(void) {
    return __builtin_return_address(0);
}

int main(void) {
    next_port();
    printf("%g %d\n", shared_totals(4), called_from() != NULL);
    TRY(clear_small((Small *)(area + 1)));
    TRY(clear_large((Large *)(area + 1)));
    TRY(copy_large((Large *)(area + 1), (Large *)(area + 45)));
    TRY(copy_local((Small *)area));
    TRY(smear(area + 1, area));
    TRY(SHOW(interrupted(area, area + 1)));
    TRY(SHOW(interrupted(area, area + 2)));
    TRY(greet((char *)area + 3));
    TRY(add_space((char *)area));
    TRY(numbers((short *)area, (float *)area + 2));
    TRY(SHOW(passes((Small *)area)));
    for (int i = 0; i < 3; i++) {
        on_stack(i);
        SHOW(padded(i));
        two_tables(i + 2);
        SHOW(days(i * 2) + spell(i) + in_loop(i + 5));
    }
    SHOW(histogram("banana"));
}
