// The code that runs only when an exception passes, as the file's tables give it.
#pragma once

#include "image/image.h"

typedef enum {
    HANDLER_CLEANUP, // destructors, or a __finally block; the exception then goes on
    HANDLER_CATCH,
    HANDLER_EXCEPT, // of Windows's own __try
} HandlerKind;

typedef struct {
    uint64_t address;
    uint64_t start, end; // span the code that it guards; both 0 if the tables do not say
    HandlerKind kind;
    const char *type; // that it catches; NULL for any. Hostile text
    uint64_t filter;  // the function that decides whether an __except block runs, or 0
} ImageHandler;

typedef VEC(ImageHandler) ImageHandlers;

// Adds the handlers of the function, or the cold part, that starts at `address`. 32-bit Windows has
// no index of them, so they are found from the first `size` bytes of its code.
void image_find_handlers(const Image *image, uint64_t address, uint64_t size,
                         ImageHandlers *handlers, Arena *arena);
