// The forms in which defenders share what they know: a STIX 2.1 bundle and a MISP event.
#include "inspect/output/output.h"
#include "report/escape.h"

static const struct {
    const char *ours, *stix, *misp;
} hash_names[] = {{"md5", "MD5", "md5"},           {"sha1", "SHA-1", "sha1"},
                  {"sha256", "SHA-256", "sha256"}, {"ssdeep", "SSDEEP", "ssdeep"},
                  {"tlsh", NULL, "tlsh"},          {"imphash", NULL, "imphash"},
                  {"telfhash", NULL, "telfhash"}};

static const struct {
    const char *ours, *stix, *stix_key, *misp, *misp_category;
} indicator_names[] = {{"url", "url", "value", "url", "Network activity"},
                       {"ipv4", "ipv4-addr", "value", "ip-dst", "Network activity"},
                       {"domain", "domain-name", "value", "domain", "Network activity"},
                       {"email", "email-addr", "value", "email", "Network activity"},
                       {"registry", "windows-registry-key", "key", "regkey", "Artifacts dropped"},
                       {"path", NULL, NULL, "filename", "Artifacts dropped"}};

static json_t *now(const char *format) {
    g_autoptr(GDateTime) time = g_date_time_new_now_utc();
    g_autofree char *text = g_date_time_format(time, format);
    return json_string(text);
}

static json_t *random_id(const char *prefix) {
    g_autofree char *uuid = g_uuid_string_random();
    return json_sprintf("%s%s", prefix, uuid);
}

// An observable's id is a UUID of version 5, of the canonical JSON of its telling members.
static json_t *observable(Output *output, const char *type, json_t *telling) {
    static const guchar space[] = {0x00, 0xab, 0xed, 0xb4, 0xaa, 0x42, 0x46, 0x6c,
                                   0x9c, 0x01, 0xfe, 0xd2, 0x33, 0x15, 0xa9, 0xb7};
    g_autofree char *canonical = json_dumps(telling, JSON_COMPACT | JSON_SORT_KEYS);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, space, sizeof space);
    g_checksum_update(sum, (const guchar *)canonical, -1);
    const char *hex = g_checksum_get_string(sum);
    json_t *id = json_sprintf("%s--%.8s-%.4s-5%.3s-%c%.3s-%.12s", type, hex, hex + 8, hex + 13,
                              "89ab"[g_ascii_xdigit_value(hex[16]) & 3], hex + 17, hex + 20);
    json_t *object = json_pack("{ss ss so}", "type", type, "spec_version", "2.1", "id", id);
    json_object_update_new(object, telling);
    if (!json_object_get(output->objects, json_string_value(id)))
        json_object_set(output->objects, json_string_value(id), object);
    json_t *kept = json_object_get(output->objects, json_string_value(id));
    json_decref(object);
    return kept;
}

// It takes `members`.
static json_t *domain_object(Output *output, const char *type, const char *key, json_t *members) {
    g_autofree char *prefix = g_strconcat(type, "--", NULL);
    json_auto_t *time = now("%FT%T.000Z");
    json_t *object = json_pack("{ss ss so sO sO}", "type", type, "spec_version", "2.1", "id",
                               random_id(prefix), "created", time, "modified", time);
    json_object_update_new(object, members);
    json_object_set_new(output->objects, key ? key : get_text(object, "id"), object);
    return object;
}

static json_t *stix_file(Output *output, const json_t *report) {
    g_autofree char *name = g_path_get_basename(report_text(report, "file", "path"));
    json_t *md5 = report_get(report, "hashes", "md5");
    json_t *file =
        observable(output, "file",
                   json_pack("{so* so}", "hashes", md5 ? json_pack("{sO}", "MD5", md5) : NULL,
                             "name", text_new(name)));
    for (size_t i = 0; i < G_N_ELEMENTS(hash_names); i++)
        if (hash_names[i].stix && report_text(report, "hashes", hash_names[i].ours))
            json_object_set(json_object_get(file, "hashes"), hash_names[i].stix,
                            report_get(report, "hashes", hash_names[i].ours));
    json_object_set(file, "size", report_get(report, "file", "size"));
    return file;
}

static void stix_finding(Output *output, const json_t *finding, const json_t *file) {
    json_t *subjects = json_pack("[O]", json_object_get(file, "id"));
    JSON_EACH (id, json_object_get(finding, "attack")) {
        json_t *pattern = json_object_get(output->objects, json_string_value(id));
        if (!pattern)
            pattern = domain_object(output, "attack-pattern", json_string_value(id),
                                    json_pack("{sO s[{ss sO}]}", "name", id, "external_references",
                                              "source_name", "mitre-attack", "external_id", id));
        json_array_append(subjects, json_object_get(pattern, "id"));
    }
    domain_object(output, "note", NULL,
                  json_pack("{sO sO s[OO] si so}", "abstract", json_object_get(finding, "title"),
                            "content", json_object_get(finding, "message"), "labels",
                            json_object_get(finding, "rule_id"),
                            json_object_get(finding, "severity"), "confidence",
                            (int)(get_number(finding, "confidence") * 100 + 0.5), "object_refs",
                            subjects));
}

static void stix_report(Output *output, const json_t *report) {
    const json_t *file = stix_file(output, report);
    json_auto_t *seen = json_array();
    JSON_EACH (indicator, json_object_get(report, "indicators"))
        for (size_t i = 0; i < G_N_ELEMENTS(indicator_names); i++)
            if (indicator_names[i].stix && field_is(indicator, "kind", indicator_names[i].ours))
                json_array_append(
                    seen,
                    json_object_get(observable(output, indicator_names[i].stix,
                                               json_pack("{sO}", indicator_names[i].stix_key,
                                                         json_object_get(indicator, "value"))),
                                    "id"));
    Severity severity;
    severity_parse(report_text(report, "risk", "severity"), &severity);
    domain_object(output, "malware-analysis", NULL,
                  json_pack("{ss ss ss sO sO*}", "product", "assay", "version", ASSAY_VERSION,
                            "result", severity >= SEVERITY_HIGH ? "suspicious" : "unknown",
                            "sample_ref", json_object_get(file, "id"), "analysis_sco_refs",
                            json_array_size(seen) ? seen : NULL));
    JSON_EACH (finding, json_object_get(report, "findings"))
        stix_finding(output, finding, file);
    g_autofree char *shortfall = output_shortfall(report);
    if (shortfall)
        domain_object(output, "note", NULL,
                      json_pack("{so s[s] s[O]}", "content", text_new(shortfall), "labels",
                                "incomplete", "object_refs", json_object_get(file, "id")));
}

static void finish(Output *output, json_t *document) {
    escape_json_append(output->out, document);
    g_string_append_c(output->out, '\n');
    json_decref(output->objects);
}

void output_stix(Output *output, json_t *report) {
    if (!output->objects)
        output->objects = json_object();
    if (report) {
        stix_report(output, report);
        return;
    }
    json_auto_t *objects = json_array();
    JSON_FIELDS (id, object, output->objects)
        json_array_append(objects, object);
    finish(output, json_pack("{ss so sO*}", "type", "bundle", "id", random_id("bundle--"),
                             "objects", json_array_size(objects) ? objects : NULL));
}

// Whether a value should raise alarms is for an analyst to say, so none is marked for that.
static void add_attribute(json_t *owner, const char *type, const char *category,
                          const char *relation, json_t *value, const char *comment) {
    json_array_append_new(get_or_make(owner, "Attribute", json_array),
                          json_pack("{so ss ss ss* so sb sb ss*}", "uuid", random_id(""), "type",
                                    type, "category", category, "object_relation", relation,
                                    "value", value, "to_ids", false, "disable_correlation",
                                    g_str_equal(category, "Other"), "comment", comment));
}

static void misp_report(json_t *event, const json_t *report) {
    g_autofree char *name = g_path_get_basename(report_text(report, "file", "path"));
    json_t *file =
        json_pack("{so ss ss ss ss ss}", "uuid", random_id(""), "name", "file", "meta-category",
                  "file", "description", "A file that Assay inspected", "template_uuid",
                  "688c46fb-5edb-40a3-8273-1af7923e2215", "template_version", "24");
    json_array_append_new(get_or_make(event, "Object", json_array), file);
    add_attribute(file, "filename", "Payload delivery", "filename", text_new(name), NULL);
    if (report_get(report, "file", "size"))
        add_attribute(file, "size-in-bytes", "Other", "size-in-bytes",
                      json_sprintf("%.0f", json_number_value(report_get(report, "file", "size"))),
                      NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(hash_names); i++) {
        const char *hash = report_text(report, "hashes", hash_names[i].ours);
        if (hash)
            add_attribute(file, hash_names[i].misp, "Payload delivery", hash_names[i].misp,
                          text_new(hash), NULL);
    }
    g_autofree char *shortfall = output_shortfall(report);
    if (shortfall)
        add_attribute(file, "text", "Other", "text", text_new(shortfall), "incomplete");
    JSON_EACH (finding, json_object_get(report, "findings")) {
        g_autoptr(GString) comment = g_string_new(get_text(finding, "severity"));
        JSON_EACH (id, json_object_get(finding, "attack"))
            g_string_append_printf(comment, " %s", json_string_value(id));
        add_attribute(file, "text", "Other", "text", text_new(get_text(finding, "message")),
                      comment->str);
    }
    JSON_EACH (indicator, json_object_get(report, "indicators"))
        for (size_t i = 0; i < G_N_ELEMENTS(indicator_names); i++)
            if (field_is(indicator, "kind", indicator_names[i].ours))
                add_attribute(event, indicator_names[i].misp, indicator_names[i].misp_category,
                              NULL, text_new(get_text(indicator, "value")), name);
}

void output_misp(Output *output, json_t *report) {
    // Its threat level is undefined, its analysis initial, and only its own organisation sees it.
    if (!output->objects)
        output->objects =
            json_pack("{so ss so ss ss ss sb}", "uuid", random_id(""), "info",
                      "Files inspected by Assay", "date", now("%F"), "threat_level_id", "4",
                      "analysis", "0", "distribution", "0", "published", false);
    if (report)
        misp_report(output->objects, report);
    else
        finish(output, json_pack("{sO}", "Event", output->objects));
}
