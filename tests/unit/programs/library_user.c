#include <stdio.h>

extern int limits[4], total;
extern const char *const greeting;
int add_limits(void);
int add_again(void);
int flush(int count) __asm__("__clear_cache");
int dotted(long index) __asm__("odd.name");

int main(void) {
    limits[3] = 1;
    printf("%d\n", add_limits());
    printf("%d\n", add_again());
    printf("%s %d %d\n", greeting, total, dotted(2));
    printf("%d\n", flush(3));
    return 0;
}
