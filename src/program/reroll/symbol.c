#include "program/reroll/symbol.h"

static const uint64_t PRIME = ((uint64_t)1 << 61) - 1;

// The operands of an operation that ignores their order, and how often each occurs: a tree in which
// the bits of a member's hash lead to it. Sets share their parts, and so never change.
struct SymbolSet {
    uint64_t member;
    unsigned kind, count;
    const SymbolSet *sides[2];
};

static uint64_t plus(uint64_t a, uint64_t b) {
    return a + b >= PRIME ? a + b - PRIME : a + b;
}

static uint64_t minus(uint64_t a, uint64_t b) {
    return plus(a, PRIME - b);
}

static uint64_t times(uint64_t a, uint64_t b) {
    Uint128 product = (Uint128)a * b;
    return plus((uint64_t)product & PRIME, (uint64_t)(product >> 61));
}

static uint64_t mixed(uint64_t a, uint64_t b) {
    Uint128 product = (Uint128)(a ^ 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93;
    product = (Uint128)((uint64_t)product ^ (uint64_t)(product >> 64) ^ b) * 0xc2b2ae3d27d4eb4f;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) % PRIME;
}

static uint64_t print_of(Symbol a) {
    if (!a.is_known)
        return a.bits;
    int64_t number = bits_signed(a.bits, a.size);
    // A number too large for the field is a variable, lest it meet a small one.
    if (number != (int32_t)number)
        return mixed(IR_CONST, a.bits);
    return number < 0 ? PRIME + number : (uint64_t)number;
}

static Symbol polynomial(unsigned size, uint64_t print) {
    return (Symbol){.bits = print, .size = size};
}

static Symbol truth(unsigned size, uint64_t print) {
    return (Symbol){print,
                    .size = size,
                    .is_small = true,
                    .is_truth = true,
                    .is_chosen = true,
                    .condition = print,
                    .choices = {0, 1}};
}

static Symbol small(unsigned size, uint64_t print) {
    return (Symbol){.bits = print, .size = size, .is_small = true};
}

// The same number in another size, where its polynomial allows that.
static Symbol resized(Symbol a, unsigned size) {
    return (a.is_truth ? truth : a.is_small ? small : polynomial)(size, print_of(a));
}

Symbol symbol_known(unsigned size, uint64_t value) {
    value &= bits_mask(size);
    return (Symbol){.bits = value,
                    .size = size,
                    .is_known = true,
                    .is_small = value <= INT8_MAX,
                    .is_truth = value <= 1};
}

Symbol symbol_unknown(unsigned size, uint64_t key) {
    return polynomial(size, mixed(IR_PARAM, key));
}

Symbol symbol_in_memory(unsigned size, uint64_t address) {
    return (Symbol){.bits = mixed(mixed(IR_LOAD, size), address), .source = address, .size = size};
}

Symbol symbol_pair(unsigned size, Symbol a, Symbol b) {
    return polynomial(size, mixed(mixed(mixed(IR_INSERT, size), print_of(a)), print_of(b)));
}

Symbol symbol_piece(Symbol whole, unsigned offset, unsigned size) {
    if (size == whole.size)
        return whole;
    if (whole.is_known && !whole.is_placed)
        return symbol_known(size, whole.bits >> offset * 8);
    if (whole.source)
        return symbol_in_memory(size, whole.source + offset);
    if (offset)
        return polynomial(size, mixed(mixed(IR_EXTRACT, offset), print_of(whole)));
    return resized(whole, size);
}

// A copy of the path to the member's place, with the member there; or `set` if it has that already.
static const SymbolSet *with_member(Arena *arena, const SymbolSet *set, SymbolSet leaf,
                                    uint64_t path) {
    if (!set)
        return arena_copy(arena, &leaf, sizeof leaf);
    if (set->member == leaf.member)
        return set;
    const SymbolSet *side = with_member(arena, set->sides[path & 1], leaf, path >> 1);
    if (side == set->sides[path & 1])
        return set;
    SymbolSet *copy = arena_copy(arena, set, sizeof *set);
    copy->sides[path & 1] = side;
    copy->count++;
    return copy;
}

// `twin` is what the whole has in the place of `set`. Sets that grew from one share most places.
static void add_members(Arena *arena, Symbol *whole, const SymbolSet *set, const SymbolSet *twin) {
    if (!set || set == twin)
        return;
    uint64_t print = mixed(set->kind, set->member);
    const SymbolSet *grown =
        with_member(arena, whole->set, (SymbolSet){set->member, set->kind, 1, {0}}, print);
    whole->bits = grown == whole->set ? whole->bits : plus(whole->bits, print);
    whole->set = grown;
    for (unsigned side = 0; side < 2; side++)
        add_members(arena, whole, set->sides[side], twin ? twin->sides[side] : NULL);
}

// 0 unless it is a set of this kind.
static unsigned count_members(Symbol a, unsigned kind) {
    return a.set && a.set->kind == kind ? a.set->count : 0;
}

// Joins two sets for an operation of this kind, which also gives x for x and x.
static Symbol united(Arena *arena, unsigned kind, Symbol a, Symbol b) {
    kind = kind * 16 + a.size;
    Symbol whole = {.size = a.size};
    bool swaps = count_members(a, kind) < count_members(b, kind);
    for (unsigned i = 0; i < 2; i++) {
        Symbol part = i != swaps ? b : a;
        if (!count_members(part, kind))
            add_members(arena, &whole, &(SymbolSet){print_of(part), kind, 1, {0}}, NULL);
        else if (whole.set)
            add_members(arena, &whole, part.set, whole.set);
        else
            whole = (Symbol){.bits = part.bits, .set = part.set, .size = a.size};
    }
    return count_members(whole, kind) > 1 ? whole : a;
}

static Symbol comparison(const IrNode *node, Symbol left, Symbol right) {
    enum { ALL = IR_LESS | IR_EQUAL | IR_GREATER | IR_UNORDERED };
    uint64_t a = print_of(left), b = print_of(right), print;
    bool negated;
    left.size = left.is_small && right.is_small ? 0 : left.size;
    if (node->op <= IR_NE) {
        negated = node->op == IR_NE;
        print = mixed(mixed(IR_EQ, left.size), times(minus(a, b), minus(a, b)));
    } else if (node->op == IR_FCMP) {
        negated = node->aux & IR_UNORDERED;
        unsigned relations = negated ? ALL & ~node->aux : node->aux;
        print = 0;
        // The relations exclude each other, so their truths add up.
        if (relations & IR_LESS)
            print = plus(print, mixed(mixed(IR_FCMP + left.size * 256, a), b));
        if (relations & IR_GREATER)
            print = plus(print, mixed(mixed(IR_FCMP + left.size * 256, b), a));
        if (relations & IR_EQUAL)
            print = plus(print, mixed(mixed(IR_FCMP + left.size * 65536, MIN(a, b)), MAX(a, b)));
    } else {
        negated = node->op == IR_ULE || node->op == IR_SLE;
        print =
            mixed(mixed(mixed(node->op - negated, left.size), negated ? b : a), negated ? a : b);
    }
    return truth(1, negated ? minus(1, print) : print);
}

static Symbol choice(Arena *arena, const IrFunc *f, const IrNode *node, const Symbol *in,
                     const Symbol *compared) {
    if (in[0].is_known)
        return in[in[0].bits ? 1 : 2];
    IrOp test = ir_op(f, node->a);
    uint64_t then = print_of(in[1]), otherwise = print_of(in[2]);
    if (test >= IR_ULT && test <= IR_SLE && compared[0].size == node->size) {
        bool is_signed = test >= IR_SLT;
        for (unsigned greatest = 0; greatest < 2; greatest++)
            if (symbol_same(compared[greatest], in[1]) && symbol_same(compared[!greatest], in[2]))
                return united(arena, IR_OP_COUNT + 2 * is_signed + greatest, in[1], in[2]);
        // x and -x have one absolute value.
        if (is_signed && !print_of(compared[1]) && symbol_same(compared[0], in[2]) &&
            !plus(then, otherwise))
            return polynomial(node->size, mixed(mixed(IR_NEG, node->size), times(then, then)));
    }
    uint64_t holds = in[0].is_truth ? in[0].bits : mixed(IR_SELECT, in[0].bits);
    return (in[1].is_truth && in[2].is_truth ? truth : polynomial)(
        node->size, plus(otherwise, times(holds, minus(then, otherwise))));
}

static Symbol bitwise(Arena *arena, const IrNode *node, Symbol a, Symbol b) {
    uint64_t both = times(print_of(a), print_of(b)), sum = plus(print_of(a), print_of(b));
    if (a.is_truth && b.is_truth && node->op != IR_XOR)
        return truth(node->size, node->op == IR_AND ? both : minus(sum, both));
    // A test of low bits is the same in any width.
    if (node->op == IR_AND && b.is_known && b.is_small)
        return (b.bits == 1 ? truth : small)(
            node->size, mixed(mixed(IR_AND, b.bits), print_of(symbol_piece(a, 0, 1))));
    Symbol neutral = symbol_known(MIN(node->size, 8), node->op == IR_AND ? UINT64_MAX : 0);
    if (symbol_same(a, neutral) || symbol_same(b, neutral))
        return symbol_same(a, neutral) ? b : a;
    if (node->op != IR_XOR)
        return united(arena, node->op, a, b);
    // An operand that comes twice cancels, as it does in the fingerprints of the operands.
    static const SymbolSet exclusive = {.kind = IR_XOR};
    uint64_t print = (a.set == &exclusive ? a.bits : mixed(IR_XOR, print_of(a)) >> 1) ^
                     (b.set == &exclusive ? b.bits : mixed(IR_XOR, print_of(b)) >> 1);
    return (Symbol){.bits = print, .set = &exclusive, .size = node->size};
}

// Of a pointer's number, only sums and comparisons hold wherever it really points.
static bool compute(const IrFunc *f, const IrNode *node, const Symbol *in, Symbol *result) {
    Uint128 values[3] = {0}, value;
    bool is_placed = false, compares = ir_ops[node->op].properties & IR_BOOLEAN;
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++) {
        if (!in[i].is_known)
            return false;
        values[i] = in[i].bits;
        is_placed |= in[i].is_placed;
    }
    bool sums =
        node->op <= IR_MUL || node->op == IR_NEG || node->op == IR_SEXT || node->op == IR_ZEXT;
    if (node->size > 8 || (is_placed && !sums && !compares))
        return false;
    // Most of a run is the sums that make addresses.
    if (node->op == IR_ADD)
        value = values[0] + values[1];
    else if (!ir_evaluate(f, node, values, &value))
        return false;
    *result = symbol_known(node->size, (uint64_t)value);
    result->is_placed = is_placed && !compares;
    return true;
}

// Where one condition chooses all the operands that are not known, each way is computed.
static bool compute_choices(const IrFunc *f, const IrNode *node, const Symbol *in, Symbol *result) {
    Symbol ways[2], operands[3];
    const Symbol *chosen = NULL;
    for (unsigned way = 0; way < 2; way++) {
        for (unsigned i = 0; i < ir_ops[node->op].operands; i++) {
            if (!in[i].is_known &&
                (!in[i].is_chosen || (chosen && chosen->condition != in[i].condition)))
                return false;
            chosen = in[i].is_known ? chosen : &in[i];
            operands[i] = in[i].is_known ? in[i] : symbol_known(in[i].size, in[i].choices[way]);
        }
        if (!chosen || !compute(f, node, operands, &ways[way]) || ways[way].is_placed)
            return false;
    }
    uint64_t otherwise = print_of(ways[0]);
    *result =
        (Symbol){plus(otherwise, times(chosen->condition, minus(print_of(ways[1]), otherwise))),
                 .size = node->size,
                 .is_small = ways[0].is_small && ways[1].is_small,
                 .is_truth = ways[0].is_truth && ways[1].is_truth,
                 .is_chosen = true,
                 .condition = chosen->condition,
                 .choices = {ways[0].bits, ways[1].bits}};
    return true;
}

Symbol symbol_apply(Arena *arena, const IrFunc *f, const IrNode *node, const Symbol *operands,
                    const Symbol *compared) {
    Symbol result;
    if (compute(f, node, operands, &result) || compute_choices(f, node, operands, &result))
        return result;
    Symbol a = operands[0], b = operands[ir_ops[node->op].operands > 1];
    if (node->op >= IR_EQ && node->op <= IR_FCMP)
        return comparison(node, a, b);
    switch (node->op) {
    case IR_ADD: return polynomial(node->size, plus(print_of(a), print_of(b)));
    case IR_SUB: return polynomial(node->size, minus(print_of(a), print_of(b)));
    case IR_MUL: return polynomial(node->size, times(print_of(a), print_of(b)));
    case IR_NEG: return polynomial(node->size, minus(0, print_of(a)));
    case IR_NOT: return polynomial(node->size, minus(PRIME - 1, print_of(a)));
    case IR_AND:
    case IR_OR:
    case IR_XOR: return bitwise(arena, node, a, b);
    case IR_EXTRACT: return symbol_piece(a, node->aux, node->size);
    case IR_SELECT: return choice(arena, f, node, operands, compared);
    case IR_ZEXT:
    case IR_SEXT:
        return a.is_small ? resized(a, node->size)
                          : polynomial(node->size, mixed(mixed(node->op, a.size), print_of(a)));
    default: break;
    }
    uint64_t prints[3] = {0};
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
        prints[i] = mixed(operands[i].size, print_of(operands[i]));
    bool swaps = (node->op == IR_FADD || node->op == IR_FMUL) && prints[0] > prints[1];
    uint64_t print = mixed(mixed(node->op + node->size * 256, node->aux), prints[swaps]);
    return polynomial(node->size, mixed(mixed(print, prints[!swaps]), prints[2]));
}
