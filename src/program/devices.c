#include "program/devices.h"

#include "opt/opt.h"

// Below this lie the fields of a null pointer.
enum { LOWEST_DEVICE = 0x10000 };

// clang-format off
#define ACCESSES(bits, type) { \
    {"read" #bits, "static inline " type " read" #bits "(__UINTPTR_TYPE__ address) {\n" \
     "    return *(volatile " type " *)address;\n}\n", .properties = IR_READS | IR_WRITES}, \
    {"write" #bits, "static inline void write" #bits "(__UINTPTR_TYPE__ address, " type " value) {\n" \
     "    *(volatile " type " *)address = value;\n}\n", .properties = IR_READS | IR_WRITES}}
// clang-format on
static const IrIntrinsic accesses[][2] = {ACCESSES(8, "unsigned char"),
                                          ACCESSES(16, "unsigned short"), ACCESSES(32, "unsigned"),
                                          ACCESSES(64, "unsigned long long")};

// The address as a constant, if it is one but for the phis that have been replaced.
static IrRef resolved(IrFunc *f, IrRef address) {
    IrNode sum = ir_node(f, address = ir_resolve(f, address));
    if (sum.op != IR_ADD || ir_op(f, sum.b) != IR_CONST ||
        ir_op(f, ir_resolve(f, sum.a)) != IR_CONST)
        return address;
    return ir_binary(f, IR_ADD, ir_resolve(f, sum.a), sum.b);
}

static void mark(IrFunc *f, IrRef ref) {
    IrNode node = ir_node(f, ref);
    bool stores = node.op == IR_STORE;
    if (!stores && node.op != IR_LOAD)
        return;
    node.a = resolved(f, node.a);
    if (ir_op(f, node.a) != IR_CONST || f->nodes[node.a].imm < LOWEST_DEVICE)
        return;
    unsigned size = stores ? ir_size(f, node.b) : node.size;
    if (size > 8 || size & (size - 1))
        return;
    IrNode access = {.op = IR_INTRINSIC,
                     .size = node.size,
                     .imm = (uintptr_t)&accesses[__builtin_ctz(size)][stores]};
    // It takes the old node's number, which its users hold.
    access = ir_node(f, ir_add(f, access, (IrRef[]){node.a, node.b}, 1 + stores));
    f->nodes[ref] = access;
    f->count--;
}

IrFunc *devices_mark(IrFunc *f) {
    VEC_EACH (block, f->blocks)
        VEC_EACH (ref, block->pinned)
            mark(f, *ref);
    return f;
}
