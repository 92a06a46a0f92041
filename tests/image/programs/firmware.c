// A small Cortex-M program, with its table of handlers first.
#include <stdint.h>

#define UART (*(volatile uint32_t *)0x40004000)
#define TICKS (*(volatile uint32_t *)0x20000010)
#define KEEP __attribute__((noinline))

KEEP static void print(const char *text) {
    while (*text)
        UART = *text++;
}

KEEP static int greet(int x) {
    print("hello from the firmware\n");
    return x + 1;
}

KEEP static int count(int x) {
    switch (x) {
    case 0: print("zero"); return 5;
    case 1: return greet(x) * 3;
    case 2: TICKS = 0; return 7;
    case 3: UART = 9; return 1;
    case 4: return TICKS;
    default: return 0;
    }
}

static int (*const commands[])(int) = {greet, count};

static void reset(void) {
    for (;;)
        UART = commands[UART & 1](TICKS);
}

static void fault(void) {
    for (;;)
        TICKS = 0xdead;
}

static void tick(void) {
    TICKS++;
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    (void (*)(void))0x20008000, reset, fault, fault, [15] = tick};
