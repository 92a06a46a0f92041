// C types. They are interned in a TypeTable, so equal types are equal pointers. Any thread may
// make types; nothing may depend on the order in which they were made.
#pragma once

#include "base/arena.h"
#include "base/bits.h"

#include <glib.h>

typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INT,   // 1, 2, 4, 8 or 16 bytes
    TYPE_FLOAT, // 4, 8, or 16 for long double
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_STRUCT,
} TypeKind;

// C keeps these apart from the type that `plain` gives, though they behave alike.
typedef enum {
    TWIN_NONE,
    TWIN_LONG_LONG,   // as wide as long
    TWIN_SIGNED_CHAR, // or unsigned char: the one that has the sign of plain char
    TWIN_VA_LIST,     // a va_list as it is passed; it is spelled `void *` except in an import
    TWIN_VECTOR,      // a GNU vector of `target`, which is passed as a float is
} TypeTwin;

// How a function is called, where the target has a choice. Only 32-bit x86 has.
typedef struct {
    uint8_t registers; // how many words go in registers
    bool is_fast;      // these are the registers of fastcall and thiscall, not those of regparm
    bool pops;         // the callee takes its arguments off the stack, as with stdcall
} TypeCall;

typedef struct Type Type;
typedef struct TypeTable TypeTable;

// A struct's member, or a function's parameter (whose name may be NULL).
typedef struct {
    const char *name;
    const Type *type;
    uint64_t offset;
} TypeField;

struct Type {
    TypeKind kind;
    TypeTwin twin;
    bool is_signed, is_const, is_variadic; // an array is const if its elements are
    bool is_packed;                        // a struct with a field or a size out of alignment
    bool is_union;                         // a struct whose fields all start at 0
    TypeCall call;                         // of a function
    uint32_t align;
    uint64_t size;      // 0 for void, functions and opaque structs
    uint64_t count;     // of an array's elements, a struct's fields or a function's parameters
    const Type *target; // what is pointed to, the element, or the result
    const TypeField *fields;
    const char *tag;    // of a struct
    const char *alias;  // a typedef's name; the other members are those of the type that it names
    const Type *plain;  // this type with no typedef or const at any depth; often itself
    const Type *named;  // what a typedef names
    const char *header; // the freestanding header that defines `alias`, or NULL
};

// What differs between targets.
typedef struct {
    uint8_t pointer_size, long_size, long_double_size, wchar_size;
    uint8_t double_align; // and that of long long
    bool char_is_signed;
    uint8_t va_list_size;      // a pointer's, unless it is a struct
    bool is_windows, is_apple; // which C library it has; neither means glibc
    bool has_quad;             // a long double fills a vector register
} TypeModel;

TypeTable *type_table_new(TypeModel model);
void type_table_free(TypeTable *table);
TypeModel type_model(const TypeTable *table);

const Type *type_void(TypeTable *table);
const Type *type_bool(TypeTable *table);
// The usual spelling for the width: char, short, int, long, __int128, or their unsigned forms.
const Type *type_int(TypeTable *table, unsigned size, bool is_signed);
// Plain char, whichever its sign.
const Type *type_char(TypeTable *table);
// The type of a variable that va_start fills.
const Type *type_va_list(const TypeTable *table);
// Any size above 8 gives long double.
const Type *type_float(TypeTable *table, unsigned size);
// The same for the size of a value in a register, where 16 is a whole vector register.
const Type *type_in_register(TypeTable *table, unsigned size);
// A vector of 8 or 16 bytes, under a name such as int32x4. It may lie at any address.
const Type *type_vector(TypeTable *table, const Type *element, unsigned size);
const Type *type_pointer(TypeTable *table, const Type *target);
// A count of 0 prints as `[]`.
const Type *type_array(TypeTable *table, const Type *element, uint64_t count);
const Type *type_const(TypeTable *table, const Type *type);
// Drops the outermost const only.
const Type *type_unqualified(TypeTable *table, const Type *type);
// A typedef. Neither of two types with one alias may be printed where the other is.
const Type *type_alias(TypeTable *table, const char *alias, const Type *type);
// Names are copied, and are part of the type but not of its `plain`. A variadic function with no
// parameters is C's `()`.
const Type *type_function(TypeTable *table, const Type *result, const TypeField *parameters,
                          unsigned count, bool is_variadic);
// The same function type, called another way.
const Type *type_called(TypeTable *table, const Type *function, TypeCall call);
// The struct with this tag; it is opaque until type_define gives it fields.
const Type *type_struct(TypeTable *table, const char *tag);
// A new struct each time, since one decompilation's guess is not another's. If a declared struct
// has the tag, underscores are added.
const Type *type_guessed_struct(TypeTable *table, const char *tag);
// As type_struct, for a union. Whichever of the two first has a tag keeps it.
const Type *type_union(TypeTable *table, const char *tag);
// A struct's fields are sorted by offset and do not overlap. Printing adds any padding that they
// imply. Defining a struct again changes nothing.
void type_define(TypeTable *table, const Type *type, const TypeField *fields, unsigned count,
                 uint64_t size);

static inline bool type_is_integer(const Type *type) {
    return type->kind == TYPE_INT || type->kind == TYPE_BOOL;
}

static inline bool type_is_vector(const Type *type) {
    return type->twin == TWIN_VECTOR;
}

static inline bool type_is_aggregate(const Type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT;
}

// scalars.c
uint64_t type_scalar_count(const Type *type);
// With its offset in the whole.
TypeField type_scalar(const Type *type, uint64_t index);
// Whether a list of its scalars initialises all of it, and it can be assigned to.
bool type_is_plain_struct(const Type *type);

// The ends of an integer type's range.
static inline Int128 type_least(const Type *type) {
    return type->is_signed ? -(Int128)bits_sign(type->size) : 0;
}
static inline Int128 type_greatest(const Type *type) {
    return bits_mask(type->size) >> type->is_signed;
}

// Whether a value of it is a pointer, once arrays and functions have decayed.
static inline bool type_is_address(const Type *type) {
    return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION;
}

// C's integer promotions, and the decay of arrays and functions to pointers.
const Type *type_promote(TypeTable *table, const Type *type);
// C's usual arithmetic conversions.
const Type *type_common(TypeTable *table, const Type *a, const Type *b);
// Whether `from` converts to `to` by assignment with no cast and no warning.
bool type_assignable(const Type *to, const Type *from);
// Whether C takes them for one type, apart from an outermost const.
bool type_compatible(const Type *a, const Type *b);

// Appends a declaration of `name`, or the bare type if it is NULL: `int (*name)(char *)`.
void type_print(GString *out, const Type *type, const char *name);
// Appends the attribute, and a space, that says how a function is called, if it needs one.
void type_print_call(GString *out, const Type *function);
// As type_print, for a library's function, whose va_list parameters are spelled so.
void type_print_import(GString *out, const Type *type, const char *name);
// Appends `#include <header>`, unless `out` has that line.
void type_print_include(GString *out, const char *header);
// Appends the includes, typedefs and structs that these types need, each once and before its uses.
void type_print_definitions(GString *out, const Type *const *types, unsigned count);
