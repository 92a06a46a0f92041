// Functions and statements, in K&R layout.
#include "decompile/print.h"

#include "decompile/statement.h"

enum { DECLARATION_WIDTH = 90 };

typedef struct {
    Printer printer;

    unsigned depth;
    Arena scratch; // where the list of lines grows
} Page;

static void put(Page *page, const char *text) {
    print_text(&page->printer, text);
}

void print_new_line(Printer *p, unsigned indentation) {
    static const char margin[] = "\n                                ";
    unsigned most = sizeof margin - 2;
    p->line++;
    p->line_start = p->out->len;
    print_bytes(p, margin, 1 + MIN(indentation, most));
    for (; indentation > most; indentation -= most)
        print_bytes(p, margin + 1, MIN(indentation - most, most));
}

static void new_line(Page *page, unsigned depth) {
    print_new_line(&page->printer, depth * INDENT);
    page->printer.hang = (depth + 2) * INDENT;
}

static void note_origin(Page *page, const COrigin *origin) {
    for (; origin && origin->left; origin = origin->left)
        note_origin(page, origin->right);
    if (!origin)
        return;
    CText *text = page->printer.text;
    for (uint32_t i = text->lines.count; i-- && text->lines.at[i].line == page->printer.line;)
        if (text->lines.at[i].address == origin->address)
            return;
    VEC_PUSH(&page->scratch, text->lines, (CLine){page->printer.line, origin->address});
}

static void print_variable(Page *page, const CVariable *variable) {
    Printer *p = &page->printer;
    if (variable->align)
        g_string_append_printf(p->out, "_Alignas(%u) ", variable->align);
    print_type(p, variable->type,
               variable->is_volatile ? arena_printf(p->arena, "volatile %s", variable->name)
                                     : variable->name);
}

static void print_declaration(Page *page, const CExpr *expr) {
    print_variable(page, (expr->kind == C_ASSIGN ? expr->a : expr)->variable);
    if (expr->kind == C_ASSIGN) {
        put(page, " = ");
        print_converted(&page->printer, expr->b, BINDS_ASSIGN);
    }
}

// The stars before the name, or -1 if the variable needs a declaration of its own.
static int count_stars(const CVariable *variable) {
    const Type *type = variable->type;
    int stars = 0;
    for (; type->kind == TYPE_POINTER && !type->alias; type = type->target, stars++)
        if (type->is_const)
            return -1;
    bool is_derived = !type->alias && (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION);
    return is_derived || variable->align || variable->is_volatile ? -1 : stars;
}

static bool is_bare_declaration(const CStmt *s) {
    return s && s->kind == C_DECLARE && s->expr->kind == C_VARIABLE;
}

// Prints as many variables of one type as fit on the line, and returns the last.
static const CStmt *print_declarations(Page *page, const CStmt *s) {
    print_declaration(page, s->expr);
    int stars = is_bare_declaration(s) ? count_stars(s->expr->variable) : -1;
    while (stars >= 0 && is_bare_declaration(s->next) && s->next->expr->type == s->expr->type &&
           count_stars(s->next->expr->variable) == stars &&
           page->printer.out->len - page->printer.line_start < DECLARATION_WIDTH) {
        s = s->next;
        put(page, ", ");
        for (int i = 0; i < stars; i++)
            put(page, "*");
        put(page, s->expr->variable->name);
    }
    put(page, ";");
    return s;
}

static void print_list(Page *page, const CStmt *list);

static void print_indented(Page *page, const CStmt *list) {
    page->depth++;
    print_list(page, list);
    page->depth--;
}

static void print_braced(Page *page, const CStmt *list) {
    put(page, " {");
    print_indented(page, list);
    new_line(page, page->depth);
    put(page, "}");
}

// Whether the list is one statement that reads well with no braces, and takes no `else`.
static bool is_simple(const CStmt *list, bool before_else) {
    if (!list || list->next)
        return false;
    switch (list->kind) {
    case C_IF: return !before_else && !list->other && is_simple(list->body, false);
    case C_FOR: return !list->body || is_simple(list->body, before_else);
    case C_DECLARE:
    case C_DO:
    case C_SWITCH:
    case C_LABEL: return false;
    default: return true;
    }
}

// Returns whether it used braces.
static bool print_body(Page *page, const CStmt *list, bool before_else) {
    if (is_simple(list, before_else)) {
        print_indented(page, list);
        return false;
    }
    print_braced(page, list);
    return true;
}

static void continue_after(Page *page, bool brace) {
    if (brace)
        put(page, " ");
    else
        new_line(page, page->depth);
}

static void print_test(Page *page, const char *keyword, const CStmt *s) {
    note_origin(page, s->origin);
    put(page, keyword);
    print_condition(&page->printer, s->expr);
    put(page, ")");
}

static void print_if(Page *page, const CStmt *s) {
    for (;; s = s->other) {
        print_test(page, "if (", s);
        bool brace = print_body(page, s->body, s->other);
        if (!s->other)
            return;
        continue_after(page, brace);
        put(page, "else");
        if (s->other->kind != C_IF || s->other->next)
            break;
        put(page, " ");
    }
    print_body(page, s->other, false);
}

static void print_for(Page *page, const CStmt *s) {
    Printer *p = &page->printer;
    if (s->expr && !s->other && !s->step) {
        print_test(page, "while (", s);
    } else {
        put(page, "for (");
        if (s->other && s->other->kind == C_DECLARE)
            print_declaration(page, s->other->expr);
        else if (s->other)
            print_expr(p, s->other->expr, BINDS_COMMA);
        note_origin(page, s->other ? s->other->origin : NULL);
        put(page, s->expr ? "; " : ";");
        if (s->expr)
            print_condition(p, s->expr);
        put(page, s->step ? "; " : ";");
        if (s->step)
            print_expr(p, s->step, BINDS_COMMA);
        put(page, ")");
    }
    if (s->body) {
        print_body(page, s->body, false);
        return;
    }
    new_line(page, page->depth + 1);
    put(page, ";");
}

static void print_case(Page *page, const CStmt *s) {
    if (!s->count) {
        new_line(page, page->depth);
        put(page, "default:");
    }
    for (uint32_t i = 0; i < s->count; i++) {
        new_line(page, page->depth);
        put(page, "case ");
        print_converted(&page->printer, s->values[i], BINDS_CONDITIONAL);
        put(page, ":");
    }
    bool declares = false;
    for (const CStmt *inner = s->body; inner; inner = inner->next)
        declares |= inner->kind == C_DECLARE;
    if (declares)
        print_braced(page, s->body);
    else if (s->body)
        print_indented(page, s->body);
    else if (!s->next)
        put(page, ";");
}

static void print_switch(Page *page, const CStmt *s) {
    print_test(page, "switch (", s);
    put(page, " {");
    for (const CStmt *arm = s->body; arm; arm = arm->next)
        print_case(page, arm);
    new_line(page, page->depth);
    put(page, "}");
}

static void print_label(Page *page, const CLabel *label) {
    put(page, "label");
    print_number(&page->printer, label->number, 10);
}

static void print_comment(Page *page, const char *lines, unsigned depth) {
    for (const char *end; lines && (end = strchr(lines, '\n')); lines = end + 1) {
        new_line(page, depth);
        put(page, "// ");
        print_bytes(&page->printer, lines, end - lines);
    }
}

// Returns the last statement that it printed.
static const CStmt *print_statement(Page *page, const CStmt *s) {
    Printer *p = &page->printer;
    print_comment(page, s->comment, page->depth);
    new_line(page, page->depth - (s->kind == C_LABEL));
    if (s->kind != C_DO)
        note_origin(page, s->origin);
    switch (s->kind) {
    case C_DECLARE: return print_declarations(page, s);
    case C_IF: print_if(page, s); return s;
    case C_FOR: print_for(page, s); return s;
    case C_SWITCH: print_switch(page, s); return s;
    case C_LABEL:
        print_label(page, s->label);
        put(page, s->next && s->next->kind != C_DECLARE ? ":" : ":;");
        return s;
    case C_DO:
        put(page, "do");
        continue_after(page, print_body(page, s->body, true));
        print_test(page, "while (", s);
        break;
    case C_GOTO:
        put(page, "goto ");
        print_label(page, s->label);
        p->text->gotos++;
        break;
    case C_BREAK: put(page, "break"); break;
    case C_CONTINUE: put(page, "continue"); break;
    case C_RETURN:
        put(page, s->expr ? "return " : "return");
        if (s->expr)
            print_converted(p, s->expr, BINDS_COMMA);
        break;
    default: print_expr(p, s->expr, BINDS_COMMA);
    }
    put(page, ";");
    return s;
}

static void print_list(Page *page, const CStmt *list) {
    bool opens = page->depth == 1;
    for (const CStmt *s = list; s; s = s->next) {
        s = print_statement(page, s);
        opens &= is_bare_declaration(s);
        if (opens && s->next && !is_bare_declaration(s->next))
            new_line(page, 0);
    }
}

static const char *take_text(Printer *p) {
    const char *text = arena_copy(p->arena, p->out->str, p->out->len + 1);
    g_string_truncate(p->out, 0);
    return text;
}

static const char *make_prototype(Page *page, const CFunction *function) {
    const Type *type = function->symbol->type;
    unsigned count = 0;
    put(page, function->symbol->name);
    put(page, "(");
    VEC_EACH (variable, function->variables) {
        if (!(*variable)->is_parameter)
            break;
        put(page, count++ ? ", " : "");
        print_variable(page, *variable);
    }
    if (type->is_variadic)
        put(page, count ? ", ...)" : ")");
    else
        put(page, count ? ")" : "void)");
    const char *declarator = take_text(&page->printer);
    if (function->no_return && strcmp(function->symbol->name, "main") != 0)
        put(page, "_Noreturn ");
    type_print_call(page->printer.out, type);
    print_type(&page->printer, type->target, declarator);
    return take_text(&page->printer);
}

CText c_print_function(Arena *arena, const CFunction *function) {
    CText text = {0};
    Page page = {.printer = {.out = g_string_sized_new(1000),
                             .arena = arena,
                             .text = &text,
                             .symbols = g_hash_table_new(g_str_hash, g_str_equal)}};
    text.prototype = make_prototype(&page, function);
    put(&page, function->is_static ? "static " : "");
    if (function->attribute) {
        print_symbol(&page.printer, function->attribute);
        put(&page, " ");
    }
    put(&page, text.prototype);
    new_line(&page, 0);
    put(&page, "{");
    print_comment(&page, function->comment, 1);
    print_indented(&page, function->body);
    put(&page, "\n}\n");
    text.text = take_text(&page.printer);
    VEC_COPY(arena, text.lines);
    arena_free(&page.scratch);
    g_string_free(page.printer.out, TRUE);
    g_hash_table_destroy(page.printer.symbols);
    return text;
}
