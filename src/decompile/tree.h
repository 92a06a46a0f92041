// The typed C tree. Every expression has the type that a C compiler would give its printed form,
// so the printer adds parentheses and nothing else.
#pragma once

#include "base/bits.h"
#include "types/type.h"

// Something declared outside functions. The printer reports those that a function uses.
typedef enum {
    C_FUNCTION, // of this program
    C_IMPORT,   // a function or object of another
    C_GLOBAL,
    C_HELPER,    // ours, defined by `definition`
    C_BUILTIN,   // the compiler's, or from the freestanding header that `definition` names
    C_CONSTANT,  // a name for the int that `definition` spells
    C_TYPE_NAME, // the type itself, as a macro's argument
} CSymbolKind;

typedef struct CSymbol {
    CSymbolKind kind;
    const char *name;
    const Type *type;
    uint64_t address;
    const char *definition;
    const struct CSymbol *needs; // what the definition uses, or NULL
    uint8_t lacks;               // the effects that calling it does not have
} CSymbol;

typedef struct {
    const char *name;
    const Type *type;
    const char *given; // the name that debug data or the user gives it, as hostile text; or NULL
    uint32_t index;    // in its function's variables
    uint32_t align;    // when it needs more than its type's
    bool is_parameter, is_volatile;
    // Its address is taken, so stores and calls may change it. Set before c_variable is called.
    bool in_memory;
} CVariable;

typedef enum {
    C_INTEGER, // `value`, in the expression's type; of a pointer type, only 0
    C_FLOAT,   // `value` holds the bits
    C_STRING,  // `text`, of `count` bytes before its final NUL; the type is char *
    C_VARIABLE,
    C_SYMBOL,
    C_CAST,
    C_NEGATE,
    C_COMPLEMENT,
    C_NOT,
    C_DEREFERENCE,
    C_ADDRESS,
    C_MULTIPLY,
    C_DIVIDE,
    C_REMAINDER,
    C_ADD,
    C_SUBTRACT,
    C_SHIFT_LEFT,
    C_SHIFT_RIGHT,
    C_LESS,
    C_LESS_EQUAL,
    C_GREATER,
    C_GREATER_EQUAL,
    C_EQUAL,
    C_NOT_EQUAL,
    C_BIT_AND,
    C_BIT_XOR,
    C_BIT_OR,
    C_AND,
    C_OR,
    C_CONDITIONAL, // a ? b : c
    C_ASSIGN,      // a = b, or a op= b when `op` is not C_ASSIGN
    C_INCREMENT,   // a++ or a--, by `op`: C_ADD or C_SUBTRACT
    C_COMMA,
    C_INDEX,    // a[b]
    C_MEMBER,   // a.field, printed as p->field when a is *p
    C_CALL,     // a(items)
    C_COMPOUND, // (type){items}
} CKind;

// How a person would write an integer. C_ANY_BASE leaves it to the printer.
typedef enum { C_ANY_BASE, C_HEX, C_OCTAL, C_CHARACTER, C_INITIALISER } CStyle;

// What evaluating an expression may do.
enum {
    C_READS = 1,   // memory
    C_WRITES = 2,  // memory, as any call may
    C_ASSIGNS = 4, // a variable
    C_TRAPS = 8,
    C_CHANGES = C_WRITES | C_ASSIGNS,
};

// Expressions are immutable, and may be shared. Only the functions below make them.
typedef struct CExpr CExpr;
struct CExpr {
    CKind kind : 8, op : 8;
    CStyle style : 8;
    uint8_t effects;
    uint32_t count;
    uint32_t tokens;    // roughly, when printed
    uint32_t variables; // the c_variable_bit of each that it mentions
    const Type *type;
    const CExpr *a, *b, *c;
    union {
        Uint128 value;
        const char *text;
        CVariable *variable;
        const CSymbol *symbol;
        const TypeField *field;
        const CExpr **items;
    };
};

// Where expressions and statements are made.
typedef struct {
    Arena *arena;
    TypeTable *types;
    GHashTable *declared; // the plain types of the structs whose members are no guess, or NULL
} CTree;

// These work out the result's type by C's rules, and add no casts.
// The value is cut to the type's width. A type narrower than int gives that value as an int.
const CExpr *c_integer(CTree *tree, const Type *type, Uint128 value, CStyle style);
const CExpr *c_float(CTree *tree, const Type *type, Uint128 bits);
const CExpr *c_string(CTree *tree, const char *text, uint32_t length);
const CExpr *c_variable(CTree *tree, CVariable *variable);
const CExpr *c_symbol(CTree *tree, const CSymbol *symbol);
// Gives `a` itself if it has that type already.
const CExpr *c_cast(CTree *tree, const Type *type, const CExpr *a);
// `*&x` and `&*x` give x; `*(p + i)` gives p[i]; `*array` gives array[0]; `&p[i]` gives p + i.
const CExpr *c_unary(CTree *tree, CKind kind, const CExpr *a);
// The binary operators, C_ASSIGN, C_COMMA and C_INDEX.
const CExpr *c_binary(CTree *tree, CKind kind, const CExpr *a, const CExpr *b);
// `a op= b`, or `a++` or `a--` if `b` is NULL.
const CExpr *c_update(CTree *tree, CKind op, const CExpr *a, const CExpr *b);
const CExpr *c_conditional(CTree *tree, const CExpr *a, const CExpr *b, const CExpr *c);
const CExpr *c_member(CTree *tree, const CExpr *a, const TypeField *field);
// Both copy `items`.
const CExpr *c_call(CTree *tree, const CExpr *callee, const CExpr *const *items, uint32_t count);
const CExpr *c_compound(CTree *tree, const Type *type, const CExpr *const *items, uint32_t count);
// The braces of a declaration. Of a struct, the members that are not 0 are printed by name.
const CExpr *c_initialiser(CTree *tree, const Type *type, const CExpr *const *items,
                           uint32_t count);
// The opposite of a condition, exact for NaN too.
const CExpr *c_negate(CTree *tree, const CExpr *condition);
bool c_equal(const CExpr *a, const CExpr *b);
// A copy of `expr` with other operands, which must convert as the old ones did.
const CExpr *c_rebuild(CTree *tree, const CExpr *expr, const CExpr *const *operands);
// Whether the value is always 0 or 1.
bool c_is_boolean(const CExpr *a);
// A C_INTEGER's value, negative if its type makes it so.
Int128 c_integer_value(const CExpr *integer);

static inline bool c_is_integer(const CExpr *a, Uint128 value) {
    return a->kind == C_INTEGER && a->value == value;
}

// Operands in the order written: a, b and c, or else any callee and then the items.
static inline uint32_t c_operand_count(const CExpr *expr) {
    if (expr->kind >= C_CALL)
        return expr->count + (expr->kind == C_CALL);
    return expr->c ? 3 : expr->b ? 2 : expr->a != NULL;
}

static inline const CExpr *c_operand(const CExpr *expr, uint32_t index) {
    if (expr->kind == C_COMPOUND)
        return expr->items[index];
    if (expr->kind == C_CALL)
        return index ? expr->items[index - 1] : expr->a;
    return index == 0 ? expr->a : index == 1 ? expr->b : expr->c;
}

// A hash, so that most searches for a variable end at once.
static inline uint32_t c_variable_bit(const CVariable *variable) {
    return 1U << ((uintptr_t)variable * 0x9e3779b97f4a7c15 >> 59);
}

static inline bool c_is_comparison(CKind kind) {
    return kind >= C_LESS && kind <= C_NOT_EQUAL;
}

// A function in goto form, as lowering hands it to structuring.
typedef struct {
    const CExpr *expr;
    uint64_t address; // of the instruction behind it
} CStep;

typedef enum {
    C_EXIT_GOTO,
    C_EXIT_BRANCH, // to successor 0 if `value` is true, else to successor 1
    C_EXIT_SWITCH,
    C_EXIT_RETURN, // `value` is NULL in a void function
    C_EXIT_NONE,   // the last step does not come back
} CExit;

typedef struct {
    const CExpr *value; // a C_INTEGER
    uint32_t successor; // an index into the block's successors
} CCase;

typedef struct {
    uint64_t address; // for source order: blocks made for an edge have their predecessor's
    VEC(CStep) steps;
    CExit exit;
    const CExpr *value;
    uint64_t exit_address;
    Indices successors;
    VEC(CCase) cases;
    int32_t fallback; // a switch's default successor, or -1 if no other value occurs
} CBlock;

typedef struct CStmt CStmt;

typedef struct {
    const CSymbol *symbol;
    const CSymbol *attribute; // a macro that goes before the definition, or NULL
    bool is_static, no_return;
    bool is_unoptimised;        // so its blocks are those of the source, and stay apart
    VEC(CVariable *) variables; // the parameters first, in order
    VEC(CBlock) blocks;         // block 0 is the entry; blocks may be empty
    CStmt *body;                // set by c_structure
    const char *comment;        // as a statement's
} CFunction;

// Turns the blocks into statements as a person would write them, and places the declarations.
// `variables` is left with those in use, in the order of the text.
void c_structure(CTree *tree, CFunction *function);

typedef struct {
    uint32_t line; // from 0, within the function's text
    uint64_t address;
} CLine;

typedef struct {
    const char *text;             // the definition, ending in a newline
    const char *prototype;        // its head alone, with no `static` and no semicolon
    VEC(CLine) lines;             // sorted by line; a line may have several addresses
    VEC(const CSymbol *) symbols; // used, each once, in order of first use; copied to the arena
    VEC(const Type *) types;      // named in the text, likewise
    uint32_t gotos;
} CText;

// Prints a structured function into `arena`, which may outlive the tree.
CText c_print_function(Arena *arena, const CFunction *function);
void c_print_expr(GString *out, const CExpr *expr);
