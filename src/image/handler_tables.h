// Shared by the readers of each kind of exception table.
#pragma once

#include "image/build.h"
#include "image/handlers.h"

typedef struct {
    const Image *image;
    uint64_t function;
    ImageHandlers *handlers;
    Arena *arena;
    unsigned budget; // of entries, since tables may share their parts
} HandlerSearch;

static inline bool handler_step(HandlerSearch *s, const Reader *r) {
    return !r->failed && s->budget && s->budget--;
}

// Adds it if it is code. One that is there already is widened instead.
void handler_add(HandlerSearch *s, ImageHandler handler);

// handlers_windows.c
// False if the table at `address` is none of Microsoft's.
bool handlers_read_windows(HandlerSearch *s, uint64_t address);
void handlers_read_windows_32(HandlerSearch *s, uint64_t size);

// elf_unwind.c: a number in one of DWARF's encodings. `address` is where the reader's next byte is.
uint64_t image_read_encoded(const Image *image, Reader *reader, unsigned encoding,
                            uint64_t address);
