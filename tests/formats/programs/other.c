// The library that sample.c imports from.
int other_number = 3;

int other_function(int value) {
    return -value;
}

int __stdcall unnamed_function(int a, int b) {
    return a * b;
}
