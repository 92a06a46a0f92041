// Which of a function's values are known variables, and what follows from their types.
#include "decompile/known.h"

#include "base/sorted.h"
#include "decompile/sum.h"

enum { ROUNDS = 3 };

typedef struct {
    uint64_t address;
    IrRef ref;
} Made;

typedef struct {
    Known *table;
    TypeTable *types;
    const Body *body;
    const IrFunc *f;
    const uint32_t *uses;
    KnownValue *values;
    VEC(Made) made; // the nodes that are values, by instruction
    IrRefs choices; // the phis and selects
    Arena *arena;
} Typing;

bool known_is_value(const IrFunc *f, const uint32_t *uses, IrRef ref) {
    return uses[ref] && ir_size(f, ref) && ir_operand_count(&f->nodes[ref]);
}

// The nodes that an instruction made are made[*first] up to the result.
static uint32_t made_at(const Typing *t, uint64_t address, uint32_t *first) {
    uint32_t end = *first = SORTED_RANK(t->made, address);
    while (*first && t->made.at[*first - 1].address == address)
        --*first;
    return end;
}

// Higher is a better account of a node.
static unsigned rank(const KnownVariable *variable, const Type *type) {
    bool is_whole = variable->type && known_value_size(variable->type);
    return (variable->source.path != NULL) << 11 | (type != NULL) << 10 | is_whole << 9 |
           (UINT8_MAX - variable->inlined);
}

static void give(Typing *t, IrRef ref, const KnownVariable *variable, uint32_t part) {
    KnownValue *value = &t->values[ref];
    const Type *type = known_scalar_at(variable->type, part, ir_size(t->f, ref));
    // A later note replaces an earlier one.
    if (value->variable &&
        rank(variable, type) + (variable->source.path && variable > value->variable) <=
            rank(value->variable, value->type))
        return;
    const char *name = known_part(variable, part, ir_size(t->f, ref), &type, t->arena);
    *value = (KnownValue){type || !variable->source.path ? type : value->type, name, variable};
}

static bool is_choice(IrOp op) {
    return op == IR_PHI || op == IR_SELECT;
}

static bool is_computed(IrOp op) {
    return op != IR_PHI && op != IR_LOAD && op != IR_CALL && op != IR_RESULT;
}

// A struct that a call gives is named for the variable that takes a member of it.
static void name_struct(Typing *t, IrRef call, const KnownVariable *variable) {
    const Type *whole = site_of(t->body, &t->f->nodes[call])->prototype.results.at->whole;
    if (whole && variable->type && whole->plain == variable->type->plain &&
        variable->parameter < 0 && !variable->inlined && !t->values[call].name)
        t->values[call] = (KnownValue){NULL, variable->name, variable};
}

// Folding may have changed the operation, but then the instruction's last one is its value.
static void apply_label(Typing *t, const KnownLabel *label) {
    // A variable that stays in memory has its name there.
    const Extent *object = label->in_frame ? frame_object(&t->body->frame, label->slot) : NULL;
    if (object && label->slot >= object->start && label->slot < object->end)
        return;
    uint32_t first, end = made_at(t, label->address, &first), matches = 0;
    IrRef same = 0, last = 0;
    for (uint32_t i = first; i < end; i++) {
        IrRef ref = t->made.at[i].ref;
        IrOp op = ir_op(t->f, ref);
        if (op == IR_RESULT && label->op == IR_CALL)
            name_struct(t, t->f->nodes[ref].a, label->variable);
        if (label->is_read && is_choice(op))
            give(t, ref, label->variable, label->part);
        if (op == label->op || (label->op == IR_PHI && op == IR_SELECT)) {
            same = ref;
            matches++;
        }
        last = is_computed(op) && !(ir_ops[op].properties & IR_BOOLEAN) ? ref : last;
    }
    if (label->is_read || (label->op == IR_PHI && matches > 1))
        return;
    if (same || (last && is_computed(label->op)))
        give(t, same ? same : last, label->variable, label->part);
}

static void apply_note(Typing *t, const KnownVariable *variable) {
    const KnownPlace *place = variable->places.at;
    uint32_t first, end = made_at(t, place->start, &first);
    if (place->offset >= end - first) {
        known_refuse(
            t->table, variable->source,
            "not applied: that instruction sets no such variable; `--dump notes` lists them");
        return;
    }
    IrRef ref = t->made.at[end - 1 - place->offset].ref;
    give(t, ref, variable, 0);
    if (variable->type && known_value_size(variable->type) != ir_size(t->f, ref)) {
        t->values[ref] = (KnownValue){NULL, variable->name, variable};
        known_refuse(t->table, variable->source,
                     "this type would change behaviour, as the value is a scalar of %u bytes; only "
                     "the name is applied",
                     ir_size(t->f, ref));
    }
}

// A place in an object of known type.
typedef struct {
    const Type *type;
    uint64_t offset;
    uint64_t stride; // of what else is added
} Spot;

static Spot spot_in_frame(const Typing *t, int64_t offset) {
    VEC_EACH (variable, t->body->frame.declared)
        if (variable->type && offset >= variable->start && offset < variable->end)
            return (Spot){variable->type, offset - variable->start, 0};
    return (Spot){0};
}

static Spot spot_in_image(const Typing *t, uint64_t address) {
    const KnownObject *object = known_object_over(t->table, address);
    return object ? (Spot){object->type, address - object->address, 0} : (Spot){0};
}

static bool is_typed_pointer(const void *context, IrRef ref) {
    const Type *type = ((const Typing *)context)->values[ref].type;
    return type && type->kind == TYPE_POINTER;
}

// `*pointer` is the type of the base, if that is a value.
static Spot spot_of(const Typing *t, IrRef address, const Type **pointer) {
    Sum sum = sum_split(t->f, address, is_typed_pointer, t);
    for (unsigned i = 0; i < sum.count; i++) {
        const IrNode *node = &t->f->nodes[sum.terms[i].ref];
        bool is_fixed = node->op == IR_FRAME || node->op == IR_ADDR;
        if (sum.terms[i].scale != 1 || !(is_fixed || is_typed_pointer(t, sum.terms[i].ref)))
            continue;
        const Type *type = t->values[sum_remove(&sum, i)].type;
        Spot spot = {0};
        if (node->op == IR_FRAME) {
            spot = spot_in_frame(t, (int64_t)(node->imm + sum.offset));
        } else if (node->op == IR_ADDR) {
            spot = spot_in_image(t, node->imm + sum.offset);
        } else if (type->target->size) {
            const Type *target = type->target;
            int64_t size = (int64_t)target->size;
            bool is_open = known_is_in_tail(target, sum.offset);
            spot = (Spot){target, is_open ? sum.offset : (sum.offset % size + size) % size, 0};
            *pointer = type;
        }
        for (unsigned j = 0; j < sum.count; j++)
            spot.type = is_typed_pointer(t, sum.terms[j].ref) ? NULL : spot.type;
        spot.stride = sum_stride(&sum);
        return spot;
    }
    return (Spot){0};
}

// The outermost thing that starts at the spot, and that the stride steps over whole.
static const Type *thing_at(Spot spot) {
    const char *name;
    while (spot.type && (spot.offset || spot.type->kind == TYPE_ARRAY || spot.type->is_union ||
                         spot.stride % MAX(spot.type->size, 1))) {
        if (spot.type->size && spot.stride % spot.type->size == 0)
            spot.stride = 0;
        spot.type = known_step_in(spot.type, &spot.offset, &name);
    }
    return spot.type;
}

static const Type *loaded_type(const Typing *t, IrRef address, unsigned size) {
    const Type *pointer = NULL;
    Spot spot = spot_of(t, address, &pointer);
    const Type *type = known_scalar_at(spot.type, spot.offset, size);
    return type ? type_unqualified(t->types, type) : NULL;
}

static const Type *address_type(const Typing *t, IrRef ref) {
    const Type *pointer = NULL;
    Spot spot = spot_of(t, ref, &pointer);
    if (pointer && spot.type == pointer->target && !spot.offset &&
        spot.stride % spot.type->size == 0)
        return pointer;
    const Type *target = thing_at(spot);
    if (!target)
        return NULL;
    return type_pointer(t->types, spot.type->is_const ? type_const(t->types, target) : target);
}

// A `void *` that is not a variable's own type says less than inference may find.
static bool is_telling(const Type *type) {
    return type && (type->kind != TYPE_POINTER || type->target->kind != TYPE_VOID);
}

// The declared type of what a call reaches through a pointer or a header's import, or NULL.
static const Type *callee_type(const Typing *t, const IrNode *call) {
    const Program *program = t->table->program;
    uint64_t target = site_of(t->body, call)->target;
    const KnownDeclaration *import =
        target ? known_import(program, image_symbol_at(program->image, target)) : NULL;
    const Type *type = import ? import->type : target ? NULL : t->values[call->a].type;
    type = type && type->kind == TYPE_POINTER ? type->target : type;
    return type && type->kind == TYPE_FUNCTION ? type : NULL;
}

static const Type *derived_type(const Typing *t, IrRef ref) {
    const IrNode *node = &t->f->nodes[ref];
    if (node->op == IR_LOAD)
        return loaded_type(t, node->a, node->size);
    if (node->op == IR_ADD || node->op == IR_SUB)
        return node->size == t->f->pointer_size ? address_type(t, ref) : NULL;
    if (node->op == IR_FRAME || node->op == IR_ADDR)
        return address_type(t, ref);
    if (node->op != IR_CALL)
        return NULL;
    const Site *site = site_of(t->body, node);
    const Type *callee = callee_type(t, node);
    if (callee)
        return callee->target;
    return site->callee >= 0 ? site->prototype.results.at->type : NULL;
}

static bool offer(Typing *t, IrRef ref, const Type *type) {
    bool takes =
        !t->values[ref].type && is_telling(type) && known_value_size(type) == ir_size(t->f, ref);
    if (takes)
        t->values[ref].type = type;
    return takes;
}

// A phi and its inputs can share a variable only if they have one type.
static void spread(Typing *t) {
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (choice, t->choices) {
            const IrNode *node = &t->f->nodes[*choice];
            for (uint32_t i = node->op == IR_SELECT; i < ir_operand_count(node); i++) {
                IrRef input = ir_operand(t->f, node, i);
                KnownValue *from = &t->values[input], *to = &t->values[*choice];
                if (!to->type && from->type)
                    changed = (to->type = from->type);
                else if (!from->type && to->type && ir_operand_count(&t->f->nodes[input]))
                    changed = (from->type = to->type);
            }
        }
    }
}

static void derive(Typing *t) {
    for (unsigned round = 0, changed = true; changed && round < ROUNDS; round++) {
        changed = false;
        spread(t);
        for (IrRef ref = 1; ref < t->f->count; ref++)
            if (t->uses[ref] && ir_size(t->f, ref) && !t->values[ref].type)
                changed |= offer(t, ref, derived_type(t, ref));
    }
    // What is stored in a member is of the member's type, if nothing else says.
    for (IrRef ref = 1; ref < t->f->count; ref++) {
        const IrNode *node = &t->f->nodes[ref];
        if (t->uses[ref] && node->op == IR_STORE && ir_operand_count(&t->f->nodes[node->b]))
            offer(t, node->b, loaded_type(t, node->a, ir_size(t->f, node->b)));
    }
    spread(t);
}

// Tells the arguments of such calls what they are, as a library's declarations do.
static void declare_arguments(const Typing *t, IrRef call, const Evidence *evidence,
                              Unifier *unifier) {
    const IrNode *node = &t->f->nodes[call];
    const Type *function = callee_type(t, node);
    uint32_t *order = function ? ARENA_NEW(t->f->arena, uint32_t, node->c) : NULL;
    known_check_import(t->table->program, site_of(t->body, node));
    if (!function || !known_match_call(t->body, t->f, call, function, order))
        return;
    for (uint64_t i = 0; i < function->count; i++) {
        const TypeField *parameter = &function->fields[i];
        Class *class = evidence->nodes[ir_list(t->f, call)[order[i]]];
        if (!class || class_root(class)->size != parameter->type->size)
            continue;
        class_declare(unifier, class, parameter->type);
        if (!class_root(class)->name && parameter->name && identifier_is_valid(parameter->name))
            class_root(class)->name = parameter->name;
    }
}

static void name_values(Typing *t) {
    const KnownBody *known = t->body->known;
    VEC_EACH (variable, known->facts->variables)
        if (variable->places.at->kind == PLACE_RESULT)
            apply_note(t, variable);
    for (unsigned is_debug = 0; is_debug < 2; is_debug++) {
        VEC_EACH (label, known->labels)
            if (is_debug == !label->variable->source.path)
                apply_label(t, label);
        spread(t);
    }
}

static Typing find_values(const Analysis *analysis, uint32_t function, Arena *arena,
                          Arena *scratch) {
    const Body *body = &analysis->bodies[function];
    IrFunc *f = arena_copy(scratch, body->f, sizeof *f);
    f->arena = scratch;
    Typing t = {.table = analysis->program->known,
                .types = analysis->program->types,
                .body = body,
                .f = f,
                .uses = ir_count_uses(f),
                .values = ARENA_NEW(arena, KnownValue, f->count),
                .arena = arena};
    for (IrRef ref = 1; ref < f->count; ref++)
        if (known_is_value(f, t.uses, ref)) {
            VEC_PUSH(scratch, t.made, (Made){f->address + f->sites[ref], ref});
            if (is_choice(ir_op(f, ref)))
                VEC_PUSH(scratch, t.choices, ref);
        }
    SORTED_SORT(t.made);
    if (body->known)
        name_values(&t);
    for (IrRef ref = 1; ref < f->count; ref++)
        if (t.uses[ref] && ir_op(f, ref) == IR_PARAM)
            t.values[ref].type = body->prototype.parameters.at[f->nodes[ref].imm - 1].type;
    derive(&t);
    return t;
}

void known_rename_values(const Analysis *analysis, uint32_t function, Evidence *evidence,
                         Arena *arena, Arena *scratch) {
    evidence->known = find_values(analysis, function, arena, scratch).values;
}

void known_infer(const Analysis *analysis, uint32_t function, Evidence *evidence, Arena *arena,
                 Arena *scratch) {
    if (!analysis->program->known)
        return;
    Typing t = find_values(analysis, function, arena, scratch);
    const IrFunc *f = t.f;
    Unifier unifier = {.arena = arena, .types = t.types};
    for (IrRef ref = 1; ref < f->count; ref++) {
        const Type *type = t.values[ref].type;
        if (type && evidence->nodes[ref] && type != t.table->boolean)
            class_declare(&unifier, evidence->nodes[ref], type);
        if (t.uses[ref] && ir_op(f, ref) == IR_CALL)
            declare_arguments(&t, ref, evidence, &unifier);
    }
    evidence->known = t.values;
}

// A value that may be other than 0 or 1 would change in a real bool.
static const Type *true_type(const Analysis *analysis, const Type *type, Class *class,
                             bool is_certain) {
    TypeTable *types = analysis->program->types;
    type = type_unqualified(types, type);
    bool is_bool = type == analysis->program->known->boolean &&
                   (is_certain || class_type(types, class)->kind == TYPE_BOOL);
    return is_bool ? type_bool(types) : type;
}

void known_pin(const Analysis *analysis, uint32_t function, Evidence *evidence, Arena *arena) {
    if (evidence->known)
        evidence->nodes = arena_copy(arena, evidence->nodes,
                                     analysis->bodies[function].f->count * sizeof(Class *));
    for (IrRef ref = 1; evidence->known && ref < analysis->bodies[function].f->count; ref++) {
        const Type *type = evidence->known[ref].type;
        if (!type || !evidence->nodes[ref])
            continue;
        Class *own = arena_copy(arena, class_root(evidence->nodes[ref]), sizeof *own);
        own->type = true_type(analysis, type, own, false);
        evidence->nodes[ref] = own;
    }
}

// Whether each call in the program passes a truth value here, or its own declared one.
static bool is_given_truth(const Analysis *analysis, uint32_t function, uint32_t parameter) {
    VEC_EACH (caller, analysis->program->functions.at[function].callers) {
        const Body *body = &analysis->bodies[*caller];
        for (IrRef ref = 1; body->f && ref < body->f->count; ref++) {
            const IrNode *node = &body->f->nodes[ref];
            if (node->op != IR_CALL || site_of(body, node)->callee != (int32_t)function)
                continue;
            IrRef value = ir_list(body->f, ref)[parameter];
            if (ir_maybe_ones(body->f, value) > 1 && ir_op(body->f, value) != IR_PARAM)
                return false;
        }
    }
    return true;
}

const Type *known_passed_type(const Analysis *analysis, uint32_t function, const Location *location,
                              Class *class) {
    const Body *body = &analysis->bodies[function];
    if (!body->known || !location->type)
        return NULL;
    bool is_truth = location->type == analysis->program->known->boolean &&
                    body->known->is_certain && body->known->fits &&
                    location != body->prototype.results.at &&
                    is_given_truth(analysis, function, location - body->prototype.parameters.at);
    return true_type(analysis, location->type, class, is_truth);
}

void known_add_uses(const Program *program, DataUses *uses, Arena *arena) {
    if (program->known)
        VEC_EACH (object, program->known->objects)
            if (object->source.path && object->type->size &&
                !image_symbol_over(program->image, object->address))
                VEC_PUSH(arena, *uses,
                         (DataUse){.address = object->address,
                                   .kind = USE_LOAD,
                                   .extent = object->type->size});
}

void known_join_opaque(const Analysis *analysis, const Evidence *evidence, Unifier *unifier) {
    const Known *table = analysis->program->known;
    if (!table || !g_hash_table_size(table->tag_names.taken))
        return;
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < analysis->program->functions.count; i++) {
        for (IrRef ref = 1; evidence[i].known && ref < analysis->bodies[i].f->count; ref++) {
            const Type *type = evidence[i].known[ref].type;
            const Type *target = type && type->kind == TYPE_POINTER ? type->target->plain : NULL;
            Class *class = evidence[i].nodes[ref] ? class_root(evidence[i].nodes[ref]) : NULL;
            if (!class || !target || target->kind != TYPE_STRUCT || target->fields ||
                target->is_union || !class->declared || class->declared->plain != type->plain ||
                !g_hash_table_contains(table->tag_names.taken, target->tag))
                continue;
            Class *first = g_hash_table_lookup(firsts, target);
            class->flags |= CLASS_OPEN;
            if (first)
                class_unify(unifier, first, class);
            else
                g_hash_table_insert(firsts, (void *)target, class);
        }
    }
}
