#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Image image = {.machine = MACHINE_ARM64,
                   .system = size & 1 ? SYSTEM_WINDOWS : SYSTEM_LINUX,
                   .pointer_size = 8};
    return fuzz_code(image, data, size, 0);
}
