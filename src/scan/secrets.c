// Credentials that their names or their shapes give away: a constant string in something that is
// called a password or a key, and the tokens of well-known services. No message repeats the secret.
#include "scan/secrets.h"

#include "scan/scan.h"

#define SECRET_NAME                                                                                \
    "\\w*(?:passw(?:or)?d|passphrase|secret|api_?key|private_?key|(?:auth|access|api)_?token)(?:_" \
    "?(?:key|value|str))?\\d*"
// A prompt has spaces, and the name of a setting or a file is no secret.
#define SECRET_VALUE                                                                               \
    "(?![^\"\\0]*(?:%|\\$\\{|/\\w+/"                                                               \
    "))(?!-)(?![a-z_.:-]*(?:password|passwd|secret|token|key)[a-z_.:-]*(?:\"|$))[!#-~]{4,}"
#define TOKEN                                                                                      \
    "\\b(?:AKIA[A-Z0-9]{16}|gh[pousr]_[A-Za-z0-9]{36}|xox[baprs]-[0-9A-Za-z-]{20,}|sk_live_[0-9A-" \
    "Za-z]{20,})\\b|"                                                                              \
    "-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\\\\n|[\"\\s\\\\])*[A-Za-z0-9+/]{40}"

static GRegex *pattern(const char *text) {
    return g_regex_new(text, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
}

const char *secret_message(const char *name, Arena *arena) {
    return name ? arena_printf(arena, "'%s' holds a constant that looks like a credential", name)
                : "a constant has the form of an access token or a private key";
}

static void add(Scan *scan, const char *name, Place place, bool is_source) {
    results_add(scan, RULE_CREDENTIAL, secret_message(name, &scan->arena), place, is_source,
                "text");
}

// Most files have none of the words, and a regular expression would take far longer to say so.
static bool may_hold_secret(const char *text) {
    static const char *const words[] = {"passw", "passphrase", "secret", "key",     "token",
                                        "akia",  "gh",         "xox",    "sk_live", NULL};
    for (const char *const *word = words; *word; word++)
        if (strcasestr(text, *word))
            return true;
    return false;
}

static bool matches(GRegex **kept, const char *source, const char *text) {
    if (g_once_init_enter(kept))
        g_once_init_leave(kept, pattern(source));
    return g_regex_match(*kept, text, 0, NULL);
}

// A static variable of a function has a number after its name.
bool secret_is_name(const char *name) {
    static GRegex *regex;
    return may_hold_secret(name) && matches(&regex, "(?i)\\A" SECRET_NAME "(?:\\.\\d+)?\\z", name);
}

bool secret_is_value(const char *text) {
    static GRegex *regex;
    return matches(&regex, "(?i)\\A" SECRET_VALUE "$", text);
}

bool secret_is_token(const char *text) {
    static GRegex *regex;
    return may_hold_secret(text) && matches(&regex, TOKEN, text);
}

static void search_file(Scan *scan, const char *path, const GRegex *regex) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    uint32_t number = 1;
    for (char *line = text, *end; *line; line = end + (*end != 0), number++) {
        end = line + strcspn(line, "\n");
        const char *first = line + strspn(line, " \t");
        if (!memchr(line, '"', (size_t)(end - line)) || g_str_has_prefix(first, "//") ||
            g_str_has_prefix(first, "/*") || g_str_has_prefix(first, "* "))
            continue;
        // A key goes on over the next line.
        g_autofree char *lines =
            g_strndup(line, (size_t)(end - line) + (*end ? 1 + strcspn(end + 1, "\n") : 0));
        g_autoptr(GMatchInfo) match = NULL;
        int start = 0;
        if (!may_hold_secret(lines) || !g_regex_match(regex, lines, 0, &match) ||
            !g_match_info_fetch_pos(match, 0, &start, NULL) || start >= end - line)
            continue;
        g_autofree char *name = g_match_info_fetch(match, 1);
        add(scan, name && *name ? name : NULL, (Place){path, number, .column = (uint32_t)start + 1},
            true);
    }
}

static void search_source(Scan *scan, const Unit *unit) {
    g_autoptr(GRegex) regex = pattern(
        "(?i:(?:#\\s*define\\s+|strn?cmp\\s*\\(\\s*(?:\\w+(?:\\.|->))*|\\b(?=\\w+\\s*(?:\\[\\w*\\]"
        "\\s*)?=))(" SECRET_NAME ")\\s*(?:\\[\\w*\\]\\s*)?[=,]?\\s*L?\"" SECRET_VALUE "\")|" TOKEN);
    if (path_is_source(unit->path))
        search_file(scan, unit->path, regex);
}

static void search_variables(Scan *scan, const Unit *unit) {
    const Image *image = unit->image;
    VEC_EACH (entity, unit->entities) {
        if (entity->kind != ENTITY_VARIABLE || !secret_is_name(entity->name))
            continue;
        const ImagePointer *pointer = image_pointer(image, entity->address, 1);
        size_t room = 0;
        const char *text =
            (const char *)image_bytes(image, pointer ? pointer->target : entity->address, &room);
        if (text && memchr(text, 0, room) && secret_is_value(text))
            add(scan, entity->name,
                (Place){unit->path, .has_address = true, .address = entity->address}, false);
    }
}

static void search_data(Scan *scan, const Unit *unit) {
    g_autoptr(GRegex) regex = g_regex_new(TOKEN, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    VEC_EACH (section, unit->image->sections) {
        g_autoptr(GMatchInfo) match = NULL;
        if (section->kind != SECTION_DATA || !section->bytes || section->size > INT_MAX)
            continue;
        g_regex_match_full(regex, (const char *)section->bytes, (gssize)section->size, 0, 0, &match,
                           NULL);
        for (int start;
             g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, NULL);
             g_match_info_next(match, NULL))
            add(scan, NULL,
                (Place){unit->path, .has_address = true,
                        .address = section->address + (uint64_t)start},
                false);
    }
}

void secrets_find(Scan *scan, const Unit *unit) {
    if (unit->is_source) {
        search_source(scan, unit);
    } else {
        search_variables(scan, unit);
        search_data(scan, unit);
    }
}
