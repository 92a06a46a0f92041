// Memory as the path has written it. A store is a list of writes, newest first, that ends in one
// which gives its first contents; so a copy only remembers the list that it came from. An object
// is what a pointer is meant for: part of a store, with a size and a lifetime. Pointers that we
// know nothing of are taken to lead to objects of their own.
#pragma once

#include "scan/engine/term.h"

typedef enum {
    WRITE_VALUE,
    WRITE_FILL,
    WRITE_COPY,
    WRITE_INPUT,
    WRITE_UNKNOWN,
    WRITE_UNDEFINED,
    WRITE_FILE,      // what the file gives an entity
    WRITE_ARGUMENTS, // pointers to the program's arguments
    WRITE_CARRIED,   // a value of Rust's or Swift's library that holds input
    WRITE_CLASSES,   // the C library's table of character classes
} WriteKind;

typedef struct Write Write;
struct Write {
    const Write *next;
    WriteKind kind;
    uint32_t id;
    Term offset, length; // in the store; 0 if it covers everything
    int64_t low, high;   // it lies within these
    bool is_exact;       // and is just that
    uint8_t width;       // of a text's characters, none of which is NUL; else 0
    bool ends_text;      // it is a NUL
    bool is_note;        // it only says what was there already
    uint16_t origin;     // of unknown contents
    uint32_t parameters; // as in Symbol
    Value value;
    const Write *from;
    Term from_offset;
    Source *source;
    const Entity *entity;
};

typedef struct {
    const Write *log;
    const Entity *entity; // its home, if it is the file's data
    uint32_t havocs;      // the path's count when the log was last brought up to date
    uint32_t parameters;
    uint32_t born;  // as a Write's id
    bool is_shared; // code that we don't follow can reach it
    bool is_stable; // and yet does not change it
} Store;

typedef enum { OBJECT_UNKNOWN, OBJECT_STACK, OBJECT_HEAP, OBJECT_GLOBAL, OBJECT_TEXT } ObjectKind;
typedef enum { FAMILY_MALLOC, FAMILY_NEW, FAMILY_NEW_ARRAY, FAMILY_STREAM, FAMILY_FOLDER } Family;

struct Object {
    ObjectKind kind;
    Family family;
    Term base, size; // `size` is 0 if it is not known
    Store *store;
    int64_t shift; // where it starts in the store
    int64_t slack; // as in Region
    const char *name;
    const char *maker; // the function that allocated or returned it
    const Entity *entity;
    const Region *region;
    const Activation *owner;
    Spot born;
    const Spot *freed;
    bool is_exact;    // its size is
    bool may_be_null; // its maker can fail
    bool is_reported;
};

typedef struct {
    Object *object; // NULL if nothing is there
    Term offset;
} Pointer;

// object.c
Store *store_new(Explorer *x, Write contents);
Object *object_new(Explorer *x, ObjectKind kind, Store *store, Term size);
Object *object_allocate(Explorer *x, Family family, Term size, Write contents, const char *maker,
                        bool may_fail);
// A text of unknown length that a source gives.
Object *object_text(Explorer *x, Source *source, Term base);
// The object that the term is known to point into, or NULL.
Object *object_of(Explorer *x, Term address);
// The same, with one made up for an unknown pointer.
Pointer pointer_of(Explorer *x, Term address);
Term pointer_in_frame(Explorer *x, Activation *frame, IrRef ref);
Term pointer_in_file(Explorer *x, const Unit *unit, uint64_t base, uint64_t address);
// "buf", "a heap block" and the like.
const char *object_title(Explorer *x, const Object *object);

// memory.c
const Write *memory_log(Explorer *x, Store *store);
Value memory_read(Explorer *x, const Write *log, Term offset, unsigned size);
Value memory_load(Explorer *x, Pointer at, unsigned size);
// A write that is in no store.
const Write *write_new(Explorer *x, const Write *next, Write write);
// These take the write's offset from `at`.
void memory_write(Explorer *x, Pointer at, Write write);
void memory_store(Explorer *x, Pointer at, Value value);
void memory_copy(Explorer *x, Pointer to, Pointer from, Term length, unsigned width);
// Gives up the object that `address` leads to, and all that it holds, to code that we don't follow.
void memory_share(Explorer *x, Term address);
// The same, where that code has run and may have changed them.
void memory_forget(Explorer *x, Term address);
// Anything that is shared may have changed.
void memory_havoc(Explorer *x);
Term pointer_place(Explorer *x, Pointer at);

// text.c
enum { MOST_KNOWN = 240 };

typedef struct {
    Term length;     // in bytes, without the NUL
    Source *source;  // of some part of it, or NULL
    uint16_t origin; // of what is not constant
    bool is_constant;
    bool is_unended;   // it may run past its object or into undefined bytes
    bool is_undefined; // from its start
    unsigned known_count;
    char known[MOST_KNOWN + 1]; // its first characters, as far as they are constant
} Text;

// `most` is 0 or the bytes that a reader stops after.
Text text_measure(Explorer *x, Pointer at, unsigned width, Term most);
// Copies `length` bytes that hold no NUL, and ends them with one.
void text_copy(Explorer *x, Pointer to, Pointer from, Term length, unsigned width);
// An object that the program can't see, to build contents in.
Pointer text_scratch(Explorer *x, Write contents);
// A length in bytes that no text passes.
enum { LONGEST_TEXT = 1 << 24 };
