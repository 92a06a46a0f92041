// Reads any text as notes on the program in $SAMPLE, and decompiles with them.
#include "decompile/decompile.h"
#include "program/known/known.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static Image *image;
    const char *sample = getenv("SAMPLE");
    if (!image && !(image = image_open(sample ? sample : "/bin/true", NULL)))
        abort();
    Program *program = program_discover(image, 1);
    known_start(program, true);
    // Decompiling takes far longer than parsing, so only some inputs go on to it.
    if (known_parse_notes(program->known, "notes", (const char *)bytes, size, NULL) &&
        size % 8 == 0) {
        known_settle(program->known);
        // Only the functions that the notes touch can go wrong.
        g_autofree bool *selected = g_new0(bool, program->functions.count);
        for (uint32_t i = 0; i < program->functions.count; i++) {
            const KnownFunction *known = known_function(program, i);
            selected[i] = known->type || known->variables.count || known->comments.count ||
                          (program->known->objects.count && program->functions.at[i].is_main);
        }
        Decompilation *result =
            decompile(program, &(DecompileOptions){.jobs = 1, .selected = selected});
        g_autoptr(GString) text = g_string_new(NULL);
        unit_print(text, result);
        if (!g_utf8_validate(text->str, (gssize)text->len, NULL) || strchr(text->str, '\033'))
            abort();
        decompilation_free(result);
    }
    program_free(program);
    return 0;
}
