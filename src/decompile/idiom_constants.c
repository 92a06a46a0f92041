// Spells a number as what it means: a library's constant, a character or a file's mode.
#include "decompile/idiom_meanings.h"

#include "program/known/known.h"

#include <sys/stat.h>

static bool is_type_mask(const CExpr *expr) {
    return c_is_integer(expr, S_IFMT) ||
           (expr->kind == C_SYMBOL && strcmp(expr->symbol->name, "S_IFMT") == 0);
}

const Meaning *idiom_meaning(const Idioms *idioms, const CExpr *expr) {
    const Meaning *meaning = NULL;
    const FunctionMeanings *function;
    switch (expr->kind) {
    case C_VARIABLE: return idioms->uses[expr->variable->index].meaning;
    case C_SYMBOL:
        return expr->symbol->needs && expr->type->kind == TYPE_INT ? &idiom_errors : NULL;
    case C_MEMBER: return idiom_field_meaning(expr->field->name);
    case C_CAST:
    case C_ASSIGN: return idiom_meaning(idioms, expr->a);
    case C_INDEX:
    case C_DEREFERENCE: return expr->type->size == 1 ? &idiom_characters : NULL;
    case C_CALL:
        function = idiom_function_meanings(idiom_callee(expr));
        return function ? function->result : NULL;
    case C_BIT_AND:
    case C_BIT_OR:
        meaning = idiom_meaning(idioms, expr->a);
        if (expr->kind == C_BIT_AND && meaning == &idiom_modes && is_type_mask(expr->b))
            return &idiom_file_types;
        return meaning && (meaning->are_flags || meaning == &idiom_modes) ? meaning : NULL;
    default: return NULL;
    }
}

static const CExpr *symbol_of(Idioms *idioms, const Meaning *meaning, const Constant *constant) {
    CTree *tree = idioms->tree;
    const Known *known = idioms->program->known;
    if (globals_has_name(idioms->globals, constant->name) ||
        !idiom_constant_holds(type_model(tree->types), constant) ||
        (known && known_is_typedef(known, constant->name)))
        return NULL;
    CSymbol *symbol = ARENA_NEW(tree->arena, CSymbol, 1);
    *symbol = (CSymbol){
        .kind = C_CONSTANT, .name = constant->name, .type = type_int(tree->types, 4, true)};
    symbol->definition = arena_printf(tree->arena,
                                      meaning->style == C_OCTAL ? "%#o"
                                      : meaning->style == C_HEX ? "%#x"
                                                                : "%d",
                                      constant->value);
    const CExpr *expr = c_symbol(tree, symbol);
    idiom_borrow(idioms, expr);
    return expr;
}

static const CExpr *flags_of(Idioms *idioms, const Meaning *meaning, int32_t value, bool whole) {
    const CExpr *all = NULL;
    uint32_t rest = value;
    for (const Constant *c = meaning->constants; c != meaning->constants + meaning->count; c++) {
        uint32_t field = c->field ? c->field : (uint32_t)c->value;
        if (((c->field ? (uint32_t)value : rest) & field) != (uint32_t)c->value ||
            (!c->value && !whole))
            continue;
        const CExpr *flag = symbol_of(idioms, meaning, c);
        if (!flag)
            return NULL;
        all = all ? c_binary(idioms->tree, C_BIT_OR, all, flag) : flag;
        rest &= ~field;
    }
    return rest ? NULL : all;
}

static bool is_character(Int128 value) {
    return (value >= ' ' && value <= '~') || value == '\t' || value == '\n' || value == '\r';
}

// An int for the literal. Zero has a name only where it is the `whole` of an argument.
static const CExpr *named(Idioms *idioms, const CExpr *literal, const Meaning *meaning,
                          bool whole) {
    CTree *tree = idioms->tree;
    Int128 value = c_integer_value(literal);
    if (literal->type->kind != TYPE_INT || value != (int32_t)value || (!value && !whole))
        return literal;
    if (meaning == &idiom_modes && whole)
        return c_integer(tree, type_int(tree->types, 4, true), value, C_OCTAL);
    if (meaning == &idiom_modes &&
        (value == S_IFMT || value == S_ISUID || value == S_ISGID || value == S_ISVTX))
        meaning = &idiom_file_types;
    const CExpr *expr =
        meaning->are_flags ? flags_of(idioms, meaning, (int32_t)value, whole) : NULL;
    if (!expr && meaning->are_flags && value < 0 &&
        (expr = flags_of(idioms, meaning, ~(int32_t)value, false)))
        expr = c_unary(tree, C_COMPLEMENT, expr);
    for (unsigned i = 0; !meaning->are_flags && !expr && i < meaning->count; i++)
        if (meaning->constants[i].value == value)
            expr = symbol_of(idioms, meaning, &meaning->constants[i]);
    if (expr)
        return expr;
    bool restyles = meaning->style == C_CHARACTER ? is_character(value) : value > 0;
    return restyles && literal->style != meaning->style
               ? c_integer(tree, literal->type, value, meaning->style)
               : literal;
}

// Names the constants that `expr` is made of. Their type is int, so that no other type changes.
static const CExpr *with_names(Idioms *idioms, const CExpr *expr, const Meaning *meaning,
                               bool whole) {
    CKind kind = expr->kind;
    if (kind == C_INTEGER)
        return named(idioms, expr, meaning, whole);
    bool combines = (kind == C_BIT_OR || kind == C_BIT_AND || kind == C_COMPLEMENT) &&
                    meaning->style != C_CHARACTER && (meaning->are_flags || !meaning->count);
    if (!combines && kind != C_CONDITIONAL)
        return expr;
    const CExpr *operands[3] = {expr->a, expr->b, expr->c};
    for (unsigned i = kind == C_CONDITIONAL; i < c_operand_count(expr); i++)
        if (operands[i]->type->size == 4 && operands[i]->type->is_signed)
            operands[i] = with_names(idioms, operands[i], meaning, whole && !combines);
    return c_rebuild(idioms->tree, expr, operands);
}

const CExpr *idiom_name_arguments(Idioms *idioms, const CExpr *call) {
    const FunctionMeanings *function = idiom_function_meanings(idiom_callee(call));
    if (!function || call->count > MOST_NAMED_ARGUMENTS)
        return call;
    const CExpr *items[MOST_NAMED_ARGUMENTS];
    for (uint32_t i = 0; i < call->count; i++) {
        const Meaning *meaning = function->parameters[i];
        // An int that is passed with no prototype would not fill a wider argument.
        bool fits = i < call->a->type->count || !(meaning && meaning->count);
        items[i] =
            meaning && fits ? with_names(idioms, call->items[i], meaning, true) : call->items[i];
    }
    return c_call(idioms->tree, call->a, items, call->count);
}

// These are what people add to a digit or a letter's place, or subtract from a character.
static bool is_first_character(const CExpr *literal) {
    return c_is_integer(literal, '0') || c_is_integer(literal, 'a') || c_is_integer(literal, 'A');
}

static const CExpr *with_right(Idioms *idioms, const CExpr *expr, const CExpr *b) {
    return b == expr->b ? expr : c_rebuild(idioms->tree, expr, (const CExpr *[]){expr->a, b});
}

static const CExpr *assignment(Idioms *idioms, const CExpr *expr, const Meaning *meaning) {
    const CExpr *value = expr->b;
    if (expr->op == C_ASSIGN && expr->type->size == 1 && value->kind == C_ADD &&
        is_first_character(value->b))
        return with_right(
            idioms, expr,
            with_right(idioms, value, named(idioms, value->b, &idiom_characters, false)));
    bool combines = expr->op == C_BIT_AND || expr->op == C_BIT_OR;
    // A byte that is stored is as likely a small number as a tab.
    if (!meaning || (expr->op != C_ASSIGN && !(combines && meaning->are_flags)) ||
        (meaning->style == C_CHARACTER && value->kind == C_INTEGER && value->value < ' '))
        return expr;
    return with_right(idioms, expr, with_names(idioms, value, meaning, false));
}

void idiom_note_letters(Idioms *idioms, const CExpr *range) {
    static const char ranges[][2] = {{'0', '9'}, {'a', 'z'}, {'A', 'Z'}, {'a', 'f'}, {'A', 'F'}};
    const CExpr *first = range->a->kind == range->kind ? range->a->b : range->a, *second = range->b;
    if (!c_is_comparison(first->kind) || !c_is_comparison(second->kind) ||
        first->b->style == C_CHARACTER)
        return;
    const CExpr *subject = idiom_uncast(second->a);
    for (unsigned i = 0; subject->kind == C_VARIABLE && i < G_N_ELEMENTS(ranges); i++) {
        VariableUse *use = &idioms->uses[subject->variable->index];
        if (!use->meaning && c_is_integer(first->b, ranges[i][0]) &&
            c_is_integer(second->b, ranges[i][1])) {
            use->meaning = &idiom_characters;
            idioms->has_learnt = true;
        }
    }
}

const CExpr *idiom_name_handler(Idioms *idioms, const CExpr *cast) {
    const char *alias = cast->type->alias;
    const CExpr *macro = alias && c_is_integer(cast->a, 1) && strcmp(alias, "sighandler_t") == 0
                             ? idiom_macro(idioms->tree, idioms->globals, "SIG_IGN", cast->type,
                                           "#define SIG_IGN ((sighandler_t)1)\n", NULL)
                             : NULL;
    return macro ? macro : cast;
}

const CExpr *idiom_name_operands(Idioms *idioms, const CExpr *expr) {
    const CExpr *a = expr->a, *b = expr->b;
    CKind kind = expr->kind;
    if (a->type->kind != TYPE_INT ||
        (b->kind != C_INTEGER && b->kind != C_COMPLEMENT && kind != C_ASSIGN))
        return expr;
    const Meaning *meaning = idiom_meaning(idioms, a);
    // Most bytes that are members of structs are small numbers.
    if (!meaning && b->style == C_CHARACTER && idiom_uncast(a)->kind == C_MEMBER)
        return with_right(idioms, expr, c_integer(idioms->tree, b->type, b->value, C_ANY_BASE));
    if (kind == C_ASSIGN)
        return assignment(idioms, expr, meaning);
    if (!meaning)
        return expr;
    bool applies = kind == C_SUBTRACT ? meaning->style == C_CHARACTER && is_first_character(b)
                   : kind == C_BIT_AND || kind == C_BIT_OR
                       ? meaning->are_flags || meaning == &idiom_modes
                       : c_is_comparison(kind) &&
                             (kind >= C_EQUAL || !meaning->count || meaning->style == C_CHARACTER);
    const CExpr *name = applies ? with_names(idioms, b, meaning, false) : b;
    TypeTable *types = idioms->tree->types;
    return type_common(types, a->type, name->type) == type_common(types, a->type, b->type)
               ? with_right(idioms, expr, name)
               : expr;
}

void idiom_name_cases(Idioms *idioms, CStmt *choice) {
    const Meaning *meaning = idiom_meaning(idioms, choice->expr);
    for (CStmt *s = choice->body; meaning && s; s = s->next)
        for (uint32_t i = 0; i < s->count; i++)
            s->values[i] = named(idioms, s->values[i], meaning, false);
}
