// Comparisons that are made half by half, as in `a1 < b1 || (a1 == b1 && a0 < b0)`.
//
// Compilers spell them in many ways, so none is matched. A condition that only compares two halves
// takes few enough different courses to be tried on each, beside each comparison that it may be.
#include "ir/pairing.h"

enum { MOST_DEPTH = 4, MOST_POINTS = 16, MOST_BRANCHES = 3 };

// What one half is compared with, and values that bring out every outcome.
typedef struct {
    IrRef x, y; // y is 0 for constants
    unsigned count;
    uint32_t points[MOST_POINTS]; // the first three lie about the first constant
} Side;

typedef struct {
    IrRef condition;
    Side sides[2];
} Question;

static bool add_points(Side *side, uint32_t middle) {
    if (side->count + 3 > MOST_POINTS)
        return false;
    for (uint32_t i = 0; i < 3; i++)
        side->points[side->count++] = middle + (uint32_t[]){0, 1, UINT32_MAX}[i];
    return true;
}

static bool add_comparison(const IrFunc *f, Question *question, IrNode node) {
    bool swap = ir_op(f, node.a) == IR_CONST;
    IrRef x = node.in[swap], other = node.in[!swap], y = ir_op(f, other) == IR_CONST ? 0 : other;
    for (Side *side = question->sides; side < question->sides + 2; side++) {
        if (!side->x)
            *side = (Side){.x = x, .y = y};
        if ((side->x == x && side->y == y) || (side->x == y && side->y == x))
            return y || add_points(side, f->nodes[other].imm);
        if (side->x == x || side->x == y || (side->y && (side->y == x || side->y == y)))
            return false;
    }
    return false;
}

static bool compares_halves(const IrFunc *f, IrNode node) {
    return node.op >= IR_EQ && node.op <= IR_SLE && ir_size(f, node.a) == HALF;
}

static bool gather(const IrFunc *f, Question *question, IrRef ref, unsigned depth) {
    IrNode node = ir_node(f, ref);
    if (compares_halves(f, node))
        return add_comparison(f, question, node);
    if (node.op == IR_CONST)
        return true;
    if (!depth || ir_size(f, node.a) != 1 ||
        (node.op != IR_AND && node.op != IR_OR && node.op != IR_SELECT && node.op != IR_EQ))
        return false;
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++)
        if (!gather(f, question, node.in[i], depth - 1))
            return false;
    return true;
}

// `values` has each side's x and y.
static Uint128 answer(const IrFunc *f, const Question *question, IrRef ref, uint32_t values[2][2]) {
    for (unsigned i = 0; i < 2; i++)
        if (ref == question->sides[i].x || ref == question->sides[i].y)
            return values[i][ref == question->sides[i].y];
    const IrNode *node = &f->nodes[ref];
    Uint128 in[3] = {0}, value = node->imm;
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
        in[i] = answer(f, question, node->in[i], values);
    if (node->op != IR_CONST)
        ir_evaluate(f, node, in, &value);
    return value;
}

// The ways to read `x op y` that fit all the answers so far: a bit for each comparison, and another
// for its opposite. The first side is the upper one, and a side of constants has `fixed` for y.
static unsigned fitting(const IrFunc *f, const Question *question, const uint32_t fixed[2]) {
    static const uint32_t orders[][2] = {{0, 0}, {0, 1}, {1, 0}, {0, UINT32_MAX}, {UINT32_MAX, 0}};
    const Side *sides = question->sides;
    unsigned counts[2], ways = 0x3ff;
    for (unsigned i = 0; i < 2; i++)
        counts[i] = sides[i].y ? G_N_ELEMENTS(orders) : sides[i].count;
    for (unsigned n = 0; n < counts[0] * counts[1] && ways; n++) {
        uint32_t values[2][2];
        for (unsigned i = 0; i < 2; i++) {
            unsigned index = i ? n % counts[1] : n / counts[1];
            values[i][0] = sides[i].y ? orders[index][0] : sides[i].points[index];
            values[i][1] = sides[i].y ? orders[index][1] : fixed[i];
        }
        uint64_t x = (uint64_t)values[0][0] << HALF_BITS | values[1][0];
        uint64_t y = (uint64_t)values[0][1] << HALF_BITS | values[1][1];
        unsigned holding = (x == y) | (x < y) << 1 | (x <= y) << 2 |
                           ((int64_t)x < (int64_t)y) << 3 | ((int64_t)x <= (int64_t)y) << 4;
        holding |= (~holding & 0x1f) << 5;
        ways &= answer(f, question, question->condition, values) ? holding : ~holding;
    }
    return ways;
}

static IrRef compare_wholes(Pairing *p, const Question *question) {
    static const IrOp ops[] = {IR_EQ, IR_ULT, IR_ULE, IR_SLT, IR_SLE};
    IrFunc *f = p->f;
    const Side *high = &question->sides[0], *low = &question->sides[1];
    IrRef x = pair_evident(p, high->x, low->x);
    if (!x && !(high->y && low->y && pair_evident(p, high->y, low->y)))
        return 0;
    for (unsigned n = 0; n < 9; n++) {
        uint32_t fixed[2] = {high->points[n / 3], low->points[n % 3]};
        unsigned ways = fitting(f, question, fixed), way = ways ? __builtin_ctz(ways) : 0;
        if (!ways)
            continue;
        IrRef upper = high->y ? high->y : ir_const(f, HALF, fixed[0]);
        IrRef y = pair_join(p, upper, low->y ? low->y : ir_const(f, HALF, fixed[1]));
        IrRef holds = ir_binary(f, ops[way % 5], pair_join(p, high->x, low->x), y);
        return way < 5 ? holds : ir_negate(f, holds);
    }
    return 0;
}

static void swap_operands(Side *side) {
    if (side->y)
        *side = (Side){.x = side->y, .y = side->x};
}

// `high == upper && low == lower`, or the opposite if `op` is IR_NE. A constant that was added to
// the lower half may have moved to the other side.
static IrRef equality(Pairing *p, IrOp op, IrRef high, uint64_t upper, IrRef low, uint64_t lower) {
    uint64_t shortfall = 0;
    IrRef whole = pair_evident(p, high, low);
    if (!whole && (whole = pair_above(p->f, high)) &&
        !pair_lies_below(p->f, low, whole, &shortfall))
        return 0;
    return whole ? ir_binary_const(p->f, op, whole,
                                   upper << HALF_BITS | (uint32_t)(lower + shortfall))
                 : 0;
}

// (x | y) == 0, or x == c & y == d
static IrRef equals_constant(Pairing *p, IrNode node) {
    const IrFunc *f = p->f;
    IrRef halves[2] = {f->nodes[node.a].a, f->nodes[node.a].b};
    uint64_t constants[2] = {0};
    IrOp op = node.op == IR_AND ? IR_EQ : node.op == IR_OR ? IR_NE : node.op;
    if (op != IR_EQ && op != IR_NE)
        return 0;
    bool fits = op != node.op || (ir_op(f, node.a) == IR_OR && ir_is_const(f, node.b, 0));
    for (unsigned i = 0; i < 2 && fits; i++)
        fits = (op == node.op || fold_match(f, node.in[i], op, &halves[i], &constants[i])) &&
               ir_size(f, halves[i]) == HALF;
    IrRef whole = 0;
    for (unsigned i = 0; i < 2 && fits && !whole; i++)
        whole = equality(p, op, halves[i], constants[i], halves[!i], constants[!i]);
    return whole;
}

IrRef pair_comparison(Pairing *p, IrRef ref) {
    if (ir_size(p->f, ref) != 1)
        return 0;
    Question question = {.condition = ref};
    Side *sides = question.sides;
    IrRef simple = equals_constant(p, ir_node(p->f, ref));
    if (simple)
        return simple;
    if (!gather(p->f, &question, ref, MOST_DEPTH) || !sides[1].x)
        return 0;
    // The ends of both orders.
    for (unsigned i = 0; i < 2; i++)
        if (!add_points(&sides[i], 0) || !add_points(&sides[i], bits_sign(HALF)))
            return 0;
    for (unsigned n = 0; n < 8; n++) {
        Question turned = {ref, {sides[n & 1], sides[~n & 1]}};
        for (unsigned i = 0; i < 2; i++)
            if (n >> i & 2)
                swap_operands(&turned.sides[i]);
        IrRef whole = compare_wholes(p, &turned);
        if (whole)
            return whole;
    }
    return 0;
}

static bool only_branches(const IrFunc *f, uint32_t index) {
    const IrBlock *block = &f->blocks.at[index];
    return block->predecessors.count == 1 && !block->phis.count && !block->pinned.count &&
           ir_op(f, block->exit) == IR_BRANCH;
}

// Each block of the chain goes on to the next by successor `ways[i]`, or else to where the last one
// goes. If they make one comparison, the last one makes it alone.
static bool join_chain(Pairing *p, const uint32_t *chain, const uint8_t *ways, unsigned count) {
    IrFunc *f = p->f;
    const IrBlock *last = &f->blocks.at[chain[count - 1]];
    IrRef condition = f->nodes[last->exit].a;
    for (unsigned i = count - 1; i-- > 0;) {
        const IrBlock *block = &f->blocks.at[chain[i]];
        uint32_t target = block->successors.at[!ways[i]];
        uint32_t end = indices_find(&last->successors, target);
        if (end == 2 || !ir_same_inputs(f, target, chain[i], chain[count - 1]))
            return false;
        IrRef leaves = ways[i] ? f->nodes[block->exit].a : ir_negate(f, f->nodes[block->exit].a);
        condition = ir_select(f, leaves, ir_const(f, 1, !end), condition);
    }
    condition = pair_comparison(p, condition);
    for (unsigned i = 0; condition && i < count; i++)
        ir_set_exit(f, chain[i], IR_BRANCH, i + 1 < count ? ir_const(f, 1, !ways[i]) : condition);
    return condition;
}

static bool extend_chain(Pairing *p, uint32_t *chain, uint8_t *ways, unsigned count) {
    const IrFunc *f = p->f;
    const IrBlock *block = &f->blocks.at[chain[count - 1]];
    if (!compares_halves(f, ir_node(f, f->nodes[block->exit].a)))
        return false;
    for (unsigned way = 0; way < 2 && count < MOST_BRANCHES; way++) {
        chain[count] = block->successors.at[way];
        ways[count - 1] = way;
        if (only_branches(f, chain[count]) && extend_chain(p, chain, ways, count + 1))
            return true;
    }
    return count > 1 && join_chain(p, chain, ways, count);
}

bool pair_branches(Pairing *p, uint32_t index) {
    IrRef exit = p->f->blocks.at[index].exit;
    uint32_t chain[MOST_BRANCHES] = {index};
    uint8_t ways[MOST_BRANCHES];
    p->f->site = p->f->sites[exit];
    return ir_op(p->f, exit) == IR_BRANCH && extend_chain(p, chain, ways, 1);
}
