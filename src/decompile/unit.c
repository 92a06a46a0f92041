// Finds what the C file must declare, from the selected functions outwards.
#include "decompile/unit.h"

#include "base/words.h"

#include <stdlib.h>

typedef struct {
    Unit *unit;
    uint32_t defined;     // the functions before this index are defined where the use stands
    const Global *object; // whose pointers are being visited, or NULL
} Collector;

static void use_function(Collector *c, const CSymbol *symbol) {
    Unit *unit = c->unit;
    const Program *program = unit->decompilation->program;
    uint32_t index = program_function_at(program, symbol->address) - program->functions.at;
    unit->is_used[index] = true;
    unit->is_used_early[index] |= index >= c->defined;
}

// The padding that aligns an object may start where the object before it does.
static bool comes_before(const CSymbol *a, const CSymbol *b) {
    return a->address != b->address ? a->address < b->address : strcmp(a->name, b->name) < 0;
}

static void use_symbol(void *context, const CSymbol *symbol) {
    Collector *c = context;
    Unit *unit = c->unit;
    if (symbol->kind == C_FUNCTION) {
        use_function(c, symbol);
        return;
    }
    if (symbol->kind == C_BUILTIN) {
        if (symbol->definition && g_hash_table_add(unit->seen, (void *)symbol->definition))
            VEC_PUSH(&unit->arena, unit->headers, symbol->definition);
        return;
    }
    if (symbol->kind == C_GLOBAL && c->object && comes_before(&c->object->symbol, symbol))
        g_hash_table_add(unit->early_objects, (void *)symbol->name);
    if (!g_hash_table_add(unit->seen, (void *)symbol->name))
        return;
    const Global *global = globals_named(unit->decompilation->globals, symbol->name);
    if (symbol->kind == C_HELPER || symbol->kind == C_CONSTANT) {
        VEC_PUSH(&unit->arena, unit->helpers, symbol);
    } else if (symbol->kind == C_GLOBAL) {
        VEC_PUSH(&unit->arena, unit->objects, global);
    } else {
        // A function that stands for an instruction, such as sqrt, need not be among the file's.
        Global *import = ARENA_NEW(&unit->arena, Global, 1);
        *import = global ? *global : (Global){.symbol = *symbol};
        VEC_PUSH(&unit->arena, unit->imports, import);
    }
}

static int compare_imports(const void *a, const void *b) {
    return strcmp((*(const Global *const *)a)->symbol.name,
                  (*(const Global *const *)b)->symbol.name);
}

static int compare_objects(const void *first, const void *second) {
    const Global *a = *(const Global *const *)first, *b = *(const Global *const *)second;
    return comes_before(&b->symbol, &a->symbol) - comes_before(&a->symbol, &b->symbol);
}

static int compare_helpers(const void *a, const void *b) {
    return strcmp((*(const CSymbol *const *)a)->name, (*(const CSymbol *const *)b)->name);
}

static void collect_types(Unit *unit) {
    const Decompilation *d = unit->decompilation;
    VEC_EACH (import, unit->imports)
        VEC_PUSH(&unit->arena, unit->types, (*import)->symbol.type);
    VEC_EACH (helper, unit->helpers)
        if ((*helper)->type)
            VEC_PUSH(&unit->arena, unit->types, (*helper)->type);
    VEC_EACH (object, unit->objects)
        VEC_PUSH(&unit->arena, unit->types, (*object)->symbol.type);
    for (uint32_t i = 0; i < d->program->functions.count; i++) {
        if (unit->is_used[i])
            VEC_PUSH(&unit->arena, unit->types, d->symbols[i].type);
        if (d->functions[i].selected && !d->functions[i].failure)
            VEC_EACH (type, d->functions[i].c.types)
                VEC_PUSH(&unit->arena, unit->types, *type);
    }
}

bool unit_defines_object(const Unit *unit, const Global *object) {
    return unit->decompilation->whole || object->symbol.type->size <= LARGEST_SELECTED_OBJECT;
}

void unit_collect(Unit *unit, const Decompilation *decompilation) {
    uint32_t count = decompilation->program->functions.count;
    *unit = (Unit){.decompilation = decompilation,
                   .image = decompilation->program->image,
                   .seen = g_hash_table_new(g_str_hash, g_str_equal),
                   .early_objects = g_hash_table_new(g_str_hash, g_str_equal)};
    unit->is_used = ARENA_NEW(&unit->arena, bool, count);
    unit->is_used_early = ARENA_NEW(&unit->arena, bool, count);
    Collector c = {.unit = unit};
    for (uint32_t i = 0; i < count; i++) {
        const DecompiledFunction *function = &decompilation->functions[i];
        unit->is_used[i] |= function->selected;
        c.defined = i + 1;
        if (function->selected && !function->failure)
            VEC_EACH (symbol, function->c.symbols)
                use_symbol(&c, *symbol);
    }
    c.defined = 0;
    if (decompilation->whole)
        globals_visit_exported(decompilation->globals, use_symbol, &c);
    for (uint32_t i = 0; i < unit->objects.count; i++) {
        c.object = unit->objects.at[i];
        if (unit_defines_object(unit, c.object))
            globals_visit_pointers(decompilation->globals, c.object, use_symbol, &c);
    }
    VEC_SORT(unit->imports, compare_imports);
    VEC_SORT(unit->objects, compare_objects);
    VEC_SORT(unit->helpers, compare_helpers);
    VEC_SORT(unit->headers, words_compare);
    collect_types(unit);
}

void unit_free(Unit *unit) {
    g_hash_table_destroy(unit->seen);
    g_hash_table_destroy(unit->early_objects);
    arena_free(&unit->arena);
}

static void visit_symbols(const Decompilation *decompilation, SymbolVisitor *visit, void *context) {
    Unit unit;
    unit_collect(&unit, decompilation);
    for (uint32_t i = 0; i < decompilation->program->functions.count; i++)
        if (unit.is_used[i])
            visit(context, &decompilation->symbols[i]);
    VEC_EACH (import, unit.imports) {
        const Global *global = globals_named(decompilation->globals, (*import)->symbol.name);
        if (global)
            visit(context, &global->symbol);
    }
    VEC_EACH (object, unit.objects)
        visit(context, &(*object)->symbol);
    unit_free(&unit);
}

static void add_address(void *addresses, const CSymbol *symbol) {
    g_hash_table_insert(addresses, (void *)symbol->name, GSIZE_TO_POINTER(symbol->address));
}

static void add_extent(void *extents, const CSymbol *symbol) {
    if (symbol->kind == C_GLOBAL)
        g_hash_table_insert(extents, (void *)symbol->name,
                            (void *)&((const Global *)symbol)->extent);
}

GHashTable *unit_addresses(const Decompilation *decompilation) {
    GHashTable *addresses = g_hash_table_new(g_str_hash, g_str_equal);
    visit_symbols(decompilation, add_address, addresses);
    return addresses;
}

GHashTable *unit_extents(const Decompilation *decompilation) {
    GHashTable *extents = g_hash_table_new(g_str_hash, g_str_equal);
    visit_symbols(decompilation, add_extent, extents);
    return extents;
}

void unit_print(GString *out, const Decompilation *decompilation) {
    Unit unit;
    unit_collect(&unit, decompilation);
    unit_print_build_line(out, &unit);
    unit_print_preamble(out, &unit);
    unit_print_declarations(out, &unit, UNIT_ALONE);
    unit_print_objects(out, &unit, UNIT_ALONE);
    for (uint32_t i = 0; i < decompilation->program->functions.count; i++)
        unit_print_function(out, &unit, i, UNIT_ALONE);
    unit_free(&unit);
}
