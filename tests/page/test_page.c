// Reads the page as its script does, with no browser.
#include "cli/sample.h"

#include "report/fields.h"

#define MARKUP "</script><b id=injected>"

static char *page;
static json_t *lines; // the index, and then each function

static json_t *index_field(const char *key) {
    return json_object_get(json_array_get(lines, 0), key);
}

static void report(int status, const char *arguments) {
    assert_shell(status, "\"$ASSAY\" report %s -j1 -o page.html", arguments);
    g_free(page);
    assert_true(g_file_get_contents("page.html", &page, NULL, NULL));
    assert_plain_ascii(page);
    const char *start = strstr(page, "type=\"text/plain\">");
    assert_non_null(start);
    start = strchr(start, '>') + 1;
    assert_string_equal(strchr(start, '<'), "</script>\n</body>\n</html>\n");
    g_autofree char *data = g_strndup(start, strcspn(start, "<"));
    g_auto(GStrv) texts = g_strsplit(data, "\n", -1);
    json_decref(lines);
    lines = json_array();
    for (char **text = texts; *text; text++)
        assert_int_equal(json_array_append_new(lines, json_loads(*text, 0, NULL)), 0);
    assert_int_equal(json_array_size(lines), 1 + json_array_size(index_field("functions")));
}

static json_t *body_of(const char *name) {
    JSON_EACH (function, index_field("functions"))
        if (field_is(function, "name", name))
            return json_array_get(lines, function_index + 1);
    fail_msg("the page has no %s", name);
    return NULL;
}

static int set_up(void **state) {
    return shell_enter(state) || shell("gcc -O0 -w \"$TESTS/page/programs/markup.c\" -o markup");
}

static void the_page_holds_each_analysis(void **state) {
    (void)state;
    report(0, "markup");
    json_t *body = body_of("twice_freed");
    assert_holds(get_text(body, "c"), "counter");
    assert_holds(get_text(body, "instructions"), "\tpush rbp\n");
    assert_true(json_array_size(json_object_get(body, "lines")) >= 4);
    assert_int_equal(json_array_size(json_object_get(body, "references")), 1);
    assert_int_equal(json_array_size(json_object_get(body_of("hostile"), "blocks")), 4);
    json_t *counter = find_by(index_field("globals"), "name", "counter");
    assert_string_equal(get_text(counter, "c"), "int counter = 5;");
    assert_int_equal(json_array_size(json_object_get(counter, "references")), 3);
    assert_holds(json_string_value(index_field("triage")), "ELF x86-64");
    json_t *finding = json_array_get(json_object_get(index_field("scan"), "findings"), 0);
    assert_int_equal(get_number(finding, "cwe"), 415);
    assert_string_equal(
        get_text(finding, "function"),
        get_text(find_by(index_field("functions"), "name", "twice_freed"), "address"));
    assert_shell(0, "\"$ASSAY\" report markup -j3 | cmp - page.html");
}

static void hostile_text_stays_text(void **state) {
    (void)state;
    assert_shell(0, "objcopy --redefine-sym 'hostile=" MARKUP "' --redefine-sym 'counter=x" MARKUP
                    "' markup '<b>@DATA@'");
    report(0, "'<b>@DATA@' --no-scan");
    assert_string_equal(json_string_value(index_field("file")), "<b>@DATA@");
    assert_true(json_is_null(index_field("scan")));
    assert_holds(get_text(json_array_get(index_field("strings"), 0), "text"), "</script><img");
    assert_null(strstr(page, "<b id"));
    assert_shell(1, "grep -E 'innerHTML|outerHTML|insertAdjacentHTML|document.write|eval' "
                    "\"$TESTS\"/../data/page/*.js");
}

// Otherwise a browser would refuse to run it.
static void the_policy_names_the_script(void **state) {
    (void)state;
    report(0, "markup --no-scan");
    assert_shell(0, "LC_ALL=C; cat \"$TESTS\"/../data/page/*.js >script && "
                    "openssl dgst -sha256 -binary script | base64 | tr -d '\\n'");
    g_autofree char *source = g_strdup_printf("script-src 'sha256-%s';", shell_out);
    assert_holds(page, source);
    assert_shell(0, "printf '<script>%%s\\n</script>' \"$(cat script)\"");
    assert_holds(page, shell_out);
}

static void verdicts_and_failures_are_listed(void **state) {
    (void)state;
    assert_shell(0, "gcc -shared \"$TESTS/cli/programs/broken.s\" -o broken.so");
    report(3, "broken.so --verify --no-scan");
    assert_true(field_is(find_by(index_field("functions"), "name", "sound"), "verdict", "agrees"));
    assert_true(field_is(find_by(index_field("functions"), "name", "broken"), "verdict", "failed"));
    assert_holds(get_text(body_of("sound"), "remark"), "Verdict: agrees on");
    assert_holds(get_text(body_of("broken"), "remark"), "no instruction");
}

static void a_selection_keeps_to_itself(void **state) {
    (void)state;
    report(0, "markup -f main --no-scan");
    assert_int_equal(json_array_size(index_field("functions")), 1);
    assert_int_equal(json_array_size(index_field("strings")), 0);
    assert_refused("report markup -f absent", "no function is named");
    assert_refused("report markup -o markup", "is an input");
    assert_shell(2, ON_TERMINAL("\"$ASSAY\" report markup"));
    assert_holds(shell_out, "-o page.html");
}

static void a_vast_file_is_scanned_near_the_selection(void **state) {
    (void)state;
    assert_shell(
        0, "echo 'void near(void) { char *p = malloc(1); free(p); free(p); }"
           "void far(void) { char *p = malloc(2); free(p); free(p); }"
           "void chosen(void) { near(); }"
           "__asm__(\".text; .type huge, @function; huge: ret; .fill 9 << 20, 1, 6;"
           ".size huge, . - huge\");' | gcc -w -include stdlib.h -shared -fpic -xc - -o vast");
    report(0, "vast -f chosen");
    json_t *findings = json_object_get(index_field("scan"), "findings");
    assert_int_equal(json_array_size(findings), 1);
    assert_holds(get_text(index_field("scan"), "report"), "near");
    assert_holds(json_string_value(index_field("triage")), "ELF");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_holds_each_analysis),
        cmocka_unit_test(hostile_text_stays_text),
        cmocka_unit_test(the_policy_names_the_script),
        cmocka_unit_test(verdicts_and_failures_are_listed),
        cmocka_unit_test(a_selection_keeps_to_itself),
        cmocka_unit_test(a_vast_file_is_scanned_near_the_selection),
    };
    int failed = cmocka_run_group_tests(tests, set_up, shell_leave);
    json_decref(lines);
    g_free(page);
    return failed;
}
