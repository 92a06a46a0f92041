#include "base/sorted.h"

#include <glib.h>

static uint64_t address_of(const void *item) {
    uint64_t address;
    memcpy(&address, item, sizeof address);
    return address;
}

static int compare(const void *a, const void *b, void *unused) {
    (void)unused;
    return (address_of(a) > address_of(b)) - (address_of(a) < address_of(b));
}

void *sorted_find(const void *items, uint32_t count, size_t size, uint64_t address) {
    uint32_t rank = sorted_rank(items, count, size, address);
    char *item = rank ? (char *)items + (rank - 1) * size : NULL;
    return item && address_of(item) == address ? item : NULL;
}

// A byte at a time, from the lowest, and only those in which the addresses differ.
static void sort_by_bytes(char *items, uint32_t count, size_t size, uint64_t differing) {
    g_autofree char *spare = g_malloc_n(count, size);
    char *from = items, *to = spare;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(differing >> shift))
            continue;
        uint32_t next[257] = {0};
        for (uint32_t i = 0; i < count; i++)
            next[(uint8_t)(address_of(from + i * size) >> shift) + 1]++;
        for (unsigned i = 1; i < 256; i++)
            next[i] += next[i - 1];
        for (const char *item = from; item < from + count * size; item += size)
            memcpy(to + next[(uint8_t)(address_of(item) >> shift)]++ * size, item, size);
        char *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * size);
}

void sorted_sort(void *items, uint32_t count, size_t size) {
    enum { MANY = 128 };
    const char *bytes = items;
    uint64_t differing = 0;
    bool is_sorted = true;
    for (uint32_t i = 1; i < count; i++) {
        uint64_t before = address_of(bytes + (i - 1) * size), own = address_of(bytes + i * size);
        differing |= before ^ own;
        is_sorted &= before <= own;
    }
    if (!is_sorted && count < MANY)
        g_qsort_with_data(items, (int)count, size, compare, NULL);
    else if (!is_sorted)
        sort_by_bytes(items, count, size, differing);
}

uint32_t sorted_unique(void *items, uint32_t count, size_t size) {
    sorted_sort(items, count, size);
    char *bytes = items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!kept || address_of(bytes + i * size) != address_of(bytes + (kept - 1) * size))
            memmove(bytes + kept++ * size, bytes + i * size, size);
    return kept;
}
