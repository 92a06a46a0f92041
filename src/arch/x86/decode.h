// An instruction at its place in an image, and the facts that discovery and lifting must agree on.
#pragma once

#include "arch/x86/form.h"

typedef struct {
    X86Form form;
    const Image *image;
    uint64_t address;
    uint64_t displacement, immediate; // extended; a relative one is made absolute
} Decoded;

bool x86_read(const Image *image, uint64_t address, Decoded *decoded);

// Whether the displacement or immediate, which holds `value`, is an address of the image.
static inline bool x86_names_address(const Decoded *decoded, X86Field field, uint64_t value) {
    return field.may_address &&
           (field.relative ||
            image_is_address(decoded->image, decoded->address + field.offset, value));
}
