// Reads little-endian data from untrusted bytes. A read past the end gives 0 and sets `failed`,
// which stays set, so a parser can read a whole record and check once.
#pragma once

#include "base/bits.h"

#include <stddef.h>

typedef struct {
    const uint8_t *at, *end;
    bool failed;
} Reader;

static inline Reader reader_over(const void *bytes, size_t size) {
    const uint8_t *start = bytes;
    return (Reader){start, start ? start + size : start, false};
}

static inline size_t reader_left(const Reader *reader) {
    return (size_t)(reader->end - reader->at);
}

// Steps over `size` bytes and returns them, or NULL.
static inline const uint8_t *reader_bytes(Reader *reader, uint64_t size) {
    if (!reader->at || size > reader_left(reader)) {
        reader->at = reader->end;
        reader->failed = true;
        return NULL;
    }
    reader->at += size;
    return reader->at - size;
}

// An integer of up to 8 bytes.
static inline uint64_t reader_unsigned(Reader *reader, unsigned size) {
    const uint8_t *bytes = reader_bytes(reader, size);
    uint64_t value = 0;
    while (bytes && size--)
        value = value << 8 | bytes[size];
    return value;
}

static inline int64_t reader_signed(Reader *reader, unsigned size) {
    return bits_signed(reader_unsigned(reader, size), size);
}

// A LEB128 number. Bits past the 64th are dropped.
static inline uint64_t reader_leb128(Reader *reader, bool is_signed) {
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = reader_unsigned(reader, 1);
        if (shift < 64) {
            value |= (byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    return is_signed && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value;
}
