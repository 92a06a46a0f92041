// Functions to mutate. With DRIVER defined, it prints what they do on a few ordinary inputs.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Mutants start here.
int longest_run(const int *values, int count) {
    int best = 0, run = 0;
    for (int i = 0; i < count; i++) {
        run = i > 0 && values[i] >= values[i - 1] ? run + 1 : 1;
        if (run > best)
            best = run;
    }
    return best;
}

char *capitalise(const char *text) {
    char *copy = strdup(text);
    for (int i = 0; copy[i] != 0; i++)
        if (i == 0 || copy[i - 1] == ' ')
            copy[i] = toupper((unsigned char)copy[i]);
    return copy;
}

int read_time(const char *text) {
    if (strlen(text) != 5 || text[2] != ':')
        return -1;
    int hours = atoi(text), minutes = atoi(text + 3);
    return hours < 24 && minutes < 60 ? hours * 60 + minutes : -2;
}

double evaluate(const double *terms, int count, double x) {
    double sum = 0;
    while (count > 0)
        sum = sum * x + terms[--count];
    return sum;
}
// Mutants end here.

#ifdef DRIVER
int main(void) {
    const int values[] = {3, 1, 2, 2, 5, 4, 6};
    const char *times[] = {"00:00", "23:59", "24:00", "12:60", "12-30", "7:15"};
    for (int count = 0; count <= 7; count++)
        printf("%d\n", longest_run(values, count));
    for (int i = 0; i < 6; i++)
        printf("%d\n", read_time(times[i]));
    printf("%s %g\n", capitalise("a few  words"), evaluate((double[]){1, 2, 3}, 3, 1.5));
    return 0;
}
#endif
