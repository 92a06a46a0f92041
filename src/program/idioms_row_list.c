// va_arg where a va_list is a plain pointer into a row of words. If the function only reads through
// that pointer, and in order on every path, each read is a va_arg, and going back is a va_start.
//
//     p = list;  loop: q = phi(p, q + 4);  x = *q;        loop: x = va_arg(list, int);
#include "program/idioms.h"

enum { SMALLEST = 4, DOUBLE = 8, MOST_SKIPPED = 8 };

typedef struct {
    const Convention *convention;
    IrFunc *f;
    IrRef list, first; // its place in the frame, and the one load of that
    bool *is_cursor;   // by node: `first`, and the phis that it flows into
    bool *is_float;    // by node: something computes with it as one
    bool *is_lost;     // by block: its ways in were found to disagree
    IrPlace *ends;     // by block: where the next argument lies after it
    bool skips; // a pointer that is ahead at a join has passed over arguments, and won't look back
} Row;

static const IrPlace unknown = {0};

// The one load of a list that is started once and has no other use; or 0.
static IrRef find_first(const IrFunc *f) {
    IrRef list = 0, first = 0;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_VA_START && !list) {
            list = node->a;
        } else if (node->op == IR_LOAD && node->a == list && !first) {
            first = ref;
        } else {
            for (uint32_t i = 0; list && i < ir_operand_count(node); i++)
                if (ir_operand(f, node, i) == list)
                    return 0;
        }
    }
    return first;
}

// The place that the node rounds up to where a pair may start, if va_arg does so.
static IrPlace unaligned(const Row *row, IrRef ref) {
    const IrFunc *f = row->f;
    const IrNode *node = &f->nodes[ref];
    if (!row->convention->aligns_pairs || f->pointer_size == DOUBLE || node->op != IR_AND ||
        !ir_is_const(f, node->b, (uint32_t)-DOUBLE))
        return unknown;
    IrPlace place = ir_place(f, node->a);
    return (IrPlace){IR_NONE, place.base, place.offset - (DOUBLE - 1)};
}

static bool is_in_row(const Row *row, IrRef address) {
    IrRef base = ir_place(row->f, address).base;
    while (unaligned(row, base).base)
        base = unaligned(row, base).base;
    return row->is_cursor[base];
}

static void survey(const Row *row) {
    const IrFunc *f = row->f;
    row->is_cursor[row->first] = true;
    VEC_EACH (block, f->blocks)
        VEC_EACH (phi, block->phis)
            for (uint32_t i = 0; i < block->predecessors.count; i++)
                row->is_cursor[*phi] |= is_in_row(row, ir_list(f, *phi)[i]);
    // A double may be loaded in halves.
    for (IrRef ref = f->count; --ref;) {
        const IrNode *node = &f->nodes[ref];
        bool joins = row->is_float[ref] && (node->op == IR_INSERT || node->op == IR_ZEXT);
        for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
            row->is_float[node->in[i]] |= joins || ir_ops[node->op].properties & IR_FLOAT_IN;
    }
}

// Where the next argument lies on the way in from a predecessor, counted from `phi` if there is
// one.
static IrPlace arriving(const Row *row, const IrBlock *block, uint32_t way, IrRef phi) {
    IrPlace end = row->ends[block->predecessors.at[way]];
    if (!phi)
        return end;
    IrPlace input = ir_place(row->f, ir_list(row->f, phi)[way]);
    return end.base && input.base == end.base ? (IrPlace){IR_NONE, phi, end.offset - input.offset}
                                              : unknown;
}

static bool is_same(IrPlace a, IrPlace b) {
    return a.base == b.base && a.offset == b.offset;
}

// What the ways in from the blocks before `followed` agree on.
static IrPlace agreed(const Row *row, const IrBlock *block, uint32_t followed, IrRef phi) {
    IrPlace place = unknown;
    for (uint32_t way = 0; way < block->predecessors.count; way++) {
        if (block->predecessors.at[way] >= followed)
            continue;
        IrPlace other = arriving(row, block, way, phi);
        if (!other.base || (place.base && !is_same(place, other)))
            return unknown;
        place = other;
    }
    return place;
}

static IrPlace start_of(const Row *row, uint32_t index, uint32_t followed) {
    const IrBlock *block = &row->f->blocks.at[index];
    VEC_EACH (phi, block->phis)
        if (row->is_cursor[*phi] && agreed(row, block, followed, *phi).base)
            return agreed(row, block, followed, *phi);
    return index ? agreed(row, block, followed, 0) : (IrPlace){IR_NONE, row->first, 0};
}

static IrRef take(const Row *row, IrPlace *next, unsigned size, bool is_float) {
    IrFunc *f = row->f;
    const IrIntrinsic *kind = is_float && size == DOUBLE ? &idiom_next_double : &idiom_next_word;
    IrRef value = ir_intrinsic(f, kind, size, &row->list, 1);
    f->nodes[value].aux = row->convention->va_list.size;
    next->offset += MAX(size, f->pointer_size);
    return value;
}

// Passes over the arguments before `place`. Returns whether that is then the next.
static bool seek(const Row *row, IrPlace *next, IrPlace place) {
    IrFunc *f = row->f;
    if (place.base == row->first && (next->base != place.base || next->offset > place.offset)) {
        ir_make(f, (IrNode){.op = IR_VA_START, .aux = f->pointer_size, .a = row->list});
        *next = (IrPlace){IR_NONE, row->first, 0};
    }
    for (unsigned skipped = 0;
         next->base == place.base && next->offset < place.offset && skipped < MOST_SKIPPED;
         skipped++)
        take(row, next, f->pointer_size, false);
    return is_same(*next, place);
}

// The last argument that the block has fetched, which may be read in parts.
typedef struct {
    IrRef value;
    IrPlace place;
} Fetched;

static bool fetch(const Row *row, IrPlace *next, Fetched *last, IrRef load) {
    IrFunc *f = row->f;
    unsigned size = ir_size(f, load);
    IrPlace place = ir_place(f, f->nodes[load].a), before = unaligned(row, place.base);
    f->site = f->sites[load];
    if (before.base && next->base != place.base) {
        if (!seek(row, next, before))
            return false;
        *next = last->place = (IrPlace){IR_NONE, place.base, 0};
        last->value = take(row, next, DOUBLE, row->is_float[load]);
    } else if (last->place.base != place.base || place.offset < last->place.offset ||
               place.offset >= next->offset) {
        bool may_align = row->convention->aligns_pairs && size > f->pointer_size;
        if (size > DOUBLE || may_align || !seek(row, next, place))
            return false;
        *last = (Fetched){take(row, next, MAX(size, SMALLEST), row->is_float[load]), place};
    }
    int64_t shift = place.offset - last->place.offset;
    if (shift < 0 || shift + size > ir_size(f, last->value))
        return false;
    ir_replace(f, load, ir_extract(f, last->value, shift, size));
    return true;
}

static bool fetch_in_block(const Row *row, IrPlace *next) {
    IrFunc *f = row->f;
    IrBlock *block = &f->blocks.at[f->block];
    IrRefs pinned = block->pinned;
    Fetched last = {0};
    block->pinned = (IrRefs){0};
    VEC_EACH (ref, pinned) {
        VEC_PUSH(f->arena, block->pinned, *ref);
        if (ir_op(f, *ref) == IR_LOAD && is_in_row(row, f->nodes[*ref].a) &&
            !fetch(row, next, &last, *ref))
            return false;
    }
    // A loop may go through the arguments once more, and a branch may pass over one.
    VEC_EACH (to, block->successors) {
        VEC_EACH (phi, f->blocks.at[*to].phis) {
            IrPlace input = ir_place(f, ir_phi_input(f, *phi, f->block));
            if (row->is_cursor[*phi] && input.base == row->first && next->base != input.base)
                seek(row, next, (IrPlace){IR_NONE, row->first, 0});
            if (row->is_cursor[*phi] && row->skips && block->successors.count == 1 &&
                next->offset < input.offset)
                seek(row, next, input);
        }
    }
    return true;
}

static bool fetch_all(const Row *row) {
    IrFunc *f = row->f;
    IrPlace *starts = ARENA_NEW(f->arena, IrPlace, f->blocks.count);
    for (f->block = 0; f->block < f->blocks.count; f->block++) {
        row->ends[f->block] = starts[f->block] =
            row->is_lost[f->block] ? unknown : start_of(row, f->block, f->block);
        if (!fetch_in_block(row, &row->ends[f->block]))
            return false;
    }
    for (uint32_t index = 0; index < f->blocks.count; index++) {
        if (starts[index].base && !is_same(starts[index], start_of(row, index, UINT32_MAX))) {
            row->is_lost[index] = true;
            return false;
        }
    }
    return true;
}

// Whether the pointer is still used, since it was stored, indexed or handed on.
static bool reads_list(const IrFunc *f, uint64_t offset) {
    for (const IrNode *node = f->nodes + 1; node < f->nodes + f->count; node++)
        if (node->op == IR_LOAD && ir_op(f, node->a) == IR_FRAME && f->nodes[node->a].imm == offset)
            return true;
    return false;
}

IrFunc *idioms_row_list(const Convention *convention, const Body *body, IrFunc *f) {
    IrRef first = body->variadic && convention->va_list.size == f->pointer_size ? find_first(f) : 0;
    if (!first || ir_op(f, f->nodes[first].a) != IR_FRAME)
        return f;
    Row row = {.convention = convention,
               .f = f,
               .list = f->nodes[first].a,
               .first = first,
               .is_cursor = ARENA_NEW(f->arena, bool, f->count),
               .is_float = ARENA_NEW(f->arena, bool, f->count),
               .ends = ARENA_NEW(f->arena, IrPlace, f->blocks.count)};
    survey(&row);
    // Each way is tried twice, since a loop may prove to start the list anew on every turn.
    for (unsigned attempt = 0; attempt < 4; attempt++) {
        row.f = ir_clone(f->arena, f);
        row.skips = attempt / 2;
        row.is_lost = attempt % 2 ? row.is_lost : ARENA_NEW(f->arena, bool, f->blocks.count);
        IrFunc *fetching = fetch_all(&row) ? opt_simplify(row.f, OPT_USE_UNDEFINED) : NULL;
        if (fetching && !reads_list(fetching, f->nodes[row.list].imm))
            return fetching;
    }
    return f;
}
