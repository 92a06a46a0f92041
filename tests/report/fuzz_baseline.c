// Any text as a baseline, and as source in each language. What parses must be written back so that
// it parses again, with every reviewer's reason.
#include "report/baseline.h"
#include "report/comments.h"

#include <stdlib.h>

static void check_rewrite(Baseline *first, bool is_changed, Arena *arena) {
    g_autoptr(GString) text = g_string_new(NULL);
    Baseline second;
    VEC_EACH (entry, first->entries)
        entry->is_changed = is_changed;
    baseline_write(first, text);
    if (!baseline_parse(&second, "again", text->str, arena, NULL) ||
        second.entries.count != first->entries.count)
        abort();
    for (uint32_t i = 0; i < first->entries.count; i++) {
        const BaselineEntry *a = &first->entries.at[i], *b = &second.entries.at[i];
        if (!g_str_equal(a->reason, b->reason) || a->disposition != b->disposition ||
            a->has_words != b->has_words)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    Baseline baseline;
    g_autofree char *text = g_strndup(size ? (const char *)bytes : "", size);
    for (const char *const *name = (const char *[]){"a.c", "a.rs", "a.swift", NULL}; *name; name++)
        comments_read(*name, text, &arena);
    if (baseline_parse(&baseline, "baseline", g_strdelimit(text, "\r", '\n'), &arena, NULL)) {
        check_rewrite(&baseline, false, &arena);
        check_rewrite(&baseline, true, &arena);
    }
    arena_free(&arena);
    return 0;
}
