// Variadic functions under AAPCS64. Their va_list holds the address of the stack arguments, the
// ends of two areas of saved registers, and how far below each end the next register lies:
//
//     struct { void *stack, *int_top, *float_top; int int_offset, float_offset; }
//
// The function starts a list of its own on entry, and whatever the code did with the areas it does
// with that list's. Where it only fills a list, that is va_start itself.
#include "program/analysis.h"

enum { STACK, INT_TOP, FLOAT_TOP, OFFSETS, FIELDS, WORD = 8 };

typedef struct {
    IrRef stores[FIELDS + 1]; // the last is that of the second offset, if it has its own
    int64_t offsets[2];
} Start;

typedef struct {
    const Convention *convention;
    IrFunc *f;
    VEC(Start) starts;
    IrRefs saves;
    IrRef ends[2];    // the FRAME node of each area's end, unless it is empty
    int64_t named[2]; // integers and floats; -1 if none is saved
    bool has_stepped; // a list is filled as it would be after some fetches
} Banks;

static int64_t stored_offset(const IrFunc *f, IrRef store) {
    return (int64_t)f->nodes[f->nodes[store].b].imm;
}

static void find_start(Banks *b, const IrBlock *block, IrRef first) {
    const IrFunc *f = b->f;
    Start start = {{first}, {0}};
    for (int64_t i = INT_TOP; i < FIELDS; i++)
        start.stores[i] =
            analysis_store_near(f, block, first, i * WORD, i == OFFSETS ? IR_CONST : IR_FRAME);
    if (!start.stores[OFFSETS] || (!start.stores[INT_TOP] && !start.stores[FLOAT_TOP]))
        return;
    uint64_t both = stored_offset(f, start.stores[OFFSETS]);
    if (ir_size(f, f->nodes[start.stores[OFFSETS]].b) < WORD) {
        if (!(start.stores[FIELDS] =
                  analysis_store_near(f, block, first, OFFSETS * WORD + 4, IR_CONST)))
            return;
        both |= (uint64_t)stored_offset(f, start.stores[FIELDS]) << 32;
    }
    start.offsets[0] = (int32_t)both;
    start.offsets[1] = (int32_t)(both >> 32);
    // clang gives an empty area no end.
    for (unsigned i = 0; i < 2; i++)
        if (start.offsets[i] && !start.stores[INT_TOP + i])
            return;
    int64_t stride = b->convention->va_list.float_stride;
    if (start.offsets[0] <= 0 && start.offsets[0] >= -WORD * b->convention->int_arguments.count &&
        start.offsets[1] <= 0 && start.offsets[1] >= -stride * b->convention->float_arguments.count)
        VEC_PUSH(f->arena, b->starts, start);
}

static const RegisterList *bank(const Banks *b, bool is_float) {
    return is_float ? &b->convention->float_arguments : &b->convention->int_arguments;
}

static int64_t stride(const Banks *b, bool is_float) {
    return is_float ? b->convention->va_list.float_stride : WORD;
}

// Where the register, or the upper half of one, lies in a full area; or -1.
static int64_t place_of(const Banks *b, unsigned reg, bool is_float) {
    const RegisterList *list = bank(b, is_float);
    for (int64_t i = 0; i < list->count; i++)
        if (reg - list->at[i] <= (unsigned)is_float)
            return i * stride(b, is_float) + (int64_t)(reg - list->at[i]) * WORD;
    return -1;
}

static bool is_unnamed(const Banks *b, unsigned reg, bool is_float) {
    return b->named[is_float] >= 0 &&
           place_of(b, reg, is_float) >= b->named[is_float] * stride(b, is_float);
}

// The place of the register that is stored at this offset in the frame and never loaded; or -1.
static int64_t place_saved_at(const Banks *b, int64_t offset, bool is_float) {
    const IrFunc *f = b->f;
    int64_t place = -1;
    for (const IrNode *node = f->nodes + 1; node < f->nodes + f->count; node++) {
        if ((node->op != IR_LOAD && node->op != IR_STORE) || ir_op(f, node->a) != IR_FRAME ||
            (int64_t)f->nodes[node->a].imm != offset)
            continue;
        if (node->op == IR_LOAD || ir_op(f, node->b) != IR_PARAM)
            return -1;
        place = place_of(b, f->nodes[node->b].aux, is_float);
    }
    return place;
}

// gcc may store only the offset that the first fetches leave, so the area can reach lower.
static void find_bottom(Banks *b, bool is_float) {
    Start *start = b->starts.at;
    IrRef top = start->stores[INT_TOP + is_float];
    for (int64_t step = stride(b, is_float), *offset = &start->offsets[is_float]; top;
         *offset -= step) {
        int64_t bottom = stored_offset(b->f, top) + *offset;
        int64_t place = place_saved_at(b, bottom - step, is_float);
        int64_t above = *offset ? place_saved_at(b, bottom, is_float) : -1;
        if (place < 0 || (!place && !is_float) || (above >= 0 && above != place + step) ||
            place - *offset >= bank(b, is_float)->count * step)
            return;
        b->has_stepped = true;
    }
}

// gcc saves only as many registers as the function reads, so it is the lowest save that tells how
// many are named.
static void find_saves(Banks *b, bool is_float) {
    const IrFunc *f = b->f;
    int64_t size = -b->starts.at->offsets[is_float];
    int64_t bottom = stored_offset(f, b->starts.at->stores[INT_TOP + is_float]) - size;
    b->named[is_float] = -1;
    b->ends[is_float] = size ? f->nodes[b->starts.at->stores[INT_TOP + is_float]].b : 0;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op != IR_STORE || ir_op(f, node->a) != IR_FRAME || ir_op(f, node->b) != IR_PARAM)
            continue;
        int64_t offset = (int64_t)f->nodes[node->a].imm - bottom;
        int64_t place = place_of(b, f->nodes[node->b].aux, is_float);
        if (offset < 0 || offset >= size || place < offset)
            continue;
        b->named[is_float] = (place - offset) / stride(b, is_float);
        VEC_PUSH(f->arena, b->saves, ref);
    }
}

// How far the end of a full area lies above the end of the function's own.
static int64_t unsaved(const Banks *b, bool is_float) {
    return (bank(b, is_float)->count - b->named[is_float]) * stride(b, is_float) +
           b->starts.at->offsets[is_float];
}

static bool is_in_area(const Banks *b, int64_t offset) {
    const Start *start = b->starts.at;
    for (unsigned i = 0; i < 2; i++) {
        int64_t top = stored_offset(b->f, start->stores[INT_TOP + i]);
        if (offset < top && offset >= top + start->offsets[i])
            return true;
    }
    return offset >= stored_offset(b->f, start->stores[STACK]);
}

static bool is_own(const Banks *b, IrRef ref) {
    VEC_EACH (start, b->starts)
        for (unsigned i = 0; i < FIELDS; i++)
            if (start->stores[i] == ref)
                return true;
    return indices_find((const Indices *)&b->saves, ref) < b->saves.count;
}

// Whether the code only saves to the areas and fills lists, all alike. What is left in a register
// at a call is no use of it.
static bool is_plain(const Banks *b) {
    const IrFunc *f = b->f;
    VEC_EACH (start, b->starts)
        if (memcmp(start->offsets, b->starts.at->offsets, sizeof start->offsets) != 0)
            return false;
    // The code may know its own offsets, which are not those of a list with full areas.
    if ((b->ends[0] && unsaved(b, false)) || (b->ends[1] && unsaved(b, true)) ||
        !analysis_reads_frame(f, f->nodes[b->starts.at->stores[OFFSETS]].a,
                              (int64_t)OFFSETS * WORD))
        return false;
    const bool *computed_with = analysis_computed_with(f);
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        uint32_t count =
            node->op == IR_PHI && computed_with[ref] ? node->c : ir_ops[node->op].operands;
        for (uint32_t i = 0; i < count; i++) {
            const IrNode *operand = &f->nodes[ir_operand(f, node, i)];
            bool unnamed = operand->op == IR_PARAM && (is_unnamed(b, operand->aux, false) ||
                                                       is_unnamed(b, operand->aux, true));
            bool indexes = ir_op(f, ref) == IR_ADD &&
                           (f->nodes[ref].a == b->ends[0] || f->nodes[ref].a == b->ends[1]);
            if ((unnamed || indexes ||
                 (operand->op == IR_FRAME && is_in_area(b, (int64_t)operand->imm))) &&
                !is_own(b, ref))
                return false;
        }
    }
    return true;
}

static IrNode start_at(const Banks *b, IrRef address) {
    return (IrNode){.op = IR_VA_START, .aux = b->convention->va_list.size, .a = address};
}

static void use_va_start(Banks *b) {
    IrFunc *f = b->f;
    VEC_EACH (save, b->saves)
        ir_delete(f, *save);
    VEC_EACH (start, b->starts) {
        // The code may read a field as soon as it has set that one.
        IrNode node = start_at(b, f->nodes[start->stores[STACK]].a);
        IrRef first = start->stores[STACK];
        for (unsigned i = 0; i <= FIELDS; i++) {
            if (!start->stores[i])
                continue;
            first = MIN(first, start->stores[i]);
            ir_delete(f, start->stores[i]);
        }
        f->nodes[first] = node;
    }
}

// What stands for a place in the frame, or for an unnamed register, once the function's own list
// holds these fields; or 0.
static IrRef through_list(const Banks *b, const IrRef *fields, IrNode node) {
    IrFunc *f = b->f;
    int64_t offset = (int64_t)node.imm;
    for (unsigned i = 0; i < 2; i++) {
        int64_t from_top = offset - stored_offset(f, b->starts.at->stores[INT_TOP + i]);
        if (node.op == IR_FRAME && from_top < 0 && from_top >= b->starts.at->offsets[i])
            return ir_binary_const(f, IR_ADD, fields[INT_TOP + i], from_top);
        from_top = place_of(b, node.aux, i) - b->named[i] * stride(b, i) + b->starts.at->offsets[i];
        if (node.op == IR_PARAM && is_unnamed(b, node.aux, i))
            return ir_load(f, WORD, ir_binary_const(f, IR_ADD, fields[INT_TOP + i], from_top));
    }
    return node.op == IR_FRAME && offset >= 0 ? ir_binary_const(f, IR_ADD, fields[STACK], offset)
                                              : 0;
}

// An area's end is also the start of whatever lies above it, so only its uses tell which is meant.
static void replace_ends(const Banks *b, const IrRef *fields, uint32_t count) {
    IrFunc *f = b->f;
    for (unsigned i = 0; i < 2; i++) {
        VEC_EACH (start, b->starts)
            if (start->stores[INT_TOP + i])
                f->nodes[start->stores[INT_TOP + i]].b = fields[INT_TOP + i];
        for (IrRef ref = 1; ref < count; ref++)
            if (b->ends[i] && ir_op(f, ref) == IR_ADD && f->nodes[ref].a == b->ends[i])
                ir_replace(f, ref, ir_binary(f, IR_ADD, fields[INT_TOP + i], f->nodes[ref].b));
    }
}

// The code may have stepped past the first stack arguments, so none of them counts as named.
static void use_own_list(Banks *b, Frame *frame) {
    IrFunc *f = b->f;
    uint32_t count = f->count;
    IrRefs later = f->blocks.at[0].pinned;
    f->blocks.at[0].pinned = (IrRefs){0};
    f->block = f->site = 0;
    int64_t list = (frame->bottom - b->convention->va_list.size) & -16;
    ir_make(f, start_at(b, ir_leaf(f, IR_FRAME, list)));
    IrRef fields[OFFSETS], *others = ARENA_NEW(f->arena, IrRef, count);
    for (int64_t i = 0; i < OFFSETS; i++)
        fields[i] = ir_load(f, WORD, ir_leaf(f, IR_FRAME, list + i * WORD));
    for (unsigned i = 0; i < 2; i++)
        fields[INT_TOP + i] = ir_binary_const(f, IR_SUB, fields[INT_TOP + i], unsaved(b, i));
    for (IrRef ref = 1; ref < count; ref++)
        others[ref] = through_list(b, fields, ir_node(f, ref));
    replace_ends(b, fields, count);
    VEC_EACH (save, b->saves)
        ir_delete(f, *save);
    for (IrRef ref = 1; ref < count; ref++)
        if (others[ref])
            ir_replace(f, ref, others[ref]);
    VEC_EACH (ref, later)
        VEC_PUSH(f->arena, f->blocks.at[0].pinned, *ref);
}

IrFunc *analysis_variadic_banks(const Analysis *analysis, Body *body, IrFunc *f) {
    const Convention *convention = analysis->convention;
    Banks b = {.convention = convention, .f = f};
    VEC_EACH (block, f->blocks)
        VEC_EACH (ref, block->pinned)
            if (ir_op(f, *ref) == IR_STORE && ir_op(f, f->nodes[*ref].b) == IR_FRAME &&
                stored_offset(f, *ref) >= 0)
                find_start(&b, block, *ref);
    if (!b.starts.count)
        return f;
    for (unsigned is_float = 0; is_float < 2; is_float++) {
        find_bottom(&b, is_float);
        find_saves(&b, is_float);
    }
    body->variadic = true;
    // A function that hands its list on saves all that it does not name.
    bool saves_all = b.named[true] < 0 || !unsaved(&b, true);
    body->named_ints = (int8_t)(b.named[false] < 0 && saves_all ? convention->int_arguments.count
                                                                : b.named[false]);
    body->named_floats = (int8_t)b.named[true];
    body->reads_saved = b.has_stepped || !is_plain(&b);
    body->named_words = body->reads_saved ? 0
                                          : MIN(stored_offset(f, b.starts.at->stores[STACK]) / WORD,
                                                MOST_STACK_WORDS);
    if (body->reads_saved)
        use_own_list(&b, &body->frame);
    else
        use_va_start(&b);
    return opt_simplify(f, OPT_KEEP_UNDEFINED);
}
