// Divides a frame into scalars, which no pointer reaches, and regions of memory.
//
// Debug data gives exact regions. Without it, unoptimised code still takes each variable's address
// from the frame pointer and only then adds to it, so a variable ends, at the latest, where the
// next such root begins. Optimised code shows nothing of the kind, and its frame is one piece.
#include "base/sorted.h"
#include "scan/prepare.h"

enum {
    FARTHEST = 1 << 30,
    LARGEST_BIAS = 16,         // of an array's address, by a constant from its index
    LARGEST_PLAIN_STEP = 1024, // beyond which some processors need two steps to make an address
    FARTHEST_FROM_ROOT = 0x3000,
};

// An offset whose address is computed with, or leaves the function.
typedef struct {
    uint64_t key; // the offset, made unsigned
    IrRef ref;
    bool is_indexed;    // it is the base of an index, and may be biased
    bool is_boundary;   // a variable starts here
    bool is_subtracted; // the index is, so it may be an end
} Taken;

typedef struct {
    uint64_t key;
    IrRef ref;
} Direct;

typedef struct {
    const Preparation *p;
    Routine *routine;
    const IrFunc *f;
    Arena *scratch;
    int64_t top;
    bool trusts_roots;
    VEC(FrameVariable) variables; // sorted and disjoint
    uint32_t *variable_regions;   // 1 + each one's region, or 0
    VEC(Taken) taken;
    VEC(Direct) direct;
    bool *addresses; // by node: it is part of an address
    uint32_t rest;   // 1 + the region of what lies in no other, or 0
} Layout;

static uint64_t key_of(int64_t offset) {
    return (uint64_t)offset ^ bits_sign(8);
}

static int64_t offset_of(uint64_t key) {
    return (int64_t)(key ^ bits_sign(8));
}

static void gather_variables(Layout *l) {
    VEC_EACH (variable, l->p->body->frame.declared) {
        FrameVariable *last = l->variables.count ? &l->variables.at[l->variables.count - 1] : NULL;
        if (!variable->is_certain)
            continue;
        if (last && variable->start < last->end) {
            last->end = MAX(last->end, variable->end);
            last->type = NULL;
        } else {
            VEC_PUSH(l->scratch, l->variables, *variable);
        }
    }
    l->variable_regions = ARENA_NEW(l->scratch, uint32_t, l->variables.count);
}

// The first variable that ends after `offset`, or NULL.
static const FrameVariable *variable_from(const Layout *l, int64_t offset) {
    VEC_EACH (variable, l->variables)
        if (variable->end > offset)
            return variable;
    return NULL;
}

static const FrameVariable *variable_at(const Layout *l, int64_t offset) {
    const FrameVariable *variable = variable_from(l, offset);
    return variable && variable->start <= offset ? variable : NULL;
}

// `b[n - 1]` has its base in whatever lies below `b`, and `b[size - n]` in what lies above it.
static const FrameVariable *variable_indexed(const Layout *l, int64_t offset, bool is_subtracted) {
    const FrameVariable *best = variable_at(l, offset);
    int64_t nearest = LARGEST_BIAS + 1;
    if (best && best->type && best->type->kind == TYPE_STRUCT && !is_subtracted)
        return best;
    VEC_EACH (variable, l->variables) {
        bool is_inside =
            offset - is_subtracted >= variable->start && offset - is_subtracted < variable->end;
        int64_t distance = ABS(offset - (is_subtracted ? variable->end : variable->start));
        distance = is_inside ? MIN(distance, LARGEST_BIAS) : distance;
        if ((!variable->type || type_is_aggregate(variable->type)) &&
            distance < nearest + is_inside) {
            best = variable;
            nearest = distance;
        }
    }
    if (is_subtracted || nearest <= LARGEST_BIAS || (best && !l->trusts_roots))
        return best;
    // Only an array is indexed, so `w[i - 16]` is meant for the next one, however far it is.
    VEC_EACH (variable, l->variables)
        if (variable->type && variable->type->kind == TYPE_ARRAY && variable->start > offset &&
            variable->start - offset <= variable->end - variable->start)
            return variable;
    return best;
}

static bool only_clears(const Layout *l, IrRef user) {
    const IrNode *node = &l->f->nodes[user];
    const Entity *target = node->op == IR_CALL
                               ? l->routine->calls.at[routine_note(l->routine, user) - 1].target
                               : NULL;
    return target && g_strcmp0(target->meant->name, "memset") == 0;
}

static void note_use(Layout *l, IrRef user, uint32_t position, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    IrOp op = ir_op(l->f, user);
    bool is_address = position == 0 && (op == IR_LOAD || op == IR_STORE);
    int64_t offset = (int64_t)node->imm, bias = node->aux - FRAME_ROOT;
    if (is_address && !node->aux) {
        VEC_PUSH(l->scratch, l->direct, (Direct){key_of(offset), user});
        return;
    }
    bool has_root = node->aux && l->trusts_roots && ABS(bias) < FARTHEST_FROM_ROOT;
    bool is_summed = op == IR_ADD || op == IR_SUB;
    // An initialiser clears the rest of its array from a root of its own.
    // What source leaves unnamed is a temporary, whose members' addresses look like roots too.
    bool is_own = !l->routine->unit->is_source && !is_address && op != IR_FILL && op != IR_COPY &&
                  !only_clears(l, user) && op != IR_VA_START && (has_root || !node->aux) &&
                  !is_summed;
    VEC_PUSH(l->scratch, l->taken,
             (Taken){key_of(offset - (has_root ? bias : op == IR_SUB && !l->variables.count)), ref,
                     is_summed && !has_root, is_own && l->trusts_roots, op == IR_SUB});
}

// What an initialiser fills in one go is one variable, even if a member's address is taken.
static void join_filled(Layout *l, const IrNode *fill) {
    const IrFunc *f = l->f;
    if (ir_op(f, fill->a) != IR_FRAME || ir_op(f, fill->c) != IR_CONST)
        return;
    uint64_t start = key_of((int64_t)f->nodes[fill->a].imm);
    VEC_EACH (taken, l->taken)
        if (taken->key > start && taken->key - start < f->nodes[fill->c].imm * ir_size(f, fill->b))
            taken->is_boundary = false;
}

static void find_uses(Layout *l) {
    const IrFunc *f = l->f;
    l->addresses = ARENA_NEW(l->scratch, bool, f->count);
    for (IrRef ref = f->count; ref-- > 1;) {
        const IrNode *node = &f->nodes[ref];
        bool accesses = node->op == IR_LOAD || node->op == IR_STORE;
        for (uint32_t i = 0; l->p->uses[ref] && i < ir_operand_count(node); i++) {
            IrRef operand = ir_operand(f, node, i);
            l->addresses[operand] |= accesses ? i == 0 : l->addresses[ref] && node->op != IR_CALL;
            if (ir_op(f, operand) == IR_FRAME)
                note_use(l, ref, i, operand);
        }
    }
    for (IrRef ref = 1; ref < f->count; ref++)
        if (l->p->uses[ref] && ir_op(f, ref) == IR_FILL)
            join_filled(l, &f->nodes[ref]);
    SORTED_SORT(l->taken);
    SORTED_SORT(l->direct);
}

static uint32_t add_region(Layout *l, Region region) {
    VEC_PUSH(l->p->arena, l->routine->regions, region);
    return l->routine->regions.count;
}

static void add_members(Layout *l, Region *region, const Type *type, int64_t offset) {
    // The last member may be longer than it is declared.
    for (uint64_t i = 0; type->kind == TYPE_STRUCT && !type->is_union && i < type->count; i++) {
        const Type *member = type->fields[i].type;
        int64_t start = offset + (int64_t)type->fields[i].offset;
        if (member->kind == TYPE_ARRAY && member->target->size == 1 && member->size > 1)
            VEC_PUSH(l->p->arena, region->members, (Stretch){start, start + (int64_t)member->size});
        add_members(l, region, member, start);
    }
}

static uint32_t region_of_variable(Layout *l, const FrameVariable *variable) {
    uint32_t *known = &l->variable_regions[variable - l->variables.at];
    Region region = {variable->start,
                     variable->end,
                     .home = l->routine->regions.count,
                     .name = arena_printf(l->p->arena, "%s", variable->name),
                     .is_declared = true,
                     .is_bounded = true};
    if (!*known && variable->type)
        add_members(l, &region, variable->type, 0);
    return *known = *known ? *known : add_region(l, region);
}

// Where what starts at `offset` must end, as far as the frame and debug data show.
static int64_t ceiling(const Layout *l, int64_t offset) {
    const FrameVariable *next = l->routine->is_plain ? variable_from(l, offset) : NULL;
    int64_t end = offset < l->top ? l->top : offset < 0 ? 0 : FARTHEST;
    // A variadic function saves its registers above its variables.
    for (uint32_t i = 0; l->routine->is_variadic && l->trusts_roots && i < l->direct.count; i++) {
        const IrNode *node = &l->f->nodes[l->direct.at[i].ref];
        int64_t place = offset_of(l->direct.at[i].key);
        if (node->op == IR_STORE && ir_op(l->f, node->b) == IR_UNDEF && place > offset)
            end = MIN(end, place);
    }
    return next ? MIN(end, next->start) : end;
}

static int64_t next_boundary(const Layout *l, uint32_t index, int64_t offset) {
    // Swift's library fills a result to its end, which nothing but the next address shows.
    bool is_swift = l->routine->unit->language == LANGUAGE_SWIFT;
    for (; index < l->taken.count; index++)
        if ((l->taken.at[index].is_boundary || is_swift) &&
            offset_of(l->taken.at[index].key) > offset)
            return offset_of(l->taken.at[index].key);
    return FARTHEST;
}

static void place_undeclared(Layout *l, uint32_t index, uint32_t *home) {
    const Taken *taken = &l->taken.at[index];
    int64_t start = offset_of(taken->key), boundary = next_boundary(l, index, start);
    Routine *routine = l->routine;
    const Region *last =
        routine->regions.count ? &routine->regions.at[routine->regions.count - 1] : NULL;
    if (last && last->start == start && !last->is_declared) {
        routine->notes[taken->ref] = routine->regions.count;
        return;
    }
    bool is_boundary = next_boundary(l, index, start - 1) == start;
    if (taken->is_indexed && !taken->is_subtracted && !is_boundary &&
        boundary - start < LARGEST_BIAS / 2) {
        // It is placed once the array's own region is there.
        Taken moved = {key_of(boundary), taken->ref, .is_indexed = true};
        memmove(l->taken.at + index, l->taken.at + index + 1,
                (SORTED_RANK(l->taken, moved.key) - index - 1) * sizeof moved);
        l->taken.at[SORTED_RANK(l->taken, moved.key) - 1] = moved;
        place_undeclared(l, index, home);
        return;
    }
    Region region = {start, MIN(boundary, ceiling(l, start)), .slack = FARTHEST,
                     .is_bounded = start < l->top};
    // Rust and Swift take addresses within their temporaries as they do those of whole ones.
    region.is_bounded &= !routine->unit->language;
    if (!*home ||
        (routine->unit->language ? start > last->end : start >= routine->regions.at[*home - 1].end))
        *home = routine->regions.count + 1;
    region.home = *home - 1;
    if (l->trusts_roots && region.is_bounded)
        region.slack = is_boundary                                  ? 0
                       : taken->is_indexed && !taken->is_subtracted ? LARGEST_BIAS
                                                                    : FARTHEST;
    // In optimised code a pointer may be meant for the end of the variable below.
    const FrameVariable *variable = variable_at(l, start);
    if (variable && variable->start == start && variable->type && type_is_aggregate(variable->type))
        region.name = arena_printf(l->p->arena, "%s", variable->name);
    routine->notes[taken->ref] = add_region(l, region);
}

static void place_taken(Layout *l) {
    uint32_t kept = 0, home = 0;
    VEC_EACH (taken, l->taken) {
        int64_t offset = offset_of(taken->key);
        const FrameVariable *variable = !l->routine->is_plain ? NULL
                                        : taken->is_indexed
                                            ? variable_indexed(l, offset, taken->is_subtracted)
                                            : variable_at(l, offset);
        if (variable)
            l->routine->notes[taken->ref] = region_of_variable(l, variable);
        else
            l->taken.at[kept++] = *taken;
    }
    l->taken.count = kept;
    for (uint32_t i = 0; i < l->taken.count; i++)
        place_undeclared(l, i, &home);
}

// 1 + the home that holds any of these bytes, or 0.
static uint32_t home_over(const Layout *l, int64_t start, int64_t end) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < l->routine->regions.count; i++) {
        const Region *region = &l->routine->regions.at[i];
        if ((region->home == i || l->routine->unit->language) && i + 1 != l->rest &&
            region->start < end && region->end > start)
            found = region->start <= start || !found ? i + 1 : found;
    }
    return found;
}

static unsigned access_size(const IrFunc *f, IrRef ref) {
    return ir_size(f, ir_op(f, ref) == IR_LOAD ? ref : f->nodes[ref].b);
}

static void note_neighbour(Layout *l, const Direct *first, const Direct *end) {
    const IrFunc *f = l->f;
    Neighbour neighbour = {offset_of(first->key), (uint8_t)access_size(f, first->ref), false,
                           false};
    bool is_loaded = false, is_stored = false;
    for (const Direct *each = first; each < end; each++) {
        const IrNode *node = &f->nodes[each->ref], *value = &f->nodes[node->b];
        is_loaded |= node->op == IR_LOAD;
        is_stored |= node->op == IR_STORE;
        neighbour.is_evident |= node->op == IR_LOAD
                                    ? l->addresses[each->ref]
                                    : value->op == IR_ADD && ir_op(f, value->a) == IR_LOAD &&
                                          f->nodes[value->a].a == node->a;
        neighbour.points_to_frame |= node->op == IR_STORE && value->op == IR_FRAME;
    }
    if (is_loaded && is_stored && neighbour.size > 1)
        VEC_PUSH(l->p->arena, l->routine->neighbours, neighbour);
}

// Accesses that overlap are one scalar, if they are all alike and no region has them.
static void place_group(Layout *l, const Direct *first, const Direct *end, int64_t reach,
                        bool is_uniform) {
    Routine *routine = l->routine;
    int64_t start = offset_of(first->key);
    const FrameVariable *variable = variable_at(l, start);
    if (is_uniform && !home_over(l, start, reach)) {
        bool is_whole = variable && variable->type && !type_is_aggregate(variable->type);
        VEC_PUSH(l->p->arena, routine->scalars,
                 (Scalar){variable ? arena_printf(l->p->arena, "%s", variable->name) : NULL,
                          is_whole && routine->is_plain});
        for (const Direct *each = first; each < end; each++)
            routine->notes[each->ref] = routine->scalars.count;
        return;
    }
    for (const Direct *each = first; each < end; each++) {
        int64_t offset = offset_of(each->key);
        uint32_t home = home_over(l, offset, offset + access_size(l->f, each->ref));
        if (!home && !l->rest)
            l->rest =
                add_region(l, (Region){0, FARTHEST, FARTHEST, .home = routine->regions.count});
        uint32_t *note = &routine->notes[l->f->nodes[each->ref].a];
        *note = *note ? *note : home ? home : l->rest;
    }
    if (is_uniform && !variable && l->trusts_roots)
        note_neighbour(l, first, end);
}

static void place_direct(Layout *l) {
    const Direct *last = l->direct.count ? l->direct.at + l->direct.count : l->direct.at;
    for (const Direct *first = l->direct.at, *end; first != last; first = end) {
        unsigned size = access_size(l->f, first->ref);
        int64_t reach = offset_of(first->key) + size;
        bool is_uniform = true;
        for (end = first; end != last && offset_of(end->key) < reach; end++) {
            is_uniform &= end->key == first->key && access_size(l->f, end->ref) == size;
            reach = MAX(reach, offset_of(end->key) + access_size(l->f, end->ref));
        }
        place_group(l, first, end, reach, is_uniform);
    }
}

void routine_lay_out(const Preparation *p) {
    const Frame *frame = &p->body->frame;
    ImageMachine machine = p->f->image->machine;
    Layout l = {
        .p = p, .routine = p->routine, .f = p->f, .scratch = p->f->arena, .top = frame->top};
    l.trusts_roots = p->routine->is_plain && (machine == MACHINE_X86_64 || machine == MACHINE_X86 ||
                                              frame->bottom > -LARGEST_PLAIN_STEP);
    gather_variables(&l);
    find_uses(&l);
    place_taken(&l);
    place_direct(&l);
}
