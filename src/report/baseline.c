#include "report/baseline.h"

#include "base/error.h"
#include "report/escape.h"

#define NO_BASELINE "is not a baseline, which starts with `assay-baseline: 1`"

const char *const disposition_names[DISPOSITION_COUNT] = {"unreviewed", "to-fix", "accepted",
                                                          "false-positive", "ignored"};

typedef enum {
    KEY_VERSION,
    KEY_ROOT,
    // An update may write these again.
    KEY_FILE,
    KEY_FUNCTION,
    KEY_UNIT,
    KEY_PROFILE,
    KEY_RESOLVED,
    // These are written once.
    KEY_MESSAGE,
    KEY_CODE,
    KEY_DISPOSITION,
    KEY_REASON,
    KEY_COUNT,
    LINE_HEADING = KEY_COUNT,
    LINE_BLANK,
    LINE_COMMENT,
    LINE_MORE // of a reason
} LineKind;

static const char *const keys[KEY_COUNT] = {"assay-baseline", "root",        "file",     "function",
                                            "unit",           "profile",     "resolved", "message",
                                            "code",           "disposition", "reason"};

struct BaselineLine {
    const char *text;
    LineKind kind;
    const char *remark; // a comment at its end, or NULL
};

typedef struct {
    Baseline *baseline;
    const char *name;
    Arena *arena;
    GError **error;
    BaselineEntry *entry; // the one being read, or NULL
    uint32_t heading;     // its line, from 1
    unsigned seen;        // a bit for each key
    bool is_in_reason;
    size_t reason_indent;
    GString *reason;
} Parser;

const char *baseline_spell(Arena *arena, const char *text) {
    g_autofree char *trimmed = g_strstrip(g_strdelimit(g_strdup(text ? text : ""), "\t", ' '));
    g_autoptr(GString) plain = g_string_new(*trimmed == '#' ? "\\x23" : NULL);
    escape_terminal(plain, trimmed + (*trimmed == '#'));
    g_string_replace(plain, " #", " \\x23", 0);
    return arena_printf(arena, "%s", plain->str);
}

G_GNUC_PRINTF(3, 4) static bool refuse(const Parser *p, uint32_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(p->error, "%s:%u: %s", p->name, line, cause);
}

// Cuts a comment off the end of `text`, and returns it or NULL.
static const char *cut_remark(Parser *p, char *text) {
    for (char *at = text; (at = strchr(at, '#')); at++) {
        if (at != text && !g_ascii_isspace(at[-1]))
            continue;
        const char *remark = arena_printf(p->arena, "%s", at);
        *at = 0;
        g_strchomp(text);
        return remark;
    }
    return NULL;
}

static bool finish_entry(Parser *p) {
    BaselineEntry *entry = p->entry;
    if (!entry)
        return true;
    entry->reason = arena_printf(p->arena, "%s", g_strstrip(p->reason->str));
    entry->has_words = entry->disposition || *entry->reason;
    for (const BaselineLine *line = p->baseline->lines.at + entry->first;
         line != p->baseline->lines.at + entry->end; line++)
        entry->has_words |= line->kind == LINE_COMMENT || line->remark;
    if (!*entry->file || !(p->seen >> KEY_DISPOSITION & 1))
        return refuse(p, p->heading, "this entry has no `%s:`",
                      *entry->file ? "disposition" : "file");
    return !entry->disposition || *entry->reason ||
           refuse(p, p->heading, "this entry is %s, so it needs a `reason:`",
                  disposition_names[entry->disposition]);
}

// The comments just above a heading are about its entry.
static bool read_heading(Parser *p, const char *text, uint32_t number) {
    Baseline *baseline = p->baseline;
    g_autofree char *inside = g_strstrip(g_strndup(text + 1, strlen(text) - 2));
    g_auto(GStrv) words = g_regex_split_simple("[ \\t]+", inside, G_REGEX_RAW, 0);
    if (g_strv_length(words) != 3 || *words[2] == ':')
        return refuse(p, number, "a heading has the form [COMMAND RULE FINGERPRINT]");
    uint32_t first = number - 1;
    while (first && baseline->lines.at[first - 1].kind == LINE_COMMENT &&
           (!p->entry || first > p->entry->end))
        first--;
    if (!finish_entry(p))
        return false;
    VEC_PUSH(p->arena, baseline->entries,
             (BaselineEntry){arena_printf(p->arena, "%s", words[0]),
                             arena_printf(p->arena, "%s", words[1]),
                             arena_printf(p->arena, "%.*s", (int)strcspn(words[2], ":"), words[2]),
                             "", "", "", "", "", .first = first, .end = number});
    p->entry = &baseline->entries.at[baseline->entries.count - 1];
    p->heading = number;
    p->seen &= 1U << KEY_VERSION;
    g_string_truncate(p->reason, 0);
    return true;
}

static bool read_disposition(Parser *p, const char *value, uint32_t number) {
    g_autofree char *name = g_strdelimit(g_ascii_strdown(value, -1), " _", '-');
    for (Disposition each = 0; each < DISPOSITION_IGNORED; each++) {
        p->entry->disposition = each;
        if (g_str_equal(name, disposition_names[each]))
            return true;
    }
    return refuse(
        p, number,
        "there is no disposition '%s'; use false-positive, accepted, to-fix or unreviewed", value);
}

static bool read_field(Parser *p, LineKind key, const char *text, uint32_t number) {
    BaselineEntry *entry = p->entry;
    const char *value = arena_printf(p->arena, "%s", text);
    if ((key > KEY_ROOT) != (entry != NULL))
        return refuse(p, number, "`%s:` belongs %s", keys[key],
                      entry ? "before the first entry" : "under a heading in brackets");
    if (key != KEY_UNIT && p->seen >> key & 1)
        return refuse(p, number, "`%s:` comes twice; if this goes on with a reason, indent it",
                      keys[key]);
    p->seen |= 1U << key;
    switch (key) {
    case KEY_VERSION:
        return g_str_equal(value, "1") ||
               refuse(p, number, "this Assay reads version 1, not '%s'; upgrade it", value);
    case KEY_ROOT: p->baseline->root = value; break;
    case KEY_FILE: entry->file = value; break;
    case KEY_FUNCTION: entry->function = value; break;
    case KEY_UNIT: VEC_PUSH(p->arena, entry->units, value); break;
    case KEY_PROFILE: entry->profile = value; break;
    case KEY_RESOLVED:
        entry->is_resolved = true;
        return g_ascii_strcasecmp(value, "yes") == 0 ||
               refuse(p, number, "`resolved:` can only be yes; delete the line for no");
    case KEY_MESSAGE: entry->message = value; break;
    case KEY_CODE: entry->code = value; break;
    case KEY_DISPOSITION: return read_disposition(p, value, number);
    default: g_string_append(p->reason, value);
    }
    return true;
}

// `*value` is set for a key.
static LineKind kind_of(const Parser *p, char *text, size_t indent, char **value) {
    if (!*text || *text == '#')
        return *text ? LINE_COMMENT : LINE_BLANK;
    if (p->seen >> KEY_REASON & 1 && indent > p->reason_indent)
        return LINE_MORE;
    for (LineKind key = 0; key < KEY_COUNT; key++) {
        if (g_ascii_strncasecmp(text, keys[key], strlen(keys[key])) != 0)
            continue;
        char *rest = text + strlen(keys[key]);
        rest += strspn(rest, " \t");
        if (*rest == ':') {
            *value = rest + 1 + strspn(rest + 1, " \t");
            return key;
        }
    }
    return *text == '[' ? LINE_HEADING : LINE_MORE;
}

static bool is_conflict(const char *text) {
    return g_str_has_prefix(text, "<<<<<<<") || g_str_has_prefix(text, ">>>>>>>") ||
           g_str_equal(text, "=======");
}

static bool read_line(Parser *p, char *text) {
    BaselineLine line = {.text = arena_printf(p->arena, "%s", text)};
    uint32_t number = p->baseline->lines.count + 1;
    size_t indent = strspn(text, " \t");
    char *value = NULL;
    if (is_conflict(text))
        return refuse(p, number, "has a merge conflict; keep the entries of both sides");
    line.kind = kind_of(p, g_strstrip(text), indent, &value);
    if (line.kind == LINE_HEADING || (value && line.kind != KEY_REASON))
        line.remark = cut_remark(p, value ? value : text);
    VEC_PUSH(p->arena, p->baseline->lines, line);
    if (line.kind == LINE_BLANK || line.kind == LINE_COMMENT) {
        if (p->entry && line.kind == LINE_COMMENT && p->entry->end == number - 1)
            p->entry->end = number;
        return true;
    }
    if (!(p->seen >> KEY_VERSION & 1) && line.kind != KEY_VERSION)
        return refuse(p, number, NO_BASELINE);
    if (line.kind == LINE_HEADING) {
        p->is_in_reason = false;
        return g_str_has_suffix(text, "]")
                   ? read_heading(p, text, number)
                   : refuse(p, number, "a heading ends with ]; if this is a reason, indent it");
    }
    if (p->entry)
        p->entry->end = number;
    if (line.kind == LINE_MORE) {
        g_string_append_printf(p->reason, " %s", text);
        return p->is_in_reason ||
               refuse(p, number, "'%.40s' is no field; put remarks in `reason:`, or after a #",
                      text);
    }
    p->is_in_reason = line.kind == KEY_REASON;
    p->reason_indent = p->is_in_reason ? indent : p->reason_indent;
    return read_field(p, line.kind, value, number);
}

bool baseline_parse(Baseline *baseline, const char *name, const char *text, Arena *arena,
                    GError **error) {
    g_autoptr(GString) reason = g_string_new(NULL);
    Parser p = {baseline, name, arena, error, .reason = reason};
    *baseline = (Baseline){0};
    if (!text[strspn(text, " \t\n")])
        return true;
    for (const char *end; *text; text = end + (*end != 0)) {
        end = strchrnul(text, '\n');
        g_autofree char *line = g_strndup(text, (size_t)(end - text));
        if (!read_line(&p, line))
            return false;
    }
    // A header of nothing but #define would read as comments.
    return p.seen >> KEY_VERSION & 1 ? finish_entry(&p) : refuse(&p, 1, NO_BASELINE);
}

typedef struct {
    GString *out;
    const Baseline *baseline;
    bool is_after_blank;
} Writer;

static void put_line(Writer *w, const char *text) {
    g_string_append(w->out, text);
    g_string_append_c(w->out, '\n');
    w->is_after_blank = !text[strspn(text, " \t")];
}

static void put_field(Writer *w, LineKind key, const char *value) {
    if (!*value)
        return;
    g_string_append_printf(w->out, "%s: ", keys[key]);
    put_line(w, value);
}

static void put_identity(Writer *w, const BaselineEntry *entry) {
    g_string_append_printf(w->out, "[%s %s %s", entry->command, entry->rule, entry->fingerprint);
    put_line(w, "]");
    put_field(w, KEY_RESOLVED, entry->is_resolved ? "yes" : "");
    put_field(w, KEY_FILE, entry->file);
    put_field(w, KEY_FUNCTION, entry->function);
    VEC_EACH (unit, entry->units)
        put_field(w, KEY_UNIT, *unit);
    put_field(w, KEY_PROFILE, entry->profile);
}

static void put_new(Writer *w, const BaselineEntry *entry) {
    if (!w->is_after_blank)
        put_line(w, "");
    put_identity(w, entry);
    put_field(w, KEY_MESSAGE, entry->message);
    put_field(w, KEY_CODE, entry->code);
    put_field(w, KEY_DISPOSITION, disposition_names[DISPOSITION_UNREVIEWED]);
    put_line(w, "reason:");
}

static void put_old(Writer *w, const BaselineEntry *entry) {
    for (uint32_t i = entry->first; i < entry->end; i++) {
        const BaselineLine *line = &w->baseline->lines.at[i];
        bool is_ours = line->kind == LINE_HEADING || line->kind < KEY_MESSAGE;
        if (!entry->is_changed || !is_ours) {
            put_line(w, line->text);
            continue;
        }
        if (line->kind == LINE_HEADING)
            put_identity(w, entry);
        if (line->remark)
            put_line(w, line->remark);
    }
}

static void put_preamble(Writer *w) {
    put_line(w,
             "# The findings that Assay has reported here. Give each a disposition and a reason:");
    put_line(w, "# false-positive, accepted (true, but it stays) or to-fix.");
    put_field(w, KEY_VERSION, "1");
    put_field(w, KEY_ROOT, w->baseline->root ? w->baseline->root : "");
}

// By file, so that two branches seldom add at one place.
static int compare_entries(const BaselineEntry *a, const BaselineEntry *b) {
    int order = strcmp(a->command, b->command);
    return order ? order : strcmp(a->file, b->file);
}

static int by_file(const void *left, const void *right) {
    return compare_entries(*(BaselineEntry *const *)left, *(BaselineEntry *const *)right);
}

void baseline_write(const Baseline *baseline, GString *out) {
    Writer w = {out, baseline, false};
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    VEC_EACH (entry, baseline->entries)
        if (entry->first == entry->end)
            g_ptr_array_add(added, entry);
    g_ptr_array_sort(added, by_file);
    if (!baseline->lines.count)
        put_preamble(&w);
    uint32_t line = 0, next = 0;
    VEC_EACH (entry, baseline->entries) {
        if (entry->first == entry->end)
            continue;
        while (line < entry->first)
            put_line(&w, baseline->lines.at[line++].text);
        for (; next < added->len && compare_entries(added->pdata[next], entry) < 0; next++) {
            put_new(&w, added->pdata[next]);
            put_line(&w, "");
        }
        line = entry->end;
        if (!entry->is_dropped)
            put_old(&w, entry);
        else if (line < baseline->lines.count && baseline->lines.at[line].kind == LINE_BLANK)
            line++;
        else if (line == baseline->lines.count && w.is_after_blank) {
            g_string_truncate(out, strlen(g_strchomp(out->str)));
            g_string_append_c(out, '\n');
            w.is_after_blank = false;
        }
    }
    while (line < baseline->lines.count)
        put_line(&w, baseline->lines.at[line++].text);
    for (; next < added->len; next++)
        put_new(&w, added->pdata[next]);
}
