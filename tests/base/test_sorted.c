#include "base/sorted.h"
#include "test.h"

#include <glib.h>

typedef struct {
    uint64_t address;
    uint32_t order;
} Item;

static void sorting_is_stable_at_every_size(void **state) {
    (void)state;
    static const uint64_t masks[] = {0xf, 0xff00, 0xffffff, 0xff000000000000ff, UINT64_MAX};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t count = 1; count < 5000; count += count / 2 + 1)
        for (size_t m = 0; m < G_N_ELEMENTS(masks); m++) {
            g_autofree Item *items = g_new(Item, count);
            g_autofree uint64_t *addresses = g_new(uint64_t, count);
            for (uint32_t i = 0; i < count; i++) {
                addresses[i] = ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) & masks[m];
                items[i] = (Item){addresses[i], i};
            }
            sorted_sort(items, count, sizeof *items);
            for (uint32_t i = 0; i < count; i++) {
                assert_int_equal(items[i].address, addresses[items[i].order]);
                assert_true(!i || items[i - 1].address < items[i].address ||
                            (items[i - 1].address == items[i].address &&
                             items[i - 1].order < items[i].order));
            }
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sorting_is_stable_at_every_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
