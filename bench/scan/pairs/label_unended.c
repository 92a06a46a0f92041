// Raw bytes are printed as a string.
//
// expect: buffer-overread
// input: {16}
#include "pair.h"

int main(void) {
    char label[EITHER(16, 17)];
    if (fread(label, 1, 16, stdin) != 16)
        return 1;
    FIX(label[16] = 0;) printf("label: %s\n", label);
    return 0;
}
