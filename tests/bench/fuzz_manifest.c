// Manifests and records are JSON from outside: checking and scoring them must never crash.
#include "bench/manifest.h"
#include "bench/render.h"
#include "bench/score.h"
#include "bench/summary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    json_auto_t *document = json_loadb((const char *)data, size, 0, NULL);
    if (!document)
        return 0;
    manifest_check(document, NULL);
    if (!record_is_sound(document))
        return 0;
    json_auto_t *rows = json_array();
    json_auto_t *run =
        json_pack("{s:s,s:s,s:s}", "name", "fuzz", "suite", "decompile", "rerun", "");
    score_record(rows, document);
    score_across(rows);
    json_auto_t *summary = summary_make(run, rows);
    g_free(summary_render(summary, FORM_HTML));
    return 0;
}
