// Gathers the uses of each address, in an order that does not depend on theirs.
#include "decompile/globals_parts.h"

#include <stdlib.h>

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

static void add_use(Globals *g, const DataUse *use) {
    Anchor *last = g->anchors.count ? &g->anchors.at[g->anchors.count - 1] : NULL;
    if (!last || last->address != use->address || last->kind != use->kind) {
        VEC_PUSH(&g->arena, g->anchors,
                 (Anchor){.address = use->address, .kind = use->kind, .partner = use->partner});
        last = &g->anchors.at[g->anchors.count - 1];
    }
    const Type *type = rank(use->type) ? type_unqualified(g->types, use->type) : NULL;
    uint64_t extent = MIN(use->extent, (uint64_t)1 << 40);
    if (!extent && type && use->kind <= USE_STORE)
        extent = type->size;
    last->is_open |= !extent || use->kind == USE_COMPARED;
    last->partner = MIN(last->partner, use->partner);
    last->extent = MAX(last->extent, extent);
    last->type = better_type(last->type, type);
}

typedef VEC(DataUse) Uses;

static void add_pointers(const Image *image, const ImageSection *section, Arena *arena,
                         Uses *uses) {
    for (uint32_t i = FIRST_FROM(image->pointers, section->address); i < image->pointers.count;
         i++) {
        const ImagePointer *pointer = &image->pointers.at[i];
        if (pointer->address - section->address >= section->size)
            break;
        if (pointer->size == image->pointer_size)
            VEC_PUSH(arena, *uses, (DataUse){.address = pointer->target, .kind = USE_ESCAPES});
    }
}

// The loader's tables matter only to a program that reads them.
static bool is_read(const ImageSection *section, const DataUse *uses, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (uses[i].address - section->address < section->size)
            return true;
    return false;
}

static void add_code_references(Globals *g, const Function *function) {
    VEC_EACH (block, function->blocks) {
        Instruction instruction;
        for (uint64_t at = block->address; at < block->address + block->size;
             at += instruction.length) {
            if (!g->program->arch->decode(g->image, at, &instruction))
                break;
            for (unsigned i = 0; i < instruction.reference_count; i++)
                VEC_PUSH(&g->arena, g->references, instruction.references[i].address);
        }
    }
}

static void find_references(Globals *g) {
    VEC_EACH (function, g->program->functions)
        add_code_references(g, function);
    VEC_EACH (anchor, g->anchors)
        VEC_PUSH(&g->arena, g->references, anchor->address);
    VEC_EACH (symbol, g->image->symbols)
        if (symbol->kind == SYMBOL_OBJECT)
            VEC_PUSH(&g->arena, g->references, symbol->address);
    SORTED_UNIQUE(g->references);
}

void globals_find_anchors(Globals *g, const DataUse *uses, size_t count) {
    Arena scratch = {0};
    Uses all = {arena_copy(&scratch, uses, count * sizeof *uses), count, count};
    VEC_EACH (section, g->image->sections)
        if (section_has_data(section) &&
            (section->kind != SECTION_LOADER || is_read(section, uses, count)))
            add_pointers(g->image, section, &scratch, &all);
    qsort(all.at, all.count, sizeof *all.at, compare_uses);
    VEC_EACH (use, all)
        add_use(g, use);
    arena_free(&scratch);
    find_references(g);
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
