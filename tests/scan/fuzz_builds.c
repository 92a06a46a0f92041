// Any bytes as a manifest of builds.
#include "scan/reach/reach.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    BuildManifest manifest;
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_strndup((const char *)bytes, size);
    bool is_read = build_manifest_parse(&manifest, "builds.json", text, &arena, &error);
    if (is_read == (error != NULL) || (is_read && !manifest.variants.count) ||
        (is_read && manifest.is_complete && !manifest.entries))
        abort();
    arena_free(&arena);
    return 0;
}
