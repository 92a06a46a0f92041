// Remembers decoded instructions by their bytes. Decoding is most of discovery's time, and two
// instructions in three were seen before.
//
// No instruction is the start of another, so bytes that match an entry are that instruction. Its
// length is guessed from the last one that began alike; a wrong guess only misses.
#include "program/discover/discovery.h"

enum { LENGTH_BITS = 12, ENTRY_BITS = 13, LEAD_BYTES = 3, MAX_LENGTH = 8 };

typedef struct {
    RegisterSet writes;
    uint64_t bytes;
    int32_t distance; // to a direct target
    uint8_t length, flow;
    bool indirect, padding;
} Entry;

struct Memo {
    Entry entries[1 << ENTRY_BITS];
    uint8_t lengths[1 << LENGTH_BITS];
};

static uint32_t hash(uint64_t word, unsigned length, unsigned bits) {
    return (word & bits_mask(length)) * 0x9e3779b97f4a7c15 >> (64 - bits);
}

Memo *memo_new(const Image *image) {
    // With relocations in code, the same bytes may be an address here and a number there.
    VEC_EACH (section, image->sections)
        if (section->kind == SECTION_CODE && image_pointer(image, section->address, section->size))
            return NULL;
    return g_new0(Memo, 1);
}

// So it is too where addresses are guessed, for a number that lies in code.
static bool depends_on_place(const Discovery *d, const uint8_t *bytes, unsigned length) {
    for (unsigned i = 0; d->image->fixed && i + sizeof(uint32_t) <= length; i++) {
        uint32_t number;
        memcpy(&number, bytes + i, sizeof number);
        if (map_is_code(d, GUINT32_FROM_LE(number)))
            return true;
    }
    return false;
}

bool memo_decode(const Discovery *d, Memo *memo, uint64_t address, Instruction *instruction) {
    size_t available = 0;
    const uint8_t *bytes = image_bytes(d->image, address, &available);
    uint64_t word;
    if (!memo || !bytes || available < sizeof word)
        return d->arch->decode(d->image, address, instruction);
    memcpy(&word, bytes, sizeof word);
    word = GUINT64_FROM_LE(word);
    uint8_t *guess = &memo->lengths[hash(word, LEAD_BYTES, LENGTH_BITS)];
    const Entry *entry = &memo->entries[hash(word, *guess, ENTRY_BITS)];
    if (entry->length && entry->bytes == (word & bits_mask(entry->length))) {
        bool is_direct = entry->distance != INT32_MIN;
        *instruction = (Instruction){.length = entry->length,
                                     .flow = entry->flow,
                                     .indirect = entry->indirect,
                                     .padding = entry->padding,
                                     .target = is_direct ? address + entry->distance : 0,
                                     .writes = entry->writes};
        return true;
    }
    if (!d->arch->decode(d->image, address, instruction))
        return false;
    unsigned length = instruction->length;
    int64_t distance = (int64_t)(instruction->target - address);
    bool is_direct = instruction->flow != FLOW_NEXT && instruction->flow != FLOW_RETURN &&
                     instruction->flow != FLOW_TRAP && !instruction->indirect;
    if (length > MAX_LENGTH || instruction->reference_count ||
        (is_direct && distance != (int16_t)distance) || depends_on_place(d, bytes, length))
        return true;
    *guess = length;
    memo->entries[hash(word, length, ENTRY_BITS)] =
        (Entry){.writes = instruction->writes,
                .bytes = word & bits_mask(length),
                .distance = is_direct ? (int32_t)distance : INT32_MIN,
                .length = length,
                .flow = instruction->flow,
                .indirect = instruction->indirect,
                .padding = instruction->padding};
    return true;
}
