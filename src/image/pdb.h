// A PDB file, which holds a PE file's debug data as streams of CodeView records.
#pragma once

#include "base/reader.h"
#include "image/image.h"

typedef struct {
    uint32_t size;
    Reader blocks; // their numbers
} PdbStream;

typedef struct Pdb {
    Reader file;
    uint32_t block_size;
    VEC(PdbStream) streams;
    const uint8_t *guid;
    uint32_t age;
    bool is_rearranged; // a later tool has moved the code that it describes
    uint16_t globals;   // the stream of the symbols that belong to no one module
    Reader modules;
} Pdb;

typedef struct {
    uint16_t kind;
    Reader bytes;
} PdbRecord;

enum { PDB_TYPES = 2 };

enum {
    PDB_END = 0x6,
    PDB_THUNK = 0x1102,
    PDB_BLOCK = 0x1103,
    PDB_LOCAL_DATA = 0x110c,
    PDB_GLOBAL_DATA = 0x110d,
    PDB_PUBLIC = 0x110e,
    PDB_LOCAL_FUNCTION = 0x110f,
    PDB_GLOBAL_FUNCTION = 0x1110,
};

// A function's or an object's record.
typedef struct {
    const char *name;
    uint64_t address; // 0 if it is in no section
    uint32_t size, type;
    bool is_function;
} PdbSymbol;

// False if the bytes are no PDB. They and `arena` must outlast it.
bool pdb_parse(Pdb *pdb, const uint8_t *bytes, size_t size, Arena *arena);
// The one that matches a PE file, or NULL.
const Pdb *pdb_of(const Image *image);
// A stream's bytes, which are gathered in `arena` if they are scattered. Empty if it is damaged.
Reader pdb_stream(const Pdb *pdb, uint32_t index, Arena *arena);
// Calls `visit` with the symbols of each module, and then with the global ones.
void pdb_visit(const Pdb *pdb, void (*visit)(void *context, Reader records), void *context);
// False at the end.
bool pdb_next(Reader *records, PdbRecord *record);
// False if the record is of another kind.
bool pdb_symbol(const Image *image, PdbRecord record, PdbSymbol *symbol);
// Reads an offset and a section's number. 0 if there is no such section.
uint64_t pdb_address(const Image *image, Reader *reader);
// DWARF's number for a register that CodeView numbers so, or UINT32_MAX.
uint32_t pdb_register(const Image *image, unsigned number);
// The same for the two bits by which a frame's record says what its variables are relative to.
uint32_t pdb_frame_register(const Image *image, unsigned code);
