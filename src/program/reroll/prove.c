// The trials that show a plain loop to do what a region does.
#include "program/reroll/reroll.h"

typedef struct {
    const Region *region;
    Run *original, *plain;
    uint32_t first;
    IrRefs outputs;
    IrRefs *given;  // by block: what the region gives when it is left from there
    uint8_t *edges; // by block: a bit for each successor that has been taken
    int64_t latest; // the last count that took a new edge
    int64_t widest; // the first count that reached the main loop
} Proof;

static void note_path(Proof *proof, int64_t count) {
    const Indices *path = &proof->original->path;
    for (uint32_t i = 0; i < path->count; i++) {
        const IrBlock *block = &proof->region->f->blocks.at[path->at[i]];
        unsigned edge = i + 1 < path->count ? indices_find(&block->successors, path->at[i + 1]) : 2;
        if (!(proof->edges[path->at[i]] >> edge & 1))
            proof->latest = MAX(proof->latest, count);
        proof->edges[path->at[i]] |= 1 << edge;
        if (path->at[i] == proof->region->main && !proof->widest)
            proof->widest = count;
    }
}

static bool agree(Proof *proof, Trial trial) {
    Run *original = proof->original, *plain = proof->plain;
    if (!run_enters(original, trial.count))
        return true;
    // Read as unsigned, a negative count is only a large one.
    if (!run_blocks(original, trial, proof->region->entry))
        return trial.count < 0 && original->is_endless;
    note_path(proof, trial.count);
    uint32_t last = original->path.at[original->path.count - 1];
    if (!proof->given[last].count)
        proof->given[last] = region_outputs(proof->region, last);
    if (!run_blocks(plain, trial, proof->first))
        return false;
    for (uint32_t i = 0; i < proof->outputs.count; i++)
        if (!symbol_same(run_value(original, proof->given[last].at[i]),
                         run_value(plain, proof->outputs.at[i])))
            return false;
    return run_same_memory(original, plain);
}

// Goes on to twice the count that last showed something new.
static bool agree_on_counts(Proof *proof, Trial trial) {
    for (proof->latest = MAX(trial.count, 1);
         trial.count <= MAX(2 * proof->latest, proof->latest + proof->region->horizon) + 1;
         trial.count++)
        if (trial.count > LARGEST_COUNT || !agree(proof, trial))
            return false;
    return true;
}

// A mask or a shift may bring in bits of the count that small counts lack, and take no new edge
// until then. These counts are odd and even with each of those bits.
static bool agree_on_large_counts(Proof *proof) {
    static const int64_t counts[] = {85, 170, 255, 320, 387};
    for (unsigned i = 0; i < G_N_ELEMENTS(counts); i++)
        if (!agree(proof, (Trial){.count = counts[i]}) && !proof->original->is_endless &&
            !proof->plain->is_endless)
            return false;
    return true;
}

// The bytes that one base's accesses span, from that base.
typedef struct {
    int64_t low, high;
    unsigned element; // the narrowest access; 0 if there is none
    bool is_stored;
} Stream;

// Returns false if an address has no one base, and yet the order of the accesses could matter.
static bool find_streams(const Proof *proof, Stream *streams) {
    Run *run = proof->original;
    const Region *region = proof->region;
    if (!run_blocks(run, (Trial){.count = proof->widest}, region->entry))
        return false;
    for (uint32_t i = 0; i < run->loads.count + run->stores.count; i++) {
        bool stores = i >= run->loads.count;
        const Access *access = stores ? &run->stores.at[i - run->loads.count] : &run->loads.at[i];
        unsigned base = run_base_of(run, access->address);
        if (base == region->bases.count)
            return false;
        Stream *stream = &streams[base];
        int64_t offset = (int64_t)(access->address - run_value(run, region->bases.at[base]).bits);
        if (!stream->element)
            *stream = (Stream){offset, offset, access->value.size, false};
        *stream = (Stream){MIN(stream->low, offset), MAX(stream->high, offset + access->value.size),
                           MIN(stream->element, access->value.size), stream->is_stored || stores};
    }
    return true;
}

static bool agree_on_overlaps(Proof *proof, int64_t least) {
    const Region *region = proof->region;
    Stream streams[MOST_BASES] = {0};
    if (!find_streams(proof, streams))
        return false;
    for (unsigned moved = 0; moved < region->bases.count; moved++) {
        for (unsigned fixed = 0; fixed < moved; fixed++) {
            const Stream *a = &streams[moved], *b = &streams[fixed];
            if (!a->element || !b->element || !(a->is_stored || b->is_stored) ||
                idioms_apart(region->body, region->f, region->bases.at[moved],
                             region->bases.at[fixed], 1))
                continue;
            Trial trial = {2 * proof->widest + 1, moved, fixed, .distance = b->low - a->high};
            int64_t step = MIN(a->element, b->element);
            for (; trial.distance <= b->high - a->low; trial.distance += step)
                if (!agree(proof, trial))
                    return false;
            // Overlapping arrays may have a loop of their own.
            for (int64_t side = -step; side <= step; side += 2 * step)
                if (!agree_on_counts(
                        proof, (Trial){least, moved, fixed, .distance = b->low - a->low + side}))
                    return false;
        }
    }
    return true;
}

bool region_prove(const Region *region, Run runs[2], uint32_t first, IrRefs outputs,
                  int64_t least) {
    Arena *arena = region->f->arena;
    Proof proof = {region,
                   &runs[0],
                   &runs[1],
                   first,
                   outputs,
                   .given = ARENA_NEW(arena, IrRefs, region->block_count),
                   .edges = ARENA_NEW(arena, uint8_t, region->block_count)};
    if (!agree_on_counts(&proof, (Trial){.count = least}) || !proof.widest ||
        !agree(&proof, (Trial){.count = -1}) ||
        (region->stores && !agree_on_overlaps(&proof, least)))
        return false;
    // A block that no trial has reached might do anything.
    VEC_EACH (index, region->blocks)
        if (!proof.edges[*index])
            return false;
    return agree_on_large_counts(&proof);
}
