// Variadic functions. Their code saves the argument registers in the frame, and fills a va_list
// with the address of that area and of the stack arguments. Where that is all, it becomes
// va_start. Where the compiler has also read the area directly, the function starts a va_list of
// its own on entry, and the saved registers come from there.
#include "program/variadic.h"
#include "program/analysis.h"

#include "program/idioms.h"

enum { COUNTER_SIZE = 4 };

typedef struct {
    const Convention *convention;
    IrFunc *f;
    uint32_t *uses;
    IrRef saved, stack; // the two FRAME nodes that a va_list is given
    IrRefs starts;      // the stores of `saved`
    IrRefs saves;
    int ints, floats;
} Variadic;

IrRef analysis_store_near(const IrFunc *f, const IrBlock *block, IrRef store, int64_t distance,
                          IrOp op) {
    IrPlace from = ir_place(f, f->nodes[store].a);
    IrRef found = 0;
    bool is_past = false, is_stale = false;
    VEC_EACH (ref, block->pinned) {
        const IrNode *node = &f->nodes[*ref];
        is_past |= *ref == store;
        is_stale |= node->op == IR_CALL;
        if (node->op == IR_CALL && is_past && found)
            break;
        if (node->op != IR_STORE || (found && !is_stale) || (op && ir_op(f, node->b) != op))
            continue;
        IrPlace place = ir_place(f, node->a);
        if (place.space == from.space && place.base == from.base &&
            place.offset == from.offset + distance) {
            found = *ref;
            is_stale = false;
        }
    }
    return found;
}

static int64_t offset_of(const IrFunc *f, IrRef frame) {
    return (int64_t)f->nodes[frame].imm;
}

static bool stores_frame(const IrFunc *f, IrRef ref) {
    return ir_op(f, ref) == IR_STORE && ir_op(f, f->nodes[ref].b) == IR_FRAME;
}

static void find_starts(Variadic *v) {
    const IrFunc *f = v->f;
    int distance = v->convention->va_list.registers_field - v->convention->va_list.stack_field;
    for (uint32_t index = 0; index < f->blocks.count; index++) {
        VEC_EACH (ref, f->blocks.at[index].pinned) {
            if (!stores_frame(f, *ref) || offset_of(f, f->nodes[*ref].b) <= 0)
                continue;
            IrRef start = analysis_store_near(f, &f->blocks.at[index], *ref, distance, IR_NONE);
            if (!stores_frame(f, start) || offset_of(f, f->nodes[start].b) >= 0)
                continue;
            v->stack = f->nodes[*ref].b;
            v->saved = f->nodes[start].b;
            VEC_PUSH(f->arena, v->starts, index);
            VEC_PUSH(f->arena, v->starts, start);
        }
    }
}

// Where in the area the register is saved, or -1; `*first` gets the lowest such of its class.
static int64_t place_in_area(const Variadic *v, unsigned reg, int *index) {
    const RegisterList *ints = &v->convention->int_arguments;
    const RegisterList *floats = &v->convention->float_arguments;
    int64_t word = v->f->pointer_size;
    for (*index = 0; *index < ints->count; ++*index)
        if (ints->at[*index] == reg)
            return *index * word;
    for (int i = 0; i < floats->count; i++, ++*index)
        if (floats->at[i] == reg)
            return ints->count * word + (int64_t)i * v->convention->va_list.float_stride;
    return -1;
}

static void find_saves(Variadic *v) {
    const IrFunc *f = v->f;
    int int_count = v->convention->int_arguments.count, index;
    for (IrRef ref = 1; ref < f->count; ref++) {
        IrNode node = ir_node(f, ref);
        if (!v->uses[ref] || node.op != IR_STORE || ir_op(f, node.a) != IR_FRAME ||
            ir_op(f, node.b) != IR_PARAM)
            continue;
        int64_t place = place_in_area(v, f->nodes[node.b].aux, &index);
        if (place < 0 || offset_of(f, node.a) != offset_of(f, v->saved) + place)
            continue;
        VEC_PUSH(f->arena, v->saves, ref);
        int *named = index < int_count ? &v->ints : &v->floats;
        index -= index < int_count ? 0 : int_count;
        *named = *named < 0 ? index : MIN(*named, index);
    }
}

// The constant that a va_list's counter at this offset is first given, or -1.
static int64_t first_count(const Variadic *v, uint32_t start, int offset) {
    const IrFunc *f = v->f;
    const IrBlock *block = &f->blocks.at[v->starts.at[start]];
    for (int skipped = 0; skipped <= offset; skipped += COUNTER_SIZE) {
        IrRef store =
            analysis_store_near(f, block, v->starts.at[start + 1],
                                offset - skipped - v->convention->va_list.registers_field, IR_NONE);
        IrNode value = ir_node(f, f->nodes[store].b);
        if (store && value.op == IR_CONST && value.size > skipped)
            return (uint32_t)(value.imm >> skipped * 8);
    }
    return -1;
}

// Where the named parameters take every register of a class, none is saved.
static void find_full_classes(Variadic *v) {
    const Convention *convention = v->convention;
    int64_t int_bytes = (int64_t)convention->int_arguments.count * v->f->pointer_size;
    if (v->ints < 0 && first_count(v, 0, 0) == int_bytes)
        v->ints = convention->int_arguments.count;
    if (v->floats < 0 &&
        first_count(v, 0, COUNTER_SIZE) == int_bytes + (int64_t)convention->float_arguments.count *
                                                           convention->va_list.float_stride)
        v->floats = convention->float_arguments.count;
}

// Whether the code also computes with the register that this store saves.
static bool is_read(const Variadic *v, IrRef save) {
    const IrFunc *f = v->f;
    for (IrRef ref = 1; ref < f->count; ref++)
        for (unsigned i = 0; v->uses[ref] && ref != save && i < ir_ops[ir_op(f, ref)].operands; i++)
            if (f->nodes[ref].in[i] == f->nodes[save].b)
                return true;
    return false;
}

// A list that nothing reads was done without: the code took the arguments from their registers.
bool analysis_reads_frame(const IrFunc *f, IrRef address, int64_t before) {
    if (ir_op(f, address) != IR_FRAME)
        return true;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        for (uint32_t i = node->op == IR_STORE; i < ir_operand_count(node) - (node->op == IR_CALL);
             i++) {
            IrRef operand = ir_operand(f, node, i);
            if (ir_op(f, operand) == IR_FRAME &&
                (uint64_t)(offset_of(f, address) - offset_of(f, operand)) <= (uint64_t)before)
                return true;
        }
    }
    return false;
}

// Whether the area is only saved to and handed to va_lists that start at its first register.
static bool is_plain(const Variadic *v) {
    const IrFunc *f = v->f;
    uint32_t starts = v->starts.count / 2, own_saves = 0;
    VEC_EACH (save, v->saves) {
        own_saves += f->nodes[*save].a == v->saved;
        if ((f->nodes[*save].a != v->saved && v->uses[f->nodes[*save].a] != 1) || is_read(v, *save))
            return false;
    }
    if (!analysis_reads_frame(f, f->nodes[v->starts.at[1]].a,
                              v->convention->va_list.registers_field))
        return false;
    const Convention *convention = v->convention;
    int64_t float_start = (int64_t)convention->int_arguments.count * f->pointer_size +
                          (int64_t)v->floats * convention->va_list.float_stride;
    for (uint32_t i = 0; i < v->starts.count; i += 2)
        if (first_count(v, i, 0) != (int64_t)v->ints * f->pointer_size ||
            (v->floats >= 0 && first_count(v, i, COUNTER_SIZE) != float_start))
            return false;
    return v->uses[v->saved] == starts + own_saves && v->uses[v->stack] == starts;
}

static Extent saved_extent(const Variadic *v) {
    const IrFunc *f = v->f;
    int64_t floats =
        offset_of(f, v->saved) + (int64_t)v->convention->int_arguments.count * f->pointer_size;
    Extent extent = {0, INT64_MIN};
    VEC_EACH (save, v->saves) {
        int64_t at = offset_of(f, f->nodes[*save].a);
        int64_t size = at < floats ? f->pointer_size : v->convention->va_list.float_stride;
        extent = (Extent){MIN(extent.start, at), MAX(extent.end, at + size)};
    }
    return v->saves.count ? extent : (Extent){floats, floats};
}

static IrNode start_at(const Variadic *v, IrRef address) {
    return (IrNode){.op = IR_VA_START, .aux = v->convention->va_list.size, .a = address};
}

static void use_va_start(Variadic *v) {
    IrFunc *f = v->f;
    int field = v->convention->va_list.registers_field;
    for (uint32_t i = 0; i < v->starts.count; i += 2) {
        IrRef start = v->starts.at[i + 1], first = start;
        IrRef address = ir_binary_const(f, IR_ADD, f->nodes[start].a, -field);
        // The code may read a field as soon as it has set that one.
        for (int offset = 0; offset <= field; offset += COUNTER_SIZE) {
            IrRef store = analysis_store_near(f, &f->blocks.at[v->starts.at[i]], start,
                                              offset - field, IR_NONE);
            first = store ? MIN(first, store) : first;
            if (store)
                ir_delete(f, store);
        }
        f->nodes[first] = start_at(v, address);
    }
    VEC_EACH (save, v->saves)
        ir_delete(f, *save);
}

// The code may have stepped past the first stack arguments, so none of them counts as named.
static void use_own_list(Variadic *v, Frame *frame) {
    IrFunc *f = v->f;
    uint32_t count = f->count;
    IrRefs later = f->blocks.at[0].pinned;
    f->blocks.at[0].pinned = (IrRefs){0};
    f->block = 0;
    int64_t list = (frame->bottom - v->convention->red_zone - v->convention->va_list.size) & -16;
    ir_make(f, start_at(v, ir_leaf(f, IR_FRAME, list)));
    IrRef saved = ir_load(f, f->pointer_size,
                          ir_leaf(f, IR_FRAME, list + v->convention->va_list.registers_field));
    IrRef stack = ir_load(f, f->pointer_size,
                          ir_leaf(f, IR_FRAME, list + v->convention->va_list.stack_field));
    VEC_EACH (save, v->saves) {
        IrNode node = ir_node(f, *save);
        int64_t place = offset_of(f, node.a) - offset_of(f, v->saved);
        IrRef value = ir_load(f, ir_size(f, node.b), ir_binary_const(f, IR_ADD, saved, place));
        ir_replace(f, node.b, value);
    }
    int64_t first = v->convention->return_address;
    variadic_move_arguments(f, count, first, stack);
    VEC_EACH (ref, later)
        VEC_PUSH(f->arena, f->blocks.at[0].pinned, *ref);
}

// A variadic function saves the float registers only if the caller says that it used some.
static bool assume_floats(const Convention *convention, IrFunc *f) {
    bool changed = false;
    for (IrRef ref = 1, count = f->count; ref < count; ref++) {
        IrNode node = ir_node(f, ref);
        if (node.op == IR_EXTRACT && node.size == 1 && ir_op(f, node.a) == IR_PARAM &&
            f->nodes[node.a].aux == convention->float_count) {
            ir_replace(f, ref, ir_const(f, 1, convention->float_arguments.count));
            changed = true;
        }
    }
    return changed;
}

const bool *analysis_computed_with(const IrFunc *f) {
    bool *computed_with = ARENA_NEW(f->arena, bool, f->count);
    for (bool changed = true; changed;) {
        changed = false;
        for (IrRef ref = f->count; --ref;) {
            const IrNode *node = &f->nodes[ref];
            uint32_t count =
                computed_with[ref] && node->op == IR_PHI ? node->c : ir_ops[node->op].operands;
            for (uint32_t i = 0; i < count; i++) {
                changed |= !computed_with[ir_operand(f, node, i)];
                computed_with[ir_operand(f, node, i)] = true;
            }
        }
    }
    return computed_with;
}

// Registers that are left holding the two addresses at a call or a return are no use of them.
static void discount_leftovers(const Variadic *v) {
    const IrFunc *f = v->f;
    const bool *computed_with = analysis_computed_with(f);
    for (IrRef ref = 1; ref < f->count; ref++) {
        IrOp op = ir_op(f, ref);
        if (!v->uses[ref] || !(ir_ops[op].properties & IR_LIST) ||
            (op == IR_PHI && computed_with[ref]))
            continue;
        for (uint32_t i = 0; i < f->nodes[ref].c; i++)
            if (ir_list(f, ref)[i] == v->saved || ir_list(f, ref)[i] == v->stack)
                v->uses[ir_list(f, ref)[i]]--;
    }
}

IrFunc *analysis_variadic(const Analysis *analysis, Body *body, IrFunc *f) {
    if (assume_floats(analysis->convention, f))
        f = opt_simplify(f, OPT_KEEP_UNDEFINED);
    Variadic v = {.convention = analysis->convention, .f = f, .ints = -1, .floats = -1};
    find_starts(&v);
    if (!v.starts.count)
        return f;
    v.uses = ir_count_uses(f);
    find_saves(&v);
    find_full_classes(&v);
    if (v.ints < 0 && v.floats < 0)
        return f;
    body->variadic = true;
    body->named_ints = (int8_t)v.ints;
    body->named_floats = (int8_t)v.floats;

    discount_leftovers(&v);
    bool plain = is_plain(&v);
    if (!plain && idioms_forward_lists(f))
        return analysis_variadic(analysis, body, opt_simplify(f, OPT_KEEP_UNDEFINED));
    if (plain) {
        uint32_t words = (offset_of(f, v.stack) - v.convention->return_address) / f->pointer_size;
        body->named_words = MIN(words, MOST_STACK_WORDS);
        // With integer registers to spare, a short run of named words can only be floats.
        if (words && words <= 2 && v.floats < 0 && v.ints < v.convention->int_arguments.count)
            body->named_floats = (int8_t)v.convention->float_arguments.count;
        use_va_start(&v);
        ir_replace(f, v.saved, ir_undef(f, f->pointer_size));
        ir_replace(f, v.stack, ir_undef(f, f->pointer_size));
    } else {
        body->saves = saved_extent(&v);
        use_own_list(&v, &body->frame);
        body->reads_saved = true;
        body->saved_area = offset_of(f, v.saved);
    }
    return opt_simplify(f, OPT_KEEP_UNDEFINED);
}
