// Cuts a lifted function down to its prototype and those of its calls.
#include "program/analysis.h"

typedef struct {
    const Analysis *analysis;
    Body *body;
    IrFunc *f;
} Apply;

static IrRef in_register(const Apply *a, IrRef node, const uint8_t *registers, Location location) {
    unsigned index = 0;
    while (registers[index] != location.reg)
        index++;
    IrRef value = ir_list(a->f, node)[index];
    // What the callee ignores may never have been computed, but a literal is what the source had.
    IrOp op = ir_op(a->f, value);
    if (location.unused && op != IR_CONST && op != IR_ADDR)
        return ir_const(a->f, location.size, 0);
    return ir_extract(a->f, value, 0, location.size);
}

// Below an allocation there is no frame to promote, so a pushed word is taken from its store.
static IrRef on_stack(const Apply *a, IrRef address, unsigned size) {
    IrFunc *f = a->f;
    const IrRefs *pinned = &f->blocks.at[f->block].pinned;
    for (uint32_t i = pinned->count; ir_op(f, address) != IR_FRAME && i-- > 0;) {
        IrNode node = ir_node(f, pinned->at[i]);
        if (node.op == IR_CALL)
            break;
        if (node.op == IR_STORE && node.a == address && (size <= 8 || ir_size(f, node.b) == size)) {
            ir_delete(f, pinned->at[i]);
            return ir_resize(f, node.b, size);
        }
    }
    if (size <= 8 || ir_op(f, address) == IR_FRAME)
        return ir_load(f, size, address);
    IrRef low = ir_resize(f, on_stack(a, address, 8), size);
    return ir_insert(f, low, on_stack(a, ir_binary_const(f, IR_ADD, address, 8), size - 8), 8);
}

static void apply_call(const Apply *a, IrRef old) {
    IrFunc *f = a->f;
    IrNode node = ir_node(f, old);
    const Site *site = site_of(a->body, &node);
    const Locations *results = &site->prototype.results;
    IrRef stack = ir_list(f, old)[node.c - 1];
    IrRefs arguments = {0};
    f->site = f->sites[old];
    VEC_EACH (location, site->prototype.parameters)
        VEC_PUSH(
            f->arena, arguments,
            location->reg != ARCH_NO_REGISTER
                ? in_register(a, old, a->analysis->arguments, *location)
                : on_stack(a, ir_binary_const(f, IR_ADD, stack, location->offset), location->size));
    node.size = results->count == 1 ? results->at[0].size : 0;
    node.a = site->target ? ir_leaf(f, IR_ADDR, site->target) : node.a;
    IrRef call = ir_add(f, node, arguments.at, arguments.count);
    VEC_PUSH(f->arena, f->blocks.at[f->block].pinned, call);
    for (unsigned i = 0; i < a->analysis->result_count; i++) {
        IrRef result = site->results[i];
        if (!result)
            continue;
        IrRef value = ir_undef(f, ir_size(f, result));
        for (uint32_t j = 0; j < results->count; j++) {
            Location at = results->at[j];
            IrNode part = {
                .op = IR_RESULT, .size = at.size, .aux = at.reg, .a = call, .imm = j + 1};
            if (at.reg == a->analysis->results[i])
                value = ir_resize(f, node.size ? call : ir_make_raw(f, part), ir_size(f, result));
        }
        ir_replace(f, result, value);
    }
}

static void apply_return(const Apply *a, IrBlock *block) {
    IrFunc *f = a->f;
    IrRef values[MOST_RESULT_REGISTERS];
    const Locations *results = &a->body->prototype.results;
    f->site = f->sites[block->exit];
    for (uint32_t i = 0; i < results->count; i++)
        values[i] = in_register(a, block->exit, a->analysis->results, results->at[i]);
    block->exit = ir_add(f, ir_node(f, block->exit), values, results->count);
}

// Stack arguments are stored where the code looks for them, and promoted like any other slot.
static void apply_parameters(const Apply *a) {
    IrFunc *f = a->f;
    const Locations *parameters = &a->body->prototype.parameters;
    int64_t first = a->analysis->convention->return_address;
    uint32_t count = f->count;
    IrRef values[ARCH_MAX_REGISTERS] = {0};
    a->body->frame.arguments = (Extent){first, first};
    f->site = 0;
    for (uint32_t i = 0; i < parameters->count; i++) {
        Location at = parameters->at[i];
        bool stacked = at.reg == ARCH_NO_REGISTER;
        IrNode node = {
            .op = IR_PARAM, .size = at.size, .aux = stacked ? IR_STACK : at.reg, .imm = i + 1};
        if (stacked) {
            ir_store(f, ir_leaf(f, IR_FRAME, first + at.offset), ir_make(f, node));
            a->body->frame.arguments.end = first + at.offset + at.size;
        } else {
            values[at.reg] = ir_make(f, node);
        }
    }
    for (IrRef ref = 1; ref < count; ref++) {
        IrNode node = ir_node(f, ref);
        if (node.op == IR_PARAM && !node.imm)
            ir_replace(f, ref,
                       values[node.aux] ? ir_resize(f, values[node.aux], node.size)
                                        : ir_undef(f, node.size));
    }
}

void analysis_apply(const Analysis *analysis, Body *body, IrFunc *f) {
    Apply a = {analysis, body, f};
    for (f->block = 0; f->block < f->blocks.count; f->block++) {
        IrBlock *block = &f->blocks.at[f->block];
        IrRefs old = block->pinned;
        block->pinned = (IrRefs){0};
        if (f->block == 0)
            apply_parameters(&a);
        VEC_EACH (ref, old) {
            if (ir_op(f, *ref) == IR_CALL)
                apply_call(&a, *ref);
            else
                VEC_PUSH(f->arena, block->pinned, *ref);
        }
        if (ir_op(f, block->exit) == IR_RETURN)
            apply_return(&a, block);
    }
}
