// Harmless programs that each show one behaviour: -DSHOW=name picks the function that main would
// call. It never does, as `armed` is never set, and nothing here is ever run.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Only the function that is called is compiled.
#define BEHAVIOUR(name) static inline void name(char *text)

// Bytes that look random, as a packer's payload or an honest program's compressed data does.
#define MIX(n) ((unsigned)(n)*2654435761U ^ (unsigned)(n)*40503U >> 3)
#define WORD(n) ((MIX(n) ^ MIX(n) >> 15) * 2246822519U),
#define WORDS4(n) WORD(n) WORD(n + 1) WORD(n + 2) WORD(n + 3)
#define WORDS16(n) WORDS4(n) WORDS4(n + 4) WORDS4(n + 8) WORDS4(n + 12)
#define WORDS64(n) WORDS16(n) WORDS16(n + 16) WORDS16(n + 32) WORDS16(n + 48)
#define WORDS256(n) WORDS64(n) WORDS64(n + 64) WORDS64(n + 128) WORDS64(n + 192)
#define WORDS1024(n) WORDS256(n) WORDS256(n + 256) WORDS256(n + 512) WORDS256(n + 768)
#ifdef PAYLOAD
static const unsigned payload[] = {WORDS1024(1) WORDS1024(1025) WORDS1024(2049) WORDS1024(3073)};

BEHAVIOUR(random_table) {
    fwrite(payload, 1, sizeof payload, stdout);
}
#endif

static volatile int armed;

#define MAIN                                                                                       \
    int main(int argc, char **argv) {                                                              \
        if (armed)                                                                                 \
            SHOW(argv[argc - 1]);                                                                  \
        return 0;                                                                                  \
    }

BEHAVIOUR(greet) {
    puts(text);
}

BEHAVIOUR(run_command) {
    armed = system(text);
}

BEHAVIOUR(write_file) {
    FILE *file = fopen(text, "wb");
    fwrite(text, 1, strlen(text), file);
    fclose(file);
}

BEHAVIOUR(name_tools) {
    armed =
        strstr(text, "ollydbg.exe") || strstr(text, "x64dbg.exe") || strstr(text, "Procmon.exe");
}

BEHAVIOUR(name_one_tool) {
    armed = strstr(text, "Open the dump in windbg.exe, or run it under VMware Tools") != NULL;
}

BEHAVIOUR(name_guests) {
    armed = strstr(text, "VBoxService.exe") || strstr(text, "vmtoolsd.exe");
}

BEHAVIOUR(name_browser_files) {
    armed = strstr(text, "\\Login Data") || strstr(text, "logins.json");
}

BEHAVIOUR(name_pool) {
    printf("stratum+tcp://pool.example:3333 %s", text);
}

BEHAVIOUR(name_hosts) {
    printf("http://203.0.113.9/a %s http://exampleexample22.onion/", text);
}

BEHAVIOUR(encode) {
    while (*text)
        putchar("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[*text++ & 63]);
}

BEHAVIOUR(substitute) {
    static const unsigned char box[] = {0x63, 0x7c, 0x77, 0x7b, 0xf2, 0x6b, 0x6f, 0xc5,
                                        0x30, 0x01, 0x67, 0x2b, 0xfe, 0xd7, 0xab, 0x76};
    putchar(box[*text & 15]);
}

BEHAVIOUR(digest) {
    unsigned sum = (unsigned)*text++ + 0xd76aa478;
    sum = (sum << 7 | sum >> 25) + 0xe8c7b756;
    sum = (sum << 12 | sum >> 20) + 0x242070db;
    printf("%x", (sum << 17 | sum >> 15) + 0xc1bdceee);
}

BEHAVIOUR(stack_string) {
    volatile char name[12];
    name[0] = 'o', name[1] = 'p', name[2] = 'e', name[3] = 'n', name[4] = ' ', name[5] = 's';
    name[6] = 'e', name[7] = 's', name[8] = 'a', name[9] = 'm', name[10] = 'e', name[11] = 0;
    puts((char *)name);
}

#define X(c) ((c) ^ 0x9c)
BEHAVIOUR(xor_string) {
    static const unsigned char hidden[] = {X('h'), X('t'), X('t'), X('p'), X(':'), X('/'), X('/'),
                                           X('a'), X('.'), X('e'), X('x'), X('a'), X('m'), X('p'),
                                           X('l'), X('e'), X('/'), X('u'), X('p'), X(0)};
    fwrite(hidden, 1, sizeof hidden, stdout);
}

__attribute__((noinline, unused)) static char *decode(char *to, const unsigned char *from,
                                                      int size) {
    for (int i = 0; i < size; i++)
        to[i] = (char)((from[i] ^ (0xa7 + i * 13)) - 3);
    return to;
}

#define R(i, c) (unsigned char)(((c) + 3) ^ (0xa7 + (i)*13))
BEHAVIOUR(decoded_string) {
    static unsigned char hidden[] = {R(0, 'm'),  R(1, 'e'),  R(2, 'e'), R(3, 't'), R(4, ' '),
                                     R(5, 'a'),  R(6, 't'),  R(7, ' '), R(8, 'd'), R(9, 'a'),
                                     R(10, 'w'), R(11, 'n'), R(12, 0)};
    char plain[sizeof hidden];
    armed = strcmp(text, (char *)hidden);
    if (*text == '-')
        puts(decode(plain, hidden, sizeof hidden));
}

#if defined __x86_64__ || defined __i386__
BEHAVIOUR(ask_hypervisor) {
    unsigned a = 0x40000000, b, c, d;
    __asm__ volatile("cpuid" : "+a"(a), "=b"(b), "=c"(c), "=d"(d));
    printf("%x%x%x", b, c, d);
}

BEHAVIOUR(time_itself) {
    unsigned long long start = __builtin_ia32_rdtsc();
    puts(text);
    armed = __builtin_ia32_rdtsc() - start > 1000;
}
#endif
