// A helper's stream may not have opened.
//
// expect: unchecked-null
// reach: across functions
#include "pair.h"

static FILE *open_config(void) {
    return fopen("no-such-file.conf", "r");
}

static int first_byte(FILE *in) {
    return fgetc(in);
}

int main(void) {
    FILE *in = open_config();
    FIX(if (!in) return 1;) int c = first_byte(in);
    fclose(in);
    return c == '#';
}
