// Joins the classes of different functions, and makes the functions' types.
#include "decompile/infer.h"
#include "decompile/known.h"

enum { MAIN_PARAMETERS = 3 };

// Whether it is evidently a pointer to one kind of struct or function.
static bool is_distinct(const Class *root) {
    if (!class_has_shape(root) || !root->members.count || root->declared)
        return class_has_shape(root);
    return root->stride ? root->stride > sizeof(uint64_t)
                        : root->members.count > 1 || root->members.at[0].offset;
}

static void share_kind(Class *value, Class *formal) {
    if (!(value->flags & CLASS_KINDS))
        value->flags |= formal->flags & CLASS_KINDS;
    formal->flags |= value->flags & CLASS_COMPUTED;
    if (!(formal->flags & CLASS_KINDS))
        formal->flags |= value->flags & (CLASS_POINTER | CLASS_NUMBER);
    value->sign = value->sign ? value->sign : CLAMP(formal->sign, -1, 1);
    value->name = value->name ? value->name : formal->name;
    if (value->flags & formal->flags & CLASS_FLOAT &&
        !((value->flags | formal->flags) & CLASS_SCALAR)) {
        class_share_lanes(value, formal);
        class_share_lanes(formal, value);
    }
    value->flags |= formal->flags & CLASS_GENERIC && !class_has_shape(value) ? CLASS_GENERIC : 0;
}

// A function that shows little of what its pointer points to may take or give any pointer, as
// allocators do, and joining through it would make one struct of them all. So such joins wait
// until the others are done, and are made only where the callers agree.
typedef enum { JOIN_DISTINCT, COMPARE_CALLERS, JOIN_AGREED, JOIN_PLAIN } Pass;

static void join(Unifier *unifier, Class *value, Class *formal, Pass pass) {
    if (value == formal || value->size != formal->size)
        return;
    bool distinct = is_distinct(formal);
    if (pass == COMPARE_CALLERS && !distinct && class_has_shape(value)) {
        Class *first = formal->example = formal->example ? class_find(formal->example) : value;
        if (first != value &&
            (formal->flags & CLASS_GENERIC || !class_resembles(unifier, first, value)))
            formal->flags |= CLASS_VARIED;
    }
    bool agreed = formal->example && !(formal->flags & CLASS_VARIED) && class_has_shape(value);
    if (distinct || (pass == JOIN_AGREED && agreed) ||
        (pass == JOIN_PLAIN && class_has_shape(formal) && !is_distinct(value) &&
         (!(formal->flags & CLASS_VARIED) || formal->flags & CLASS_TEXT)))
        class_unify(unifier, formal, value);
    else
        share_kind(value, formal);
}

static void join_calls(Unifier *unifier, const Evidence *all, const Evidence *evidence, Pass pass) {
    VEC_EACH (link, evidence->links) {
        const Evidence *callee = &all[link->callee];
        Class *formal = link->parameter < 0 ? callee->results[-1 - link->parameter]
                                            : callee->parameters[link->parameter];
        join(unifier, class_find(link->value), class_find(formal), pass);
    }
    if (pass == COMPARE_CALLERS)
        infer_differences(unifier, evidence);
    if (pass == JOIN_DISTINCT || pass == JOIN_PLAIN)
        infer_derive(unifier, evidence);
}

static void join_data(Unifier *unifier, const Image *image, GHashTable *pointers,
                      const Evidence *evidence) {
    VEC_EACH (mention, evidence->mentions) {
        const ImageSymbol *symbol =
            mention->value ? image_symbol_at(image, mention->address) : NULL;
        const LibraryEntry *library =
            symbol && symbol->imported ? library_find(unifier->types, symbol->name) : NULL;
        if (library && library->type->kind == TYPE_POINTER &&
            mention->value->size == library->type->size)
            class_declare(unifier, mention->value, library->type);
        if (class_find(mention->pointer)->flags & CLASS_TEXT)
            continue;
        Class *first = g_hash_table_lookup(pointers, GSIZE_TO_POINTER(mention->address));
        if (first)
            class_unify(unifier, first, mention->pointer);
        else
            g_hash_table_insert(pointers, GSIZE_TO_POINTER(mention->address), mention->pointer);
    }
}

// The analysed functions, each after those that it calls wherever recursion allows.
static Indices callees_first(const Analysis *analysis, Arena *arena) {
    const Program *program = analysis->program;
    uint32_t *steps = ARENA_NEW(arena, uint32_t, program->functions.count); // 1 + callees visited
    Indices order = {0}, stack = {0};
    for (uint32_t start = 0; start < program->functions.count; start++) {
        VEC_PUSH(arena, stack, start);
        for (steps[start] += !steps[start]; stack.count;) {
            uint32_t function = stack.at[stack.count - 1];
            const Indices *callees = &program->functions.at[function].callees;
            uint32_t step = steps[function]++ - 1;
            if (step < callees->count && !steps[callees->at[step]]) {
                steps[callees->at[step]] = 1;
                VEC_PUSH(arena, stack, callees->at[step]);
            }
            if (step == callees->count && analysis->bodies[function].f)
                VEC_PUSH(arena, order, function);
            stack.count -= step >= callees->count;
        }
    }
    return order;
}

static const Type *main_parameter(TypeTable *types, uint32_t index) {
    return index ? type_pointer(types, type_pointer(types, type_char(types)))
                 : type_int(types, 4, true);
}

static void declare_main(Unifier *unifier, const Body *body, const Evidence *evidence) {
    static const char *const names[MAIN_PARAMETERS] = {"argc", "argv", "envp"};
    for (uint32_t i = 0; i < MIN(body->prototype.parameters.count, MAIN_PARAMETERS); i++) {
        class_declare(unifier, evidence->parameters[i], main_parameter(unifier->types, i));
        Class *root = class_find(evidence->parameters[i]);
        root->name = names[i];
        root->stride = i ? body->f->pointer_size : 0;
        class_settle(unifier, root);
    }
}

// A word that a function is given and only hands on is far more often a pointer than a number.
static void guess_pointers(Unifier *unifier, const Body *body, const Evidence *evidence) {
    for (uint32_t i = 0; i < body->prototype.parameters.count; i++) {
        class_join_list(unifier, evidence->parameters[i]);
        Class *root = class_find(evidence->parameters[i]);
        if (root->size == body->f->pointer_size &&
            !(root->flags & (CLASS_KINDS | CLASS_COMPUTED)) &&
            !body->prototype.parameters.at[i].unused)
            root->flags |= CLASS_POINTER;
    }
}

static void fix_types(Typer *typer, const Body *body, const Evidence *evidence) {
    for (uint32_t i = 0; i < body->prototype.parameters.count; i++)
        class_fix_type(typer, evidence->parameters[i]);
    for (uint32_t i = 0; i < body->prototype.results.count; i++)
        class_fix_type(typer, evidence->results[i]);
    for (IrRef ref = 1; ref < body->f->count; ref++)
        if (evidence->nodes[ref])
            class_fix_type(typer, evidence->nodes[ref]);
    for (uint32_t i = 0; i < body->frame.objects.count; i++)
        VEC_EACH (member, evidence->objects[i]->members)
            class_fix_type(typer, member->value);
}

void infer_program(const Analysis *analysis, Evidence *evidence, Arena *arena) {
    const Program *program = analysis->program;
    Unifier unifier = {arena, program->types, .across_functions = true};
    Indices order = callees_first(analysis, arena);
    GHashTable *pointers = g_hash_table_new(NULL, NULL);
    VEC_EACH (function, order) {
        join_data(&unifier, program->image, pointers, &evidence[*function]);
        if (program->functions.at[*function].is_main)
            declare_main(&unifier, &analysis->bodies[*function], &evidence[*function]);
    }
    g_hash_table_destroy(pointers);
    known_join_opaque(analysis, evidence, &unifier);
    static const Pass passes[] = {JOIN_DISTINCT, JOIN_DISTINCT, COMPARE_CALLERS, JOIN_AGREED,
                                  JOIN_PLAIN};
    for (unsigned i = 0; i < G_N_ELEMENTS(passes); i++)
        VEC_EACH (function, order)
            join_calls(&unifier, evidence, &evidence[*function], passes[i]);
    VEC_EACH (function, order)
        guess_pointers(&unifier, &analysis->bodies[*function], &evidence[*function]);
    Typer typer = {program->types, arena, 0, {0}};
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (analysis->bodies[i].f)
            fix_types(&typer, &analysis->bodies[i], &evidence[i]);
    VEC_EACH (function, order)
        infer_const(analysis, evidence, *function, arena);
    infer_structs(analysis, evidence, arena);
}

const Type *location_type(TypeTable *types, const Location *location) {
    return location->is_float ? type_in_register(types, location->size)
                              : type_int(types, location->size, true);
}

static const Type *result_bytes_type(TypeTable *types, uint32_t bytes, Arena *scratch) {
    const Type *type = type_struct(types, arena_printf(scratch, "result%u", bytes));
    TypeField field = {"bytes", type_array(types, type_char(types), bytes), 0};
    type_define(types, type, &field, 1, bytes);
    return type;
}

const Type *results_type(TypeTable *types, const Prototype *prototype, Arena *scratch) {
    static const char *const names[MOST_RESULT_REGISTERS] = {"first", "second", "third",   "fourth",
                                                             "fifth", "sixth",  "seventh", "eighth",
                                                             "ninth", "tenth"};
    const Locations *results = &prototype->results;
    if (prototype->result_bytes)
        return result_bytes_type(types, prototype->result_bytes, scratch);
    if (results->count && results->at->shape)
        return results->at->whole;
    if (results->count < 2)
        return results->count ? location_type(types, results->at) : type_void(types);
    const char *tag = results->count == 2 ? "pair" : "group";
    TypeField fields[G_N_ELEMENTS(names)];
    uint64_t stride = 0;
    VEC_EACH (result, *results)
        stride = MAX(stride, location_type(types, result)->size);
    for (uint32_t i = 0; i < results->count; i++) {
        const Location *member = &results->at[i];
        tag = arena_printf(scratch, "%s_%c%u", tag, member->is_float ? 'f' : 'i', member->size * 8);
        fields[i] = (TypeField){names[i], location_type(types, member), i * stride};
    }
    const Type *type = type_struct(types, tag);
    type_define(types, type, fields, results->count, results->count * stride);
    return type;
}

// The class's type, if C passes that in this place.
static const Type *passed_type(const Analysis *analysis, uint32_t function,
                               const Location *location, Class *class) {
    TypeTable *types = analysis->program->types;
    if (location->shape)
        return location->whole;
    const Type *type = known_passed_type(analysis, function, location, class);
    type = type ? type : class_value_type(types, class);
    bool fits = (type->kind == TYPE_FLOAT) == location->is_float ||
                (location->is_either && !location->is_float && type->size == location->size);
    return fits ? type : location_type(types, location);
}

// A struct of nothing but floats might be returned in registers.
static const Type *hidden_type(TypeTable *types, const Prototype *prototype,
                               const Evidence *evidence, Arena *scratch) {
    const Type *type = class_type(types, evidence->parameters[prototype->hidden - 1])->target;
    bool fits = type && type->kind == TYPE_STRUCT && type->size == prototype->result_bytes;
    for (uint64_t i = 0; fits && i < type->count; i++)
        if (type->fields[i].type->kind == TYPE_INT || type->fields[i].type->kind == TYPE_POINTER)
            return type;
    return results_type(types, prototype, scratch);
}

const Type *infer_signature(const Analysis *analysis, uint32_t function, const Evidence *evidence,
                            Arena *scratch) {
    TypeTable *types = analysis->program->types;
    const Prototype *prototype = &analysis->bodies[function].prototype;
    if (!analysis->bodies[function].f)
        return type_function(types, type_int(types, analysis->word, true), NULL, 0, true);
    bool is_main = analysis->program->functions.at[function].is_main;
    const Locations *parameters = &prototype->parameters;
    TypeField *fields = ARENA_NEW(scratch, TypeField, parameters->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < parameters->count - (prototype->hidden != 0);
         i += locations_span(parameters, i)) {
        const Type *type =
            is_main ? main_parameter(types, i)
                    : passed_type(analysis, function, &parameters->at[i], evidence->parameters[i]);
        fields[count++].type =
            infer_qualified(types, type, i < 16 && evidence->const_parameters >> i & 1);
    }
    const Type *result =
        prototype->hidden ? hidden_type(types, prototype, evidence, scratch)
        : prototype->results.count == 1 && !is_main
            ? passed_type(analysis, function, prototype->results.at, evidence->results[0])
            : results_type(types, prototype, scratch);
    return type_called(types, type_function(types, result, fields, count, prototype->variadic),
                       prototype->call);
}
