// Control flow: nested loops, early exits, switches, recursion and calls through pointers.
int is_prime(int number) {
    if (number < 2)
        return 0;
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return 1;
}

int next_prime(int number) {
    do
        number++;
    while (!is_prime(number));
    return number;
}

int hailstone_steps(unsigned start) {
    int steps = 0;
    for (unsigned long value = start; value > 1; steps++)
        value = value % 2 ? value * 3 + 1 : value / 2;
    return steps;
}

int two_squares(int target) {
    int a, b = 0;
    for (a = 0; a * a <= target; a++)
        for (b = a; a * a + b * b <= target; b++)
            if (a * a + b * b == target)
                goto found;
    return -1;
found:
    return a * 100 + b;
}

int skip_and_stop(int limit, int stop) {
    int sum = 0;
    for (int i = 0; i < limit; i++) {
        if (i % 3 == 1)
            continue;
        if (sum > stop && i > 5)
            break;
        sum += i;
    }
    return sum;
}

int calculate(int operation, int a, int b) {
    switch (operation) {
    case 0: return a + b;
    case 1: return a - b;
    case 2: return a * b;
    case 3: return b ? a / b : 0;
    case 4: return a & b;
    case 5: return a > b ? a : b;
    case 7: return -a;
    default: return 0;
    }
}

int fall_through(int level) {
    int points = 0;
    switch (level) {
    case 4: points += 50; // falls through
    case 3: points += 20; // falls through
    case 2: points *= 2; break;
    case -3:
    case 9: points = level; break;
    }
    return points;
}

const char *direction_name(int direction) {
    switch (direction) {
    case 0: return "north";
    case 1: return "east";
    case 2: return "south";
    case 3: return "west";
    default: return "nowhere";
    }
}

int triangle_kind(int a, int b, int c) {
    if (a + b <= c || b + c <= a || a + c <= b)
        return 0;
    if (a == b && b == c)
        return 3;
    return a == b || b == c || a == c ? 2 : 1;
}

long choose(int from, int count) {
    if (count < 0 || count > from)
        return 0;
    return count == 0 ? 1 : choose(from - 1, count - 1) * from / count;
}

int repeat(int (*step)(int), int times, int value) {
    while (times-- > 0)
        value = step(value);
    return value;
}
