// Divides parameters and results into the members of structs, by a declaration or by the evidence.
// A struct is used only where C would put it in the very registers that the code uses.
#include "program/structs.h"

#include "program/known/body.h"
#include "program/solver.h"

// One function's parameters or results.
typedef struct {
    Analysis *analysis;
    const Prototype *prototype;
    bool is_declared, is_certain; // and by the compiler or the library, rather than by a hint
    const Locations *old;
    const Word *words;
    bool are_results;
    Division division;
    bool any, splits;
    const IrFunc *f; // of the program's own function
    const KnownBody *known;
    Arena *scratch;
} Divider;

Type structs_lay_out(TypeField *fields, uint32_t count) {
    Type type = {.kind = TYPE_STRUCT, .align = 1, .count = count, .fields = fields};
    for (TypeField *field = fields; field < fields + count; field++) {
        field->offset = (type.size + field->type->align - 1) & -(uint64_t)field->type->align;
        type.size = field->offset + field->type->size;
        type.align = MAX(type.align, field->type->align);
    }
    type.size = (type.size + type.align - 1) & -(uint64_t)type.align;
    return type;
}

// Where C would put the struct, if it came in place of the location at `first`.
static PassedValue passed(const Divider *d, uint32_t first, const Type *type) {
    Prototype before = {.parameters = {d->old->at, d->are_results ? 0 : first, 0}};
    Passer passer = placer_new(d->analysis, NULL, &before).passer;
    passer.call = d->prototype->call;
    return d->are_results ? passer_result(&passer, type) : passer_argument(&passer, type, false);
}

// The location among `count` from `first` that holds a member, and the bytes below it there.
static bool find_cut(const Divider *d, uint32_t first, uint32_t count, const PassedValue *value,
                     const TypeField *member, Cut *cut) {
    const PassedPiece *piece = value->at + value->count - 1;
    while (piece->offset > member->offset)
        piece--;
    for (uint32_t i = first; i < first + count; i++) {
        const Location *old = &d->old->at[i];
        int64_t shift = (int64_t)(member->offset - piece->offset);
        shift += piece->reg == ARCH_NO_REGISTER ? (int64_t)piece->stack - old->offset : 0;
        *cut = (Cut){i, shift};
        if (old->reg == piece->reg && !old->is_pair && shift >= 0 &&
            shift + member->type->size <= old->size)
            return true;
    }
    return false;
}

static void add(Divider *d, Location location, Cut cut) {
    location.renumbered += (int32_t)(cut.old - d->division.locations.count);
    d->splits |=
        cut.old != d->division.locations.count || location.size != d->old->at[cut.old].size;
    VEC_PUSH(&d->analysis->arena, d->division.locations, location);
    VEC_PUSH(&d->analysis->arena, d->division.cuts, cut);
}

// The bits of an old location that matter: those of a parameter that are used, or those of a result
// that may be set.
static uint64_t bits_in_use(const Divider *d, uint32_t old) {
    const IrFunc *f = d->f;
    uint64_t bits = 0;
    VEC_EACH (block, f->blocks)
        if (d->are_results && ir_op(f, block->exit) == IR_RETURN)
            bits |= ir_maybe_ones(f, ir_list(f, block->exit)[old]);
    const uint64_t *demanded = d->are_results ? NULL : demand_new(d->scratch, f, true).bits;
    for (IrRef ref = 1; demanded && ref < f->count; ref++)
        if (ir_op(f, ref) == IR_PARAM && f->nodes[ref].imm == old + 1)
            bits |= demanded[ref];
    return bits & bits_mask(d->old->at[old].size);
}

// A hint is not trusted to say which bytes are only padding, so the code must show it.
static bool ignores_padding(const Divider *d, uint32_t first, uint32_t count,
                            const TypeField *members, const Cut *cuts, uint32_t total) {
    for (uint32_t old = first; old < first + count; old++) {
        uint64_t held = 0;
        for (uint32_t i = 0; i < total; i++)
            held |= cuts[i].old == old
                        ? (uint64_t)bits_mask(members[i].type->size) << cuts[i].shift * 8
                        : 0;
        if (d->old->at[old].size > sizeof held || bits_in_use(d, old) & ~held)
            return false;
    }
    return true;
}

// Replaces `count` locations from `first` by the type's scalars, if each of them lies in one.
static bool add_struct(Divider *d, uint32_t first, uint32_t count, const Type *type,
                       uint32_t shape) {
    TypeField members[MOST_MEMBERS];
    Cut cuts[MOST_MEMBERS];
    uint32_t total = type_scalar_count(type);
    PassedValue value = passed(d, first, type);
    if (!total || total > MOST_MEMBERS || value.by_reference || !value.count)
        return false;
    bool is_declared = d->old->at[first].declared;
    uint64_t unused = 0;
    for (uint32_t i = first; i < first + count; i++)
        unused += d->old->at[i].size;
    for (uint32_t i = 0; i < total; i++) {
        members[i] = type_scalar(type, i);
        unused -= members[i].type->size;
        if (!find_cut(d, first, count, &value, &members[i], &cuts[i]))
            return false;
    }
    if (unused && (!is_declared ||
                   (!d->is_certain && !ignores_padding(d, first, count, members, cuts, total))))
        return false;
    for (uint32_t i = 0; i < total; i++) {
        Location location = d->old->at[cuts[i].old];
        location.size = members[i].type->size;
        location.is_float = members[i].type->kind == TYPE_FLOAT;
        location.type = is_declared ? members[i].type : NULL;
        location.name = is_declared ? location.declared_name : location.name;
        location.unused = false;
        location.whole = is_declared ? type : NULL;
        location.shape = shape;
        location.member = i;
        add(d, location, cuts[i]);
    }
    return d->any = true;
}

static bool is_plain(const Divider *d, const Location *location) {
    return location->reg != ARCH_NO_REGISTER && !location->is_pair && !location->type &&
           !location->declared && !location->shape && location->size <= 8 && !d->is_declared;
}

// Whether `count` locations from `first` make a struct of the members that they show.
static bool add_inferred(Divider *d, uint32_t first, uint32_t count) {
    TypeTable *types = d->analysis->program->types;
    TypeField fields[MOST_MEMBERS];
    uint32_t total = 0;
    for (uint32_t i = first; i < first + count; i++) {
        const Location *old = &d->old->at[i];
        if (!is_plain(d, old))
            return false;
        unsigned cuts = old->size == 8 ? d->words[i].cuts | 1 << 8 | 1 : 1 << old->size | 1;
        for (unsigned size; cuts > 1; cuts >>= size) {
            size = __builtin_ctz(cuts - 1);
            if (total == MOST_MEMBERS)
                return false;
            fields[total++].type =
                old->is_float ? type_float(types, size) : type_int(types, size, true);
        }
    }
    Type type = structs_lay_out(fields, total);
    return total > 1 && add_struct(d, first, count, &type, d->words[first].shape);
}

// Returns how many locations it dealt with.
static uint32_t divide_from(Divider *d, uint32_t first) {
    const Location *old = &d->old->at[first];
    uint32_t count = 1;
    while (first + count < d->old->count &&
           (old->declared ? old[count].declared && old[count].member
                          : d->words[first + count].continues))
        count++;
    if (old->declared && !old->member && type_is_plain_struct(old->declared) &&
        add_struct(d, first, count, old->declared, d->words[first].shape))
        return count;
    if (old->declared && d->known && !d->are_results && old->size == 8 &&
        old->declared->size <= 4 && old->reg != ARCH_NO_REGISTER)
        known_refuse(d->analysis->program->known, d->known->facts->source,
                     "this prototype would change behaviour, as the code uses more than the %u "
                     "bytes of a struct; only the parts that fit are applied",
                     (unsigned)old->declared->size);
    // There is only one result, so a struct must be all of it.
    for (uint32_t least = d->are_results ? d->old->count : 1; count >= least; count--)
        if ((count > 1 || d->words[first].cuts) && add_inferred(d, first, count))
            return count;
    add(d, *old, (Cut){first, 0});
    return 1;
}

static Divider divide(Divider d, bool are_results) {
    d.old = are_results ? &d.prototype->results : &d.prototype->parameters;
    d.words += are_results ? d.prototype->parameters.count : 0;
    d.are_results = are_results;
    for (uint32_t i = 0; i < d.old->count;)
        i += divide_from(&d, i);
    return d;
}

// NULL if there is no struct.
static const Regrouping *regroup(Divider d) {
    Divider parameters = divide(d, false), results = divide(d, true);
    Regrouping regrouping = {parameters.division, results.division,
                             parameters.splits || results.splits};
    return parameters.any || results.any
               ? arena_copy(&d.analysis->arena, &regrouping, sizeof regrouping)
               : NULL;
}

// A library function that takes only scalars, as `div` does, can then be called as it is declared.
static void regroup_library(Analysis *analysis, Site *site, Arena *scratch) {
    const Prototype *prototype = &site->prototype;
    bool takes_scalars = prototype->parameters.count == site->library->type->count;
    VEC_EACH (parameter, prototype->parameters)
        takes_scalars &= parameter->type != NULL;
    if (!takes_scalars || prototype->variadic || prototype->hidden || !prototype->results.count)
        return;
    Word *words = ARENA_NEW(scratch, Word, prototype->parameters.count + prototype->results.count);
    words[prototype->parameters.count].shape = SHAPE_OF_WORDS;
    site->regrouping = regroup((Divider){analysis, prototype, true, true, .words = words});
    site->raw = !site->regrouping;
}

static bool shows_struct(const Prototype *prototype, const Word *words) {
    uint32_t parameters = prototype->parameters.count;
    for (uint32_t i = 0; i < parameters + prototype->results.count; i++)
        if (words[i].cuts || words[i].continues ||
            (i < parameters ? prototype->parameters.at[i] : prototype->results.at[i - parameters])
                .declared)
            return true;
    return false;
}

// A call through a pointer passes plain words, and a compiler that traced it to a function which
// takes structs would be free to drop it. Hiding the pointers is worth it only for a declaration.
static bool may_change(const Analysis *analysis, const Function *code, const Body *body) {
    const Prototype *prototype = &body->prototype;
    return body->f && (!code->address_taken || (body->known && body->known->fits)) &&
           !code->is_main && !body->is_funclet && !prototype->variadic && !prototype->is_private &&
           !prototype->hidden && analysis->convention->va_list.size;
}

void structs_find(Analysis *analysis) {
    Arena scratch = {0};
    Word **words = structs_survey(analysis, &scratch);
    VEC_EACH (function, analysis->order) {
        Body *body = &analysis->bodies[*function];
        const KnownBody *known = body->known;
        if (may_change(analysis, &analysis->program->functions.at[*function], body) &&
            shows_struct(&body->prototype, words[*function]))
            body->regrouping = regroup((Divider){
                analysis, &body->prototype, known && known->facts->type, known && known->is_certain,
                .words = words[*function], .f = body->f, .known = known, .scratch = &scratch});
        analysis->takes_struct_function |=
            body->regrouping && analysis->program->functions.at[*function].address_taken;
        VEC_EACH (site, body->sites)
            if (site->raw && site->node)
                regroup_library(analysis, site, &scratch);
    }
    arena_free(&scratch);
}

void structs_make_words(Analysis *analysis, Prototype *prototype) {
    if (!prototype->packed)
        return;
    TypeTable *types = analysis->program->types;
    Location *words = prototype->parameters.at + prototype->parameters.count - prototype->packed;
    const Type *type =
        type_struct(types, arena_printf(&analysis->arena, "words%u", prototype->packed));
    TypeField field = {
        "word", type_array(types, type_int(types, analysis->word, true), prototype->packed), 0};
    type_define(types, type, &field, 1, field.type->size);
    for (uint32_t i = 0; i < prototype->packed; i++) {
        words[i].whole = type;
        words[i].shape = SHAPE_OF_WORDS;
        words[i].member = i;
    }
    prototype->packed = 0;
}
