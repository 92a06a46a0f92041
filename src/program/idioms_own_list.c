// va_arg in optimised System V code, for a list that never leaves its function. The optimiser then
// keeps the list's offset in a register, or knows it, and no fetch has its usual form.
//
// Each fetch chooses between the saved registers and the stack, and no program can tell which. So
// this takes the registers everywhere, as if there were enough. If the function then reads them in
// order on every path, each read is a va_arg, and going back to an earlier one is a va_start.
#include "program/idioms.h"

enum { WORD = 8, OFFSET_SIZE = 4, MOST_SKIPPED = 8 };

// A read of the saved registers. The base of its place is an offset that varies, or 0.
typedef struct {
    IrRef load;
    IrPlace place;
} Read;
typedef VEC(Read) Reads;

typedef struct {
    const Body *body;
    const Convention *convention;
    IrFunc *f;
    int64_t list;     // in the frame
    int64_t int_end;  // of the saved integer registers
    bool varies;      // some offset is not known
    bool floats_vary; // and it is that of the floats
    bool is_float;    // the class that is being fetched
    IrPlace *ends;    // by block: the offset of its next argument there
} Lister;

static const IrPlace unknown = {IR_NONE, 0, -1};

static bool is_in(const IrFunc *f, IrRef ref, int64_t start, int64_t size) {
    return ir_op(f, ref) == IR_FRAME && f->nodes[ref].imm - start < (uint64_t)size;
}

// A va_start, if all start one list, which only loads and stores use.
static IrRef find_start(const IrFunc *f, int64_t size) {
    IrRef start = 0;
    for (IrRef ref = 1; ref < f->count; ref++) {
        if (ir_op(f, ref) == IR_VA_START && ((start && f->nodes[start].a != f->nodes[ref].a) ||
                                             ir_op(f, f->nodes[ref].a) != IR_FRAME))
            return 0;
        start = ir_op(f, ref) == IR_VA_START ? ref : start;
    }
    for (IrRef ref = 1; start && ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        for (uint32_t i = node->op == IR_LOAD || node->op == IR_STORE || node->op == IR_VA_START;
             i < ir_operand_count(node); i++)
            if (is_in(f, ir_operand(f, node, i), (int64_t)f->nodes[f->nodes[start].a].imm, size))
                return 0;
    }
    return start;
}

static int64_t first_float(const Lister *l) {
    return l->int_end + (int64_t)l->body->named_floats * l->convention->va_list.float_stride;
}

// Starts a new list, and makes the old one plain data with known offsets.
static void restart(Lister *l, IrRef start) {
    IrFunc *f = l->f;
    int64_t old = (int64_t)f->nodes[f->nodes[start].a].imm;
    for (f->block = 0; f->block < f->blocks.count; f->block++) {
        IrRefs pinned = f->blocks.at[f->block].pinned;
        f->blocks.at[f->block].pinned = (IrRefs){0};
        VEC_EACH (ref, pinned) {
            VEC_PUSH(f->arena, f->blocks.at[f->block].pinned, *ref);
            if (ir_op(f, *ref) != IR_VA_START)
                continue;
            f->site = f->sites[*ref];
            IrNode node = ir_node(f, *ref);
            node.a = ir_leaf(f, IR_FRAME, l->list);
            ir_make(f, node);
            ir_delete(f, *ref);
            ir_store(f, ir_leaf(f, IR_FRAME, old),
                     ir_const(f, OFFSET_SIZE, (uint64_t)l->body->named_ints * WORD));
            ir_store(f, ir_leaf(f, IR_FRAME, old + OFFSET_SIZE),
                     ir_const(f, OFFSET_SIZE, first_float(l)));
            for (int64_t at = WORD; at < l->convention->va_list.size; at += WORD)
                ir_store(f, ir_leaf(f, IR_FRAME, old + at),
                         ir_load(f, WORD, ir_leaf(f, IR_FRAME, l->list + at)));
        }
    }
}

static IrPlace offset_place(const IrFunc *f, IrRef offset) {
    return ir_op(f, offset) == IR_CONST ? (IrPlace){IR_NONE, 0, (int64_t)f->nodes[offset].imm}
                                        : ir_place(f, offset);
}

// Where the address lies among the saved registers, or in the function's own copy of them.
static IrPlace place_of(const Lister *l, IrRef address) {
    const IrFunc *f = l->f;
    const IrNode *node = &f->nodes[address];
    if (node->op == IR_LOAD &&
        is_in(f, node->a, l->list + l->convention->va_list.registers_field, 1))
        return (IrPlace){0};
    Extent saves = l->body->saves;
    if (l->body->reads_saved && (is_in(f, address, l->body->saved_area, 1) ||
                                 is_in(f, address, saves.start, saves.end - saves.start)))
        return (IrPlace){IR_NONE, 0, (int64_t)node->imm - l->body->saved_area};
    for (unsigned i = 0; node->op == IR_ADD && i < 2; i++) {
        IrRef other = node->in[!i];
        if (ir_op(f, node->in[i]) == IR_ADD && ir_op(f, other) == IR_ADD)
            break;
        IrPlace place = place_of(l, node->in[i]), more = ir_place(f, other);
        if (place.offset < 0)
            continue;
        if (ir_op(f, other) == IR_CONST)
            return (IrPlace){IR_NONE, place.base, place.offset + (int64_t)f->nodes[other].imm};
        if (place.base || (ir_op(f, more.base) != IR_ZEXT && ir_op(f, more.base) != IR_SEXT))
            break;
        IrPlace offset = ir_place(f, f->nodes[more.base].a);
        return (IrPlace){IR_NONE, offset.base, place.offset + more.offset + offset.offset};
    }
    return unknown;
}

// Whether the store fills the function's own copy, or points a list that nothing reads to it.
static bool only_copies(const Lister *l, const IrNode *store) {
    const IrFunc *f = l->f;
    int64_t offset = place_of(l, store->a).offset;
    if (ir_op(f, store->b) == IR_FRAME)
        return !place_of(l, store->b).offset &&
               !analysis_reads_frame(f, store->a, l->convention->va_list.registers_field);
    if (ir_op(f, store->b) == IR_UNDEF)
        return offset >= l->int_end;
    return ir_op(f, store->b) == IR_LOAD && offset >= 0 &&
           offset == place_of(l, f->nodes[store->b].a).offset;
}

// Drops the function's own copy, and decides each test of whether an offset has reached the end.
// A struct is fetched whole, with a test for more room, and can't be read as several words.
static bool take_registers(Lister *l) {
    IrFunc *f = l->f;
    int64_t stride = l->convention->va_list.float_stride;
    int64_t float_end = l->int_end + l->convention->float_arguments.count * stride;
    bool ints_vary = false;
    uint32_t count = f->count;
    enum { IS_OFFSET = 1, HAS_WORD_TEST = 2, HAS_WIDE_TEST = 4 };
    uint8_t *marks = ARENA_NEW(f->arena, uint8_t, count);
    for (IrRef ref = 1; ref < count; ref++) {
        IrNode node = ir_node(f, ref);
        if (node.op == IR_ADD)
            marks[place_of(l, ref).base] = IS_OFFSET;
        if (node.op == IR_STORE && ir_op(f, node.a) == IR_FRAME && only_copies(l, &node))
            ir_delete(f, ref);
    }
    for (IrRef ref = 1; ref < count; ref++) {
        IrNode test = ir_node(f, ref);
        bool beyond = ir_op(f, test.a) == IR_CONST;
        if ((test.op != IR_ULT && test.op != IR_ULE) || ir_op(f, test.in[!beyond]) != IR_CONST)
            continue;
        IrPlace offset = ir_place(f, test.in[beyond]);
        int64_t last = (int64_t)f->nodes[test.in[!beyond]].imm - (beyond != (test.op == IR_ULT));
        if (!offset.base || !marks[offset.base])
            continue;
        bool is_float = last >= l->int_end;
        *(is_float ? &l->floats_vary : &ints_vary) = true;
        if (last >= float_end || (ints_vary && l->floats_vary))
            return false;
        bool is_word = is_float ? last + stride >= float_end : last + WORD >= l->int_end;
        marks[offset.base] |= is_word ? HAS_WORD_TEST : HAS_WIDE_TEST;
        ir_replace(f, ref, ir_const(f, 1, !beyond));
    }
    return !memchr(marks, IS_OFFSET | HAS_WIDE_TEST, count);
}

static bool is_same(IrPlace a, IrPlace b) {
    return a.base == b.base && a.offset == b.offset;
}

// Whether every way in that has been followed arrives at the value of `phi`, or with none at
// `same`.
static bool arrives_at(const Lister *l, uint32_t index, uint32_t followed, IrRef phi,
                       IrPlace same) {
    const Indices *from = &l->f->blocks.at[index].predecessors;
    for (uint32_t i = 0; i < from->count; i++)
        if (from->at[i] < followed &&
            !is_same(l->ends[from->at[i]], phi ? offset_place(l->f, ir_list(l->f, phi)[i]) : same))
            return false;
    return true;
}

static IrPlace first_place(const Lister *l) {
    // A struct of an integer and a float is fetched whole too, and looks like one of each.
    if ((l->varies && l->is_float != l->floats_vary) ||
        (l->is_float ? l->body->named_floats : l->body->named_ints) < 0)
        return unknown;
    return (IrPlace){IR_NONE, 0,
                     l->is_float ? first_float(l) : (int64_t)l->body->named_ints * WORD};
}

static IrPlace start_of(const Lister *l, uint32_t index, uint32_t followed, const bool *is_offset) {
    const IrBlock *block = &l->f->blocks.at[index];
    if (!index || first_place(l).offset < 0)
        return first_place(l);
    VEC_EACH (phi, block->phis)
        if (is_offset[*phi] && arrives_at(l, index, followed, *phi, unknown))
            return (IrPlace){IR_NONE, *phi, 0};
    VEC_EACH (from, block->predecessors)
        if (*from < index)
            return arrives_at(l, index, followed, 0, l->ends[*from]) ? l->ends[*from] : unknown;
    return unknown;
}

// Puts a fetch in the block for each argument from `*next` up to the one at `end`.
static bool advance(const Lister *l, Reads *fetched, IrPlace *next, IrPlace end) {
    IrFunc *f = l->f;
    int64_t step = l->is_float ? l->convention->va_list.float_stride : WORD;
    IrRef list = ir_leaf(f, IR_FRAME, l->list);
    // Where an offset varies, only its class is read, so no other loses its place by this.
    if (l->varies && !end.base && (next->base || next->offset < 0) && first_place(l).offset >= 0) {
        ir_make(f, (IrNode){.op = IR_VA_START, .aux = l->convention->va_list.size, .a = list});
        *next = first_place(l);
    }
    if (next->offset < 0 || next->base != end.base ||
        end.offset - next->offset > MOST_SKIPPED * step)
        return false;
    for (; next->offset < end.offset; next->offset += step) {
        IrRef value =
            ir_intrinsic(f, l->is_float ? &idiom_next_double : &idiom_next_word, WORD, &list, 1);
        f->nodes[value].aux = l->convention->va_list.size;
        VEC_PUSH(f->arena, *fetched, (Read){value, *next});
    }
    return true;
}

static IrRef fetch(const Lister *l, Reads *fetched, IrPlace *next, Read read) {
    IrFunc *f = l->f;
    if (!advance(l, fetched, next, (IrPlace){IR_NONE, read.place.base, read.place.offset + 1}))
        return 0;
    VEC_EACH (earlier, *fetched)
        if (is_same(earlier->place, read.place) && ir_size(f, read.load) <= WORD)
            return ir_extract(f, earlier->load, 0, ir_size(f, read.load));
    return 0;
}

// A loop that goes through the arguments once more begins at a known one.
static void prepare_loops(const Lister *l, IrPlace *next, const bool *is_offset) {
    IrFunc *f = l->f;
    VEC_EACH (to, f->blocks.at[f->block].successors) {
        VEC_EACH (phi, f->blocks.at[*to].phis) {
            IrRef input = ir_phi_input(f, *phi, f->block);
            if (is_offset[*phi] && ir_op(f, input) == IR_CONST && (next->base || next->offset < 0))
                advance(l, &(Reads){0}, next, offset_place(f, input));
        }
    }
}

static bool fetch_in_block(const Lister *l, IrPlace *next) {
    IrFunc *f = l->f;
    IrRefs pinned = f->blocks.at[f->block].pinned;
    f->blocks.at[f->block].pinned = (IrRefs){0};
    Reads fetched = {0};
    VEC_EACH (ref, pinned) {
        Read read = {*ref, ir_op(f, *ref) == IR_LOAD ? place_of(l, f->nodes[*ref].a) : unknown};
        VEC_PUSH(f->arena, f->blocks.at[f->block].pinned, *ref);
        if (ir_op(f, *ref) == IR_VA_START) {
            *next = first_place(l);
            fetched.count = 0;
        }
        if (read.place.offset < 0 ||
            l->is_float != (read.place.base ? l->floats_vary : read.place.offset >= l->int_end))
            continue;
        f->site = f->sites[*ref];
        IrRef value = fetch(l, &fetched, next, read);
        if (!value)
            return false;
        ir_replace(f, *ref, value);
    }
    return true;
}

static const bool *find_offsets(Lister *l) {
    const IrFunc *f = l->f;
    bool *is_offset = ARENA_NEW(f->arena, bool, f->count);
    IrRefs found = {0};
    for (IrRef ref = 1; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_LOAD && place_of(l, f->nodes[ref].a).base)
            VEC_PUSH(f->arena, found, place_of(l, f->nodes[ref].a).base);
    l->varies |= found.count;
    while (found.count) {
        IrRef ref = found.at[--found.count];
        for (uint32_t i = 0; !is_offset[ref] && ir_op(f, ref) == IR_PHI && i < f->nodes[ref].c; i++)
            VEC_PUSH(f->arena, found, ir_place(f, ir_list(f, ref)[i]).base);
        is_offset[ref] = true;
    }
    return is_offset;
}

static bool fetch_all(Lister *l) {
    IrFunc *f = l->f;
    const bool *is_offset = find_offsets(l);
    IrPlace *starts = ARENA_NEW(f->arena, IrPlace, f->blocks.count);
    l->ends = ARENA_NEW(f->arena, IrPlace, f->blocks.count);
    for (f->block = 0; f->block < f->blocks.count; f->block++) {
        l->ends[f->block] = starts[f->block] = start_of(l, f->block, f->block, is_offset);
        if (!fetch_in_block(l, &l->ends[f->block]))
            return false;
        prepare_loops(l, &l->ends[f->block], is_offset);
    }
    for (uint32_t index = 0; index < f->blocks.count; index++)
        if (!is_same(starts[index], start_of(l, index, UINT32_MAX, is_offset)))
            return false;
    return true;
}

// Whether anything but va_start and va_arg still uses the list or the saved registers.
static bool has_leftovers(const Lister *l) {
    const IrFunc *f = l->f;
    for (IrRef ref = 1; ref < f->count; ref++)
        if ((ir_op(f, ref) == IR_LOAD &&
             is_in(f, f->nodes[ref].a, l->list, l->convention->va_list.size)) ||
            (l->body->reads_saved &&
             is_in(f, ref, l->body->saved_area,
                   MAX(l->int_end, l->body->saves.end - l->body->saved_area))))
            return true;
    return false;
}

// A fetch is as wide as what is read of it.
static IrFunc *narrow_fetches(IrFunc *f) {
    const uint32_t *uses = ir_count_uses(f);
    for (IrRef ref = 1; ref < f->count; ref++) {
        IrNode node = ir_node(f, ref);
        if (node.op != IR_EXTRACT || node.aux || node.size != OFFSET_SIZE || uses[node.a] > 2 ||
            !idioms_is(&f->nodes[node.a], &idiom_next_word))
            continue;
        f->nodes[node.a].size = node.size;
        ir_replace(f, ref, node.a);
    }
    return opt_simplify(f, OPT_USE_UNDEFINED);
}

IrFunc *idioms_own_list(const Convention *convention, Body *body, IrFunc *f) {
    IrRef start = convention->va_list.stack_field && body->variadic &&
                          (body->reads_saved || (!f->keeps_blocks && body->named_ints >= 0))
                      ? find_start(f, convention->va_list.size)
                      : 0;
    if (!start)
        return f;
    Frame frame = body->frame;
    VEC_COPY(f->arena, frame.variables);
    Lister l = {.body = body,
                .convention = convention,
                .f = ir_clone(f->arena, f),
                .list =
                    (frame.bottom - frame.red_zone - 3 * (int64_t)convention->va_list.size) & -16,
                .int_end = (int64_t)convention->int_arguments.count * WORD};
    if (body->reads_saved)
        l.list = (int64_t)f->nodes[f->nodes[start].a].imm;
    else
        restart(&l, start);
    l.f = opt_narrow(frame_promote(opt_simplify(l.f, OPT_USE_UNDEFINED), &frame));
    if (!take_registers(&l))
        return f;
    for (unsigned class = 0; class < 2; class ++) {
        l.f = opt_simplify(l.f, OPT_USE_UNDEFINED);
        l.is_float = class;
        if (!fetch_all(&l))
            return f;
    }
    l.f = opt_narrow(frame_promote(opt_simplify(l.f, OPT_USE_UNDEFINED), &frame));
    if (has_leftovers(&l))
        return f;
    body->frame = frame;
    return narrow_fetches(l.f);
}
