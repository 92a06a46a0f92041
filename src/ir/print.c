// The text form. A floating node is printed in the first block that needs it, and leaves are
// printed in place:
//
//     b1: ; 0x1139, from b0 b1
//         %7 = phi.4 0, %9
//         %9 = add.4 %7, 1
//         %10 = slt %9, 10
//         branch %10 -> b1 b2
#include "ir/ir.h"

#include <inttypes.h>

typedef struct {
    GString *out;
    const IrFunc *f;
    const char *const *registers;
    uint64_t *printed;
    Indices stack;
    Arena arena;
} Printer;

static bool is_leaf(IrOp op) {
    return op <= IR_PARAM;
}

static void print_number(GString *out, int64_t value, const char *plus) {
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    g_string_append_printf(out, magnitude < 4096 ? "%s%" PRIu64 : "%s0x%" PRIx64,
                           value < 0 ? "-" : plus, magnitude);
}

static void print_register(const Printer *p, unsigned reg) {
    if (p->registers)
        g_string_append(p->out, p->registers[reg]);
    else
        g_string_append_printf(p->out, "r%u", reg);
}

static void print_operand(const Printer *p, IrRef ref) {
    const IrNode *node = &p->f->nodes[ref];
    switch (node->op) {
    case IR_CONST: print_number(p->out, bits_signed(node->imm, node->size), ""); break;
    case IR_ADDR: g_string_append_printf(p->out, "@0x%" PRIx64, node->imm); break;
    case IR_FRAME:
    case IR_PARAM:
        if (node->op == IR_PARAM && node->aux != IR_STACK) {
            print_register(p, node->aux);
            break;
        }
        g_string_append(p->out, ir_ops[node->op].name);
        print_number(p->out, (int64_t)node->imm, "+");
        break;
    default:
        if (is_leaf(node->op))
            g_string_append(p->out, ir_ops[node->op].name);
        else
            g_string_append_printf(p->out, "%%%u", ref);
    }
}

// What the node holds besides its operands.
static void print_detail(const Printer *p, const IrNode *node) {
    static const char *const conditions[] = {"zero",   "carry",          "sign", "overflow",
                                             "parity", "below_or_equal", "less", "less_or_equal"};
    switch (node->op) {
    case IR_RESULT:
        g_string_append_c(p->out, ' ');
        print_register(p, node->aux);
        break;
    case IR_TEST:
    case IR_FLAGS_WITH: g_string_append_printf(p->out, " %s", conditions[node->aux % 8]); break;
    case IR_FCMP:
        g_string_append_c(p->out, ' ');
        for (unsigned i = 0; i < 4; i++)
            if (node->aux >> i & 1)
                g_string_append_c(p->out, "<=>?"[i]);
        break;
    case IR_ATOMIC: g_string_append_printf(p->out, " %s", ir_ops[node->aux].name); break;
    case IR_INTRINSIC: g_string_append_printf(p->out, " %s", ir_intrinsic_of(node)->name); break;
    default:
        if (node->aux)
            g_string_append_printf(p->out, "[%u]", node->aux);
    }
}

static void print_node(const Printer *p, IrRef ref) {
    const IrNode *node = &p->f->nodes[ref];
    g_string_append(p->out, "    ");
    if (node->size || node->op == IR_CALL)
        g_string_append_printf(p->out, "%%%u = ", ref);
    g_string_append(p->out, ir_ops[node->op].name);
    unsigned size = node->op == IR_STORE ? ir_size(p->f, node->b) : node->size;
    if (size && !(ir_ops[node->op].properties & IR_BOOLEAN))
        g_string_append_printf(p->out, ".%u", size);
    print_detail(p, node);
    for (uint32_t i = 0; i < ir_operand_count(node); i++) {
        g_string_append(p->out, i ? ", " : " ");
        print_operand(p, ir_operand(p->f, node, i));
    }
}

static bool is_due(const Printer *p, IrRef ref) {
    const IrNode *node = &p->f->nodes[ref];
    return !is_leaf(node->op) && node->op != IR_PHI && !bitset_has(p->printed, ref) &&
           !(ir_properties(p->f, node) & IR_PINNED);
}

// Prints the floating nodes of `root` that have not been printed, operands first.
static void print_floating(Printer *p, IrRef root) {
    VEC_PUSH(&p->arena, p->stack, root);
    while (p->stack.count) {
        uint32_t depth = p->stack.count;
        IrRef ref = p->stack.at[depth - 1];
        if (is_due(p, ref)) {
            const IrNode *node = &p->f->nodes[ref];
            for (unsigned i = ir_ops[node->op].operands; i--;)
                if (is_due(p, node->in[i]))
                    VEC_PUSH(&p->arena, p->stack, node->in[i]);
            if (p->stack.count > depth)
                continue;
            bitset_add(p->printed, ref);
            print_node(p, ref);
            g_string_append_c(p->out, '\n');
        }
        p->stack.count--;
    }
}

static void print_with_operands(Printer *p, IrRef ref) {
    const IrNode *node = &p->f->nodes[ref];
    for (uint32_t i = 0; i < ir_operand_count(node); i++)
        print_floating(p, ir_operand(p->f, node, i));
    print_node(p, ref);
}

// Prints the values that block `from` gives to the phis of `to`.
static void print_phi_inputs(Printer *p, uint32_t from, const IrBlock *to) {
    for (uint32_t i = 0; i < to->predecessors.count; i++)
        if (to->predecessors.at[i] == from)
            VEC_EACH (phi, to->phis)
                if (ir_op(p->f, *phi) == IR_PHI && i < p->f->nodes[*phi].c)
                    print_floating(p, ir_list(p->f, *phi)[i]);
}

static void print_targets(GString *out, const IrBlock *block) {
    for (uint32_t i = 0; i < block->successors.count; i++)
        g_string_append_printf(out, "%s b%u", i ? "" : " ->", block->successors.at[i]);
    VEC_EACH (entry, block->cases)
        g_string_append_printf(out, ", %" PRIu64 ": b%u", entry->value,
                               block->successors.at[entry->successor]);
    if (block->fallback >= 0)
        g_string_append_printf(out, ", default: b%u", block->successors.at[block->fallback]);
}

static void print_block(Printer *p, uint32_t index) {
    const IrBlock *block = &p->f->blocks.at[index];
    g_string_append_printf(p->out, "b%u: ; 0x%" PRIx64, index, block->address);
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        g_string_append_printf(p->out, "%s b%u", i ? "" : ", from", block->predecessors.at[i]);
    g_string_append_c(p->out, '\n');
    VEC_EACH (phi, block->phis) {
        print_node(p, *phi);
        g_string_append_c(p->out, '\n');
    }
    VEC_EACH (pinned, block->pinned) {
        print_with_operands(p, *pinned);
        g_string_append_c(p->out, '\n');
    }
    VEC_EACH (successor, block->successors)
        print_phi_inputs(p, index, &p->f->blocks.at[*successor]);
    print_with_operands(p, block->exit);
    print_targets(p->out, block);
    g_string_append_c(p->out, '\n');
}

void ir_print(GString *out, const IrFunc *f, const char *const *registers) {
    Printer p = {.out = out, .f = f, .registers = registers};
    p.printed = ARENA_NEW(&p.arena, uint64_t, bitset_words(f->count));
    for (uint32_t i = 0; i < f->blocks.count; i++)
        print_block(&p, i);
    arena_free(&p.arena);
}
