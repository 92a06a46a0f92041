int by_mix(int, int), by_fold(int, int), say_hello(int, int), say_goodbye(int, int);

// The library has a function with these few bytes too.
__attribute__((noipa)) static int own(void) {
    return 0;
}

int main(int count, char **words) {
    int first = by_fold(count, 2) + by_mix(count, 3) + own();
    first += say_goodbye(first, **words > 0);
    return (first + say_hello(first, 1)) & 63;
}
