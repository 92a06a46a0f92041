// Input past a limit of docs/limits.md is refused at once. The large files have no blocks.
#include "cli/sample.h"

static void sizes_are_limited(void **state) {
    (void)state;
    assert_shell(0, "cp sample huge && truncate -s 17G huge && truncate -s 1025M raw");
    assert_refused("decompile huge", "huge: is larger than 16 GiB");
    assert_refused("scan huge", "huge: is larger than 16 GiB");
    assert_refused("inspect huge", "huge: is larger than 4 GiB");
    assert_refused("functions raw --arch arm64", "raw: has more than 1 GiB of code");
    static const char *const options[] = {
        "decompile sample --notes",      "decompile sample --types",
        "decompile sample --signatures", "decompile sample --addresses-file",
        "inspect sample --rules",        "inspect sample --yara"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autofree char *large = g_strconcat(options[i], " raw", NULL);
        g_autofree char *endless = g_strconcat(options[i], " /dev/zero", NULL);
        assert_refused(large, "raw: is larger than 256 MiB");
        assert_refused(endless, "/dev/zero: is binary");
    }
    assert_refused("refine sample --settings raw", "is larger than 16 KiB");
    assert_refused("bench run huge", "is larger than 2048 MiB");
}

static void nesting_is_limited(void **state) {
    (void)state;
    assert_shell(0, "head -c 1000000 /dev/zero | tr '\\0' [ >deep.json");
    assert_refused("inspect sample --rules deep.json", "nested over 64 deep");
    assert_refused("scan deep.json", "maximum parsing depth");
    assert_refused("bench run deep.json", "maximum parsing depth");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_limited),
        cmocka_unit_test(nesting_is_limited),
    };
    return cmocka_run_group_tests(tests, sample_set_up, shell_leave);
}
