// Lifts one instruction and runs the result: pure nodes by ir_evaluate, and effects on real memory,
// which the intrinsics share. It also checks what later stages assume of each node.
#include "machine.h"

typedef struct {
    Lifting *lifting;
    const Processor *processor;
    const State *before;
    unsigned build;
    Uint128 *values;
    bool *undefined;
    const char *fault;
} Run;

void lifting_start(Lifting *lifting, Arena *arena, const Processor *processor, const State *state,
                   RegisterSet known) {
    uint64_t address = (uintptr_t)processor->code;
    IrFunc *f = ir_new(arena, &processor->image, address, 128);
    ir_add_block(f, address);
    *lifting = (Lifting){.f = f, .lifter.f = f};
    IrRef *registers = lifting->lifter.registers;
    for (unsigned i = 0; i < processor->arch->register_count; i++) {
        unsigned size = processor->arch->register_sizes[i];
        registers[i] = known & register_bit(i) && i != processor->arch->flags
                           ? ir_wide_const(f, size, state->registers[i])
                           : ir_make_raw(f, (IrNode){.op = IR_PARAM, .size = size, .aux = i});
    }
}

void lifting_finish(Lifting *lifting, const Processor *processor) {
    IrFunc *f = lifting->f;
    const IrRef *registers = lifting->lifter.registers;
    IrRef results[ARCH_MAX_REGISTERS + CONDITION_COUNT];
    unsigned count = 0;
    for (unsigned i = 0; i < CONDITION_COUNT; i++)
        results[count++] = lifting->conditions[i] =
            ir_test(f, i, registers[processor->arch->flags]);
    for (unsigned i = 0; i < processor->arch->register_count; i++)
        if (ir_size(f, registers[i]) > 1 && ir_op(f, registers[i]) != IR_PARAM)
            results[count++] = registers[i];
    f->blocks.at[0].exit = ir_add(f, (IrNode){.op = IR_RETURN}, results, count);
}

bool lifting_make(Lifting *lifting, Arena *arena, const Processor *processor, const State *state,
                  RegisterSet known) {
    lifting_start(lifting, arena, processor, state, known);
    if (!processor->arch->lift(&lifting->lifter, (uintptr_t)processor->code))
        return false;
    lifting_finish(lifting, processor);
    return true;
}

static uint8_t *locate(Run *run, Uint128 address, unsigned size) {
    static uint8_t nowhere[16];
    Uint128 offset = address - (uintptr_t)run->processor->memory;
    if (offset <= MEMORY_SIZE - size)
        return run->processor->memory + offset;
    run->fault = "an address is wrong";
    return nowhere;
}

static Uint128 load(Run *run, Uint128 address, unsigned size) {
    Uint128 value = 0;
    size_t available = 0;
    const uint8_t *constant = image_bytes(&run->processor->image, address, &available);
    memcpy(&value, available >= size ? constant : locate(run, address, size), size);
    return value;
}

static void store(Run *run, Uint128 address, Uint128 value, unsigned size) {
    memcpy(locate(run, address, size), &value, size);
}

static Uint128 update(Run *run, const IrNode *node, const Uint128 in[3]) {
    Uint128 old = load(run, in[0], node->size), value = in[1];
    IrNode operation = {.op = node->aux, .size = node->size, .a = node->b, .b = node->b};
    if (node->op == IR_CAS)
        value = old == in[1] ? in[2] : old;
    else if (node->aux != IR_NONE)
        ir_evaluate(run->lifting->f, &operation, (Uint128[3]){old, in[1]}, &value);
    store(run, in[0], value, node->size);
    return old;
}

static void repeat(Run *run, const IrNode *node, const Uint128 in[3]) {
    bool copy = node->op == IR_COPY;
    unsigned size = copy ? node->aux : ir_size(run->lifting->f, node->b);
    for (uint64_t i = 0; i < in[2] && !run->fault; i++)
        store(run, in[0] + i * size, copy ? load(run, in[1] + i * size, size) : in[1], size);
}

bool is_nan(Uint128 bits, unsigned size) {
    Uint128 infinity = size == 4   ? 0x7f800000
                       : size == 8 ? 0x7ff0000000000000
                                   : (Uint128)0xffff << 63;
    return (bits & (((Uint128)1 << (size * 8 - 1)) - 1)) > infinity;
}

static bool is_subnormal(Uint128 bits, unsigned size) {
    return size == 4 && bits & 0x7fffff && !(bits & 0x7f800000);
}

// Notes what processors do differently with floats.
static void note_floats(Run *run, const IrNode *node, const Uint128 *in, Uint128 out) {
    const IrFunc *f = run->lifting->f;
    Lifting *lifting = run->lifting;
    const IrIntrinsic *intrinsic = node->op == IR_INTRINSIC ? ir_intrinsic_of(node) : NULL;
    unsigned properties = ir_properties(f, node), count = ir_operand_count(node), zeros = 0;
    for (unsigned i = 0; i < count && (intrinsic ? intrinsic->floats : properties & IR_FLOAT_IN);
         i++) {
        unsigned size = ir_size(f, ir_operand(f, node, i));
        lifting->has_subnormals |= is_subnormal(in[i], size);
        lifting->is_loose |= intrinsic && is_nan(in[i], size);
        zeros += !(in[i] & ~bits_sign(size));
    }
    lifting->has_subnormals |= properties & IR_FLOAT_OUT && is_subnormal(out, node->size);
    lifting->is_loose |= intrinsic ? (!intrinsic->definition && zeros == 2) ||
                                         (properties & IR_FLOAT_OUT && is_nan(out, node->size))
                                   : node->op == IR_FTOS && out == bits_sign(node->size);
}

static bool evaluate(Run *run, const IrNode *node, const Uint128 *in, Uint128 *out) {
    const IrFunc *f = run->lifting->f;
    bool shift = node->op == IR_SHL || node->op == IR_LSHR || node->op == IR_ASHR;
    if (shift && in[1] >= MAX(32, node->size * 8U))
        return false;
    if (node->op == IR_SELECT && in[0] > 1)
        run->fault = "a condition is no boolean";
    if (!ir_evaluate(f, node, in, out)) {
        run->lifting->is_loose = true;
        return false;
    }
    bool computes =
        node->op >= IR_FADD && node->op <= IR_FCONV && node->op != IR_FNEG && node->op != IR_FABS;
    if (computes && is_nan(*out, node->size))
        run->lifting->nan_sizes |= 1U << node->size;
    return true;
}

// False if the node has no value.
static bool execute(Run *run, const IrNode *node, const Uint128 *in, Uint128 *out) {
    switch (node->op) {
    case IR_UNDEF: return false;
    case IR_CONST:
    case IR_ADDR: *out = node->imm & bits_mask(node->size); break;
    case IR_THREAD: *out = run->processor->image.thread_pointer; break;
    case IR_PARAM: *out = run->before->registers[node->aux]; break;
    case IR_LOAD: *out = load(run, in[0], node->size); break;
    case IR_STORE: store(run, in[0], in[1], ir_size(run->lifting->f, node->b)); break;
    case IR_COPY:
    case IR_FILL: repeat(run, node, in); break;
    case IR_ATOMIC:
    case IR_CAS: *out = update(run, node, in); break;
    case IR_FENCE: break;
    case IR_INTRINSIC: *out = intrinsics_call(ir_intrinsic_of(node), run->build, in); break;
    default: return evaluate(run, node, in, out);
    }
    return true;
}

static void run_node(Run *run, IrRef ref) {
    const IrFunc *f = run->lifting->f;
    const IrNode *node = &f->nodes[ref];
    Uint128 in[8] = {0};
    bool undefined = false;
    for (unsigned i = 0; i < ir_operand_count(node); i++) {
        IrRef operand = ir_operand(f, node, i);
        in[i] = run->values[operand];
        bool unchosen = node->op == IR_SELECT && i == (in[0] ? 2 : 1);
        undefined |= run->undefined[operand] && !unchosen;
    }
    run->undefined[ref] = undefined || !execute(run, node, in, &run->values[ref]);
    note_floats(run, node, in, run->values[ref]);
    bool flags = node->op >= IR_FLAGS_SUB && node->op <= IR_FLAGS_WITH;
    if (!flags && node->op != IR_SELECT && (uint64_t)run->values[ref] & f->zeros[ref])
        run->fault = "a bit that is known to be 0 is 1";
}

const char *lifting_run(Lifting *lifting, const Processor *processor, State *state,
                        unsigned build) {
    const IrFunc *f = lifting->f;
    Run run = {lifting, processor, state, build, .fault = ir_verify(f)};
    run.values = ARENA_NEW(f->arena, Uint128, f->count);
    run.undefined = ARENA_NEW(f->arena, bool, f->count);
    memcpy(processor->memory, state->memory, MEMORY_SIZE);
    // With one block, the order of the array is an order to run in.
    for (IrRef ref = 1; ref < f->blocks.at[0].exit && !run.fault; ref++)
        run_node(&run, ref);
    memcpy(state->memory, processor->memory, MEMORY_SIZE);
    state->unknown = 0;
    for (unsigned i = 0; i < processor->arch->register_count; i++) {
        IrRef ref = lifting->lifter.registers[i];
        state->registers[i] = run.values[ref];
        state->unknown |= run.undefined[ref] ? register_bit(i) : 0;
        if (ir_size(f, ref) != processor->arch->register_sizes[i])
            run.fault = "a register has the wrong size";
    }
    for (unsigned i = 0; i < CONDITION_COUNT; i++) {
        lifting->holding |= (run.values[lifting->conditions[i]] != 0) << i;
        lifting->undefined |= run.undefined[lifting->conditions[i]] << i;
    }
    lifting->operand = run.values[lifting->lifter.operand];
    state->taken = lifting->operand;
    return run.fault;
}
