// Objects, and which one a pointer is meant for.
#include "scan/engine/explorer.h"

enum { NULL_PAGE = 4096, UNLIMITED = 1 << 30 };

Store *store_new(Explorer *x, Write contents) {
    Store *store = ARENA_NEW(x->arena, Store, 1);
    contents.offset = contents.length = 0;
    store->log = write_new(x, NULL, contents);
    store->entity = contents.entity;
    store->parameters = contents.parameters;
    store->born = store->log->id;
    return store;
}

static Object *object_at(Explorer *x, ObjectKind kind, Store *store, Term base) {
    Object *object = term_info(x, base)->object = ARENA_NEW(x->arena, Object, 1);
    *object = (Object){kind, .base = base, .store = store, .born = spot_now(x),
                       .slack = kind == OBJECT_UNKNOWN ? UNLIMITED : 0};
    return object;
}

Object *object_new(Explorer *x, ObjectKind kind, Store *store, Term size) {
    int64_t highest = x->word == 8 ? 1LL << 46 : 1LL << 30;
    Object *object =
        object_at(x, kind, store, term_between(x, x->word, FROM_ADDRESS, NULL_PAGE, highest));
    object->size = size;
    object->is_exact = size;
    return object;
}

Object *object_allocate(Explorer *x, Family family, Term size, Write contents, const char *maker,
                        bool may_fail) {
    Object *object = object_new(x, OBJECT_HEAP, store_new(x, contents), size);
    Allocation *allocation = ARENA_NEW(x->arena, Allocation, 1);
    *allocation = (Allocation){x->path.allocations, object};
    x->path.allocations = allocation;
    object->family = family;
    object->maker = maker;
    object->may_be_null = may_fail;
    Range *limits = &term_info(x, object->base)->symbol->limits;
    if (may_fail)
        limits->least = limits->low = 0;
    path_event(x, OBJECT_HEAP);
    return object;
}

Object *object_text(Explorer *x, Source *source, Term base) {
    Term length = source->length = term_between(x, x->word, FROM_INPUT, 0, LONGEST_TEXT);
    term_info(x, length)->symbol->source = source;
    Store *store = store_new(x, (Write){.kind = WRITE_UNKNOWN, .origin = FROM_STATE});
    Term zero = term_word(x, 0);
    const Write *bytes = write_new(x, NULL, (Write){.kind = WRITE_INPUT, .source = source});
    store->log = write_new(x, store->log,
                           (Write){.kind = WRITE_COPY,
                                   .offset = zero,
                                   .length = length,
                                   .width = 1,
                                   .from = bytes,
                                   .from_offset = zero,
                                   .source = source});
    store->log = write_new(x, store->log,
                           (Write){.kind = WRITE_VALUE,
                                   .offset = length,
                                   .length = term_word(x, 1),
                                   .ends_text = true,
                                   .value = value_of(term_const(x, 1, 0))});
    store->is_stable = true;
    Object *object =
        base ? object_at(x, OBJECT_TEXT, store, base) : object_new(x, OBJECT_TEXT, store, 0);
    object->size = term_plus(x, length, 1);
    object->born = source->spot;
    return object;
}

static Object *object_unknown(Explorer *x, Term base) {
    const Symbol *symbol = term_info(x, base)->symbol;
    if (symbol && symbol->leads_to_text)
        return object_text(x, symbol->source, base);
    Write contents = {.kind = WRITE_UNKNOWN, .parameters = symbol ? symbol->parameters : 0};
    contents.origin = term_origin(x, base) == FROM_SYSTEM ? FROM_SYSTEM : FROM_STATE;
    if (symbol && symbol->source && symbol->source->kind == SOURCE_CALLER && !symbol->offset) {
        contents.kind = WRITE_INPUT;
        contents.source = symbol->source;
    }
    if (symbol && symbol->source && symbol->source->traits)
        contents = (Write){.kind = WRITE_CARRIED, .origin = FROM_INPUT, .source = symbol->source};
    Store *store = store_new(x, contents);
    store->is_shared = true;
    store->is_stable = contents.source;
    store->born = 0;
    return object_at(x, OBJECT_UNKNOWN, store, base);
}

// Of the terms that a sum adds, the likeliest to be a pointer. Earlier symbols come first, as a
// buffer does before its length.
static void find_base(Explorer *x, Term a, Term *best, int *best_rank, int sign) {
    IrNode node = term_node(x, a);
    const TermInfo *info = term_info(x, a);
    if (!info->object && (node.op == IR_ADD || node.op == IR_SUB)) {
        find_base(x, node.a, best, best_rank, sign);
        find_base(x, node.b, best, best_rank, node.op == IR_SUB ? -sign : sign);
        return;
    }
    bool is_number = !(info->origin & ~FROM_FREE) || node.op == IR_MUL || node.op == IR_SHL ||
                     node.op == IR_ZEXT || node.op == IR_SEXT || node.op == IR_NEG;
    int rank = info->object   ? 3 + (info->object->kind != OBJECT_UNKNOWN)
               : is_number    ? 0
               : info->symbol ? 2
                              : 1;
    if (sign > 0 && (rank > *best_rank || (rank && rank == *best_rank && a < *best))) {
        *best = a;
        *best_rank = rank;
    }
}

static bool subtracts(Explorer *x, Term a, const Object *object, bool is_negated) {
    IrNode node = term_node(x, a);
    if (term_info(x, a)->object)
        return is_negated && term_info(x, a)->object->store == object->store;
    return (node.op == IR_ADD || node.op == IR_SUB) &&
           (subtracts(x, node.a, object, is_negated) ||
            subtracts(x, node.b, object, is_negated != (node.op == IR_SUB)));
}

Object *object_of(Explorer *x, Term address) {
    const TermInfo *info = term_info(x, address);
    if (info->object || !(info->origin & ~FROM_FREE) || term_size(x, address) != x->word)
        return info->object;
    Term base = 0;
    find_base(x, address, &base, &(int){0}, 1);
    Object *object = base ? term_info(x, base)->object : NULL;
    return object && !subtracts(x, address, object, false) ? object : NULL;
}

// The sum without its base, or 0 if that is not in it.
static Term without(Explorer *x, Term a, Term base) {
    IrNode node = term_node(x, a);
    if (a == base)
        return term_word(x, 0);
    if (node.op == IR_ADD && (node.a == base || node.b == base))
        return node.a == base ? node.b : node.a;
    for (unsigned i = 0; (node.op == IR_ADD || node.op == IR_SUB) && i < 2; i++) {
        Term rest = without(x, node.in[i], base);
        if (rest)
            return term_binary(x, node.op, i ? node.a : rest, i ? rest : node.b);
    }
    return 0;
}

Pointer pointer_of(Explorer *x, Term address) {
    Term base = 0;
    if (term_size(x, address) == x->word)
        find_base(x, address, &base, &(int){0}, 1);
    Term offset = base ? without(x, address, base) : 0;
    if (!offset)
        return (Pointer){NULL, address};
    Object *object = term_info(x, base)->object;
    return (Pointer){object ? object : object_unknown(x, base), offset};
}

static Object *object_in_frame(Explorer *x, Activation *frame, uint32_t index) {
    const Region *region = &frame->routine->regions.at[index];
    if (frame->regions[index])
        return frame->regions[index];
    // Optimised code reads what it never wrote, and then drops it.
    bool is_undefined = frame->routine->is_plain && (region->is_bounded || !region->start);
    Store *store =
        region->home != index
            ? object_in_frame(x, frame, region->home)->store
            : store_new(x, (Write){.kind = is_undefined ? WRITE_UNDEFINED : WRITE_UNKNOWN,
                                   .origin = FROM_STATE});
    Object *object = frame->regions[index] = object_new(
        x, OBJECT_STACK, store, region->is_bounded ? term_word(x, region->end - region->start) : 0);
    object->shift = region->start;
    object->slack = region->slack;
    object->name = region->name;
    object->region = region;
    object->owner = frame;
    object->born = (Spot){frame, 0, frame->call.time};
    object->is_exact = region->is_declared;
    return object;
}

Term pointer_in_frame(Explorer *x, Activation *frame, IrRef ref) {
    uint32_t note = routine_note(frame->routine, ref);
    if (!note)
        return term_symbol(x, x->word, FROM_STATE);
    const Object *object = object_in_frame(x, frame, note - 1);
    return term_plus(x, object->base, (int64_t)frame->routine->f->nodes[ref].imm - object->shift);
}

static Object *object_in_file(Explorer *x, const Entity *entity) {
    uint64_t key = hash_with(KEY_ENTITY, (uintptr_t)entity);
    if (*map_at(x, key))
        return (Object *)*map_at(x, key);
    explorer_reads(x, entity->id);
    Store *store = entity->home != entity
                       ? object_in_file(x, entity->home)->store
                       : store_new(x, (Write){.kind = WRITE_FILE, .entity = entity});
    store->is_shared = !entity->is_constant;
    store->born = 0;
    bool is_sized = entity->kind == ENTITY_VARIABLE || entity->kind == ENTITY_SECTION;
    Object *object =
        object_new(x, OBJECT_GLOBAL, store, is_sized ? term_word(x, (int64_t)entity->size) : 0);
    object->entity = entity;
    object->name = entity->name;
    object->shift = (int64_t)(entity->address - entity->home->address);
    object->is_exact = entity->kind == ENTITY_VARIABLE;
    object->slack = object->is_exact && entity->home == entity ? 0 : UNLIMITED;
    object->born = (Spot){0};
    *map_at(x, key) = (uintptr_t)object;
    return object;
}

Term pointer_in_file(Explorer *x, const Unit *unit, uint64_t base, uint64_t address) {
    const Entity *entity = unit_entity(unit, base);
    if (!entity)
        return term_keyed(x, hash_with(hash_with(KEY_ENTITY, (uintptr_t)unit), address), x->word,
                          FROM_STATE, NULL);
    const Object *object = object_in_file(x, entity->meant->meant);
    return term_plus(x, object->base, entity->routine ? 0 : (int64_t)(address - entity->address));
}

const char *object_title(Explorer *x, const Object *object) {
    static const char *const titles[] = {[OBJECT_UNKNOWN] = "a block",
                                         [OBJECT_STACK] = "a stack buffer",
                                         [OBJECT_HEAP] = "a heap block",
                                         [OBJECT_GLOBAL] = "global data",
                                         [OBJECT_TEXT] = "an input string"};
    if (object->kind == OBJECT_HEAP && object->family >= FAMILY_STREAM)
        return "a stream";
    return object->name ? arena_printf(x->arena, "'%s'", object->name) : titles[object->kind];
}
