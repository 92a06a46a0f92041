// Runs blocks with known counts and addresses, and unknown data.
#include "program/reroll/reroll.h"

enum { LONGEST_PATH = 2 * LARGEST_COUNT, MOST_ACCESSES = 8 * LARGEST_COUNT, ZONE_BITS = 20 };
enum { WORD = 4, BUCKETS = 1024 };

// No sum, difference or multiple of these is another of them.
static const uint64_t zones[MOST_BASES] = {37, 41, 43, 47, 53, 59};

unsigned run_base_of(const Run *run, uint64_t address) {
    unsigned base = 0;
    while (base < run->region->bases.count &&
           zones[base] != (address + (1 << (ZONE_BITS - 1))) >> ZONE_BITS)
        base++;
    return base;
}

static Symbol leaf(const Run *run, IrRef ref) {
    const IrFunc *f = run->region->f;
    const IrNode *node = &f->nodes[ref];
    bool is_place = node->op == IR_FRAME || node->op == IR_ADDR;
    for (unsigned i = 0; i < run->region->bases.count; i++) {
        const IrNode *base = &f->nodes[run->region->bases.at[i]];
        if (base != node && !(is_place && base->op == node->op))
            continue;
        const Trial *trial = &run->trial;
        uint64_t number = i == trial->moved && i != trial->fixed
                              ? (zones[trial->fixed] << ZONE_BITS) + trial->distance
                              : zones[i] << ZONE_BITS;
        Symbol value = symbol_known(node->size, number + node->imm - base->imm);
        value.is_placed = true;
        return value;
    }
    return symbol_unknown(node->size, ref);
}

static const Memo *recall(Run *run, IrRef ref);

static Memo operation(Run *run, const IrNode *node) {
    const IrFunc *f = run->region->f;
    Symbol operands[3], compared[2];
    bool is_fixed = true;
    unsigned count = ir_ops[node->op].operands;
    for (unsigned i = 0; i < count; i++) {
        const Memo *operand = recall(run, node->in[i]);
        operands[i] = operand->value;
        is_fixed &= operand->is_fixed;
    }
    const IrNode *test = &f->nodes[node->a];
    for (unsigned i = 0; node->op == IR_SELECT && test->op >= IR_ULT && test->op <= IR_SLE && i < 2;
         i++)
        compared[i] = recall(run, test->in[i])->value;
    --*run->region->budget;
    return (Memo){symbol_apply(run->scratch, f, node, operands, compared), run->now, is_fixed};
}

static void refresh(Run *run, IrRef ref, Memo *memo) {
    const IrFunc *f = run->region->f;
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_CONST || ref == run->region->count) {
        uint64_t number = node->op == IR_CONST ? node->imm : (uint64_t)run->trial.count;
        *memo = (Memo){symbol_known(node->size, number), run->now, true};
    } else if (node->op >= IR_ADD && !(ir_properties(f, node) & IR_PINNED)) {
        *memo = operation(run, node);
    } else if (memo->time < run->start) {
        *memo = (Memo){leaf(run, ref), run->now, true};
    }
}

static const Memo *recall(Run *run, IrRef ref) {
    Memo *memo = &run->memos.at[ref];
    if (memo->time < (memo->is_fixed ? run->start : run->now))
        refresh(run, ref, memo);
    return memo;
}

Symbol run_value(Run *run, IrRef ref) {
    return recall(run, ref)->value;
}

// Gives a phi or a pinned node its value. The count has its own, even if the region computes it.
static void assign(Run *run, IrRef ref, Symbol value) {
    if (ref != run->region->count)
        run->memos.at[ref] = (Memo){value, run->now, false};
}

static uint32_t *bucket_of(const Accesses *accesses, uint64_t word) {
    return &accesses->buckets[word % BUCKETS];
}

static uint64_t zone_bit(uint64_t address) {
    return (uint64_t)1 << ((address + (1 << (ZONE_BITS - 1))) >> ZONE_BITS) % 64;
}

static void clear(Arena *arena, Accesses *accesses) {
    if (!accesses->buckets)
        accesses->buckets = ARENA_NEW(arena, uint32_t, BUCKETS);
    VEC_EACH (access, *accesses)
        *bucket_of(accesses, access->address / WORD) = 0;
    accesses->zones = accesses->widest = accesses->count = 0;
}

static void add_access(Arena *arena, Accesses *accesses, uint64_t address, Symbol value) {
    uint32_t *bucket = bucket_of(accesses, address / WORD);
    VEC_PUSH(arena, *accesses, (Access){address, value, *bucket});
    *bucket = accesses->count;
    accesses->zones |= zone_bit(address);
    accesses->widest = MAX(accesses->widest, value.size);
}

void run_start(Run *run, Trial trial) {
    const IrFunc *f = run->region->f;
    while (run->memos.count < f->count)
        VEC_PUSH(f->arena, run->memos, (Memo){0});
    arena_reset(run->scratch);
    run->trial = trial;
    run->start = ++run->now;
    run->path.count = 0;
    clear(f->arena, &run->loads);
    clear(f->arena, &run->stores);
    run->is_endless = false;
}

bool run_enters(Run *run, int64_t count) {
    enum { FARTHEST = 24 };
    const IrFunc *f = run->region->f;
    run_start(run, (Trial){.count = count});
    for (uint32_t index = run->region->entry, i = 0; index && i < FARTHEST; i++) {
        const IrBlock *block = &f->blocks.at[index], *before = &f->blocks.at[block->dominator];
        uint32_t entries = 0;
        VEC_EACH (from, block->predecessors)
            entries += ir_common_dominator(f, *from, index) != index;
        if (entries == 1 && ir_op(f, before->exit) == IR_BRANCH) {
            // What the bases were given says nothing of the tests before the region.
            Region unplaced = *run->region;
            const Region *own = run->region;
            unplaced.bases.count = 0;
            run->region = &unplaced;
            Symbol test = run_value(run, f->nodes[before->exit].a);
            run->region = own;
            if (test.is_known && before->successors.at[!test.bits] != index)
                return false;
        }
        index = block->dominator;
    }
    return true;
}

// The last access that touches any of these bytes, or NULL.
static const Access *last_touching(const Accesses *accesses, uint64_t address, unsigned size) {
    uint32_t last = 0;
    uint64_t first = address - (accesses->widest - 1);
    if (!(accesses->zones & (zone_bit(first) | zone_bit(address + size))))
        return NULL;
    for (unsigned i = 0; i <= (first % WORD + accesses->widest + size - 2) / WORD; i++) {
        for (uint32_t at = *bucket_of(accesses, first / WORD + i); at > last;) {
            const Access *access = &accesses->at[at - 1];
            if (access->address < address + size && address < access->address + access->value.size)
                last = at;
            at = access->earlier;
        }
    }
    return last ? &accesses->at[last - 1] : NULL;
}

static bool covers(const Access *access, uint64_t address, unsigned size) {
    return access && access->address <= address &&
           address + size <= access->address + access->value.size;
}

static Symbol content(const Run *run, uint64_t address, unsigned size) {
    const Access *store = last_touching(&run->stores, address, size);
    if (!store)
        return symbol_in_memory(size, address);
    if (covers(store, address, size))
        return symbol_piece(store->value, address - store->address, size);
    Symbol low = content(run, address, size / 2),
           high = content(run, address + size / 2, size - size / 2);
    return low.source && high.source == low.source + low.size ? symbol_in_memory(size, low.source)
                                                              : symbol_pair(size, low, high);
}

static bool run_pinned(Run *run, IrRef ref) {
    const IrFunc *f = run->region->f;
    const IrNode *node = &f->nodes[ref];
    if (ir_is_division(node->op)) {
        assign(run, ref, operation(run, node).value);
        return true;
    }
    if (node->op == IR_CALL) {
        Symbol value = symbol_unknown(node->size, node->a);
        for (uint32_t i = 0; i < node->c; i++)
            value = symbol_pair(node->size, value, run_value(run, ir_list(f, ref)[i]));
        assign(run, ref, value);
        return true;
    }
    Symbol address = run_value(run, node->a);
    if (!address.is_known) {
        assign(run, ref, symbol_pair(node->size, address, address));
        return !run->region->stores;
    }
    if (node->op == IR_STORE) {
        add_access(f->arena, &run->stores, address.bits, run_value(run, node->b));
    } else {
        Symbol value = content(run, address.bits, node->size);
        assign(run, ref, value);
        add_access(f->arena, &run->loads, address.bits, value);
    }
    return true;
}

static bool run_block(Run *run, uint32_t from, uint32_t index) {
    const IrFunc *f = run->region->f;
    const IrBlock *block = &f->blocks.at[index];
    uint32_t edge = indices_find(&block->predecessors, from);
    run->inputs.count = 0;
    VEC_EACH (phi, block->phis)
        VEC_PUSH(f->arena, run->inputs, run_value(run, ir_list(f, *phi)[edge]));
    run->now++;
    for (uint32_t i = 0; i < block->phis.count; i++)
        assign(run, block->phis.at[i], run->inputs.at[i]);
    VEC_PUSH(f->arena, run->path, index);
    VEC_EACH (ref, block->pinned)
        if (!run_pinned(run, *ref))
            return false;
    uint32_t longest = run->trial.is_straight ? run->region->blocks.count + 1 : LONGEST_PATH;
    run->is_endless =
        run->path.count > longest || run->loads.count + run->stores.count > MOST_ACCESSES;
    return !run->is_endless && *run->region->budget > 0;
}

bool run_blocks(Run *run, Trial trial, uint32_t block) {
    const IrFunc *f = run->region->f;
    run_start(run, trial);
    VEC_PUSH(f->arena, run->path, block);
    for (uint32_t next; f->blocks.at[block].successors.count; block = next) {
        const IrBlock *from = &f->blocks.at[block];
        Symbol test = from->successors.count > 1 ? run_value(run, f->nodes[from->exit].a)
                                                 : symbol_known(1, 1);
        if (!test.is_known)
            return false;
        next = from->successors.at[!test.bits];
        if (next == run->region->exit)
            break;
        if (!run_block(run, block, next))
            return false;
    }
    return true;
}

static bool same_content(const Run *a, const Run *b, uint64_t address, unsigned size) {
    if (symbol_same(content(a, address, size), content(b, address, size)))
        return true;
    return size > 1 && same_content(a, b, address, size / 2) &&
           same_content(a, b, address + size / 2, size - size / 2);
}

static bool is_touched(const Run *run, uint64_t address) {
    return last_touching(&run->loads, address, 1) || last_touching(&run->stores, address, 1);
}

bool run_same_memory(Run *original, Run *plain) {
    VEC_EACH (store, original->stores)
        if (!same_content(original, plain, store->address, store->value.size))
            return false;
    VEC_EACH (store, plain->stores)
        if (!last_touching(&original->stores, store->address, 1) ||
            !same_content(original, plain, store->address, store->value.size))
            return false;
    VEC_EACH (load, plain->loads)
        if (!is_touched(original, load->address))
            return false;
    return true;
}
