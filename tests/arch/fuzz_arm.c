#include "fuzz.h"

// An odd number of bytes is Thumb code.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_code((Image){.machine = MACHINE_ARM, .pointer_size = 4}, data, size, size & 1);
}
