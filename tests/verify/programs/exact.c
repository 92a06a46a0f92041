// As pairs.c, for C that must follow the machine code call for call: these are the faults that a
// decompiler makes.
#ifdef CANDIDATE
#define PICK(original, candidate) candidate
#else
#define PICK(original, candidate) original
#endif

int outside(void *object, long value);

__attribute__((noinline)) int agrees_callee(int *object) {
    return outside(object, 1) + 1;
}

int agrees_filled_by_callee(void) {
    int pair[2] = {0};
    return agrees_callee(pair) && pair[1] == 77 ? pair[0] : 5;
}

int agrees_endless_server(void *queue) {
    for (;;)
        outside(queue, 0);
}

__attribute__((visibility("hidden"))) int agrees_own_address(void *function) {
    return function == (void *)agrees_own_address;
}

int differs_by_moved_load(int *object) {
    int before = *object;
    outside(object, 0);
    return PICK(before, *object);
}

void differs_by_moved_store(int *object) {
    PICK(*object = 3, (void)0);
    outside(object, 0);
    *object = 3;
}

int differs_by_split_object(void) {
#ifdef CANDIDATE
    int first, second;
    outside(&first, 0);
    return second;
#else
    int pair[2];
    outside(pair, 0);
    return pair[1];
#endif
}

void differs_by_dropped_call(int *object) {
    if (object[2] == 0x5eed)
        PICK(agrees_callee(object), (void)0);
}

int differs_in_argument(int value) {
    return outside(0, PICK(value >> 1, (int)((unsigned)value >> 1)));
}

long long differs_by_cut_pointer(void *object) {
    return PICK((__UINTPTR_TYPE__)object, (short)(__UINTPTR_TYPE__)object);
}

// A callee that the C does not name is run instead, as a compiler's helpers must be.
__attribute__((noinline)) int agrees_helper(int value) {
    return value * value;
}

int agrees_without_helper(int value) {
    return PICK(agrees_helper(value), value * value) + 1;
}
