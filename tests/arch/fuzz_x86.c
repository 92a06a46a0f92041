#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Image image = {.machine = size & 1 ? MACHINE_X86 : MACHINE_X86_64,
                   .system = size & 2 ? SYSTEM_WINDOWS : SYSTEM_LINUX,
                   .pointer_size = size & 1 ? 4 : 8};
    return fuzz_code(image, data, size, 0);
}
