// va_arg, as System V's compilers expand it. The list holds an offset into the saved registers of
// each class, and takes from the stack once those are used up:
//
//     if (list->offset < limit) { p = list->registers + list->offset; list->offset += step; }
//     else                      { p = list->stack; list->stack += 8; }
//     ... *p
#include "program/idioms.h"

enum { WORD = 8, OFFSET_SIZE = 4 };

const IrIntrinsic idiom_next_word = {
    .name = "va_arg", .properties = IR_READS | IR_WRITES, .pointers = 1};
const IrIntrinsic idiom_next_double = {
    .name = "va_arg", .properties = IR_READS | IR_WRITES | IR_FLOAT_OUT, .pointers = 1};

typedef struct {
    const Convention *convention;
    IrFunc *f;
    uint32_t head;
    IrRef offset; // its load
    IrPlace list;
    bool is_float;
    const IrBlock *arms[2]; // that of the registers, and that of the stack
    IrRef stores[2], slots[2];
} Fetch;

static bool is_field(const Fetch *fetch, IrRef address, int64_t field) {
    IrPlace place = ir_place(fetch->f, address), list = fetch->list;
    return place.space == list.space && place.base == list.base &&
           place.offset == list.offset + field;
}

static int64_t offset_field(const Fetch *fetch) {
    return fetch->is_float ? OFFSET_SIZE : 0;
}

static bool has_effect(const IrFunc *f, IrRef ref) {
    return ir_properties(f, &f->nodes[ref]) & IR_WRITES;
}

// Whether `load` reads the field as it is at the branch: it comes after the head's last effect, or
// before the first of `arm`.
static bool reads_field(const Fetch *fetch, const IrBlock *arm, IrRef load, int64_t field) {
    const IrFunc *f = fetch->f;
    if (ir_op(f, load) != IR_LOAD || !is_field(fetch, f->nodes[load].a, field))
        return false;
    const IrRefs *head = &f->blocks.at[fetch->head].pinned;
    for (uint32_t i = head->count; i-- > 0 && !has_effect(f, head->at[i]);)
        if (head->at[i] == load)
            return true;
    // The arm's first effect is on another field of the list.
    unsigned effects = 0;
    for (uint32_t i = 0; arm && i < arm->pinned.count && effects < 2; i++) {
        IrRef ref = arm->pinned.at[i];
        if (ref == load)
            return !effects || field == fetch->convention->va_list.registers_field;
        effects += has_effect(f, ref);
    }
    return false;
}

// The arm's first effect, if that steps the field; or 0.
static IrRef stepping(const Fetch *fetch, const IrBlock *arm, int64_t field, int64_t step) {
    const IrFunc *f = fetch->f;
    VEC_EACH (ref, arm->pinned) {
        const IrNode *node = &f->nodes[*ref];
        if (!has_effect(f, *ref))
            continue;
        if (node->op != IR_STORE || arm->predecessors.count != 1 ||
            !is_field(fetch, node->a, field))
            return 0;
        IrPlace value = ir_place(f, node->b);
        bool fits = ir_size(f, node->b) == (field < WORD ? OFFSET_SIZE : WORD);
        return fits && value.offset == step && reads_field(fetch, arm, value.base, field) ? *ref
                                                                                          : 0;
    }
    return 0;
}

// The sum of the saved registers' address and the offset, or 0.
static IrRef register_slot(const Fetch *fetch, const IrBlock *arm) {
    IrFunc *f = fetch->f;
    const IrBlock *blocks[] = {arm, &f->blocks.at[fetch->head]};
    for (unsigned i = 0; i < G_N_ELEMENTS(blocks); i++) {
        VEC_EACH (ref, blocks[i]->pinned) {
            if (ir_size(f, *ref) != WORD ||
                !reads_field(fetch, arm, *ref, fetch->convention->va_list.registers_field))
                continue;
            // Compilers extend the offset either way, since it is small.
            for (IrRef user = *ref + 1; user < f->count; user++) {
                IrNode sum = ir_node(f, user);
                if (sum.op != IR_ADD || (sum.a != *ref && sum.b != *ref))
                    continue;
                IrNode other = ir_node(f, sum.a == *ref ? sum.b : sum.a);
                if ((other.op == IR_ZEXT || other.op == IR_SEXT) &&
                    reads_field(fetch, arm, other.a, offset_field(fetch)))
                    return user;
            }
        }
    }
    return 0;
}

static bool match(Fetch *fetch) {
    IrFunc *f = fetch->f;
    const Convention *convention = fetch->convention;
    const IrBlock *head = &f->blocks.at[fetch->head];
    IrNode test = ir_node(f, f->nodes[head->exit].a);
    if (test.op != IR_ULT && test.op != IR_ULE)
        return false;
    bool beyond = ir_op(f, test.a) == IR_CONST;
    IrNode limit = ir_node(f, test.in[!beyond]), offset = ir_node(f, test.in[beyond]);
    if (limit.op != IR_CONST || offset.op != IR_LOAD || offset.size != OFFSET_SIZE)
        return false;
    uint64_t last = limit.imm - (beyond != (test.op == IR_ULT));
    uint64_t end = (uint64_t)convention->int_arguments.count * WORD, step = WORD;
    if ((fetch->is_float = last >= end)) {
        step = convention->va_list.float_stride;
        end += convention->float_arguments.count * step;
    }
    if (last >= end || last + step < end)
        return false;
    int64_t field = offset_field(fetch);
    fetch->offset = test.in[beyond];
    fetch->list = ir_place(f, offset.a);
    fetch->list.offset -= field;
    const IrBlock *registers = fetch->arms[0] = &f->blocks.at[head->successors.at[beyond]];
    const IrBlock *stack = fetch->arms[1] = &f->blocks.at[head->successors.at[!beyond]];
    fetch->stores[0] = stepping(fetch, registers, field, (int64_t)step);
    fetch->stores[1] = stepping(fetch, stack, convention->va_list.stack_field, WORD);
    if (!fetch->stores[0] || !fetch->stores[1] || !reads_field(fetch, NULL, fetch->offset, field))
        return false;
    fetch->slots[0] = register_slot(fetch, registers);
    fetch->slots[1] = ir_place(f, f->nodes[fetch->stores[1]].b).base;
    // An argument that is only passed over has no slot.
    return fetch->slots[0] || registers->pinned.at[registers->pinned.count - 1] == fetch->stores[0];
}

static bool is_slot(const Fetch *fetch, IrRef ref) {
    const IrFunc *f = fetch->f;
    if (ir_op(f, ref) != IR_PHI)
        return ref == fetch->slots[0] || ref == fetch->slots[1];
    const Indices *arms = &f->blocks.at[f->nodes[ref].imm].predecessors;
    for (uint32_t i = 0; i < arms->count; i++) {
        const IrBlock *arm = &f->blocks.at[arms->at[i]];
        if (arms->count != 2 || arm->successors.count != 1 || !arm->predecessors.count ||
            arm->predecessors.at[0] != fetch->head ||
            (ir_list(f, ref)[i] != fetch->slots[0] && ir_list(f, ref)[i] != fetch->slots[1]))
            return false;
    }
    return true;
}

// Other uses of the slot's address still find it, since the loads of the list's fields stay.
static void replace(const Fetch *fetch) {
    IrFunc *f = fetch->f;
    IrRefs loads = {0};
    unsigned size = fetch->is_float ? WORD : 4;
    for (IrRef ref = fetch->offset + 1; ref < f->count; ref++) {
        if (ir_op(f, ref) == IR_LOAD && ir_size(f, ref) <= WORD &&
            is_slot(fetch, f->nodes[ref].a)) {
            VEC_PUSH(f->arena, loads, ref);
            size = MAX(size, ir_size(f, ref));
        }
    }

    f->block = fetch->head;
    f->site = f->sites[fetch->offset];
    IrRef field = f->nodes[fetch->offset].a;
    IrRef list = ir_binary_const(f, IR_SUB, field, offset_field(fetch));
    // What the arms read of the list is read before it moves on.
    for (unsigned i = 0; i < 2; i++) {
        for (const IrRef *ref = fetch->arms[i]->pinned.at; *ref != fetch->stores[i]; ref++) {
            IrNode node = ir_node(f, *ref);
            if (node.op == IR_LOAD && (node.a == field || *ref == fetch->slots[1]))
                ir_replace(f, *ref, ir_load(f, node.size, node.a));
        }
    }
    IrRef value =
        ir_intrinsic(f, fetch->is_float ? &idiom_next_double : &idiom_next_word, size, &list, 1);
    f->nodes[value].aux = fetch->convention->va_list.size;
    VEC_EACH (load, loads)
        ir_replace(f, *load, ir_extract(f, value, 0, ir_size(f, *load)));
    ir_delete(f, fetch->stores[0]);
    ir_delete(f, fetch->stores[1]);
}

IrFunc *idioms_va_arg(const Convention *convention, IrFunc *f) {
    uint32_t count = f->count;
    for (uint32_t index = 0; convention->va_list.stack_field && index < f->blocks.count; index++) {
        Fetch fetch = {.convention = convention, .f = f, .head = index};
        if (ir_op(f, f->blocks.at[index].exit) == IR_BRANCH && match(&fetch))
            replace(&fetch);
    }
    return f->count == count ? f : opt_simplify(f, OPT_USE_UNDEFINED);
}

bool idioms_is_list(const Body *body, const IrFunc *f, IrRef ref) {
    for (IrRef user = ref + 1; ir_op(f, ref) == IR_FRAME && user < f->count; user++) {
        const IrNode *node = &f->nodes[user];
        bool fetches = idioms_is(node, &idiom_next_word) || idioms_is(node, &idiom_next_double);
        if ((node->op == IR_VA_START || fetches) && ir_operand(f, node, 0) == ref)
            return true;
        for (uint32_t i = 0; node->op == IR_CALL && i < node->c; i++) {
            const Type *type = site_of(body, node)->prototype.parameters.at[i].type;
            if (ir_list(f, user)[i] == ref && type && type->twin == TWIN_VA_LIST)
                return true;
        }
    }
    return false;
}

// The constant or address that the frame's stores just before `position` leave at `offset`; or 0.
static IrRef known_word(IrFunc *f, const IrRefs *pinned, uint32_t position, int64_t offset) {
    enum { FARTHEST = 32 };
    IrRef halves[2] = {0};
    for (uint32_t i = position; i-- > 0 && position - i < FARTHEST;) {
        IrNode node = ir_node(f, pinned->at[i]);
        if (node.op == IR_LOAD)
            continue;
        if (node.op != IR_STORE || ir_op(f, node.a) != IR_FRAME)
            return 0;
        int64_t distance = (int64_t)f->nodes[node.a].imm - offset, size = ir_size(f, node.b);
        if (distance >= WORD || distance + size <= 0)
            continue;
        if (!distance && size == WORD && !halves[0] && !halves[1])
            return ir_op(f, node.b) == IR_FRAME || ir_op(f, node.b) == IR_CONST ? node.b : 0;
        if (size != OFFSET_SIZE || distance % size || ir_op(f, node.b) != IR_CONST ||
            halves[distance / size])
            return 0;
        halves[distance / size] = node.b;
        if (halves[0] && halves[1])
            return ir_concat(f, halves[1], halves[0]);
    }
    return 0;
}

bool idioms_forward_lists(IrFunc *f) {
    bool changed = false;
    VEC_EACH (block, f->blocks) {
        for (uint32_t i = 0; i < block->pinned.count; i++) {
            IrRef load = block->pinned.at[i];
            IrNode node = ir_node(f, load);
            IrRef value = node.op == IR_LOAD && node.size == WORD && ir_op(f, node.a) == IR_FRAME
                              ? known_word(f, &block->pinned, i, (int64_t)f->nodes[node.a].imm)
                              : 0;
            if (value)
                ir_replace(f, load, value);
            changed |= value != 0;
        }
    }
    return changed;
}
