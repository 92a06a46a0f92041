// Finds where indirect jumps go.
//
// A jump through a table has the target `base + scale * entry`, where the entry is loaded from
// `table + size * index`. That form is sought in the chain of instructions before the jump, and
// then with the addresses that the function loaded earlier. A check in the chain bounds the table;
// with or without one, it ends at the next table or the first implausible entry.
#include "program/discover/trace.h"

enum { MAX_ENTRIES = 1 << 16, MAX_HOLE = 256, MAX_TERMS = 2, MAX_DEPTH = 8 };
enum { LABEL_DISTANCE = 64 };

// constant + the sum of scale * term
typedef struct {
    uint64_t constant;
    bool has_address;
    unsigned count; // may be above MAX_TERMS
    IrRef terms[MAX_TERMS];
    uint64_t scales[MAX_TERMS];
} Sum;

typedef struct {
    uint64_t address, base, scale, bound;
    unsigned size;
    bool is_signed, is_relative, is_checked;
    bool is_indexed; // some load with a scaled index is in the target, even if the rest is unknown
} Shape;

static void add_to_sum(const IrFunc *f, Sum *sum, IrRef ref, uint64_t scale, unsigned depth) {
    IrNode node = ir_node(f, ref);
    IrOp op = depth < MAX_DEPTH ? node.op : IR_NONE;
    if (op == IR_CONST || op == IR_ADDR) {
        sum->constant += scale * node.imm;
        sum->has_address |= op == IR_ADDR;
    } else if (op == IR_ADD || op == IR_SUB) {
        add_to_sum(f, sum, node.a, scale, depth + 1);
        add_to_sum(f, sum, node.b, op == IR_ADD ? scale : -scale, depth + 1);
    } else if ((op == IR_MUL || op == IR_SHL) && ir_op(f, node.b) == IR_CONST) {
        uint64_t by = ir_node(f, node.b).imm;
        // What is scaled is one term, even if it is itself a sum.
        bool is_sum = ir_op(f, node.a) == IR_ADD || ir_op(f, node.a) == IR_SUB;
        add_to_sum(f, sum, node.a, op == IR_MUL ? scale * by : scale << by % 64,
                   is_sum ? MAX_DEPTH : depth + 1);
    } else if (sum->count++ < MAX_TERMS) {
        sum->terms[sum->count - 1] = ref;
        sum->scales[sum->count - 1] = scale;
    }
}

static Sum sum_of(const IrFunc *f, IrRef ref) {
    Sum sum = {0};
    add_to_sum(f, &sum, ref, 1, 0);
    return sum;
}

static IrRef unextended(const IrFunc *f, IrRef ref) {
    while (ir_op(f, ref) == IR_ZEXT || ir_op(f, ref) == IR_SEXT)
        ref = ir_node(f, ref).a;
    return ref;
}

// A value that is the low `bits` of `whole`.
typedef struct {
    IrRef whole;
    unsigned bits;
} LowPart;

static LowPart low_part(const IrFunc *f, IrRef ref) {
    for (LowPart part = {ref, 64};; part.whole = ir_node(f, part.whole).a) {
        IrNode node = ir_node(f, part.whole);
        uint64_t mask =
            node.op == IR_AND && ir_op(f, node.b) == IR_CONST ? ir_node(f, node.b).imm : 0;
        part.bits = MIN(part.bits, node.size * 8U);
        if (mask && !(mask & (mask + 1)))
            part.bits = MIN(part.bits, g_bit_storage(mask));
        else if (node.op != IR_ZEXT && node.op != IR_SEXT && (node.op != IR_EXTRACT || node.aux))
            return part;
    }
}

// How many values the index can have, by the checks that were passed.
static uint64_t checked_bound(const Values *v, IrRef index) {
    const IrFunc *f = v->lifter.f;
    uint64_t bound = MAX_ENTRIES;
    LowPart used = low_part(f, index);
    VEC_EACH (fact, v->facts) {
        IrNode check = ir_node(f, *fact);
        if ((check.op != IR_ULE && check.op != IR_ULT) || ir_op(f, check.b) != IR_CONST)
            continue;
        LowPart checked = low_part(f, check.a);
        uint64_t limit = ir_node(f, check.b).imm;
        if (checked.whole == used.whole && checked.bits >= MIN(used.bits, 32) && limit < bound)
            bound = limit + (check.op == IR_ULE);
    }
    return bound;
}

// The distance between the values that a term of the sum can have.
static uint64_t stride(const IrFunc *f, const Sum *sum, unsigned term) {
    uint64_t ones = ir_maybe_ones(f, sum->terms[term]);
    return sum->scales[term] * (ones & -ones);
}

// Reads the target of the jump just run. Its address stays 0 unless the whole form is there.
static Shape find_shape(Values *v) {
    const IrFunc *f = v->lifter.f;
    Shape shape = {0};
    if (!v->lifter.operand)
        return shape;
    Sum target = sum_of(f, v->lifter.operand);
    for (unsigned i = 0; i < MIN(target.count, MAX_TERMS) && !shape.is_indexed; i++) {
        IrNode load = ir_node(f, unextended(f, target.terms[i]));
        if (load.op != IR_LOAD)
            continue;
        Sum place = sum_of(f, load.a);
        for (unsigned j = 0; j < MIN(place.count, MAX_TERMS); j++)
            shape.is_indexed |= stride(f, &place, j) >= load.size;
        shape.is_relative = shape.is_indexed && load.size < f->pointer_size &&
                            (target.count > 1 || target.has_address);
        if (!shape.is_indexed || target.count != 1 || place.count != 1 || !place.has_address)
            continue;
        shape.address = place.constant;
        shape.size = load.size;
        shape.base = target.constant;
        shape.scale = target.scales[0];
        shape.is_signed = ir_op(f, target.terms[0]) == IR_SEXT;
        shape.is_relative = target.has_address;
        uint64_t most = MIN(ir_maybe_ones(f, place.terms[0]), (uint64_t)MAX_ENTRIES * load.size);
        shape.bound = MIN(most * place.scales[0] / load.size + 1, MAX_ENTRIES);
        uint64_t checked =
            place.scales[0] == load.size ? checked_bound(v, place.terms[0]) : MAX_ENTRIES;
        shape.is_checked = checked < MAX_ENTRIES;
        shape.bound = MIN(shape.bound, checked);
    }
    return shape;
}

static bool is_label(Trace *t, uint64_t address) {
    const Extent *extent = trace_is_home(t, address) ? NULL : map_extent(t->d, address);
    return extent ? extent->is_part && !trace_is_foreign(t, extent)
                  : trace_is_home(t, address) && address != t->routine->function.address;
}

// Beside its labels, an entry may name the function's end, or one other extent: a cold part with
// no frame looks like any function.
static bool is_plausible(Trace *t, uint64_t target, const Extent **cold) {
    if (is_label(t, target) || target == t->routine->function.address || target == t->routine->end)
        return true;
    const Extent *extent = map_extent(t->d, target);
    const Extent *before = map_extent(t->d, target - 1);
    if (before && before->end == target && (before->is_part || before == *cold))
        return true;
    if (!extent)
        return map_is_code(t->d, target) || map_is_code(t->d, target - 1);
    if (extent->is_part && extent->address == target)
        return true;
    if (!*cold)
        *cold = extent;
    return extent == *cold;
}

// How many entries fit before the next of `addresses`.
static uint64_t room_before(Addresses addresses, const Shape *shape) {
    uint32_t next = SORTED_RANK(addresses, shape->address);
    return next < addresses.count ? (addresses.at[next] - shape->address) / shape->size
                                  : MAX_ENTRIES;
}

// The targets of the table's entries, with 0 for the holes in a table of pointers.
static Addresses read_entries(Trace *t, const Shape *shape) {
    const Discovery *d = t->d;
    uint64_t bound =
        MIN(shape->bound, MIN(room_before(d->table_starts, shape), room_before(t->cuts, shape)));
    Addresses targets = {0};
    uint32_t count = 0;
    const Extent *cold = NULL;
    uint64_t entry;
    while (targets.count < bound && targets.count - count < MAX_HOLE &&
           image_read(d->image, shape->address + (uint64_t)targets.count * shape->size, shape->size,
                      &entry)) {
        if (shape->is_signed)
            entry = bits_signed(entry, shape->size);
        uint64_t target = shape->base + shape->scale * entry;
        if (target && !is_plausible(t, target, &cold))
            break;
        VEC_PUSH(t->arena, targets, target);
        count = target ? targets.count : count;
    }
    targets.count = count;
    return targets;
}

// Whether a table of pointers holds this function's labels, rather than functions to tail-call.
static bool holds_labels(Trace *t, uint32_t step, Addresses targets) {
    bool any = false;
    bool all_aligned = true;
    bool any_start = false;
    VEC_EACH (target, targets) {
        any |= is_label(t, *target);
        all_aligned &= *target % FUNCTION_ALIGNMENT == 0;
        any_start |= *target != t->routine->end && map_routine_at(t->d, *target);
    }
    if (!any || t->routine->bounded)
        return any;
    // With no extent, the home may hold functions that are still unknown.
    if (t->steps.at[step].framed)
        return !trace_is_balanced(t, step);
    return !any_start && (t->d->image->fixed || !all_aligned);
}

// The labels whose addresses the function takes, itself or through the data that it names.
typedef struct {
    Addresses all;
    bool any_free; // one is taken elsewhere than in a resolved table
} Labels;

static bool is_in_table(const Trace *t, uint64_t address) {
    VEC_EACH (site, t->sites)
        if (site->table && address - site->table < (uint64_t)site->targets.count * site->entry_size)
            return true;
    return false;
}

// The run of pointers to labels that starts at or soon after `address`. Returns its end.
static uint64_t add_label_run(Trace *t, Labels *labels, uint64_t address) {
    const Image *image = t->d->image;
    const ImagePointer *pointer = image_pointer(image, address, LABEL_DISTANCE);
    if (!pointer || !is_label(t, pointer->target) || map_is_code(t->d, pointer->address))
        return address;
    while (pointer > image->pointers.at && is_label(t, pointer[-1].target))
        pointer--;
    const ImagePointer *first = pointer;
    bool any_at_home = false;
    for (; pointer < image->pointers.at + image->pointers.count && is_label(t, pointer->target);
         pointer++)
        any_at_home |= trace_is_home(t, pointer->target);
    for (; any_at_home && first < pointer; first++) {
        VEC_PUSH(t->arena, labels->all, first->target);
        labels->any_free = labels->any_free || !is_in_table(t, first->address);
    }
    return pointer[-1].address + 1;
}

static Labels find_labels(Trace *t) {
    Labels labels = {0};
    uint64_t done = 0;
    SORTED_UNIQUE(t->references);
    VEC_EACH (reference, t->references) {
        if (is_label(t, *reference)) {
            VEC_PUSH(t->arena, labels.all, *reference);
            labels.any_free = true;
        } else if (*reference >= done) {
            done = add_label_run(t, &labels, *reference);
        }
    }
    SORTED_UNIQUE(labels.all);
    return labels;
}

static void add_targets(Trace *t, Site *site, Addresses targets, uint32_t first) {
    for (uint32_t i = first; i < targets.count; i++) {
        uint32_t step = i > first && targets.at[i] == targets.at[i - 1]
                            ? site->targets.at[site->targets.count - 1]
                            : trace_follow(t, site->step, EDGE_ENTRY, targets.at[i]);
        VEC_PUSH(t->arena, site->targets, step);
    }
    t->steps.at[site->step].exit = EXIT_TABLE;
}

static void loosen(Site *site) {
    site->loose = true;
    site->table = 0;
}

void tables_resolve(Trace *t, uint32_t index) {
    Site *site = &t->sites.at[index];
    if (site->loose)
        return;
    Values v;
    trace_evaluate(t, site->step, site->chain, false, &v);
    Shape shape = find_shape(&v);
    bool hoisted = shape.is_indexed && !shape.address;
    if (hoisted) {
        trace_evaluate(t, site->step, site->chain, true, &v);
        shape = find_shape(&v);
    }
    site->relative |= shape.is_relative;
    const ImageSection *section = shape.address ? image_section(t->d->image, shape.address) : NULL;
    Addresses targets = section && section->constant ? read_entries(t, &shape) : (Addresses){0};
    if (!targets.count || (site->table && site->table != shape.address) ||
        (!shape.is_relative && !holds_labels(t, site->step, targets))) {
        loosen(site);
        return;
    }
    site->table = shape.address;
    site->entry_size = shape.size;
    site->hoisted = hoisted;
    site->checked = shape.is_checked;
    add_targets(t, site, targets, site->targets.count);
}

bool tables_add_cuts(Trace *t) {
    uint32_t known = t->cuts.count;
    VEC_EACH (site, t->sites) {
        // Code may well name a later entry in a table of labels.
        if (!site->table || site->checked || !site->relative)
            continue;
        uint64_t size = (uint64_t)site->targets.count * site->entry_size;
        VEC_EACH (reference, t->references)
            if (*reference > site->table && *reference - site->table < size)
                VEC_PUSH(t->arena, t->cuts, *reference);
    }
    SORTED_UNIQUE(t->cuts);
    return t->cuts.count > known;
}

// Whether a loose jump stays in the function. It fails if it must, and has nowhere to go.
static bool stays_inside(Trace *t, const Site *site, const Labels *labels) {
    const Step *step = &t->steps.at[site->step];
    if (site->relative) {
        trace_fail(t, "can't find the entries of the jump table used", step->address);
        return false;
    }
    if (site->targets.count)
        return true;
    if (!labels->all.count && !step->framed)
        return false;
    Values v;
    trace_evaluate(t, site->step, TRACE_WHOLE_PATH, true, &v);
    int64_t depth;
    bool known = values_depth(&v, &depth);
    if (known && depth < 0 && !labels->all.count)
        trace_fail(t, "can't find the targets of the jump", step->address);
    if (!labels->all.count || (known && step->framed))
        return labels->all.count && depth < 0;
    // The stack tells nothing, so look at where this one path goes.
    Shape shape = find_shape(&v);
    IrNode target = ir_node(v.lifter.f, v.lifter.operand);
    if (shape.address)
        return holds_labels(t, site->step, read_entries(t, &shape)) ||
               (t->routine->bounded && labels->any_free);
    if (target.op == IR_ADDR && is_label(t, target.imm))
        return t->routine->bounded || target.imm % FUNCTION_ALIGNMENT;
    return t->routine->bounded && labels->any_free;
}

bool tables_resolve_loose(Trace *t) {
    bool needed = false;
    VEC_EACH (site, t->sites)
        needed |= site->loose || (site->hoisted && !site->relative);
    if (!needed)
        return false;
    Labels labels = find_labels(t);
    bool grew = false;
    VEC_EACH (site, t->sites) {
        // Another path may bring the address of another table of labels.
        if (site->hoisted && !site->relative && labels.any_free)
            loosen(site);
        if (!site->loose || site->labels == labels.all.count + 1)
            continue;
        site->labels = labels.all.count + 1;
        if (stays_inside(t, site, &labels)) {
            add_targets(t, site, labels.all, 0);
            grew = true;
        }
        t->routine->keeps_tables |= site->targets.count > 0;
    }
    t->routine->keeps_tables |= labels.any_free;
    return grew;
}
