// Calls through declared types that analysis never saw: typed function pointers, and the imports
// of the user's headers. A source may cast a function before calling it, so a call keeps the
// arguments that were found for it, and uses the type only if that passes exactly those.
#include "decompile/known.h"

enum { WORD = 8 };

// The value to pass as `type` in place of this argument, or 0 if that could lose bits.
static IrRef narrowed(const IrFunc *f, IrRef ref, const Type *type) {
    unsigned size = known_value_size(type);
    const IrNode *node = &f->nodes[ref];
    if (size == node->size || (node->op == IR_CONST && size >= 4 && !(node->imm >> 32)))
        return size == node->size || type->kind != TYPE_FLOAT ? ref : 0;
    if (type->kind == TYPE_FLOAT || size > node->size)
        return 0;
    if (node->op == IR_ZEXT && ir_size(f, node->a) == size && (size >= 4 || !type->is_signed))
        return node->a;
    uint64_t kept = bits_mask(size) >> (size < 4 && type->is_signed);
    return ir_maybe_ones(f, ref) & ~kept ? 0 : ref;
}

static bool gives_results(const Type *type, const Locations *results) {
    const Location *result = results->at;
    if (results->count != 1)
        return !results->count && type->kind != TYPE_STRUCT && type->size <= WORD;
    return result->is_float == (type->kind == TYPE_FLOAT) &&
           (result->is_float ? known_value_size(type) == result->size
                             : known_value_size(type) >= result->size && type->size <= WORD);
}

// A register that only took an argument or the callee to its place is often guessed to be one more.
static bool is_leftover(const Site *site, const IrFunc *f, IrRef call, uint32_t index) {
    const Location *location = &site->prototype.parameters.at[index];
    const IrRef *list = ir_list(f, call);
    bool repeats = list[index] == f->nodes[call].a;
    for (uint32_t i = 0; i < index; i++)
        repeats |= list[i] == list[index] && ir_op(f, list[i]) != IR_CONST;
    return repeats && location->reg != ARCH_NO_REGISTER &&
           !(site->usage.maybe_fresh & register_bit(location->reg));
}

static uint32_t argument_count(const Body *body, const IrFunc *f, IrRef call,
                               const Type *function) {
    uint32_t count = f->nodes[call].c;
    while (!function->is_variadic && count > function->count &&
           is_leftover(site_of(body, &f->nodes[call]), f, call, count - 1))
        count--;
    return count;
}

bool known_match_call(const Body *body, const IrFunc *f, IrRef call, const Type *function,
                      uint32_t *order) {
    const Prototype *prototype = &site_of(body, &f->nodes[call])->prototype;
    uint32_t count = argument_count(body, f, call, function), next[2] = {0};
    VEC_EACH (location, prototype->parameters)
        if (location->shape)
            return false;
    if (!gives_results(function->target, &prototype->results) ||
        (function->is_variadic ? !function->count || count < function->count
                               : count != function->count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        // What a variadic function takes beyond its parameters is whatever is left.
        const Type *type = i < function->count ? function->fields[i].type : NULL;
        bool is_float = type && type->kind == TYPE_FLOAT;
        for (unsigned tries = 0; tries < (type ? 1U : 2U); tries++, is_float = !is_float) {
            while (next[is_float] < count &&
                   prototype->parameters.at[next[is_float]].is_float != is_float)
                next[is_float]++;
            if (next[is_float] < count || type)
                break;
        }
        order[i] = next[is_float]++;
        if (order[i] >= count ||
            (type && (!known_value_size(type) || !narrowed(f, ir_list(f, call)[order[i]], type))))
            return false;
    }
    return true;
}

// Whether the call plainly sets an argument, or reads a result, that the declaration lacks.
static bool contradicts(const Site *site, const Type *function) {
    unsigned left[2] = {0};
    for (uint64_t i = 0; i < function->count; i++)
        left[function->fields[i].type->kind == TYPE_FLOAT]++;
    VEC_EACH (location, site->prototype.parameters) {
        if (left[location->is_float])
            left[location->is_float]--;
        else if (!function->is_variadic && location->reg != ARCH_NO_REGISTER &&
                 site->usage.fresh & register_bit(location->reg))
            return true;
    }
    const Location *result = site->prototype.results.at;
    return site->prototype.results.count &&
           (!function->target->size || result->is_float != (function->target->kind == TYPE_FLOAT));
}

void known_check_import(const Program *program, const Site *site) {
    const ImageSymbol *symbol = site->target ? image_symbol_at(program->image, site->target) : NULL;
    const KnownDeclaration *declaration = known_import(program, symbol);
    if (declaration && declaration->type->kind == TYPE_FUNCTION &&
        contradicts(site, declaration->type))
        known_refuse(program->known, declaration->source,
                     "this prototype would change behaviour, as a call of %s passes or takes more; "
                     "such calls are cast",
                     symbol->name);
}

const CExpr *known_call(Lowering *l, IrRef call, const CExpr *callee, const Type *function) {
    const IrFunc *f = l->f;
    if (!l->known || !function)
        return NULL;
    uint32_t count = argument_count(l->body, f, call, function);
    uint32_t *order = ARENA_NEW(l->tree->arena, uint32_t, count);
    if (!known_match_call(l->body, f, call, function, order))
        return NULL;
    const Location *locations = site_of(l->body, &f->nodes[call])->prototype.parameters.at;
    const CExpr **arguments = ARENA_NEW(l->tree->arena, const CExpr *, count);
    for (uint32_t i = 0; i < count; i++) {
        IrRef ref = ir_list(f, call)[order[i]];
        const Type *type = i < function->count ? function->fields[i].type : NULL;
        if (type && !lower_is_variable(l, ref))
            ref = narrowed(f, ref, type);
        arguments[i] =
            type ? lower_as(l, ref, type) : lower_promoted(l, ref, locations[order[i]].is_float);
    }
    return c_call(l->tree, callee, arguments, count);
}
