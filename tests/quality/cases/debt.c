// finds: file-length
// The limits are 8 lines, 2 levels, 4 paths, 3 parameters, and 60 lines for the file.
#define CHECK(x) do { if (!(x) && x##_is_set) return -1; } while (0)
#define EACH(i, n) for (int once = 1; once; once = 0) for (int i = 0; i < n; i++)

int three(int a, int b, int c) { return a + b + c; }
int four(int a, int b, int c, int d) { return a + b + c + d; } // finds: many-parameters
int (*returns_a_pointer(int a))(int b, int c, int d) { return a ? three : 0; }

int eight_lines(int a) {
    a += 1;

    // Comments and blank lines are free.
    a += 2;
    a += 3;
    a += 4;
    a += 5;
    return a;
}

int nine_lines(int a) { // finds: function-length
    a += 1;
    a += 2;
    a += 3;
    a += 4;
    a += 5;
    a += 6;
    return a;
}

int chain(int a) {
    if (a == 1) return 4;
    else if (a == 2) return 5;
    else if (a == 3) return 6;
    return 0;
}

int deep(int a) {
    while (a)
        EACH(i, a)
            if (i == 7) // finds: deep-nesting
                return i;
    return 0;
}

int hidden(int a, int a_is_set) {
    EACH(i, a) {
        if (i) { CHECK(a); CHECK(a); }
    }
    return a & 1 | 2;
}

int table(int a) {
    switch (a) {
    case 1: return 2; case 2: return 3; case 3: return 5; case 4: return 7; case 5: return 11;
    }
    return 0;
}

int tangled(int a, int b) { // finds: complexity
    if (a && /* or */ b)
        return a || b;
    return a ? 1 : 2;
}
