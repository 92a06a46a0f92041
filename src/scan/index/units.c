// A unit's entry: what it depends on, its warnings, its object, and all that lifting made of that.
#include "scan/index/store.h"

CODED_SIZE(Unit, 176);
CODED_SIZE(Entity, 136);
CODED_SIZE(Routine, 280);
CODED_SIZE(Region, 64);
CODED_SIZE(Check, 32);
CODED_SIZE(BlockFacts, 24);
CODED_SIZE(Passing, 12);

static void code_nodes(Codec *c, IrFunc *f) {
    code_number(c, &f->count);
    size_t start = c->out ? c->out->len : 0;
    CODE_ARRAY(c, f->nodes, f->count);
    for (IrRef ref = 0; ref < f->count; ref++) {
        IrNode *node = &f->nodes[ref];
        if (c->out && (node->op == IR_ADDR || node->op == IR_INTRINSIC))
            memset(c->out->str + start + ref * sizeof *node + offsetof(IrNode, imm), 0,
                   sizeof node->imm);
        if (node->op != IR_INTRINSIC)
            continue;
        IrIntrinsic intrinsic = c->out ? *ir_intrinsic_of(node) : (IrIntrinsic){0};
        code_text(c, &intrinsic.name);
        CODE(c, intrinsic.properties);
        if (!c->out)
            node->imm = (uintptr_t)arena_copy(c->arena, &intrinsic, sizeof intrinsic);
    }
    CODE_ARRAY(c, f->sites, f->count);
    CODE_VEC(c, f->lists);
}

static void code_blocks(Codec *c, IrFunc *f, BlockFacts **facts) {
    CODE_EACH (c, block, f->blocks) {
        CODE_VEC(c, block->phis);
        CODE_VEC(c, block->pinned);
        code_number(c, &block->exit);
        CODE_VEC(c, block->predecessors);
        CODE_VEC(c, block->successors);
        CODE(c, block->fallback);
        CODE_EACH (c, label, block->cases) {
            CODE(c, label->value);
            code_number(c, &label->successor);
        }
    }
    *facts = code_room(c, *facts, &f->blocks.count, sizeof **facts);
    for (uint32_t i = 0; i < f->blocks.count; i++) {
        BlockFacts *each = &(*facts)[i];
        code_number(c, &each->loop);
        code_number(c, &each->outer);
        code_number(c, &each->check);
        CODE(c, each->trap);
        CODE(c, each->live);
    }
}

static void code_frame(Codec *c, Routine *routine) {
    CODE_EACH (c, scalar, routine->scalars) {
        code_text(c, &scalar->name);
        CODE(c, scalar->is_declared);
    }
    CODE_EACH (c, region, routine->regions) {
        CODE(c, region->start);
        CODE(c, region->end);
        CODE(c, region->slack);
        CODE(c, region->home);
        code_text(c, &region->name);
        CODE(c, region->is_declared);
        CODE(c, region->is_bounded);
        CODE_VEC(c, region->members);
    }
    CODE_EACH (c, neighbour, routine->neighbours) {
        CODE(c, neighbour->start);
        CODE(c, neighbour->size);
        CODE(c, neighbour->is_evident);
        CODE(c, neighbour->points_to_frame);
    }
}

// All that exploring reads of a routine, apart from addresses. So these bytes stay the same when
// other functions of its file grow.
static void code_body(Codec *c, Routine *routine) {
    code_text(c, &routine->name);
    code_text(c, &routine->failure);
    CODE(c, routine->is_main);
    CODE(c, routine->is_variadic);
    CODE(c, routine->is_plain);
    CODE(c, routine->is_foreign);
    CODE(c, routine->is_opaque);
    CODE(c, routine->is_weak_code);
    CODE(c, routine->has_name);
    uint32_t is_lifted = routine->f != NULL;
    code_number(c, &is_lifted);
    IrFunc *f = code_room(c, (IrFunc *)routine->f, &is_lifted, sizeof *f);
    if (!(routine->f = f))
        return;
    CODE(c, f->pointer_size);
    code_nodes(c, f);
    CODE_ARRAY(c, routine->notes, f->count);
    code_blocks(c, f, &routine->blocks);
    code_frame(c, routine);
    CODE_EACH (c, call, routine->calls) {
        CODE_VEC(c, call->arguments);
        CODE_VEC(c, call->results);
    }
    CODE_EACH (c, check, routine->checks) {
        CODE(c, check->kind);
        CODE(c, check->call);
        CODE(c, check->access);
        CODE(c, check->size);
        CODE(c, check->is_signed);
        CODE(c, check->count);
        code_text(c, &check->type);
    }
    CODE_VEC(c, routine->parameters);
    CODE_VEC(c, routine->results);
    CODE(c, routine->summary.size);
}

// What exploring reads of the unit itself.
static void code_traits(Codec *c, Unit *unit) {
    code_text(c, &unit->path);
    CODE(c, unit->language);
    CODE(c, unit->is_source);
    CODE(c, unit->has_checks);
    CODE(c, unit->wide);
}

void unit_digest_code(Unit *unit) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    code_traits(&(Codec){.out = bytes}, unit);
    uint64_t traits = digest_bytes(0, bytes->str, bytes->len);
    VEC_EACH (routine, unit->routines) {
        code_body(&(Codec){.out = g_string_truncate(bytes, 0)}, routine);
        routine->digest = digest_bytes(traits, bytes->str, bytes->len);
    }
}

// The entities are counted from 1, and the sections after them.
static Entity *code_reference(Codec *c, const Unit *unit, const Entity *entity) {
    uint32_t count = unit->entities.count, number = 0;
    if (entity)
        number = 1 + (uint32_t)(entity->kind == ENTITY_SECTION ? entity - unit->sections.at + count
                                                               : entity - unit->entities.at);
    code_number(c, &number);
    c->in.failed |= number > count + unit->sections.count;
    return !number || c->in.failed ? NULL
           : number <= count       ? &unit->entities.at[number - 1]
                                   : &unit->sections.at[number - 1 - count];
}

static void code_entity(Codec *c, Unit *unit, Entity *entity) {
    uint32_t routine = entity->routine ? 1 + (uint32_t)(entity->routine - unit->routines.at) : 0;
    code_number(c, &routine);
    c->in.failed |= routine > unit->routines.count;
    entity->routine = routine && !c->in.failed ? &unit->routines.at[routine - 1] : NULL;
    entity->unit = unit;
    CODE(c, entity->address);
    CODE(c, entity->size);
    CODE(c, entity->kind);
    code_text(c, &entity->name);
    CODE(c, entity->is_constant);
    CODE(c, entity->is_exported);
    CODE(c, entity->is_weak);
    CODE(c, entity->never_returns);
    if (unit->language)
        CODE(c, entity->callee);
}

// What code_body left out.
static void code_addresses(Codec *c, Unit *unit, Routine *routine) {
    IrFunc *f = (IrFunc *)routine->f;
    routine->unit = unit;
    CODE(c, routine->address);
    CODE(c, routine->digest);
    CODE(c, routine->is_called);
    VEC_EACH (call, routine->calls)
        call->target = code_reference(c, unit, call->target);
    if (!f)
        return;
    f->image = unit->image;
    f->address = routine->address;
    for (IrRef ref = 0; ref < f->count; ref++)
        if (f->nodes[ref].op == IR_ADDR)
            CODE(c, f->nodes[ref].imm);
}

// A file's name is given once, and then by its number.
static void code_lines(Codec *c, Unit *unit) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    CODE_EACH (c, row, unit->lines) {
        uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, row->file));
        code_number(c, &known);
        if (known && known <= files->len) {
            row->file = files->pdata[known - 1];
        } else {
            code_text(c, &row->file);
            g_ptr_array_add(files, (char *)row->file);
            g_hash_table_insert(numbers, (char *)row->file, GUINT_TO_POINTER(files->len));
        }
        CODE(c, row->address);
        code_number(c, &row->line);
        code_number(c, &row->column);
    }
}

static void code_unit(Codec *c, Unit *unit) {
    code_traits(c, unit);
    CODE_EACH (c, routine, unit->routines)
        code_body(c, routine);
    CODE_EACH (c, section, unit->sections) {
        code_entity(c, unit, section);
        section->meant = section->home = section;
    }
    CODE_EACH (c, entity, unit->entities)
        code_entity(c, unit, entity);
    VEC_EACH (entity, unit->entities) {
        entity->meant = code_reference(c, unit, entity->meant);
        entity->home = code_reference(c, unit, entity->home);
    }
    VEC_EACH (routine, unit->routines)
        code_addresses(c, unit, routine);
    CODE_VEC(c, unit->endings);
    CODE_VEC(c, unit->mentions);
    code_lines(c, unit);
}

static void code_dependencies(Codec *c, Dependencies *all) {
    Words *lists[] = {&all->files, &all->folders, &all->names, &all->paths};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        CODE_EACH (c, word, *lists[i])
            code_text(c, word);
    }
    CODE(c, all->digest);
}

static void code_warnings(Codec *c, Warnings *warnings) {
    CODE_EACH (c, warning, *warnings) {
        CODE(c, warning->rule);
        code_text(c, &warning->file);
        code_text(c, &warning->message);
        CODE(c, warning->line);
        CODE(c, warning->column);
        CODE(c, warning->is_from_text);
        code_text(c, &warning->function);
    }
}

static uint64_t key_of(const Index *index, const SourceFile *source, Arena *arena) {
    static const char *const variables[] = {
        "CPATH",         "C_INCLUDE_PATH",       "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX",
        "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS", "SOURCE_DATE_EPOCH",  "SDKROOT"};
    uint64_t key = digest_text(digest_text(index->seed, source->file), source->folder);
    VEC_EACH (word, source->command)
        key = digest_text(key, *word);
    // These have what response files hold.
    const char *level;
    Words words = compile_safe_flags(source, &level, arena);
    VEC_EACH (word, words)
        key = digest_text(key, *word);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        key = digest_text(key, g_getenv(variables[i]));
    return digest_text(key, level);
}

static Unit *read_unit(Codec *c, const char *path) {
    uint32_t size = 0;
    code_number(c, &size);
    const uint8_t *object = reader_bytes(&c->in, size);
    Image *image = object ? image_parse(path, object, size, NULL) : NULL;
    if (!image)
        return NULL;
    Unit *unit = g_new0(Unit, 1);
    unit->image = image;
    c->arena = &unit->arena;
    code_unit(c, unit);
    if (!c->in.failed)
        return unit;
    unit_unload(unit);
    return NULL;
}

Unit *index_recall_unit(Index *index, const SourceFile *source, Warnings *warnings, Arena *arena) {
    if (!index)
        return NULL;
    Arena scratch = {0};
    uint64_t key = key_of(index, source, &scratch);
    Codec c = {.arena = &scratch};
    g_autofree char *entry = store_read(index, key, &c.in);
    Dependencies all = {0};
    Unit *unit = NULL;
    code_dependencies(&c, &all);
    if (entry && !c.in.failed && dependencies_digest(index, source, &all) == all.digest) {
        c.arena = arena;
        code_warnings(&c, warnings);
        unit = read_unit(&c, source->path);
    }
    if (unit)
        unit->key = key;
    arena_free(&scratch);
    return unit;
}

void index_keep_unit(Index *index, const SourceFile *source, const Compiled *compiled, Unit *unit) {
    if (!index || !unit)
        return;
    Arena scratch = {0};
    Dependencies all;
    size_t size;
    const void *object = g_bytes_get_data(image_file(unit->image), &size);
    unit->key = key_of(index, source, &scratch);
    unit_digest_code(unit);
    if (size <= UINT32_MAX && dependencies_find(index, source, compiled, &all, &scratch)) {
        g_autoptr(GString) draft = store_draft();
        Codec c = {.out = draft};
        Warnings warnings = compiled->warnings;
        code_dependencies(&c, &all);
        code_warnings(&c, &warnings);
        code_number(&c, &(uint32_t){(uint32_t)size});
        code_bytes(&c, (void *)object, size);
        code_unit(&c, unit);
        store_write(index, unit->key, draft);
    }
    arena_free(&scratch);
}

void index_admit_binary(Index *index, Unit *unit) {
    if (!index || !unit)
        return;
    unit->key = digest_text(index->seed, unit->path);
    unit_digest_code(unit);
}
