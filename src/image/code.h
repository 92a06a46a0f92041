// What a file's bytes suggest about its code.
#pragma once

#include "image/image.h"

// The address of the code that starts at this byte, with the mode bit that its bytes suggest.
uint64_t image_code_address(const Image *image, uint64_t address);
// Adds the unwind ranges of the .eh_frame table at `address`, and returns where that ends.
uint64_t image_read_frames(Image *image, uint64_t address);
