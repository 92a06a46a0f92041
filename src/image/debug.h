// An image's DWARF, whether it is in the file or in a separate one.
#pragma once

#include "image/image.h"

#include <elfutils/libdw.h>

typedef struct ImageDebug ImageDebug;

// NULL if there is none, or if it is damaged. Its addresses are the image's.
ImageDebug *image_debug_open(const Image *image);
Dwarf *image_debug_dwarf(const ImageDebug *debug);
// The address of the thread-local variable that DWARF gives this offset.
uint64_t image_debug_thread_address(const Image *image, uint64_t offset);
void image_debug_close(ImageDebug *debug);
