// A stripped program for each of Arm's instruction sets is rebuilt, run and read.
#include "shell.h"

static void rebuild(const char *triple, const char *flags, const char *emulator) {
    assert_shell(
        0,
        "%s-gcc -O2 %s -s $TESTS/arch/programs/arm.c -o original && "
        "$ASSAY decompile --jobs 1 original > out.c && %s-gcc -O1 -w out.c -o rebuilt -lm && "
        "for p in original rebuilt; do %s -L /usr/%s ./$p > $p.txt || exit; done && "
        "cmp original.txt rebuilt.txt && cat out.c",
        triple, flags, triple, emulator, triple);
    assert_holds(shell_out, "return a1 / a2;");
    assert_holds(shell_out, "== 4242");

    assert_holds(shell_out, "% 8");
    assert_holds(shell_out, "a1 << ");
    assert_null(strstr(shell_out, "(32 - "));
    assert_null(strstr(shell_out, "/ a2 * a2"));
    assert_holds(shell_out, "% 2");
    // Nothing of the helpers is left.
    assert_null(strstr(shell_out, "raise"));
    assert_null(strstr(shell_out, "double_bits("));
}

static void thumb_is_rebuilt(G_GNUC_UNUSED void **state) {
    rebuild("arm-linux-gnueabihf", "-mthumb", "qemu-arm");
    assert_shell(0, "$ASSAY disasm original");
    assert_holds(shell_out, "7047              bx lr");
    assert_holds(shell_out, "strdgt");
}

static void arm_is_rebuilt(G_GNUC_UNUSED void **state) {
    rebuild("arm-linux-gnueabihf", "-marm", "qemu-arm");
    assert_holds(shell_out, "case 7:");
    assert_shell(0, "$ASSAY disasm original | grep -c 'addls pc'");
    assert_string_equal(shell_out, "1\n");
}

static void aarch64_is_rebuilt(G_GNUC_UNUSED void **state) {
    rebuild("aarch64-linux-gnu", "", "qemu-aarch64");
    assert_holds(shell_out, "copysignf(a1, a2)");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(thumb_is_rebuilt),
                                       cmocka_unit_test(arm_is_rebuilt),
                                       cmocka_unit_test(aarch64_is_rebuilt)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
