// The program's data as C objects, and the names of everything that has an address.
#pragma once

#include "decompile/tree.h"
#include "program/program.h"

typedef enum {
    USE_LOAD,
    USE_STORE,
    USE_INDEXED,  // the base of a computed address; it may lie outside the object that is meant
    USE_ESCAPES,  // passed, stored, returned or stepped, so it may reach any part of its object
    USE_COMPARED, // only compared or subtracted; it may be one past the end of its object
} UseKind;

// One way in which code uses an address of the image.
typedef struct {
    uint64_t address;
    UseKind kind;
    const Type *type; // of what is loaded or stored, or a guess at what is there, or NULL
    // How many bytes from the address this use can reach, or 0 if unknown. Give it wherever a
    // LibraryReach does: for a string, its length and its NUL.
    uint64_t extent;
    uint64_t partner;  // of a USE_COMPARED: where the other operand was stepped from, or 0
    bool is_end;       // it is only compared, or is read below, so it may lie past its object
    uint32_t function; // whose use it is
} DataUse;

typedef struct Globals Globals;

// With a selection of functions, a larger object is only declared.
enum { LARGEST_SELECTED_OBJECT = 16384 };

// Divides the data into objects. `functions` has a symbol for each of the program's functions.
// `uses` are those of the functions that were analysed; the result must not depend on their order.
// `printed` is by function, or NULL for all. In a very large file only their data gets types.
Globals *globals_new(const Program *program, const CSymbol *functions, const DataUse *uses,
                     size_t count, const bool *printed);
void globals_free(Globals *globals);

// Whether a string's bytes are readable text.
bool globals_is_text(const char *string);

// Any thread may call these three.
// A pointer to `address`, of whatever pointer type is natural: `&count`, `table + 2`, "text", or a
// function's or import's name. An import with no known prototype has the type `long ()`, which is
// variadic with no parameters. A code address that starts no function is an integer.
const CExpr *globals_address(const Globals *globals, CTree *tree, uint64_t address, UseKind kind);
// The scalar variable, member or element of exactly `size` bytes at `address`, or NULL.
const CExpr *globals_object(const Globals *globals, CTree *tree, uint64_t address, unsigned size);
// Whether a function, import or object has this C name, so that a variable must not hide it.
bool globals_has_name(const Globals *globals, const char *name);

// What has an address and is not a function of the program: an object of it, or an import.
typedef struct {
    CSymbol symbol;
    const ImageSymbol *origin; // NULL unless it is exactly one of the file's symbols
    ByteRange extent;          // of a C_GLOBAL, without the padding that aligns it
    bool is_thread_local;
} Global;

// The import or object with this C name, or NULL.
const Global *globals_named(const Globals *globals, const char *name);
// Calls `visit` for each exported object, in order of address.
typedef void SymbolVisitor(void *context, const CSymbol *symbol);
void globals_visit_exported(const Globals *globals, SymbolVisitor *visit, void *context);
// For a C_GLOBAL: calls `visit` for what each pointer in it names.
void globals_visit_pointers(const Globals *globals, const Global *object, SymbolVisitor *visit,
                            void *context);
// For a C_GLOBAL: appends the user's comments on it, as whole lines.
void globals_print_comments(GString *out, const Globals *globals, const Global *object);
// For a C_GLOBAL: appends its declaration, with no storage class and no semicolon.
void globals_print_declaration(GString *out, const Global *object);
// For a C_GLOBAL: appends ` = ` and its value, unless that is all zeros.
void globals_print_initialiser(GString *out, const Globals *globals, const Global *object);
