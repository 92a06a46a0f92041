// The statements of a structured function. Structuring makes them, and the printer reads them.
#pragma once

#include "decompile/tree.h"

// The instructions behind a statement: one address, or else two sets joined. NULL is empty.
typedef struct COrigin COrigin;
struct COrigin {
    uint64_t address;
    const COrigin *left, *right;
};

typedef struct {
    uint32_t uses;   // the gotos that name it
    uint32_t number; // from 1, in the order of the text
    // The positions of the first and last gotos that name it.
    uint32_t first_use, last_use;
} CLabel;

typedef enum {
    C_STEP,    // expr;
    C_DECLARE, // the variable `expr`, or that which the assignment `expr` gives its first value
    C_IF,      // if (expr) body else other
    C_FOR,     // for (other; expr; step) body, each part optional
    C_DO,      // do body while (expr);
    C_SWITCH,  // switch (expr) body, a list of C_CASE
    C_CASE,    // case values: body, the default if there are no values
    C_LABEL,
    C_GOTO,
    C_BREAK,
    C_CONTINUE,
    C_RETURN,
    C_STOP, // control does not come here; gone before printing
} CStmtKind;

// A list of statements is its first one.
struct CStmt {
    CStmtKind kind;
    uint32_t count; // of values
    CStmt *next, *body, *other;
    const CExpr *expr;
    union {
        const CExpr *step;
        const CExpr **values;
        CLabel *label;
    };
    const COrigin *origin;
    const char *comment; // lines to print before it, each ending in a newline; or NULL
};

static inline CStmt *c_statement(CTree *tree, CStmtKind kind, const CExpr *expr,
                                 const COrigin *origin) {
    CStmt *statement = arena_alloc(tree->arena, sizeof *statement);
    *statement = (CStmt){.kind = kind, .expr = expr, .origin = origin};
    return statement;
}

static inline const COrigin *c_join_origins(CTree *tree, const COrigin *a, const COrigin *b) {
    if (!a || !b || a == b)
        return a ? a : b;
    COrigin *both = arena_alloc(tree->arena, sizeof *both);
    *both = (COrigin){.left = a, .right = b};
    return both;
}
