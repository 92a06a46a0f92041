// A name or a comment changes only the text, and a type only inference and the text. So an edit
// runs those stages again on the kept analysis, and gives what a new decompilation would.
#include "decompile/edit.h"

#include "base/pool.h"
#include "base/snapshot.h"
#include "base/sorted.h"
#include "decompile/stages.h"

// How far from an object the address may lie by which code reaches it.
enum { FARTHEST_BASE = 256 };

typedef struct {
    uint64_t address;
    const Type *type;
} DataType;
typedef VEC(DataType) DataTypes;

typedef struct Edits {
    KnownFunction *seen;       // by function
    KnownOriginal **originals; // by function
    DataTypes data_types;      // sorted
    Indices renamed;           // functions whose values must be named again
    bool retypes;
    bool is_unfinished; // see edit_follow
    // Each function's classes as they were before joining, which can't be undone in any other way.
    GString **classes; // by worker
    Evidence *evidence;
    bool *is_outdated; // by function: its part of those
} Edits;

static DataTypes list_data_types(const Known *known, Arena *arena) {
    DataTypes list = {0};
    VEC_EACH (object, known->objects)
        if (object->type)
            VEC_PUSH(arena, list, (DataType){object->address, object->type});
    return list;
}

static void save_classes(const Stages *run) {
    for (unsigned i = 0; i < run->options.jobs; i++)
        arena_save(&run->classes[i], run->edits->classes[i]);
    memcpy(run->edits->evidence, run->evidence,
           run->result->program->functions.count * sizeof(Evidence));
}

void stages_watch(Stages *run) {
    Arena *arena = &run->result->arena;
    const Program *program = run->result->program;
    uint32_t count = program->functions.count;
    Edits *edits = run->edits = ARENA_NEW(arena, Edits, 1);
    edits->seen = arena_copy(arena, program->known->functions, count * sizeof *edits->seen);
    edits->originals = ARENA_NEW(arena, KnownOriginal *, count);
    edits->data_types = list_data_types(program->known, arena);
    edits->evidence = ARENA_NEW(arena, Evidence, count);
    edits->is_outdated = ARENA_NEW(arena, bool, count);
    edits->classes = ARENA_NEW(arena, GString *, run->options.jobs);
    for (unsigned i = 0; i < run->options.jobs; i++)
        edits->classes[i] = g_string_new(NULL);
    save_classes(run);
}

void stages_unwatch(Stages *run) {
    for (unsigned i = 0; i < run->options.jobs; i++)
        g_string_free(run->edits->classes[i], true);
}

static void retype(Stages *run) {
    Edits *edits = run->edits;
    for (unsigned i = 0; i < run->options.jobs; i++)
        arena_restore(&run->classes[i], edits->classes[i]);
    memcpy(run->evidence, edits->evidence,
           run->result->program->functions.count * sizeof(Evidence));
    Indices outdated = {0};
    VEC_EACH (function, run->analysis->order) {
        if (edits->is_outdated[*function])
            VEC_PUSH(&run->joined, outdated, *function);
        edits->is_outdated[*function] = false;
    }
    stages_infer(run, &outdated);
    save_classes(run);
    stages_join(run);
    edits->retypes = false;
}

// Marks the users of each object that has a type in one list and not in the other.
static void compare_data(const Stages *run, const DataTypes *list, const DataTypes *other) {
    VEC_EACH (object, *list) {
        const DataType *twin = SORTED_FIND(*other, object->address);
        if (twin && twin->type == object->type)
            continue;
        run->edits->retypes = true;
        VEC_EACH (function, run->analysis->order)
            VEC_EACH (use, run->analysis->bodies[*function].addresses)
                run->edits->is_outdated[*function] |=
                    use->address + FARTHEST_BASE - object->address <
                    object->type->size + 2 * FARTHEST_BASE;
    }
}

static const Type *variable_type(const KnownFunction *facts, uint32_t index) {
    return index < facts->variables.count ? facts->variables.at[index].type : NULL;
}

// Where there are types, a new name may displace one.
static bool may_change_types(const KnownFunction *seen, const KnownFunction *facts) {
    bool changes = seen->type != facts->type;
    for (uint32_t i = 0; i < MAX(seen->variables.count, facts->variables.count); i++)
        changes |= variable_type(seen, i) != variable_type(facts, i) ||
                   (i < facts->variables.count && !facts->variables.at[i].source.path &&
                    seen->variables.count != facts->variables.count);
    return changes;
}

static bool follow_functions(Stages *run) {
    Edits *edits = run->edits;
    VEC_EACH (function, run->analysis->order) {
        const KnownFunction *facts = known_function(run->result->program, *function);
        KnownFunction *seen = &edits->seen[*function];
        bool is_same = seen->type == facts->type &&
                       seen->variables.count == facts->variables.count &&
                       (!facts->variables.count || seen->variables.at == facts->variables.at);
        if (is_same || !run->analysis->bodies[*function].f)
            continue;
        if (!known_follow(run->analysis, *function, seen, &edits->originals[*function]))
            return false;
        edits->is_outdated[*function] = true;
        if (may_change_types(seen, facts)) {
            edits->retypes = true;
            VEC_EACH (caller, run->result->program->functions.at[*function].callers)
                edits->is_outdated[*caller] = true;
        }
        VEC_PUSH(&run->result->arena, edits->renamed, *function);
        *seen = *facts;
    }
    return true;
}

typedef struct {
    Stages *run;
    bool follows;
} Following;

static void follow_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    (void)index, (void)worker;
    Following *following = context;
    Stages *run = following->run;
    Edits *edits = run->edits;
    following->follows = follow_functions(run);
    if (!following->follows)
        return;
    DataTypes now = list_data_types(run->result->program->known, scratch);
    compare_data(run, &now, &edits->data_types);
    compare_data(run, &edits->data_types, &now);
    if (edits->retypes) {
        edits->data_types = now;
        VEC_COPY(&run->result->arena, edits->data_types);
    }
    for (uint32_t i = 0; i < edits->renamed.count; i++)
        known_rename_values(run->analysis, edits->renamed.at[i],
                            &run->evidence[edits->renamed.at[i]], &run->joined, scratch);
    edits->renamed.count = 0;
}

static void finish(Stages *run) {
    Decompilation *decompilation = run->result;
    run->edits->is_unfinished = false;
    if (run->edits->retypes)
        retype(run);
    stages_find_data(run);
    VEC_EACH (function, run->analysis->order) {
        DecompiledFunction *done = &decompilation->functions[*function];
        done->c = (CText){0};
        done->failure = done->dump = NULL;
    }
    VEC_EACH (arena, decompilation->arenas)
        arena_free(arena);
}

bool edit_follow(Decompilation *decompilation) {
    Stages *run = decompilation->stages;
    const Known *known = decompilation->program->known;
    uint32_t problems = known->problems.count;
    Following following = {run, false};
    pool_for(1, 1, follow_task, &following);
    // A note that is refused will likely be taken back, so the rest can wait.
    run->edits->is_unfinished = true;
    if (following.follows && known->problems.count == problems)
        finish(run);
    return following.follows;
}

typedef struct {
    Stages *run;
    uint32_t function;
} Printing;

static void print_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    (void)index;
    const Printing *printing = context;
    stages_print(printing->run, printing->function, scratch, worker);
}

void edit_print(Decompilation *decompilation, uint32_t function) {
    const DecompiledFunction *done = &decompilation->functions[function];
    if (decompilation->stages && decompilation->stages->edits->is_unfinished)
        finish(decompilation->stages);
    if (!done->c.text && !done->failure)
        pool_for(1, 1, print_task, &(Printing){decompilation->stages, function});
}
