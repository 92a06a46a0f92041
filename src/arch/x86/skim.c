// Finds what 64-bit code may refer to without decoding it, at a twentieth of the cost.
#include "arch/x86/x86.h"

enum { CALL = 0xe8, JUMP = 0xe9, TWO_BYTES = 0x0f, BRANCHES = 0x80, FIELD = 4, LEAST = 16 };

typedef uint8_t Bytes __attribute__((vector_size(8)));

// The top bit of each of 8 bytes that a distance may follow: an opcode, or a ModRM byte for rip.
static uint64_t find_leads(const uint8_t *at) {
    Bytes before, own;
    memcpy(&before, at - 1, sizeof before);
    memcpy(&own, at, sizeof own);
    return (uint64_t)(((own | 1) == JUMP) | ((own & 0xc7) == 5) |
                      ((before == TWO_BYTES) & ((own & 0xf0) == BRANCHES))) &
           0x8080808080808080;
}

uint32_t x86_skim(const Image *image, uint64_t address, const uint8_t *bytes, uint32_t size,
                  Sighting *found) {
    const ImageSection *last = &image->sections.at[image->sections.count - 1];
    uint64_t low = image->sections.at->address, span = last->address + last->size - low;
    uint32_t kept = 0;
    // The last word is read again from further back, and then may give a sighting twice.
    for (uint32_t next = 1; size >= LEAST && next + FIELD < size; next += sizeof(Bytes)) {
        uint32_t word = MIN(next, size - FIELD - sizeof(Bytes));
        for (uint64_t leads = find_leads(bytes + word); leads; leads &= leads - 1) {
            uint32_t at = word + __builtin_ctzll(leads) / 8 + 1;
            uint8_t lead = bytes[at - 1];
            int32_t distance;
            memcpy(&distance, bytes + at, FIELD);
            found[kept] = (Sighting){address + at + FIELD + distance, at, lead == CALL,
                                     lead == JUMP ||
                                         ((lead & 0xf0) == BRANCHES && bytes[at - 2] == TWO_BYTES)};
            kept += found[kept].target - low < span;
        }
    }
    for (uint32_t at = 2; image->fixed && at + FIELD <= size; at++) {
        uint32_t number;
        memcpy(&number, bytes + at, FIELD);
        found[kept] = (Sighting){number, at, false, false};
        kept += number - low < span;
    }
    return kept;
}
