// What discovery must learn on each target beyond the starts, which bench/starts measures.
#include "shell.h"

#define SOURCE "\"$TESTS/program/programs/targets.c\""

static const char *const compilers[] = {
    "i686-linux-gnu-gcc -O2",
    "i686-linux-gnu-gcc -O0",
    "aarch64-linux-gnu-gcc -O2",
    "arm-linux-gnueabihf-gcc -O2",
    "arm-linux-gnueabihf-gcc -O2 -marm",
    "arm-linux-gnueabihf-gcc -O2 -fno-pie -no-pie",
    "x86_64-w64-mingw32-gcc -O2",
    "i686-w64-mingw32-gcc -O2",
};

// The address and the traits of the source's functions, which the twin names.
static char *traits_in(const char *file) {
    assert_shell(0,
                 "$ASSAY functions twin.exe | awk '$5 ~ /^(main|own_.*)$/ { print $1 }' >own && "
                 "$ASSAY functions %s --addresses-file own --format csv | cut -d, -f1-3,6,7",
                 file);
    return g_strdup(shell_out);
}

static void a_stripped_file_is_read_as_its_twin(void **state G_GNUC_UNUSED) {
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
        print_message("%s\n", compilers[i]);
        assert_shell(0, "%s " SOURCE " -o twin.exe && llvm-strip twin.exe -o stripped",
                     compilers[i]);
        g_autofree char *named = traits_in("twin.exe"), *stripped = traits_in("stripped");
        assert_string_equal(named, stripped);
        assert_holds(stripped, "main");
        assert_shell(0, "$ASSAY functions twin.exe -f own_callback | grep address-taken && "
                        "$ASSAY functions twin.exe -f own_fatal | grep no-return && "
                        "$ASSAY callgraph twin.exe -f own_fatal | grep 'exit .* import' && "
                        "$ASSAY strings twin.exe -f own_choose | grep -c 'case of' | grep -x 6 && "
                        "$ASSAY strings twin.exe -f own_jump | grep -c 'label of' | grep -x 2");
        // Nothing else is printed, except that MinGW links some of its library into the program.
        assert_shell(0, "$ASSAY functions stripped | grep -vc runtime");
        assert_true(g_str_equal(shell_out, "6\n") || strstr(compilers[i], "mingw"));
    }
}

static void calls_take_their_arguments_off_the_stack(void **state G_GNUC_UNUSED) {
    assert_shell(
        0, "echo '__attribute__((stdcall, noipa)) int add(int a, int b) { return a + b; }"
           "int main(void) { char big[9000]; __asm__(\"\" : : \"r\"(big)); return add(1, 2); }' |"
           "i686-w64-mingw32-gcc -O2 -xc - -o probe.exe && $ASSAY decompile probe.exe -f main");
    assert_holds(shell_out, "add(1, 2)");
    assert_null(strstr(shell_out, "chkstk"));
    assert_null(strstr(shell_out, "__main"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stripped_file_is_read_as_its_twin),
        cmocka_unit_test(calls_take_their_arguments_off_the_stack),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
