// Puts what a loader found in order, so that lookups can search it.
#include "image/code.h"
#include "image/loader.h"

#include <stdlib.h>

void image_add_problem(Image *image, const char *format, ...) {
    enum { MAX_PROBLEMS = 32 };
    if (image->problems.count >= MAX_PROBLEMS)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    VEC_EACH (problem, image->problems)
        if (g_str_equal(*problem, line))
            return;
    VEC_PUSH(&image->arena, image->problems, arena_printf(&image->arena, "%s", line));
}

static int order(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int compare_sections(const void *a, const void *b) {
    return order(((const ImageSection *)a)->address, ((const ImageSection *)b)->address);
}

bool image_sort_sections(Image *image) {
    VEC_SORT(image->sections, compare_sections);
    for (uint32_t i = 1; i < image->sections.count; i++) {
        const ImageSection *before = &image->sections.at[i - 1];
        if (image->sections.at[i].address - before->address < before->size)
            return false;
    }
    return true;
}

// Makes a section start at `address`, if one runs across it.
static void split_section(Image *image, uint64_t address) {
    const ImageSection *found = image_section(image, address);
    if (!found || found->address == address)
        return;
    uint32_t index = (uint32_t)(found - image->sections.at);
    VEC_PUSH(&image->arena, image->sections, *found);
    ImageSection *head = &image->sections.at[index], *tail = head + 1;
    memmove(tail, head, (image->sections.count - index - 1) * sizeof *head);
    head->size = address - head->address;
    tail->address = address;
    tail->size -= head->size;
    tail->align = MIN(tail->align, address & -address);
    if (tail->bytes)
        tail->bytes += head->size;
}

void image_carve(Image *image, uint64_t address, uint64_t size, const char *name, SectionKind kind,
                 bool constant) {
    if (!size || address + size < address)
        return;
    split_section(image, address);
    split_section(image, address + size);
    VEC_EACH (section, image->sections) {
        if (section->address - address >= size)
            continue;
        section->name = name;
        section->kind = kind;
        section->constant = constant;
    }
}

// Among the names of one address, the higher rank is the one that people know it by.
static unsigned rank(const ImageSymbol *symbol) {
    return symbol->imported << 5 | symbol->resolver << 4 | symbol->exported << 3 |
           (symbol->kind != SYMBOL_UNKNOWN) << 2 | (symbol->size != 0) << 1 | !symbol->weak;
}

static int compare_symbols(const void *left, const void *right) {
    const ImageSymbol *a = left, *b = right;
    int result = order(a->address, b->address);
    result = result ? result : order(rank(b), rank(a));
    result = result ? result : order(strspn(a->name, "_"), strspn(b->name, "_"));
    result = result ? result : strcmp(a->name, b->name);
    result = result ? result : g_strcmp0(b->version, a->version);
    return result ? result : order(b->size, a->size);
}

// A name in two symbol tables, or in two versions, is kept once for each address.
static void index_symbols(Image *image) {
    VEC_SORT(image->symbols, compare_symbols);
    GHashTable *names = image->index->names = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t kept = 0;
    VEC_EACH (symbol, image->symbols) {
        const ImageSymbol *known = g_hash_table_lookup(names, symbol->name);
        if (known && known->address == symbol->address)
            continue;
        ImageSymbol *place = &image->symbols.at[kept++];
        *place = *symbol;
        if (!known || rank(place) > rank(known))
            g_hash_table_insert(names, (char *)place->name, place);
    }
    image->symbols.count = kept;
}

// Where symbols overlap, the earlier one keeps its bytes.
static void index_extents(Image *image) {
    ImageIndex *index = image->index;
    uint64_t covered = 0;
    for (uint32_t i = 0; i < image->symbols.count; i++) {
        const ImageSymbol *symbol = &image->symbols.at[i];
        uint64_t start = symbol->address, end = start + symbol->size;
        uint32_t rooms = COUNT_UP_TO(index->rooms, start);
        const ImageRange *room = rooms ? &index->rooms.at[rooms - 1] : NULL;
        if (room && start - room->address < room->size) {
            start = room->address;
            end = start + room->size;
        }
        start = MAX(start, covered);
        if (end <= start)
            continue;
        VEC_PUSH(&image->arena, index->extents, (Extent){start, end - start, i});
        covered = end;
    }
}

void image_sort_pointers(Image *image) {
    SORTED_SORT(image->pointers);
    uint32_t kept = 0;
    uint64_t covered = 0;
    VEC_EACH (pointer, image->pointers) {
        // Of two at one address, the one with the lower target stays.
        const ImagePointer *last = kept ? &image->pointers.at[kept - 1] : NULL;
        if (last && last->address == pointer->address && pointer->target < last->target)
            kept--;
        else if (pointer->address < covered)
            continue;
        covered = pointer->address + pointer->size;
        image->pointers.at[kept++] = *pointer;
    }
    image->pointers.count = kept;
}

static int compare_ranges(const void *left, const void *right) {
    const ImageRange *a = left, *b = right;
    return a->address != b->address ? order(a->address, b->address) : order(a->size, b->size);
}

void image_build_index(Image *image) {
    g_clear_pointer(&image->index->names, g_hash_table_unref);
    image->index->extents.count = 0;
    SORTED_SORT(image->index->handler_tables);
    index_symbols(image);
    index_extents(image);
    image_sort_pointers(image);
    VEC_SORT(image->unwind, compare_ranges);
    VEC_SORT(image->literals, compare_ranges);
    VEC_SORT(image->index->fields, compare_ranges);
}

void image_add_symbols(Image *image, const ImageSymbol *symbols, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(&image->arena, image->symbols, symbols[i]);
    g_hash_table_unref(image->index->names);
    image->index->extents.count = 0;
    index_symbols(image);
    index_extents(image);
}

static ImageSection part_of(const ImageSection *whole, uint64_t start, uint64_t end) {
    ImageSection part = *whole;
    part.address = start;
    part.size = end - start;
    part.align = start ? MIN(whole->align, start & -start) : whole->align;
    part.bytes = whole->bytes ? whole->bytes + (start - whole->address) : NULL;
    return part;
}

// As image_carve for each range, in one pass.
static void carve_all(Image *image, const ImageRange *range, uint32_t count, const char *name,
                      SectionKind kind) {
    __typeof__(image->sections) old = image->sections;
    image->sections = (__typeof__(old)){0};
    VEC_EACH (section, old)
        for (uint64_t at = section->address, end = at + section->size; at < end;) {
            for (; count && range->address + range->size <= at; count--)
                range++;
            bool inside = count && range->address <= at;
            uint64_t next = !count ? end : inside ? range->address + range->size : range->address;
            ImageSection part = part_of(section, at, MIN(next, end));
            if (inside) {
                part.name = name;
                part.kind = kind;
                part.bytes = kind == SECTION_IMPORTS ? NULL : part.bytes;
                part.constant = kind != SECTION_IMPORTS;
            }
            VEC_PUSH(&image->arena, image->sections, part);
            at += part.size;
        }
}

void image_mark_data(Image *image, const ImageRange *ranges, uint32_t count) {
    carve_all(image, ranges, count, ".rodata", SECTION_DATA);
    if (image->fixed)
        image_guess_pointers(image);
}

void image_mark_imports(Image *image, const ImageRange *ranges, uint32_t count) {
    carve_all(image, ranges, count, "library", SECTION_IMPORTS);
    image->is_static = false;
}
