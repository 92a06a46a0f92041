// Demangles any text.
#include "base/demangle.h"

#include <glib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autofree char *name = g_strndup((const char *)bytes, size);
    Arena arena = {0};
    demangle(&arena, name ? name : "");
    demangle_words(&arena, name ? name : "");
    demangle_brief(&arena, name ? name : "");
    arena_free(&arena);
    return 0;
}
