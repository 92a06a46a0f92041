// What only a handler of exceptions calls or changes is alive too.
#include "shapes.h"

static bool has_failed;

// function: production runs as the program is loaded
static int first_size() {
    return 1;
}

static int size = first_size();

// function: production
int main() {
    try {
        may_throw();
    } catch (int) {
        has_failed = true;
        note_failure();
    }
    if (has_failed)
        note_cleanup();
    return make_square().area() > size;
}
