// Carries new notes into a function that is already analysed. Most change only how it is spelled,
// which leaves its IR and its callers' as they are.
#include "program/known/body.h"

struct KnownOriginal {
    Prototype prototype;
    const Type *type;
};

static bool has_parameter_notes(const KnownFunction *facts) {
    VEC_EACH (variable, facts->variables)
        if (variable->source.path && variable->places.at->kind == PLACE_PARAMETER)
            return true;
    return false;
}

// A type on the stack holds its bytes together, which may keep them out of registers.
static bool retypes_stack(const KnownFunction *facts, const KnownFunction *other) {
    for (uint32_t i = 0; i < facts->variables.count; i++) {
        const KnownVariable *variable = &facts->variables.at[i];
        if (variable->source.path && variable->places.at->kind == PLACE_FRAME &&
            variable->type != (i < other->variables.count ? other->variables.at[i].type : NULL))
            return true;
    }
    return false;
}

static Prototype copy_of(Prototype prototype, Arena *arena) {
    VEC_COPY(arena, prototype.parameters);
    VEC_COPY(arena, prototype.results);
    return prototype;
}

// Labels are on instructions, so those of a fresh lifting hold for the finished IR.
static void find_places_again(Analysis *analysis, uint32_t function, Arena *scratch) {
    Body *body = &analysis->bodies[function], finished = *body;
    *body = (Body){.is_funclet = finished.is_funclet};
    memcpy(body->inherited, finished.inherited, sizeof body->inherited);
    analysis_read(analysis, function, &analysis->arena, scratch);
    finished.frame.declared = body->frame.declared;
    if (finished.known && body->known) {
        finished.known->labels = body->known->labels;
        finished.known->arguments = body->known->arguments;
    } else {
        finished.known = body->known;
    }
    *body = finished;
}

bool known_follow(Analysis *analysis, uint32_t function, const KnownFunction *seen,
                  KnownOriginal **original) {
    Body *body = &analysis->bodies[function];
    const KnownFunction *facts = known_function(analysis->program, function);
    // Notes count parameters before they are joined or split.
    if (((body->pairs || body->regrouping) &&
         (facts->type != seen->type || has_parameter_notes(facts))) ||
        retypes_stack(facts, seen) || retypes_stack(seen, facts))
        return false;
    if (!*original)
        *original =
            arena_copy(&analysis->arena,
                       &(KnownOriginal){copy_of(body->prototype, &analysis->arena), seen->type},
                       sizeof **original);
    Arena scratch = {0};
    Prototype prototype = copy_of((*original)->prototype, &scratch);
    bool follows = known_respell(analysis, function, (*original)->type, &prototype);
    if (follows) {
        // In place, since its calls share these lists.
        known_take_spelling(&body->prototype.parameters, &prototype.parameters);
        known_take_spelling(&body->prototype.results, &prototype.results);
        find_places_again(analysis, function, &scratch);
    }
    arena_free(&scratch);
    return follows;
}
