// Any bytes as a source file that is all one body, and as a worker's answer.
#include "quality/quality.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autofree char *text = memcpy(g_malloc0(size + 1), bytes, size);
    Quality quality = {.options = {.aspects = ~0U, .limits[ASPECT_EXACT_CLONE] = 8}};
    CodeFile file = {.path = "a.c", .is_judged = true, .text = text, .size = (uint32_t)size};
    Declared function = {.facts.end = file.size, .file = &file, .title = "f"};
    file.tokens = tokens_read(text, file.size, &quality.arena);
    VEC_PUSH(&quality.arena, quality.functions, &function);
    clones_find(&quality);
    debt_find(&quality);
    verdicts_finish(&quality);
    facts_read(&(Facts){0}, bytes, size, &quality.arena);
    arena_free(&quality.arena);
    return 0;
}
