// Reads any bytes as a signature file, and applies it to a real program. Build it as
// tests/image/fuzz_image.c says; programs/version-1.json is a seed.
#include "signatures/signatures.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Signatures signatures = {.machine_name = "x86-64"};
    Image *image = signatures_parse(&signatures, "input", (const char *)bytes, size, NULL)
                       ? image_open("/bin/true", NULL)
                       : NULL;
    if (image)
        program_free(signatures_apply(&signatures, program_discover(image, 1), image, size % 2, 1));
    image_close(image);
    arena_free(&signatures.arena);
    return 0;
}
