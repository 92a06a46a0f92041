// Takes any bytes for a raw image of code, and decompiles it. The size picks the processor.
#include "decompile/decompile.h"
#include "image/code.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const processors[] = {"x86-64", "arm64", "x86", "thumb", "arm", "x86-64"};
    ImageOptions options = {processors[size % G_N_ELEMENTS(processors)], 0x10000, true};
    Image *image = image_parse_as("input", bytes, size, &options, NULL);
    if (!image)
        return 0;
    Program *program = program_discover(image, 1);
    Decompilation *result = decompile(program, &(DecompileOptions){.jobs = 1});
    g_autoptr(GString) text = g_string_new(NULL);
    unit_print(text, result);
    g_assert(g_utf8_validate(text->str, (gssize)text->len, NULL));
    decompilation_free(result);
    program_free(program);
    image_close(image);
    return 0;
}
