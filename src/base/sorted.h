// Arrays whose items begin with a uint64_t address, and are kept in its order.
#pragma once

#include "base/arena.h"

// How many items have an address of at most `address`.
static inline uint32_t sorted_rank(const void *items, uint32_t count, size_t size,
                                   uint64_t address) {
    uint32_t low = 0;
    while (count) {
        uint32_t half = count / 2;
        uint64_t key;
        memcpy(&key, (const char *)items + (low + half) * size, sizeof key);
        low += key <= address ? count - half : 0;
        count = half;
    }
    return low;
}

// The last item whose address is `address`, or NULL.
void *sorted_find(const void *items, uint32_t count, size_t size, uint64_t address);
// Items with equal addresses keep their order.
void sorted_sort(void *items, uint32_t count, size_t size);
// Sorts, and keeps the first of the items with each address. Returns how many are left.
uint32_t sorted_unique(void *items, uint32_t count, size_t size);

#define SORTED_RANK(vec, address) sorted_rank((vec).at, (vec).count, sizeof *(vec).at, address)
#define SORTED_FIND(vec, address)                                                                  \
    ((__typeof__(&*(vec).at))sorted_find((vec).at, (vec).count, sizeof *(vec).at, address))
#define SORTED_SORT(vec) sorted_sort((vec).at, (vec).count, sizeof *(vec).at)
#define SORTED_UNIQUE(vec) ((vec).count = sorted_unique((vec).at, (vec).count, sizeof *(vec).at))
