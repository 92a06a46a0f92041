// glibc 2.17, __nss_hostname_digits_dots: the size that is needed leaves out one pointer.
// https://www.cve.org/CVERecord?id=CVE-2015-0235
//
// expect: heap-overflow
// input: {40}\n
#include "pair.h"

static int place(const char *name, char *buffer, size_t room) {
    size_t needed = 16 + 2 * sizeof(char *) + EITHER(0, sizeof(char *)) + strlen(name) + 1;
    if (needed > room)
        return -1;
    strcpy(buffer + 16 + 3 * sizeof(char *), name);
    return 0;
}

int main(void) {
    char name[128], *buffer = malloc(76);
    int status = buffer && fgets(name, sizeof name, stdin) ? place(name, buffer, 76) : -1;
    free(buffer);
    return status != 0;
}
