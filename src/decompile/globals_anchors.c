// Gathers the uses of each address, in an order that does not depend on theirs.
#include "decompile/globals_parts.h"

#include <stdlib.h>

typedef struct {
    DataUse data;
    Source source;
} Use;

typedef VEC(Use) Uses;

static int compare_uses(const void *first, const void *second) {
    const DataUse *a = first, *b = second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

// More is better. A 16-byte access is usually several variables at once.
static uint64_t rank(const Type *type) {
    if (!type || !type->size)
        return 0;
    if (type->kind == TYPE_INT && type->size == 16)
        return 1;
    unsigned detail = type->kind == TYPE_POINTER ? 3 + (type->target->kind != TYPE_VOID)
                      : type->kind == TYPE_FLOAT ? 2
                                                 : type->is_signed;
    return type->size * 8 + detail;
}

static const Type *better_type(const Type *a, const Type *b) {
    if (a == b || rank(a) != rank(b))
        return rank(a) > rank(b) ? a : b;
    if (!rank(a))
        return NULL;
    g_autoptr(GString) first = g_string_new(NULL), second = g_string_new(NULL);
    type_print(first, a, NULL);
    type_print(second, b, NULL);
    return strcmp(first->str, second->str) < 0 ? a : b;
}

static void add_use(Globals *g, const DataUse *use, Source source) {
    Anchor *last = g->anchors.count ? &g->anchors.at[g->anchors.count - 1] : NULL;
    if (!last || last->address != use->address || last->kind != use->kind) {
        VEC_PUSH(&g->arena, g->anchors,
                 (Anchor){.address = use->address,
                          .kind = use->kind,
                          .partner = use->partner,
                          .must_end = true,
                          .source = source});
        last = &g->anchors.at[g->anchors.count - 1];
    }
    const Type *type = rank(use->type) ? type_unqualified(g->types, use->type) : NULL;
    // A pointer's type is a guess, and an object of that type would be aligned.
    if (type && use->kind == USE_ESCAPES && use->address % type->align)
        type = NULL;
    uint64_t extent = MIN(use->extent, (uint64_t)1 << 40);
    if (!extent && type && use->kind <= USE_STORE)
        extent = type->size;
    last->is_open |= !extent || use->kind == USE_COMPARED;
    last->may_end |= use->is_end;
    last->must_end &= use->is_end && use->kind == USE_ESCAPES;
    last->partner = MIN(last->partner, use->partner);
    last->source = (Source){MIN(last->source.nearest, source.nearest),
                            MIN(last->source.low, source.low), MAX(last->source.high, source.high)};
    last->extent = MAX(last->extent, extent);
    last->type = better_type(last->type, type);
}

static uint64_t element_size(const Use *use) {
    const Type *type = use->data.type;
    return use->data.kind == USE_INDEXED && type && type->kind == TYPE_INT && type->size <= 8
               ? type->size
               : 0;
}

// An array of integers has the elements that are most often indexed. The uses are sorted.
static void drop_rare_elements(Uses *uses) {
    for (Use *first = uses->at, *end; first && first != uses->at + uses->count; first = end) {
        uint32_t votes[9] = {0}, most = 0;
        for (end = first; end != uses->at + uses->count && !compare_uses(first, end); end++) {
            uint64_t size = element_size(end);
            votes[size] += size != 0;
            most = MAX(most, votes[size]);
        }
        for (Use *use = first; use != end; use++)
            if (element_size(use) && votes[element_size(use)] < most)
                use->data.type = NULL;
    }
}

static void add_pointers(const Image *image, const ImageSection *section, Arena *arena,
                         Addresses *targets) {
    for (uint32_t i = FIRST_FROM(image->pointers, section->address); i < image->pointers.count;
         i++) {
        const ImagePointer *pointer = &image->pointers.at[i];
        if (pointer->address - section->address >= section->size)
            break;
        if (pointer->size == image->pointer_size)
            VEC_PUSH(arena, *targets, pointer->target);
    }
}

// The loader's tables matter only to a program that reads them.
static bool is_read(const ImageSection *section, const DataUse *uses, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (uses[i].address - section->address < section->size)
            return true;
    return false;
}

// A switch that was made from a table of strings names them, though no instruction does.
static bool is_listed(const Image *image, const Addresses *taken, const DataUse *use) {
    enum { LONGEST_TABLE = 256 * 4 };
    uint32_t own = FIRST_FROM(*taken, use->address);
    if (use->kind != USE_ESCAPES || (own < taken->count && taken->at[own] == use->address) ||
        !image_string(image, use->address))
        return false;
    VEC_EACH (table, *taken) {
        uint64_t target;
        for (uint64_t at = *table;
             at < *table + LONGEST_TABLE && (target = globals_relative_string(image, *table, at));
             at += 4)
            if (target == use->address)
                return true;
    }
    return false;
}

static uint64_t distance(const Image *image, uint64_t from, uint64_t to) {
    const ImageSymbol *symbol = to > from ? image_symbol_at(image, from) : NULL;
    return to > from ? to - from - MIN(to - from, symbol ? symbol->size : 0) : from - to;
}

static Source source_of(const Image *image, const Addresses *taken, uint64_t address) {
    uint32_t after = FIRST_FROM(*taken, address);
    uint64_t below = after ? taken->at[after - 1] : 0;
    uint64_t above = after < taken->count ? taken->at[after] : 0;
    uint64_t down = below ? distance(image, below, address) : UINT64_MAX;
    uint64_t up = above ? above - address : UINT64_MAX;
    if (!up || MIN(down, up) > FARTHEST_SOURCE)
        return (Source){0};
    uint64_t nearest = down < up ? below : above;
    uint32_t first = FIRST_FROM(*taken, address - MIN(address, FARTHEST_SOURCE));
    uint64_t low = first < taken->count ? taken->at[first] : nearest;
    uint64_t high = taken->at[SORTED_RANK(*taken, address + FARTHEST_SOURCE) - 1];
    return (Source){nearest, MIN(low, nearest), high};
}

static void add_code_use(const Image *image, const Addresses *taken, DataUse use, Arena *arena,
                         Uses *uses) {
    Source source = use.kind > USE_STORE ? source_of(image, taken, use.address) : (Source){0};
    VEC_PUSH(arena, *uses, (Use){use, source});
    // A source above a pointer may be its object's end, which is no pointer to what follows.
    bool is_base =
        use.kind == USE_INDEXED || (use.kind == USE_ESCAPES && source.nearest < use.address);
    use.address = source.nearest;
    use.is_end &= use.kind == USE_INDEXED;
    if (source.nearest && !use.extent && is_base)
        VEC_PUSH(arena, *uses, (Use){.data = use});
}

// Both lists are sorted. A pointer in data is a use that escapes.
static void add_in_order(Globals *g, const Uses *uses, const Addresses *targets) {
    g->anchors.capacity = uses->count + targets->count;
    g->anchors.at = arena_alloc(&g->arena, g->anchors.capacity * sizeof(Anchor));
    uint32_t next = 0;
    VEC_EACH (target, *targets) {
        DataUse pointer = {.address = *target, .kind = USE_ESCAPES};
        for (; next < uses->count && compare_uses(&uses->at[next], &pointer) <= 0; next++)
            add_use(g, &uses->at[next].data, uses->at[next].source);
        add_use(g, &pointer, (Source){0});
    }
    for (; next < uses->count; next++)
        add_use(g, &uses->at[next].data, uses->at[next].source);
}

void globals_find_anchors(Globals *g, const DataUse *uses, size_t count) {
    Arena scratch = {0};
    const Named *named = program_named(g->program);
    const Addresses *taken = named->taken;
    g->references = named->all;
    VEC_COPY(&g->arena, g->references);
    Uses all = {0};
    for (size_t i = 0; i < count; i++) {
        if (is_listed(g->image, &taken[uses[i].function], &uses[i]))
            VEC_PUSH(&scratch, all, (Use){.data = uses[i]});
        else
            add_code_use(g->image, &taken[uses[i].function], uses[i], &scratch, &all);
    }
    Addresses targets = {0};
    VEC_EACH (section, g->image->sections)
        if (section_has_data(section) &&
            (section->kind != SECTION_LOADER || is_read(section, uses, count)))
            add_pointers(g->image, section, &scratch, &targets);
    SORTED_UNIQUE(targets);
    VEC_SORT(all, compare_uses);
    drop_rare_elements(&all);
    add_in_order(g, &all, &targets);
    arena_free(&scratch);
    // A loop that runs down to an address may start at the end of that object.
    VEC_EACH (anchor, g->anchors) {
        const Anchor *start = anchor->partner > anchor->address
                                  ? globals_anchor(g, anchor->partner, USE_ESCAPES)
                                  : NULL;
        if (start)
            g->anchors.at[start - g->anchors.at].may_end = true;
    }

    VEC_EACH (anchor, g->anchors)
        if (!anchor->source.nearest)
            VEC_PUSH(&g->arena, g->references, anchor->address);
    VEC_EACH (symbol, g->image->symbols)
        if (symbol->kind == SYMBOL_OBJECT)
            VEC_PUSH(&g->arena, g->references, symbol->address);
    SORTED_UNIQUE(g->references);
}

const Anchor *globals_anchor(const Globals *g, uint64_t address, UseKind kind) {
    for (uint32_t i = FIRST_FROM(g->anchors, address);
         i < g->anchors.count && g->anchors.at[i].address == address; i++)
        if (g->anchors.at[i].kind == kind)
            return &g->anchors.at[i];
    return NULL;
}

bool globals_is_anchored(const Globals *g, uint64_t start, uint64_t end) {
    for (uint32_t i = FIRST_FROM(g->anchors, start);
         i < g->anchors.count && g->anchors.at[i].address < end; i++)
        if (g->anchors.at[i].kind > USE_STORE && !g->anchors.at[i].is_literal)
            return true;
    return false;
}
