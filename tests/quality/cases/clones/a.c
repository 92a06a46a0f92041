void report(const char *, int, int);

int first(const int *values, int count, int limit) {
    int total = 0, largest = values[0];
    for (int i = 0; i < count; i++) {
        if (values[i] < 0 || values[i] > limit)
            continue;
        total += values[i] * 2;
        largest = values[i] > largest ? values[i] : largest;
    }
    report("done", total, largest);
    return total / count;
}

int lookup_a(int i) {
    static const char values[] = {
        1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
        1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
        1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
        1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
    };
    if (i < 0 || i >= (int)sizeof values)
        return -1;
    return values[i] & 0x7f;
}

void table_a(void) {
    report("a0", 0, 0);
    report("a1", 1, 1);
    report("a2", 2, 4);
    report("a3", 3, 9);
    report("a4", 4, 16);
    report("a5", 5, 25);
    report("a6", 6, 36);
    report("a7", 7, 49);
    report("a8", 8, 64);
    report("a9", 9, 81);
    report("a10", 10, 100);
    report("a11", 11, 121);
}
