// What Go's linker leaves in its programs, whatever their format.
#pragma once

#include "image/image.h"

// Whether it is a Go program that passes arguments in registers, as Go has on x86-64 since 1.17 and
// on AArch64 since 1.18.
bool image_has_go_registers(const Image *image);
