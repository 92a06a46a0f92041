// Finds the conversions, roundings, square roots and divisions that have a branch inside them.
//
//     if (x < 0) d = (double)(x >> 1 | x & 1) * 2; else d = (double)x;        d = utof(x)
#include "ir/branches.h"

#include "ir/fold.h"
#include "ir/graph.h"

enum { MATCH_DEPTH = 6, MOST_SHORTCUTS = 2 };

// A call or division that has moved up from one arm, and what stands for it in the other.
typedef struct {
    IrRef general, special;
} Shortcut;

typedef struct {
    IrFunc *f;
    uint32_t block, arms[2]; // the first is taken where the condition holds
    IrRef condition;
    unsigned shortcut_count;
    Shortcut shortcuts[MOST_SHORTCUTS];
    bool changed, differs;
} Fork;

static bool stands_for(const Fork *fork, IrRef special, IrRef general) {
    const IrFunc *f = fork->f;
    for (unsigned i = 0; i < fork->shortcut_count; i++)
        if (fold_strip(f, special, IR_ZEXT) == fork->shortcuts[i].special &&
            fold_strip(f, general, IR_EXTRACT) == fork->shortcuts[i].general)
            return ir_size(f, general) <= ir_size(f, fork->shortcuts[i].general);
    return false;
}

// The one expression that is `then` under the condition and else `otherwise`, or 0. The compiler
// may have copied what follows the operation into both arms.
static IrRef unified(const Fork *fork, IrRef then, IrRef otherwise, unsigned depth) {
    IrFunc *f = fork->f;
    IrNode a = ir_node(f, then), b = ir_node(f, otherwise);
    if (a.size != b.size)
        return 0;
    if (then == otherwise || stands_for(fork, otherwise, then))
        return then;
    if (stands_for(fork, then, otherwise))
        return otherwise;
    IrRef one = fold_float_choice(f, fork->condition, then, otherwise);
    one = one ? one : fold_long_shift(f, fork->condition, then, otherwise);
    if (one || !depth || a.op != b.op || a.aux != b.aux || a.op < IR_ADD || a.op > IR_FTOU ||
        (ir_properties(f, &a) | ir_properties(f, &b)) & IR_PINNED)
        return one;
    for (unsigned i = 0; i < ir_ops[a.op].operands; i++)
        if (!(a.in[i] = unified(fork, a.in[i], b.in[i], depth - 1)))
            return 0;
    return ir_make(f, a);
}

// For entry i of one node's list and entry j of another's.
static void unify_entries(Fork *fork, IrRef then, uint32_t i, IrRef otherwise, uint32_t j) {
    IrFunc *f = fork->f;
    IrRef a = ir_list(f, then)[i], b = ir_list(f, otherwise)[j];
    IrRef one = unified(fork, a, b, MATCH_DEPTH);
    fork->differs |= !one;
    fork->changed |= one && a != b;
    if (one)
        ir_list(f, then)[i] = ir_list(f, otherwise)[j] = one;
}

static bool is_private(const IrFunc *f, uint32_t block) {
    return f->blocks.at[block].predecessors.count == 1 && !f->blocks.at[block].phis.count;
}

static bool is_empty(const IrFunc *f, uint32_t block, IrOp exit) {
    return is_private(f, block) && !f->blocks.at[block].pinned.count &&
           ir_op(f, f->blocks.at[block].exit) == exit;
}

static void unify_arms(Fork *fork) {
    IrFunc *f = fork->f;
    IrRef then = f->blocks.at[fork->arms[0]].exit, otherwise = f->blocks.at[fork->arms[1]].exit;
    if (is_empty(f, fork->arms[0], IR_RETURN) && is_empty(f, fork->arms[1], IR_RETURN) &&
        f->nodes[then].c == f->nodes[otherwise].c) {
        for (uint32_t i = 0; i < f->nodes[then].c; i++)
            unify_entries(fork, then, i, otherwise, i);
        if (fork->changed && !fork->differs)
            ir_set_exit(f, fork->block, IR_BRANCH, ir_const(f, 1, 1));
        return;
    }
    uint32_t from[2], to[2];
    for (unsigned i = 0; i < 2; i++) {
        bool passes = is_empty(f, fork->arms[i], IR_GOTO);
        from[i] = passes ? fork->arms[i] : fork->block;
        to[i] = passes ? f->blocks.at[fork->arms[i]].successors.at[0] : fork->arms[i];
    }
    const IrBlock *join = &f->blocks.at[to[0]];
    if (to[0] != to[1] || !join->phis.count)
        return;
    uint32_t i = indices_find(&join->predecessors, from[0]);
    uint32_t j = indices_find(&join->predecessors, from[1]);
    VEC_EACH (phi, join->phis)
        unify_entries(fork, *phi, i, *phi, j);
}

// The first pinned node of an arm that nothing else enters, or 0.
static IrRef first_pinned(const IrFunc *f, uint32_t arm) {
    const IrRefs *pinned = &f->blocks.at[arm].pinned;
    return is_private(f, arm) && pinned->count ? pinned->at[0] : 0;
}

static IrRef take_first_pinned(IrFunc *f, uint32_t arm) {
    IrRefs *pinned = &f->blocks.at[arm].pinned;
    pinned->count--;
    pinned->capacity--;
    return *pinned->at++;
}

static void hoist(Fork *fork, uint32_t arm, IrRef special) {
    IrFunc *f = fork->f;
    IrRef general = take_first_pinned(f, arm);
    VEC_PUSH(f->arena, f->blocks.at[fork->block].pinned, general);
    fork->shortcuts[fork->shortcut_count++] = (Shortcut){general, special};
    fork->changed = true;
}

// The library's root is only called for a negative number, to set errno. For any other it has no
// effect, and gives what the instruction does.
static void hoist_square_root(Fork *fork, IrNode test) {
    IrFunc *f = fork->f;
    uint32_t arm = fork->arms[!(test.aux & IR_LESS)];
    IrRef ref = first_pinned(f, arm);
    IrNode call = ir_node(f, ref);
    if (call.op != IR_CALL || call.c != 1 || ir_list(f, ref)[0] != test.a ||
        call.size != ir_size(f, test.a) || ir_op(f, call.a) != IR_ADDR || !f->image)
        return;
    const ImageSymbol *symbol = image_symbol_at(f->image, f->nodes[call.a].imm);
    if (symbol && symbol->imported && strcmp(symbol->name, call.size == 4 ? "sqrtf" : "sqrt") == 0)
        hoist(fork, arm, ir_unary(f, IR_FSQRT, test.a));
}

// Where both operands fit 32 bits, clang takes the quicker narrow division.
static void hoist_divisions(Fork *fork, IrNode test) {
    IrFunc *f = fork->f;
    IrRef either = 0;
    uint64_t count = 0;
    if (!fold_match(f, test.a, IR_LSHR, &either, &count) || count != 32 || ir_size(f, either) != 8)
        return;
    uint32_t wide_arm = fork->arms[test.op == IR_EQ], narrow_arm = fork->arms[test.op != IR_EQ];
    IrNode both = ir_node(f, either);
    IrRef tested[] = {both.op == IR_OR ? both.a : either, both.op == IR_OR ? both.b : either};
    while (fork->shortcut_count < MOST_SHORTCUTS) {
        IrNode wide = ir_node(f, first_pinned(f, wide_arm));
        IrNode narrow = ir_node(f, first_pinned(f, narrow_arm));
        if (!ir_is_division(wide.op) || wide.size != 8 || narrow.size != 4 ||
            narrow.op != (wide.op <= IR_SDIV ? IR_UDIV : IR_UREM))
            return;
        for (unsigned i = 0; i < 2; i++)
            if (ir_extract(f, wide.in[i], 0, 4) != narrow.in[i] ||
                (wide.in[i] != tested[0] && wide.in[i] != tested[1] &&
                 ir_maybe_ones(f, wide.in[i]) >> 32))
                return;
        hoist(fork, wide_arm, take_first_pinned(f, narrow_arm));
    }
}

static bool undo_branch(IrFunc *f, uint32_t index) {
    const IrBlock *block = &f->blocks.at[index];
    Fork fork = {f,
                 index,
                 {block->successors.at[0], block->successors.at[1]},
                 .condition = f->nodes[block->exit].a};
    IrNode test = ir_node(f, fork.condition);
    f->site = f->sites[block->exit];
    if (test.op == IR_FCMP && ir_is_const(f, test.b, 0))
        hoist_square_root(&fork, test);
    if ((test.op == IR_EQ || test.op == IR_NE) && ir_is_const(f, test.b, 0))
        hoist_divisions(&fork, test);
    bool may_shift = f->pointer_size == 4 && ir_op(f, test.a) == IR_AND &&
                     ir_is_const(f, f->nodes[test.a].b, 32);
    if (fork.changed || test.op == IR_FCMP || may_shift ||
        ((test.op == IR_SLT || test.op == IR_SLE) && ir_size(f, test.a) == 8))
        unify_arms(&fork);
    for (unsigned i = 0; i < fork.shortcut_count; i++) {
        Shortcut shortcut = fork.shortcuts[i];
        if (ir_is_division(ir_op(f, shortcut.general)))
            ir_replace(f, shortcut.special, ir_extract(f, shortcut.general, 0, 4));
    }
    return fork.changed;
}

bool ir_undo_branches(IrFunc *f) {
    bool changed = false;
    for (uint32_t index = 0; index < f->blocks.count; index++)
        if (ir_op(f, f->blocks.at[index].exit) == IR_BRANCH)
            changed |= undo_branch(f, index);
    return changed;
}
