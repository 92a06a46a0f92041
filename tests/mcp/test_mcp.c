// Sends the server scripts of messages. In them ' stands for ".
#include "cli/sample.h"

#include <jansson.h>

#define REQUEST(method, params)                                                                    \
    "{'jsonrpc':'2.0','id':1,'method':'" method "','params':{" params "}}\n"
#define CALL(tool, arguments) REQUEST("tools/call", "'name':'" tool "','arguments':{" arguments "}")
#define META(version)                                                                              \
    "'_meta':{'io.modelcontextprotocol/protocolVersion':'" version "',"                            \
    "'io.modelcontextprotocol/clientCapabilities':{}}"

static json_t *answers;

static void serve(const char *arguments, const char *script, size_t count) {
    g_autofree char *messages = g_strdelimit(g_strdup(script), "'", '"');
    assert_true(g_file_set_contents("script", messages, -1, NULL));
    assert_shell(0, "cat script | XDG_DATA_HOME=$PWD/home \"$ASSAY\" mcp -j1 %s", arguments);
    assert_string_equal(shell_err, "");
    assert_plain_ascii(shell_out);
    json_decref(answers);
    answers = json_array();
    g_auto(GStrv) lines = g_strsplit(shell_out, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        assert_int_equal(json_array_append_new(answers, json_loads(*line, 0, NULL)), 0);
    assert_int_equal(json_array_size(answers), count);
}

static json_t *field(size_t index, const char *part, const char *key) {
    return json_object_get(json_object_get(json_array_get(answers, index), part), key);
}

static const char *content(size_t index, bool is_error) {
    json_t *first = json_array_get(field(index, "result", "content"), 0);
    const char *text = json_string_value(json_object_get(first, "text"));
    assert_non_null(text);
    if (json_is_true(field(index, "result", "isError")) != is_error)
        fail_msg("answer %zu is: %s", index, text);
    return text;
}

#define assert_answer(index, part) assert_holds(content(index, false), part)
#define assert_error(index, part) assert_holds(content(index, true), part)

// clang-format off
static void both_kinds_of_client_are_served(void **state) {
    (void)state;
    serve("",
          REQUEST("initialize", "'protocolVersion':'2025-03-26'")
          "{'jsonrpc':'2.0','method':'notifications/initialized'}\r\n\n"
          REQUEST("initialize", "'protocolVersion':'1999-01-01'")
          REQUEST("tools/list", "")
          REQUEST("server/discover", META("2026-07-28"))
          REQUEST("tools/list", META("2026-07-28"))
          REQUEST("tools/list", META("2999-01-01"))
          "[{'jsonrpc':'2.0','id':'a','method':'ping'},{'jsonrpc':'2.0','method':'x'}]", 7);
    assert_string_equal(json_string_value(field(0, "result", "protocolVersion")), "2025-03-26");
    assert_string_equal(json_string_value(field(1, "result", "protocolVersion")), "2025-11-25");
    assert_int_equal(json_array_size(field(2, "result", "tools")), 11);
    assert_null(field(2, "result", "resultType"));
    assert_int_equal(json_array_size(field(3, "result", "supportedVersions")), 5);
    assert_string_equal(json_string_value(field(4, "result", "resultType")), "complete");
    assert_true(json_is_integer(field(4, "result", "ttlMs")));
    assert_int_equal(json_integer_value(field(5, "error", "code")), -32022);
    assert_holds(shell_out, "\n[{\"jsonrpc\":\"2.0\",\"id\":\"a\",\"result\":{}}]\n");
}

static void bad_messages_are_answered_and_survived(void **state) {
    (void)state;
    serve("",
          "{'jsonrpc'\n" "[]\n" "{'jsonrpc':'2.0','id':null,'method':'ping'}\n"
          REQUEST("prompts/list", "") CALL("nothing", "")
          CALL("decompile", "'file':'sample'")
          CALL("decompile", "'file':'sample','function':'squar'")
          CALL("strings", "'file':'sample','offset':-1")
          CALL("strings", "'file':'sample','limit':1")
          CALL("strings", "'file':'.'")
          CALL("strings", "'file':'absent'"), 11);
    const int codes[] = {-32700, -32600, -32600, -32601, -32602};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        assert_int_equal(json_integer_value(field(i, "error", "code")), codes[i]);
    assert_error(5, "needs `function`");
    assert_error(6, "did you mean 'square'");
    assert_error(7, "needs `offset`");
    assert_error(8, "takes no `limit`");
    assert_error(9, "not a regular file");
    assert_error(10, "absent");
    assert_refused("mcp absent </dev/null", "absent");
    assert_refused("mcp --notes n </dev/null", "belong to one file");
}

static void tools_read_a_file(void **state) {
    (void)state;
    serve("hostile",
          CALL("survey", "")
          CALL("list_functions", "'filter':'SQUARE','offset':null")
          CALL("decompile", "'function':'main'")
          CALL("decompile", "'function':'main','declarations':true")
          CALL("disassemble", "'function':'square'")
          CALL("xrefs", "'to':'square'")
          CALL("strings", "'function':'main'")
          CALL("verify", "'function':'square','candidate':'int square(int x) { return x + x; }'")
          CALL("scan", "")
          CALL("xrefs", "'function':'main'"), 10);
    assert_answer(0, "ELF x86-64");
    assert_answer(1, "square");
    assert_null(strstr(content(1, false), "main"));
    assert_true(g_str_has_prefix(content(2, false), "int main(void)\n"));
    assert_answer(4, "imul");
    assert_answer(5, "main+0x");
    assert_answer(6, "counter is %d");
    assert_answer(7, "differs");
    assert_answer(8, "0 findings");
    assert_answer(9, "\\x1b[2J");
    assert_true(g_file_set_contents("main.c", content(3, false), -1, NULL));
    assert_shell(0, "gcc -Werror=implicit-function-declaration -c main.c");
}

static void pages_add_up_to_the_listing(void **state) {
    (void)state;
    assert_shell(0, "seq 500 | sed 's/.*/char s&[] = \"text &\";/' | gcc -shared -xc - -o many.so");
    serve("many.so",
          CALL("strings", "") CALL("strings", "'offset':400") CALL("strings", "'offset':500"), 3);
    assert_answer(0, "[Lines 1 to 400 of 500. For more, give offset 400.]");
    assert_answer(2, "only 500 lines");
    g_autofree char *first = g_strndup(content(0, false), strcspn(content(0, false), "["));
    g_autofree char *both = g_strconcat(first, strchr(content(1, false), '\n') + 1, NULL);
    assert_shell(0, "\"$ASSAY\" strings many.so");
    assert_string_equal(both, shell_out);
}

static void edits_outlast_the_server(void **state) {
    (void)state;
    serve("sample",
          CALL("set_type", "'function':'square','declarations':{'a1':'unsigned side'}")
          CALL("rename", "'function':'square','names':{'side':'edge','square':'area','counter':'sum'}")
          CALL("comment", "'at':'area','text':'One.\\n0x0 name two'")
          CALL("decompile", "'function':'area'")
          CALL("xrefs", "'to':'sum'"), 5);
    assert_answer(1, "/home/assay/notes/");
    assert_answer(3, "area(unsigned edge)");
    assert_answer(3, "// 0x0 name two\n");
    assert_answer(4, "write");
    assert_shell(0, "cp sample moved && \"$ASSAY\" decompile sample --notes home/assay/notes/*");
    assert_holds(shell_out, "sum += ");
    serve("", CALL("decompile", "'file':'moved','function':'area'"), 1);
    assert_answer(0, "area(unsigned edge)");
}

static void a_variable_is_renamed_again_and_keeps_its_type(void **state) {
    (void)state;
    assert_shell(0, "echo 'char *f(int n) { char *p = __builtin_malloc(n); *p = 1; return p; }' | "
                    "gcc -O1 -shared -xc - -o f.so");
    serve("f.so", CALL("decompile", "'function':'f'"), 1);
    g_auto(GStrv) parts = g_regex_split_simple("(\\w+) = malloc", content(0, false), 0, 0);
    g_autofree char *script = g_strdup_printf(
        CALL("set_type", "'function':'f','declarations':{'%s':'unsigned char *one'}")
        CALL("rename", "'function':'f','names':{'one':'two'}")
        CALL("decompile", "'function':'f'"), parts[1]);
    serve("f.so", script, 3);
    assert_answer(2, "unsigned char *two = malloc");
}

static void edits_are_saved_whole_or_not_at_all(void **state) {
    (void)state;
    assert_shell(0, "printf '# Mine.\\r\\nno note' >real && chmod 600 real && ln -s real link");
    serve("sample --notes link",
          CALL("rename", "'names':{'square':'area','hostile':'while'}")
          CALL("rename", "'names':{'square':'area','absent':'x'}")
          CALL("rename", "'names':{'square':'area\\n'}")
          CALL("set_type", "'declarations':{'square':'int area(void)'}")
          CALL("decompile", "'function':'square'")
          CALL("comment", "'at':'main','text':'Starts.'"), 6);
    assert_error(0, "'while'");
    assert_error(1, "'absent'");
    assert_error(2, "not a C name");
    assert_error(3, "change behaviour");
    assert_answer(4, "square(");
    assert_shell(0, "test -L link && stat -c %%a real && sed 's/0x[0-9a-f]*/A/' real");
    assert_string_equal(shell_out, "600\n# Mine.\r\nno note\r\nA comment Starts.\r\n");
    serve("sample --notes real/notes",
          CALL("rename", "'names':{'square':'area'}") CALL("decompile", "'function':'square'"), 2);
    assert_error(0, "cannot be written");
    assert_answer(1, "square(");
}

// Some of these only respell, some run inference again, one takes a new analysis, and two fail.
static void edits_give_what_the_notes_give(void **state) {
    (void)state;
    assert_shell(0, "echo 'struct p { int x; long y; }; int total; void fill(char *);"
                    "static long get(const struct p *p, int k) { return p->x * k + p->y; }"
                    "long run(struct p *p, void *q) { char text[32]; fill(text); fill(q);"
                    "  return total += get(p, *text); }' | gcc -O1 -fno-inline -shared -fpic -xc - -o e.so");
    serve("e.so", CALL("decompile", "'function':'run'"), 1);
    g_auto(GStrv) parts = g_regex_split_simple("char (\\w+)\\[", content(0, false), 0, 0);
    g_autofree char *script = g_strdup_printf(
        CALL("rename", "'function':'run','names':{'%s':'line','a2':'other'}")
        CALL("set_type", "'function':'run','declarations':{'other':'FILE *stream'}")
        CALL("set_type", "'function':'run','declarations':{'get':'long fetch(int *a, int b)','stream':'char c'}")
        CALL("set_type", "'function':'get','declarations':{'a2':'long factor'}")
        CALL("set_type", "'declarations':{'get':'long fetch(void)'}")
        CALL("set_type", "'function':'get','declarations':{'factor':'unsigned factor'}")
        CALL("rename", "'function':'get','names':{'a1':'point','get':'value_of'}")
        CALL("comment", "'at':'run','text':'Runs.'")
        CALL("decompile", "'function':'run'")
        CALL("decompile", "'function':'value_of'"), parts[1]);
    serve("e.so --notes e.notes", script, 10);
    assert_error(2, "change behaviour");
    assert_error(4, "change behaviour");
    assert_answer(8, ", FILE *stream");
    assert_answer(8, "fill(line");
    assert_answer(9, "*point, unsigned factor)");
    assert_shell(0, "\"$ASSAY\" decompile e.so --notes e.notes");
    assert_holds(shell_out, content(8, false));
    assert_holds(shell_out, content(9, false));
}
// clang-format on

static void notes_that_change_on_disk_are_read_again(void **state) {
    (void)state;
    assert_shell(0,
                 "echo \"%s\" | tr \"'\" '\"' >call && mkfifo answers && "
                 "{ cat call; read -r line <answers; "
                 "nm sample | sed -n 's/T square/name area/p' >live; cat call; } | "
                 "\"$ASSAY\" mcp sample --notes live | { read -r line; echo >answers; cat; }",
                 CALL("decompile", "'function':'main'"));
    assert_holds(shell_out, "area(3)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_kinds_of_client_are_served),
        cmocka_unit_test(bad_messages_are_answered_and_survived),
        cmocka_unit_test(tools_read_a_file),
        cmocka_unit_test(pages_add_up_to_the_listing),
        cmocka_unit_test(edits_outlast_the_server),
        cmocka_unit_test(a_variable_is_renamed_again_and_keeps_its_type),
        cmocka_unit_test(edits_are_saved_whole_or_not_at_all),
        cmocka_unit_test(edits_give_what_the_notes_give),
        cmocka_unit_test(notes_that_change_on_disk_are_read_again),
    };
    int failed = cmocka_run_group_tests(tests, sample_set_up, shell_leave);
    json_decref(answers);
    return failed;
}
