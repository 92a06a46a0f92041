// A library with exported data, an alias, and a name that C cannot spell.
int limits[4] = {10, 20, 30, 40};
int total;
const char *const greeting = "hello";
static int calls;

int add_limits(void) {
    for (int *limit = limits; limit != limits + 4; limit++)
        total += *limit * ++calls;
    return total;
}

extern int add_again(void) __attribute__((alias("add_limits")));

// clang has a built-in function of this name.
int flush(int count) __asm__("__clear_cache");

int flush(int count) {
    return count + calls;
}

int dotted(long index) __asm__("odd.name");

int dotted(long index) {
    int sum = limits[index - 1] + calls;
    for (const int *limit = limits + 4; limit-- > limits;)
        sum += *limit * sum % 7;
    return sum;
}
