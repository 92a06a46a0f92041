// What the parts of the printer share: statements (print.c), expressions and literals.
#pragma once

#include "decompile/tree.h"

enum { INDENT = 4, LINE_WIDTH = 100 };

typedef struct {
    GString *out;
    // These three are NULL for an expression outside any function, which may use no header.
    Arena *arena;
    CText *text;
    GHashTable *symbols; // the names in text->symbols
    uint32_t line;
    size_t line_start;
    unsigned hang; // the indentation of a statement's further lines; 0 keeps it on one
} Printer;

// From the loosest binding to the tightest.
typedef enum {
    BINDS_COMMA,
    BINDS_ASSIGN,
    BINDS_CONDITIONAL,
    BINDS_OR,
    BINDS_AND,
    BINDS_BIT_OR,
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_EQUAL,
    BINDS_LESS,
    BINDS_SHIFT,
    BINDS_ADD,
    BINDS_MULTIPLY,
    BINDS_PREFIX,
    BINDS_POSTFIX,
} Binding;

// Most pieces are a few bytes, for which a call to GLib costs more than the copy.
static inline void print_bytes(Printer *p, const char *bytes, size_t count) {
    GString *out = p->out;
    if (out->len + count >= out->allocated_len) {
        g_string_append_len(out, bytes, (gssize)count);
        return;
    }
    memcpy(out->str + out->len, bytes, count);
    out->len += count;
    out->str[out->len] = '\0';
}

static inline void print_text(Printer *p, const char *text) {
    print_bytes(p, text, strlen(text));
}

void print_new_line(Printer *p, unsigned indentation);
void print_note_type(Printer *p, const Type *type);
void print_type(Printer *p, const Type *type, const char *name);
void print_symbol(Printer *p, const CSymbol *symbol);

// In parentheses if it binds more loosely than `least`.
void print_expr(Printer *p, const CExpr *expr, Binding least);
// The same, where C converts the value as if by assignment, so a literal needs no suffix.
void print_converted(Printer *p, const CExpr *expr, Binding least);
void print_condition(Printer *p, const CExpr *expr);

// Where a literal stands.
enum {
    LITERAL_CONVERTED = 1, // only its value matters, and not its type
    LITERAL_BITS = 2,      // an operand of &, | or ^
};

void print_number(Printer *p, uint64_t value, unsigned base);
void print_integer(Printer *p, const CExpr *expr, unsigned context);
void print_float(Printer *p, const CExpr *expr);
void print_string(Printer *p, const CExpr *expr);
