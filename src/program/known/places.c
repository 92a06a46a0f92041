// Finds which values and which parts of the frame a function's known variables are.
#include "program/known/body.h"

#include "base/sorted.h"

// A place in memory starts to hold its variable only after the store, and a little after at that.
enum { STORE_SLACK = 16, DEEPEST_PHI = 3, FARTHEST = 1 << 28 };

typedef struct {
    uint64_t key; // its offset in the frame, made unsigned
    IrRef ref;
} Access;

typedef struct {
    const Analysis *analysis;
    Body *body;
    KnownBody *known;
    const IrFunc *f;
    Arena *scratch;
    VEC(Access) accesses; // sorted
    int64_t bases[ARCH_MAX_REGISTERS];
    RegisterSet tried, found; // of `bases`
    const KnownVariable *variable;
    bool in_frame; // as in KnownLabel
    int32_t slot;
    Extents moves; // the pointers that code makes of others in the frame, as from and to
} Finder;

KnownBody *known_body_new(const Program *program, uint32_t function, Arena *arena) {
    const KnownFunction *facts = known_function(program, function);
    if (!facts || (!facts->type && !facts->variables.count))
        return NULL;
    KnownBody *known = ARENA_NEW(arena, KnownBody, 1);
    known->facts = facts;
    return known;
}

void known_watch(KnownBody *known, const Lifter *lifter, unsigned register_count,
                 uint64_t address) {
    Arena *arena = lifter->f->arena;
    if (known->lifted != lifter->f)
        known->snapshots.count = 0;
    known->lifted = lifter->f;
    if (known->snapshots.count) {
        known->snapshots.at[known->snapshots.count - 1].read = lifter->read;
        known->snapshots.at[known->snapshots.count - 1].written = lifter->written;
    }
    const IrRef *registers = arena_copy(arena, lifter->registers, register_count * sizeof(IrRef));
    VEC_PUSH(arena, known->snapshots, (Snapshot){.address = address, .registers = registers});
}

const char *known_part(const KnownVariable *variable, uint32_t part, unsigned size,
                       const Type **type, Arena *arena) {
    const char *name = variable->name;
    *type = known_scalar_at(variable->type, part, size);
    if (!*type)
        return part ? arena_printf(arena, "%s_%u", name, part) : name;
    uint64_t offset = part;
    for (const Type *outer = variable->type; !known_value_size(outer) && !outer->is_union;) {
        const char *member = NULL;
        uint64_t before = offset;
        outer = known_step_in(outer, &offset, &member);
        name = member ? arena_printf(arena, "%s_%s", name, member)
                      : arena_printf(arena, "%s_%u", name, (unsigned)(before / outer->size));
    }
    return name;
}

static void add_argument(Finder *finder, uint8_t reg, uint32_t offset, uint32_t part) {
    VEC_EACH (seen, finder->known->arguments)
        if ((seen->reg == reg && seen->offset == offset) ||
            (seen->variable == finder->variable && seen->part == part))
            return;
    VEC_PUSH(finder->scratch, finder->known->arguments,
             (KnownArgument){reg, offset, finder->variable, part});
}

static void add_label(Finder *finder, const IrFunc *f, IrRef ref, uint32_t part, bool is_read) {
    IrOp op = ir_op(f, ref);
    KnownLabel label = {
        f->address + f->sites[ref], finder->variable, part, op == IR_RESULT ? IR_CALL : op, is_read,
        finder->in_frame,           finder->slot};
    VEC_PUSH(finder->scratch, finder->known->labels, label);
}

// Labels a value, and those that it only widens or cuts.
static void label(Finder *finder, const IrFunc *f, IrRef ref, uint32_t part, unsigned depth) {
    uint64_t wanted = MIN(finder->variable->size - part, 8);
    for (;;) {
        ref = ir_resolve(f, ref);
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_PARAM && finder->variable->parameter >= 0 && !depth)
            add_argument(finder, node->aux, 0, part);
        if (!ir_operand_count(node))
            return;
        // The phis of a block share an address, so where there may be several, each is told by its
        // inputs.
        bool by_inputs = node->op == IR_PHI && finder->known->facts->is_optimised;
        for (uint32_t i = 0; by_inputs && depth < DEEPEST_PHI && i < MIN(node->c, 4); i++)
            label(finder, f, ir_list(f, ref)[i], part, depth + 1);
        if (!by_inputs)
            add_label(finder, f, ref, part, false);
        bool widens = node->op == IR_ZEXT || node->op == IR_SEXT;
        if ((widens && ir_size(f, node->a) >= wanted) || (node->op == IR_EXTRACT && !node->aux))
            ref = node->a;
        else if (node->op == IR_INSERT && !node->aux && ir_size(f, node->b) >= wanted)
            ref = node->b;
        else
            return;
    }
}

static uint32_t first_snapshot(const Finder *finder, uint64_t address) {
    return address ? SORTED_RANK(finder->known->snapshots, address - 1) : 0;
}

static void follow_register(Finder *finder, const KnownPlace *place) {
    const KnownBody *known = finder->known;
    IrRef last = 0;
    finder->in_frame = false;
    for (uint32_t i = first_snapshot(finder, place->start);
         i < known->snapshots.count && known->snapshots.at[i].address < place->end; i++) {
        IrRef value = ir_resolve(known->lifted, known->snapshots.at[i].registers[place->reg]);
        if (value != last)
            label(finder, known->lifted, value, place->part, 0);
        last = value;
    }
}

static bool frame_value(const Finder *finder, const Snapshot *snapshot, unsigned reg,
                        int64_t *value) {
    const IrFunc *f = finder->known->lifted;
    const IrNode *node = &f->nodes[ir_resolve(f, snapshot->registers[reg])];
    // In a loop, the frame pointer was still a phi when constants were added to it.
    uint64_t sum = 0;
    for (; node->op == IR_ADD && ir_op(f, node->b) == IR_CONST;
         node = &f->nodes[ir_resolve(f, node->a)])
        sum += f->nodes[node->b].imm;
    *value = (int64_t)(node->imm + sum);
    return node->op == IR_FRAME;
}

// What the register holds for most of the function, leaving out the code that saves registers.
static bool usual_value(Finder *finder, unsigned reg) {
    Addresses values = {0};
    int64_t value, top = finder->body->frame.top;
    bool moves = reg == finder->analysis->program->arch->stack_pointer;
    VEC_EACH (snapshot, finder->known->snapshots)
        if (frame_value(finder, snapshot, reg, &value) && (!moves || value < top))
            VEC_PUSH(finder->scratch, values, (uint64_t)value);
    SORTED_SORT(values);
    finder->bases[reg] = top;
    for (uint32_t i = 0, run = 0, longest = 0; i < values.count; i++) {
        run = i && values.at[i] == values.at[i - 1] ? run + 1 : 1;
        finder->bases[reg] = run > longest ? (int64_t)values.at[i] : finder->bases[reg];
        longest = MAX(longest, run);
    }
    return values.count || moves;
}

static bool frame_offset(Finder *finder, const KnownPlace *place, int64_t *offset) {
    const KnownBody *known = finder->known;
    *offset = 0;
    if (place->kind == PLACE_RELATIVE) {
        uint32_t i = first_snapshot(finder, place->start);
        if (i == known->snapshots.count ||
            !frame_value(finder, &known->snapshots.at[i], place->reg, offset))
            return false;
    } else if (place->kind == PLACE_BASED) {
        RegisterSet bit = register_bit(place->reg);
        if (!(finder->tried & bit) && usual_value(finder, place->reg))
            finder->found |= bit;
        finder->tried |= bit;
        if (!(finder->found & bit))
            return false;
        *offset = finder->bases[place->reg];
    }
    *offset = (int64_t)((uint64_t)*offset + place->offset);
    return *offset > -FARTHEST && *offset < FARTHEST && finder->variable->size < FARTHEST;
}

// Unoptimised gcc takes a variable's address from the frame pointer, and gets to its end only by
// adding to that. A pointer that is kept in a variable may come to be anywhere.
static void find_moves(Finder *finder) {
    const Arch *arch = finder->analysis->program->arch;
    const IrFunc *f = finder->f;
    for (uint32_t i = 1; i < finder->known->snapshots.count; i++) {
        const Snapshot *after = &finder->known->snapshots.at[i];
        Extent move;
        for (unsigned to = 0; to < arch->register_count; to++)
            if (after[-1].written & register_bit(to) && frame_value(finder, after, to, &move.end))
                for (unsigned from = 0; from < arch->register_count; from++)
                    if (after[-1].read & register_bit(from) && from != arch->stack_pointer &&
                        frame_value(finder, after - 1, from, &move.start) && move.start < move.end)
                        VEC_PUSH(finder->scratch, finder->moves, move);
    }
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        bool keeps = node->op == IR_STORE || node->op == IR_PHI || node->op == IR_SELECT;
        for (uint32_t i = node->op != IR_PHI; keeps && i < ir_operand_count(node); i++) {
            const IrNode *kept = &f->nodes[ir_operand(f, node, i)];
            if (kept->op == IR_FRAME)
                VEC_PUSH(finder->scratch, finder->moves,
                         (Extent){(int64_t)kept->imm - (node->op == IR_PHI), INT64_MAX});
            if (kept->op == IR_FRAME && node->op == IR_PHI)
                VEC_PUSH(finder->scratch, finder->moves, (Extent){(int64_t)kept->imm, INT64_MAX});
        }
    }
}

// Folding takes no constant out of an index that was computed in fewer bits.
static bool is_plain_index(const IrFunc *f, IrRef ref, unsigned depth) {
    const IrNode *node = &f->nodes[ir_resolve(f, ref)];
    if (node->op == IR_ADD && depth)
        return is_plain_index(f, node->a, depth - 1) && is_plain_index(f, node->b, depth - 1);
    if ((node->op == IR_MUL || node->op == IR_SHL) && depth)
        return ir_op(f, node->b) == IR_CONST && is_plain_index(f, node->a, depth - 1);
    return node->op == IR_SEXT || node->op == IR_ZEXT;
}

// Whether the instruction that added this index to a frame address held it as it is.
static bool adds_plain_index(const Finder *finder, uint64_t address, IrRef index) {
    enum { DEEPEST_INDEX = 6 };
    const IrFunc *lifted = finder->known->lifted;
    const Snapshot *before = SORTED_FIND(finder->known->snapshots, address);
    int64_t offset;
    for (unsigned reg = 0; before && reg < finder->analysis->program->arch->register_count; reg++) {
        const IrNode *node = &lifted->nodes[ir_resolve(lifted, before->registers[reg])];
        // A sum is an index with a constant, or an address that a constant is then added to.
        if (before->read & register_bit(reg) && (node->op == IR_ADD || node->op == IR_SUB) &&
            !frame_value(finder, before, reg, &offset) &&
            !is_plain_index(lifted, before->registers[reg], DEEPEST_INDEX))
            return false;
    }
    return before && before->read && is_plain_index(finder->f, index, DEEPEST_INDEX);
}

static bool has_plain_indexes(const Finder *finder) {
    const IrFunc *f = finder->f;
    VEC_EACH (move, finder->moves)
        if (move->end == INT64_MAX)
            return false;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if ((node->op == IR_ADD || node->op == IR_SUB) &&
            (ir_op(f, node->a) == IR_FRAME || ir_op(f, node->b) == IR_FRAME) &&
            !adds_plain_index(finder, f->address + f->sites[ref],
                              ir_op(f, node->a) == IR_FRAME ? node->b : node->a))
            return false;
    }
    return finder->known->facts->is_from_plain_gcc;
}

static bool has_no_end(const Finder *finder, int64_t start, int64_t end) {
    VEC_EACH (move, finder->moves)
        if (move->start >= start && move->start < end && move->end >= end)
            return false;
    return finder->known->facts->is_from_plain_gcc && !finder->known->facts->is_optimised;
}

static uint64_t key_of(int64_t offset) {
    return (uint64_t)offset ^ bits_sign(8);
}

static void follow_memory(Finder *finder, const KnownPlace *place, int64_t start) {
    const KnownVariable *variable = finder->variable;
    const IrFunc *f = finder->f;
    int64_t end = start + (int64_t)MAX(variable->size, 1);
    int64_t first_argument = convention_first_argument(finder->analysis->convention);
    if (variable->parameter >= 0 && start >= first_argument)
        add_argument(finder, ARCH_NO_REGISTER, start - first_argument, 0);
    VEC_PUSH(
        finder->scratch, finder->body->frame.declared,
        (FrameVariable){.start = start,
                        .end = end,
                        .name = variable->name,
                        .type = variable->type,
                        .origin = variable,
                        .is_only_named = variable->source.path && !variable->type,
                        .has_no_end = has_no_end(finder, start, end),
                        .is_certain = !variable->source.path && variable->size,
                        .is_shared = variable->is_scoped || finder->known->facts->is_optimised});
    for (uint32_t i = SORTED_RANK(finder->accesses, key_of(start) - 1);
         i < finder->accesses.count && finder->accesses.at[i].key < key_of(end); i++) {
        IrRef ref = finder->accesses.at[i].ref;
        uint64_t address = f->address + f->sites[ref];
        uint32_t part = finder->accesses.at[i].key - key_of(start);
        if (address + STORE_SLACK < place->start || address >= place->end)
            continue;
        finder->in_frame = true;
        finder->slot = (int32_t)(start + part);
        if (ir_op(f, ref) == IR_STORE)
            label(finder, f, f->nodes[ref].b, part, 0);
        else
            add_label(finder, f, ref, part, true);
    }
}

static void find_accesses(Finder *finder) {
    const IrFunc *f = finder->f;
    VEC_EACH (block, f->blocks)
        VEC_EACH (ref, block->pinned) {
            const IrNode *node = &f->nodes[*ref];
            if ((node->op == IR_LOAD || node->op == IR_STORE) && ir_op(f, node->a) == IR_FRAME)
                VEC_PUSH(finder->scratch, finder->accesses,
                         (Access){key_of((int64_t)f->nodes[node->a].imm), *ref});
        }
    SORTED_SORT(finder->accesses);
}

// Larger first, then in the order of the table.
static int by_start(const void *left, const void *right) {
    const FrameVariable *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return (a->origin > b->origin) - (a->origin < b->origin);
}

void known_find_places(const Analysis *analysis, Body *body, const IrFunc *f, Arena *arena) {
    KnownBody *known = body->known;
    Finder finder = {
        .analysis = analysis, .body = body, .known = known, .f = f, .scratch = f->arena};
    if (known->facts->is_from_plain_gcc)
        find_moves(&finder);
    SORTED_SORT(known->snapshots);
    find_accesses(&finder);
    VEC_EACH (variable, known->facts->variables) {
        finder.variable = variable;
        VEC_EACH (place, variable->places) {
            int64_t offset;
            if (place->kind == PLACE_REGISTER)
                follow_register(&finder, place);
            else if (place->kind <= PLACE_RELATIVE && frame_offset(&finder, place, &offset))
                follow_memory(&finder, place, offset);
        }
    }
    Frame *frame = &body->frame;
    frame->has_plain_indexes = has_plain_indexes(&finder);
    frame->is_optimised = known->facts->is_optimised;
    VEC_SORT(frame->declared, by_start);
    uint32_t kept = 0;
    VEC_EACH (each, frame->declared)
        if (!kept || by_start(each, &frame->declared.at[kept - 1]))
            frame->declared.at[kept++] = *each;
    frame->declared.count = kept;
    SORTED_SORT(known->labels);
    VEC_COPY(arena, frame->declared);
    VEC_COPY(arena, known->labels);
    VEC_COPY(arena, known->arguments);
}
