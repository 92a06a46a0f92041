// Loads one binary or object: its routines, and what each of its addresses stands for.
#include "base/demangle.h"
#include "base/pool.h"
#include "base/sorted.h"
#include "program/known/known.h"
#include "scan/language.h"
#include "scan/prepare.h"
#include "scan/reach/reach.h"

// An object's sections lie farther apart than this, so an address so near one is meant for it.
enum { NEAR = 0x80 };

static void add_entity(Unit *unit, Entity entity) {
    entity.unit = unit;
    VEC_PUSH(&unit->arena, unit->entities, entity);
}

static const char *name_for_people(Unit *unit, const Function *function) {
    const char *plain =
        function->symbol ? demangle_brief(&unit->arena, function->symbol->name) : NULL;
    return plain ? plain : arena_printf(&unit->arena, "%s", function->name);
}

static void add_routines(Unit *unit) {
    const Program *program = unit->program;
    unit->routines.at = ARENA_NEW(&unit->arena, Routine, program->functions.count);
    VEC_EACH (function, program->functions) {
        const ImageSymbol *symbol = function->symbol;
        const LineRow *row = unit_line(unit, function->address);
        const char *name = function->library ? function->library->name
                           : symbol          ? symbol->name
                                             : NULL;
        Routine *routine = &unit->routines.at[unit->routines.count++];
        *routine = (Routine){.unit = unit,
                             .name = name_for_people(unit, function),
                             .address = function->address,
                             .is_main = function->is_main || g_strcmp0(name, "main") == 0,
                             .is_foreign = function->is_library || function->is_runtime ||
                                           (row && path_is_system(row->file)),
                             .has_name = symbol || row,
                             .is_called = function->address_taken && !function->is_main};
        bool is_library = name && (function->library || unit->image->is_static) &&
                          library_find(program->types, name);
        routine->is_foreign |= is_library;
        add_entity(unit, (Entity){function->address, 1, is_library ? ENTITY_IMPORT : ENTITY_ROUTINE,
                                  name ? arena_printf(&unit->arena, "%s", name) : NULL,
                                  .routine = is_library ? NULL : routine,
                                  .is_exported = function->exported && !is_library,
                                  .is_weak = symbol && symbol->weak});
    }
}

static void add_data(Unit *unit) {
    const Image *image = unit->image;
    VEC_EACH (section, image->sections)
        if (section->kind != SECTION_IMPORTS && section->kind != SECTION_STUBS)
            VEC_PUSH(&unit->arena, unit->sections,
                     (Entity){section->address, section->size, ENTITY_SECTION, .unit = unit,
                              .is_constant = section->constant});
    VEC_EACH (symbol, image->symbols) {
        const ImageSection *section = image_section(image, symbol->address);
        bool is_data =
            section && (section->kind == SECTION_DATA || section->kind == SECTION_THREAD);
        if (symbol != image_symbol_at(image, symbol->address))
            continue;
        if (symbol->imported)
            add_entity(unit, (Entity){symbol->address, MAX(symbol->size, 1), ENTITY_IMPORT,
                                      .name = symbol->name});
        else if (is_data && symbol->size && symbol->kind != SYMBOL_FUNCTION)
            add_entity(unit, (Entity){symbol->address, symbol->size, ENTITY_VARIABLE, symbol->name,
                                      .is_constant = section->constant,
                                      .is_exported = symbol->exported, .is_weak = symbol->weak});
    }
}

static Entity *last_up_to(Entity *entities, uint32_t count, uint64_t address) {
    uint32_t rank = sorted_rank(entities, count, sizeof *entities, address);
    return rank ? &entities[rank - 1] : NULL;
}

static void add_entities(Unit *unit) {
    add_routines(unit);
    add_data(unit);
    VEC_EACH (stub, unit->program->stubs)
        add_entity(unit, (Entity){stub->address, 1, .kind = ENTITY_IMPORT});
    SORTED_UNIQUE(unit->entities);
    VEC_EACH (section, unit->sections)
        section->meant = section->home = section;
    VEC_EACH (entity, unit->entities) {
        entity->meant = entity->home = entity;
        // A linker packs variables, and code may get from one to the next.
        if (entity->kind == ENTITY_VARIABLE && unit->image->kind != IMAGE_OBJECT)
            entity->home = last_up_to(unit->sections.at, unit->sections.count, entity->address);
    }
    VEC_EACH (address, unit->endings) {
        Entity *import = SORTED_FIND(unit->entities, *address);
        if (import)
            import->never_returns = true;
    }
    VEC_EACH (stub, unit->program->stubs) {
        Entity *target = SORTED_FIND(unit->entities, stub->target);
        if (target)
            SORTED_FIND(unit->entities, stub->address)->meant = target;
    }
}

Entity *unit_entity(const Unit *unit, uint64_t address) {
    const Image *image = unit->image;
    Entity *entity = last_up_to(unit->entities.at, unit->entities.count, address);
    Entity *section = last_up_to(unit->sections.at, unit->sections.count, address);
    bool is_object = image->kind == IMAGE_OBJECT;
    uint64_t offset = entity ? address - entity->address : UINT64_MAX;
    if (entity && offset <= (entity->routine ? image->mode_bit : 0))
        return entity;
    if (entity && offset < entity->size && (is_object || entity->kind == ENTITY_IMPORT))
        return entity;
    if (section && address - section->address < section->size)
        return section;
    const ImageSymbol *import = image_symbol_over(image, address);
    if (import && import->imported)
        return SORTED_FIND(unit->entities, import->address);
    if (is_object && entity && offset <= entity->size + NEAR)
        return entity;
    Entity *next = entity ? entity + 1 : unit->entities.at;
    if (is_object && next && next != unit->entities.at + unit->entities.count &&
        next->address - address <= NEAR)
        return next;
    return section && address - section->address == section->size ? section : NULL;
}

typedef struct {
    Unit *unit;
    const Analysis *analysis;
    bool is_plain;
} Loading;

static bool has_parameters(const Body *body) {
    return body->f && body->prototype.parameters.count &&
           body->prototype.parameters.at[0].reg != ARCH_NO_REGISTER;
}

// Optimised code may look plain in one function, and plain code that passes all on the stack shows
// no sign, so the file as a whole is judged first.
static bool is_plain(const Analysis *analysis) {
    uint32_t plain = 0, others = 0;
    VEC_EACH (index, analysis->order) {
        const Body *body = &analysis->bodies[*index];
        if (has_parameters(body))
            ++*(body->frame.unoptimised ? &plain : &others);
        else if (body->f)
            ++*(body->has_frame_pointer ? &plain : &others);
    }
    return plain > 2 * others;
}

static void prepare_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Loading *loading = context;
    Unit *unit = loading->unit;
    uint32_t function = loading->analysis->order.at[index];
    const Body *body = &loading->analysis->bodies[function];
    const KnownFunction *known = known_function(unit->program, function);
    Routine *routine = &unit->routines.at[function];
    Arena *arena = &unit->arenas.at[worker];
    routine->is_plain = (loading->is_plain || unit->is_source) && !(known && known->is_optimised);
    if (body->f)
        routine_prepare(routine, body, arena, scratch);
    else
        routine->failure = arena_printf(arena, "%s", body->failure);
}

Unit *unit_load(Image *image, const char *path, bool is_source, Addresses near, unsigned jobs,
                GError **error) {
    if (!arch_for(image)) {
        error_set(error, "%s: holds %s code, which Assay does not read", path, image->machine_name);
        image_close(image);
        return NULL;
    }
    Unit *unit = g_new0(Unit, 1);
    Program *program = unit->program = program_discover(image, jobs);
    unit->path = arena_printf(&unit->arena, "%s", path);
    unit->image = image;
    unit->language = language_of(image);
    unit->is_source = unit->has_checks = is_source;
    unit->wide = program->arch->model.wchar_size;
    unit->arenas.at = ARENA_NEW(&unit->arena, Arena, jobs);
    unit->arenas.count = jobs;
    known_start(program, false);
    if (program->known)
        known_settle(program->known);
    unit_read_lines(unit);
    add_entities(unit);

    bool *selected = ARENA_NEW(&unit->arena, bool, program->functions.count);
    for (uint32_t i = 0; i < program->functions.count; i++)
        selected[i] = !near.count && !program->functions.at[i].is_runtime &&
                      !program->functions.at[i].is_library;
    VEC_EACH (address, near) {
        const Function *function = program_function_at(program, *address);
        if (function)
            selected[function - program->functions.at] = true;
    }
    unit->is_excerpt = near.count;
    Analysis *analysis = analysis_new(
        program, &(AnalysisOptions){jobs, selected, ANALYSIS_STEPS, .keeps_frame = true});
    pool_for(jobs, analysis->order.count, prepare_task,
             &(Loading){unit, analysis, is_plain(analysis)});
    analysis_free(analysis);
    if (unit->language)
        language_adapt(unit);
    if (is_source) {
        unit_find_mentions(unit);
        program_free(g_steal_pointer(&unit->program));
    }
    return unit;
}

void unit_unload(Unit *unit) {
    if (!unit)
        return;
    if (unit->program)
        program_free(unit->program);
    image_close(unit->image);
    VEC_EACH (arena, unit->arenas)
        arena_free(arena);
    arena_free(&unit->arena);
    g_free(unit);
}
