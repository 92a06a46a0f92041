// Code that needs each common kind of relocation, and nothing from a library.
#ifdef __arm__
#define IN_MODE(mode) __attribute__((noinline, target(mode)))
#else
#define IN_MODE(mode) __attribute__((noinline))
#endif

extern int outside[];
char byte;
short half;
int word[100] = {1};
long long wide;
__thread int own = 3;

IN_MODE("arm") int first(int x) {
    return word[x] + word[70] + outside[x - 2] + own;
}

IN_MODE("thumb") int second(int x) {
    return first(x) + byte + half;
}

IN_MODE("arm") int third(int x) {
    return second(x) + first(x + 1) + (int)wide;
}

__attribute__((noinline)) int fourth(int x) {
    return third(x) + second(word[1]);
}

int fifth(int x) {
    return fourth(x + 1);
}

int (*const table[])(int) = {first, second};
