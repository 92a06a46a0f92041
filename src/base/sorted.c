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

void sorted_sort(void *items, uint32_t count, size_t size) {
    if (count > 1)
        g_qsort_with_data(items, (int)count, size, compare, NULL);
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
