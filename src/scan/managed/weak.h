// Algorithms that no longer resist attack, as the names of functions show them.
#pragma once

#include <stdint.h>

// A number for the first that a demangled name mentions, or 0.
uint8_t weak_algorithm(const char *name);
const char *weak_title(uint8_t number);
