// The text in the file, and the URLs, addresses and paths in it.
#include "image/macho.h"
#include "image/pe.h"
#include "inspect/inspect.h"

enum { LEAST_LENGTH = 4, LEAST_LISTED = 6, LEAST_IN_CODE = 16, LONGEST_LISTED = 1000 };
enum { MOST_LISTED = 2000, MOST_KEPT = 4000000 };

static const FindingRule bare_address = {"network/url-with-address",
                                         "network",
                                         SEVERITY_LOW,
                                         CONFIDENCE_MEDIUM,
                                         "A URL names a public address, not a host",
                                         .help = "Honest services have names."};
static const FindingRule onion = {"network/onion-service",  "network",
                                  SEVERITY_MEDIUM,          CONFIDENCE_HIGH,
                                  "It names a Tor service", .attack = "T1090.003"};

typedef struct {
    Inspection *in;
    const Region *section; // of the last string, which is most often the next one's
    size_t counts[2], listable;
    json_t *listed;
} Gathering;

// Short runs in code are instructions, and names of symbols are listed elsewhere.
static bool is_worth_listing(Gathering *g, size_t offset, const char *text, size_t length) {
    if (length < LEAST_LISTED)
        return false;
    if (!g->section || offset - g->section->offset >= g->section->file_size)
        g->section = region_at_offset(g->in->layout.sections, offset);
    const Region *section = g->section;
    if (section && (g_str_has_suffix(section->name, "strtab") ||
                    g_str_equal(section->name, ".dynstr") || strstr(section->name, "debug_")))
        return false;
    return (length >= LEAST_IN_CODE || !section || !section->executable) && text_is_wordy(text);
}

static bool is_in_signature(const Inspection *in, size_t offset) {
    if (in->layout.pe) {
        PeDirectory table = in->layout.pe->directories[PE_CERTIFICATES];
        return offset - table.rva < table.size;
    }
    const Reader *blob = in->layout.macho ? &in->layout.macho->signature : NULL;
    const uint8_t *at = inspect_bytes(in, offset, 1).at;
    return blob && reader_left(blob) && (size_t)(at - blob->at) < reader_left(blob);
}

// A signature's URLs are its issuer's or its signer's, and no sign of this file. Each follows its
// DER tag and length, which text that was stuffed into the signature does not.
static bool is_signatures_url(const Inspection *in, size_t offset, const char *text) {
    enum { DER_URI = 0x86, DER_ASCII = 0x16, SIGNERS_LINK = 0x80 };
    const char *url = is_in_signature(in, offset) ? strstr(text, "http") : NULL;
    if (!url)
        return false;
    Reader head = inspect_bytes(in, offset + (size_t)(url - text) - 2, 2);
    uint64_t tag = reader_unsigned(&head, 1);
    return tag == DER_URI || tag == DER_ASCII || tag == SIGNERS_LINK;
}

static void take(void *context, size_t offset, const char *text, bool wide) {
    Gathering *g = context;
    Inspection *in = g->in;
    size_t length = strlen(text);
    g->counts[wide]++;
    if (in->strings.count < MOST_KEPT)
        VEC_PUSH(&in->arena, in->strings,
                 (FileString){arena_copy(&in->arena, text, length + 1), offset, wide});
    if (!is_worth_listing(g, offset, text, length))
        return;
    if (!is_signatures_url(in, offset, text))
        inspect_indicators(in, text, (Place){.has_offset = true, .offset = offset});
    if (g->listable++ < MOST_LISTED)
        json_array_append_new(
            g->listed, json_pack("{ss# sI so*}", "text", text, (int)MIN(length, LONGEST_LISTED),
                                 "offset", (json_int_t)offset, "wide", wide ? json_true() : NULL));
}

static void judge(Inspection *in) {
    JSON_EACH (indicator, json_object_get(in->report, "indicators")) {
        const char *value = get_text(indicator, "value"), *host = strstr(value, "://");
        Place place = inspect_at_offset(in, (uint64_t)get_number(indicator, "offset"), 0);
        if (strstr(value, ".onion") && g_regex_match_simple("[a-z2-7]{16}\\.onion\\b", value, 0, 0))
            inspect_find(in, &onion, place, "%s", value);
        if (host && g_ascii_isdigit(host[3]) &&
            g_regex_match_simple(
                "^://(?!(0|10|127|169\\.254|192\\.168|172\\.(1[6-9]|2\\d|3[01]))\\.)"
                "\\d+(\\.\\d+){3}(?![\\w.])",
                host, 0, 0))
            inspect_find(in, &bare_address, place, "%s", value);
    }
}

AnalyzerStatus inspect_strings(Inspection *in) {
    Gathering g = {in, .listed = json_array()};
    text_runs(inspect_bytes(in, 0, in->size), LEAST_LENGTH, take, &g);
    json_object_set_new(in->report, "strings",
                        json_pack("{sI sI sI so}", "ascii", (json_int_t)g.counts[false], "utf16",
                                  (json_int_t)g.counts[true], "left_out",
                                  (json_int_t)(g.listable - json_array_size(g.listed)), "items",
                                  g.listed));
    judge(in);
    if (g.counts[false] + g.counts[true] > MOST_KEPT)
        return inspect_because(in, ANALYZER_FAILED, "it has over %d strings", MOST_KEPT);
    return in->strings.count ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}
