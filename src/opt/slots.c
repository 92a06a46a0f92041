// Stack slots: finding them, and turning their loads and stores into SSA values.
#include "opt/frame.h"

typedef struct {
    int64_t start, end;
    IrRef ref;
} Access;

static bool frame_access(const IrFunc *f, IrRef ref, Access *access) {
    const IrNode *node = &f->nodes[ref];
    if ((node->op != IR_LOAD && node->op != IR_STORE) || ir_op(f, node->a) != IR_FRAME)
        return false;
    int64_t start = (int64_t)f->nodes[node->a].imm;
    *access = (Access){start, start + ir_size(f, node->op == IR_LOAD ? ref : node->b), ref};
    return true;
}

static int by_start(const void *left, const void *right) {
    const Access *a = left, *b = right;
    return a->start != b->start ? (a->start < b->start ? -1 : 1) : (int)a->ref - (int)b->ref;
}

static void describe(const IrFunc *f, Slots *slots) {
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (!slots->uses[ref])
            continue;
        for (uint32_t i = 0, count = ir_operand_count(node); i < count; i++) {
            uint32_t read = slots->of_node[ir_operand(f, node, i)];
            if (read && (node->op != IR_STORE || i == 0))
                slots->slots.at[read - 1].computed_with = true;
        }
        if (!slots->of_node[ref])
            continue;
        Slot *slot = &slots->slots.at[slots->of_node[ref] - 1];
        slot->loaded |= node->op == IR_LOAD && node->aux != LOAD_FREES;
        slot->stored |= node->op == IR_STORE;
        if (!slot->first)
            slot->first = ref;
        if (node->op != IR_STORE)
            continue;
        const IrNode *value = &f->nodes[ir_unresized(f, node->b)];
        slot->stored_first |= slot->first == ref;
        slot->holds_argument |= slot->first == ref && value->op == IR_PARAM;
        for (unsigned i = 0; i < ir_ops[value->op].operands && value->op != IR_LOAD; i++)
            slot->counts |= slots->of_node[value->in[i]] == slots->of_node[ref];
    }
}

static void find_brief(const IrFunc *f, Slots *slots) {
    uint32_t *stretches = ARENA_NEW(f->arena, uint32_t, slots->slots.count), stretch = 0;
    for (uint32_t block = 0; block < f->blocks.count; block++) {
        stretch++;
        VEC_EACH (ref, f->blocks.at[block].pinned) {
            uint32_t index = slots->of_node[*ref];
            stretch += ir_op(f, *ref) == IR_CALL;
            if (!index--)
                continue;
            Slot *slot = &slots->slots.at[index];
            bool stores = ir_op(f, *ref) == IR_STORE;
            if (!stretches[index]) {
                stretches[index] = stretch;
                slot->brief_in = stores && slot->loaded ? block + 1 : 0;
            } else if (stores || stretches[index] != stretch) {
                slot->brief_in = 0;
            }
        }
    }
}

Slots slots_find(const IrFunc *f) {
    Slots slots = {.of_node = ARENA_NEW(f->arena, uint32_t, f->count), .uses = ir_count_uses(f)};
    VEC(Access) accesses = {0};
    Access access;
    for (IrRef ref = 1; ref < f->count; ref++)
        if (slots.uses[ref] && frame_access(f, ref, &access))
            VEC_PUSH(f->arena, accesses, access);
    if (!accesses.count)
        return slots;
    qsort(accesses.at, accesses.count, sizeof access, by_start);
    VEC_EACH (next, accesses) {
        if (!slots.slots.count || next->start >= slots.slots.at[slots.slots.count - 1].end)
            VEC_PUSH(f->arena, slots.slots, (Slot){.start = next->start, .end = next->end});
        Slot *slot = &slots.slots.at[slots.slots.count - 1];
        slot->end = MAX(slot->end, next->end);
        slot->sizes |= next->end - next->start == 10 ? 16 : next->end - next->start;
        slots.of_node[next->ref] = slots.slots.count;
    }
    describe(f, &slots);
    if (f->keeps_blocks)
        find_brief(f, &slots);
    return slots;
}

// A slot is held in cells, each one SSA variable. Most slots are one cell.
typedef struct {
    int64_t start;
    unsigned size;
} Cell;

typedef struct {
    IrRef phi;
    uint32_t cell;
} OpenPhi;

typedef struct {
    IrFunc *f;
    VEC(Cell) cells;
    uint32_t *first_cell; // by slot
    GHashTable *values;   // the latest value of each cell in each block
    VEC(OpenPhi) open;
} Promotion;

static gpointer key(const Promotion *promotion, uint32_t block, uint32_t cell) {
    return GSIZE_TO_POINTER((gsize)block * promotion->cells.count + cell);
}

static void write_cell(Promotion *promotion, uint32_t block, uint32_t cell, IrRef value) {
    g_hash_table_insert(promotion->values, key(promotion, block, cell), GUINT_TO_POINTER(value));
}

// Blocks are rewritten in order, so a lone predecessor has always been rewritten already.
static IrRef read_cell(Promotion *promotion, uint32_t block, uint32_t cell) {
    IrFunc *f = promotion->f;
    IrRef value =
        GPOINTER_TO_UINT(g_hash_table_lookup(promotion->values, key(promotion, block, cell)));
    if (value)
        return value;
    const Indices *predecessors = &f->blocks.at[block].predecessors;
    if (predecessors->count == 0) {
        value = ir_undef(f, promotion->cells.at[cell].size);
    } else if (predecessors->count == 1) {
        value = read_cell(promotion, predecessors->at[0], cell);
    } else {
        value = ir_phi(f, block, promotion->cells.at[cell].size);
        VEC_PUSH(f->arena, promotion->open, (OpenPhi){value, cell});
    }
    write_cell(promotion, block, cell, value);
    return value;
}

static void add_cells(Promotion *promotion, const Slot *slot) {
    Arena *arena = promotion->f->arena;
    int64_t length = slot->end - slot->start;
    if (length == 10 && slot->sizes == 16) {
        VEC_PUSH(arena, promotion->cells, (Cell){slot->start, 10});
        return;
    }
    for (int64_t start = slot->start; start < slot->end;) {
        unsigned size = 8;
        while (size > slot->end - start)
            size /= 2;
        VEC_PUSH(arena, promotion->cells, (Cell){start, size});
        start += size;
    }
}

IrRef slots_overlay(IrFunc *f, IrRef into, int64_t into_start, IrRef from, int64_t from_start) {
    int64_t start = MAX(into_start, from_start);
    int64_t end = MIN(into_start + ir_size(f, into), from_start + ir_size(f, from));
    while (start < end) {
        unsigned size = end - start == 10 ? 10 : 8;
        while (size > end - start)
            size /= 2;
        into =
            ir_insert(f, into, ir_extract(f, from, start - from_start, size), start - into_start);
        start += size;
    }
    return into;
}

static void rewrite(Promotion *promotion, uint32_t slot, Access access) {
    IrFunc *f = promotion->f;
    IrNode node = ir_node(f, access.ref);
    IrRef loaded = node.op == IR_LOAD ? ir_undef(f, node.size) : 0;
    f->site = f->sites[access.ref];
    for (uint32_t i = promotion->first_cell[slot]; i < promotion->first_cell[slot + 1]; i++) {
        Cell cell = promotion->cells.at[i];
        if (cell.start >= access.end || cell.start + cell.size <= access.start)
            continue;
        if (loaded) {
            loaded = slots_overlay(f, loaded, access.start, read_cell(promotion, f->block, i),
                                   cell.start);
            continue;
        }
        bool covers = access.start <= cell.start && access.end >= cell.start + cell.size;
        IrRef old = covers ? ir_undef(f, cell.size) : read_cell(promotion, f->block, i);
        write_cell(promotion, f->block, i,
                   slots_overlay(f, old, cell.start, ir_resolve(f, node.b), access.start));
    }
    if (loaded)
        ir_replace(f, access.ref, loaded);
    else
        ir_delete(f, access.ref);
}

void slots_promote(IrFunc *f, const Slots *slots) {
    Promotion promotion = {.f = f,
                           .first_cell = ARENA_NEW(f->arena, uint32_t, slots->slots.count + 1),
                           .values = g_hash_table_new(NULL, NULL)};
    for (uint32_t i = 0; i < slots->slots.count; i++) {
        if (!slots->slots.at[i].in_memory)
            add_cells(&promotion, &slots->slots.at[i]);
        promotion.first_cell[i + 1] = promotion.cells.count;
    }
    Access access;
    for (f->block = 0; f->block < f->blocks.count; f->block++) {
        VEC_EACH (ref, f->blocks.at[f->block].pinned) {
            uint32_t slot = slots->of_node[*ref];
            if (slot && !slots->slots.at[slot - 1].in_memory && frame_access(f, *ref, &access))
                rewrite(&promotion, slot - 1, access);
        }
    }
    while (promotion.open.count) {
        OpenPhi open = promotion.open.at[--promotion.open.count];
        f->site = f->sites[open.phi];
        const Indices *predecessors = &f->blocks.at[f->nodes[open.phi].imm].predecessors;
        for (uint32_t i = 0; i < predecessors->count; i++) {
            IrRef value = read_cell(&promotion, predecessors->at[i], open.cell);
            ir_list(f, open.phi)[i] = value;
        }
    }
    g_hash_table_destroy(promotion.values);
    f->keeps_flags = f->keeps_blocks;
}
