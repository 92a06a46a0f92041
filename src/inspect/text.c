// Text in bytes: finding it, picking out indicators, and listing what was hidden.
#include "inspect/inspect.h"

#include "report/escape.h"

enum { MOST_INDICATORS = 500, MOST_RECOVERED = 5000, LONGEST_SEARCHED = 4096 };

static void wide_runs(Reader bytes, size_t least, GString *text, TextTaker *take, void *context) {
    for (const uint8_t *at = bytes.at; bytes.end - at >= 2; at++) {
        if (at[1] || !text_is_printable(*at))
            continue;
        const uint8_t *start = at;
        while (bytes.end - at >= 2 && !at[1] && text_is_printable(*at))
            at += 2;
        size_t length = (size_t)(at - start) / 2;
        if (length >= least) {
            g_string_set_size(text, length);
            for (size_t i = 0; i < length; i++)
                text->str[i] = (char)start[i * 2];
            take(context, (size_t)(start - bytes.at), text->str, true);
        }
        at--;
    }
}

void text_runs(Reader bytes, size_t least, TextTaker *take, void *context) {
    g_autoptr(GString) text = g_string_new(NULL);
    size_t size = reader_left(&bytes);
    for (size_t i = 0, length = 0; i <= size; i++) {
        bool goes_on = i < size && text_is_printable(bytes.at[i]);
        if (length >= least && !goes_on) {
            g_string_truncate(text, 0);
            g_string_append_len(text, (const char *)bytes.at + i - length, (gssize)length);
            take(context, i - length, text->str, false);
        }
        length = (length + 1) * goes_on;
    }
    wide_runs(bytes, least, text, take, context);
}

bool text_is_wordy(const char *text) {
    size_t length = 0, plain = 0, distinct = 0, steps = 0, capitals = 0;
    bool seen[256] = {0};
    for (const char *c = text; *c; c++, length++) {
        plain += g_ascii_isalnum(*c) || strchr(" ./\\:_-%", *c);
        distinct += !seen[(uint8_t)*c];
        seen[(uint8_t)*c] = true;
        steps += c > text && ABS(*c - c[-1]) <= 1;
        capitals += c > text && g_ascii_isupper(*c) && g_ascii_islower(c[-1]);
    }
    return distinct >= 5 && plain * 5 >= length * 4 && steps * 2 < length && capitals * 4 <= length;
}

#define OCTET "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
#define NAME_END "[^\\s\"'<>|*?]"

// A pattern is tried only on text that holds its clue.
static const struct {
    const char *kind, *clue, *pattern;
} indicators[] = {
    {"url", "://", "(?i)(?:https?|s?ftp|wss?|tcp|udp|irc|smb|ldap)://[\\w\\[][^\\s\"'<>`]*[\\w/=]"},
    {"email", "@", "\\b[a-zA-Z][\\w.+-]+@(?:[a-z0-9-]{2,}\\.)+[a-z]{2,8}\\b"},
    {"ipv4", ".",
     "(?<![\\w.=-]|ersion )(?:[1-9]\\d|1\\d\\d|2[01]\\d|22[0-3]|([1-9])(?=\\.\\1\\.\\1\\.))"
     "(?:\\." OCTET "){3}(?![\\w-]|\\.\\d)"},
    {"domain", ".", "^(?:[a-z0-9][a-z0-9-]+\\.)+(?:com|net|org|ru|cn|biz|xyz|top|onion|example)$"},
    {"registry", "\\",
     "(?i)\\b(?:HKEY_\\w+|HKLM|HKCU|Software|System(?=\\\\C))\\\\[\\w\\\\ .%{}-]{4,}"},
    {"path", "\\", "(?:\\b[A-Za-z]:|%[A-Za-z]{3,}%|\\\\\\\\[.?\\w]+)\\\\\\w{3}[^\"'<>|*?]*"},
    {"path", "/",
     "(?<![\\w./:)}])(?:~|/(?:s?bin|boot|dev|etc|home|lib|lib64|opt|proc|root|run|sys|tmp|"
     "usr|var|Library|System|Users|Applications))/[\\w.%]" NAME_END "*"},
};

static const GRegex *pattern_of(size_t index) {
    static GRegex *compiled[G_N_ELEMENTS(indicators)];
    if (g_once_init_enter(&compiled[index]))
        g_once_init_leave(&compiled[index],
                          g_regex_new(indicators[index].pattern, G_REGEX_RAW, 0, NULL));
    return compiled[index];
}

static void add_indicator(Inspection *in, const char *kind, const char *value, Place place) {
    json_t *list = inspect_array(in, "indicators");
    json_t *alike = get_or_make(in->indicators, kind, json_object);
    if (json_object_size(alike) < MOST_INDICATORS && !json_object_get(alike, value) &&
        json_object_set_new_nocheck(alike, value, json_true()) == 0)
        json_array_append_new(
            list, json_pack("{ss so so*}", "kind", kind, "value", text_new(value), "offset",
                            place.has_offset ? json_integer((json_int_t)place.offset) : NULL));
}

void inspect_indicators(Inspection *in, const char *text, Place place) {
    gssize length = (gssize)strnlen(text, LONGEST_SEARCHED);
    for (size_t i = 0; length >= 6 && i < G_N_ELEMENTS(indicators); i++) {
        if (!strstr(text, indicators[i].clue))
            continue;
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match_full(pattern_of(i), text, length, 0, 0, &match, NULL);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *value = g_match_info_fetch(match, 0);
            add_indicator(in, indicators[i].kind, value, place);
        }
    }
}

bool inspect_recover(Inspection *in, const FindingRule *rule, const char *method, Place place,
                     const char *text) {
    if (!in->known_texts) {
        in->known_texts = g_hash_table_new(g_str_hash, g_str_equal);
        VEC_EACH (string, in->strings)
            g_hash_table_add(in->known_texts, (char *)string->text);
    }
    json_t *list = inspect_array(in, "recovered_strings");
    if (g_hash_table_contains(in->known_texts, text))
        return false;
    g_hash_table_add(in->known_texts, arena_printf(&in->arena, "%s", text));
    if (json_array_size(list) < MOST_RECOVERED)
        json_array_append_new(
            list,
            json_pack("{so ss so* so* so* so*}", "text", text_new(text), "method", method, "offset",
                      place.has_offset ? json_integer((json_int_t)place.offset) : NULL, "address",
                      place.has_address ? escape_json_address(place.address) : NULL, "function",
                      place.function ? text_new(place.function) : NULL, "note",
                      place.note ? text_new(place.note) : NULL));
    inspect_indicators(in, text, place);
    if (rule)
        inspect_find(in, rule, place, "\"%s\"", text);
    return true;
}
