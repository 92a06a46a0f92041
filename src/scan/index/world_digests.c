// Digests of all that exploring can read of a linked world. They hold ids in place of addresses, so
// an edit changes only those of what it touches.
#include "base/pool.h"
#include "scan/index/store.h"

// Every unit has its own entity for a library function, and any of them may come to stand for all.
static void name_entity(GHashTable *entities, Entity *entity, uint64_t unit) {
    const ImageSection *section =
        entity->kind == ENTITY_SECTION ? image_section(entity->unit->image, entity->address) : NULL;
    if (entity->meant != entity)
        return;
    entity->id = digest_text(entity->kind == ENTITY_IMPORT ? 0 : hash_with(unit, entity->kind),
                             section ? section->name : entity->name);
    // Sections may share a name, and then their addresses tell them apart.
    while (g_hash_table_contains(entities, &entity->id))
        entity->id = DIGEST_NUMBERS(entity->id, entity->address);
    g_hash_table_insert(entities, &entity->id, entity);
}

// As pointer_in_file finds it.
static uint64_t digest_address(uint64_t digest, const Unit *unit, uint64_t base, uint64_t address) {
    const Entity *entity = unit_entity(unit, base);
    return entity ? hash_with(hash_with(digest, entity->meant->meant->id),
                              entity->routine ? 0 : address - entity->address)
                  : hash_with(digest_text(digest, unit->path), address);
}

static uint64_t digest_contents(uint64_t digest, const Entity *home) {
    const Image *image = home->unit->image;
    size_t room;
    const uint8_t *bytes = image_bytes(image, home->address, &room);
    uint64_t size = MIN(room, home->size);
    for (uint64_t at = 0; at < size;) {
        const ImagePointer *pointer = image_pointer(image, home->address + at, size - at);
        uint64_t end = pointer ? MAX(pointer->address, home->address + at) - home->address : size;
        digest = digest_bytes(digest, bytes + at, end - at);
        if (!pointer)
            break;
        digest = digest_address(hash_with(digest, pointer->size), home->unit, pointer->target,
                                pointer->target);
        at = MAX(pointer->address + pointer->size - home->address, at + 1);
    }
    return digest_bytes(digest, home->changes.at, home->changes.count * sizeof(Stretch));
}

// What a caller sees before it decides whether to follow the call.
static uint64_t digest_outside(uint64_t digest, const Routine *routine) {
    digest = DIGEST_NUMBERS(digest_text(digest, routine->name), routine->id, routine->f != NULL,
                            routine->is_foreign, routine->is_opaque, routine->summary.effects,
                            call_bulk(&routine->summary));
    digest =
        digest_bytes(digest, routine->parameters.at, routine->parameters.count * sizeof(Passing));
    return digest_bytes(digest, routine->results.at, routine->results.count * sizeof(Passing));
}

static void digest_entity(Entity *entity) {
    if (!entity->id)
        return;
    uint64_t digest = DIGEST_NUMBERS(digest_text(0, entity->name), entity->kind, entity->size,
                                     entity->is_constant, entity->never_returns, entity->home->id,
                                     entity->address - entity->home->address);
    if (entity->unit->language)
        digest = digest_bytes(digest, &entity->callee, sizeof entity->callee);
    entity->digest = entity->routine                 ? digest_outside(digest, entity->routine)
                     : entity->kind == ENTITY_IMPORT ? digest
                                                     : digest_contents(digest, entity);
}

// A check's data is numbered through its file and gives its line, and prepare.c has read the rest.
static void digest_links(Routine *routine, Arena *scratch) {
    const IrFunc *f = routine->f;
    bool *is_of_check = ARENA_NEW(scratch, bool, f->count);
    VEC_EACH (check, routine->checks)
        if (f->nodes[check->call].c)
            is_of_check[ir_list(f, check->call)[0]] = true;
    for (IrRef ref = 1; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_ADDR && !is_of_check[ref])
            routine->digest = digest_address(routine->digest, routine->unit,
                                             ir_base(&f->nodes[ref]), f->nodes[ref].imm);
    VEC_EACH (call, routine->calls)
        routine->digest = hash_with(routine->digest, call->target ? call->target->id : 0);
}

static void digest_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    Unit *unit = ((const World *)context)->units.at[index];
    (void)worker;
    VEC_EACH (entity, unit->entities)
        digest_entity(entity);
    VEC_EACH (section, unit->sections)
        digest_entity(section);
    VEC_EACH (routine, unit->routines)
        if (routine->id)
            digest_links(routine, scratch);
}

Directory world_digest(const World *world, unsigned jobs) {
    Directory directory = {g_hash_table_new(g_int64_hash, g_int64_equal),
                           g_hash_table_new(g_int64_hash, g_int64_equal)};
    VEC_EACH (routine, world->routines)
        g_hash_table_insert(directory.routines, &(*routine)->id, *routine);
    VEC_EACH (unit, world->units) {
        uint64_t id = digest_text(0, (*unit)->path);
        VEC_EACH (entity, (*unit)->entities)
            name_entity(directory.entities, entity, id);
        VEC_EACH (section, (*unit)->sections)
            name_entity(directory.entities, section, id);
    }
    pool_for(jobs, world->units.count, digest_task, (World *)world);
    return directory;
}
