// The functions and macros that the C uses though the program need not have them.
#include "decompile/idiom.h"

const CExpr *idiom_library(CTree *tree, const Globals *globals, const char *name) {
    const LibraryEntry *entry = library_find(tree->types, name);
    const Global *global = globals_named(globals, name);
    bool is_import =
        entry && global && global->symbol.kind == C_IMPORT && global->symbol.type == entry->type;
    if (!is_import && (!entry || globals_has_name(globals, name)))
        return NULL;
    CSymbol *symbol = ARENA_NEW(tree->arena, CSymbol, 1);
    *symbol = is_import ? global->symbol
                        : (CSymbol){.kind = C_IMPORT, .name = entry->name, .type = entry->type};
    symbol->lacks = entry->is_const ? C_READS | C_WRITES | C_TRAPS : entry->is_pure ? C_WRITES : 0;
    return c_symbol(tree, symbol);
}

const CExpr *idiom_macro(CTree *tree, const Globals *globals, const char *name, const Type *type,
                         const char *definition, const char *needs) {
    const CExpr *needed = needs ? idiom_library(tree, globals, needs) : NULL;
    if (globals_has_name(globals, name) || (needs && !needed))
        return NULL;
    CSymbol *symbol = ARENA_NEW(tree->arena, CSymbol, 1);
    *symbol = (CSymbol){.kind = C_HELPER,
                        .name = name,
                        .type = type,
                        .definition = definition,
                        .needs = needed ? needed->symbol : NULL};
    return c_symbol(tree, symbol);
}

const char *idiom_callee(const CExpr *call) {
    const CSymbol *symbol =
        call->kind == C_CALL && call->a->kind == C_SYMBOL ? call->a->symbol : NULL;
    return symbol && (symbol->kind == C_IMPORT || symbol->needs) ? symbol->name : "";
}

void idiom_borrow(Idioms *idioms, const CExpr *symbol) {
    const char *name = symbol->symbol->name;
    VEC_EACH (known, idioms->borrowed)
        if (*known == name || strcmp(*known, name) == 0)
            return;
    VEC_PUSH(idioms->tree->arena, idioms->borrowed, name);
}
