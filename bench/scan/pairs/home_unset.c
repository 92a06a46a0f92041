// A variable of the environment may be unset.
//
// expect: unchecked-null
#include "pair.h"

int main(void) {
    const char *folder = getenv("PAIR_FOLDER");
    FIX(if (!folder) folder = ".";) printf("%zu\n", strlen(folder));
    return 0;
}
