// A small program for the commands to read. The tests give `hostile` a name that is not C.
#include <stdio.h>

int counter = 5;
const char spare[] = "unused";

int square(int value) {
    return value * value;
}

int hostile(int value) {
    counter += value;
    return puts("=SUM(1,2) \"quoted\"\n");
}

int main(void) {
    hostile(square(3));
    printf("counter is %d\n", counter);
    return 0;
}
