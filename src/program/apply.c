// Cuts a lifted function down to its prototype and those of its calls.
#include "program/analysis.h"

typedef struct {
    const Analysis *analysis;
    Body *body;
    IrFunc *f;
    IrRefs passed; // stores outside the frame that only pass arguments
} Apply;

static IrRef listed(const Apply *a, IrRef node, unsigned reg) {
    bool returns = ir_op(a->f, node) == IR_RETURN;
    unsigned index = (returns ? result_index : argument_index)(a->analysis, reg);
    return index < (returns ? a->analysis->result_count : a->analysis->argument_count)
               ? ir_list(a->f, node)[index]
               : ir_undef(a->f, 8);
}

// What register `reg`, of `size` bytes, holds of the value in a location.
static IrRef held(IrFunc *f, IrRef value, const Location *location, unsigned reg, unsigned size) {
    if (location->is_pair)
        return ir_extract(f, value, reg == location->upper ? size : 0, size);
    return size == 10 && location->size < size ? ir_convert(f, IR_FCONV, size, value)
                                               : ir_resize(f, value, size);
}

static IrRef in_register(const Apply *a, IrRef node, Location location) {
    IrRef value = listed(a, node, location.reg);
    // What the callee ignores may never have been computed, but a literal is what the source had.
    IrOp op = ir_op(a->f, value);
    if (location.unused && op != IR_CONST && op != IR_ADDR)
        return ir_const(a->f, location.size, 0);
    if (location.is_pair)
        return ir_concat(a->f, listed(a, node, location.upper), value);
    if (ir_size(a->f, value) == 10 && location.size < 10)
        return ir_convert(a->f, IR_FCONV, location.size, value);
    return ir_resize(a->f, value, location.size);
}

// What was last stored at `place` before this position, or 0 if no store tells.
static IrRef stored_at(Apply *a, IrPlace place, unsigned size, uint32_t index, uint32_t position,
                       unsigned depth) {
    enum { MOST_BLOCKS = 6 };
    IrFunc *f = a->f;
    const IrBlock *block = &f->blocks.at[index];
    while (position--) {
        IrRef ref = block->pinned.at[position];
        IrNode node = ir_node(f, ref);
        if (node.op == IR_CALL || node.op == IR_COPY || node.op == IR_FILL)
            return 0;
        IrPlace at = node.op == IR_STORE ? ir_place(f, node.a) : (IrPlace){0};
        int64_t end = at.offset + ir_size(f, node.b);
        if (node.op != IR_STORE || at.space != place.space || at.base != place.base ||
            at.offset >= place.offset + size || end <= place.offset)
            continue;
        // What lies in the allocation itself is the program's own data.
        if (at.offset < 0 || ir_op(f, at.base) != IR_ALLOCA)
            VEC_PUSH(f->arena, a->passed, ref);
        bool covers = at.offset <= place.offset && end >= place.offset + size;
        IrRef rest = covers ? 0 : stored_at(a, place, size, index, position, depth);
        return slots_overlay(f, rest ? rest : ir_undef(f, size), place.offset, node.b, at.offset);
    }
    IrRefs inputs = {0};
    bool any = false;
    VEC_EACH (from, block->predecessors) {
        IrRef input = *from >= index || depth >= MOST_BLOCKS
                          ? 0
                          : stored_at(a, ir_place_before(f, place, index, *from), size, *from,
                                      f->blocks.at[*from].pinned.count, depth + 1);
        any |= input != 0;
        VEC_PUSH(f->arena, inputs, input ? input : ir_undef(f, size));
    }
    if (!any)
        return 0;
    IrRef phi = ir_phi(f, index, size);
    memcpy(ir_list(f, phi), inputs.at, inputs.count * sizeof phi);
    return phi;
}

// Below an allocation there is no frame to promote, so a pushed word is taken from its store.
static IrRef on_stack(Apply *a, IrRef address, unsigned size) {
    IrFunc *f = a->f;
    IrPlace place = ir_place(f, address);
    if (place.space == IR_FRAME)
        return ir_load(f, size, address);
    IrRef value = stored_at(a, place, size, f->block, f->blocks.at[f->block].pinned.count, 0);
    return value ? value : place.offset < 0 ? ir_undef(f, size) : ir_load(f, size, address);
}

// Where every argument has a word to itself, the rest of the word is left from other calls.
static unsigned stored_size(const Apply *a, const Site *site, const Location *location) {
    IrRef stored = site_argument(a->analysis, a->f, site, location);
    bool is_alone = stored && a->analysis->convention->shares_positions &&
                    !(site->split_mask >> location->offset / a->analysis->word & 1);
    return is_alone ? MIN(ir_size(a->f, stored), location->size) : location->size;
}

static void apply_call(Apply *a, IrRef old) {
    IrFunc *f = a->f;
    IrNode node = ir_node(f, old);
    const Site *site = site_of(a->body, &node);
    const Locations *results = &site->prototype.results;
    IrRef stack = ir_list(f, old)[node.c - 1];
    IrRefs arguments = {0};
    f->site = f->sites[old];
    VEC_EACH (location, site->prototype.parameters)
        VEC_PUSH(f->arena, arguments,
                 location->reg != ARCH_NO_REGISTER
                     ? in_register(a, old, *location)
                     : ir_resize(f,
                                 on_stack(a, ir_binary_const(f, IR_ADD, stack, location->offset),
                                          stored_size(a, site, location)),
                                 location->size));
    node.size = results->count == 1 ? results->at[0].size : 0;
    node.a = site->target ? ir_leaf(f, IR_ADDR, site->target) : node.a;
    IrRef call = ir_add(f, node, arguments.at, arguments.count);
    VEC_PUSH(f->arena, f->blocks.at[f->block].pinned, call);
    for (unsigned i = 0; i < a->analysis->result_count; i++) {
        IrRef result = site->results[i];
        if (!result)
            continue;
        IrRef value = ir_undef(f, ir_size(f, result));
        // x86 gives the address of the result back.
        if (!i && site->prototype.hidden)
            value = ir_resize(f, arguments.at[site->prototype.hidden - 1], ir_size(f, result));
        for (uint32_t j = 0; j < results->count; j++) {
            Location at = results->at[j];
            IrNode part = {
                .op = IR_RESULT, .size = at.size, .aux = at.reg, .a = call, .imm = j + 1};
            unsigned reg = a->analysis->results[i];
            if (at.reg == reg || (at.is_pair && at.upper == reg))
                value =
                    held(f, node.size ? call : ir_make_raw(f, part), &at, reg, ir_size(f, result));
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
        values[i] = in_register(a, block->exit, results->at[i]);
    block->exit = ir_add(f, ir_node(f, block->exit), values, results->count);
}

// Stack arguments are stored where the code looks for them, and promoted like any other slot.
static void apply_parameters(const Apply *a) {
    IrFunc *f = a->f;
    const Locations *parameters = &a->body->prototype.parameters;
    int64_t first = convention_first_argument(a->analysis->convention);
    uint32_t count = f->count;
    IrRef values[ARCH_MAX_REGISTERS] = {0};
    a->body->frame.arguments = (Extent){a->body->frame.homes, first};
    f->site = 0;
    for (uint32_t i = 0; i < parameters->count; i++) {
        Location at = parameters->at[i];
        bool stacked = at.reg == ARCH_NO_REGISTER;
        IrNode node = {
            .op = IR_PARAM, .size = at.size, .aux = stacked ? IR_STACK : at.reg, .imm = i + 1};
        if (stacked) {
            ir_store(f, ir_leaf(f, IR_FRAME, first + at.offset), ir_make(f, node));
            a->body->frame.arguments.end =
                MAX(a->body->frame.arguments.end, first + at.offset + at.size);
        } else if (at.is_pair) {
            values[at.reg] = held(f, ir_make(f, node), &at, at.reg, at.size / 2);
            values[at.upper] = held(f, ir_make(f, node), &at, at.upper, at.size / 2);
        } else {
            values[at.reg] = ir_make(f, node);
            // Callers extend a declared char or short, and clang relies on that.
            if (at.type && at.type->is_signed && at.size < 4)
                values[at.reg] = ir_convert(f, IR_SEXT, 4, values[at.reg]);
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

// Code that aligns the stack pushes a copy of its return address, and does nothing with it.
static void name_return_address(IrFunc *f) {
    static const IrIntrinsic return_address = {
        .name = "return_address",
        .definition = "#define return_address() ((__UINTPTR_TYPE__)__builtin_return_address(0))\n"};
    IrRefs loads = {0};
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        bool is_there = (node->op == IR_LOAD || node->op == IR_STORE) &&
                        ir_op(f, node->a) == IR_FRAME && !f->nodes[node->a].imm;
        if (node->op == IR_STORE &&
            (is_there || (loads.count && node->b == loads.at[0] && node->aux == STORE_OPTIONAL)))
            return;
        if (is_there && node->size == f->pointer_size)
            VEC_PUSH(f->arena, loads, ref);
    }
    VEC_EACH (load, loads)
        ir_replace(f, *load, ir_intrinsic(f, &return_address, f->pointer_size, NULL, 0));
}

void analysis_apply(const Analysis *analysis, Body *body, IrFunc *f) {
    Apply a = {analysis, body, f, {0}};
    for (f->block = 0; f->block < f->blocks.count; f->block++) {
        IrBlock *block = &f->blocks.at[f->block];
        IrRefs old = block->pinned;
        block->pinned = (IrRefs){0};
        if (f->block == 0)
            apply_parameters(&a);
        if (f->block == 0 && analysis->convention->return_address)
            name_return_address(f);
        VEC_EACH (ref, old) {
            // The room for arguments moves below an allocation, which takes its old place too.
            if (ir_op(f, *ref) == IR_ALLOCA) {
                IrRef size = ir_binary_const(f, IR_ADD, f->nodes[*ref].a, body->outgoing);
                f->nodes[*ref].a = size;
            }
            if (ir_op(f, *ref) == IR_CALL)
                apply_call(&a, *ref);
            else
                VEC_PUSH(f->arena, block->pinned, *ref);
            const IrNode *node = &f->nodes[*ref];
            if (node->op == IR_STORE && node->aux == STORE_OPTIONAL &&
                ir_op(f, node->a) != IR_FRAME)
                VEC_PUSH(f->arena, a.passed, *ref);
        }
        if (ir_op(f, block->exit) == IR_RETURN)
            apply_return(&a, block);
    }
    VEC_EACH (store, a.passed)
        ir_delete(f, *store);
}
