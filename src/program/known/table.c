// The table's life, and questions about it.
#include "program/known/known.h"

#include "base/sorted.h"

static Known *known_new(Program *program) {
    Known *known = g_new0(Known, 1);
    known->program = program;
    known->functions = ARENA_NEW(&known->arena, KnownFunction, program->functions.count);
    known->object_places = g_hash_table_new(NULL, NULL);
    known->claimed = g_hash_table_new(NULL, NULL);
    GHashTable **by_name[] = {&known->declarations, &known->typedefs, &known->aliases,
                              &known->tags,         &known->layouts,  &known->alias_names,
                              &known->enums};
    for (size_t i = 0; i < G_N_ELEMENTS(by_name); i++)
        *by_name[i] = g_hash_table_new(g_str_hash, g_str_equal);
    known->names = identifiers_new(&known->arena);
    known->tag_names = identifiers_new(&known->arena);
    g_mutex_init(&known->lock);
    VEC_EACH (function, program->functions)
        identifiers_reserve(&known->names, function->name);
    VEC_EACH (symbol, program->image->symbols) {
        if (symbol->imported || symbol->exported)
            identifiers_reserve(&known->names, symbol->name);
        // How far a library goes from a pointer must be settled while its structs are opaque.
        if (symbol->imported)
            library_find(program->types, symbol->name);
    }
    known->boolean = known_alias(known, "bool8", type_int(program->types, 1, false), false);
    return known;
}

void known_start(Program *program, bool always) {
    VEC_EACH (function, program->functions)
        always |= function->library != NULL;
    if (program->known || !(always || program->image->has_debug_data))
        return;
    program->known = known_new(program);
    VEC_EACH (function, program->functions)
        if (function->library)
            program->known->functions[function - program->functions.at] = (KnownFunction){
                .type = function->library->type, .is_optimised = true, .is_external = true};
    known_read_debug(program->known);
    known_read_pdb(program->known);
}

void known_free(Known *known) {
    if (!known)
        return;
    known_end_trial(known, true);
    GHashTable *tables[] = {known->object_places, known->claimed,     known->declarations,
                            known->typedefs,      known->aliases,     known->tags,
                            known->layouts,       known->alias_names, known->enums};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_destroy(tables[i]);
    identifiers_free(&known->names);
    identifiers_free(&known->tag_names);
    g_mutex_clear(&known->lock);
    arena_free(&known->arena);
    g_free(known);
}

KnownObject *known_object(Known *known, uint64_t address) {
    void *key = GSIZE_TO_POINTER(address);
    uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(known->object_places, key));
    if (place)
        return &known->objects.at[place - 1];
    VEC_PUSH(&known->arena, known->objects, (KnownObject){.address = address});
    g_hash_table_insert(known->object_places, key, GUINT_TO_POINTER(known->objects.count));
    return &known->objects.at[known->objects.count - 1];
}

const char *known_new_name(Known *known, const char *text) {
    TypeTable *types = known->program->types;
    for (;;) {
        const char *name = identifiers_add(&known->names, text);
        if (!library_type(types, name) && !library_find(types, name))
            return name;
    }
}

const Type *known_alias(Known *known, const char *name, const Type *target, bool exact) {
    const Type *type =
        type_alias(known->program->types, exact ? name : known_new_name(known, name), target);
    g_hash_table_add(known->alias_names, (void *)type->alias);
    g_hash_table_insert(known->typedefs, (void *)type->alias, (void *)type);
    return type;
}

bool known_is_typedef(const Known *known, const char *name) {
    return g_hash_table_contains(known->alias_names, name) ||
           library_type(known->program->types, name);
}

void known_rename(Known *known, Function *function, const char *name) {
    if (g_str_equal(function->name, name))
        return;
    if (!function->exported)
        g_hash_table_remove(known->names.taken, function->name);
    function->name = identifiers_add(&known->names, name);
}

static const KnownDeclaration *declared(const Known *known, const char *name, bool is_function) {
    const KnownDeclaration *found = name ? g_hash_table_lookup(known->declarations, name) : NULL;
    return found && (found->type->kind == TYPE_FUNCTION) == is_function ? found : NULL;
}

static void declare_object(KnownObject *object, const KnownDeclaration *declaration) {
    if (declaration && !object->is_noted) {
        object->type = declaration->type;
        object->source = declaration->source;
    }
}

void known_settle(Known *known) {
    const Program *program = known->program;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Function *code = &program->functions.at[i];
        KnownFunction *function = &known->functions[i];
        const KnownDeclaration *declaration = declared(known, code->name, true);
        if (!declaration && code->symbol)
            declaration = declared(known, code->symbol->name, true);
        if (declaration && !function->is_noted) {
            function->type = declaration->type;
            function->source = declaration->source;
        }
        SORTED_SORT(function->comments);
    }
    VEC_EACH (symbol, program->image->symbols) {
        const KnownDeclaration *declaration = declared(known, symbol->name, false);
        if (declaration && symbol->kind == SYMBOL_OBJECT && !symbol->imported)
            declare_object(known_object(known, symbol->address), declaration);
    }
    SORTED_SORT(known->objects);
    for (uint32_t i = 0; i < known->objects.count; i++) {
        KnownObject *object = &known->objects.at[i];
        if (object->name_source.path)
            declare_object(object, declared(known, object->name, false));
        g_hash_table_insert(known->object_places, GSIZE_TO_POINTER(object->address),
                            GUINT_TO_POINTER(i + 1));
    }
}

bool known_has_types(const KnownFunction *facts) {
    VEC_EACH (variable, facts->variables)
        if (variable->type || !variable->source.path)
            return true;
    return facts->type;
}

const KnownObject *known_object_over(const Known *known, uint64_t address) {
    uint32_t rank = SORTED_RANK(known->objects, address);
    const KnownObject *object = rank ? &known->objects.at[rank - 1] : NULL;
    return object && address - object->address < (object->type ? MAX(object->type->size, 1) : 1)
               ? object
               : NULL;
}

const KnownDeclaration *known_import(const Program *program, const ImageSymbol *symbol) {
    const KnownDeclaration *found =
        program->known && symbol && symbol->imported
            ? g_hash_table_lookup(program->known->declarations, symbol->name)
            : NULL;
    if (!found || library_find(program->types, symbol->name))
        return NULL;
    const Type *type = found->type;
    if (type->kind != TYPE_FUNCTION)
        return symbol->size && symbol->size == type->size ? found : NULL;
    bool is_plain = symbol->kind != SYMBOL_OBJECT && type->target->kind != TYPE_STRUCT;
    for (uint64_t i = 0; i < type->count; i++)
        is_plain &= type->fields[i].type->kind != TYPE_STRUCT;
    return is_plain ? found : NULL;
}

void known_refuse(Known *known, KnownSource source, const char *format, ...) {
    if (!source.path)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_mutex_lock(&known->lock);
    // They stay in order, so that what threads find is reported the same way each time.
    uint32_t i = known->problems.count;
    int order = 1;
    for (; i; i--) {
        const KnownProblem *before = &known->problems.at[i - 1];
        order = strcmp(source.path, before->source.path);
        order = order ? order
                      : (source.line > before->source.line) - (source.line < before->source.line);
        order = order ? order : strcmp(text, before->text);
        if (order >= 0)
            break;
    }
    if (order) {
        KnownProblem problem = {source, known_copy(known, text), false};
        VEC_PUSH(&known->arena, known->problems, problem);
        KnownProblem *at = known->problems.at + i;
        memmove(at + 1, at, (known->problems.count - 1 - i) * sizeof *at);
        *at = problem;
        known->first_untaken = MIN(known->first_untaken, i);
    }
    g_mutex_unlock(&known->lock);
}

const KnownProblem *known_take_problem(Known *known) {
    while (known->first_untaken < known->problems.count) {
        KnownProblem *problem = &known->problems.at[known->first_untaken++];
        if (!problem->is_taken) {
            problem->is_taken = true;
            return problem;
        }
    }
    return NULL;
}
