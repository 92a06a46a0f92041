#include "formats.h"

static void rust_compiles_with_its_link_names(void **state) {
    (void)state;
    assert_shell(0, "rustc -O --crate-type=lib --emit=obj " PROGRAMS
                    "/sums.rs && $ASSAY decompile sums.o -o sums.c "
                    "&& gcc " STRICTLY " -c sums.c -o again.o && nm -gj sums.o >before && nm -gj "
                    "again.o | diff - before && cat sums.c");
    assert_holds(shell_out, " sums_pick(");
    assert_holds(shell_out, "core_panicking_panic_bounds_check(");
}

// Its library takes its locks with atomic operations on static data.
static void a_rust_program_runs_again(void **state) {
    (void)state;
    assert_shell(0,
                 "echo 'fn main() { println!(\"{}\", std::env::args().count() * 7); }' >main.rs && "
                 "rustc -O -C lto -C panic=abort -C strip=debuginfo main.rs && "
                 "$ASSAY decompile main -o main.c && "
                 "gcc -w main.c && timeout 10 ./a.out x");
    assert_string_equal(shell_out, "14\n");
    assert_null(strstr(shell_err, "nested function"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rust_compiles_with_its_link_names),
        cmocka_unit_test(a_rust_program_runs_again),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
