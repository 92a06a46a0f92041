// A little of everything: loops, branches, a switch, recursion, arrays, strings and a global.
int calls;

int clamp(int value, int low, int high) {
    if (value < low)
        return low;
    if (value > high)
        return high;
    return value;
}

unsigned common_divisor(unsigned a, unsigned b) {
    while (b != 0) {
        unsigned rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

int digit_sum(long number) {
    int sum = 0;
    for (; number > 0; number /= 10)
        sum += number % 10;
    return sum;
}

int is_leap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

int month_days(int month, int year) {
    switch (month) {
    case 2: return 28 + is_leap(year);
    case 4:
    case 6:
    case 9:
    case 11: return 30;
    default: return 31;
    }
}

long ways_to_climb(int steps) {
    return steps < 2 ? 1 : ways_to_climb(steps - 1) + ways_to_climb(steps - 2);
}

double blend(double from, double to, double share) {
    return from + (to - from) * share;
}

int largest(const int *values, int count) {
    int best = values[0];
    for (int i = 1; i < count; i++)
        if (values[i] > best)
            best = values[i];
    return best;
}

void reverse(short *values, int count) {
    for (int i = 0, k = count - 1; i < k; i++, k--) {
        short kept = values[i];
        values[i] = values[k];
        values[k] = kept;
    }
}

int count_words(const char *text) {
    int words = 0;
    for (char before = ' '; *text; before = *text++)
        if (before == ' ' && *text != ' ')
            words++;
    return words;
}

void tally(int amount) {
    calls += amount * 2 + 1;
}
