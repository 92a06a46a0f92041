#include "formats.h"

// Go keeps what it has compiled, so only the first run is slow.
static void stripped_go_has_names_and_registers(void **state) {
    (void)state;
    static const char *const targets[] = {"linux GOARCH=amd64", "darwin GOARCH=arm64",
                                          "windows GOARCH=amd64"};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        assert_shell(0,
                     "GOCACHE=" BUILD_DIR
                     "/go-cache GOOS=%s go build -ldflags='-s -w' -o divide " PROGRAMS
                     "/divide.go && $ASSAY decompile divide -f main_divide -f main_counter_add -o "
                     "go.c && cat go.c",
                     targets[i]);
        assert_holds(shell_out, "// main.(*counter).add");
        assert_null(strstr(shell_out, "morestack"));
        assert_shell(
            0,
            "echo 'int main(void) { long long total = 0, values[] = {10, 20, 30}; "
            "((void (*)())main_counter_add)(&total, values, 3LL); return total != 304; }' >>go.c "
            "&& gcc " STRICTLY " go.c && ./a.out");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stripped_go_has_names_and_registers),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
