// Lets notes be taken back, for a program that tries each edit before it saves it.
#include "program/known/known.h"

struct KnownTrial {
    KnownFunction *functions;
    const char **names; // by function
    VEC(KnownObject) objects;
    VEC(KnownProblem) problems;
    Arena arena;
};

#define ASSIGN(arena, to, from)                                                                    \
    ((to).at = (from).at, (to).count = (from).count, VEC_COPY(arena, to))

void known_begin_trial(Known *known) {
    uint32_t count = known->program->functions.count;
    KnownTrial *trial = known->trial = g_new0(KnownTrial, 1);
    trial->functions = arena_copy(&trial->arena, known->functions, count * sizeof(KnownFunction));
    trial->names = ARENA_NEW(&trial->arena, const char *, count);
    for (uint32_t i = 0; i < count; i++)
        trial->names[i] = known->program->functions.at[i].name;
    ASSIGN(&trial->arena, trial->objects, known->objects);
    ASSIGN(&trial->arena, trial->problems, known->problems);
}

static void restore_names(Known *known, const char **names) {
    Function *functions = known->program->functions.at;
    for (uint32_t i = 0; i < known->program->functions.count; i++) {
        const ImageSymbol *symbol = functions[i].exported ? functions[i].symbol : NULL;
        if (functions[i].name != names[i] &&
            !(symbol && g_str_equal(symbol->name, functions[i].name)))
            g_hash_table_remove(known->names.taken, functions[i].name);
    }
    for (uint32_t i = 0; i < known->program->functions.count; i++) {
        if (functions[i].name != names[i])
            identifiers_reserve(&known->names, names[i]);
        functions[i].name = names[i];
    }
}

void known_end_trial(Known *known, bool keeps) {
    KnownTrial *trial = g_steal_pointer(&known->trial);
    if (!trial)
        return;
    if (!keeps) {
        memcpy(known->functions, trial->functions,
               known->program->functions.count * sizeof(KnownFunction));
        restore_names(known, trial->names);
        ASSIGN(&known->arena, known->objects, trial->objects);
        ASSIGN(&known->arena, known->problems, trial->problems);
        known->first_untaken = 0;
        g_hash_table_remove_all(known->object_places);
        for (uint32_t i = 0; i < known->objects.count; i++)
            g_hash_table_insert(known->object_places,
                                GSIZE_TO_POINTER(known->objects.at[i].address),
                                GUINT_TO_POINTER(i + 1));
    }
    arena_free(&trial->arena);
    g_free(trial);
}
