// Expressions, with the parentheses that C needs and those that -Wall asks for.
#include "decompile/print.h"

static const struct {
    const char *text;
    Binding binding;
} operators[] = {
    [C_CAST] = {"", BINDS_PREFIX},
    [C_NEGATE] = {"-", BINDS_PREFIX},
    [C_COMPLEMENT] = {"~", BINDS_PREFIX},
    [C_NOT] = {"!", BINDS_PREFIX},
    [C_DEREFERENCE] = {"*", BINDS_PREFIX},
    [C_ADDRESS] = {"&", BINDS_PREFIX},
    [C_MULTIPLY] = {"*", BINDS_MULTIPLY},
    [C_DIVIDE] = {"/", BINDS_MULTIPLY},
    [C_REMAINDER] = {"%", BINDS_MULTIPLY},
    [C_ADD] = {"+", BINDS_ADD},
    [C_SUBTRACT] = {"-", BINDS_ADD},
    [C_SHIFT_LEFT] = {"<<", BINDS_SHIFT},
    [C_SHIFT_RIGHT] = {">>", BINDS_SHIFT},
    [C_LESS] = {"<", BINDS_LESS},
    [C_LESS_EQUAL] = {"<=", BINDS_LESS},
    [C_GREATER] = {">", BINDS_LESS},
    [C_GREATER_EQUAL] = {">=", BINDS_LESS},
    [C_EQUAL] = {"==", BINDS_EQUAL},
    [C_NOT_EQUAL] = {"!=", BINDS_EQUAL},
    [C_BIT_AND] = {"&", BINDS_BIT_AND},
    [C_BIT_XOR] = {"^", BINDS_BIT_XOR},
    [C_BIT_OR] = {"|", BINDS_BIT_OR},
    [C_AND] = {"&&", BINDS_AND},
    [C_OR] = {"||", BINDS_OR},
    [C_CONDITIONAL] = {"", BINDS_CONDITIONAL},
    [C_ASSIGN] = {"", BINDS_ASSIGN},
    [C_INCREMENT] = {"", BINDS_POSTFIX},
    [C_COMMA] = {"", BINDS_COMMA},
};

void print_note_type(Printer *p, const Type *type) {
    if (!p->text)
        return;
    VEC_EACH (known, p->text->types)
        if (*known == type)
            return;
    VEC_PUSH(p->arena, p->text->types, type);
}

void print_type(Printer *p, const Type *type, const char *name) {
    print_note_type(p, type);
    type_print(p->out, type, name);
}

static void note_symbol(Printer *p, const CSymbol *symbol) {
    if (!p->text || g_hash_table_contains(p->symbols, symbol->name))
        return;
    CSymbol *copy = arena_copy(p->arena, symbol, sizeof *symbol);
    char *name = arena_text(p->arena, symbol->name);
    copy->name = name;
    copy->definition = arena_text(p->arena, symbol->definition);
    g_hash_table_add(p->symbols, name);
    VEC_PUSH(p->arena, p->text->symbols, copy);
    copy->needs = NULL;
    if (symbol->needs)
        note_symbol(p, symbol->needs);
}

void print_symbol(Printer *p, const CSymbol *symbol) {
    if (symbol->kind == C_TYPE_NAME) {
        print_type(p, symbol->type, NULL);
        return;
    }
    print_text(p, symbol->name);
    note_symbol(p, symbol);
}

// `a += 1` prints as `++a`.
static bool is_prefix_increment(const CExpr *expr) {
    return expr->kind == C_ASSIGN && (expr->op == C_ADD || expr->op == C_SUBTRACT) &&
           c_is_integer(expr->b, 1) && expr->a->type->kind != TYPE_BOOL;
}

static bool is_assignment(const CExpr *expr) {
    return expr->kind == C_ASSIGN && !is_prefix_increment(expr);
}

static Binding binding(const CExpr *expr) {
    if (expr->kind <= C_FLOAT || is_prefix_increment(expr))
        return BINDS_PREFIX; // a literal may have a sign or a cast
    if (expr->kind < C_CAST || expr->kind > C_COMMA)
        return BINDS_POSTFIX;
    return operators[expr->kind].binding;
}

static bool is_bitwise(CKind kind) {
    return kind >= C_BIT_AND && kind <= C_BIT_OR;
}

// Whether compilers warn of `inner` as a bare operand of `outer`.
static bool looks_mistaken(CKind outer, const CExpr *inner, bool is_left) {
    Binding inside = binding(inner);
    if (is_left && inner->kind == C_NOT)
        return c_is_comparison(outer) || is_bitwise(outer);
    if (outer == C_OR)
        return inner->kind == C_AND;
    if (outer == C_SHIFT_LEFT || outer == C_SHIFT_RIGHT)
        return inside == BINDS_ADD;
    if (is_bitwise(outer))
        return inner->kind != outer && (inside <= BINDS_LESS || inside == BINDS_ADD);
    return c_is_comparison(outer) && c_is_comparison(inner->kind);
}

static void print_operand(Printer *p, const CExpr *expr, Binding least, unsigned context) {
    if (expr->kind == C_INTEGER && least <= BINDS_PREFIX)
        print_integer(p, expr, context);
    else
        print_expr(p, expr, least);
}

// Prints a space and the operand, or starts a new line for one that would not fit.
static void print_next(Printer *p, const CExpr *expr, Binding least, unsigned context) {
    size_t start = p->out->len;
    unsigned hang = p->hang;
    p->hang = 0;
    print_text(p, " ");
    print_operand(p, expr, least, context);
    if (hang && p->out->len - p->line_start >= MAX(LINE_WIDTH, hang + LINE_WIDTH / 2)) {
        g_string_truncate(p->out, start);
        if (start - p->line_start > hang + 2 * INDENT)
            print_new_line(p, hang);
        else
            print_text(p, " ");
        p->hang = hang + INDENT;
        print_operand(p, expr, least, context);
    }
    p->hang = hang;
}

void print_converted(Printer *p, const CExpr *expr, Binding least) {
    print_operand(p, expr, least, LITERAL_CONVERTED);
}

// The context of a literal that meets `other` in the operation `kind`.
static unsigned literal_context(CKind kind, const CExpr *literal, const CExpr *other) {
    const Type *own = literal->type, *met = other->type;
    bool converted = false;
    if (own->kind == TYPE_POINTER)
        converted = kind == C_EQUAL || kind == C_NOT_EQUAL ||
                    (kind == C_CONDITIONAL && other->kind != C_INTEGER);
    else if (met->kind != TYPE_INT && met->kind != TYPE_BOOL)
        converted = true;
    else if (other->kind != C_INTEGER)
        converted = met->size > own->size ||
                    (met->size == own->size && (own->is_signed || !met->is_signed));
    return (converted ? LITERAL_CONVERTED : 0) | (is_bitwise(kind) ? LITERAL_BITS : 0);
}

// The operands of a chain of `&&` or of `||`, however it nests.
static void print_chain(Printer *p, CKind kind, const CExpr *expr, bool is_first) {
    if (expr->kind != kind) {
        Binding least = looks_mistaken(kind, expr, false) ? BINDS_POSTFIX : operators[kind].binding;
        (is_first ? print_operand : print_next)(p, expr, least, LITERAL_CONVERTED);
        return;
    }
    print_chain(p, kind, expr->a, is_first);
    print_text(p, kind == C_AND ? " &&" : " ||");
    print_chain(p, kind, expr->b, false);
}

static void print_binary(Printer *p, const CExpr *expr) {
    CKind kind = expr->kind;
    Binding own = operators[kind].binding;
    bool is_shift = own == BINDS_SHIFT;
    print_operand(p, expr->a, looks_mistaken(kind, expr->a, true) ? BINDS_POSTFIX : own,
                  is_shift ? 0 : literal_context(kind, expr->a, expr->b));
    print_text(p, " ");
    print_text(p, operators[kind].text);
    Binding least = looks_mistaken(kind, expr->b, false) ? BINDS_POSTFIX : own + 1;
    unsigned context = is_shift ? LITERAL_CONVERTED : literal_context(kind, expr->b, expr->a);
    if (expr->b->tokens > 4) {
        print_next(p, expr->b, least, context);
    } else {
        print_text(p, " ");
        print_operand(p, expr->b, least, context);
    }
}

static void print_prefix(Printer *p, const CExpr *expr) {
    print_text(p, operators[expr->kind].text);
    size_t start = p->out->len;
    print_expr(p, expr->a, BINDS_PREFIX);
    if (expr->kind == C_NEGATE && p->out->str[start] == '-')
        g_string_insert_c(p->out, (gssize)start, ' ');
}

static void print_assignment(Printer *p, const CExpr *expr) {
    if (is_prefix_increment(expr)) {
        print_text(p, expr->op == C_ADD ? "++" : "--");
        print_expr(p, expr->a, BINDS_PREFIX);
        return;
    }
    print_expr(p, expr->a, BINDS_PREFIX);
    print_text(p, " ");
    print_text(p, operators[expr->op].text);
    print_text(p, "= ");
    print_operand(p, expr->b, BINDS_ASSIGN,
                  expr->op == C_ASSIGN ? LITERAL_CONVERTED
                                       : literal_context(expr->op, expr->b, expr->a));
}

static void print_conditional(Printer *p, const CExpr *expr) {
    // Clang suspects arithmetic that ends in a truth value.
    const CExpr *test = expr->a;
    bool is_suspect = binding(test) >= BINDS_BIT_OR && binding(test) <= BINDS_MULTIPLY &&
                      !c_is_comparison(test->kind) && c_is_boolean(test->b);
    print_expr(p, test, is_suspect ? BINDS_PREFIX : BINDS_OR);
    print_text(p, " ?");
    print_next(p, expr->b, BINDS_OR, literal_context(C_CONDITIONAL, expr->b, expr->c));
    print_text(p, " :");
    unsigned context = literal_context(C_CONDITIONAL, expr->c, expr->b);
    bool follows_type = expr->b->kind == C_INTEGER && expr->b->type == expr->c->type;
    print_next(p, expr->c, BINDS_CONDITIONAL, follows_type ? LITERAL_CONVERTED : context);
}

// Items from `converted` on have no declared type to convert to.
static void print_items(Printer *p, const CExpr *expr, uint64_t converted) {
    for (uint32_t i = 0; i < expr->count; i++) {
        const CExpr *item = expr->items[i];
        if (i)
            print_text(p, ",");
        bool is_null = item->type->kind == TYPE_POINTER && p->text;
        (i ? print_next : print_operand)(p, item, BINDS_ASSIGN,
                                         i < converted || is_null ? LITERAL_CONVERTED : 0);
    }
}

static void print_initialiser(Printer *p, const CExpr *expr) {
    bool is_struct = expr->type->kind == TYPE_STRUCT, is_first = true;
    print_text(p, "{");
    for (uint32_t i = 0; i < expr->count; i++) {
        if (is_struct && c_is_integer(expr->items[i], 0))
            continue;
        print_text(p, is_first ? "" : ", ");
        if (is_struct)
            g_string_append_printf(p->out, ".%s = ", expr->type->fields[i].name);
        print_converted(p, expr->items[i], BINDS_ASSIGN);
        is_first = false;
    }
    print_text(p, is_first ? "0}" : "}");
}

static void print_member(Printer *p, const CExpr *expr) {
    bool is_arrow = expr->a->kind == C_DEREFERENCE;
    print_note_type(p, expr->a->type);
    print_expr(p, is_arrow ? expr->a->a : expr->a, BINDS_POSTFIX);
    print_text(p, is_arrow ? "->" : ".");
    print_text(p, expr->field->name);
}

static void print_bare(Printer *p, const CExpr *expr) {
    const CExpr *a = expr->a;
    switch (expr->kind) {
    case C_INTEGER: print_integer(p, expr, 0); break;
    case C_FLOAT: print_float(p, expr); break;
    case C_STRING: print_string(p, expr); break;
    case C_VARIABLE: print_text(p, expr->variable->name); break;
    case C_SYMBOL: print_symbol(p, expr->symbol); break;
    case C_CAST:
        print_text(p, "(");
        print_type(p, expr->type, NULL);
        print_text(p, ")");
        print_operand(p, a, BINDS_PREFIX, expr->type->kind == TYPE_POINTER ? 0 : LITERAL_CONVERTED);
        break;
    case C_NEGATE:
    case C_COMPLEMENT:
    case C_NOT:
    case C_DEREFERENCE:
    case C_ADDRESS: print_prefix(p, expr); break;
    case C_AND:
    case C_OR: print_chain(p, expr->kind, expr, true); break;
    case C_CONDITIONAL: print_conditional(p, expr); break;
    case C_ASSIGN: print_assignment(p, expr); break;
    case C_INCREMENT:
        print_expr(p, a, BINDS_POSTFIX);
        print_text(p, expr->op == C_ADD ? "++" : "--");
        break;
    case C_COMMA:
        print_expr(p, a, BINDS_COMMA);
        print_text(p, ", ");
        print_expr(p, expr->b, BINDS_COMMA);
        break;
    case C_INDEX:
        print_expr(p, a, BINDS_POSTFIX);
        print_text(p, "[");
        print_converted(p, expr->b, BINDS_ASSIGN);
        print_text(p, "]");
        break;
    case C_MEMBER: print_member(p, expr); break;
    case C_CALL:
        print_expr(p, a, BINDS_POSTFIX);
        print_text(p, "(");
        print_items(p, expr, (a->type->kind == TYPE_POINTER ? a->type->target : a->type)->count);
        print_text(p, ")");
        break;
    case C_COMPOUND:
        if (expr->style == C_INITIALISER) {
            print_initialiser(p, expr);
            break;
        }
        print_text(p, "(");
        print_type(p, expr->type, NULL);
        print_text(p, "){");
        print_items(p, expr, expr->count);
        print_text(p, "}");
        break;
    default: print_binary(p, expr);
    }
}

void print_expr(Printer *p, const CExpr *expr, Binding least) {
    if (binding(expr) >= least) {
        print_bare(p, expr);
        return;
    }
    print_text(p, "(");
    print_bare(p, expr);
    print_text(p, ")");
}

void print_condition(Printer *p, const CExpr *expr) {
    print_expr(p, expr, is_assignment(expr) ? BINDS_PREFIX : BINDS_COMMA);
}

void c_print_expr(GString *out, const CExpr *expr) {
    Printer printer = {.out = out};
    print_operand(&printer, expr, BINDS_ASSIGN,
                  expr->type->kind == TYPE_POINTER ? LITERAL_CONVERTED : 0);
}
