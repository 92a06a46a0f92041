#include "refine/http.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>

enum { LARGEST_ANSWER = 16 << 20, CONNECT_SECONDS = 10 };

#define FUNCTIONS(X)                                                                               \
    X(global_init)                                                                                 \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_perform)                                                                                \
    X(easy_getinfo)                                                                                \
    X(easy_strerror)                                                                               \
    X(easy_cleanup)                                                                                \
    X(slist_append)                                                                                \
    X(slist_free_all)

#define X(name) __typeof__(curl_##name) *name;
static struct { FUNCTIONS(X) } curl;
#undef X

static void *load(void *unused) {
    (void)unused;
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (!library)
        return NULL;
#define X(name) curl.name = dlsym(library, "curl_" #name);
    FUNCTIONS(X)
#undef X
    curl.global_init(CURL_GLOBAL_DEFAULT);
    return library;
}

static size_t receive(char *bytes, size_t size, size_t count, void *context) {
    GString *body = context;
    g_string_append_len(body, bytes, (gssize)(size * count));
    return body->len > LARGEST_ANSWER ? 0 : size * count;
}

// What is meant for this machine must not go to a proxy that the environment names.
static bool is_loopback(const char *url) {
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    const char *host = g_uri_get_host(uri);
    return !g_ascii_strcasecmp(host, "localhost") || g_str_equal(host, "::1") ||
           (g_hostname_is_ip_address(host) && g_str_has_prefix(host, "127."));
}

static HttpEnd end_of(CURLcode code, bool was_sent) {
    if (code == CURLE_OK)
        return HTTP_ANSWERED;
    return !was_sent                          ? HTTP_UNREACHABLE
           : code == CURLE_OPERATION_TIMEDOUT ? HTTP_TIMED_OUT
                                              : HTTP_BROKEN;
}

HttpResult http_post(const char *url, const char *key, const char *json, unsigned seconds,
                     GString *body) {
    static GOnce once = G_ONCE_INIT;
    if (!g_once(&once, load, NULL))
        return (HttpResult){HTTP_UNREACHABLE, 0, "libcurl is not installed", 0};
    CURL *handle = curl.easy_init();
    struct curl_slist *headers = curl.slist_append(NULL, "Content-Type: application/json");
    headers = curl.slist_append(headers, "Expect:");
    g_autofree char *bearer = key ? g_strconcat("Authorization: Bearer ", key, NULL) : NULL;
    headers = bearer ? curl.slist_append(headers, bearer) : headers;
    curl.easy_setopt(handle, CURLOPT_URL, url);
    curl.easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl.easy_setopt(handle, CURLOPT_POSTFIELDS, json);
    curl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl.easy_setopt(handle, CURLOPT_WRITEDATA, g_string_truncate(body, 0));
    curl.easy_setopt(handle, CURLOPT_TIMEOUT, (long)seconds);
    curl.easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    if (is_loopback(url))
        curl.easy_setopt(handle, CURLOPT_PROXY, "");
    CURLcode code = curl.easy_perform(handle);
    long status = 0, sent = 0;
    curl.easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    curl.easy_getinfo(handle, CURLINFO_REQUEST_SIZE, &sent);
    curl_off_t wait = 0;
    curl.easy_getinfo(handle, CURLINFO_RETRY_AFTER, &wait);
    curl.easy_cleanup(handle);
    curl.slist_free_all(headers);
    return (HttpResult){end_of(code, sent), status,
                        code == CURLE_WRITE_ERROR ? "it is over 16 MB" : curl.easy_strerror(code),
                        (long)wait};
}
