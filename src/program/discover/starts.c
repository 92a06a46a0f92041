// The weaker evidence for and against starts: jumps, taken addresses and cold parts.
#include "base/pool.h"
#include "program/discover/discovery.h"

enum { MAX_SCRAP_SIZE = 10 };

// Whether the routine was traced through what is now another function's start.
static bool runs_over_fresh(const Discovery *d, const Routine *routine) {
    uint64_t address = routine->function.address;
    if (!routine->bounded) {
        uint64_t end = map_next_boundary(d, address);
        if (end < routine->reach || (end < routine->end && routine->has_indirect_jumps))
            return true;
    }
    VEC_EACH (block, routine->function.blocks)
        if (block->size && routine_is_away(routine, block->address) &&
            SORTED_RANK(d->fresh, block->address - 1) !=
                SORTED_RANK(d->fresh, block->address + block->size - 1))
            return true;
    return false;
}

bool starts_recheck(Discovery *d) {
    if (!d->fresh.count)
        return false;
    SORTED_SORT(d->fresh);
    bool any = false;
    VEC_EACH (start, d->starts)
        any |= start->routine->stale = runs_over_fresh(d, start->routine);
    d->fresh.count = 0;
    return any;
}

// Where addresses are guessed, the filling of gaps tests them first.
void starts_propose_taken(Discovery *d, const Routine *routine) {
    for (uint32_t i = 0; !d->image->fixed && i < routine->taken.count; i++) {
        uint64_t taken = routine->taken.at[i];
        if (routine_is_away(routine, taken) && !map_extent(d, taken) &&
            !map_routine_around(d, taken))
            map_propose(d, taken, EVIDENCE_TAKEN);
    }
}

bool starts_add_jumped(Discovery *d) {
    VEC_EACH (start, d->starts)
        VEC_EACH (proposal, start->routine->proposals) {
            const Routine *around = map_routine_around(d, *proposal);
            if (!around || around == start->routine)
                map_propose(d, *proposal, EVIDENCE_JUMPED);
        }
    return map_commit(d);
}

// Gathers the jump tables into the program.
static void list_tables(Discovery *d) {
    Program *program = d->program;
    program->tables.count = 0;
    VEC_EACH (start, d->starts)
        VEC_EACH (table, start->routine->tables)
            if (!start->routine->keeps_tables)
                VEC_PUSH(&program->arena, program->tables, *table);
    SORTED_UNIQUE(program->tables);
}

static bool is_in_table(const Discovery *d, uint64_t address) {
    uint32_t rank = SORTED_RANK(d->program->tables, address);
    const ByteRange *table = rank ? &d->program->tables.at[rank - 1] : NULL;
    return table && address - table->address < table->size;
}

// The addresses in code that the program takes, other than by a jump table.
Addresses starts_list_taken(Discovery *d, Arena *arena) {
    Addresses all = {0};
    list_tables(d);
    VEC_EACH (start, d->starts)
        VEC_EACH (taken, start->routine->taken)
            VEC_PUSH(arena, all, *taken);
    VEC_EACH (pointer, d->code_pointers) {
        uint64_t target = program_resolve(d->program, pointer->target);
        if (!is_in_table(d, pointer->address) && map_is_code(d, target))
            VEC_PUSH(arena, all, target);
    }
    return all;
}

static void mark_taken(Discovery *d) {
    Arena arena = {0};
    Addresses all = starts_list_taken(d, &arena);
    VEC_EACH (start, d->starts)
        start->routine->function.address_taken = false;
    VEC_EACH (taken, all) {
        Routine *routine = map_routine_at(d, *taken);
        if (routine)
            routine->function.address_taken = true;
    }
    arena_free(&arena);
}

// A function whose address is taken may have been traced as the tail of the one before it.
static bool may_be_swallowed(const Discovery *d, uint64_t address) {
    const Routine *around = map_routine_around(d, address);
    if (!around || around->bounded || around->function.failure || map_is_data(d, address))
        return false;
    bool starts_block = false;
    VEC_EACH (block, around->function.blocks) {
        if (block->exit == EXIT_TABLE && around->keeps_tables)
            return false;
        for (uint32_t i = 0; block->exit == EXIT_TABLE && i < block->successors.count; i++)
            if (around->function.blocks.at[block->successors.at[i]].address == address)
                return false;
        starts_block |= block->address == address;
        // Microsoft's exception handlers lie in the midst of their functions.
        VEC_EACH (successor, block->successors) {
            uint64_t to = around->function.blocks.at[*successor].address;
            // A guessed pointer may be a number, and is weaker than a test that leads there.
            if (to == address && block->exit == EXIT_BRANCH && d->image->fixed)
                return false;
            if (MIN(block->address, to) < address && address < MAX(block->address, to) &&
                !routine_is_away(around, to) && !routine_is_away(around, block->address))
                return false;
        }
    }
    return starts_block || !d->image->fixed;
}

bool starts_add_taken(Discovery *d) {
    Arena arena = {0};
    Addresses all = starts_list_taken(d, &arena);
    VEC_EACH (taken, all)
        if (may_be_swallowed(d, *taken))
            map_propose(d, *taken, EVIDENCE_TAKEN);
    arena_free(&arena);
    return map_commit(d);
}

// Whether the routine jumps into the middle of a function, as a cold part or dead code does. The
// function that a cold part belongs to enters its middle too, but from above.
bool starts_strays(const Discovery *d, const Routine *routine) {
    // Hand-written functions share code, but no part of one saves the link register for a call.
    if (routine->calls_from_own_frame)
        return false;
    VEC_EACH (block, routine->function.blocks) {
        const Routine *around = block->size && routine_is_away(routine, block->address)
                                    ? map_routine_around(d, block->address)
                                    : NULL;
        if (around && around != routine &&
            (around->evidence & EVIDENCE_SURE || block->address > routine->function.address))
            return true;
    }
    return false;
}

// Who jumps to a routine.
typedef struct {
    const Routine *from;
    bool from_several, by_branch, by_table, by_fall, with_frame;
} Arrivals;

static bool enters_middle(const Routine *from, const Routine *routine) {
    VEC_EACH (block, from->function.blocks)
        if (block->size && !routine_is_away(routine, block->address))
            return true;
    return false;
}

// Whether it has code between its start and the routine before, as a loop has before its test.
static bool loops_back(const Routine *before, const Routine *routine) {
    VEC_EACH (block, routine->function.blocks)
        if (block->size && block->address >= before->reach &&
            block->address < routine->function.address)
            return true;
    return false;
}

// Too small to have stayed a function, and in the cold section.
static bool is_scrap(const Discovery *d, const Routine *routine) {
    if (routine->function.size > MAX_SCRAP_SIZE)
        return false;
    const Extent *before = map_extent(d, map_before(d, routine->function.address));
    const Extent *after = map_extent(d, routine->end);
    return (before && before->is_part) || (after && after->is_part);
}

// Compilers put cold parts below the rest of the code, and enter them conditionally. A function
// that is only tail-called is entered by plain jumps, or else follows its caller.
static bool is_part(const Discovery *d, const Routine *routine, const Arrivals *arrivals) {
    if (routine->evidence & EVIDENCE_SURE || routine->function.address_taken)
        return false;
    if (arrivals->with_frame || starts_strays(d, routine))
        return true;
    if (!arrivals->from || arrivals->from_several)
        return false;
    const Function *function = &routine->function;
    bool is_below = function->address < arrivals->from->function.address;
    // A search of a gap may have begun in the middle of a function.
    if (!routine->bounded && arrivals->from->index + 1 == routine->index &&
        (arrivals->by_branch || arrivals->by_fall || loops_back(arrivals->from, routine)))
        return true;
    return arrivals->by_table || (arrivals->by_branch && (is_below || function->no_return)) ||
           (is_below && (enters_middle(arrivals->from, routine) || is_scrap(d, routine)));
}

// Hand-written code keeps constants among its instructions, and takes their addresses. Microsoft's
// compiler does so with jump tables.
static bool is_data(const Discovery *d, const Routine *routine) {
    return !routine->bounded && !(routine->evidence & EVIDENCE_SURE) &&
           (routine->has_bad_bytes || is_in_table(d, routine->function.address));
}

bool starts_drop_parts(Discovery *d) {
    mark_taken(d);
    Arrivals *all = g_new0(Arrivals, d->starts.count + 1);
    VEC_EACH (start, d->starts)
        VEC_EACH (transfer, start->routine->transfers) {
            if (transfer->kind == EDGE_CALL || !transfer_callee(d, transfer))
                continue;
            Arrivals *arrivals = &all[transfer->callee->index];
            arrivals->from_several |= arrivals->from && arrivals->from != start->routine;
            arrivals->from = start->routine;
            arrivals->by_branch |= transfer->kind == EDGE_BRANCH;
            arrivals->by_fall |= transfer->kind == EDGE_FALL;
            arrivals->with_frame |= transfer->keeps_frame;
            arrivals->by_table |= transfer->kind == EDGE_ENTRY;
        }
    uint32_t known = d->dropped.count;
    VEC_EACH (start, d->starts)
        if (is_data(d, start->routine) || is_part(d, start->routine, &all[start->routine->index])) {
            start->routine->dropped = d->has_dropped = true;
            VEC_PUSH(&d->arena, d->dropped, start->address);
        }
    g_free(all);
    if (d->dropped.count == known)
        return false;
    for (uint32_t i = known; i < d->dropped.count; i++) {
        Extent *extent = SORTED_FIND(d->extents, d->dropped.at[i]);
        if (extent)
            extent->is_part = true;
    }
    SORTED_SORT(d->dropped);
    Routine *previous = NULL;
    VEC_EACH (start, d->starts) {
        Routine *routine = start->routine;
        VEC_EACH (transfer, routine->transfers)
            routine->stale |= transfer->callee && transfer->callee->dropped;
        VEC_EACH (block, routine->function.blocks)
            routine->stale |=
                routine->has_indirect_jumps && routine_is_away(routine, block->address);
        // The home of the routine before it grows.
        if (routine->dropped && previous && !previous->bounded)
            previous->stale = true;
        previous = routine->dropped ? previous : routine;
    }
    map_commit(d);
    return true;
}
