// Rewriting expressions and statements into their usual forms. Every rewrite keeps behaviour.
#pragma once

#include "decompile/statement.h"

// The variable that `step` assigns, if it is one that nothing else can see; or NULL.
static inline CVariable *tidy_assigned(const CExpr *step) {
    bool assigns = step->kind == C_ASSIGN || step->kind == C_INCREMENT;
    return assigns && step->a->kind == C_VARIABLE && !step->a->effects ? step->a->variable : NULL;
}

// The same, for `variable = value` only.
static inline CVariable *tidy_defined(const CExpr *step) {
    return step->op == C_ASSIGN ? tidy_assigned(step) : NULL;
}

uint32_t tidy_mentions(const CExpr *expr, const CVariable *variable);
// Whether `a` assigns a variable that `b` mentions.
bool tidy_disturbs(const CExpr *a, const CExpr *b);
// Whether `a` may write memory that `b` reads or writes.
bool tidy_overwrites(const CExpr *a, const CExpr *b);
// Whether the two may be evaluated in either order.
bool tidy_commute(const CExpr *a, const CExpr *b);
// Gives what to put for a part of an expression, or NULL to look at its operands.
typedef const CExpr *Mapping(const void *context, const CExpr *expr);
const CExpr *tidy_map(CTree *tree, const CExpr *expr, Mapping *mapping, const void *context);
const CExpr *tidy_replace(CTree *tree, const CExpr *expr, const CVariable *variable,
                          const CExpr *value);
// `expr` with `value` for its one mention of `variable`, if that does what evaluating `value`
// first did; or NULL.
const CExpr *tidy_embed(CTree *tree, const CExpr *expr, const CVariable *variable,
                        const CExpr *value);
// One expression for `step` and then `expr`, with no comma: `(c = next()) != 0`; or NULL.
const CExpr *tidy_embed_step(CTree *tree, const CExpr *step, const CExpr *expr);
// The same, with a comma if need be.
const CExpr *tidy_sequence(CTree *tree, const CExpr *step, const CExpr *expr);
// An expression of `type` with the value that assigning `expr` to that type gives.
const CExpr *tidy_convert(CTree *tree, const Type *type, const CExpr *expr);
// The reverse: `expr` less any cast that assigning it to `type` implies.
const CExpr *tidy_converted(const Type *type, const CExpr *expr);
// `expr` with the value that `step` assigns for its variable. `type`, unless it is NULL, is what
// the result is converted to.
const CExpr *tidy_substitute(CTree *tree, const Type *type, const CExpr *expr, const CExpr *step);
// `test ? a : b` for assigning to `type`, or NULL if it would be wrong or hard to read.
const CExpr *tidy_choice(CTree *tree, const Type *type, const CExpr *test, const CExpr *a,
                         const CExpr *b);

// `a = x; b = a;` as `b = a = x`, or NULL.
const CExpr *tidy_chain(CTree *tree, const CExpr *first, const CExpr *second);

// The comparison that holds with the operands exchanged.
CKind tidy_mirror(CKind comparison);
// Whether people more often write its opposite: `!a`, `a != b`, `a <= b` or `a >= b`.
bool tidy_is_negative(const CExpr *test);
// Whether they are equal, either way round.
bool tidy_same_test(const CExpr *a, const CExpr *b);
// The shortest form of an expression of which only the truth matters.
const CExpr *tidy_condition(CTree *tree, const CExpr *expr);
// The same for one whose value matters, and one whose value does not.
const CExpr *tidy_value(CTree *tree, const CExpr *expr);
const CExpr *tidy_step(CTree *tree, const CExpr *expr);

// Drops unused labels and needless `else`s, and gives loops their conditions.
void tidy_shape(CTree *tree, CFunction *function);
// Gives loops their headings and expressions their short forms.
void tidy_statements(CTree *tree, const Type *result, CStmt **list);
// Declares each variable that the body uses, and numbers the labels.
void tidy_declare(CTree *tree, CFunction *function);
