#include "refine/chat.h"

#include "refine/http.h"
#include "report/fields.h"

// C seldom has as many as this in a token, so a prompt is refused unsent only if it can't fit.
enum { MOST_BYTES_A_TOKEN = 5, FIRST_WAIT = 200000, SHOWN_BYTES = 300 };
// A shorter key is a stand-in such as "none", which code may well contain.
enum { SHORTEST_SECRET = 12, LONGEST_WAIT = 60 };

typedef struct {
    const Settings *settings;
    const char *url, *shown_url, *key;
    json_t *request;
    Arena *arena;
} Chat;

static void find_url(Chat *chat, const char *endpoint) {
    g_autoptr(GUri) uri = g_uri_parse(endpoint, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *base = g_strdup(g_uri_get_path(uri));
    while (g_str_has_suffix(base, "/"))
        base[strlen(base) - 1] = '\0';
    const char *call = chat->settings->api == API_OLLAMA ? "/api/chat"
                       : *base                           ? "/chat/completions"
                                                         : "/v1/chat/completions";
    g_autofree char *path = g_strconcat(base, g_str_has_suffix(base, call) ? "" : call, NULL);
    // A password may be in either of the parts that messages leave out.
    for (unsigned shown = 0; shown < 2; shown++) {
        g_autofree char *url =
            g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri),
                       shown ? NULL : g_uri_get_userinfo(uri), g_uri_get_host(uri),
                       g_uri_get_port(uri), path, shown ? NULL : g_uri_get_query(uri), NULL);
        *(shown ? &chat->shown_url : &chat->url) = arena_printf(chat->arena, "%s", url);
    }
}

static json_t *request_for(const Settings *s, Prompt prompt, uint32_t round) {
    json_t *request = json_pack("{s:s,s:[{s:s,s:o},{s:s,s:o}],s:b}", "model", s->model, "messages",
                                "role", "system", "content", text_new(prompt.system), "role",
                                "user", "content", text_new(prompt.user), "stream", false);
    json_t *options = s->api == API_OLLAMA ? get_or_make(request, "options", json_object) : request;
    json_object_set_new(options, "temperature", json_real(s->temperature));
    set_number(options, "seed", (s->seed + round) % INT32_MAX);
    set_number(options, s->api == API_OLLAMA ? "num_predict" : "max_tokens", s->output_length);
    if (prompt.wants_json && s->api == API_OLLAMA)
        set_text(request, "format", "json");
    else if (prompt.wants_json)
        json_object_set_new(request, "response_format", json_pack("{s:s}", "type", "json_object"));
    if (s->api == API_OLLAMA) {
        set_number(options, "num_ctx", s->context);
        // Ollama would otherwise drop the start of what does not fit, and say nothing.
        json_object_set_new(request, "truncate", json_false());
        json_object_set_new(request, "shift", json_false());
    }
    return request;
}

// A server may repeat the key in its complaint.
static const char *without_key(const Chat *chat, const char *text) {
    g_autoptr(GString) copy = g_string_new(text);
    if (chat->key)
        g_string_replace(copy, chat->key, "[key]", 0);
    return arena_printf(chat->arena, "%s", copy->str);
}

static Reply too_long(const Chat *chat) {
    return (Reply){.end = CHAT_TOO_LONG,
                   .text = arena_printf(chat->arena,
                                        "the prompt is too long for the model's context; "
                                        "raise --context (now %u), and the server's own limit",
                                        chat->settings->context)};
}

static Reply read_answer(const Chat *chat, const json_t *body) {
    bool is_ollama = chat->settings->api == API_OLLAMA;
    const json_t *choice = is_ollama ? body : json_array_get(json_object_get(body, "choices"), 0);
    const json_t *message = json_object_get(choice, "message");
    const json_t *usage = is_ollama ? body : json_object_get(body, "usage");
    const char *reason = is_ollama ? "done_reason" : "finish_reason";
    const char *refusal = get_text(message, "refusal"), *content = get_text(message, "content");
    double read = get_number(usage, is_ollama ? "prompt_eval_count" : "prompt_tokens");
    double written = get_number(usage, is_ollama ? "eval_count" : "completion_tokens");
    content = arena_printf(chat->arena, "%s", content ? content : "");
    Reply reply = {CHAT_ANSWERED,
                   chat->key && strlen(chat->key) >= SHORTEST_SECRET ? without_key(chat, content)
                                                                     : content,
                   CLAMP(read, 0, UINT32_MAX), CLAMP(written, 0, UINT32_MAX)};
    if (!json_is_object(message) || json_is_false(json_object_get(body, "done"))) {
        reply.end = CHAT_BROKEN;
        reply.text =
            arena_printf(chat->arena, "%s gave no whole chat answer; check --api", chat->shown_url);
    } else if ((refusal && *refusal) || field_is(choice, reason, "content_filter")) {
        reply.end = CHAT_REFUSED;
        reply.text =
            arena_printf(chat->arena, "the model refused: %.*s", SHOWN_BYTES,
                         without_key(chat, refusal ? refusal : "a content filter stopped it"));
    } else if (is_ollama && reply.prompt_tokens >= chat->settings->context) {
        return too_long(chat);
    } else if (field_is(choice, reason, "length")) {
        reply.end = CHAT_CUT_OFF;
        reply.text = arena_printf(
            chat->arena,
            "the answer was cut off after %u tokens; raise --output-length or --context",
            reply.answer_tokens);
    }
    return reply;
}

static Reply read_complaint(const Chat *chat, long status, const json_t *body, const char *raw) {
    const json_t *error = json_object_get(body, "error");
    const char *text =
        json_is_string(error) ? json_string_value(error) : get_text(error, "message");
    text = without_key(chat, text                        ? text
                             : get_text(body, "message") ? get_text(body, "message")
                                                         : raw);
    // Each server words it in its own way.
    if (status == 413 || (status < 500 && g_regex_match_simple("context[ _](length|size|window)",
                                                               raw, G_REGEX_CASELESS, 0)))
        return too_long(chat);
    bool is_passing = status == 200 || status == 408 || status == 429 || status >= 500;
    const char *advice =
        status == 401 || status == 403
            ? arena_printf(chat->arena, "; set the key in %s", chat->settings->key_variable)
        : status == 404 ? "; check --model, --endpoint and --api"
                        : "";
    return (Reply){.end = is_passing ? CHAT_BROKEN : CHAT_UNUSABLE,
                   .text = arena_printf(chat->arena, "%s answered %ld: %.*s%s", chat->shown_url,
                                        status, SHOWN_BYTES, text, advice)};
}

// OpenAI's reasoning models take the limit only by its newer name, which many other servers lack.
static bool rename_limit(const Chat *chat, const json_t *body) {
    json_t *limit = json_object_get(chat->request, "max_tokens");
    if (!limit || !field_is(json_object_get(body, "error"), "param", "max_tokens"))
        return false;
    json_object_set(chat->request, "max_completion_tokens", limit);
    return !json_object_del(chat->request, "max_tokens");
}

static Reply post(const Chat *chat, HttpResult *last) {
    g_autoptr(GString) raw = g_string_new(NULL);
    g_autofree char *request = json_dumps(chat->request, JSON_COMPACT);
    HttpResult result = *last =
        http_post(chat->url, chat->key, request, chat->settings->timeout, raw);
    Reply reply = {.end = CHAT_BROKEN};
    if (result.end == HTTP_UNREACHABLE)
        reply.text =
            arena_printf(chat->arena, "cannot reach %s: %s; start the server, or give --endpoint",
                         chat->shown_url, result.cause);
    else if (result.end == HTTP_TIMED_OUT)
        reply.text = arena_printf(chat->arena, "%s gave no answer in %u s; raise --timeout",
                                  chat->shown_url, chat->settings->timeout);
    else if (result.end == HTTP_BROKEN)
        reply.text = arena_printf(chat->arena, "the answer from %s broke off: %s", chat->shown_url,
                                  result.cause);
    if (reply.text)
        return reply;
    json_auto_t *body = json_loadb(raw->str, raw->len, 0, NULL);
    if (result.status == 400 &&
        (rename_limit(chat, body) || (strstr(raw->str, "response_format") &&
                                      !json_object_del(chat->request, "response_format"))))
        return post(chat, last);
    // JSON is written anew, since escapes could hide the key.
    g_autofree char *text =
        body ? json_dumps(body, JSON_COMPACT) : g_utf8_make_valid(raw->str, (gssize)raw->len);
    const json_t *error = json_object_get(body, "error");
    return result.status == 200 && (!error || json_is_null(error))
               ? read_answer(chat, body)
               : read_complaint(chat, result.status, body, text);
}

Reply chat_ask(const Settings *settings, const char *endpoint, Prompt prompt, uint32_t round,
               Arena *arena) {
    json_auto_t *request = request_for(settings, prompt, round);
    g_autofree char *key = g_strdup(g_getenv(settings->key_variable));
    // A key that was read from a file may end with its line.
    Chat chat = {settings, NULL, NULL, key && *g_strstrip(key) ? key : NULL, request, arena};
    if (chat.key && strpbrk(chat.key, "\r\n"))
        return (Reply){
            .end = CHAT_UNUSABLE,
            .text = arena_printf(arena, "the key in %s has several lines", settings->key_variable)};
    if ((strlen(prompt.system) + strlen(prompt.user)) / MOST_BYTES_A_TOKEN > settings->context)
        return too_long(&chat);
    find_url(&chat, endpoint);
    HttpResult last;
    Reply reply = post(&chat, &last);
    for (uint32_t i = 0; i < settings->retries && reply.end == CHAT_BROKEN; i++) {
        g_usleep(MIN(MAX(MIN(last.wait, LONGEST_WAIT) * G_USEC_PER_SEC, (long)FIRST_WAIT << i),
                     (long)LONGEST_WAIT * G_USEC_PER_SEC));
        reply = post(&chat, &last);
    }
    reply.end = last.end == HTTP_UNREACHABLE ? CHAT_UNUSABLE : reply.end;
    return reply;
}
