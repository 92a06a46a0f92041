// The headers and tables of a PE file or a COFF object, as the file gives them. What they mean for
// its code is in the Image. Names are hostile text, and an RVA is an offset from the image's base.
#pragma once

#include "base/reader.h"
#include "image/image.h"

typedef enum {
    PE_EXPORTS,
    PE_IMPORTS,
    PE_RESOURCES,
    PE_EXCEPTIONS,
    PE_CERTIFICATES, // its `rva` is an offset in the file
    PE_RELOCATIONS,
    PE_DEBUG,
    PE_ARCHITECTURE,
    PE_GLOBAL_POINTER,
    PE_TLS,
    PE_LOAD_CONFIG,
    PE_BOUND_IMPORTS,
    PE_IMPORT_SLOTS,
    PE_DELAY_IMPORTS,
    PE_DOTNET,
    PE_DIRECTORY_COUNT = 16,
} PeDirectoryKind;

#define PE_SECTION_CODE 0x20u
#define PE_SECTION_ZEROS 0x80u
#define PE_SECTION_DISCARDABLE 0x02000000u
#define PE_SECTION_EXECUTE 0x20000000u
#define PE_SECTION_READ 0x40000000u
#define PE_SECTION_WRITE 0x80000000u

typedef struct {
    uint32_t rva, size;
} PeDirectory;

typedef struct {
    const char *name; // a long one comes from the string table
    uint32_t virtual_size, rva, file_size, offset;
    uint32_t relocations, relocation_count; // of an object
    uint32_t flags;
} PeSection;

typedef struct {
    const char *library;
    const char *name; // as the file spells it; NULL if it goes by ordinal
    uint32_t slot;    // an RVA
    uint16_t ordinal;
    bool delayed;
} PeImport;

typedef struct {
    const char *name;    // NULL if it has only an ordinal
    const char *forward; // or NULL
    uint32_t rva, ordinal;
} PeExport;

// The bytes of the file that lie at an RVA.
typedef struct {
    uint64_t rva;
    Reader bytes;
} PeMapping;

typedef struct PeFile {
    // Offsets in the file. An object has no signature and no optional header.
    uint32_t signature_offset, optional_offset, directories_offset, sections_offset;
    uint16_t machine, characteristics;
    uint32_t timestamp, symbols_offset, symbol_count;

    bool is_64;
    uint8_t linker_major, linker_minor;
    uint16_t system_major, system_minor, subsystem_major, subsystem_minor;
    uint16_t subsystem, dll_characteristics;
    uint32_t entry, section_alignment, file_alignment, image_size, headers_size, checksum;
    uint64_t base;
    uint32_t directory_count;
    PeDirectory directories[PE_DIRECTORY_COUNT];

    VEC(PeSection) sections; // these three are in the file's order
    VEC(PeImport) imports;
    VEC(PeExport) exports;
    Addresses tls_callbacks;

    // From the load configuration; all zero if there is none.
    uint32_t load_config_size, guard_flags;
    uint64_t security_cookie, safe_handlers, safe_handler_count, guard_function_count;

    // From the debug directory: the PDB that the linker wrote.
    const char *pdb_path; // or NULL
    uint8_t pdb_guid[16];
    uint32_t pdb_age;

    VEC(PeMapping) mappings; // sorted
} PeFile;

// NULL for other formats.
const PeFile *pe_file(const Image *image);
// The file's bytes from `rva` to the end of its section's data. Empty if it has none there.
Reader pe_reader(const PeFile *pe, uint64_t rva);
// The name of an ordinal that Windows has never changed, as ws2_32.dll's 115; or NULL.
const char *pe_ordinal_name(Arena *arena, const char *library, unsigned ordinal);
