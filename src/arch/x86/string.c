// String instructions, single or repeated. They walk rsi and rdi by one element, up or down.
#include "arch/x86/lift.h"

typedef struct {
    X86 *x;
    unsigned size; // of an element
    IrRef down;    // the direction flag
    IrRef step;    // in bytes, signed
    IrRef count;   // of elements; 0 if there is no prefix to repeat it
} Walk;

// Gives the pointer in `reg`, and moves it past `count` elements, or past one if that is 0.
static IrRef advance(const Walk *walk, unsigned reg, IrRef count) {
    IrFunc *f = walk->x->f;
    IrRef pointer = lifter_get(walk->x->lifter, reg);
    IrRef bytes = count ? ir_binary(f, IR_MUL, count, walk->step) : walk->step;
    lifter_set(walk->x->lifter, reg, ir_binary(f, IR_ADD, pointer, bytes));
    return pointer;
}

static IrRef load_next(const Walk *walk, unsigned reg) {
    return ir_load(walk->x->f, walk->size, advance(walk, reg, 0));
}

// An intrinsic takes 8 bytes, whatever the size of a register.
static IrRef wide_count(const Walk *walk) {
    return ir_resize(walk->x->f, walk->count, 8);
}

static IrRef wide_step(const Walk *walk) {
    return ir_convert(walk->x->f, IR_SEXT, 8, walk->step);
}

static void move(const Walk *walk) {
    static const IrIntrinsic rep_movs = {DEFINE("void", "x86_rep_movs",
                                                "void *to, void *from, " U64 " count, " U64 " step",
                                                "    " U64 " size = step > 8 ? -step : step;\n"
                                                "    for (char *a = to, *b = from; count--; a += "
                                                "(long long)step, b += (long long)step)\n"
                                                "        __builtin_memmove(a, b, size);\n"),
                                         .properties = IR_READS | IR_WRITES, .pointers = 3};
    IrFunc *f = walk->x->f;
    IrRef to = advance(walk, X86_RDI, walk->count);
    IrRef from = advance(walk, X86_RSI, walk->count);
    if (!walk->count)
        ir_store(f, to, ir_load(f, walk->size, from));
    else if (ir_is_const(f, walk->down, 0))
        ir_make_raw(f, (IrNode){.op = IR_COPY, .aux = walk->size, .in = {to, from, walk->count}});
    else
        CALL_INTRINSIC(f, &rep_movs, 0, to, from, wide_count(walk), wide_step(walk));
}

static void store(const Walk *walk) {
    IrFunc *f = walk->x->f;
    IrRef value = x86_get_register(walk->x, X86_RAX, walk->size);
    IrRef to = advance(walk, X86_RDI, walk->count);
    if (!walk->count) {
        ir_store(f, to, value);
        return;
    }
    if (!ir_is_const(f, walk->down, 0)) {
        IrRef last = ir_binary(f, IR_SUB, walk->x->lifter->registers[X86_RDI], walk->step);
        to = ir_select(f, walk->down, last, to);
    }
    ir_make_raw(f, (IrNode){.op = IR_FILL, .in = {to, value, walk->count}});
}

// These count the elements that a repeated comparison visits, the one that ends it included.
// clang-format off
#define RUN(name, type, first, element, ends, mask) { \
    DEFINE(U64, "x86_" name, first ", void *b, " U64 " count, " U64 " step", \
           "    " U64 " n = 0;\n" \
           "    for (long long at = 0; n < count; at += step) {\n" \
           "        n++;\n" \
           "        if (" element " " ends " *(" type " *)((char *)b + at))\n" \
           "            break;\n" \
           "    }\n" \
           "    return n;\n"), \
    .properties = IR_READS, .pointers = (mask)}
#define RUNS(suffix, type) { \
    {RUN("repe_cmps" suffix, type, "void *a", "*(" type " *)((char *)a + at)", "!=", 3), \
     RUN("repne_cmps" suffix, type, "void *a", "*(" type " *)((char *)a + at)", "==", 3)}, \
    {RUN("repe_scas" suffix, type, type " a", "a", "!=", 2), \
     RUN("repne_scas" suffix, type, type " a", "a", "==", 2)}}
// clang-format on
static const IrIntrinsic runs[4][2][2] = {RUNS("b", "unsigned char"), RUNS("w", "unsigned short"),
                                          RUNS("d", "unsigned"), RUNS("q", U64)};

IrRef x86_load_if(IrFunc *f, IrRef wanted, IrRef address, unsigned size) {
    static const IrIntrinsic load_if = {DEFINE(U64, "x86_load_if",
                                               U64 " wanted, void *p, " U64 " size",
                                               "    " U64 " value = 0;\n"
                                               "    if (wanted)\n"
                                               "        __builtin_memcpy(&value, p, size);\n"
                                               "    return value;\n"),
                                        .properties = IR_READS, .pointers = 2};
    if (ir_op(f, wanted) == IR_CONST)
        return ir_is_const(f, wanted, 0) ? ir_const(f, size, 0) : ir_load(f, size, address);
    IrRef value =
        CALL_INTRINSIC(f, &load_if, 8, ir_resize(f, wanted, 8), address, ir_const(f, 8, size));
    return ir_extract(f, value, 0, size);
}

// Moves `reg` past the elements visited, and gives the last one. With none, it reads nothing.
static IrRef last_visited(const Walk *walk, unsigned reg, IrRef visited) {
    IrFunc *f = walk->x->f;
    advance(walk, reg, visited);
    IrRef last = ir_binary(f, IR_SUB, walk->x->lifter->registers[reg], walk->step);
    return x86_load_if(f, walk->count, last, walk->size);
}

// CMPS, or SCAS if `scan`. Gives the number of elements visited.
static IrRef compare(const Walk *walk, bool scan) {
    X86 *x = walk->x;
    IrFunc *f = x->f;
    IrRef a = scan ? x86_get_register(x, X86_RAX, walk->size) : lifter_get(x->lifter, X86_RSI);
    if (!walk->count) {
        a = scan ? a : load_next(walk, X86_RSI);
        x86_set_flags(x, ir_binary(f, IR_FLAGS_SUB, a, load_next(walk, X86_RDI)));
        return 0;
    }
    const IrIntrinsic *run = &runs[__builtin_ctz(walk->size)][scan][x86_has_prefix(x, X86_REPNE)];
    IrRef visited = CALL_INTRINSIC(f, run, 8, a, lifter_get(x->lifter, X86_RDI), wide_count(walk),
                                   wide_step(walk));
    visited = ir_resize(f, visited, x86_word(x));
    a = scan ? a : last_visited(walk, X86_RSI, visited);
    IrRef flags = ir_binary(f, IR_FLAGS_SUB, a, last_visited(walk, X86_RDI, visited));
    x86_set_flags(x,
                  ir_select(f, ir_binary_const(f, IR_EQ, walk->count, 0), x86_old_flags(x), flags));
    return visited;
}

bool x86_lift_string(X86 *x) {
    enum { MOVS = 0xa4, CMPS = 0xa6, STOS = 0xaa, LODS = 0xac, SCAS = 0xae };
    IrFunc *f = x->f;
    const X86Form *form = &x->decoded.form;
    if (x86_has_prefix(x, X86_ODD_ADDRESS))
        return false;
    Walk walk = {.x = x, .size = form->opcode & 1 ? form->operand_size : 1};
    walk.down = lifter_get(x->lifter, X86_DIRECTION);
    IrRef up = ir_const(f, f->pointer_size, walk.size);
    walk.step = ir_select(f, walk.down, ir_unary(f, IR_NEG, up), up);
    if (x86_has_prefix(x, X86_REP))
        walk.count = lifter_get(x->lifter, X86_RCX);
    IrRef visited = walk.count;
    switch (form->opcode & ~1) {
    case MOVS: move(&walk); break;
    case STOS: store(&walk); break;
    case CMPS: visited = compare(&walk, false); break;
    case SCAS: visited = compare(&walk, true); break;
    case LODS: x86_set_register(x, X86_RAX, load_next(&walk, X86_RSI)); return !walk.count;
    default: return false;
    }
    if (walk.count)
        lifter_set(x->lifter, X86_RCX, ir_binary(f, IR_SUB, walk.count, visited));
    return true;
}
