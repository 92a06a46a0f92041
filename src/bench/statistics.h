// The one definition of each statistic that a summary gives.
#pragma once

#include "bench/json.h"

typedef VEC(double) Sample;

// NaN where there is nothing to divide by, so that no figure is made up.
double ratio_of(double part, double whole);
double sample_sum(Sample sample);
// Interpolates between the nearest two values; `share` is from 0 to 1. Sorts the sample.
double percentile(Sample sample, double share);
// The exact two-sided chance of so uneven a split if each pair were a coin's toss. Ties are left
// out.
double sign_test(unsigned wins, unsigned losses);

// A multiset is an object from each member to its count.
json_t *multiset_of(const json_t *array);
void multiset_add(json_t *to, json_t *from, double times);
double multiset_size(json_t *set);
// Pairs equal members one to one, and returns how many pairs there are. The members that are left
// over go in `missing` and `extra`, which may be NULL.
double multiset_match(json_t *expected, json_t *found, json_t *missing, json_t *extra);
