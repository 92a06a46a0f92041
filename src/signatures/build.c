// Makes signatures from a file that has symbols. An object's relocations say which bytes a linker
// will change; in a linked file, any instruction that deals with an address may differ.
#include "image/code.h"
#include "program/discover/values.h"
#include "program/listing.h"
#include "signatures/signatures.h"

#define FNV_BASIS 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3

uint64_t signature_hash(const Signature *signature, const uint8_t *bytes) {
    uint64_t hash = FNV_BASIS;
    uint32_t at = 0;
    for (uint32_t i = 0; i <= signature->holes.count; i++) {
        Hole hole =
            i < signature->holes.count ? signature->holes.at[i] : (Hole){signature->size, 0};
        for (; at < hole.offset; at++)
            hash = (hash ^ bytes[at]) * FNV_PRIME;
        at += hole.size;
    }
    return hash;
}

uint32_t signature_text_hash(const char *text) {
    return (uint32_t)signature_hash(&(Signature){.size = strlen(text)}, (const uint8_t *)text);
}

typedef struct {
    Signatures *signatures;
    const Program *program;
    const Image *image;
    const Function *function;
    uint64_t start; // its first byte
    Signature made;
    bool *varies; // by byte
    Arena scratch;
} Maker;

static uint64_t byte_of(const Image *image, uint64_t address) {
    return address & ~(uint64_t)image->mode_bit;
}

// What its symbol says, or else as far as its code goes before the next function.
static uint64_t extent_of(const Maker *m) {
    const Function *function = m->function, *next = function + 1;
    bool is_last = next == m->program->functions.at + m->program->functions.count;
    uint64_t size = function->symbol->size;
    VEC_EACH (block, function->blocks)
        if (!function->symbol->size && block->size && block->address >= function->address &&
            (is_last || block->address < next->address))
            size = MAX(size, block->address + block->size - function->address);
    size_t available;
    image_bytes(m->image, m->start, &available);
    return MIN(MIN(size, available), UINT32_MAX);
}

static void mark(const Maker *m, uint64_t address, uint64_t size, bool varies) {
    for (uint64_t at = address - m->start; at < m->made.size && size--; at++)
        m->varies[at] = varies;
}

static bool leaves(const Maker *m, const Instruction *instruction) {
    bool is_direct =
        instruction->flow != FLOW_NEXT && !instruction->indirect && instruction->target;
    return is_direct && instruction->target - m->function->address >= m->made.size;
}

// A linker may change the opcode before a field too, but not what follows it.
static void mark_relocated(const Maker *m, uint64_t byte, const Instruction *instruction) {
    const ImageRange *field = image_field(m->image, byte, instruction->length);
    if (field)
        mark(m, byte, field->address + field->size - byte, true);
}

// `*partial` is the registers that hold an address, or a part of one.
static bool deals_with_address(Values *v, uint64_t at, const Instruction *instruction,
                               RegisterSet *partial) {
    values_run(v, at);
    bool makes = instruction->reference_count, uses = v->lifter.read & *partial;
    RegisterSet written = v->lifter.written;
    for (unsigned reg = 0; written; reg++, written >>= 1)
        makes |= written & 1 && ir_op(v->lifter.f, v->lifter.registers[reg]) == IR_ADDR;
    *partial = makes ? *partial | v->lifter.written : *partial & ~v->lifter.written;
    v->memory.count = v->lifter.read = 0;
    return makes || (uses && v->arch->code_alignment > 1);
}

static void find_holes(Maker *m) {
    bool is_linked = m->image->kind != IMAGE_OBJECT;
    Values v;
    RegisterSet partial = 0;
    if (is_linked)
        values_start(&v, m->program->arch, m->image, &m->scratch);
    mark(m, m->start, m->made.size, is_linked);
    for (const ImageRange *field = NULL;;) {
        uint64_t from = field ? field->address + 1 : m->start;
        if (!(field = image_field(m->image, from, m->start + m->made.size - from)))
            break;
        mark(m, field->address, field->size, true);
    }
    Instruction instruction;
    VEC_EACH (block, m->function->blocks)
        for (uint64_t at = block->address;
             at < block->address + block->size && at - m->function->address < m->made.size &&
             program_decode(m->program, m->function, at, &instruction);
             at += instruction.length) {
            uint64_t byte = byte_of(m->image, at);
            if (is_linked)
                mark(m, byte, instruction.length,
                     deals_with_address(&v, at, &instruction, &partial) || leaves(m, &instruction));
            else
                mark_relocated(m, byte, &instruction);
        }
    Arena *arena = &m->signatures->arena;
    for (uint32_t at = 0; at < m->made.size; at++)
        if (m->varies[at] && at && m->varies[at - 1])
            m->made.holes.at[m->made.holes.count - 1].size++;
        else if (m->varies[at])
            VEC_PUSH(arena, m->made.holes, (Hole){at, 1});
}

static bool is_usable(const char *name) {
    return *name && *name != '.' && g_utf8_validate(name, -1, NULL);
}

static const char *kept(const Maker *m, const char *name) {
    return arena_text(&m->signatures->arena, name);
}

static void add_link(Maker *m, Link link) {
    if (link.name && !is_usable(link.name))
        return;
    link.name = link.name ? kept(m, link.name) : NULL;
    VEC_PUSH(&m->signatures->arena, m->made.links, link);
}

static void link_reference(Maker *m, const Xref *xref) {
    uint32_t offset = xref->from - m->function->address;
    const ImageSection *section = image_section(m->image, xref->to);
    const ImageSymbol *symbol = image_symbol_at(m->image, xref->to);
    const char *text = image_string(m->image, xref->to);
    if (!section || xref->to == m->function->address)
        return;
    if (symbol && (program_function_at(m->program, xref->to) || xref->kind <= XREF_TAIL_CALL))
        add_link(m, (Link){offset, LINK_FUNCTION, symbol->name, 0});
    else if (section->kind == SECTION_DATA && symbol && symbol->exported && symbol->size)
        add_link(m, (Link){offset, LINK_OBJECT, symbol->name, MIN(symbol->size, UINT32_MAX)});
    else if (section->kind == SECTION_DATA && xref->kind == XREF_ADDRESS && text &&
             g_ascii_isprint(*text) && g_str_is_ascii(text) &&
             !image_pointer(m->image, xref->to, 1) && strlen(text) > sizeof(uint32_t))
        add_link(m, (Link){offset, LINK_TEXT, NULL, signature_text_hash(text)});
}

static void find_links(Maker *m, const Listing *listing) {
    const Function *function = m->function, *next = function + 1;
    Xrefs xrefs = listing_references_in(listing, function, &m->scratch);
    VEC_EACH (xref, xrefs)
        if (xref->from - function->address < m->made.size)
            link_reference(m, xref);
    if (m->image->kind == IMAGE_OBJECT && m->image->format != IMAGE_MACHO &&
        next < m->program->functions.at + m->program->functions.count && next->symbol &&
        image_section(m->image, next->address) == image_section(m->image, function->address))
        add_link(m, (Link){next->address - function->address, LINK_NEXT, next->symbol->name, 0});
}

// The public name of a function is often a weak alias of an inner one.
static unsigned name_rank(const Program *program, const ImageSymbol *symbol) {
    enum { LONGEST = 255 };
    unsigned underscores = MIN(strspn(symbol->name, "_"), 3);
    return symbol->exported << 11 | (library_find(program->types, symbol->name) != NULL) << 10 |
           (3 - underscores) << 8 | (LONGEST - MIN(strlen(symbol->name), LONGEST));
}

static void find_names(Maker *m) {
    const ImageSymbol *end = m->image->symbols.at + m->image->symbols.count;
    unsigned best = 0;
    for (const ImageSymbol *symbol = m->function->symbol;
         symbol < end && symbol->address == m->function->address; symbol++) {
        if (!is_usable(symbol->name))
            continue;
        const char *name = kept(m, symbol->name);
        VEC_PUSH(&m->signatures->arena, m->made.names, name);
        m->made.is_resolver |= symbol->resolver;
        unsigned rank = name_rank(m->program, symbol);
        if (rank <= best)
            continue;
        best = rank;
        m->made.is_global = symbol->exported;
        m->made.names.at[m->made.names.count - 1] = m->made.names.at[0];
        m->made.names.at[0] = name;
    }
}

static void make(Maker *m, const Listing *listing) {
    m->start = byte_of(m->image, m->function->address);
    m->made = (Signature){.size = extent_of(m)};
    find_names(m);
    if (!m->made.size || !m->made.names.count)
        return;
    m->varies = ARENA_NEW(&m->scratch, bool, m->made.size);
    find_holes(m);
    find_links(m, listing);
    size_t available;
    const uint8_t *bytes = image_bytes(m->image, m->start, &available);
    for (uint32_t i = 0; i < MIN(m->made.size, SIGNATURE_HEAD); i++)
        m->made.head[i] = m->varies[i] ? 0 : bytes[i];
    m->made.hash = signature_hash(&m->made, bytes);
    VEC_PUSH(&m->signatures->arena, m->signatures->all, m->made);
}

void signatures_add(Signatures *signatures, const Program *program) {
    Maker m = {.signatures = signatures, .program = program, .image = program->image};
    Listing *listing = listing_new(program, 1);
    VEC_EACH (function, program->functions) {
        m.function = function;
        if (signatures_is_named(function) && !function->is_main)
            make(&m, listing);
        arena_reset(&m.scratch);
    }
    listing_free(listing);
    arena_free(&m.scratch);
}
