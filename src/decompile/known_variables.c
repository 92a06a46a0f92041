// Gives C variables the names of the known variables that they hold, and objects their types.
#include "decompile/known.h"

typedef VEC(const FrameVariable *) Contents;
typedef VEC(TypeField) Fields;

const char known_group_name[] = "local";

static bool overlaps(const FrameVariable *a, const FrameVariable *b) {
    return a->start < b->end && b->start < a->end;
}

// Of two that want the same bytes: the user's latest word, or else the larger.
static bool is_better(const FrameVariable *a, const FrameVariable *b) {
    if (a->origin->source.path || b->origin->source.path)
        return a->origin > b->origin;
    if (a->end - a->start != b->end - b->start)
        return a->end - a->start > b->end - b->start;
    return a->origin->inlined < b->origin->inlined;
}

// The variables that start in the object and end before `limit`, sorted and disjoint.
static Contents contents_of(const Lowering *l, const Extent *object, int64_t limit) {
    Contents contents = {0};
    VEC_EACH (variable, l->body->frame.declared) {
        if (variable->start < object->start || variable->start >= object->end ||
            variable->end > limit)
            continue;
        const FrameVariable **last = contents.count ? &contents.at[contents.count - 1] : NULL;
        if (!last || !overlaps(*last, variable))
            VEC_PUSH(l->tree->arena, contents, variable);
        else if (is_better(variable, *last))
            *last = variable;
    }
    return contents;
}

// Covers [start, end) with what inference made of those bytes.
static void add_inferred(const Lowering *l, Fields *fields, const Type *inferred, uint64_t start,
                         uint64_t end) {
    Arena *arena = l->tree->arena;
    for (uint64_t i = 0; inferred->kind == TYPE_STRUCT && i < inferred->count; i++) {
        const TypeField *field = &inferred->fields[i];
        if (field->offset >= start && field->offset + field->type->size <= end)
            VEC_PUSH(arena, *fields, *field);
    }
    const Type *element = inferred->kind == TYPE_ARRAY ? inferred->target : NULL;
    if (element && start % element->size == 0 && start + element->size <= end)
        VEC_PUSH(arena, *fields,
                 (TypeField){arena_printf(arena, "field_%x", (unsigned)start),
                             type_array(l->types, element, (end - start) / element->size), start});
}

// For a variable whose type is not known, and which has at most `size` bytes.
static const Type *inferred_at(const Lowering *l, const Type *inferred, uint64_t offset,
                               uint64_t size) {
    for (uint64_t i = 0; inferred->kind == TYPE_STRUCT && i < inferred->count; i++)
        if (inferred->fields[i].offset == offset && inferred->fields[i].type->size <= size)
            return inferred->fields[i].type;
    const Type *element = inferred->kind == TYPE_ARRAY ? inferred->target : NULL;
    if (!element || offset % element->size || size < element->size)
        element = type_char(l->types);
    return type_array(l->types, element, size / element->size);
}

// Variables that must stay side by side become the members of one struct.
static const Type *struct_of(const Lowering *l, const Contents *contents, uint32_t index) {
    Arena *arena = l->tree->arena;
    const Extent *object = &l->body->frame.objects.at[index];
    const Type *inferred = l->objects[index]->type;
    Identifiers names = identifiers_new(arena);
    Fields fields = {0};
    uint64_t end = 0, align = 1;
    for (uint32_t i = 0; i < contents->count; i++) {
        const FrameVariable *variable = contents->at[i];
        uint64_t offset = variable->start - object->start;
        const Type *type = variable->type;
        if (!type || !type->size) {
            int64_t next = i + 1 < contents->count ? contents->at[i + 1]->start : object->end;
            type = inferred_at(l, inferred, offset,
                               variable->origin->size ? variable->end - variable->start
                                                      : next - variable->start);
        }
        bool may_clash =
            g_str_has_prefix(variable->name, "field_") || g_str_has_prefix(variable->name, "pad_");
        if (offset % type->align)
            continue;
        add_inferred(l, &fields, inferred, end, offset);
        VEC_PUSH(
            arena, fields,
            (TypeField){identifiers_add(&names, arena_printf(arena, "%s%s", may_clash ? "own_" : "",
                                                             variable->name)),
                        type_unqualified(l->types, type), offset});
        end = offset + type->size;
    }
    identifiers_free(&names);
    add_inferred(l, &fields, inferred, end, inferred->size);
    VEC_EACH (field, fields)
        align = MAX(align, field->type->align);
    uint64_t size = (MAX(end, inferred->size) + align - 1) / align * align;
    const Type *type =
        type_guessed_struct(l->types, arena_printf(arena, "frame_%" G_GINT64_MODIFIER "x_%u_named",
                                                   l->f->address, index + 1));
    type_define(l->types, type, fields.at, fields.count, size);
    return type;
}

void known_frame(Lowering *l) {
    const Frame *frame = &l->body->frame;
    for (uint32_t i = 0; frame->declared.count && i < frame->objects.count; i++) {
        const Extent *object = &frame->objects.at[i];
        Contents contents =
            contents_of(l, object, i + 1 < frame->objects.count ? object[1].start : INT64_MAX);
        if (!contents.count)
            continue;
        CVariable *variable = l->objects[i];
        uint32_t align = variable->type->kind == TYPE_STRUCT ? 0 : variable->type->align;
        const FrameVariable *first = contents.at[0];
        bool has_type = first->type && first->type->size;
        if (contents.count == 1 && first->start == object->start &&
            (!has_type || first->end >= object->end)) {
            variable->type = has_type ? type_unqualified(l->types, first->type) : variable->type;
            variable->given = first->name;
        } else {
            variable->type = struct_of(l, &contents, i);
            variable->given = known_group_name;
        }
        // A hint must not take away alignment that a callee may need.
        if (first->origin->source.path && !variable->align && variable->type->align < align)
            variable->align = align;
    }
}

typedef struct {
    const KnownValue *value;
    uint32_t votes;
} Candidate;
typedef VEC(Candidate) Candidates;

static void vote(Arena *arena, Candidates *candidates, const KnownValue *value, bool is_phi) {
    enum { PHI_VOTES = 2, NOTE_VOTES = 1 << 20 };
    uint32_t i = 0;
    while (i < candidates->count && candidates->at[i].value->variable != value->variable)
        i++;
    if (i == candidates->count)
        VEC_PUSH(arena, *candidates, (Candidate){value, 0});
    if (value->variable->source.path)
        candidates->at[i].votes = NOTE_VOTES + value->variable->source.line;
    else
        candidates->at[i].votes += (is_phi ? PHI_VOTES : 1) * (value->variable->inlined ? 1 : 2);
}

// A note on the frame that names neither an object nor a value.
static void report_unused(const Lowering *l) {
    const Frame *frame = &l->body->frame;
    VEC_EACH (variable, frame->declared) {
        bool is_used = !variable->origin->source.path;
        const Extents *lists[] = {&frame->objects, &frame->variables};
        for (unsigned i = 0; i < 2; i++)
            VEC_EACH (extent, *lists[i])
                is_used |= extent->start < variable->end && variable->start < extent->end;
        if (!is_used)
            known_refuse(l->known, variable->origin->source,
                         "not applied: the function keeps nothing there; `--dump notes` lists its "
                         "variables");
    }
}

// A step of a loop is left to the schedule, which knows where it reads best.
static bool *find_phi_inputs(const IrFunc *f) {
    bool *is_input = ARENA_NEW(f->arena, bool, f->count);
    VEC_EACH (block, f->blocks)
        VEC_EACH (phi, block->phis)
            for (uint32_t i = 0; i < f->nodes[*phi].c; i++)
                is_input[ir_list(f, *phi)[i]] = true;
    return is_input;
}

const Kin *known_kin(const Lowering *l) {
    const KnownBody *known = l->body->known;
    const IrFunc *f = l->f;
    if (!known || !known->facts->variables.count)
        return NULL;
    uint32_t edges = 0;
    VEC_EACH (block, f->blocks)
        edges += block->successors.count;
    Kin *kin = ARENA_NEW(f->arena, Kin, f->count + edges);
    IrRef *firsts = ARENA_NEW(f->arena, IrRef, known->facts->variables.count);
    const bool *is_input = find_phi_inputs(f);
    for (IrRef ref = 1; ref < f->count; ref++) {
        const KnownValue *value = &l->evidence->known[ref];
        const KnownVariable *variable = value->variable;
        bool is_noted = variable && variable->places.at->kind == PLACE_RESULT;
        if (!variable || variable->inlined || !ir_size(f, ref) ||
            (!is_noted && (!variable->type || known_value_size(variable->type) != ir_size(f, ref))))
            continue;
        IrRef *first = &firsts[variable - known->facts->variables.at];
        *first = *first ? *first : ref;
        kin[ref] = (Kin){*first, (is_noted || !known->facts->is_optimised) && !is_input[ref] &&
                                     ir_op(f, ref) != IR_RESULT && variable->parameter < 0};
    }
    return kin;
}

bool known_are_apart(const Lowering *l, IrRef phi, IrRef input) {
    const KnownVariable *variable = l->known ? l->evidence->known[phi].variable : NULL;
    if (!variable || variable->inlined)
        return false;
    const KnownVariable *other = l->evidence->known[input].variable;
    if (ir_op(l->f, input) == IR_PARAM)
        return variable->parameter < 0;
    return other && other != variable && !other->source.path && !variable->source.path &&
           !l->body->known->facts->is_optimised;
}

void known_variables(Lowering *l) {
    const KnownValue *values = l->evidence->known;
    if (!values || !l->body->known)
        return;
    const IrFunc *f = l->body->f;
    const CFunction *function = &l->out.function;
    Candidates *candidates = ARENA_NEW(l->tree->arena, Candidates, function->variables.count);
    for (IrRef ref = 1; ref < f->count; ref++) {
        const CVariable *variable = l->variables[l->schedule.webs[ref]];
        // Where a value is widened only as it is used, the narrow one has the variable.
        if (!variable && (ir_op(f, ref) == IR_ZEXT || ir_op(f, ref) == IR_SEXT) &&
            !values[f->nodes[ref].a].name)
            variable = l->variables[l->schedule.webs[f->nodes[ref].a]];
        const KnownVariable *source = values[ref].variable;
        if (source && source->places.at->kind == PLACE_RESULT &&
            (!variable || variable->is_parameter))
            known_refuse(l->known, source->source,
                         "not applied: that value has no variable of its own; `--dump notes` lists "
                         "those that do");
        if (variable && values[ref].name)
            vote(l->tree->arena, &candidates[variable->index], &values[ref],
                 ir_op(f, ref) == IR_PHI);
    }
    const Prototype *prototype = &l->body->prototype;
    VEC_EACH (each, function->variables) {
        CVariable *variable = *each;
        uint32_t most = 0;
        VEC_EACH (candidate, candidates[variable->index]) {
            if (candidate->votes > most && !variable->is_parameter)
                variable->given = candidate->value->name;
            most = MAX(most, candidate->votes);
        }
    }
    for (uint32_t i = 0; i < prototype->parameters.count;
         i += locations_span(&prototype->parameters, i))
        if (l->parameters[i])
            l->parameters[i]->given = prototype->parameters.at[i].name;
    report_unused(l);
}
