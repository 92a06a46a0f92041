// A small program in two versions, for cluster and diff.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int checksum(const char *text) {
    int sum = 0;
    while (*text)
        sum = sum * (VERSION == 1 ? 31 : 33) + *text++;
    return sum;
}

void greet(const char *name) {
    printf("Good morning, %s; your number is %d\n", name, checksum(name));
    puts("See https://tool.example/manual, or write to /var/log/tool.log");
}

#if VERSION == 1
int count_words(const char *text) {
    int count = 1;
    for (; (text = strchr(text, ' ')); text++)
        count++;
    return count;
}
#endif

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: tool NAME, where the name is yours\n", stderr);
        return atoi(getenv("TOOL_STATUS"));
    }
    greet(argv[1]);
#if VERSION == 2
    unlink(argv[1]);
#endif
    return 0;
}
