// Two structs share one string.
//
// expect: double-free
// reach: across functions
#include "pair.h"

struct person {
    char *name;
    int age;
};

static void person_copy(struct person *to, const struct person *from) {
    *to = *from;
    FIX(to->name = from->name ? strdup(from->name) : NULL;)
}

static void person_clear(struct person *p) {
    free(p->name);
}

int main(void) {
    struct person a = {strdup("Ada"), 36}, b;
    person_copy(&b, &a);
    person_clear(&a);
    person_clear(&b);
    return 0;
}
