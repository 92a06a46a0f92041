// Makes terms, and says what they depend on.
#include "scan/engine/explorer.h"

// A deeper term is a hash or the like, and becomes a symbol.
enum { DEEPEST = 20, MOST_VISITS = 400 };
enum { VAST = 1 << 29 };

// Bits that were never written may share a word with others that were.
static unsigned origin_of(const Explorer *x, const IrNode *node) {
    unsigned some = 0, every = FROM_UNDEFINED;
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++) {
        some |= term_origin(x, node->in[i]);
        every &= term_origin(x, node->in[i]);
    }
    bool mixes =
        node->op == IR_INSERT || node->op == IR_AND || node->op == IR_OR || node->op == IR_SELECT;
    return mixes && some & FROM_UNDEFINED && !every ? (some & ~FROM_UNDEFINED) | FROM_STATE : some;
}

static Term described(Explorer *x, Term made) {
    while (x->infos.count < x->terms->count) {
        const IrNode *node = &x->terms->nodes[x->infos.count];
        TermInfo *info = ARENA_NEW(x->arena, TermInfo, 1);
        info->origin = origin_of(x, node);
        for (unsigned i = 0; i < ir_ops[node->op].operands; i++) {
            info->depth = MAX(info->depth, MIN(term_info(x, node->in[i])->depth + 1, UINT8_MAX));
            info->symbols |= term_info(x, node->in[i])->symbols;
        }
        VEC_PUSH(x->arena, x->infos, info);
    }
    return made;
}

Term term_symbol(Explorer *x, unsigned size, unsigned origin) {
    IrNode node = {.op = IR_PARAM, .size = size, .imm = x->symbols.count + 1};
    Term made = described(x, ir_make_raw(x->terms, node));
    TermInfo *info = term_info(x, made);
    info->origin = origin;
    info->symbols = (uint64_t)1 << x->symbols.count % 64;
    info->symbol = ARENA_NEW(x->arena, Symbol, 1);
    info->symbol->limits = range_full(size);
    VEC_PUSH(x->arena, x->symbols, made);
    return made;
}

Term term_between(Explorer *x, unsigned size, unsigned origin, int64_t low, int64_t high) {
    Term made = term_symbol(x, size, origin);
    term_info(x, made)->symbol->limits = range_wrapped(low, MAX(low, high), size);
    return made;
}

Term term_keyed(Explorer *x, uint64_t key, unsigned size, unsigned origin, bool *is_new) {
    uintptr_t *known = map_at(x, hash_with(key, size));
    if (is_new)
        *is_new = !*known;
    if (!*known)
        *known = term_symbol(x, size, origin);
    return (Term)*known;
}

unsigned origin_blurred(unsigned origin) {
    bool is_steered = origin & (FROM_INPUT | FROM_CHANCE | FROM_DERIVED | FROM_SYSTEM) &&
                      !(origin & (FROM_STATE | FROM_CALLER));
    return is_steered ? FROM_DERIVED : FROM_STATE;
}

// A block or an input text overlaps no other object, so a test for overlap must find the two in
// one order. Any will do. Returns 0 for other comparisons.
static Term order_of_objects(Explorer *x, IrNode test) {
    if (!((term_origin(x, test.a) | term_origin(x, test.b)) & FROM_ADDRESS))
        return 0;
    const Object *a = object_of(x, test.a), *b = a ? object_of(x, test.b) : NULL;
    if (!b || a->store == b->store || a->kind == OBJECT_UNKNOWN || b->kind == OBJECT_UNKNOWN)
        return 0;
    bool are_apart = a->kind == OBJECT_HEAP || a->kind == OBJECT_TEXT || b->kind == OBJECT_HEAP ||
                     b->kind == OBJECT_TEXT;
    return are_apart ? term_const(x, 1, a->base < b->base) : 0;
}

Term term_make(Explorer *x, IrNode node) {
    x->steps++;
    uint64_t key = hash_with(hash_with(KEY_OPERATION, (uint64_t)node.op << 32 | node.a), node.b);
    // The builder pins a division, so it would not see two as equal.
    uintptr_t known = ir_is_division(node.op) ? *map_at(x, key) : 0;
    Term made = known ? (Term)known : described(x, ir_make(x->terms, node));
    if (ir_is_division(node.op))
        *map_at(x, key) = made;
    IrOp op = ir_op(x->terms, made);
    Term order = op == IR_ULT || op == IR_ULE ? order_of_objects(x, term_node(x, made)) : 0;
    if (order)
        return order;
    bool is_flags = op >= IR_FLAGS_SUB && op <= IR_FLAGS_WITH;
    if (term_info(x, made)->depth <= DEEPEST || is_flags || ir_ops[op].properties & IR_BOOLEAN)
        return made;
    bool is_new;
    Term plain = term_keyed(x, hash_with(KEY_OPERATION, made), node.size,
                            origin_blurred(term_origin(x, made)), &is_new);
    if (is_new && node.size <= 8)
        term_info(x, plain)->symbol->limits =
            range_wrapped(0, ir_maybe_ones(x->terms, made), node.size);
    return plain;
}

Term term_const(Explorer *x, unsigned size, uint64_t value) {
    return described(x, ir_const(x->terms, size, value));
}

Term term_word(Explorer *x, int64_t value) {
    return term_const(x, x->word, (uint64_t)value);
}

Term term_binary(Explorer *x, IrOp op, Term a, Term b) {
    unsigned size = ir_ops[op].properties & IR_BOOLEAN ? 1 : term_size(x, a);
    return term_make(x, (IrNode){.op = op, .size = size, .a = a, .b = b});
}

Term term_plus(Explorer *x, Term a, int64_t b) {
    return b ? term_binary(x, IR_ADD, a, term_const(x, term_size(x, a), (uint64_t)b)) : a;
}

Term term_times(Explorer *x, Term a, int64_t b) {
    return b == 1 ? a : term_binary(x, IR_MUL, a, term_const(x, term_size(x, a), (uint64_t)b));
}

Term term_is_zero(Explorer *x, Term a) {
    return term_binary(x, IR_EQ, a, term_const(x, term_size(x, a), 0));
}

Term term_not(Explorer *x, Term condition) {
    return described(x, ir_negate(x->terms, condition));
}

Term term_extract(Explorer *x, Term a, unsigned offset, unsigned size) {
    if (size == term_size(x, a))
        return a;
    return term_make(x, (IrNode){.op = IR_EXTRACT, .size = size, .aux = offset, .a = a});
}

Term term_resize(Explorer *x, Term a, unsigned size, bool is_signed) {
    if (size <= term_size(x, a))
        return term_extract(x, a, 0, size);
    return term_make(x, (IrNode){.op = is_signed ? IR_SEXT : IR_ZEXT, .size = size, .a = a});
}

Term term_replace(Explorer *x, Term a, Term symbol, Term value) {
    if (a == symbol)
        return value;
    IrNode node = term_node(x, a);
    if (!(term_info(x, a)->symbols & term_info(x, symbol)->symbols) || node.op == IR_PARAM ||
        term_info(x, a)->depth > DEEPEST / 2)
        return a;
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++)
        node.in[i] = term_replace(x, node.in[i], symbol, value);
    return term_make(x, node);
}

static Term find(Explorer *x, Term a, SymbolVisit *visit, void *context, unsigned *budget) {
    IrNode node = term_node(x, a);
    if (node.op == IR_PARAM)
        return visit(x, a, context) ? a : 0;
    for (unsigned i = 0; *budget && i < ir_ops[node.op].operands; i++) {
        --*budget;
        Term found =
            term_info(x, node.in[i])->symbols ? find(x, node.in[i], visit, context, budget) : 0;
        if (found)
            return found;
    }
    return 0;
}

Term term_find(Explorer *x, Term a, SymbolVisit *visit, void *context) {
    unsigned budget = MOST_VISITS;
    return find(x, a, visit, context, &budget);
}

static bool is_from(Explorer *x, Term symbol, void *origin) {
    return term_origin(x, symbol) & *(unsigned *)origin;
}

Term term_symbol_from(Explorer *x, Term a, unsigned origin) {
    return term_origin(x, a) & origin ? term_find(x, a, is_from, &origin) : 0;
}

static bool has_source(Explorer *x, Term symbol, void *context) {
    (void)context;
    return term_info(x, symbol)->symbol->source;
}

Source *term_source(Explorer *x, Term a) {
    Term symbol = term_find(x, a, has_source, NULL);
    return symbol ? term_info(x, symbol)->symbol->source : NULL;
}

static bool is_loose(Explorer *x, Term symbol, void *context) {
    (void)context;
    return term_info(x, symbol)->symbol->is_loose || term_info(x, symbol)->symbol->is_on_trial;
}

bool term_is_free(Explorer *x, Term a) {
    unsigned origin = term_origin(x, a);
    return origin && !(origin & ~FROM_FREE) && !term_find(x, a, is_loose, NULL);
}

bool term_is_vast(Explorer *x, Term a) {
    unsigned origin = term_origin(x, a);
    return origin & (FROM_STATE | FROM_CALLER) && !(origin & (FROM_INPUT | FROM_CHANCE)) &&
           range_of(x, a).least > VAST;
}

static bool loosen(Explorer *x, Term term, void *context) {
    Symbol *symbol = term_info(x, term)->symbol;
    if (term_origin(x, term) & (FROM_INPUT | FROM_CHANCE) && !symbol->is_loose)
        PATH_SET(x, symbol->is_loose, true);
    if (symbol->from)
        term_find(x, symbol->from, loosen, context);
    return false;
}

void term_loosen(Explorer *x, Term a) {
    term_find(x, a, loosen, NULL);
}
