// va_arg, as compilers expand it for AAPCS64. Each class of saved registers has its end in the
// list, and a negative offset from there:
//
//     if (list->offset < 0 && (list->offset += step) <= 0) p = list->top + the old offset;
//     else { p = list->stack; list->stack += 8; }
//     ... *p
#include "program/idioms.h"

enum { WORD = 8, OFFSET_SIZE = 4, INT_TOP = 8, INT_OFFSET = 24, LIST_SIZE = 32 };

typedef struct {
    IrFunc *f;
    const IrBlock *head;
    IrRef offset; // its load
    IrPlace list;
    bool is_float;
    int64_t step;
} Fetch;

// A branch on whether `value` is at most `limit`.
typedef struct {
    IrRef value;
    int64_t limit;
    uint32_t yes, no;
} Test;

static Test test_of(const IrFunc *f, const IrBlock *block) {
    IrNode test = ir_node(f, ir_op(f, block->exit) == IR_BRANCH ? f->nodes[block->exit].a : 0);
    bool beyond = ir_op(f, test.a) == IR_CONST;
    if ((test.op != IR_SLT && test.op != IR_SLE) || ir_op(f, test.in[!beyond]) != IR_CONST ||
        ir_size(f, test.a) != OFFSET_SIZE)
        return (Test){0};
    IrPlace value = ir_place(f, test.in[beyond]);
    int64_t limit = (int32_t)f->nodes[test.in[!beyond]].imm;
    return (Test){value.base, limit - (beyond != (test.op == IR_SLT)) - value.offset,
                  block->successors.at[beyond], block->successors.at[!beyond]};
}

static int64_t offset_field(const Fetch *fetch) {
    return INT_OFFSET + fetch->is_float * OFFSET_SIZE;
}

static bool accesses(const Fetch *fetch, IrRef ref, IrOp op, int64_t field) {
    const IrFunc *f = fetch->f;
    if (ir_op(f, ref) != op)
        return false;
    IrPlace place = ir_place(f, f->nodes[ref].a);
    return ir_same_base(place, fetch->list) && place.offset == fetch->list.offset + field &&
           ir_size(f, op == IR_STORE ? f->nodes[ref].b : ref) ==
               (field < INT_OFFSET ? WORD : OFFSET_SIZE);
}

// Whether `ref` is in the block, and after all but its loads or else before them.
static bool lies_at(const IrFunc *f, const IrBlock *block, IrRef ref, bool at_end) {
    for (uint32_t i = 0; i < block->pinned.count; i++) {
        IrRef other = block->pinned.at[at_end ? block->pinned.count - 1 - i : i];
        if (other == ref || ir_op(f, other) != IR_LOAD)
            return other == ref;
    }
    return false;
}

// Whether `load` reads the field as it is at the head's branch.
static bool reads(const Fetch *fetch, const IrBlock *arm, IrRef load, int64_t field) {
    return accesses(fetch, load, IR_LOAD, field) &&
           (lies_at(fetch->f, fetch->head, load, true) || lies_at(fetch->f, arm, load, false));
}

// The one node of the block that is no load, or else 0.
static IrRef only_effect(const IrFunc *f, const IrBlock *block, unsigned *count) {
    IrRef found = 0;
    *count = 0;
    VEC_EACH (ref, block->pinned) {
        found = ir_op(f, *ref) == IR_LOAD ? found : *ref;
        *count += found == *ref;
    }
    return *count == 1 ? found : 0;
}

// The load of the stack's next slot, if all that the arm does is to step over that; or 0.
static IrRef stack_slot(const Fetch *fetch, const IrBlock *arm) {
    const IrFunc *f = fetch->f;
    IrRef store = only_effect(f, arm, &(unsigned){0});
    if (!accesses(fetch, store, IR_STORE, 0))
        return 0;
    IrNode next = ir_node(f, f->nodes[store].b);
    bool rounds = next.op == IR_AND && ir_is_const(f, next.b, -(uint64_t)WORD);
    IrPlace slot = ir_place(f, rounds ? next.a : f->nodes[store].b);
    bool steps = slot.offset >= WORD && slot.offset <= (rounds ? 2 * WORD - 1 : WORD);
    return steps && reads(fetch, arm, slot.base, 0) ? slot.base : 0;
}

static bool is_register_slot(const Fetch *fetch, const IrBlock *arm, IrRef slot) {
    const IrFunc *f = fetch->f;
    for (unsigned i = 0; ir_op(f, slot) == IR_ADD && i < 2; i++) {
        IrNode index = ir_node(f, f->nodes[slot].in[i]);
        if (index.op == IR_SEXT && index.a == fetch->offset &&
            reads(fetch, arm, f->nodes[slot].in[!i], INT_TOP + fetch->is_float * WORD))
            return true;
    }
    return false;
}

// The test that follows the offset's step, if that is all that the block does.
static Test second_test(const Fetch *fetch, const IrBlock *block) {
    const IrFunc *f = fetch->f;
    IrRef store = only_effect(f, block, &(unsigned){0});
    if (block->predecessors.count != 1 || !accesses(fetch, store, IR_STORE, offset_field(fetch)))
        return (Test){0};
    IrPlace next = ir_place(f, f->nodes[store].b);
    Test test = test_of(f, block);
    bool reloads = accesses(fetch, test.value, IR_LOAD, offset_field(fetch)) &&
                   lies_at(f, block, test.value, true);
    bool fits = reloads ? !test.limit : test.value == fetch->offset && test.limit == -fetch->step;
    return fits && next.base == fetch->offset && next.offset == fetch->step ? test : (Test){0};
}

// The block where the arms meet, if nothing else leads to them or gives it a slot; or NULL.
static const IrBlock *find_join(const Fetch *fetch, Test first, Test second) {
    const IrFunc *f = fetch->f;
    const IrBlock *registers = &f->blocks.at[second.yes];
    unsigned effects = 0;
    only_effect(f, registers, &effects);
    // An argument that is only passed over may have no arm for the registers.
    bool has_arm = registers->predecessors.count == 1;
    if (has_arm ? effects || registers->successors.count != 1 : registers->phis.count)
        return NULL;
    const IrBlock *join = has_arm ? &f->blocks.at[registers->successors.at[0]] : registers;
    IrRef phi = join->phis.count ? join->phis.at[0] : 0;
    bool is_shared = first.no == second.no;
    if (join->phis.count > 1 || (phi && join->predecessors.count != 3U - is_shared) ||
        (phi && !is_register_slot(fetch, registers, ir_phi_input(f, phi, second.yes))))
        return NULL;
    for (unsigned i = 0; i < 2; i++) {
        uint32_t index = i ? second.no : first.no;
        const IrBlock *arm = &f->blocks.at[index];
        IrRef slot = stack_slot(fetch, arm);
        if (!slot || arm->predecessors.count != 1U + is_shared || arm->successors.count != 1 ||
            &f->blocks.at[arm->successors.at[0]] != join ||
            (phi && ir_phi_input(f, phi, index) != slot))
            return NULL;
    }
    return join;
}

// Fetches in the head, and leaves only the stack's arm, with nothing to do.
static void replace(const Fetch *fetch, const IrBlock *join, const IrBlock *stack,
                    const uint32_t *uses) {
    IrFunc *f = fetch->f;
    IrRef slot = join->phis.count ? join->phis.at[0] : 0;
    IrRefs loads = {0};
    unsigned size = fetch->is_float ? WORD : 4;
    for (IrRef ref = slot; slot && ref < f->count; ref++) {
        if (ir_op(f, ref) == IR_LOAD && f->nodes[ref].a == slot && ir_size(f, ref) <= WORD) {
            VEC_PUSH(f->arena, loads, ref);
            size = MAX(size, ir_size(f, ref));
        }
    }
    if (slot && uses[slot] != loads.count)
        return;
    f->block = fetch->head - f->blocks.at;
    f->site = f->sites[fetch->offset];
    IrRef list = ir_binary_const(f, IR_SUB, f->nodes[fetch->offset].a, offset_field(fetch));
    IrRef value =
        ir_intrinsic(f, fetch->is_float ? &idiom_next_double : &idiom_next_word, size, &list, 1);
    f->nodes[value].aux = LIST_SIZE;
    VEC_EACH (load, loads)
        ir_replace(f, *load, ir_extract(f, value, 0, ir_size(f, *load)));
    ir_delete(f, only_effect(f, stack, &(unsigned){0}));
    IrRef way = ir_const(f, 1, &f->blocks.at[fetch->head->successors.at[0]] == stack);
    f->nodes[fetch->head->exit].a = way;
}

IrFunc *idioms_bank_list(const Convention *convention, IrFunc *f) {
    if (convention->va_list.size != LIST_SIZE)
        return f;
    const uint32_t count = f->count, *uses = NULL;
    VEC_EACH (head, f->blocks) {
        Test first = test_of(f, head);
        if (first.limit != -1 || ir_op(f, first.value) != IR_LOAD ||
            !lies_at(f, head, first.value, true))
            continue;
        for (unsigned is_float = 0; is_float < 2; is_float++) {
            Fetch fetch = {f,           head,
                           first.value, ir_place(f, f->nodes[first.value].a),
                           is_float,    is_float ? convention->va_list.float_stride : WORD};
            fetch.list.offset -= offset_field(&fetch);
            Test second = second_test(&fetch, &f->blocks.at[first.yes]);
            const IrBlock *join = second.value ? find_join(&fetch, first, second) : NULL;
            uses = join && !uses ? ir_count_uses(f) : uses;
            if (join)
                replace(&fetch, join, &f->blocks.at[first.no], uses);
        }
    }
    return f->count == count ? f : opt_simplify(f, OPT_USE_UNDEFINED);
}
