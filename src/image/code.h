// What a file's bytes suggest about its code.
#pragma once

#include "image/image.h"

// As image_parse, with options.
Image *image_parse_as(const char *path, const void *bytes, size_t size, const ImageOptions *options,
                      GError **error);

// The address of the code that starts at this byte, with the mode bit that its bytes suggest.
uint64_t image_code_address(const Image *image, uint64_t address);
// Adds the unwind ranges of the .eh_frame table at `address`, and returns where that ends.
uint64_t image_read_frames(Image *image, uint64_t address);
// The first field that a relocation wrote within [address, address + size) of an object's code.
const ImageRange *image_field(const Image *image, uint64_t address, uint64_t size);

// These add what was learnt from the code. Whatever was found in the image before is then stale.
// The ranges are sorted, and are code now.
void image_mark_data(Image *image, const ImageRange *ranges, uint32_t count);
void image_mark_imports(Image *image, const ImageRange *ranges, uint32_t count);
// Their names must last as long as the image.
void image_add_symbols(Image *image, const ImageSymbol *symbols, uint32_t count);
