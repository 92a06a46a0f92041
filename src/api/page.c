// Nothing from the binary is ever markup. It goes into the page only as JSON, the script shows it
// only as text nodes, and the page's policy lets no other script run and nothing be fetched.
#include "api/page.h"

enum { SHA256_BYTES = 32 };

static const char frame[] = {
#include "page_frame.inc"
    0};

static const char style[] = {
#include "page_style.inc"
    0};

static const char script[] = {
#include "page_script.inc"
    0};

AssayStatus assay_page_check(AssayFile *file, AssaySelection selection, AssayError *error) {
    g_autofree bool *selected = NULL;
    const Program *program = api_known_program(file);
    if (api_select(file, selection, &selected, error))
        return ASSAY_ERROR;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < program->functions.count; i++)
        bytes += !selected || selected[i] ? program->functions.at[i].size : 0;
    if (bytes <= ASSAY_PAGE_CODE_BYTES)
        return ASSAY_OK;
    return api_fail(error,
                    "%s: has over %d MiB of code, which is the limit for a page; choose some with "
                    "--function or --addresses-file",
                    file->image->path, ASSAY_PAGE_CODE_BYTES >> 20);
}

static char *script_digest(void) {
    uint8_t digest[SHA256_BYTES];
    size_t size = sizeof digest;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)script, -1);
    g_checksum_get_digest(sum, digest, &size);
    return g_base64_encode(digest, size);
}

// A < could end the element that holds the JSON.
static void append_inert(GString *out, const char *json) {
    for (const char *at; (at = strchr(json, '<')); json = at + 1)
        g_string_append(g_string_append_len(out, json, at - json), "\\u003c");
    g_string_append(out, json);
}

char *assay_page(const AssayDecompilation *result, const AssayPageOptions *options) {
    g_auto(GStrv) halves = g_strsplit(frame, "@DATA@", 2);
    g_autofree char *digest = script_digest();
    GString *out = g_string_new(halves[0]);
    g_string_replace(out, "@DIGEST@", digest, 1);
    g_string_replace(out, "@STYLE@", style, 1);
    g_string_replace(out, "@SCRIPT@", script, 1);
    g_autoptr(GString) data = g_string_new(NULL);
    page_append_data(data, result, options);
    append_inert(out, data->str);
    return g_string_free(g_string_append(out, halves[1]), false);
}
