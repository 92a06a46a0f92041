// Reads any text as the settings of `assay refine`.
#include "refine/settings.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Settings settings = settings_new();
    Texts notices = {0};
    g_autoptr(GError) error = NULL;
    bool read =
        settings_parse(&settings, "settings", size ? (const char *)bytes : "", size, &error);
    if (read)
        settings_complete(&settings, &notices);
    if (read ? !settings.endpoints.count || !settings.rounds ||
                   !(settings.features & FEATURE_COMPILER)
             : !error)
        abort();
    arena_free(&settings.arena);
    return 0;
}
