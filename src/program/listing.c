#include "program/listing.h"

#include "base/demangle.h"
#include "base/pool.h"
#include "base/sorted.h"

#include <inttypes.h>

typedef VEC(Xref) XrefList;

// Code of one function with no gap in it.
typedef struct {
    uint64_t address, end;
    const Function *function;
} Span;

typedef VEC(Span) Spans;

struct Listing {
    const Program *program;
    unsigned jobs;
    bool gathered;
    XrefList references;
    Spans spans;
    ListedStrings strings;
    unsigned min_length; // of `strings`, or 0
    Arena arena;
};

const char *xref_kind_name(XrefKind kind) {
    static const char *const names[] = {
        [XREF_CALL] = "call",   [XREF_TAIL_CALL] = "tail-call", [XREF_READ] = "read",
        [XREF_WRITE] = "write", [XREF_ADDRESS] = "address",     [XREF_POINTER] = "pointer"};
    return names[kind];
}

Listing *listing_new(const Program *program, unsigned jobs) {
    Listing *listing = g_new0(Listing, 1);
    listing->program = program;
    listing->jobs = MAX(jobs, 1);
    return listing;
}

void listing_free(Listing *listing) {
    if (listing)
        arena_free(&listing->arena);
    g_free(listing);
}

static Spans spans_of(const Function *function, Arena *arena) {
    Spans spans = {0};
    VEC_EACH (block, function->blocks) {
        if (spans.count && spans.at[spans.count - 1].end == block->address)
            spans.at[spans.count - 1].end += block->size;
        else if (block->size)
            VEC_PUSH(arena, spans, (Span){block->address, block->address + block->size, function});
    }
    SORTED_SORT(spans);
    return spans;
}

// Reading a GOT slot is taking the address that it holds.
static Xref data_reference(const Program *program, uint64_t from, Reference reference) {
    static const XrefKind kinds[] = {[REFERENCE_ADDRESS] = XREF_ADDRESS,
                                     [REFERENCE_READ] = XREF_READ,
                                     [REFERENCE_WRITE] = XREF_WRITE};
    const Image *image = program->image;
    Xref xref = {.to = reference.address, .from = from, .kind = kinds[reference.kind]};
    const ImageSection *section = image_section(image, xref.to);
    const ImagePointer *slot = section && section->kind == SECTION_LOADER && xref.kind == XREF_READ
                                   ? image_pointer(image, xref.to, 1)
                                   : NULL;
    if (slot) {
        xref.to = slot->target;
        xref.kind = XREF_ADDRESS;
    }
    xref.to = program_resolve(program, xref.to);
    return xref;
}

static bool is_transfer(const Instruction *instruction) {
    return instruction->flow == FLOW_CALL || instruction->flow == FLOW_JUMP ||
           instruction->flow == FLOW_BRANCH;
}

// Whether the jump that ends `block` goes to another function.
static bool is_tail_call(const Function *function, const CodeBlock *block) {
    const CodeBlock *taken =
        block->exit == EXIT_BRANCH ? &function->blocks.at[block->successors.at[0]] : NULL;
    return block->exit == EXIT_TAIL_CALL || (taken && !taken->size && taken->target);
}

static void add_block(const Program *program, const Function *function, const CodeBlock *block,
                      XrefList *list, Arena *arena) {
    Instruction instruction;
    for (uint64_t at = block->address;
         at < block->address + block->size && program_decode(program, function, at, &instruction);
         at += instruction.length) {
        uint64_t target = is_transfer(&instruction) ? program_target(program, &instruction) : 0;
        if (target && instruction.flow == FLOW_CALL)
            VEC_PUSH(arena, *list, (Xref){target, at, function, XREF_CALL});
        else if (target && is_tail_call(function, block))
            VEC_PUSH(arena, *list, (Xref){target, at, function, XREF_TAIL_CALL});
        for (unsigned i = 0; !target && i < instruction.reference_count; i++) {
            Xref xref = data_reference(program, at, instruction.references[i]);
            xref.function = function;
            VEC_PUSH(arena, *list, xref);
        }
    }
}

static int compare_sources(const void *a, const void *b, void *unused) {
    (void)unused;
    uint64_t first = ((const Xref *)a)->from;
    uint64_t second = ((const Xref *)b)->from;
    return (first > second) - (first < second);
}

static Xrefs by_source(XrefList list) {
    g_qsort_with_data(list.at, (int)list.count, sizeof(Xref), compare_sources, NULL);
    return (Xrefs){list.at, list.count};
}

Xrefs listing_references_in(const Listing *listing, const Function *function, Arena *arena) {
    XrefList list = {0};
    VEC_EACH (block, function->blocks)
        add_block(listing->program, function, block, &list, arena);
    return by_source(list);
}

typedef struct {
    const Listing *listing;
    Arena *arenas; // by worker
    Xrefs *found;  // by function
} Gathering;

static void gather_function(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Gathering *gathering = context;
    const Listing *listing = gathering->listing;
    Xrefs found = listing_references_in(listing, &listing->program->functions.at[index], scratch);
    found.at = arena_copy(&gathering->arenas[worker], found.at, found.count * sizeof(Xref));
    gathering->found[index] = found;
}

static bool is_data(const ImageSection *section) {
    return section && (section->kind == SECTION_DATA || section->kind == SECTION_THREAD);
}

Xrefs listing_references(Listing *listing) {
    const Program *program = listing->program;
    XrefList *all = &listing->references;
    if (listing->gathered)
        return (Xrefs){all->at, all->count};
    listing->gathered = true;
    Gathering gathering = {listing, ARENA_NEW(&listing->arena, Arena, listing->jobs),
                           ARENA_NEW(&listing->arena, Xrefs, program->functions.count)};
    pool_for(listing->jobs, program->functions.count, gather_function, &gathering);
    all->capacity = program->image->pointers.count;
    for (uint32_t i = 0; i < program->functions.count; i++)
        all->capacity += gathering.found[i].count;
    all->at = arena_alloc(&listing->arena, all->capacity * sizeof(Xref));
    for (uint32_t i = 0; i < program->functions.count; i++)
        VEC_EACH (xref, gathering.found[i])
            all->at[all->count++] = *xref;
    for (unsigned i = 0; i < listing->jobs; i++)
        arena_free(&gathering.arenas[i]);
    VEC_EACH (pointer, program->image->pointers)
        if (is_data(image_section(program->image, pointer->address)))
            all->at[all->count++] = (Xref){program_resolve(program, pointer->target),
                                           pointer->address, NULL, XREF_POINTER};
    by_source(*all);
    SORTED_SORT(*all);
    return (Xrefs){all->at, all->count};
}

Xrefs listing_references_to(Listing *listing, uint64_t address, uint64_t size) {
    Xrefs all = listing_references(listing);
    uint32_t first = address ? SORTED_RANK(all, address - 1) : 0;
    uint32_t end = first;
    while (end < all.count && all.at[end].to - address < size)
        end++;
    return (Xrefs){all.at + first, end - first};
}

// How many bytes from `bytes` on are text.
static size_t text_size(const uint8_t *bytes, size_t available) {
    size_t size = 0;
    while (size < available) {
        const char *next = (const char *)bytes + size;
        if (g_ascii_isprint(*next) || g_ascii_isspace(*next) || *next == '\033') {
            size++;
            continue;
        }
        gunichar wide = g_utf8_get_char_validated(next, (gssize)MIN(available - size, 4));
        if (!g_unichar_validate(wide) || !g_unichar_isprint(wide))
            break;
        size += g_utf8_next_char(next) - next;
    }
    return size;
}

static bool takes_address(Xrefs references) {
    VEC_EACH (xref, references)
        if (xref->kind == XREF_ADDRESS || xref->kind == XREF_POINTER)
            return true;
    return false;
}

// The bytes of a pointer or a jump table often look like text.
static bool is_other_data(const Program *program, uint64_t address, uint64_t size) {
    uint32_t rank = SORTED_RANK(program->tables, address);
    const ByteRange *table = rank ? &program->tables.at[rank - 1] : NULL;
    return (table && address - table->address < table->size) ||
           (!program->image->fixed && image_pointer(program->image, address, size));
}

static void add_strings(Listing *listing, const ImageSection *section, unsigned min_length,
                        ListedStrings *strings) {
    for (uint64_t offset = 0; offset < section->size;) {
        uint64_t address = section->address + offset;
        const char *text = (const char *)section->bytes + offset;
        size_t size = is_other_data(listing->program, address, 1)
                          ? 0
                          : text_size(section->bytes + offset, section->size - offset);
        offset += MAX(size, 1);
        if (!size || offset == section->size || text[size])
            continue;
        Xrefs references = listing_references_to(listing, address, size);
        if (g_utf8_strlen(text, -1) >= min_length ||
            (section->constant && takes_address(references)))
            VEC_PUSH(&listing->arena, *strings, (ListedString){address, text, references});
    }
}

ListedStrings listing_strings(Listing *listing, unsigned min_length) {
    if (listing->min_length == min_length)
        return listing->strings;
    listing->min_length = min_length;
    listing->strings = (ListedStrings){0};
    VEC_EACH (section, listing->program->image->sections)
        if (is_data(section) && section->bytes)
            add_strings(listing, section, min_length, &listing->strings);
    return listing->strings;
}

static int compare_callers(const void *a, const void *b, void *unused) {
    (void)unused;
    const Function *first = ((const Xref *)a)->function;
    const Function *second = ((const Xref *)b)->function;
    return (first > second) - (first < second);
}

CallEdges listing_calls(Listing *listing) {
    Xrefs all = listing_references(listing);
    Arena scratch = {0};
    XrefList calls = {0};
    VEC_EACH (xref, all)
        if (xref->kind == XREF_CALL || xref->kind == XREF_TAIL_CALL)
            VEC_PUSH(&scratch, calls, *xref);
    g_qsort_with_data(calls.at, (int)calls.count, sizeof(Xref), compare_callers, NULL);
    CallEdges edges = {0};
    VEC_EACH (call, calls) {
        CallEdge *last = edges.count ? &edges.at[edges.count - 1] : NULL;
        if (last && last->caller == call->function && last->address == call->to) {
            last->count++;
            continue;
        }
        const Function *callee = program_function_at(listing->program, call->to);
        const char *name = listing_name(listing, call->to, &listing->arena);
        if (name)
            VEC_PUSH(&listing->arena, edges, (CallEdge){call->function, callee, call->to, name, 1});
    }
    arena_free(&scratch);
    return edges;
}

static const char *with_offset(Arena *arena, const char *name, uint64_t base, uint64_t address) {
    if (address == base)
        return name;
    return address > base ? arena_printf(arena, "%s+0x%" PRIx64, name, address - base)
                          : arena_printf(arena, "%s-0x%" PRIx64, name, base - address);
}

// Spans that overlap are trimmed, so that the last one at or below an address is the one over it.
static void index_spans(Listing *listing) {
    Arena scratch = {0};
    Spans all = {0};
    VEC_EACH (function, listing->program->functions) {
        Spans spans = spans_of(function, &scratch);
        VEC_EACH (span, spans)
            VEC_PUSH(&scratch, all, *span);
    }
    SORTED_SORT(all);
    uint64_t end = 0;
    VEC_EACH (span, all)
        if (span->end > end) {
            span->address = MAX(span->address, end);
            end = span->end;
            VEC_PUSH(&listing->arena, listing->spans, *span);
        }
    arena_free(&scratch);
}

const Function *listing_function_over(Listing *listing, uint64_t address) {
    const Function *function = program_function_at(listing->program, address);
    if (function)
        return function;
    if (!listing->spans.count)
        index_spans(listing);
    uint32_t rank = SORTED_RANK(listing->spans, address);
    const Span *span = rank ? &listing->spans.at[rank - 1] : NULL;
    return span && address < span->end ? span->function : NULL;
}

const char *listing_name(Listing *listing, uint64_t address, Arena *arena) {
    const Image *image = listing->program->image;
    address = program_resolve(listing->program, address);
    const ImageSection *section = image_section(image, address);
    const Function *function =
        section && section->kind == SECTION_CODE ? listing_function_over(listing, address) : NULL;
    if (function)
        return with_offset(arena, function->name, function->address, address);
    const ImageSymbol *symbol = image_symbol_at(image, address);
    if (!symbol)
        symbol = image_symbol_over(image, address);
    const char *plain = symbol ? demangle(arena, symbol->name) : NULL;
    if (symbol)
        return with_offset(arena, plain ? plain : symbol->name, symbol->address, address);
    return section ? with_offset(arena, section->name, section->address, address) : NULL;
}

static const char *string_at(const Image *image, uint64_t address) {
    const char *text = is_data(image_section(image, address)) ? image_string(image, address) : NULL;
    size_t size = text ? strlen(text) : 0;
    return size && text_size((const uint8_t *)text, size) == size ? text : NULL;
}

static void name_target(Listing *listing, const Instruction *instruction, ListedInstruction *line,
                        Arena *arena) {
    const Program *program = listing->program;
    line->target = is_transfer(instruction) ? program_target(program, instruction) : 0;
    if (!line->target && instruction->reference_count) {
        // A literal matters less than the address that it makes.
        bool is_literal = program->arch->code_alignment > 1 && instruction->reference_count > 1;
        Xref xref = data_reference(program, line->address, instruction->references[is_literal]);
        line->target = xref.to;
        if (xref.kind == XREF_ADDRESS && !is_other_data(program, xref.to, 1))
            line->string = string_at(program->image, xref.to);
    }
    line->target_name = line->target ? listing_name(listing, line->target, arena) : NULL;
}

// A conditional instruction in Arm's own mode may be decoded in two halves, the first a branch.
static ListedInstruction line_at(const Image *image, uint64_t at, const Instruction *instruction) {
    ListedInstruction line = {.address = at, .length = instruction->length};
    size_t available;
    if (image->mode_bit && !(at & image->mode_bit)) {
        line.address = at & ~3ULL;
        line.length = at == line.address && line.length < 4 ? 0 : 4;
    }
    line.bytes = image_bytes(image, line.address & ~(uint64_t)image->mode_bit, &available);
    return line;
}

ListedInstructions listing_instructions(Listing *listing, const Function *function, Arena *arena) {
    const Program *program = listing->program;
    ListedInstructions lines = {0};
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_EACH (block, function->blocks) {
        Instruction instruction = {.context = block->context};
        for (uint64_t at = block->address; at < block->address + block->size;
             at += instruction.length) {
            uint64_t within = arch_within(at, instruction.context);
            if (!program_decode(program, function, within, &instruction))
                break;
            ListedInstruction line = line_at(program->image, at, &instruction);
            if (!line.length)
                continue;
            program->arch->format(program->image, within, g_string_truncate(text, 0));
            line.starts_block = at == block->address;
            line.text = arena_copy(arena, text->str, text->len + 1);
            name_target(listing, &instruction, &line, arena);
            VEC_PUSH(arena, lines, line);
        }
    }
    SORTED_UNIQUE(lines);
    return lines;
}
