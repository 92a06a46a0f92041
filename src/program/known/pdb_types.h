// Shared by the files that read a PDB.
#pragma once

#include "image/pdb.h"
#include "program/known/shape.h"

typedef struct {
    VEC(PdbRecord) records;
    GHashTable *definitions; // from a struct's name to its number, for those that only mention it
    uint32_t first;          // the number of the first record; lower ones are built in
    uint8_t pointer_size;
} PdbTypes;

void pdb_types_read(PdbTypes *types, const Program *program, Arena *arena);
void pdb_types_free(PdbTypes *types);
ShapeHandle pdb_handle(uint32_t number);
// The reader's context is the PdbTypes.
Shape pdb_describe(ShapeReader *reader, ShapeHandle handle);
uint64_t pdb_size(const PdbTypes *types, uint32_t number);
