// Loads any bytes as a raw image, and tells its code from its data. The size picks the processor.
// Build it as fuzz_image.c says.
#include "image/code.h"
#include "program/discover/raw.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const processors[] = {"thumb", "arm", "arm64", "x86", "x86-64"};
    ImageOptions options = {processors[size % G_N_ELEMENTS(processors)], size % 2 << 27, true};
    Image *image = image_parse_as("input", bytes, size, &options, NULL);
    if (image)
        program_free(program_separate_data(program_discover(image, 1), image, 1));
    image_close(image);
    return 0;
}
