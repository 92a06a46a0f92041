// Callbacks: the library's, our own, and a table of them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char name[12];
    int age;
    double height;
} Person;

static Person people[] = {{"Noor", 41, 1.75}, {"Ada", 36, 1.625}, {"Kenji", 29, 1.8125},
                          {"Bea", 52, 1.5},   {"Olu", 18, 1.875}, {"Ines", 67, 1.5625}};

static int by_name(const void *a, const void *b) {
    return strcmp(((const Person *)a)->name, ((const Person *)b)->name);
}

static int by_age(const void *a, const void *b) {
    return ((const Person *)a)->age - ((const Person *)b)->age;
}

static int by_height(const void *a, const void *b) {
    double x = ((const Person *)a)->height, y = ((const Person *)b)->height;
    return (x > y) - (x < y);
}

static double taller(double most, const Person *person) {
    return person->height > most ? person->height : most;
}

static double years(double sum, const Person *person) {
    return sum + person->age;
}

double fold(double (*step)(double, const Person *), double start, int count) {
    for (int i = 0; i < count; i++)
        start = step(start, &people[i]);
    return start;
}

int (*orders[])(const void *, const void *) = {by_age, by_height, by_name};
double (*steps[])(double, const Person *) = {taller, years};

static void farewell(void) {
    puts("done");
}

int main(int argc, char **argv) {
    (void)argv;
    int count = 5 + argc;
    atexit(farewell);
    for (int i = 0; i < 3; i++) {
        qsort(people, count, sizeof *people, orders[i]);
        for (int j = 0; j < count; j++)
            printf("%s ", people[j].name);
        printf("%g\n", fold(steps[i % 2], 0.5, count - i));
    }
    const Person *found =
        bsearch(&(Person){.name = "Kenji"}, people, count, sizeof *people, by_name);
    printf("%d\n", found ? found->age : -1);
    return 0;
}
