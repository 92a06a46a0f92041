// The two APIs, and each way in which a server can fail. Asking for names needs no compiler.
#include "refine/model.h"

// Each command gets notes of its own, since a function that has notes is not asked about again.
#define NAMES ASK "sample.so --names-only $$.notes "
#define FINE "{\"names\": {}}"
#define KEY "sk-top/secret-1234"

static void speaks_to_ollama(void **state) {
    (void)state;
    script(FINE);
    put("s.yml", "temperature: 0.7\ncontext: 9000\noutput_length: 1\nmodel: other\n");
    assert_shell(0, "http_proxy=x://y " NAMES "-f next --settings s.yml --output-length 77");
    assert_holds(request(0, false), "{\"model\":\"m\",\"messages\":[{\"role\":\"system\"");
    assert_holds(request(0, false), "\"stream\":false,\"options\":{\"temperature\":0.7,\"seed\":0,"
                                    "\"num_predict\":77,\"num_ctx\":9000},"
                                    "\"format\":\"json\",\"truncate\":false,\"shift\":false,"
                                    "\"path\":\"/api/chat\",\"key\":null}");
    assert_holds(shell_out, "\"answer_tokens\": 3");
}

static void speaks_to_openai(void **state) {
    (void)state;
    script("{'status': 400, 'body': {'error': 'no response_format here'}}",
           "{'status': 400, 'body': {'error': {'message': 'Unsupported', 'param': 'max_tokens'}}}",
           FINE);
    assert_shell(0, "MY_KEY='" KEY "\n' " NAMES "-f next --api openai --key-variable MY_KEY");
    assert_holds(shell_out, "\"answer_tokens\": 3");
    assert_holds(request(0, false), "\"response_format\":{\"type\":\"json_object\"}");
    assert_holds(request(1, false),
                 "\"max_tokens\":4096,\"path\":\"/v1/chat/completions\",\"key\":\"Bearer " KEY
                 "\"}");
    assert_holds(request(2, false), "\"seed\":0,\"max_completion_tokens\":4096,");
    assert_shell(
        0,
        REFINE "sample.so --names-only $$.notes -f next --api openai --endpoint {endpoint}/x/v2/");
    assert_holds(request(0, false), "\"path\":\"/x/v2/chat/completions\"");
}

static void names_each_failure(void **state) {
    (void)state;
    static const struct {
        const char *step, *options;
        int status;
        const char *message;
    } cases[] = {
        {"{'status': 404, 'body': {'error': 'model m not found'}}", "", 2,
         "model m not found; check --model"},
        {"{'status': 401, 'body': {'error': {'message': 'Bad key " KEY "'}}}", "", 2,
         "Bad key [key]; set the key in ASSAY_API_KEY"},
        {"{'status': 403, 'body': {'detail': '" KEY "'}}", "", 2, "{\"detail\":\"[key]\"}"},
        {"{'status': 500, 'body': 'down \\u001b[2J " KEY "'}", "", 3, "answered 500: down"},
        {"{'body': {'error': 'it ran out of memory'}}", "", 3, "it ran out of memory"},
        {"{'say': 'x', 'cut': true}", "", 3, "broke off"},
        {"{'body': '<html>'}", "", 3, "no whole chat answer; check --api"},
        {"{'body': {'message': {'content': 'x'}, 'done': false}}", "", 3, "no whole chat answer"},
        {"{'say': 'x', 'wait': 5}", "--timeout 1", 3, "no answer in 1 s; raise --timeout"},
        {"{'say': 'x', 'reason': 'length'}", "", 3,
         "cut off after 0 tokens; raise --output-length"},
        {"{'say': 'x', 'read': 16384}", "", 3, "too long for the model's context"},
        {"{'status': 400, 'body': {'error': {'code': 'context_length_exceeded'}}}", "", 3,
         "too long"},
        {"{'status': 413, 'body': ''}", "", 3, "too long"},
        {"{'body': {'choices': [{'message': {'content': null, 'refusal': 'No'}}]}}", "--api openai",
         3, "the model refused: No"},
        {"{'say': '', 'reason': 'content_filter'}", "--api openai", 3, "a content filter"},
        {"I like " KEY, "", 3, "no JSON object"},
        {"{\"comment\": \"" KEY "\"}", "", 0, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        script(cases[i].step);
        assert_shell(cases[i].status, "ASSAY_API_KEY=" KEY " " NAMES "-f next --rounds 1 -v %s",
                     cases[i].options);
        assert_holds(shell_err, cases[i].message);
        assert_false(strstr(shell_out, "secret") || strstr(shell_err, "secret") ||
                     strchr(shell_err, '\033'));
    }
}

static void names_a_missing_server(void **state) {
    (void)state;
    script(FINE);
    assert_shell(2, REFINE "sample.so -f next --endpoint '{closed}/?key=secret'");
    assert_holds(shell_err, "; start the server");
    assert_null(strstr(shell_err, "secret"));
    assert_shell(2, "ASSAY_API_KEY='a\nb' " NAMES);
    assert_holds(shell_err, "has several lines");
    assert_shell(2, MODEL "\"$ASSAY\" refine sample.so --endpoint {endpoint}");
    assert_holds(shell_err, "no model is named");
}

static void sends_no_prompt_that_cannot_fit(void **state) {
    (void)state;
    script(FINE);
    assert_shell(3, "seq 999 >long.c && " ASK "sample.so -f next --from long.c --context 256");
    assert_report("next: too_long = own");
    assert_int_equal(request_count(), 0);
}

static void retries_are_bounded(void **state) {
    (void)state;
    script("{'status': 429, 'body': '', 'headers': ['Retry-After: 1']}",
           "{'status': 503, 'body': ''}", FINE);
    gint64 start = g_get_monotonic_time();
    assert_shell(0, NAMES "-f next --retries 2");
    assert_true(g_get_monotonic_time() - start > G_USEC_PER_SEC);
    assert_shell(3, NAMES "-f next --retries 1");
    assert_int_equal(request_count(), 2);
    script("{'status': 500, 'body': ''}");
    assert_shell(3, NAMES);
    assert_int_equal(request_count(), 3);
    assert_holds(shell_err, "for 3 functions in a row");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speaks_to_ollama),
        cmocka_unit_test(speaks_to_openai),
        cmocka_unit_test(names_each_failure),
        cmocka_unit_test(names_a_missing_server),
        cmocka_unit_test(sends_no_prompt_that_cannot_fit),
        cmocka_unit_test(retries_are_bounded),
    };
    return cmocka_run_group_tests(tests, model_enter, shell_leave);
}
