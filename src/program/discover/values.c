#include "program/discover/values.h"

static IrRef unknown(Values *v, unsigned size) {
    IrNode node = {.op = IR_PARAM, .size = size, .aux = IR_STACK, .imm = v->unknowns++};
    return ir_make_raw(v->lifter.f, node);
}

void values_forget_register(Values *v, unsigned reg) {
    v->lifter.registers[reg] = unknown(v, v->arch->register_sizes[reg]);
}

// An address of the image or of the frame, which may have been realigned.
static bool is_address(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    while ((node->op == IR_ADD || node->op == IR_AND) && ir_op(f, node->b) == IR_CONST)
        node = &f->nodes[node->a];
    return node->op == IR_ADDR || node->op == IR_FRAME;
}

// An address, or the target of a switch that was worked out early.
static bool is_spill(const IrFunc *f, const Cell *cell) {
    const IrNode *node = &f->nodes[cell->value];
    return is_address(f, cell->value) ||
           (cell->place.space == IR_FRAME && node->op == IR_ADD && ir_op(f, node->a) == IR_ADDR);
}

void values_start(Values *v, const Arch *arch, const Image *image, Arena *arena) {
    *v = (Values){.arch = arch, .lifter.f = ir_new(arena, image, 0, 256)};
    v->lifter.f->frame_bias = arch->convention->return_address;
    ir_add_block(v->lifter.f, 0);
    for (unsigned reg = 0; reg < arch->register_count; reg++)
        values_forget_register(v, reg);
    v->lifter.registers[arch->stack_pointer] = ir_leaf(v->lifter.f, IR_FRAME, 0);
    arch->enter(&v->lifter);
    v->fixed = v->lifter.written;
}

static IrRef recall(const Values *v, IrPlace place, unsigned size) {
    VEC_EACH (cell, v->memory)
        if (ir_same_base(cell->place, place) && cell->place.offset == place.offset &&
            ir_size(v->lifter.f, cell->value) == size)
            return cell->value;
    return 0;
}

// A spilled address is taken to survive writes that are not plainly to it.
static void store(Values *v, IrPlace place, IrRef value) {
    const IrFunc *f = v->lifter.f;
    uint32_t kept = 0;
    VEC_EACH (cell, v->memory) {
        uint64_t after = (uint64_t)cell->place.offset - (uint64_t)place.offset;
        bool survives = ir_same_base(cell->place, place)
                            ? after >= ir_size(f, value) && -after >= ir_size(f, cell->value)
                            : place.space == IR_FRAME || is_spill(f, cell);
        if (survives)
            v->memory.at[kept++] = *cell;
    }
    v->memory.count = kept;
    VEC_PUSH(f->arena, v->memory, (Cell){place, value});
}

static void forget_memory(Values *v) {
    uint32_t kept = 0;
    VEC_EACH (cell, v->memory)
        if (is_spill(v->lifter.f, cell))
            v->memory.at[kept++] = *cell;
    v->memory.count = kept;
}

// The nodes of one instruction, from `first` up, and what stands for each of them.
typedef struct {
    IrRef first, *to;
} Renaming;

static IrRef renamed(Renaming renaming, IrRef ref) {
    return ref >= renaming.first ? renaming.to[ref - renaming.first] : ref;
}

// Applies a node to memory, and makes it again if it uses a load whose value is known.
static IrRef settle(Values *v, Renaming renaming, IrRef ref) {
    IrFunc *f = v->lifter.f;
    IrNode node = ir_node(f, ref);
    bool changed = false;
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++) {
        changed |= renamed(renaming, node.in[i]) != node.in[i];
        node.in[i] = renamed(renaming, node.in[i]);
    }
    if (node.op == IR_STORE) {
        store(v, ir_place(f, node.a), node.b);
        return ref;
    }
    if (ir_properties(f, &node) & IR_WRITES) {
        forget_memory(v);
        return ref;
    }
    if (node.op != IR_LOAD)
        return changed ? ir_make(f, node) : ref;
    Cell cell = {.place = ir_place(f, node.a)};
    cell.value = recall(v, cell.place, node.size);
    if (!cell.value) {
        cell.value = changed ? ir_make(f, node) : ref;
        VEC_PUSH(f->arena, v->memory, cell);
    }
    return cell.value;
}

static bool is_plain(const Values *v, IrRef ref, uint64_t address) {
    enum { LARGE = 4096 };
    IrNode node = ir_node(v->lifter.f, ref);
    if (v->shows_constants || node.op != IR_CONST)
        return v->shows_constants;
    int64_t value = bits_signed(node.imm, MIN(node.size, 4));
    Instruction instruction;
    return value >= LARGE || value <= -LARGE ||
           (v->arch->code_alignment > 1 &&
            v->arch->decode(v->lifter.f->image, address, &instruction) &&
            instruction.reference_count);
}

static bool is_number(const IrFunc *f, IrRef ref) {
    return ir_op(f, ir_op(f, ref) == IR_RESULT ? f->nodes[ref].a : ref) == IR_CONST;
}

// An offset is hidden too, or the folder would move it from a table's index to its address.
static IrRef hidden(IrFunc *f, IrRef ref) {
    IrNode node = ir_node(f, ref);
    IrNode sum = node.op == IR_ZEXT ? ir_node(f, node.a) : node;
    bool is_offset = sum.op == IR_ADD && (is_number(f, sum.a) || is_number(f, sum.b)) &&
                     !is_address(f, ref) && !is_address(f, sum.a);
    if (node.op != IR_CONST && !is_offset)
        return ref;
    return ir_make_raw(f, (IrNode){.op = IR_RESULT, .size = node.size, .a = ref});
}

void values_run(Values *v, uint64_t address) {
    Lifter *lifter = &v->lifter;
    IrFunc *f = lifter->f;
    Renaming renaming = {.first = f->count};
    lifter->written = 0;
    lifter->operand = 0;
    if (!v->arch->lift(lifter, address)) {
        Instruction instruction = {0};
        v->arch->decode(f->image, address, &instruction);
        for (unsigned reg = 0; reg < v->arch->register_count; reg++)
            if ((instruction.writes | lifter->written) & register_bit(reg))
                values_forget_register(v, reg);
        forget_memory(v);
        lifter->operand = 0;
        return;
    }
    IrRef end = f->count;
    renaming.to = arena_alloc(f->arena, (end - renaming.first) * sizeof(IrRef));
    for (IrRef ref = renaming.first; ref < end; ref++)
        renaming.to[ref - renaming.first] = settle(v, renaming, ref);
    lifter->operand = renamed(renaming, lifter->operand);
    RegisterSet written = lifter->written;
    for (unsigned reg = 0; written; reg++, written >>= 1) {
        if (!(written & 1))
            continue;
        IrRef value = renamed(renaming, lifter->registers[reg]);
        lifter->registers[reg] =
            reg == v->arch->stack_pointer || is_plain(v, value, address) ? value : hidden(f, value);
    }
}

static void forget_numbers(Values *v, RegisterSet registers) {
    for (unsigned reg = 0; reg < v->arch->register_count; reg++)
        if (registers & register_bit(reg) && !is_address(v->lifter.f, v->lifter.registers[reg]))
            values_forget_register(v, reg);
    forget_memory(v);
}

// Compilers keep addresses in registers that they know a local callee to leave alone.
void values_call(Values *v) {
    const Convention *convention = v->arch->convention;
    forget_numbers(v, convention->clobbered);
    for (unsigned i = 0; i < (v->takes_pairs ? convention->int_results.count : 1); i++)
        values_forget_register(v, convention->int_results.at[i]);
}

void values_move_stack(Values *v, int64_t bytes) {
    IrRef *stack = &v->lifter.registers[v->arch->stack_pointer];
    *stack = ir_binary_const(v->lifter.f, IR_ADD, *stack, (uint64_t)bytes);
}

void values_assume(Values *v, bool taken) {
    IrFunc *f = v->lifter.f;
    IrRef condition = v->lifter.operand;
    if (condition)
        VEC_PUSH(f->arena, v->facts, taken ? condition : ir_negate(f, condition));
}

void values_forget(Values *v) {
    forget_numbers(v, ~register_bit(v->arch->stack_pointer));
    v->facts.count = 0;
}

IrNode values_argument(Values *v, unsigned index, unsigned size) {
    IrFunc *f = v->lifter.f;
    const Convention *convention = v->arch->convention;
    unsigned in_registers = convention->registers_optional ? 0 : convention->int_arguments.count;
    IrPlace place = ir_place(f, v->lifter.registers[v->arch->stack_pointer]);
    IrRef ref;
    if (index < in_registers) {
        ref = v->lifter.registers[convention->int_arguments.at[index]];
    } else {
        place.offset += convention->home_bytes + (int64_t)(index - in_registers) * f->pointer_size;
        ref = recall(v, place, f->pointer_size);
    }
    if (!ref)
        return (IrNode){0};
    if (ir_op(f, ref) == IR_RESULT)
        ref = ir_node(f, ref).a;
    return ir_node(f, ir_resize(f, ref, size));
}

bool values_depth(const Values *v, int64_t *depth) {
    IrPlace place = ir_place(v->lifter.f, v->lifter.registers[v->arch->stack_pointer]);
    *depth = place.offset;
    return place.space == IR_FRAME;
}
