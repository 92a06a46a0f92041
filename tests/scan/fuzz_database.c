// Any bytes as a compilation database, as a compiler's output and as a header. No compiler is run.
#include "scan/index/store.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    Inputs inputs = {.exclude = (const char *[]){"vendor/*", NULL}, .arena = &arena};
    const char *level;
    g_autofree char *text = g_strndup((const char *)bytes, size);
    // A response file would be read from the disk.
    if (!strchr(text, '@'))
        inputs_read_database(&inputs, "compile_commands.json", (const char *)bytes, size, NULL);
    VEC_EACH (source, inputs.sources)
        compile_safe_flags(source, &level, &arena);
    compile_read_output(text, "/", &(Warnings){0}, &arena);
    compile_read_rule(text, "/", &arena);
    g_autoptr(GString) output = g_string_new(text);
    compile_take_searched(output, "/", &arena);
    headers_named(text, &(Words){0}, &(Words){0}, &(bool){false}, &arena);
    arena_free(&arena);
    return 0;
}
