// Divides the sections of data at the edges that no C object crosses.
#include "decompile/globals_parts.h"

#include "program/known/known.h"

#include <stdlib.h>

typedef struct {
    Globals *g;
    VEC(Region) claims; // these may overlap
    bool has_local_symbols;
    Arena scratch;
} Finder;

static void claim(Finder *f, uint64_t start, uint64_t size, RegionKind kind,
                  const ImageSymbol *symbol) {
    const ImageSection *section = image_section(f->g->image, start);
    if (!size || !section_has_data(section))
        return;
    uint64_t end = start + MIN(size, section->address + section->size - start);
    VEC_PUSH(&f->scratch, f->claims,
             (Region){start, end, kind, section, symbol, NULL, false, false});
}

// Only ELF gives objects their sizes. Any other may run up to the next symbol, unless its type is
// known or code only reads and writes it in place.
static uint64_t likely_size(const Globals *g, const ImageSymbol *symbol) {
    const Image *image = g->image;
    if (symbol->size || symbol->kind != SYMBOL_OBJECT || image->format == IMAGE_ELF)
        return symbol->size;
    const ImageSymbol *next = symbol, *limit = image->symbols.at + image->symbols.count;
    while (next < limit && next->address == symbol->address)
        next++;
    uint64_t end = next < limit ? next->address : UINT64_MAX, used = symbol->address;
    const Known *known = g->program->known;
    const KnownObject *object = known ? known_object_over(known, symbol->address) : NULL;
    if (object && object->address == symbol->address && object->type && object->type->size &&
        !known_is_in_tail(object->type, (int64_t)object->type->size))
        return MIN(object->type->size, end - symbol->address);
    const ImageSection *section = image_section(image, symbol->address);
    end = section ? MIN(end, section->address + section->size) : symbol->address;
    for (uint32_t i = FIRST_FROM(g->anchors, symbol->address);
         i < g->anchors.count && g->anchors.at[i].address < end; i++) {
        const Anchor *anchor = &g->anchors.at[i];
        if (!anchor->is_literal)
            used = anchor->is_open ? end : MAX(used, anchor->address + anchor->extent);
    }
    return (symbol->exported || used == symbol->address ? end : MIN(used, end)) - symbol->address;
}

static void claim_symbols(Finder *f) {
    VEC_EACH (symbol, f->g->image->symbols) {
        if (symbol->kind == SYMBOL_FUNCTION)
            continue;
        RegionKind kind = symbol->imported   ? REGION_IMPORTED
                          : symbol->exported ? REGION_EXPORTED
                                             : REGION_SYMBOL;
        if (strcmp(symbol->name, "_IO_stdin_used") == 0 || strcmp(symbol->name, "_fp_hw") == 0)
            kind = REGION_RUNTIME;
        f->has_local_symbols |= kind == REGION_SYMBOL && symbol->size;
        const ImageSymbol *best = image_symbol_at(f->g->image, symbol->address);
        claim(f, symbol->address, likely_size(f->g, symbol), kind,
              best && best->size == symbol->size ? best : symbol);
    }
}

static void claim_dso_handle(Finder *f, uint64_t address) {
    Globals *g = f->g;
    const ImageSection *section = image_section(g->image, address);
    uint64_t size = g->image->pointer_size;
    const Type *type = type_pointer(g->types, type_void(g->types));
    if (!section_has_data(section) || g_hash_table_contains(g->named, "__dso_handle"))
        return;
    claim(f, address, size, REGION_RUNTIME, NULL);
    f->claims.at[f->claims.count - 1].piece =
        globals_add_external(g, "__dso_handle", address, type);
    if (address - section->address == size && g->image->kind == IMAGE_EXECUTABLE)
        claim(f, section->address, size, REGION_RUNTIME, NULL); // data_start
}

// The start-up code writes one flag, and reads the handle that names its module.
static void claim_runtime_use(Finder *f, const Reference *reference) {
    const Image *image = f->g->image;
    const ImageSection *section = image_section(image, reference->address);
    if (!section || section->kind != SECTION_DATA || image->is_static)
        return;
    const ImagePointer *pointer = image_pointer(image, reference->address, 1);
    if (reference->kind == REFERENCE_READ && pointer && pointer->target == reference->address)
        claim_dso_handle(f, reference->address);
    else if (reference->kind == REFERENCE_WRITE &&
             !globals_anchor(f->g, reference->address, USE_LOAD))
        claim(f, reference->address, 1, REGION_RUNTIME, NULL);
}

static void claim_from_runtime(Finder *f, const Function *function) {
    VEC_EACH (block, function->blocks) {
        Instruction instruction;
        for (uint64_t at = block->address;
             at < block->address + block->size &&
             program_decode(f->g->program, function, at, &instruction);
             at += instruction.length)
            for (unsigned i = 0; i < instruction.reference_count; i++)
                claim_runtime_use(f, &instruction.references[i]);
    }
}

static void claim_constants(Finder *f, const ImageSection *section) {
    const Globals *g = f->g;
    // glibc's start-up file puts _IO_stdin_used first, or on 32-bit x86 after _fp_hw.
    uint64_t size = section->size >= 8 && memcmp(section->bytes, "\3\0\0", 4) == 0 ? 8 : 4;
    if (g->image->kind == IMAGE_EXECUTABLE && section->size >= size &&
        memcmp(section->bytes + size - 4, "\1\0\2", 4) == 0 &&
        !globals_is_anchored(g, section->address, section->address + size - 3))
        claim(f, section->address, size, REGION_RUNTIME, NULL);
    uint64_t end = 0;
    for (uint32_t i = FIRST_FROM(g->references, section->address); i < g->references.count; i++) {
        uint64_t start = g->references.at[i];
        uint64_t pool;
        if (start - section->address >= section->size)
            break;
        if (start < end || image_symbol_over(g->image, start))
            continue;
        end = globals_skip_strings(g, section, start, &pool);
        if (pool)
            claim(f, pool, end - pool, REGION_FILLER, NULL);
    }
}

static int compare_claims(const void *first, const void *second) {
    const Region *a = first, *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    if (!a->piece != !b->piece)
        return a->piece ? -1 : 1;
    return g_strcmp0(a->symbol ? a->symbol->name : NULL, b->symbol ? b->symbol->name : NULL);
}

// Adds the bytes that nothing claims. `next` is the claim that ends them, or NULL.
static void add_unclaimed(Finder *f, const ImageSection *section, uint64_t start, uint64_t end,
                          const Region *next) {
    if (start >= end)
        return;
    Globals *g = f->g;
    bool is_padding = (f->has_local_symbols || !globals_is_anchored(g, start, end)) && next &&
                      end - start < MIN(lowest_bit(end), section->align) &&
                      globals_are_zeros(section, start, end) &&
                      !image_pointer(g->image, start, end - start);
    if (is_padding && !f->has_local_symbols) {
        uint32_t first = FIRST_FROM(g->anchors, start);
        is_padding = first == g->anchors.count || g->anchors.at[first].address >= end;
    }
    RegionKind kind = is_padding ? REGION_PADDING : REGION_UNNAMED;
    VEC_PUSH(&g->arena, g->regions, (Region){start, end, kind, section, NULL, NULL, false, false});
}

static void add_regions(Finder *f) {
    Globals *g = f->g;
    uint32_t next = 0;
    VEC_EACH (section, g->image->sections) {
        if (!section_has_data(section))
            continue;
        uint64_t at = section->address;
        for (; next < f->claims.count && f->claims.at[next].section == section; next++) {
            Region region = f->claims.at[next];
            if (region.start < at && (region.end <= at || region.kind != REGION_FILLER))
                continue;
            region.start = MAX(region.start, at);
            // What we only infer gives way to a symbol.
            for (uint32_t i = next + 1; region.kind == REGION_FILLER && i < f->claims.count &&
                                        f->claims.at[i].start < region.end;
                 i++)
                if (f->claims.at[i].symbol)
                    region.end = MAX(f->claims.at[i].start, region.start);
            if (region.start == region.end)
                continue;
            add_unclaimed(f, section, at, region.start, &region);
            VEC_PUSH(&g->arena, g->regions, region);
            at = region.end;
        }
        add_unclaimed(f, section, at, section->address + section->size, NULL);
    }
}

void globals_find_regions(Globals *g) {
    Finder f = {.g = g};
    claim_symbols(&f);
    const ImageSymbol *handle = image_symbol_named(g->image, "__dso_handle");
    if (handle && !handle->imported)
        claim_dso_handle(&f, handle->address);
    VEC_EACH (function, g->program->functions)
        if (function->is_runtime)
            claim_from_runtime(&f, function);
    VEC_EACH (table, g->program->tables)
        if (!image_symbol_over(g->image, table->address))
            claim(&f, table->address, table->size, REGION_FILLER, NULL);
    VEC_EACH (section, g->image->sections)
        if (section->kind == SECTION_DATA && section->constant && section->bytes)
            claim_constants(&f, section);
    VEC_SORT(f.claims, compare_claims);
    // Its end is reckoned from its start, even if it stays empty.
    g->regions.at = ARENA_NEW(&g->arena, Region, 1);
    add_regions(&f);
    arena_free(&f.scratch);
}

Region *globals_region(const Globals *g, uint64_t address) {
    uint32_t after = FIRST_FROM(g->regions, address + 1);
    return after && address < g->regions.at[after - 1].end ? &g->regions.at[after - 1] : NULL;
}
