// Has a bug to find, and text that would be markup if a page took it as it is.
#include <stdio.h>
#include <stdlib.h>

int counter = 5;

int twice_freed(char *text) {
    free(text);
    counter++;
    free(text);
    return counter;
}

int hostile(int count) {
    for (int i = 0; i < count; i++)
        puts("</script><img src=x onerror=\"document.title='run'\"><!--<script>");
    return puts("@DATA@ @SCRIPT@ &lt;");
}

int main(int argc, char **argv) {
    (void)argv;
    return hostile(argc) + twice_freed(malloc(1));
}
