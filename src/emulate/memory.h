// A sparse set of bytes, which is emptied in time proportional to what it holds.
#pragma once

#include "base/arena.h"

enum { LINE_SIZE = 64, MEMORY_LINES = 1 << 15, MEMORY_SLOTS = 2 * MEMORY_LINES };

// The masks have a bit for each byte.
typedef struct {
    uint64_t address;
    uint64_t present;
    uint64_t changed; // since the sides were last compared
    uint32_t slot;
    uint8_t bytes[LINE_SIZE];
} Line;

// Zeroed means empty.
typedef struct {
    uint32_t count;
    uint16_t slots[MEMORY_SLOTS]; // numbers of lines, from 1
    Line lines[MEMORY_LINES];
} Memory;

static inline uint64_t line_mask(unsigned offset, unsigned size) {
    return UINT64_MAX >> (LINE_SIZE - size) << offset;
}

static inline uint32_t memory_slot(const Memory *memory, uint64_t address) {
    uint32_t slot = address * 0x9e3779b97f4a7c15 >> 48;
    while (memory->slots[slot] && memory->lines[memory->slots[slot] - 1].address != address)
        slot = (slot + 1) % MEMORY_SLOTS;
    return slot;
}

// The line that holds `address`, or NULL.
static inline Line *memory_find(Memory *memory, uint64_t address) {
    unsigned number = memory->slots[memory_slot(memory, address & -LINE_SIZE)];
    return number ? &memory->lines[number - 1] : NULL;
}

// As memory_find, but it adds an empty line if it must. NULL if there is no room.
static inline Line *memory_claim(Memory *memory, uint64_t address) {
    uint32_t slot = memory_slot(memory, address & -LINE_SIZE);
    if (memory->slots[slot])
        return &memory->lines[memory->slots[slot] - 1];
    if (memory->count == MEMORY_LINES)
        return NULL;
    Line *line = &memory->lines[memory->count++];
    memory->slots[slot] = memory->count;
    line->address = address & -LINE_SIZE;
    line->present = line->changed = 0;
    line->slot = slot;
    return line;
}

static inline bool memory_has(Memory *memory, uint64_t address) {
    const Line *line = memory_find(memory, address);
    return line && line->present >> address % LINE_SIZE & 1;
}

// A bit for each of the LINE_SIZE bytes from `address`, which need not start a line.
static inline uint64_t memory_present(Memory *memory, uint64_t address) {
    unsigned offset = address % LINE_SIZE;
    const Line *low = memory_find(memory, address);
    const Line *high = offset ? memory_find(memory, address + LINE_SIZE) : NULL;
    return (low ? low->present >> offset : 0) | (high ? high->present << (LINE_SIZE - offset) : 0);
}

static inline void memory_forget(Memory *memory, uint64_t address, uint64_t size) {
    for (uint64_t part; size; address += part, size -= part) {
        unsigned offset = address % LINE_SIZE;
        part = size < LINE_SIZE - offset ? size : LINE_SIZE - offset;
        Line *line = memory_find(memory, address);
        if (line)
            line->present &= ~line_mask(offset, part);
    }
}

static inline void memory_clear(Memory *memory) {
    while (memory->count)
        memory->slots[memory->lines[--memory->count].slot] = 0;
}
