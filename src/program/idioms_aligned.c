// gcc fills or copies a block of constant size by its first and last words, and then by a string
// instruction from the first aligned address:
//
//     start = (p + 8) & ~7;  fill(start, 0, (unsigned)(p - start + size) >> 3)
#include "program/idioms.h"

enum { MOST_TERMS = 6, MOST_DEPTH = 6, LARGEST = 1 << 15 };

// A sum of multiples. All addresses of the image share the term 0, plus their numbers.
typedef struct {
    IrRef refs[MOST_TERMS];
    uint64_t factors[MOST_TERMS], constant;
    unsigned count;
    unsigned size; // only this many bytes of it matter
    bool overflows;
} Linear;

static void add(const IrFunc *f, Linear *sum, IrRef ref, uint64_t factor, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    bool resizes =
        node->op == IR_ZEXT || node->op == IR_SEXT || (node->op == IR_EXTRACT && !node->aux);
    bool opens = depth < MOST_DEPTH && node->size >= sum->size;
    if (opens && (node->op == IR_ADD || node->op == IR_SUB || resizes) &&
        ir_size(f, node->a) >= sum->size) {
        add(f, sum, node->a, factor, depth + 1);
        if (!resizes)
            add(f, sum, node->b, node->op == IR_SUB ? -factor : factor, depth + 1);
        return;
    }
    if (node->op == IR_CONST || node->op == IR_ADDR)
        sum->constant += factor * node->imm;
    if (node->op == IR_CONST)
        return;
    ref = node->op == IR_ADDR ? 0 : ref;
    unsigned i = 0;
    while (i < sum->count && sum->refs[i] != ref)
        i++;
    sum->overflows |= i == MOST_TERMS;
    if (i < MOST_TERMS) {
        sum->refs[i] = ref;
        sum->factors[i] += factor;
        sum->count = MAX(sum->count, i + 1);
    }
}

// a + b - c.
static Linear combined(const IrFunc *f, IrRef a, IrRef b, IrRef c, unsigned size) {
    Linear sum = {.size = size};
    add(f, &sum, a, 1, 0);
    add(f, &sum, b, 1, 0);
    add(f, &sum, c, -1, 0);
    unsigned kept = 0;
    for (unsigned i = 0; i < sum.count; i++) {
        sum.refs[kept] = sum.refs[i];
        sum.factors[kept] = sum.factors[i];
        kept += sum.factors[i] != 0;
    }
    sum.count = sum.overflows ? MOST_TERMS : kept;
    sum.constant &= bits_mask(size);
    return sum;
}

// Whether stores beside the string instruction write the whole word at `address`: the same bytes
// before it, or any after it, which made the compiler's own store needless.
static bool is_stored(const IrFunc *f, const IrRefs *pinned, uint32_t position, IrRef address) {
    const IrNode *block = &f->nodes[pinned->at[position]];
    IrPlace word = ir_place(f, address);
    uint64_t stored = 0;
    for (int step = -1; step <= 1; step += 2) {
        for (uint32_t i = position + step; i < pinned->count; i += step) {
            const IrNode *node = &f->nodes[pinned->at[i]];
            if (node->op != IR_LOAD && node->op != IR_STORE)
                break;
            IrPlace place = ir_place(f, node->a);
            uint64_t offset = (uint64_t)place.offset - word.offset;
            if (node->op == IR_LOAD || place.space != word.space || place.base != word.base ||
                offset >= f->pointer_size)
                continue;
            if (step > 0 ||
                (block->op == IR_FILL ? node->b == block->b : ir_op(f, node->b) == IR_LOAD))
                stored |= bits_mask(ir_size(f, node->b)) << offset * 8;
        }
    }
    return (stored & bits_mask(f->pointer_size)) == bits_mask(f->pointer_size);
}

static bool unalign(IrFunc *f, const IrRefs *pinned, uint32_t position) {
    IrRef ref = pinned->at[position];
    IrNode node = ir_node(f, ref), start = ir_node(f, node.a), count = ir_node(f, node.c);
    unsigned word = f->pointer_size;
    count = count.op == IR_ZEXT ? ir_node(f, count.a) : count;
    if (start.op != IR_AND || !ir_is_const(f, start.b, -(uint64_t)word & bits_mask(word)) ||
        count.op != IR_LSHR || !ir_is_const(f, count.b, __builtin_ctz(word)) || count.size != 4 ||
        (node.op == IR_COPY ? node.aux != word
                            : ir_size(f, node.b) != word || !ir_is_const(f, node.b, 0)))
        return false;
    f->site = f->sites[ref];
    IrRef first = ir_binary_const(f, IR_SUB, start.a, word);
    Linear size = combined(f, count.a, node.a, first, 4);
    if (size.count || size.constant < (uint64_t)2 * word || size.constant >= LARGEST ||
        !is_stored(f, pinned, position, first) ||
        !is_stored(f, pinned, position, ir_binary_const(f, IR_ADD, first, size.constant - word)))
        return false;
    if (node.op == IR_COPY) {
        Linear from = combined(f, node.b, first, node.a, word);
        if (from.count != 1 || from.factors[0] != 1)
            return false;
        node.b = from.refs[0] ? ir_binary_const(f, IR_ADD, from.refs[0], from.constant)
                              : ir_leaf(f, IR_ADDR, from.constant);
        node.aux = size.constant;
    } else {
        node.b = ir_const(f, 1, 0);
    }
    node.a = first;
    node.c = ir_const(f, word, node.op == IR_COPY ? 1 : size.constant);
    f->nodes[ref] = node;
    return true;
}

bool idioms_unalign(IrFunc *f) {
    bool changed = false;
    VEC_EACH (block, f->blocks)
        for (uint32_t i = 0; i < block->pinned.count; i++)
            if (ir_op(f, block->pinned.at[i]) == IR_FILL ||
                ir_op(f, block->pinned.at[i]) == IR_COPY)
                changed |= unalign(f, &block->pinned, i);
    return changed;
}
