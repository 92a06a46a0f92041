// Gives functions their declared prototypes.
//
// Prototypes are solved as if nothing were declared. A declaration replaces the result only if it
// has every argument and result that the code needs. Otherwise its names, and those of its types
// that fit, go to the locations that were found.
#include "program/known/body.h"
#include "program/structs.h"

#define EACH_KNOWN(function, solver)                                                               \
    VEC_EACH (function, (solver)->analysis->order)                                                 \
        if (body_of(solver, *function)->f && body_of(solver, *function)->known)

static const Function *code_of(const Solver *solver, uint32_t function) {
    return &solver->analysis->program->functions.at[function];
}

static bool same_place(const Location *location, unsigned reg, uint32_t offset) {
    return (location->reg == reg && (reg != ARCH_NO_REGISTER || location->offset == offset)) ||
           (location->is_pair && location->upper == reg);
}

static const Location *find_place(const Locations *locations, const Location *wanted) {
    VEC_EACH (location, *locations)
        if (same_place(location, wanted->reg, wanted->offset))
            return location;
    return NULL;
}

// Whether C would put the words of a struct in the same places if they came one by one, as they
// do where the struct can't be used. `passer` is as it was before them.
static bool lies_in_row(const Solver *solver, Passer passer, const Locations *locations,
                        uint32_t first) {
    TypeTable *types = solver->analysis->program->types;
    for (uint32_t i = first; i < locations->count; i++) {
        const Location *word = &locations->at[i];
        PassedValue value = passer_argument(&passer,
                                            word->is_float ? type_float(types, word->size)
                                                           : type_int(types, word->size, true),
                                            false);
        if (!word->declared || !type_is_plain_struct(word->declared) ||
            !same_place(word, value.at->reg, value.at->stack))
            return false;
    }
    return true;
}

// Returns whether the locations can stand for the declaration.
static bool place(const Solver *solver, const Type *type, Prototype *prototype) {
    Arena *arena = &solver->analysis->arena;
    unsigned word = solver->analysis->word;
    prototype->variadic = type->is_variadic;
    Placer placer = placer_new(solver->analysis, arena, prototype);
    bool plain = place_result(&placer, type->target);
    plain |= type_is_plain_struct(type->target) && !prototype->hidden;
    if (prototype->parameters.count) {
        prototype->parameters.at[0].name = "result";
        prototype->parameters.at[0].type =
            type_pointer(solver->analysis->program->types, type->target);
        VEC_EACH (result, prototype->results)
            result->type = prototype->parameters.at[0].type;
    }
    for (uint64_t i = 0; i < type->count; i++) {
        const TypeField *field = &type->fields[i];
        uint32_t first = prototype->parameters.count;
        if (field->type->size > (uint64_t)MOST_STACK_WORDS * word)
            return false;
        Passer before = placer.passer;
        plain &= (place_parameter(&placer, field->type, false) || prototype->packed ||
                  lies_in_row(solver, before, &prototype->parameters, first)) &&
                 field->type->size;

        KnownVariable whole = {.name = field->name ? field->name : "a", .type = field->type};
        for (uint32_t j = first; j < prototype->parameters.count; j++) {
            Location *piece = &prototype->parameters.at[j];
            const char *name =
                known_part(&whole, (j - first) * word, piece->size, &piece->type, arena);
            piece->type = type_is_vector(field->type) ? field->type : piece->type;
            piece->name = prototype->packed ? field->name : field->name ? name : NULL;
            piece->declared_name = field->name;
        }
        structs_make_words(solver->analysis, prototype);
    }
    prototype->named = prototype->parameters.count;
    return plain;
}

static bool is_clone(const Function *code) {
    return code->symbol && strchr(code->symbol->name, '.');
}

// Compilers drop and split the parameters of functions that only they call, and keep the source's
// declaration in the debug data.
static void compare_with_arguments(const Solver *solver, uint32_t function, KnownBody *known) {
    const Function *code = code_of(solver, function);
    const Locations *declared = &known->declared.parameters;
    known->is_placed &= !is_clone(code);
    uint64_t count = known->facts->type->count, seen = 0, matches = 0;
    // Room for the result may come before them, so count from the end.
    for (uint32_t i = declared->count, found = 0; i-- > 0 && count;) {
        VEC_EACH (argument, known->arguments)
            found += argument->variable->parameter == (int64_t)count - 1 &&
                     same_place(&declared->at[i], argument->reg, argument->offset);
        if (declared->at[i].member)
            continue;
        count--;
        seen += found > 0;
        matches += found;
        found = 0;
    }
    known->is_placed &= matches == known->arguments.count;
    known->is_certain =
        known->is_placed && (known->facts->is_external || seen == known->facts->type->count);
}

static unsigned result_slot(const Solver *solver, unsigned reg) {
    unsigned index = result_index(solver->analysis, reg);
    return index < solver->analysis->result_count ? index : solver->analysis->first_float;
}

void known_replace_guesses(Solver *solver) {
    EACH_KNOWN (function, solver) {
        KnownBody *known = body_of(solver, *function)->known;
        Facts *facts = &solver->facts[*function];
        const Type *type = known->facts->type;
        known->is_placed = type && place(solver, type, &known->declared);
        if (type && !known->facts->source.path)
            compare_with_arguments(solver, *function, known);
        if (!known->is_certain)
            continue;
        memset(facts->yields, 0, sizeof facts->yields);
        facts->may_give_vector = false;
        VEC_EACH (result, known->declared.results)
            for (unsigned i = 0; i <= result->is_pair; i++)
                facts->yields[result_slot(solver, i ? result->upper : result->reg)] =
                    result->size >> result->is_pair;
        facts->offered_known = !type->is_variadic;
        Placer placer = placer_new(solver->analysis, solver->scratch, &known->declared);
        facts->offered = placer_used(&placer);
        bool is_fixed = code_of(solver, *function)->library && !type->is_variadic;
        for (unsigned i = 0; is_fixed && i < solver->analysis->argument_count; i++)
            if (!find_place(&known->declared.parameters,
                            &(Location){.reg = solver->analysis->arguments[i]}))
                facts->undeclared |= 1U << i;
    }
}

static void refuse(const Solver *solver, uint32_t function, bool is_sure, const char *need) {
    known_refuse(
        solver->analysis->program->known, body_of(solver, function)->known->facts->source,
        "this prototype %s change behaviour, as %s %s; only the parts that fit are applied",
        is_sure ? "would" : "might", code_of(solver, function)->name, need);
}

// `used` is the part of `size` that is no guess. Reports a need that `declared` does not meet.
static bool covers(const Solver *solver, uint32_t function, bool is_result, unsigned reg,
                   unsigned size, unsigned used) {
    const KnownBody *known = body_of(solver, function)->known;
    const Location *declared =
        find_place(is_result ? &known->declared.results : &known->declared.parameters,
                   &(Location){.reg = reg});
    // Any float is widened in an x87 register.
    unsigned given = !declared ? 0
                     : size == LONG_DOUBLE && !solver->analysis->convention->float_results.count
                         ? size
                         : declared->size;
    // Code moves whole registers about, whatever they hold.
    bool has_spare_bits = declared && !declared->is_float && (!is_result || given >= 4);
    if (size <= given || (known->is_certain && (used <= given || has_spare_bits)))
        return true;
    const char *verb = used > given ? is_result ? "returns" : "reads"
                       : is_result  ? "may return"
                                    : "may pass on";
    size = used > given ? used : size;
    refuse(solver, function, used > given,
           arena_printf(solver->scratch, "%s %u byte%s in %s", verb, size, size > 1 ? "s" : "",
                        solver->analysis->program->arch->register_names[reg]));
    return false;
}

static bool covers_results(const Solver *solver, uint32_t function) {
    Facts *facts = &solver->facts[function];
    bool has_result = body_of(solver, function)->known->declared.results.count;
    for (unsigned i = 0; i < solver->analysis->result_count; i++) {
        // That a register holds the second half of a struct is the weakest of our guesses.
        unsigned size = solver_follows_result(solver, i) && has_result ? facts->used_results[i]
                                                                       : facts->results[i];
        if (!covers(solver, function, true, solver->analysis->results[i], size,
                    facts->used_results[i]))
            return false;
    }
    return true;
}

// Code may move the whole register that holds a small struct. The register is kept whole until
// structs.c can see which of its bytes matter.
static void widen_small_structs(const Solver *solver, uint32_t function) {
    KnownBody *known = body_of(solver, function)->known;
    VEC_EACH (location, known->declared.parameters) {
        if (known->is_certain || !location->declared || location->is_float ||
            location->reg == ARCH_NO_REGISTER || !type_is_plain_struct(location->declared))
            continue;
        unsigned index = argument_index(solver->analysis, location->reg);
        if (solver->facts[function].parameters[index] > location->size) {
            location->size = solver->analysis->word;
            location->type = NULL;
        }
    }
}

static bool covers_parameters(const Solver *solver, uint32_t function) {
    const Facts *facts = &solver->facts[function];
    const Body *body = body_of(solver, function);
    // C's `()` says nothing of them.
    if (body->known->declared.variadic && !body->known->declared.named)
        return false;
    for (unsigned i = 0; i < solver->analysis->argument_count; i++)
        if (!covers(solver, function, false, solver->analysis->arguments[i], facts->parameters[i],
                    facts->used_parameters[i]))
            return false;
    if (body->variadic && !body->known->declared.variadic) {
        refuse(solver, function, true, "takes a variable number of arguments");
        return false;
    }
    uint32_t word = 0;
    VEC_EACH (location, body->known->declared.parameters) {
        if (location->reg != ARCH_NO_REGISTER)
            continue;
        word = location->offset / solver->analysis->word;
        if (word >= body->stack_sizes.count && !solver->analysis->convention->registers_optional)
            return false;
        if (word < body->stack_sizes.count && body->stack_sizes.at[word] > location->size &&
            !body->known->is_certain)
            break;
        word += words_for(location->size, solver->analysis->word);
    }
    if (word < body->stack_sizes.count)
        refuse(solver, function, true, "reads more of the stack");
    return word >= body->stack_sizes.count && !code_of(solver, function)->pops;
}

void known_check_prototypes(Solver *solver) {
    EACH_KNOWN (function, solver) {
        KnownBody *known = body_of(solver, *function)->known;
        bool is_hint = known->facts->source.path;
        known->fits = (known->is_placed || is_hint) && covers_results(solver, *function);
        VEC_EACH (result, known->declared.results)
            if (known->fits && known->is_placed)
                solver_demand_result(
                    solver, *function,
                    result_slot(solver, result->is_pair ? result->upper : result->reg),
                    result->size >> result->is_pair, false);
    }
    solver_propagate(solver);
    EACH_KNOWN (function, solver) {
        Body *body = body_of(solver, *function);
        KnownBody *known = body->known;
        widen_small_structs(solver, *function);
        known->fits = known->fits && covers_parameters(solver, *function) && known->is_placed &&
                      !known->declared.variadic && !code_of(solver, *function)->is_main;
    }
}

// A location may grow to its type, since the code ignores the further bytes.
static bool give_type(const Solver *solver, Location *location, const Type *type) {
    unsigned word = solver->analysis->word;
    unsigned size = type ? known_value_size(type) : 0;
    if (!size || (location->is_float != (type->kind == TYPE_FLOAT) && !location->is_either) ||
        (size < location->size && !location->unused) || (size > word && size != location->size))
        return false;
    location->is_float = type->kind == TYPE_FLOAT;
    location->size = size;
    location->type = type;
    return true;
}

static void apply_by_location(const Solver *solver, uint32_t function) {
    Body *body = body_of(solver, function);
    const KnownBody *known = body->known;
    Prototype *prototype = &body->prototype;
    bool is_main = code_of(solver, function)->is_main;
    bool is_declared = known->is_placed || known->facts->source.path;
    for (uint32_t i = 0; i < prototype->parameters.count - prototype->packed; i++) {
        Location *location = &prototype->parameters.at[i];
        const Location *declared =
            is_declared ? find_place(&known->declared.parameters, location) : NULL;
        // Room for a large result comes before the parameters, whatever became of them.
        if (!i && known->declared.results.count &&
            known->facts->type->target->size > solver->analysis->convention->largest_result &&
            known->facts->type->target->kind == TYPE_STRUCT && !is_clone(code_of(solver, function)))
            declared = find_place(&known->declared.parameters, location);
        const Type *type = declared ? declared->type : NULL;
        location->name = declared ? declared->name : NULL;
        VEC_EACH (argument, known->arguments) {
            if (location->name || !same_place(location, argument->reg, argument->offset))
                continue;
            location->name = known_part(argument->variable, argument->part, location->size, &type,
                                        &solver->analysis->arena);
            type = type || argument->part ? type : argument->variable->type;
        }
        if (!is_main)
            give_type(solver, location, type);
    }
    const Location *result = known->declared.results.at;
    if (!is_main && prototype->results.count == 1 && known->declared.results.count == 1 &&
        result->reg == prototype->results.at->reg)
        give_type(solver, prototype->results.at, result->type);
}

static void apply_whole(const Solver *solver, uint32_t function) {
    Body *body = body_of(solver, function);
    const KnownBody *known = body->known;
    // A compiler that optimises need not compute an argument that it knows to be ignored.
    VEC_EACH (location, known->declared.parameters)
        location->unused =
            location->reg != ARCH_NO_REGISTER &&
            (!known->is_certain || known->facts->is_optimised) && !location->is_pair &&
            !solver->facts[function].parameters[argument_index(solver->analysis, location->reg)];
    body->prototype = known->declared;
}

static void apply_notes(const Solver *solver, uint32_t function, const Prototype *prototype) {
    Known *table = solver->analysis->program->known;
    const Function *code = code_of(solver, function);
    uint32_t count = prototype->parameters.count - prototype->packed;
    VEC_EACH (variable, table->functions[function].variables) {
        const KnownPlace *place = variable->places.at;
        if (place->kind != PLACE_PARAMETER)
            continue;
        if (place->offset >= count) {
            known_refuse(table, variable->source, "not applied: %s has %u parameter%s", code->name,
                         count, count == 1 ? "" : "s");
            continue;
        }
        Location *location = &prototype->parameters.at[place->offset];
        location->name = location->declared_name = variable->name;
        if (variable->type && (code->is_main || !give_type(solver, location, variable->type)))
            known_refuse(table, variable->source,
                         "this type would change behaviour, as %s takes %s of %u bytes there; only "
                         "the name is applied",
                         code->name, location->is_float ? "a float" : "an integer or pointer",
                         location->size);
    }
}

void known_apply_prototypes(Solver *solver) {
    EACH_KNOWN (function, solver) {
        if (body_of(solver, *function)->known->fits)
            apply_whole(solver, *function);
        else
            apply_by_location(solver, *function);
        apply_notes(solver, *function, &body_of(solver, *function)->prototype);
    }
}

static bool extends_sign(const Location *location) {
    return location->type && location->type->is_signed && location->size < 4;
}

static bool are_passed_alike(const Locations *first, const Locations *second) {
    for (uint32_t i = 0; first->count == second->count && i < first->count; i++) {
        const Location *a = &first->at[i], *b = &second->at[i];
        if (!same_place(a, b->reg, b->offset) || a->size != b->size || a->is_float != b->is_float ||
            a->is_pair != b->is_pair || a->declared != b->declared || a->shape != b->shape ||
            extends_sign(a) != extends_sign(b))
            return false;
    }
    return first->count == second->count;
}

void known_take_spelling(Locations *into, const Locations *from) {
    for (uint32_t i = 0; i < into->count; i++) {
        into->at[i].name = from->at[i].name;
        into->at[i].declared_name = from->at[i].declared_name;
        into->at[i].type = from->at[i].type;
    }
}

bool known_respell(Analysis *analysis, uint32_t function, const Type *solved,
                   Prototype *prototype) {
    const Solver *solver = &(Solver){.analysis = analysis};
    const Type *type = analysis->program->known->functions[function].type;
    const Body *body = body_of(solver, function);
    if (type != solved) {
        Prototype declared = {0};
        if (!type || !place(solver, type, &declared) || declared.variadic || prototype->variadic ||
            prototype->packed || prototype->hidden || prototype->is_private ||
            code_of(solver, function)->is_main || code_of(solver, function)->pops ||
            (body->known && body->known->is_certain) ||
            !are_passed_alike(&declared.parameters, &prototype->parameters) ||
            !are_passed_alike(&declared.results, &prototype->results))
            return false;
        known_take_spelling(&prototype->parameters, &declared.parameters);
        known_take_spelling(&prototype->results, &declared.results);
    }
    // An earlier type may have made a parameter wider than the code needs.
    VEC_EACH (variable, analysis->program->known->functions[function].variables) {
        const KnownPlace *place = variable->places.at;
        const Location *at =
            place->kind == PLACE_PARAMETER && place->offset < prototype->parameters.count
                ? &prototype->parameters.at[place->offset]
                : NULL;
        if (at && at->type && variable->type && variable->type->size < at->size)
            return false;
    }
    apply_notes(solver, function, prototype);
    // The calls of a variadic function have copies of its parameters.
    for (uint32_t i = 0; prototype->variadic && i < prototype->parameters.count; i++)
        if (prototype->parameters.at[i].type != body->prototype.parameters.at[i].type)
            return false;
    return are_passed_alike(&prototype->parameters, &body->prototype.parameters);
}
