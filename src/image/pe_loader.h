// The state shared by the steps that load a PE file or a COFF object.
#pragma once

#include "image/build.h"
#include "image/pe.h"

// Bytes of a linked file that are the loader's, though they may lie among the program's data.
typedef struct {
    uint64_t address, end;
    const char *name;
} PeTable;

typedef struct {
    Builder b;
    Image *image;
    PeFile *pe;
    bool is_big;              // an object with 32-bit section numbers
    Reader strings;           // COFF's table of long names
    Addresses section_places; // by the file's index; 0 if it is not loaded
    VEC(PeTable) tables;
    ImageRange thread_template;
    uint64_t thread_zeros, thread_align, thread_index;
} PeLoader;

// One entry of the COFF symbol table.
typedef struct {
    const char *name;
    uint32_t value;
    int32_t section; // from 1; 0 if it is undefined, and -1 if it is a number
    bool is_function;
    uint8_t storage, extra_count;
    Reader extra; // the records that follow it
} CoffSymbol;

enum { COFF_EXTERNAL = 2, COFF_STATIC = 3, COFF_WEAK = 105 };

// pe.c
void pe_start(PeLoader *l, Image *image, const uint8_t *bytes, size_t size);
bool pe_knows_machine(unsigned number);
// False if Assay has no name for the processor.
bool pe_set_machine(PeLoader *l);
void pe_read_sections(PeLoader *l, uint32_t count);
SectionKind pe_section_kind(const PeSection *section);
void pe_note_table(PeLoader *l, const char *name, uint64_t rva, uint64_t size);
// Gives the thread its data, and the words that Windows code finds them through.
void pe_add_thread(PeLoader *l);

// pe_linkage.c
void pe_read_imports(PeLoader *l);
void pe_read_exports(PeLoader *l);

// pe_tables.c
void pe_read_debug_directory(PeLoader *l);
void pe_read_tls(PeLoader *l);
void pe_read_load_config(PeLoader *l);
void pe_read_relocations(PeLoader *l);

// pdb.c: finds the PDB, and takes its names.
void pe_read_pdb(PeLoader *l);

// pe_mingw.c
void pe_read_mingw_tables(PeLoader *l);

// pe_unwind.c: reads the table of functions at `address`.
void pe_read_unwind(PeLoader *l, uint64_t address, uint64_t size);

// pe_symbols.c
// False past the end of the table.
bool coff_symbol(PeLoader *l, uint32_t index, CoffSymbol *symbol);
// Names `symbol` as C does. `prefixed` says that 32-bit x86's underscore is sure to be there.
void pe_undecorate(PeLoader *l, ImageSymbol *symbol, const char *name, bool prefixed);
bool coff_is_made_up(const char *name);
// The address of a defined symbol, which joins the image's if it is a name that the program gave.
uint64_t coff_define(PeLoader *l, const CoffSymbol *coff);
void pe_read_symbols(PeLoader *l);

// pe_thunks.c
void pe_find_thunks(PeLoader *l);
