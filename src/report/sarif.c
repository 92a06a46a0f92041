#include "report/sarif.h"

#include "report/escape.h"

// Code scanning refuses a document that passes these.
enum { MOST_TAGS = 20, MOST_RELATED = 100, MOST_STEPS = 1000, MOST_DESCRIPTION = 1024 };

struct Sarif {
    const char *command;
    char *root; // ends with a slash
    json_t *rules, *rule_indices, *results, *failures;
};

static const struct {
    const char *level, *problem, *score;
} grades[SEVERITY_COUNT] = {
    {"note", "recommendation", "0.1"}, {"note", "recommendation", "3.0"},
    {"warning", "warning", "5.5"},     {"error", "error", "8.0"},
    {"error", "error", "9.5"},
};

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static Severity severity_of(const json_t *finding) {
    Severity severity;
    severity_parse(text_of(finding, "severity"), &severity);
    return severity;
}

// Viewers make a link of `[words](target)`.
static json_t *message(const char *text) {
    g_autoptr(GString) plain = g_string_new(NULL);
    escape_terminal(plain, text);
    g_string_replace(plain, "](", "] (", 0);
    return json_pack("{ss}", "text", plain->str);
}

static json_t *description(const char *text) {
    json_t *result = message(text);
    const char *whole = text_of(result, "text");
    if (g_utf8_strlen(whole, -1) > MOST_DESCRIPTION) {
        g_autofree char *cut = g_utf8_substring(whole, 0, MOST_DESCRIPTION);
        json_object_set_new(result, "text", json_string(cut));
    }
    return result;
}

Sarif *sarif_new(const char *command) {
    g_autofree char *folder = g_get_current_dir();
    Sarif *sarif = g_new(Sarif, 1);
    *sarif = (Sarif){command,      g_build_filename(folder, "/", NULL),
                     json_array(), json_object(),
                     json_array(), json_array()};
    return sarif;
}

static json_t *artifact(const Sarif *sarif, const char *file) {
    g_autofree char *path = g_canonicalize_filename(file, sarif->root);
    bool inside = g_str_has_prefix(path, sarif->root);
    g_autofree char *uri = inside ? g_uri_escape_string(path + strlen(sarif->root), "/", false)
                                  : g_filename_to_uri(path, NULL, NULL);
    return json_pack("{ss ss*}", "uri", uri, "uriBaseId", inside ? "SRCROOT" : NULL);
}

// Code scanning files a rule under security by this tag and its `security-severity`.
static bool is_about_security(const Sarif *sarif) {
    return !g_str_equal(sarif->command, "quality");
}

static json_t *tags(const Sarif *sarif, const json_t *finding) {
    json_t *list = json_pack("[s]", is_about_security(sarif) ? "security" : "quality"), *item;
    size_t i;
    if (g_strcmp0(text_of(finding, "category"), "security") != 0)
        json_array_append(list, json_object_get(finding, "category"));
    json_array_foreach (json_object_get(finding, "cwe"), i, item)
        json_array_append_new(list,
                              json_sprintf("external/cwe/cwe-%lld", json_integer_value(item)));
    json_array_foreach (json_object_get(finding, "attack"), i, item)
        if (json_array_size(list) < MOST_TAGS)
            json_array_append_new(list,
                                  json_sprintf("external/attack/%s", json_string_value(item)));
    return list;
}

// The index of the finding's rule, which is listed if it is new.
static json_t *rule_index(Sarif *sarif, const json_t *finding, const char *help) {
    const char *id = text_of(finding, "rule_id"), *title = text_of(finding, "title");
    if (json_object_get(sarif->rule_indices, id))
        return json_object_get(sarif->rule_indices, id);
    json_t *index = json_integer((json_int_t)json_array_size(sarif->rules));
    json_object_set_new(sarif->rule_indices, id, index);
    Severity severity = severity_of(finding);
    double confidence = json_number_value(json_object_get(finding, "confidence")) * 100;
    const char *precision = confidence > CONFIDENCE_HIGH + 1     ? "very-high"
                            : confidence > CONFIDENCE_MEDIUM + 1 ? "high"
                            : confidence > CONFIDENCE_LOW + 1    ? "medium"
                                                                 : "low";
    title = title ? title : id;
    help = help ? help : title;
    json_array_append_new(
        sarif->rules,
        json_pack("{ss so so so s{ss} s{so ss ss ss*}}", "id", id, "shortDescription",
                  description(title), "fullDescription", description(help), "help", message(help),
                  "defaultConfiguration", "level", grades[severity].level, "properties", "tags",
                  tags(sarif, finding), "precision", precision, "problem.severity",
                  grades[severity].problem, "security-severity",
                  is_about_security(sarif) ? grades[severity].score : NULL));
    return index;
}

void sarif_add_rule(Sarif *sarif, const FindingRule *rule) {
    Finding example = finding_of(rule, "");
    json_auto_t *finding = finding_json(&example);
    rule_index(sarif, finding, rule->help);
}

// Code scanning wants a line even in a binary. A region can't hold that and other bytes too, so
// the offset is a property.
static json_t *location(const Sarif *sarif, const json_t *place, const char *file) {
    json_t *line = json_object_get(place, "line");
    json_t *region = json_pack("{sI sO*}", "startLine", line ? json_integer_value(line) : 1,
                               "startColumn", line ? json_object_get(place, "column") : NULL);
    if (text_of(place, "file"))
        file = text_of(place, "file");
    json_t *physical =
        json_pack("{so so}", "artifactLocation", artifact(sarif, file), "region", region);
    json_t *result = json_pack("{so}", "physicalLocation", physical);
    const char *digits = text_of(place, "address");
    uint64_t address = digits ? g_ascii_strtoull(digits, NULL, 16) : UINT64_MAX;
    if (address <= INT64_MAX)
        json_object_set_new(physical, "address",
                            json_pack("{sI}", "absoluteAddress", (json_int_t)address));
    if (text_of(place, "function"))
        json_object_set_new(
            result, "logicalLocations",
            json_pack("[{ss ss}]", "name", text_of(place, "function"), "kind", "function"));
    if (text_of(place, "note"))
        json_object_set_new(result, "message", message(text_of(place, "note")));
    json_t *properties =
        json_pack("{sO* sO* sO* sO*}", "address", json_object_get(place, "address"), "offset",
                  json_object_get(place, "offset"), "size", json_object_get(place, "size"), "code",
                  json_object_get(place, "code"));
    if (json_object_size(properties))
        json_object_set(result, "properties", properties);
    json_decref(properties);
    return result;
}

static void add_places(const Sarif *sarif, json_t *result, const json_t *finding,
                       const char *file) {
    json_t *places = json_object_get(finding, "locations");
    json_t *trace = json_object_get(finding, "trace");
    json_object_set_new(result, "locations",
                        json_pack("[o]", location(sarif, json_array_get(places, 0), file)));
    json_auto_t *related = json_array(), *steps = json_array();
    for (size_t i = 1; i < MIN(json_array_size(places), MOST_RELATED); i++) {
        json_t *other = location(sarif, json_array_get(places, i), file);
        json_object_set_new(other, "id", json_integer((json_int_t)i));
        json_array_append_new(related, other);
    }
    size_t count = json_array_size(trace);
    for (size_t i = count - MIN(count, MOST_STEPS); i < count; i++)
        json_array_append_new(
            steps, json_pack("{so}", "location", location(sarif, json_array_get(trace, i), file)));
    if (json_array_size(related))
        json_object_set(result, "relatedLocations", related);
    if (count)
        json_object_set_new(result, "codeFlows",
                            json_pack("[{s[{sO}]}]", "threadFlows", "locations", steps));
}

json_t *sarif_add_json(Sarif *sarif, json_t *finding, const char *file) {
    static const char *const placed[] = {"rule_id", "title", "message",    "locations",
                                         "trace",   "cwe",   "fingerprint"};
    json_t *properties = json_copy(finding);
    for (size_t i = 0; i < G_N_ELEMENTS(placed); i++)
        json_object_del(properties, placed[i]);
    json_t *result =
        json_pack("{ss sO ss so so}", "ruleId", text_of(finding, "rule_id"), "ruleIndex",
                  rule_index(sarif, finding, NULL), "level", grades[severity_of(finding)].level,
                  "message", message(text_of(finding, "message")), "properties", properties);
    add_places(sarif, result, finding, file);
    // Code scanning reads only the first of these.
    const char *fingerprint = text_of(finding, "fingerprint");
    if (fingerprint)
        json_object_set_new(
            result, "partialFingerprints",
            json_pack("{ss ss}", "primaryLocationLineHash", fingerprint, "assay/v1", fingerprint));
    json_array_append_new(sarif->results, result);
    return result;
}

void sarif_add_failure(Sarif *sarif, const char *file, const char *cause) {
    json_t *failure = json_pack("{ss so}", "level", "error", "message", message(cause));
    if (file)
        json_object_set_new(
            failure, "locations",
            json_pack("[{s{so}}]", "physicalLocation", "artifactLocation", artifact(sarif, file)));
    json_array_append_new(sarif->failures, failure);
}

void sarif_finish(Sarif *sarif, json_t *properties, GString *out) {
    g_autofree char *root = g_filename_to_uri(sarif->root, NULL, NULL);
    g_autofree char *name = g_strdup_printf("assay/%s/", sarif->command);
    bool succeeded = !json_array_size(sarif->failures);
    json_t *run = json_pack("{s{s{ss ss ss so}} s{ss} s{s{ss}} s[{sb so}] so so*}", "tool",
                            "driver", "name", "Assay", "version", ASSAY_VERSION, "semanticVersion",
                            ASSAY_VERSION, "rules", sarif->rules, "automationDetails", "id", name,
                            "originalUriBaseIds", "SRCROOT", "uri", root, "invocations",
                            "executionSuccessful", succeeded, "toolExecutionNotifications",
                            sarif->failures, "results", sarif->results, "properties", properties);
    escape_json_append(out, json_pack("{ss ss s[o]}", "$schema",
                                      "https://json.schemastore.org/sarif-2.1.0.json", "version",
                                      "2.1.0", "runs", run));
    g_string_append_c(out, '\n');
    json_decref(sarif->rule_indices);
    g_free(sarif->root);
    g_free(sarif);
}
