// The examples of the manual and of the help work.
#include "shell.h"

static void every_example_runs(void **state) {
    (void)state;
    assert_shell(0, "bash \"$TESTS/docs/examples.bash\" >log && ! grep -A2 ^FAILED log");
    assert_shell(0, "grep -q '^ran assay decompile /usr/bin/gzip --project gzip && make' log && "
                    "test $(grep -c ^ran log) -gt 60");
}

static void every_link_leads_to_a_file(void **state) {
    (void)state;
    assert_shell(0, "cd \"$TESTS/..\" && for page in README.md docs/*.md; do "
                    "for link in $(sed '/^```/,/^```/d; s/`[^`]*`//g' $page | grep -o "
                    "'](\\([^):#]*\\)[#)]' | tr -d ']()#'); do "
                    "test -e $(dirname $page)/$link || echo $page: $link; done; done");
    assert_string_equal(shell_out, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_example_runs),
        cmocka_unit_test(every_link_leads_to_a_file),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
