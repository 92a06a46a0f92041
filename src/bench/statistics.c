#include "bench/statistics.h"

#include <math.h>
#include <stdlib.h>

double ratio_of(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

double sample_sum(Sample sample) {
    double sum = 0;
    VEC_EACH (value, sample)
        sum += *value;
    return sum;
}

static int compare_values(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double percentile(Sample sample, double share) {
    if (!sample.count)
        return NAN;
    qsort(sample.at, sample.count, sizeof *sample.at, compare_values);
    double place = share * (sample.count - 1);
    double below = sample.at[(size_t)floor(place)], above = sample.at[(size_t)ceil(place)];
    return below + (above - below) * (place - floor(place));
}

// In logarithms, since 2 to the power of a few thousand pairs overflows.
double sign_test(unsigned wins, unsigned losses) {
    double pairs = wins + losses, term = -pairs * M_LN2, tail = 0;
    for (unsigned k = 0; k <= MIN(wins, losses); k++) {
        tail += exp(term);
        term += log((pairs - k) / (k + 1));
    }
    return MIN(2 * tail, 1);
}

json_t *multiset_of(const json_t *array) {
    json_t *set = json_object();
    JSON_EACH (member, array)
        add_number(set, json_string_value(member), 1);
    return set;
}

void multiset_add(json_t *to, json_t *from, double times) {
    JSON_FIELDS (member, count, from)
        add_number(to, member, json_number_value(count) * times);
}

double multiset_size(json_t *set) {
    double size = 0;
    JSON_FIELDS (member, count, set)
        size += json_number_value(count);
    return size;
}

static double add_surplus(json_t *surplus, json_t *set, const json_t *other) {
    double pairs = 0;
    JSON_FIELDS (member, value, set) {
        double count = json_number_value(value), paired = MIN(count, get_number(other, member));
        pairs += paired;
        if (surplus && count > paired)
            set_number(surplus, member, count - paired);
    }
    return pairs;
}

double multiset_match(json_t *expected, json_t *found, json_t *missing, json_t *extra) {
    add_surplus(missing, expected, found);
    return add_surplus(extra, found, expected);
}
