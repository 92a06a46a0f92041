// The header and load commands of a Mach-O file, as the file gives them. What they mean for its
// code is in the Image. Names are hostile text. Offsets count from the start of the slice.
#pragma once

#include "base/reader.h"
#include "image/image.h"

typedef struct {
    uint32_t kind;
    Reader bytes; // the whole command
} MachoCommand;

typedef struct {
    const char *name;
    uint64_t address, size, offset, file_size;
    uint32_t most_access, access, flags; // access has 1 to read, 2 to write and 4 to run
} MachoSegment;

typedef struct {
    const char *name, *segment;
    uint64_t address, size;
    uint32_t offset, align, relocations, relocation_count, flags;
    uint32_t first_indirect, stub_size;
} MachoSection;

typedef struct MachoFile {
    uint64_t slice_offset; // in a universal file; else 0
    Reader slice;
    const char *arch; // Apple's name for its processor
    uint32_t cpu, cpu_variant, file_type, flags;
    bool is_64;
    VEC(MachoCommand) commands; // these four are in the file's order
    VEC(MachoSegment) segments;
    VEC(MachoSection) sections;
    VEC(const char *) undefined;    // its symbol table's imports, as it spells them
    const uint8_t *uuid;            // 16 bytes, or NULL
    uint32_t platform, oldest, sdk; // versions are 0xXXXXYYZZ; all 0 if it does not say
    Reader signature;               // empty if it is not signed
    bool encrypted;
} MachoFile;

// NULL for other formats.
const MachoFile *macho_file(const Image *image);
