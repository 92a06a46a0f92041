// From a scheduled function to C in goto form.
//
// The C for a node need not have the node's width. All that holds is that converting it to an
// integer of that width gives the node's bits, so most extensions and truncations need no cast.
// An operation that depends on more asks for an exact value.
#pragma once

#include "decompile/idiom.h"
#include "decompile/infer.h"
#include "decompile/schedule.h"

typedef struct {
    const Analysis *analysis;
    const Globals *globals;
    const CSymbol *symbols; // by function
    const Evidence *evidence;
    uint32_t function;
    bool lists_notes;
} LowerInput;

typedef struct {
    CFunction function;
    const char *failure;
    uint32_t intrinsics;
    VEC(const char *) stems; // by variable: what its name should start with
    const char **addresses;  // by variable, if `lists_notes`: how a note on it starts, or NULL
    uint32_t address_count;
    const char *member_notes;
} Lowered;

Lowered lower_function(CTree *tree, const LowerInput *input);
// Names the variables that structuring has left.
void lower_names(const Idioms *idioms, const Lowered *lowered);

// The rest is shared by the lower_*.c files.

typedef struct {
    CTree *tree;
    TypeTable *types;
    const Convention *convention;
    const Body *body;
    const Evidence *evidence;
    const Globals *globals;
    Known *known;       // may be NULL
    bool hides_callees; // a function behind a pointer may take or return a struct
    const IrFunc *f;
    Schedule schedule;
    Lowered out;
    CVariable **parameters; // by location
    CVariable **variables;  // by web
    CVariable **objects;    // by object of the frame
    CBlock first;           // steps that go before all others
    IrRef last_step;
    // How many of the block's last steps are `v = m++` with one read of v to come; and how many
    // were before the last step.
    uint32_t increments, earlier_increments;
    Point point;
    IrRef defining; // is printed as its expression, though it has a variable
} Lowering;

// How the C value, taken as a number, reads the node's bits.
enum { AS_SIGNED = 1, AS_UNSIGNED = 2, AS_EITHER = 3 };

typedef struct {
    const CExpr *expr;
    uint8_t size;  // of the node
    uint8_t exact; // AS_SIGNED, AS_UNSIGNED, both or neither
} Value;

// lower.c
const Type *lower_type(const Lowering *l, IrRef ref);
bool lower_is_variable(const Lowering *l, IrRef ref);
// The node's operation if it is printed in place, and else IR_NONE.
IrOp lower_op(const Lowering *l, IrRef ref);
CVariable *lower_new_variable(Lowering *l, const Type *type, const char *stem);
// Whether it is a scalar of a struct parameter.
bool lower_is_member(const Lowering *l, IrRef ref);
const CExpr *lower_variable(Lowering *l, IrRef ref);

// lower_value.c
Value value_of(const CExpr *expr, unsigned size, unsigned exact);
// In whatever type comes naturally.
Value lower_value(Lowering *l, IrRef ref);
Value lower_bits(Lowering *l, IrRef ref);
Value lower_exact(Lowering *l, IrRef ref, bool is_signed);
const CExpr *lower_float(Lowering *l, IrRef ref);
// What assigning to `type` turns into the node's bits.
const CExpr *lower_as(Lowering *l, IrRef ref, const Type *type);
// In a type that C passes unchanged where there is no prototype.
const CExpr *lower_promoted(Lowering *l, IrRef ref, bool is_float);
Value value_constant(Lowering *l, uint64_t bits, unsigned size, bool is_signed, CStyle style);
Value value_bits(Lowering *l, Value value);
Value value_exact(Lowering *l, Value value, bool is_signed);
// In a type at least as wide as the node.
Value value_wide(Lowering *l, Value value);
const CExpr *value_as(Lowering *l, Value value, const Type *type);
// An operator whose low bits depend only on those of its operands.
Value value_modular(Lowering *l, CKind kind, Value a, Value b);
Value value_add_constant(Lowering *l, Value a, int64_t constant);

// lower_ops.c, lower_compare.c
Value lower_operation(Lowering *l, IrRef ref);
Value lower_select(Lowering *l, IrRef ref, const Type *type);
const CExpr *lower_comparison(Lowering *l, IrRef ref);
// The node as a test for overflow, or NULL.
const CExpr *lower_overflow(Lowering *l, const IrNode *node);
// A constant that is compared with `other` or stored like it.
CStyle lower_style(const Lowering *l, IrRef constant, IrRef other);

// lower_memory.c
// The address as a pointer, or NULL if none of its terms is one. `target` may be NULL.
const CExpr *lower_pointer(Lowering *l, IrRef ref, const Type *target);
// An ADDR that is compared, which may mean the end of the object before it.
const CExpr *lower_compared(Lowering *l, IrRef ref);
// What is at the address, in a type as wide as `type`, and a float if that is one.
const CExpr *lower_object(Lowering *l, IrRef ref, const Type *type, bool any_kind);
const CExpr *lower_load(Lowering *l, IrRef ref, const Type *type);

// lower_vector.c
const CExpr *lower_vector(Lowering *l, IrRef ref, const Type *type);
const CExpr *value_vector(Lowering *l, Value value, const Type *type);
// An INSERT that ends a row of small lanes, as a vector; or NULL.
const CExpr *lower_many_lanes(Lowering *l, IrRef ref);
// Where an INSERT's two halves lie, if this statement loads them side by side; or 0.
IrRef lower_halves_address(Lowering *l, IrRef ref);
// An EXTRACT from a vector, as its element; or NULL.
const CExpr *lower_lane(Lowering *l, IrRef ref);
// The stores of a vector's two halves as one assignment, or NULL.
const CExpr *lower_vector_store(Lowering *l, IrRef first, IrRef second);

// lower_frame.c
void lower_frame(Lowering *l);
const CExpr *lower_allocation(Lowering *l, IrRef ref);

// lower_struct.c
// The scalar with this index in a struct.
const CExpr *lower_member(Lowering *l, const CExpr *whole, uint64_t index);
// The struct that has these scalars.
const CExpr *lower_struct(Lowering *l, const IrRef *values, const Type *type);
// The first of `*count` steps as one assignment, if they store each member of one struct; or NULL.
// Leaves in `*count` how many they are.
const CExpr *lower_struct_store(Lowering *l, const IrRef *steps, uint32_t *count);
// Moves each call that gives a struct into the next statement, if nothing else uses the struct.
void lower_embed_structs(Lowering *l);
// The object of this type at an address.
const CExpr *lower_whole(Lowering *l, IrRef address, const Type *type);

// lower_call.c: calls, and the effects that print as calls.
const CExpr *lower_call(Lowering *l, IrRef ref);
const CExpr *lower_effect(Lowering *l, IrRef ref);

// lower_library.c
// Calls the library's function, or the compiler's if the program has taken its name.
const CExpr *call_library(Lowering *l, const char *name, const Type *result,
                          const CExpr *const *arguments, unsigned count);
// The node's `call`, or the plainer form that it stands for.
const CExpr *call_plainly(Lowering *l, IrRef ref, const CExpr *call);
// An intrinsic of program/idioms.h.
const CExpr *call_idiom(Lowering *l, IrRef ref);
const CExpr *call_copy(Lowering *l, const IrNode *node);
const CExpr *call_fill(Lowering *l, const IrNode *node);
const CExpr *call_va_start(Lowering *l, const IrNode *node);
// va_list if that object of the frame is one, and else `type`.
const Type *call_list_type(const Lowering *l, uint32_t object, const Type *type);

// lower_helpers.c
// Calls a function of the compiler's, or of ours if it has a definition.
const CExpr *call_builtin(Lowering *l, const char *name, const char *definition, const Type *result,
                          const CExpr *const *arguments, unsigned count);
// The same, for one that only computes.
const CExpr *call_pure(Lowering *l, const char *name, const char *definition, const Type *result,
                       const CExpr *const *arguments, unsigned count);
// An EXTRACT from, or an INSERT or ZEXT to, a float of 10 bytes.
const CExpr *call_extended_piece(Lowering *l, const IrNode *node);
const CExpr *call_bit_cast(Lowering *l, const CExpr *a, unsigned size, bool to_float);
// ROTL, BSWAP, POPCNT, CLZ or CTZ.
const CExpr *call_bit_function(Lowering *l, const IrNode *node);
// FMA, FABS, FSQRT or FROUND.
const CExpr *call_float_function(Lowering *l, const IrNode *node);

static inline const Type *lower_int(const Lowering *l, unsigned size, bool is_signed) {
    return type_int(l->types, size > 8 ? 16 : size, is_signed);
}

static inline const Type *lower_any_pointer(const Lowering *l) {
    return type_pointer(l->types, type_void(l->types));
}
