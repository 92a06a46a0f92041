// Finds the bytes that each anchor may reach, and makes one piece of spans that overlap.
//
// An address does not always lie in the object that is meant. The end of an array is the start of
// whatever follows it, and `table[c - 'a']` is compiled with a base 97 elements before the table.
#include "decompile/globals_parts.h"

enum {
    LARGEST_BIAS = 256, // in elements, of a constant that a compiler folds into a base
    LARGEST_FIELD = 32, // a base this close to the start of a symbol is for `table[i].field`
};

typedef struct {
    uint64_t start, end;
} Span;

typedef struct {
    Globals *g;
    VEC(Span) spans;
    uint64_t *heads; // by region: where its first object may start, or 0 if not yet known
    bool uses_slots; // a library that finds its exports through the loader names them in no other
                     // way
    Arena scratch;
} Finder;

static uint64_t size_of(const Region *region) {
    return region->end - region->start;
}

// Whether the region holds objects that the program defines.
static bool is_own(const Region *region) {
    return region && region->section->kind != SECTION_LOADER &&
           (region->kind == REGION_EXPORTED || region->kind == REGION_SYMBOL ||
            region->kind == REGION_UNNAMED);
}

static bool stands_alone(const Region *region) {
    return region->piece != NULL;
}

static bool can_join(const Region *a, const Region *b) {
    return a->section->kind == b->section->kind && a->section->constant == b->section->constant;
}

// Whether an address that code names directly may mean this region.
static bool is_near(const Finder *f, const Region *region) {
    return is_own(region) && !(f->uses_slots && region->kind == REGION_EXPORTED);
}

// Unnamed bytes may start with literals, and with the padding that aligns the first object.
static uint64_t head_of(Finder *f, const Region *region) {
    const Globals *g = f->g;
    uint64_t *head = &f->heads[region - g->regions.at];
    if (region->kind != REGION_UNNAMED)
        return region->start;
    if (!*head) {
        uint64_t pool;
        uint64_t start = globals_skip_strings(g, region->section, region->start, &pool);
        uint32_t first = FIRST_FROM(g->references, start);
        uint64_t next = first < g->references.count ? g->references.at[first] : region->end;
        uint64_t align = MIN(lowest_bit(next), region->section->align);
        // Writable zeros are padding only before the section's most aligned object.
        if (next < region->end && next - start < align &&
            (region->section->constant || align == region->section->align) &&
            globals_are_zeros(region->section, start, next))
            start = next;
        *head = start < region->end ? start : region->start;
    }
    return *head;
}

static void add_span(Finder *f, Anchor *anchor, uint64_t start, uint64_t end) {
    anchor->home = CLAMP(anchor->address, start, end - 1);
    const Span *last = f->spans.count ? &f->spans.at[f->spans.count - 1] : NULL;
    if (!last || start < last->start || end > last->end)
        VEC_PUSH(&f->scratch, f->spans, (Span){start, end});
}

static void reach_region(Finder *f, Anchor *anchor, const Region *region) {
    anchor->home = 0;
    if (stands_alone(region))
        anchor->piece = region->piece;
    else
        add_span(f, anchor, CLAMP(anchor->address, region->start, head_of(f, region)), region->end);
}

// Widens [start, end) to whole symbols and pointers, as far as `first` can be joined with others.
static void reach_bytes(Finder *f, Anchor *anchor, const Region *first, uint64_t start,
                        uint64_t end) {
    const Globals *g = f->g;
    if (stands_alone(first)) {
        anchor->piece = first->piece;
        return;
    }
    const Region *last = first, *limit = g->regions.at + g->regions.count;
    for (const Region *r = first + 1; r < limit && r->start < end; r++) {
        if (!can_join(first, r) || (r->kind == REGION_EXPORTED && !f->uses_slots))
            break;
        if (!stands_alone(r))
            last = r;
    }
    start = first->kind == REGION_SYMBOL ? first->start : MAX(start, first->start);
    end = last->kind == REGION_SYMBOL ? last->end : CLAMP(end, start + 1, last->end);
    const ImagePointer *before = image_pointer(g->image, start, 1);
    const ImagePointer *after = image_pointer(g->image, end - 1, 1);
    add_span(f, anchor, before ? MAX(before->address, first->start) : start,
             after ? MIN(after->address + after->size, last->end) : end);
}

// Whether a base at this address shows that the region itself is the array.
static bool is_natural_base(Finder *f, const Anchor *anchor, const Region *region) {
    uint64_t element = anchor->type ? anchor->type->size : 1;
    if (region->kind == REGION_UNNAMED)
        return anchor->address == head_of(f, region) &&
               (region->section->constant || size_of(region) > LARGEST_FIELD);
    uint64_t offset = anchor->address - region->start;
    if (region->kind == REGION_EXPORTED && f->uses_slots)
        return !offset;
    if (region->kind == REGION_EXPORTED || region->kind == REGION_IMPORTED)
        return size_of(region) > element && (size_of(region) > 8 || !offset);
    return region->kind == REGION_SYMBOL && size_of(region) > element &&
           offset * 2 < size_of(region) &&
           (offset <= LARGEST_FIELD || globals_anchor(f->g, region->start, USE_INDEXED));
}

// The region that a base in no object is meant for, or NULL. It is usually the next, but clang
// counts up to zero from an array's end.
static const Region *region_beside(const Finder *f, const Anchor *anchor) {
    const Region *first = f->g->regions.at, *limit = first + f->g->regions.count;
    const Region *next = first + FIRST_FROM(f->g->regions, anchor->address + 1), *after = next;
    while (next < limit && !is_near(f, next))
        next++;
    while (after > first && !is_near(f, after - 1))
        after--;
    bool is_past =
        after > first && anchor->is_open && anchor->address - after[-1].end <= LARGEST_FIELD;
    bool is_before = next < limit && next->start - anchor->address <= FARTHEST_SOURCE;
    if (is_past && (anchor->may_end || !is_before))
        return after - 1;
    return next < limit ? next : NULL;
}

static void reach_indexed(Finder *f, Anchor *anchor, const Region *region) {
    const Globals *g = f->g;
    const Region *limit = g->regions.at + g->regions.count;
    bool is_natural =
        region && (is_own(region) || stands_alone(region)) && is_natural_base(f, anchor, region);
    if (is_natural && (anchor->is_open || region->kind != REGION_UNNAMED)) {
        reach_region(f, anchor, region);
        return;
    }
    if (!region || stands_alone(region) || !(is_own(region) || region->kind == REGION_FILLER)) {
        bool is_read =
            region && !anchor->is_open && anchor->address + anchor->extent <= region->end;
        const Region *meant = is_read ? NULL : region_beside(f, anchor);
        if (meant && meant->end <= anchor->address) {
            reach_region(f, anchor, meant);
            return;
        }
        region = meant ? meant : region;
        if (!region)
            return;
    }
    uint64_t start = anchor->address, end = anchor->address + anchor->extent;
    if (anchor->is_open) {
        uint64_t window = start + LARGEST_BIAS * (anchor->type ? anchor->type->size : 8);
        if (region->kind != REGION_FILLER)
            start = MIN(start, head_of(f, region));
        end = MAX(end, region->end);
        for (const Region *r = region + 1; r < limit && r->start < window; r++)
            if (is_own(r))
                end = MAX(end, r->end);
    }
    reach_bytes(f, anchor, region, start, end);
}

// An address that escapes or is compared, where one region ends and the next begins.
static bool reach_from_edge(Finder *f, Anchor *anchor, const Region *before, const Region *after) {
    bool is_object = is_own(after) || (after && stands_alone(after));
    if (!is_own(before) && before->kind != REGION_IMPORTED)
        return false;
    if (is_object) {
        bool is_array =
            before->is_reached && (before->kind == REGION_UNNAMED || size_of(before) > 8);
        if (anchor->kind != USE_COMPARED || !is_array)
            return false;
        const Anchor *escape = globals_anchor(f->g, anchor->address, USE_ESCAPES);
        if (escape && !stands_alone(before) && !stands_alone(after) && can_join(before, after)) {
            add_span(f, anchor, head_of(f, before), after->end);
            return true;
        }
    }
    reach_region(f, anchor, before);
    return true;
}

static bool reach_linker_symbol(Globals *g, Anchor *anchor, const Region *region) {
    static const char *const names[] = {"__ehdr_start",
                                        "__executable_start",
                                        "_DYNAMIC",
                                        "_etext",
                                        "_edata",
                                        "__bss_start",
                                        "_end",
                                        "__init_array_start",
                                        "__init_array_end",
                                        "__ImageBase",
                                        "_mh_execute_header"};
    if (is_own(region) || anchor->kind == USE_INDEXED)
        return false;
    const char *name = NULL;
    if (region && region->section->kind == SECTION_LOADER && anchor->address == region->start &&
        region->section->bytes && size_of(region) >= 4 &&
        memcmp(region->section->bytes, "\177ELF", 4) == 0)
        name = names[0];
    const ImageSymbol *symbol = image_symbol_at(g->image, anchor->address);
    for (unsigned i = 0; !name && symbol && !symbol->size && i < G_N_ELEMENTS(names); i++)
        if (strcmp(symbol->name, names[i]) == 0)
            name = names[i];
    const Region *before = globals_region(g, anchor->address - 1);
    if (!name || (is_own(before) && before->is_reached))
        return false;
    const Type *bytes = type_array(g->types, type_char(g->types), 0);
    anchor->piece = globals_add_external(g, name, anchor->address, bytes);
    return true;
}

static const Anchor *pointer_anchor(const Globals *g, uint64_t address, UseKind first) {
    const Anchor *anchor = globals_anchor(g, address, first);
    return anchor ? anchor
                  : globals_anchor(g, address, first == USE_INDEXED ? USE_ESCAPES : USE_INDEXED);
}

// Where the source is in doubt, an object that can be joined to others leaves room for all.
static bool follows_source(const Globals *g, const Anchor *anchor) {
    const Source *source = &anchor->source;
    if (!source->nearest || !anchor->is_open)
        return false;
    const Region *region = globals_region(g, source->nearest);
    // Folding keeps the bias of an address that leaves such an export.
    if (region && region->has_slot && size_of(region) <= INT16_MAX)
        return anchor->address >= region->start && anchor->address < region->end;
    if (!is_own(region) && is_own(globals_region(g, anchor->address)) &&
        !(region && region->kind == REGION_IMPORTED && anchor->address > source->nearest))
        return false; // the source is an end, or a biased base
    return !region || stands_alone(region) ||
           (source->low >= region->start && source->high < region->end);
}

// The anchor whose object this one must mean too, or NULL. A loop's end goes with its start, a sum
// with its source, and a base that is in no object with its index.
static const Anchor *leader_of(const Globals *g, const Anchor *anchor) {
    const Anchor *leader = NULL;
    if (anchor->partner) {
        leader = pointer_anchor(g, anchor->partner, USE_ESCAPES);
    } else if (follows_source(g, anchor)) {
        leader = pointer_anchor(g, anchor->source.nearest,
                                anchor->kind == USE_INDEXED ? USE_INDEXED : USE_ESCAPES);
        leader = leader && !leader->source.nearest && leader->is_open ? leader : NULL;
    } else if (anchor->kind == USE_COMPARED) {
        leader = globals_anchor(g, anchor->address, USE_ESCAPES);
        leader = leader && leader->is_pinned ? leader : NULL;
    } else if (anchor->kind == USE_ESCAPES) {
        const Region *region = globals_region(g, anchor->address);
        if (!is_own(region) &&
            !(region && stands_alone(region) && region->start == anchor->address))
            leader = globals_anchor(g, anchor->address, USE_INDEXED);
    }
    return leader && !leader->is_literal ? leader : NULL;
}

static void reach_relative(Finder *f, Anchor *anchor, const Region *region) {
    const Globals *g = f->g;
    uint64_t start = anchor->address, end = start + 1, target;
    for (uint64_t at = anchor->address;
         at < region->end && (target = globals_relative_string(g->image, anchor->address, at));
         at += 4) {
        start = MIN(start, target);
        end = MAX(end, target + strlen(image_string(g->image, target)) + 1);
    }
    const Region *first = globals_region(g, start);
    if (end - start > 1 && !stands_alone(first))
        reach_bytes(f, anchor, first, start, end);
}

static bool is_stray(const Anchor *anchor, const Region *region, const ImageSection *section) {
    if (!region)
        return !section;
    return region->kind == REGION_PADDING ||
           (region->kind == REGION_RUNTIME &&
            !(region->piece && region->start == anchor->address)) ||
           (anchor->kind == USE_COMPARED && region->section->kind == SECTION_LOADER);
}

// An address in no object of the program's is meant for the nearest one that pointers run through.
static bool reach_nearest(Finder *f, Anchor *anchor) {
    const Globals *g = f->g;
    const Region *best = NULL;
    uint64_t least = LARGEST_BIAS, address = anchor->address;
    uint32_t after = FIRST_FROM(g->regions, address + 1);
    for (uint32_t i = after; i < g->regions.count && g->regions.at[i].start - address < least;
         i++) {
        const Region *region = &g->regions.at[i];
        if (is_own(region) && region->is_reached && head_of(f, region) - address < least) {
            best = region;
            least = head_of(f, region) - address;
        }
    }
    for (uint32_t i = after; i-- && g->regions.at[i].end + least > address;) {
        const Region *region = &g->regions.at[i];
        if (is_own(region) && region->is_reached) {
            best = region;
            break;
        }
    }
    if (best)
        reach_region(f, anchor, best);
    return best;
}

// An end goes with the bytes before it. Returns false if it may also mean those after it.
static bool reach_from_end(Finder *f, Anchor *anchor, const Region *before, const Region *after) {
    bool is_exported = after && after->has_slot && !anchor->source.nearest;
    if (!(is_own(before) || before->kind == REGION_FILLER) || is_exported)
        return false;
    if (stands_alone(before)) {
        anchor->piece = anchor->must_end ? before->piece : NULL;
        return anchor->must_end;
    }
    bool joins = after && !stands_alone(after) && can_join(before, after) &&
                 (is_own(after) || (after->kind == REGION_FILLER && !anchor->must_end));
    uint64_t head = head_of(f, before);
    // A string before it is read from its end, though others take it for a literal.
    uint64_t start = head < anchor->address && !before->section->constant ? head : before->start;
    add_span(f, anchor, start, joins ? after->end : before->end);
    return joins || anchor->must_end;
}

static void reach_base(Finder *f, Anchor *anchor, const Region *before, const Region *region) {
    reach_indexed(f, anchor, region);
    if (!anchor->home || !region)
        return;
    if (anchor->may_end && is_own(before) && !stands_alone(before) && can_join(before, region))
        add_span(f, anchor, before->start, anchor->address + 1);
    if (region->section->constant && anchor->type && anchor->type->size == 4 && !f->g->image->fixed)
        reach_relative(f, anchor, region);
}

static void reach(Finder *f, Anchor *anchor) {
    Globals *g = f->g;
    const Region *region = globals_region(g, anchor->address);
    const Region *before = globals_region(g, anchor->address - 1);
    const ImageSection *section =
        region ? region->section : image_section(g->image, anchor->address);
    if (section && section->kind == SECTION_IMPORTS) {
        anchor->piece = globals_piece(g, anchor->address);
    } else if (anchor->kind == USE_INDEXED) {
        if (!section || section->kind != SECTION_CODE || !anchor->is_open ||
            !(program_function_at(g->program, anchor->address) ||
              program_is_label(g->program, anchor->address)))
            reach_base(f, anchor, before, region);
    } else if (reach_linker_symbol(g, anchor, region) ||
               (anchor->may_end && before && reach_from_end(f, anchor, before, region))) {
        return;
    } else if (region && !anchor->is_open) {
        if (region->kind == REGION_SYMBOL && anchor->kind == USE_ESCAPES)
            reach_region(f, anchor, region);
        else
            reach_bytes(f, anchor, region, anchor->address, anchor->address + anchor->extent);
    } else if (before && before != region && anchor->kind > USE_STORE &&
               reach_from_edge(f, anchor, before, region)) {
        return;
    } else if (anchor->kind > USE_STORE && is_stray(anchor, region, section) &&
               reach_nearest(f, anchor)) {
        return;
    } else if (region) {
        reach_region(f, anchor, region);
    }
}

static Piece *add_piece(Globals *g, uint64_t start, uint64_t end) {
    const Region *region = globals_region(g, start);
    Piece *piece = ARENA_NEW(&g->arena, Piece, 1);
    *piece = (Piece){.start = start, .end = end, .section = region->section};
    piece->is_constant = region->section->constant;
    piece->global.symbol.kind = C_GLOBAL;
    piece->global.extent = (ByteRange){start, end - start};
    piece->global.is_thread_local = region->section->kind == SECTION_THREAD;
    if (region->start == start && region->end == end)
        piece->global.origin = region->symbol;
    return piece;
}

static void join_spans(Finder *f) {
    Globals *g = f->g;
    SORTED_SORT(f->spans);
    for (uint32_t i = 0; i < f->spans.count;) {
        Span joined = f->spans.at[i];
        for (i++; i < f->spans.count && f->spans.at[i].start < joined.end; i++)
            joined.end = MAX(joined.end, f->spans.at[i].end);
        VEC_PUSH(&g->arena, g->pieces, add_piece(g, joined.start, joined.end));
    }
}

static Piece *joined_piece(const Globals *g, uint64_t address) {
    uint32_t low = 0, high = g->pieces.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (g->pieces.at[middle]->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < g->pieces.count && g->pieces.at[low]->start <= address ? g->pieces.at[low] : NULL;
}

Piece *globals_piece(const Globals *g, uint64_t address) {
    const Region *region = globals_region(g, address);
    if (region)
        return stands_alone(region) ? region->piece : joined_piece(g, address);
    const ImageSymbol *symbol = image_symbol_at(g->image, address);
    if (!symbol || !symbol->imported)
        symbol = image_symbol_over(g->image, address);
    return g_hash_table_lookup(g->imports, symbol);
}

void globals_find_pieces(Globals *g) {
    Finder f = {.g = g};
    f.heads = ARENA_NEW(&f.scratch, uint64_t, g->regions.count);
    VEC_EACH (pointer, g->image->pointers) {
        const ImageSection *home = image_section(g->image, pointer->address);
        Region *target =
            home && home->kind == SECTION_LOADER ? globals_region(g, pointer->target) : NULL;
        if (g->image->kind == IMAGE_LIBRARY && target && target->kind == REGION_EXPORTED)
            f.uses_slots = target->has_slot = true;
    }
    VEC_EACH (region, g->regions) {
        if (region->kind == REGION_EXPORTED)
            region->piece = add_piece(g, region->start, region->end);
        else if (region->kind == REGION_IMPORTED)
            region->piece = g_hash_table_lookup(g->imports, region->symbol);
    }
    VEC_EACH (anchor, g->anchors) {
        Region *region = globals_region(g, anchor->address - anchor->must_end);
        if (region && anchor->is_open && !anchor->is_literal && anchor->kind != USE_COMPARED &&
            !leader_of(g, anchor))
            region->is_reached = true;
    }
    VEC_EACH (anchor, g->anchors)
        if (!anchor->is_literal && !leader_of(g, anchor))
            reach(&f, anchor);
    join_spans(&f);
    VEC_EACH (anchor, g->anchors)
        if (anchor->home)
            anchor->piece = joined_piece(g, anchor->home);
    VEC_EACH (anchor, g->anchors)
        for (const Anchor *leader = anchor; !anchor->is_literal && (leader = leader_of(g, leader));)
            anchor->piece = leader->piece;
    arena_free(&f.scratch);
}
