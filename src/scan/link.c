// Joins units by their symbols, finds the data that never changes, and orders the routines into
// waves with the part of each summary that instructions alone give.
#include "base/sorted.h"
#include "scan/digest.h"
#include "scan/library/behaviour.h"

enum { HEAVIEST = 1 << 24 };

typedef VEC(Entity *) Entities;

static size_t shared_prefix(const char *a, const char *b) {
    size_t folders = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        folders += a[i] == '/';
    return folders;
}

// A folder may hold several programs. The nearest definition is meant, unless two are as near.
static Entity *definition_for(const Entity *entity, const Entities *candidates) {
    Entity *best = NULL;
    size_t nearest = 0;
    bool is_tied = false;
    VEC_EACH (each, *candidates) {
        size_t nearness =
            (*each)->is_weak ? 0 : 1 + shared_prefix((*each)->unit->path, entity->unit->path);
        if (!best || nearness > nearest) {
            best = *each;
            nearest = nearness;
            is_tied = false;
        } else {
            is_tied |= nearness && nearness == nearest;
        }
    }
    return is_tied ? NULL : best;
}

static void define(World *world, GHashTable *names, const char *name, Entity *entity) {
    if (!g_hash_table_contains(names, name))
        g_hash_table_insert(names, (char *)name, ARENA_NEW(&world->arena, Entities, 1));
    VEC_PUSH(&world->arena, *(Entities *)g_hash_table_lookup(names, name), entity);
}

static void resolve(World *world) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) imports = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (unit, world->units) {
        VEC_EACH (entity, (*unit)->entities)
            if (entity->is_exported && entity->name)
                define(world, names, entity->name, entity);
        // One function may have several names, as most of C++'s constructors do.
        VEC_EACH (symbol, (*unit)->image->symbols) {
            Entity *entity =
                symbol->exported ? SORTED_FIND((*unit)->entities, symbol->address) : NULL;
            if (entity && entity->is_exported && g_strcmp0(entity->name, symbol->name) != 0)
                define(world, names, symbol->name, entity);
        }
    }
    VEC_EACH (unit, world->units) {
        VEC_EACH (entity, (*unit)->entities) {
            if (!entity->name || (entity->kind != ENTITY_IMPORT && !entity->is_weak))
                continue;
            const Entities *candidates = g_hash_table_lookup(names, entity->name);
            Entity *meant = candidates ? definition_for(entity, candidates) : NULL;
            if (!meant && entity->kind == ENTITY_IMPORT)
                meant = g_hash_table_lookup(imports, entity->name);
            entity->meant = meant ? meant : entity;
            entity->meant->never_returns |= entity->never_returns;
            if (meant || entity->kind != ENTITY_IMPORT)
                continue;
            g_hash_table_insert(imports, (char *)entity->name, entity);
            entity->declaration = library_find(world->types, entity->name);
            entity->behaviour = behaviour_find(entity->name);
        }
    }
}

// `size` is 0 where the address goes on to be used in ways that we don't follow.
static void note_change(World *world, const Unit *unit, uint64_t base, uint64_t address,
                        unsigned size) {
    const Entity *entity = unit_entity(unit, base);
    if (!entity)
        return;
    Entity *meant = entity->meant, *home = meant->home;
    if (meant->routine && !size)
        meant->routine->is_called = true;
    int64_t start = (int64_t)(meant->address - home->address);
    int64_t offset = start + (int64_t)(address - entity->address);
    Stretch change = size ? (Stretch){offset, offset + size}
                     : meant->kind == ENTITY_SECTION
                         ? (Stretch){offset, INT64_MAX}
                         : (Stretch){start, start + (int64_t)meant->size};
    if (!home->is_constant && !meant->routine)
        VEC_PUSH(&world->arena, home->changes, change);
}

static void note_addresses(World *world, const Routine *routine) {
    const IrFunc *f = routine->f;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        bool is_call = node->op == IR_CALL;
        for (uint32_t i = node->op == IR_LOAD || is_call; i < ir_operand_count(node); i++) {
            const IrNode *operand = &f->nodes[ir_operand(f, node, i)];
            if (operand->op == IR_ADDR)
                note_change(world, routine->unit, ir_base(operand), operand->imm,
                            node->op == IR_STORE && i == 0 ? ir_size(f, node->b) : 0);
        }
    }
}

static int by_start(const void *left, const void *right) {
    const Stretch *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void merge_changes(Entity *home) {
    uint32_t kept = 0;
    VEC_SORT(home->changes, by_start);
    VEC_EACH (change, home->changes) {
        if (kept && change->start <= home->changes.at[kept - 1].end)
            home->changes.at[kept - 1].end = MAX(home->changes.at[kept - 1].end, change->end);
        else
            home->changes.at[kept++] = *change;
    }
    home->changes.count = kept;
}

static void note_data(World *world, const Unit *unit) {
    const Image *image = unit->image;
    bool is_whole = !unit->is_excerpt;
    VEC_EACH (routine, unit->routines) {
        is_whole &= !routine->failure;
        if (routine->f)
            note_addresses(world, routine);
    }
    // A file's handle for its destructors points to itself.
    VEC_EACH (pointer, image->pointers) {
        const ImageSection *section = image_section(image, pointer->address);
        if (section && section->kind == SECTION_DATA && pointer->target != pointer->address)
            note_change(world, unit, pointer->target, pointer->target, 0);
    }
    VEC_EACH (section, unit->sections)
        if (!is_whole)
            VEC_PUSH(&world->arena, section->changes, (Stretch){0, INT64_MAX});
    // A pointer that starts null is there for someone to set.
    VEC_EACH (entity, unit->entities) {
        uint64_t value = 0;
        bool is_null = entity->size == image->pointer_size &&
                       (!image_read(image, entity->address, entity->size, &value) || !value);
        if (entity->kind == ENTITY_VARIABLE &&
            (!is_whole || (entity->is_exported && (is_null || image->kind == IMAGE_LIBRARY))))
            note_change(world, unit, entity->address, entity->address, 0);
    }
}

static void find_changes(World *world) {
    VEC_EACH (unit, world->units)
        note_data(world, *unit);
    VEC_EACH (unit, world->units) {
        VEC_EACH (entity, (*unit)->entities)
            merge_changes(entity);
        VEC_EACH (section, (*unit)->sections)
            merge_changes(section);
    }
}

bool entity_is_fixed(const Entity *home, int64_t offset, uint64_t size) {
    uint32_t low = 0, high = home->changes.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (home->changes.at[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return home->kind != ENTITY_IMPORT &&
           (low == home->changes.count || home->changes.at[low].start >= offset + (int64_t)size);
}

static Routine *callee_of(const Call *call) {
    Routine *callee = call->target ? call->target->meant->meant->routine : NULL;
    return callee && callee->f ? callee : NULL;
}

static bool is_in_frame(const IrFunc *f, IrRef address) {
    return ir_op(f, address) == IR_FRAME ||
           (ir_op(f, address) == IR_ADD && ir_op(f, f->nodes[address].a) == IR_FRAME);
}

static uint8_t own_effects(Routine *routine) {
    const IrFunc *f = routine->f;
    uint8_t effects = 0;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        unsigned properties = ir_properties(f, node);
        if (node->op == IR_LOAD && ir_op(f, node->a) == IR_ADDR)
            effects |= EFFECT_READS_GLOBALS;
        if (properties & IR_WRITES && node->op != IR_CALL && !is_in_frame(f, node->a))
            effects |= EFFECT_WRITES;
    }
    VEC_EACH (call, routine->calls) {
        Routine *callee = callee_of(call);
        call->target = call->target ? call->target->meant->meant : NULL;
        if (callee)
            callee->is_called = true;
        else
            effects |= call->target ? behaviour_effects(call->target) : EFFECT_WRITES;
    }
    return effects;
}

// Tarjan's algorithm, with its own stack. `order` is 0 before a routine is met.
typedef struct {
    uint32_t order, lowest, next_call;
    bool is_open;
} Progress;

typedef VEC(Routine *) Routines;

static void close_group(Routines *open, Progress *progress, const Routine *first) {
    uint32_t start = open->count, wave = 0;
    uint8_t effects = 0;
    while (open->at[--start] != first)
        continue;
    for (uint32_t i = start; i < open->count; i++) {
        Summary *summary = &open->at[i]->summary;
        uint64_t weight = summary->size;
        VEC_EACH (call, open->at[i]->calls) {
            const Routine *callee = callee_of(call);
            if (!callee)
                continue;
            bool is_back = progress[callee->index].is_open;
            effects |= callee->summary.effects;
            wave = is_back ? wave : MAX(wave, callee->wave + 1);
            weight += is_back ? (uint64_t)callee->summary.size * (open->count - start)
                              : callee->summary.weight;
        }
        effects |= summary->effects;
        summary->weight = open->at[i]->is_opaque ? 1 : MIN(weight, HEAVIEST);
    }
    for (; open->count > start; open->count--) {
        Routine *routine = open->at[open->count - 1];
        routine->summary.effects = effects;
        routine->wave = wave;
        progress[routine->index].is_open = false;
    }
}

static void find_waves(World *world) {
    Arena *arena = &world->arena;
    Progress *progress = ARENA_NEW(arena, Progress, world->routines.count);
    Routines stack = {0}, open = {0};
    uint32_t count = 0;
    VEC_EACH (root, world->routines) {
        if (!progress[(*root)->index].order)
            VEC_PUSH(arena, stack, *root);
        while (stack.count) {
            Routine *routine = stack.at[stack.count - 1];
            Progress *own = &progress[routine->index];
            if (!own->order) {
                count++;
                *own = (Progress){count, count, 0, true};
                VEC_PUSH(arena, open, routine);
            }
            if (own->next_call == routine->calls.count) {
                stack.count--;
                if (own->lowest == own->order)
                    close_group(&open, progress, routine);
                continue;
            }
            Routine *callee = callee_of(&routine->calls.at[own->next_call]);
            if (callee && !progress[callee->index].order) {
                VEC_PUSH(arena, stack, callee);
                continue;
            }
            if (callee && progress[callee->index].is_open)
                own->lowest = MIN(own->lowest, progress[callee->index].lowest);
            own->next_call++;
        }
    }
}

static int by_wave(const void *left, const void *right) {
    const Routine *a = *(Routine *const *)left, *b = *(Routine *const *)right;
    if (a->wave != b->wave)
        return a->wave < b->wave ? -1 : 1;
    if (a->summary.size != b->summary.size)
        return a->summary.size > b->summary.size ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

// Of the copies of an inline function that several units hold, one is used.
static bool is_used(const Routine *routine) {
    const Entity *entity = unit_entity(routine->unit, routine->address);
    return routine->f && entity->meant->routine == routine;
}

static void give_id(GHashTable *taken, Routine *routine) {
    const char *symbol = unit_entity(routine->unit, routine->address)->name;
    routine->id = digest_text(digest_text(0, routine->unit->path), symbol);
    while (g_hash_table_contains(taken, &routine->id))
        routine->id = DIGEST_NUMBERS(routine->id, routine->address);
    g_hash_table_add(taken, &routine->id);
}

void world_link(World *world) {
    if (!world->units.count)
        return;
    world->types = type_table_new(arch_for(world->units.at[0]->image)->model);
    resolve(world);
    find_changes(world);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    VEC_EACH (unit, world->units) {
        const Image *image = (*unit)->image;
        // A linked file always has the one that the C runtime adds.
        world->has_constructors |= image->constructors.count > (image->kind != IMAGE_OBJECT);
        VEC_EACH (routine, (*unit)->routines) {
            if (!is_used(routine))
                continue;
            routine->index = world->routines.count;
            give_id(ids, routine);
            routine->summary.effects = own_effects(routine);
            VEC_PUSH(&world->arena, world->routines, routine);
        }
    }
    find_waves(world);
    VEC_SORT(world->routines, by_wave);
}

void world_clear(World *world) {
    if (world->types)
        type_table_free(world->types);
    arena_free(&world->arena);
}
