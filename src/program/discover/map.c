// What lies where in the code: stubs, extents and the starts of functions.
#include "program/discover/discovery.h"

bool map_is_code(const Discovery *d, uint64_t address) {
    const ImageSection *section = image_section(d->image, address);
    return section && section->kind == SECTION_CODE && section->bytes;
}

const Extent *map_extent(const Discovery *d, uint64_t address) {
    uint32_t rank = SORTED_RANK(d->extents, address);
    return rank && address < d->extents.at[rank - 1].end ? &d->extents.at[rank - 1] : NULL;
}

uint64_t map_next_boundary(const Discovery *d, uint64_t address) {
    const ImageSection *section = image_section(d->image, address);
    uint64_t boundary = section ? section->address + section->size : address;
    uint32_t start = SORTED_RANK(d->starts, address);
    if (start < d->starts.count)
        boundary = MIN(boundary, d->starts.at[start].address);
    uint32_t extent = SORTED_RANK(d->extents, address);
    return extent < d->extents.count ? MIN(boundary, d->extents.at[extent].address) : boundary;
}

Routine *map_routine_at(const Discovery *d, uint64_t address) {
    const Start *start = SORTED_FIND(d->starts, address);
    return start ? start->routine : NULL;
}

Routine *map_routine_around(const Discovery *d, uint64_t address) {
    uint32_t rank = SORTED_RANK(d->starts, address);
    Routine *routine = rank ? d->starts.at[rank - 1].routine : NULL;
    if (!routine || routine->function.address == address)
        return NULL;
    return address < (routine->bounded ? routine->end : routine->reach) ? routine : NULL;
}

Routine *transfer_callee(const Discovery *d, Transfer *transfer) {
    if (!transfer->callee && transfer->target)
        transfer->callee = map_routine_at(d, transfer->target);
    const Routine *callee = transfer->callee;
    return callee && function_is_resolver(&callee->function) ? NULL : transfer->callee;
}

void map_propose(Discovery *d, uint64_t address, unsigned evidence) {
    Routine *known = map_routine_at(d, address);
    if (known)
        known->evidence |= evidence;
    else if (map_is_code(d, address) &&
             (evidence & EVIDENCE_SURE || !SORTED_FIND(d->dropped, address)))
        VEC_PUSH(&d->arena, d->candidates, (Candidate){address, evidence});
}

bool map_commit(Discovery *d) {
    SORTED_SORT(d->candidates);
    uint32_t known = d->starts.count;
    Routine *routine = NULL;
    VEC_EACH (candidate, d->candidates) {
        if (!routine || routine->function.address != candidate->address) {
            routine = ARENA_NEW(&d->arena, Routine, 1);
            routine->function.address = candidate->address;
            routine->function.symbol = image_symbol_at(d->image, candidate->address);
            routine->stale = true;
            VEC_PUSH(&d->arena, d->starts, (Start){candidate->address, routine});
            VEC_PUSH(&d->arena, d->fresh, candidate->address);
        }
        routine->evidence |= candidate->evidence;
    }
    d->candidates.count = 0;
    if (routine && known)
        SORTED_SORT(d->starts);
    uint32_t kept = 0;
    VEC_EACH (start, d->starts)
        if (!start->routine->dropped) {
            start->routine->index = kept;
            d->starts.at[kept++] = *start;
        }
    d->starts.count = kept;
    return routine != NULL;
}

// A stub is the straight code that leads to a jump through a slot. Unlike other code, it may read a
// slot that the loader writes late.
static void add_stubs(Discovery *d, const ImageSection *section) {
    Program *program = d->program;
    uint64_t first = section->address;
    Instruction instruction;
    for (uint64_t at = first; at - section->address < section->size; at += instruction.length) {
        if (!d->arch->decode(d->image, at, &instruction))
            return;
        if (instruction.flow == FLOW_NEXT && !instruction.padding)
            continue;
        uint64_t target = 0;
        if (instruction.flow == FLOW_JUMP && instruction.indirect && instruction.reference_count &&
            image_read(d->image, instruction.references[0].address, d->image->pointer_size,
                       &target) &&
            target)
            VEC_PUSH(&program->arena, program->stubs, (Stub){first, target});
        first = at + instruction.length;
    }
}

static bool is_cold_name(const char *name) {
    const char *suffix = strstr(name, ".cold");
    return suffix && (suffix[5] == '\0' || suffix[5] == '.');
}

static void add_extent(Discovery *d, uint64_t address, uint64_t size, bool is_part) {
    if (!size || !map_is_code(d, address))
        return;
    const ImageSection *section = image_section(d->image, address);
    size = MIN(size, section->size - (address - section->address));
    VEC_PUSH(&d->arena, d->extents, (Extent){address, address + size, is_part});
}

static void merge_extents(Discovery *d) {
    SORTED_SORT(d->extents);
    uint32_t kept = 0;
    VEC_EACH (extent, d->extents) {
        Extent *last = kept ? &d->extents.at[kept - 1] : NULL;
        if (last && extent->address < last->end) {
            last->end = MAX(last->end, extent->end);
            // A symbol knows better than the unwind range that it names.
            if (extent->address == last->address)
                last->is_part = extent->is_part;
        } else {
            d->extents.at[kept++] = *extent;
        }
    }
    d->extents.count = kept;
}

void map_code(Discovery *d) {
    const Image *image = d->image;
    VEC_EACH (section, image->sections)
        if (section->kind == SECTION_STUBS)
            add_stubs(d, section);
    VEC_EACH (range, image->unwind)
        add_extent(d, range->address, range->size, range->mid_frame);
    VEC_EACH (symbol, image->symbols) {
        bool is_function =
            symbol->kind == SYMBOL_FUNCTION || (symbol->kind == SYMBOL_UNKNOWN && symbol->exported);
        if (symbol->imported || !is_function)
            continue;
        bool is_part = !symbol->exported && is_cold_name(symbol->name);
        add_extent(d, symbol->address, symbol->size, is_part);
        if (!is_part)
            map_propose(d, symbol->address, EVIDENCE_DECLARED);
    }
    merge_extents(d);
    VEC_EACH (extent, d->extents)
        if (!extent->is_part)
            map_propose(d, extent->address, EVIDENCE_LAYOUT);
    const uint64_t entries[] = {image->entry, image->init, image->fini};
    for (unsigned i = 0; i < G_N_ELEMENTS(entries); i++)
        if (entries[i])
            map_propose(d, entries[i], EVIDENCE_DECLARED);
    VEC_EACH (constructor, image->constructors)
        map_propose(d, *constructor, EVIDENCE_DECLARED);
    VEC_EACH (destructor, image->destructors)
        map_propose(d, *destructor, EVIDENCE_DECLARED);
    VEC_EACH (stub, d->program->stubs)
        map_propose(d, stub->target, EVIDENCE_CALLED);
}
