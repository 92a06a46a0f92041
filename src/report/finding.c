#include "report/finding.h"

#include "report/escape.h"

static const char *const severity_names[SEVERITY_COUNT] = {"info", "low", "medium", "high",
                                                           "critical"};

const char *severity_name(Severity severity) {
    return severity_names[severity];
}

bool severity_parse(const char *name, Severity *severity) {
    for (*severity = SEVERITY_INFO; name && *severity < SEVERITY_COUNT; ++*severity)
        if (g_ascii_strcasecmp(name, severity_names[*severity]) == 0)
            return true;
    *severity = SEVERITY_INFO;
    return false;
}

const char *finding_fingerprint(Arena *arena, const FindingRule *rule, const char *const *parts) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)rule->id, (gssize)strlen(rule->id) + 1);
    for (; *parts; parts++)
        g_checksum_update(sum, (const guchar *)*parts, (gssize)strlen(*parts) + 1);
    return arena_printf(arena, "%.32s", g_checksum_get_string(sum));
}

void findings_distinguish(Findings findings, Arena *arena) {
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (finding, findings) {
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, finding->fingerprint)) + 1;
        g_hash_table_insert(counts, (char *)finding->fingerprint, GUINT_TO_POINTER(count));
        if (count > 1)
            finding->fingerprint = arena_printf(arena, "%s:%u", finding->fingerprint, count);
    }
}

static void set_text(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, key, escape_json(text));
}

static void set_number(json_t *object, const char *key, uint64_t number, bool is_known) {
    if (is_known)
        json_object_set_new(object, key, json_integer((json_int_t)number));
}

json_t *place_json(const Place *place) {
    json_t *object = json_object();
    set_text(object, "file", place->file);
    set_number(object, "line", place->line, place->line);
    set_number(object, "column", place->column, place->column);
    set_number(object, "offset", place->offset, place->has_offset);
    set_number(object, "size", place->size, place->size);
    if (place->has_address)
        json_object_set_new(object, "address", escape_json_address(place->address));
    set_text(object, "function", place->function);
    set_text(object, "code", place->code);
    set_text(object, "note", place->note);
    return object;
}

static json_t *places_json(Places places) {
    json_t *list = json_array();
    VEC_EACH (place, places)
        json_array_append_new(list, place_json(place));
    return list;
}

json_t *finding_json(const Finding *finding) {
    const FindingRule *rule = finding->rule;
    json_t *evidence = json_array(), *cwes = json_array(), *attack = json_array();
    VEC_EACH (line, finding->evidence)
        json_array_append_new(evidence, escape_json(*line));
    for (unsigned i = 0; i < MOST_RULE_CWES && rule->cwes[i]; i++)
        json_array_append_new(cwes, json_integer(rule->cwes[i]));
    g_auto(GStrv) techniques = g_strsplit(rule->attack ? rule->attack : "", " ", -1);
    for (char **id = techniques; *id; id++)
        json_array_append_new(attack, escape_json(*id));
    json_t *object = json_pack(
        "{so so ss sf so so so so so so so so}", "rule_id", escape_json(rule->id), "category",
        escape_json(rule->category), "severity", severity_name(finding->severity), "confidence",
        finding->confidence / 100.0, "title", escape_json(rule->title), "message",
        escape_json(finding->message), "evidence", evidence, "locations",
        places_json(finding->locations), "trace", places_json(finding->trace), "cwe", cwes,
        "attack", attack, "fingerprint", escape_json(finding->fingerprint));
    if (finding->details)
        json_object_update_new(object, finding->details(finding->context));
    return object;
}

json_t *findings_json(Findings findings) {
    json_t *list = json_array();
    VEC_EACH (finding, findings)
        json_array_append_new(list, finding_json(finding));
    return list;
}
