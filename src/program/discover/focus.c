// Spares tracing all of a very large file for the sake of a few functions.
//
// Each routine that has an extent starts out skipped. Those that the wanted ones depend on are then
// woken, within budgets: their callees, and their callers, which skimming the code finds. Skimming
// also tells which data beside theirs is used, since that decides where a string ends. What is left
// skipped may return and may change any register.
#include "base/pool.h"
#include "program/discover/discovery.h"

enum {
    // Bytes of code. Analysis reads fewer, but needs to know which of their calls return.
    CALLEE_BUDGET = 640 << 10,
    CALLER_BUDGET = 384 << 10,
    SURE_WAVES = 2,      // of callees, whatever their size
    SHORT_JUMP = 128,    // skimming does not see those
    NEAR_DATA = 8 << 10, // bytes from what a wanted function uses
    RUN_UP = 32,        // bytes in which a decoder finds its way to the true starts of instructions
    STRETCH = 32 << 10, // bytes that are skimmed at once
    OVERLAP = 5,        // of stretches, so that each instruction is whole in one
    GRAIN_SHIFT = 4,    // the sieve has a bit for each 16 bytes,
    SIEVE_BITS = 1 << 22, // and repeats after this many
};

typedef struct {
    uint64_t address;
    uint32_t size;
    VEC(Sighting) sightings;
} Stretch;

typedef struct {
    uint64_t target, from;
    EdgeKind kind; // EDGE_FALL if it only names the address
} Hit;
typedef VEC(Hit) Hits;
typedef VEC(Routine *) Routines;

typedef enum {
    WAKE_CALLEES,
    WAKE_CLOBBERERS,
    WAKE_CALLERS,
    WAKE_NEIGHBOURS,
    ASSUME_REST,
    DONE
} Phase;

struct Focus {
    Routines awake; // the wanted ones, and then the others in the order that analysis takes them
    uint32_t wanted, visited, waves;
    uint64_t spent;
    Phase phase;
    VEC(Stretch) stretches;
};

static void skim_task(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Discovery *d = context;
    Stretch *stretch = &d->focus->stretches.at[index];
    size_t available;
    const uint8_t *bytes = image_bytes(d->image, stretch->address, &available);
    Sighting *found = arena_alloc(scratch, sizeof *found * 2 * stretch->size);
    stretch->sightings.at = found;
    stretch->sightings.count =
        d->arch->skim(d->image, stretch->address, bytes, stretch->size, found);
    VEC_COPY(&d->workers[worker].notes, stretch->sightings);
}

static void skim(Discovery *d) {
    VEC_EACH (section, d->image->sections)
        for (uint64_t at = 0; section->kind == SECTION_CODE && section->bytes && at < section->size;
             at += STRETCH)
            VEC_PUSH(&d->arena, d->focus->stretches,
                     (Stretch){.address = section->address + at,
                               .size = MIN(section->size - at, STRETCH + OVERLAP)});
    pool_for(d->jobs, d->focus->stretches.count, skim_task, d);
}

// The sightings within `radius` of these addresses, and a few more, sorted by target.
static Hits sift(const Focus *focus, const Addresses *targets, uint64_t radius, Arena *arena) {
    uint8_t *sieve = arena_zeroed(arena, SIEVE_BITS / 8);
    VEC_EACH (target, *targets)
        for (uint64_t grain = (*target - MIN(*target, radius)) >> GRAIN_SHIFT;
             grain <= (*target + radius) >> GRAIN_SHIFT; grain++)
            sieve[grain % SIEVE_BITS / 8] |= 1 << grain % 8;
    Hits hits = {0};
    VEC_EACH (stretch, focus->stretches)
        VEC_EACH (seen, stretch->sightings) {
            uint64_t grain = seen->target >> GRAIN_SHIFT;
            if (sieve[grain % SIEVE_BITS / 8] >> grain % 8 & 1)
                VEC_PUSH(arena, hits,
                         (Hit){seen->target, stretch->address + seen->offset,
                               seen->is_call   ? EDGE_CALL
                               : seen->is_jump ? EDGE_JUMP
                                               : EDGE_FALL});
        }
    SORTED_SORT(hits);
    return hits;
}

static uint32_t first_hit(const Hits *hits, uint64_t target) {
    return target ? SORTED_RANK(*hits, target - 1) : 0;
}

static Routine *routine_over(const Discovery *d, uint64_t address) {
    Routine *routine = map_routine_at(d, address);
    return routine ? routine : map_routine_around(d, address);
}

static void wake(Discovery *d, Routine *routine) {
    if (!routine || routine->is_awake)
        return;
    routine->is_awake = true;
    routine->stale |= routine->function.is_skipped;
    routine->function.is_skipped = false;
    d->focus->spent += routine->function.size;
    VEC_PUSH(&d->arena, d->focus->awake, routine);
}

void focus_start(Discovery *d, const Addresses *wanted) {
    static CodeBlock unknown = {.exit = EXIT_TAIL_CALL};
    d->focus = ARENA_NEW(&d->arena, Focus, 1);
    VEC_EACH (start, d->starts) {
        const Extent *extent = map_extent(d, start->address);
        Routine *routine = start->routine;
        if (!extent)
            continue;
        routine->stale = false;
        routine->bounded = routine->examined = routine->function.is_skipped = true;
        routine->reach = routine->end = extent->end;
        routine->function.size = extent->end - start->address;
        routine->function.failure = "it lies too far from the functions that were asked for";
        routine->function.blocks.at = &unknown;
        routine->function.blocks.count = 1;
    }
    VEC_EACH (address, *wanted)
        wake(d, routine_over(d, program_resolve(d->program, *address)));
    d->focus->wanted = d->focus->awake.count;
    d->focus->spent = 0;
    skim(d);
}

// Each of these three returns whether it needs another turn, once what it woke has been traced.
static bool wake_callees(Discovery *d) {
    Focus *focus = d->focus;
    uint32_t end = focus->awake.count;
    bool is_sure = focus->waves++ < SURE_WAVES;
    for (; focus->visited < end && (is_sure || focus->spent < CALLEE_BUDGET); focus->visited++) {
        Routine *routine = focus->awake.at[focus->visited];
        Addresses targets = {0};
        VEC_EACH (transfer, routine->transfers)
            VEC_PUSH(&d->arena, targets, transfer->target);
        SORTED_UNIQUE(targets);
        VEC_EACH (target, targets)
            wake(d, map_routine_at(d, *target));
    }
    return focus->awake.count > end;
}

// A caller may keep a value in any register that the compiler saw the callee leave alone. So what
// a callee leads to must be known, unless that takes in unknown code, which may change them all.
static void wake_beyond(Discovery *d, Routine *callee, Arena *arena) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Routines reached = {0};
    VEC_PUSH(arena, reached, callee);
    for (uint32_t i = 0; i < reached.count; i++) {
        Routine *routine = reached.at[i];
        VEC_EACH (transfer, routine->transfers) {
            if (!transfer_callee(d, transfer))
                return;
            if (g_hash_table_add(seen, transfer->callee))
                VEC_PUSH(arena, reached, transfer->callee);
        }
    }
    VEC_EACH (routine, reached)
        wake(d, *routine);
}

static bool wake_clobberers(Discovery *d, Arena *arena) {
    Focus *focus = d->focus;
    uint32_t before = focus->awake.count;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < focus->wanted; i++) {
        Routine *routine = focus->awake.at[i];
        VEC_EACH (transfer, routine->transfers)
            if (transfer_callee(d, transfer) && g_hash_table_add(seen, transfer->callee))
                wake_beyond(d, transfer->callee, arena);
    }
    focus->visited = 0;
    return focus->awake.count > before;
}

static Addresses addresses_from(const Focus *focus, uint32_t first, Arena *arena) {
    Addresses addresses = {0};
    for (uint32_t i = first; i < focus->awake.count; i++)
        VEC_PUSH(arena, addresses, focus->awake.at[i]->function.address);
    return addresses;
}

static bool wake_callers(Discovery *d, Arena *arena) {
    Focus *focus = d->focus;
    if (focus->spent >= CALLER_BUDGET || focus->visited == focus->awake.count)
        return false;
    Addresses targets = addresses_from(focus, focus->visited, arena);
    Hits hits = sift(focus, &targets, 0, arena);
    focus->visited = focus->awake.count;
    VEC_EACH (target, targets)
        for (uint32_t i = first_hit(&hits, *target);
             i < hits.count && hits.at[i].target == *target && focus->spent < CALLER_BUDGET; i++)
            if (hits.at[i].kind != EDGE_FALL)
                wake(d, routine_over(d, hits.at[i].from));
    return true;
}

static Addresses data_of_wanted(const Discovery *d, Arena *arena) {
    Addresses used = {0};
    Instruction instruction;
    for (uint32_t i = 0; i < d->focus->wanted; i++)
        VEC_EACH (block, d->focus->awake.at[i]->function.blocks)
            for (uint64_t at = block->address;
                 at < block->address + block->size && d->arch->decode(d->image, at, &instruction);
                 at += instruction.length)
                for (unsigned j = 0; j < instruction.reference_count; j++) {
                    uint64_t address = instruction.references[j].address;
                    const ImageSection *section = image_section(d->image, address);
                    if (section && section->kind == SECTION_DATA)
                        VEC_PUSH(arena, used, address);
                }
    SORTED_UNIQUE(used);
    return used;
}

// The address that the instruction over a sighting names, if that is what was seen; or 0.
static uint64_t confirm(const Discovery *d, const Hit *hit) {
    const Extent *extent = map_extent(d, hit->from);
    Instruction instruction = {0};
    for (uint64_t at = extent ? MAX(extent->address, hit->from - RUN_UP) : hit->from;
         at < hit->from; at += instruction.length)
        if (!d->arch->decode(d->image, at, &instruction))
            instruction = (Instruction){.length = 1};
    for (unsigned i = 0; i < instruction.reference_count; i++)
        if (instruction.references[i].address - hit->target <= sizeof(int32_t))
            return instruction.references[i].address;
    return 0;
}

void focus_note_data(Discovery *d) {
    Arena *arena = &d->arena;
    Named *named = d->program->named;
    Addresses used = data_of_wanted(d, arena);
    Hits hits = sift(d->focus, &used, NEAR_DATA, arena);
    uint64_t last = 0;
    VEC_EACH (hit, hits) {
        uint64_t address = hit->kind == EDGE_FALL && hit->target != last ? confirm(d, hit) : 0;
        if (address)
            VEC_PUSH(&named->arena, named->all, address);
        last = address ? hit->target : last;
    }
}

static void wake_neighbours(Discovery *d) {
    const Focus *focus = d->focus;
    for (uint32_t i = 0; i < focus->wanted; i++) {
        uint64_t address = focus->awake.at[i]->function.address;
        for (uint32_t j = SORTED_RANK(d->starts, address + SHORT_JUMP);
             j-- && d->starts.at[j].routine->end + SHORT_JUMP > address;)
            wake(d, d->starts.at[j].routine);
    }
}

// Whether a function has callers that are not analysed decides its prototype. One of each kind
// tells that, so it stands for them all. Nothing says whose a cold part is.
static void assume_rest(Discovery *d, Arena *arena) {
    Routine *anyone = NULL;
    for (uint32_t i = 0; i < d->starts.count && !anyone; i++)
        anyone = d->starts.at[i].routine->function.is_skipped ? d->starts.at[i].routine : NULL;
    Addresses targets = addresses_from(d->focus, 0, arena);
    Hits hits = sift(d->focus, &targets, 0, arena);
    VEC_EACH (target, targets) {
        unsigned kinds = 0;
        for (uint32_t i = first_hit(&hits, *target); i < hits.count && hits.at[i].target == *target;
             i++) {
            const Hit *hit = &hits.at[i];
            if (kinds >> hit->kind & 1)
                continue;
            Routine *from = routine_over(d, hit->from);
            from = from ? from : anyone;
            if (!from || !from->function.is_skipped)
                continue;
            kinds |= 1 << hit->kind;
            if (hit->kind == EDGE_FALL)
                VEC_PUSH(&d->arena, from->taken, *target);
            else
                VEC_PUSH(&d->arena, from->transfers,
                         (Transfer){.target = *target, .kind = hit->kind});
            if (hit->kind == EDGE_CALL)
                map_propose(d, *target, EVIDENCE_CALLED);
        }
    }
}

bool focus_widen(Discovery *d) {
    Focus *focus = d->focus;
    if (!focus || focus->phase == DONE)
        return false;
    Arena arena = {0};
    bool again = false;
    switch (focus->phase) {
    case WAKE_CALLEES: again = wake_callees(d); break;
    case WAKE_CLOBBERERS: again = wake_clobberers(d, &arena); break;
    case WAKE_CALLERS: again = wake_callers(d, &arena); break;
    case WAKE_NEIGHBOURS: wake_neighbours(d); break;
    default: assume_rest(d, &arena); break;
    }
    focus->phase += !again;
    arena_free(&arena);
    return true;
}
