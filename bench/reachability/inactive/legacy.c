#include <stdio.h>

// function: inactive the variant legacy compiles it
void legacy_greet(void) {
    puts("hello");
}
