// Finds the functions that never return. None is thought to until a path shows it, so a group
// that only calls itself is found too.
#include "program/discover/discovery.h"

// A place in a routine that some path from its entry reaches.
typedef struct {
    Routine *routine;
    uint32_t block, transfer;
} Place;

typedef VEC(Place) Places;

typedef struct {
    bool returns;
    bool *reached;  // by block
    Places waiting; // just after calls of it
} Progress;

typedef struct {
    Discovery *d;
    Arena arena;
    Progress *progress; // by routine
    Places work;
} Search;

static bool library_says_fatal(const Discovery *d, const ImageSymbol *symbol) {
    const LibraryEntry *entry = library_find(d->program->types, symbol->name);
    // The C++ library has a family of std::__throw_ functions.
    return (entry && entry->no_return) ||
           (g_str_has_prefix(symbol->name, "_ZSt") && strstr(symbol->name, "__throw_"));
}

void no_return_find_imports(Discovery *d) {
    VEC_EACH (symbol, d->image->symbols) {
        if (!symbol->imported || symbol->kind == SYMBOL_OBJECT)
            continue;
        if (library_says_fatal(d, symbol))
            VEC_PUSH(&d->arena, d->fatal_imports, symbol->address);
        else if (g_str_equal(symbol->name, "error") || g_str_equal(symbol->name, "error_at_line"))
            VEC_PUSH(&d->arena, d->exiting_imports, symbol->address);
    }
}

// A function that leaves by a computed jump, as longjmp does, is known only by its name. One that
// plainly returns is the user's own namesake.
static bool is_fatal_by_name(const Discovery *d, const Function *function) {
    if (!d->image->is_static || !function->symbol)
        return false;
    VEC_EACH (block, function->blocks)
        if (block->exit == EXIT_RETURN)
            return false;
    return library_says_fatal(d, function->symbol);
}

static void mark_returning(Search *s, const Routine *routine) {
    Progress *progress = &s->progress[routine->index];
    progress->returns = true;
    VEC_EACH (place, progress->waiting)
        VEC_PUSH(&s->arena, s->work, *place);
}

static void enter_block(Search *s, Routine *routine, uint32_t block) {
    bool *reached = &s->progress[routine->index].reached[block];
    if (*reached)
        return;
    *reached = true;
    uint32_t low = 0;
    for (uint32_t high = routine->transfers.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (routine->transfers.at[middle].block < block)
            low = middle + 1;
        else
            high = middle;
    }
    VEC_PUSH(&s->arena, s->work, (Place){routine, block, low});
}

static void advance(Search *s, Place place) {
    Routine *routine = place.routine;
    const CodeBlock *block = &routine->function.blocks.at[place.block];
    if (s->progress[routine->index].returns || block->exit == EXIT_NO_RETURN)
        return;
    while (place.transfer < routine->transfers.count &&
           routine->transfers.at[place.transfer].block == place.block) {
        Transfer *transfer = &routine->transfers.at[place.transfer++];
        const Routine *callee = transfer_callee(s->d, transfer);
        if (!callee && SORTED_FIND(s->d->fatal_imports, transfer->target))
            return;
        if (callee && !s->progress[callee->index].returns) {
            VEC_PUSH(&s->arena, s->progress[callee->index].waiting, place);
            return;
        }
    }
    if (block->exit == EXIT_RETURN || block->exit == EXIT_TAIL_CALL)
        mark_returning(s, routine);
    VEC_EACH (successor, block->successors)
        enter_block(s, routine, *successor);
}

// Whether the routine's trace goes on past a call that is now known not to return.
static bool outlives_call(const Discovery *d, Routine *routine) {
    VEC_EACH (transfer, routine->transfers) {
        const Routine *callee = transfer->kind == EDGE_CALL ? transfer_callee(d, transfer) : NULL;
        if (!callee || !callee->function.no_return)
            continue;
        const CodeBlock *block = &routine->function.blocks.at[transfer->block];
        bool is_last = transfer + 1 == transfer_end || transfer[1].block != transfer->block;
        if (block->exit != EXIT_NO_RETURN || !is_last)
            return true;
    }
    return false;
}

bool no_return_update(Discovery *d) {
    Search s = {.d = d};
    s.progress = ARENA_NEW(&s.arena, Progress, d->starts.count);
    VEC_EACH (start, d->starts) {
        Routine *routine = start->routine;
        const Function *function = &routine->function;
        if (function->no_return || is_fatal_by_name(d, function))
            continue;
        s.progress[routine->index].reached = ARENA_NEW(&s.arena, bool, function->blocks.count);
        if (function->failure)
            mark_returning(&s, routine);
        else
            enter_block(&s, routine, 0);
        while (s.work.count)
            advance(&s, s.work.at[--s.work.count]);
    }
    bool found = false;
    VEC_EACH (start, d->starts) {
        bool no_return = !s.progress[start->routine->index].returns;
        found |= no_return != start->routine->function.no_return;
        start->routine->function.no_return = no_return;
    }
    arena_free(&s.arena);
    bool any_stale = false;
    VEC_EACH (start, d->starts)
        any_stale |= start->routine->stale =
            found && !start->routine->function.is_skipped && outlives_call(d, start->routine);
    return any_stale;
}
