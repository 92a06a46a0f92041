// What lies where in the code: stubs, extents and the starts of functions.
#include "image/code.h"
#include "program/discover/discovery.h"

bool map_is_code(const Discovery *d, uint64_t address) {
    const ImageSection *section = image_section(d->image, address);
    return section && section->kind == SECTION_CODE && section->bytes;
}

static bool is_literal(const Image *image, uint64_t byte) {
    uint32_t rank = SORTED_RANK(image->literals, byte);
    const ImageRange *literal = rank ? &image->literals.at[rank - 1] : NULL;
    return literal && byte - literal->address < literal->size;
}

bool map_is_data(const Discovery *d, uint64_t address) {
    const Image *image = d->image;
    uint64_t byte = map_byte(d, address);
    return is_literal(image, byte) || byte % d->arch->code_alignment ||
           (address != image_code_address(image, address) && !map_routine_at(d, address));
}

const Extent *map_extent(const Discovery *d, uint64_t address) {
    uint32_t rank = SORTED_RANK(d->extents, address | d->image->mode_bit);
    const Extent *extent = rank ? &d->extents.at[rank - 1] : NULL;
    return extent && address < map_byte(d, extent->end) ? extent : NULL;
}

uint64_t map_next_boundary(const Discovery *d, uint64_t address) {
    const ImageSection *section = image_section(d->image, address);
    uint64_t boundary = section ? section->address + section->size : address;
    uint64_t bit = d->image->mode_bit;
    uint32_t start = SORTED_RANK(d->starts, address | bit);
    if (start < d->starts.count)
        boundary = MIN(boundary, d->starts.at[start].address);
    uint32_t extent = SORTED_RANK(d->extents, address | bit);
    if (extent < d->extents.count)
        boundary = MIN(boundary, d->extents.at[extent].address);
    return map_byte(d, boundary) | (address & bit);
}

Routine *map_routine_at(const Discovery *d, uint64_t address) {
    const Start *start = SORTED_FIND(d->starts, address);
    return start ? start->routine : NULL;
}

Routine *map_routine_around(const Discovery *d, uint64_t address) {
    uint32_t rank = SORTED_RANK(d->starts, address | d->image->mode_bit);
    Routine *routine = rank ? d->starts.at[rank - 1].routine : NULL;
    if (!routine || routine->function.address == address)
        return NULL;
    return address < map_byte(d, routine->bounded ? routine->end : routine->reach) ? routine : NULL;
}

Routine *transfer_callee(const Discovery *d, Transfer *transfer) {
    if (!transfer->callee && transfer->target)
        transfer->callee = map_routine_at(d, transfer->target);
    const Routine *callee = transfer->callee;
    return callee && function_is_resolver(&callee->function) ? NULL : transfer->callee;
}

void map_propose(Discovery *d, uint64_t address, unsigned evidence) {
    address = program_resolve(d->program, address);
    Routine *known = map_routine_at(d, address);
    if (known)
        known->evidence |= evidence;
    else if (map_is_code(d, address) && !is_literal(d->image, map_byte(d, address)) &&
             (evidence & EVIDENCE_SURE || !SORTED_FIND(d->dropped, address)))
        VEC_PUSH(&d->arena, d->candidates, (Candidate){address, evidence});
}

// Takes the stubs out of the candidates. True if there were any.
static bool claim_stubs(Discovery *d) {
    uint32_t kept = 0;
    uint64_t tried = 0;
    VEC_EACH (candidate, d->candidates) {
        const ByteRange *last =
            d->stub_code.count ? &d->stub_code.at[d->stub_code.count - 1] : NULL;
        bool is_within = last && map_byte(d, candidate->address) - last->address < last->size &&
                         (candidate->address == tried || candidate->evidence == EVIDENCE_LAYOUT);
        bool is_stub =
            is_within || (candidate->address != tried && stubs_claim(d, candidate->address));
        tried = candidate->address;
        if (!is_stub)
            d->candidates.at[kept++] = *candidate;
    }
    d->candidates.count = kept;
    VEC_EACH (stub, d->new_stubs)
        map_propose(d, stub->target, EVIDENCE_CALLED);
    return stubs_commit(d);
}

bool map_commit(Discovery *d) {
    if (!d->candidates.count && !d->has_dropped)
        return stubs_commit(d);
    d->has_dropped = false;
    SORTED_SORT(d->candidates);
    bool has_stubs = claim_stubs(d);
    if (has_stubs)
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
    return routine || has_stubs;
}

static bool is_cold_name(const char *name) {
    const char *suffix = strstr(name, ".cold");
    return suffix && (suffix[5] == '\0' || suffix[5] == '.');
}

static void add_extent(Discovery *d, uint64_t address, uint64_t size, bool is_part) {
    if (!size || !map_is_code(d, address))
        return;
    const ImageSection *section = image_section(d->image, address);
    size = MIN(size, section->size - (map_byte(d, address) - section->address));
    VEC_PUSH(&d->arena, d->extents, (Extent){address, address + size, is_part});
}

static void merge_extents(Discovery *d) {
    SORTED_SORT(d->extents);
    uint32_t kept = 0;
    VEC_EACH (extent, d->extents) {
        Extent *last = kept ? &d->extents.at[kept - 1] : NULL;
        if (last && extent->address < map_byte(d, last->end)) {
            last->end = MAX(last->end, map_byte(d, extent->end) | (last->end & d->image->mode_bit));
            // A symbol knows better than the unwind range that it names.
            if (extent->address == last->address)
                last->is_part = extent->is_part;
        } else {
            d->extents.at[kept++] = *extent;
        }
    }
    d->extents.count = kept;
}

static void find_code_pointers(Discovery *d) {
    VEC_EACH (pointer, d->image->pointers) {
        const ImageSection *section = image_section(d->image, pointer->address);
        if (section && (section->kind == SECTION_DATA || section->kind == SECTION_THREAD) &&
            map_is_code(d, program_resolve(d->program, pointer->target)))
            VEC_PUSH(&d->arena, d->code_pointers, (CodePointer){pointer->address, pointer->target});
    }
}

void map_code(Discovery *d) {
    const Image *image = d->image;
    d->alignment = d->arch->code_alignment == 1 ? 16 : 4;
    stubs_find(d);
    find_code_pointers(d);
    VEC_EACH (range, image->unwind) {
        add_extent(d, range->address, range->size, range->mid_frame);
        // Apple's linker lists functions, and nothing else.
        if (!range->size || image->format == IMAGE_MACHO)
            map_propose(d, range->address, EVIDENCE_DECLARED);
    }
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
