// Reading and writing operands, whole or by lanes.
#include "arch/x86/lift.h"

enum { CANARY_WORD = 5 };       // of glibc's and musl's thread block
enum { THREAD_DATA_WORD = 11 }; // of Windows'

static IrRef fail(X86 *x, unsigned size) {
    x->failed = true;
    return ir_undef(x->f, size);
}

IrRef x86_get_register(X86 *x, unsigned reg, unsigned size) {
    return ir_extract(x->f, lifter_get(x->lifter, reg), 0, size);
}

static void merge(X86 *x, unsigned reg, IrRef piece, unsigned offset) {
    bool whole = ir_size(x->f, piece) == (reg < X86_XMM0 ? x86_word(x) : 8);
    lifter_set(x->lifter, reg,
               whole ? piece : ir_insert(x->f, x->lifter->registers[reg], piece, offset));
}

void x86_set_register(X86 *x, unsigned reg, IrRef value) {
    merge(x, reg, ir_size(x->f, value) == 4 ? ir_convert(x->f, IR_ZEXT, x86_word(x), value) : value,
          0);
}

static IrRef add(IrFunc *f, IrRef sum, IrRef term) {
    return sum ? ir_binary(f, IR_ADD, sum, term) : term;
}

static bool is_anchor(const IrFunc *f, IrRef ref) {
    return ir_op(f, ref) == IR_ADDR && f->image->anchor && f->nodes[ref].imm == f->image->anchor;
}

IrRef x86_offset(X86 *x, unsigned size) {
    IrFunc *f = x->f;
    const X86Form *form = &x->decoded.form;
    unsigned base = form->base, index = form->index;
    unsigned width = MIN(size, form->address_size);
    uint64_t displacement = x->decoded.displacement;
    IrRef sum = base == ARCH_NO_REGISTER ? 0 : x86_get_register(x, base, width);
    if (index != ARCH_NO_REGISTER) {
        IrRef term = x86_get_register(x, index, width);
        term = form->scale > 1 ? ir_binary_const(f, IR_MUL, term, form->scale) : term;
        // Beside the anchor, the displacement names a table, whatever constant the index holds.
        if (is_anchor(f, sum) || (sum && is_anchor(f, term))) {
            IrRef table = ir_leaf(f, IR_ADDR, (f->image->anchor + displacement) & bits_mask(width));
            return ir_binary(f, IR_ADD, table, is_anchor(f, sum) ? term : sum);
        }
        sum = add(f, sum, term);
    }
    // This comes last, so that folding sees which table an index is for.
    if (x86_names_address(&x->decoded, form->displacement, displacement))
        sum = add(f, sum, ir_extract(f, ir_leaf(f, IR_ADDR, displacement), 0, width));
    else if (displacement || !sum)
        sum = add(f, sum, ir_const(f, width, displacement));
    return ir_convert(f, IR_ZEXT, size, sum);
}

// The prefix of the segment that is the thread pointer of ELF's thread-local data, or 0.
static unsigned thread_segment(const X86 *x) {
    return x->f->image->system != SYSTEM_LINUX ? 0 : x86_word(x) == 8 ? X86_FS : X86_GS;
}

// Whether the memory operand is in a segment whose base a program can't count on reading, as the
// thread's block is on Windows.
static bool is_hidden(const X86 *x) {
    return x86_has_prefix(x, X86_FS | X86_GS) && !x86_has_prefix(x, thread_segment(x)) &&
           thread_segment(x) != X86_FS;
}

IrRef x86_address(X86 *x) {
    if (x->address)
        return x->address;
    x->address = x86_offset(x, x86_word(x));
    if (!x86_has_prefix(x, X86_FS | X86_GS))
        return x->address;
    x->failed |= is_hidden(x);
    IrRef base =
        x86_has_prefix(x, thread_segment(x)) ? ir_leaf(x->f, IR_THREAD, 0) : x86_gs_base(x);
    return x->address = ir_binary(x->f, IR_ADD, base, x->address);
}

// A word of the thread's block that has a meaning in the IR, or 0.
static IrRef thread_word(X86 *x, unsigned size) {
    const X86Form *form = &x->decoded.form;
    IrFunc *f = x->f;
    uint64_t offset = x->decoded.displacement;
    if (form->base != ARCH_NO_REGISTER || form->index != ARCH_NO_REGISTER ||
        form->displacement.relative || size != x86_word(x))
        return 0;
    if (x86_has_prefix(x, thread_segment(x))) {
        if (offset == (uint64_t)CANARY_WORD * size)
            return ir_leaf(f, IR_CANARY, 0);
        return offset == 0 ? ir_leaf(f, IR_THREAD, 0) : 0;
    }
    // The loader makes up as much of Windows' block as leads to the thread-local data.
    if (f->image->system == SYSTEM_WINDOWS && f->image->thread_pointer &&
        offset == (uint64_t)THREAD_DATA_WORD * size)
        return ir_load(f, size, ir_leaf(f, IR_ADDR, f->image->thread_pointer + offset));
    return 0;
}

// Windows' chain of exception handlers leads through the frames of the original, which C has not.
static bool is_handler_chain(const X86 *x) {
    const X86Form *form = &x->decoded.form;
    return x->f->image->system == SYSTEM_WINDOWS && x86_word(x) == 4 && x86_has_prefix(x, X86_FS) &&
           form->base == ARCH_NO_REGISTER && form->index == ARCH_NO_REGISTER &&
           !x->decoded.displacement;
}

static IrRef load(X86 *x, unsigned size) {
    if (is_handler_chain(x))
        return ir_const(x->f, size, 0);
    IrRef word = x86_has_prefix(x, X86_FS | X86_GS) ? thread_word(x, size) : 0;
    if (word)
        return word;
    return is_hidden(x) ? x86_use_segment(x, size, 0) : ir_load(x->f, size, x86_address(x));
}

IrRef x86_get(X86 *x, unsigned operand) {
    const X86Form *form = &x->decoded.form;
    if (x86_is_memory(x, operand))
        return load(x, x86_size(x, operand));
    if (x86_is_immediate(x, operand)) {
        unsigned size = operand ? x86_size(x, 0) : form->operand_size;
        uint64_t value = x->decoded.immediate & bits_mask(size);
        // A 4-byte move of an address gives all 8 bytes, and so sets the whole register.
        if (x86_names_address(&x->decoded, form->immediate, value))
            return ir_leaf(x->f, IR_ADDR, value);
        return ir_const(x->f, size, value);
    }
    unsigned reg = x86_operand_register(x, operand);
    if (reg == ARCH_NO_REGISTER)
        return fail(x, x86_size(x, operand));
    return ir_extract(x->f, lifter_get(x->lifter, reg), form->operands[operand].high,
                      x86_size(x, operand));
}

void x86_set(X86 *x, unsigned operand, IrRef value) {
    unsigned reg = x86_operand_register(x, operand);
    if (x86_is_memory(x, operand) && is_handler_chain(x))
        return;
    if (x86_is_memory(x, operand) && is_hidden(x))
        x86_use_segment(x, ir_size(x->f, value), value);
    else if (x86_is_memory(x, operand))
        ir_store(x->f, x86_address(x), value);
    else if (reg == ARCH_NO_REGISTER)
        x->failed = true;
    else if (x->decoded.form.operands[operand].high)
        merge(x, reg, value, 1);
    else
        x86_set_register(x, reg, value);
}

IrRef x86_update(X86 *x, IrOp op, IrRef b, IrRef *result) {
    IrFunc *f = x->f;
    bool locked = x86_has_prefix(x, X86_LOCK);
    IrNode atomic = {.op = IR_ATOMIC, .size = ir_size(f, b), .aux = op, .b = b};
    atomic.a = locked ? x86_address(x) : 0;
    IrRef a = locked ? ir_make_raw(f, atomic) : x86_get(x, 0);
    *result = ir_binary(f, op, a, b);
    if (!locked)
        x86_set(x, 0, *result);
    return a;
}

unsigned x86_width(const X86 *x) {
    return x86_is_vector(x86_operand_register(x, 0)) ? 16 : 8;
}

static IrRef bytes_at(X86 *x, unsigned operand, unsigned offset, unsigned size) {
    if (!x86_is_memory(x, operand)) {
        unsigned reg = x86_vector_word(x86_operand_register(x, operand), offset / 8);
        return ir_extract(x->f, lifter_get(x->lifter, reg), offset % 8, size);
    }
    if (!x->loaded[0]) {
        x->loaded[0] = load(x, MIN(x86_size(x, operand), 8));
        for (unsigned at = 8; at < x86_size(x, operand); at += 8)
            x->loaded[at / 8] = ir_load(x->f, 8, ir_binary_const(x->f, IR_ADD, x86_address(x), at));
    }
    return ir_extract(x->f, x->loaded[offset / 8], offset % 8, size);
}

IrRef x86_lane(X86 *x, unsigned operand, unsigned size, unsigned index) {
    return bytes_at(x, operand, x->half * x86_size(x, operand) / 2 + index * size, size);
}

IrRef x86_whole_lane(X86 *x, unsigned operand, unsigned size, unsigned index) {
    return bytes_at(x, operand, index * size, size);
}

void x86_set_lane(X86 *x, unsigned index, IrRef value) {
    unsigned offset = x->half * 16 + index * ir_size(x->f, value);
    unsigned reg = x86_operand_register(x, 0);
    if (x86_is_memory(x, 0)) {
        IrRef address = x86_address(x);
        ir_store(x->f, offset ? ir_binary_const(x->f, IR_ADD, address, offset) : address, value);
    } else if (reg < X86_XMM0) {
        lifter_set(x->lifter, reg, ir_resize(x->f, value, x86_word(x)));
    } else if (x->result) {
        x->result[offset / 8] = ir_insert(x->f, x->result[offset / 8], value, offset % 8);
    } else {
        merge(x, reg + offset / 8, value, offset % 8);
    }
}

void x86_set_lanes(X86 *x, const IrRef *lanes, unsigned count) {
    IrFunc *f = x->f;
    unsigned size = ir_size(f, lanes[0]);
    IrRef halves[2] = {0};
    for (unsigned i = 0; i < count; i++) {
        IrRef *half = &halves[i * size / 8];
        *half = *half ? ir_insert(f, *half, lanes[i], i * size % 8) : ir_resize(f, lanes[i], 8);
    }
    x86_set_lane(x, 0, halves[0]);
    if (x86_width(x) == 16)
        x86_set_lane(x, 1, halves[1] ? halves[1] : ir_const(f, 8, 0));
}

void x86_lanewise(X86 *x, unsigned size, LaneFunction *function, IrOp op) {
    IrRef lanes[X86_MAX_LANES] = {0};
    unsigned count = x86_width(x) / size;
    for (unsigned i = 0; i < count; i++) {
        IrRef a = x86_lane(x, 0, size, i);
        lanes[i] = function(x->f, op, a, x86_lane(x, 1, size, i));
    }
    x86_set_lanes(x, lanes, count);
}

void x86_pairwise(X86 *x, unsigned size, LaneFunction *function, IrOp op) {
    IrRef lanes[X86_MAX_LANES] = {0};
    unsigned count = x86_width(x) / size;
    for (unsigned i = 0; i < count; i++) {
        unsigned operand = 2 * i / count;
        IrRef a = x86_lane(x, operand, size, 2 * i % count);
        lanes[i] = function(x->f, op, a, x86_lane(x, operand, size, 2 * i % count + 1));
    }
    x86_set_lanes(x, lanes, count);
}
