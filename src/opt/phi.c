// Removes the phis that choose nothing, and those of flags.
#include "opt/opt.h"

#define MANY UINT32_MAX

static IrRef input(const IrFunc *f, IrRef phi, uint32_t index) {
    return ir_resolve(f, ir_list(f, phi)[index]);
}

// Finds the webs of phis into which only one value flows. Unlike remove_trivial, this sees
// through cycles with two entries.
static bool remove_uniform(IrFunc *f) {
    IrRefs phis = {0};
    VEC_EACH (block, f->blocks)
        VEC_EACH (phi, block->phis)
            VEC_PUSH(f->arena, phis, *phi);
    IrRef *only = ARENA_NEW(f->arena, IrRef, phis.count ? f->count : 0);
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (phi, phis) {
            IrRef value = only[*phi];
            for (uint32_t i = 0; i < f->nodes[*phi].c && value != MANY; i++) {
                IrRef next = input(f, *phi, i);
                next = ir_op(f, next) == IR_PHI ? only[next] : next;
                if (next)
                    value = !value || value == next ? next : MANY;
            }
            changed |= value != only[*phi];
            only[*phi] = value;
        }
    }
    bool removed = false;
    VEC_EACH (phi, phis) {
        if (only[*phi] && only[*phi] != MANY) {
            ir_replace(f, *phi, only[*phi]);
            removed = true;
        }
    }
    return removed;
}

static bool is_everywhere(const IrFunc *f, IrRef ref) {
    IrOp op = ir_op(f, ref);
    return op == IR_CONST || op == IR_ADDR || op == IR_FRAME || op == IR_PARAM;
}

// The phi's one input other than itself, or 0.
static IrRef sole_input(const IrFunc *f, IrRef phi, OptMode mode) {
    IrRef value = 0;
    bool undefined = false;
    for (uint32_t i = 0; i < f->nodes[phi].c; i++) {
        IrRef next = input(f, phi, i);
        if (next == phi || next == value)
            continue;
        if (mode == OPT_USE_UNDEFINED && ir_op(f, next) == IR_UNDEF)
            undefined = true;
        else if (value)
            return 0;
        else
            value = next;
    }
    return undefined && !is_everywhere(f, value) ? 0 : value;
}

// Whether `x` is to phi `p` what `y` is to phi `q`, as `p + 1` and `q + 1` are.
static bool congruent(const IrFunc *f, IrRef x, IrRef p, IrRef y, IrRef q) {
    if (x == y || (x == p && y == q))
        return true;
    const IrNode *a = &f->nodes[x], *b = &f->nodes[y];
    return a->op == IR_ADD && b->op == IR_ADD && a->a == p && b->a == q && a->b == b->b;
}

static bool same_phi(const IrFunc *f, IrRef p, IrRef q) {
    if (ir_op(f, q) != IR_PHI || ir_size(f, p) != ir_size(f, q))
        return false;
    for (uint32_t i = 0; i < f->nodes[p].c; i++)
        if (!congruent(f, input(f, p, i), p, input(f, q, i), q))
            return false;
    return true;
}

static bool remove_trivial(IrFunc *f, OptMode mode) {
    enum { WINDOW = 32 }; // keeps the search for twins linear
    bool removed = false;
    VEC_EACH (block, f->blocks) {
        for (uint32_t i = 0; i < block->phis.count; i++) {
            IrRef phi = block->phis.at[i];
            if (ir_op(f, phi) != IR_PHI)
                continue;
            IrRef value = sole_input(f, phi, mode);
            for (uint32_t j = i > WINDOW ? i - WINDOW : 0; !value && j < i; j++)
                if (mode == OPT_USE_UNDEFINED && same_phi(f, phi, block->phis.at[j]))
                    value = block->phis.at[j];
            if (value) {
                ir_replace(f, phi, value);
                removed = true;
            }
        }
    }
    return removed;
}

bool opt_phis(IrFunc *f, OptMode mode) {
    bool changed = remove_uniform(f);
    while (remove_trivial(f, mode))
        changed = true;
    return changed;
}

// test(phi(a, b)) = phi(test(a), test(b))
bool opt_flag_phis(IrFunc *f, const uint32_t *uses) {
    IrRefs found = {0};
    for (IrRef ref = 1; ref < f->count; ref++) {
        IrNode test = ir_node(f, ref);
        if (test.op != IR_TEST || ir_op(f, test.a) != IR_PHI || !uses[test.a])
            continue;
        f->site = f->sites[ref];
        IrRef phi = ir_phi(f, f->nodes[test.a].imm, 1);
        for (uint32_t i = 0; i < f->nodes[phi].c; i++) {
            IrRef value = ir_test(f, test.aux, ir_list(f, test.a)[i]);
            ir_list(f, phi)[i] = value;
        }
        VEC_PUSH(f->arena, found, ref);
        VEC_PUSH(f->arena, found, ir_binary_const(f, IR_NE, phi, 0));
    }
    // Only now, so that a cycle of phis finds its tests interned.
    for (uint32_t i = 0; i < found.count; i += 2)
        ir_replace(f, found.at[i], found.at[i + 1]);
    return found.count;
}
