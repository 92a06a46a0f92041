#include "bench/scan/project_units.h"

#include "report/fields.h"
#include "scan/inputs.h"

json_t *project_units(const char *path, const char *const *flags, GError **error) {
    Arena arena = {0};
    Inputs inputs = {MODE_SOURCE, .flags = flags, .arena = &arena};
    json_t *units =
        inputs_gather(&inputs, (const char *[]){path, NULL}, error) ? json_array() : NULL;
    VEC_EACH (source, inputs.sources) {
        const char *level;
        Words words = compile_safe_flags(source, &level, &arena);
        json_t *arguments = json_array();
        VEC_EACH (word, words)
            json_array_append_new(arguments, text_new(*word));
        if (level)
            json_array_append_new(arguments, text_new(level));
        json_array_append_new(units,
                              json_pack("{s:o,s:o,s:o}", "directory",
                                        text_new(inputs.databases.count ? source->folder : path),
                                        "file", text_new(source->file), "arguments", arguments));
    }
    arena_free(&arena);
    return units;
}
