void report(const char *, int, int);

int exact(const int *values, int count, int limit) {
    int total = 0, largest = values[0]; // finds: exact-clone
    for (int i = 0; i < count; i++) {
        if (values[i] < 0 || values[i] > limit)
            continue;
        /* other comments, */   total += values[i] * 2;
        largest = values[i] > largest ? values[i] : largest;
    }
    report("done", total, largest);
    return total / count;
}

int renamed(const int *values, int count, int limit) {
    int sum = 0, peak = values[0]; // finds: renamed-clone
    for (int i = 0; i < count; i++) {
        if (values[i] < 0 || values[i] > limit)
            continue;
        sum += values[i] * 3;
        peak = values[i] > peak ? values[i] : peak;
    }
    report("over", sum, peak);
    return sum / count;
}

int part(const int *values, int count, int limit) {
    if (!count)
        return -1;
    int total = 0, largest = values[0]; // finds: exact-clone
    for (int i = 0; i < count; i++) {
        if (values[i] < 0 || values[i] > limit)
            continue;
        total += values[i] * 2;
        largest = values[i] > largest ? values[i] : largest;
    }
    report("done", total, largest);
    return largest;
}

// The same shape, but the names do not answer to each other.
int crossed(const int *values, int count, int limit) {
    int total = 0, largest = values[0];
    for (int i = 0; i < count; i++) {
        if (values[i] < 0 || values[i] > limit)
            continue;
        largest += values[count] * 2;
        largest = values[i] > largest ? values[i] : largest;
    }
    report("done", total, largest);
    return total / count;
}

int other_operator(const int *values, int count, int limit) {
    int total = 0, largest = values[0];
    for (int i = 0; i < count; i++) {
        if (values[i] < 0 || values[i] > limit)
            continue;
        total -= values[i] / 2;
        largest = values[i] > largest ? values[i] : largest;
    }
    report("done", total, largest);
    return total / count;
}

int lookup_b(int i) {
    static const char values[] = {
        0, 0, 3, 0, 5, 0, 7, 0, 0, 0, 11, 0,
        0, 0, 3, 0, 5, 0, 7, 0, 0, 0, 11, 0,
        0, 0, 3, 0, 5, 0, 7, 0, 0, 0, 11, 0,
        0, 0, 3, 0, 5, 0, 7, 0, 0, 0, 11, 0,
    };
    if (i < 0 || i >= (int)sizeof values)
        return -1;
    return values[i] & 0x7f;
}

void table_b(void) {
    report("b0", 0, 0);
    report("b1", 1, 1);
    report("b2", 2, 4);
    report("b3", 3, 9);
    report("b4", 4, 16);
    report("b5", 5, 25);
    report("b6", 6, 36);
    report("b7", 7, 49);
    report("b8", 8, 64);
    report("b9", 9, 81);
    report("b10", 10, 100);
    report("b11", 11, 121);
}
