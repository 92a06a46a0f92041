// Known names and types, carried from the table to the values, variables and text of a function.
// Each call does nothing for a function of which nothing is known.
#pragma once

#include "decompile/lower.h"
#include "program/known/body.h"

typedef VEC(DataUse) DataUses;

struct KnownValue {
    const Type *type;
    const char *name;
    const KnownVariable *variable; // that gave the name
};

// known_types.c
// Finds what each node is, and tells its class, so that the types spread through the program.
void known_infer(const Analysis *analysis, uint32_t function, Evidence *evidence, Arena *arena,
                 Arena *scratch);
// The same once classes have their types, where only names have changed.
void known_rename_values(const Analysis *analysis, uint32_t function, Evidence *evidence,
                         Arena *arena, Arena *scratch);
// Makes one class of the pointers to each struct that is declared with no members, as the handles
// of libraries are, so that inference gives it some. `evidence` is by function.
void known_join_opaque(const Analysis *analysis, const Evidence *evidence, Unifier *unifier);
// Once classes have their types: gives each node of known type a class of its own, in a new array.
void known_pin(const Analysis *analysis, uint32_t function, Evidence *evidence, Arena *arena);
// The declared type of a parameter or result, or NULL.
const Type *known_passed_type(const Analysis *analysis, uint32_t function, const Location *location,
                              Class *class);
// Whether notes can name this node. They count such nodes of an instruction from its last.
bool known_is_value(const IrFunc *f, const uint32_t *uses, IrRef ref);

// A use of each object that the user gave a type, so that its bytes stay together.
void known_add_uses(const Program *program, DataUses *uses, Arena *arena);

// known_variables.c
// What is given to an object that has several known variables as its members.
extern const char known_group_name[];
// Names and types the frame's objects. It follows lower_frame.
void known_frame(Lowering *l);
// Sets `given` in each variable that has a known name.
void known_variables(Lowering *l);

// For the schedule; it has room for the nodes that scheduling adds. NULL if nothing is known.
const Kin *known_kin(const Lowering *l);
// Whether a phi is another variable of the source than its input is.
bool known_are_apart(const Lowering *l, IrRef phi, IrRef input);

// known_calls.c
// Whether the call is one of this function type. If so, `order` has the place in the call's list of
// each argument.
bool known_match_call(const Body *body, const IrFunc *f, IrRef call, const Type *function,
                      uint32_t *order);
// The call through the callee's own type, or NULL if it must be cast. `function` may be NULL.
const CExpr *known_call(Lowering *l, IrRef call, const CExpr *callee, const Type *function);
// Reports a header's prototype that this call shows to be wrong.
void known_check_import(const Program *program, const Site *site);

// known_enums.c: names the numbers that meet a value of an enum's type.
void known_name_constants(CTree *tree, const Known *known, CFunction *function);

// known_text.c: follows lower_names. Puts the given names in place, and the comments.
void known_finish(CTree *tree, const LowerInput *input, CFunction *function);

// known_notes.c
// Sets the lowered function's `addresses`.
void known_find_addresses(Lowering *l);
// Notes that give the function and its variables the names that they now have.
const char *known_list_notes(Arena *arena, const Lowered *lowered);
