// Pairs of functions whose bytes are the same, and that only their links tell apart.
int puts(const char *);
#define KEEP __attribute__((noipa))

KEEP int mix(int a, int b) {
    while (b--)
        a = a * 31 + (a >> 3) + (b ^ 77);
    return a;
}

KEEP int fold(int a, int b) {
    while (b--)
        a = (a << 5) - (a >> 7) + b * 1001;
    return a;
}

#define TWIN(name, call)                                                                           \
    KEEP int name(int a, int b) {                                                                  \
        return (call)*12345 + a * 777 + (b ^ 4321);                                                \
    }

TWIN(by_mix, mix(a, b))
TWIN(by_fold, fold(a, b))
TWIN(say_hello, puts("hello there"))
TWIN(say_goodbye, puts("goodbye then"))

KEEP int nothing(void) {
    return 0;
}
