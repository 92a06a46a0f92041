// A jump table, a computed goto, a callback and a call that does not return.
int puts(const char *);
void exit(int);
void qsort(void *, __SIZE_TYPE__, __SIZE_TYPE__, int (*)(const void *, const void *));

#define KEEP __attribute__((noipa)) static

KEEP void own_fatal(void) {
    puts("the end");
    exit(1);
}

KEEP int own_callback(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

KEEP int own_choose(const unsigned char *kind) {
    switch (*kind) {
    case 0: return puts("case of zero") + 1;
    case 1: return puts("case of one") * 3;
    case 2: return puts("case of two") - 7;
    case 3: return puts("case of three") ^ 9;
    case 4: return puts("case of four") << 2;
    case 5: return -puts("case of five");
    default: return 0;
    }
}

KEEP int own_jump(const unsigned char *code) {
    static const void *const labels[] = {&&first, &&second, &&done};
    int total = 0;
    goto *labels[*code++];
first:
    total += puts("label of first");
    goto *labels[*code++];
second:
    total -= puts("label of second");
    goto *labels[*code++];
done:
    return total;
}

int main(int count, char **words) {
    qsort(words, count, sizeof(int), own_callback);
    if (count > 5)
        own_fatal();
    return own_choose((unsigned char *)*words) + own_jump((unsigned char *)*words);
}
